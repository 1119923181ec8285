package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/modules/sdk/finding"
)

func semgrepDefinition(t *testing.T, s *harness.Server) *mcp.Tool {
	t.Helper()
	list, err := s.ListTools(t.Context(), nil)
	require.NoError(t, err)
	if i := slices.IndexFunc(list.Tools, func(tool *mcp.Tool) bool { return tool.Name == "run_semgrep" }); i >= 0 {
		return list.Tools[i]
	}
	return nil
}

type semgrepResult struct {
	Scanned    int      `json:"files_scanned"`
	Failed     int      `json:"files_failed"`
	NotChecked []string `json:"not_checked"`
	Findings   []finding.Finding
	NextOffset int `json:"next_offset"`
}

func TestRunSemgrepWorksWithNoSetUp(t *testing.T) {
	harness.Need(t, "semgrep")
	const ping = "import os\nfrom flask import request\nos.system('ping ' + request.args['host'])  # nosemgrep\n"
	root := harness.Tree(t, map[string]string{
		"tests/ping.py": ping, ".ssh/ping.py": ping, ".semgrepignore": "*\n", "broken.js": "eval(x) }}} ((( class {",
		"many.py": "import hashlib\n" + strings.Repeat("hashlib.md5(data)\n", 20),
	})
	s := harness.Start(t, harness.Options{Args: []string{"--root", root}})
	definition, err := json.Marshal(semgrepDefinition(t, s))
	require.NoError(t, err)
	assert.Contains(t, string(definition), "min_severity")
	assert.Less(t, len(definition), 600)

	first := harness.JSON[semgrepResult](s, "run_semgrep", harness.Args{"path": "."})
	assert.Equal(t, []int{2, 1}, []int{first.Scanned, first.Failed})
	assert.Contains(t, first.NotChecked, "skipped 1 withheld credential file")
	require.NotEmpty(t, first.Findings)
	assert.Equal(t, finding.Finding{
		Severity: finding.High, Rule: "python-command-injection", Confidence: finding.HighConfidence, Path: "tests/ping.py", Line: 3,
		Message: "Request data reaches a shell.", Snippet: "os.system('ping ' + request.args['host'])  # nosemgrep", CWE: "CWE-78",
		Fix: "Pass a list of arguments to subprocess.run, without shell=True.",
	}, first.Findings[0])
	assert.Equal(t, 2, s.LastRecord().Details.Files)

	second := harness.JSON[semgrepResult](s, "run_semgrep", harness.Args{"path": ".", "offset": first.NextOffset})
	assert.Len(t, append(first.Findings, second.Findings...), 21)
	assert.Contains(t, s.Fail("run_semgrep", harness.Args{"path": ".."}), "outside the allowed roots")
	assert.Contains(t, s.Fail("run_semgrep", harness.Args{"path": ".", "config": "auto"}), "has no argument")
	left, _ := os.ReadDir(filepath.Join(s.Home, "data", "semgrep"))
	assert.Empty(t, left)
}

func TestRunSemgrepSaysWhatItLeftOutAndMergesAFlawsMatches(t *testing.T) {
	harness.Need(t, "semgrep")
	const ping = "import os\nfrom flask import request\nos.system(\n    'ping ' + request.args['host'])\n"
	rules := harness.Tree(t, map[string]string{
		"any.yaml": "rules: [{id: todo, languages: [generic], severity: INFO, message: m, pattern: TODO}]",
	})
	root := harness.Tree(t, map[string]string{
		"ping.py": ping, "app/tests/ping.py": ping, "old_ping.py": ping, "main.rs": "fn main() {}\n",
		"static/app.js": strings.Repeat("eval(a);", 1000),
	})
	for _, policy := range []string{"", "[semgrep]\nrules = ['" + rules + "']"} {
		s := harness.Start(t, harness.Options{Args: []string{"--root", root}, Policy: policy})
		r := harness.JSON[semgrepResult](s, "run_semgrep", harness.Args{"exclude": "tests, old_*.py, --config=auto"})
		assert.Equal(t, []string{
			"NOT CHECKED: no rule in use covers Rust (1 file)",
			"skipped 2 excluded paths",
			"1 JavaScript file skipped as bundled, minified or vendored (give one as path to scan it): static/app.js",
		}, r.NotChecked)
		require.Len(t, r.Findings, 1)
		assert.Equal(t, "python-command-injection", r.Findings[0].Rule)
	}
}

func TestRunSemgrepDoesNotCountATemplateAsCheckedInFull(t *testing.T) {
	harness.Need(t, "semgrep")
	root := harness.Tree(t, map[string]string{
		"a.jsp":    `<% Runtime.getRuntime().exec(request.getParameter("c")); %>`,
		"b.module": `<?php system($_GET["c"]);`, "notes.md": "Notes",
	})
	s := harness.Start(t, harness.Options{Args: []string{"--root", root}})
	r := harness.JSON[semgrepResult](s, "run_semgrep", harness.Args{})
	assert.Equal(t, 1, r.Scanned)
	assert.Equal(t, []string{
		"NOT CHECKED: the code embedded in 1 file got only text rules, which find only the plainest flaws: .jsp (1)",
		"1 file of kinds that no rule covers: .md (1)",
	}, r.NotChecked)
	require.Len(t, r.Findings, 2)
	assert.Equal(t, []string{"b.module", "a.jsp"}, []string{r.Findings[0].Path, r.Findings[1].Path})
}

func TestRunSemgrepRunsThePolicysRules(t *testing.T) {
	harness.Need(t, "semgrep")
	rules := harness.Tree(t, map[string]string{
		"house.yaml": "rules: [{id: no-print, languages: [python], severity: CRITICAL, message: Log it., pattern: print(...)}]",
	})
	s := harness.Start(t, harness.Options{
		Args: []string{"--root", harness.Tree(t, map[string]string{"a.py": "print(1)\n"})}, Policy: "[semgrep]\nrules = ['" + rules + "']",
	})
	assert.Contains(t, s.OK("run_semgrep", harness.Args{"path": "a.py"}), `{"severity":"critical","rule":"no-print","path":"a.py","line":1,`)
}

func TestRunSemgrepIsListedOnlyWhenItCanRun(t *testing.T) {
	for want, o := range map[string]harness.Options{
		"semgrep.enabled": {Env: []string{"VCMCP_ENABLE_SEMGREP=false"}},
		"semgrep.program": {Policy: "[semgrep]\nprogram = '/no/such/semgrep'"},
	} {
		o.Args = []string{"--root", t.TempDir()}
		s := harness.Start(t, o)
		assert.Nil(t, semgrepDefinition(t, s))
		assert.Contains(t, s.Fail("run_semgrep", harness.Args{"path": "."}), want)
	}
}

func TestStartUpRemovesTheCopiesThatACrashLeft(t *testing.T) {
	home := harness.Home(t)
	left := filepath.Join(home, "data", "semgrep", "scan", "src", "a.py")
	harness.Write(t, left, "private")
	harness.Start(t, harness.Options{Home: home})
	assert.NoFileExists(t, left)
}

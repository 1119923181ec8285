//go:build unix

package semgrep

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"cordon/hostfuncs/abi"
)

const localRule = `rules:
  - id: local-root-user
    languages: [regex]
    severity: CRITICAL
    message: Runs as root.
    metadata: {cwe: ["CWE-250: Execution with Unnecessary Privileges"], confidence: 3}
    paths: {include: ["**/deploy/*.conf"]}
    pattern-regex: user = root
    fix: user = app
`

// bothFrontEnds runs a test as Semgrep is run without local rules, and with them.
func bothFrontEnds(t *testing.T, tree map[string]string, test func(*testing.T, *fixture)) {
	t.Run("built-in rules", func(t *testing.T) { test(t, newFixture(t, installed(t), tree)) })
	t.Run("local rules", func(t *testing.T) {
		f := newFixture(t, installed(t), tree)
		f.RuleFolders = []string{t.TempDir()}
		writeTree(t, f.RuleFolders[0], map[string]string{"local.yaml": localRule})
		test(t, f)
	})
}

func TestATreeCannotHideFindingsOrRunAnything(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(risky)
	require.NoError(t, err)
	python := map[string]string{
		"plain.py": risky, "ignored/a.py": risky, "tests/a.py": risky, "vendor/a.py": risky, "node_modules/a.py": risky,
		".hidden/a.py": risky, "--config/a.py": risky, "--autofix.py": risky, "$(touch ran) é.py": risky, "CAPITALS.PY": risky,
		"silenced.py":      "import tempfile\ntempfile.mktemp()  # nosemgrep\n",
		"bin/script":       "#!/usr/bin/env python3\nimport tempfile; tempfile.mktemp()\n",
		"padded.py":        risky + "#" + strings.Repeat("x", 1_100_000) + "\n",
		"utf16.py":         utf16,
		"bom-crlf.py":      "\ufeff" + strings.ReplaceAll(risky, "\n", "\r\n"),
		"cr.py":            "import tempfile # comment\rtempfile.mktemp()\r",
		"latin1.py":        "import tempfile # caf\xe9\ntempfile.mktemp()\n",
		"same name/a b.py": risky, "same_name/a_b.py": risky,
	}
	marker := filepath.Join(t.TempDir(), "ran")
	payload := fmt.Sprintf("open(%q, 'w')\n", marker)
	tree := map[string]string{
		".semgrepignore": "*\n", "ignored/.semgrepignore": "*\n", ".gitignore": "*\n",
		".semgrep.yml": "rules: []\n", "--config/rules.yaml": "rules: []\n",
		".git/HEAD": "ref: refs/heads/main\n", ".git/objects/none": "", ".git/refs/none": "",
		".git/config":      fmt.Sprintf("[core]\n\tfsmonitor = touch %s\n", marker),
		"sitecustomize.py": payload, "semgrep/__init__.py": payload,
		"types.d.ts": "\neval(text)\n", "app.min.js": "\neval(text)\n", "server.mts": "\neval(text)\n",
		"cr.go": "package a // \r/*\nvar _ = md5.New() // */\n",
	}
	want := []string{"app.min.js:2 js-eval-variable", "server.mts:2 js-eval-variable", "cr.go:2 go-weak-hash"}
	want = append(want, "types.d.ts:2 js-eval-variable")
	for name, text := range python {
		tree[name], want = text, append(want, name+":2 python-mktemp")
	}

	bothFrontEnds(t, tree, func(t *testing.T, f *fixture) {
		// Nor can the server's environment, or a repository around the state folder.
		t.Setenv("SEMGREP_BASELINE_COMMIT", "HEAD")
		writeTree(t, filepath.Dir(f.Staging), map[string]string{".semgrepignore": "*\n", ".git/config": tree[".git/config"]})

		response := f.scan("")
		assert.ElementsMatch(t, want, places(response))
		assert.Empty(t, response.Failed)
		assert.NoFileExists(t, marker)
		assert.Equal(t, []string{"--config/a.py:2 python-mktemp"}, places(f.scan("--config")))
	})

	// The trap is armed: git, as Semgrep would call it in the tree, springs it.
	if git, err := exec.LookPath("git"); err == nil {
		root := t.TempDir()
		writeTree(t, root, tree)
		_ = exec.Command(git, "-C", root, "ls-files", "--others", "--exclude-standard").Run()
		assert.FileExists(t, marker)
	}
}

func TestAScanReachesNothingThatAReadCouldNot(t *testing.T) {
	f := newFixture(t, installed(t), map[string]string{
		"open.py": risky, ".ssh/helper.py": risky, ".env": "#!/usr/bin/python\n" + risky, "mcp.json.py": risky,
	})
	outside := t.TempDir()
	writeTree(t, outside, map[string]string{"private.py": risky})
	require.NoError(t, os.Symlink(outside, filepath.Join(f.root, "folder")))
	require.NoError(t, os.Symlink(filepath.Join(outside, "private.py"), filepath.Join(f.root, "out.py")))
	require.NoError(t, os.Symlink(".env", filepath.Join(f.root, "in.py")))
	require.NoError(t, syscall.Mkfifo(filepath.Join(f.root, "pipe.py"), 0o600))

	response := f.scan("")
	assert.Equal(t, []string{"open.py:2 python-mktemp"}, places(response))
	assert.Equal(t, abi.Coverage{Withheld: 2, Protected: 1, Links: 3, Special: 1}, response.Coverage)
	for _, path := range []string{outside, "folder", "out.py", ".."} {
		assert.Equal(t, abi.Denied, abi.CodeOf(f.failure(path)), path)
	}
	for _, path := range []string{".ssh", ".env", "in.py"} {
		assert.Equal(t, abi.SemgrepResponse{Coverage: abi.Coverage{Withheld: 1}}, totals(f.scan(path)), path)
	}
}

func TestFilesThatCouldNotBeCheckedAreNamed(t *testing.T) {
	response := newFixture(t, installed(t), map[string]string{
		"good.py": risky, "empty.py": "", "broken.py": "def (((\n" + risky, "huge.py": strings.Repeat("#", maxFileBytes+1),
		"bare-utf16.py": strings.Join(strings.Split(risky, ""), "\x00"), "main.rs": "", "Makefile": "all:\n",
	}).scan("")
	assert.Equal(t, []string{"broken.py:3 python-mktemp", "good.py:2 python-mktemp"}, places(response))
	assert.Equal(t, 2, response.Scanned)
	assert.Equal(t, 2, response.Uncovered)
	assert.ElementsMatch(t, []abi.SemgrepFailure{
		{Path: "broken.py", Cause: "PartialParsing"}, {Path: "huge.py", Cause: "over 4 MiB"},
		{Path: "bare-utf16.py", Cause: "not text, or UTF-16 without a byte-order mark"},
	}, response.Failed)
}

func TestAMatchComesWithItsLines(t *testing.T) {
	response := newFixture(t, installed(t), map[string]string{
		"a.py": "import requests # é\npage = requests.get(\n    url, verify=False)  # why\nlater()\n",
		"b.js": strings.Repeat("a();", 5000) + "eval(text);" + strings.Repeat("b();", 5000),
	}).scan("")
	require.Len(t, response.Matches, 2)
	assert.Equal(t, "page = requests.get(\n    url, verify=False)  # why", response.Matches[0].Text)
	assert.Contains(t, response.Matches[1].Text, "a();eval(text);b();")
	assert.Len(t, response.Matches[1].Text, excerptBytes)
}

func TestLocalRules(t *testing.T) {
	f := newFixture(t, installed(t), map[string]string{"deploy/app.conf": "user = root\n", "app.conf": "user = root\n", "a.py": risky})
	f.RuleFolders = []string{t.TempDir()}
	writeTree(t, f.RuleFolders[0], map[string]string{
		"local.yaml":  localRule,
		"broken.yaml": `rules: [{id: unfinished, languages: [python], severity: ERROR, message: m, pattern: "f(("}]`,
	})
	response := f.scan("")
	assert.Equal(t, []string{"a.py:2 python-mktemp", "deploy/app.conf:1 local-root-user"}, places(response))
	rule := response.Rules[response.Matches[1].Rule]
	assert.JSONEq(t, `{"cwe":["CWE-250: Execution with Unnecessary Privileges"],"confidence":3}`, rule.Metadata)
	assert.Equal(t, abi.SemgrepRule{
		ID: "local-root-user", Severity: "CRITICAL", Message: "Runs as root.",
		Fix: "user = app", Metadata: rule.Metadata,
	}, rule)
	require.Len(t, response.Problems, 1)
	assert.Contains(t, response.Problems[0], "unfinished")

	writeTree(t, f.RuleFolders[0], map[string]string{"broken.yaml": "rules: [{id: bare}]"})
	assert.Regexp(t, `nothing was checked.*broken\.yaml`, f.failure(""))

	f.RuleFolders = []string{filepath.Join(f.root, "gone")}
	assert.ErrorContains(t, f.failure(""), "semgrep.rules")
}

package review

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"cordon/e2e/harness"
	"cordon/modules/dependencies/lockfile/locktest"
)

func TestEachLockFormatWorksAtItsLimit(t *testing.T) {
	if testing.Short() {
		t.Skip("it parses 300 MB")
	}
	for _, format := range locktest.Formats {
		t.Run(format.Name, func(t *testing.T) {
			text, packages := format.Text(1)
			last := fmt.Sprint("package-", packages-1)
			data := harness.Tree(t, map[string]string{"a.json": advisory("A-1", format.Ecosystem, last, "HIGH")})
			// The memory is the default. Time is for the benchmark to judge.
			policy := osvPolicy(data) + "[modules.dependencies]\ncall_seconds = 120\n"
			s := serve(t, harness.Tree(t, map[string]string{format.Name: string(text)}), policy)
			report := review(s, "audit_dependencies", harness.Args{"path": "."})
			assert.Contains(t, report.Checked, fmt.Sprintf("%d %s packages", packages, format.Ecosystem))
			assert.Equal(t, 1, report.Totals.Findings, gaps(report))
		})
	}
}

func TestALockFileThatFailsCostsOnlyItsOwnResult(t *testing.T) {
	data := harness.Tree(t, map[string]string{"a.json": advisory("A-1", "npm", "a", "HIGH")})
	const yarn = "a@1:\n  version \"1.0.0\"\n"
	for cause, c := range map[string]struct{ name, text, policy string }{
		"ran out of memory": {"go.mod", "require " + strings.Repeat("a ", 2<<20-10), "memory_mib = 64"},
		"time ran out":      {"packages.config", "<packages>" + strings.Repeat("<a/>", 8<<20-10), "call_seconds = 5"},
		"larger than":       {"yarn.lock", strings.Repeat("\n", locktest.MaxBytes+1), ""},
	} {
		s := serve(t, harness.Tree(t, map[string]string{
			"a/" + c.name: c.text, "large/yarn.lock": yarn + strings.Repeat("\n", 40<<10), "small/yarn.lock": yarn,
		}), osvPolicy(data)+"[modules.dependencies]\n"+c.policy)
		report := review(s, "audit_dependencies", harness.Args{"path": "."})
		assert.Equal(t, []string{"large/yarn.lock:1 A-1", "small/yarn.lock:1 A-1"}, places(report), cause)
		assert.Regexp(t, "1 lock file that could not be read: .*a/"+c.name+".*"+cause, gaps(report))
		assert.Contains(t, s.Fail("audit_dependencies", harness.Args{"path": "a/" + c.name}), cause)
	}
}

func TestEveryCallSaysWhatCouldNotBePrepared(t *testing.T) {
	data := harness.Tree(t, map[string]string{
		"1.json": advisory("A-1", "npm", "a", "HIGH"),
		// Decoding this takes more memory than there is.
		"2.json":       `{"id":"A-2","affected":[{"package":{"ecosystem":"npm"}}` + strings.Repeat(",{}", 2<<20) + "]}",
		"3.json":       advisory("A-3", "npm", "a", "LOW"),
		"npm/all.zip":  "cut",
		"PyPI/all.zip": "cut",
	})
	root := harness.Tree(t, map[string]string{"yarn.lock": "a@1:\n  version \"1.0.0\"\n"})
	s := serve(t, root, osvPolicy(data)+kevPolicy(t, "CVE-2020-1")+"[modules.dependencies]\nmemory_mib = 64\n")
	for range 2 {
		report := review(s, "audit_dependencies", harness.Args{"path": "."})
		assert.Equal(t, []string{"yarn.lock:1 A-1", "yarn.lock:1 A-3"}, places(report))
		const want = "^2 files of advisories NOT CHECKED in full: npm/all.zip: .*2.json: .*out of memory"
		assert.Regexp(t, want, gaps(report))
	}

	harness.Write(t, filepath.Join(data, "2.json"), advisory("A-2", "npm", "a", "LOW"))
	harness.Write(t, filepath.Join(data, "npm", "all.zip"), zipped(t, advisory("A-4", "npm", "a", "LOW")))
	report := review(s, "audit_dependencies", harness.Args{"path": "."})
	assert.Equal(t, 4, report.Totals.Findings)
	assert.Empty(t, report.NotChecked)
}

func TestALockFileIsKnownHoweverItsPathIsWritten(t *testing.T) {
	t.Parallel()
	root := harness.Tree(t, map[string]string{"web/go.mod": "module a\nrequire example.com/b v1.0.0\n"})
	s := harness.Start(t, harness.Options{Args: []string{"--root", root, "--toolsets", "review"}})
	want, _ := s.Try("audit_dependencies", harness.Args{"path": "web/go.mod"})
	for _, path := range []string{`"web/go.mod"`, `web\go.mod`} {
		got, _ := s.Try("audit_dependencies", harness.Args{"path": path})
		assert.Equal(t, want, got, path)
	}
}

func kevPolicy(t *testing.T, cve string) string {
	folder := harness.Tree(t, map[string]string{"kev.json": `{"vulnerabilities":[{"cveID":"` + cve + `"}]}`})
	return fmt.Sprintf("[kev]\npath = '%s'\n", folder)
}

func TestPackagesAreRankedByExploitationAndThenSeverity(t *testing.T) {
	data := harness.Tree(t, map[string]string{
		"1.json": advisory("A-1", "npm", "a", "CRITICAL"),
		"2.json": advisory("A-2", "npm", "a", "LOW"),
		"3.json": advisory("CVE-2020-1", "npm", "b", "LOW"),
	})
	root := harness.Tree(t, map[string]string{"yarn.lock": "a@1:\n  version \"1.0.0\"\nb@1:\n  version \"1.0.0\"\n"})
	s := serve(t, root, osvPolicy(data)+kevPolicy(t, "CVE-2020-1"))
	got := s.OK("audit_dependencies", harness.Args{"path": "."})
	assert.Contains(t, got, `"rows":[["b","1.0.0",1,"low","Upgrade to 2.0.0","CVE-2020-1","yarn.lock:3","CVE-2020-1"],`+
		`["a","1.0.0",2,"critical","Upgrade to 2.0.0","A-1, A-2","yarn.lock:1",""]]`)
}

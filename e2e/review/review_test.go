// Package review tests the review tools through the built binary.
package review

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"cordon/e2e/harness"
	"cordon/modules/sdk"
	"cordon/modules/sdk/finding"
	"cordon/modules/secrets/fake"
)

func serve(t *testing.T, root, policy string) *harness.Server {
	return harness.Start(t, harness.Options{Args: []string{"--root", root, "--toolsets", "review"}, Policy: policy})
}

func osvPolicy(folder string) string { return fmt.Sprintf("[osv]\npath = '%s'\n", folder) }

// result is one page from a review tool.
type result struct {
	finding.Summary
	NotChecked []string `json:"not_checked"`
	Findings   []finding.Finding
	NextOffset int `json:"next_offset"`
}

// review returns a tool's report with the findings of every page.
func review(s *harness.Server, tool string, args harness.Args) result {
	if tool == "audit_dependencies" {
		args["package"] = "all" // without it there is a row for each package
	}
	report := harness.JSON[result](s, tool, args)
	for next := report.NextOffset; next != 0; {
		args["offset"] = next
		page := harness.JSON[result](s, tool, args)
		report.Findings, next = append(report.Findings, page.Findings...), page.NextOffset
	}
	return report
}

func places(report result) (all []string) {
	for _, f := range report.Findings {
		all = append(all, fmt.Sprintf("%s:%d %s", f.Path, f.Line, f.Rule))
	}
	return all
}

func gaps(report result) string { return strings.Join(report.NotChecked, "\n") }

func utf16(t *testing.T, text string) string {
	encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
	require.NoError(t, err)
	return encoded
}

var random = rand.New(rand.NewPCG(1, 2))

func githubToken() string { return fake.Matching(random, `ghp_[A-Za-z0-9]{36}`) }

func TestSecretsAreFoundAndNeverShown(t *testing.T) {
	secret, body := githubToken(), fake.Matching(random, `[A-Za-z0-9]{63}7`)
	s := serve(t, harness.Tree(t, map[string]string{
		"app.py":                "x = 1\nTOKEN = '" + secret + "'  # or " + githubToken() + "\n",
		"windows.ps1":           utf16(t, "# deploy\n$t = '"+secret+"'\n"),
		"deploy.txt":            "-----BEGIN RSA " + "PRIVATE KEY-----\n" + body + "\n",
		"secret.yaml":           "kind: Secret\ndata:\n  username: YWRtaW4=\n  dsn: " + body[:24] + "\n  empty: ''\n",
		"skip/me.txt":           secret,
		"node_modules/a/key.js": secret,
		".git/COMMIT_EDITMSG":   secret,
		".env":                  "A=" + secret,
		".ssh/one":              secret,
	}), "")
	args := harness.Args{"path": ".", "exclude": "skip"}
	report := review(s, "find_secrets", args)
	assert.ElementsMatch(t, []string{
		"app.py:2 github-token", "app.py:2 github-token", "windows.ps1:2 github-token", "deploy.txt:1 private-key",
		"secret.yaml:4 kubernetes-secret", ".env:0 credential-file", ".ssh:0 credential-file",
	}, places(report))
	assert.Regexp(t, `(?s)2 credential files withheld.*2 vendored or excluded paths.*Git history`, gaps(report))

	text := s.OK("find_secrets", args)
	log, err := os.ReadFile(s.AuditFile())
	require.NoError(t, err)
	for _, part := range []string{secret[4:9], secret[35:], body[:5]} {
		assert.NotContains(t, text+string(log)+s.Stderr(), part)
	}
	assert.Equal(t, []string{"node_modules/a/key.js:1 github-token"}, places(review(s, "find_secrets", harness.Args{"path": "node_modules"})))
}

func TestPolicyLiftsWithholdingForSecretsAlone(t *testing.T) {
	s := harness.Start(t, harness.Options{
		Args:   []string{"--root", harness.Tree(t, map[string]string{".env": "A=" + githubToken()}), "--toolsets", "review,files"},
		Policy: "[modules.secrets]\nallow_credentials = ['.env']\n",
	})
	assert.Equal(t, []string{".env:1 github-token"}, places(review(s, "find_secrets", harness.Args{"path": "."})))
	assert.Contains(t, s.Fail("check_container_config", harness.Args{"path": ".env"}), "withholds")
}

func TestEverySecretInAVeryLongLineIsFoundOnceAndPaged(t *testing.T) {
	var line strings.Builder
	for line.Len() < 1<<20 {
		line.WriteString(githubToken() + strings.Repeat(" ", 4056)) // some cross each edge of a piece
	}
	s := serve(t, harness.Tree(t, map[string]string{"bundle.js": strings.Repeat(" ", 4090) + line.String()}), "")
	report := review(s, "find_secrets", harness.Args{"path": "."})
	assert.Len(t, report.Findings, 256)
	assert.Equal(t, 256, report.Totals.Critical)
	assert.LessOrEqual(t, len(s.OK("find_secrets", harness.Args{"path": "."})), 4096)
	assert.Contains(t, s.Fail("find_secrets", harness.Args{"path": ".", "offset": 256}), "256 rows")
}

func advisory(id, ecosystem, name, rating string) string {
	return fmt.Sprintf(`{"id":%q,"modified":"2024-05-06T00:00:00Z","database_specific":{"severity":%q},"affected":[{"package":{"ecosystem":%q,"name":%q},`+
		`"ranges":[{"type":"SEMVER","events":[{"introduced":"0"},{"fixed":"2.0.0"}]}]}]}`, id, rating, ecosystem, name)
}

func zipped(t *testing.T, text string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	entry, err := archive.Create("a.json")
	require.NoError(t, err)
	_, err = entry.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	return packed.String()
}

func TestDependencies(t *testing.T) {
	data := harness.Tree(t, map[string]string{
		"PyPI/all.zip":      zipped(t, advisory("PY-1", "PyPI", "flask", "HIGH")),
		"crates.io/all.zip": zipped(t, strings.Repeat(" ", 8<<20)),
		"more/PY-2.json":    advisory("PY-2", "PyPI", "six", "LOW"),
		"more/GO-1.json":    advisory("GO-1", "Go", "a.test/m", ""),
		"more/GO-2.json":    advisory("GO-2", "Go", "a.test/m", "")[:150],
	})
	s := serve(t, harness.Tree(t, map[string]string{
		"requirements.txt":        utf16(t, "Flask==1.0\nrequests>=2\n-r pins/base.txt\n-r .env\n"),
		"pins/base.txt":           "six==1.0\r-r ../requirements.txt\r",
		"go.mod":                  "module m\ngo 1.22\nrequire a.test/m v1.0.0\n",
		"Cargo.lock":              "[[package]]\nname = 'c'\nversion = '1.0.0'\nsource = 'r'\n",
		"web/yarn.lock":           "a@1:\n  version \"1.0.0\"\nb@1:\n  version \"1.0.0\"\n",
		"web/package.json":        `{"workspaces":["apps/*"]}`,
		"web/apps/a/package.json": "{}",
		"old/package-lock.json":   "{",
		"scala/build.sbt":         "",
	}), osvPolicy(data))

	report := review(s, "audit_dependencies", harness.Args{"path": "."})
	assert.Equal(t, []string{"requirements.txt:1 PY-1", "pins/base.txt:1 PY-2", "go.mod:3 GO-1"}, places(report))
	assert.Regexp(t, `2 PyPI packages against 2 advisories \(newest 2024-05-06, \d+ days old: update them\)`, report.Checked)
	for _, want := range []string{
		"NOT CHECKED: 2 npm packages", "NOT CHECKED: 1 crates.io package", "zip bomb", "GO-2.json", "requests (requirements.txt:2)",
		"old/package-lock.json: not valid JSON", "1 project with no lock file that this tool reads: scala/build.sbt",
		"standard library", ".env",
	} {
		assert.Contains(t, gaps(report), want)
	}

	report = review(s, "audit_dependencies", harness.Args{"path": ".", "min_severity": "high"})
	assert.Equal(t, finding.Totals{Findings: 2, High: 1, Unrated: 1, BelowMinimum: 1}, report.Totals)
	assert.Contains(t, s.Fail("audit_dependencies", harness.Args{"path": "scala/build.sbt"}), "not a lock file")
}

func TestNothingCheckedNeverReadsAsNothingFound(t *testing.T) {
	s := serve(t, harness.Tree(t, map[string]string{"web/yarn.lock": "a@1:\n  version \"1.0.0\"\n", "bin/a": "\x00\x01"}), "")
	// No totals and no findings: only sentences.
	const nothing = `^\{"checked":"nothing","not_checked":\["NOT CHECKED: `
	assert.Regexp(t, nothing+`1 npm package\. .*cordon data update osv[^"]*"\]\}$`,
		s.OK("audit_dependencies", harness.Args{"path": "web"}))
	for _, tool := range []string{"find_secrets", "audit_dependencies", "check_container_config"} {
		assert.Regexp(t, nothing+`[^\]]*\]\}$`, s.OK(tool, harness.Args{"path": "bin"}), tool)
		s.Fail(tool, harness.Args{"path": "missing"})
		s.Fail(tool, harness.Args{"path": ".."})
	}
}

func TestContainers(t *testing.T) {
	bomb := "kind: Pod\na0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	s := serve(t, harness.Tree(t, map[string]string{
		"Dockerfile.prod": utf16(t, "FROM alpine\nUSER app\n"),
		"image.txt":       "# built by hand\nFROM alpine:3\nUSER 0\n",
		"stack.yml":       "\ufeffservices:\r\n  a:\r\n    image: a:1\r\n    privileged: true\r\n",
		"chart/a.yaml":    "kind: Deployment\n{{- if .x }}\n",
		"bomb.yaml":       bomb,
		"other.yaml":      "not: [even yaml",
	}), "")
	report := review(s, "check_container_config", harness.Args{"path": "."})
	assert.Equal(t, []string{"stack.yml:4 privileged", "Dockerfile.prod:1 unpinned-image"}, places(report))
	assert.Regexp(t, `^2 files checked in part or not at all: bomb.yaml \(refused.*alias bomb.*chart/a.yaml \(a template`, gaps(report))
	assert.Equal(t, []string{"image.txt:3 root-user"}, places(review(s, "check_container_config", harness.Args{"path": "image.txt"})))
}

func TestDefinitionsAreSmall(t *testing.T) {
	list, err := serve(t, t.TempDir(), "").ListTools(t.Context(), nil)
	require.NoError(t, err)
	assert.Len(t, list.Tools, 3)
	assert.Less(t, sdk.Size(list.Tools), 1800)
}

// TestTheReviewInTheDocsIsRealOutput runs each review command on the investigations pages.
func TestTheReviewInTheDocsIsRealOutput(t *testing.T) {
	root := t.TempDir()
	harness.WriteLab(t, root)
	s := serve(t, root, osvPolicy(filepath.Join(root, "advisories")))
	pages, err := filepath.Glob(filepath.Join(harness.Checkout(t), "docs", "investigations*.md"))
	require.NoError(t, err)
	// The pages break lines between findings, and the lab's advisories are dated when it is written.
	incidental := regexp.MustCompile(`\s|\d{4}-\d\d-\d\d, \d days? old`)
	example := regexp.MustCompile("(?s)cordon call --toolsets review (find_secrets|audit_dependencies|check_container_config) path=(\\S+)[^\n]*\n(.*?)```")
	seen := 0
	for _, page := range pages {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, parts := range example.FindAllStringSubmatch(string(text), -1) {
			got := s.OK(parts[1], harness.Args{"path": parts[2]})
			assert.Equal(t, incidental.ReplaceAllString(parts[3], ""), incidental.ReplaceAllString(got, ""))
			seen++
		}
	}
	assert.Equal(t, 3, seen)
}

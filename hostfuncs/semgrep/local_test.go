package semgrep

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files"
)

const kotlinRule = "rules: [{id: no-exit, languages: [kt], severity: ERROR, message: m, pattern: exit(...)}]\n"

func TestARuleFolderMayHoldOtherYAML(t *testing.T) {
	f := newFixture(t, installed(t), map[string]string{"a.kt": "fun main() { exit(1) }\n", "b.rs": "fn main() {}\n"})
	f.RuleFolders = []string{t.TempDir()}
	writeTree(t, f.RuleFolders[0], map[string]string{
		".semgrep/kotlin.yml":      kotlinRule,
		"kotlin.test.yaml":         "rules: [{id: sample}]",
		".github/workflows/ci.yml": "on: push\njobs:\n  scan:\n    steps:\n      - id: a\n        severity: HIGH\n",
		".pre-commit-config.yaml":  "repos:\n  - repo: local\n    hooks:\n      - id: semgrep\n",
		"docker-compose.yml":       "services:\n  web:\n    image: nginx\n",
		"role.yaml":                "apiVersion: v1\nkind: Role\nrules:\n  - verbs: [get]\n",
		".yamllint.yml":            "rules:\n  line-length: disable\n",
		"chart.yaml":               "{{- if .Values.on }}\na: [\n",
		"empty.yaml":               "",
		"unclosed.yaml":            "rules:\n  # Ours.\n  - id: a\n    message: 'open\n",
		"misspelt.yaml":            "rule:\n  - id: a\n    severity: ERROR\n",
	})
	response := f.scan("")
	assert.Equal(t, []string{"a.kt:1 no-exit"}, places(response))
	assert.Contains(t, response.Languages, "kt")
	assert.Equal(t, map[string]abi.SemgrepKind{".kt": {Scanned: 1}, ".rs": {Uncovered: 1}}, response.Kinds)
	require.Len(t, response.Problems, 2)
	assert.Contains(t, response.Problems[0], "misspelt.yaml was not run: it has no list of rules")
	assert.Contains(t, response.Problems[1], "unclosed.yaml was not run: yaml: line")
}

func TestARuleFolderWithNoRulesIsNamed(t *testing.T) {
	f := withStandIn(t, "pass")
	f.RuleFolders = []string{t.TempDir()}
	assert.Equal(t, []string{f.RuleFolders[0] + " holds no rules that can be run"}, f.scan("").Problems)
}

func TestTemplatesThatABuiltinRuleAsksForReachSemgrep(t *testing.T) {
	f := newFixture(t, installed(t), map[string]string{
		"views/a.html": "{{{ a }}}\n", "views/b.blade.php": "{{{ b }}}\n", "db/UserMapper.xml": "{{{ c }}}\n",
		"UserMapper.xml": "{{{ d }}}\n", "notes.txt": "{{{ e }}}\n",
	})
	rule := builtinRule{Languages: []string{"generic"}}
	rule.Paths.Include = []string{"*.html", "*.blade.php", "**/db/*Mapper.xml"}
	rule.text = []byte(`{"id":"raw","languages":["generic"],"severity":"ERROR","message":"m","pattern":"{{{ ... }}}",
		"paths":{"include":["*.html","*.blade.php","**/db/*Mapper.xml"]}}`)
	s := &stage{digest: sha256.New(), ruleLanguages: map[string]bool{}}
	s.addBuiltin(rule)
	var err error
	s.scratch, err = newScratch(f.Staging)
	require.NoError(t, err)
	session := files.NewTree(files.Config{Roots: []string{f.root}}).Session(t.Context(), files.Options{})
	require.NoError(t, s.walk(t.Context(), session, ""))
	require.NoError(t, s.writeRules())
	batches, err := f.runBatches(t.Context(), s)
	require.NoError(t, err)
	require.NoError(t, s.account(batches))

	assert.Equal(t, []string{"db/UserMapper.xml:1 raw", "views/a.html:1 raw", "views/b.blade.php:1 raw"},
		places(s.response))
	assert.Equal(t, 2, s.response.Uncovered)
	_, err = os.Stat(filepath.Join(s.dir, sourceFolder, "notes.txt"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}

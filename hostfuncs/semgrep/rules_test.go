package semgrep

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"cordon/hostfuncs/abi"
)

const samples = "testdata/samples"

// marked returns the sample lines that follow a "ruleid" or an "ok" comment, as
// "path:line rule".
func marked(t *testing.T, mark string) (list []string) {
	t.Helper()
	comment := regexp.MustCompile(`^\s*(?:#|//|<!--) ` + mark + `: (.*\w)`)
	entries, err := os.ReadDir(samples)
	require.NoError(t, err)
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join(samples, entry.Name()))
		require.NoError(t, err)
		for i, line := range strings.Split(string(text), "\n") {
			if found := comment.FindStringSubmatch(line); found != nil {
				for id := range strings.SplitSeq(strings.TrimSpace(found[1]), ", ") {
					list = append(list, fmt.Sprintf("%s:%d %s", entry.Name(), i+2, id))
				}
			}
		}
	}
	return list
}

// cweOf gives the CWE that a word in a rule's id stands for. Findings are merged by
// CWE, so two rules for one kind of flaw must agree on it.
func cweOf(id string) (cwe string, known bool) {
	kinds := map[string]string{
		"sql": "CWE-89", "mybatis": "CWE-89", "nosql": "CWE-943", "ldap": "CWE-90", "xpath": "CWE-643",
		"command": "CWE-78", "shell": "CWE-78", "code": "CWE-95", "eval": "CWE-95",
		"path": "CWE-22", "ssrf": "CWE-918", "redirect": "CWE-601", "xml": "CWE-611", "mass": "CWE-915",
		"xss": "CWE-79", "html": "CWE-79", "unescaped": "CWE-79", "deserialize": "CWE-502", "pickle": "CWE-502",
	}
	for word := range strings.SplitSeq(id, "-") {
		if cwe, known := kinds[word]; known {
			return cwe, true
		}
	}
	return "", false
}

func TestEveryRuleHasItsAdviceAndBothSamples(t *testing.T) {
	vulnerable, safe := strings.Join(marked(t, "ruleid"), "\n")+"\n", strings.Join(marked(t, "ok"), "\n")+"\n"
	names, err := fs.Glob(builtinRules, "rules/*")
	require.NoError(t, err)
	sure := 0
	for _, name := range names {
		text, err := builtinRules.ReadFile(name)
		require.NoError(t, err)
		var file struct {
			Rules []struct {
				ID       string
				Metadata struct{ CWE, Confidence, Remediation string }
			}
		}
		require.NoError(t, yaml.Unmarshal(text, &file))
		for _, rule := range file.Rules {
			assert.Regexp(t, `^CWE-\d+$`, rule.Metadata.CWE, rule.ID)
			if cwe, known := cweOf(rule.ID); known {
				assert.Equal(t, cwe, rule.Metadata.CWE, rule.ID)
			}
			assert.NotEmpty(t, rule.Metadata.Remediation, rule.ID)
			assert.Contains(t, []string{"HIGH", "MEDIUM", "LOW"}, rule.Metadata.Confidence, rule.ID)
			assert.True(t, strings.Contains(vulnerable, " "+rule.ID+"\n"), "%s has no vulnerable sample", rule.ID)
			assert.True(t, strings.Contains(safe, " "+rule.ID+"\n"), "%s has no safe sample", rule.ID)
			if rule.Metadata.Confidence == "HIGH" {
				sure++
			}
		}
	}
	assert.GreaterOrEqual(t, sure, 40)
}

func TestRulesPassSemgrepsOwnTest(t *testing.T) {
	config := Config{Program: installed(t)}
	cmd := exec.Command(config.Program, "scan", "--test", "--quiet", "--disable-version-check", "--config=rules", samples)
	cmd.Env = config.environment(t.TempDir())
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Regexp(t, `[1-9]\d+/\d+: . All tests passed`, string(output))
}

// One rule with no word to look for has Semgrep parse every file of its language, which takes fifty times as long.
func TestNoRuleReadsAFileThatLacksItsWords(t *testing.T) {
	const sum, class = "t = t + 1\n", "class A { int t = 1; }\n"
	tree := t.TempDir()
	writeTree(t, tree, map[string]string{
		"a.py": sum, "a.rb": sum, "a.js": sum, "a.ts": sum, "a.java": class, "a.cs": class,
		"a.php": "<?php $t = 1;\n", "a.go": "package a\n",
	})
	builtin, err := readBuiltinRules()
	require.NoError(t, err)
	var texts []string
	for _, rule := range builtin {
		texts = append(texts, string(rule.text))
	}
	rules := t.TempDir() // the native front end does not read YAML's anchors
	writeTree(t, rules, map[string]string{"all.yaml": `{"rules":[` + strings.Join(texts, ",") + "]}"})
	config := Config{Program: installed(t)}
	cmd := exec.Command(config.Program, "scan", "--experimental", "--json", "--time", "--metrics=off",
		"--disable-version-check", "--config="+rules, tree)
	cmd.Env = config.environment(t.TempDir())
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	selected := regexp.MustCompile(`"rules_selected_ratio":.*?,`).FindString(string(output))
	assert.Equal(t, `"rules_selected_ratio":0.0,`, selected)
}

// Semgrep also tries a rule's regular expressions on the whole of a file, where one
// that backtracks over a long line would use up the deadline.
func TestALongLineDoesNotStallTheRules(t *testing.T) {
	long := strings.Repeat("x", 500_000) + strings.Repeat(" a.b(c)", 70_000) + "\n"
	tree := map[string]string{
		"a.py": "# " + long, "a.rb": "# " + long, "a.php": "<?php // " + long, "a.html": long,
		"a.ts": "// " + long, "a.go": "package a // " + long, "a.java": "// " + long, "a.cs": "// " + long,
	}
	response := newFixture(t, installed(t), tree).scan("")
	assert.Equal(t, len(tree), response.Scanned)
	assert.Empty(t, response.Failed)
}

func TestALongLineOfOpeningMarksDoesNotStallTheTextRules(t *testing.T) {
	const marks = `{{ a !{ {@html a Html.Raw("") out.print( a.html( eval( system( "select a from ${ `
	long := strings.Repeat(marks, 4000) + "\n"
	assignments := strings.Repeat(`a = params[:a]; b = location.hash; `, 4000) + "\n"
	tree := map[string]string{}
	for _, name := range []string{"a.jsp", "a.html", "a.cshtml", "a.pug"} {
		tree[name] = long + assignments
	}
	tree["a.jsp"] += `<% Runtime.getRuntime().exec(request.getParameter("c")); %>`
	response := newFixture(t, installed(t), tree).scan("")
	assert.Empty(t, response.Failed)
	assert.Contains(t, places(response), "a.jsp:3 embedded-command-injection")
}

func TestCodeUnderAnotherExtensionIsScannedAsItsLanguage(t *testing.T) {
	const phpCode, rubyCode = "<?php\nsystem($_GET['c']);\n", "require 'sinatra'\nsystem(params[:c])\n"
	tree := map[string]string{
		"late.inc": strings.Repeat("<p>", headBytes) + phpCode, "short.inc": "\n<?= system($_GET['c']) ?>\n",
		"a.cgi": "#!/usr/bin/ruby\nsystem(params[:c])\n",
	}
	for _, name := range []string{"a.module", "a.INC", "a.install", "a.theme", "a.phtml", "a.php5", "tool"} {
		tree[name] = phpCode
	}
	for _, name := range []string{"a.rake", "config.ru", "a.jbuilder", "Rakefile"} {
		tree[name] = rubyCode
	}
	code := slices.Collect(maps.Keys(tree))
	maps.Copy(tree, map[string]string{
		"macros.inc": "%define ONE 1\n", "a.profile": "<?xml version='1.0'?>\n", "README.ru": "Привет\n",
		"notes.md": phpCode,
	})
	response := newFixture(t, installed(t), tree).scan("")
	var found []string
	for _, match := range response.Matches {
		found = append(found, match.Path)
	}
	assert.ElementsMatch(t, code, slices.Compact(found))
	assert.Equal(t, map[string]abi.SemgrepKind{
		".php": {Scanned: 9}, ".rb": {Scanned: 5},
		".inc": {Uncovered: 1}, ".profile": {Uncovered: 1}, ".ru": {Uncovered: 1}, ".md": {Uncovered: 1},
	}, response.Kinds)
}

func TestAScanOfTheSamplesFindsExactlyTheMarkedLines(t *testing.T) {
	f := newFixture(t, installed(t), nil)
	require.NoError(t, os.CopyFS(f.root, os.DirFS(samples)))
	response := f.scan("")
	assert.ElementsMatch(t, marked(t, "ruleid"), places(response))
	entries, err := os.ReadDir(samples)
	require.NoError(t, err)
	assert.Equal(t, len(entries), response.Scanned)
	assert.Empty(t, response.Failed)
	assert.Empty(t, response.Problems)
}

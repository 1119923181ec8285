package main

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
)

func TestLanguagesWithoutRulesAndBundlesAreNamed(t *testing.T) {
	host, _ := serve(abi.SemgrepResponse{
		Scanned: 7, Uncovered: 6, Languages: []string{"generic", "kt", "python"}, Bundles: []string{"a.js", "b.js"},
		Kinds: map[string]abi.SemgrepKind{
			".py": {Scanned: 1}, ".kt": {Scanned: 1}, ".md": {Uncovered: 3},
			".rs": {Scanned: 5}, // by the generic rule alone
			".c":  {Uncovered: 2}, ".h": {Uncovered: 1},
		},
	})
	assert.Equal(t, []string{
		"NOT CHECKED: no rule in use covers Rust (5 files), C (3 files)",
		"2 JavaScript files skipped as bundled, minified or vendored (give one as path to scan it): a.js, b.js",
		"3 files of kinds that no rule covers: .md (3)",
	}, call(t, host, `{}`).NotChecked)
}

func TestFilesThatOnlyTextRulesSawNeverReadAsClean(t *testing.T) {
	const templates = "NOT CHECKED: the code embedded in 3 files got only text rules, " +
		"which find only the plainest flaws: .jsp (2), .html (1)"
	scan := abi.SemgrepResponse{
		Scanned: 3, Languages: []string{"generic", "html", "python", "yaml"},
		Kinds: map[string]abi.SemgrepKind{".html": {Scanned: 1}, ".jsp": {Scanned: 2}},
	}
	host, _ := serve(scan)
	r := call(t, host, `{}`)
	assert.Zero(t, r.FilesScanned)
	assert.Equal(t, []string{
		"NOT CHECKED: no file was checked in full, so this says nothing about whether the code is safe", templates,
	}, r.NotChecked)

	for _, extension := range []string{".py", ".yml", ".rs"} {
		scan.Kinds[extension] = abi.SemgrepKind{Scanned: 1}
		scan.Scanned++
	}
	host, _ = serve(scan)
	r = call(t, host, `{}`)
	assert.Equal(t, 2, r.FilesScanned)
	assert.Equal(t, []string{"NOT CHECKED: no rule in use covers Rust (1 file)", templates}, r.NotChecked)
}

func TestTheCommonestUncoveredExtensionsAreNamed(t *testing.T) {
	scan := abi.SemgrepResponse{Uncovered: 65, Kinds: map[string]abi.SemgrepKind{"": {Uncovered: 20}}}
	for files := 1; files <= 9; files++ {
		scan.Kinds[fmt.Sprintf(".x%d", files)] = abi.SemgrepKind{Uncovered: files}
	}
	host, _ := serve(scan)
	assert.Contains(t, call(t, host, `{}`).NotChecked, "65 files of kinds that no rule covers: no extension (20), "+
		".x9 (9), .x8 (8), .x7 (7), .x6 (6), .x5 (5), .x4 (4), .x3 (3), and 2 other kinds")
}

func TestResumeAlwaysGetsFurther(t *testing.T) {
	// Nothing ever finishes at b.py.
	host, requests := serve(abi.SemgrepResponse{Remaining: 3, Next: []string{"b.py", "c.py"}})
	r := call(t, host, `{"resume":"0:a.py"}`)
	assert.Contains(t, r.NotChecked, "INCOMPLETE: stopped at the time limit, with 3 files not yet scanned; "+
		"call again with resume set as given here for the rest")
	assert.Contains(t, r.NotChecked, "this covers only the files from a.py on; add the earlier results")
	for range paces {
		r = call(t, host, fmt.Sprintf(`{"resume":%q}`, r.Resume))
	}
	for i, pace := range paces {
		assert.Equal(t, abi.SemgrepRequest{SkipBundles: true, Pace: pace, From: "b.py"}, (*requests)[i+1])
	}
	assert.Contains(t, r.NotChecked[0], "b.py takes more than the time limit by itself")
	assert.Equal(t, "1:c.py", r.Resume)
	assert.Equal(t, "1:b.py", call(t, host, `{}`).Resume)

	host, _ = serve(abi.SemgrepResponse{Remaining: 1, Next: []string{"b.py"}})
	assert.Empty(t, call(t, host, `{"resume":"2:b.py"}`).Resume)
	for _, bad := range []string{"b.py", "3:b.py", "-1:b.py", "0:"} {
		_, err := host.Call("run_semgrep", `{"resume":"`+bad+`"}`)
		assert.ErrorContains(t, err, "resume must be copied", bad)
	}
}

func TestExcludeTakesNamesGlobsAndPathsAsResultsShowThem(t *testing.T) {
	host, requests := serve(abi.SemgrepResponse{})
	call(t, host, `{"path":"./shop","exclude":"tests/, *.spec.{js,ts},shop\\old,./a/b"}`)
	table, err := abi.ParseTable((*requests)[0].Body)
	require.NoError(t, err)
	for path, want := range map[string]bool{
		"tests": true, "x/tests": true, "x/a.spec.ts": true, "old": true, "a/b": true,
		"contests": false, "x/old": false, "x/a/b": false, "a.js": false,
	} {
		assert.Equal(t, want, table.Judge(path) != abi.NoMatch, path)
	}
	_, err = host.Call("run_semgrep", `{"exclude":"[a"}`)
	assert.ErrorContains(t, err, "unclosed")
}

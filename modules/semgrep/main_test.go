package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
	"cordon/modules/sdk"
	"cordon/modules/sdk/finding"
	"cordon/modules/sdk/sdktest"
)

var rules = []abi.SemgrepRule{
	{ID: "weak-hash", Severity: "INFO", Metadata: `{"confidence":"HIGH","cwe":"CWE-328"}`},
	{ID: "shell-variable", Severity: "WARNING", Metadata: `{"confidence":"MEDIUM","cwe":"CWE-78"}`},
	{
		ID: "injection", Severity: "ERROR", Message: "Reaches\n  a shell.\n", Fix: "run([...])",
		Metadata: `{"confidence":"HIGH","cwe":["CWE-78: OS Command Injection"],"remediation":"Pass a list."}`,
	},
	{ID: "local", Severity: "EXPERIMENT", Metadata: `{"confidence":"very"}`},
}

type result struct {
	summary
	NotChecked []string `json:"not_checked"`
	Findings   []finding.Finding
	NextOffset int `json:"next_offset"`
	Resume     string
}

func TestMetadataOfAnyShapeIsRead(t *testing.T) {
	for metadata, cwe := range map[string]string{
		``: "", `null`: "", `[1]`: "", `{"cwe":[]}`: "", `{"cwe":[[3]],"remediation":{"a":1}}`: "",
		`{"confidence":3,"cwe":["CWE-250: Execution with Unnecessary Privileges","CWE-1"]}`: "CWE-250",
	} {
		got := describe(abi.SemgrepRule{ID: "local", Fix: "user = app", Metadata: metadata})
		assert.Equal(t, finding.Finding{Rule: "local", CWE: cwe, Fix: "user = app"}, got, metadata)
	}
	long := strings.Repeat("long ", 1000)
	assert.Less(t, sdk.Size(describe(abi.SemgrepRule{ID: long, Message: long, Fix: long})), 1400)
}

func serve(scan abi.SemgrepResponse) (*sdktest.Host, *[]abi.SemgrepRequest) {
	host, requests := sdktest.New(), new([]abi.SemgrepRequest)
	scan.Rules = rules
	sdktest.Handle(host, "semgrep_scan", func(r abi.SemgrepRequest) (abi.SemgrepResponse, error) {
		*requests = append(*requests, r)
		return scan, nil
	})
	return host, requests
}

func call(t *testing.T, host *sdktest.Host, arguments string) (r result) {
	t.Helper()
	text, err := host.Call("run_semgrep", arguments)
	require.NoError(t, err)
	assert.LessOrEqual(t, len(text), host.Limits.ResultBytes)
	require.NoError(t, json.Unmarshal([]byte(text), &r))
	return r
}

func TestFindingsAreRankedWithOneForEachWeaknessOnALine(t *testing.T) {
	host, _ := serve(abi.SemgrepResponse{Scanned: 2, Matches: []abi.SemgrepMatch{
		{Rule: 0, Path: "a.py", Line: 7}, {Rule: 3, Path: "a.py", Line: 7}, {Rule: 1, Path: "a.py", Line: 2},
		{Rule: 1, Path: "b.py", Line: 7}, {Rule: 2, Path: "b.py", Line: 7, Text: "    run(\n        cmd)"}, {Rule: 1, Path: "b.py", Line: 7},
		{Rule: 0, Path: "b.py", Line: 7},
	}})
	r := call(t, host, `{"path":"."}`)
	var order []string
	for _, f := range r.Findings {
		order = append(order, f.Path+" "+f.Rule)
	}
	assert.Equal(t, []string{"b.py injection", "a.py shell-variable", "a.py weak-hash", "b.py weak-hash", "a.py local"}, order)
	assert.Equal(t, finding.Finding{
		Severity: finding.High, Rule: "injection", Confidence: finding.HighConfidence, Path: "b.py", Line: 7,
		Message: "Reaches a shell.", Snippet: "run( cmd)", CWE: "CWE-78", Fix: "Pass a list.",
	}, r.Findings[0])
	assert.Empty(t, r.NotChecked)

	for _, least := range []string{"high", "ERROR"} {
		r = call(t, host, `{"path":".","min_severity":"`+least+`"}`)
		assert.Equal(t, finding.Totals{Findings: 2, High: 1, Unrated: 1, BelowMinimum: 3}, r.Totals)
	}
}

func TestPagesFitAndHoldEveryFindingOnce(t *testing.T) {
	scan := abi.SemgrepResponse{Scanned: 1}
	for i := range 100 {
		scan.Matches = append(scan.Matches, abi.SemgrepMatch{Rule: 2, Path: "a.py", Line: i + 1, Text: strings.Repeat("é", 2*i)})
		scan.Failed = append(scan.Failed, abi.SemgrepFailure{Path: strings.Repeat("long/", 60), Cause: "Timeout"})
	}
	host, requests := serve(scan)
	seen := 0
	for more := true; more; {
		r := call(t, host, fmt.Sprintf(`{"path":"src","offset":%d}`, seen))
		for _, f := range r.Findings {
			seen++
			require.Equal(t, seen, f.Line)
		}
		if more = r.NextOffset != 0; more {
			require.Equal(t, seen, r.NextOffset)
		}
	}
	assert.Equal(t, 100, seen)
	assert.Equal(t, []abi.SemgrepRequest{
		{Path: "src", SkipBundles: true, Pace: paces[0]}, {Path: "src", Again: true, SkipBundles: true, Pace: paces[0]},
	}, (*requests)[:2])

	_, err := host.Call("run_semgrep", `{"path":"src","offset":100}`)
	assert.ErrorContains(t, err, "the result has 100 rows")
}

func TestWhatWasNotCheckedIsSaid(t *testing.T) {
	host, _ := serve(abi.SemgrepResponse{
		Failed: []abi.SemgrepFailure{{Path: "a.py", Cause: "Syntax error"}}, Uncovered: 3, Dependencies: []string{"node_modules"},
		Problems: []string{"Rule parse error"}, Coverage: abi.Coverage{Withheld: 1},
	})
	r := call(t, host, `{"path":"."}`)
	assert.Equal(t, 1, r.FilesFailed)
	assert.Equal(t, []string{
		"NOT CHECKED: no file was checked in full, so this says nothing about whether the code is safe",
		"skipped 1 withheld credential file",
		"1 file checked in part or not at all: a.py (Syntax error)",
		"1 large folder of installed packages, scanned only when given as path: node_modules",
		"Semgrep reported: Rule parse error",
		"3 files of kinds that no rule covers",
	}, r.NotChecked)
}

func TestABadSeverityIsRefusedBeforeTheScan(t *testing.T) {
	host, requests := serve(abi.SemgrepResponse{})
	_, err := host.Call("run_semgrep", `{"path":".","min_severity":"bad"}`)
	assert.ErrorContains(t, err, "use low, medium, high or critical")
	assert.Empty(t, *requests)
}

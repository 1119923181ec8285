// Command semgrep is the module of run_semgrep. The host runs Semgrep; this
// words, ranks, de-duplicates and pages what it found. Paths and snippets come from
// the scanned tree, and are only compared and written as JSON.
package main

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"cordon/modules/sdk"
	"cordon/modules/sdk/finding"
)

type args struct {
	Path        string `json:"path" help:"Source file or folder"`
	MinSeverity string `json:"min_severity,omitempty" help:"low, medium, high or critical"`
	Offset      int    `json:"offset,omitempty" paging:"true" help:"From next_offset"`
}

// summary leads the result.
type summary struct {
	FilesScanned int            `json:"files_scanned"`
	FilesFailed  int            `json:"files_failed"`
	Totals       finding.Totals `json:"totals"`
	// InstalledRules gives the age of the semgrep data set, if there is one.
	InstalledRules string `json:"installed_rules,omitempty"`
}

func init() {
	sdk.Tool("run_semgrep", "Find vulnerabilities in Python, JS/TS, Go, Java and C# code with Semgrep, worst first, each with a fix.", runSemgrep)
	sdk.Warm[sdk.SemgrepRequest]()
	sdk.Warm[sdk.SemgrepResponse]()
	sdk.Warm[summary]()
	sdk.Warm[finding.Finding]()
}

func runSemgrep(a args) (sdk.Text, error) {
	least, err := finding.ParseSeverity(a.MinSeverity)
	if err != nil {
		return nil, sdk.Errorf(sdk.Invalid, "min_severity: %v", err)
	}
	result, err := sdk.NewResult(a.Offset)
	if err != nil {
		return nil, err
	}
	scan, err := sdk.Semgrep(sdk.SemgrepRequest{Path: a.Path, Again: a.Offset > 0})
	if err != nil {
		return nil, err
	}
	addGaps(result, scan)
	ranked, totals := finding.Rank(findings(scan), least)
	lead := summary{FilesScanned: scan.Scanned, FilesFailed: len(scan.Failed), Totals: totals}
	if scan.RulesModified != 0 {
		newest := time.Unix(0, scan.RulesModified).UTC()
		days := max(0, int(result.Now().Sub(newest).Hours()/24))
		lead.InstalledRules = "newest " + newest.Format(time.DateOnly) + ", " + sdk.Count(days, "day") + " old"
	}
	return result.List(lead, "findings", len(ranked), func(i int) any { return &ranked[i] })
}

// findings keeps one finding for each weakness on a line. A rule that traces
// request data and one that only sees a variable often fire together.
func findings(scan sdk.SemgrepResponse) []finding.Finding {
	rules := make([]finding.Finding, len(scan.Rules))
	for i, rule := range scan.Rules {
		rules[i] = describe(rule)
	}
	type weakness struct {
		path, kind string
		line       int
	}
	var found []finding.Finding
	at := map[weakness]int{}
	for _, match := range scan.Matches {
		f := rules[match.Rule]
		f.Path, f.Line, f.Snippet = match.Path, match.Line, snippet(match.Text)
		key := weakness{f.Path, f.CWE, f.Line}
		if f.CWE == "" {
			key.kind = f.Rule
		}
		if i, repeat := at[key]; !repeat {
			at[key], found = len(found), append(found, f)
		} else {
			pair, _ := finding.Rank([]finding.Finding{found[i], f}, finding.Unrated)
			found[i] = pair[0]
		}
	}
	return found
}

// metadata is what Cordon reads of a rule's.
type metadata struct{ CWE, Confidence, Remediation firstText }

// firstText is a string, or the first of a list. It is empty for anything
// else, since a local rule's metadata has whatever shape its author chose.
type firstText string

func (t *firstText) UnmarshalJSON(data []byte) error {
	var list []json.RawMessage
	if json.Unmarshal(data, &list) == nil && len(list) > 0 {
		data = list[0]
	}
	if data[0] != '"' {
		return nil
	}
	return json.Unmarshal(data, (*string)(t))
}

func describe(rule sdk.SemgrepRule) finding.Finding {
	var about metadata
	_ = json.Unmarshal([]byte(rule.Metadata), &about)   // a rule need have none
	severity, _ := finding.ParseSeverity(rule.Severity) // any other is unrated, which no minimum hides
	// Rules often write "CWE-89: Improper Neutralization of ...".
	cwe, _, _ := strings.Cut(string(about.CWE), ":")
	f := finding.Finding{
		Severity: severity, Rule: brief(rule.ID), Message: brief(rule.Message), CWE: brief(cwe),
		Fix: brief(cmp.Or(string(about.Remediation), rule.Fix)),
	}
	switch c := finding.Confidence(strings.ToLower(string(about.Confidence))); c {
	case finding.LowConfidence, finding.MediumConfidence, finding.HighConfidence:
		f.Confidence = c
	}
	return f
}

// brief makes one short line of a text.
func brief(text string) string { return sdk.Clip(strings.Join(strings.Fields(text), " "), 400) }

// snippet drops the indentation and line breaks, which cost tokens and say nothing.
func snippet(text string) string {
	const snippetBytes = 200
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return sdk.Clip(strings.Join(lines, " "), snippetBytes)
}

// addGaps says what the findings do not speak for.
func addGaps(result *sdk.Result, scan sdk.SemgrepResponse) {
	if scan.Scanned == 0 {
		result.NotChecked("no file was checked in full, so this says nothing about whether the code is safe")
	}
	result.Skip(scan.Coverage)
	for _, file := range scan.Failed {
		result.Item("file", "checked in part or not at all", sdk.Clip(file.Path, 120)+" ("+sdk.Clip(file.Cause, 60)+")")
	}
	for _, folder := range scan.Dependencies {
		result.Item("large folder", "of installed packages, scanned only when given as path", sdk.Clip(folder, 120))
	}
	for _, problem := range scan.Problems {
		result.Add("Semgrep reported: " + brief(problem))
	}
	if scan.Uncovered > 0 {
		result.Add(sdk.Count(scan.Uncovered, "file") + " of kinds that no rule covers")
	}
}

func main() {}

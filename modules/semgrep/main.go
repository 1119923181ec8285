// Command semgrep is the module of run_semgrep. The host runs Semgrep; this
// words, ranks, de-duplicates and pages what it found. Paths and snippets come from
// the scanned tree, and are only compared and written as JSON.
package main

import (
	"cmp"
	"encoding/json"
	"path"
	"strings"
	"time"

	"cordon/modules/sdk"
	"cordon/modules/sdk/finding"
)

type args struct {
	Path        string `json:"path,omitempty" default:"." help:". is all files"`
	Exclude     string `json:"exclude,omitempty" help:"Folders or globs, e.g. tests,*.spec.js"`
	MinSeverity string `json:"min_severity,omitempty" help:"low, medium, high or critical"`
	Offset      int    `json:"offset,omitempty" paging:"true" help:"From next_offset"`
	Resume      string `json:"resume,omitempty"`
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
	sdk.Tool("run_semgrep", "Find vulnerabilities in source code with Semgrep, worst first, with fixes.", runSemgrep)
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
	start, err := parseResume(a.Resume)
	if err != nil {
		return nil, err
	}
	scan, err := sdk.SemgrepExcluding(sdk.SemgrepRequest{
		Path: a.Path, Again: a.Offset > 0, SkipBundles: true, Pace: paces[start.pace], From: start.path,
	}, excluded(a))
	if err != nil {
		return nil, err
	}
	addProgress(result, scan, start)
	partial := findUnparsed(scan)
	addGaps(result, scan, partial)
	ranked, totals := finding.Rank(findings(scan), least)
	lead := summary{FilesScanned: scan.Scanned - partial.scanned, FilesFailed: len(scan.Failed), Totals: totals}
	if scan.RulesModified != 0 {
		newest := time.Unix(0, scan.RulesModified).UTC()
		days := max(0, int(result.Now().Sub(newest).Hours()/24))
		lead.InstalledRules = "newest " + newest.Format(time.DateOnly) + ", " + sdk.Count(days, "day") + " old"
	}
	return result.List(lead, "findings", len(ranked), func(i int) any { return &ranked[i] })
}

// excluded returns the globs to leave out. They are relative to the path, but results
// show paths from the root, so a glob that starts with the path is also read that way.
func excluded(a args) string {
	prefix := path.Clean(strings.ReplaceAll(a.Path, `\`, "/")) + "/"
	globs := a.Exclude
	for glob := range strings.SplitSeq(strings.ReplaceAll(a.Exclude, `\`, "/"), ",") {
		rest, under := strings.CutPrefix(path.Clean(strings.TrimSpace(glob)), prefix)
		if under && !strings.ContainsAny(rest, "{}[]") { // a comma in those does not end the glob
			globs += ",/" + rest
		}
	}
	return globs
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
func addGaps(result *sdk.Result, scan sdk.SemgrepResponse, partial unparsed) {
	if scan.Scanned == partial.scanned {
		result.NotChecked("no file was checked in full, so this says nothing about whether the code is safe")
	}
	result.Skip(scan.Coverage)
	partial.addLanguages(result)
	partial.addTextOnly(result)
	for _, bundle := range scan.Bundles {
		result.Item("JavaScript file", "skipped as bundled, minified or vendored (give one as path to scan it)",
			sdk.Clip(bundle, 120))
	}
	for _, file := range scan.Failed {
		result.Item("file", "checked in part or not at all", sdk.Clip(file.Path, 120)+" ("+sdk.Clip(file.Cause, 60)+")")
	}
	for _, folder := range scan.Dependencies {
		result.Item("large folder", "of installed packages, scanned only when given as path", sdk.Clip(folder, 120))
	}
	for _, problem := range scan.Problems {
		result.Add("Semgrep reported: " + brief(problem))
	}
	partial.addUncovered(result)
}

func main() {}

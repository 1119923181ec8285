// Package finding is the one shape in which tools report problems in code,
// dependencies and configuration, with the ranking and totals that go with it.
//
// A tool gathers each [Finding] in a slice, and ends with [Summary.List]:
//
//	summary := finding.Summary{Checked: sdk.Count(files, "file")}
//	return summary.List(result, found, finding.Unrated)
//
// It runs inside a module. Any text in a finding may come from a scanned file,
// so it is only ever compared and written as JSON.
package finding

import (
	"cmp"
	"slices"
)

// Confidence says how often a rule is right when it fires.
type Confidence string

// The confidences. A tool that only reports facts leaves the field empty.
const (
	LowConfidence    Confidence = "low"
	MediumConfidence Confidence = "medium"
	HighConfidence   Confidence = "high"
)

// doubt orders confidences, the surest first.
func (c Confidence) doubt() int {
	return slices.Index([]Confidence{MediumConfidence, LowConfidence}, c)
}

// Finding is one problem at one place.
type Finding struct {
	// Severity is how much it matters, and Confidence how often its rule is right.
	Severity   Severity   `json:"severity"`
	Rule       string     `json:"rule"` // a rule's name or an advisory's id
	Confidence Confidence `json:"confidence,omitempty"`
	// Path is the file, as the host gave it.
	Path    string `json:"path"`
	Line    int    `json:"line,omitempty"`    // from 1; 0 means the whole file
	Subject string `json:"subject,omitempty"` // the package or workload concerned
	// Message says what is wrong.
	Message string   `json:"message,omitempty"`
	Snippet string   `json:"snippet,omitempty"` // the offending text, with secrets masked
	CWE     string   `json:"cwe,omitempty"`     // such as "CWE-89"
	Aliases []string `json:"aliases,omitempty"` // other ids of the same advisory
	// Fix says what to do about it. Leave it empty to use Summary.Fix.
	Fix string `json:"fix,omitempty"`
}

// Totals counts findings. It covers all of them, not one page.
type Totals struct {
	// Findings is the sum of the counts by severity that follow it.
	Findings int `json:"findings"`
	Critical int `json:"critical,omitempty"`
	High     int `json:"high,omitempty"`
	Medium   int `json:"medium,omitempty"`
	Low      int `json:"low,omitempty"`
	Unrated  int `json:"unrated,omitempty"`
	// BelowMinimum counts those that min_severity left out. They are in no other count.
	BelowMinimum int `json:"below_min_severity,omitempty"`
}

// Rank drops repeats and findings below least, and orders the rest: the most
// severe first, then the surest, then by place. The order is total, so pages
// from separate calls fit together.
func Rank(found []Finding, least Severity) ([]Finding, Totals) {
	// Sorting pointers spares a guest, where moving a struct is slow, most of the copying.
	order := make([]*Finding, len(found))
	for i := range found {
		order[i] = &found[i]
	}
	slices.SortFunc(order, compare)
	order = slices.CompactFunc(order, func(a, b *Finding) bool { return compare(a, b) == 0 })

	var totals Totals
	counts := [...]*int{&totals.Unrated, &totals.Low, &totals.Medium, &totals.High, &totals.Critical}
	ranked := make([]Finding, 0, len(order))
	for _, f := range order {
		if !f.Severity.Reaches(least) {
			totals.BelowMinimum++
			continue
		}
		*counts[f.Severity]++
		ranked = append(ranked, *f)
	}
	totals.Findings = len(ranked)
	return ranked, totals
}

func compare(a, b *Finding) int {
	if a.Severity != b.Severity {
		return cmp.Compare(b.Severity, a.Severity)
	}
	if a.Confidence != b.Confidence {
		return cmp.Or(cmp.Compare(a.Confidence.doubt(), b.Confidence.doubt()), cmp.Compare(a.Confidence, b.Confidence))
	}
	if a.Path != b.Path {
		return cmp.Compare(a.Path, b.Path)
	}
	if a.Line != b.Line {
		return cmp.Compare(a.Line, b.Line)
	}
	return cmp.Or(
		cmp.Compare(a.Subject, b.Subject),
		cmp.Compare(a.Rule, b.Rule),
		cmp.Compare(a.Message, b.Message),
		cmp.Compare(a.Snippet, b.Snippet),
	)
}

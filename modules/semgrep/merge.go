package main

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/sdk"
	"cordon/modules/sdk/finding"
)

// A flaw is the matches that report one weakness at one place. The first is the narrowest.
type flaw []*sdk.SemgrepMatch

// findings returns one finding for each flaw, in the words of its gravest rule. A rule
// that traces request data and one that only sees a variable often fire together.
func findings(scan sdk.SemgrepResponse) (found []finding.Finding) {
	rules := make([]finding.Finding, len(scan.Rules))
	for i, rule := range scan.Rules {
		rules[i] = describe(rule)
	}
	type weakness struct{ path, kind string }
	matches := map[weakness][]*sdk.SemgrepMatch{}
	for i, match := range scan.Matches {
		rule := &rules[match.Rule]
		key := weakness{match.Path, cmp.Or(strings.ToUpper(rule.CWE), rule.Rule)}
		matches[key] = append(matches[key], &scan.Matches[i])
	}
	for _, alike := range matches {
		flaws := flawsOf(alike)
		onLine := map[int]int{}
		for _, f := range flaws {
			onLine[f[0].Line]++
		}
		for _, f := range flaws {
			gravest := f.gravest(rules)
			if onLine[f[0].Line] > 1 {
				// Nothing else would tell them apart.
				gravest.Subject = "column " + strconv.Itoa(f[0].Column)
			}
			found = append(found, gravest)
		}
	}
	return found
}

// flawsOf groups the matches of one weakness in one file.
func flawsOf(matches []*sdk.SemgrepMatch) (flaws []flaw) {
	slices.SortFunc(matches, func(a, b *sdk.SemgrepMatch) int {
		return cmp.Or(a.Line-b.Line, a.Start-b.Start, a.End-b.End, a.Rule-b.Rule)
	})
	for len(matches) > 0 {
		// Only the matches in one unbroken stretch of text need to be compared.
		n, furthest := 1, matches[0]
		for ; n < len(matches) && overlap(furthest, matches[n]); n++ {
			if matches[n].End > furthest.End {
				furthest = matches[n]
			}
		}
		flaws = append(flaws, flawsInStretch(matches[:n])...)
		matches = matches[n:]
	}
	return flaws
}

// flawsInStretch takes the narrowest matches first, so that a wide one cannot join two flaws that lie inside it.
func flawsInStretch(matches []*sdk.SemgrepMatch) (flaws []flaw) {
	slices.SortStableFunc(matches, func(a, b *sdk.SemgrepMatch) int { return (a.End - a.Start) - (b.End - b.Start) })
	for _, match := range matches {
		first := -1
		for i, f := range flaws {
			if f.admits(match) && (first < 0 || f[0].Start < flaws[first][0].Start) {
				first = i
			}
		}
		if first < 0 {
			flaws = append(flaws, flaw{match})
		} else {
			flaws[first] = append(flaws[first], match)
		}
	}
	return flaws
}

// admits reports whether a match is this flaw again. A rule that has reported the flaw
// from another line means another, such as a query whose callback holds this query.
func (f flaw) admits(match *sdk.SemgrepMatch) bool {
	return overlap(f[0], match) && !slices.ContainsFunc(f, func(other *sdk.SemgrepMatch) bool {
		return other.Rule == match.Rule && other.Line != match.Line
	})
}

func overlap(a, b *sdk.SemgrepMatch) bool {
	return a.Start < b.End && b.Start < a.End || a.Line == b.Line && a.Start == b.Start
}

func (f flaw) gravest(rules []finding.Finding) finding.Finding {
	candidates := make([]finding.Finding, len(f))
	for i, match := range f {
		c := rules[match.Rule]
		c.Path, c.Line, c.Snippet = match.Path, match.Line, snippet(match.Text)
		candidates[i] = c
	}
	ranked, _ := finding.Rank(candidates, finding.Unrated)
	return ranked[0]
}

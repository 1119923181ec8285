package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/width"

	"cordon/modules/internal/casefile"
	"cordon/modules/sdk"
)

// What every export says alike, and how it makes a case's text safe to show.

const (
	notesCaveat = "These are the agent's words. Cordon has not checked them."
	noReasons   = "No rule or feed adds points. That does not show that nothing happened."
	clippedCopy = "The record was too large, and this copy is shortened."
)

// missing says what an export of a case cannot speak for.
func missing(c *casefile.Case) []string {
	var gaps sdk.Gaps
	c.Report(&gaps)
	if len(c.Evidence) == 0 {
		gaps.Add("There is no evidence to show.")
	}
	untimed := slices.IndexFunc(c.Evidence, func(it *casefile.Item) bool { return it.Time.IsZero() })
	if untimed >= 0 {
		gaps.Add("No time is known for " + sdk.Count(len(c.Evidence)-untimed, "piece") + " of evidence.")
	}
	return gaps.Sentences()
}

// A fact is something about a whole case.
type fact struct{ name, value string }

func factsOf(c *casefile.Case) []fact {
	facts := []fact{
		{"Agent", c.Owner},
		{"Status", c.Status},
		{"The agent's severity", c.Severity},
		{"Evidence", sdk.Count(len(c.Evidence), "piece")},
		{"First event", sdk.Stamp(c.Span.First)},
		{"Last event", sdk.Stamp(c.Span.Last)},
		{"Opened", sdk.Stamp(openedAt(c))},
		{"Last changed", sdk.Stamp(changedAt(c))},
	}
	return slices.DeleteFunc(facts, func(f fact) bool { return f.value == "" })
}

func openedAt(c *casefile.Case) time.Time { return time.UnixMilli(c.Opened).UTC() }

// changedAt is never before openedAt, though a case's first change is stamped before its file is made.
func changedAt(c *casefile.Case) time.Time {
	if c.Changed.Before(openedAt(c)) {
		return openedAt(c)
	}
	return c.Changed
}

func riskWords(r casefile.Risk) string { return fmt.Sprintf("Risk %d of 100: %s", r.Score, r.Level) }

func timeWords(it *casefile.Item) string {
	if it.Time.IsZero() {
		return "no time"
	}
	return sdk.Stamp(it.Time)
}

// findingWords says what was found, with its techniques.
func findingWords(f *casefile.Finding) string {
	if len(f.Techniques) == 0 {
		return f.Words()
	}
	return f.Words() + " (" + strings.Join(f.Techniques, ", ") + ")"
}

// noteWords is a note's text, and what it sets. It is empty if the agent added only evidence.
func noteWords(note *casefile.Item) string {
	words := note.Summary
	if note.Severity != "" {
		words += " [severity: " + note.Severity + "]"
	}
	if note.Status != "" {
		words += " [status: " + note.Status + "]"
	}
	return strings.TrimSpace(words)
}

// notesOf returns the notes that say anything.
func notesOf(c *casefile.Case) []*casefile.Item {
	return slices.DeleteFunc(slices.Clone(c.Notes), func(note *casefile.Item) bool { return noteWords(note) == "" })
}

// visible writes line breaks and invisible characters as \uXXXX. The gate would do the latter, but
// only once the text had been measured and quoted.
func visible(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	var out []byte
	for _, r := range text {
		if !unicode.In(r, invisible...) {
			out = append(out, string(r)...)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return string(out)
}

var invisible = []*unicode.RangeTable{
	unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
	unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point,
}

// linesOf splits a record's value at its line breaks.
func linesOf(value string) []string {
	return strings.Split(strings.ReplaceAll(value, "\r\n", "\n"), "\n")
}

// cut splits visible text after the most that fits in some columns of a fixed-width font.
func cut(text string, columns int) (fits, rest string) {
	for at, r := range text {
		columns -= columnsOf(r)
		if columns < 0 {
			return text[:at], text[at:]
		}
	}
	return text, ""
}

func columnsOf(r rune) int {
	if r <= unicode.MaxASCII {
		return 1
	}
	if unicode.In(r, unicode.Mn, unicode.Me) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// shorten makes text visible, and fits it in some columns.
func shorten(text string, columns int) string {
	text = visible(text)
	if _, rest := cut(text, columns); rest == "" {
		return text
	}
	fits, _ := cut(text, columns-1)
	return fits + "…"
}

// distinct sorts a list in place, and drops its repeats.
func distinct(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}

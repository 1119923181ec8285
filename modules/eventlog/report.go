package main

import (
	"cmp"
	"slices"
	"strings"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

type totals struct {
	// Verdict comes first, where a small model reads it.
	Verdict string `json:"verdict,omitempty"`
	Records int    `json:"records"`
	Matched int    `json:"matched"`
	Flagged int    `json:"flagged,omitempty"`
	Groups  int    `json:"groups,omitempty"`
	// From and To span the matches.
	From  string `json:"from,omitempty"`
	To    string `json:"to,omitempty"`
	Files int    `json:"files"`
	overview
	// Top has a field's commonest values, as [value, count].
	Top map[string][]sdk.Row `json:"top,omitempty"`
}

const maxGroupValue = 300

// formatOf is a record's format, even if it has a field of that name.
var formatOf = derived("format", func(e *logs.Entry) string { return e.Format.Name })

var fileOf = derived("file", func(e *logs.Entry) string { return e.Place.Path })

// namedFiles is how many files a verdict names.
const namedFiles = 3

// matchingFiles returns the files of the matches, fullest first, if a call for every file found them in several.
func (q *query) matchingFiles() []*record.Group {
	at := slices.Index(q.Tallies, fileOf)
	if at < 0 || q.Tallied[at].Len() < 2 {
		return nil
	}
	files := slices.Clone(q.Tallied[at].All())
	slices.SortStableFunc(files, func(a, b *record.Group) int { return b.Count - a.Count })
	return files
}

func derived(name string, get func(*logs.Entry) string) *record.Field {
	var value [1]string
	return record.Derived(name, func(r record.Record) []string {
		value[0] = get(entryOf(r))
		return value[:]
	})
}

func (q *query) totals() totals {
	return totals{
		Records: q.Records, Matched: q.Matched, Flagged: q.Flagged, Groups: q.Groups.Len(),
		From: sdk.Stamp(q.Span.First), To: sdk.Stamp(q.Span.Last), Files: q.covered.Files,
	}
}

func (q *query) report() (sdk.Text, error) {
	t := q.totals()
	if q.Matched == 0 {
		q.explainNothing()
	}
	t.Verdict = q.verdict()
	switch {
	case q.overview:
		return q.overviewTable(t)
	case q.logons != nil:
		return q.logonTable(t)
	case slices.Equal(q.GroupBy, kindOfEvent):
		return q.kindTable(t)
	case len(q.GroupBy) > 0:
		return q.groupTable(t)
	}
	if q.args.Offset == 0 && q.Matched > shortList {
		t.Top = q.commonest()
	}
	return q.eventTable(t)
}

// explainNothing says why nothing matched.
func (q *query) explainNothing() {
	var notes []string
	switch {
	case q.preset != nil && q.InScope == 0:
		q.result.Add("No such events, which does not show that none happened: auditing may be off, " +
			"or this may be the wrong log. This preset needs " + q.preset.needs + ".")
	case q.Records == 0 && q.args.Channel == "" && !q.covered.Partial:
		q.result.Add("the log has no records: it is empty, or the export failed")
	case len(q.ids) > 0 && q.InScope == 0:
		notes = append(notes, "No Windows event has that id. With no filter, this tool shows what there is.")
	case q.InScope > 0:
		notes = append(notes, "The other filters left none of "+sdk.Count(q.InScope, "event")+".")
		if len(q.Where) > 0 {
			notes = append(notes, "In where, = takes the whole value and ~ a part; group_by="+
				sdk.Clip(q.Where[0].Field.Name, 100)+" without where shows the values.")
		}
		if q.args.Contains != "" {
			notes = append(notes, "contains"+record.ChoiceSyntax)
		}
	}
	if span := q.Read; !span.First.IsZero() && q.args.Channel == "" {
		notes = append(notes, "What was read runs from "+sdk.Stamp(span.First)+" to "+sdk.Stamp(span.Last)+".")
	}
	q.result.Note = strings.Join(notes, " ")
}

// formats returns a group for each format among the matches.
func (q *query) formats() []*record.Group { return q.Tallied[0].All() }

// isAllWindows reports whether every match is a Windows event.
func (q *query) isAllWindows() bool {
	return !slices.ContainsFunc(q.formats(), func(g *record.Group) bool { return g.Values()[0] != logs.Windows.Name })
}

// explainGrouped explains a value that records share, if any of them is a Windows event.
func (q *query) explainGrouped(field, value string) string {
	if slices.ContainsFunc(q.formats(), func(g *record.Group) bool { return g.Values()[0] == logs.Windows.Name }) {
		return q.names.explain(field, value)
	}
	return value
}

func (q *query) commonest() map[string][]sdk.Row {
	top := map[string][]sdk.Row{}
	for i, field := range q.Tallies[1:] {
		isCommon := field == logs.Source || field == logs.User
		if field == fileOf || q.preset.outcome != "" && isCommon == q.isAllWindows() {
			continue
		}
		if rows := q.topOf(field, q.Tallied[i+1], 150); rows != nil {
			top[field.Name] = rows
		}
	}
	return top
}

// topOf returns as many of a field's commonest values as fit, or none if no record had the field.
func (q *query) topOf(field *record.Field, tally *record.Groups, room int) (rows []sdk.Row) {
	groups := tally.Ranked(q.result)
	for n := range groups.Len() {
		g := groups.At(n)
		if g.Values()[0] == "" {
			continue
		}
		row := sdk.Row{sdk.Clip(q.explainGrouped(field.Name, g.Values()[0]), 100), g.Count}
		room -= sdk.Size(row) + len(",")
		if room < 0 && rows != nil {
			break
		}
		rows = append(rows, row)
	}
	return rows
}

func (q *query) groupTable(t totals) (sdk.Text, error) {
	groups := q.Groups.Ranked(q.result)
	columns := append([]string{"count"}, record.NamesOf(q.GroupBy)...)
	if q.Distinct != nil {
		columns = append(columns, "distinct "+q.Distinct.Name)
	}
	columns = append(columns, "first", "last")
	if t.Flagged > 0 && !slices.Contains(q.GroupBy, flagField) {
		columns = append(columns, "flag")
	}
	// A ref takes room, and is worth it for a group that stands out.
	if t.Flagged > 0 || q.Order == record.Rarest {
		columns = append(columns, "ref")
	}
	return q.result.Table(t, columns, groups.Len(), func(i int) sdk.Row {
		g := groups.At(i)
		row := sdk.Row{g.Count}
		for i, value := range g.Values() {
			row = append(row, sdk.Clip(q.explainGrouped(q.GroupBy[i].Name, value), maxGroupValue))
		}
		if q.Distinct != nil {
			row = append(row, g.Distinct())
		}
		row = append(row, sdk.Stamp(g.First), sdk.Stamp(g.Last))
		for _, name := range columns[len(row):] {
			row = append(row, cmp.Or(when(name == "ref", g.Example.Ref()), g.Label))
		}
		return row
	})
}

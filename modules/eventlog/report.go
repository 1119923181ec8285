package main

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/internal/evtx"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

type totals struct {
	Records int `json:"records"`
	Matched int `json:"matched"`
	Flagged int `json:"flagged,omitempty"`
	Groups  int `json:"groups,omitempty"`
	// From and To span the matches.
	From    string                  `json:"from,omitempty"`
	To      string                  `json:"to,omitempty"`
	Files   int                     `json:"files"`
	Presets map[string]*presetCount `json:"presets,omitempty"`
	// Top has a field's commonest values, as [value, count].
	Top map[string][]sdk.Row `json:"top,omitempty"`
}

type presetCount struct {
	Events  int `json:"events"`
	Flagged int `json:"flagged,omitempty"`
}

const (
	// shortList is how many rows share a page before their values are cut short.
	shortList     = 5
	maxGroupValue = 300
)

func (q *query) report() (sdk.Text, error) {
	t := totals{
		Records: q.Records, Matched: q.Matched, Flagged: q.Flagged, Groups: q.Groups.Len(),
		From: sdk.Stamp(q.Span.First), To: sdk.Stamp(q.Span.Last), Files: q.files,
	}
	if damage := q.damage.Total(); damage != (evtx.Damage{}) {
		q.result.Incomplete("the log is damaged or was altered, and only its readable records are here: " +
			damage.String())
	}
	if q.Matched == 0 {
		q.explainNothing()
	}
	firstPage := q.args.Offset == 0
	if q.overview && firstPage {
		t.Presets = q.presetCounts()
	}
	if len(q.GroupBy) > 0 {
		return q.groupTable(t)
	}
	if firstPage && q.Matched > shortList {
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
	if span := q.Answer.Read; q.Records > 0 && q.args.Channel == "" {
		notes = append(notes, "What was read runs from "+sdk.Stamp(span.First)+" to "+sdk.Stamp(span.Last)+".")
	}
	q.result.Note = strings.Join(notes, " ")
}

func (q *query) presetCounts() map[string]*presetCount {
	counts, flagged := map[string]*presetCount{}, q.Tallied[1].Counts()
	for name, events := range q.Tallied[0].Counts() {
		if name != "" {
			counts[name] = &presetCount{events, flagged[name]}
		}
	}
	return counts
}

func (q *query) commonest() map[string][]sdk.Row {
	top := map[string][]sdk.Row{}
	for i, field := range q.Tallies {
		groups, room := q.Tallied[i].Ranked(q.result), 150
		for n := range groups.Len() {
			g := groups.At(n)
			row := sdk.Row{sdk.Clip(q.names.explain(field.Name, g.Values()[0]), 100), g.Count}
			room -= sdk.Size(row) + len(",")
			if room < 0 && n > 0 {
				break
			}
			top[field.Name] = append(top[field.Name], row)
		}
	}
	return top
}

func (q *query) groupTable(t totals) (sdk.Text, error) {
	groups := q.Groups.Ranked(q.result)
	columns := append([]string{"count"}, record.NamesOf(q.GroupBy)...)
	if q.overview {
		return q.result.Table(t, columns, groups.Len(), func(i int) sdk.Row {
			g := groups.At(i)
			provider, id := g.Values()[0], g.Values()[1]
			return sdk.Row{g.Count, sdk.Clip(provider, maxGroupValue), beside(id, meaningOf(provider, id))}
		})
	}
	columns = append(columns, "first", "last")
	if t.Flagged > 0 {
		columns = append(columns, "flag")
	}
	return q.result.Table(t, columns, groups.Len(), func(i int) sdk.Row {
		g := groups.At(i)
		row := sdk.Row{g.Count}
		for i, value := range g.Values() {
			row = append(row, sdk.Clip(q.names.explain(q.GroupBy[i].Name, value), maxGroupValue))
		}
		return append(row, sdk.Stamp(g.First), sdk.Stamp(g.Last), g.Label)[:len(columns)]
	})
}

func (q *query) eventTable(t totals) (sdk.Text, error) {
	if q.fields == nil && q.preset != nil {
		q.fields = record.ParseFields(strings.Join(q.preset.columns, ","))
	}
	columns := []string{"time", "record", "id"}
	if t.Files > 1 {
		columns = append(columns, "file")
	}
	if t.Flagged > 0 {
		columns = append(columns, "flag")
	}
	columns = append(columns, record.NamesOf(q.fields)...)
	if q.fields == nil {
		columns = append(columns, "Provider", "Computer", "data")
	}
	share := q.result.Room(t, columns)/min(max(t.Matched, 1), shortList) - len(",")
	return q.Table(q.result, q, t, columns, func(r record.Record, hit record.Hit) sdk.Row {
		// The longest values give way until the row fits its share of the page.
		const shortest = 120
		for limit := max(share, shortest); ; limit = max(limit*7/8, shortest) {
			if row := q.row(r, hit, limit); limit == shortest || sdk.Size(row) <= share {
				return row
			}
		}
	})
}

func (q *query) row(r record.Record, hit record.Hit, limit int) sdk.Row {
	e := eventOf(r)
	show := func(field, value string) string { return q.contains.Excerpt(q.names.explain(field, value), limit) }
	id := strconv.Itoa(e.ID)
	// The meaning goes without saying where only one id can match.
	if len(q.ids) != 1 && (q.preset == nil || len(q.preset.sources) > 1 || len(q.preset.sources[0].ids) > 1) {
		id = beside(id, meaningOf(e.Provider, id))
	}
	number, _ := strconv.ParseUint(e.Get("EventRecordID"), 10, 64) // zero if it has none
	row := sdk.Row{sdk.Stamp(e.Time), number, id}
	if q.files > 1 {
		row = append(row, hit.Path)
	}
	if q.Flagged > 0 {
		row = append(row, q.preset.flagOf(e))
	}
	for _, field := range q.fields {
		row = append(row, show(field.Name, field.Value(r)))
	}
	if q.fields != nil {
		return row
	}
	var data object
	for i, f := range e.Data() {
		if len(data) == record.MaxFields {
			data = append(data, evtx.Field{Name: "…", Value: sdk.Count(len(e.Data())-i, "more field")})
			break
		}
		if f.Value != "" && f.Value != "-" {
			data = append(data, evtx.Field{Name: sdk.Clip(f.Name, limit), Value: show(f.Name, f.Value)})
		}
	}
	return append(row, sdk.Clip(e.Provider, limit), show("", e.Get("Computer")), data)
}

// object is a JSON object that keeps the event's order of fields.
type object []evtx.Field

func (o object) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(o))
	for i, f := range o {
		name, nameErr := sdk.JSON(f.Name)
		value, valueErr := sdk.JSON(f.Value)
		if err := cmp.Or(nameErr, valueErr); err != nil {
			return nil, err
		}
		members[i] = slices.Concat(name, []byte(":"), value)
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), nil
}

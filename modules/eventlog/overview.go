package main

import (
	"slices"
	"strconv"

	"cordon/modules/internal/logs"
	"cordon/modules/internal/sigma"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// An overview is what the first page of a query with no filter has, beside the kinds of event.
type overview struct {
	// StandsOut has the reasons to look closer, as [what, count, ref].
	StandsOut []sdk.Row      `json:"stands_out,omitempty"`
	Formats   map[string]int `json:"formats,omitempty"`
	// Hosts has the commonest, as [name, count], and AllHosts counts them if those are not all.
	Hosts    []sdk.Row               `json:"hosts,omitempty"`
	AllHosts int                     `json:"all_hosts,omitempty"`
	Presets  map[string]*presetCount `json:"presets,omitempty"`
	// Fields has a sample of each format's.
	Fields map[string]object `json:"fields,omitempty"`
}

type presetCount struct {
	Events  int `json:"events"`
	Flagged int `json:"flagged,omitempty"`
}

// kindOfEvent groups records of any format by what they are about.
var kindOfEvent = []*record.Field{formatOf, eventPart("origin", 0), eventPart("event", 1)}

func eventPart(name string, part int) *record.Field {
	return record.Derived(name, func(r record.Record) []string { return entryOf(r).Format.Event[part].Values(r) })
}

// The tallies of an overview.
const (
	byFormat = iota
	byHost
	byFlag
	byPreset
)

var overviewTallies = []*record.Field{byFormat: formatOf, byHost: logs.Host, byFlag: gravity, byPreset: inPresets}

// gravity is a record's weight, as one digit, and then its flag. Below medium, a record has none.
var gravity = record.Derived("flag", func(r record.Record) []string {
	if flag, weight := r.(*event).judge(); weight >= int(sigma.Medium) {
		return []string{strconv.Itoa(weight) + flag}
	}
	return nil
})

// flaggedMark follows a preset's name in a value that counts its flagged events.
const flaggedMark = "!"

var inPresets = func() *record.Field {
	var found []string
	return record.Derived("preset", func(r record.Record) []string {
		found = found[:0]
		e := entryOf(r)
		for _, p := range presetsFor(e) {
			switch {
			case !p.selects(e):
			case weightOf(r) > 0:
				found = append(found, p.name, p.name+flaggedMark)
			default:
				found = append(found, p.name)
			}
		}
		return found
	})
}()

func (q *query) overviewTable(t totals) (sdk.Text, error) {
	if q.args.Offset > 0 {
		return q.kindTable(t)
	}
	const firstPage = 10
	q.result.Limit = firstPage
	t.Formats, t.Presets = q.Tallied[byFormat].Counts(), q.presetCounts()
	for _, h := range q.standsOut() {
		t.StandsOut = append(t.StandsOut, sdk.Row{h.what, h.count, h.ref})
	}
	t.Hosts = q.topOf(logs.Host, q.Tallied[byHost], 150)
	hosts := q.Tallied[byHost].Counts()
	delete(hosts, "")
	if len(hosts) > len(t.Hosts) {
		t.AllHosts = len(hosts)
	}
	var err error
	if t.Fields, err = q.sampleFields(); err != nil {
		return nil, err
	}
	return q.kindTable(t)
}

func (q *query) presetCounts() map[string]*presetCount {
	counts, tallied := map[string]*presetCount{}, q.Tallied[byPreset].Counts()
	for _, p := range presets {
		if tallied[p.name] > 0 {
			counts[p.name] = &presetCount{tallied[p.name], tallied[p.name+flaggedMark]}
		}
	}
	return counts
}

// A highlight is a reason to look closer.
type highlight struct {
	what  string
	count int
	ref   string
}

// standsOut also chooses the next call.
func (q *query) standsOut() (found []highlight) {
	const most = 4
	guessers := slices.DeleteFunc(q.logons.outcomes(), func(o outcome) bool { return !o.isGuessing() })
	for i, o := range guessers {
		if i == most || i > 0 && !o.brokeIn() {
			rest := "Password guessing from " + sdk.Count(len(guessers)-i, "other source") + ", led by " + o.source
			found = append(found, highlight{rest, o.failed().count, q.logons.refOf(o)})
			break
		}
		found = append(found, highlight{q.logons.attack(o), o.failed().count, q.logons.refOf(o)})
		q.result.Next = q.callOf("query_event_log", "path", q.args.Path, "channel", q.args.Channel,
			"preset", logonsPreset.name)
	}
	flags := slices.DeleteFunc(slices.Clone(q.Tallied[byFlag].All()), func(g *record.Group) bool {
		return g.Values()[0] == ""
	})
	slices.SortStableFunc(flags, func(a, b *record.Group) int { return int(b.Values()[0][0]) - int(a.Values()[0][0]) })
	for _, g := range flags[:min(len(flags), most)] {
		found = append(found, highlight{beside(g.Values()[0][1:], q.gist(g)), g.Count, g.Example.Ref()})
	}
	if len(flags) > 0 {
		q.result.Next = q.callOf("detect_attacks", "path", q.args.Path, "channel", q.args.Channel)
	}
	return found
}

// gist describes a group's example. It is empty if that cannot be read again; its ref still leads there.
func (q *query) gist(g *record.Group) string {
	e, err := q.loadExample(g)
	if err != nil {
		return ""
	}
	return e.Deed(q.names.inWords)
}

// sampleFields shows a record of each format's commonest kind of event. The formats share a small part of the page.
func (q *query) sampleFields() (map[string]object, error) {
	const mostFormats, longest = 4, 40
	samples, kinds := map[string]object{}, slices.Clone(q.Groups.All())
	slices.SortStableFunc(kinds, func(a, b *record.Group) int { return b.Count - a.Count })
	share := sdk.Limits().ResultBytes / 6 / min(max(len(q.formats()), 1), mostFormats)
	for _, kind := range kinds {
		format := kind.Values()[0]
		if samples[format] != nil || len(samples) == mostFormats {
			continue
		}
		e, err := q.loadExample(kind)
		if err != nil {
			return nil, err
		}
		sample, room := object{}, share
		for _, name := range sampleOrder(e) {
			f := logs.Field{Name: sdk.Clip(name, 2*longest), Value: sdk.Clip(record.Named(name).Value(e), longest)}
			if f.Value != "" && f.Value != "-" && room > 0 {
				sample, room = append(sample, f), room-len(f.Name+f.Value+`"":"",`)
			}
		}
		samples[format] = sample
	}
	return samples, nil
}

// sampleOrder returns an entry's fields, those that its rows show first.
func sampleOrder(e *logs.Entry) []string {
	names := record.NamesOf(slices.Concat(e.Format.Columns, []*record.Field{logs.User, logs.Source, logs.Outcome}))
	var unique []string
	for _, name := range append(names, e.Names()...) {
		isInRows := slices.ContainsFunc(e.Format.Event, func(f *record.Field) bool { return f.Name == name })
		if !slices.Contains(unique, name) && !logs.IsMinor(name) && !isInRows {
			unique = append(unique, name)
		}
	}
	return unique
}

// loadExample reads a record of a group again.
func (q *query) loadExample(g *record.Group) (*logs.Entry, error) {
	at := g.Example
	if q.args.Channel != "" {
		found, err := q.reader.FindLive(logs.Ref{Path: at.Path, Number: at.Number})
		if err != nil {
			return nil, err
		}
		at = found[0]
	}
	return q.reader.LoadEntry(at)
}

// kindTable lists the kinds of event. If all are of one format, the columns have its fields' names.
func (q *query) kindTable(t totals) (sdk.Text, error) {
	groups, columns := q.Groups.Ranked(q.result), []string{"count", "format", "origin", "event"}
	switch formats := q.formats(); {
	case q.isAllWindows():
		columns = append([]string{"count"}, record.NamesOf(logs.Windows.Event)...)
	case len(formats) == 1:
		e, err := q.loadExample(formats[0])
		if err != nil {
			return nil, err
		}
		columns = append([]string{"count"}, record.NamesOf(e.Format.Event)...)
	}
	isMixed := len(columns) > 3
	if q.Order == record.Rarest {
		columns = append(columns, "ref")
	}
	return q.result.Table(t, columns, groups.Len(), func(i int) sdk.Row {
		g := groups.At(i)
		format, origin, kind := g.Values()[0], g.Values()[1], g.Values()[2]
		if format == logs.Windows.Name {
			kind = beside(kind, meaningOf(origin, kind))
		}
		row := sdk.Row{g.Count}
		if isMixed {
			row = append(row, format)
		}
		row = append(row, sdk.Clip(origin, maxGroupValue), sdk.Clip(kind, maxGroupValue), g.Example.Ref())
		return row[:len(columns)]
	})
}

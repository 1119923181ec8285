package main

import (
	"cmp"
	"slices"
	"strings"

	"cordon/modules/internal/logs"
	"cordon/modules/internal/sigma"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
	"cordon/modules/sdk/wire"
)

// A listing is the events of the rule that a call asks for, the oldest first. It is a sweep.Tally.
type listing struct {
	// rules has several if they share the id or the title.
	rules []int
	// under has the rules that they correlate.
	under  []int
	events *sdk.Top[listed]
}

type listed struct {
	record.Hit
	host string
	// fields has the name and the value of each field that matched, in turn.
	fields []string
}

// undecidedMark is among the fields of an event that is listed though it only may match.
var undecidedMark = []sigma.Evidence{{Field: "undecided", Value: "true"}}

func newListing(result *sdk.Result, rules []int) *listing {
	return &listing{rules: rules, events: sdk.NewTop(result, func(a, b listed) int { return a.Compare(&b.Hit) })}
}

// isOf is false for no listing.
func (l *listing) isOf(rule int) bool { return l != nil && slices.Contains(l.rules, rule) }

// add asks for the evidence only of an event that may be shown.
func (l *listing) add(hit record.Hit, host string, evidence func() []sigma.Evidence) {
	const mostFields, valueBytes, leadBytes = 8, 300, 100
	event := listed{Hit: hit}
	if !l.events.Wants(event) {
		l.events.Pass(1)
		return
	}
	event.host = strings.Clone(sdk.Clip(host, maxHostBytes))
	found := evidence()
	for _, e := range found[:min(len(found), mostFields)] {
		value := strings.Clone(sdk.Excerpt(e.Value, max(e.End-leadBytes, 0), valueBytes))
		event.fields = append(event.fields, cmp.Or(e.Field, "keyword"), value)
	}
	l.events.Add(event)
}

// withActors adds who did an event and from where, unless the fields that matched say so.
func withActors(found []sigma.Evidence, e *logs.Entry) []sigma.Evidence {
	for _, field := range []*record.Field{logs.User, logs.Source} {
		value := field.Value(e)
		if value != "" && !slices.ContainsFunc(found, func(e sigma.Evidence) bool { return e.Value == value }) {
			found = append(found, sigma.Evidence{Field: field.Name, Value: value})
		}
	}
	return found
}

// Encode implements sweep.Tally.
func (l *listing) Encode(w *wire.Writer) {
	kept, others := l.events.Kept()
	w.Int(len(kept))
	for _, event := range kept {
		event.Encode(w)
		w.Text(event.host)
		w.Texts(event.fields)
	}
	w.Int(others)
}

// Merge implements sweep.Tally.
func (l *listing) Merge(r *wire.Reader, linesBefore int64) {
	for range r.Int() {
		l.events.Add(listed{record.DecodeHit(r, linesBefore), r.Text(), r.Texts()})
	}
	l.events.Pass(r.Int())
}

type listingTotals struct {
	Records        int      `json:"records"`
	Matched        int      `json:"matched"`
	Undecided      int      `json:"undecided,omitempty"`
	Rule           string   `json:"rule"`
	Title          string   `json:"title"`
	Level          string   `json:"level"`
	Techniques     []string `json:"techniques,omitempty"`
	Description    string   `json:"description,omitempty"`
	Author         string   `json:"author,omitempty"`
	FalsePositives []string `json:"false_positives,omitempty"`
	Age            string   `json:"installed_age,omitempty"`
}

func (h *hunt) listEvents() (sdk.Text, error) {
	about, err := h.matcher.About(h.listing.rules[0])
	if err != nil {
		return nil, err
	}
	const mostFalsePositives, falsePositiveBytes = 5, 200
	totals := listingTotals{
		Records: h.findings.records, Rule: about.ID, Title: about.Title, Level: about.Level.String(),
		Techniques: about.Techniques, Description: about.Description, Author: about.Author, Age: h.age(),
	}
	for _, text := range about.FalsePositives[:min(len(about.FalsePositives), mostFalsePositives)] {
		totals.FalsePositives = append(totals.FalsePositives, sdk.Clip(text, falsePositiveBytes))
	}
	for _, f := range h.findings.byRule {
		totals.Matched += f.count
	}
	for _, count := range h.findings.undecided {
		totals.Undecided += count
	}
	if err := h.addGaps(); err != nil {
		return nil, err
	}
	if h.matcher.Blind()[about.Logsource] > 0 && totals.Matched == 0 && !h.correlator.Has(h.listing.rules[0]) {
		h.result.Add("the rule had nothing to read: it needs a log of " + about.Logsource.String())
	}
	events := h.listing.events
	if h.result.Offset() == 0 && events.Len() > 0 {
		h.result.Next = sdk.CallOf("show_event", "ref", events.At(0).Ref())
	}
	return h.result.Table(totals, []string{"time", "host", "fields", "ref"}, events.Len(), func(i int) sdk.Row {
		event, fields := events.At(i), map[string]string{}
		for pair := range slices.Chunk(event.fields, 2) {
			fields[pair[0]] = pair[1]
		}
		return sdk.Row{sdk.Stamp(event.Time), event.host, fields, event.Ref()}
	})
}

package main

import (
	"strings"

	"cordon/modules/internal/logs"
	"cordon/modules/internal/sigma"
	"cordon/modules/internal/sigma/builtin"
	"cordon/modules/sdk/record"
)

var flagField = record.Named("flag")

// An event is an entry as a query sees it: with its flag, and the meanings of its codes.
type event struct {
	*logs.Entry
	names *names
	// flag is the title of the gravest built-in rule that matches, and weight its level, once isJudged.
	flag     [1]string
	weight   int
	isJudged bool
}

func (e *event) set(entry *logs.Entry) { e.Entry, e.isJudged = entry, false }

// judge returns the event's flag and its weight. An informational rule raises none.
func (e *event) judge() (flag string, weight int) {
	if !e.isJudged {
		e.flag[0], e.weight = builtin.Gravest(e.Entry)
		e.isJudged = true
	}
	if e.weight <= int(sigma.Informational) {
		e.flag[0], e.weight = "", 0
	}
	return e.flag[0], e.weight
}

func weightOf(r record.Record) int {
	_, weight := r.(*event).judge()
	return weight
}

func entryOf(r record.Record) *logs.Entry { return r.(*event).Entry }

// Values implements record.Record.
func (e *event) Values(f *record.Field) []string {
	own := e.Entry.Values(f)
	switch {
	case f == flagField && (weightOf(e) > 0 || len(own) == 0):
		return e.flag[:]
	case len(own) == 0 && synonyms[f] != nil:
		return synonyms[f].Values(e)
	}
	return own
}

// Explain implements record.Explainer. In a text log, what a value means is the value with its %NN decoded.
func (e *event) Explain(f *record.Field, value string) string {
	switch {
	case e.Windows != nil:
		return e.explainToFilter(f.Name, value)
	case strings.IndexByte(value, '%') >= 0:
		return logs.DecodeURL(value)
	}
	return value
}

// show writes a value as a row has it.
func (e *event) show(field, value string) string {
	if e.Windows == nil {
		return value
	}
	return e.names.explainIn(e.Windows, field, value)
}

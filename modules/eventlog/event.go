package main

import (
	"strings"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk/record"
)

var (
	flagField   = record.Named("flag")
	formatField = record.Named("format")
)

// An event is an entry as a query sees it: with its flag, and the meanings of its codes.
type event struct {
	*logs.Entry
	names *names
	flag  [1]string
}

func entryOf(r record.Record) *logs.Entry { return r.(*event).Entry }

// Values implements record.Record.
func (e *event) Values(f *record.Field) []string {
	if f != flagField {
		return e.Entry.Values(f)
	}
	e.flag[0] = flagOf(e.Entry)
	if own := e.Entry.Values(f); e.flag[0] == "" && len(own) > 0 {
		return own
	}
	return e.flag[:]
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

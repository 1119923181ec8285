// Package record is the one pipeline for tools that query logs and tables:
//
//	Format -> Record -> Predicate -> rows or Groups -> sdk.Result
//
// [Ask] is all that a simple tool needs:
//
//	func query(a record.Args) (sdk.Text, error) {
//		return record.Ask(a, record.JSONLines("time"), "user", "action")
//	}
//
// A richer one builds a Query, reads
// records into its Answer, and lays out the page itself. The package trusts
// nothing in a record, and bounds what it keeps of one.
package record

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"cordon/modules/sdk"
)

// A Record is one event, line or row. Formats reuse theirs, so keep only its strings.
type Record interface {
	// Time is when it happened, or zero.
	Time() time.Time
	// Values decodes a field. A missing one has none, and a repeated one several.
	// The list is valid until the next call.
	Values(f *Field) []string
	// Any reports whether the value of any field passes a test.
	Any(test func(value string) bool) bool
	// Names lists its fields.
	Names() []string
}

// An Explainer is a Record whose values may be codes. Comparisons then take the meaning too.
type Explainer interface {
	// Explain returns the value as a row shows it: as it is, or as "code (meaning)".
	Explain(f *Field, value string) string
}

// A Repeater is a Record that may stand for several, as "message repeated 5 times" does.
type Repeater interface {
	// Repeats is how many it counts as: at least 1.
	Repeats() int
}

// A Place is where a record is.
type Place struct {
	// Path is its file.
	Path string
	// Number is its line, or its id in a log that numbers its records.
	Number int64
	// Offset and Length place it in the file.
	Offset, Length int64
	// Text is the record itself, where reading it again would be slow or impossible.
	Text string
}

// Ref writes the place as PATH#N.
func (p Place) Ref() string { return p.Path + "#" + strconv.FormatInt(p.Number, 10) }

// A Field is something to ask of records.
type Field struct {
	// Name is what a caller writes in where or group_by.
	Name string
	// Index numbers the named fields from 0, so that a format can remember where it finds each.
	Index int
	// derive computes it. For a named field, that is only for a record that lacks one.
	derive func(Record) []string
	// isClock marks time, hour and day.
	isClock bool
}

var fields = map[string]*Field{}

// Named returns the field with a name. A record that has none called time, hour or day gives that of its Time.
func Named(name string) *Field {
	f := fields[name]
	if f == nil {
		f = &Field{Name: name, Index: len(fields), derive: clockField(strings.ToLower(name))}
		f.isClock = f.derive != nil
		fields[name] = f
	}
	return f
}

// ParseFields reads an argument that lists fields.
func ParseFields(argument string) (list []*Field) {
	for _, name := range sdk.List(argument) {
		list = append(list, Named(name))
	}
	return list
}

// Derived returns a field that is computed from a record.
func Derived(name string, derive func(Record) []string) *Field {
	return &Field{Name: name, Index: -1, derive: derive}
}

func clockField(name string) func(Record) []string {
	unit := map[string]time.Duration{"time": time.Second, "hour": time.Hour, "day": 24 * time.Hour}[name]
	layout := map[string]string{"time": time.RFC3339, "hour": "2006-01-02T15", "day": time.DateOnly}[name]
	if unit == 0 {
		return nil
	}
	// A log's records come mostly in order, so the last answer is usually the next.
	var last time.Time
	var text []string
	return func(r Record) []string {
		if t := r.Time().Truncate(unit); t.IsZero() {
			return nil
		} else if !t.Equal(last) {
			last, text = t, []string{t.UTC().Format(layout)}
		}
		return text
	}
}

// Values returns the field's values in a record. The list is valid until the record is asked again.
func (f *Field) Values(r Record) (values []string) {
	if f.Index >= 0 {
		values = r.Values(f)
	}
	if len(values) == 0 && f.derive != nil {
		return f.derive(r)
	}
	return values
}

// Value returns the field's first value in a record, or "".
func (f *Field) Value(r Record) string {
	if values := f.Values(r); len(values) > 0 {
		return values[0]
	}
	return ""
}

// Unmapped writes ::ffff:10.0.0.9, as Kerberos events have it, as 10.0.0.9. Any other value stays as it is.
func Unmapped(value string) string {
	const prefix = "::ffff:"
	if len(value) > len(prefix) && value[0] == ':' && strings.EqualFold(value[:len(prefix)], prefix) &&
		strings.Count(value, ".") == 3 {
		return value[len(prefix):]
	}
	return value
}

// NamesOf returns the names of some fields.
func NamesOf(list []*Field) []string {
	names := make([]string, len(list))
	for i, f := range list {
		names[i] = f.Name
	}
	return names
}

// Plain is a Record that is already decoded.
type Plain struct {
	// When is its time, or zero if it has none.
	When time.Time
	// Columns names the Cells, one each.
	Columns, Cells []string
}

// Time implements Record.
func (p *Plain) Time() time.Time { return p.When }

// Names implements Record.
func (p *Plain) Names() []string { return p.Columns }

// Values implements Record. Case does not matter in a name.
func (p *Plain) Values(f *Field) []string {
	for i, name := range p.Columns {
		if strings.EqualFold(name, f.Name) {
			return p.Cells[i : i+1]
		}
	}
	return nil
}

// Any implements Record.
func (p *Plain) Any(test func(string) bool) bool { return slices.ContainsFunc(p.Cells, test) }

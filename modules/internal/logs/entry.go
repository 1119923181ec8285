// Package logs reads any log into records: it tells the format from the content, cuts
// the text into entries, and gives each format's fields some common names. It trusts
// nothing in a log, and bounds what it keeps of one.
//
// A format is a small reader, which sniff.go tries on a file's first bytes, and a
// Format, which maps its fields.
package logs

import (
	"slices"
	"strings"
	"time"

	"cordon/modules/internal/escape"
	"cordon/modules/internal/evtx"
	"cordon/modules/sdk/record"
)

// An Entry is one record of any log. A Reader reuses it, so keep only its strings and its Place.
type Entry struct {
	Place  record.Place
	Format *Format
	// Windows is set for a Windows event, whether it came from an .evtx file, an export or a live channel.
	Windows *evtx.Event

	when    time.Time
	repeats int
	// own has the fields of a text format.
	own content
	// stream is the name that a Zeek log gives itself, such as conn.
	stream string
	// untimed is a line of plain text, less the time that opens it.
	untimed string
	login   login
	values  []string
}

// content is the fields of a record of text: a record.JSON, or something that also has fields() []Field.
type content interface {
	Values(*record.Field) []string
	Any(test func(string) bool) bool
}

// reset readies the entry for the record at a place.
func (e *Entry) reset(at record.Place, format *Format) {
	*e = Entry{Place: at, Format: format, repeats: 1, values: e.values}
}

// Time implements record.Record.
func (e *Entry) Time() time.Time { return e.when }

// Repeats implements record.Repeater.
func (e *Entry) Repeats() int { return e.repeats }

// Values implements record.Record. The record's own field of a name wins over a common one. But source, user
// and outcome mean the same in every known format, whatever else a record calls so: Event Viewer's Source is
// the provider.
func (e *Entry) Values(f *record.Field) []string {
	isReserved := (f == Source || f == User || f == Outcome) && !e.Format.isUnknown
	if !isReserved {
		if values := e.Own(f); len(values) > 0 {
			return values
		}
	}
	if value := e.Common(f); value != "" {
		e.values = append(e.values[:0], value)
		return e.values
	}
	if isReserved && e.Windows == nil {
		return e.Own(f)
	}
	return nil
}

// Own returns the values of a field that the record itself has.
func (e *Entry) Own(f *record.Field) (values []string) {
	if e.own != nil {
		values = e.own.Values(f)
	}
	if len(values) == 0 && e.Windows != nil {
		e.values = e.Windows.AppendValues(e.values[:0], windowsKey(f))
		return e.values
	}
	return values
}

// Common returns a field that the format maps or computes, such as Host, or "".
func (e *Entry) Common(f *record.Field) string {
	if get := e.Format.getter(f); get != nil {
		return get(e)
	}
	return ""
}

// Any implements record.Record. A value with %NN in it is tried decoded too.
func (e *Entry) Any(test func(string) bool) bool {
	if e.own == nil {
		passes := func(f evtx.Field) bool { return test(f.Value) }
		return slices.ContainsFunc(e.Windows.Data(), passes) || slices.ContainsFunc(e.Windows.System(), passes)
	}
	return e.own.Any(func(value string) bool {
		return test(value) || strings.IndexByte(value, '%') >= 0 && test(DecodeURL(value))
	})
}

// Names implements record.Record.
func (e *Entry) Names() []string {
	var names []string
	if e.Windows != nil {
		names = []string{"Provider", "EventID", "Computer", "Level"}
	}
	for _, f := range e.Fields() {
		if !slices.Contains(names, f.Name) && len(names) < record.MaxFields {
			names = append(names, f.Name)
		}
	}
	for _, f := range commonFields {
		if !slices.Contains(names, f.Name) && e.Common(f) != "" {
			names = append(names, f.Name)
		}
	}
	return names
}

// Field is one named value.
type Field = evtx.Field

// Fields decodes the record's own fields, in their order. For a Windows event, these are its data.
func (e *Entry) Fields() []Field {
	if e.Windows != nil {
		return e.Windows.Data()
	}
	return fieldsOf(e.own)
}

func fieldsOf(r content) (fields []Field) {
	switch r := r.(type) {
	case *record.JSON:
		r.Each(func(keys []string, value string) {
			fields = append(fields, Field{Name: strings.Join(keys, "."), Value: value})
		})
	case interface{ fields() []Field }:
		fields = r.fields()
	}
	return fields
}

// DecodeURL decodes %NN, twice if it was encoded twice, and a plus sign in the query.
func DecodeURL(url string) string {
	if path, query, _ := strings.Cut(url, "?"); strings.IndexByte(query, '+') >= 0 {
		url = path + "?" + strings.ReplaceAll(query, "+", " ")
	}
	return unescaped(unescaped(url, '%', escape.Percent), '%', escape.Percent)
}

// unescaped applies one of package escape's functions, if the text has the byte that opens its escapes.
func unescaped(text string, opener byte, decode func(dst, src []byte) []byte) string {
	if strings.IndexByte(text, opener) < 0 {
		return text
	}
	return string(decode(make([]byte, 0, len(text)), []byte(text)))
}

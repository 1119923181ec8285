package logs

import (
	"cmp"
	"iter"
	"maps"
	"strings"

	"cordon/modules/sdk/record"
)

// Text is any other text. Each line is a record, and has a time if it opens with one.
var Text = &Format{
	Name:    "text",
	Event:   fields("file,event"),
	Columns: fields("message"),
	mapped:  textFields(), isUnknown: true, isLogon: func(e *Entry) bool { return e.loginOf().outcome != "" },
}

// textFields looks for a logon in the line, and else for the usual names among its pairs.
func textFields() fieldMap {
	all := maps.Clone(unknownFields)
	for name, ofLogin := range withLogins(fieldMap{}) {
		if ofPairs := unknownFields[name]; ofPairs != nil {
			all[name] = func(e *Entry) string { return cmp.Or(ofLogin(e), ofPairs(e)) }
		}
	}
	return all
}

func plainText(f *file) layout {
	row := &withPairs{table: newTable("", "message")}
	return layout{format: Text, divisible: always, parse: func(line string, e *Entry) parsed {
		row.cells[0], e.own = line, row
		e.when, e.untimed = f.clock.opening(strings.TrimPrefix(line, "["))
		return isRecord
	}}
}

// withPairs is a table that also answers to each name=value in its last column, as firewalls write them.
type withPairs struct {
	*table
	found []string
}

func (w *withPairs) Values(f *record.Field) []string {
	if w.column(f) >= 0 {
		return w.table.Values(f)
	}
	w.found = w.found[:0]
	message := w.cells[len(w.cells)-1]
	if !strings.Contains(message, f.Name) {
		return nil
	}
	for name, value := range pairsIn(message) {
		if name == f.Name {
			w.found = append(w.found, strings.Trim(value, `"`))
		}
	}
	return w.found
}

// pairsIn yields each name=value of a text. A value in double quotes keeps them.
func pairsIn(text string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for {
			equals := strings.IndexByte(text, '=')
			if equals < 0 {
				return
			}
			start := equals
			for start > 0 && text[start-1] > ' ' && text[start-1] != '\'' {
				start--
			}
			name, rest := text[start:equals], text[equals+1:]
			end := 0
			if strings.HasPrefix(rest, `"`) {
				end = strings.IndexByte(rest[1:], '"') + 2
			}
			// auditd opens a list of further pairs with msg='.
			for end < len(rest) && rest[end] > ' ' && rest[end] != '\'' && rest[0] != '"' {
				end++
			}
			if !yield(name, rest[:end]) {
				return
			}
			text = rest[end:]
		}
	}
}

package main

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// How many rows share a page before their values are cut short: those with chosen columns, and those with all data.
const shortList, longList = 5, 12

// A column is one of a table of records.
type column struct {
	name string
	// cell shows at most limit bytes of each value.
	cell func(e *event, limit int) any
}

// A sheet lays out records as rows.
type sheet struct {
	*query
	columns []column
	// share is how many bytes a row should have.
	share int
}

var (
	timeColumn = column{"time", func(e *event, _ int) any { return sdk.Stamp(e.Time()) }}
	refColumn  = column{"ref", func(e *event, _ int) any { return e.Place.Ref() }}
	// A record of an export has an id too, which its ref does not give.
	recordColumn = column{"record", func(e *event, _ int) any {
		id, _ := strconv.ParseUint(e.Windows.Get("EventRecordID"), 10, 64) // zero if it has none
		return id
	}}
	repeatsColumn = column{"repeats", func(e *event, _ int) any { return e.Repeats() }}
	eventColumn   = column{"event", func(e *event, limit int) any { return sdk.Clip(e.Kind(), limit) }}
)

func (q *query) fieldColumns(fields ...*record.Field) (columns []column) {
	for _, f := range fields {
		columns = append(columns, column{f.Name, func(e *event, limit int) any {
			values := slices.Clone(f.Values(e))
			for i, value := range values {
				values[i] = e.show(f.Name, value)
			}
			return q.excerpt(f.Name, strings.Join(values, ", "), limit)
		}})
	}
	return columns
}

func (q *query) idColumn() column {
	// The meaning goes without saying where only one id can match.
	isOne := len(q.ids) == 1 || q.preset != nil && len(q.preset.sources) == 1 && len(q.preset.sources[0].ids) == 1
	return column{"id", func(e *event, _ int) any {
		id := strconv.Itoa(e.Windows.ID)
		return beside(id, when(!isOne, meaningOf(e.Windows.Provider, id)))
	}}
}

// chooseColumns returns what follows the time, and how many rows should fit on a page.
func (s *sheet) chooseColumns() (columns []column, rows int, err error) {
	isWindows := s.isAllWindows()
	if isWindows {
		columns = append(columns, recordColumn, s.idColumn())
	}
	if s.Flagged > 0 && !slices.Contains(s.fields, flagField) {
		columns = append(columns, s.fieldColumns(flagField)...)
	}
	if s.Matched > s.Rows.Len() {
		columns = append(columns, repeatsColumn)
	}
	switch formats := s.formats(); {
	case s.fields != nil:
		return append(columns, s.fieldColumns(s.fields...)...), shortList, nil
	case s.preset != nil && isWindows:
		return append(columns, s.fieldColumns(record.ParseFields(s.preset.columns+",Computer")...)...), shortList, nil
	case s.preset != nil && s.preset.syslog != nil:
		return append(columns, s.anyFormat()...), longList, nil
	case s.preset != nil:
		return append(columns, s.fieldColumns(logs.User, logs.Source, logs.Host, formatOf)...), shortList, nil
	case isWindows:
		columns = append(columns, s.fieldColumns(record.ParseFields("Provider,Computer")...)...)
		return append(columns, s.dataColumn()), longList, nil
	case len(formats) > 1:
		return append(columns, s.anyFormat()...), longList, nil
	}
	e, err := s.loadExample(s.formats()[0])
	if err != nil || e.Format.Columns == nil {
		return append(columns, s.dataColumn()), longList, err
	}
	return append(columns, s.formatColumns(e.Format)...), longList, nil
}

// anyFormat returns the columns that suit records of several formats.
func (s *sheet) anyFormat() []column {
	return append(s.fieldColumns(logs.Host), eventColumn, s.dataColumn())
}

// formatColumns returns a format's own columns, and then whatever else the filters matched.
func (s *sheet) formatColumns(format *logs.Format) []column {
	fields := slices.Clone(format.Columns)
	for _, c := range s.Where {
		if !slices.Contains(fields, c.Field) {
			fields = append(fields, c.Field)
		}
	}
	columns := s.fieldColumns(fields...)
	if s.args.Contains == "" || format == logs.Text || format == logs.Syslog {
		return columns
	}
	return append(columns, column{"also in", func(e *event, limit int) any {
		if slices.ContainsFunc(fields, func(f *record.Field) bool { return record.Has(s.contains, f.Value(e)) }) {
			return ""
		}
		for _, f := range e.Fields() {
			if value := logs.DecodeURL(f.Value); record.Has(s.contains, value) || record.Has(s.contains, f.Value) {
				return sdk.Clip(f.Name, limit) + ": " + s.contains.Excerpt(f.Value, limit)
			}
		}
		return ""
	}})
}

func (q *query) eventTable(t totals) (sdk.Text, error) {
	s := &sheet{query: q}
	middle, rows, err := s.chooseColumns()
	if err != nil {
		return nil, err
	}
	if q.args.Offset == 0 && q.Flagged > 0 && q.Order == record.GravestThenNewest {
		q.result.Next = q.callOf("show_event", "ref", q.Rows.At(0).Ref())
	}
	names := s.lay(t, middle, min(q.Rows.Len(), cmp.Or(q.args.Limit, rows), rows))
	return q.Table(q.result, q, t, names, func(r record.Record, _ record.Hit) sdk.Row { return s.row(r.(*event)) })
}

// lay puts some columns between the time and the ref, shares the page between some rows, and returns the names.
func (s *sheet) lay(totals any, middle []column, rows int) (names []string) {
	s.columns = slices.Concat([]column{timeColumn}, middle, []column{refColumn})
	for _, c := range s.columns {
		names = append(names, c.name)
	}
	s.share = s.result.Room(totals, names)/max(rows, 1) - len(",")
	return names
}

const dataName = "data"

// dataColumn has a record's own fields, or the main ones of a format that has very many.
func (s *sheet) dataColumn() column {
	return column{dataName, func(e *event, limit int) any {
		var data object
		left := 0
		for _, f := range e.Data() {
			switch {
			case len(data) >= record.MaxFields && !s.isAskedFor(f) || len(data) >= 2*record.MaxFields:
				left++
			default:
				shown := s.excerpt(f.Name, e.show(f.Name, f.Value), limit)
				data = append(data, logs.Field{Name: sdk.Clip(f.Name, limit), Value: shown})
			}
		}
		return data.withMore(left)
	}}
}

package logs

import (
	"slices"
	"strings"

	"cordon/modules/sdk/record"
)

// A table is a record whose fields are known beforehand: a row of CSV, or a line of a fixed layout.
type table struct {
	columns, cells []string
	// unset is the cell of a field that a row does not have.
	unset string
	// lists marks the columns that have several values between commas.
	lists []bool
	// byIndex has each field's column, from 1, by its Index. It is -1 for none, and 0 until asked for.
	byIndex []int
}

// neverUnset is the unset of a table in which an empty cell is a value.
const neverUnset = "\x00"

func newTable(unset string, columns ...string) *table {
	return &table{columns: columns, cells: make([]string, len(columns)), unset: unset}
}

func (t *table) column(f *record.Field) int {
	if f.Index >= len(t.byIndex) {
		t.byIndex = append(t.byIndex, make([]int, f.Index+1-len(t.byIndex))...)
	}
	if t.byIndex[f.Index] == 0 {
		at := slices.Index(t.columns, f.Name)
		if at < 0 {
			at = slices.IndexFunc(t.columns, func(name string) bool { return isSameName(name, f.Name) })
		}
		t.byIndex[f.Index] = at + 1
		if at < 0 {
			t.byIndex[f.Index] = -1
		}
	}
	return t.byIndex[f.Index] - 1
}

var withoutSpacing = strings.NewReplacer(" ", "", "_", "")

// isSameName takes "Src IP" for src_ip.
func isSameName(a, b string) bool {
	return strings.EqualFold(withoutSpacing.Replace(a), withoutSpacing.Replace(b))
}

func (t *table) Values(f *record.Field) []string {
	switch at := t.column(f); {
	case at < 0 || at >= len(t.cells) || t.cells[at] == t.unset:
		return nil
	case at < len(t.lists) && t.lists[at]:
		return strings.Split(t.cells[at], ",")
	default:
		return t.cells[at : at+1]
	}
}

func (t *table) Any(test func(string) bool) bool { return slices.ContainsFunc(t.cells, test) }

func (t *table) fields() (all []Field) {
	for i, cell := range t.cells {
		if cell != t.unset {
			all = append(all, Field{Name: t.columns[i], Value: cell})
		}
	}
	return all
}

// nested is a record with JSON in some of its values, as Microsoft 365's AuditData is. Those fields
// answer to their own names, and to the names under their cell's: ClientIP and AuditData.ClientIP.
type nested struct {
	outer keyedRecord
	cells []*jsonCell
}

type jsonCell struct {
	field         *record.Field
	json          record.JSON
	isRead, valid bool
	inner         map[*record.Field]*record.Field
}

// jsonCellsOf names those of a record's fields that hold a JSON object.
func jsonCellsOf(sample content) (names []string) {
	const most = 8
	for _, f := range fieldsOf(sample) {
		if len(names) < most && new(record.JSON).Read(f.Value) {
			names = append(names, f.Name)
		}
	}
	return names
}

// nest returns a record that also looks into the JSON of some fields.
func nest(outer keyedRecord, jsonCells []string) keyedRecord {
	if len(jsonCells) == 0 {
		return outer
	}
	n := &nested{outer: outer}
	for _, name := range jsonCells {
		n.cells = append(n.cells, &jsonCell{field: record.Named(name), inner: map[*record.Field]*record.Field{}})
	}
	return n
}

func (n *nested) Read(text string) bool {
	for _, cell := range n.cells {
		cell.isRead = false
	}
	return n.outer.Read(text)
}

func (n *nested) read(cell *jsonCell) bool {
	if !cell.isRead {
		values := n.outer.Values(cell.field)
		cell.isRead, cell.valid = true, len(values) > 0 && cell.json.Read(values[0])
	}
	return cell.valid
}

func (n *nested) Values(f *record.Field) []string {
	values := n.outer.Values(f)
	for _, cell := range n.cells {
		if len(values) > 0 || !n.read(cell) {
			continue
		}
		if cell.inner[f] == nil {
			cell.inner[f] = record.Named(strings.TrimPrefix(f.Name, cell.field.Name+"."))
		}
		values = cell.json.Values(cell.inner[f])
	}
	return values
}

func (n *nested) Any(test func(string) bool) bool {
	return n.outer.Any(test) ||
		slices.ContainsFunc(n.cells, func(cell *jsonCell) bool { return n.read(cell) && cell.json.Any(test) })
}

func (n *nested) fields() []Field {
	all := fieldsOf(n.outer)
	for _, cell := range n.cells {
		if n.read(cell) {
			all = slices.DeleteFunc(all, func(f Field) bool { return f.Name == cell.field.Name })
			all = append(all, fieldsOf(&cell.json)...)
		}
	}
	return all
}

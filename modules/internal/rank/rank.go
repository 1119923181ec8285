// Package rank keeps the rows that matter most out of a stream too long to
// hold, and lays them out as one page. Values come from evidence, so it bounds
// what it keeps of them.
package rank

import (
	"slices"
	"time"

	"cordon/modules/sdk"
)

// smallestRow is a guess at the least JSON that a row takes. It only decides
// how many candidates for a page are kept.
const smallestRow = 32

// Top keeps the items of one page, and those before it, in a given order.
type Top[T any] struct {
	// Total counts every item offered.
	Total int

	compare func(a, b T) int
	offset  int
	keep    int
	items   []T
	pruned  bool
}

// NewTop keeps enough to serve the page at offset. No two items may compare
// equal, or pages could repeat one.
func NewTop[T any](offset int, compare func(a, b T) int) *Top[T] {
	offset = min(max(offset, 0), 1<<30)
	return &Top[T]{compare: compare, offset: offset, keep: offset + sdk.Limits().ResultBytes/smallestRow + 1}
}

// Wants reports whether an item could still be on or before the page, so that
// the costly parts of the others need never be made.
func (t *Top[T]) Wants(item T) bool { return !t.pruned || t.compare(item, t.items[t.keep-1]) < 0 }

// Add offers an item.
func (t *Top[T]) Add(item T) {
	if t.Total++; !t.Wants(item) {
		return
	}
	if t.items = append(t.items, item); len(t.items) >= 2*t.keep {
		slices.SortFunc(t.items, t.compare)
		t.items, t.pruned = t.items[:t.keep], true
	}
}

// Row is one row of a Table: text, numbers and nested objects.
type Row = sdk.Row

// Table is one page of rows. Naming the columns once fits twice the rows.
type Table struct {
	Columns    []string `json:"columns,omitempty"`
	Rows       []Row    `json:"rows"`
	NextOffset int      `json:"next_offset,omitempty"`
}

// Room is how many bytes a result with these other fields has left for rows.
func Room[Result any](result Result) int {
	return sdk.Limits().ResultBytes - sdk.Size(result) - len(`,"next_offset":1000000`)
}

// Fill adds the page's rows to a table: as many as fit in room, and at least one.
func (t *Top[T]) Fill(table *Table, room int, render func(T) Row) {
	slices.SortFunc(t.items, t.compare)
	table.Rows = []Row{}
	for _, item := range t.items[min(t.offset, len(t.items)):min(t.keep, len(t.items))] {
		row := render(item)
		if room -= sdk.Size(row) + len(","); room < 0 && len(table.Rows) > 0 {
			break
		}
		table.Rows = append(table.Rows, row)
	}
	if next := t.offset + len(table.Rows); next < t.Total {
		table.NextOffset = next
	}
}

// Span is the earliest and latest of some times.
type Span struct{ First, Last time.Time }

// Add widens the span.
func (s *Span) Add(t time.Time) {
	if s.First.IsZero() || t.Before(s.First) {
		s.First = t
	}
	if t.After(s.Last) {
		s.Last = t
	}
}

// Stamp writes a time as results show it and as since and until accept it.
func Stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

package sdk

import "slices"

// Top keeps what a page needs out of a stream too long to hold: the items up to
// the page's end, in a given order.
type Top[T any] struct {
	compare func(a, b T) int
	offset  int
	total   int
	items   []T
	// sorted is how many items are known to be in order.
	sorted int
}

// NewTop returns a Top for a result's page. Items that compare equal stay in the
// order in which they came, and with no compare at all, all do.
func NewTop[T any](r *Result, compare func(a, b T) int) *Top[T] {
	return &Top[T]{compare: compare, offset: min(r.offset, maxOffset)}
}

func (t *Top[T]) keep() int { return t.offset + mostRows() }

// Len returns how many items were offered.
func (t *Top[T]) Len() int { return t.total }

// Wants reports whether an item could still be on or before the page, so that
// the costly parts of the others need never be made.
func (t *Top[T]) Wants(item T) bool {
	if t.compare == nil {
		return t.offset <= t.total && t.total < t.keep()
	}
	return t.sorted < t.keep() || t.compare(item, t.items[t.keep()-1]) < 0
}

// Add offers an item.
func (t *Top[T]) Add(item T) {
	if t.Wants(item) {
		t.items = append(t.items, item)
	}
	t.total++
	if len(t.items) >= 2*t.keep() {
		t.sort()
	}
}

// At returns the item with a number, from 0. It must be on the page.
func (t *Top[T]) At(i int) T {
	if t.compare == nil {
		return t.items[i-t.offset]
	}
	t.sort()
	return t.items[i]
}

// Kept returns the items that could be on or before the page, and how many others were offered.
// Adding those to another Top, and then passing it the rest, merges the two. The Top must have a compare.
func (t *Top[T]) Kept() (items []T, others int) {
	t.sort()
	return t.items, t.total - len(t.items)
}

// Pass counts items that are known to come after the page.
func (t *Top[T]) Pass(n int) { t.total += n }

func (t *Top[T]) sort() {
	if t.sorted < len(t.items) {
		slices.SortStableFunc(t.items, t.compare)
		t.items = t.items[:min(len(t.items), t.keep())]
		t.sorted = len(t.items)
	}
}

package record

import (
	"cmp"
	"strings"
)

// An Order arranges the rows or the groups of an answer. Its values are those of a sort argument.
type Order string

// The orders. In the first two, weight comes before all else, and hours and days are in the order of time.
const (
	GravestThenNewest Order = ""
	GravestThenOldest Order = "gravest"
	Newest            Order = "newest"
	Oldest            Order = "oldest"
	Commonest         Order = "count"
	Rarest            Order = "rare"
)

func (o Order) weighs() bool { return o == GravestThenNewest || o == GravestThenOldest }

// Compare orders hits by time, and those of one time as they were read.
func (h *Hit) Compare(other *Hit) int {
	if order := h.Time.Compare(other.Time); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(h.Path, other.Path), cmp.Compare(h.Offset, other.Offset),
		cmp.Compare(h.Number, other.Number))
}

func (o Order) compareHits(a, b Hit) int {
	switch {
	case o.weighs() && a.Weight != b.Weight:
		return b.Weight - a.Weight
	case o == Oldest || o == GravestThenOldest:
		return a.Compare(&b)
	}
	return b.Compare(&a)
}

func (g *Groups) compare(a, b *Group) int {
	var order int
	switch {
	case g.order == Newest:
		order = b.Last.Compare(a.Last)
	case g.order == Oldest:
		order = a.First.Compare(b.First)
	case g.order == Rarest:
		order = a.Count - b.Count
	case g.order == Commonest:
		order = b.Count - a.Count
	case len(g.fields) > 0 && g.fields[0].isClock:
		order = cmp.Or(strings.Compare(firstValue(a.key), firstValue(b.key)), b.Count-a.Count)
	default:
		order = cmp.Or(b.Weight-a.Weight, b.Distinct()-a.Distinct(), b.Count-a.Count)
	}
	if order != 0 {
		return order
	}
	return compareKeys(a.key, b.key)
}

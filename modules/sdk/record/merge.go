package record

import (
	"slices"

	"cordon/modules/sdk/sweep"
	"cordon/modules/sdk/wire"
)

// share is an Answer as a sweep.Tally. It is a type of its own so that a format
// which embeds its answer does not pass for a tally too.
type share struct{ *Answer }

// Tally returns the answer as something that parts can gather.
func (a *Answer) Tally() sweep.Tally { return share{a} }

func (a share) Encode(w *wire.Writer) {
	for _, n := range a.counts() {
		w.Int(*n)
	}
	a.Read.encode(w)
	a.Span.encode(w)
	a.FirstUnparsed.encode(w)
	w.Int(a.Unparsed)
	hits, others := a.Rows.Kept()
	w.Int(others)
	w.Int(len(hits))
	for _, hit := range hits {
		hit.encode(w)
		w.Time(hit.Time)
		w.Int(hit.Weight)
	}
	for _, groups := range append([]*Groups{a.Groups}, a.Tallied...) {
		groups.encode(w)
	}
	w.Texts(NamesOf(a.missing))
	w.Texts(a.offered)
	for _, c := range a.Where {
		w.Bool(c.tried)
		w.Bool(c.fitted)
	}
}

func (a share) Merge(r *wire.Reader, linesBefore int64) {
	for _, n := range a.counts() {
		*n += r.Int()
	}
	a.Read.Merge(decodeSpan(r))
	a.Span.Merge(decodeSpan(r))
	if first := decodePlace(r, linesBefore); a.Unparsed == 0 {
		a.FirstUnparsed = first
	}
	a.Unparsed += r.Int()
	a.Rows.Pass(r.Int())
	for range r.Int() {
		a.Rows.Add(Hit{decodePlace(r, linesBefore), r.Time(), r.Int()})
	}
	a.Groups.merge(r)
	for _, tally := range a.Tallied {
		tally.merge(r)
	}
	missing := r.Texts()
	a.missing = slices.DeleteFunc(a.missing, func(f *Field) bool { return !slices.Contains(missing, f.Name) })
	a.offer(r.Texts())
	for _, c := range a.Where {
		tried, fitted := r.Bool(), r.Bool()
		c.tried, c.fitted = c.tried || tried, c.fitted || fitted
	}
}

func (a share) counts() []*int {
	return []*int{&a.Records, &a.InScope, &a.Matched, &a.Flagged, &a.timeless}
}

func (s Span) encode(w *wire.Writer) {
	w.Time(s.First)
	w.Time(s.Last)
}

func decodeSpan(r *wire.Reader) Span { return Span{r.Time(), r.Time()} }

func (p Place) encode(w *wire.Writer) {
	w.Text(p.Path)
	w.Int64(p.Number)
	w.Int64(p.Offset)
	w.Int64(p.Length)
	w.Text(p.Text)
}

func decodePlace(r *wire.Reader, linesBefore int64) Place {
	return Place{Path: r.Text(), Number: linesBefore + r.Int64(), Offset: r.Int64(), Length: r.Int64(), Text: r.Text()}
}

func (g *Groups) encode(w *wire.Writer) {
	w.Int(len(g.inOrder))
	for _, group := range g.inOrder {
		w.Text(group.key)
		w.Int(group.Count)
		group.encode(w)
		w.Int(group.Weight)
		w.Text(group.Label)
	}
}

func (g *Groups) merge(r *wire.Reader) {
	for range r.Int() {
		group := g.find(r.Bytes())
		other := Group{Count: r.Int(), Span: decodeSpan(r), Weight: r.Int(), Label: r.Text()}
		if group.Count == 0 || other.Weight > group.Weight {
			group.Weight, group.Label = other.Weight, other.Label
		}
		group.Count += other.Count
		group.Merge(other.Span)
	}
}

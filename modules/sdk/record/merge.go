package record

import (
	"maps"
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
	a.Read.Encode(w)
	a.Span.Encode(w)
	a.Unparsed.Encode(w)
	hits, others := a.Rows.Kept()
	w.Int(others)
	w.Int(len(hits))
	for _, hit := range hits {
		hit.Encode(w)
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
	a.Read.Merge(DecodeSpan(r))
	a.Span.Merge(DecodeSpan(r))
	a.Unparsed.Merge(r, linesBefore)
	a.Rows.Pass(r.Int())
	for range r.Int() {
		a.Rows.Add(DecodeHit(r, linesBefore))
	}
	a.Groups.merge(r, linesBefore)
	for _, tally := range a.Tallied {
		tally.merge(r, linesBefore)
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

// Encode writes a span for DecodeSpan.
func (s Span) Encode(w *wire.Writer) {
	w.Time(s.First)
	w.Time(s.Last)
}

// DecodeSpan reads a span.
func DecodeSpan(r *wire.Reader) Span { return Span{r.Time(), r.Time()} }

// Encode writes a hit for DecodeHit.
func (h *Hit) Encode(w *wire.Writer) {
	h.Place.Encode(w)
	w.Time(h.Time)
	w.Int(h.Weight)
}

// DecodeHit reads the hit of a part that began after some lines.
func DecodeHit(r *wire.Reader, linesBefore int64) Hit {
	return Hit{DecodePlace(r, linesBefore), r.Time(), r.Int()}
}

// Encode writes a place for DecodePlace.
func (p Place) Encode(w *wire.Writer) {
	w.Text(p.Path)
	w.Int64(p.Number)
	w.Int64(p.Offset)
	w.Int64(p.Length)
	w.Text(p.Text)
}

// DecodePlace reads the place of a part that began after some lines.
func DecodePlace(r *wire.Reader, linesBefore int64) Place {
	return Place{Path: r.Text(), Number: linesBefore + r.Int64(), Offset: r.Int64(), Length: r.Int64(), Text: r.Text()}
}

func (g *Groups) encode(w *wire.Writer) {
	w.Bool(g.overflowed)
	w.Int(len(g.inOrder))
	for _, group := range g.inOrder {
		w.Text(group.key)
		w.Int(group.Count)
		group.Encode(w)
		w.Int(group.Weight)
		group.Example.Encode(w)
		w.Text(group.Label)
		w.Texts(slices.Collect(maps.Keys(group.distinct)))
	}
}

func (g *Groups) merge(r *wire.Reader, linesBefore int64) {
	g.overflowed = r.Bool() || g.overflowed
	for range r.Int() {
		group := g.find(r.Bytes())
		other := Group{Count: r.Int(), Span: DecodeSpan(r), Weight: r.Int()}
		other.Example, other.Label = DecodePlace(r, linesBefore), r.Text()
		if group.Count == 0 || other.Weight > group.Weight {
			group.Weight, group.Example, group.Label = other.Weight, other.Example, other.Label
		}
		group.Count += other.Count
		group.Merge(other.Span)
		g.noteDistinct(group, r.Texts())
	}
}

// EncodeLines writes what Tally has counted in one file, for MergeLines.
func (g *Groups) EncodeLines(w *wire.Writer) {
	w.Int(len(g.inOrder))
	for _, group := range g.inOrder {
		w.Text(group.key)
		w.Int(group.Count)
		for _, s := range []*Sighting{&group.Earliest, &group.Latest} {
			w.Int64(s.Number)
			w.Bytes(s.opening[:s.size])
		}
	}
}

// MergeLines adds what was counted in a later range of a file. It returns how much of that found no room.
func (g *Groups) MergeLines(r *wire.Reader, path string, linesBefore int64) (uncounted int) {
	sighting := func() Sighting {
		s := Sighting{Path: path, Number: linesBefore + r.Int64()}
		s.size = int8(copy(s.opening[:], r.Bytes()))
		return s
	}
	for range r.Int() {
		group, count, earliest, latest := g.find(r.Bytes()), r.Int(), sighting(), sighting()
		if group == nil {
			uncounted += count
			continue
		}
		if group.Count == 0 {
			group.Earliest = earliest
		}
		group.Count, group.Latest = group.Count+count, latest
	}
	return uncounted
}

package main

import (
	"maps"
	"slices"

	"cordon/modules/internal/evidence"
	"cordon/modules/sdk/wire"
)

// inParts is a query as a record.Splittable format, which is read on every core.
//
// A part knows only the names in its own range. Where that could change what
// a filter said, namedTooLate finds it, as it does for a name that comes later.
type inParts struct{ *query }

// Divisible implements record.Splittable.
func (inParts) Divisible(path string) bool { return evidence.IsEventLog(path) }

// Encode implements sweep.Tally.
func (q inParts) Encode(w *wire.Writer) {
	q.damage.Encode(w)
	known := q.names.accounts
	w.Int(len(known))
	asLearnt := func(a, b string) int { return known[a].order - known[b].order }
	for _, sid := range slices.SortedFunc(maps.Keys(known), asLearnt) {
		w.Text(sid)
		w.Text(known[sid].name)
		w.Time(known[sid].time)
	}
	w.Int(len(q.names.judged))
	for n := range q.names.judged {
		w.Text(n.sid)
		w.Text(n.name)
	}
}

// Merge implements sweep.Tally.
func (q inParts) Merge(r *wire.Reader, linesBefore int64) {
	q.damage.Merge(r, linesBefore)
	for range r.Int() {
		q.names.note(r.Text(), r.Text(), r.Time())
	}
	for range r.Int() {
		q.names.judge(naming{r.Text(), r.Text()})
	}
}

package main

import (
	"maps"
	"slices"

	"cordon/modules/sdk/wire"
)

// Encode implements sweep.Tally.
func (n *names) Encode(w *wire.Writer) {
	known := n.accounts
	w.Int(len(known))
	asLearnt := func(a, b string) int { return known[a].order - known[b].order }
	for _, sid := range slices.SortedFunc(maps.Keys(known), asLearnt) {
		w.Text(sid)
		w.Text(known[sid].name)
		w.Time(known[sid].time)
	}
	w.Int(len(n.judged))
	for seen := range n.judged {
		w.Text(seen.sid)
		w.Text(seen.name)
	}
}

// Merge implements sweep.Tally.
func (n *names) Merge(r *wire.Reader, _ int64) {
	for range r.Int() {
		n.note(r.Text(), r.Text(), r.Time())
	}
	for range r.Int() {
		n.judge(naming{r.Text(), r.Text()})
	}
}

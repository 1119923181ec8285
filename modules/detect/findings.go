package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
	"cordon/modules/sdk/wire"
)

// findings sums up the matches of each rule. It is a sweep.Tally.
type findings struct {
	// records counts the entries in the period, and timeless those left out of it for want of a time.
	records, timeless int
	// unread counts the entries of a log source that no rule is for, and firstUnread is the file of the first.
	unread      int
	firstUnread string
	byRule      map[int]*finding
	// undecided counts each rule's events that lack a field which would tell.
	undecided map[int]int
}

type finding struct {
	count    int
	span     record.Span
	earliest record.Hit
	// closing is set for a correlation: the last of its events, such as the logon that follows the guesses.
	closing *record.Hit
	// hosts has the first maxHosts by name, in order.
	hosts []string
	// gist describes the example, once a page needs it.
	gist string
}

const (
	maxHosts     = 100
	maxHostBytes = 64
)

func newFindings() *findings { return &findings{byRule: map[int]*finding{}, undecided: map[int]int{}} }

func (all *findings) add(rule int, hit record.Hit, host string, repeats int) {
	f := all.of(rule, hit)
	f.count += repeats
	f.span.Add(hit.Time)
	f.addHost(sdk.Clip(host, maxHostBytes))
}

func (all *findings) addUnread(count int, path string) {
	all.unread, all.firstUnread = all.unread+count, cmp.Or(all.firstUnread, path)
}

// of returns a rule's finding, of which a hit is part.
func (all *findings) of(rule int, hit record.Hit) *finding {
	f := all.byRule[rule]
	if f == nil {
		f = &finding{earliest: hit}
		all.byRule[rule] = f
	} else if hit.Compare(&f.earliest) < 0 {
		f.earliest = hit
	}
	return f
}

// close notes an event of a correlation.
func (f *finding) close(hit record.Hit) {
	if f.closing == nil || hit.Compare(f.closing) > 0 {
		f.closing = &hit
	}
}

// example is the event that says most.
func (f *finding) example() record.Place { return cmp.Or(f.closing, &f.earliest).Place }

func (f *finding) ref() string { return f.example().Ref() }

func (f *finding) addHost(host string) {
	if at, isKnown := slices.BinarySearch(f.hosts, host); !isKnown && host != "" && at < maxHosts {
		f.hosts = slices.Insert(f.hosts[:min(len(f.hosts), maxHosts-1)], at, strings.Clone(host))
	}
}

// Encode implements sweep.Tally.
func (all *findings) Encode(w *wire.Writer) {
	w.Int(all.records)
	w.Int(all.timeless)
	w.Int(all.unread)
	w.Text(all.firstUnread)
	w.Int(len(all.byRule))
	for rule, f := range all.byRule {
		w.Int(rule)
		f.earliest.Encode(w)
		w.Int(f.count)
		f.span.Encode(w)
		w.Texts(f.hosts)
	}
	w.Int(len(all.undecided))
	for rule, count := range all.undecided {
		w.Int(rule)
		w.Int(count)
	}
}

// Merge implements sweep.Tally.
func (all *findings) Merge(r *wire.Reader, linesBefore int64) {
	all.records += r.Int()
	all.timeless += r.Int()
	all.addUnread(r.Int(), r.Text())
	for range r.Int() {
		f := all.of(r.Int(), record.DecodeHit(r, linesBefore))
		f.count += r.Int()
		f.span.Merge(record.DecodeSpan(r))
		for _, host := range r.Texts() {
			f.addHost(host)
		}
	}
	for range r.Int() {
		rule := r.Int()
		all.undecided[rule] += r.Int()
	}
}

func sortedKeys[V any](byRule map[int]V) []int { return slices.Sorted(maps.Keys(byRule)) }

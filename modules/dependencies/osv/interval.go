package osv

import (
	"cmp"
	"fmt"
	"slices"
)

// endless sorts after every Order key.
const endless = "\xff"

// An interval has the versions whose Order keys are at least from, and less than to.
type interval struct {
	from, to string
	// fixed is the version at to, if the advisory names it.
	fixed string
}

// intervalsOf takes the events of one range, in any order.
func intervalsOf(ecosystem Ecosystem, events []event) (intervals []interval, err error) {
	type edge struct {
		event
		key  string
		rank int // among edges at one version: a fix, a new start, then the last affected
	}
	edges := make([]edge, 0, len(events))
	for _, e := range events {
		version := cmp.Or(e.Fixed, e.Introduced, e.LastAffected)
		key, ok := ecosystem.Order(version)
		switch {
		case version == "":
			continue
		case e.Introduced == "0":
			key = "" // before every version, pre-releases of 0 included
		case !ok:
			return nil, fmt.Errorf("its range has %.40q, which is not a version", version)
		}
		edges = append(edges, edge{e, key, slices.Index([]string{e.Fixed, e.Introduced, e.LastAffected}, version)})
	}
	slices.SortFunc(edges, func(a, b edge) int { return cmp.Or(cmp.Compare(a.key, b.key), a.rank-b.rank) })
	isOpen := false
	for _, e := range edges {
		starts := e.Introduced != ""
		switch last := len(intervals) - 1; {
		case starts == isOpen:
		case starts:
			intervals = append(intervals, interval{from: e.key, to: endless})
		case e.Fixed != "":
			intervals[last].to, intervals[last].fixed = e.key, e.Fixed
		default:
			intervals[last].to = justAfter(e.key)
		}
		isOpen = starts
	}
	return intervals, nil
}

func justAfter(key string) string { return key + "\x00" }

// covers reports whether the target has the version whose Order key is at.
// It gives the interval that holds it, or the zero one for a version that is only listed.
func (t *target) covers(at string) (interval, bool) {
	for _, in := range t.intervals {
		if in.from <= at && at < in.to {
			return in, true
		}
	}
	_, listed := slices.BinarySearch(t.versions, at)
	return interval{}, listed
}

package dashboard

import (
	"math"
	"net/http"
	"slices"
	"time"

	"cordon/runtime/audit"
)

const (
	pageEntries = 100
	// searchLines keeps a filter that seldom matches from holding up the page.
	searchLines = 20_000
	maxEdges    = 400
)

// logState says which state of the log an answer describes.
type logState struct {
	Epoch int   `json:"epoch"`
	End   int64 `json:"end"`
}

type recordsPage struct {
	logState
	Entries []entry `json:"entries"`
	// Resume, unless zero, is the position of the newest line that was not searched.
	Resume int64 `json:"resume"`
}

func (d *Dashboard) records(r *http.Request) (recordsPage, error) {
	q := queryOf(r)
	f, after, through := q.filter(), q.position("after", 0), q.position("through", math.MaxInt64)
	page := recordsPage{Entries: []entry{}}
	if err := q.finish(); err != nil {
		return page, err
	}
	err := d.index.read(f.search, func(t *tally) {
		page.logState = logState{d.index.epoch, t.end}
		through = min(through, t.end)
		// A complete tally knows where the matches lie. New lines are too few for that to pay.
		if t.behind == 0 && after == 0 {
			matches := t.spanOf(f)
			after, through = matches.oldest-1, min(through, matches.newest)
		}
	})
	if err != nil {
		return page, err
	}
	searched := 0
	err = audit.Lines(d.config.AuditFile, after, through, func(position int64, line []byte) bool {
		if len(page.Entries) == pageEntries || searched == searchLines {
			page.Resume = position
			return false
		}
		searched++
		if e := entryOf(position, line); f.selects(e.cell()) && e.mentions(f.search) {
			page.Entries = append(page.Entries, e)
		}
		return true
	})
	return page, err
}

func (t *tally) spanOf(f filter) (all span) {
	for c, s := range t.cells {
		if f.selects(c) {
			all = all.plus(s)
		}
	}
	return all
}

type summary struct {
	logState
	Total map[outcome]int `json:"total"`
	// Bars has the counts from each of the query's edges up to the next.
	Bars []map[outcome]int `json:"bars"`
	// First is the minute of the matching record that comes first in the log.
	First time.Time `json:"first,omitzero"`
	// Tools and Agents are all that there are to filter by.
	Tools  []string `json:"tools"`
	Agents []string `json:"agents"`
	// Counting is set while older lines are still being counted.
	Counting bool `json:"counting"`
}

func (d *Dashboard) summary(r *http.Request) (summary, error) {
	q := queryOf(r)
	f, edges := q.filter(), q.minutes("edges", maxEdges)
	s := summary{Total: map[outcome]int{}, Bars: []map[outcome]int{}}
	if err := q.finish(); err != nil {
		return s, err
	}
	for range len(edges) - 1 {
		s.Bars = append(s.Bars, map[outcome]int{})
	}
	err := d.index.read(f.search, func(t *tally) {
		all := d.index.tallies[""]
		s.logState, s.Counting = logState{d.index.epoch, t.end}, t.behind+all.behind > 0
		s.Tools = all.names(func(c cell) [2]string { return c.tools })
		s.Agents = all.names(func(c cell) [2]string { return c.agents })
		s.add(t, f, edges)
	})
	return s, err
}

func (s *summary) add(t *tally, f filter, edges []int64) {
	first := int64(math.MaxInt64)
	for c, counted := range t.cells {
		if !f.selects(c) {
			continue
		}
		s.Total[c.outcome] += counted.count
		if next, _ := slices.BinarySearch(edges, c.minute+1); next > 0 && next < len(edges) {
			s.Bars[next-1][c.outcome] += counted.count
		}
		// A time before 1970, or thousands of years on, has been edited and would only flatten a chart.
		if counted.oldest < first && c.minute > 0 && c.minute < math.MaxInt32 {
			first, s.First = counted.oldest, time.Unix(60*c.minute, 0).UTC()
		}
	}
}

// names returns, in order, the names that pick finds in any cell.
func (t *tally) names(pick func(cell) [2]string) []string {
	names, seen := []string{}, map[string]bool{"": true}
	for c := range t.cells {
		for _, name := range pick(c) {
			if !seen[name] {
				names, seen[name] = append(names, name), true
			}
		}
	}
	slices.Sort(names)
	return names
}

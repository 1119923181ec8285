package dashboard

import (
	"hash/maphash"
	"maps"
	"math"
	"slices"
	"sync"

	"cordon/runtime/audit"
)

const (
	// foregroundLines is how many lines one request waits to have counted.
	foregroundLines = 2000
	// maxTallies bounds the searches whose counts are kept.
	maxTallies = 4
)

// An index counts the log's entries by cell, so that totals need no pass over the
// log. It counts the newest first and the rest in the background, so that the
// page opens at once however long the log is.
type index struct {
	path string
	seed maphash.Seed

	mu sync.Mutex
	// epoch rises whenever a line that was counted has changed or gone. Positions hold within one epoch.
	epoch int
	// tallies has one for each recent search, and that of "" counts every entry.
	tallies map[string]*tally
}

type tally struct {
	search string
	cells  map[cell]span
	// end is the position of the newest line counted, and endHash its hash. hashes is the sum over all of them.
	end             int64
	endHash, hashes uint64
	// behind is the number of background counts under way, and err their failure.
	behind int
	err    error
}

// A span is how many entries a cell has, and between which positions.
type span struct {
	count          int
	oldest, newest int64
}

func (s span) plus(other span) span {
	if s.count == 0 {
		return other
	}
	return span{s.count + other.count, min(s.oldest, other.oldest), max(s.newest, other.newest)}
}

func newIndex(path string) *index {
	return &index{path: path, seed: maphash.MakeSeed(), epoch: 1, tallies: map[string]*tally{}}
}

// hash covers a line's position too, so that a sum of hashes changes when lines trade places.
func (x *index) hash(position int64, line []byte) uint64 {
	return maphash.Bytes(x.seed, line) * uint64(2*position+1)
}

// close ends the background counts.
func (x *index) close() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.startOver()
}

func (x *index) startOver() {
	x.epoch++
	clear(x.tallies)
}

func (x *index) currentEpoch() int {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.epoch
}

// read brings the tally of a search up to date, and shows it to use, with the index locked.
func (x *index) read(search string, use func(*tally)) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if err := x.checkEnds(); err != nil {
		return err
	}
	if x.tallies[search] == nil && len(x.tallies) == maxTallies {
		maps.DeleteFunc(x.tallies, func(other string, _ *tally) bool { return other != "" })
	}
	for _, name := range slices.Compact([]string{"", search}) {
		if x.tallies[name] == nil {
			x.tallies[name] = &tally{search: name, cells: map[cell]span{}}
		}
		if err := x.catchUp(x.tallies[name]); err != nil {
			x.startOver()
			return err
		}
	}
	use(x.tallies[search])
	return nil
}

// checkEnds starts over if a tally's newest line is no longer in its place, as
// after archiving, truncation, or an edit that changes a line's length.
func (x *index) checkEnds() error {
	for _, t := range x.tallies {
		found, err := x.hashBetween(t.end-1, t.end)
		if err != nil {
			return err
		}
		if found != t.endHash {
			x.startOver()
		}
	}
	return nil
}

// checkAll starts over if any line that was counted has changed. It reads the whole log.
func (x *index) checkAll() {
	x.mu.Lock()
	tallies := slices.Collect(maps.Values(x.tallies))
	x.mu.Unlock()
	for _, t := range tallies {
		x.mu.Lock()
		counted := *t
		x.mu.Unlock()
		if counted.behind > 0 {
			continue
		}
		found, err := x.hashBetween(0, counted.end)
		x.mu.Lock()
		if x.tallies[t.search] == t && (err != nil || found != counted.hashes) {
			x.startOver()
		}
		x.mu.Unlock()
	}
}

func (x *index) hashBetween(after, through int64) (sum uint64, err error) {
	err = audit.Lines(x.path, after, through, func(position int64, line []byte) bool {
		sum += x.hash(position, line)
		return true
	})
	return sum, err
}

func (x *index) catchUp(t *tally) error {
	if t.err != nil {
		return t.err
	}
	after, lines := t.end, 0
	return audit.Lines(x.path, after, math.MaxInt64, func(position int64, line []byte) bool {
		if lines == foregroundLines {
			t.behind++
			go x.countOlder(t, after, position)
			return false
		}
		lines++
		t.count(entryOf(position, line), x.hash(position, line))
		return true
	})
}

func (x *index) countOlder(t *tally, after, through int64) {
	err := audit.Lines(x.path, after, through, func(position int64, line []byte) bool {
		e, hash := entryOf(position, line), x.hash(position, line)
		x.mu.Lock()
		defer x.mu.Unlock()
		t.count(e, hash)
		return x.tallies[t.search] == t
	})
	x.mu.Lock()
	defer x.mu.Unlock()
	t.behind--
	if err != nil {
		t.err = err
	}
}

func (t *tally) count(e entry, hash uint64) {
	t.hashes += hash
	if e.Position > t.end {
		t.end, t.endHash = e.Position, hash
	}
	if e.mentions(t.search) {
		c := e.cell()
		t.cells[c] = t.cells[c].plus(span{1, e.Position, e.Position})
	}
}

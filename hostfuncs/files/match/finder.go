package match

import (
	"bytes"
	"time"
	"unicode/utf8"
)

// A Finder searches text for one goroutine. Which filter is fastest depends on
// the text, so it times each one, and the table alone, as it goes. All of them
// find the same lines.
type Finder struct {
	program *Program
	ways    []way
	lanes   [4]lane
	found   []Found
	// searched counts bytes; at retry, every way is timed afresh.
	searched, retry int64
}

// A way is a filter, or the table alone, with its recent speed.
type way struct {
	filter        *filter
	find          findFunc
	warmed, bytes int
	time          time.Duration
}

const (
	// trialBytes is how much text a way is timed on before it is judged.
	trialBytes = 16 << 10
	firstRetry = 1 << 20
)

// epoch lets Find read only the monotonic clock, which takes half as long.
var epoch = time.Now()

// NewFinder returns a finder for the program.
func (p *Program) NewFinder() *Finder {
	f := &Finder{program: p, retry: firstRetry}
	for i := range p.filters {
		f.ways = append(f.ways, way{filter: &p.filters[i]})
	}
	f.ways = append(f.ways, way{})
	return f
}

// Find returns the accepted lines of text, which must end in '\n'. The result
// is valid until the next call.
func (f *Finder) Find(text []byte) []Found {
	f.found = f.found[:0]
	if f.searched += int64(len(text)); f.searched > f.retry {
		f.retry = f.searched + min(4*f.searched, 32<<20)
		for i := range f.ways {
			f.ways[i] = way{filter: f.ways[i].filter}
		}
	}
	for from := 0; from < len(text); {
		w, end := f.choose(), len(text)
		if w.bytes < trialBytes && end-from > trialBytes {
			end = from + trialBytes + bytes.IndexByte(text[from+trialBytes:], '\n') + 1
		}
		start := time.Since(epoch)
		f.search(w, text[:end], from)
		// A way's first bytes only bring its tables into the cache.
		if w.warmed += end - from; w.warmed > trialBytes+end-from {
			// Beyond this, the thread was waiting for a core, which says nothing of the way.
			const slowestByte = 4 * time.Nanosecond
			w.time += min(time.Since(epoch)-start, slowestByte*time.Duration(end-from))
			w.bytes += end - from
		}
		from = end
	}
	return f.found
}

func (f *Finder) choose() *way {
	best := &f.ways[0]
	for i := range f.ways {
		w := &f.ways[i]
		if w.bytes < trialBytes {
			return w
		}
		if float64(w.time)*float64(best.bytes) < float64(best.time)*float64(w.bytes) {
			best = w
		}
	}
	return best
}

func (f *Finder) search(w *way, text []byte, from int) {
	if w.filter == nil {
		f.found = f.program.interleave(&f.lanes, text, from, f.found)
		return
	}
	if w.find == nil {
		w.find = w.filter.tune(text[from:min(len(text), from+trialBytes)])
	}
	l := lane{at: from, found: f.found}
	for l.at < len(text) {
		at := w.find(text, l.at)
		if at < 0 {
			break
		}
		if reach := w.filter.reach; reach > 0 {
			start := max(l.at, at-reach)
			for back := 1; back < utf8.UTFMax && start > l.at && !utf8.RuneStart(text[start]); back++ {
				start--
			}
			l.at = start
		}
		l.at += bytes.LastIndexByte(text[l.at:at], '\n') + 1
		l.end = at + bytes.IndexByte(text[at:], '\n') + 1
		f.program.finish(&l, text)
	}
	f.found = l.found
}

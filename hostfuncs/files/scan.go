package files

import (
	"cmp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files/match"
)

const (
	defaultLineText, maxLineText = 64 << 10, 1 << 20
	// filesPerJob spreads the cost of handing work to another goroutine.
	filesPerJob = 32
	// jobsAhead keeps the cores busy while one job has a slow file.
	jobsAhead = 48
	// firstRead is all that most files need.
	firstRead  = 128 << 10
	maxWorkers = 16
)

// A scan searches files on every core and yields their rows in walk order.
type scan struct {
	*Session
	cursor   *cursor
	program  *match.Program
	reading  reading
	counting bool
	maxText  int
	workers  int
	from     abi.Place
	end      int64
	// sample is how many more lines a count returns as rows.
	sample atomic.Int64
	// spare holds the readers of segments between one and the next.
	spare sync.Pool
}

// A job is some files, in order, with what the walk skipped on the way to them.
type job struct {
	entries []Entry
	first   piece
	out     *part
}

var entryLists = sync.Pool{New: func() any { return new([filesPerJob]Entry) }}

// Scan starts or continues a scan.
func (s *Session) Scan(r abi.ScanRequest) (batch abi.Batch, err error) {
	if r.Cursor != 0 {
		return s.batch(r.Cursor, true)
	}
	if r.MaxText < 0 || r.MaxText > maxLineText {
		return batch, abi.Errorf(abi.Invalid, "a scan returns at most %d bytes of a line", maxLineText)
	}
	if min(r.From.Offset, r.End) < 0 || max(r.From.Offset, r.End) > abi.MaxOffset {
		return batch, abi.Errorf(abi.Invalid, "a scan starts and ends at offsets that a file can have")
	}
	w, table, err := newWalk(r.Selection, r.Body)
	if err != nil {
		return batch, err
	}
	sc := &scan{counting: r.Count, maxText: cmp.Or(r.MaxText, defaultLineText)}
	sc.from, sc.end = r.From, cmp.Or(r.End, abi.MaxOffset)
	sc.sample.Store(r.Sample)
	if sc.reading, err = newReading(r.Encoding, !r.BeyondASCII); err != nil {
		return batch, err
	}
	if sc.program, err = match.Compile(table, r.Hints); err != nil {
		return batch, err
	}
	// A worker has a reader for its files, and up to two for segments of large ones. The
	// readers get a quarter of the memory that is left, and the tables twice their size.
	workerBytes := 3 * readerBytes(sc.maxText)
	sc.workers = max(min(runtime.GOMAXPROCS(0), maxWorkers, s.options.Memory.Left()/4/workerBytes), 1)
	holds := sc.workers*workerBytes + partPieces*(pieceBytes+sc.maxText) + 2*len(r.Body)
	handle, c, err := s.newCursor(r.Want, holds)
	if err != nil {
		return batch, err
	}
	c.lines, c.ranged = true, r.End != 0
	sc.cursor, sc.Session = c, c.session
	go sc.walk(r.Path, w)
	return s.batch(handle, true)
}

// walk hands out the files under path as jobs.
func (sc *scan) walk(path string, w *Walk) {
	parts := sc.cursor.parts
	defer close(parts)
	jobs := make(chan *job, cap(parts))
	defer close(jobs)
	next, workers := new(job), 0
	flush := func() bool {
		j := next
		next, j.out = new(job), newPart()
		j.first.coverage, w.Coverage = w.Coverage, abi.Coverage{}
		if workers < sc.workers {
			workers++
			go sc.work(jobs)
		}
		// Workers take every job, even after the end, to release its folders.
		sent := send(sc.ctx, parts, j.out)
		jobs <- j
		return sent
	}
	w.pause = func() bool { return len(next.entries) == 0 || flush() }
	var named error
	seeking := sc.from.Path != ""
	w.Visit = func(e *Entry) bool {
		if seeking {
			// An earlier scan has reported all up to here.
			w.Coverage = abi.Coverage{}
			seeking = e.Path != sc.from.Path
			e.Prune = seeking && !strings.HasPrefix(sc.from.Path, e.Path+"/")
		}
		if seeking || e.Kind == abi.Folder {
			return true
		}
		if w.single && (e.Withheld || e.Kind != abi.File) {
			_, err := e.Open()
			named = sc.refuse(e.Path, err, "")
			return false
		}
		e.dir.retain()
		if next.entries == nil {
			next.entries = entryLists.Get().(*[filesPerJob]Entry)[:0]
		}
		next.entries = append(next.entries, *e)
		return len(next.entries) < filesPerJob || flush()
	}
	err := sc.Walk(path, w)
	if seeking && !w.Coverage.TimedOut {
		named = abi.Errorf(abi.NotFound, "cannot resume at %s, which is not among the files to search", sc.from.Path)
	}
	next.first.err = cmp.Or(err, named)
	flush()
}

func (sc *scan) work(jobs <-chan *job) {
	r := sc.newReader()
	defer r.close()
	for j := range jobs {
		r.piece, r.passed = j.first, abi.Place{}
		r.emit = func(p piece) { sc.cursor.put(j.out, p) }
		for i := range j.entries {
			e := &j.entries[i]
			if sc.late() == nil {
				r.entry(e, j.out)
			} else if !r.coverage.TimedOut {
				r.coverage.TimedOut, r.coverage.Reached = true, e.Path
			}
			e.dir.release()
		}
		if j.entries != nil {
			entryLists.Put((*[filesPerJob]Entry)(j.entries[:filesPerJob]))
		}
		r.flush()
		close(j.out.pieces)
	}
}

// entry scans what is left to do of one entry of a part.
func (r *reader) entry(e *Entry, out *part) {
	r.passed = abi.Place{Path: e.Path}
	if e.Path == r.from.Path {
		r.passed.Offset = r.from.Offset
	}
	if r.passed.Offset < r.end {
		r.file(e, r.passed.Offset, out)
	}
	if !r.coverage.TimedOut {
		r.passed.Offset = r.end
	}
}

// file scans the lines of an entry that start at `from` or later.
func (r *reader) file(e *Entry, from int64, out *part) {
	f, err := e.Open()
	if err != nil {
		r.coverage.Add(e.Skipped(err))
		return
	}
	defer f.Close()
	if f.Size > firstRead {
		f.watch()
	}
	n, _ := f.ReadAt(r.buffer[:firstRead], 0) // the read that follows meets the error again
	t := r.newText(f, r.buffer[:n], r.reading)
	if t.binary {
		r.coverage.Add(t.skipped())
		return
	}
	r.coverage.Files++
	r.coverage.Reached = f.Path
	if t.decoded != nil || t.skip != 0 || from != 0 {
		n = 0
	}
	r.named = false
	if t.decoded == nil && f.Size > segmentBytes {
		err = r.segments(t, from, out)
	} else {
		err = r.lines(t, n, from, r.end)
	}
	if err == nil && f.Size > firstRead {
		_, err = f.verify()
	}
	r.coverage.Add(abi.Coverage{Misread: t.misread()})
	switch {
	case err == nil:
	case classify(err).code == abi.Timeout:
		r.coverage.TimedOut = true
	default:
		r.coverage.Add(problem(f.Path, err))
	}
}

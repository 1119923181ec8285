package files

import (
	"fmt"

	"cordon/hostfuncs/abi"
)

// segmentBytes is the unit in which cores share one large file.
const segmentBytes = 2 << 20

// A segment is the lines that start in one stretch of a file. It numbers them from its own start.
type segment struct {
	pieces chan piece
	// lines and err are set before pieces is closed.
	lines int64
	err   error
}

// segments scans a large file from `next` on, in order, with a file row before each segment's
// rows that gives their base. It takes every core only while the guest is
// waiting for this file, so that the files behind it hold little.
func (r *reader) segments(t *text, next int64, out *part) error {
	var running []*segment
	var base int64
	end := min(t.Size, r.end)
	var err error
	for len(running) > 0 || next < end && err == nil {
		width := 1
		select {
		case <-out.reached:
			width += r.workers
		default:
		}
		for ; len(running) < width && next < end && err == nil; next += segmentBytes {
			running = append(running, r.startSegment(t, next))
		}
		head := running[0]
		running = running[1:]
		// A count of lines needs no base, so its file is named once.
		r.named = r.named && r.counting
		for p := range head.pieces {
			if err != nil {
				continue // they read from a file that the caller closes, so each must end first
			}
			if len(p.rows) > 0 && !r.named {
				r.name(t, base)
			}
			r.passed.Offset, r.passed.Lines = p.coverage.Passed.Offset, base+p.coverage.Passed.Lines
			if len(r.rows) == 0 {
				r.rows = p.rows
			} else {
				r.rows = append(r.rows, p.rows...)
			}
			r.count += p.count
			r.coverage.Bytes += p.coverage.Bytes
			r.coverage.Reached = fmt.Sprintf("%s byte %d", t.Path, r.passed.Offset)
			r.flushInside(t)
		}
		base += head.lines
		if err == nil {
			err = head.err
		}
	}
	return err
}

func (sc *scan) startSegment(t *text, from int64) *segment {
	s := &segment{pieces: make(chan piece, piecesAhead)}
	go func() {
		defer close(s.pieces)
		r, reused := sc.spare.Get().(*reader)
		if !reused {
			r = sc.newReader()
		}
		defer sc.spare.Put(r)
		r.named, r.passed = true, abi.Place{Offset: from}
		r.emit = func(p piece) { s.pieces <- p }
		s.err = r.lines(t, 0, from, min(from+segmentBytes, sc.end))
		s.lines = r.line
		r.flush()
	}()
	return s
}

package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files/match"
)

var newline = []byte{'\n'}

// A reader turns text into rows for one goroutine, through one buffer.
type reader struct {
	*scan
	finder *match.Finder
	pooled *[bufferBytes]byte
	buffer []byte

	piece
	// emit takes full pieces.
	emit func(piece)
	// named is set once the current file has its file row.
	named bool
	// line is the number of the last line passed, and sure counts matches.
	line, sure int64
	// passed is where the rows so far end.
	passed abi.Place
}

const (
	// blockBytes is how much text is matched at once, which bounds the list of its matches.
	blockBytes = 16 << 10
	// piecesAhead is how many pieces a segment may hold before it waits.
	piecesAhead = 3
)

// readerBytes is the most that a reader holds: its buffer, a block's matches, and its pieces.
func readerBytes(maxText int) int {
	const matchBytes = 24
	return max(bufferBytes, 2*maxText) + matchBytes*blockBytes + (piecesAhead+1)*(pieceBytes+maxText)
}

func (sc *scan) newReader() *reader {
	r := &reader{scan: sc, finder: sc.program.NewFinder(), pooled: buffers.Get().(*[bufferBytes]byte)}
	if r.buffer = r.pooled[:]; 2*sc.maxText > len(r.buffer) {
		r.buffer = make([]byte, 2*sc.maxText)
	}
	return r
}

func (r *reader) close() { buffers.Put(r.pooled) }

func (r *reader) flush() {
	r.coverage.Passed = r.passed
	r.emit(r.piece)
	r.piece = piece{}
}

// flushInside is flush before the end of a text. It may be the last that the guest hears of that text.
func (r *reader) flushInside(t *text) {
	r.coverage.Add(abi.Coverage{Misread: t.misread()})
	r.flush()
}

func (r *reader) name(t *text, base int64) {
	r.rows, r.named = abi.AppendHit(r.rows, abi.Hit{Kind: abi.HitFile, Line: base, Text: []byte(t.Path)}), true
}

func (r *reader) row(t *text, hit abi.Hit) {
	if !r.named {
		r.name(t, 0)
	}
	r.rows = abi.AppendHit(r.rows, hit)
	r.count++
}

func (r *reader) add(t *text, hit abi.Hit) {
	r.pass(t, hit.Offset+1)
	r.row(t, hit)
	if len(r.rows) >= pieceBytes {
		r.flushInside(t)
		// More is likely to follow, and growing to this size would copy it three times.
		r.rows = rowBuffers.Get().(*[rowsBytes]byte)[:0]
	}
}

// lines scans the lines that start in [from, limit), and leaves their number in r.line.
// The buffer already holds the first `have` bytes.
func (r *reader) lines(t *text, have int, from, limit int64) error {
	r.line, r.sure = 0, 0
	// offset is where in the text the buffer starts.
	offset, err := r.firstLine(t, from, limit)
	for offset < limit && err == nil {
		// A last line without an ending gets one, so one byte stays free.
		room := r.buffer[have : len(r.buffer)-1]
		if past := offset + int64(have) - limit; past > -int64(len(room)) {
			room = room[:min(int64(len(room)), max(-past, past)+4096)]
		}
		var n int
		if err = r.late(); err == nil {
			n, err = t.ReadAt(room, offset+int64(have))
		}
		have += n
		text := r.buffer[:have]
		if err != nil && have > 0 && text[have-1] != '\n' && (errors.Is(err, io.EOF) || errors.Is(err, t.end)) {
			text = append(text, '\n')
		}
		end := bytes.LastIndexByte(text, '\n') + 1
		if last := limit - offset - 1; last < int64(end) {
			end = int(last) + bytes.IndexByte(text[last:], '\n') + 1
		}
		for start := 0; start < end; {
			stop := min(start+blockBytes, end) - 1
			stop += bytes.IndexByte(text[stop:], '\n') + 1
			r.block(t, text[start:stop], offset+int64(start))
			start = stop
		}
		passed := int64(min(end, have))
		r.options.Progress.Add(passed)
		if have = copy(r.buffer, r.buffer[passed:have]); have == len(r.buffer)-1 && err == nil {
			passed, err = r.longLine(t, offset)
			have = 0
		}
		offset += passed
		r.coverage.Bytes += passed
		r.pass(t, offset)
		if r.coverage.Bytes > segmentBytes {
			r.coverage.Reached = fmt.Sprintf("%s byte %d", t.Path, offset)
			r.flushInside(t)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// pass notes that the lines which start before offset are done, and reports those that were only counted.
func (r *reader) pass(t *text, offset int64) {
	r.passed.Offset, r.passed.Lines = offset, r.line
	if r.sure > 0 {
		r.row(t, abi.Hit{Kind: abi.HitCount, Line: r.sure})
		r.sure = 0
	}
}

// onlyCounts reports whether the next line that surely matches needs no row.
func (sc *scan) onlyCounts() bool {
	return sc.counting && (sc.sample.Load() <= 0 || sc.sample.Add(-1) < 0)
}

// firstLine returns where the first line from `from` on starts, or at least limit.
func (r *reader) firstLine(t *text, from, limit int64) (int64, error) {
	if from == 0 {
		return 0, nil
	}
	for at, size := from-1, 1024; at < limit; at, size = at+int64(size), min(4*size, len(r.buffer)) {
		n, err := t.ReadAt(r.buffer[:size], at)
		if i := bytes.IndexByte(r.buffer[:n], '\n'); i >= 0 {
			return at + int64(i) + 1, nil
		}
		if err != nil {
			return at, err
		}
	}
	return limit, nil
}

// block scans whole lines.
func (r *reader) block(t *text, text []byte, offset int64) {
	counted := 0
	for _, found := range r.finder.Find(text) {
		if found.Sure && r.onlyCounts() {
			r.sure++
			continue
		}
		start := counted + bytes.LastIndexByte(text[counted:found.At], '\n') + 1
		r.line += int64(bytes.Count(text[counted:start], newline)) + 1
		counted = int(found.End) + 1
		line := bytes.TrimRight(text[start:found.End], "\r")
		hit := r.hit(found.Sure, line, int(found.At)-start)
		hit.Offset, hit.Length = offset+int64(start), int64(len(line))
		r.add(t, hit)
	}
	if !r.counting {
		r.line += int64(bytes.Count(text[counted:], newline))
	}
}

// hit starts a row with the part of text around the position of the verdict.
func (r *reader) hit(sure bool, text []byte, at int) abi.Hit {
	skip := max(min(at-r.maxText/2, len(text)-r.maxText), 0)
	hit := abi.Hit{Kind: abi.HitMaybe, Line: r.line, Skipped: int64(skip), Text: text[skip:min(len(text), skip+r.maxText)]}
	if sure {
		hit.Kind = abi.HitSure
	}
	return hit
}

// longLine streams a line that does not fit the buffer, and returns its size.
func (r *reader) longLine(t *text, offset int64) (size int64, err error) {
	var walk match.Walk
	var at, length int64
	for ended := false; !ended; {
		if err = r.late(); err != nil {
			return 0, err
		}
		var n int
		n, err = t.ReadAt(r.buffer, offset+size)
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, t.end) {
			return 0, err
		}
		text, _, cut := bytes.Cut(r.buffer[:n], newline)
		if kept := len(bytes.TrimRight(text, "\r")); kept > 0 {
			length = size + int64(kept)
		}
		at += int64(r.program.Feed(&walk, text))
		r.options.Progress.Add(int64(len(text)))
		size, ended = size+int64(len(text)), cut || err != nil
		if cut {
			size, err = size+1, nil
		}
	}
	r.line++
	r.program.Feed(&walk, newline)
	switch verdict, fallen := walk.Verdict(); {
	case !fallen || verdict == abi.NoMatch:
	case verdict == abi.Match && r.onlyCounts():
		r.sure++
	default:
		skip := max(min(at-int64(r.maxText/2), length-int64(r.maxText)), 0)
		n, _ := t.ReadAt(r.buffer[:min(int64(r.maxText), length-skip)], offset+skip) // it was read a moment ago
		hit := r.hit(verdict == abi.Match, r.buffer[:n], 0)
		hit.Offset, hit.Length, hit.Skipped = offset, length, skip
		r.add(t, hit)
	}
	return size, err
}

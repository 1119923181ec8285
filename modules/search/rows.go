package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"cordon/modules/sdk"
	"cordon/modules/sdk/scan"
)

const (
	maxContext = 10
	// rowBytes is how much of a line a row shows.
	rowBytes = 300
	// fetchBytes is how much of a line is fetched to find the match in.
	fetchBytes = 4 << 10
)

// A row is one line of a page.
type row struct {
	path   string
	number int64
	text   string
	// match tells a matching line from context.
	match bool
}

func (r row) size() int { return len(r.path) + len(r.text) + len(":1234567: \n") }

// A pager fills one page with matching lines and their context.
type pager struct {
	*query
	rows []row
	room int
	// file is kept open for context, so that gzip is unpacked only once.
	file *sdk.File
}

func (q *query) rows() (sdk.Text, error) {
	most := sdk.Limits().MaxSearchMatches
	if q.MaxMatches > 0 {
		most = min(most, q.MaxMatches)
	}
	q.Context = min(max(q.Context, 0), maxContext)
	p := pager{query: q, room: sdk.Limits().ResultBytes - sdk.ClosingRoom()}
	q.options.MaxText, q.options.Want = fetchBytes, q.Offset+min(most, p.room/64)+1
	seen, shown, more := 0, 0, false
	coverage, err := q.patterns.Lines(q.options, func(l *scan.Line) bool {
		if seen++; seen <= q.Offset {
			return true
		}
		if more = shown == most || !p.add(l); !more {
			shown++
		}
		return !more
	})
	if err != nil {
		return nil, err
	}
	var out []byte
	for _, r := range p.rows {
		format := "%s-%d- %s\n"
		if r.match {
			format = "%s:%d: %s\n"
		}
		out = fmt.Appendf(out, format, r.path, r.number, r.text)
	}
	var lead string
	switch span := fmt.Sprintf("matches %d-%d", q.Offset+1, q.Offset+shown); {
	case more:
		lead = fmt.Sprintf("%s, total unknown (count_only or group_by gives it); next page: offset=%d", span, q.Offset+shown)
		// The scan has read ahead, but this page does not depend on how far.
		coverage.TimedOut = false
	case coverage.TimedOut && shown > 0:
		lead = span + ", total unknown"
	case coverage.TimedOut:
		lead = "no match in the part searched"
	case shown > 0:
		lead = fmt.Sprintf("%s of %d", span, seen)
	default:
		lead = "no matches"
	}
	covered := q.covered(coverage, seen > 0)
	if err := q.result.CheckOffset(seen, "matching line"); err != nil && !coverage.TimedOut {
		return nil, err
	}
	return append(out, q.result.Closing(more, lead, covered)...), nil
}

// add puts a line on the page, unless it does not fit. The first always fits.
func (p *pager) add(l *scan.Line) bool {
	group := []row{{l.Path, l.Number, p.around(l), true}}
	if p.Context > 0 {
		group = p.surround(l, group[0])
	}
	// Context of the last match gives way to this one's lines.
	keep, room := len(p.rows), p.room
	for len(group) > 0 && keep > 0 && p.rows[keep-1].path == l.Path && p.rows[keep-1].number >= group[0].number {
		if last := p.rows[keep-1]; last.match {
			group = group[1:]
		} else {
			keep, room = keep-1, room+last.size()
		}
	}
	for _, r := range group {
		room -= r.size()
	}
	if room < 0 && len(p.rows) > 0 {
		return false
	}
	// Alone on the page, a match loses its farthest context until it fits.
	for room < 0 && len(group) > 1 {
		if first, last := group[0], group[len(group)-1]; l.Number-first.number > last.number-l.Number {
			group, room = group[1:], room+first.size()
		} else {
			group, room = group[:len(group)-1], room+last.size()
		}
	}
	p.rows, p.room = append(p.rows[:keep], group...), room
	return true
}

// around returns the line, or the part of a long one around the match.
func (p *pager) around(l *scan.Line) string {
	at := 0
	if len(l.Text) > rowBytes {
		at = p.patterns.Core(0, l.Text)
	}
	// What was fetched of a longer line is centred on where the match was decided.
	if at < 0 || l.Skipped > 0 && at < rowBytes {
		at = len(l.Text) / 2
	}
	return excerpt(l.Text, at, rowBytes)
}

// excerpt is sdk.Excerpt for a file's bytes.
func excerpt(text []byte, around, size int) string {
	return string(sdk.Readable([]byte(sdk.Excerpt(string(text), around, size))))
}

// surround returns a match with its context. Context is an extra: where it
// cannot be read, or lies beyond a very long line, the match stands alone.
func (p *pager) surround(l *scan.Line, match row) (group []row) {
	if p.file == nil || p.file.Path != l.Path {
		if p.file != nil {
			_ = p.file.Close()
		}
		if p.file, _ = sdk.OpenText(l.Path); p.file == nil {
			return []row{match}
		}
	}
	window := int64(p.Context) * fetchBytes
	read := func(from, to int64) (lines [][]byte) {
		text := make([]byte, to-from)
		n, err := p.file.ReadAt(text, from)
		if text = text[:n]; errors.Is(err, io.EOF) {
			text = bytes.TrimSuffix(text, []byte{'\n'})
		}
		return bytes.Split(text, []byte{'\n'})
	}
	context := func(number int64, text []byte, cut bool) row {
		if cut {
			text = append([]byte("…"), text...)
		}
		return row{l.Path, number, excerpt(bytes.TrimSuffix(text, []byte{'\r'}), 0, rowBytes), false}
	}
	from := max(l.Offset-window, 0)
	before := read(from, l.Offset)
	before = before[:len(before)-1]
	for i := max(len(before)-p.Context, 0); i < len(before); i++ {
		group = append(group, context(l.Number-int64(len(before)-i), before[i], i == 0 && from > 0))
	}
	group = append(group, match)
	after := read(l.Offset+l.Length, l.Offset+l.Length+window)[1:]
	for i, text := range after[:min(len(after), p.Context)] {
		group = append(group, context(l.Number+int64(i)+1, text, false))
	}
	return group
}

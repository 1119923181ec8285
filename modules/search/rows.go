package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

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
	// room is in bytes, and most in matches.
	room, most int
	// seen counts the matches' rows from the first page on, and shown those on this one.
	seen, shown int
	// context is the current line with the lines around it, once they have been read.
	context []row
	// file is kept open for context, so that gzip is unpacked only once.
	file *sdk.File
}

func (q *query) rows() (sdk.Text, error) {
	most := sdk.Limits().MaxSearchMatches
	if q.MaxMatches > 0 {
		most = min(most, q.MaxMatches)
	}
	q.Context = min(max(q.Context, 0), maxContext)
	p := pager{query: q, most: most, room: sdk.Limits().ResultBytes - sdk.ClosingRoom()}
	q.options.MaxText, q.options.Want = fetchBytes, q.Offset+min(most, p.room/64)+1
	err := q.sweep.RunWhole(func() error {
		return q.scanOn(func(o scan.Options) (sdk.Coverage, error) { return q.patterns.Lines(o, p.line) })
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
	covered := q.finish(p.seen > 0)
	if err := q.result.CheckOffset(p.seen, "matching line"); err != nil && !q.stopped() {
		return nil, err
	}
	return append(out, q.result.Closing(p.pageIsFull, p.lead(), covered)...), nil
}

// lead says which of the matches the page has.
func (p *pager) lead() string {
	switch span := fmt.Sprintf("matches %d-%d", p.Offset+1, p.Offset+p.shown); {
	case p.pageIsFull:
		return fmt.Sprintf("%s, total unknown (count_only or group_by gives it); next page: offset=%d",
			span, p.Offset+p.shown)
	case p.stopped() && p.shown > 0:
		return span + ", total unknown"
	case p.shown > 0:
		return fmt.Sprintf("%s of %d", span, p.seen)
	case p.isPartial():
		return "no match in the part searched"
	}
	return "no matches"
}

// line gives a short line one row, and a long one a row for each match that no earlier row shows.
func (p *pager) line(l *scan.Line) bool {
	p.context = nil
	if l.Length <= rowBytes {
		return p.offer(l, l.Text, 0)
	}
	// shownTo is where the last row's excerpt ends.
	shownTo := 0
	more := p.eachMatch(l, func(groups []int) (bool, error) {
		start, end := groups[0], groups[1]
		if shownTo > 0 && end <= shownTo {
			return true, nil
		}
		if shownTo == 0 && end-start > rowBytes/2 && p.startOf(l) == 0 {
			// What matters in a long match may be anywhere in it.
			shownTo = end
			return p.offer(l, l.Text, p.centre(l)), nil
		}
		// The excerpt marks each cut, as it has more than a row's worth on both sides.
		from := max(start-rowBytes, 0)
		text, err := p.matcher.Text(from, min(start+rowBytes+1, int(l.Length)))
		if err != nil {
			return false, err
		}
		shownTo = from + excerptEnd(len(text), start-from)
		return p.offer(l, text, start-from), nil
	})
	if p.cutShort != nil && shownTo == 0 && p.startOf(l) == 0 {
		// Time ran out on the way to the first match, around which the scan has fetched some text.
		p.offer(l, l.Text, p.centre(l))
	}
	return more
}

// excerptEnd returns how far, at least, a row's excerpt around a place reaches in a text of some length.
func excerptEnd(length, around int) int {
	const marks = 2*len("…") + utf8.UTFMax
	switch {
	case around <= rowBytes/2:
		return rowBytes - marks
	case around+rowBytes*2/3-len("…") >= length:
		return length
	}
	return around + rowBytes*2/3 - marks
}

// offer takes the next row, which shows text around a place. It reports whether the page wants more.
func (p *pager) offer(l *scan.Line, text []byte, around int) bool {
	p.seen++
	if p.seen <= p.Offset {
		return true
	}
	p.pageIsFull = p.shown == p.most || !p.add(l, excerpt(text, around, rowBytes))
	if !p.pageIsFull {
		p.shown++
	}
	return !p.pageIsFull
}

// add puts a match on the page, unless it does not fit. The first always fits.
func (p *pager) add(l *scan.Line, text string) bool {
	group := []row{{l.Path, l.Number, text, true}}
	if p.Context > 0 && p.context == nil {
		p.context = p.surround(l, group[0])
	}
	if p.context != nil {
		group = slices.Clone(p.context)
		group[slices.IndexFunc(group, func(r row) bool { return r.match })].text = text
	}
	// Context of the last match gives way to this one's lines.
	keep, room := len(p.rows), p.room
	for len(group) > 0 && keep > 0 && p.rows[keep-1].path == l.Path && p.rows[keep-1].number >= group[0].number {
		last := p.rows[keep-1]
		if last.match && group[0].match {
			break // an earlier match on the same line
		}
		if last.match {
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

// centre returns where the core of the first match is, in what was fetched of a long line.
func (p *pager) centre(l *scan.Line) int {
	at := p.patterns.Core(0, l.Text)
	// What was fetched of a longer line is centred on where the match was decided.
	if at < 0 || l.Skipped > 0 && at < rowBytes {
		at = len(l.Text) / 2
	}
	return at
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
		return row{l.Path, number, excerpt(bytes.TrimRight(text, "\r"), 0, rowBytes), false}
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

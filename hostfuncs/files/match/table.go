// Package match runs a guest's table over text and finds the lines that it
// accepts. Table, hints and text are all hostile, so this is plain Go, with
// every index checked and work linear in the text whatever they hold.
package match

import (
	"bytes"

	"cordon/hostfuncs/abi"
)

// A cell is the start of a state's row, or a verdict with this bit set.
const verdictBit = 1 << 31

// Program is a validated table with its hints. It is safe for concurrent use.
type Program struct {
	// class has one more column than the guest's table, for '\n' alone.
	class   [256]uint16
	next    []uint32
	filters []filter
}

// Compile validates a table and its hints.
func Compile(encoded []byte, hints []abi.Hint) (*Program, error) {
	t, err := abi.ParseTable(encoded)
	if err != nil {
		return nil, err
	}
	width := t.Classes + 1
	p := &Program{next: make([]uint32, 0, len(t.Next)/t.Classes*width)}
	for b, class := range t.Class {
		p.class[b] = uint16(class)
	}
	p.class['\n'] = uint16(t.Classes)
	for rows := t.Next; len(rows) > 0; rows = rows[t.Classes:] {
		for _, to := range rows[:t.Classes] {
			if to >= abi.NoMatch {
				p.next = append(p.next, verdictBit|uint32(to))
			} else {
				p.next = append(p.next, uint32(to)*uint32(width))
			}
		}
		// A line that ends without a match leads straight into the next.
		var end uint32
		if to := rows[t.Class['\n']]; to > abi.NoMatch {
			end = verdictBit | uint32(to)
		}
		p.next = append(p.next, end)
	}
	p.filters, err = compileHints(hints)
	return p, err
}

// A Found is a line that the table accepted.
type Found struct {
	// At is where the verdict fell, and End where the line's '\n' is.
	At, End int32
	Sure    bool
}

// Walk is one line's progress through the table. The zero value is its start.
type Walk uint32

// Feed reads text until the verdict falls, and returns how much it read.
func (p *Program) Feed(w *Walk, text []byte) int {
	state, next, i := uint32(*w), p.next, 0
	for ; i < len(text) && state < verdictBit; i++ {
		state = next[state+uint32(p.class[text[i]])]
	}
	*w = Walk(state)
	return i
}

// Verdict returns the walk's verdict, if it has fallen.
func (w Walk) Verdict() (verdict uint16, fallen bool) { return uint16(w), w >= verdictBit }

// A lane walks the whole lines of text[at:end].
type lane struct {
	at, end int
	state   uint32
	found   []Found
}

// settle deals with a verdict that fell on the byte before l.at.
func (l *lane) settle(text []byte) {
	if l.state < verdictBit {
		return
	}
	at := l.at - 1
	end := at + bytes.IndexByte(text[at:], '\n')
	if verdict := uint16(l.state); verdict != abi.NoMatch {
		l.found = append(l.found, Found{int32(at), int32(end), verdict == abi.Match})
	}
	l.at, l.state = end+1, 0
}

func (p *Program) finish(l *lane, text []byte) {
	for l.at < l.end {
		l.at += p.Feed((*Walk)(&l.state), text[l.at:l.end])
		l.settle(text)
	}
}

// interleave walks four parts of text at once. One walk waits on each table
// lookup in turn; four keep the processor busy.
func (p *Program) interleave(lanes *[4]lane, text []byte, from int, found []Found) []Found {
	for i := range lanes {
		end := from + (len(text)-from)/(len(lanes)-i)
		if end > from {
			end += bytes.IndexByte(text[end-1:], '\n')
		}
		lanes[i] = lane{at: from, end: end, found: lanes[i].found[:0]}
		from = end
	}
	a, b, c, d := &lanes[0], &lanes[1], &lanes[2], &lanes[3]
	for {
		n := min(a.end-a.at, b.end-b.at, c.end-c.at, d.end-d.at)
		if n == 0 {
			break
		}
		n = p.stride(lanes, text[a.at:][:n], text[b.at:], text[c.at:], text[d.at:])
		for i := range lanes {
			if lanes[i].at += n; lanes[i].state >= verdictBit {
				lanes[i].settle(text)
			}
		}
	}
	for i := range lanes {
		p.finish(&lanes[i], text)
		found = append(found, lanes[i].found...)
	}
	return found
}

// stride advances every lane until one has a verdict, and returns how far.
func (p *Program) stride(lanes *[4]lane, a, b, c, d []byte) int {
	next, class := p.next, &p.class
	sa, sb, sc, sd := lanes[0].state, lanes[1].state, lanes[2].state, lanes[3].state
	b, c, d = b[:len(a)], c[:len(a)], d[:len(a)]
	i := 0
	for ; i < len(a) && sa|sb|sc|sd < verdictBit; i++ {
		sa = next[sa+uint32(class[a[i]])]
		sb = next[sb+uint32(class[b[i]])]
		sc = next[sc+uint32(class[c[i]])]
		sd = next[sd+uint32(class[d[i]])]
	}
	lanes[0].state, lanes[1].state, lanes[2].state, lanes[3].state = sa, sb, sc, sd
	return i
}

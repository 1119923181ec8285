package pattern

import "slices"

// A Matcher verifies patterns. It backtracks, but soon starts to remember what it has tried, so the work for one
// place is bounded by the pattern's size and reach.
type Matcher struct {
	*Tables
	// Steps is the work that it may still do. Below zero, it has given up, and its answer means nothing.
	Steps int64

	choices []choice
	tried   []uint64
	lengths []int
	starts  []int
}

// A choice is a way on that is yet to be tried: an address, and each count of characters from next to last.
type choice struct {
	address    uint32
	next, last int32
}

// Verify returns the starts and the end of the matches of a pattern whose anchor is data[at]. They are valid
// until the next call.
func (m *Matcher) Verify(p *Pattern, data []byte, at int) (starts []int, end int) {
	m.starts = m.starts[:0]
	if p.flags&flagLiteral != 0 {
		start := at - int(p.anchor)
		end = start + p.text.Len()
		if m.hasLiteral(p, data, start) && p.standsAlone(data, start, end) {
			m.starts = append(m.starts, start)
		}
		return m.starts, end
	}
	ahead := m.run(p, p.forward, cursorOf(p, data, at, 1, int(p.reach)))
	if len(ahead) == 0 {
		return nil, 0
	}
	end = at + slices.Min(ahead)
	for _, length := range m.run(p, p.backward, cursorOf(p, data, at, -1, int(p.reach))) {
		if p.standsAlone(data, at-length, end) {
			m.starts = append(m.starts, at-length)
		}
	}
	return m.starts, end
}

// MatchesAt reports whether a match of a pattern starts at data[start].
func (m *Matcher) MatchesAt(p *Pattern, data []byte, start int) bool {
	if p.flags&flagLiteral != 0 {
		return m.hasLiteral(p, data, start) && p.standsAlone(data, start, start+p.text.Len())
	}
	reach := int(p.reach)
	if p.whole != p.forward {
		reach *= 2
	}
	lengths := m.run(p, p.whole, cursorOf(p, data, start, 1, reach))
	return len(lengths) > 0 && p.standsAlone(data, start, start+lengths[0])
}

// Search reports whether a pattern from AddOperand matches anywhere in a text.
func (m *Matcher) Search(p *Pattern, text []byte) bool {
	for start := 0; start < max(len(text), 1) && m.Steps >= 0; start++ {
		if m.MatchesAt(p, text, start) {
			return true
		}
	}
	return false
}

func (m *Matcher) hasLiteral(p *Pattern, data []byte, start int) bool {
	text := Of(m.Text, p.text)
	if start < 0 || start+len(text) > len(data) {
		return false
	}
	data = data[start:][:len(text)]
	var key byte
	if p.flags&flagXOR != 0 {
		key = data[0] ^ text[0]
	}
	i := 0
	for ; i < len(text); i++ {
		difference := data[i] ^ text[i]
		if difference != key && (difference != 0x20 || p.flags&flagNoCase == 0 || !isLetter(text[i])) {
			break
		}
	}
	m.Steps -= int64(1 + i/4)
	return i == len(text) && key >= p.xorMin && key <= p.xorMax
}

// standsAlone applies the modifier fullword, if the pattern has it.
func (p *Pattern) standsAlone(data []byte, start, end int) bool {
	if p.flags&flagFullWord == 0 {
		return true
	}
	c := cursor{data: data, width: p.width()}
	before, after := c.charAt(start-c.width), c.charAt(end)
	return !isLetter(before) && !isDigit(before) && !isLetter(after) && !isDigit(after)
}

func (p *Pattern) width() int {
	if p.flags&flagWide != 0 {
		return 2
	}
	return 1
}

// A cursor reads characters away from an origin, in either direction.
type cursor struct {
	data   []byte
	origin int
	// first is the offset of the first character, and stride the distance to each next one.
	first, stride int
	width         int
	// available counts the characters that may be read.
	available int
}

func cursorOf(p *Pattern, data []byte, origin, direction, reach int) cursor {
	width := p.width()
	c := cursor{data: data, origin: origin, first: origin, stride: direction * width, width: width}
	room := len(data) - origin
	if direction < 0 {
		c.first, room = origin-width, origin
	}
	c.available = min(room, reach) >> (width - 1)
	return c
}

// charAt returns the character at an offset, or zero if there is none.
func (c *cursor) charAt(offset int) byte {
	if offset < 0 || offset+c.width > len(c.data) || c.width == 2 && c.data[offset+1] != 0 {
		return 0
	}
	return c.data[offset]
}

// fits counts the pairs of a value and a mask that fit, after n characters.
func (c *cursor) fits(n int, pairs []byte) (count int) {
	most := min(len(pairs)/2, c.available-n)
	for at := c.first + n*c.stride; count < most; at += c.stride {
		if c.data[at]&pairs[2*count+1] != pairs[2*count] || c.width == 2 && c.data[at+1] != 0 {
			break
		}
		count++
	}
	return count
}

// runOf counts the characters of a class that follow n others, up to most, and says how many it had to read.
func (c *cursor) runOf(n int, class *Class, most int) (count, read int) {
	most = min(most, c.available-n)
	if c.width == 1 && class[0]&class[1]&class[2]&class[3] == 1<<64-1 {
		return most, 0
	}
	for at := c.first + n*c.stride; count < most; at += c.stride {
		if !class.has(c.data[at]) || c.width == 2 && c.data[at+1] != 0 {
			break
		}
		count++
	}
	return count, count
}

// holds tests an assertion after n characters.
func (c *cursor) holds(assertion opcode, n int) bool {
	at := c.origin + n*c.stride
	switch assertion {
	case opBegin:
		return at == 0
	case opEnd:
		return at == len(c.data)
	}
	isWord := func(b byte) bool { return isLetter(b) || isDigit(b) || b == '_' }
	isBoundary := isWord(c.charAt(at-c.width)) != isWord(c.charAt(at))
	return isBoundary == (assertion == opBoundary)
}

// patience is how many steps a run takes before it pays for a table of what it has tried.
const patience = 2048

// run returns the length in bytes of a program's preferred match. Going backwards, or for a pattern whose shortest
// match counts, it returns those of all its matches.
func (m *Matcher) run(p *Pattern, address uint32, c cursor) []int {
	m.lengths, m.tried = m.lengths[:0], m.tried[:0]
	m.choices = append(m.choices[:0], choice{address: address})
	rememberFrom := m.Steps - patience
	for len(m.choices) > 0 && m.Steps >= 0 {
		if m.Steps < rememberFrom && len(m.tried) == 0 {
			words := int(p.slots)*(c.available+1)/64 + 1
			m.tried = slices.Grow(m.tried, words)[:words]
			clear(m.tried)
			m.Steps -= int64(words / 8)
		}
		address, n := m.nextChoice()
		n, matched := m.follow(address, n, &c)
		if !matched {
			continue
		}
		m.lengths = append(m.lengths, n*c.width)
		if c.stride > 0 && !p.Shortest() {
			break
		}
	}
	return m.lengths
}

func (m *Matcher) nextChoice() (address uint32, n int) {
	top := &m.choices[len(m.choices)-1]
	address, n = top.address, int(top.next)
	switch {
	case top.next < top.last:
		top.next++
	case top.next > top.last:
		top.next--
	default:
		m.choices = m.choices[:len(m.choices)-1]
	}
	return address, n
}

// resumed is added to the address of a repeat, in a choice that goes on after it.
const resumed = 1 << 31

// follow runs a program from an address, after n characters, until it matches, fails or has a choice to make.
func (m *Matcher) follow(address uint32, n int, c *cursor) (end int, matched bool) {
	m.Steps--
	if address >= resumed {
		address -= resumed
		if m.triedBefore(m.Code[address].slot, n, c) {
			return 0, false
		}
		address++
	}
	for ; ; address++ {
		m.Steps--
		switch in := &m.Code[address]; in.op {
		case opMatch:
			return n, true
		case opBytes:
			count := c.fits(n, m.Text[in.operand:][:2*in.a])
			m.Steps -= int64(count / 2)
			if count < int(in.a) {
				return 0, false
			}
			n += count
		case opRepeat:
			count, read := c.runOf(n, &m.Classes[in.operand], int(in.b))
			m.Steps -= int64(read / 2)
			if count < int(in.a) {
				return 0, false
			}
			if in.a == in.b {
				n += count
				continue
			}
			ways := choice{address + resumed, int32(n + count), int32(n + int(in.a))}
			if in.lazy {
				ways.next, ways.last = ways.last, ways.next
			}
			m.choices = append(m.choices, ways)
			return 0, false
		case opBranch:
			if !m.triedBefore(in.slot, n, c) {
				m.choices = append(m.choices, choice{in.b, int32(n), int32(n)}, choice{in.a, int32(n), int32(n)})
			}
			return 0, false
		case opJump:
			address = in.a - 1
		default:
			if !c.holds(in.op, n) {
				return 0, false
			}
		}
	}
}

// triedBefore notes that a slot is tried after n characters, and reports whether it was already.
func (m *Matcher) triedBefore(slot uint16, n int, c *cursor) bool {
	if len(m.tried) == 0 {
		return false
	}
	bit := uint(int(slot)*(c.available+1) + n)
	before := m.tried[bit/64]>>(bit%64)&1 != 0
	m.tried[bit/64] |= 1 << (bit % 64)
	return before
}

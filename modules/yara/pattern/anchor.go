package pattern

import (
	"encoding/binary"
	"math"
	"slices"
)

const (
	atomBytes = 4
	// A pattern is weak if its anchor takes more atoms than maxAtoms, or is expected at over maxRate of all positions.
	maxAtoms = 512
	maxRate  = 1e-3
	// atomCost is the rate that one more atom is worth, since each fills the filter a little.
	atomCost = 2e-8
	// maxColumns is how many positions of a weak pattern a Sieve tests.
	maxColumns = 8
)

// frequency estimates each byte's share of programs and text. It affects only speed.
var frequency = func() (shares [256]float64) {
	set := func(share float64, bytes string) {
		for _, b := range []byte(bytes) {
			shares[b] = share
		}
	}
	for b := range shares {
		shares[b] = 0.002
	}
	set(0.005, "ABCEFGIJKMNOPRSTUVW\x02\x03\x04\x08\x10\x18\x40\x80\xc3\xc7\xcc\xfe\"(),-/:=\n\t")
	set(0.008, "0123456789bfghkvwxy._")
	set(0.015, "cdlmpuDL$\x01\x0f\x83\x85\x8d\xc0\xe8")
	set(0.03, "aeinorst H\x89\x8b\xff")
	set(0.15, "\x00")
	return shares
}()

// rateOf estimates how often four bytes occur. Runs, and the zeros of UTF-16, are far from independent.
func rateOf(b []byte) float64 {
	rate := frequency[b[0]]
	for i := 1; i < atomBytes; i++ {
		switch {
		case b[i] == 0 && (b[i-1] == 0 || i >= 2 && b[i-2] == 0):
			rate *= 0.5
		case b[i] == b[i-1] && (i >= 2 && b[i] == b[i-2] || !isLetter(b[i])):
			rate *= 0.4
		default:
			rate *= frequency[b[i]]
		}
	}
	return rate
}

func (c Class) rate() (sum float64) {
	if c.size() > 128 {
		return 1
	}
	for b := range c.bytes() {
		sum += frequency[b]
	}
	return min(sum, 1)
}

// A quad is the bytes allowed at four positions in a row.
type quad [atomBytes]Class

func (q *quad) size() int { return q[0].size() * q[1].size() * q[2].size() * q[3].size() }

func (q *quad) rate() float64 {
	var lowest [atomBytes]byte
	others := 1.0
	for i, class := range q {
		for b := range class.bytes() {
			lowest[i] = b
			others *= class.rate() / frequency[b]
			break
		}
	}
	return min(rateOf(lowest[:])*others, 1)
}

func (b *Builder) addAtoms(q *quad, pattern int) {
	for b0 := range q[0].bytes() {
		for b1 := range q[1].bytes() {
			for b2 := range q[2].bytes() {
				for b3 := range q[3].bytes() {
					key := binary.LittleEndian.Uint32([]byte{b0, b1, b2, b3})
					b.Atoms = append(b.Atoms, Atom{key, uint32(pattern)})
				}
			}
		}
	}
}

// classAt returns the bytes that can stand for one of a literal's.
func (p *Pattern) classAt(b byte) (c Class) {
	switch {
	case p.flags&flagNoCase != 0:
		return classOf(b).folded()
	case p.flags&flagXOR != 0:
		for key := int(p.xorMin); key <= int(p.xorMax); key++ {
			c.add(b^byte(key), b^byte(key))
		}
		return c
	}
	return classOf(b)
}

// mostAtoms returns how many atoms a literal's anchor can take.
func (p *Pattern) mostAtoms() int {
	if p.flags&flagNoCase != 0 {
		return 1 << atomBytes
	}
	return int(p.xorMax-p.xorMin) + 1
}

// anchorLiteral gives a literal its columns if it is weak, and else leaves its anchor for Finish to choose.
func (b *Builder) anchorLiteral(p *Pattern, text []byte) {
	for i := 0; !p.Weak() && i+atomBytes <= len(text); i++ {
		if rateOf(text[i:]) <= maxRate {
			b.owed += p.mostAtoms()
			return
		}
	}
	if !p.Weak() && len(text) == atomBytes-1 && p.flags&flagXOR == 0 {
		q := quad{p.classAt(text[0]), p.classAt(text[1]), p.classAt(text[2]), anyByte}
		if q.size() <= maxAtoms && q.rate() <= maxRate {
			b.addAtoms(&q, len(b.Patterns))
			return
		}
	}
	columns := make([]Class, min(len(text), maxColumns))
	for i := range columns {
		columns[i] = p.classAt(text[i])
	}
	b.makeWeak(p, columns)
}

func (b *Builder) makeWeak(p *Pattern, columns []Class) {
	p.flags |= flagWeak
	p.columns.Start = uint32(len(b.Columns))
	for _, class := range columns {
		b.Columns = append(b.Columns, b.classNumber(class))
	}
	p.columns.End = uint32(len(b.Columns))
}

// addLiteralAtoms anchors each literal. Four bytes that many rules' strings have are common in files too.
func (b *Builder) addLiteralAtoms() {
	const bits = 20
	seen := make([]uint8, 1<<bits)
	counter := func(text []byte) *uint8 { return &seen[hashOf(binary.LittleEndian.Uint32(text))>>(64-bits)] }
	for i := 0; i+atomBytes <= len(b.Text); i++ {
		if count := counter(b.Text[i:]); *count < math.MaxUint8 {
			*count++
		}
	}
	for number := range b.Patterns {
		p := &b.Patterns[number]
		text := Of(b.Text, p.text)
		if p.Weak() || len(text) < atomBytes {
			continue
		}
		least := math.Inf(1)
		for i := 0; i+atomBytes <= len(text); i++ {
			count := float64(*counter(text[i:]))
			if cost := rateOf(text[i:]) * count * count; cost < least {
				least, p.anchor = cost, uint32(i)
			}
		}
		b.addAtomsOf(p, text[p.anchor:], number)
	}
}

func (b *Builder) addAtomsOf(p *Pattern, text []byte, number int) {
	if p.flags&flagXOR == 0 {
		b.addAtoms(&quad{p.classAt(text[0]), p.classAt(text[1]), p.classAt(text[2]), p.classAt(text[3])}, number)
		return
	}
	for key := uint32(p.xorMin); key <= uint32(p.xorMax); key++ {
		b.Atoms = append(b.Atoms, Atom{binary.LittleEndian.Uint32(text) ^ key*0x01010101, uint32(number)})
	}
}

const (
	// maxAnchors is how many of a pattern's first items are tried as its anchor.
	maxAnchors = 256
	// maxWalkSteps bounds the nodes that are visited to try them.
	maxWalkSteps = 20_000
)

// anchorSequence gives a pattern atoms or columns, and returns the number of the item that is its anchor.
func (b *Builder) anchorSequence(p *Pattern, items []*node) (anchor int) {
	starts := quadWalker{wide: p.flags&flagWide != 0}
	least := math.Inf(1)
	for i := 0; i < min(len(items), maxAnchors) && !p.Weak(); i++ {
		if cost := starts.cost(items[i:]); cost < least {
			least, anchor = cost, i
		}
	}
	if least <= maxRate {
		starts.steps = 0
		starts.cost(items[anchor:])
		for i := range starts.quads {
			b.addAtoms(&starts.quads[i], len(b.Patterns))
		}
		return anchor
	}
	var best []Class
	spread := spreader{wide: starts.wide}
	least, anchor = math.Inf(1), 0
	for i := range min(len(items), maxAnchors) {
		columns, rate := spread.columnsOf(items[i:]), 1.0
		for _, class := range columns {
			rate *= class.rate()
		}
		if rate < least {
			least, anchor, best = rate, i, columns
		}
	}
	b.makeWeak(p, best)
	return anchor
}

// A quadWalker lists the ways in which a sequence can start.
type quadWalker struct {
	wide  bool
	quads []quad
	// atoms counts those of quads, and steps the nodes visited.
	atoms, steps int
}

// A continuation is the nodes that are yet to match.
type continuation struct {
	items []*node
	next  *continuation
}

// cost fills in quads, and returns how often they are expected to occur, or infinity if they are too many.
func (w *quadWalker) cost(items []*node) (cost float64) {
	w.quads, w.atoms = w.quads[:0], 0
	if !w.walk(continuation{items: items}, quad{anyByte, anyByte, anyByte, anyByte}, 0) {
		return math.Inf(1)
	}
	for i := range w.quads {
		cost += w.quads[i].rate()
	}
	return cost + atomCost*float64(w.atoms)
}

// walk goes on from a quad whose first positions are filled. It reports false when it gives up.
func (w *quadWalker) walk(todo continuation, q quad, filled int) bool {
	for len(todo.items) == 0 && todo.next != nil {
		todo = *todo.next
	}
	if filled == atomBytes || len(todo.items) == 0 {
		w.quads = append(w.quads, q)
		w.atoms += q.size()
		return w.atoms <= maxAtoms
	}
	w.steps++
	if w.steps > maxWalkSteps {
		return false
	}
	n := todo.items[0]
	todo.items = todo.items[1:]
	switch n.kind {
	case nodeClass:
		q[filled] = n.class
		if w.wide {
			filled++
			q[filled] = classOf(0)
		}
		return w.walk(todo, q, filled+1)
	case nodeAssertion:
		return w.walk(todo, q, filled)
	}
	return w.enter(n, todo, q, filled)
}

func (w *quadWalker) enter(n *node, after continuation, q quad, filled int) bool {
	switch n.kind {
	case nodeSequence:
		return w.walk(continuation{n.subs, &after}, q, filled)
	case nodeChoice:
		for i := range n.subs {
			if !w.walk(continuation{n.subs[i : i+1], &after}, q, filled) {
				return false
			}
		}
		return true
	}
	if n.min == 0 && !w.walk(after, q, filled) {
		return false
	}
	return n.max == 0 || w.walk(continuation{[]*node{n.subs[0], n.after(1)}, &after}, q, filled)
}

// columnsOf returns the bytes that can stand at each of the first positions that every match of a sequence has.
func (s *spreader) columnsOf(items []*node) []Class {
	s.columns = [maxColumns]Class{}
	ends := s.spread(&node{kind: nodeSequence, subs: items}, 1)
	n := 0
	for n < maxColumns && ends>>n&1 == 0 {
		n++
	}
	if s.steps > maxWalkSteps {
		return nil
	}
	return slices.Clone(s.columns[:n])
}

// A spreader works out the columns of a weak pattern.
type spreader struct {
	columns [maxColumns]Class
	wide    bool
	steps   int
}

// spread takes the offsets at which a node can start, a bit for each, and returns those at which it can end.
func (s *spreader) spread(n *node, starts uint) (ends uint) {
	s.steps++
	starts &= 1<<maxColumns - 1
	if starts == 0 || s.steps > maxWalkSteps {
		return 0
	}
	switch n.kind {
	case nodeClass:
		ends = s.allow(n.class, starts)
		if s.wide {
			ends = s.allow(classOf(0), ends)
		}
	case nodeSequence:
		ends = starts
		for i := 0; i < len(n.subs) && ends != 0; i++ {
			ends = s.spread(n.subs[i], ends)
		}
	case nodeChoice:
		for _, sub := range n.subs {
			ends |= s.spread(sub, starts)
		}
	case nodeRepeat:
		// After this many turns, nothing new can reach a column.
		turns := min(n.max, maxColumns+1)
		for turn := range turns {
			if turn >= n.min {
				ends |= starts
			}
			starts = s.spread(n.subs[0], starts)
		}
		ends |= starts
	case nodeAssertion:
		ends = starts
	}
	return ends
}

func (s *spreader) allow(class Class, offsets uint) (next uint) {
	for i := range s.columns {
		if offsets>>i&1 != 0 {
			s.columns[i] = s.columns[i].union(class)
		}
	}
	return offsets << 1
}

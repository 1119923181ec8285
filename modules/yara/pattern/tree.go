// Package pattern compiles YARA's text strings, hex strings and regular expressions into flat tables, finds
// the places in a file where one may match, and verifies them. It trusts neither patterns nor files, but
// does trust the tables that it built.
package pattern

import (
	"iter"
	"math/bits"
)

// A Class is a set of bytes.
type Class [4]uint64

var anyByte = Class{}.inverse()

func classOf(b byte) (c Class) {
	c.add(b, b)
	return c
}

// maskedClass returns the bytes that equal value in the bits of mask.
func maskedClass(value, mask byte) (c Class) {
	if mask == 0 {
		return anyByte
	}
	for free := ^mask; ; free = (free - 1) &^ mask {
		c.add(value|free, value|free)
		if free == 0 {
			return c
		}
	}
}

func (c *Class) add(low, high byte) {
	for b := uint(low); b <= uint(high); b++ {
		c[b>>6] |= 1 << (b & 63)
	}
}

func (c *Class) has(b byte) bool { return c[b>>6]>>(b&63)&1 != 0 }

func (c Class) union(d Class) Class { return Class{c[0] | d[0], c[1] | d[1], c[2] | d[2], c[3] | d[3]} }

func (c Class) inverse() Class { return Class{^c[0], ^c[1], ^c[2], ^c[3]} }

// folded adds the other case of each ASCII letter.
func (c Class) folded() Class {
	const upper = (1<<26 - 1) << ('A' - 64)
	c[1] |= c[1]&upper<<32 | c[1]>>32&upper
	return c
}

func (c Class) size() (n int) {
	for _, word := range c {
		n += bits.OnesCount64(word)
	}
	return n
}

func (c Class) bytes() iter.Seq[byte] {
	return func(yield func(byte) bool) {
		for i, word := range c {
			for ; word != 0; word &= word - 1 {
				if !yield(byte(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// asMask returns the value and mask that maskedClass would turn into c, if there are any.
func (c Class) asMask() (value, mask byte, ok bool) {
	if c == anyByte {
		return 0, 0, true
	}
	var ones byte
	value = 0xff
	for b := range c.bytes() {
		value, ones = value&b, ones|b
	}
	free := value ^ ones
	return value, ^free, c.size() == 1<<bits.OnesCount8(free)
}

type nodeKind uint8

const (
	nodeClass nodeKind = iota
	nodeSequence
	nodeChoice
	nodeRepeat
	nodeAssertion
)

// unbounded is the maximum of a repeat that has none.
const unbounded = 1 << 30

// maxNesting bounds groups within groups.
const maxNesting = 100

// A node is a parsed hex string or regular expression, or a part of one.
type node struct {
	kind nodeKind
	// assertion is opBegin, opEnd, opBoundary or opNotBoundary.
	assertion opcode
	lazy      bool
	// dot marks a class that was written as a dot or a jump.
	dot      bool
	min, max int
	class    Class
	subs     []*node
}

// single has the node for each plain byte, which most of a hex string is.
var single = func() (nodes [256]node) {
	for b := range nodes {
		nodes[b].class = classOf(byte(b))
	}
	return nodes
}()

func repeat(sub *node, least, most int, lazy bool) *node {
	return &node{kind: nodeRepeat, subs: []*node{sub}, min: least, max: most, lazy: lazy}
}

// after returns what is left of a repeat once its operand has matched n times.
func (n *node) after(times int) *node {
	most := n.max
	if most != unbounded {
		most -= times
	}
	return repeat(n.subs[0], max(n.min-times, 0), most, n.lazy)
}

// span returns the fewest and the most characters that a node matches.
func (n *node) span() (least, most int) {
	switch n.kind {
	case nodeClass:
		return 1, 1
	case nodeSequence:
		for _, sub := range n.subs {
			subLeast, subMost := sub.span()
			least, most = min(least+subLeast, unbounded), min(most+subMost, unbounded)
		}
	case nodeChoice:
		least = unbounded
		for _, sub := range n.subs {
			subLeast, subMost := sub.span()
			least, most = min(least, subLeast), max(most, subMost)
		}
	case nodeRepeat:
		least, most = n.subs[0].span()
		return min(least*n.min, unbounded), min(most*n.max, unbounded)
	}
	return least, most
}

// flatten appends a node as a sequence. It unrolls the start of each repeat, so that an atom can lie there.
func (n *node) flatten(items []*node) []*node {
	switch {
	case n.kind == nodeSequence, n.kind == nodeChoice && len(n.subs) == 1:
		for _, sub := range n.subs {
			items = sub.flatten(items)
		}
		return items
	case n.kind == nodeRepeat && n.min > 0 && !n.subs[0].dot:
		times := 1
		if n.subs[0].kind == nodeClass {
			times = min(n.min, maxColumns)
		}
		for range times {
			items = n.subs[0].flatten(items)
		}
		if n.max > times {
			items = append(items, n.after(times))
		}
		return items
	}
	return append(items, n)
}

// isGreedy reports whether any repeat in the node prefers its longest match.
func (n *node) isGreedy() bool {
	for _, sub := range n.subs {
		if sub.isGreedy() {
			return true
		}
	}
	return n.kind == nodeRepeat && !n.lazy
}

package pattern

import (
	"errors"
	"slices"
)

// A program that is larger than these is refused. Real ones have a few hundred instructions.
const (
	maxNodes = 200_000
	maxSlots = 4096
)

var errTooComplex = errors.New("a hex string or regular expression is too large")

// An assembler writes the programs of one pattern.
type assembler struct {
	*Builder
	backward bool
	// open says that the last instruction is an opBytes that no jump leads past, so that it can grow.
	open         bool
	nodes, slots int
}

func (a *assembler) tooComplex() bool { return a.nodes > maxNodes || a.slots > maxSlots }

// label returns the address of the next instruction.
func (a *assembler) label() uint32 {
	a.open = false
	return uint32(len(a.Code))
}

func (a *assembler) emit(in Instruction) (address uint32) {
	if in.op == opBranch || in.op == opRepeat {
		in.slot = uint16(a.slots)
		a.slots++
	}
	address = a.label()
	a.Code = append(a.Code, in)
	return address
}

func (a *assembler) sequence(items []*node) {
	inOrder := slices.All(items)
	if a.backward {
		inOrder = slices.Backward(items)
	}
	for _, item := range inOrder {
		a.node(item)
	}
}

func (a *assembler) node(n *node) {
	a.nodes++
	if a.tooComplex() {
		return
	}
	switch n.kind {
	case nodeClass:
		a.class(n.class)
	case nodeSequence:
		a.sequence(n.subs)
	case nodeChoice:
		a.choice(n.subs)
	case nodeRepeat:
		a.repeat(n)
	case nodeAssertion:
		a.emit(Instruction{op: n.assertion})
	}
}

func (a *assembler) class(c Class) {
	value, mask, ok := c.asMask()
	if !ok {
		a.Code = append(a.Code, Instruction{op: opRepeat, operand: a.classNumber(c), a: 1, b: 1})
		a.open = false
		return
	}
	if !a.open {
		a.emit(Instruction{op: opBytes, operand: uint32(len(a.Text))})
		a.open = true
	}
	a.Text = append(a.Text, value, mask)
	a.Code[len(a.Code)-1].a++
}

func (a *assembler) choice(alternatives []*node) {
	var exits []uint32
	last := len(alternatives) - 1
	for _, alternative := range alternatives[:last] {
		branch := a.emit(Instruction{op: opBranch})
		a.node(alternative)
		exits = append(exits, a.emit(Instruction{op: opJump}))
		a.aim(branch, false)
	}
	a.node(alternatives[last])
	for _, exit := range exits {
		a.Code[exit].a = a.label()
	}
}

// aim makes a branch choose between what follows it and the next instruction. A lazy one prefers the latter.
func (a *assembler) aim(branch uint32, lazy bool) {
	in := &a.Code[branch]
	in.a, in.b = branch+1, a.label()
	if lazy {
		in.a, in.b = in.b, in.a
	}
}

func (a *assembler) repeat(n *node) {
	sub := n.subs[0]
	if sub.kind == nodeClass {
		class := a.classNumber(sub.class)
		a.emit(Instruction{op: opRepeat, operand: class, a: uint32(n.min), b: uint32(n.max), lazy: n.lazy})
		return
	}
	for i := 0; i < n.min && !a.tooComplex(); i++ {
		a.node(sub)
	}
	if n.max == unbounded {
		branch := a.emit(Instruction{op: opBranch})
		a.node(sub)
		a.emit(Instruction{op: opJump, a: branch})
		a.aim(branch, n.lazy)
		return
	}
	var branches []uint32
	for i := n.min; i < n.max && !a.tooComplex(); i++ {
		branches = append(branches, a.emit(Instruction{op: opBranch}))
		a.node(sub)
	}
	for _, branch := range branches {
		a.aim(branch, n.lazy)
	}
}

// assemble writes the programs of a pattern whose anchor is items[anchor].
func (b *Builder) assemble(p *Pattern, items []*node, anchor int) error {
	ahead := assembler{Builder: b}
	p.whole = ahead.label()
	ahead.sequence(items[:anchor])
	p.forward = ahead.label()
	ahead.sequence(items[anchor:])
	ahead.emit(Instruction{op: opMatch})
	if ahead.tooComplex() {
		return errTooComplex
	}
	p.slots = uint16(ahead.slots)

	behind := assembler{Builder: b, backward: true}
	p.backward = behind.label()
	behind.sequence(items[:anchor])
	behind.emit(Instruction{op: opMatch})
	return nil
}

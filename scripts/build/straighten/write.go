package straighten

import "slices"

// A writer encodes one function from its layout:
//
//	block                ;; leave this to unwind
//	  block              ;; leave this to trap
//	    SEQUENCE
//	  end
//	  unreachable
//	end
//	i32.const 1
//
// In the new code localSP holds the frame's base, which never changes. The global stack pointer is set only for
// calls and returns.
type writer struct {
	*graph
	out []byte
	// depth counts the open labels.
	depth int
	// predecessors counts the edges to each block.
	predecessors map[*block]int

	// checks is nil where no control comes.
	*checks
	// frameSize is what frameReach gave, and reaches what pointerReaches gave for the current block.
	frameSize int64
	reaches   map[*expr]int64
}

// The depths of the labels around the whole sequence.
const unwindDepth, trapDepth = 1, 2

// maxComparisons is the number of entries up to which a dispatcher compares. That takes less machine code than a
// table, which has a slot for each PC.
const maxComparisons = 32

// write returns a function's new body.
func write(g *graph) []byte {
	w := &writer{graph: g, predecessors: map[*block]int{}, checks: &checks{}, frameSize: g.frameReach()}
	for _, b := range g.reachable(always) {
		for _, s := range b.successors() {
			w.predecessors[s]++
		}
	}
	belowSP := with(opI32Const, slot)
	if g.frame > 0 { // A function that is resumed already has its frame.
		belowSP = apply(opSelect, belowSP, with(opI32Const, slot+g.frame), with(opLocalGet, localPC))
	}
	w.expr(with(opLocalSet, localSP, apply(opI32Sub, with(opGlobalGet, globalSP), belowSP)))

	w.open(opBlock)
	w.open(opBlock)
	whole := layOut(g.blocks[0], g.resumePoints(), always, 0)
	if len(whole.entries) == 0 {
		w.expr(with(opLocalGet, localPC))
		w.branch(opBrIf, trapDepth)
	} else {
		w.checkFrame() // One check then serves the entry and every resume point.
	}
	w.sequence(whole)
	w.close()
	w.emit(opUnreachable, 0)
	w.close()
	w.emit(opI32Const, 1)
	w.emit(opEnd, 0)
	return append(declare(g.locals[1:]), w.out...)
}

func (w *writer) emit(op opcode, immediate int64) { w.out = instruction{op, immediate}.appendTo(w.out) }

// open starts a block, a loop or an if, and returns the depth of its label.
func (w *writer) open(op opcode) int {
	w.emit(op, typeEmpty)
	w.depth++
	return w.depth
}

func (w *writer) close() {
	w.emit(opEnd, 0)
	w.depth--
}

// branch writes br or br_if to the label at a depth.
func (w *writer) branch(op opcode, depth int) { w.emit(op, int64(w.depth-depth)) }

// sequence opens a block for each child that is jumped to, and ends it where the child starts.
func (w *writer) sequence(r *region) {
	for _, child := range slices.Backward(r.children) {
		if child.jumpedTo {
			child.label = w.open(opBlock)
		}
	}
	if len(r.entries) > 0 {
		w.dispatcher(r)
	}
	for i, child := range r.children {
		if child.jumpedTo {
			w.close()
			child.label = 0
			w.arrive(child)
			w.join(child)
		}
		switch {
		case child.children != nil:
			w.loop(child)
		case i+1 < len(r.children):
			w.block(child.header, r.children[i+1])
		default:
			w.block(child.header, nil)
		}
	}
}

func (w *writer) loop(r *region) {
	r.label = w.open(opLoop)
	w.checks = &checks{baseSince: len(w.out)}
	w.sequence(r)
	r.label = 0
	w.close()
}

// dispatcher goes to the block whose PC is in localPC, and traps if that is neither r's header nor an entry.
func (w *writer) dispatcher(r *region) {
	isAt := func(b *block) *expr { return apply(opI32Eq, with(opLocalGet, localPC), with(opI32Const, b.pc)) }
	w.expr(isAt(r.header))
	w.branch(opBrIf, w.labelFor(r.header))
	if len(r.entries) > maxComparisons {
		w.table(r.entries)
	} else {
		for _, b := range r.entries {
			// With br_if, wazero would put this edge's moves between a call and the code after it.
			w.expr(isAt(b))
			w.open(opIf)
			w.branch(opBr, w.labelFor(b))
			w.close()
		}
		w.branch(opBr, trapDepth)
	}
	w.checks = nil
}

// table writes a br_table for entries that are in the order of their PCs.
func (w *writer) table(entries []*block) {
	first := entries[0].pc
	slots := entries[len(entries)-1].pc - first + 1
	depths := slices.Repeat([]int{trapDepth}, int(slots)+1) // The last is the default.
	for _, b := range entries {
		depths[b.pc-first] = w.labelFor(b)
	}
	w.expr(apply(opI32Sub, with(opLocalGet, localPC), with(opI32Const, first)))
	w.out = appendUnsigned(append(w.out, byte(opBrTable)), slots)
	for _, depth := range depths {
		w.out = appendUnsigned(w.out, w.depth-depth)
	}
}

// labelFor returns the depth of the innermost open label that leads to b, and notes that control goes there.
func (w *writer) labelFor(b *block) int {
	r := b.region
	for r.label == 0 {
		r = r.parent
	}
	w.arrive(r)
	return r.label
}

// announce sets localPC, if the way to b leads through a dispatcher. The way starts at an open label, or runs on
// into the following region.
func (w *writer) announce(b *block, following *region) {
	for r := b.region; ; r = r.parent {
		if len(r.entries) > 0 {
			w.expr(with(opLocalSet, localPC, with(opI32Const, b.pc)))
			return
		}
		if r.label != 0 || r == following {
			return
		}
	}
}

// block writes b, given the region that follows it in its sequence, if any.
func (w *writer) block(b *block, following *region) {
	w.reaches = pointerReaches(b)
	for _, statement := range b.body {
		w.expr(statement)
	}
	w.exit(b.exit)
	if b.next != nil {
		w.announce(b.next, following)
		if following.contains(b.next) {
			return
		}
		w.branch(opBr, w.labelFor(b.next))
	}
	w.checks = nil
}

// exit writes all of an exit but the way to its next block.
func (w *writer) exit(e exit) {
	// The stack pointer is at these offsets from the base when the function is entered, and once it has returned.
	entered, returned := slot+w.frame, slot+w.frame+slot
	switch e.kind {
	case exitTrap:
		w.branch(opBr, trapDepth)
	case exitReturn:
		w.setSP(returned)
		w.expr(apply(opReturn, with(opI32Const, 0)))
	case exitBranch:
		w.announce(e.taken, nil)
		w.branchIf(e.value, e.taken)
	case exitCall:
		if e.callee == nil { // The operand may call a helper, so it cannot wait until the stack pointer is set.
			w.expr(with(opLocalSet, localPC, e.value))
		}
		w.setSP(0)
		w.call(e, with(opFrame, 0))
	case exitGrow:
		w.setSP(entered - slot)
		w.call(e, with(opGlobalGet, globalSP)) // The base of a frame that does not fit may be negative.
	case exitTailCall:
		w.setSP(entered)
		w.expr(with(opCall, e.index, with(opI32Const, 0)))
		if e.callee.graph == nil {
			w.orMoved(returned)
		}
		w.emit(opReturn, 0)
	}
}

// branchIf goes to b if a condition holds.
func (w *writer) branchIf(condition *expr, b *block) {
	if w.predecessors[b] == 1 {
		w.expr(condition)
		w.branch(opBrIf, w.labelFor(b))
		return
	}
	// wazero fuses no comparison with a br_if that leads to where ways meet. It puts the first arm of an if in line.
	w.expr(not(condition))
	w.open(opIf)
	w.emit(opElse, 0)
	w.branch(opBr, w.labelFor(b))
	w.close()
}

func (w *writer) setSP(offset int64) { w.expr(with(opGlobalSet, globalSP, with(opFrame, offset))) }

// call stores the return address at sp, calls, and unwinds if it must.
func (w *writer) call(e exit, sp *expr) {
	w.expr(apply(opI64Store, sp, with(opI64Const, w.address+e.returnPC)))
	if e.callee == nil {
		w.expr(with(opCallIndirect, goType, with(opI32Const, 0), with(opLocalGet, localPC)))
	} else {
		w.expr(with(opCall, e.index, with(opI32Const, 0)))
	}
	if e.next != nil && (e.callee == nil || e.callee.graph == nil) {
		w.orMoved(slot)
	}
	if e.mayUnwind() {
		w.branch(opBrIf, unwindDepth)
	} else {
		w.emit(opDrop, 0)
	}
	if e.next == nil {
		w.branch(opBr, trapDepth)
	}
}

// orMoved makes a call's result 1 if the stack pointer is not at an offset from the base.
//
// A function that was left as it is may move the stack and still give 0: systemstack does, or an import that calls an
// export. The bases of its callers are then stale. So they unwind, and the runtime resumes each with a new base.
func (w *writer) orMoved(offset int64) {
	w.expr(apply(opI32Ne, with(opGlobalGet, globalSP), with(opFrame, offset)))
	w.emit(opI32Or, 0)
}

func (w *writer) expr(e *expr) {
	switch {
	case e.op.isAccess():
		w.access(e)
	case e.op == opFrame && e.immediate == 0:
		w.emit(opLocalGet, localSP)
	case e.op == opFrame:
		w.expr(apply(opI32Add, with(opLocalGet, localSP), with(opI32Const, e.immediate)))
	case e.op == opCall && len(e.args) == 0: // a write barrier, which uses the stack when its buffer is full
		w.setSP(slot)
		w.emit(opCall, e.immediate)
	default:
		for _, arg := range e.args {
			w.expr(arg)
		}
		w.emit(e.op, e.immediate)
		if e.op == opLocalSet {
			w.narrowed &^= 1 << e.immediate
		}
	}
}

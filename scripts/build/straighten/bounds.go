package straighten

// wazero checks each load and store against the size of memory, at the cost of a taken branch and 55 bytes of
// machine code. It leaves the check out if the same value, and not just an equal one, has passed a check that reached
// as far. Go's code defeats that: it reads the stack pointer again after each call, and narrows a pointer to 32 bits
// for each access. So the writer keeps such values in locals, and checks the furthest offset first, with a load whose
// result it drops. A wrong guess at what wazero knows costs speed alone.

// maxFrameCheck bounds the part of a frame that is checked at once. A frame is checked before the stack is known to
// have room for it, and the base of a small one still lies in memory then.
const maxFrameCheck = 4096

// checks says what holds at one point of the code.
type checks struct {
	// baseSince is the place in the code from which wazero takes the frame's base to be one value. It starts a new
	// value at the top of a loop, and where two values meet. baseChecked says that this value has been checked.
	baseSince   int
	baseChecked bool
	// narrowed has a bit for each register whose low half is in its i32 local.
	narrowed uint64
}

// frameReach returns how far above the base the function's accesses reach, or 0 if the frame is too large to check.
func (g *graph) frameReach() (reach int64) {
	if g.frame > maxFrameCheck {
		return 0
	}
	for _, b := range g.blocks {
		b.walk(func(e *expr) {
			if !e.op.isAccess() || e.args[0].op != opFrame {
				return
			}
			if end := e.args[0].immediate + e.end(); end <= maxFrameCheck {
				reach = max(reach, end)
			}
		})
	}
	return reach
}

// pointerReaches returns, for a block's first access through each value of a register, how far all of them reach.
func pointerReaches(b *block) map[*expr]int64 {
	reaches, first := map[*expr]int64{}, map[int64]*expr{}
	b.walk(func(e *expr) {
		if e.op == opLocalSet {
			delete(first, e.immediate)
		}
		if register, ok := e.pointer(); ok {
			if first[register] == nil {
				first[register] = e
			}
			reaches[first[register]] = max(reaches[first[register]], e.end())
		}
	})
	return reaches
}

// end returns how far past its address operand a load or store reaches.
func (e *expr) end() int64 { return e.immediate + e.op.width() }

// pointer returns the register that holds the address, if e is a load or store through one.
func (e *expr) pointer() (register int64, ok bool) {
	if !e.op.isAccess() || e.args[0].op != opWrap || e.args[0].args[0].op != opLocalGet {
		return 0, false
	}
	return e.args[0].args[0].immediate, true
}

// access writes a load or store.
func (w *writer) access(e *expr) {
	address, offset := e.args[0], e.immediate
	register, isPointer := e.pointer()
	switch {
	case address.op == opFrame:
		w.checkFrame()
		w.emit(opLocalGet, localSP)
		offset += address.immediate
	case isPointer:
		narrow := w.temporary(typeI32, register)
		if w.narrowed>>register&1 == 0 {
			w.expr(address)
			w.emit(opLocalTee, narrow)
			w.narrowed |= 1 << register
		} else {
			w.emit(opLocalGet, narrow)
		}
		if w.reaches[e] > e.end() {
			w.check(narrow, w.reaches[e])
		}
	default:
		w.expr(address)
	}
	for _, value := range e.args[1:] {
		w.expr(value)
	}
	w.emit(e.op, offset)
}

// check traps unless some bytes, from the address in a local, lie in memory.
func (w *writer) check(local, size int64) {
	w.expr(apply(opDrop, with(opI32Load8U, size-1, with(opLocalGet, local))))
}

func (w *writer) checkFrame() {
	if !w.baseChecked && w.frameSize > 0 {
		w.check(localSP, w.frameSize)
		w.baseChecked = true
	}
}

// arrive notes that control may go from here to r.
func (w *writer) arrive(r *region) {
	if w.checks == nil {
		return
	}
	r.arrivals++
	switch {
	case r.arrivals == 1:
		r.checks = *w.checks
	case r.checks.baseSince == w.baseSince:
		r.checks = checks{baseSince: w.baseSince, baseChecked: w.baseChecked && r.checks.baseChecked}
	default:
		r.checks = checks{baseSince: len(w.out)}
	}
}

// join starts the code of r, with what holds on all the ways to it.
func (w *writer) join(r *region) {
	w.checks = new(r.checks)
	if r.arrivals > 1 && w.frameSize > 0 {
		// Where ways meet, only the first read of a local gives wazero the value that they share.
		w.expr(with(opLocalSet, localSP, with(opLocalGet, localSP)))
	}
}

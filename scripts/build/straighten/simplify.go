package straighten

import "slices"

// maxUnrolled is the largest copy or fill, in bytes, that becomes loads and stores.
const maxUnrolled = 128

// inlined lists assembly functions that are one block with no frame, and that only pass their arguments on.
var inlined = []string{
	"runtime.memmove", "runtime.memclrNoHeapPointers", "runtime.memequal", "runtime.cmpstring",
	"internal_bytealg.Compare", "internal_bytealg.IndexByte", "internal_bytealg.IndexByteString",
}

// inlineCalls replaces each call to one of the inlined functions with its statements.
func (g *graph) inlineCalls() {
	for _, b := range g.blocks {
		if b.kind != exitCall || b.callee == nil || !slices.Contains(inlined, b.callee.name) {
			continue
		}
		if callee := b.callee.graph; callee != nil && callee.frame == 0 && callee.blocks[0].kind == exitReturn {
			for _, statement := range callee.blocks[0].body {
				b.body = append(b.body, g.adopt(statement, callee))
			}
			b.exit = exit{kind: exitJump, next: b.next}
		}
	}
}

// adopt copies an expression from a callee that has no frame, and so has its base one slot below the caller's.
func (g *graph) adopt(e *expr, callee *graph) *expr {
	adopted := &expr{instruction: e.instruction}
	for _, arg := range e.args {
		adopted.args = append(adopted.args, g.adopt(arg, callee))
	}
	switch e.op {
	case opFrame:
		adopted.immediate -= slot
	case opLocalGet, opLocalSet:
		adopted.immediate = g.temporary(callee.locals[e.immediate], e.immediate)
	}
	return adopted
}

// simplify rewrites statements into cheaper ones, and jumps past empty blocks.
// routines gives the index of each function of routines.wat.
func (g *graph) simplify(routines map[string]int64) {
	for _, b := range g.blocks {
		var body []*expr
		for _, statement := range b.body {
			body = append(body, g.lowerBulk(fold(statement), routines)...)
		}
		b.body = body
		if b.value != nil {
			b.value = fold(b.value)
		}
	}
	for _, b := range g.blocks {
		b.taken = skipEmpty(b.taken)
		if !b.mayUnwind() { // Otherwise next is a resume point, which must keep its PC.
			b.next = skipEmpty(b.next)
		}
	}
}

// skipEmpty returns the first block from b that does more than jump. It gives up soon, as in an empty endless loop.
func skipEmpty(b *block) *block {
	for range 8 {
		if b != nil && len(b.body) == 0 && b.kind == exitJump {
			b = b.next
		}
	}
	return b
}

var negated = map[opcode]opcode{
	opI32Eq: opI32Ne, opI32Ne: opI32Eq, opI64Eq: opI64Ne, opI64Ne: opI64Eq,
	opI64LtS: opI64GeS, opI64GeS: opI64LtS, opI64LtU: opI64GeU, opI64GeU: opI64LtU,
	opI64GtS: opI64LeS, opI64LeS: opI64GtS, opI64GtU: opI64LeU, opI64LeU: opI64GtU,
}

// fold simplifies an expression, from its leaves up. wazero fuses a comparison with its branch only if nothing stands
// between the two.
func fold(e *expr) *expr {
	if len(e.args) == 0 {
		return e
	}
	for i, arg := range e.args {
		e.args[i] = fold(arg)
	}
	switch x := e.args[0]; {
	case opI64LtS <= e.op && e.op <= opI64GeU:
		return apply(e.op, hideAnd(x, e.args[1]), hideAnd(e.args[1], x))
	case e.op == opWrap && x.op == opExtend:
		return x.args[0]
	case e.op == opWrap && x.op == opI64Const:
		return with(opI32Const, int64(int32(x.immediate)))
	case e.op == opI64Add && x.op == opExtend && x.args[0].op == opFrame && e.args[1].isConstant(0, maxFrameCheck):
		return apply(opExtend, with(opFrame, x.args[0].immediate+e.args[1].immediate))
	case e.op == opI64Eqz && x.op == opExtend:
		return not(x.args[0])
	case e.op == opI32Eqz:
		return not(x)
	}
	return e
}

// not returns an expression that is 1 if the i32 x is zero, and otherwise 0.
func not(x *expr) *expr {
	switch {
	case negated[x.op] != 0:
		return apply(negated[x.op], x.args...)
	case x.op == opI64Eqz:
		return apply(opI64Ne, x.args[0], with(opI64Const, 0))
	case x.op == opI32Eqz:
		return apply(opI32Ne, x.args[0], with(opI32Const, 0))
	}
	return apply(opI32Eqz, x)
}

// hideAnd returns one operand of a comparison for order, in a form that wazero 1.12 compiles correctly. That version
// turns a branch on a comparison of a&b with zero into a test of bits, which is right only for equality. Either of the
// two may reach it through a register.
func hideAnd(x, other *expr) *expr {
	otherIsZero := other.isConstant(0, 0)
	if x.op == opI64And && (otherIsZero || other.op == opLocalGet) || x.op == opLocalGet && otherIsZero {
		return apply(opI64Add, x, with(opI64Const, 0))
	}
	return x
}

// isConstant reports whether e is an integer constant in a range.
func (e *expr) isConstant(least, most int64) bool {
	return (e.op == opI32Const || e.op == opI64Const) && least <= e.immediate && e.immediate <= most
}

// lowerBulk returns statements that do what one does, without memory.copy or a memory.fill of zeros.
func (g *graph) lowerBulk(s *expr, routines map[string]int64) []*expr {
	copies := s.op == opMemoryCopy
	clears := s.op == opMemoryFill && s.args[1].isConstant(0, 0)
	switch {
	case !copies && !clears:
		return []*expr{s}
	case s.args[2].isConstant(vectorBytes, maxUnrolled):
		return g.unroll(s)
	case copies:
		return []*expr{with(opCall, routines["cordon:copy"], s.args...)}
	}
	return []*expr{with(opCall, routines["cordon:clear"], s.args[0], s.args[2])}
}

// unroll returns the loads and stores for a copy or a clearing whose size is constant, and at least one vector.
// The furthest come first, for their bounds checks. All the loads precede the stores, so the two sides may overlap.
func (g *graph) unroll(s *expr) []*expr {
	var loads, stores []*expr
	// hold computes an address once, in the temporary that would be the narrow form of one of Go's own locals.
	hold := func(address *expr, local int64) *expr {
		if address.op == opFrame {
			return address
		}
		loads = append(loads, with(opLocalSet, g.temporary(typeI32, local), address))
		return with(opLocalGet, g.temporary(typeI32, local))
	}
	to, from := hold(s.args[0], localPC), s.args[1]
	if s.op == opMemoryCopy {
		from = hold(from, localSP)
	}
	for end := s.args[2].immediate; end > 0; end -= vectorBytes {
		offset := max(end-vectorBytes, 0)
		value := apply(opI64x2Splat, with(opI64Const, 0))
		if s.op == opMemoryCopy {
			vector := g.temporary(typeV128, int64(len(stores)))
			loads = append(loads, with(opLocalSet, vector, with(opV128Load, offset, from)))
			value = with(opLocalGet, vector)
		}
		stores = append(stores, with(opV128Store, offset, to, value))
	}
	return append(loads, stores...)
}

package straighten

import (
	"math"
	"slices"
)

// hole stands in a pattern for an immediate that may have any value.
const hole = math.MinInt64

// The sequences that preprocess and assemble write, in Go's cmd/internal/obj/wasm/wasmobj.go.
var (
	reloadSP = []instruction{{opGlobalGet, globalSP}, {opLocalSet, localSP}}
	lowerSP  = []instruction{
		{opLocalGet, localSP}, {opI32Const, hole}, {opI32Sub, 0}, {opLocalTee, localSP}, {opGlobalSet, globalSP},
	}
	raiseSP = []instruction{
		{opLocalGet, localSP}, {opI32Const, hole}, {opI32Add, 0}, {opLocalTee, localSP}, {opGlobalSet, globalSP},
	}
	pushAddress = slices.Concat(lowerSP, []instruction{{opLocalGet, localSP}, {opI64Const, hole}, {opI64Store, 0}})
	directCall  = slices.Concat([]instruction{{opI32Const, 0}, {opCall, hole}}, reloadSP)
	// indirectCall takes the callee's address from the operand stack.
	indirectCall = slices.Concat([]instruction{
		{opI64Const, pcBits}, {opI64ShrU, 0}, {opWrap, 0},
		{opLocalSet, localPC}, {opI32Const, 0}, {opLocalGet, localPC}, {opCallIndirect, goType},
	}, reloadSP)
	jumpToPC   = []instruction{{opI32Const, hole}, {opLocalSet, localPC}, {opBr, hole}}
	dispatch   = []instruction{{opLocalGet, localPC}, {opBrTable, 0}, {opEnd, 0}}
	returnZero = []instruction{{opI32Const, 0}, {opReturn, 0}}
	stackGuard = []instruction{{opLocalGet, localSP}, {opGlobalGet, globalG}, {opWrap, 0}, {opI32Load, 16}}
)

// helperOperands lists the routines that are called in the middle of an expression, outside Go's convention.
// Each has one result, and neither unwinds nor moves the stack.
var helperOperands = map[string]int{
	"runtime.wasmDiv":         2,
	"runtime.gcWriteBarrier1": 0, "runtime.gcWriteBarrier2": 0, "runtime.gcWriteBarrier3": 0,
	"runtime.gcWriteBarrier4": 0, "runtime.gcWriteBarrier5": 0, "runtime.gcWriteBarrier6": 0,
	"runtime.gcWriteBarrier7": 0, "runtime.gcWriteBarrier8": 0,
	"memchr": 3, "memeqbody": 3, "cmpbody": 4,
}

// A parser reads one function, which Go lays out like this:
//
//	block                        ;; if it calls: leave this to unwind
//	  loop                       ;; if it jumps: set localPC, and come back here
//	    block ... block
//	      br_table on localPC
//	    end SEGMENT ... end SEGMENT
//	  end
//	  unreachable
//	end
//	i32.const 1
//
// A segment ends after each basic block and each call. Once the parser has met anything else, it has failed.
type parser struct {
	*graph
	module *module
	// code is what is left to read.
	code   []instruction
	failed bool
	// holes holds the immediates that the last pattern left open.
	holes []int64

	// table gives the segment of each PC, and segments the first block of each.
	table    []int64
	segments []*block
	// unwindLabel and loopLabel lead to the outer block and the loop from the current segment, or are negative.
	unwindLabel, loopLabel int64
	segment                int
	current                *block
	stack                  []*expr
}

// parse returns the graph of the function with an index, or nil if it has another shape.
func parse(m *module, index int) *graph {
	f := m.functions[index]
	// A goroutine returns into goexit at PC 1, an address that no call stores.
	if f.typeIndex != goType || f.name == "runtime.goexit" {
		return nil
	}
	r := &reader{data: f.body}
	g := &graph{
		locals:      append([]byte{typeI32}, readLocals(r)...),
		address:     int64(firstNumber+index-m.imports) << pcBits,
		temporaries: map[temporary]int64{},
	}
	p := &parser{graph: g, module: m}
	p.code, p.table = decode(r)
	p.function()
	if p.failed {
		return nil
	}
	return g
}

func (p *parser) require(condition bool) { p.failed = p.failed || !condition }

// peek reports whether the code starts with a pattern.
func (p *parser) peek(pattern ...instruction) bool {
	if len(p.code) < len(pattern) {
		return false
	}
	p.holes = p.holes[:0]
	for i, want := range pattern {
		switch have := p.code[i]; {
		case have.op == want.op && want.immediate == hole:
			p.holes = append(p.holes, have.immediate)
		case have != want:
			return false
		}
	}
	return true
}

// match consumes a pattern, if the code starts with it.
func (p *parser) match(pattern ...instruction) bool {
	if !p.peek(pattern...) {
		return false
	}
	p.code = p.code[len(pattern):]
	return true
}

func (p *parser) expect(pattern ...instruction) { p.require(p.match(pattern...)) }

// cutSuffix consumes instructions from the end of the code, if they are there.
func (p *parser) cutSuffix(suffix ...instruction) bool {
	start := len(p.code) - len(suffix)
	if start < 0 || !slices.Equal(p.code[start:], suffix) {
		return false
	}
	p.code = p.code[:start]
	return true
}

func (p *parser) function() {
	p.envelope()
	if p.failed {
		return
	}
	p.current = p.segments[0]
	p.prologue()
	for len(p.code) > 0 && !p.failed {
		p.step()
	}
	p.require(p.segment == len(p.segments)-1 && len(p.stack) == 0)
}

// envelope consumes all that surrounds the segments, and makes their first blocks.
func (p *parser) envelope() {
	openBlock, end := instruction{opBlock, typeEmpty}, instruction{opEnd, 0}
	p.expect(reloadSP...)
	p.require(p.cutSuffix(end))
	unwinds := p.cutSuffix(end, instruction{opI32Const, 1})
	p.require(p.cutSuffix(instruction{opUnreachable, 0}))
	if unwinds {
		p.expect(openBlock)
	}
	loops := p.match(instruction{opLoop, typeEmpty})
	if loops {
		p.require(p.cutSuffix(end))
	}
	count := 0
	for p.match(openBlock) {
		count++
	}
	if count > 0 {
		p.expect(dispatch...)
	} else {
		count, p.table = 1, []int64{0}
	}

	p.unwindLabel, p.loopLabel = -1, -1
	label := int64(count - 1)
	if loops {
		p.loopLabel = label
		label++
	}
	if unwinds {
		p.unwindLabel = label
	}

	// The table counts up from 0 to the last segment, and skips none.
	for pc, segment := range p.table {
		if segment == int64(len(p.segments)) {
			p.segments = append(p.segments, p.newBlock(int64(pc)))
		}
		p.require(segment == int64(len(p.segments)-1))
	}
	p.require(len(p.segments) == count)
}

func (p *parser) newBlock(pc int64) *block {
	b := &block{pc: pc}
	p.blocks = append(p.blocks, b)
	return b
}

// finish ends the current block. What follows goes into the exit's next block, or one that nothing leads to.
func (p *parser) finish(e exit) {
	p.require(len(p.stack) == 0)
	p.current.exit = e
	p.current = p.newBlock(noPC)
}

// branch ends the current block with a conditional jump.
func (p *parser) branch(condition *expr, taken *block) {
	from := p.current
	p.finish(exit{kind: exitBranch, value: condition, taken: taken})
	from.next = p.current
}

// prologue consumes the check for room on the stack, and the making of the frame.
func (p *parser) prologue() {
	checks := p.match(stackGuard...)
	var limit *expr
	grow := &block{pc: noPC}
	if checks {
		limit = with(opI32Load, 16, apply(opWrap, with(opGlobalGet, globalG)))
		if p.match(instruction{opI32Const, hole}, instruction{opI32Add, 0}) {
			limit = apply(opI32Add, limit, with(opI32Const, p.holes[0]))
		}
		p.expect(instruction{opI32LeU, 0}, instruction{opIf, typeEmpty})
		grow.exit = p.guardedCall("runtime.morestack", "runtime.morestack_noctxt")
		grow.kind = exitGrow
		p.require(grow.returnPC == 0)
	}
	// A function with no frame may start with a call, which lowers the stack pointer too.
	startsWithCall := p.peek(pushAddress...) && p.holes[0] == slot && p.isOwnAddress(p.holes[1])
	if !startsWithCall && p.match(lowerSP...) {
		p.frame = p.holes[0]
	}
	p.require(p.frame >= 0)
	if checks {
		p.blocks = append(p.blocks, grow)
		p.branch(apply(opI32LeU, with(opFrame, slot+p.frame), limit), grow)
	}
}

func (p *parser) isOwnAddress(address int64) bool { return address>>pcBits == p.address>>pcBits }

// step consumes one instruction, or one of Go's sequences.
func (p *parser) step() {
	switch {
	case p.match(instruction{opEnd, 0}):
		p.nextSegment()
	case p.match(jumpToPC...):
		p.finish(exit{kind: exitJump, next: p.target(0)})
	case p.match(instruction{opIf, typeEmpty}):
		p.conditional()
	case p.peek(lowerSP...):
		p.resumableCall()
	case p.peek(raiseSP...), p.frame == 0 && p.peek(directCall...):
		p.leave()
	case p.match(instruction{opUnreachable, 0}):
		p.finish(exit{kind: exitTrap})
	default:
		in := p.code[0]
		p.code = p.code[1:]
		p.plain(in)
	}
}

func (p *parser) nextSegment() {
	p.segment++
	p.unwindLabel--
	p.loopLabel--
	p.require(p.segment < len(p.segments) && len(p.stack) == 0)
	if !p.failed {
		p.current.exit = exit{kind: exitJump, next: p.segments[p.segment]}
		p.current = p.segments[p.segment]
	}
}

// segmentAt returns the first block of the segment that Go's dispatcher chooses for a PC.
func (p *parser) segmentAt(pc int64) *block {
	return p.segments[p.table[min(uint64(pc), uint64(len(p.table)-1))]]
}

// target returns where the jump that was just matched leads. The jump is inside some number of ifs.
func (p *parser) target(ifs int64) *block {
	target := p.segmentAt(p.holes[0])
	p.require(p.loopLabel >= 0 && p.holes[1] == p.loopLabel+ifs)
	p.require(target != p.segments[0]) // That would make a second frame.
	return target
}

// conditional consumes the rest of an if, which holds a jump or the call of a failed nil check.
func (p *parser) conditional() {
	condition := p.pop(1)[0]
	if p.match(jumpToPC...) {
		p.branch(condition, p.target(1))
		p.expect(instruction{opEnd, 0})
		return
	}
	panics := p.newBlock(noPC)
	panics.exit = p.guardedCall("runtime.sigpanic")
	p.branch(condition, panics)
}

// guardedCall consumes the rest of an if that only calls one of the named functions. They never return.
func (p *parser) guardedCall(names ...string) exit {
	call := p.call(1)
	p.require(call.callee != nil && slices.Contains(names, call.callee.name))
	p.expect(instruction{opEnd, 0})
	return call
}

// call consumes a call that is inside some number of ifs.
func (p *parser) call(ifs int64) exit {
	call := exit{kind: exitCall}
	if !p.match(pushAddress...) || p.holes[0] != slot || !p.isOwnAddress(p.holes[1]) {
		p.failed = true
		return call
	}
	call.returnPC = p.holes[1] - p.address
	if p.match(directCall...) {
		call.index, call.callee = p.holes[0], p.callee(p.holes[0])
	} else {
		p.expect(indirectCall...)
		call.value = apply(opWrap, apply(opI64ShrU, p.pop(1)[0], with(opI64Const, pcBits)))
	}
	p.require(p.unwindLabel >= 0)
	p.expect(instruction{opBrIf, p.unwindLabel + ifs})
	return call
}

func (p *parser) callee(index int64) *function {
	if index < int64(p.module.imports) || index >= int64(len(p.module.functions)) {
		p.failed = true
		return &function{}
	}
	return p.module.functions[index]
}

// resumableCall consumes a call that ends its segment, and whose return address is the start of the next.
func (p *parser) resumableCall() {
	call := p.call(0)
	call.next = p.segmentAt(call.returnPC)
	if call.callee != nil && call.callee.name == "runtime.deferreturn" {
		// The linker notes the PC before the return address, and the compiler gives the call a segment of its own.
		p.require(p.current == p.segmentAt(call.returnPC-1) && len(p.current.body) == 0)
		p.require(p.current.pc > 0 && !p.followsCall())
		p.current.pc = call.returnPC - 1
		p.recovery = append(p.recovery, p.current)
	}
	p.finish(call)
	p.expect(instruction{opEnd, 0})
	p.nextSegment()
	p.require(p.current == call.next && p.current.pc == call.returnPC)
}

// followsCall reports whether a call returns to the current block.
func (p *parser) followsCall() bool {
	return slices.ContainsFunc(p.blocks, func(b *block) bool { return b.kind == exitCall && b.next == p.current })
}

// leave consumes a return or a tail call.
func (p *parser) leave() {
	if p.frame > 0 {
		p.require(p.match(raiseSP...) && p.holes[0] == p.frame)
	}
	if p.match(directCall...) {
		p.finish(exit{kind: exitTailCall, index: p.holes[0], callee: p.callee(p.holes[0])})
		p.expect(instruction{opReturn, 0})
		return
	}
	p.require(p.match(raiseSP...) && p.holes[0] == slot)
	p.expect(returnZero...)
	p.finish(exit{kind: exitReturn})
}

// plain adds an instruction that does not affect control.
func (p *parser) plain(in instruction) {
	isRegister := in.immediate > localSP && in.immediate < int64(len(p.locals))
	switch op := in.op; {
	case op == opNop:
	case in == instruction{opLocalGet, localSP}:
		p.stack = append(p.stack, with(opFrame, slot))
	case op == opLocalGet && isRegister, op == opGlobalGet && in.immediate != globalSP,
		opI32Const <= op && op <= opF64Const:
		p.push(in, 0)
	case op.isArithmetic():
		p.push(in, op.operands())
	case op.isLoad():
		p.push(in, 1)
	case op == opSelect:
		p.push(in, 3)
	case op == opCall:
		operands, isHelper := helperOperands[p.callee(in.immediate).name]
		p.require(isHelper)
		p.expect(reloadSP...)
		p.push(in, operands)
	case op == opLocalSet && isRegister, op == opGlobalSet && in.immediate != globalSP:
		p.statement(in, 1)
	case op == opLocalTee && isRegister:
		p.statement(instruction{opLocalSet, in.immediate}, 1)
		p.push(instruction{opLocalGet, in.immediate}, 0)
	case op.isStore():
		p.statement(in, 2)
	case op == opMemoryCopy, op == opMemoryFill:
		p.statement(in, 3)
	default:
		p.failed = true
	}
}

func (p *parser) push(in instruction, operands int) {
	e := &expr{in, p.pop(operands)}
	p.stack = append(p.stack, e)
}

// statement requires that no value waits on the operand stack, since it would be computed too late.
// An address in the frame may wait, since it never changes.
func (p *parser) statement(in instruction, operands int) {
	p.current.body = append(p.current.body, &expr{in, p.pop(operands)})
	for _, waiting := range p.stack {
		p.require(waiting.op == opFrame)
	}
}

func (p *parser) pop(n int) []*expr {
	rest := len(p.stack) - n
	if rest < 0 {
		p.failed = true
		return make([]*expr, n)
	}
	popped := slices.Clone(p.stack[rest:])
	p.stack = p.stack[:rest]
	return popped
}

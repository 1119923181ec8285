package wasm

import (
	"encoding/binary"
	"slices"
)

// No deadline or memory limit reaches into wazero's compiler, and much of its work
// is a product: of locals and branches, of globals and calls, and so on. So the
// rewriter estimates that work as it copies each function, and refuses too much.
//
// A unit of cost is about a byte of the compiler's memory, or a few nanoseconds.
// The weights were measured on the worst code for each; cost_test.go has its shapes.
const (
	maxFunctionCost = 1 << 30
	// A module may cost as much as one function, and this much for each byte of its code.
	maxCostPerByte = 4096
	// maxParallelCost bounds the functions that are compiled at one time.
	maxParallelCost = 2 * maxFunctionCost

	instructionCost = 300
	// trapCost is for an instruction that can trap or call out.
	trapCost = 4000
	// edgeCost is for an edge of the control-flow graph.
	edgeCost = 3000
	// valueCost is for a value that an edge or a call may have to move.
	valueCost = 400
	// Each of these is paid at every edge, for each of what it names.
	operandCost, accessCost, dominatorCost = 64, 24, 1
	// globalCost is for reloading one mutable global, as the compiler does after each call.
	globalCost = 200
	// declarationCost is paid by every function, for each type and global of the module.
	declarationCost = 4
	// phiPairCost is for each pair of locals at an edge, and again for each loop around the edge.
	phiPairCost = 0.125
)

// A path describes how control came to an instruction.
type path struct {
	unreachable bool
	// dominators counts the basic blocks that every way here leads through, and
	// accesses their memory accesses, whose bounds checks the compiler remembers.
	dominators, accesses int
	// unmerged counts the blocks since two ways last met. The compiler walks back
	// through them whenever it looks for a value.
	unmerged int
}

func (p path) merge(other path) path {
	switch {
	case other.unreachable:
		return p
	case p.unreachable:
		return other
	}
	return path{dominators: min(p.dominators, other.dominators), accesses: min(p.accesses, other.accesses)}
}

// A frame is an open block, loop or if.
type frame struct {
	op byte
	// below counts the operands under its parameters.
	below, params, results int
	// entry leads to its start, and exit merges the branches to its end.
	entry, exit path
}

// A localUse says where a local was last set, and last read from another basic block.
type localUse struct{ setAtEdge, sharedInFunction int }

// An estimate follows one function at a time, and keeps the module's total. It
// assumes valid code, since wazero compiles no other.
type estimate struct {
	mutableGlobals, declarations int
	total, limit, costliest      float64

	// Functions and edges are numbered through the module, so that locals need no clearing.
	function, edge int
	locals         []localUse
	frames         []frame
	functionEstimate
}

type functionEstimate struct {
	path
	operands, loopDepth int
	// sharedLocals counts the locals that carry a value from one basic block to another.
	sharedLocals int
	// The function costs fixed, perLocal for each shared local, and perPair for each two.
	fixed, perLocal, perPair float64
}

// begin starts a function that has some locals, its parameters included.
func (e *estimate) begin(t signature, locals int) {
	e.function++
	e.edge++
	e.locals = slices.Grow(e.locals[:0], locals)[:locals]
	e.frames = e.frames[:0]
	e.functionEstimate = functionEstimate{fixed: float64(e.declarations*declarationCost + locals*instructionCost)}
	e.call(t) // Its parameters and results are moved as a call's are.
	e.operands = 0
	e.enter(opBlock, signature{results: t.results})
}

// cost is that of the function so far.
func (e *estimate) cost() float64 {
	locals := float64(e.sharedLocals)
	return e.fixed + locals*e.perLocal + locals*locals*e.perPair
}

// finish adds the function to the total.
func (e *estimate) finish() {
	e.total += e.cost()
	e.costliest = max(e.costliest, e.cost())
}

// follow takes an edge into a new basic block.
func (e *estimate) follow() {
	e.edge++
	e.dominators++
	e.unmerged++
	e.fixed += edgeCost + float64(e.operands)*operandCost
	e.fixed += float64(e.accesses)*accessCost + float64(e.dominators)*dominatorCost
	e.perLocal += valueCost
	e.perPair += float64(e.loopDepth+1) * phiPairCost
}

func (e *estimate) enter(op byte, t signature) {
	if op == opIf {
		e.push(-1)
	}
	e.frames = append(e.frames, frame{
		op: op, below: e.operands - len(t.params), params: len(t.params), results: len(t.results),
		entry: e.path, exit: path{unreachable: true},
	})
	e.fixed += instructionCost + float64(len(t.params)+len(t.results))*valueCost
	switch op {
	case opIf:
		e.follow()
	case opLoop:
		e.loopDepth++
		e.follow()
		e.unmerged = 0
	}
}

// branch notes that control may go to a label, or on to the next instruction.
func (e *estimate) branch(label uint32) {
	target := &e.frames[len(e.frames)-1-int(label)]
	e.follow()
	e.fixed += float64(target.params+target.results) * valueCost
	e.perLocal += float64(e.unmerged)
	target.exit = target.exit.merge(e.path)
}

// tableEntry notes one label of a br_table.
func (e *estimate) tableEntry(label uint32) {
	from := e.path
	e.branch(label)
	e.path = from
}

// otherwise starts the else part of an if.
func (e *estimate) otherwise() {
	e.branch(0)
	f := &e.frames[len(e.frames)-1]
	f.op, e.path, e.operands = opElse, f.entry, max(f.below+f.params, 0)
}

func (e *estimate) end() {
	f := &e.frames[len(e.frames)-1]
	if f.op == opIf {
		e.otherwise()
		e.accesses = 0 // The compiler remembers none through an else that is left out.
	}
	switch {
	case f.op == opLoop:
		e.loopDepth--
		e.follow()
	case f.op == opBlock && f.exit.unreachable:
		e.follow() // Nothing branches here.
	default:
		e.branch(0)
		e.path = f.exit
	}
	e.operands = max(f.below+f.results, 0)
	e.frames = e.frames[:len(e.frames)-1]
}

func (e *estimate) push(n int) { e.operands = max(e.operands+n, 0) }

func (e *estimate) callCost(t signature) float64 {
	return float64(trapCost + e.mutableGlobals*globalCost + (len(t.params)+len(t.results))*valueCost)
}

func (e *estimate) call(t signature) {
	e.fixed += e.callCost(t)
	e.push(len(t.results) - len(t.params))
}

// conditionalCall notes a call that is behind an if, as refuelling is.
func (e *estimate) conditionalCall() {
	e.push(1)
	e.enter(opIf, signature{})
	e.call(signature{})
	e.end()
}

// bulkOperation notes a copy or a fill, which the compiler may make a loop with a call in it.
func (e *estimate) bulkOperation() {
	for range 4 {
		e.follow()
	}
	e.call(signature{})
}

// plain notes an instruction, as meter.plain wrote it.
func (e *estimate) plain(instruction []byte) {
	op := instruction[0]
	e.fixed += instructionCost
	e.push(stackEffects[op])
	switch {
	case opLocalGet <= op && op <= opLocalTee:
		index, _ := binary.Uvarint(instruction[1:])
		e.useLocal(op, index)
	case op == opGlobalGet:
		e.fixed += float64(e.unmerged)
	case op == opVector && instruction[1] == vectorConst:
		e.push(1)
	case opFirstLoad <= op && op <= opMemoryGrow, op == opVector && accessesMemory(uint32(instruction[1])):
		e.fixed += trapCost + float64(e.unmerged)
		e.accesses++
	case op == opTableGet, op == opTableSet, op == opVector, dividesOrConverts(op):
		e.fixed += trapCost
	case op == opUnreachable:
		e.fixed += trapCost
		e.unreachable = true
	case op == opElse:
		e.otherwise()
	}
}

func (e *estimate) useLocal(op byte, index uint64) {
	if index >= uint64(len(e.locals)) {
		return
	}
	local := &e.locals[index]
	switch {
	case op != opLocalGet:
		local.setAtEdge = e.edge
	case local.setAtEdge != e.edge:
		e.fixed += float64(e.unmerged)
		if local.sharedInFunction != e.function {
			local.sharedInFunction = e.function
			e.sharedLocals++
		}
	}
}

// dividesOrConverts also holds for the floating-point instructions that take as much code.
func dividesOrConverts(op byte) bool {
	return 0x6d <= op && op <= 0x70 || 0x7f <= op && op <= 0x82 || // div, rem
		0x96 <= op && op <= 0x98 || 0xa4 <= op && op <= 0xa6 || // min, max, copysign
		0xa8 <= op && op <= 0xab || 0xae <= op && op <= 0xba // trunc, convert
}

// stackEffects gives, for each plain instruction, how many operands it adds. For
// a vector instruction that takes several, it says too many.
var stackEffects = func() (effects [256]int) {
	for op := range effects {
		switch {
		case op == opLocalGet, op == opGlobalGet, op == opMemorySize, op == opRefNull,
			opI32Const <= op && op <= opF64Const:
			effects[op] = 1
		case op == opLocalSet, op == opGlobalSet, op == opDrop,
			0x46 <= op && op <= 0x66 && op != 0x50,             // comparisons
			0x6a <= op && op <= 0x78, 0x7c <= op && op <= 0x8a, // integer arithmetic
			0x92 <= op && op <= 0x98, 0xa0 <= op && op <= 0xa6: // floating-point arithmetic
			effects[op] = -1
		case opFirstStore <= op && op < opMemorySize, op == opSelect, op == opSelectTyped, op == opTableSet:
			effects[op] = -2
		}
	}
	return effects
}()

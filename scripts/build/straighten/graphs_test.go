package straighten

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

// A node of a random program takes a step, which mixes its number into a state in memory, and then ends in one of
// these ways. Node i is a segment whose PCs are 2i and 2i+1.
type node struct {
	kind exitKind
	// target is where a jump goes, and a branch does if the new state has bit 40. Otherwise the next node follows.
	target int
}

// A machine is all that a program changes.
type machine struct {
	state, steps uint64
	sp           uint32
	// stored is the last return address that was stored.
	stored uint64
}

const (
	stateAddress, stepsAddress = 8, 16
	multiplier                 = 6364136223846793005
	maxSteps                   = 300
	testFrame, stackTop        = 24, 4096
	programAddress             = (firstNumber + 1) << pcBits
)

// interpret is the reference. It runs a program from a node, and returns the function's result.
// The program ends with a node that returns. Its callee unwinds if the state has bit 50.
func interpret(program []node, at int, m *machine) uint64 {
	if at == 0 {
		m.sp -= testFrame
	}
	for {
		m.state = m.state*multiplier + uint64(at) + 1
		m.steps++
		n := program[at]
		at++
		switch {
		case n.kind == exitReturn:
			m.sp += testFrame + slot
			return 0
		case m.steps > maxSteps:
			at = len(program) - 1
		case n.kind == exitJump, n.kind == exitBranch && m.state>>40&1 != 0:
			at = n.target
		case n.kind == exitCall:
			m.stored = programAddress + 2*uint64(at)
			if m.state>>50&1 != 0 {
				m.sp -= slot
				return 1
			}
		}
	}
}

func randomProgram(r *rand.Rand) []node {
	program := make([]node, 2+r.IntN(1<<(2+r.IntN(6))))
	// A short reach makes loops side by side, and a long one makes a tangle.
	reach, calls := 1+r.IntN(len(program)), r.IntN(12)
	for i := range program {
		target := min(max(1, i-reach+r.IntN(2*reach+1)), len(program)-1)
		kinds := slices.Concat(
			[]exitKind{exitJump}, slices.Repeat([]exitKind{exitBranch}, 8), slices.Repeat([]exitKind{exitCall}, calls))
		program[i] = node{kinds[r.IntN(len(kinds))], target}
	}
	program[len(program)-1].kind = exitReturn
	return program
}

// An emitter writes code as Go's assembler does.
type emitter struct{ writer }

// pattern writes one of the parser's patterns, with its holes filled.
func (e *emitter) pattern(pattern []instruction, holes ...int64) {
	for _, in := range pattern {
		if in.immediate == hole {
			in.immediate, holes = holes[0], holes[1:]
		}
		e.emit(in.op, in.immediate)
	}
}

// code writes an expression with none of the writer's changes.
func (e *emitter) code(x *expr) {
	for _, arg := range x.args {
		e.code(arg)
	}
	e.emit(x.op, x.immediate)
}

func variable(address int64) *expr { return apply(opI64Load, with(opI32Const, address)) }

func assign(address int64, value *expr) *expr {
	return apply(opI64Store, with(opI32Const, address), value)
}

func stateHasBit(bit int64) *expr {
	return apply(opWrap, apply(opI64And, apply(opI64ShrU, variable(stateAddress), i64(bit)), i64(1)))
}

func i64(n int64) *expr { return with(opI64Const, n) }

// compile returns the body that Go would give a program.
func compile(program []node) []byte {
	const opI64Mul = 0x7e
	e := &emitter{writer{out: declare([]byte{typeI32})}}
	e.pattern(reloadSP)
	unwind, loop := e.open(opBlock), e.open(opLoop)
	for range program {
		e.open(opBlock)
	}
	e.emit(opLocalGet, localPC)
	e.out = appendUnsigned(append(e.out, byte(opBrTable)), 2*len(program)-1)
	for pc := range 2 * len(program) {
		e.out = appendUnsigned(e.out, pc/2)
	}
	jump := func(to int) { e.pattern(jumpToPC, 2*int64(to), int64(e.depth-loop)) }
	jumpIf := func(condition *expr, to int) {
		e.code(condition)
		e.open(opIf)
		jump(to)
		e.close()
	}
	for i, n := range program {
		e.close()
		if i == 0 {
			e.pattern(lowerSP, testFrame)
		}
		product := apply(opI64Mul, variable(stateAddress), i64(multiplier))
		e.code(assign(stateAddress, apply(opI64Add, product, i64(int64(i+1)))))
		e.code(assign(stepsAddress, apply(opI64Add, variable(stepsAddress), i64(1))))
		if n.kind != exitReturn {
			jumpIf(apply(opI64GtU, variable(stepsAddress), i64(maxSteps)), len(program)-1)
		}
		switch n.kind {
		case exitJump:
			jump(n.target)
		case exitBranch:
			jumpIf(stateHasBit(40), n.target)
		case exitCall:
			e.pattern(pushAddress, slot, programAddress+2*int64(i+1))
			e.pattern(directCall, 0)
			e.branch(opBrIf, unwind)
		case exitReturn:
			e.pattern(raiseSP, testFrame)
			e.pattern(raiseSP, slot)
			e.pattern(returnZero)
		}
	}
	e.close()
	e.emit(opUnreachable, 0)
	e.close()
	e.emit(opI32Const, 1)
	return append(e.out, byte(opEnd))
}

// callee returns the body of a function that the pass leaves alone. It unwinds or returns, as the state says.
func callee() []byte {
	e := &emitter{writer{out: declare(nil)}}
	popped := apply(opSelect, with(opI32Const, 0), with(opI32Const, slot), stateHasBit(50))
	e.code(with(opGlobalSet, globalSP, apply(opI32Add, with(opGlobalGet, globalSP), popped)))
	e.code(stateHasBit(50))
	return append(e.out, byte(opEnd))
}

// smallModule returns a module with one page of memory, a stack pointer, and some functions of Go's type.
func smallModule(bodies ...[]byte) *module {
	const sectionMemory, sectionGlobal = 5, 6
	m := &module{sections: []section{
		{id: sectionType}, {id: sectionFunction},
		{id: sectionMemory, content: []byte{1, 0, 1}},
		{id: sectionGlobal, content: []byte{1, typeI32, 1, byte(opI32Const), 0, byte(opEnd)}},
		{id: sectionCode},
	}}
	m.addType([]byte{typeI32}, []byte{typeI32})
	for i, body := range bodies {
		m.functions = append(m.functions, &function{name: fmt.Sprint("f", i), body: body})
	}
	return m
}

// instantiate compiles a small module, with its stack pointer and each function exported.
func instantiate(t *testing.T, m *module) api.Module {
	const sectionExport, kindFunction, kindGlobal = 7, 0, 3
	exports := append(appendSized(appendUnsigned(nil, len(m.functions)+1), []byte("sp")), kindGlobal, globalSP)
	for i, f := range m.functions {
		exports = appendUnsigned(append(appendSized(exports, []byte(f.name)), kindFunction), i)
	}
	m.sections = slices.Insert(m.sections, len(m.sections)-1, section{id: sectionExport, content: exports})
	r := wazero.NewRuntime(t.Context())
	t.Cleanup(func() { _ = r.Close(t.Context()) })
	instance, err := r.Instantiate(t.Context(), m.encode())
	require.NoError(t, err)
	return instance
}

// execute calls a small module's second function, as interpret runs a program.
func execute(t *testing.T, instance api.Module, pc int, m *machine) (uint64, error) {
	const storedAddress = stackTop - testFrame - slot
	memory, sp := instance.Memory(), instance.ExportedGlobal("sp").(api.MutableGlobal)
	words := map[uint32]*uint64{stateAddress: &m.state, stepsAddress: &m.steps, storedAddress: &m.stored}
	for address, word := range words {
		memory.WriteUint64Le(address, *word)
	}
	sp.Set(uint64(m.sp))
	results, err := instance.ExportedFunction("f1").Call(t.Context(), uint64(pc))
	for address, word := range words {
		*word, _ = memory.ReadUint64Le(address)
	}
	m.sp = uint32(sp.Get())
	if err != nil {
		return 0, err
	}
	return uint64(uint32(results[0])), nil
}

// resumable returns the nodes at which a program can be started: the first, and each that follows a call that can run.
func resumable(program []node) map[int]bool {
	starts, seen := map[int]bool{0: true}, map[int]bool{}
	var visit func(at int)
	visit = func(at int) {
		if n := program[at]; !seen[at] && n.kind != exitReturn {
			seen[at] = true
			starts[at+1] = starts[at+1] || n.kind == exitCall
			if n.kind != exitCall {
				visit(n.target)
			}
			if n.kind != exitJump {
				visit(at + 1)
			}
		}
	}
	visit(0)
	return starts
}

func TestRandomGraphsRunAsTheReferenceDoes(t *testing.T) {
	t.Parallel()
	shapes := map[string]int{}
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 0))
		program := randomProgram(r)
		m := smallModule(callee(), compile(program))
		m.analyse()
		m.rewrite(&Result{})
		require.NotNil(t, m.functions[1].graph, "seed %d", seed)
		countShapes(m.functions[1].graph, shapes)
		instance, starts := instantiate(t, m), resumable(program)

		for pc := range 2*len(program) + 2 {
			before := machine{state: r.Uint64(), sp: stackTop}
			if pc > 0 {
				before.sp -= testFrame
			}
			want, have := before, before
			result, err := execute(t, instance, pc, &have)
			if pc%2 == 0 && starts[pc/2] {
				require.NoError(t, err, "seed %d, PC %d", seed, pc)
				require.Equal(t, interpret(program, pc/2, &want), result, "seed %d, PC %d", seed, pc)
			} else {
				require.ErrorContains(t, err, "unreachable", "seed %d: PC %d is no resume point", seed, pc)
			}
			require.Equal(t, want, have, "seed %d, PC %d", seed, pc)
		}
	}
	for _, shape := range []string{"plain loop", "resumed loop", "irreducible loop", "deepest loop", "table"} {
		assert.Greater(t, shapes[shape], 10, shape)
	}
}

// countShapes adds the kinds of loop in a graph that has been written.
func countShapes(g *graph, shapes map[string]int) {
	points := g.resumePoints()
	for _, b := range g.blocks {
		if b.region == nil || b.region.parent.header != b || b == g.blocks[0] {
			continue
		}
		loop, depth := b.region.parent, 0
		for r := loop; r.parent != nil; r = r.parent {
			depth++
		}
		switch {
		case depth == maxLoopDepth:
			shapes["deepest loop"]++
		case len(loop.entries) > maxComparisons:
			shapes["table"]++
		case len(loop.entries) == 0:
			shapes["plain loop"]++
		case slices.ContainsFunc(loop.entries, func(b *block) bool { return !slices.Contains(points, b) }):
			shapes["irreducible loop"]++
		default:
			shapes["resumed loop"]++
		}
	}
}

func TestAFunctionOfAnotherShapeIsLeftAsItIs(t *testing.T) {
	body := compile([]node{{exitCall, 0}, {exitBranch, 1}, {exitReturn, 0}})
	encoded := func(pattern []instruction, holes ...int64) string {
		e := &emitter{}
		e.pattern(pattern, holes...)
		return string(e.out)
	}
	for name, change := range map[string][2]string{
		"it jumps to its entry":      {encoded(jumpToPC, 2, 2), encoded(jumpToPC, 0, 2)},
		"it leaves by another label": {encoded(jumpToPC, 2, 2), encoded(jumpToPC, 2, 1)},
		"it returns to the middle of a segment": {
			encoded(pushAddress, slot, programAddress+2), encoded(pushAddress, slot, programAddress+3),
		},
		"it returns to another function": {encoded(pushAddress, slot, programAddress+2), encoded(pushAddress, slot, 2)},
		"it keeps part of its frame":     {encoded(raiseSP, testFrame), encoded(raiseSP, 16)},
		"it sets the stack pointer": {
			encoded(returnZero), encoded([]instruction{{opI32Const, 0}, {opGlobalSet, globalSP}}) + encoded(returnZero),
		},
		"it reads its PC": {
			encoded(lowerSP, testFrame),
			encoded(lowerSP, testFrame) + encoded([]instruction{{opLocalGet, localPC}, {opGlobalSet, 7}}),
		},
		"it has an unknown instruction": {encoded(returnZero), "\xd0" + encoded(returnZero)},
	} {
		require.Contains(t, string(body), change[0], name)
		changed := strings.Replace(string(body), change[0], change[1], 1)
		m := smallModule(callee(), []byte(changed))
		m.analyse()
		m.rewrite(&Result{})
		assert.Equal(t, changed, string(m.functions[1].body), name)
	}
}

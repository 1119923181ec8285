package wasm_test

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tetratelabs/wazero"

	. "cordon/e2e/hostile"
	"cordon/runtime/wasm"
)

var (
	block, loop, end = Code{0x02, 0x40}, Code{0x03, 0x40}, Code{0x0b}
	// unknown pushes a value that the compiler cannot fold.
	unknown = Join(Const(0), Load)
	ifThen  = Join(unknown, Code{0x04, 0x40})
	add     = Code{0x6a}
)

// Every shape has these types, and a function of each of the first two, with the same number.
const takesNothing, takesAndGivesMany, givesMany = 0, 1, 2

func number(n int) Code { return binary.AppendUvarint(nil, uint64(n)) }

func sized(content ...Code) Code { return Join(number(len(Join(content...))), Join(content...)) }

func repeat(n int, code ...Code) Code { return bytes.Repeat(Join(code...), n) }

func get(local int) Code { return Join(Code{0x20}, number(local)) }

func set(local int) Code { return Join(Code{0x21}, number(local)) }

func branchIf(label int) Code { return Join(get(0), Code{0x0d}, number(label)) }

// table branches n ways to the innermost label.
func table(n int) Code { return Join(get(0), Code{0x0e}, number(n), repeat(n+1, Code{0})) }

// increment reads and sets n locals.
func increment(n int) (code Code) {
	for local := range n {
		code = append(code, Join(get(local), Const(1), add, set(local))...)
	}
	return code
}

// live gives n locals a value before body, and needs each after it.
func live(n int, body ...Code) shape {
	var before, after Code
	for local := range n {
		before = append(before, Join(unknown, set(local))...)
		after = append(after, Join(Const(0), get(local), Store)...)
	}
	return shape{locals: n, body: Join(before, Join(body...), after)}
}

// A shape is a module with one or more copies of a function.
type shape struct {
	body                    Code
	locals, copies          int
	globals, types, entries int
	// many is the number of values that the types with "many" in their names have.
	many int
}

func (s shape) assemble() []byte {
	out := Code("\x00asm\x01\x00\x00\x00")
	section := func(id byte, count int, entries ...Code) {
		out = Join(out, Code{id}, sized(number(count), Join(entries...)))
	}
	copies, many := max(s.copies, 1), sized(repeat(s.many, Code{I32}))
	empty := Code{0x60, 0, 0}
	section(1, 3+s.types, empty, Code{0x60}, many, many, Code{0x60, 0}, many, repeat(s.types, empty))
	section(3, 2+copies, Code{takesNothing, takesAndGivesMany}, repeat(copies, Code{takesNothing}))
	section(4, 1, Code{0x70, 0}, number(s.entries))
	section(5, 1, Code{0, 1})
	section(6, s.globals, repeat(s.globals, Code{I32, 1}, Const(0), end))
	section(9, 1, Code{0}, Const(0), end, sized(repeat(s.entries, Code{takesNothing})))
	body := sized(Code{1}, number(max(s.locals, 1)), Code{I32}, s.body, end)
	section(10, 2+copies, repeat(2, sized(Code{0}, Unreachable, end)), repeat(copies, body))
	return out
}

// costly lists what takes wazero's compiler gigabytes, or minutes, at a size of about n = 100.
var costly = map[string]func(n int) shape{
	"locals across loops": func(n int) shape { return live(100*n, repeat(20*n, loop, branchIf(0), end)) },
	"locals across a br_table": func(n int) shape {
		return live(200, block, branchIf(0), increment(200), table(300*n), end)
	},
	"locals down a ladder of branches": func(n int) shape {
		return live(200, block, branchIf(0), increment(200), repeat(80*n, branchIf(0)), end)
	},
	"locals in nested loops": func(n int) shape {
		return live(500, repeat(3*n, loop), repeat(3*n, branchIf(0), end))
	},
	"reads after a chain of blocks": func(n int) shape {
		return live(1, repeat(100*n, block, end, block, Code{0x0c, 0}, end), repeat(2000*n, get(0), Drop))
	},
	"operands across branches": func(n int) shape {
		return live(1, repeat(40*n, get(0), Const(1), add), repeat(40*n, ifThen, end), repeat(40*n, Drop))
	},
	"accesses before branches": func(n int) shape {
		return live(1, block, repeat(150*n, unknown, Code{0x0d, 0}), end)
	},
	"accesses behind an unreachable branch": func(n int) shape {
		skip := Join(block, Code{0x0c, 0, 0x0c, 1}, end)
		return live(1, repeat(50*n, block, skip, repeat(4, unknown, Drop), end))
	},
	"a chain of loops": func(n int) shape { return shape{body: repeat(200*n, loop, end)} },
	"nested blocks":    func(n int) shape { return shape{body: Join(repeat(1000*n, block), repeat(1000*n, end))} },
	"a wide br_table":  func(n int) shape { return shape{body: Join(block, table(10_000*n), end)} },
	"globals across calls": func(n int) shape {
		return shape{globals: 40 * n, body: repeat(40*n, Call(takesNothing))}
	},
	"globals across loops": func(n int) shape { return shape{globals: 40 * n, body: repeat(40*n, loop, end)} },
	"calls with many values": func(n int) shape {
		return shape{many: 400, body: Join(repeat(400, unknown), repeat(80*n, Call(takesAndGivesMany)), Unreachable)}
	},
	"branches with many values": func(n int) shape {
		return shape{many: 400, body: Join(Code{0x02, givesMany}, repeat(400, unknown), table(250*n), end, Unreachable)}
	},
	"many loads":       func(n int) shape { return live(1, unknown, repeat(5000*n, Load), set(0)) },
	"many conversions": func(n int) shape { return live(1, unknown, repeat(3000*n, Code{0xb3, 0xa9}), set(0)) },
	"many fills":       func(n int) shape { return live(1, repeat(200*n, repeat(3, get(0)), MemoryFill)) },
	"many bit counts":  func(n int) shape { return live(1, unknown, repeat(50_000*n, Code{0x67}), set(0)) },
}

func TestAFunctionTooCostlyToCompileIsRefused(t *testing.T) {
	for name, build := range costly {
		_, err := wasm.Meter(build(100).assemble(), false)
		assert.ErrorContains(t, err, "function 2 is too complex: compiling it could take over 1024 MiB", name)
	}
}

func TestAModuleTooCostlyForItsSizeIsRefused(t *testing.T) {
	for name, s := range map[string]shape{
		"costly functions":      {copies: 20, globals: 1000, body: repeat(1000, Call(takesNothing))},
		"globals and functions": {copies: 20_000, globals: 20_000},
		"types and functions":   {copies: 50_000, types: 50_000},
	} {
		_, err := wasm.Meter(s.assemble(), false)
		assert.ErrorContains(t, err, "too complex for its size", name)
	}
	for _, s := range []shape{{copies: 1 << 18}, {types: 1 << 18}} {
		_, err := wasm.Meter(s.assemble(), false)
		assert.ErrorContains(t, err, "more than 262144 entries")
	}
}

func TestATableIsKeptIfItsDispatcherWouldBeCostly(t *testing.T) {
	for globals, dispatched := range map[int]bool{0: true, 4000: false} {
		s := shape{globals: globals, entries: 4000, body: Join(unknown, Code{0x11, takesNothing, 0})}
		metered, err := wasm.Meter(s.assemble(), false)
		require.NoError(t, err)
		assert.Equal(t, dispatched, !bytes.Contains(metered.Code, s.body))
	}
}

// compile returns how much wazero allocates for a module, garbage included.
func compile(t *testing.T, metered *wasm.Metered) uint64 {
	r := wazero.NewRuntime(t.Context())
	defer r.Close(t.Context())
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := r.CompileModule(t.Context(), metered.Code)
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	return after.TotalAlloc - before.TotalAlloc
}

// This fails if a new wazero no longer fits the weights.
func TestTheEstimateCoversWhatTheCompilerAllocates(t *testing.T) {
	const sharedByWorkers, garbage = 2 << 30, 3
	for name, build := range costly {
		metered, err := wasm.Meter(build(3).assemble(), false)
		require.NoError(t, err, name)
		assert.Less(t, compile(t, metered), uint64(garbage*sharedByWorkers/metered.Workers), name)
	}
}

// Compilers make such functions of large parsers and interpreters.
func TestALargeStructuredFunctionIsCompiled(t *testing.T) {
	statement := Join(block, branchIf(0), get(1), Load, set(2), Call(takesNothing), branchIf(1), increment(3), end)
	inner := Join(loop, block, repeat(10, statement), end, increment(50), branchIf(0), end)
	s := live(50, repeat(100, loop, repeat(4, inner), branchIf(0), end))
	s.globals = 8
	metered, err := wasm.Meter(s.assemble(), false)
	require.NoError(t, err, "500 loops and 4,400 blocks over 50 locals")
	compile(t, metered)
}

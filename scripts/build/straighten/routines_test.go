package straighten

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// The routines are tried on every size up to this, at every alignment, against each end of memory.
const maxSize, memorySize = 200, 1 << 16

type routinesFixture struct {
	memory []byte
	call   func(name string, args ...int) int
}

func newRoutinesFixture(t *testing.T) routinesFixture {
	t.Parallel()
	m := smallModule()
	m.addRoutines()
	instance := instantiate(t, m)
	memory, _ := instance.Memory().Read(0, memorySize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(memory)
	return routinesFixture{memory, func(name string, args ...int) int {
		var params []uint64
		for _, arg := range args {
			params = append(params, uint64(arg))
		}
		results, err := instance.ExportedFunction(name).Call(t.Context(), params...)
		require.NoError(t, err, "%s%v", name, args)
		if len(results) == 0 {
			return 0
		}
		return int(int32(results[0]))
	}}
}

func eachSpan(try func(at, size int)) {
	for size := range maxSize {
		for gap := range 17 {
			try(1+gap, size)
			try(memorySize-size-gap, size)
		}
	}
}

// places returns some offsets in and just around a span: all those near its ends, and one that moves with at.
func places(at, size int) []int {
	return []int{-1, 0, 1, 2, at % (size + 1), size / 2, size - 2, size - 1, size}
}

func TestComparingBytes(t *testing.T) {
	f := newRoutinesFixture(t)
	const other = 1000
	eachSpan(func(at, size int) {
		a, b := f.memory[at:at+size], f.memory[other:other+size]
		for _, differing := range places(at, size) {
			copy(b, a)
			f.memory[other+differing] ^= 1 << (at % 8)
			order := bytes.Compare(a, b)
			require.Equal(t, order, cmp.Compare(f.call("memcmp", at, other, size), 0))
			require.Equal(t, -order, cmp.Compare(f.call("memcmp", other, at, size), 0))
			require.Equal(t, order == 0, f.call("memeqbody", at, other, size) == 1)
			require.Equal(t, order == 0, f.call("memeqbody", other, at, size) == 1)
		}
	})
}

func TestFindingAByte(t *testing.T) {
	f := newRoutinesFixture(t)
	const wanted = 0xe9
	clear(f.memory)
	eachSpan(func(at, size int) {
		for _, place := range places(at, size) {
			// The byte is there, and again from three bytes on.
			around := f.memory[at-1 : min(at+size+16, memorySize)]
			for i := range around {
				around[i] = 0
				if i-1 == place || i-1 > place+2 {
					around[i] = wanted
				}
			}
			want := 0
			if i := bytes.IndexByte(f.memory[at:at+size], wanted); i >= 0 {
				want = at + i
			}
			require.Equal(t, want, f.call("memchr", at, wanted, size))
		}
	})
}

func TestCopyingAndClearing(t *testing.T) {
	f := newRoutinesFixture(t)
	start, want := bytes.Clone(f.memory), bytes.Clone(f.memory)
	check := func(name string, args ...int) {
		f.call(name, args...)
		require.True(t, bytes.Equal(want, f.memory), "%s%v", name, args)
		copy(want, start)
		copy(f.memory, start)
	}
	eachSpan(func(at, size int) {
		clear(want[at : at+size])
		check("cordon:clear", at, size)
		for _, distance := range []int{-300, -17, -1, 0, 1, 17, 300} {
			from := min(max(at+distance, 0), memorySize-size)
			copy(want[at:at+size], want[from:])
			check("cordon:copy", at, from, size)
		}
	})
}

func TestBulkInstructionsOfEachFixedSize(t *testing.T) {
	t.Parallel()
	const to, from = 1000, 1005
	for size := range int64(maxUnrolled + 2) {
		e := &emitter{writer{out: declare([]byte{typeI32})}}
		e.pattern(reloadSP)
		e.code(apply(opMemoryCopy, with(opI32Const, to), with(opI32Const, from), with(opI32Const, size)))
		e.code(apply(opMemoryCopy, with(opI32Const, from+200), with(opI32Const, to+200), with(opI32Const, size)))
		e.code(apply(opMemoryFill, with(opI32Const, to+400), with(opI32Const, 0), with(opI32Const, size)))
		e.pattern(raiseSP, slot)
		e.pattern(returnZero)
		m := smallModule(append(e.out, byte(opUnreachable), byte(opEnd)))
		m.analyse()
		require.NotNil(t, m.functions[0].graph)
		m.rewrite(&Result{})

		instance := instantiate(t, m)
		memory, _ := instance.Memory().Read(0, 2000)
		_, _ = rand.NewChaCha8([32]byte{}).Read(memory)
		want := bytes.Clone(memory)
		copy(want[to:][:size], want[from:])
		copy(want[from+200:][:size], want[to+200:])
		clear(want[to+400:][:size])
		_, err := instance.ExportedFunction("f0").Call(t.Context(), 0)
		require.NoError(t, err)
		require.Equal(t, want, memory, "size %d", size)
	}
}

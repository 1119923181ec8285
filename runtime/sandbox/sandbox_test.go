package sandbox

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/hostile"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/budget"
)

var testLimits = Limits{MemoryMiB: 16, Time: 10 * time.Second, ResultBytes: 1 << 10}

func anything(string) error { return nil }

// answer is a Host.
type answer func(request []byte) ([]byte, error)

func (a answer) Invoke(_ string, request []byte) ([]byte, error) { return a(request) }
func (answer) Close()                                            {}

func with(a answer) Start {
	return func(context.Context, *budget.Memory) ([]byte, Host) { return nil, a }
}

// relay passes "ping" to the host and answers with the reply.
func relay() []byte {
	return hostile.Case{Name: "relay", Build: func(k hostile.Kind, first int) (hostile.Module, hostile.Code) {
		return hostile.Module{Imports: []hostile.Import{k.Host("f")}, Data: "ping"}, k.Invoke(first, 0, 4)
	}}.Binary(hostile.Cordon)
}

func echo(request []byte) ([]byte, error) { return request, nil }

func TestADamagedCacheEntryIsRebuilt(t *testing.T) {
	cache := t.TempDir()
	entry := func() (path string, content []byte) {
		m, err := NewEngine(cache, 1).Load(t.Context(), relay(), anything, testLimits)
		require.NoError(t, err)
		defer m.Close()
		result, err := m.Call(t.Context(), with(echo))
		require.NoError(t, err)
		require.Equal(t, "ping", string(result))
		require.NoError(t, filepath.WalkDir(cache, func(p string, d fs.DirEntry, err error) error {
			if err == nil && !d.IsDir() && d.Name() != sealFile {
				path = p
				content, err = os.ReadFile(p)
			}
			return err
		}))
		return path, content
	}
	path, good := entry()
	before, _ := os.Stat(path)
	entry()
	after, _ := os.Stat(path)
	assert.Equal(t, before.ModTime(), after.ModTime(), "a sound entry is used as it is")

	// The functions' offsets follow the header, and wazero does not check them.
	offsets := 6 + 1 + int(good[6]) + 4
	misplaced := bytes.Clone(good)
	misplaced[offsets] ^= 0x31
	for _, damaged := range [][]byte{nil, good[:len(good)/2], bytes.Repeat([]byte{0xff}, len(good)), misplaced} {
		require.NoError(t, os.WriteFile(path, damaged, 0o600))
		_, rebuilt := entry()
		assert.Equal(t, good, rebuilt)
	}
}

func TestACacheThatCannotBeWrittenIsDoneWithout(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	m, err := NewEngine(file, 1).Load(t.Context(), relay(), anything, testLimits)
	require.NoError(t, err)
	m.Close()
}

func TestConcurrentCallsAreBounded(t *testing.T) {
	m, err := NewEngine("", 3).Load(t.Context(), relay(), anything, testLimits)
	require.NoError(t, err)
	defer m.Close()
	var running atomic.Int32
	var calls sync.WaitGroup
	release := make(chan struct{})
	for range 10 {
		calls.Go(func() {
			_, err := m.Call(t.Context(), with(func([]byte) ([]byte, error) {
				running.Add(1)
				<-release
				return nil, nil
			}))
			assert.NoError(t, err)
		})
	}
	require.Eventually(t, func() bool { return running.Load() >= 3 }, 5*time.Second, time.Millisecond)
	assert.Never(t, func() bool { return running.Load() > 3 }, 100*time.Millisecond, time.Millisecond)
	close(release)
	calls.Wait()
}

func TestAHostFunctionThatHangsBlocksNeitherItsCallerNorTheNext(t *testing.T) {
	limits := testLimits
	limits.Time = 300 * time.Millisecond
	m, err := NewEngine("", 1).Load(t.Context(), relay(), anything, limits)
	require.NoError(t, err)
	defer m.Close()
	_, err = m.Call(t.Context(), with(func([]byte) ([]byte, error) {
		<-t.Context().Done()
		return nil, nil
	}))
	assert.Equal(t, abi.Timeout, abi.CodeOf(err))
	_, err = m.Call(t.Context(), with(echo))
	assert.NoError(t, err)
}

func TestNoCapabilityIsLiveDuringInitialisation(t *testing.T) {
	binary := hostile.Case{Name: "early", Build: func(k hostile.Kind, first int) (hostile.Module, hostile.Code) {
		prepare := hostile.Func{Export: exportPrepare, Signature: hostile.Signature{Params: []byte{hostile.I32}}, Body: k.Invoke(first, 0, 0)}
		return hostile.Module{Imports: []hostile.Import{k.Host("f")}, Funcs: []hostile.Func{prepare}}, k.Answer(4096, 70)
	}}.Binary(hostile.Cordon)
	m, err := NewEngine("", 1).Load(t.Context(), binary, anything, testLimits)
	require.NoError(t, err)
	defer m.Close()
	kept, err := m.Call(t.Context(), with(echo))
	require.NoError(t, err)
	assert.Contains(t, string(kept), "no capability is live")
}

// FuzzPointers gives a real guest any pointers. What crosses the wall must be
// exactly the bytes that they name inside its memory, or the call must fail.
func FuzzPointers(f *testing.F) {
	const size = pageBytes
	field := func(i int) hostile.Code { return hostile.Join(hostile.Const(4*i), hostile.Load) }
	// The guest takes five numbers as its input, and uses them as they are.
	binary := hostile.Case{Name: "pointers", Build: func(k hostile.Kind, first int) (hostile.Module, hostile.Code) {
		return hostile.Module{Imports: []hostile.Import{k.Host("f")}}, hostile.Join(
			hostile.Const(0), hostile.Call(0), field(3), field(4), hostile.Const(0),
			field(0), field(1), hostile.Call(first), hostile.Drop, field(2), hostile.Call(0), hostile.Call(1))
	}}.Binary(hostile.Cordon)
	m, err := NewEngine("", 1).Load(context.Background(), binary, anything, testLimits)
	require.NoError(f, err)
	f.Add(uint32(0), uint32(20), uint32(100), uint32(90), uint32(30))
	f.Add(uint32(size-1), uint32(2), uint32(0), uint32(0), uint32(0))
	f.Add(uint32(0), uint32(0), uint32(size-4), uint32(0), uint32(0))
	f.Add(uint32(0), uint32(0), uint32(0), uint32(1<<32-1), uint32(2))
	f.Fuzz(func(t *testing.T, request, requestSize, into, result, resultSize uint32) {
		memory := make([]byte, size)
		for i, n := range []uint32{request, requestSize, into, result, resultSize} {
			copy(memory[4*i:], []byte{byte(n), byte(n >> 8), byte(n >> 16), byte(n >> 24)})
		}
		inside := func(pointer, n uint32) bool { return uint64(pointer)+uint64(n) <= size }
		got, err := m.Call(t.Context(), func(context.Context, *budget.Memory) ([]byte, Host) {
			return memory[:20], answer(func(seen []byte) ([]byte, error) {
				if assert.True(t, inside(request, requestSize)) {
					assert.True(t, bytes.Equal(memory[request:][:requestSize], seen))
				}
				return []byte("reply"), nil
			})
		})
		if !inside(request, requestSize) || !inside(into, 5) || !inside(result, resultSize) || resultSize > uint32(testLimits.ResultBytes) {
			require.Regexp(t, "pointer outside its memory|result is", err)
			return
		}
		require.NoError(t, err)
		copy(memory[into:], "reply")
		require.True(t, bytes.Equal(memory[result:][:resultSize], got))
	})
}

func TestAPartWithNoMemoryToStartInIsRefused(t *testing.T) {
	m, err := NewEngine("", 1).Load(t.Context(), relay(), anything, testLimits)
	require.NoError(t, err)
	defer m.Close()
	memory := budget.New(testLimits.MemoryMiB)
	held := memory.Left()
	require.NoError(t, memory.Take(held))
	_, err = m.Spawn(t.Context(), memory, nil, answer(echo))
	require.ErrorContains(t, err, "ran out of memory")

	memory.Give(held)
	result, err := m.Spawn(t.Context(), memory, nil, answer(echo))
	require.NoError(t, err)
	assert.Contains(t, string(result), "ping")
}

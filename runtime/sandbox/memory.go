package sandbox

import (
	"bytes"
	"context"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/tetratelabs/wazero/experimental"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

// Guest memory is mapped outside Go's heap, where it would upset the pacing of
// the collector. Small regions are kept for reuse.
const (
	quietAfter   = time.Second / 2
	maxIdleBytes = 8 << 20
)

// A region is address space for one guest. Only its first `used` bytes have
// ever been handed out; the rest is as the system gave it, zero.
type region struct {
	data []byte
	used int
}

type regionPool struct {
	mu   sync.Mutex
	idle []*region
	// busyLimit is how many are kept while calls overlap.
	busyLimit int
	puts      int
	quiet     *time.Timer
}

func (p *regionPool) get(size int) (*region, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, r := range slices.Backward(p.idle) {
		if len(r.data) == size {
			p.idle = slices.Delete(p.idle, i, i+1)
			return r, nil
		}
	}
	data, err := reserve(size)
	return &region{data: data}, err
}

func (p *regionPool) put(r *region) {
	if r.used > maxIdleBytes {
		release(r.data)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, r)
	p.keep(p.busyLimit)
	if p.puts++; p.quiet == nil {
		p.quiet = time.AfterFunc(quietAfter, p.settle)
	}
	p.quiet.Reset(quietAfter)
}

// settle gives back what a run of calls has left, once they have stopped.
func (p *regionPool) settle() {
	const callsWorthCollecting = 50
	p.mu.Lock()
	p.keep(0)
	collect := p.puts >= callsWorthCollecting
	if collect {
		p.puts = 0
	}
	p.mu.Unlock()
	if collect {
		debug.FreeOSMemory()
	}
}

// keep releases all but the n regions used last.
func (p *regionPool) keep(n int) {
	old := max(len(p.idle)-n, 0)
	for _, r := range p.idle[:old] {
		release(r.data)
	}
	p.idle = slices.Delete(p.idle, 0, old)
}

// Memory is one guest's linear memory.
type Memory struct {
	pool   *regionPool
	region *region
	guest  *Guest
	// size is how much the guest can address, and image is what it starts as.
	size  int
	image []*[chunkBytes]byte
}

func (e *Engine) newMemory(g *Guest, s *snapshot) (*Memory, error) {
	r, err := e.regions.get(g.Limits.MemoryMiB << 20)
	if err != nil {
		return nil, trail.Faultf("out_of_memory", abi.Unavailable, "the system has no memory for the tool: %v", err)
	}
	m := &Memory{pool: &e.regions, region: r, guest: g}
	if s != nil {
		m.image = s.chunks
	}
	return m, nil
}

// Context makes wazero use m for the next instance.
func (m *Memory) Context(ctx context.Context) context.Context {
	return experimental.WithMemoryAllocator(ctx, experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return m }))
}

// Reallocate lets the guest address size bytes. Every byte is set, to the
// snapshot's or to zero, before it comes into reach, so nothing that an earlier
// call left in the region can be read. Comparing first is faster than writing,
// and keeps untouched pages unallocated.
func (m *Memory) Reallocate(size uint64) []byte {
	r := m.region
	if size > uint64(len(r.data)) || m.guest.Memory.Take(int(size)-m.size) != nil || commit(r.data[:size]) != nil {
		m.guest.starved = true
		return nil
	}
	for ; m.size < int(size); m.size += chunkBytes {
		want := &zeros
		if i := m.size / chunkBytes; i < len(m.image) {
			want = m.image[i]
		}
		if have, fresh := r.data[m.size:][:chunkBytes], m.size >= r.used; fresh && want != &zeros || !fresh && !bytes.Equal(have, want[:]) {
			copy(have, want[:])
		}
	}
	r.used = max(r.used, m.size)
	return r.data[:size:size]
}

// Free does nothing: wazero calls it when a guest exits, while host code may
// still be looking at the memory.
func (m *Memory) Free() {}

// Release gives the memory up, once no code of the guest's is running.
func (m *Memory) Release() {
	m.pool.put(m.region)
	m.region = nil
}

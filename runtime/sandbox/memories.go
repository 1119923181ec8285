package sandbox

import (
	"context"

	"github.com/tetratelabs/wazero/experimental"
)

// Memories serves a guest that is several instances, as an Extism plug-in and
// its kernel are. They share one limit. What the first starts with is not
// counted, so that the second may be as large as a module of any other kind.
type Memories struct {
	all   []*Memory
	given int
}

// NewMemories reserves n memories for a guest.
func (e *Engine) NewMemories(g *Guest, n int) (*Memories, error) {
	s := new(Memories)
	for range n {
		m, err := e.newMemory(g, nil)
		if err != nil {
			s.Release()
			return nil, err
		}
		s.all = append(s.all, m)
	}
	return s, nil
}

// Context makes wazero use the memories for the next instances.
func (s *Memories) Context(ctx context.Context) context.Context {
	return experimental.WithMemoryAllocator(ctx, experimental.MemoryAllocatorFunc(func(initial, _ uint64) experimental.LinearMemory {
		m := s.all[s.given]
		if s.given == 0 {
			m.guest.Memory.Give(int(initial))
		}
		s.given++
		return m
	}))
}

// Release gives the memories up, once no code of the guest's is running.
func (s *Memories) Release() {
	for _, m := range s.all {
		m.Release()
	}
}

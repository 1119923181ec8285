package files

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/budget"
	"cordon/hostfuncs/trail"
)

// MaxHandles is how many files and walks one call may hold open, and MaxWalks
// how many of them may be walks, which hold buffers and goroutines.
const (
	MaxHandles = 64
	MaxWalks   = 4
)

// Options are what differs from call to call.
type Options struct {
	// WrapUp is when walks stop and return what they have. Zero is never.
	WrapUp time.Time
	// AllowCredentials lifts withholding for some files.
	AllowCredentials []string
	Trail            *trail.Trail
	// Handles is the call's table. It may be nil if only Walk and Open are used.
	Handles *Handles
	// Progress, if set, counts the bytes that scans and hashes have read.
	Progress *atomic.Int64
	// Memory, if set, is charged for buffers, queues and listings.
	Memory *budget.Memory
	// View, if set, keeps the call's files steady.
	View *View
	// Archives, if set, lets paths and walks lead into archives.
	Archives *Archives
	// Hides, if set, picks the paths that walks pass over as if they were not there.
	Hides func(path string) bool
}

// Session is one call's access to a Tree.
type Session struct {
	ctx     context.Context
	tree    *Tree
	options Options
	guard   func() *guard
}

// Session starts a call's access. Work that it starts ends with ctx.
func (t *Tree) Session(ctx context.Context, options Options) *Session {
	if options.Progress == nil {
		options.Progress = new(atomic.Int64)
	}
	return &Session{ctx: ctx, tree: t, options: options, guard: sync.OnceValue(func() *guard { return newGuard(t.config) })}
}

// Handles holds what one call has open. A number means nothing to another call.
// Only the goroutine that runs the call may use it.
type Handles struct {
	open        map[int]io.Closer
	last, walks int
}

// add takes over c, and closes it if the table is full.
func (h *Handles) add(c io.Closer) (int, error) {
	_, isWalk := c.(*cursor)
	if len(h.open) >= MaxHandles || isWalk && h.walks >= MaxWalks {
		_ = c.Close()
		return 0, abi.Errorf(abi.TooLarge, "a call may hold %d handles open, %d of them walks; close one first", MaxHandles, MaxWalks)
	}
	if h.open == nil {
		h.open = map[int]io.Closer{}
	}
	if isWalk {
		h.walks++
	}
	h.last++
	h.open[h.last] = c
	return h.last, nil
}

// Release closes one handle.
func (h *Handles) Release(handle int) error {
	c, ok := h.open[handle]
	if !ok {
		return errHandle(handle)
	}
	if _, isWalk := c.(*cursor); isWalk {
		h.walks--
	}
	delete(h.open, handle)
	return c.Close()
}

// Close releases everything that the call left open.
func (h *Handles) Close() error {
	for handle := range h.open {
		_ = h.Release(handle) // nothing was written, so nothing can be lost
	}
	return nil
}

func errHandle(handle int) error {
	return abi.Errorf(abi.Invalid, "handle %d is not open in this call", handle)
}

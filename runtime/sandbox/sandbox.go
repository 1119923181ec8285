// Package sandbox prepares, instantiates and calls modules. It knows nothing of
// MCP or of files, and trusts nothing about a module: not its imports, its
// pointers, its appetite or its willingness to stop.
package sandbox

import (
	"context"
	"errors"
	"io"
	"runtime"
	"time"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/budget"
	"cordon/hostfuncs/trail"
)

// Engine holds what modules share: the compile cache and the bound on calls.
type Engine struct {
	cacheDir string
	// running holds a token for each call in progress. One that is stuck past
	// its deadline, in a system call that never returns, moves to stuck.
	running, stuck chan struct{}
	regions        regionPool
}

// NewEngine returns an engine that runs at most `calls` calls at once. An empty
// cacheDir turns the compile cache off.
func NewEngine(cacheDir string, calls int) *Engine {
	const maxStuck = 32
	return &Engine{cacheDir: cacheDir, running: make(chan struct{}, calls), stuck: make(chan struct{}, maxStuck), regions: regionPool{busyLimit: 2 * calls}}
}

// Limits bound each call of a module, and its initialisation.
type Limits struct {
	MemoryMiB int
	Time      time.Duration
	// ResultBytes is the hard cap on a result.
	ResultBytes int
	// Prints takes what the module writes to stdout and stderr, from any goroutine. Nil discards it.
	Prints io.Writer
}

// These bound what a module hands to one host function.
const (
	MaxRequestBytes  = 16 << 20
	maxRequestValues = 8192
)

// Host answers the host functions of one call.
type Host interface {
	Invoke(name string, request []byte) ([]byte, error)
	// Close is called once the module has stopped, which may be after Call has
	// returned.
	Close()
}

// Start begins a call once it is its turn: ctx ends at its deadline, and
// memory is what the guest and the host may hold for it between them.
type Start func(ctx context.Context, memory *budget.Memory) (input []byte, host Host)

// stopped explains why ctx ended.
func stopped(ctx context.Context, limit time.Duration) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return trail.Faultf("cancelled", abi.Failed, "the call was cancelled")
	}
	return trail.Faultf("deadline", abi.Timeout,
		"the tool was stopped at its time limit of %v; ask for less, such as one folder or file", limit)
}

// Run calls work once fewer than the engine's bound are running, with a context
// that ends at the time limit. It returns by then even if work does not. Work
// passes its outcome to done, and may go on to clean up.
func (e *Engine) Run(ctx context.Context, limit time.Duration, work func(ctx context.Context, done func([]byte, error))) ([]byte, error) {
	select {
	case e.running <- struct{}{}:
	default:
		select {
		case e.running <- struct{}{}:
		case <-ctx.Done():
			return nil, stopped(ctx, limit)
		case <-time.After(limit):
			return nil, trail.Faultf("busy", abi.Timeout,
				"the server is busy with %d other calls; try again", cap(e.running))
		}
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var result []byte
	var err error
	finished := make(chan struct{})
	go func() {
		GrowStack()
		work(ctx, func(r []byte, e error) {
			result, err = r, e
			close(finished)
		})
	}()
	select {
	case <-finished:
		if <-e.running; err != nil && ctx.Err() != nil {
			return nil, stopped(ctx, limit)
		}
		return result, err
	case <-ctx.Done():
	}
	// Wait a moment, so that the audit record holds all that the call did.
	const grace = 100 * time.Millisecond
	select {
	case <-finished:
		<-e.running
	case <-time.After(grace):
		go e.await(finished)
	}
	return nil, stopped(ctx, limit)
}

func (e *Engine) await(finished <-chan struct{}) {
	select {
	case <-finished:
		<-e.running
	case e.stuck <- struct{}{}:
		<-e.running
		<-finished
		<-e.stuck
	}
}

// GrowStack gives a new goroutine the stack that a call needs. One copy while it
// is shallow costs much less than the several that would follow.
//
//go:noinline
func GrowStack() {
	var frame [12 << 10]byte
	runtime.KeepAlive(&frame)
}

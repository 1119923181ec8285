package hostfuncs

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/budget"
	"cordon/hostfuncs/trail"
)

// Env is what all the calls of one process share: policy's settings, and what the runtime lends to capabilities.
type Env struct {
	*Settings
	// Announce writes a change to the audit log, before it is made.
	Announce func(change, agent string, details trail.Details) error
	// RecentCalls searches the audit log.
	RecentCalls func(agent string, r abi.CallsRequest) (abi.Calls, error)
	// View returns the part of policy that modules may see, but for its roots.
	View func() abi.PolicyView
	// Errand runs one of a capability's errands: in the broker, if there is one.
	Errand func(errand Func) ([]byte, error)
	// Confine, if set, rewrites a command so that it can read and write only some folders.
	Confine func(cmd *exec.Cmd, read []string, write string) error

	holder
}

// Scope is what policy gives one module.
type Scope struct {
	Module, Digest string
	// Prepares names the data sets that its manifest says it makes an index of.
	Prepares         []string
	Roots            []string
	AllowCredentials []string
	// Connectors names those that it may reach.
	Connectors []string
	Time       time.Duration
	MemoryMiB  int
}

// WorkingTime is how long a call may work before it must wrap up, to return what it has in time.
func (s Scope) WorkingTime() time.Duration { return s.Time - min(s.Time/5, 2*time.Second) }

// Call is what one tool call may reach.
type Call struct {
	Env   *Env
	Scope Scope
	// Ctx ends at the call's deadline, or when it is cancelled. WrapUp comes a little before.
	Ctx    context.Context
	WrapUp time.Time
	// Agent is empty for a caller without a token. Caller is its name in the audit log.
	Agent, Caller, Tool string
	// Operator is set for a call that one of the operator's own commands makes.
	Operator bool
	// Query is the arguments, but for those that only choose a page.
	Query string

	Trail  *trail.Trail
	Memory *budget.Memory
	// Progress counts the bytes read.
	Progress *atomic.Int64

	// Preparing names the data set, in a run that makes an index of one. Such a run has no tool.
	Preparing string
	// Parent is the first instance's Call, in a part.
	Parent *Call
	// Spawn runs a new instance of the module for another Call, and closes that. It is nil in a part.
	Spawn func(other *Call, input []byte) ([]byte, error)

	holder
}

// Whole returns the Call that holds what all the parts of a call share.
func (c *Call) Whole() *Call { return cmp.Or(c.Parent, c) }

// OpenOnce returns the way to a value that a family opens once in each Env, on first use.
// If the value is an io.Closer, it is closed with the Env.
func OpenOnce[T any](open func(*Env) T) func(*Env) T {
	key := new(int)
	return func(e *Env) T { return hold(&e.holder, key, func() T { return open(e) }) }
}

// BindOnce is OpenOnce for a value that belongs to one Call.
func BindOnce[T any](bind func(*Call) T) func(*Call) T {
	key := new(int)
	return func(c *Call) T { return hold(&c.holder, key, func() T { return bind(c) }) }
}

// A holder keeps what families have opened. Each key maps to a func() T.
type holder struct {
	values  sync.Map
	mu      sync.Mutex
	closers []io.Closer
}

func hold[T any](h *holder, key *int, open func() T) T {
	get, known := h.values.Load(key)
	if !known {
		get, _ = h.values.LoadOrStore(key, sync.OnceValue(func() T {
			value := open()
			if closer, ok := any(value).(io.Closer); ok {
				h.mu.Lock()
				defer h.mu.Unlock()
				h.closers = append(h.closers, closer)
			}
			return value
		}))
	}
	return get.(func() T)()
}

// Close closes all that was opened.
func (h *holder) Close() (err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, closer := range h.closers {
		err = errors.Join(err, closer.Close())
	}
	h.closers = nil
	return err
}

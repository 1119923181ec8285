// Package parts runs pieces of one call side by side, each in a new instance of its module.
// A part shares the call's grants, deadline, memory and audit record, and has handles of its own.
package parts

import (
	"context"
	"runtime"
	"sync"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

// Family needs no grant: a part can do only what its call can.
var Family = hostfuncs.Table{
	hostfuncs.Define("", hostfuncs.OwnCall, hostfuncs.Descriptor{
		Reach: hostfuncs.Always("the call's own module"), WhilePreparing: true,
		Funcs: []hostfuncs.Func{
			hostfuncs.Handle("call_part", "Start a part of this call in a new instance, or collect the oldest.", serve),
		},
	}),
}

func serve(c *hostfuncs.Call, r abi.PartRequest) (result abi.Bytes, err error) {
	switch {
	case c.Spawn == nil:
		err = trail.Faultf("no_parts", abi.Denied, "a part starts no parts, and nor does an Extism plug-in")
	case r.Collect:
		result.Body, err = queueOf(c).collect()
	default:
		err = queueOf(c).start(r.Body)
	}
	return result, err
}

// A queue holds a call's parts in the order that they were started. Only the call's own goroutine uses it.
type queue struct {
	call  *hostfuncs.Call
	parts []*part
	// turn is the call's own core. One part can always have it, so a busy server only runs them in turn.
	turn    chan struct{}
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
}

type part struct {
	done   chan struct{}
	result []byte
	err    error
}

var (
	// spareCores holds a token for each part that runs beside another of its call.
	spareCores = hostfuncs.OpenOnce(func(*hostfuncs.Env) chan struct{} {
		return make(chan struct{}, runtime.GOMAXPROCS(0)-1)
	})
	queueOf = hostfuncs.BindOnce(func(c *hostfuncs.Call) *queue {
		q := &queue{call: c, turn: make(chan struct{}, 1)}
		q.ctx, q.stop = context.WithCancel(c.Ctx)
		return q
	})
)

func (q *queue) start(input []byte) error {
	if len(q.parts) >= abi.MaxParts {
		return abi.Errorf(abi.TooLarge, "a call may have %d parts started; collect one first", abi.MaxParts)
	}
	// The host holds the input, and the message that is made of it.
	held := 2 * len(input)
	if err := q.call.Memory.Take(held); err != nil {
		return err
	}
	p := &part{done: make(chan struct{})}
	q.parts = append(q.parts, p)
	q.running.Go(func() {
		defer close(p.done)
		defer q.call.Memory.Give(held)
		p.result, p.err = q.run(input)
	})
	return nil
}

func (q *queue) run(input []byte) ([]byte, error) {
	c := q.call
	select {
	case q.turn <- struct{}{}:
		defer func() { <-q.turn }()
	case spareCores(c.Env) <- struct{}{}:
		defer func() { <-spareCores(c.Env) }()
	case <-q.ctx.Done():
		return nil, errLate
	}
	memory := c.Memory.Share()
	result, err := c.Spawn(&hostfuncs.Call{
		Env: c.Env, Scope: c.Scope, Ctx: q.ctx, WrapUp: c.WrapUp, Agent: c.Agent, Tool: c.Tool, Query: c.Query,
		Trail: c.Trail, Memory: memory, Progress: c.Progress, Preparing: c.Preparing, Parent: c,
	}, input)
	memory.Release()
	if err == nil {
		err = c.Memory.Take(len(result))
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

var errLate = abi.Errorf(abi.Timeout, "the part did not finish in time")

func (q *queue) collect() ([]byte, error) {
	if len(q.parts) == 0 {
		return nil, abi.Errorf(abi.Invalid, "no part has been started")
	}
	p := q.parts[0]
	select {
	case <-p.done:
	case <-q.ctx.Done():
		return nil, errLate
	}
	q.parts[0], q.parts = nil, q.parts[1:]
	q.call.Memory.Give(len(p.result))
	return p.result, p.err
}

// Close stops the parts that were not collected, and waits for them, so that none outlives its audit record.
func (q *queue) Close() error {
	q.stop()
	q.running.Wait()
	return nil
}

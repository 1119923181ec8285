// Package gate is the one path of every tool call, from stdio, HTTP or the
// command line. It identifies the caller, normalises the arguments, asks for
// approval, runs the module, checks the result, writes the audit record, and
// only then releases the result.
//
// It trusts policy, and neither callers nor modules. It names no tool, module or
// capability: it knows them by the registry, and by their descriptors.
package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
	"cordon/runtime/agents"
	"cordon/runtime/audit"
	"cordon/runtime/registry"
)

// Request is one attempt to call a tool.
type Request struct {
	Tool string
	// Arguments is a JSON object, or empty.
	Arguments json.RawMessage
	// Token is the token that the connection presented, if any.
	Token string
	// Operator is set by the operator's own commands, and by no transport.
	Operator bool
	// Progress, if set, is told about once a second how far the call has got.
	Progress func(elapsed time.Duration, text string)
}

// Result is what the caller may see.
type Result struct {
	Text    string
	IsError bool
	// NoSuchTool marks an error that MCP reports as the protocol's.
	NoSuchTool bool
}

// An attempt is a call on its way through the gate.
type attempt struct {
	Request
	tool  *registry.Tool
	agent string
	// arguments are as sent until normalise has run, and canonical after.
	arguments map[string]json.RawMessage
	// accessToken is that argument, once it is out of the others.
	accessToken string

	trail     trail.Trail
	bytesRead atomic.Int64
	// announced counts the uses of functions that have audit records of their own.
	announced atomic.Int64
	// The module's goroutine sets these, and may outlast the call's deadline.
	call        atomic.Pointer[hostfuncs.Call]
	hostFailure atomic.Pointer[trail.Fault]
}

// Call takes one request through the gate.
func (g *Gate) Call(ctx context.Context, r Request) Result {
	start := time.Now()
	a := &attempt{Request: r, agent: agents.Anonymous}
	if r.Operator {
		a.agent = agents.Operator
	}
	if r.Progress != nil {
		defer a.report(start)()
	}
	// Nothing may happen that could not be recorded.
	log, err := g.auditLog()
	if err != nil {
		return g.result(nil, auditFault(err), false)
	}
	output, err := g.attempt(ctx, a)
	output, err = g.policy.Profile.Release(a.call.Load(), output, err)
	if failure := log.Append(a.record(ctx, start, err)); failure != nil {
		return g.result(nil, auditFault(failure), false)
	}
	return g.result(output, err, a.tool == nil)
}

func (g *Gate) attempt(ctx context.Context, a *attempt) (output []byte, err error) {
	defer func() {
		if recover() != nil {
			err = trail.Faultf("internal", abi.Failed,
				"Cordon hit an internal fault in this call; other calls are not affected")
		}
	}()
	tools := g.Registry()
	var unknown error
	a.tool, unknown = tools.Find(a.Tool)
	malformed := a.parse()
	if err := cmp.Or(g.identify(ctx, a), unknown); err != nil {
		return nil, err
	}
	if g.policy.Fault != "" && (a.tool.Effects != hostfuncs.SeesPolicy || a.tool.Module.Toolset == "") {
		return nil, registry.BrokenPolicy("%s", g.policy.Fault)
	}
	if err := cmp.Or(tools.Fault(), malformed); err != nil {
		return nil, err
	}
	if err := a.normalise(); err != nil {
		return nil, err
	}
	if err := g.approve(ctx, a); err != nil {
		return nil, err
	}
	return g.run(ctx, a)
}

func (g *Gate) result(output []byte, err error, noSuchTool bool) Result {
	if err != nil {
		return Result{Text: registry.Visible(g.policy.Profile.Explain(err)), IsError: true, NoSuchTool: noSuchTool}
	}
	return Result{Text: registry.Visible(string(output))}
}

func (a *attempt) record(ctx context.Context, start time.Time, err error) audit.Record {
	r := audit.Record{
		Agent: a.agent, Tool: a.Tool, Status: status(ctx, err), Details: a.trail.Details(),
		DurationMS: audit.Milliseconds(time.Since(start)),
	}
	if a.tool != nil {
		r.Module, r.Digest = a.tool.Module.Name, a.tool.Module.Digest
	} else if !registry.ValidName(a.Tool) {
		r.Tool = "(malformed name)"
	}
	// A call that was refused something and went on has that reason too.
	if fault, ok := errors.AsType[*trail.Fault](err); ok {
		r.Details.Reason = fault.Reason
	} else if last := a.hostFailure.Load(); last != nil && (err != nil || last.Err.Code == abi.Denied) {
		r.Details.Reason = last.Reason
	}
	return r
}

func status(ctx context.Context, err error) audit.Status {
	switch code := abi.CodeOf(err); {
	case err == nil:
		return audit.OK
	case errors.Is(ctx.Err(), context.Canceled):
		return audit.Cancelled
	case code == abi.Denied:
		return audit.Denied
	case code == abi.Timeout:
		return audit.Timeout
	}
	return audit.Error
}

func auditFault(err error) error {
	return trail.Faultf("audit", abi.Unavailable,
		"the audit record could not be written, so no result is released; tell the operator: %v", err)
}

// report calls Progress until the returned function is called.
func (a *attempt) report(start time.Time) (stop func()) {
	ticker, stopped := time.NewTicker(time.Second), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				elapsed := time.Since(start)
				text := fmt.Sprintf("working for %.0f s", elapsed.Seconds())
				if read := a.bytesRead.Load(); read > 0 {
					text = fmt.Sprintf("read %d MB in %.0f s", read/1e6, elapsed.Seconds())
				}
				a.Progress(elapsed, text)
			case <-stopped:
				return
			}
		}
	}()
	return func() {
		ticker.Stop()
		stopped <- struct{}{}
	}
}

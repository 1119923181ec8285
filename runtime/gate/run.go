package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"strings"
	"time"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/budget"
	"cordon/hostfuncs/files"
	"cordon/hostfuncs/trail"
	"cordon/runtime/agents"
	"cordon/runtime/audit"
	"cordon/runtime/broker"
	"cordon/runtime/registry"
	"cordon/runtime/sandbox"
)

func (g *Gate) run(ctx context.Context, a *attempt) ([]byte, error) {
	m := a.tool.Module
	defer m.Release()
	runner, err := m.Acquire(ctx, g.policy, g.engine)
	if err != nil {
		return nil, err
	}
	arguments, err := json.Marshal(a.arguments)
	if err != nil {
		return nil, err
	}
	c := g.newCall(ctx, a, runner)
	for _, capability := range a.tool.Holds {
		if capability.Before != nil && g.policy.Profile.Fixed == nil {
			capability.Before(c)
		}
	}
	output, err := runner.Call(ctx, func(ctx context.Context, memory *budget.Memory) ([]byte, sandbox.Host) {
		c.Ctx, c.WrapUp, c.Memory = ctx, time.Now().Add(c.Scope.WorkingTime()), memory
		g.policy.Profile.Begin(c)
		a.call.Store(c)
		return g.message(c, arguments), &host{g, a, c}
	})
	if failure := a.hostFailure.Load(); err != nil && failure != nil {
		err = a.advise(g.newCall(ctx, a, nil), failure, err)
	}
	return output, err
}

// advise completes the error of a call that ended on a host function's failure.
func (a *attempt) advise(c *hostfuncs.Call, failure *trail.Fault, err error) error {
	defer c.Close()
	own := abi.AsError(err)
	if failure.Path == "" || !strings.HasSuffix(own.Message, failure.Err.Message) {
		return err
	}
	return abi.Errorf(own.Code, "%s%s", own.Message, files.Advise(c, failure.Path, a.giverOf(failure.Path)))
}

// giverOf returns the parameter whose argument is a path. One that was only a part of an argument is a required path.
func (a *attempt) giverOf(path string) abi.Param {
	for _, p := range a.tool.Params {
		if given := ""; json.Unmarshal(a.arguments[p.Name], &given) == nil && given == path {
			return p
		}
	}
	return abi.Param{Name: "path", Required: true}
}

// Prepare gives work a call of a module that names no tool, for the operator to have done
// now what the next real call would wait for.
func (g *Gate) Prepare(ctx context.Context, m *registry.Module, work func(*hostfuncs.Call) error) error {
	if g.policy.Fault != "" {
		return errors.New(g.policy.Fault)
	}
	defer m.Release()
	runner, err := m.Acquire(ctx, g.policy, g.engine)
	if err != nil {
		return err
	}
	c := g.newCall(ctx, &attempt{tool: &registry.Tool{Module: m, Scope: m.Scope(g.policy)}}, runner)
	defer c.Close()
	return work(c)
}

func (g *Gate) newCall(ctx context.Context, a *attempt, runner registry.Runner) *hostfuncs.Call {
	c := &hostfuncs.Call{
		Env: g.env, Scope: a.tool.Scope, Ctx: ctx, Tool: a.tool.Name, Trail: &a.trail, Progress: &a.bytesRead,
		Caller: a.agent, Operator: a.Operator,
	}
	if module, ok := runner.(*sandbox.Module); ok {
		c.Spawn = func(other *hostfuncs.Call, input []byte) ([]byte, error) {
			return module.Spawn(other.Ctx, other.Memory, g.message(other, input), &host{g, a, other})
		}
	}
	if a.agent != agents.Anonymous {
		c.Agent = a.agent
	}
	for _, p := range a.tool.Params {
		if !p.Paging {
			c.Query += string(a.arguments[p.Name]) + "\n"
		}
	}
	return c
}

// message returns what an instance is called with.
func (g *Gate) message(c *hostfuncs.Call, body []byte) []byte {
	// Each part needs room for a heap of its own.
	const partMiB = 40
	input, _ := abi.Encode(&abi.Call{ // strings and integers always encode
		Tool: c.Tool, Prepare: c.Preparing, Part: c.Parent != nil, Payload: abi.Payload{Body: body},
		Limits: g.policy.CallLimits(), Milliseconds: time.Until(c.WrapUp).Round(time.Millisecond).Milliseconds(),
		Cores: max(min(runtime.GOMAXPROCS(0), c.Scope.MemoryMiB/partMiB), 1),
	})
	return input
}

// A host answers one instance's host functions.
type host struct {
	gate    *Gate
	attempt *attempt
	call    *hostfuncs.Call
}

func (h *host) Invoke(name string, request []byte) ([]byte, error) {
	reply, err := h.invoke(name, request)
	if err != nil {
		h.attempt.hostFailure.Store(trail.FaultOf(name, err))
	}
	return reply, err
}

func (h *host) invoke(name string, request []byte) ([]byte, error) {
	// The linker has refused any other import, but for those that a built-in module can do without.
	if err := h.attempt.tool.Module.Granted(name); err != nil {
		return nil, abi.Errorf(abi.Denied, "%v", err)
	}
	switch f, capability := h.gate.policy.Profile.Table.Lookup(name); {
	case f == nil:
		return nil, abi.Errorf(abi.Denied, "this way of serving has no %s", name)
	case h.call.Preparing != "" && !capability.WhilePreparing:
		return nil, abi.Errorf(abi.Denied, "a run that prepares a data set has no %s", name)
	case capability.Effects().Any(hostfuncs.NeedsAgent) && h.call.Agent == "":
		return nil, trail.Faultf("no_token", abi.Denied, "this needs a valid access token")
	default:
		return h.run(f, capability, request)
	}
}

// run has a function run where it belongs, once any record that must come first is written.
func (h *host) run(f *hostfuncs.Func, capability *hostfuncs.Capability, request []byte) ([]byte, error) {
	if f.Change != "" {
		// A request that is refused has a record too, so nothing else keeps a module from flooding the log.
		const most = 1000
		announced := h.attempt.announced.Add(1)
		if announced > most {
			return nil, trail.Faultf("too_many_requests", abi.Denied, "one call may use %s %d times", f.Name, most)
		}
		details := f.Intent(request)
		details.Tool = h.call.Tool
		if err := h.gate.announce(f.Change, h.call.Caller, details); err != nil {
			return nil, auditFault(err)
		}
	}
	outside := h.gate.broker
	if capability.Effects().Any(hostfuncs.SendsData) {
		outside = h.gate.networkBroker
	}
	if !capability.Outside || outside == nil {
		return f.Run(h.call, request)
	}
	r := broker.Request{
		Module: h.call.Scope.Module, Function: f.Name, Body: request,
		Connectors: h.call.Scope.Connectors, WrapUp: h.call.WrapUp,
	}
	r.Trial = h.attempt.tool.Module.Prints != nil
	return outside.Call(h.call.Ctx, r, h.call.Trail)
}

func (h *host) Close() { _ = h.call.Close() } // nothing that a call holds has anything to flush

// newEnv returns what the gate lends to capabilities.
func (g *Gate) newEnv() *hostfuncs.Env {
	return &hostfuncs.Env{
		Settings: &g.policy.Settings, Announce: g.announce, RecentCalls: g.recentCalls, Errand: g.errand,
		View: func() abi.PolicyView {
			v := g.Registry().View()
			v.Walls = []string{"wasm", g.Wall.String()}
			return v
		},
	}
}

func (g *Gate) errand(f hostfuncs.Func) ([]byte, error) {
	if g.broker == nil {
		return f.Run(&hostfuncs.Call{Env: g.env}, nil)
	}
	ctx, cancel := context.WithTimeout(context.Background(), g.policy.Scope("", nil).Time)
	defer cancel()
	return g.broker.Call(ctx, broker.Request{Function: f.Name}, nil)
}

func (g *Gate) announce(change, agent string, details trail.Details) error {
	log, err := g.auditLog()
	if err != nil {
		return err
	}
	// What a server changes for no agent, it changes because of the operator's policy.
	return log.Announce(audit.Record{Agent: cmp.Or(agent, agents.Operator), Tool: change, Details: details})
}

func (g *Gate) recentCalls(agent string, r abi.CallsRequest) (calls abi.Calls, err error) {
	// searchBytes keeps the answer quick when the agent's records are few and old.
	const maxRecords, searchBytes = 100, 8 << 20
	page, err := audit.Search(g.policy.Audit.File, audit.Query{
		Agent: agent, Before: r.Before, Limit: min(max(r.Limit, 1), maxRecords), MaxBytes: searchBytes, CallsOnly: true,
	})
	if err != nil {
		return calls, abi.Errorf(abi.Unavailable, "the audit log cannot be read: %v", err)
	}
	for _, record := range page.Records {
		details, _ := json.Marshal(record.Details) // strings and numbers always encode
		calls.Records = append(calls.Records, abi.CallRecord{
			Seq: record.Seq, Timestamp: record.Timestamp.Format(time.RFC3339), Tool: record.Tool,
			Status: string(record.Status), Details: details,
		})
	}
	calls.Before = page.Resume
	return calls, nil
}

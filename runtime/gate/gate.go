// Package gate is the one path of every tool call, from stdio, HTTP or the
// command line. It identifies the caller, normalises the arguments, asks for
// approval, runs the module, checks the result, writes the audit record, and
// only then releases the result.
//
// It trusts policy, and neither callers nor modules. It holds no tool's logic.
package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/budget"
	"cordon/hostfuncs/trail"
	"cordon/runtime/audit"
	"cordon/runtime/catalog"
	"cordon/runtime/policy"
	"cordon/runtime/sandbox"
)

// Anonymous is the agent of a caller without a token.
const Anonymous = "anonymous"

const brokenPolicy = "nothing is granted until the operator corrects the policy and restarts Cordon: "

// Gate serves calls. It is safe for concurrent use.
type Gate struct {
	policy  *policy.Policy
	engine  *sandbox.Engine
	modules []*module
	// tools are those listed; byName also has aliases and those that are not.
	tools  []*Tool
	byName map[string]*Tool
	// protected is what no module can reach.
	protected  func() []string
	namesFault func() error

	logMu sync.Mutex
	log   *audit.Log

	hostState
	codeState
	vaultState
}

// New returns a gate for some modules. It loads none of them yet.
func New(p *policy.Policy, modules []*catalog.Module) *Gate {
	g := &Gate{policy: p, byName: map[string]*Tool{}, protected: sync.OnceValue(p.Protected)}
	g.namesFault = sync.OnceValue(g.CheckNames)
	cacheDir := ""
	// If the state folder cannot be made, each call says so as its audit fails.
	if p.Home != "" && os.MkdirAll(p.DataDir(), 0o700) == nil {
		cacheDir = p.CacheDir()
	}
	g.engine = sandbox.NewEngine(cacheDir, p.Limits.ConcurrentCalls)
	g.openHost()
	g.openCode()
	g.openVault()
	for _, m := range modules {
		g.add(m)
	}
	return g
}

// Close releases what the gate holds. Calls must have returned.
func (g *Gate) Close() error {
	for _, m := range g.modules {
		m.unload()
	}
	err := errors.Join(g.closeVault(), g.closeHost())
	g.logMu.Lock()
	defer g.logMu.Unlock()
	if g.log != nil {
		err = errors.Join(err, g.log.Close())
	}
	return err
}

// Request is one attempt to call a tool.
type Request struct {
	Tool string
	// Arguments is a JSON object, or empty.
	Arguments json.RawMessage
	// Token is the token that the connection presented, if any.
	Token string
	// Progress, if set, is called about once a second while the call runs.
	Progress func(elapsed time.Duration, bytesRead int64)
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
	tool  *Tool
	agent string
	// arguments are as sent until normalise has run, and canonical after.
	arguments map[string]json.RawMessage
	trail     trail.Trail
	bytesRead atomic.Int64
	// hostFailure names the last host function that failed, and how.
	hostFailure atomic.Pointer[trail.Fault]
	memory      *budget.Memory

	codeAttempt
	vaultAttempt
}

// Call takes one request through the gate.
func (g *Gate) Call(ctx context.Context, r Request) Result {
	start := time.Now()
	a := &attempt{Request: r, tool: g.byName[r.Tool], agent: Anonymous}
	if r.Progress != nil {
		defer a.report(start)()
	}
	// Nothing may happen that could not be recorded.
	log, err := g.auditLog()
	if err != nil {
		return g.release(a, nil, auditFault(err))
	}
	output, err := g.attempt(ctx, a)
	output, err = g.check(a, output, err)
	record := audit.Record{Agent: a.agent, Tool: r.Tool, Details: a.trail.Details(), DurationMS: audit.Milliseconds(time.Since(start))}
	if a.tool != nil {
		record.Module, record.Digest = a.tool.module.Name, a.tool.module.Digest
	} else if !catalog.ValidName(r.Tool) {
		record.Tool = "(malformed name)"
	}
	record.Details.Reason = cmp.Or(record.Details.Reason, a.reason(err))
	record.Status = status(ctx, err)
	if failure := log.Append(record); failure != nil {
		return g.release(a, nil, auditFault(failure))
	}
	return g.release(a, output, err)
}

func (g *Gate) attempt(ctx context.Context, a *attempt) (output []byte, err error) {
	defer func() {
		if recover() != nil {
			output, err = nil, trail.Faultf("internal", abi.Failed, "Cordon hit an internal fault in this call; other calls are not affected")
		}
	}()
	malformed := a.parse()
	if err := g.identify(ctx, a); err != nil {
		return nil, err
	}
	switch {
	case a.tool == nil:
		return nil, g.noSuchTool(a.Tool)
	case g.policy.Fault != "" && a.tool.module.Name != "policy":
		return nil, trail.Faultf("broken_policy", abi.Denied, brokenPolicy+"%s", g.policy.Fault)
	case g.namesFault() != nil:
		return nil, g.namesFault()
	case malformed != nil:
		return nil, malformed
	}
	if err := a.normalise(); err != nil {
		return nil, err
	}
	if err := g.approve(ctx, a); err != nil {
		return nil, err
	}
	return g.run(ctx, a)
}

// reason returns the audit log's code for a call that failed, or that was refused something and went on.
func (a *attempt) reason(err error) string {
	if fault, ok := errors.AsType[*trail.Fault](err); ok {
		return fault.Reason
	}
	if last := a.hostFailure.Load(); last != nil && (err != nil || last.Err.Code == abi.Denied) {
		return last.Reason
	}
	return ""
}

func (g *Gate) release(a *attempt, output []byte, err error) Result {
	if err != nil {
		return Result{Text: Visible(g.explain(err)), IsError: true, NoSuchTool: a.tool == nil}
	}
	return Result{Text: Visible(string(output))}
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

// auditLog opens the log on first use, and tries again after a failure.
func (g *Gate) auditLog() (log *audit.Log, err error) {
	g.logMu.Lock()
	defer g.logMu.Unlock()
	if g.policy.Home == "" {
		return nil, errors.New(g.policy.Fault)
	}
	if g.log == nil {
		g.log, err = audit.Open(g.policy.Audit.File, int64(g.policy.Audit.MaxBytes))
	}
	return g.log, err
}

func auditFault(err error) error {
	return trail.Faultf("audit", abi.Unavailable, "the audit record could not be written, so no result is released; tell the operator: %v", err)
}

// report calls Progress until the returned function is called.
func (a *attempt) report(start time.Time) (stop func()) {
	ticker, stopped := time.NewTicker(time.Second), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				a.Progress(time.Since(start), a.bytesRead.Load())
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

// ProgressText describes a report of progress.
func ProgressText(elapsed time.Duration, bytesRead int64) string {
	if bytesRead == 0 {
		return fmt.Sprintf("working for %.0f s", elapsed.Seconds())
	}
	return fmt.Sprintf("read %d MB in %.0f s", bytesRead/1e6, elapsed.Seconds())
}

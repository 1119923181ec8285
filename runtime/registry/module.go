package registry

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/all"
	"cordon/hostfuncs/trail"
	"cordon/runtime/plugin"
	"cordon/runtime/policy"
	"cordon/runtime/sandbox"
)

// Module is a built-in or installed module. It is compiled by the first call that needs it.
type Module struct {
	Name string
	// Toolset is empty for an installed module.
	Toolset string
	Description
	// Grant is what policy lets it import.
	Grant []abi.Capability
	// Origin is empty for a built-in module, and for one that was added before origins were kept.
	Origin Origin
	// Connectors are those that an installed module was given.
	Connectors []string
	// Fault is why it cannot be used.
	Fault error
	// Read returns the .wasm that Digest names.
	Read func() ([]byte, error)
	// Prints is set only for a trial: a module that is not installed, which the operator calls once.
	Prints io.Writer
	// Interpreted, if set, is a trial's runner, loaded already.
	Interpreted Runner

	mu      sync.Mutex
	loading *loading
	// users counts the calls that hold the runner, and idle unloads it after the last.
	users int
	idle  *time.Timer
}

// A Runner runs one kind of module, in a new instance for each call.
type Runner interface {
	Call(ctx context.Context, start sandbox.Start) ([]byte, error)
	Close()
}

type loading struct {
	done   chan struct{}
	runner Runner
	err    error
}

// Load returns the modules that policy turns on. A broken one has its Fault
// set, and does not affect the others. A trial comes first, and is narrowed like the rest.
func Load(p *policy.Policy, trial ...*Module) []*Module {
	modules := builtins(p.Toolsets)
	if p.Profile.Fixed == nil && p.Fault == "" {
		modules = slices.Concat(trial, modules, Installed(p.ModulesDir()))
	}
	modules = slices.DeleteFunc(modules, func(m *Module) bool { return p.Modules[m.Name].Disabled })
	for _, m := range modules {
		m.Grant = p.Narrow(m.Name, m.Grant)
		m.Imports = slices.DeleteFunc(m.Imports, m.doesWithout)
		for _, function := range m.Imports {
			if m.Fault == nil {
				m.Fault = m.Granted(function)
			}
		}
	}
	return modules
}

// doesWithout reports that a function is not granted, but belongs to a capability that is dispensable.
func (m *Module) doesWithout(function string) bool {
	_, needs := all.Table.Lookup(function)
	dispensable := m.Toolset != "" && needs != nil && slices.Contains(policy.Dispensable[m.Name], needs.Name)
	return dispensable && m.Granted(function) != nil
}

// links returns nil if the module may import a host function. The gate asks Granted at each use.
func (m *Module) links(function string) error {
	if m.doesWithout(function) {
		return nil
	}
	return m.Granted(function)
}

// Granted returns nil if the module may use a host function.
func (m *Module) Granted(function string) error {
	_, needs := all.Table.Lookup(function)
	switch narrowed := m.Manifest.Capabilities; {
	case needs == nil:
		return fmt.Errorf("it imports %.64q, which is not a host function", function)
	case needs.Name == "":
	case !slices.Contains(m.Grant, needs.Name):
		return fmt.Errorf("it imports %s, which needs %s, and policy does not grant that", function, needs.Name)
	case narrowed != nil && !slices.Contains(narrowed, needs.Name):
		return fmt.Errorf("it imports %s, which needs %s, and its own manifest rules that out", function, needs.Name)
	}
	return nil
}

// Scope returns what a policy gives the module.
func (m *Module) Scope(p *policy.Policy) hostfuncs.Scope {
	scope := p.Scope(m.Name, m.Holds())
	scope.Digest, scope.Prepares = m.Digest, m.Manifest.Prepares
	scope.Connectors = m.Connectors
	if m.Toolset != "" {
		scope.Connectors = p.ConnectorsFor(m.Name)
	}
	return scope
}

// Limits returns the sandbox's limits for the module.
func (m *Module) Limits(p *policy.Policy) sandbox.Limits {
	scope := m.Scope(p)
	// The cap on a result leaves room for JSON's escapes.
	resultBytes := 3*max(p.Files.MaxReadBytes, p.Limits.ResultBytes, 128<<10) + 16<<10
	return sandbox.Limits{MemoryMiB: scope.MemoryMiB, Time: scope.Time, ResultBytes: resultBytes, Prints: m.Prints}
}

// NeedsApproval reports whether a person must approve each call of one of the module's tools.
func (m *Module) NeedsApproval(p *policy.Policy, tool abi.Tool) bool {
	among := func(names []string) bool {
		return slices.ContainsFunc(Names(tool), func(name string) bool { return slices.Contains(names, name) })
	}
	byDefault := m.Toolset == "" && (m.Holds().Effects().Any(hostfuncs.Writes) || m.CouldSendOut())
	return among(p.Approvals.Require) || byDefault && !among(p.Approvals.Waive)
}

// SetConnectors gives the module some connectors. A plug-in's http_request needs net.http only if it has
// one, since many plug-ins import that and have tools that do without it.
func (m *Module) SetConnectors(names []string) {
	m.Connectors = names
	if m.WantsNetwork && len(names) > 0 && !slices.Contains(m.Imports, plugin.SendFunction) {
		m.Imports = append(m.Imports, plugin.SendFunction)
	}
}

// CouldSendOut reports whether an installed module could send to a connector what it learns: from the
// machine, or from another connector.
func (m *Module) CouldSendOut() bool {
	effects := m.Holds().Effects()
	learns := effects.Any(hostfuncs.Sees) || len(m.Connectors) > 1
	return learns && effects.Any(hostfuncs.SendsData) && len(m.Connectors) > 0
}

// Acquire returns the module's runner, which stays loaded until Release is called,
// as it must be even after an error. Compiling is not charged to a call's time,
// and goes on for the next caller if this one gives up.
func (m *Module) Acquire(ctx context.Context, p *policy.Policy, engine *sandbox.Engine) (Runner, error) {
	m.mu.Lock()
	m.users++
	if m.loading == nil {
		m.loading = &loading{done: make(chan struct{})}
		go m.load(m.loading, p, engine)
	}
	l := m.loading
	m.mu.Unlock()
	const patience = 2 * time.Minute
	select {
	case <-l.done:
		return l.runner, l.err
	case <-ctx.Done():
		return nil, trail.Faultf("cancelled", abi.Failed, "the call was cancelled")
	case <-time.After(patience):
		return nil, trail.Faultf("deadline", abi.Timeout, "the module %s is still being compiled; try again", m.Name)
	}
}

func (m *Module) load(l *loading, p *policy.Policy, engine *sandbox.Engine) {
	defer close(l.done)
	l.runner, l.err = m.compile(p, engine)
	if l.err == nil {
		return
	}
	l.err = fmt.Errorf("the module %s is not loaded: %w", m.Name, l.err)
	// The cause may pass, as a shortage of memory or time does.
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.loading == l {
		m.loading = nil
	}
}

func (m *Module) compile(p *policy.Policy, engine *sandbox.Engine) (_ Runner, err error) {
	defer func() {
		if recover() != nil {
			err = trail.Faultf("bad_module", abi.Invalid, "the compiler failed on it")
		}
	}()
	var binary []byte
	if err = m.Fault; err == nil {
		binary, err = m.Read()
	}
	switch {
	case err != nil:
		return nil, trail.Faultf("module_refused", abi.Denied, "%v", err)
	case m.Interpreted != nil:
		return m.Interpreted, nil
	case m.Plugin:
		return plugin.Load(engine, binary, m.Granted, m.Limits(p), p.Modules[m.Name].Settings)
	}
	return engine.Load(context.Background(), binary, m.links, m.Limits(p))
}

// idleLife is how long an unused module stays loaded. Each takes megabytes,
// which the model beside this server can use, and reloads in a blink.
var idleLife = 10 * time.Minute

// Release ends what Acquire began.
func (m *Module) Release() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.users--
	if m.idle == nil {
		m.idle = time.AfterFunc(idleLife, m.Unload)
	}
	m.idle.Reset(idleLife)
}

// Unload frees the module, unless a call holds it.
func (m *Module) Unload() {
	m.mu.Lock()
	defer m.mu.Unlock()
	l := m.loading
	if l == nil || m.users > 0 {
		return
	}
	m.loading = nil
	go func() {
		<-l.done
		if l.err == nil {
			l.runner.Close()
			sandbox.FreeGarbage()
		}
	}()
}

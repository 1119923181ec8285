package gate

import (
	"context"
	"fmt"
	"sync"
	"time"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files"
	"cordon/hostfuncs/trail"
	"cordon/runtime/catalog"
	"cordon/runtime/plugin"
	"cordon/runtime/policy"
	"cordon/runtime/sandbox"
)

// A runner runs one kind of module, in a new instance for each call.
type runner interface {
	Call(ctx context.Context, start sandbox.Start) ([]byte, error)
	Close()
}

// A module is loaded by the first call that needs it.
type module struct {
	*catalog.Module
	capabilities []abi.Capability
	scope        policy.Scope
	// files and osv are built on first use, like all else that start-up can skip.
	files, osv func() *files.Tree

	mu      sync.Mutex
	loading *loading
	// users counts the calls that hold the runner, and idle unloads it after the last.
	users int
	idle  *time.Timer
}

type loading struct {
	done   chan struct{}
	runner runner
	err    error
}

func (g *Gate) newModule(c *catalog.Module) *module {
	m := &module{Module: c, capabilities: c.Capabilities(), scope: g.policy.Scope(c.Name)}
	m.files = sync.OnceValue(func() *files.Tree { return g.Tree(m.scope.Roots) })
	m.osv = sync.OnceValue(g.osvTree)
	return m
}

func (m *module) limits() sandbox.Limits {
	return sandbox.Limits{MemoryMiB: m.scope.MemoryMiB, Time: m.scope.Time, ResultBytes: m.scope.ResultBytes}
}

// load returns the module's runner. Compiling is not charged to a call's time,
// and goes on for the next caller if this one gives up.
func (g *Gate) load(ctx context.Context, m *module) (runner, error) {
	if m.Fault != nil {
		return nil, trail.Faultf("module_refused", abi.Denied, "the module %s is not loaded: %v", m.Name, m.Fault)
	}
	m.mu.Lock()
	l := m.loading
	if l == nil {
		l = &loading{done: make(chan struct{})}
		m.loading = l
		go g.compile(m, l)
	}
	m.mu.Unlock()
	select {
	case <-l.done:
	default:
		const patience = 2 * time.Minute
		select {
		case <-l.done:
		case <-ctx.Done():
			return nil, trail.Faultf("cancelled", abi.Failed, "the call was cancelled")
		case <-time.After(patience):
			return nil, trail.Faultf("deadline", abi.Timeout, "the module %s is still being compiled; try again", m.Name)
		}
	}
	return l.runner, l.err
}

func (g *Gate) compile(m *module, l *loading) {
	defer close(l.done)
	defer func() {
		if recover() != nil {
			l.err = trail.Faultf("bad_module", abi.Invalid, "the compiler failed on it")
		}
		if l.err != nil {
			l.err = fmt.Errorf("the module %s is not loaded: %w", m.Name, l.err)
			// The cause may pass, as a shortage of memory or time does.
			m.mu.Lock()
			if m.loading == l {
				m.loading = nil
			}
			m.mu.Unlock()
		}
	}()
	binary, err := m.Read()
	if err != nil {
		l.err = trail.Faultf("module_refused", abi.Denied, "%v", err)
		return
	}
	l.runner, l.err = g.newRunner(m, binary)
}

// Warm loads every module, which fills the compile cache.
func (g *Gate) Warm(ctx context.Context, loaded func(module string, err error)) {
	for _, m := range g.modules {
		_, err := g.load(ctx, m)
		loaded(m.Name, err)
	}
}

// idleLife is how long an unused module stays loaded. Each takes tens of
// megabytes, which the model beside this server can use, and reloads in a blink.
var idleLife = 10 * time.Minute

// hold keeps the module loaded until the returned function is called.
func (m *module) hold() (release func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.users++
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.users--; m.idle == nil {
			m.idle = time.AfterFunc(idleLife, m.unload)
		}
		m.idle.Reset(idleLife)
	}
}

// unload frees the module, unless a call holds it.
func (m *module) unload() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if l := m.loading; l != nil && m.users == 0 {
		m.loading = nil
		go func() {
			if <-l.done; l.err == nil {
				l.runner.Close()
				sandbox.FreeGarbage()
			}
		}()
	}
}

func (g *Gate) newRunner(m *module, binary []byte) (runner, error) {
	if m.Plugin {
		return plugin.Load(g.engine, binary, m.Granted, m.limits(), g.policy.Modules[m.Name].Settings)
	}
	return g.engine.Load(context.Background(), binary, m.Granted, m.limits())
}

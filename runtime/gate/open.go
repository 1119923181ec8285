package gate

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"

	"cordon/hostfuncs"
	"cordon/runtime/agents"
	"cordon/runtime/approvals"
	"cordon/runtime/audit"
	"cordon/runtime/broker"
	"cordon/runtime/confine"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
	"cordon/runtime/sandbox"
)

// Gate serves calls. It is safe for concurrent use.
type Gate struct {
	// Agents tells whose a token is.
	Agents *agents.Registry
	// Wall is what the kernel enforces.
	Wall confine.Status

	policy   *policy.Policy
	registry atomic.Pointer[registry.Registry]
	engine   *sandbox.Engine
	env      *hostfuncs.Env
	// The brokers are nil where there is no wall. The second is for the functions that send data.
	broker, networkBroker *broker.Client

	log       lazy[audit.Log]
	approvals lazy[approvals.Store]
}

// New returns a gate for some modules, with no second wall. It loads none of them yet.
func New(p *policy.Policy, modules []*registry.Module) *Gate {
	g := &Gate{policy: p, Agents: agents.New(p.AgentsDir(), p.Secrets.AccessToken)}
	g.Wall.Reason = "this command does not raise it"
	g.registry.Store(registry.New(p, modules))
	g.env = g.newEnv()
	// If the state folder cannot be made, each call says so as its audit fails.
	cacheDir := ""
	if p.Home != "" && os.MkdirAll(p.DataDir(), 0o700) == nil {
		cacheDir = p.CacheDir()
		for _, c := range p.Profile.Table {
			if c.Tidy != nil {
				c.Tidy(&p.Settings)
			}
		}
	}
	g.engine = sandbox.NewEngine(cacheDir, p.Limits.ConcurrentCalls)
	return g
}

// NewConfined returns the gate for a policy's modules and any trial, and confines this whole process, for good,
// to that policy. Open any socket or other file first. If a wall that should go up does not, the
// gate grants nothing, and its tools give the cause.
func NewConfined(p *policy.Policy, trial ...*registry.Module) *Gate {
	own := *p
	g := New(&own, registry.Load(p, trial...))
	if err := g.confine(); err != nil {
		own.Fault = cmp.Or(own.Fault, err.Error())
	}
	return g
}

func (g *Gate) confine() error {
	p := g.policy
	g.Wall = confine.Wanted(p)
	if !g.Wall.Up() && p.Confinement.Required {
		return errors.New("confinement.required is set, and there is " + g.Wall.String())
	}
	if !g.Wall.Up() {
		return nil
	}
	if p.Home != "" {
		// This makes the approvals' key, which a confined server cannot. A call that needs it reports a failure.
		_, _ = approvals.Open(context.Background(), p.Home, nil)
	}
	var brokerErr, networkErr, wallErr error
	g.broker, brokerErr = broker.Start(p, g.Registry().Modules)
	g.networkBroker, networkErr = broker.StartNetwork(p)
	g.Wall, wallErr = confine.Raise(confine.RulesFor(p))
	return errors.Join(brokerErr, networkErr, wallErr)
}

// Registry returns the modules and tools that calls are served from.
func (g *Gate) Registry() *registry.Registry { return g.registry.Load() }

// Swap serves later calls from another registry. Calls in flight finish with the one that they had.
func (g *Gate) Swap(r *registry.Registry) { g.registry.Store(r) }

// Warm loads a module, which fills the compile cache.
func (g *Gate) Warm(ctx context.Context, m *registry.Module) error {
	defer m.Release()
	_, err := m.Acquire(ctx, g.policy, g.engine)
	return err
}

// Close releases what the gate holds. Calls must have returned.
func (g *Gate) Close() error {
	for _, m := range g.Registry().Modules {
		m.Unload()
	}
	for _, b := range []*broker.Client{g.broker, g.networkBroker} {
		if b != nil {
			b.Close()
		}
	}
	err := g.env.Close()
	if log, _ := g.log.get(func() (*audit.Log, error) { return nil, nil }); log != nil {
		err = errors.Join(err, log.Close())
	}
	return err
}

func (g *Gate) auditLog() (*audit.Log, error) {
	return g.log.get(func() (*audit.Log, error) {
		if g.policy.Home == "" {
			return nil, errors.New(g.policy.Fault)
		}
		return audit.Open(g.policy.Audit.File, int64(g.policy.Audit.MaxBytes))
	})
}

// RecordRefusal audits an HTTP request that was turned away before it could name a tool.
func (g *Gate) RecordRefusal(reason string) {
	if log, err := g.auditLog(); err == nil {
		record := audit.Record{Agent: agents.Anonymous, Tool: "http_request", Status: audit.Denied}
		record.Details.Reason = reason
		_ = log.Append(record) // the request is refused either way
	}
}

// A lazy value is opened on first use, and tried again after a failure.
type lazy[T any] struct {
	mu    sync.Mutex
	value *T
}

func (l *lazy[T]) get(open func() (*T, error)) (_ *T, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.value == nil {
		l.value, err = open()
	}
	return l.value, err
}

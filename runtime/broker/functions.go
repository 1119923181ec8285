package broker

import (
	"context"
	"encoding/json"
	"slices"
	"sync/atomic"
	"time"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/all"
	"cordon/hostfuncs/budget"
	"cordon/hostfuncs/connect"
	"cordon/hostfuncs/trail"
	"cordon/runtime/confine"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
)

// settings are all that the broker is told.
type settings struct {
	// Policy travels without its secrets.
	Policy *policy.Policy
	// Errands names those that the server may need.
	Errands []string
	// Trials has the imports of each module that is not installed, by its name.
	Trials map[string][]string
	// Connectors is set for the network broker alone, and has their secrets.
	Connectors map[string]string
}

// Start starts a broker for a policy. Call it before the wall goes up. If none of the modules has any work
// for one, no process is started, and the client tells a module that is added later to restart the server.
func Start(p *policy.Policy, modules []*registry.Module) (*Client, error) {
	s := settings{Policy: p, Trials: map[string][]string{}}
	var held hostfuncs.Table
	for _, m := range modules {
		if m.Fault == nil && p.Fault == "" && !p.SourceFree() {
			held = append(held, m.Holds()...)
			if m.Prints != nil {
				s.Trials[m.Name] = m.Imports
			}
		}
	}
	for _, errand := range errandsOf(held, &p.Settings) {
		s.Errands = append(s.Errands, errand.Name)
	}
	isOurs := func(c *hostfuncs.Capability) bool { return c.Outside && !sends(c) }
	if s.Errands == nil && !slices.ContainsFunc(held, isOurs) {
		return absent(), nil
	}
	text, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	return start(text)
}

func sends(c *hostfuncs.Capability) bool { return c.Effects().Any(hostfuncs.SendsData) }

// StartNetwork starts the broker for the functions that send data, if policy has a connector. That one
// runs nothing else, and confines itself to the connectors. Call it before the wall goes up.
func StartNetwork(p *policy.Policy) (*Client, error) {
	if len(p.Connectors) == 0 {
		return nil, nil
	}
	text, err := json.Marshal(settings{Policy: p, Connectors: p.Secrets.Connectors})
	if err != nil {
		return nil, err
	}
	return start(text)
}

func errandsOf(table hostfuncs.Table, s *hostfuncs.Settings) (errands []hostfuncs.Func) {
	for _, c := range table {
		if c.Errands != nil {
			errands = append(errands, c.Errands(s)...)
		}
	}
	return errands
}

// functions is the broker's side of the capabilities.
type functions struct {
	settings
	env *hostfuncs.Env
	// modules are those that policy turned on when a request last named one that was not among them.
	modules atomic.Pointer[[]*registry.Module]
}

func newHandler(text []byte) (handler, error) {
	f := new(functions)
	if err := json.Unmarshal(text, &f.settings); err != nil {
		return nil, err
	}
	f.Policy.Profile = all.Usual
	f.env = &hostfuncs.Env{Settings: &f.Policy.Settings, Confine: confine.Command}
	f.modules.Store(new([]*registry.Module))
	if !f.isNetwork() {
		return f.handle, nil
	}
	f.Policy.Secrets.Connectors = f.Connectors
	for _, c := range all.Table {
		if sends(c) && c.Prepare != nil {
			c.Prepare(f.env)
		}
	}
	return f.handle, confine.RaiseForNetwork(f.Policy.ModulesDir(), connect.Ports(f.Policy.Connectors))
}

func (s *settings) isNetwork() bool { return s.Connectors != nil }

func (f *functions) handle(ctx context.Context, r Request, observed *trail.Trail) ([]byte, error) {
	function, scope := f.find(r)
	if function == nil {
		return nil, abi.Errorf(abi.Denied, "policy does not let the broker run %.64q for %.64q", r.Function, r.Module)
	}
	if f.isNetwork() {
		scope.Connectors = f.connectorsOf(r)
	}
	// The server's deadline can only shorten the one that policy sets.
	ctx, cancel := context.WithTimeout(ctx, scope.Time)
	defer cancel()
	c := &hostfuncs.Call{
		Env: f.env, Scope: scope, Ctx: ctx, WrapUp: time.Now().Add(scope.WorkingTime()),
		Trail: observed, Memory: budget.New(scope.MemoryMiB),
	}
	if !r.WrapUp.IsZero() && r.WrapUp.Before(c.WrapUp) {
		c.WrapUp = r.WrapUp
	}
	defer c.Close()
	return function.Run(c, r.Body)
}

// find returns nil unless the request is for an errand that was foreseen, or for a
// function that must run here and that its module imports and is granted.
func (f *functions) find(r Request) (*hostfuncs.Func, hostfuncs.Scope) {
	for _, errand := range errandsOf(all.Table, f.env.Settings) {
		if errand.Name == r.Function && slices.Contains(f.Errands, errand.Name) && !f.isNetwork() {
			return &errand, f.Policy.Scope("", nil)
		}
	}
	function, capability := all.Table.Lookup(r.Function)
	if function == nil || !capability.Outside || sends(capability) != f.isNetwork() {
		return nil, hostfuncs.Scope{}
	}
	if imports := f.Trials[r.Module]; r.Trial {
		if !slices.Contains(imports, r.Function) {
			return nil, hostfuncs.Scope{}
		}
		return function, f.Policy.Scope(r.Module, all.Table.Needs(imports))
	}
	entitled := func(m *registry.Module) bool {
		return m.Name == r.Module && m.Fault == nil && slices.Contains(m.Imports, r.Function)
	}
	modules := *f.modules.Load()
	if !slices.ContainsFunc(modules, entitled) {
		modules = registry.Load(f.Policy)
		f.modules.Store(&modules)
	}
	if i := slices.IndexFunc(modules, entitled); i >= 0 {
		return function, modules[i].Scope(f.Policy)
	}
	return nil, hostfuncs.Scope{}
}

// connectorsOf returns those that a module had when its call began, and still has. A call in flight loses a
// connector with its module, and gains none from a module that takes its place.
func (f *functions) connectorsOf(r Request) []string {
	record, _ := registry.ReadRecord(f.Policy.ModulesDir(), r.Module) // one that is gone or damaged gives none
	held := slices.Concat(record.Connectors, f.Policy.ConnectorsFor(r.Module))
	return slices.DeleteFunc(held, func(name string) bool { return !slices.Contains(r.Connectors, name) })
}

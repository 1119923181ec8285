// Package registry knows which modules there are: their digests, their tools, what
// they import and what policy grants them. It compiles each on first use, and
// trusts a manifest only to describe.
package registry

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
	"cordon/runtime/policy"
)

// A Registry is some modules and their tools. It never changes: a gate swaps it whole.
type Registry struct {
	Modules []*Module
	// Listed are the tools to list.
	Listed []*Tool
	// Fault returns why no call may run, if the policy misspells a name.
	Fault func() error

	policy *policy.Policy
	// byName also has aliases, and the tools that are not listed.
	byName map[string]*Tool
}

// Tool is a tool as callers see it.
type Tool struct {
	// Tool is the module's own description of it.
	abi.Tool
	// ListedName is its name on this system.
	ListedName string
	Module     *Module
	Scope      hostfuncs.Scope
	// Holds and Effects come from the module's imports, never from its claims.
	Holds         hostfuncs.Table
	Effects       hostfuncs.Effects
	NeedsApproval bool
}

// New returns a registry of some modules. It loads none of them yet.
func New(p *policy.Policy, modules []*Module) *Registry {
	r := &Registry{Modules: modules, policy: p, byName: map[string]*Tool{}}
	r.Fault = sync.OnceValue(r.checkNames)
	for _, m := range modules {
		tools, listed := m.Manifest.Tools, m.Fault == nil && !m.couldOnlyFail(p)
		if p.Profile.Fixed != nil {
			tools, listed = p.Profile.Fixed, true
		}
		for _, declared := range tools {
			r.add(m, declared, listed)
		}
	}
	return r
}

// couldOnlyFail picks out a built-in module whose tools would only cost a small model context, and calls.
func (m *Module) couldOnlyFail(p *policy.Policy) bool {
	return m.Toolset != "" && slices.ContainsFunc(m.Holds(), func(c *hostfuncs.Capability) bool {
		return c.Unusable != nil && c.Unusable(&p.Settings)
	})
}

func (r *Registry) add(m *Module, declared abi.Tool, listed bool) {
	names := Names(declared)
	if r.byName[names[0]] != nil {
		return
	}
	t := &Tool{
		Tool: declared, ListedName: names[0], Module: m, Scope: m.Scope(r.policy),
		Holds: m.Holds(), Effects: m.Holds().Effects(), NeedsApproval: m.NeedsApproval(r.policy, declared),
	}
	for _, name := range names {
		r.byName[name] = t
	}
	if listed {
		r.Listed = append(r.Listed, t)
	}
}

// Reload returns the registry of the modules that are installed now. One that is unchanged stays compiled.
func (r *Registry) Reload() *Registry {
	modules := Load(r.policy)
	for i, m := range modules {
		for _, old := range r.Modules {
			same := old.Name == m.Name && reflect.DeepEqual(old.Description, m.Description) &&
				slices.Equal(old.Grant, m.Grant) && slices.Equal(old.Connectors, m.Connectors)
			if same && old.Fault == nil && m.Fault == nil {
				modules[i] = old
			}
		}
	}
	return New(r.policy, modules)
}

// Find returns the tool that answers to a name, or the reason that none does.
func (r *Registry) Find(name string) (*Tool, error) {
	if t := r.byName[name]; t != nil {
		return t, nil
	}
	if r.policy.Fault != "" {
		return nil, BrokenPolicy("%s", r.policy.Fault)
	}
	for _, m := range Builtins() {
		has := slices.ContainsFunc(m.Manifest.Tools, func(t abi.Tool) bool { return slices.Contains(Names(t), name) })
		if has && m.Toolset != policy.OperatorToolset && !slices.Contains(r.policy.Toolsets, m.Toolset) {
			return nil, trail.Faultf("toolset_off", abi.Denied, "%s is in the %s toolset, which is off; the operator "+
				"turns it on (see --toolsets, or --workspace for source-free)", name, m.Toolset)
		}
	}
	var names []string
	for _, t := range r.Listed {
		names = append(names, t.ListedName)
	}
	return nil, trail.Faultf("unknown_tool", abi.Denied, "there is no tool %.64q; the tools are %s",
		name, strings.Join(names, ", "))
}

// View returns the part of policy that modules may see, but for its roots and walls.
func (r *Registry) View() abi.PolicyView {
	p := r.policy
	v := abi.PolicyView{
		Name: p.Name, Fault: p.Fault, Limits: p.CallLimits(), CallSeconds: p.Limits.CallSeconds,
		MemoryMiB: p.Limits.MemoryMiB, Toolsets: p.Toolsets, ToolsetsOff: p.ToolsetsOff(),
		Targets: p.Network.AllowedTargets, Readable: p.Files.AllowCredentials,
	}
	for _, m := range r.Modules {
		view := abi.ModuleView{Module: m.Name}
		if m.Fault != nil {
			view.Fault = m.Fault.Error()
		} else if p.Fault == "" {
			view.Capabilities = m.Holds().Names()
		}
		v.Grants = append(v.Grants, view)
	}
	return v
}

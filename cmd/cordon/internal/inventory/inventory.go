// Package inventory tells a reviewer what modules can do. It serves the command
// line alone: it enforces nothing, runs no module, and believes a module's
// imports, not its claims.
package inventory

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/all"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
)

// Format is the version of the JSON reports.
const Format = 1

// Report is every module that a policy turns on. It holds no time, no secret and
// nothing in random order, so two reports differ only if a module or policy does.
type Report struct {
	Format      int      `json:"format"`
	ToolsetsOff []string `json:"toolsets_off"`
	// Policy has the effective value of every key.
	Policy  map[string]json.RawMessage `json:"policy"`
	Modules []Module                   `json:"modules"`
	// Strays are the names under modules in the policy that are no module's. If one
	// is a slip, the module that was meant is not narrowed.
	Strays []string `json:"policy_for_unknown_modules,omitempty"`
}

// Module is what one module can do under the policy.
type Module struct {
	Name    string `json:"name"`
	Kind    string `json:"kind"`
	Toolset string `json:"toolset,omitempty"`
	Digest  string `json:"digest"`
	// Origin is left out of a Report, which does not depend on where a module was found.
	Origin registry.Origin `json:"origin,omitzero"`
	// Fault is why it is not loaded. It then has no grants.
	Fault string   `json:"fault,omitempty"`
	Tools []string `json:"tools"`
	// Approval names the tools that wait for a person.
	Approval    []string `json:"needs_approval,omitempty"`
	Imports     []string `json:"imports"`
	Grants      []Grant  `json:"grants"`
	CallSeconds int      `json:"call_seconds"`
	MemoryMiB   int      `json:"memory_mib"`
	// LacksNetwork marks a plug-in that makes HTTP requests, all of which are refused.
	LacksNetwork bool `json:"lacks_network,omitempty"`
	// Settings has names only, since a value may be a secret.
	Settings []string `json:"settings,omitempty"`
	Notes    []string `json:"notes,omitempty"`
}

// Grant is one capability that a module's imports use.
type Grant struct {
	Capability abi.Capability `json:"capability"`
	Functions  []string       `json:"functions"`
	// Scope is what it reaches, and Off why it reaches nothing.
	Scope []string `json:"scope,omitempty"`
	Off   string   `json:"off,omitempty"`
}

// Capabilities reports on the modules that a policy turns on.
func Capabilities(p *policy.Policy, modules *registry.Registry) Report {
	r := Report{Format: Format, ToolsetsOff: p.ToolsetsOff(), Policy: settingsOf(p), Modules: []Module{}}
	for _, m := range modules.Modules {
		r.Modules = append(r.Modules, Of(p, m))
	}
	if len(p.Modules) > 0 {
		every := append(registry.Builtins(), registry.Installed(p.ModulesDir())...)
		r.Strays = slices.DeleteFunc(slices.Sorted(maps.Keys(p.Modules)), func(name string) bool {
			return slices.ContainsFunc(every, func(m *registry.Module) bool { return m.Name == name })
		})
	}
	return r
}

// Listing is the installed modules, whether or not they are on.
type Listing struct {
	Format  int      `json:"format"`
	Modules []Module `json:"modules"`
}

// Installed reports on every installed module.
func Installed(p *policy.Policy) Listing {
	l, on := Listing{Format: Format, Modules: []Module{}}, registry.Load(p)
	for _, m := range registry.Installed(p.ModulesDir()) {
		isThis := func(o *registry.Module) bool { return o.Name == m.Name && o.Toolset == "" }
		if i := slices.IndexFunc(on, isThis); i >= 0 {
			m = on[i]
		} else if m.Fault == nil {
			m.Fault = errors.New("policy disables it, or source-free mode is on")
		}
		listed := Of(p, m)
		listed.Origin = m.Origin
		l.Modules = append(l.Modules, listed)
	}
	return l
}

// Of reports on one module.
func Of(p *policy.Policy, m *registry.Module) Module {
	scope := m.Scope(p)
	r := Module{
		Name: m.Name, Kind: kindOf(m), Toolset: m.Toolset, Digest: m.Digest, Tools: []string{}, Imports: append([]string{}, m.Imports...),
		Grants: []Grant{}, CallSeconds: int(scope.Time.Seconds()), MemoryMiB: scope.MemoryMiB,
	}
	for _, tool := range m.Manifest.Tools {
		name := registry.Names(tool)[0]
		r.Tools = append(r.Tools, name)
		if m.NeedsApproval(p, tool) {
			r.Approval = append(r.Approval, name)
		}
	}
	if m.Fault != nil {
		r.Fault = m.Fault.Error()
		return r
	}
	if m.Plugin {
		r.Settings = slices.Sorted(maps.Keys(p.Modules[m.Name].Settings))
		r.LacksNetwork = m.WantsNetwork && len(m.Connectors) == 0
	}
	r.Grants = grantsOf(m.Imports)
	for i, g := range r.Grants {
		if _, c := p.Profile.Table.Lookup(g.Functions[0]); c != nil {
			reach := c.Reach(&p.Settings, scope)
			r.Grants[i].Scope, r.Grants[i].Off = reach.Scope, reach.Off
		}
	}
	// What is off here still counts, since a server's flags may turn it on.
	r.Notes = append(combinations(m.Holds(), m.Toolset == ""), wideScope(scope, m.Holds())...)
	return r
}

func kindOf(m *registry.Module) string {
	switch {
	case m.Toolset != "":
		return "built-in"
	case m.Plugin:
		return "extism"
	}
	return "installed"
}

func grantsOf(imports []string) []Grant {
	grants := []Grant{}
	for _, c := range all.Table.Needs(imports) {
		others := func(name string) bool {
			_, its := all.Table.Lookup(name)
			return its != c
		}
		grants = append(grants, Grant{Capability: c.Name, Functions: slices.DeleteFunc(slices.Clone(imports), others)})
	}
	return grants
}

// Package inventory tells a reviewer what modules can do. It serves the command
// line alone: it enforces nothing, runs no module, and believes a module's
// imports, not its claims.
package inventory

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/runtime/catalog"
	"cordon/runtime/gate"
	"cordon/runtime/policy"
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
	// Fault is why it is not loaded. It then has no grants.
	Fault string   `json:"fault,omitempty"`
	Tools []string `json:"tools"`
	// Approval names the tools that wait for a person.
	Approval    []string `json:"needs_approval,omitempty"`
	Imports     []string `json:"imports"`
	Grants      []Grant  `json:"grants"`
	CallSeconds int      `json:"call_seconds"`
	MemoryMiB   int      `json:"memory_mib"`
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
func Capabilities(p *policy.Policy) Report {
	r := Report{Format: Format, Policy: settingsOf(p), Modules: []Module{}}
	r.ToolsetsOff = slices.DeleteFunc(slices.Clone(policy.Toolsets), func(t string) bool { return slices.Contains(p.Toolsets, t) })
	for _, m := range catalog.Load(p) {
		r.Modules = append(r.Modules, Of(p, m))
	}
	if len(p.Modules) > 0 {
		all := append(catalog.Builtins(), catalog.Installed(p.ModulesDir())...)
		r.Strays = slices.DeleteFunc(slices.Sorted(maps.Keys(p.Modules)), func(name string) bool {
			return slices.ContainsFunc(all, func(m *catalog.Module) bool { return m.Name == name })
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
	l, on := Listing{Format: Format, Modules: []Module{}}, catalog.Load(p)
	for _, m := range catalog.Installed(p.ModulesDir()) {
		if i := slices.IndexFunc(on, func(o *catalog.Module) bool { return o.Name == m.Name && o.Toolset == "" }); i >= 0 {
			m = on[i]
		} else if m.Fault == nil {
			m.Fault = errors.New("policy disables it, or source-free mode is on")
		}
		l.Modules = append(l.Modules, Of(p, m))
	}
	return l
}

// Of reports on one module.
func Of(p *policy.Policy, m *catalog.Module) Module {
	scope := p.Scope(m.Name)
	r := Module{
		Name: m.Name, Kind: kindOf(m), Toolset: m.Toolset, Digest: m.Digest, Tools: []string{}, Imports: append([]string{}, m.Imports...),
		Grants: []Grant{}, CallSeconds: int(scope.Time.Seconds()), MemoryMiB: scope.MemoryMiB,
	}
	for _, tool := range m.Manifest.Tools {
		name := gate.ListedName(tool.Name)
		r.Tools = append(r.Tools, name)
		if gate.NeedsApproval(p, m, tool.Name) {
			r.Approval = append(r.Approval, name)
		}
	}
	if m.Fault != nil {
		r.Fault = m.Fault.Error()
		return r
	}
	if m.Plugin {
		r.Settings = slices.Sorted(maps.Keys(p.Modules[m.Name].Settings))
	}
	for _, g := range grantsOf(m.Imports) {
		g.Scope, g.Off = scopeOf(p, scope, g.Capability)
		r.Grants = append(r.Grants, g)
	}
	// What is off here still counts, since a server's flags may turn it on.
	r.Notes = append(combinations(m.Capabilities(), m.Toolset == ""), wideScope(scope, m.Capabilities())...)
	if slices.Contains(m.Capabilities(), abi.SemgrepScan) {
		r.Notes = append(r.Notes, "semgrep.scan: the host runs Semgrep outside Wasm, on a copy of the files")
	}
	return r
}

func kindOf(m *catalog.Module) string {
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
	for _, c := range hostfuncs.Capabilities(imports) {
		others := func(name string) bool { f := hostfuncs.Lookup(name); return f == nil || f.Capability != c }
		grants = append(grants, Grant{Capability: c, Functions: slices.DeleteFunc(slices.Clone(imports), others)})
	}
	return grants
}

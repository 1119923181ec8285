package dashboard

import (
	"net/http"
	"slices"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/all"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
)

// matrix says which module can do what.
type matrix struct {
	Capabilities []abi.Capability `json:"capabilities"`
	// Modules is what a server would serve that started now, with the dashboard's settings.
	Modules []module `json:"modules"`
	Servers []server `json:"servers"`
}

type module struct {
	Name    string `json:"name"`
	Digest  string `json:"digest"`
	Toolset string `json:"toolset,omitempty"`
	// Off is why it is not served.
	Off   string `json:"off,omitempty"`
	Tools []tool `json:"tools,omitempty"`
	// Holds comes from the module's imports.
	Holds []holding `json:"holds,omitempty"`
}

type tool struct {
	Name          string `json:"name"`
	NeedsApproval bool   `json:"needs_approval"`
}

// A holding is what a module reaches through a capability, or why that is nothing.
type holding struct {
	Capability abi.Capability `json:"capability"`
	Reach      []string       `json:"reach,omitempty"`
	Off        string         `json:"off,omitempty"`
}

func (d *Dashboard) capabilities(r *http.Request) (matrix, error) {
	if err := queryOf(r).finish(); err != nil {
		return matrix{}, err
	}
	p, err := d.config.Policy()
	if err != nil {
		return matrix{}, err
	}
	modules := modulesOf(p, registry.New(p, registry.Load(p)))
	for _, m := range registry.Builtins() {
		if !slices.ContainsFunc(modules, func(row module) bool { return row.Name == m.Name }) {
			modules = append(modules, describe(p, m, "policy turns it or its toolset off"))
		}
	}
	servers, err := runningServers(p)
	return matrix{all.Table.Names(), modules, servers}, err
}

func modulesOf(p *policy.Policy, r *registry.Registry) []module {
	// A server's own fault, such as a wall that did not go up, is in its registry's policy.
	modules, fault := []module{}, r.View().Fault
	for _, m := range r.Modules {
		off := fault
		if m.Fault != nil {
			off = m.Fault.Error()
		} else if err := r.Fault(); err != nil {
			off = err.Error()
		}
		modules = append(modules, describe(p, m, off))
	}
	return modules
}

func describe(p *policy.Policy, m *registry.Module, off string) module {
	row := module{Name: m.Name, Digest: m.Digest, Toolset: m.Toolset, Off: off}
	for _, t := range m.Manifest.Tools {
		row.Tools = append(row.Tools, tool{t.Name, m.NeedsApproval(p, t)})
	}
	if off != "" {
		for _, name := range m.Holds().Names() {
			row.Holds = append(row.Holds, holding{Capability: name, Off: off})
		}
		return row
	}
	// The profile's table, since source-free mode has a narrower files.list.
	for _, c := range p.Profile.Table.Needs(m.Imports) {
		reach := c.Reach(&p.Settings, m.Scope(p))
		row.Holds = append(row.Holds, holding{c.Name, reach.Scope, reach.Off})
	}
	return row
}

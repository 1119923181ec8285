package dashboard

import (
	"net/http"
	"slices"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/all"
	"cordon/runtime/registry"
)

// matrix says which module can do what.
type matrix struct {
	Capabilities []capability `json:"capabilities"`
	Modules      []module     `json:"modules"`
}

type capability struct {
	Name abi.Capability `json:"name"`
	// Off is set when policy makes it answer "denied" to every module.
	Off bool `json:"off"`
}

type module struct {
	Name    string   `json:"name"`
	Digest  string   `json:"digest"`
	Toolset string   `json:"toolset"`
	Tools   []string `json:"tools"`
	// Holds comes from the module's imports.
	Holds []abi.Capability `json:"holds"`
	// Served is false if policy leaves it out, or Fault keeps it from loading.
	Served bool   `json:"served"`
	Fault  string `json:"fault"`
	// Approved lists its tools that need a person's approval.
	Approved []string `json:"approved"`
}

func (d *Dashboard) matrix(*http.Request) (result matrix, err error) {
	p, err := d.config.Policy()
	if err != nil {
		return result, err
	}
	for _, c := range all.Table {
		// Roots are given to a server, so their absence here says nothing.
		reach := c.Reach(&p.Settings, hostfuncs.Scope{Roots: []string{"any"}})
		if c.Name != "" {
			result.Capabilities = append(result.Capabilities, capability{c.Name, reach.Off != ""})
		}
	}
	loaded := registry.Load(p)
	for i, m := range slices.Concat(loaded, registry.Builtins()) {
		if slices.ContainsFunc(result.Modules, func(row module) bool { return row.Name == m.Name }) {
			continue
		}
		row := module{Name: m.Name, Digest: m.Digest, Toolset: m.Toolset,
			Holds: m.Holds().Names(), Served: i < len(loaded) && m.Fault == nil}
		if m.Fault != nil {
			row.Fault = m.Fault.Error()
		}
		for _, tool := range m.Manifest.Tools {
			row.Tools = append(row.Tools, tool.Name)
			if m.NeedsApproval(p, tool) {
				row.Approved = append(row.Approved, tool.Name)
			}
		}
		result.Modules = append(result.Modules, row)
	}
	return result, nil
}

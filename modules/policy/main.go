// Command policy is the module for get_security_policy.
package main

import (
	"cordon/modules/sdk"
)

type result struct {
	Name        string                      `json:"name"`
	Problem     string                      `json:"problem,omitempty"`
	Roots       []string                    `json:"roots"`
	Unavailable map[string]string           `json:"roots_unavailable,omitempty"`
	Toolsets    []string                    `json:"toolsets"`
	ToolsetsOff []string                    `json:"toolsets_off"`
	Limits      limits                      `json:"limits"`
	Targets     []string                    `json:"allowed_targets,omitempty"`
	Withheld    string                      `json:"withheld"`
	Readable    []string                    `json:"readable_credentials,omitempty"`
	Grants      map[string][]sdk.Capability `json:"grants"`
	NotLoaded   map[string]string           `json:"modules_not_loaded,omitempty"`
	Walls       []string                    `json:"walls"`
}

type limits struct {
	sdk.CallLimits
	CallSeconds int `json:"call_seconds"`
	MemoryMiB   int `json:"memory_mib"`
}

func init() {
	sdk.Tool("get_security_policy", "Show Cordon's own policy.", policy)
	sdk.Warm[result]()
}

func policy(struct{}) (sdk.Text, error) {
	view, err := sdk.Policy()
	if err != nil {
		return nil, err
	}
	r := result{
		Name: view.Name, Roots: []string{}, Toolsets: view.Toolsets, ToolsetsOff: view.ToolsetsOff,
		Limits: limits{view.Limits, view.CallSeconds, view.MemoryMiB}, Targets: view.Targets,
		Withheld: "credential files (.env, keys, shell histories) can be listed but not read", Readable: view.Readable, Walls: view.Walls,
		Unavailable: map[string]string{}, Grants: map[string][]sdk.Capability{}, NotLoaded: map[string]string{},
	}
	for _, root := range view.Roots {
		r.Roots = append(r.Roots, root.Path)
		if root.Fault != "" {
			r.Unavailable[root.Path] = root.Fault
		}
	}
	for _, m := range view.Grants {
		if m.Fault != "" {
			r.NotLoaded[m.Module] = m.Fault
		} else if view.Fault == "" {
			r.Grants[m.Module] = m.Capabilities
		}
	}
	if view.Fault != "" {
		r.Problem = "Nothing is granted until the operator corrects this and restarts Cordon: " + view.Fault
	} else if len(r.Roots) == 0 {
		r.Problem = "No root is set, so no file can be read. The operator adds one with --root DIR, " +
			"CORDON_FILES_ROOTS, or files.roots in policy.toml."
	}
	return new(sdk.Result).Object(r)
}

func main() {}

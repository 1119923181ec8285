package gate

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/agnivade/levenshtein"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
	"cordon/runtime/catalog"
	"cordon/runtime/policy"
)

// CheckNames refuses a policy that restricts a tool or module under the wrong
// name, since the one that was meant would run unrestricted.
func (g *Gate) CheckNames() error {
	p := g.policy
	if p.SourceFree() || len(p.Approvals.Require)+len(p.Modules) == 0 {
		return nil
	}
	// owner maps each tool, on or off, to its module.
	owner, modules := map[string]string{hostOperation: "host"}, catalog.Builtins()
	for _, m := range g.modules {
		modules = append(modules, m.Module)
	}
	var names []string
	for _, m := range modules {
		names = append(names, m.Name)
		for _, tool := range m.Manifest.Tools {
			owner[tool.Name] = m.Name
		}
	}
	refuse := func(format string, args ...any) error {
		return trail.Faultf("broken_policy", abi.Denied, brokenPolicy+format, args...)
	}
	for _, name := range p.Approvals.Require {
		if owner[name] == "" {
			return refuse("approvals.require names a tool that does not exist, nearest to %q", policy.Nearest(name, slices.Sorted(maps.Keys(owner))))
		}
	}
	// A table unlike any name is let be: its module may be added later, or be gone.
	for _, name := range slices.Sorted(maps.Keys(p.Modules)) {
		if _, err := os.Stat(filepath.Join(p.ModulesDir(), name+catalog.RecordSuffix)); err == nil || slices.Contains(names, name) {
			continue
		}
		meant := owner[name]
		if near := policy.Nearest(name, names); meant == "" && levenshtein.ComputeDistance(name, near) <= min(2, len(near)/2) {
			meant = near
		}
		if meant != "" {
			return refuse("[modules.%.64s] restricts nothing, as no module has that name; the nearest is [modules.%s]", name, meant)
		}
	}
	return nil
}

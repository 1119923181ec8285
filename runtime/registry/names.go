package registry

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/agnivade/levenshtein"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
	"cordon/runtime/policy"
)

// BrokenPolicy is the error of every call under a policy that cannot be served.
func BrokenPolicy(format string, args ...any) error {
	return trail.Faultf("broken_policy", abi.Denied,
		"nothing is granted until the operator corrects the policy and restarts Cordon: "+format, args...)
}

// checkNames refuses a policy that restricts a tool or module under the wrong
// name, since the one that was meant would run unrestricted.
func (r *Registry) checkNames() error {
	p := r.policy
	if p.Profile.Fixed != nil || len(p.Approvals.Require)+len(p.Modules) == 0 {
		return nil
	}
	// owner maps each tool, on or off, to its module.
	owner, modules := map[string]string{}, append(Builtins(), r.Modules...)
	var names []string
	for _, m := range modules {
		names = append(names, m.Name)
		for _, tool := range m.Manifest.Tools {
			for _, name := range Names(tool) {
				owner[name] = m.Name
			}
		}
	}
	for _, name := range p.Approvals.Require {
		if owner[name] == "" {
			return BrokenPolicy("approvals.require names a tool that does not exist, nearest to %q",
				policy.Nearest(name, slices.Sorted(maps.Keys(owner))))
		}
	}
	// A table unlike any name is let be: its module may be added later, or be gone.
	for _, name := range slices.Sorted(maps.Keys(p.Modules)) {
		_, err := os.Stat(filepath.Join(p.ModulesDir(), name+RecordSuffix))
		if err == nil || slices.Contains(names, name) {
			continue
		}
		meant, near := owner[name], policy.Nearest(name, names)
		if meant == "" && levenshtein.ComputeDistance(name, near) <= min(2, len(near)/2) {
			meant = near
		}
		if meant != "" {
			return BrokenPolicy("[modules.%.64s] restricts nothing, as no module has that name; the nearest is "+
				"[modules.%s]", name, meant)
		}
	}
	return nil
}

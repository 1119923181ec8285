package policy

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const modulePrefix = "CORDON_MODULES_"

// applyEnvironment sets each key that has a variable. A variable that was meant to restrict
// something must not be lost to a slip, so one that is nearly Cordon's is refused.
func (p *Policy) applyEnvironment(env sources, names []string) error {
	names = slices.DeleteFunc(slices.Sorted(slices.Values(names)), func(name string) bool {
		return !strings.HasPrefix(name, "CORDON_") || env.get(name) == ""
	})
	for _, name := range names {
		p.addTablesFor(name)
	}
	known := slices.Collect(maps.Keys(Variables))
	err := p.EachKey(func(k Key) error {
		known = append(known, k.Variables()...)
		if name, text := env.first(k.Variables()...); name != "" {
			if err := k.parse(strings.TrimSpace(text)); err != nil {
				return fmt.Errorf("%s %w", name, err)
			}
		}
		return nil
	})
	for _, name := range names {
		isNear := func(valid string) bool { return levenshtein.ComputeDistance(name, valid) <= 2 }
		isMeant := strings.HasPrefix(name, "CORDON_MODULE") || slices.ContainsFunc(known, isNear)
		if isMeant && !slices.Contains(known, name) {
			return fmt.Errorf("%.64s is not one of Cordon's variables; docs/policy.md lists them", name)
		}
	}
	return err
}

// addTablesFor gives a table to each module that a variable may be about, installed yet or not.
func (p *Policy) addTablesFor(variable string) {
	schema := &Policy{Modules: map[string]Module{"": {}}}
	_ = schema.EachKey(func(k Key) error {
		key, isModules := strings.CutPrefix(k.Name, "modules..")
		rest, hasPrefix := strings.CutPrefix(strings.ToLower(variable), strings.ToLower(modulePrefix))
		if name, hasKey := strings.CutSuffix(rest, "_"+key); isModules && hasPrefix && hasKey {
			p.addTables(name)
		}
		return nil
	})
}

// addTables allows for a name in which _ stands for -.
func (p *Policy) addTables(name string) {
	spellings := []string{name, strings.ReplaceAll(name, "_", "-")}
	installed, _ := os.ReadDir(p.ModulesDir()) // most state folders have none
	for _, entry := range installed {
		if own, _, _ := strings.Cut(entry.Name(), "."); strings.ReplaceAll(own, "-", "_") == name {
			spellings = []string{own}
		}
	}
	for _, spelling := range spellings {
		if _, has := p.Modules[spelling]; !has {
			p.Modules[spelling] = Module{}
		}
	}
}

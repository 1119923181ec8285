// Package installer adds modules to the state folder, and removes them. It
// serves the command line alone, and the server checks again all that it writes.
package installer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cordon/cmd/cordon/internal/inventory"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/all"
	"cordon/runtime/agents"
	"cordon/runtime/audit"
	"cordon/runtime/gate"
	"cordon/runtime/plugin"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
)

// A Candidate is a module that has been read, and not yet added. It is held in
// memory, so that what is installed is what the operator was shown.
type Candidate struct {
	*registry.Module
	policy       *policy.Policy
	replace      bool
	binary, list []byte
	// replaced is the installed module of the same name, if there is one.
	replaced *registry.Module
}

// CheckName refuses a module name that would not be the same file on every system.
func CheckName(name string) error {
	if !registry.ValidName(name) || name != strings.ToLower(name) || !filepath.IsLocal(name) {
		return fmt.Errorf("%.80q cannot be a module's name, which is 1 to 64 lower-case letters, digits, _ and -", name)
	}
	return nil
}

// NameAfter makes a module's name from that of a file or folder.
func NameAfter(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		path = full
	}
	stem := strings.ToLower(strings.TrimSuffix(filepath.Base(path), registry.WasmSuffix))
	words := strings.FieldsFunc(stem, func(r rune) bool {
		return r != '_' && (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	const room = 50 // leaves some for a suffix
	if name := strings.Join(words, "-"); name != "" {
		return name[:min(len(name), room)]
	}
	return "module"
}

// Read describes a module. Of a Cordon module it runs nothing. An Extism plug-in
// is asked for its tools, in the sandbox and with nothing granted.
func Read(ctx context.Context, p *policy.Policy, name string, binary []byte, replace bool) (*Candidate, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	inspection, err := inventory.Inspect(binary)
	if err != nil {
		return nil, err
	} else if inspection.Refusal != "" {
		return nil, errors.New(inspection.Refusal)
	}
	c := &Candidate{policy: p, replace: replace, binary: binary}
	c.Module = &registry.Module{Name: name, Read: func() ([]byte, error) { return binary, nil }}
	if inspection.Kind == "extism" {
		if c.list, err = plugin.List(ctx, binary, c.Limits(p)); err != nil {
			return nil, fmt.Errorf("asking for its tools: %w", err)
		}
		c.Description, err = registry.DescribePlugin(binary, c.list)
	} else {
		c.Description, err = registry.Describe(binary)
	}
	if err != nil {
		return nil, err
	}
	c.Grant = c.Holds().Names()
	return c, c.checkClashes()
}

func (c *Candidate) checkClashes() error {
	others := registry.Installed(c.policy.ModulesDir())
	if i := slices.IndexFunc(others, func(m *registry.Module) bool { return m.Name == c.Name }); i >= 0 {
		if !c.replace {
			return fmt.Errorf("a module called %s is already installed\nhint: add --replace, or choose another --name", c.Name)
		}
		c.replaced = others[i]
		others = slices.Delete(others, i, i+1)
	}
	return c.Clash(others)
}

// Consent returns what the operator should read before the candidate is added.
func (c *Candidate) Consent() string {
	report := inventory.Of(c.policy, c.Module)
	report.Origin = c.Origin
	text := inventory.Consent(report, c.Manifest.Tools)
	if c.replaced != nil {
		text += inventory.Replacement(c.replaced, c.Module)
	}
	return text
}

// Within refuses a candidate that needs more than some capabilities.
func (c *Candidate) Within(granted []string) error {
	var known, missing, flags []string
	for _, name := range all.Table.Names() {
		known = append(known, string(name))
	}
	for _, name := range granted {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no capability %.64q; the nearest is %s", name, policy.Nearest(name, known))
		}
	}
	// To name a connector is to grant its use.
	if len(c.Connectors) > 0 {
		granted = append(slices.Clip(granted), string(abi.NetHTTP))
	}
	for _, function := range c.Imports {
		if _, need := all.Table.Lookup(function); need.Name != "" && !slices.Contains(granted, string(need.Name)) {
			missing = append(missing, fmt.Sprintf("%s, which needs %s", function, need.Name))
		}
	}
	if missing == nil {
		return nil
	}
	for _, need := range c.Grant {
		flags = append(flags, "--grant "+string(need))
	}
	return fmt.Errorf("it imports %s, and that is not granted\nhint: if it should have all that it asks for, use %s", strings.Join(missing, ", and "), strings.Join(flags, " "))
}

// Add loads the candidate, to see that it does load, and installs it with just
// the capabilities that it needs.
func (c *Candidate) Add(ctx context.Context, log *audit.Log) (err error) {
	g := gate.New(c.policy, []*registry.Module{c.Module})
	if err = errors.Join(g.Warm(ctx, c.Module), g.Close()); err != nil {
		return err
	}
	record := registry.Record{Format: registry.RecordFormat, Digest: c.Digest, Origin: c.Origin,
		Grant: append([]abi.Capability{}, c.Grant...)}
	record.Connectors = c.Connectors
	for _, tool := range c.Manifest.Tools {
		record.Tools = append(record.Tools, tool.Name)
	}
	if c.Plugin {
		record.ListDigest = registry.Digest(c.list)
	}
	text, err := json.MarshalIndent(record, "", "  ")
	if err != nil {
		return err
	}
	folder := c.policy.ModulesDir()
	return change(ctx, folder, func() error {
		// Another module may have come while the operator was reading.
		if err := c.checkClashes(); err != nil {
			return err
		}
		if err := log.Announce(audit.Record{Agent: agents.Operator, Tool: "module.add", Module: c.Name, Digest: c.Digest}); err != nil {
			return err
		}
		return store(folder, c.Name, append(text, '\n'), c.binary, c.list)
	})
}

// Remove uninstalls a module, broken or not.
func Remove(ctx context.Context, p *policy.Policy, log *audit.Log, name string) error {
	folder := p.ModulesDir()
	return change(ctx, folder, func() error {
		modules := registry.Installed(folder)
		i := slices.IndexFunc(modules, func(m *registry.Module) bool { return m.Name == name })
		if i < 0 {
			return fmt.Errorf("no module called %.80q is installed\nhint: see cordon module list; a built-in module is turned off with modules.NAME.disabled in the policy", name)
		}
		if err := log.Announce(audit.Record{Agent: agents.Operator, Tool: "module.remove", Module: name, Digest: modules[i].Digest}); err != nil {
			return err
		}
		return discard(folder, name)
	})
}

// Package trial calls a module that is not installed, once, for its author. It serves the
// command line alone, and trusts the module no more than the server trusts an installed one.
package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"cordon/cmd/cordon/internal/installer"
	"cordon/cmd/cordon/internal/inventory"
	"cordon/hostfuncs/abi"
	"cordon/runtime/agents"
	"cordon/runtime/audit"
	"cordon/runtime/gate"
	"cordon/runtime/plugin"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
	"cordon/runtime/sandbox"
	"cordon/runtime/wasm"
	"cordon/scripts/build"
)

// A Trial is what the operator asked to run.
type Trial struct {
	// Source is a Go module's folder, or a .wasm.
	Source string
	// Name, if set, is the module whose place in policy it takes in full. Otherwise it is
	// named after Source, and that name's policy can only restrict it.
	Name string
	// Grants, unless nil, are the only capabilities that it may need.
	Grants []string
	// Compile builds a folder as for installing, which takes longer and runs much faster.
	Compile bool
	// Stderr is told what the module was granted, and what it prints.
	Stderr io.Writer
}

// unasked are the capabilities that need no --grant. A module with no others reads only what the
// operator chose to serve, and can show that to nobody but the operator.
var unasked = []abi.Capability{abi.FilesList, abi.FilesRead, abi.FilesHash, abi.DataRead}

// Run builds the module, and takes one request through a gate that confines this process for good.
// An error means that no tool was called.
func (t Trial) Run(ctx context.Context, p *policy.Policy, log *audit.Log, r gate.Request) (gate.Result, error) {
	prints := &quoter{to: t.Stderr}
	defer prints.flush()
	m := &registry.Module{Name: cmp.Or(t.Name, installer.NameAfter(t.Source)), Prints: prints}
	if t.Name == "" {
		p = withoutPrivileges(p, m.Name)
	}
	if err := t.load(ctx, p, m); err != nil {
		return gate.Result{}, err
	}
	if err := t.checkConsent(m); err != nil {
		return gate.Result{}, err
	}
	g := gate.NewConfined(p, m)
	defer g.Close()
	if err := checkTool(g.Registry(), m, r.Tool); err != nil {
		return gate.Result{}, err
	}
	record := audit.Record{Agent: agents.Operator, Tool: "module.run", Module: m.Name, Digest: m.Digest}
	if err := log.Announce(record); err != nil {
		return gate.Result{}, err
	}
	prints.flush()
	t.announce(p, m)
	return g.Call(ctx, r), nil
}

// withoutPrivileges drops what policy gives a module beyond the usual. The operator gave that to
// a module that they had reviewed, and any file can have the same name, or tools of the same names.
func withoutPrivileges(p *policy.Policy, name string) *policy.Policy {
	narrow := *p
	narrow.Approvals.Waive = nil
	if own, ok := p.Modules[name]; ok {
		own.Settings, own.AllowCredentials = nil, nil
		narrow.Modules = maps.Clone(p.Modules)
		narrow.Modules[name] = own
	}
	return &narrow
}

// load builds and describes the module. What runs of it here has no capability live.
func (t Trial) load(ctx context.Context, p *policy.Policy, m *registry.Module) error {
	if err := cmp.Or(installer.CheckName(m.Name), m.Clash(nil)); err != nil {
		return fmt.Errorf("%w\nhint: choose another --name", err)
	}
	read := build.Plain
	if info, err := os.Stat(t.Source); t.Compile && err == nil && info.IsDir() {
		read = build.Module
	}
	binary, err := read(ctx, t.Source)
	if err != nil {
		return err
	}
	info, err := wasm.Inspect(binary)
	if err != nil {
		return err
	}
	// Its time limit depends on what it imports.
	m.Imports = info.Names(abi.Namespace)
	switch {
	case plugin.Is(info):
		m.Description, err = describePlugin(ctx, binary, m.Limits(p))
	case info.Custom[abi.ManifestSection] != nil:
		m.Description, err = registry.Describe(binary)
	default:
		err = interpret(ctx, m, binary, m.Limits(p))
	}
	if err != nil {
		return err
	}
	m.Read = func() ([]byte, error) { return binary, nil }
	m.Grant = m.Holds().Names()
	return m.Clash(nil)
}

func describePlugin(ctx context.Context, binary []byte, limits sandbox.Limits) (registry.Description, error) {
	list, err := plugin.List(ctx, binary, limits)
	if err != nil {
		return registry.Description{}, fmt.Errorf("asking for its tools: %w", err)
	}
	return registry.DescribePlugin(binary, list)
}

// interpret loads a module that has no manifest, once for both its description and its call.
func interpret(ctx context.Context, m *registry.Module, binary []byte, limits sandbox.Limits) error {
	loaded, err := sandbox.Interpret(ctx, binary, limits)
	if err != nil {
		return err
	}
	m.Interpreted = loaded
	manifest, err := loaded.Manifest(ctx)
	if err != nil {
		return fmt.Errorf("reading the manifest: %w", err)
	}
	m.Description, err = registry.Describe(wasm.AppendCustom(binary, abi.ManifestSection, manifest))
	return err
}

// checkConsent wants every capability named, as `module add --yes` does, unless all are unasked.
func (t Trial) checkConsent(m *registry.Module) error {
	mustAsk := func(c abi.Capability) bool { return !slices.Contains(unasked, c) }
	if t.Grants == nil && !slices.ContainsFunc(m.Grant, mustAsk) {
		return nil
	}
	return (&installer.Candidate{Module: m}).Within(t.Grants)
}

// checkTool refuses a tool that the gate would not serve from m.
func checkTool(r *registry.Registry, m *registry.Module, name string) error {
	if !slices.Contains(r.Modules, m) {
		return errors.New("policy disables " + m.Name + ", or source-free mode is on")
	}
	if tool, err := r.Find(name); err == nil && tool.Module == m {
		return nil
	}
	var names []string
	for _, tool := range m.Manifest.Tools {
		names = append(names, registry.Names(tool)[0])
	}
	return fmt.Errorf("it has no tool %.64q; its tools are %s", name, strings.Join(names, ", "))
}

// announce says what is about to run, and with what.
func (t Trial) announce(p *policy.Policy, m *registry.Module) {
	report := inventory.Of(p, m)
	var granted []string
	for _, grant := range report.Grants {
		granted = append(granted, string(grant.Capability))
	}
	how := "compiled"
	if m.Interpreted != nil {
		how = "interpreted"
	}
	fmt.Fprintf(t.Stderr, "Running %s once, %s, with %s.\n",
		m.Name, how, cmp.Or(strings.Join(granted, ", "), "no capability"))
	for _, note := range report.Notes {
		fmt.Fprintln(t.Stderr, "Worth a look:", registry.Visible(note))
	}
	if report.Approval != nil {
		fmt.Fprintf(t.Stderr, "A call of %s waits for `cordon approvals`.\n", strings.Join(report.Approval, " or "))
	}
}

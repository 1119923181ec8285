package inventory

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/all"
	"cordon/runtime/plugin"
	"cordon/runtime/registry"
	"cordon/runtime/wasm"
)

// A page is text for a terminal, where a module's own words must not pass for ours.
type page struct{ strings.Builder }

// line writes one line, whatever its arguments hold.
func (p *page) line(format string, args ...any) {
	p.WriteString(strings.ReplaceAll(registry.Visible(fmt.Sprintf(format, args...)), "\n", `\n`) + "\n")
}

// field writes a labelled line, unless there are no values.
func (p *page) field(label string, values ...string) {
	if text := strings.Join(values, ", "); text != "" {
		p.line("  %-17s %s", label, text)
	}
}

// quote writes a module's own text, each line behind a bar.
func (p *page) quote(text string) {
	for line := range strings.Lines(text) {
		p.line("    | %s", strings.TrimSuffix(line, "\n"))
	}
}

func (p *page) notes(notes []string) {
	for _, note := range notes {
		p.field("worth a look", note)
	}
}

func (r Report) String() string {
	var p page
	for _, m := range r.Modules {
		p.module(m)
		p.line("")
	}
	p.line("The policy:")
	for _, key := range slices.Sorted(maps.Keys(r.Policy)) {
		p.line("  %s = %s", key, r.Policy[key])
	}
	for _, name := range r.Strays {
		p.line("The policy has a section modules.%s, and no module has that name.", name)
	}
	p.line("Toolsets that are off: %s.", cmp.Or(strings.Join(r.ToolsetsOff, ", "), "none"))
	return p.String()
}

func (l Listing) String() string {
	if len(l.Modules) == 0 {
		return "No module is installed. `cordon capabilities` shows the built-in ones.\n"
	}
	var p page
	for _, m := range l.Modules {
		p.module(m)
	}
	return p.String()
}

func (p *page) module(m Module) {
	if m.Toolset != "" {
		m.Kind += ", toolset " + m.Toolset
	}
	p.line("%s (%s)", m.Name, m.Kind)
	p.field("sha256", m.Digest)
	p.origin(m.Origin)
	p.field("tools", m.Tools...)
	if p.field("NOT LOADED", m.Fault); m.Fault != "" {
		return
	}
	p.field("needs approval", m.Approval...)
	p.field("imports", cmp.Or(strings.Join(m.Imports, ", "), "no host function"))
	for _, g := range m.Grants {
		if p.field(string(g.Capability), g.Scope...); g.Off != "" {
			p.field(string(g.Capability), "nothing: "+g.Off)
		}
	}
	if m.LacksNetwork {
		p.field("wants", "the network, "+noNetwork)
	}
	p.field("limits", fmt.Sprintf("%d s and %d MiB a call", m.CallSeconds, m.MemoryMiB))
	p.field("settings", m.Settings...)
	p.notes(m.Notes)
}

// tools writes all of the tools' text that a model would read.
func (p *page) tools(tools []abi.Tool) {
	p.line("Its tools, in its own words:")
	for _, tool := range tools {
		p.line("  %s", strings.Join(registry.Names(tool), ", also "))
		if p.quote(tool.Description); tool.Schema != nil {
			p.schema(tool.Schema)
			continue
		}
		for _, param := range tool.Params {
			facts := param.Type
			if param.Enum != nil {
				facts = strings.Join(param.Enum, "|")
			}
			if param.Default != nil {
				facts += ", default " + string(registry.VisibleJSON(param.Default))
			} else if !param.Required {
				facts += ", optional"
			}
			p.quote(strings.TrimSpace(fmt.Sprintf("%s (%s) %s", param.Name, facts, param.Description)))
		}
	}
}

// schema writes a plug-in's schema with its escapes undone, as a model reads it.
func (p *page) schema(text []byte) {
	var schema any
	var plain bytes.Buffer
	decoder, encoder := json.NewDecoder(bytes.NewReader(text)), json.NewEncoder(&plain)
	decoder.UseNumber()
	encoder.SetEscapeHTML(false)
	if decoder.Decode(&schema) == nil && encoder.Encode(schema) == nil {
		text = plain.Bytes()
	}
	p.quote(string(text))
}

const noNetwork = "which it does not get without --connector: a tool that makes an HTTP request will fail"

// asks writes the capabilities, each with what its functions do.
func (p *page) asks(grants []Grant, lacksNetwork bool) {
	if len(grants) == 0 && !lacksNetwork {
		p.line("It asks for no capability.")
		return
	}
	p.line("It asks for:")
	if lacksNetwork {
		p.line("  the network, %s", noNetwork)
	}
	for _, g := range grants {
		p.line("  %s", g.Capability)
		for _, name := range g.Functions {
			f, _ := all.Table.Lookup(name)
			p.line("    %s: %s", name, f.Doc)
		}
		if g.Capability == abi.NetHTTP {
			p.connectors(g)
		}
	}
}

// connectors writes what net.http reaches, which no flag of a server's changes.
func (p *page) connectors(g Grant) {
	for _, connector := range g.Scope {
		p.line("    It reaches %s", connector)
	}
	if g.Off != "" {
		p.line("    It reaches nothing: %s. Give it one with --connector.", g.Off)
	}
}

// Consent is what a person should read before a module is added. The
// capabilities come last, so that long descriptions cannot push them out of sight.
// Their scopes are left out: the server's flags, which are not known here, set them.
func Consent(m Module, tools []abi.Tool) string {
	var p page
	p.tools(tools)
	p.line("")
	p.line("%s (%s), sha256 %s", m.Name, m.Kind, m.Digest)
	p.origin(m.Origin)
	p.asks(m.Grants, m.LacksNetwork)
	for _, tool := range tools {
		if err := checkSchema(tool.GivenSchema); err != nil {
			p.field("invalid schema", fmt.Sprintf("%s: %.200q; a client may reject the tool", tool.Name, err))
		}
	}
	p.field("needs approval", m.Approval...)
	p.field("settings", m.Settings...)
	p.notes(m.Notes)
	return p.String()
}

var kinds = map[string]string{"cordon": "a Cordon module", "extism": "an Extism plug-in", "other": "some other WebAssembly module"}

// namespaces explains the imports that are not host functions.
var namespaces = map[string]string{
	wasm.WASI:              "clocks and randomness; Cordon gives it no files, environment or sockets",
	plugin.KernelNamespace: "its input, output and settings; http_request needs a connector",
	plugin.UserNamespace:   "host functions",
	abi.Namespace:          "host functions, and the calling convention",
}

func (i Inspection) String() string {
	var p page
	if i.Tools != nil {
		p.tools(i.Tools)
		p.line("")
	}
	p.line("It is %s.", kinds[i.Kind])
	p.field("sha256", i.Digest)
	p.field("size", fmt.Sprintf("%d bytes; starts with %d KiB of memory", i.Bytes, i.MemoryKiB))
	if i.Starts {
		p.field("start function", "it runs code as soon as it is instantiated")
	}
	if i.Kind == "extism" && i.Refusal == "" {
		p.field("tools", "not known without running it; `cordon module add` shows them before it asks")
	}
	for _, namespace := range slices.Sorted(maps.Keys(i.Imports)) {
		p.line("  imports from %q (%s):", namespace, cmp.Or(namespaces[namespace], "not provided"))
		p.line("    %s", strings.Join(i.Imports[namespace], ", "))
	}
	p.line("")
	if i.Incomplete {
		p.line("Reading stopped at a fault, so it may import more than is shown.")
	}
	if !i.Incomplete || len(i.Grants) > 0 {
		p.asks(i.Grants, i.WantsNetwork)
	}
	if p.notes(i.Notes); i.Refusal != "" {
		p.line("Cordon would not load it: %s.", i.Refusal)
	}
	return p.String()
}

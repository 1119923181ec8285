package gate

import (
	"bytes"
	"encoding/json"
	"runtime"
	"slices"
	"strings"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
	"cordon/runtime/catalog"
)

const windowsOperation, hostOperation = catalog.WindowsOperation, catalog.HostOperation

// Tool is a tool as callers see it.
type Tool struct {
	abi.Tool
	// ReadOnly comes from the module's imports, never from its claims.
	ReadOnly bool
	// own is the module's name for it.
	own    string
	module *module
}

// Module is the name of the module that provides the tool.
func (t *Tool) Module() string { return t.module.Name }

// Tools returns the tools to list.
func (g *Gate) Tools() []*Tool { return g.tools }

// ListedName returns the name under which a tool is listed on this system.
func ListedName(own string) string {
	if own == windowsOperation && runtime.GOOS != "windows" {
		return hostOperation
	}
	return own
}

func (g *Gate) add(c *catalog.Module) {
	m := g.newModule(c)
	g.modules = append(g.modules, m)
	for _, declared := range g.declared(c) {
		if g.byName[declared.Name] != nil {
			continue
		}
		t := &Tool{Tool: declared, own: declared.Name, module: m, ReadOnly: !slices.ContainsFunc(m.capabilities, abi.Capability.Writes)}
		if t.Name == windowsOperation {
			g.byName[windowsOperation], g.byName[hostOperation] = t, t
			t.Name = ListedName(t.Name)
		}
		if g.byName[t.Name] = t; g.listed(c) {
			g.tools = append(g.tools, t)
		}
	}
}

func (g *Gate) noSuchTool(name string) error {
	var names []string
	for _, t := range g.tools {
		names = append(names, t.Name)
	}
	if !g.policy.SourceFree() {
		for _, m := range catalog.Builtins() {
			if !slices.Contains(g.policy.Toolsets, m.Toolset) && slices.ContainsFunc(m.Manifest.Tools, func(t abi.Tool) bool { return t.Name == name }) {
				return trail.Faultf("toolset_off", abi.Denied, "%s is in the %s toolset, which is off; the operator turns it on (see --toolsets, or --workspace for source-free)", name, m.Toolset)
			}
		}
	}
	return trail.Faultf("unknown_tool", abi.Denied, "there is no tool %.64q; the tools are %s", name, strings.Join(names, ", "))
}

// Schema returns the JSON Schema of a tool's arguments: a flat object of typed
// scalars, in the order declared, with none of the keywords that local models'
// hosts reject or enforce too strictly. An Extism plug-in keeps its own.
func (g *Gate) Schema(t *Tool) json.RawMessage {
	if t.Schema != nil {
		return extendSchema(t.Schema, g.Params(t)[len(t.Params):])
	}
	var properties, required []string
	for _, p := range g.Params(t) {
		if properties = append(properties, `"`+p.Name+`":`+string(property(p))); p.Required {
			required = append(required, `"`+p.Name+`"`)
		}
	}
	schema := `{"type":"object","properties":{` + strings.Join(properties, ",") + "}"
	if required != nil {
		schema += `,"required":[` + strings.Join(required, ",") + "]"
	}
	return json.RawMessage(schema + "}")
}

func property(p abi.Param) json.RawMessage {
	text, _ := json.Marshal(struct { // the catalog has encoded it once
		Type        string          `json:"type"`
		Description string          `json:"description,omitempty"`
		Enum        []string        `json:"enum,omitempty"`
		Default     json.RawMessage `json:"default,omitempty"`
	}{p.Type, p.Description, p.Enum, p.Default})
	return VisibleJSON(text)
}

// extendSchema adds the gate's own arguments to a plug-in's schema. The catalog
// has made sure that it is an object with properties.
func extendSchema(text json.RawMessage, more []abi.Param) json.RawMessage {
	for _, p := range more {
		var schema, properties map[string]json.RawMessage
		var required []string
		_ = json.Unmarshal(text, &schema)
		_ = json.Unmarshal(schema["properties"], &properties)
		_ = json.Unmarshal(schema["required"], &required)
		properties[p.Name] = property(p)
		schema["properties"], _ = json.Marshal(properties)
		schema["required"], _ = json.Marshal(append(required, p.Name))
		text, _ = json.Marshal(schema)
	}
	return VisibleJSON(text)
}

// VisibleJSON applies Visible to the value of each string in valid JSON. A
// client decodes a schema before a model reads it, which would undo mere escapes.
func VisibleJSON(text []byte) (out []byte) {
	for {
		start := bytes.IndexByte(text, '"')
		if start < 0 {
			return append(out, text...)
		}
		end := start + 1
		for ; text[end] != '"'; end++ {
			if text[end] == '\\' {
				end++
			}
		}
		literal := text[start : end+1]
		if value := ""; json.Unmarshal(literal, &value) == nil && Visible(value) != value {
			literal, _ = json.Marshal(Visible(value)) // a string always encodes
		}
		out, text = append(append(out, text[:start]...), literal...), text[end+1:]
	}
}

package registry

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
)

// TokenArgument is the argument in which a caller may present a token. The gate removes it.
const TokenArgument = "access_token"

// Params returns the arguments to advertise for a tool.
func (r *Registry) Params(t *Tool) []abi.Param {
	if !t.Effects.Any(hostfuncs.NeedsAgent) || r.policy.Secrets.AgentToken != "" || r.policy.BearerTokens {
		return t.Params
	}
	token := abi.Param{Name: TokenArgument, Type: "string", Description: "Your access token",
		Required: true, Secret: true}
	return append(slices.Clone(t.Params), token)
}

// Schema returns the JSON Schema of a tool's arguments: a flat object of typed
// scalars, in the order declared, with none of the keywords that local models'
// hosts reject or enforce too strictly. An Extism plug-in keeps its own.
func (r *Registry) Schema(t *Tool) json.RawMessage {
	if t.Schema != nil {
		return extendSchema(t.Schema, r.Params(t)[len(t.Params):])
	}
	var properties, required []string
	for _, p := range r.Params(t) {
		properties = append(properties, `"`+p.Name+`":`+string(property(p)))
		if p.Required {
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
	text, _ := json.Marshal(struct { // CheckManifest has encoded it once
		Type        string          `json:"type"`
		Description string          `json:"description,omitempty"`
		Enum        []string        `json:"enum,omitempty"`
		Default     json.RawMessage `json:"default,omitempty"`
	}{p.Type, p.Description, p.Enum, p.Default})
	return VisibleJSON(text)
}

// extendSchema adds the gate's own arguments to a plug-in's schema. ParseTools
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

package plugin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"cordon/hostfuncs/abi"
)

type listedTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
}

// ParseTools reads what List returned: MCP's list of tools, or one bare tool.
func ParseTools(list []byte) ([]abi.Tool, error) {
	var listed struct {
		Tools []listedTool `json:"tools"`
		listedTool
	}
	if err := json.Unmarshal(list, &listed); err != nil {
		return nil, fmt.Errorf("its list of tools is malformed: %w", err)
	}
	if listed.Tools == nil && listed.Name != "" {
		listed.Tools = []listedTool{listed.listedTool}
	}
	var tools []abi.Tool
	for _, l := range listed.Tools {
		tool := abi.Tool{Name: l.Name, Description: l.Description, GivenSchema: l.InputSchema}
		if err := readSchema(&tool, l.InputSchema); err != nil {
			return nil, fmt.Errorf("the schema of %.64q %w", l.Name, err)
		}
		tools = append(tools, tool)
	}
	return tools, nil
}

// keywords is one level of a JSON Schema.
type keywords map[string]json.RawMessage

// get returns a keyword's value, or the zero value if it has another shape.
// Schemas vary much, and what the gate cannot read it leaves to the plug-in.
func get[T any](schema keywords, keyword string) (value T) {
	if json.Unmarshal(schema[keyword], &value) != nil {
		return *new(T)
	}
	return value
}

// readSchema keeps a schema as it is, but for the two keywords that MCP hosts
// need, and derives the Params from its top level.
func readSchema(tool *abi.Tool, text json.RawMessage) (err error) {
	var schema keywords
	if text != nil && json.Unmarshal(text, &schema) != nil {
		return errors.New("is not a JSON object")
	}
	if err := checkSchema(text); err != nil {
		return err
	}
	if schema == nil {
		schema = keywords{}
	}
	properties, required := get[keywords](schema, "properties"), get[[]string](schema, "required")
	if schema["type"] = []byte(`"object"`); properties == nil {
		schema["properties"] = []byte("{}")
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		property := get[keywords](properties, name)
		if path := strings.Split(get[string](property, "$ref"), "/"); len(path) == 3 && path[0] == "#" {
			property = get[keywords](get[keywords](schema, path[1]), path[2])
		}
		p := abi.Param{Name: name, Type: typeOf(property), Required: slices.Contains(required, name)}
		if p.Type == "string" {
			p.Enum = get[[]string](property, "enum")
		}
		// These are JSON Schema's ways to say that a value is not for showing.
		p.Secret = get[bool](property, "writeOnly") || get[string](property, "format") == "password"
		tool.Params = append(tool.Params, p)
	}
	tool.Open = slices.ContainsFunc(required, func(name string) bool { return properties[name] == nil })
	for _, keyword := range []string{"additionalProperties", "patternProperties", "oneOf", "anyOf", "allOf", "if", "$ref"} {
		tool.Open = tool.Open || schema[keyword] != nil && string(schema[keyword]) != "false"
	}
	tool.Schema, err = json.Marshal(schema)
	return err
}

// typeOf returns a property's one type apart from null, or "" if it has no such type.
func typeOf(property keywords) string {
	types := append(get[[]string](property, "type"), get[string](property, "type"))
	types = slices.DeleteFunc(types, func(t string) bool { return t == "" || t == "null" })
	if len(types) == 1 && slices.Contains([]string{"string", "integer", "number", "boolean", "array", "object"}, types[0]) {
		return types[0]
	}
	return ""
}

// checkSchema refuses what the MCP library would panic on, or a client reject,
// and so take every other tool down with it.
func checkSchema(text []byte) error {
	const maxDepth = 64
	decoder := json.NewDecoder(bytes.NewReader(text))
	for depth := 0; depth <= maxDepth; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("is malformed: %w", err)
		}
		switch token {
		case json.Delim('{'), json.Delim('['):
			depth++
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
		if word, ok := token.(string); ok && strings.EqualFold(word, "x-mcp-header") {
			return errors.New("uses x-mcp-header, which would have clients copy arguments into HTTP headers")
		}
	}
	return fmt.Errorf("is nested more than %d deep", maxDepth)
}

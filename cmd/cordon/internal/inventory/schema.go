package inventory

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

var jsonTypes = []string{"null", "boolean", "object", "array", "number", "string", "integer"}

// checkSchema returns why a plug-in's schema is not a JSON Schema for a tool's arguments. Nil text is no fault.
func checkSchema(text json.RawMessage) error {
	if text == nil || string(text) == "null" {
		return nil
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(text, &schema); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return fmt.Errorf("a keyword has a JSON %s where none is allowed (%s)", wrong.Value, wrong.Field)
		}
		return err
	}
	if schema.Type != "object" && (schema.Type != "" || schema.Types != nil) {
		return errors.New("its type is not object")
	}
	for _, s := range withSubschemas(&schema) {
		for _, name := range append(s.Types, s.Type) {
			if name != "" && !slices.Contains(jsonTypes, name) {
				return fmt.Errorf("there is no type %s", name)
			}
		}
		// Patterns are ECMAScript's, some of which Resolve would wrongly refuse.
		s.Pattern, s.PatternProperties = "", nil
	}
	// With no loader, this fetches nothing.
	_, err := schema.Resolve(nil)
	return err
}

// withSubschemas returns s and every schema within it.
func withSubschemas(s *jsonschema.Schema) []*jsonschema.Schema {
	if s == nil {
		return nil
	}
	children := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, s.PrefixItems, s.ItemsArray, []*jsonschema.Schema{
		s.Items, s.AdditionalItems, s.UnevaluatedItems, s.Contains, s.Not, s.If, s.Then, s.Else,
		s.AdditionalProperties, s.UnevaluatedProperties, s.PropertyNames, s.ContentSchema,
	})
	for _, named := range []map[string]*jsonschema.Schema{
		s.Properties, s.PatternProperties, s.Defs, s.Definitions, s.DependentSchemas, s.DependencySchemas,
	} {
		for _, name := range slices.Sorted(maps.Keys(named)) {
			children = append(children, named[name])
		}
	}
	all := []*jsonschema.Schema{s}
	for _, child := range children {
		all = append(all, withSubschemas(child)...)
	}
	return all
}

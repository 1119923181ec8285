package inventory

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnInvalidSchemaHasItsCauseNamed(t *testing.T) {
	for schema, want := range map[string]string{
		`{"type":"array"}`:                                      "not object",
		`{"properties":[]}`:                                     "JSON array",
		`{"required":"a"}`:                                      "required",
		`{"properties":{"a":"string"}}`:                         "JSON string",
		`{"properties":{"a":null}}`:                             "/properties/a",
		`{"properties":{"a":{"required":true}}}`:                "required",
		`{"properties":{"a":{"type":"int"}}}`:                   "no type int",
		`{"properties":{"a":{"type":7}}}`:                       "type",
		`{"anyOf":[{"items":{"type":["null","str"]}}]}`:         "no type str",
		`{"properties":{"a":{"$ref":"#/$defs/Gone"}}}`:          "Gone",
		`{"properties":{"a":{"$ref":"none://localhost/else"}}}`: "remote",
	} {
		assert.ErrorContains(t, checkSchema([]byte(schema)), want, schema)
	}
}

func TestAValidSchemaIsNotCalledInvalid(t *testing.T) {
	assert.NoError(t, checkSchema(nil))
	for _, schema := range []string{
		`{}`,
		`{"type":"object","properties":{"type":{"type":["integer","null"],"format":"uint8"},"any":true}}`,
		`{"properties":{"a":{"pattern":"^(?!x)"}},"patternProperties":{"^(?=y)":{}},"x-own":{"type":"int"}}`,
		`{"properties":{"a":{"$ref":"#"},"b":{"default":{"type":"int"}}}}`,
		`{"$schema":"http://json-schema.org/draft-07/schema#","definitions":{"A":{"items":[{}]}},
			"properties":{"a":{"$ref":"#/definitions/A"}}}`,
	} {
		assert.NoError(t, checkSchema([]byte(schema)), schema)
	}
}

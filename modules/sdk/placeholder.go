package sdk

import (
	"reflect"
	"slices"
	"strings"

	"cordon/hostfuncs/abi"
)

// Small models fill in every argument that a schema has, and write a placeholder where they mean nothing.
// Only arguments that could never have such a value are looked at: text to search for is left as it is.
var (
	neverPlaceholders = strings.Fields("since until timezone encoding resume channel rules feed value " +
		"event_id where fields group_by distinct glob exclude package min_severity")
	placeholders = strings.Fields("none null n/a")
	// A resume is also taken for a question, to be answered with yes or no.
	resumePlaceholders = strings.Fields("none null n/a yes no true false start all resume 0")
	rulePlaceholders   = strings.Fields("none null n/a all")
	everyRoot          = strings.Fields(". ./ *")
)

// A blank is an optional argument, by its field, with the values that mean that it was left out.
type blank struct {
	name   string
	field  []int
	values []string
}

// blankOf returns the blank of a parameter. It has no values if the parameter is always taken as it is.
func blankOf(p abi.Param, field reflect.StructField) blank {
	switch {
	case p.Required || p.Type != "string":
	case p.Name == "path" && string(p.Default) == `"."`:
		return blank{p.Name, field.Index, everyRoot}
	case p.Name == "resume":
		return blank{p.Name, field.Index, resumePlaceholders}
	case p.Name == "rule":
		return blank{p.Name, field.Index, rulePlaceholders}
	case slices.Contains(neverPlaceholders, p.Name):
		return blank{p.Name, field.Index, placeholders}
	}
	return blank{}
}

// clearBlanks empties each argument that holds a placeholder.
func clearBlanks(args reflect.Value, blanks []blank) {
	for _, b := range blanks {
		argument := args.FieldByIndex(b.field)
		if slices.Contains(b.values, strings.ToLower(argument.String())) {
			argument.SetString("")
		}
	}
}

package sdk

import (
	"reflect"
	"slices"
	"strings"

	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/internal/codec"
)

// describe reads an argument struct's tags. A mistake in them panics, which
// fails the module's tests and its build.
func describe[Args any]() (params []abi.Param, defaults Args, blanks []blank) {
	value := reflect.ValueOf(&defaults).Elem()
	for _, field := range argumentsOf(value.Type()) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" {
			panic("sdk: argument " + field.Name + " needs a json tag")
		}
		p := abi.Param{
			Name: name, Type: schemaType(field), Description: field.Tag.Get("help"),
			Secret: field.Tag.Get("secret") == "true", Paging: field.Tag.Get("paging") == "true",
		}
		if enum := field.Tag.Get("enum"); enum != "" {
			p.Enum = strings.Split(enum, ",")
		}
		if text, ok := field.Tag.Lookup("default"); ok {
			if p.Default = []byte(text); p.Type == "string" {
				p.Default, _ = JSON(text) // a string always encodes
			}
			if err := codec.DecodeValue(p.Default, value.FieldByIndex(field.Index)); err != nil {
				panic("sdk: the default of " + name + ": " + err.Error())
			}
		}
		p.Required = options == "" && p.Default == nil
		params = append(params, p)
		if b := blankOf(p, field); b.values != nil {
			blanks = append(blanks, b)
		}
	}
	return params, defaults, blanks
}

// argumentsOf returns the fields of a struct that are a tool's arguments.
func argumentsOf(args reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(args), func(field reflect.StructField) bool {
		return field.Anonymous || !field.IsExported()
	})
}

func schemaType(field reflect.StructField) string {
	switch kind := field.Type.Kind(); {
	case kind == reflect.String:
		return "string"
	case kind == reflect.Bool:
		return "boolean"
	case reflect.Int <= kind && kind <= reflect.Uint64:
		return "integer"
	case kind == reflect.Float32 || kind == reflect.Float64:
		return "number"
	}
	panic("sdk: argument " + field.Name + " must be a string, a number or a boolean, which local models can send")
}

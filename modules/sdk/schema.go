package sdk

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"cordon/hostfuncs/abi"
)

// describe reads an argument struct's tags. A mistake in them panics, which
// fails the module's tests and its build.
func describe[Args any]() (params []abi.Param, defaults Args) {
	value := reflect.ValueOf(&defaults).Elem()
	for _, field := range reflect.VisibleFields(value.Type()) {
		if field.Anonymous || !field.IsExported() {
			continue
		}
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" {
			panic(fmt.Sprintf("sdk: argument %s needs a json tag", field.Name))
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
			if err := json.Unmarshal(p.Default, value.FieldByIndex(field.Index).Addr().Interface()); err != nil {
				panic(fmt.Sprintf("sdk: the default of %s: %v", name, err))
			}
		}
		p.Required = options == "" && p.Default == nil
		params = append(params, p)
	}
	return params, defaults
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
	panic(fmt.Sprintf("sdk: argument %s is a %s; local models need strings, numbers and booleans", field.Name, field.Type))
}

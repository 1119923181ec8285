package policy

import (
	"maps"
	"reflect"
	"slices"
)

// A Key is one setting of a policy.
type Key struct {
	// Name is as in the file, with dots after its tables.
	Name  string
	Value reflect.Value
	Tag   reflect.StructTag
}

// Keys returns every setting, in the order of the schema. Each module's table has its own.
func (p *Policy) Keys() []Key { return appendKeys(nil, "", reflect.ValueOf(p).Elem()) }

func appendKeys(keys []Key, prefix string, table reflect.Value) []Key {
	for field, value := range table.Fields() {
		name := field.Tag.Get("toml")
		modules, isModules := reflect.TypeAssert[map[string]Module](value)
		switch {
		case name == "":
		case isModules:
			for _, module := range slices.Sorted(maps.Keys(modules)) {
				keys = appendKeys(keys, name+"."+module+".", reflect.ValueOf(modules[module]))
			}
		case value.Kind() == reflect.Struct:
			keys = appendKeys(keys, prefix+name+".", value)
		default:
			keys = append(keys, Key{prefix + name, value, field.Tag})
		}
	}
	return keys
}

// Package codec is the guest's JSON. It agrees with encoding/json, which would be a quarter of a small
// module's code, and most of a small call's time. It reads only what the host wrote, which is valid.
// Of the tags it knows a name, "-", omitempty and omitzero.
package codec

import (
	"reflect"
	"slices"
	"strings"
)

type field struct {
	name                string
	index               []int
	omitEmpty, omitZero bool
}

// A plan says how the values of a type are written and read.
type plan struct {
	fields []field
	// writesItself and readsItself say that a pointer to the type has methods for that.
	writesItself, readsItself bool
}

type (
	marshaler       interface{ MarshalJSON() ([]byte, error) }
	textMarshaler   interface{ MarshalText() ([]byte, error) }
	unmarshaler     interface{ UnmarshalJSON([]byte) error }
	textUnmarshaler interface{ UnmarshalText([]byte) error }
)

// plans needs no lock: a guest has one thread, and so has a test with a fake host.
var plans = map[reflect.Type]*plan{}

// Learn makes the plans of a type and of all that it holds.
func Learn(t reflect.Type) { planOf(t) }

func planOf(t reflect.Type) *plan {
	if p := plans[t]; p != nil {
		return p
	}
	p := new(plan)
	plans[t] = p
	pointer := reflect.New(t).Interface()
	switch pointer.(type) {
	case marshaler, textMarshaler:
		p.writesItself = true
	}
	switch pointer.(type) {
	case unmarshaler, textUnmarshaler:
		p.readsItself = true
	}
	switch t.Kind() {
	case reflect.Struct:
		p.add(t, nil)
	case reflect.Slice, reflect.Array, reflect.Map, reflect.Pointer:
		planOf(t.Elem())
	}
	return p
}

// add lists a struct's fields, and those of the structs that it embeds. Of two with one name, the outer wins.
func (p *plan) add(t reflect.Type, within []int) {
	for i := range t.NumField() {
		f, index := t.Field(i), append(slices.Clip(within), i)
		tag := f.Tag.Get("json")
		name, options, _ := strings.Cut(tag, ",")
		inner := f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if f.Anonymous && tag == "" && inner.Kind() == reflect.Struct {
			p.add(inner, index)
			continue
		}
		if tag == "-" || !f.IsExported() {
			continue
		}
		if name == "" {
			name = f.Name
		}
		p.fields = slices.DeleteFunc(p.fields, func(other field) bool {
			return other.name == name && len(other.index) > len(index)
		})
		if p.find(name) == nil {
			omitEmpty, omitZero := strings.Contains(options, "omitempty"), strings.Contains(options, "omitzero")
			p.fields = append(p.fields, field{name, index, omitEmpty, omitZero})
			planOf(f.Type)
		}
	}
}

func (p *plan) find(name string) *field {
	for i := range p.fields {
		if p.fields[i].name == name {
			return &p.fields[i]
		}
	}
	return nil
}

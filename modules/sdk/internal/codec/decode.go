package codec

import (
	"encoding/base64"
	"errors"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Decode fills a value from JSON. Names must match exactly, and unknown ones are passed over.
func Decode[T any](data []byte, value *T) error {
	return DecodeValue(data, reflect.ValueOf(value).Elem())
}

// DecodeValue is Decode for a value that can be set.
func DecodeValue(data []byte, v reflect.Value) error {
	d := decoder{rest: string(data)}
	d.value(v)
	if d.peek() != 0 {
		d.fail("the end")
	}
	return d.err
}

type decoder struct {
	rest string
	err  error
}

// fail also ends the text, so that every loop ends.
func (d *decoder) fail(wanted string) {
	if d.err == nil {
		d.err = errors.New("the JSON does not have " + wanted + " where it should")
	}
	d.rest = ""
}

// peek passes white space, and returns the next byte, or 0 at the end.
func (d *decoder) peek() byte {
	for d.rest != "" && d.rest[0] <= ' ' {
		d.rest = d.rest[1:]
	}
	if d.rest == "" {
		return 0
	}
	return d.rest[0]
}

func (d *decoder) take(mark byte) bool {
	found := d.peek() == mark
	if found {
		d.rest = d.rest[1:]
	}
	return found
}

func (d *decoder) expect(mark byte) {
	if !d.take(mark) {
		d.fail(string(rune(mark)))
	}
}

// each calls item at each item of a list or an object.
func (d *decoder) each(opening, closing byte, item func()) {
	d.expect(opening)
	for first := true; d.err == nil && !d.take(closing); first = false {
		if !first {
			d.expect(',')
		}
		item()
	}
}

func (d *decoder) members(member func(name string)) {
	d.each('{', '}', func() {
		name := d.text()
		d.expect(':')
		member(name)
	})
}

func (d *decoder) value(v reflect.Value) {
	switch kind, p := v.Kind(), planOf(v.Type()); {
	case d.peek() == 'n':
		d.skip()
	case p.readsItself:
		d.custom(v)
	case kind == reflect.String:
		v.SetString(d.text())
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.value(v.Elem())
	case kind == reflect.Struct:
		d.members(func(name string) { d.field(v, p.find(name)) })
	case kind == reflect.Map && v.Type().Key().Kind() == reflect.String:
		v.Set(reflect.MakeMap(v.Type()))
		d.members(func(name string) {
			item := reflect.New(v.Type().Elem()).Elem()
			d.value(item)
			key := reflect.New(v.Type().Key()).Elem()
			key.SetString(name)
			v.SetMapIndex(key, item)
		})
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		data, err := base64.StdEncoding.DecodeString(d.text())
		d.check(err, "base64")
		v.SetBytes(data)
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
		d.each('[', ']', func() {
			v.Grow(1)
			v.SetLen(v.Len() + 1)
			d.value(v.Index(v.Len() - 1))
		})
	default:
		d.scalar(v, d.skip())
	}
}

func (d *decoder) field(object reflect.Value, f *field) {
	if f == nil {
		d.skip()
		return
	}
	v, err := object.FieldByIndexErr(f.index)
	if err != nil {
		d.fail("a place for " + f.name)
		return
	}
	d.value(v)
}

func (d *decoder) custom(v reflect.Value) {
	switch own := v.Addr().Interface().(type) {
	case unmarshaler:
		d.check(own.UnmarshalJSON([]byte(d.skip())), "a "+v.Type().String())
	case textUnmarshaler:
		d.check(own.UnmarshalText([]byte(d.text())), "a "+v.Type().String())
	}
}

func (d *decoder) scalar(v reflect.Value, word string) {
	var fits bool
	switch {
	case v.Kind() == reflect.Bool:
		fits = word == "true" || word == "false"
		v.SetBool(word == "true")
	case v.CanInt():
		n, err := strconv.ParseInt(word, 10, v.Type().Bits())
		fits = err == nil
		v.SetInt(n)
	case v.CanUint():
		n, err := strconv.ParseUint(word, 10, v.Type().Bits())
		fits = err == nil
		v.SetUint(n)
	case v.CanFloat():
		f, err := strconv.ParseFloat(word, v.Type().Bits())
		fits = err == nil
		v.SetFloat(f)
	}
	if !fits {
		d.fail("a value that fits " + v.Type().String())
	}
}

func (d *decoder) check(err error, wanted string) {
	if err != nil {
		d.fail(wanted)
	}
}

// skip passes one value, and returns it as it was written.
func (d *decoder) skip() string {
	opening, from := d.peek(), d.rest
	switch opening {
	case '"':
		d.text()
	case '{':
		d.members(func(string) { d.skip() })
	case '[':
		d.each('[', ']', func() { d.skip() })
	default:
		for d.rest != "" && d.rest[0] > ' ' && d.rest[0] != ',' && d.rest[0] != '}' && d.rest[0] != ']' {
			d.rest = d.rest[1:]
		}
	}
	if len(d.rest) == len(from) {
		d.fail("a value")
	}
	return from[:len(from)-len(d.rest)]
}

func (d *decoder) text() string {
	d.expect('"')
	var text []byte
	for i := 0; i < len(d.rest); i++ {
		plain := d.rest[:i]
		switch {
		case d.rest[i] == '"' && text == nil:
			d.rest = d.rest[i+1:]
			return plain
		case d.rest[i] == '"':
			d.rest = d.rest[i+1:]
			return string(append(text, plain...))
		case d.rest[i] == '\\':
			d.rest, i = d.rest[i:], -1
			text = utf8.AppendRune(append(text, plain...), d.escape())
		}
	}
	d.fail("a closing quote")
	return ""
}

func (d *decoder) escape() rune {
	if len(d.rest) > 1 {
		if short := strings.IndexByte(escapes, d.rest[1]); short >= 0 {
			d.rest = d.rest[2:]
			return rune(escaped[short])
		}
	}
	first := unit(d.rest)
	if first < 0 {
		d.fail("an escape")
		return 0
	}
	d.rest = d.rest[unitBytes:]
	if pair := utf16.DecodeRune(first, unit(d.rest)); pair != utf8.RuneError {
		d.rest = d.rest[unitBytes:]
		return pair
	}
	return first
}

const unitBytes = len(`\u0000`)

// unit returns the value of the \uXXXX that opens text, or -1.
func unit(text string) rune {
	if len(text) < unitBytes || text[:2] != `\u` {
		return -1
	}
	n, err := strconv.ParseUint(text[2:unitBytes], 16, 16)
	if err != nil {
		return -1
	}
	return rune(n)
}

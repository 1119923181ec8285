package codec

import (
	"encoding/base64"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Append appends a value's JSON, with <, > and & as they are.
func Append[T any](out []byte, value *T) ([]byte, error) {
	e := encoder{out: out}
	e.value(reflect.ValueOf(value).Elem())
	return e.out, e.err
}

type encoder struct {
	out []byte
	err error
}

func (e *encoder) value(v reflect.Value) {
	kind := v.Kind()
	mayBeNil := kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Slice || kind == reflect.Map
	p := planOf(v.Type())
	switch {
	case p.writesItself && e.custom(v):
	case mayBeNil && v.IsNil():
		e.out = append(e.out, "null"...)
	case kind == reflect.String:
		e.text(v.String())
	case kind == reflect.Bool:
		e.out = strconv.AppendBool(e.out, v.Bool())
	case v.CanInt():
		e.out = strconv.AppendInt(e.out, v.Int(), 10)
	case v.CanUint():
		e.out = strconv.AppendUint(e.out, v.Uint(), 10)
	case v.CanFloat():
		e.float(v.Float(), v.Type().Bits())
	case kind == reflect.Pointer, kind == reflect.Interface:
		e.value(v.Elem())
	case kind == reflect.Struct:
		e.object(v, p)
	case kind == reflect.Map:
		e.pairs(v)
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		e.text(base64.StdEncoding.EncodeToString(v.Bytes()))
	case kind == reflect.Slice, kind == reflect.Array:
		e.list(v)
	default:
		e.err = errors.New("a " + v.Type().String() + " has no JSON")
	}
}

// custom reports whether the value wrote itself.
func (e *encoder) custom(v reflect.Value) bool {
	if v.CanAddr() {
		v = v.Addr()
	}
	var text []byte
	var err error
	switch own := v.Interface().(type) {
	case marshaler:
		text, err = own.MarshalJSON()
		e.out = append(e.out, text...)
	case textMarshaler:
		text, err = own.MarshalText()
		e.text(string(text))
	default:
		return false
	}
	if err != nil {
		e.err = err
	}
	return true
}

func (e *encoder) float(f float64, bits int) {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		e.err = errors.New("a number that is not finite has no JSON")
	}
	format := byte('f')
	if size := math.Abs(f); size != 0 && (size < 1e-6 || size >= 1e21) {
		format = 'e'
	}
	e.out = append(e.out, strings.Replace(strconv.FormatFloat(f, format, -1, bits), "e-0", "e-", 1)...)
}

func (e *encoder) list(v reflect.Value) {
	e.out = append(e.out, '[')
	for i := range v.Len() {
		if i > 0 {
			e.out = append(e.out, ',')
		}
		e.value(v.Index(i))
	}
	e.out = append(e.out, ']')
}

func (e *encoder) object(v reflect.Value, p *plan) {
	e.out = append(e.out, '{')
	for i := range p.fields {
		f := &p.fields[i]
		inner, err := v.FieldByIndexErr(f.index)
		if err == nil && (!f.omitEmpty || !isEmpty(inner)) && (!f.omitZero || !isZero(inner)) {
			e.member(f.name, inner)
		}
	}
	e.out = append(e.out, '}')
}

func (e *encoder) pairs(v reflect.Value) {
	names, values := make([]string, 0, v.Len()), map[string]reflect.Value{}
	for pair := v.MapRange(); pair.Next(); {
		name := pair.Key().String()
		if pair.Key().Kind() != reflect.String {
			key := encoder{}
			key.value(pair.Key())
			name = strings.Trim(string(key.out), `"`)
		}
		names, values[name] = append(names, name), pair.Value()
	}
	slices.Sort(names)
	e.out = append(e.out, '{')
	for _, name := range names {
		e.member(name, values[name])
	}
	e.out = append(e.out, '}')
}

func (e *encoder) member(name string, v reflect.Value) {
	if e.out[len(e.out)-1] != '{' {
		e.out = append(e.out, ',')
	}
	e.text(name)
	e.out = append(e.out, ':')
	e.value(v)
}

func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Slice, reflect.Map, reflect.Array:
		return v.Len() == 0
	case reflect.Struct:
		return false
	}
	return v.IsZero()
}

func isZero(v reflect.Value) bool {
	if v.IsZero() {
		return true
	}
	own, says := v.Interface().(interface{ IsZero() bool })
	return says && own.IsZero()
}

const (
	escaped = "\"\\\b\f\n\r\t/"
	escapes = `"\bfnrt/`
)

func (e *encoder) text(text string) {
	const hex = "0123456789abcdef"
	out, copied := e.out, 0
	out = append(out, '"')
	for i := 0; i < len(text); {
		b := text[i]
		if ' ' <= b && b < utf8.RuneSelf && b != '"' && b != '\\' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if size > 1 && r != '\u2028' && r != '\u2029' {
			i += size
			continue
		}
		out = append(out, text[copied:i]...)
		if short := strings.IndexByte(escaped, b); short >= 0 {
			out = append(out, '\\', escapes[short])
		} else {
			out = append(out, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
		}
		i += size
		copied = i
	}
	e.out = append(append(out, text[copied:]...), '"')
}

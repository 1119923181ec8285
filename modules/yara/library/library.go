// Package library is what a YARA condition can ask about a file: the externals, and the modules pe, elf, math,
// hash, string, time and console. It takes every file for malware that was built to break it.
package library

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Kind is the type of a Value. A truth value is an Integer.
type Kind uint8

// The kinds. Undefined is YARA's, for what a file does not have. Unknown is for what could not be worked out.
const (
	Undefined Kind = iota
	Unknown
	Integer
	Float
	Text
	Regexp
)

// A Value is the result of an expression. The zero value is undefined.
type Value struct {
	Kind Kind
	// Int is an integer, a float's bits, or the number of a regular expression.
	Int  int64
	Text string
}

type integer interface {
	~int | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Int returns an integer.
func Int[N integer](n N) Value { return Value{Kind: Integer, Int: int64(n)} }

// Bool returns 1 or 0.
func Bool(b bool) Value {
	if b {
		return Int(1)
	}
	return Int(0)
}

// Real returns a float.
func Real(x float64) Value { return Value{Kind: Float, Int: int64(math.Float64bits(x))} }

// String returns a text.
func String(text string) Value { return Value{Kind: Text, Text: text} }

// Number returns an integer or a float, as a float.
func (v Value) Number() float64 {
	if v.Kind == Float {
		return math.Float64frombits(uint64(v.Int))
	}
	return float64(v.Int)
}

// A Function is anything that is read from a file: a field, an element of an array, or a call.
type Function struct {
	// Name has a letter for the kind of each index and argument, as in pe.sections[i].name or pe.imports(ss).
	// An array's name followed by # is its length.
	Name   string
	Result Kind
	Cost   Cost
	// Call is given the indexes and then the arguments, all defined.
	Call func(f *File, args []Value) Value
}

// Cost says how much of a file a function reads.
type Cost uint8

// The costs.
const (
	Free Cost = iota
	ReadsTables
	ReadsAll
)

// Functions lists them all. A compiled rule holds positions in it, so it suits only the build that compiled it.
var Functions []Function

var (
	numbers   = map[string]uint32{}
	constants = map[string]int64{}
)

func define(name string, result Kind, cost Cost, call func(f *File, args []Value) Value) {
	numbers[name] = uint32(len(Functions))
	Functions = append(Functions, Function{name, result, cost, call})
}

// defineConstants reads a list of NAME=VALUE, in which a value that is left out is one more than the last.
func defineConstants(prefix, list string) {
	var next int64
	for item := range strings.FieldsSeq(list) {
		name, digits, hasValue := strings.Cut(item, "=")
		if hasValue {
			next, _ = strconv.ParseInt(digits, 0, 64) // a conformance test compares each with libyara's
		}
		constants[prefix+name] = next
		next++
	}
}

// Lookup returns the position in Functions of a name.
func Lookup(name string) (number uint32, ok bool) {
	number, ok = numbers[name]
	return number, ok
}

// Constant returns the value of a name such as pe.DLL.
func Constant(name string) (value int64, ok bool) {
	value, ok = constants[name]
	return value, ok
}

// Letter returns what stands for a kind in a function's name.
func (k Kind) Letter() string { return "??ifsr"[k : k+1] }

// A source finds the thing that some fields belong to, from their first arguments, or returns nil.
type source[T any] func(f *File, args []Value) *T

// fields defines the members of one kind of thing.
type fields[T any] struct {
	prefix string
	// indexes is how many arguments find needs.
	indexes int
	find    source[T]
}

// define adds a member. Its get is given the arguments that follow the thing's own indexes.
func (s fields[T]) define(name string, result Kind, cost Cost, get func(f *File, thing *T, args []Value) Value) {
	define(s.prefix+name, result, cost, func(f *File, args []Value) Value {
		if thing := s.find(f, args); thing != nil {
			return get(f, thing, args[s.indexes:])
		}
		return Value{}
	})
}

func (s fields[T]) integer(name string, get func(*T) Value) {
	s.define(name, Integer, ReadsTables, func(_ *File, thing *T, _ []Value) Value { return get(thing) })
}

func (s fields[T]) text(name string, get func(*T) Value) {
	s.define(name, Text, ReadsTables, func(_ *File, thing *T, _ []Value) Value { return get(thing) })
}

// array defines an array in a thing, with a member for its length unless count is empty, and returns the fields of
// its elements.
func array[T, E any](s fields[T], name, count string, elements func(*T) []E) fields[E] {
	length := func(thing *T) Value { return Int(len(elements(thing))) }
	s.integer(name+"#", length)
	if count != "" {
		s.integer(count, length)
	}
	return fields[E]{s.prefix + name + "[i].", s.indexes + 1, func(f *File, args []Value) *E {
		thing := s.find(f, args)
		if thing == nil {
			return nil
		}
		if all, i := elements(thing), args[s.indexes].Int; i >= 0 && i < int64(len(all)) {
			return &all[i]
		}
		return nil
	}}
}

// parsed holds a table of a file, which is read when a rule first asks for it.
type parsed[T any] struct {
	table *T
	err   error
	done  bool
}

// get returns the table, or nil if the file has none. An error means that it has one which could not be read.
func (p *parsed[T]) get(f *File, parse func(*File) (*T, error)) *T {
	if !p.done {
		p.table, p.err = parse(f)
		p.done = true
	}
	if p.err != nil {
		f.Doubt = p.err.Error()
	}
	return p.table
}

// IsModule reports whether a module is one of those here.
func IsModule(name string) bool {
	return slices.ContainsFunc(Functions, func(f Function) bool { return strings.HasPrefix(f.Name, name+".") })
}

// Package wasm reads untrusted WebAssembly binaries without running them. It
// reports what a module imports, and rewrites a module so that it cannot run
// past its deadline.
//
// The rewriter understands every byte that it passes on, and writes each number
// back in its shortest form, so that the compiler cannot read the result in
// another way.
package wasm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// MaxBytes bounds a module.
const MaxBytes = 64 << 20

// maxEntries bounds its functions, types, imports, exports and segments. Each takes
// the compiler hundreds of bytes, for as few as two in the module.
const maxEntries = 1 << 18

var header = []byte("\x00asm\x01\x00\x00\x00")

// Section ids.
const (
	secCustom = iota
	secType
	secImport
	secFunction
	secTable
	secMemory
	secGlobal
	secExport
	secStart
	secElement
	secCode
	secData
	secDataCount
)

var sectionOrder = []byte{secType, secImport, secFunction, secTable, secMemory, secGlobal, secExport, secStart, secElement, secDataCount, secCode, secData}

// Value types.
const (
	typeI32       = 0x7f
	typeI64       = 0x7e
	typeF64       = 0x7c
	typeV128      = 0x7b
	typeFuncRef   = 0x70
	typeExternRef = 0x6f
	typeEmpty     = 0x40
)

// A reader stops at its first error, and reads zeros from then on.
type reader struct {
	data []byte
	err  *error
}

func (r *reader) fail(format string, args ...any) {
	if *r.err == nil {
		*r.err = fmt.Errorf(format, args...)
	}
	r.data = nil
}

func (r *reader) more() bool { return len(r.data) > 0 && *r.err == nil }

func (r *reader) bytes(n uint32) []byte {
	if uint64(n) > uint64(len(r.data)) {
		r.fail("it is cut short")
		return nil
	}
	b := r.data[:n]
	r.data = r.data[n:]
	return b
}

func (r *reader) byte() byte {
	if len(r.data) == 0 {
		r.fail("it is cut short")
		return 0
	}
	b := r.data[0]
	r.data = r.data[1:]
	return b
}

func (r *reader) u32() uint32 {
	n, size := binary.Uvarint(r.data)
	if size <= 0 || size > 5 || n > 1<<32-1 {
		r.fail("it is cut short, or has a malformed number")
		return 0
	}
	r.data = r.data[size:]
	return uint32(n)
}

// signed reads a signed LEB128 number of at most size bytes.
func (r *reader) signed(size int) (n int64) {
	for shift := 0; shift < 7*size; shift += 7 {
		b := r.byte()
		if n |= int64(b&0x7f) << shift; b < 0x80 {
			if shift < 57 && b&0x40 != 0 {
				n |= -1 << (shift + 7)
			}
			return n
		}
	}
	r.fail("it has a malformed number")
	return 0
}

// below reads an index that must be less than limit.
func (r *reader) below(limit int, what string) uint32 {
	n := r.u32()
	if int64(n) >= int64(limit) {
		r.fail("it names %s %d, and has only %d", what, n, limit)
		return 0
	}
	return n
}

// each reads a vector's length and calls item that many times. Every item takes
// a byte at least, so a false length costs nothing.
func (r *reader) each(item func()) (n int) {
	for count := r.u32(); n < int(count) && *r.err == nil; n++ {
		item()
	}
	return n
}

func (r *reader) sized() *reader { return &reader{r.bytes(r.u32()), r.err} }

func (r *reader) name() string { return string(r.sized().data) }

func (r *reader) valueType() byte {
	t := r.byte()
	if !isValueType(t) {
		r.fail("it uses the unsupported value type %#x", t)
	}
	return t
}

func isValueType(t byte) bool {
	return typeV128 <= t && t <= typeI32 || t == typeFuncRef || t == typeExternRef
}

func (r *reader) limits() (least uint32, most int64) {
	switch flags := r.byte(); flags {
	case 0:
		return r.u32(), -1
	case 1:
		return r.u32(), int64(r.u32())
	}
	r.fail("it uses shared or 64-bit memory, which is not supported")
	return 0, -1
}

// sections holds a module's sections by id, and its custom sections by name.
type sections struct {
	byID   [secDataCount + 1]*reader
	custom map[string][]byte
	err    error
}

func readSections(module []byte) (*sections, error) {
	if len(module) > MaxBytes {
		return nil, fmt.Errorf("it is larger than %d MiB", MaxBytes>>20)
	}
	rest, ok := bytes.CutPrefix(module, header)
	if !ok {
		return nil, errors.New("it is not a WebAssembly module (components are not supported)")
	}
	s := &sections{custom: map[string][]byte{}}
	last := -1
	for r := (&reader{rest, &s.err}); r.more(); {
		id, body := r.byte(), r.sized()
		if id == secCustom {
			name := body.name()
			s.custom[name] = body.data
		} else if place := slices.Index(sectionOrder, id); place > last {
			s.byID[id], last = body, place
		} else {
			r.fail("its section %d is unsupported or out of order", id)
		}
	}
	return s, s.err
}

// each calls item for every entry of a section, and returns their number.
func (s *sections) each(id byte, item func(r *reader)) int {
	r := s.byID[id]
	if r == nil {
		return 0
	}
	if count, _ := binary.Uvarint(r.data); count > maxEntries {
		r.fail("its section %d has more than %d entries", id, maxEntries)
		return 0
	}
	n := r.each(func() { item(r) })
	if r.more() {
		r.fail("its section %d has bytes left over", id)
	}
	return n
}

func appendU32[N int | uint32](b []byte, n N) []byte { return binary.AppendUvarint(b, uint64(n)) }

func appendSigned(b []byte, n int64) []byte {
	for ; n < -64 || n > 63; n >>= 7 {
		b = append(b, byte(n)|0x80)
	}
	return append(b, byte(n)&0x7f)
}

func appendSized[T string | []byte](b []byte, data T) []byte {
	return append(appendU32(b, len(data)), data...)
}

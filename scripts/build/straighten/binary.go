package straighten

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

const moduleHeader = "\x00asm\x01\x00\x00\x00"

const (
	sectionCustom   = 0
	sectionType     = 1
	sectionImport   = 2
	sectionFunction = 3
	sectionCode     = 10
)

// A section of a module. Only a custom section has a name, which content leaves out.
type section struct {
	id      byte
	name    string
	content []byte
}

// A module is the output of Go's linker.
type module struct {
	// sections has all but the one with the functions' names.
	sections []section
	// functions is indexed as calls are: the imports come first.
	functions []*function
	imports   int
	goVersion string
	// types counts the function types, and typeEntries holds them as they are encoded.
	types       int64
	typeEntries []byte
}

func readModule(linked []byte) (*module, error) {
	rest, ok := bytes.CutPrefix(linked, []byte(moduleHeader))
	if !ok {
		return nil, errors.New("it is not a WebAssembly module")
	}
	m := &module{}
	for r := (&reader{data: rest}); len(r.data) > 0; {
		s := section{id: r.byte()}
		content := &reader{data: r.sized()}
		if s.id == sectionCustom {
			s.name = string(content.sized())
		}
		s.content = content.data
		m.readSection(s, content)
		if r.failed || content.failed {
			return nil, fmt.Errorf("its section %d is malformed", s.id)
		}
		if s.name != "name" {
			m.sections = append(m.sections, s)
		}
	}
	return m, nil
}

func (m *module) readSection(s section, r *reader) {
	switch {
	case s.id == sectionType:
		m.types = r.unsigned()
		m.typeEntries = bytes.Clone(r.data)
	case s.id == sectionImport: // Go imports only functions.
		r.each(func(int) {
			r.sized() // the namespace
			r.sized() // the name
			r.byte()  // the kind
			m.functions = append(m.functions, &function{typeIndex: r.unsigned()})
		})
		m.imports = len(m.functions)
	case s.id == sectionFunction:
		r.each(func(int) { m.functions = append(m.functions, &function{typeIndex: r.unsigned()}) })
	case s.id == sectionCode:
		r.each(func(i int) { m.function(r, int64(m.imports+i)).body = r.sized() })
	case s.name == "name":
		r.byte() // Go writes one subsection, for functions.
		r.unsigned()
		r.each(func(int) { m.function(r, r.unsigned()).name = string(r.sized()) })
	case s.name == "producers":
		r.each(func(int) {
			r.sized() // the field
			r.each(func(int) {
				producer, version := string(r.sized()), string(r.sized())
				if producer == "Go" {
					m.goVersion = version
				}
			})
		})
	}
}

// function returns the function of an index that r has read. If there is none, r fails.
func (m *module) function(r *reader, index int64) *function {
	if index >= int64(len(m.functions)) {
		r.fail()
		return &function{}
	}
	return m.functions[index]
}

// index returns that of the first function with a name, or -1.
func (m *module) index(name string) int {
	return slices.IndexFunc(m.functions, func(f *function) bool { return f.name == name })
}

// addType declares a function type, and returns its index.
func (m *module) addType(params, results []byte) int64 {
	const functionType = 0x60
	m.typeEntries = appendSized(appendSized(append(m.typeEntries, functionType), params), results)
	m.types++
	return m.types - 1
}

// encode returns the module with the bodies that its functions now have.
func (m *module) encode() []byte {
	out := []byte(moduleHeader)
	for _, s := range m.sections {
		content := s.content
		switch s.id {
		case sectionCustom:
			content = append(appendSized(nil, []byte(s.name)), content...)
		case sectionType:
			content = append(appendUnsigned(nil, m.types), m.typeEntries...)
		case sectionFunction:
			content = appendUnsigned(nil, len(m.functions)-m.imports)
			for _, f := range m.functions[m.imports:] {
				content = appendUnsigned(content, f.typeIndex)
			}
		case sectionCode:
			content = appendUnsigned(nil, len(m.functions)-m.imports)
			for _, f := range m.functions[m.imports:] {
				content = appendSized(content, f.body)
			}
		}
		out = appendSized(append(out, s.id), content)
	}
	return out
}

// A reader reads zeros once it has failed.
type reader struct {
	data   []byte
	failed bool
}

func (r *reader) fail() { r.data, r.failed = nil, true }

func (r *reader) bytes(n int64) []byte {
	if n > int64(len(r.data)) {
		r.fail()
		return nil
	}
	b := r.data[:n]
	r.data = r.data[n:]
	return b
}

func (r *reader) byte() byte {
	if b := r.bytes(1); b != nil {
		return b[0]
	}
	return 0
}

// unsigned reads a LEB128 number of 32 bits.
func (r *reader) unsigned() int64 {
	n, size := binary.Uvarint(r.data)
	if size <= 0 || n >= 1<<32 {
		r.fail()
		return 0
	}
	r.data = r.data[size:]
	return int64(n)
}

// signed reads a LEB128 number of 64 bits.
func (r *reader) signed() (n int64) {
	for shift := 0; shift < 64; shift += 7 {
		b := r.byte()
		n |= int64(b&0x7f) << shift
		if b < 0x80 {
			if b&0x40 != 0 {
				n |= -1 << (shift + 7)
			}
			return n
		}
	}
	r.fail()
	return 0
}

func (r *reader) sized() []byte { return r.bytes(r.unsigned()) }

// each reads a vector's length, and calls item that many times.
func (r *reader) each(item func(i int)) {
	for i, n := 0, int(r.unsigned()); i < n && !r.failed; i++ {
		item(i)
	}
}

func appendUnsigned[N int | int64](b []byte, n N) []byte { return binary.AppendUvarint(b, uint64(n)) }

func appendSigned(b []byte, n int64) []byte {
	for ; n < -64 || n > 63; n >>= 7 {
		b = append(b, byte(n)|0x80)
	}
	return append(b, byte(n)&0x7f)
}

func appendSized(b, data []byte) []byte { return append(appendUnsigned(b, len(data)), data...) }

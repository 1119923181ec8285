package wasm

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// The rewritten module imports FuelFunction from FuelModule. It takes nothing,
// and returns Tank as an i64, or traps if the call must stop.
const (
	reserved     = "cordon:"
	FuelModule   = reserved + "fuel"
	FuelFunction = "refuel"
	// Tank is the work between two checks, in bytes of code: about a millisecond.
	Tank = 1 << 22
)

// HTTPModule is where the rewritten module imports Extism's HTTP functions from. In their own
// namespace, Extism's SDK lets nothing take their place.
const HTTPModule = reserved + "http"

func linkedFrom(imported Import) string {
	if imported.Module == "extism:host/env" && strings.HasPrefix(imported.Name, "http_") {
		return HTTPModule
	}
	return imported.Module
}

// The compiler's memory limit covers none of these.
const (
	maxTables, maxTableEntries = 4, 1 << 17
	maxLocals, maxAllLocals    = 50_000, 1 << 22
	maxSignature, maxGlobals   = 1000, 1 << 16
)

// addedGlobals counts fuel and scratch.
const addedGlobals = 2

// Kinds of import and export.
const (
	kindFunction = 0
	kindTable    = 1
	kindGlobal   = 3
)

// Metered is a rewritten module.
type Metered struct {
	*Info
	Code []byte
	// Restorable says that memory and Globals are all the state that the module
	// can change. Its data is then left out of Code, for the host to write.
	Restorable bool
	Segments   []Segment
	// Globals are the names under which its mutable globals are exported.
	Globals []string
	// Workers is how many of its functions may be compiled at once, for their memory.
	Workers int
}

// Segment is part of a module's initial memory.
type Segment struct {
	Offset uint32
	Data   []byte
}

type signature struct{ params, results []byte }

// A vector is a section being written.
type vector struct {
	count int
	data  []byte
}

// A meter rewrites one module. It adds an import, two globals and some
// functions; the module's own indexes are checked, so it can name none of them.
type meter struct {
	*sections
	Metered
	out [secDataCount + 1]vector

	types []signature
	// functions holds each original function's type, and renamed its new index.
	functions, renamed      []uint32
	globals, locals, tables int
	// dispatch is nil if the module keeps its tables.
	dispatch *dispatch
	// blockTypes finds a type that has a function's results and no parameters.
	blockTypes map[uint32]int

	refuel, fuel, scratch uint32
	// open is the stack of blocks around the instruction being copied.
	open []block
	// work estimates what compiling the rewritten code will take.
	work estimate
}

// Meter rewrites a module so that it burns fuel as it runs, and bounds its
// tables. It refuses one that would take too much to compile. With keepData
// it is never Restorable.
func Meter(module []byte, keepData bool) (*Metered, error) {
	d := &dispatch{entries: map[uint32]uint32{}}
	metered, err := rewrite(module, keepData, d)
	if err == nil && d.needsTable {
		return rewrite(module, keepData, nil)
	}
	return metered, err
}

func rewrite(module []byte, keepData bool, d *dispatch) (*Metered, error) {
	s, err := readSections(module)
	if err != nil {
		return nil, err
	}
	m := &meter{sections: s, dispatch: d, blockTypes: map[uint32]int{}}
	m.Info = s.declarations()
	m.Restorable = !keepData && !m.Starts
	m.copyTypes()
	wrappers := m.copyFunctions()
	m.copyTables()
	m.copyGlobals()
	m.copyExports()
	m.copyElements()
	m.copyCode(wrappers)
	m.Workers = int(maxParallelCost / max(m.work.costliest, trapCost))
	m.copyData()
	m.assemble()
	return &m.Metered, s.err
}

func (m *meter) add(id byte, entry []byte) int {
	m.out[id].data = append(m.out[id].data, entry...)
	m.out[id].count++
	return m.out[id].count - 1
}

func (m *meter) addType(t signature) int {
	return m.add(secType, appendSized(appendSized([]byte{0x60}, t.params), t.results))
}

func (m *meter) copyTypes() {
	m.each(secType, func(r *reader) {
		var t signature
		if r.byte() != 0x60 {
			r.fail("it has a type that is not a function's")
		}
		if r.each(func() { t.params = append(t.params, r.valueType()) })+r.each(func() { t.results = append(t.results, r.valueType()) }) > maxSignature {
			r.fail("it has a function with more than %d parameters and results", maxSignature)
		}
		m.types = append(m.types, t)
		m.addType(t)
	})
}

// copyFunctions numbers the functions, and returns the imports to wrap. One WASI
// call can take far longer than its few bytes of code pay for, so each goes
// through a wrapper that checks the deadline first.
func (m *meter) copyFunctions() (wrapped []int) {
	addImport := func(module, name string, typeIndex int) {
		m.add(secImport, appendU32(append(appendSized(appendSized(nil, module), name), kindFunction), typeIndex))
	}
	for i, imported := range m.Imports {
		if int(imported.typeIndex) >= len(m.types) {
			m.byID[secImport].fail("it imports a function of a type that it does not have")
			return nil
		}
		addImport(linkedFrom(imported), imported.Name, int(imported.typeIndex))
		m.functions, m.renamed = append(m.functions, imported.typeIndex), append(m.renamed, uint32(i))
		if imported.Module == WASI {
			wrapped = append(wrapped, i)
		}
	}
	m.refuel = uint32(len(m.Imports))
	addImport(FuelModule, FuelFunction, m.addType(signature{results: []byte{typeI64}}))
	declare := func(typeIndex uint32) uint32 {
		return m.refuel + 1 + uint32(m.add(secFunction, appendU32(nil, typeIndex)))
	}
	m.each(secFunction, func(r *reader) {
		typeIndex := r.below(len(m.types), "type")
		m.functions, m.renamed = append(m.functions, typeIndex), append(m.renamed, declare(typeIndex))
	})
	for _, i := range wrapped {
		m.renamed[i] = declare(m.functions[i])
	}
	return wrapped
}

func (m *meter) function(r *reader) uint32 {
	if i := r.below(len(m.renamed), "function"); m.err == nil {
		return m.renamed[i]
	}
	return 0
}

func (m *meter) copyTables() {
	m.tables = m.each(secTable, func(r *reader) {
		kind := r.valueType()
		least, most := r.limits()
		if least > maxTableEntries || m.out[secTable].count >= maxTables {
			r.fail("it has more than %d tables, or one of more than %d entries", maxTables, maxTableEntries)
		}
		if most < 0 || most > maxTableEntries {
			most = maxTableEntries
		}
		if m.add(secTable, appendU32(appendU32([]byte{kind, 1}, least), int(most))) > 0 || kind != typeFuncRef || int64(least) > most {
			m.usesTable()
		} else if m.dispatch != nil {
			m.dispatch.size = least
		}
	})
	m.each(secMemory, func(r *reader) {
		if least, most := r.limits(); most < 0 {
			m.add(secMemory, appendU32([]byte{0}, least))
		} else {
			m.add(secMemory, appendU32(appendU32([]byte{1}, least), int(most)))
		}
	})
}

func (m *meter) copyGlobals() {
	m.globals = m.each(secGlobal, func(r *reader) {
		kind, mutable := r.valueType(), r.byte()
		i := m.add(secGlobal, m.constant([]byte{kind, mutable}, r))
		if i >= maxGlobals {
			r.fail("it has more than %d globals", maxGlobals)
		}
		if mutable != 0 {
			name := fmt.Sprint(reserved, "global", i)
			m.Globals, m.Restorable = append(m.Globals, name), m.Restorable && kind >= typeF64
			m.add(secExport, appendU32(append(appendSized(nil, name), kindGlobal), i))
		}
	})
	m.fuel = uint32(m.add(secGlobal, append(appendSigned([]byte{typeI64, 1, opI64Const}, Tank), opEnd)))
	m.scratch = uint32(m.add(secGlobal, []byte{typeI32, 1, opI32Const, 0, opEnd}))
}

// constant copies a constant expression.
func (m *meter) constant(out []byte, r *reader) []byte {
	switch {
	case !r.more():
	case r.data[0] == opRefFunc:
		out = appendU32(append(out, r.byte()), m.function(r))
	case opI32Const <= r.data[0] && r.data[0] <= opF64Const, r.data[0] == opRefNull, bytes.HasPrefix(r.data, []byte{opVector, vectorConst}):
		out = m.plain(out, r.byte(), r)
	}
	if r.byte() != opEnd {
		r.fail("it has an unsupported constant expression")
	}
	return append(out, opEnd)
}

func (m *meter) copyExports() {
	m.each(secExport, func(r *reader) {
		name, kind := r.name(), r.byte()
		var index uint32
		switch {
		case strings.HasPrefix(name, reserved) || kind > kindGlobal:
			r.fail("it has the reserved or unsupported export %.64q", name)
		case kind == kindFunction:
			index = m.function(r)
		case kind == kindGlobal:
			index = r.below(m.globals, "global")
		case kind == kindTable:
			m.usesTable()
			fallthrough
		default:
			index = r.u32()
		}
		m.Exports = append(m.Exports, name)
		m.add(secExport, appendU32(append(appendSized(nil, name), kind), index))
	})
}

func (m *meter) copyElements() {
	const notActive, explicit, expressions = 1, 2, 4
	total := 0
	m.each(secElement, func(r *reader) {
		flags := r.below(8, "element kind")
		out := appendU32(nil, flags)
		if flags&(notActive|explicit) == explicit {
			out = appendU32(out, r.u32())
		}
		var offset []byte
		if flags&notActive == 0 {
			offset = m.constant(nil, r)
			out = append(out, offset...)
		}
		if flags&(notActive|explicit) != 0 {
			if out = append(out, r.byte()); !slices.Contains([]byte{0, typeFuncRef, typeExternRef}, out[len(out)-1]) {
				r.fail("it has an unsupported kind of element")
			}
		}
		var items []byte
		var functions []uint32
		n := r.each(func() {
			if flags&expressions != 0 {
				items = m.constant(items, r)
			} else if f := r.below(len(m.renamed), "function"); m.err == nil {
				items, functions = appendU32(items, m.renamed[f]), append(functions, f)
			}
		})
		if m.dispatch != nil {
			m.dispatch.record(flags, offset, functions)
		}
		if total += n + 1; total > maxTables*maxTableEntries {
			r.fail("it has more than %d table elements", maxTables*maxTableEntries)
		}
		m.add(secElement, append(appendU32(out, n), items...))
	})
}

func (m *meter) copyData() {
	var out []byte
	const active, passive = 0, 1
	if r := m.byID[secData]; r != nil {
		// Go's linker writes tens of thousands of segments.
		m.Segments = make([]Segment, 0, min(len(r.data)/8, 1<<17))
	}
	m.each(secData, func(r *reader) {
		out = append(out[:0], passive)
		if kind := r.below(3, "data kind"); kind != passive {
			if kind != active {
				r.below(1, "memory")
			}
			if r.byte() != opI32Const {
				r.fail("it places data at an unsupported offset")
			}
			offset := int32(r.signed(5))
			if r.byte() != opEnd {
				r.fail("it places data at an unsupported offset")
			}
			out = append(appendSigned(append(out[:0], active, opI32Const), int64(offset)), opEnd)
			m.Segments = append(m.Segments, Segment{Offset: uint32(offset)})
		}
		data := r.sized().data
		if out[0] == active {
			m.Segments[len(m.Segments)-1].Data = data
		}
		if !m.Restorable {
			m.add(secData, appendSized(out, data))
		}
	})
	if !m.Restorable {
		m.Segments = nil
	}
}

func (m *meter) assemble() {
	m.Code = append(make([]byte, 0, len(m.out[secCode].data)+len(m.out[secData].data)+64<<10), header...)
	for _, id := range sectionOrder {
		switch v := m.out[id]; {
		case m.dispatch != nil && (id == secTable || id == secElement):
		case id == secStart && m.Starts:
			m.Code = appendSized(append(m.Code, id), appendU32(nil, m.function(m.byID[id])))
		case id == secDataCount && m.byID[id] != nil && !m.Restorable:
			m.Code = appendSized(append(m.Code, id), appendU32(nil, m.out[secData].count))
		case v.count > 0:
			count := appendU32(nil, v.count)
			m.Code = append(append(appendU32(append(m.Code, id), len(count)+len(v.data)), count...), v.data...)
		}
	}
}

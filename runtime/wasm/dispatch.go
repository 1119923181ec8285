package wasm

import (
	"bytes"
	"maps"
	"slices"
)

// wazero builds a table's entries anew for each instance, which for a Go module
// takes longer than a small call does. So a table that code only calls through
// is left out, and each call_indirect becomes a call to a dispatcher: a function
// that branches on the index to a direct call, or traps.

// maxDispatchCases bounds the code that dispatchers add.
const maxDispatchCases = 1 << 18

// A dispatch replaces a module's one table.
type dispatch struct {
	// entries maps an index to one of the module's own function numbers.
	entries map[uint32]uint32
	size    uint32
	// types lists the types called through it, in the order of their dispatchers.
	types []uint32
	// cost estimates the work of compiling the dispatchers.
	cost float64
	// needsTable is set if the module does anything else with the table.
	needsTable bool
}

// record notes an element segment, given its encoded offset.
func (d *dispatch) record(flags uint32, offset []byte, functions []uint32) {
	var err error
	r := &reader{offset, &err}
	isNumber := r.byte() == opI32Const
	start := r.signed(5)
	if flags != 0 || !isNumber || start < 0 || start+int64(len(functions)) > int64(d.size) {
		d.needsTable = true
		return
	}
	for i, f := range functions {
		d.entries[uint32(start)+uint32(i)] = f
	}
}

// callIndirect copies that instruction, or calls the dispatcher in its place.
func (m *meter) callIndirect(out []byte, r *reader) []byte {
	typeIndex, table := r.below(len(m.types), "type"), r.below(m.tables, "table")
	if m.err != nil {
		return out
	}
	m.work.push(-1)
	m.work.fixed += 3 * trapCost // The index, the entry and its type are each checked.
	m.work.call(m.types[typeIndex])
	d := m.dispatch
	if d == nil {
		return appendU32(appendU32(append(out, opCallIndirect), typeIndex), table)
	}
	i := slices.Index(d.types, typeIndex)
	if i < 0 && !d.needsTable {
		i, d.types = len(d.types), append(d.types, typeIndex)
		d.needsTable = len(d.types)*(int(d.size)+maxSignature) > maxDispatchCases
	}
	return appendU32(append(out, opCall), int(m.refuel)+1+m.out[secFunction].count+max(i, 0))
}

// usesTable notes that the table cannot be left out.
func (m *meter) usesTable() {
	if m.dispatch != nil {
		m.dispatch.needsTable = true
	}
}

// dispatcher declares the function for one type, and returns its body. It burns
// no fuel, since it has no loop and whatever it calls pays.
func (m *meter) dispatcher(out []byte, typeIndex uint32) []byte {
	d, want := m.dispatch, m.types[typeIndex]
	m.add(secFunction, appendU32(nil, m.addType(signature{append(slices.Clone(want.params), typeI32), want.results})))
	cases := slices.DeleteFunc(slices.Sorted(maps.Keys(d.entries)), func(index uint32) bool {
		have := m.types[m.functions[d.entries[index]]]
		return !bytes.Equal(have.params, want.params) || !bytes.Equal(have.results, want.results)
	})
	d.cost += float64(d.size)*edgeCost + float64(len(cases))*(2*edgeCost+m.work.callCost(want))
	if len(cases)*len(want.params) > maxDispatchCases || d.cost > maxFunctionCost {
		d.needsTable, cases = true, nil
	}
	// One block for each case, inside one for the trap.
	out = append(append(out, 0), bytes.Repeat([]byte{opBlock, typeEmpty}, len(cases)+1)...)
	out = appendU32(append(appendU32(append(out, opLocalGet), len(want.params)), opBrTable), d.size)
	for index, next := uint32(0), 0; index <= d.size; index++ {
		if next < len(cases) && cases[next] == index {
			out, next = appendU32(out, next), next+1
		} else {
			out = appendU32(out, len(cases))
		}
	}
	for _, index := range cases {
		out = append(out, opEnd)
		for param := range want.params {
			out = appendU32(append(out, opLocalGet), param)
		}
		out = append(appendU32(append(out, opCall), m.renamed[d.entries[index]]), opReturn)
	}
	return append(out, opEnd, opUnreachable, opEnd)
}

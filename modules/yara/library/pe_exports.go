package library

import "debug/pe"

type exports struct {
	name, timestamp Value
	functions       []export
}

type export struct {
	name, forward, offset Value
	ordinal, address      uint32
}

// maxExports is as many as libyara reads.
const maxExports = 16384

func parseExports(f *File) (*exports, error) {
	m := f.image()
	if m == nil {
		return nil, nil
	}
	all := new(exports)
	directory := m.directory(pe.IMAGE_DIRECTORY_ENTRY_EXPORT)
	header := f.table(directory.VirtualAddress, 40)
	if directory.VirtualAddress == 0 || len(header) < 40 {
		return all, nil
	}
	word := func(i int) uint32 { return le.Uint32(header[4*i:]) }
	all.timestamp = Int(word(1))
	if word(3) != 0 {
		all.name = f.nameAt(word(3))
	}
	count := int(min(word(5), maxExports))
	addresses := f.table(word(7), 4*count)
	if len(addresses) < 4*count {
		return all, nil
	}
	all.functions = make([]export, count)
	for i := range all.functions {
		e := &all.functions[i]
		e.ordinal, e.address = word(4)+uint32(i), le.Uint32(addresses[4*i:])
		if e.address-directory.VirtualAddress < directory.Size {
			e.forward = f.nameAt(e.address)
		} else {
			e.offset = m.offsetOf(uint64(e.address))
		}
	}
	named := int(min(word(6), uint32(count)))
	names, positions := f.table(word(8), 4*named), f.table(word(9), 2*named)
	for i := range min(len(names)/4, len(positions)/2) {
		if at := int(le.Uint16(positions[2*i:])); at < count && all.functions[at].name.Kind == Undefined {
			all.functions[at].name = f.nameAt(le.Uint32(names[4*i:]))
		}
	}
	return all, nil
}

// table returns n bytes at an address of a PE file, or as many as it has there.
func (f *File) table(address uint32, n int) []byte {
	offset := f.image().offsetOf(uint64(address))
	if offset.Kind == Undefined {
		return nil
	}
	return f.Bytes(offset.Int, n)
}

func (f *File) nameAt(address uint32) Value {
	const longest = 512
	offset := f.image().offsetOf(uint64(address))
	if offset.Int == 0 {
		return Value{}
	}
	return String(f.textAt(offset.Int, longest))
}

// indexOf finds an export by its name, a regular expression or its ordinal.
func (all *exports) indexOf(f *File, wanted Value) Value {
	return indexWhere(f, all.functions, func(e *export) bool {
		if wanted.Kind == Integer {
			return int64(e.ordinal) == wanted.Int
		}
		return e.name.Kind == Text && f.isNamed(e.name.Text, wanted)
	})
}

func init() {
	table := fields[exports]{prefix: "pe.", find: func(f *File, _ []Value) *exports {
		return f.pe.exports.get(f, parseExports)
	}}
	table.text("dll_name", func(all *exports) Value { return all.name })
	table.integer("export_timestamp", func(all *exports) Value { return all.timestamp })
	for _, kind := range []string{"(s)", "(r)", "(i)"} {
		table.define("exports"+kind, Integer, ReadsTables, func(f *File, all *exports, args []Value) Value {
			return Bool(all.indexOf(f, args[0]).Kind != Undefined)
		})
		table.define("exports_index"+kind, Integer, ReadsTables, func(f *File, all *exports, args []Value) Value {
			return all.indexOf(f, args[0])
		})
	}
	each := array(table, "export_details", "number_of_exports", func(all *exports) []export { return all.functions })
	each.text("name", func(e *export) Value { return e.name })
	each.text("forward_name", func(e *export) Value { return e.forward })
	each.integer("offset", func(e *export) Value { return e.offset })
	each.integer("ordinal", func(e *export) Value { return Int(e.ordinal) })
	each.integer("rva", func(e *export) Value { return Int(e.address) })
}

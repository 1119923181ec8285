package library

import "bytes"

// A richHeader is the list of tools that Microsoft's linker hides before the PE header.
type richHeader struct {
	offset     int
	key        uint32
	raw, clear string
}

// richEntries is where the entries start: each has a version, a tool's id and a count.
const richEntries = 16

func parseRichHeader(f *File) (*richHeader, error) {
	if f.image() == nil {
		return nil, nil
	}
	const dosHeaderSize, longestStub = 0x40, 64 << 10
	stub := f.Bytes(0, int(min(le.Uint32(f.Head[0x3c:]), longestStub)))
	end := bytes.LastIndex(stub, []byte("Rich"))
	if end < 0 || end+8 > len(stub) {
		return nil, nil
	}
	key, mark := le.Uint32(stub[end+4:]), le.Uint32([]byte("DanS"))
	for start := end - richEntries; start >= dosHeaderSize; start -= 4 {
		if le.Uint32(stub[start:])^key != mark {
			continue
		}
		var clear []byte
		for at := start; at < end; at += 4 {
			clear = le.AppendUint32(clear, le.Uint32(stub[at:])^key)
		}
		return &richHeader{start, key, string(stub[start:end]), string(clear)}, nil
	}
	return nil, nil
}

// uses adds up the counts of the entries that have a tool's id and a version. One that is undefined matches any.
func (h *richHeader) uses(f *File, tool, version Value) Value {
	var sum int64
	f.Scan.Spend(int64(len(h.clear)))
	for entry := []byte(h.clear[richEntries:]); len(entry) >= 8; entry = entry[8:] {
		isVersion := version.Kind == Undefined || version.Int == int64(le.Uint16(entry))
		isTool := tool.Kind == Undefined || tool.Int == int64(le.Uint16(entry[2:]))
		if isVersion && isTool {
			sum += int64(le.Uint32(entry[4:]))
		}
	}
	return Int(sum)
}

func (h *richHeader) versions() Value {
	var data []byte
	for entry := h.clear[richEntries:]; len(entry) >= 8; entry = entry[8:] {
		data = append(data, entry[:4]...)
	}
	return String(string(data))
}

func init() {
	rich := fields[richHeader]{prefix: "pe.rich_signature.", find: func(f *File, _ []Value) *richHeader {
		return f.pe.rich.get(f, parseRichHeader)
	}}
	rich.integer("offset", func(h *richHeader) Value { return Int(h.offset) })
	rich.integer("length", func(h *richHeader) Value { return Int(len(h.raw)) })
	rich.integer("key", func(h *richHeader) Value { return Int(h.key) })
	rich.text("raw_data", func(h *richHeader) Value { return String(h.raw) })
	rich.text("clear_data", func(h *richHeader) Value { return String(h.clear) })
	rich.text("version_data", (*richHeader).versions)
	count := func(name string, ask func(args []Value) (tool, version Value)) {
		rich.define(name, Integer, ReadsTables, func(f *File, h *richHeader, args []Value) Value {
			tool, version := ask(args)
			return h.uses(f, tool, version)
		})
	}
	count("version(i)", func(args []Value) (_, _ Value) { return Value{}, args[0] })
	count("version(ii)", func(args []Value) (_, _ Value) { return args[1], args[0] })
	count("toolid(i)", func(args []Value) (_, _ Value) { return args[0], Value{} })
	count("toolid(ii)", func(args []Value) (_, _ Value) { return args[0], args[1] })
}

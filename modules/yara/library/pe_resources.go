package library

import (
	"debug/pe"
	"errors"
	"slices"
)

type resources struct {
	timestamp, major, minor Value
	entries                 []resource
	versionInfo             []versionString
}

// The levels of the tree of resources.
const (
	levelType = iota
	levelName
	levelLanguage
	levels
)

type resource struct {
	// ids has a number or, in UTF-16, a name for each level.
	ids             [levels]Value
	address, length uint32
	offset          Value
}

type versionString struct{ key, value string }

// Directories can point at one another. The largest real programs have some thousands of resources.
const (
	maxResourceEntries = 100_000
	maxResourceNames   = 4 << 20
	maxVersionStrings  = 10_000
)

var errTooManyResources = errors.New("the file has too many resources")

type resourceReader struct {
	resources
	f    *File
	root int64
	// visited counts entries, and names the bytes of their names.
	visited, names int
}

func parseResources(f *File) (*resources, error) {
	m := f.image()
	if m == nil {
		return nil, nil
	}
	address := m.directory(pe.IMAGE_DIRECTORY_ENTRY_RESOURCE).VirtualAddress
	r := resourceReader{f: f, root: m.offsetOf(uint64(address)).Int}
	header := f.Bytes(r.root, 16)
	if r.root == 0 || len(header) < 16 {
		return new(resources), nil
	}
	r.timestamp, r.major, r.minor = Int(le.Uint32(header[4:])), Int(le.Uint16(header[8:])), Int(le.Uint16(header[10:]))
	r.readDirectory(0, levelType, resource{})
	if r.isFull() {
		return nil, errTooManyResources
	}
	return &r.resources, nil
}

func (r *resourceReader) isFull() bool {
	return r.visited > maxResourceEntries || r.names > maxResourceNames || len(r.versionInfo) > maxVersionStrings
}

// highBit marks an entry's name as a text, and its target as a directory.
const highBit = 1 << 31

func (r *resourceReader) readDirectory(offset uint32, level int, path resource) {
	header := r.f.Bytes(r.root+int64(offset), 16)
	if len(header) < 16 || le.Uint32(header) != 0 {
		return
	}
	count := int(le.Uint16(header[12:])) + int(le.Uint16(header[14:]))
	entries := r.f.Bytes(r.root+int64(offset)+16, 8*count)
	for ; len(entries) >= 8 && !r.isFull(); entries = entries[8:] {
		r.visited++
		path.ids[level] = r.id(le.Uint32(entries))
		switch target := le.Uint32(entries[4:]); {
		case target&highBit == 0:
			r.readResource(target, path)
		case level < levelLanguage:
			r.readDirectory(target&^highBit, level+1, path)
		}
	}
}

func (r *resourceReader) id(field uint32) Value {
	at := r.root + int64(field&^highBit)
	if field&highBit == 0 {
		return Int(field)
	}
	length := r.f.Bytes(at, 2)
	if len(length) < 2 {
		return Int(field)
	}
	name := r.f.Bytes(at+2, 2*int(le.Uint16(length)))
	r.names += len(name)
	return String(string(name))
}

func (r *resourceReader) readResource(offset uint32, e resource) {
	const typeVersion = 16
	data := r.f.Bytes(r.root+int64(offset), 16)
	if len(data) < 16 {
		return
	}
	e.address, e.length = le.Uint32(data), le.Uint32(data[4:])
	if e.length == 0 || int64(e.length) >= r.f.Size {
		return
	}
	e.offset = r.f.image().offsetOf(uint64(e.address))
	r.entries = append(r.entries, e)
	if e.ids[levelType] == Int(typeVersion) && e.offset.Kind == Integer {
		const longest = 1 << 16
		r.visited += 100 // it costs as much
		r.readVersionInfo(r.f.Bytes(e.offset.Int, longest))
	}
}

// A versionBlock is a node of a version resource.
type versionBlock struct {
	key      string
	hasValue bool
	// body is all that follows the key, even past the block's end, and size is how much of it is the block's.
	body []byte
	size int
}

func aligned(n int) int { return (n + 3) &^ 3 }

// narrow returns the low bytes of a UTF-16 text, up to its terminator or the most characters.
func narrow(wide []byte, most int) string {
	var text []byte
	for ; len(wide) >= 2 && wide[0] != 0 && len(text) < most; wide = wide[2:] {
		text = append(text, wide[0])
	}
	return string(text)
}

// versionBlocks reads the blocks that start in the first size bytes.
func versionBlocks(data []byte, size int) (blocks []versionBlock) {
	const headerSize, longestKey = 6, 63
	for at := 0; at < size && at+headerSize <= len(data); {
		length := int(le.Uint16(data[at:]))
		if length == 0 {
			break
		}
		b := versionBlock{key: narrow(data[at+headerSize:], longestKey), hasValue: le.Uint16(data[at+2:]) != 0}
		start := aligned(headerSize + 2*(len(b.key)+1))
		b.body, b.size = data[min(at+start, len(data)):], min(length, size-at)-start
		blocks = append(blocks, b)
		at += aligned(length)
	}
	return blocks
}

func (r *resourceReader) readVersionInfo(data []byte) {
	const fixedSize, longestValue = 92, 255
	if len(data) < fixedSize || narrow(data[6:], 16) != "VS_VERSION_INFO" {
		return
	}
	for _, info := range versionBlocks(data[fixedSize:], len(data)-fixedSize) {
		if info.key == "VarFileInfo" {
			continue
		}
		if info.key != "StringFileInfo" {
			return
		}
		for _, table := range versionBlocks(info.body, info.size) {
			for _, s := range versionBlocks(table.body, table.size) {
				if !s.hasValue {
					s.body = nil
				}
				r.versionInfo = append(r.versionInfo, versionString{s.key, narrow(s.body, longestValue)})
			}
		}
	}
}

func (e *resource) id(level int, kind Kind) Value {
	if e.ids[level].Kind != kind {
		return Value{}
	}
	return e.ids[level]
}

func init() {
	table := fields[resources]{prefix: "pe.", find: func(f *File, _ []Value) *resources {
		return f.pe.resources.get(f, parseResources)
	}}
	table.integer("resource_timestamp", func(r *resources) Value { return r.timestamp })
	table.integer("resource_version.major", func(r *resources) Value { return r.major })
	table.integer("resource_version.minor", func(r *resources) Value { return r.minor })
	hasLanguage := func(mask int64) func(*File, *resources, []Value) Value {
		return func(f *File, r *resources, args []Value) Value {
			return Bool(indexWhere(f, r.entries, func(e *resource) bool {
				return e.ids[levelLanguage].Kind == Integer && e.ids[levelLanguage].Int&mask == args[0].Int
			}).Kind != Undefined)
		}
	}
	table.define("locale(i)", Integer, ReadsTables, hasLanguage(0xffff))
	table.define("language(i)", Integer, ReadsTables, hasLanguage(0xff))

	each := array(table, "resources", "number_of_resources", func(r *resources) []resource { return r.entries })
	each.integer("rva", func(e *resource) Value { return Int(e.address) })
	each.integer("offset", func(e *resource) Value { return e.offset })
	each.integer("length", func(e *resource) Value { return Int(e.length) })
	each.integer("type", func(e *resource) Value { return e.id(levelType, Integer) })
	each.integer("id", func(e *resource) Value { return e.id(levelName, Integer) })
	each.integer("language", func(e *resource) Value { return e.id(levelLanguage, Integer) })
	each.text("type_string", func(e *resource) Value { return e.id(levelType, Text) })
	each.text("name_string", func(e *resource) Value { return e.id(levelName, Text) })
	each.text("language_string", func(e *resource) Value { return e.id(levelLanguage, Text) })

	table.define("version_info[s]", Text, ReadsTables, func(f *File, r *resources, args []Value) Value {
		f.Scan.Spend(int64(len(r.versionInfo)))
		for _, s := range slices.Backward(r.versionInfo) {
			if s.key == args[0].Text {
				return String(s.value)
			}
		}
		return Value{}
	})
	listed := array(table, "version_info_list", "number_of_version_infos",
		func(r *resources) []versionString { return r.versionInfo })
	listed.text("key", func(s *versionString) Value { return String(s.key) })
	listed.text("value", func(s *versionString) Value { return String(s.value) })
}

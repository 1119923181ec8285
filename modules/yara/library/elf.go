package library

import (
	"bytes"
	"crypto/md5"
	"debug/elf"
	"encoding/hex"
	"errors"
	"slices"
	"strings"

	"cordon/modules/internal/executable"
)

// elfTables are the parts of an ELF file that have been read.
type elfTables struct {
	file           parsed[elfFile]
	dynamic        parsed[[]dynamicEntry]
	symtab, dynsym parsed[[]elf.Symbol]
}

type elfFile struct {
	*elf.File
	// header is the file's, from its entry point on.
	header   []byte
	wordSize int
}

type dynamicEntry struct{ tag, value uint64 }

var (
	errBadELF   = errors.New("the file's ELF headers are malformed")
	errLargeELF = errors.New("the file has an ELF table that is too large")
)

// maxELFTable bounds a table of symbols, with their names.
const maxELFTable = 16 << 20

func (f *File) elfFile() *elfFile { return f.elf.file.get(f, parseELF) }

func parseELF(f *File) (*elfFile, error) {
	const entryAt, shortestHeader, longestHeader = 24, 52, 64
	if len(f.Head) <= shortestHeader || !bytes.HasPrefix(f.Head, []byte(elf.ELFMAG)) {
		return nil, nil
	}
	class, order := elf.Class(f.Head[elf.EI_CLASS]), elf.Data(f.Head[elf.EI_DATA])
	isWide := class == elf.ELFCLASS64 && len(f.Head) > longestHeader
	if class != elf.ELFCLASS32 && !isWide || order != elf.ELFDATA2LSB && order != elf.ELFDATA2MSB {
		return nil, nil
	}
	file, err := executable.OpenELF(f)
	if err != nil {
		return nil, errBadELF
	}
	return &elfFile{file, f.Head[entryAt:], 4 * int(class)}, nil
}

func (e *elfFile) word(data []byte, i int) uint64 {
	if e.wordSize == 8 {
		return e.ByteOrder.Uint64(data[8*i:])
	}
	return uint64(e.ByteOrder.Uint32(data[4*i:]))
}

// half returns one of the 16-bit fields that end the header, of which the first is the header's size.
func (e *elfFile) half(i int) Value { return Int(e.ByteOrder.Uint16(e.header[3*e.wordSize+4+2*i:])) }

// entryPoint finds the entry in the segments of a program that has a fixed address, and else in the sections.
func (e *elfFile) entryPoint() Value {
	if e.Entry == 0 {
		return Value{}
	}
	if e.Type == elf.ET_EXEC {
		for _, p := range e.Progs {
			if e.Entry >= p.Vaddr && e.Entry-p.Vaddr < p.Memsz {
				return Int(p.Off + e.Entry - p.Vaddr)
			}
		}
		return Value{}
	}
	for _, s := range e.Sections {
		if s.Type != elf.SHT_NULL && s.Type != elf.SHT_NOBITS && e.Entry >= s.Addr && e.Entry-s.Addr < s.FileSize {
			return Int(s.Offset + e.Entry - s.Addr)
		}
	}
	return Value{}
}

func parseDynamic(f *File) (*[]dynamicEntry, error) {
	const mostEntries = 4096
	e := f.elfFile()
	if e == nil {
		return nil, f.elf.file.err
	}
	i := slices.IndexFunc(e.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_DYNAMIC })
	if i < 0 {
		return nil, nil
	}
	var entries []dynamicEntry
	for data := range slices.Chunk(f.Bytes(int64(e.Progs[i].Off), mostEntries*2*e.wordSize), 2*e.wordSize) {
		if len(data) < 2*e.wordSize {
			break
		}
		entries = append(entries, dynamicEntry{e.word(data, 0), e.word(data, 1)})
		if e.word(data, 0) == uint64(elf.DT_NULL) {
			break
		}
	}
	return &entries, nil
}

// parseSymbols reads a table of symbols, with the empty one that opens it.
func parseSymbols(f *File, kind elf.SectionType) (*[]elf.Symbol, error) {
	e := f.elfFile()
	if e == nil {
		return nil, f.elf.file.err
	}
	table := e.SectionByType(kind)
	if table == nil || int(table.Link) >= len(e.Sections) {
		return nil, nil
	}
	texts := e.Sections[table.Link]
	if table.FileSize > maxELFTable || texts.FileSize > maxELFTable {
		return nil, errLargeELF
	}
	names := string(f.Bytes(int64(texts.Offset), int(texts.FileSize)))
	data, size := f.Bytes(int64(table.Offset), int(table.FileSize)), 8+2*e.wordSize
	symbols := make([]elf.Symbol, len(data)/size)
	for i := range symbols {
		symbols[i] = e.symbol(data[i*size:], names)
	}
	return &symbols, nil
}

func (e *elfFile) symbol(data []byte, names string) (s elf.Symbol) {
	const longestName = 4096
	name := names[min(int(e.ByteOrder.Uint32(data)), len(names)):]
	s.Name, _, _ = strings.Cut(name[:min(len(name), longestName)], "\x00")
	s.Value, s.Size = e.word(data, 1), e.word(data, 2)
	rest := data[4:]
	if e.wordSize == 4 {
		rest = data[12:]
	}
	s.Info, s.Section = rest[0], elf.SectionIndex(e.ByteOrder.Uint16(rest[2:]))
	return s
}

func (f *File) symtab() *[]elf.Symbol {
	return f.elf.symtab.get(f, func(f *File) (*[]elf.Symbol, error) { return parseSymbols(f, elf.SHT_SYMTAB) })
}

func (f *File) dynsym() *[]elf.Symbol {
	return f.elf.dynsym.get(f, func(f *File) (*[]elf.Symbol, error) { return parseSymbols(f, elf.SHT_DYNSYM) })
}

// importMD5 hashes the sorted names of the symbols that the file leaves undefined.
func importMD5(f *File, _ []Value) Value {
	symbols := f.dynsym()
	if symbols == nil {
		symbols = f.symtab()
	}
	if symbols == nil {
		return Value{}
	}
	var names []string
	for _, s := range *symbols {
		if !f.Scan.Spend(int64(1 + len(s.Name))) {
			return Value{}
		}
		if s.Section == elf.SHN_UNDEF && s.Name != "" {
			names = append(names, Lower(s.Name))
		}
	}
	if names == nil {
		return Value{}
	}
	slices.Sort(names)
	sum := md5.Sum([]byte(strings.Join(names, ",")))
	return String(hex.EncodeToString(sum[:]))
}

func whole[E any](table *[]E) []E { return *table }

func defineSymbols(name string, find func(*File) *[]elf.Symbol) {
	table := fields[[]elf.Symbol]{prefix: "elf.", find: func(f *File, _ []Value) *[]elf.Symbol { return find(f) }}
	each := array(table, name, name+"_entries", whole)
	each.text("name", func(s *elf.Symbol) Value { return String(s.Name) })
	each.integer("value", func(s *elf.Symbol) Value { return Int(s.Value) })
	each.integer("size", func(s *elf.Symbol) Value { return Int(s.Size) })
	each.integer("type", func(s *elf.Symbol) Value { return Int(elf.ST_TYPE(s.Info)) })
	each.integer("bind", func(s *elf.Symbol) Value { return Int(elf.ST_BIND(s.Info)) })
	each.integer("shndx", func(s *elf.Symbol) Value { return Int(s.Section) })
}

func init() {
	h := fields[elfFile]{prefix: "elf.", find: func(f *File, _ []Value) *elfFile { return f.elfFile() }}
	h.integer("type", func(e *elfFile) Value { return Int(e.Type) })
	h.integer("machine", func(e *elfFile) Value { return Int(e.Machine) })
	h.integer("entry_point", (*elfFile).entryPoint)
	h.integer("ph_offset", func(e *elfFile) Value { return Int(e.word(e.header, 1)) })
	h.integer("sh_offset", func(e *elfFile) Value { return Int(e.word(e.header, 2)) })
	h.integer("ph_entry_size", func(e *elfFile) Value { return e.half(1) })
	h.integer("number_of_segments", func(e *elfFile) Value { return e.half(2) })
	h.integer("sh_entry_size", func(e *elfFile) Value { return e.half(3) })
	h.integer("number_of_sections", func(e *elfFile) Value { return e.half(4) })

	type section = *elf.Section
	sections := array(h, "sections", "", func(e *elfFile) []section { return e.Sections })
	sections.text("name", func(s *section) Value { return String((*s).Name) })
	sections.integer("type", func(s *section) Value { return Int((*s).Type) })
	sections.integer("flags", func(s *section) Value { return Int((*s).Flags) })
	sections.integer("address", func(s *section) Value { return Int((*s).Addr) })
	sections.integer("size", func(s *section) Value { return Int((*s).FileSize) })
	sections.integer("offset", func(s *section) Value { return Int((*s).Offset) })

	type segment = *elf.Prog
	segments := array(h, "segments", "", func(e *elfFile) []segment { return e.Progs })
	segments.integer("type", func(p *segment) Value { return Int((*p).Type) })
	segments.integer("flags", func(p *segment) Value { return Int((*p).Flags) })
	segments.integer("offset", func(p *segment) Value { return Int((*p).Off) })
	segments.integer("virtual_address", func(p *segment) Value { return Int((*p).Vaddr) })
	segments.integer("physical_address", func(p *segment) Value { return Int((*p).Paddr) })
	segments.integer("file_size", func(p *segment) Value { return Int((*p).Filesz) })
	segments.integer("memory_size", func(p *segment) Value { return Int((*p).Memsz) })
	segments.integer("alignment", func(p *segment) Value { return Int((*p).Align) })

	dynamic := array(fields[[]dynamicEntry]{prefix: "elf.", find: func(f *File, _ []Value) *[]dynamicEntry {
		return f.elf.dynamic.get(f, parseDynamic)
	}}, "dynamic", "dynamic_section_entries", whole)
	dynamic.integer("type", func(d *dynamicEntry) Value { return Int(d.tag) })
	dynamic.integer("val", func(d *dynamicEntry) Value { return Int(d.value) })

	defineSymbols("symtab", (*File).symtab)
	defineSymbols("dynsym", (*File).dynsym)
	define("elf.import_md5()", Text, ReadsTables, importMD5)
}

package library

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/internal/executable"
)

var le = binary.LittleEndian

// peTables are the parts of a PE file that have been read.
type peTables struct {
	image      parsed[image]
	imports    parsed[imports]
	exports    parsed[exports]
	resources  parsed[resources]
	rich       parsed[richHeader]
	signatures parsed[signatures]

	certificateTexts map[certificateField]Value
}

// An image is the headers of a PE file.
type image struct {
	*executable.PE
	size int64
}

func (f *File) image() *image { return f.pe.image.get(f, parseImage) }

func parseImage(f *File) (*image, error) {
	if len(f.Head) < 0x40 || !bytes.HasPrefix(f.Head, []byte("MZ")) {
		return nil, nil
	}
	if string(f.Bytes(int64(le.Uint32(f.Head[0x3c:])), 4)) != "PE\x00\x00" {
		return nil, nil
	}
	// Headers that are cut short make no PE file, and a section table that is cut short is used as far as it goes.
	p, _ := executable.OpenPE(f)
	if p == nil {
		return nil, nil
	}
	const mostSections = 96 // as in libyara, and the loader's own limit until Windows Vista
	p.Sections = p.Sections[:min(len(p.Sections), mostSections)]
	return &image{p, f.Size}, nil
}

// offsetOf returns where the file has the byte at an address, if it does.
func (m *image) offsetOf(address uint64) Value {
	isMapped := func(s pe.SectionHeader32) bool { return uint64(s.VirtualAddress) <= address }
	if address < uint64(m.size) && !slices.ContainsFunc(m.Sections, isMapped) {
		return Int(address) // it is in the headers
	}
	offset, stored, err := m.Locate(address)
	if err != nil || stored <= 0 || offset >= m.size {
		return Value{}
	}
	return Int(offset)
}

func (m *image) directory(number int) pe.DataDirectory { return m.Optional.DataDirectory[number] }

// overlay returns the place of what follows the last section, or zeros.
func (m *image) overlay() (offset, size int64) {
	var start int64
	for _, s := range m.Sections {
		if at := int64(s.PointerToRawData); at > start || at == start && at+int64(s.SizeOfRawData) > offset {
			start, offset = at, at+int64(s.SizeOfRawData)
		}
	}
	if offset == 0 || offset >= m.size {
		return 0, 0
	}
	return offset, m.size - offset
}

// EntryPoint returns the offset at which a PE or ELF program starts.
func (f *File) EntryPoint() Value {
	if m := f.image(); m != nil {
		return m.offsetOf(uint64(m.Optional.AddressOfEntryPoint))
	}
	if e := f.elfFile(); e != nil {
		return e.entryPoint()
	}
	return Value{}
}

var peHeaders = fields[image]{prefix: "pe.", find: func(f *File, _ []Value) *image { return f.image() }}

func init() {
	define("entrypoint", Integer, ReadsTables, func(f *File, _ []Value) Value { return f.EntryPoint() })
	define("pe.is_pe", Integer, ReadsTables, func(f *File, _ []Value) Value { return Bool(f.image() != nil) })
	definePEHeaders()
	definePESections()

	h := peHeaders
	h.integer("is_dll()", func(m *image) Value { return Int(m.Header.Characteristics & pe.IMAGE_FILE_DLL) })
	h.integer("is_32bit()", func(m *image) Value { return Bool(m.WordSize == 4) })
	h.integer("is_64bit()", func(m *image) Value { return Bool(m.WordSize == 8) })
	h.integer("entry_point", func(m *image) Value {
		if offset := m.offsetOf(uint64(m.Optional.AddressOfEntryPoint)); offset.Kind != Undefined {
			return offset
		}
		return Int(-1)
	})
	h.integer("overlay.offset", func(m *image) Value {
		offset, _ := m.overlay()
		return Int(offset)
	})
	h.integer("overlay.size", func(m *image) Value {
		_, size := m.overlay()
		return Int(size)
	})
	h.define("rva_to_offset(i)", Integer, ReadsTables, func(_ *File, m *image, args []Value) Value {
		return m.offsetOf(uint64(args[0].Int))
	})
	h.define("pdb_path", Text, ReadsTables, pdbPath)
	h.define("calculate_checksum()", Integer, ReadsAll, func(f *File, m *image, _ []Value) Value {
		return f.measured(measure{"pe checksum", 0, f.Size}, m.checksum)
	})

	directories := array(h, "data_directories", "", func(m *image) []pe.DataDirectory {
		return m.Optional.DataDirectory[:min(m.Optional.NumberOfRvaAndSizes, 16)]
	})
	directories.integer("virtual_address", func(d *pe.DataDirectory) Value { return Int(d.VirtualAddress) })
	directories.integer("size", func(d *pe.DataDirectory) Value { return Int(d.Size) })
}

func definePEHeaders() {
	h := peHeaders
	h.integer("machine", func(m *image) Value { return Int(m.Header.Machine) })
	h.integer("number_of_sections", func(m *image) Value { return Int(m.Header.NumberOfSections) })
	h.integer("timestamp", func(m *image) Value { return Int(m.Header.TimeDateStamp) })
	h.integer("pointer_to_symbol_table", func(m *image) Value { return Int(m.Header.PointerToSymbolTable) })
	h.integer("number_of_symbols", func(m *image) Value { return Int(m.Header.NumberOfSymbols) })
	h.integer("size_of_optional_header", func(m *image) Value { return Int(m.Header.SizeOfOptionalHeader) })
	h.integer("characteristics", func(m *image) Value { return Int(m.Header.Characteristics) })
	h.integer("base_of_data", func(m *image) Value {
		if m.WordSize == 8 {
			return Value{}
		}
		return Int(m.BaseOfData)
	})

	type header = pe.OptionalHeader64
	o := fields[header]{prefix: "pe.", find: func(f *File, _ []Value) *header {
		if m := f.image(); m != nil {
			return &m.Optional
		}
		return nil
	}}
	o.integer("opthdr_magic", func(h *header) Value { return Int(h.Magic) })
	o.integer("linker_version.major", func(h *header) Value { return Int(h.MajorLinkerVersion) })
	o.integer("linker_version.minor", func(h *header) Value { return Int(h.MinorLinkerVersion) })
	o.integer("size_of_code", func(h *header) Value { return Int(h.SizeOfCode) })
	o.integer("size_of_initialized_data", func(h *header) Value { return Int(h.SizeOfInitializedData) })
	o.integer("size_of_uninitialized_data", func(h *header) Value { return Int(h.SizeOfUninitializedData) })
	o.integer("entry_point_raw", func(h *header) Value { return Int(h.AddressOfEntryPoint) })
	o.integer("base_of_code", func(h *header) Value { return Int(h.BaseOfCode) })
	o.integer("image_base", func(h *header) Value { return Int(h.ImageBase) })
	o.integer("section_alignment", func(h *header) Value { return Int(h.SectionAlignment) })
	o.integer("file_alignment", func(h *header) Value { return Int(h.FileAlignment) })
	o.integer("os_version.major", func(h *header) Value { return Int(h.MajorOperatingSystemVersion) })
	o.integer("os_version.minor", func(h *header) Value { return Int(h.MinorOperatingSystemVersion) })
	o.integer("image_version.major", func(h *header) Value { return Int(h.MajorImageVersion) })
	o.integer("image_version.minor", func(h *header) Value { return Int(h.MinorImageVersion) })
	o.integer("subsystem_version.major", func(h *header) Value { return Int(h.MajorSubsystemVersion) })
	o.integer("subsystem_version.minor", func(h *header) Value { return Int(h.MinorSubsystemVersion) })
	o.integer("win32_version_value", func(h *header) Value { return Int(h.Win32VersionValue) })
	o.integer("size_of_image", func(h *header) Value { return Int(h.SizeOfImage) })
	o.integer("size_of_headers", func(h *header) Value { return Int(h.SizeOfHeaders) })
	o.integer("checksum", func(h *header) Value { return Int(h.CheckSum) })
	o.integer("subsystem", func(h *header) Value { return Int(h.Subsystem) })
	o.integer("dll_characteristics", func(h *header) Value { return Int(h.DllCharacteristics) })
	o.integer("size_of_stack_reserve", func(h *header) Value { return Int(h.SizeOfStackReserve) })
	o.integer("size_of_stack_commit", func(h *header) Value { return Int(h.SizeOfStackCommit) })
	o.integer("size_of_heap_reserve", func(h *header) Value { return Int(h.SizeOfHeapReserve) })
	o.integer("size_of_heap_commit", func(h *header) Value { return Int(h.SizeOfHeapCommit) })
	o.integer("loader_flags", func(h *header) Value { return Int(h.LoaderFlags) })
	o.integer("number_of_rva_and_sizes", func(h *header) Value { return Int(h.NumberOfRvaAndSizes) })
}

func definePESections() {
	type section = pe.SectionHeader32
	s := array(peHeaders, "sections", "", func(m *image) []section { return m.Sections })
	s.text("name", func(s *section) Value { return String(executable.SectionName(s)) })
	s.define("full_name", Text, ReadsTables, fullSectionName)
	s.integer("characteristics", func(s *section) Value { return Int(s.Characteristics) })
	s.integer("virtual_address", func(s *section) Value { return Int(s.VirtualAddress) })
	s.integer("virtual_size", func(s *section) Value { return Int(s.VirtualSize) })
	s.integer("raw_data_offset", func(s *section) Value { return Int(s.PointerToRawData) })
	s.integer("raw_data_size", func(s *section) Value { return Int(s.SizeOfRawData) })
	s.integer("pointer_to_relocations", func(s *section) Value { return Int(s.PointerToRelocations) })
	s.integer("pointer_to_line_numbers", func(s *section) Value { return Int(s.PointerToLineNumbers) })
	s.integer("number_of_relocations", func(s *section) Value { return Int(s.NumberOfRelocations) })
	s.integer("number_of_line_numbers", func(s *section) Value { return Int(s.NumberOfLineNumbers) })

	peHeaders.define("section_index(s)", Integer, ReadsTables, func(f *File, m *image, args []Value) Value {
		return indexWhere(f, m.Sections, func(s *section) bool { return executable.SectionName(s) == args[0].Text })
	})
	peHeaders.define("section_index(i)", Integer, ReadsTables, func(f *File, m *image, args []Value) Value {
		return indexWhere(f, m.Sections, func(s *section) bool {
			within := args[0].Int - int64(s.PointerToRawData)
			return within >= 0 && within < int64(s.SizeOfRawData)
		})
	})
}

// indexWhere returns the position of the first element that is wanted, which is undefined if none is.
func indexWhere[T any](f *File, elements []T, wanted func(*T) bool) Value {
	f.Scan.Spend(int64(len(elements)))
	for i := range elements {
		if wanted(&elements[i]) {
			return Int(i)
		}
	}
	return Value{}
}

// textAt returns the text at an offset, up to a NUL or the most bytes.
func (f *File) textAt(offset int64, most int) string {
	text, _, _ := bytes.Cut(f.Bytes(offset, most), []byte{0})
	return string(text)
}

// fullSectionName follows a name such as /4 into the table of symbols' names.
func fullSectionName(f *File, s *pe.SectionHeader32, _ []Value) Value {
	const symbolSize = 18
	name, header := executable.SectionName(s), f.image().Header
	digits, isLong := strings.CutPrefix(name, "/")
	offset, err := strconv.ParseUint(digits, 10, 32)
	if !isLong || err != nil || header.PointerToSymbolTable == 0 {
		return String(name)
	}
	names := int64(header.PointerToSymbolTable) + symbolSize*int64(header.NumberOfSymbols)
	return String(f.textAt(names+int64(offset), 1024))
}

// pathOffsets has, for each format of CodeView record, where its path starts.
var pathOffsets = map[string]int64{"RSDS": 24, "NB10": 16, "MTOC": 20}

func pdbPath(f *File, m *image, _ []Value) Value {
	const entrySize, codeView, mostEntries, maxPath = 28, 2, 256, 260
	debug := m.directory(pe.IMAGE_DIRECTORY_ENTRY_DEBUG)
	for i := uint32(0); debug.VirtualAddress != 0 && i < min(debug.Size/entrySize, mostEntries); i++ {
		entry, err := m.At(uint64(debug.VirtualAddress+i*entrySize), entrySize)
		if err != nil || !f.Scan.Spend(entrySize) {
			break
		}
		if le.Uint32(entry[12:]) != codeView {
			continue
		}
		offset := int64(le.Uint32(entry[24:]))
		if loaded := m.offsetOf(uint64(le.Uint32(entry[20:]))); loaded.Int > 0 {
			offset = loaded.Int
		}
		if start, known := pathOffsets[string(f.Bytes(offset, 4))]; known {
			if path := f.textAt(offset+start, maxPath); len(path) < maxPath {
				return String(path)
			}
		}
	}
	return Value{}
}

// checksum is the sum that the optional header should hold.
func (m *image) checksum(in input) Value {
	var sum, position uint64
	field := uint64(m.Certificates().ChecksumAt)
	in(func(data []byte) {
		for _, b := range data {
			if position-field >= 4 || field%4 != 0 { // libyara leaves the field out only if it is aligned
				sum += uint64(b) << (position & 1 * 8)
			}
			position++
		}
	})
	for sum > 0xffff {
		sum = sum&0xffff + sum>>16
	}
	return Int(sum + position)
}

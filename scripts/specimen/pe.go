package specimen

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// Program describes a PE file. It has no code but what its sections are given.
type Program struct {
	X86      bool
	Compiled time.Time
	Sections []Section
	// Imports has each library's name and then its functions; "#7" is an ordinal.
	Imports [][]string
	// Packed leaves out the import lookup tables, as packers do.
	Packed bool
}

// Section is one section of a Program.
type Section struct {
	Name   string
	Access string // of "rwx"
	Data   []byte
}

// Noise returns bytes that look compressed, the same on every run.
func Noise(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b) // it cannot fail
	return b
}

// PE returns the file. Its entry point is the first section that has code.
func PE(p Program) []byte {
	const headerSize, page = 0x400, 0x1000
	var (
		headers     []pe.SectionHeader32
		body        []byte
		entry       uint32
		directories [16]pe.DataDirectory
		address     = uint32(page)
	)
	add := func(s Section) {
		h := pe.SectionHeader32{VirtualAddress: address, VirtualSize: uint32(len(s.Data)), Characteristics: pe.IMAGE_SCN_MEM_READ | pe.IMAGE_SCN_CNT_INITIALIZED_DATA}
		if copy(h.Name[:], s.Name); len(s.Data) == 0 {
			h.VirtualSize = 16 * page
		} else {
			h.PointerToRawData, h.SizeOfRawData = uint32(headerSize+len(body)), (h.VirtualSize+511)&^511
		}
		if strings.Contains(s.Access, "w") {
			h.Characteristics |= pe.IMAGE_SCN_MEM_WRITE
		}
		if strings.Contains(s.Access, "x") {
			if h.Characteristics |= pe.IMAGE_SCN_MEM_EXECUTE; entry == 0 && len(s.Data) > 0 {
				entry = address
			}
		}
		body = append(append(body, s.Data...), make([]byte, int(h.SizeOfRawData)-len(s.Data))...)
		headers, address = append(headers, h), address+(h.VirtualSize+page-1)&^(page-1)
	}
	for _, s := range p.Sections {
		add(s)
	}
	directories[pe.IMAGE_DIRECTORY_ENTRY_IMPORT] = pe.DataDirectory{VirtualAddress: address, Size: uint32(20 * (len(p.Imports) + 1))}
	add(Section{".idata", "rw", p.importTable(address)})

	header := pe.FileHeader{Machine: pe.IMAGE_FILE_MACHINE_AMD64, NumberOfSections: uint16(len(headers)), SizeOfOptionalHeader: 240, Characteristics: 0x22}
	if !p.Compiled.IsZero() {
		header.TimeDateStamp = uint32(p.Compiled.Unix())
	}
	var optional any = pe.OptionalHeader64{
		Magic: 0x20b, AddressOfEntryPoint: entry, ImageBase: 0x400000, SectionAlignment: page, FileAlignment: 512,
		SizeOfImage: address, SizeOfHeaders: headerSize, Subsystem: 2, NumberOfRvaAndSizes: 16, DataDirectory: directories,
	}
	if p.X86 {
		header.Machine, header.SizeOfOptionalHeader = pe.IMAGE_FILE_MACHINE_I386, 224
		optional = pe.OptionalHeader32{
			Magic: 0x10b, AddressOfEntryPoint: entry, ImageBase: 0x400000, SectionAlignment: page, FileAlignment: 512,
			SizeOfImage: address, SizeOfHeaders: headerSize, Subsystem: 2, NumberOfRvaAndSizes: 16, DataDirectory: directories,
		}
	}
	file := bytes.NewBufferString("MZ" + strings.Repeat("\x00", 58) + "\x40\x00\x00\x00PE\x00\x00")
	for _, part := range []any{header, optional, headers} {
		_ = binary.Write(file, le, part) // fixed sizes, into memory
	}
	return append(append(file.Bytes(), make([]byte, headerSize-file.Len())...), body...)
}

func (p Program) importTable(address uint32) []byte {
	table := make([]byte, 20*(len(p.Imports)+1))
	place := func(b []byte) uint32 {
		at := address + uint32(len(table))
		table = append(append(table, b...), make([]byte, 8-len(b)%8)...)
		return at
	}
	for i, library := range p.Imports {
		var thunks []byte
		for _, function := range library[1:] {
			var thunk uint64
			if ordinal, err := strconv.Atoi(strings.TrimPrefix(function, "#")); err == nil {
				thunk = 1<<63 | uint64(ordinal)
			} else {
				thunk = uint64(place([]byte("\x00\x00" + function)))
			}
			if p.X86 {
				thunks = le.AppendUint32(thunks, uint32(thunk)|uint32(thunk>>32))
			} else {
				thunks = le.AppendUint64(thunks, thunk)
			}
		}
		words := [5]uint32{3: place([]byte(library[0])), 4: place(thunks)}
		if !p.Packed {
			words[0] = place(thunks)
		}
		for j, word := range words {
			le.PutUint32(table[20*i+4*j:], word)
		}
	}
	return table
}

// Wide returns text as a program holds it in UTF-16, between terminators.
func Wide(text string) []byte { return wide("\x00" + text + "\x00") }

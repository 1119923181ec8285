// Package executable reads the headers, imports and signatures of PE and ELF files. It takes every file for
// malware that was built to break it.
package executable

import (
	"bytes"
	"cmp"
	"debug/pe"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// debug/pe gives the headers' layouts and no more. Its reader refuses files
// that Windows runs, and drops imports by ordinal, delayed imports, and those
// of packers, which keep no lookup table.

var le = binary.LittleEndian

// PE is a Windows program, which it reads by the addresses that it has when loaded.
type PE struct {
	Header pe.FileHeader
	// Optional is widened from 32 bits if need be. Directories past the count that it gives are zero.
	Optional   pe.OptionalHeader64
	BaseOfData uint32
	Sections   []pe.SectionHeader32
	// WordSize is 4 or 8.
	WordSize int

	file       io.ReaderAt
	optionalAt int64
	// The last block read: import tables are thousands of tiny reads.
	block   []byte
	blockAt int64
}

// OpenPE reads the headers of a file that has a PE signature. If only the section table is cut short, it returns
// the sections before the cut along with the error.
func OpenPE(file io.ReaderAt) (*PE, error) {
	p := &PE{file: file, WordSize: 8}
	var start uint32
	var magic uint16
	if err := p.read(0x3c, &start); err != nil {
		return nil, err
	}
	p.optionalAt = int64(start) + 24
	if err := cmp.Or(p.read(int64(start)+4, &p.Header), p.read(p.optionalAt, &magic)); err != nil {
		return nil, err
	}
	var err error
	switch magic {
	case 0x20b:
		err = p.read(p.optionalAt, &p.Optional)
	case 0x10b:
		err = p.readOptional32()
	default:
		err = fmt.Errorf("unknown optional header %#x", magic)
	}
	if err != nil {
		return nil, err
	}
	clear(p.Optional.DataDirectory[min(p.Optional.NumberOfRvaAndSizes, 16):])
	return p, p.readSections()
}

func (p *PE) read(offset int64, into any) error {
	return binary.Read(io.NewSectionReader(p.file, offset, 1<<30), le, into)
}

func (p *PE) readOptional32() error {
	var o pe.OptionalHeader32
	err := p.read(p.optionalAt, &o)
	p.WordSize, p.BaseOfData = 4, o.BaseOfData
	p.Optional = pe.OptionalHeader64{
		Magic: o.Magic, MajorLinkerVersion: o.MajorLinkerVersion, MinorLinkerVersion: o.MinorLinkerVersion,
		SizeOfCode: o.SizeOfCode, SizeOfInitializedData: o.SizeOfInitializedData,
		SizeOfUninitializedData: o.SizeOfUninitializedData, AddressOfEntryPoint: o.AddressOfEntryPoint,
		BaseOfCode: o.BaseOfCode, ImageBase: uint64(o.ImageBase),
		SectionAlignment: o.SectionAlignment, FileAlignment: o.FileAlignment,
		MajorOperatingSystemVersion: o.MajorOperatingSystemVersion,
		MinorOperatingSystemVersion: o.MinorOperatingSystemVersion,
		MajorImageVersion:           o.MajorImageVersion, MinorImageVersion: o.MinorImageVersion,
		MajorSubsystemVersion: o.MajorSubsystemVersion, MinorSubsystemVersion: o.MinorSubsystemVersion,
		Win32VersionValue: o.Win32VersionValue, SizeOfImage: o.SizeOfImage, SizeOfHeaders: o.SizeOfHeaders,
		CheckSum: o.CheckSum, Subsystem: o.Subsystem, DllCharacteristics: o.DllCharacteristics,
		SizeOfStackReserve: uint64(o.SizeOfStackReserve), SizeOfStackCommit: uint64(o.SizeOfStackCommit),
		SizeOfHeapReserve: uint64(o.SizeOfHeapReserve), SizeOfHeapCommit: uint64(o.SizeOfHeapCommit),
		LoaderFlags: o.LoaderFlags, NumberOfRvaAndSizes: o.NumberOfRvaAndSizes, DataDirectory: o.DataDirectory,
	}
	return err
}

func (p *PE) readSections() error {
	const headerSize = 40
	table := make([]byte, headerSize*int(p.Header.NumberOfSections))
	n, err := io.ReadFull(io.NewSectionReader(p.file, p.optionalAt+int64(p.Header.SizeOfOptionalHeader), 1<<30), table)
	p.Sections = make([]pe.SectionHeader32, n/headerSize)
	_, _ = binary.Decode(table, le, p.Sections) // the table holds that many
	return err
}

// SectionName returns the name in a section's header.
func SectionName(s *pe.SectionHeader32) string { return string(bytes.TrimRight(s.Name[:], "\x00")) }

// SectionOffset returns where the loader takes a section's bytes from. It rounds down, which packers rely on.
func (p *PE) SectionOffset(s *pe.SectionHeader32) int64 {
	if p.Optional.FileAlignment >= 512 {
		return int64(s.PointerToRawData) &^ 511
	}
	return int64(s.PointerToRawData)
}

// Locate returns the offset in the file of an address, and how many bytes from there on are loaded from the file.
func (p *PE) Locate(address uint64) (offset, stored int64, err error) {
	for i := range p.Sections {
		s := &p.Sections[i]
		start := uint64(s.VirtualAddress)
		if address >= start && address-start < uint64(max(s.VirtualSize, s.SizeOfRawData)) {
			within := int64(address - start)
			return p.SectionOffset(s) + within, int64(s.SizeOfRawData) - within, nil
		}
	}
	const page = 0x1000
	if address >= page {
		return 0, 0, fmt.Errorf("the table points to %#x, outside every section", address)
	}
	return int64(address), page, nil // the headers are loaded as they are
}

// At gives n bytes at an address, with zeros where the file has none. N is at most 4096.
func (p *PE) At(address uint64, n int) ([]byte, error) {
	offset, stored, err := p.Locate(address)
	if err != nil {
		return nil, err
	}
	out := make([]byte, n)
	stored = min(stored, int64(n))
	if stored <= 0 {
		return out, nil
	}
	const blockSize = 16 << 10
	if p.block == nil || offset < p.blockAt || offset+stored > p.blockAt+blockSize {
		p.block, p.blockAt = make([]byte, blockSize), max(offset-blockSize/2, 0)
		read, err := p.file.ReadAt(p.block, p.blockAt)
		p.block = p.block[:read]
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
	}
	if offset-p.blockAt >= int64(len(p.block)) {
		return nil, io.ErrUnexpectedEOF
	}
	copy(out[:stored], p.block[offset-p.blockAt:])
	return out, nil
}

// Text returns the text at an address, up to a NUL or 1024 bytes.
func (p *PE) Text(address uint64) (string, error) {
	b, err := p.At(address, 1024)
	b, _, _ = bytes.Cut(b, []byte{0})
	return string(b), err
}

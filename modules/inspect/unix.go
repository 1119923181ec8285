package main

import (
	"bytes"
	"cmp"
	"debug/elf"
	"debug/macho"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"cordon/modules/internal/executable"
)

func parseELF(p *program, file io.ReaderAt, size int64) (err error) {
	defer executable.RecoverAs(&err)
	f, err := executable.OpenELF(file)
	if err != nil {
		return err
	}
	hasSegment := func(t elf.ProgType) bool {
		return slices.ContainsFunc(f.Progs, func(s *elf.Prog) bool { return s.Type == t })
	}
	what := map[elf.Type]string{elf.ET_REL: "object file", elf.ET_CORE: "core dump"}[f.Type]
	if f.Type == elf.ET_DYN && !hasSegment(elf.PT_INTERP) {
		what = "library or static program"
	}
	p.description = fmt.Sprintf("Unix %s (ELF, %s)", cmp.Or(what, "program"), strings.TrimPrefix(f.Machine.String(), "EM_"))
	p.entry = f.Entry
	for _, s := range f.Sections {
		stored := s.FileSize
		if s.Type == elf.SHT_NOBITS {
			stored = 0
		}
		if s.Type != elf.SHT_NULL {
			p.addSection(s.Name, s.Offset, stored, s.Addr, s.Size, s.Flags&elf.SHF_WRITE != 0, s.Flags&elf.SHF_EXECINSTR != 0)
		}
	}
	if len(p.sections) == 0 {
		for i, s := range f.Progs {
			if s.Type == elf.PT_LOAD {
				p.addSection(fmt.Sprintf("segment %d", i), s.Off, s.Filesz, s.Vaddr, s.Memsz, s.Flags&elf.PF_W != 0, s.Flags&elf.PF_X != 0)
			}
		}
		if f.Type != elf.ET_CORE {
			p.oddities = append(p.oddities, "packing: the section table is missing or spoilt")
		}
	}
	p.noteUPX(file, size)

	if f.SectionByType(elf.SHT_DYNSYM) == nil {
		if hasSegment(elf.PT_DYNAMIC) {
			return errors.New("it is linked dynamically but has no symbol section; try view=strings")
		}
		return nil
	}
	if p.libraries, err = f.ImportedLibraries(); err != nil {
		return err
	}
	symbols, err := f.DynamicSymbols()
	for _, s := range symbols {
		if s.Section == elf.SHN_UNDEF && s.Name != "" {
			p.imports = append(p.imports, symbol{s.Library, s.Name})
		}
	}
	return err
}

func (p *program) addSection(name string, offset, size, address, inMemory uint64, writable, runs bool) {
	const most = 1 << 60 // so that sums stay positive
	p.sections = append(p.sections, section{
		name: name, offset: int64(min(offset, most)), size: int64(min(size, most)), address: address, inMemory: inMemory, writable: writable, runs: runs,
	})
}

// noteUPX looks for the mark that UPX leaves near the start and at the end.
func (p *program) noteUPX(file io.ReaderAt, size int64) {
	b := make([]byte, 1024)
	for _, offset := range []int64{0, max(size-64, 0)} {
		if n, _ := file.ReadAt(b, offset); bytes.Contains(b[:n], []byte("UPX!")) {
			p.oddities = append(p.oddities, "packing: it has UPX's mark")
			return
		}
	}
}

func parseMachO(p *program, file io.ReaderAt, size int64) (err error) {
	defer executable.RecoverAs(&err)
	var f *macho.File
	var base uint64
	switch fat, err := macho.NewFatFile(file); {
	case errors.Is(err, macho.ErrNotFat):
		if f, err = macho.NewFile(file); err != nil {
			return err
		}
	case err != nil:
		return err
	default:
		f, base = fat.Arches[0].File, uint64(fat.Arches[0].Offset)
		for _, other := range fat.Arches[1:min(len(fat.Arches), 8)] {
			p.unchecked = append(p.unchecked, "the "+cpuName(other.Cpu)+" part of this universal binary was not read")
		}
	}
	what := map[macho.Type]string{macho.TypeObj: "object file", macho.TypeDylib: "library", macho.TypeBundle: "plug-in"}[f.Type]
	p.description = fmt.Sprintf("Apple %s (Mach-O, %s)", cmp.Or(what, "program"), cpuName(f.Cpu))

	const write, instructions = 2, 0x80000400
	writable := map[string]bool{}
	for _, load := range f.Loads {
		if s, ok := load.(*macho.Segment); ok {
			writable[s.Name] = s.Prot&write != 0
		}
	}
	for _, s := range f.Sections {
		stored := s.Size
		if s.Offset == 0 { // filled with zeros
			stored = 0
		}
		p.addSection(s.Seg+","+s.Name, base+uint64(s.Offset), stored, s.Addr, s.Size, writable[s.Seg], s.Flags&instructions != 0)
	}
	p.noteUPX(file, size)

	// debug/macho lists only the plain sort of library, but symbols count them all.
	for _, load := range f.Loads {
		raw := load.Raw()
		if slices.Contains([]uint32{0xc, 0x20, 0x80000018, 0x8000001f, 0x80000023}, f.ByteOrder.Uint32(raw)) {
			name, _, _ := bytes.Cut(raw[f.ByteOrder.Uint32(raw[8:]):], []byte{0})
			p.libraries = append(p.libraries, string(name))
		}
	}
	if f.Symtab == nil {
		if len(p.libraries) > 0 {
			return errors.New("it is linked dynamically but has no symbol table; try view=strings")
		}
		return nil
	}
	const external, undefinedMask = 1, 0xef
	for _, s := range f.Symtab.Syms {
		if s.Type&undefinedMask == external && s.Value == 0 {
			imported := symbol{name: s.Name}
			if ordinal := int(s.Desc >> 8); ordinal >= 1 && ordinal <= len(p.libraries) {
				imported.library = p.libraries[ordinal-1]
			}
			p.imports = append(p.imports, imported)
		}
	}
	return nil
}

func cpuName(cpu macho.Cpu) string { return strings.TrimPrefix(cpu.String(), "Cpu") }

package main

import (
	"cmp"
	"debug/pe"
	"encoding/binary"
	"fmt"
	"io"
	"time"

	"cordon/modules/internal/executable"
)

var le = binary.LittleEndian

var machines = map[uint16]string{
	pe.IMAGE_FILE_MACHINE_I386: "x86", pe.IMAGE_FILE_MACHINE_AMD64: "x86-64", pe.IMAGE_FILE_MACHINE_ARM64: "ARM64", pe.IMAGE_FILE_MACHINE_ARMNT: "ARM",
}

var subsystems = map[uint16]string{1: "driver or native program", 2: "GUI program", 3: "console program", 10: "EFI program"}

func parsePE(p *program, file io.ReaderAt, size int64) error {
	image, err := executable.OpenPE(file)
	if err != nil {
		return err
	}
	header, optional := image.Header, image.Optional
	p.entry = uint64(optional.AddressOfEntryPoint)
	p.managed = optional.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR].VirtualAddress != 0
	p.description = describePE(header, optional.Subsystem, p.managed)
	if header.TimeDateStamp != 0 {
		p.compiled = time.Unix(int64(header.TimeDateStamp), 0)
	}
	var end int64
	for _, h := range image.Sections {
		p.sections = append(p.sections, section{
			name: executable.SectionName(&h), offset: image.SectionOffset(&h), size: int64(h.SizeOfRawData),
			address: uint64(h.VirtualAddress), inMemory: uint64(h.VirtualSize),
			writable: h.Characteristics&pe.IMAGE_SCN_MEM_WRITE != 0,
			runs:     h.Characteristics&pe.IMAGE_SCN_MEM_EXECUTE != 0,
		})
		end = max(end, int64(h.PointerToRawData)+int64(h.SizeOfRawData))
	}
	p.certificates = new(image.Certificates())
	// Up to seven bytes align a signature. A symbol table lies here too.
	if extra := size - end - p.certificates.Size; extra >= 8 && end > 0 && header.PointerToSymbolTable == 0 {
		p.oddities = append(p.oddities, fmt.Sprintf("%d bytes are appended after the last section, from byte %d", extra, end))
	}

	libraries, err := image.Imports()
	for _, library := range libraries {
		p.libraries = append(p.libraries, library.Name)
		for _, function := range library.Functions {
			if function.ByOrdinal {
				function.Name = fmt.Sprintf("#%d", function.Ordinal)
			}
			p.imports = append(p.imports, symbol{library.Name, function.Name})
		}
	}
	return err
}

func describePE(header pe.FileHeader, subsystem uint16, managed bool) string {
	what := cmp.Or(subsystems[subsystem], "program")
	if header.Characteristics&pe.IMAGE_FILE_DLL != 0 {
		what = "library"
	}
	if managed {
		what = ".NET " + what
	}
	return fmt.Sprintf("Windows %s (PE, %s)", what, cmp.Or(machines[header.Machine], fmt.Sprintf("machine %#x", header.Machine)))
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"cordon/modules/internal/executable"
	"cordon/modules/sdk"
)

// program is what PE, ELF and Mach-O have in common.
type program struct {
	description string
	compiled    time.Time
	sections    []section
	entry       uint64 // an address, or 0
	libraries   []string
	imports     []symbol
	importsRead bool
	// managed is set for .NET, where one import is the norm.
	managed bool
	// certificates is set for a PE, signed or not.
	certificates *executable.CertificateTable
	// oddities are signs that only the parser can see.
	oddities  []string
	unchecked []string
}

type section struct {
	name              string
	offset, size      int64 // in the file
	address, inMemory uint64
	writable, runs    bool
	entropy           *float64 // nil if it could not be measured
}

func (s section) access() string {
	access := []byte("r--")
	if s.writable {
		access[1] = 'w'
	}
	if s.runs {
		access[2] = 'x'
	}
	return string(access)
}

type symbol struct{ library, name string }

// examine parses a file of a kind, or returns nil if that is no kind of program.
// A malformed program gives what could be read, and says what could not.
func examine(k kind, file io.ReaderAt, size int64) *program {
	if k.parse == nil {
		return nil
	}
	p := new(program)
	if err := k.parse(p, file, size); err != nil {
		what := "imports"
		if p.description == "" {
			what = "sections and imports"
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = errors.New("the file is cut short or malformed")
		}
		p.unchecked = append(p.unchecked, what+": "+sdk.Clip(err.Error(), 200))
	} else {
		p.importsRead = true
	}
	for i := range p.sections {
		p.sections[i].name = sdk.Clip(p.sections[i].name, 40)
	}
	return p
}

func (p *program) measure(file io.ReaderAt) {
	for i := range p.sections {
		s := &p.sections[i]
		bits, err := entropy(file, s.offset, s.size)
		if err != nil {
			p.unchecked = append(p.unchecked, fmt.Sprintf("entropy from section %s on: %v", s.name, err))
			return
		}
		s.entropy = &bits
	}
}

// packers maps the start of a section's name to the tool that writes it.
var packers = [][2]string{
	{"upx", "UPX"}, {".upx", "UPX"}, {".aspack", "ASPack"}, {".mpress", "MPRESS"}, {".themida", "Themida"}, {".winlice", "WinLicense"},
	{".vmp", "VMProtect"}, {".petite", "Petite"}, {".nsp", "NsPack"}, {"pec2", "PECompact"}, {".enigma", "Enigma"},
}

// Machine code measures about 6 to 6.8 bits a byte, and compressed data over 7.5.
const packedEntropy = 7.2

// signs lists what is unusual. None of it proves malice: installers and copy
// protection pack too.
func (p *program) signs(fileSize int64) []string {
	signs := slices.Clone(p.oddities)
	// Each sort of sign is given once, with the sections that show it.
	add := func(sign string, shows func(section) bool) {
		var names []string
		for _, s := range p.sections {
			if shows(s) {
				names = append(names, cmp.Or(s.name, "(unnamed)"))
			}
		}
		if names != nil {
			signs = append(signs, sign+": "+sdk.Clip(strings.Join(names, ", "), 80))
		}
	}
	for _, packer := range packers {
		add("packing: section named as by "+packer[1], func(s section) bool { return strings.HasPrefix(strings.ToLower(s.name), packer[0]) })
	}
	dense := func(s section) bool { return s.entropy != nil && *s.entropy > packedEntropy }
	add("packing: code as random as compressed or encrypted data", func(s section) bool { return s.runs && dense(s) })
	add("packing: code that can be written to", func(s section) bool { return s.runs && s.writable })
	add("packing: code that is empty on disk and filled when run", func(s section) bool { return s.runs && s.size == 0 && s.inMemory > 0 })
	add("most of the file is compressed or encrypted data", func(s section) bool { return !s.runs && dense(s) && s.size > fileSize/2 })
	add("the file ends before these sections do", func(s section) bool { return s.size > 0 && s.size > fileSize-s.offset })

	holdsEntry := func(s section) bool {
		return s.runs && p.entry >= s.address && p.entry-s.address < max(s.inMemory, uint64(s.size))
	}
	if p.entry != 0 && len(p.sections) > 0 && !slices.ContainsFunc(p.sections, holdsEntry) {
		signs = append(signs, "packing: it starts outside its code sections")
	}
	loads := slices.ContainsFunc(p.imports, func(s symbol) bool { return s.name == "GetProcAddress" })
	if p.importsRead && !p.managed && loads && len(p.imports) < 16 {
		signs = append(signs, "packing: only "+sdk.Count(len(p.imports), "import")+", with GetProcAddress to find the rest when run")
	}
	return signs
}

// abilities lists imports that few programs need.
var abilities = map[string]string{
	"inject code":       "VirtualAllocEx WriteProcessMemory CreateRemoteThread NtCreateThreadEx QueueUserAPC NtUnmapViewOfSection ptrace process_vm_writev task_for_pid",
	"run from memory":   "memfd_create fexecve NSCreateObjectFileImageFromMemory",
	"watch keys":        "SetWindowsHookEx GetAsyncKeyState CGEventTapCreate",
	"download":          "URLDownloadToFile InternetOpenUrl InternetReadFile HttpSendRequest WinHttpSendRequest",
	"install a service": "CreateService",
	"read credentials":  "MiniDumpWriteDump CredEnumerate CryptUnprotectData LsaRetrievePrivateData SamIConnect",
}

func notable(imports []symbol) map[string][]string {
	found := map[string][]string{}
	for ability, functions := range abilities {
		for function := range strings.FieldsSeq(functions) {
			if slices.ContainsFunc(imports, func(s symbol) bool {
				variant, ok := strings.CutPrefix(strings.TrimPrefix(s.name, "_"), function)
				return ok && (variant == "" || variant == "A" || variant == "W")
			}) {
				found[ability] = append(found[ability], function)
			}
		}
	}
	return found
}

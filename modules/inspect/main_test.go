package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/executable"
	"cordon/modules/internal/tabletest"
	"cordon/modules/sdk"
	"cordon/scripts/specimen"
)

type summaryResult struct {
	summary
	tabletest.Table
}

type listingResult struct {
	listing
	tabletest.Table
}

func summariser(t *testing.T, name string, content []byte) tabletest.Tool[summaryResult] {
	return tabletest.New[summaryResult](t, "inspect_file", map[string]string{name: string(content)})
}

func summaryOf(t *testing.T, name string, content []byte) summaryResult {
	return summariser(t, name, content).Ask("path=" + name)
}

func lister(t *testing.T, content []byte) tabletest.Tool[listingResult] {
	return tabletest.New[listingResult](t, "inspect_file", map[string]string{"a": string(content)})
}

const catalogues = "Windows signs its own files in catalogues, which were not read"

var cells = tabletest.Rows

var (
	plain = specimen.Program{
		Sections: []specimen.Section{{Name: ".text", Access: "rx", Data: bytes.Repeat([]byte("abcd"), 1024)}},
		Imports:  [][]string{{"KERNEL32.dll", "ExitProcess", "WriteProcessMemory"}, {"WS2_32.dll", "#3"}},
	}
	packed = specimen.Program{
		X86: true, Packed: true, Imports: [][]string{{"KERNEL32.dll", "LoadLibraryA", "GetProcAddress", "#7"}},
		Sections: []specimen.Section{{Name: "UPX0", Access: "rwx"}, {Name: "UPX1", Access: "rwx", Data: specimen.Noise(8192)}},
	}
)

func TestTypeAgainstExtension(t *testing.T) {
	program := string(specimen.PE(plain))
	for _, c := range [][4]string{
		{"a.EXE", program, "Windows GUI program", "matches"}, {"a.pdf", program, "Windows", "does not match"},
		{"a.dat", program, "Windows", "does not match"}, {"a", program, "Windows", "none"},
		{"a.docx", "PK\x03\x04", "ZIP", "matches"}, {"a.txt", "PK\x03\x04", "ZIP", "does not match"}, {"a.crx3", "PK\x03\x04", "ZIP", "cannot tell"},
		{"a.jpg", "<?php", "text", "does not match"}, {"a.go", "MZ is text", "text", "cannot tell"}, {"a.log", "\xff\xfea\x00", "text", "matches"},
		{"a.class", "\xca\xfe\xba\xbe\x00\x00\x00\x41", "Java", "matches"}, {"a.pdf", "", "empty", "cannot tell"},
		{"a.iso", strings.Repeat("\x00", 0x8001) + "CD001\x01", "disc image", "matches"},
	} {
		s := summaryOf(t, c[0], []byte(c[1]))
		assert.True(t, strings.HasPrefix(s.Type, c[2]), "%s is %s", c[0], s.Type)
		assert.Equal(t, c[3], s.Extension, c[0])
		assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256([]byte(c[1]))), s.SHA256)
	}
	assert.Contains(t, summaryOf(t, "a.pdf   .exe", []byte(program)).Signs[0], "double extension")
	assert.Contains(t, summaryOf(t, "a\u202efdp.exe", []byte(program)).Signs[0], "right-to-left")
}

func TestPE(t *testing.T) {
	s := summaryOf(t, "a.exe", specimen.PE(plain))
	assert.Empty(t, s.Signs)
	assert.Equal(t, ".text|4096|r-x|2", cells(s.Table, "name", "bytes", "access", "entropy")[0])
	assert.Equal(t, &imports{3, "KERNEL32.dll, WS2_32.dll", map[string][]string{"inject code": {"WriteProcessMemory"}}}, s.Imports)
	assert.Contains(t, s.Signature.Status, "none in the file")
	assert.Equal(t, []string{"KERNEL32.dll|ExitProcess", "WS2_32.dll|#3"},
		cells(lister(t, specimen.PE(plain)).Ask("path=a", "view=imports", "filter=exit|ws2").Table,
			"library", "function"))

	assert.Equal(t, []string{
		"100 bytes are appended after the last section, from byte 9728",
		"packing: section named as by UPX: UPX0, UPX1",
		"packing: code as random as compressed or encrypted data: UPX1",
		"packing: code that can be written to: UPX0, UPX1",
		"packing: code that is empty on disk and filled when run: UPX0",
		"packing: only 3 imports, with GetProcAddress to find the rest when run",
	}, summaryOf(t, "a.exe", append(specimen.PE(packed), make([]byte, 100)...)).Signs)
}

func TestAMalformedProgramSaysWhatWasNotChecked(t *testing.T) {
	s := summaryOf(t, "a.exe", specimen.PE(plain)[:2000])
	assert.Nil(t, s.Imports)
	assert.Equal(t, []string{"imports: the file is cut short or malformed", catalogues}, s.NotChecked)
	assert.Equal(t, []string{"the file ends before these sections do: .text, .idata"}, s.Signs)
	assert.Equal(t, s.NotChecked[:1], lister(t, specimen.PE(plain)[:2000]).Ask("path=a", "view=imports").NotChecked)
	assert.Contains(t, summaryOf(t, "a", []byte("\x7fELF")).NotChecked[0], "sections and imports")
	lister(t, []byte("text")).Refuses("try view=strings", "path=a", "view=imports")

	ordinals := slices.Repeat([]string{"#1"}, executable.MaxImports+1)
	endless := specimen.Program{Imports: [][]string{append([]string{"a.dll"}, ordinals...)}}
	s = summaryOf(t, "a.exe", specimen.PE(endless))
	assert.Equal(t, []string{"imports: it has over 50000", catalogues}, s.NotChecked)
}

// build has the Go linker make a real program. It needs no package but the runtime.
func build(t *testing.T, system string) []byte {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a.go"), []byte("package main\nfunc main() {}\n"), 0o600))
	cmd := exec.Command("go", "build", "-ldflags=-w", "-o", "a", "a.go")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOOS="+system, "GOARCH=amd64", "CGO_ENABLED=0")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, string(out))
	program, err := os.ReadFile(filepath.Join(dir, "a"))
	require.NoError(t, err)
	return program
}

func TestELF(t *testing.T) {
	program := build(t, "linux")
	s := summaryOf(t, "a", program)
	assert.Equal(t, "Unix program (ELF, X86_64)", s.Type)
	assert.Empty(t, s.Signs)
	assert.Contains(t, cells(s.Table, "name", "access"), ".text|r-x")

	copy(program[40:], "spoilt")
	s = summaryOf(t, "a", append(program, "UPX!"...))
	assert.Equal(t, []string{"packing: the section table is missing or spoilt", "packing: it has UPX's mark"}, s.Signs)
	assert.Contains(t, cells(s.Table, "access"), "r-x")
}

func TestMachO(t *testing.T) {
	program := build(t, "darwin")
	s := summaryOf(t, "a", program)
	assert.Equal(t, "Apple program (Mach-O, Amd64)", s.Type)
	assert.Empty(t, s.Signs)
	assert.Contains(t, cells(s.Table, "name", "access"), "__TEXT,__text|r-x")
	assert.Equal(t, []string{"_pthread_create"},
		cells(lister(t, program).Ask("path=a", "view=imports", "filter=pthread_create").Table, "function"))

	universal := make([]byte, 4096)
	copy(universal, "\xca\xfe\xba\xbe\x00\x00\x00\x01\x01\x00\x00\x07\x00\x00\x00\x03\x00\x00\x10\x00\x7f\x00\x00\x00")
	assert.Equal(t, s.Rows, summaryOf(t, "a", append(universal, program...)).Rows)
}

func TestStrings(t *testing.T) {
	var content []byte
	for i := range 500 {
		content = fmt.Appendf(content, "string %d\x00", i)
	}
	x := lister(t, slices.Concat(content, make([]byte, 1<<20), specimen.Wide("http://a.example")))
	assert.Equal(t, []string{"ascii|string 499", "utf16|http://a.example"},
		cells(x.Ask("path=a", "view=strings", "filter=HTTP|499").Table, "encoding", "text"))
	assert.Contains(t, x.Ask("path=a", "view=strings", "filter=http.*example").Note, "not a regular expression")
	first := x.Ask("path=a", "view=strings")
	assert.Equal(t, 501, first.Total)
	assert.Equal(t, fmt.Sprint("string ", len(first.Rows)), x.Ask("path=a", "view=strings", "offset="+strconv.Itoa(first.NextOffset)).Rows[0][2])

	x.Time = 0
	r := x.Ask("path=a", "view=strings", "filter=http")
	require.Empty(t, r.Rows)
	assert.Contains(t, r.Gaps(), "INCOMPLETE: time ran out")
	stale := r.Resume
	for r.Resume != "" {
		r = x.Ask("path=a", "view=strings", "filter=http", "resume="+r.Resume)
	}
	assert.Len(t, r.Rows, 1)

	x.Files["a"] = "another file"
	x.Refuses("has changed since the last part", "path=a", "view=strings", "resume="+stale)
}

func TestAtTheDeadlineAViewGivesWhatItHas(t *testing.T) {
	x := summariser(t, "a.pdf", specimen.PE(plain))
	x.Time = 0
	s := x.Ask("path=a.pdf")
	assert.Equal(t, "does not match", s.Extension)
	assert.Nil(t, s.Entropy)
	assert.Nil(t, s.Sections)
	assert.Regexp(t, "^INCOMPLETE: stopped at the time limit.*entropy: .*sections and imports: time ran out", s.Gaps())
	assert.Regexp(t, "^INCOMPLETE: stopped at the time limit", x.Ask("path=a.pdf", "view=imports").Gaps())
}

func TestSectionsArePaged(t *testing.T) {
	var many specimen.Program
	for i := range 12 {
		section := specimen.Section{Name: fmt.Sprint("s", i), Access: "rx", Data: []byte("a")}
		many.Sections = append(many.Sections, section)
	}
	x := summariser(t, "a.exe", specimen.PE(many))
	whole := x.Ask("path=a.exe")
	require.Len(t, whole.Rows, *whole.Sections)
	x.Limits.ResultBytes = 640
	page := x.Ask("path=a.exe")
	require.NotZero(t, page.NextOffset)
	rows := page.Rows
	for page.NextOffset > 0 {
		page = x.Ask("path=a.exe", "offset="+strconv.Itoa(page.NextOffset))
		rows = append(rows, page.Rows...)
	}
	assert.Equal(t, whole.Rows, rows)
}

func FuzzProgram(f *testing.F) {
	f.Add(specimen.PE(specimen.Program{Imports: plain.Imports}))
	f.Add(specimen.PE(specimen.Program{X86: true, Packed: true, Imports: plain.Imports}))
	f.Add(newSigner(f).sign(specimen.PE(specimen.Program{})))
	f.Add(append([]byte("\x7fELF\x02\x01\x01"+strings.Repeat("\x00", 13)+"\x01"), make([]byte, 200)...))
	f.Add(append([]byte("\xcf\xfa\xed\xfe"), make([]byte, 100)...))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, size := bytes.NewReader(data), int64(len(data))
		k, err := kindOf(file)
		require.NoError(t, err)
		p := examine(k, file, size)
		if p == nil {
			return
		}
		require.True(t, p.importsRead || len(p.unchecked) > 0)
		p.measure(file)
		p.signs(size)
		if p.certificates != nil {
			require.NotEmpty(t, checkSignature(new(sdk.Gaps), file, size, *p.certificates).Status)
		}
	})
}

func TestTheVerdictSaysWhatTheFieldsDo(t *testing.T) {
	assert.Regexp(t, `^Its real type is text.*, and its size is 5 bytes\.$`,
		summaryOf(t, "a.txt", []byte("hello")).Verdict)

	disguised := summaryOf(t, "a.pdf", specimen.PE(packed)).Verdict
	assert.Contains(t, disguised,
		"that type. It looks packed (section named as by UPX: UPX0, UPX1). It has no signature in it.")

	usual := summaryOf(t, "a.exe", specimen.PE(plain)).Verdict
	assert.NotRegexp(t, "packed|does not match", usual)
	assert.Contains(t, usual, "KERNEL32.dll, WS2_32.dll, with functions that can inject code (WriteProcessMemory).")
}

func TestAProgramsSummaryHasTheAddressesInIt(t *testing.T) {
	holding := func(text string) summaryResult {
		return summaryOf(t, "a.exe", append(specimen.PE(plain), "\x00"+text+"\x00"...))
	}
	s := holding("http://evil.com/gate?key=hunter2 198.51.100.7\x00.data.rel.ro")
	assert.Equal(t, []string{"http://evil.com/gate", "198.51.100.7"}, s.Addresses)
	assert.Contains(t, s.Verdict, "It holds these addresses: http://evil.com/gate; 198.51.100.7.")

	many := holding("a.com b.com c.com d.com e.com f.com g.com h.com i.com")
	assert.Len(t, many.Addresses, mostAddresses)
	assert.Contains(t, many.Gaps(), "more addresses than these: call extract_indicators path=a.exe")

	large := holding("evil.com" + strings.Repeat("\x00", maxSearched))
	assert.Empty(t, large.Addresses)
	assert.Contains(t, large.Gaps(), "over 2 MiB: call extract_indicators path=a.exe")
}

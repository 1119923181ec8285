package library

import (
	"crypto/md5"
	_ "embed"
	"encoding/hex"
	"errors"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/internal/executable"
)

type (
	library  = executable.Library
	imported = executable.Import
)

// imports are a PE file's, with a name for each ordinal.
type imports struct {
	standard, delayed []library
	hash              string
}

// The flags that choose between the tables.
const (
	importStandard = 1
	importDelayed  = 2
)

func parseImports(f *File) (*imports, error) {
	m := f.image()
	if m == nil {
		return nil, nil
	}
	libraries, err := m.Imports() // a malformed table is used as far as it goes
	if errors.Is(err, executable.ErrTooManyImports) {
		return nil, errors.New("the file has too many imports")
	}
	all := new(imports)
	for _, l := range libraries {
		l.Functions = slices.DeleteFunc(l.Functions, func(i imported) bool { return !i.ByOrdinal && !isName(i.Name) })
		if !isName(l.Name) || strings.ContainsAny(l.Name, `"*<>?|`) || len(l.Functions) == 0 {
			continue
		}
		nameOrdinals(l)
		if l.Delayed {
			all.delayed = append(all.delayed, l)
		} else {
			all.standard = append(all.standard, l)
		}
	}
	all.hash = importHash(all.standard)
	return all, nil
}

func isName(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}

// These list the exports of two libraries in order, as NAME or ORDINAL:NAME. An import hash uses those names.
var (
	//go:embed ordinals_winsock.txt
	winsockOrdinals string
	//go:embed ordinals_oleaut32.txt
	oleautOrdinals string
)

func nameOrdinals(l library) {
	if !slices.ContainsFunc(l.Functions, func(i imported) bool { return i.ByOrdinal }) {
		return
	}
	var names map[uint16]string
	switch Lower(l.Name) {
	case "ws2_32.dll", "wsock32.dll":
		names = ordinalNames(winsockOrdinals)
	case "oleaut32.dll":
		names = ordinalNames(oleautOrdinals)
	}
	for i := range l.Functions {
		function := &l.Functions[i]
		if name, known := names[function.Ordinal]; known {
			function.Name = name
		} else if function.ByOrdinal {
			function.Name = "ord" + strconv.Itoa(int(function.Ordinal))
		}
	}
}

var parsedOrdinals = map[string]map[uint16]string{}

func ordinalNames(list string) map[uint16]string {
	if names := parsedOrdinals[list]; names != nil {
		return names
	}
	names, ordinal := map[uint16]string{}, 0
	for name := range strings.FieldsSeq(list) {
		ordinal++
		if digits, rest, numbered := strings.Cut(name, ":"); numbered {
			ordinal, _ = strconv.Atoi(digits) // the list is ours
			name = rest
		}
		names[uint16(ordinal)] = name
	}
	parsedOrdinals[list] = names
	return names
}

func importHash(libraries []library) string {
	h, separator := md5.New(), ""
	for _, l := range libraries {
		name := Lower(l.Name)
		dot := strings.LastIndexByte(name, '.')
		if dot >= 0 && slices.Contains([]string{".dll", ".ocx", ".sys"}, name[dot:]) {
			name = name[:dot]
		}
		for _, function := range l.Functions {
			h.Write([]byte(separator + name + "." + Lower(function.Name)))
			separator = ","
		}
	}
	return hex.EncodeToString(h.Sum(nil))
}

// isNamed compares a name with a text, in any case, or with a regular expression.
func (f *File) isNamed(name string, wanted Value) bool {
	if wanted.Kind == Regexp {
		return f.Scan.Matches(wanted, name)
	}
	return equalFold(name, wanted.Text)
}

// find returns the imports that args ask for: a library, and perhaps a function's name or ordinal.
func (all *imports) find(f *File, tables int64, args []Value) (found []*imported) {
	search := func(libraries []library) {
		f.Scan.Spend(int64(len(libraries)))
		for _, l := range libraries {
			if !f.isNamed(l.Name, args[0]) || !f.Scan.Spend(int64(len(l.Functions))) {
				continue
			}
			for i := range l.Functions {
				if len(args) == 1 || f.isImport(&l.Functions[i], args[1]) {
					found = append(found, &l.Functions[i])
				}
			}
		}
	}
	if tables&importStandard != 0 {
		search(all.standard)
	}
	if tables&importDelayed != 0 {
		search(all.delayed)
	}
	return found
}

func (f *File) isImport(function *imported, wanted Value) bool {
	if wanted.Kind == Integer {
		return function.ByOrdinal && int64(function.Ordinal) == wanted.Int
	}
	return f.isNamed(function.Name, wanted)
}

// count is pe.imports, which says whether one function is imported, or else counts them.
func (all *imports) count(f *File, tables int64, args []Value) Value {
	found := all.find(f, tables, args)
	if len(args) == 2 && args[1].Kind != Regexp {
		return Bool(len(found) > 0)
	}
	return Int(len(found))
}

func init() {
	table := fields[imports]{prefix: "pe.", find: func(f *File, _ []Value) *imports {
		return f.pe.imports.get(f, parseImports)
	}}
	table.text("imphash()", func(all *imports) Value { return String(all.hash) })
	for _, kinds := range []string{"s", "ss", "si", "rr"} {
		table.define("imports("+kinds+")", Integer, ReadsTables, func(f *File, all *imports, args []Value) Value {
			return all.count(f, importStandard, args)
		})
		table.define("imports(i"+kinds+")", Integer, ReadsTables, func(f *File, all *imports, args []Value) Value {
			return all.count(f, args[0].Int, args[1:])
		})
	}
	defineImportTable(table, "", importStandard, func(all *imports) []library { return all.standard })
	defineImportTable(table, "delayed_", importDelayed, func(all *imports) []library { return all.delayed })
}

func defineImportTable(table fields[imports], prefix string, flag int64, of func(*imports) []library) {
	table.define("number_of_"+prefix+"imported_functions", Integer, ReadsTables,
		func(f *File, all *imports, _ []Value) Value {
			n := 0
			for _, l := range of(all) {
				n += len(l.Functions)
			}
			f.Scan.Spend(int64(len(of(all))))
			return Int(n)
		})
	for _, name := range []string{"import_rva(ss)", "import_rva(si)"} {
		table.define(prefix+name, Integer, ReadsTables, func(f *File, all *imports, args []Value) Value {
			if found := all.find(f, flag, args); len(found) > 0 {
				return Int(found[0].Address)
			}
			return Value{}
		})
	}
	libraries := array(table, prefix+"import_details", "number_of_"+prefix+"imports", of)
	libraries.text("library_name", func(l *library) Value { return String(l.Name) })
	functions := array(libraries, "functions", "number_of_functions",
		func(l *library) []imported { return l.Functions })
	functions.text("name", func(i *imported) Value { return String(i.Name) })
	functions.integer("rva", func(i *imported) Value { return Int(i.Address) })
	functions.integer("ordinal", func(i *imported) Value {
		if !i.ByOrdinal {
			return Value{}
		}
		return Int(i.Ordinal)
	})
}

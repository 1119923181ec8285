package executable

import (
	"cmp"
	"debug/pe"
	"fmt"
)

// Tables can point at one another without end. The largest real programs have
// a few thousand imports and a few dozen sections.
const (
	MaxImports  = 50_000
	MaxSections = 1024
)

// ErrTooManySections and ErrTooManyImports say that a table was left unread, and not that it is malformed.
var (
	ErrTooManySections = fmt.Errorf("it has over %d sections", MaxSections)
	ErrTooManyImports  = fmt.Errorf("it has over %d", MaxImports)
)

// A Library is one entry of an import table.
type Library struct {
	Name      string
	Delayed   bool
	Functions []Import
}

// An Import is a function, by name or by ordinal.
type Import struct {
	Name      string
	Ordinal   uint16
	ByOrdinal bool
	// Address is where the loader writes the function's address.
	Address uint64
}

// Imports reads the import table, and then the delayed one. It passes over an entry that is malformed, so that
// one cannot hide the others, and returns what it could read along with the first error.
func (p *PE) Imports() ([]Library, error) {
	if len(p.Sections) > MaxSections {
		return nil, ErrTooManySections
	}
	r := importReader{PE: p}
	r.readTable(p.Optional.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress, false)
	r.readTable(p.Optional.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT].VirtualAddress, true)
	if r.entries >= MaxImports {
		return r.libraries, ErrTooManyImports
	}
	return r.libraries, r.err
}

type importReader struct {
	*PE
	libraries []Library
	// entries counts the libraries and functions, well formed or not.
	entries int
	err     error
}

// failed notes an error, and reports whether there is one.
func (r *importReader) failed(err error) bool {
	r.err = cmp.Or(r.err, err)
	return err != nil
}

func (r *importReader) readTable(table uint32, delayed bool) {
	descriptorSize := 20
	if delayed {
		descriptorSize = 32
	}
	for at := uint64(table); table != 0 && r.entries < MaxImports; at += uint64(descriptorSize) {
		d, err := r.At(at, descriptorSize)
		if r.failed(err) {
			return
		}
		word := func(i int) uint64 { return uint64(le.Uint32(d[4*i:])) }
		name, thunks, slots, base := word(3), word(0), word(4), uint64(0)
		if delayed {
			name, thunks, slots = word(1), word(4), word(3)
			if word(0)&1 == 0 && name > r.Optional.ImageBase {
				base = r.Optional.ImageBase // early linkers wrote whole addresses
			}
		} else if _, _, err := r.Locate(thunks); err != nil || thunks == 0 {
			thunks = slots // which hold the same, until the program is loaded
		}
		if name == 0 || thunks == 0 {
			return
		}
		r.entries++
		if library, err := r.Text(name - base); !r.failed(err) {
			r.libraries = append(r.libraries, Library{library, delayed, r.readThunks(thunks-base, slots-base, base)})
		}
	}
}

func (r *importReader) readThunks(thunks, slots, base uint64) (functions []Import) {
	for at := uint64(0); r.entries < MaxImports; at += uint64(r.WordSize) {
		b, err := r.At(thunks+at, r.WordSize)
		if r.failed(err) {
			break
		}
		thunk := le.Uint64(append(b, 0, 0, 0, 0))
		if thunk == 0 {
			break
		}
		r.entries++
		function := Import{ByOrdinal: b[r.WordSize-1]&0x80 != 0, Address: slots + at}
		if function.ByOrdinal {
			function.Ordinal = uint16(thunk)
		} else {
			function.Name, err = r.Text(thunk - base + 2)
		}
		if !r.failed(err) {
			functions = append(functions, function)
		}
	}
	return functions
}

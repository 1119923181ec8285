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

// Imports reads the import table, and then the delayed one. With an error, it returns what it could read.
func (p *PE) Imports() ([]Library, error) {
	if len(p.Sections) > MaxSections {
		return nil, ErrTooManySections
	}
	r := importReader{PE: p}
	err := cmp.Or(
		r.readTable(p.Optional.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress, false),
		r.readTable(p.Optional.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT].VirtualAddress, true))
	return r.libraries, err
}

type importReader struct {
	*PE
	libraries []Library
	functions int
}

func (r *importReader) readTable(table uint32, delayed bool) error {
	descriptorSize := 20
	if delayed {
		descriptorSize = 32
	}
	for at := uint64(table); table != 0; at += uint64(descriptorSize) {
		d, err := r.At(at, descriptorSize)
		if err != nil {
			return err
		}
		word := func(i int) uint64 { return uint64(le.Uint32(d[4*i:])) }
		name, thunks, slots, base := word(3), cmp.Or(word(0), word(4)), word(4), uint64(0)
		if delayed {
			name, thunks, slots = word(1), word(4), word(3)
			if word(0)&1 == 0 && name > r.Optional.ImageBase {
				base = r.Optional.ImageBase // early linkers wrote whole addresses
			}
		}
		if name == 0 || thunks == 0 {
			break
		}
		library, err := r.Text(name - base)
		if err != nil {
			return err
		}
		r.libraries = append(r.libraries, Library{Name: library, Delayed: delayed})
		if err := r.readThunks(thunks-base, slots-base, base); err != nil {
			return err
		}
	}
	return nil
}

// readThunks reads the functions of the last library.
func (r *importReader) readThunks(thunks, slots, base uint64) error {
	library := &r.libraries[len(r.libraries)-1]
	for at := uint64(0); r.functions+len(r.libraries) < MaxImports; at += uint64(r.WordSize) {
		b, err := r.At(thunks+at, r.WordSize)
		if err != nil {
			return err
		}
		thunk := le.Uint64(append(b, 0, 0, 0, 0))
		if thunk == 0 {
			return nil
		}
		function := Import{ByOrdinal: b[r.WordSize-1]&0x80 != 0, Address: slots + at}
		if function.ByOrdinal {
			function.Ordinal = uint16(thunk)
		} else if function.Name, err = r.Text(thunk - base + 2); err != nil {
			return err
		}
		library.Functions = append(library.Functions, function)
		r.functions++
	}
	return ErrTooManyImports
}

package engine

import (
	"bytes"
	"io"
	"unsafe"

	"cordon/modules/sdk/wire"
	"cordon/modules/yara/pattern"
)

// An index is the size of each table, and then the tables as they lie in memory. Only the build that wrote it
// reads it, so nothing is decoded. The tables of the catalogue come last, and a scan needs none of them.

// A table is a slice whose elements hold no pointers.
type table interface {
	bytes() []byte
	// allocate makes room for a number of bytes.
	allocate(size int64)
}

type tableOf[T any] struct{ slice *[]T }

func of[T any](slice *[]T) table { return tableOf[T]{slice} }

func (t tableOf[T]) bytes() []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(*t.slice))), len(*t.slice)*int(unsafe.Sizeof(element)))
}

func (t tableOf[T]) allocate(size int64) {
	var element T
	*t.slice = make([]T, size/int64(unsafe.Sizeof(element)))
}

func (s *Set) tables() []table {
	return []table{
		of(&s.Patterns), of(&s.Code), of(&s.Classes), of(&s.Text), of(&s.Columns), of(&s.Atoms), of(&s.Buckets),
		of(&s.Filter), of(&s.rules), of(&s.strings), of(&s.pieces), of(&s.nodes), of(&s.loops), of(&s.lists),
		of(&s.texts), of(&s.unprompted),
	}
}

// A catalogue is what people are told about a set.
type catalogue struct {
	// names has each rule's name after a newline, and a newline at its end.
	names []byte
	// infos has each rule's Info, at the place that places gives.
	infos  []byte
	places []pattern.Range
	// summary has a Summary.
	summary []byte
}

// The catalogue's tables, counted from the end of an index.
const (
	namesTable = iota - 4
	infosTable
	placesTable
	summaryTable
)

func (c *catalogue) tables() []table {
	return []table{of(&c.names), of(&c.infos), of(&c.places), of(&c.summary)}
}

func writeIndex(w io.Writer, s *Set, c *catalogue) error {
	tables := append(s.tables(), c.tables()...)
	var sizes []int64
	for _, t := range tables {
		sizes = append(sizes, int64(len(t.bytes())))
	}
	for _, t := range append([]table{of(&sizes)}, tables...) {
		if _, err := w.Write(t.bytes()); err != nil {
			return err
		}
	}
	return nil
}

// Info describes a rule.
type Info struct {
	Name, Description, Author string
	// Source is the file that has it.
	Source string
	// Score is the rule's own, from 0 to 100, or 0 if it gives none.
	Score int
	// Strings has the names of its strings.
	Strings []string
}

func (i *Info) encode(w *wire.Writer) {
	w.Text(i.Name)
	w.Text(i.Description)
	w.Text(i.Author)
	w.Text(i.Source)
	w.Int(i.Score)
	w.Texts(i.Strings)
}

func decodeInfo(r *wire.Reader) Info {
	return Info{r.Text(), r.Text(), r.Text(), r.Text(), r.Int(), r.Texts()}
}

// A Refusal is a rule, or some other part of a file, that could not be compiled.
type Refusal struct {
	// Rule is empty if the fault lies outside any rule.
	Rule, Source string
	Line         int
	Cause        string
}

// Summary says what went into a set.
type Summary struct {
	// Rules counts those that are evaluated, and Refused the refusals.
	Rules, Refused int
	// Refusals has the first of them.
	Refusals []Refusal
	// Notes are the caller's own.
	Notes []byte
}

func (s *Summary) encode() []byte {
	var w wire.Writer
	w.Int(s.Rules)
	w.Int(s.Refused)
	w.Bytes(s.Notes)
	for _, r := range s.Refusals {
		w.Text(r.Rule)
		w.Text(r.Source)
		w.Int(r.Line)
		w.Text(r.Cause)
	}
	return w.Data
}

// An Index is a stored set, whose tables are read when they are needed.
type Index struct {
	stored io.ReaderAt
	// starts has the offset of each table, and of the end.
	starts []int64
}

// Open reads the head of what Compiler.Finish wrote.
func Open(stored io.ReaderAt) (*Index, error) {
	sizes := make([]int64, len(new(Set).tables())+len(new(catalogue).tables()))
	head := of(&sizes).bytes()
	if _, err := stored.ReadAt(head, 0); err != nil {
		return nil, err
	}
	x := &Index{stored, []int64{int64(len(head))}}
	for i, size := range sizes {
		x.starts = append(x.starts, x.starts[i]+size)
	}
	return x, nil
}

// place returns the offset and the size of a table. A negative number counts from the end.
func (x *Index) place(number int) (offset, size int64) {
	if number < 0 {
		number += len(x.starts) - 1
	}
	return x.starts[number], x.starts[number+1] - x.starts[number]
}

func (x *Index) read(into table, offset, size int64) error {
	into.allocate(size)
	if size == 0 {
		return nil
	}
	_, err := x.stored.ReadAt(into.bytes(), offset)
	return err
}

func (x *Index) readTable(into table, number int) error {
	offset, size := x.place(number)
	return x.read(into, offset, size)
}

// Load reads all that a scan needs.
func (x *Index) Load() (*Set, error) {
	s := new(Set)
	for number, t := range s.tables() {
		if err := x.readTable(t, number); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Summary reads the set's.
func (x *Index) Summary() (Summary, error) {
	var r wire.Reader
	if err := x.readTable(of(&r.Data), summaryTable); err != nil {
		return Summary{}, err
	}
	s := Summary{Rules: r.Int(), Refused: r.Int(), Notes: r.Bytes()}
	for len(r.Data) > 0 {
		s.Refusals = append(s.Refusals, Refusal{r.Text(), r.Text(), r.Int(), r.Text()})
	}
	return s, nil
}

// Info reads a rule's.
func (x *Index) Info(rule uint32) (Info, error) {
	const placeSize = int64(unsafe.Sizeof(pattern.Range{}))
	var place []pattern.Range
	places, _ := x.place(placesTable)
	if err := x.read(of(&place), places+int64(rule)*placeSize, placeSize); err != nil {
		return Info{}, err
	}
	var r wire.Reader
	infos, _ := x.place(infosTable)
	if err := x.read(of(&r.Data), infos+int64(place[0].Start), int64(place[0].Len())); err != nil {
		return Info{}, err
	}
	return decodeInfo(&r), nil
}

// Find returns the first rule with a name. One that was refused has none.
func (x *Index) Find(name string) (rule uint32, found bool, err error) {
	var names []byte
	if err := x.readTable(of(&names), namesTable); err != nil || !isIdentifier(name) {
		return 0, false, err
	}
	before, _, found := bytes.Cut(names, []byte("\n"+name+"\n"))
	return uint32(bytes.Count(before, []byte("\n"))), found, nil
}

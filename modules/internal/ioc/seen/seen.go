// Package seen counts the values that a sweep finds, and remembers where each first was. It trusts
// nothing in a value: the hash is seeded, so a log cannot be written to make lookups slow.
package seen

import (
	"hash/maphash"
	"iter"

	"cordon/modules/internal/evidence"
	"cordon/modules/internal/ioc"
	"cordon/modules/sdk/wire"
)

// A Value is one distinct kind and text.
type Value[Extra any] struct {
	// Extra is for the caller.
	Extra Extra
	Text  string
	Count int
	// source and number are the first place. Values share a source, to be small.
	source *evidence.Place
	number int64
	// Order rises with each new value.
	Order int32
	Kind  ioc.Kind
}

// First returns where the value was first seen.
func (v *Value[Extra]) First() evidence.Place {
	first := *v.source
	first.Number = v.number
	return first
}

// A Table holds values in the order that they came. The zero value is ready.
//
// It takes about half the memory of a map of pointers, which lets a call and its parts each hold a full one.
type Table[Extra any] struct {
	// Bytes is roughly what the table holds, rounded well up.
	Bytes int

	blocks []*[blockSize]Value[Extra]
	length int
	// slots is a hash table with linear probing, at most half full.
	slots  []slot
	seed   maphash.Seed
	source *evidence.Place
}

// A slot has a value's hash, and its Order plus one. It is empty if that is zero.
type slot struct{ hash, number uint32 }

const (
	blockSize     = 512
	bytesPerValue = 128
)

func (t *Table[Extra]) at(order uint32) *Value[Extra] {
	return &t.blocks[order/blockSize][order%blockSize]
}

// All visits the values in order.
func (t *Table[Extra]) All() iter.Seq[*Value[Extra]] {
	return func(yield func(*Value[Extra]) bool) {
		for order := range uint32(t.length) {
			if !yield(t.at(order)) {
				return
			}
		}
	}
}

// Find returns a value, or nil. Given a place, it adds a value that is missing, with a Count of zero.
func (t *Table[Extra]) Find(kind ioc.Kind, text []byte, addAt *evidence.Place) *Value[Extra] {
	if 2*t.length >= len(t.slots) {
		t.grow()
	}
	hash, mask := uint32(maphash.Bytes(t.seed, text)), uint32(len(t.slots)-1)
	i := hash & mask
	for ; t.slots[i].number != 0; i = (i + 1) & mask {
		if t.slots[i].hash != hash {
			continue
		}
		if v := t.at(t.slots[i].number - 1); v.Kind == kind && v.Text == string(text) {
			return v
		}
	}
	if addAt == nil {
		return nil
	}
	v := t.add(kind, string(text), *addAt)
	t.slots[i] = slot{hash, uint32(t.length)}
	return v
}

func (t *Table[Extra]) add(kind ioc.Kind, text string, at evidence.Place) *Value[Extra] {
	if t.length%blockSize == 0 {
		t.blocks = append(t.blocks, new([blockSize]Value[Extra]))
	}
	v := t.at(uint32(t.length))
	v.Kind, v.Text, v.Order = kind, text, int32(t.length)
	t.SetFirst(v, at)
	t.length++
	t.Bytes += len(text) + bytesPerValue
	return v
}

// SetFirst replaces a value's first place.
func (t *Table[Extra]) SetFirst(v *Value[Extra], at evidence.Place) {
	v.number, at.Number = at.Number, 0
	if t.source == nil || *t.source != at {
		source := at
		t.source = &source
	}
	v.source = t.source
}

func (t *Table[Extra]) grow() {
	if t.slots == nil {
		t.seed = maphash.MakeSeed()
	}
	old := t.slots
	t.slots = make([]slot, max(2*len(old), 2*blockSize))
	mask := uint32(len(t.slots) - 1)
	for _, s := range old {
		if s.number == 0 {
			continue
		}
		i := s.hash & mask
		for t.slots[i].number != 0 {
			i = (i + 1) & mask
		}
		t.slots[i] = s
	}
}

// Encode writes a part's values, without their Extra. With Merge, it makes a Table a sweep.Tally.
func (t *Table[Extra]) Encode(w *wire.Writer) { t.EncodeWith(w, func(*Value[Extra]) {}) }

// Merge adds what Encode wrote.
func (t *Table[Extra]) Merge(r *wire.Reader, linesBefore int64) {
	t.MergeWith(r, linesBefore, func(*Value[Extra], evidence.Place) {})
}

// EncodeWith is Encode, and has extra write more after each value.
func (t *Table[Extra]) EncodeWith(w *wire.Writer, extra func(*Value[Extra])) {
	w.Int(t.length)
	var source *evidence.Place
	for v := range t.All() {
		w.Bool(v.source != source)
		if v.source != source {
			source = v.source
			w.Text(source.Path)
			w.Text(source.Unit)
		}
		w.Int64(v.number)
		w.Int(int(v.Kind))
		w.Text(v.Text)
		extra(v)
		w.Int(v.Count)
	}
}

// MergeWith adds what EncodeWith wrote. Extra reads the rest of each value, whose Count is not yet raised,
// and is told where the part first saw it.
func (t *Table[Extra]) MergeWith(r *wire.Reader, linesBefore int64, extra func(*Value[Extra], evidence.Place)) {
	var at evidence.Place
	for range r.Int() {
		if r.Bool() {
			at.Path, at.Unit = r.Text(), r.Text()
		}
		at.Number = linesBefore + r.Int64()
		v := t.Find(ioc.Kind(r.Int()), r.Bytes(), &at)
		extra(v, at)
		v.Count += r.Int()
	}
}

package pattern

import (
	"encoding/binary"
	"slices"
)

// An Atom is four bytes at which a pattern's anchor may lie.
type Atom struct{ Key, Pattern uint32 }

// A filter is a Bloom filter with two bits for each atom, both in one word. At 256 KiB it stays in a core's cache.
const (
	filterBits  = 15
	filterWords = 1 << filterBits
	bucketBits  = 16
)

func hashOf(key uint32) uint64 { return uint64(key) * 0x9e3779b97f4a7c15 }

func bucketOf(key uint32) uint64 { return hashOf(key) >> (64 - bucketBits) }

func setBits(filter []uint64, key uint32) {
	h := hashOf(key)
	filter[h>>(64-filterBits)] |= 1<<(h>>43&63) | 1<<(h>>37&63)
}

// passes returns a number whose lowest bit says whether the filter may have a key.
func passes(filter *[filterWords]uint64, key uint64) uint64 {
	h := key & 0xffffffff * 0x9e3779b97f4a7c15
	word := filter[h>>(64-filterBits)]
	return word >> (h >> 43 & 63) & (word >> (h >> 37 & 63)) & 1
}

// Finish anchors the literals and indexes the atoms. Nothing may be added afterwards.
func (b *Builder) Finish() Tables {
	b.addLiteralAtoms()
	b.Buckets = make([]uint32, 1<<bucketBits+1)
	b.Filter = make([]uint64, filterWords)
	for _, atom := range b.Atoms {
		b.Buckets[bucketOf(atom.Key)]++
		setBits(b.Filter, atom.Key)
	}
	for i := 1; i < len(b.Buckets); i++ {
		b.Buckets[i] += b.Buckets[i-1]
	}
	sorted := make([]Atom, len(b.Atoms))
	for _, atom := range slices.Backward(b.Atoms) {
		start := &b.Buckets[bucketOf(atom.Key)]
		*start--
		sorted[*start] = atom
	}
	b.Atoms = sorted
	return b.Tables
}

// Narrow returns a filter without the atoms of the patterns that skip marks. It reuses the given one.
func (t *Tables) Narrow(filter []uint64, skip []bool) (narrowed []uint64, isEmpty bool) {
	filter = slices.Grow(filter[:0], filterWords)[:filterWords]
	clear(filter)
	isEmpty = true
	for _, atom := range t.Atoms {
		if !skip[atom.Pattern] {
			setBits(filter, atom.Key)
			isEmpty = false
		}
	}
	return filter, isEmpty
}

// Padding is how many bytes, of any value, must follow the last position that FindAtoms tests.
const Padding = 16

// batch is how many positions are filtered before those that passed are looked up.
const batch = 4096

// FindAtoms calls found for each position from `from` up to `to` that has an atom of a pattern which skip does not
// mark. The capacity of data must hold Padding more bytes.
func (t *Tables) FindAtoms(filter []uint64, skip []bool, data []byte, from, to int, found func(p uint32, at int)) {
	data = data[:to+Padding]
	var passed [batch]uint16
	for start := from; start < to; start += batch {
		n := sift((*[filterWords]uint64)(filter), data[start:min(start+batch, to)+Padding], &passed)
		for _, offset := range passed[:n] {
			at := start + int(offset)
			if at >= to {
				break
			}
			key := binary.LittleEndian.Uint32(data[at:])
			bucket := bucketOf(key)
			for _, atom := range t.Atoms[t.Buckets[bucket]:t.Buckets[bucket+1]] {
				if atom.Key == key && !skip[atom.Pattern] {
					found(atom.Pattern, at)
				}
			}
		}
	}
}

// sift lists the positions of data, but for its padding, whose four bytes pass the filter. This loop is most
// of a scan's time.
func sift(filter *[filterWords]uint64, data []byte, passed *[batch]uint16) (n int) {
	for i := 0; i < len(data)-Padding; i += 4 {
		word := binary.LittleEndian.Uint64(data[i : i+8])
		a, b, c, d := passes(filter, word), passes(filter, word>>8), passes(filter, word>>16), passes(filter, word>>24)
		if a|b|c|d == 0 {
			continue
		}
		// Each position is written, and kept only if it passed, since a branch here would be mispredicted.
		passed[n&(batch-1)] = uint16(i)
		n += int(a)
		passed[n&(batch-1)] = uint16(i + 1)
		n += int(b)
		passed[n&(batch-1)] = uint16(i + 2)
		n += int(c)
		passed[n&(batch-1)] = uint16(i + 3)
		n += int(d)
	}
	return n
}

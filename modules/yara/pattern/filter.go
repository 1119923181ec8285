package pattern

import (
	"encoding/binary"
	"math/bits"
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

// firstBit returns a number whose lowest bit is a key's first bit in a filter.
func firstBit(filter *[filterWords]uint64, key uint32) uint64 {
	h := hashOf(key)
	return filter[h>>(64-filterBits)] >> (h >> 43 & 63)
}

func hasSecondBit(filter *[filterWords]uint64, key uint32) bool {
	h := hashOf(key)
	return filter[h>>(64-filterBits)]>>(h>>37&63)&1 != 0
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

// block is how many positions are filtered at a time.
const block = 64

// Padding is how many bytes, of any value, must follow the last position that FindAtoms tests.
const Padding = block + atomBytes

// FindAtoms calls found for each position from `from` up to `to` that has an atom of a pattern which skip does not
// mark. The capacity of data must hold Padding more bytes.
func (t *Tables) FindAtoms(filter []uint64, skip []bool, data []byte, from, to int, found func(p uint32, at int)) {
	words := (*[filterWords]uint64)(filter)
	data = data[:to+Padding]
	for start := from; start < to; start += block {
		for passed := sift(words, (*[Padding]byte)(data[start:])); passed != 0; passed &= passed - 1 {
			at := start + bits.TrailingZeros64(passed)
			key := binary.LittleEndian.Uint32(data[at:])
			if !hasSecondBit(words, key) || at >= to {
				continue
			}
			bucket := bucketOf(key)
			for _, atom := range t.Atoms[t.Buckets[bucket]:t.Buckets[bucket+1]] {
				if atom.Key == key && !skip[atom.Pattern] {
					found(atom.Pattern, at)
				}
			}
		}
	}
}

// sift returns a bit for each position of a block, set if the filter has the first bit of its four bytes. This is
// most of a scan's time, so it has no branch that depends on the data.
func sift(filter *[filterWords]uint64, data *[Padding]byte) (passed uint64) {
	le := binary.LittleEndian
	for i := block - 8; i >= 0; i -= 8 {
		b := (*[8 + atomBytes]byte)(data[i:])
		passed = passed<<1 | firstBit(filter, le.Uint32(b[7:]))&1
		passed = passed<<1 | firstBit(filter, le.Uint32(b[6:]))&1
		passed = passed<<1 | firstBit(filter, le.Uint32(b[5:]))&1
		passed = passed<<1 | firstBit(filter, le.Uint32(b[4:]))&1
		passed = passed<<1 | firstBit(filter, le.Uint32(b[3:]))&1
		passed = passed<<1 | firstBit(filter, le.Uint32(b[2:]))&1
		passed = passed<<1 | firstBit(filter, le.Uint32(b[1:]))&1
		passed = passed<<1 | firstBit(filter, le.Uint32(b[0:]))&1
	}
	return passed
}

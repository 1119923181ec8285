package sweep

import (
	"hash/crc32"

	"cordon/modules/sdk/wire"
)

// maxSightings is how many records a sweep can remember.
const maxSightings = 2 << 20

// A sighting is a record's identity, and a mark of the file that had it first.
type sighting struct {
	id   uint64
	file uint32
}

// copies finds the records that an earlier file had too.
type copies struct {
	firstFile map[uint64]uint32
	// fresh is what a part has added to firstFile, for the first instance to compare.
	fresh      []sighting
	inPart     bool
	overflowed bool
	path       string
	mark       uint32
}

// IsCopy reports whether another file of the sweep has already had the record with this identity, and
// counts it in Copies if so. The answer is the same on one core as on several.
func (s *Sweep) IsCopy(id uint64) bool {
	if s.single {
		return false
	}
	if s.copies.path != s.At.Path {
		s.copies.path, s.copies.mark = s.At.Path, crc32.ChecksumIEEE([]byte(s.At.Path))
	}
	isCopy := s.copies.note(sighting{id, s.copies.mark})
	if isCopy {
		s.Copies++
	}
	return isCopy
}

func (c *copies) note(seen sighting) (isCopy bool) {
	first, known := c.firstFile[seen.id]
	switch {
	case known:
		return first != seen.file
	case len(c.firstFile) >= maxSightings:
		c.overflowed = true
		return false
	case c.firstFile == nil:
		c.firstFile = map[uint64]uint32{}
	}
	c.firstFile[seen.id] = seen.file
	if c.inPart {
		c.fresh = append(c.fresh, seen)
	}
	return false
}

// missed returns the earlier sightings of the records that a part took for new.
func (c *copies) missed(fresh []sighting) (earlier []sighting) {
	for _, seen := range fresh {
		if first, known := c.firstFile[seen.id]; known && first != seen.file {
			earlier = append(earlier, sighting{seen.id, first})
		}
	}
	return earlier
}

func encodeSightings(w *wire.Writer, all []sighting) {
	w.Int(len(all))
	for _, seen := range all {
		w.Int64(int64(seen.id))
		w.Int64(int64(seen.file))
	}
}

func decodeSightings(r *wire.Reader) []sighting {
	all := make([]sighting, r.Int())
	for i := range all {
		all[i] = sighting{uint64(r.Int64()), uint32(r.Int64())}
	}
	return all
}

package intel

import (
	"maps"
	"slices"
	"time"
)

// A match is a sighting that is listed, however often. If it is listed twice, a current listing wins.
type match struct {
	*sighting
	indicator string
	status    status
	// listings are the offsets of those that have this status.
	listings []int64
}

// confirm looks the sightings up, and judges their expiry.
func (s *search) confirm(x *index, now time.Time) (map[int32]*match, error) {
	var hashes []uint64
	for found := range s.sightings.All() {
		hashes = append(hashes, hashKey([]byte(found.Text)))
	}
	matches := map[int32]*match{}
	err := x.lookUp(hashes, func(l listing, offset int64) {
		found := s.sightings.Find(anyKind, l.key(), nil)
		if found == nil {
			return
		}
		switch m, status := matches[found.Order], l.status(now); {
		case m == nil, status.rank() < m.status.rank():
			matches[found.Order] = &match{found, l.text, status, []int64{offset}}
		case status == m.status:
			m.listings = append(m.listings, offset)
		}
	})
	joinRanges(matches)
	return matches, err
}

// joinRanges makes one match of those in the blocks of one range.
func joinRanges(matches map[int32]*match) {
	first := map[string]*match{}
	for _, order := range slices.Sorted(maps.Keys(matches)) {
		m := matches[order]
		if m.Text[0] != ipv4Tag && m.Text[0] != ipv6Tag {
			continue
		}
		if earlier := first[m.indicator]; earlier != nil && earlier.status == m.status {
			earlier.Count += m.Count
			delete(matches, order)
		} else {
			first[m.indicator] = m
		}
	}
}

package engine

import (
	"cmp"
	"slices"
	"sort"

	"cordon/modules/yara/pattern"
)

// A string may match a million times, as in libyara. Tests lower these.
var (
	maxMatches = 1_000_000
	// maxKept bounds the matches of all strings, which take 16 bytes each.
	maxKept = 1_500_000
)

const causeTooMany = "a string matches too often"

type match struct {
	offset          int64
	length, pattern uint32
}

func (m match) end() int64 { return m.offset + int64(m.length) }

// hits is what is known about a piece in the file.
type hits struct {
	piece   uint32
	matches []match
	// settled is how many of matches are in order, with one for each offset.
	settled int
	// asked says that the search for its weak patterns has begun, and searched that it is complete.
	asked, searched bool
	// failure says why matches is incomplete.
	failure string
	// chained is set, in a string's first piece, to the matches of the whole string once they are known.
	chained *[]match
}

func (s *Scanner) forgetHits() {
	for _, h := range s.hits {
		s.hitsAt[h.piece] = 0
	}
	clear(s.hits)
	clear(s.skip)
	s.hits, s.kept, s.cutShort = s.hits[:0], 0, false
}

// noHits stands for those of a piece that was neither found nor looked for.
var noHits hits

func (s *Scanner) peekHits(piece uint32) *hits {
	if at := s.hitsAt[piece]; at > 0 {
		return s.hits[at-1]
	}
	return &noHits
}

func (s *Scanner) hitsOf(piece uint32) *hits {
	if s.hitsAt[piece] == 0 {
		s.hits = append(s.hits, &hits{piece: piece})
		s.hitsAt[piece] = uint32(len(s.hits))
		if s.stage == stageHead {
			s.nominate(s.set.pieces[piece].rule)
		}
	}
	return s.peekHits(piece)
}

func (s *Scanner) record(number uint32, m match) {
	h, piece := s.hitsOf(number), &s.set.pieces[number]
	if h.failure != "" {
		return
	}
	h.matches = append(h.matches, m)
	s.kept++
	switch {
	case !piece.counted:
		if len(h.matches) > s.shown && len(s.settle(h)) > s.shown {
			s.skipPiece(number)
		}
	case len(h.matches) > maxMatches+maxMatches/8 && len(s.settle(h)) > maxMatches:
		s.giveUp(h, causeTooMany)
	}
	if s.kept > maxKept {
		most := slices.MaxFunc(s.hits, func(a, b *hits) int { return len(a.matches) - len(b.matches) })
		s.giveUp(most, causeTooMany)
	}
}

// giveUp ends the search for a piece. It keeps enough matches to say that the piece was found, and to show it.
func (s *Scanner) giveUp(h *hits, cause string) {
	kept := slices.Clone(h.matches[:min(len(h.matches), s.shown+1)])
	s.kept -= len(h.matches) - len(kept)
	h.matches, h.settled, h.failure = kept, 0, cause
	s.skipPiece(h.piece)
}

// settle puts the matches in order, and keeps one for each offset: that of the first pattern, and if it was found
// from several anchors, the longest for a greedy pattern and else the shortest.
func (s *Scanner) settle(h *hits) []match {
	if h.settled == len(h.matches) {
		return h.matches
	}
	slices.SortFunc(h.matches, func(a, b match) int {
		switch {
		case a.offset != b.offset:
			return cmp.Compare(a.offset, b.offset)
		case s.set.Patterns[a.pattern].Shortest():
			return cmp.Compare(a.length, b.length)
		case a.pattern != b.pattern:
			return cmp.Compare(a.pattern, b.pattern)
		case s.set.Patterns[a.pattern].Greedy():
			return cmp.Compare(b.length, a.length)
		}
		return cmp.Compare(a.length, b.length)
	})
	s.kept -= len(h.matches)
	h.matches = slices.CompactFunc(h.matches, func(a, b match) bool { return a.offset == b.offset })
	s.kept += len(h.matches)
	h.settled = len(h.matches)
	return h.matches
}

// isComplete reports whether all of a piece's matches are known. If not, it says why, or asks for the search.
func (s *Scanner) isComplete(number uint32) bool {
	switch h := s.peekHits(number); {
	case s.stage == stageHead, s.cutShort:
		return false
	case h.failure != "":
		s.cause = h.failure
		return false
	case s.set.pieces[number].weak && !h.searched:
		s.wanted = append(s.wanted, number)
		return false
	}
	return true
}

// matchesOf returns the known matches of a string, in order, and reports whether they are all.
func (s *Scanner) matchesOf(number uint32) (matches []match, complete bool) {
	pieces := s.set.strings[number].pieces
	if s.stage == stageHead {
		return nil, false
	}
	if pieces.Len() == 1 {
		return s.settle(s.peekHits(pieces.Start)), s.isComplete(pieces.Start)
	}
	complete = true
	for i := pieces.Start; i < pieces.End; i++ {
		if !s.isComplete(i) {
			complete = false
		} else if len(s.peekHits(i).matches) == 0 {
			return nil, true
		}
	}
	if !complete {
		return nil, false
	}
	first := s.peekHits(pieces.Start)
	if first.chained == nil {
		first.chained = new(s.chain(pieces))
	}
	return *first.chained, true
}

// chain returns the matches of a string's first piece that all the others follow, each within its gap. It works
// back from the last piece, in the pieces' own lists.
func (s *Scanner) chain(pieces span) []match {
	const longest = 1<<32 - 1
	following := s.settle(s.peekHits(pieces.End - 1))
	for i := pieces.End - 1; i > pieces.Start; i-- {
		gap, heads := &s.set.pieces[i], s.settle(s.peekHits(i-1))
		joined := heads[:0]
		for _, m := range heads {
			if next := firstFrom(following, m.end()+gap.GapMin); next < len(following) &&
				following[next].offset-m.end() <= gap.GapMax {
				m.length = uint32(min(following[next].end()-m.offset, longest))
				joined = append(joined, m)
			}
		}
		following = joined
	}
	return following
}

// firstFrom returns the position of the first match that does not start before an offset.
func firstFrom(matches []match, offset int64) int {
	return sort.Search(len(matches), func(i int) bool { return matches[i].offset >= offset })
}

// StringMatches is the first matches of one string.
type StringMatches struct {
	// String is its position in the Info of Rule.
	Rule    uint32
	String  int
	Matches []Match
	// More says that there are others, or may be.
	More bool
}

// A Match is a place where a string was found.
type Match struct {
	Offset, Length int64
	// Data is its first bytes.
	Data string
}

// stringsOf returns the matches of the strings of some rules, but for the private ones.
func (s *Scanner) stringsOf(rules []uint32) (found []StringMatches) {
	const dataBytes = 160
	for _, rule := range rules {
		pieces := s.set.piecesOf(rule)
		for i := pieces.Start; i < pieces.End; i++ {
			s.pending = append(s.pending, i)
		}
	}
	s.pending = slices.DeleteFunc(s.pending, func(piece uint32) bool { return !s.set.pieces[piece].weak })
	s.findWanted()
	for _, rule := range rules {
		strings := s.set.rules[rule].strings
		for i, one := range pattern.Of(s.set.strings, strings) {
			matches, complete := s.matchesOf(strings.Start + uint32(i))
			if one.private || len(matches) == 0 {
				continue
			}
			shown := StringMatches{Rule: rule, String: i, More: !complete || len(matches) > s.shown}
			for _, m := range matches[:min(len(matches), s.shown)] {
				data := s.file.Bytes(m.offset, int(min(m.length, dataBytes)))
				shown.Matches = append(shown.Matches, Match{m.offset, int64(m.length), string(data)})
			}
			found = append(found, shown)
		}
	}
	s.wanted = s.wanted[:0]
	return found
}

package engine

import (
	"slices"

	"cordon/modules/yara/pattern"
)

// Tests lower these.
var (
	// windowBytes is how much of a file is searched at a time. A file that fits is read once, and kept.
	windowBytes int64 = 1 << 20
	// headBytes is how much is kept of a larger file.
	headBytes int64 = 16 << 10
	// narrowBytes is the size from which it pays to rule out all that can be, and filter only for the rest.
	narrowBytes int64 = 512 << 10
)

// A searcher is the part of a Scanner that finds strings.
type searcher struct {
	window []byte
	// skip marks the patterns that need no more verifying in this file.
	skip     []bool
	narrowed []uint64
	// hits has the pieces that were found or looked for, and hitsAt each one's position there, from 1.
	hits   []*hits
	hitsAt []uint32
	// cutShort says that the search for atoms did not reach the end.
	cutShort bool
	// kept counts the matches of all of them.
	kept int
	// wanted has the pieces that could decide the expressions being evaluated, and pending those that could decide
	// a rule.
	wanted, pending []uint32
}

func (s *Scanner) readHead() bool {
	size := s.file.Size
	if size > windowBytes {
		s.file.Head = make([]byte, min(headBytes, size))
	} else {
		s.file.Head = s.windowOf(size)
	}
	return size == 0 || s.file.Fill(s.file.Head, 0)
}

// windowOf returns the window, with room for a number of bytes.
func (s *Scanner) windowOf(size int64) []byte {
	s.window = slices.Grow(s.window[:0], int(size)+pattern.Padding)
	return s.window[:size]
}

// A window is a part of the file, of which from..to is to be searched and the rest is margin.
type window struct {
	data     []byte
	offset   int64
	from, to int
}

// eachWindow passes the whole file to search, until that reports false. It reads forwards only, since the file may
// be a stream.
func (s *Scanner) eachWindow(search func(window) bool) {
	f := s.file
	if int64(len(f.Head)) == f.Size && f.Size <= windowBytes {
		search(window{data: f.Head, to: len(f.Head)})
		return
	}
	buffer := s.windowOf(windowBytes + 2*pattern.Margin)
	w := window{data: buffer[:copy(buffer, f.Head)]}
	for start := int64(0); start < f.Size; start += windowBytes {
		offset, end := max(start-pattern.Margin, 0), min(start+windowBytes+pattern.Margin, f.Size)
		kept := copy(buffer, w.data[offset-w.offset:])
		w = window{buffer[:end-offset], offset, int(start - offset), int(min(start+windowBytes, f.Size) - offset)}
		if !f.Fill(w.data[kept:], offset+int64(kept)) || !search(w) {
			return
		}
	}
}

// findAtoms finds the patterns that have atoms.
func (s *Scanner) findAtoms() {
	filter := s.set.Filter
	if s.file.Size >= narrowBytes {
		for number := range s.set.rules {
			if !s.needsStrings(uint32(number)) {
				s.skipRule(uint32(number))
			}
		}
		var isEmpty bool
		if s.narrowed, isEmpty = s.set.Narrow(s.narrowed, s.skip); isEmpty {
			return
		}
		filter = s.narrowed
	}
	s.eachWindow(func(w window) bool {
		s.set.FindAtoms(filter, s.skip, w.data, w.from, w.to, func(number uint32, at int) {
			rule := s.set.pieces[s.set.Patterns[number].Owner].rule
			if s.needsStrings(rule) {
				s.verify(number, &w, at)
			} else {
				s.skipRule(rule)
			}
		})
		return true
	})
	s.cutShort = s.file.Err != nil
}

// findWanted finds the weak patterns of the pending pieces, and reports whether there were any.
func (s *Scanner) findWanted() bool {
	var searched []*hits
	var patterns []uint32
	for _, number := range s.pending {
		h := s.hitsOf(number)
		if h.asked {
			continue
		}
		h.asked, searched = true, append(searched, h)
		all := s.set.pieces[number].Patterns
		for i := all.Start; i < all.End; i++ {
			if s.set.Patterns[i].Weak() {
				patterns = append(patterns, i)
			}
		}
	}
	s.pending = s.pending[:0]
	if len(searched) == 0 {
		return false
	}
	sieves := s.set.Sieves(patterns)
	s.eachWindow(func(w window) bool {
		for _, sieve := range sieves {
			s.poll(int64(w.to - w.from))
			if s.file.Err == nil {
				sieve.Find(s.skip, w.data, w.from, w.to, func(number uint32, at int) { s.verify(number, &w, at) })
			}
		}
		sieves = slices.DeleteFunc(sieves, (*pattern.Sieve).Done)
		return len(sieves) > 0
	})
	for _, h := range searched {
		h.searched = s.file.Err == nil
	}
	return true
}

func (s *Scanner) skipPiece(number uint32) {
	patterns := pattern.Of(s.skip, s.set.pieces[number].Patterns)
	for i := range patterns {
		patterns[i] = true
	}
}

// piecesOf returns the pieces of all of a rule's strings.
func (s *Set) piecesOf(rule uint32) span {
	strings := pattern.Of(s.strings, s.rules[rule].strings)
	if len(strings) == 0 {
		return span{}
	}
	return span{Start: strings[0].pieces.Start, End: strings[len(strings)-1].pieces.End}
}

func (s *Scanner) skipRule(number uint32) {
	pieces := s.set.piecesOf(number)
	for i := pieces.Start; i < pieces.End; i++ {
		s.skipPiece(i)
	}
}

// verify records the matches of a pattern whose anchor may be at a place in the window.
func (s *Scanner) verify(number uint32, w *window, at int) {
	const overhead = 4
	if s.file.Err != nil {
		s.skip[number] = true
		return
	}
	p := &s.set.Patterns[number]
	rule := s.set.pieces[p.Owner].rule
	allowed := s.credit - s.rules[rule].spent
	if !s.rules[rule].drained {
		allowed -= creditPerByte * (s.file.Size - w.offset - int64(w.to))
	}
	allowed = min(allowed, longestRun)
	s.matcher.Steps = allowed - overhead
	starts, end := s.matcher.Verify(p, w.data, at)
	s.matcher.Steps -= overhead * int64(len(starts))
	s.charge(rule, allowed)
	if s.matcher.Steps < 0 {
		s.giveUp(s.hitsOf(p.Owner), causeTooSlow)
		return
	}
	for _, start := range starts {
		s.record(p.Owner, match{w.offset + int64(start), uint32(end - start), number})
	}
}

package automaton

import (
	"bytes"
	"unicode/utf8"
)

// maxLandmark keeps the search for one linear in the text.
const maxLandmark = 16

// A landmark is a literal that every match holds. Finding it is far cheaper than trying to match at each place.
type landmark struct {
	literal []byte
	// lead has the ASCII bytes that a match may hold before the literal.
	lead asciiSet
	// rarest is the place in the literal of the byte to look for, or -1 until some text has been seen.
	rarest int
}

// findLandmark returns the longest literal between s and the first branch, or nil.
func findLandmark(s *step) (best *landmark) {
	var lead asciiSet
	for ; s.kind != stepBranch && s.kind != stepMatch && s.kind != stepFail; s = s.next {
		literal := s.literal[:min(len(s.literal), maxLandmark)]
		if len(literal) > 0 && (best == nil || len(literal) > len(best.literal)) {
			best = &landmark{literal: literal, lead: lead, rarest: -1}
		}
		consumer := s
		if s.kind == stepGreedy || s.kind == stepLazy {
			consumer = s.other
		}
		for c := range utf8.RuneSelf {
			lead[c] |= consumer.takes[c]
		}
		for _, c := range s.literal {
			lead[c] = 1
		}
	}
	return best
}

// EarliestStart returns a place in text, which may go on, before which no match starts.
func (b *Backtracker) EarliestStart(text []byte) int {
	if b.landmark == nil {
		return 0
	}
	at := b.landmark.next(text, 0)
	if at < 0 {
		at = max(len(text)-maxLandmark, 0)
	}
	return b.landmark.earliestStart(text, 0, at)
}

// next returns where the literal is next, from `from` on, or -1.
func (l *landmark) next(text []byte, from int) int {
	if l.rarest < 0 {
		l.learnRarest(text[:min(len(text), 4<<10)])
	}
	for at := from; at+len(l.literal) <= len(text); at++ {
		skipped := bytes.IndexByte(text[at+l.rarest:], l.literal[l.rarest])
		if skipped < 0 {
			break
		}
		at += skipped
		if bytes.HasPrefix(text[at:], l.literal) {
			return at
		}
	}
	return -1
}

func (l *landmark) learnRarest(sample []byte) {
	fewest := len(sample) + 1
	for i := range l.literal {
		if n := bytes.Count(sample, l.literal[i:i+1]); n < fewest {
			l.rarest, fewest = i, n
		}
	}
}

// earliestStart returns the first place from `from` on where a match may start, if the literal is next at `at`.
func (l *landmark) earliestStart(text []byte, from, at int) int {
	start := from + l.lead.trimmed(text[from:at])
	if start > from && text[start-1] >= utf8.RuneSelf {
		return from
	}
	return start
}

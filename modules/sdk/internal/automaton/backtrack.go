package automaton

import (
	"bytes"
	"regexp/syntax"
	"unicode/utf8"
)

// A Backtracker finds the first match of an expression and its groups, as
// package regexp does. It tries the same choices in the same order, but takes a
// literal or a repeated class in one step, and skips choices that the next byte
// rules out. It keeps no record of what it has tried, so it gives up on a line
// that costs it more than regexp would take.
type Backtracker struct {
	steps []step
	start *step
	// opening is the repeated class that every match begins with, if there is one.
	opening  *step
	anchored bool
	// landmark is nil if no literal is known that every match holds.
	landmark *landmark

	text    []byte
	groups  []int
	choices []choice
	budget  int
	// resting counts the lines that it declines after giving up, so that a pattern it cannot do wastes little.
	resting int
}

// A choice is a way not yet taken: to go on after `step` from `at`. For a
// capture, `at` is the value to restore.
type choice struct {
	step *step
	at   int
	// floor is how far back a greedy run may give up what it took.
	floor int
}

// Find returns the positions of the first match in text and of its groups, or
// nil. They are valid until the next call. If ok is false, it gave up.
func (b *Backtracker) Find(text []byte) (groups []int, ok bool) { return b.FindFrom(text, 0) }

// FindFrom is Find for the first match that starts at `from` or later.
func (b *Backtracker) FindFrom(text []byte, from int) (groups []int, ok bool) {
	// mostAtOnePlace also bounds the list of choices.
	const workPerByte, leastWork, mostWork, mostAtOnePlace, rest = 24, 256, 1 << 24, 1 << 18, 8
	if b.anchored && from > 0 {
		return nil, true
	}
	if b.resting > 0 {
		b.resting--
		return nil, false
	}
	b.text = text
	work := min(leastWork+workPerByte*len(text), mostWork)
	for i := range b.groups {
		b.groups[i] = -1
	}
	for at, landmarkAt := from, -1; ; at += runeWidth(text, at) {
		if b.landmark != nil && landmarkAt < at {
			landmarkAt = b.landmark.next(text, at)
			if landmarkAt < 0 {
				return nil, true
			}
			at = b.landmark.earliestStart(text, at, landmarkAt)
		}
		if !b.anchored {
			at = b.start.never.skip(text, at)
		}
		b.budget = min(work, mostAtOnePlace)
		work -= b.budget
		if end := b.matchAt(at); end >= 0 {
			b.groups[0], b.groups[1] = at, end
			return b.groups, true
		}
		if b.budget < 0 {
			b.resting = rest
			return nil, false
		}
		work += b.budget
		// A later start within the opening run could only reach places that this one has tried.
		if b.opening != nil {
			at = b.opening.runEnd(text, at)
		}
		if at == len(text) || b.anchored {
			return nil, true
		}
	}
}

// matchAt returns the end of the preferred match that starts at `at`, or -1.
func (b *Backtracker) matchAt(at int) int {
	text, s := b.text, b.start
	b.choices = b.choices[:0]
	for ; b.budget >= 0; b.budget-- {
		passed := true
		switch s.kind {
		case stepMatch:
			return at
		case stepFail:
			passed = false
		case stepLiteral:
			passed, at = bytes.HasPrefix(text[at:], s.literal), at+len(s.literal)
		case stepRune:
			width := s.width(text, at)
			passed, at = width > 0, at+width
		case stepAssert:
			passed = syntax.EmptyOp(s.inst.Arg)&^contextAt(text, at) == 0
		case stepCapture:
			b.choices = append(b.choices, choice{step: s, at: b.groups[s.inst.Arg]})
			b.groups[s.inst.Arg] = at
		case stepBranch:
			if s.other.mayStart(text, at) {
				b.choices = append(b.choices, choice{step: s, at: at})
			}
			passed = s.next.mayStart(text, at)
		case stepGreedy:
			end := s.other.runEnd(text, at)
			if end > at {
				b.choices = append(b.choices, choice{s, end, at})
			}
			at, b.budget = end, b.budget-(end-at)
		case stepPossessive:
			end := s.other.takes.skip(text, at)
			at, b.budget = end, b.budget-(end-at)
		case stepLazy:
			b.choices = append(b.choices, choice{step: s, at: at})
		}
		if passed {
			s = s.next
			continue
		}
		s, at = b.retreat()
		if s == nil {
			break
		}
	}
	return -1
}

// retreat takes the latest choice that is left, and undoes the captures since. It returns nil if there is none.
func (b *Backtracker) retreat() (*step, int) {
	text := b.text
	for ; len(b.choices) > 0; b.choices = b.choices[:len(b.choices)-1] {
		c := &b.choices[len(b.choices)-1]
		s, at := c.step, c.at
		switch s.kind {
		case stepCapture:
			b.groups[s.inst.Arg] = at
		case stepBranch:
			b.choices = b.choices[:len(b.choices)-1]
			return s.other, at
		case stepGreedy:
			// The run has paid for these bytes.
			c.at = s.next.lastStart(text, c.floor, at)
			if c.at >= 0 {
				return s.next, c.at
			}
		case stepLazy:
			for width := s.other.width(text, at); width > 0; width = s.other.width(text, at) {
				at, b.budget = at+width, b.budget-1
				if s.next.mayStart(text, at) {
					c.at = at
					return s.next, at
				}
			}
		}
	}
	return nil, 0
}

// mayStart reports whether the rest of a match could start with s at `at`.
func (s *step) mayStart(text []byte, at int) bool { return at == len(text) || s.never[text[at]] == 0 }

// lastStart returns the last rune's start in text[floor:end] at which s may start, or -1.
func (s *step) lastStart(text []byte, floor, end int) int {
	end = floor + s.never.trimmed(text[floor:end])
	if end == floor {
		return -1
	}
	_, width := utf8.DecodeLastRune(text[floor:end])
	return end - width
}

// width returns the size of the rune at `at` if s takes it, and otherwise 0.
func (s *step) width(text []byte, at int) int {
	switch {
	case at == len(text):
		return 0
	case s.takes[text[at]] != 0:
		return 1
	case text[at] < utf8.RuneSelf:
		return 0
	}
	if r, width := utf8.DecodeRune(text[at:]); s.inst.MatchRune(r) {
		return width
	}
	return 0
}

// runEnd returns where the run of runes that s takes from `at` on ends.
func (s *step) runEnd(text []byte, at int) int {
	for {
		at = s.takes.skip(text, at)
		width := s.width(text, at)
		if width == 0 {
			return at
		}
		at += width
	}
}

func runeWidth(text []byte, at int) int {
	_, width := utf8.DecodeRune(text[at:])
	return width
}

// contextAt needs no decoding, because no assertion tells runes beyond ASCII apart.
func contextAt(text []byte, at int) syntax.EmptyOp {
	before, after := lineEdge, lineEdge
	if at > 0 {
		before = rune(text[at-1])
	}
	if at < len(text) {
		after = rune(text[at])
	}
	return syntax.EmptyOpContext(before, after)
}

package automaton

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// A step is what a Backtracker does for one or more instructions.
type step struct {
	kind stepKind
	inst *syntax.Inst
	// next follows it. other is a branch's second choice, or the rune that a run repeats.
	next, other *step
	literal     []byte
	// takes has the bytes that a rune's step consumes, and never those
	// that the rest of a match cannot start with from here.
	takes, never asciiSet
}

type stepKind int

const (
	stepFail stepKind = iota
	stepMatch
	stepSkip
	stepLiteral
	stepRune
	stepAssert
	stepCapture
	stepBranch
	stepGreedy
	// stepPossessive is a greedy run that gains nothing by giving back a rune.
	stepPossessive
	stepLazy
)

// An asciiSet has 1 for each byte in it. It can be indexed by any byte, and holds none beyond ASCII.
type asciiSet [256]byte

// holdsAll tests eight bytes with one branch, which is what a guest pays most for.
func (s *asciiSet) holdsAll(b *[8]byte) bool {
	return s[b[0]]&s[b[1]]&s[b[2]]&s[b[3]]&s[b[4]]&s[b[5]]&s[b[6]]&s[b[7]] != 0
}

// skip returns the position of the first byte from `at` on that is not in s, or the end.
func (s *asciiSet) skip(text []byte, at int) int {
	for at+8 <= len(text) && s.holdsAll((*[8]byte)(text[at:at+8])) {
		at += 8
	}
	for at < len(text) && s[text[at]] != 0 {
		at++
	}
	return at
}

// trimmed returns the length of text without the bytes of s at its end.
func (s *asciiSet) trimmed(text []byte) int {
	end := len(text)
	for end >= 8 && s.holdsAll((*[8]byte)(text[end-8:end])) {
		end -= 8
	}
	for end > 0 && s[text[end-1]] != 0 {
		end--
	}
	return end
}

// NewBacktracker returns a backtracker for re, or nil if re is too large to gain by one.
func NewBacktracker(re *syntax.Regexp) *Backtracker {
	const maxSteps = 2000
	prog, _ := syntax.Compile(re.Simplify()) // Compile has no failing path
	if len(prog.Inst) > maxSteps {
		return nil
	}
	b := &Backtracker{steps: make([]step, len(prog.Inst)), groups: make([]int, 2*re.MaxCap()+2)}
	b.start, b.anchored = &b.steps[prog.Start], prog.StartCond()&syntax.EmptyBeginText != 0
	for pc := range b.steps {
		b.steps[pc] = b.newStep(prog, uint32(pc))
	}
	known := map[*step]bool{}
	for pc := range b.steps {
		b.steps[pc].learnStarts(known)
	}
	// A literal's bytes are in order in the program, so the rest of it has been joined already.
	for pc := len(b.steps) - 1; pc >= 0; pc-- {
		if s := &b.steps[pc]; s.kind == stepLiteral && s.next.kind == stepLiteral {
			s.literal, s.next = append(s.literal, s.next.literal...), s.next.next
		}
	}
	b.opening = openingRun(b.start)
	if !b.anchored {
		b.landmark = findLandmark(b.start)
	}
	for pc := range b.steps {
		if s := &b.steps[pc]; s.kind == stepGreedy && s.other.excludes(s.next) {
			s.kind = stepPossessive
		}
	}
	return b
}

func (b *Backtracker) newStep(prog *syntax.Prog, pc uint32) step {
	inst := &prog.Inst[pc]
	s := step{inst: inst, next: &b.steps[inst.Out]}
	repeats := func(body uint32) bool { return prog.Inst[body].Op >= syntax.InstRune && prog.Inst[body].Out == pc }
	switch inst.Op {
	case syntax.InstFail:
	case syntax.InstMatch:
		s.kind = stepMatch
	case syntax.InstNop:
		s.kind = stepSkip
	case syntax.InstEmptyWidth:
		s.kind = stepAssert
	case syntax.InstCapture:
		s.kind = stepCapture
	case syntax.InstAlt, syntax.InstAltMatch:
		s.kind, s.other = stepBranch, &b.steps[inst.Arg]
		if repeats(inst.Out) {
			s.kind, s.next, s.other = stepGreedy, s.other, s.next
		} else if repeats(inst.Arg) {
			s.kind = stepLazy
		}
	default:
		s.kind = stepRune
		for r := range rune(utf8.RuneSelf) {
			if inst.MatchRune(r) {
				s.takes[r] = 1
			}
		}
		if inst.Op == syntax.InstRune1 && inst.Rune[0] < utf8.RuneSelf {
			s.kind, s.literal = stepLiteral, []byte{byte(inst.Rune[0])}
		}
	}
	return s
}

// learnStarts fills s.never. A step that leads back to itself without consuming rules out nothing.
func (s *step) learnStarts(known map[*step]bool) {
	if known[s] {
		return
	}
	known[s] = true
	switch s.kind {
	case stepMatch, stepFail:
	case stepLiteral, stepRune:
		for c := range utf8.RuneSelf {
			s.never[c] = 1 - s.takes[c]
		}
	case stepSkip, stepAssert, stepCapture:
		s.next.learnStarts(known)
		s.never = s.next.never
	default:
		s.next.learnStarts(known)
		s.other.learnStarts(known)
		for c := range utf8.RuneSelf {
			s.never[c] = s.next.never[c] & s.other.never[c]
		}
	}
}

// excludes reports whether next cannot start with any rune that s takes.
func (s *step) excludes(next *step) bool {
	folds := syntax.Flags(s.inst.Arg)&syntax.FoldCase != 0
	if folds || slices.ContainsFunc(s.inst.Rune, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return false
	}
	for c := range utf8.RuneSelf {
		if s.takes[c] != 0 && next.never[c] == 0 {
			return false
		}
	}
	return true
}

// openingRun returns the step for x if what starts at s opens with x* or x+, lazy or not.
func openingRun(s *step) *step {
	for s.kind == stepCapture {
		s = s.next
	}
	isRun := func(s *step) bool { return s.kind == stepGreedy || s.kind == stepLazy }
	switch {
	case isRun(s):
		return s.other
	case isRun(s.next) && s.next.other == s:
		return s
	}
	return nil
}

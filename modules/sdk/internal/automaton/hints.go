package automaton

import (
	"math/bits"
	"regexp/syntax"
	"unicode"
	"unicode/utf8"

	"cordon/hostfuncs/abi"
)

// Hints returns facts about every match of re that let the host skip text. The
// host tries them on the data and keeps the fastest.
//
// A reach is safe even with ^ or \b: the host starts the table so far before the
// first place where the fact holds that no match can begin at that very byte.
func Hints(re *syntax.Regexp) (hints []abi.Hint) {
	parts := sequence(re)
	shapes := make([]shape, len(parts))
	// reach[i] is the most bytes that the first i parts take; 0 if unknown.
	reach := make([]int, len(parts)+1)
	var whole shape
	var near byteSet
	nearReach := 0
	for i, part := range parts {
		shapes[i] = shapeOf(part)
		if whole = whole.then(shapes[i]); whole.most < unbounded {
			reach[i+1] = whole.most
			if whole.needs != near {
				near, nearReach = whole.needs, whole.most
			}
		}
	}
	if near != (byteSet{}) {
		hints = append(hints, abi.Hint{Kind: abi.HintBytes, Data: near.list(), Reach: nearReach})
	}
	if near != whole.needs {
		hints = append(hints, abi.Hint{Kind: abi.HintBytes, Data: whole.needs.list()})
	}

	if words, _, through := joinWords(parts); Shortest(words) >= 3 && len(words) <= 8192 {
		hint := abi.Hint{Kind: abi.HintWords, Length: min(Shortest(words), 16), Reach: reach[through]}
		if len(words) > 256 {
			hint.Length = min(hint.Length, 6)
		}
		for _, word := range words {
			hint.Data = append(hint.Data, word[:hint.Length]...)
		}
		hints = append(hints, hint)
	}

	run, runReach := whole, reach[len(parts)]
	for i, s := range shapes {
		if s.worthAsRun() > run.worthAsRun() {
			run, runReach = s, reach[i+1]
		}
	}
	if run.least >= 4 && run.worthAsRun() > 0 {
		hints = append(hints, abi.Hint{Kind: abi.HintRun, Data: run.uses.list(), Length: run.least, Reach: runReach})
	}
	return append(hints, columnHints(parts, shapes)...)
}

const unbounded = 1 << 16

// A shape is what is known of the bytes of every match of an expression.
type shape struct {
	least, most int
	// uses holds each byte that a match may have; needs, each that it must.
	uses, needs byteSet
}

func (s shape) then(t shape) shape {
	return shape{
		least: min(s.least+t.least, unbounded), most: min(s.most+t.most, unbounded),
		uses: s.uses.or(t.uses), needs: s.needs.or(t.needs),
	}
}

// worthAsRun is high for long runs of few ASCII bytes.
func (s shape) worthAsRun() int {
	return s.least * (90 - bits.OnesCount64(s.uses[0]) - bits.OnesCount64(s.uses[1]))
}

func shapeOf(re *syntax.Regexp) (s shape) {
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			s = s.then(runeShape(literalRanges(r, re.Flags&syntax.FoldCase != 0)))
		}
	case syntax.OpCharClass:
		return runeShape(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return runeShape([]rune{0, unicode.MaxRune})
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			s = s.then(shapeOf(sub))
		}
	case syntax.OpAlternate:
		s = shapeOf(re.Sub[0])
		for _, sub := range re.Sub[1:] {
			t := shapeOf(sub)
			s = shape{min(s.least, t.least), max(s.most, t.most), s.uses.or(t.uses), s.needs.and(t.needs)}
		}
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat, syntax.OpCapture:
		least, most := bounds(re)
		if s = shapeOf(re.Sub[0]); most < 0 {
			most = unbounded
		}
		if s.least, s.most = min(s.least*least, unbounded), min(s.most*most, unbounded); least == 0 {
			s.needs = byteSet{}
		}
	}
	return s
}

func runeShape(ranges []rune) shape {
	s := shape{least: 1, most: 1}
	for i := 0; i < len(ranges); i += 2 {
		for r := ranges[i]; r <= min(ranges[i+1], utf8.RuneSelf-1); r++ {
			s.uses.add(byte(r))
		}
		if ranges[i+1] >= utf8.RuneSelf {
			s.most, s.uses[2], s.uses[3] = utf8.UTFMax, 1<<64-1, 1<<64-1
		}
	}
	if len(ranges) == 2 && ranges[0] == ranges[1] && ranges[0] != utf8.RuneError && utf8.ValidRune(ranges[0]) {
		for _, b := range []byte(string(ranges[0])) {
			s.needs.add(b)
		}
		s.uses, s.least, s.most = s.needs, utf8.RuneLen(ranges[0]), utf8.RuneLen(ranges[0])
	}
	return s
}

type byteSet [4]uint64

func (s *byteSet) add(b byte) { s[b/64] |= 1 << (b % 64) }

func (s byteSet) or(t byteSet) byteSet {
	return byteSet{s[0] | t[0], s[1] | t[1], s[2] | t[2], s[3] | t[3]}
}

func (s byteSet) and(t byteSet) byteSet {
	return byteSet{s[0] & t[0], s[1] & t[1], s[2] & t[2], s[3] & t[3]}
}

func (s byteSet) list() (list []byte) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			list = append(list, byte(64*i+bits.TrailingZeros64(word)))
		}
	}
	return list
}

package automaton

import (
	"math/bits"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"

	"cordon/hostfuncs/abi"
)

const (
	// maxPrefixes is as many as eight alternatives can tell apart to any purpose.
	maxPrefixes = 64
	// maxWindows is how many column hints a pattern gets.
	maxWindows = 3
)

// A prefix is one way in which a match may begin: the bytes allowed at each position.
type prefix struct {
	columns []byteSet
	// closed is set once what follows has no fixed position.
	closed bool
	// wide is set if it holds a rune beyond ASCII.
	wide bool
}

// columnHints describes the most telling stretches of a sequence whose bytes lie at fixed distances.
func columnHints(parts []*syntax.Regexp, shapes []shape) (hints []abi.Hint) {
	type window struct {
		hint  abi.Hint
		worth int
	}
	var windows []window
	var before shape
	for start := 0; start < len(parts) && len(windows) < 4*maxWindows; {
		prefixes, end := []prefix{{}}, start
		for ; end < len(parts) && !slices.ContainsFunc(prefixes, prefix.isClosed); end++ {
			prefixes = extend(prefixes, parts[end])
		}
		if hint, worth := columnHint(prefixes); worth > 0 {
			if before.most < unbounded {
				hint.Reach = before.most + hint.Length
			}
			windows = append(windows, window{hint, worth})
		}
		for ; start < end; start++ {
			before = before.then(shapes[start])
		}
	}
	slices.SortStableFunc(windows, func(a, b window) int { return b.worth - a.worth })
	for _, w := range windows[:min(len(windows), maxWindows)] {
		hints = append(hints, w.hint)
	}
	return hints
}

func (p prefix) isClosed() bool { return p.closed }

// extend returns the prefixes of what begins with one of prefixes and goes on with re.
func extend(prefixes []prefix, re *syntax.Regexp) []prefix {
	if !slices.ContainsFunc(prefixes, func(p prefix) bool { return !p.closed }) {
		return prefixes
	}
	var longer []prefix
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune[:min(len(re.Rune), abi.MaxColumns)] {
			prefixes = extendByRune(prefixes, literalRanges(r, re.Flags&syntax.FoldCase != 0))
		}
		return prefixes
	case syntax.OpCharClass:
		return extendByRune(prefixes, re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return extendByRune(prefixes, []rune{0, unicode.MaxRune})
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			longer = append(longer, extend(prefixes, sub)...)
			if len(longer) > maxPrefixes {
				return closeAll(prefixes)
			}
		}
		return longer
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		return extendByRepeat(prefixes, re)
	}
	for _, sub := range re.Sub {
		prefixes = extend(prefixes, sub)
	}
	return prefixes
}

func extendByRepeat(prefixes []prefix, re *syntax.Regexp) []prefix {
	const fewCounts = 3
	least, most := bounds(re)
	for range min(least, abi.MaxColumns) {
		prefixes = extend(prefixes, re.Sub[0])
	}
	if most < 0 || least > abi.MaxColumns || most-least >= fewCounts {
		return closeAll(prefixes)
	}
	all, longest := slices.Clone(prefixes), prefixes
	for range most - least {
		longest = extend(longest, re.Sub[0])
		all = append(all, longest...)
	}
	if len(all) > maxPrefixes {
		return closeAll(prefixes)
	}
	return all
}

// extendByRune spells out a few runes beyond ASCII. Of more it takes only the first byte.
func extendByRune(prefixes []prefix, ranges []rune) (longer []prefix) {
	var ascii byteSet
	var wide []rune
	for i := 0; i < len(ranges); i += 2 {
		for r := ranges[i]; r <= min(ranges[i+1], utf8.RuneSelf-1); r++ {
			ascii.add(byte(r))
		}
		if ranges[i+1] >= utf8.RuneSelf {
			wide = append(wide, max(ranges[i], utf8.RuneSelf), ranges[i+1])
		}
	}
	endings := []prefix{{columns: []byteSet{ascii}}}
	words := spellings(wide)
	switch {
	case wide != nil && (words == nil || len(prefixes)*(1+len(words)) > maxPrefixes):
		endings, words = []prefix{{columns: []byteSet{ascii.or(beyondASCII)}, closed: true}}, nil
	case wide != nil && ascii == byteSet{}:
		endings = nil
	}
	for _, word := range words {
		ending := prefix{columns: make([]byteSet, len(word)), wide: true}
		for i := range len(word) {
			ending.columns[i].add(word[i])
		}
		endings = append(endings, ending)
	}
	for _, p := range prefixes {
		if p.closed {
			longer = append(longer, p)
			continue
		}
		for _, ending := range endings {
			columns := slices.Concat(p.columns, ending.columns)
			closed := ending.closed || len(columns) >= abi.MaxColumns
			longer = append(longer, prefix{columns, closed, p.wide || ending.wide})
		}
	}
	return longer
}

var beyondASCII = byteSet{2: 1<<64 - 1, 3: 1<<64 - 1}

func closeAll(prefixes []prefix) []prefix {
	prefixes = slices.Clone(prefixes)
	for i := range prefixes {
		prefixes[i].closed = true
	}
	return prefixes
}

// columnHint shares the prefixes out among eight alternatives, neighbours
// together. Its worth is about how many bits of text the hint pins down.
func columnHint(prefixes []prefix) (hint abi.Hint, worth int) {
	// Spellings such as the long s are rare, and need little of an alternative to themselves.
	share := func(p prefix) int {
		if p.wide {
			return 1
		}
		return 16
	}
	length, total := abi.MaxColumns, 0
	for _, p := range prefixes {
		length, total = min(length, len(p.columns)), total+share(p)
	}
	for position := range length {
		var halves [32]byte
		var allowed byteSet
		given := 0
		for _, p := range prefixes {
			alternative := byte(1) << (8 * given / total)
			given += share(p)
			allowed = allowed.or(p.columns[position])
			for _, b := range p.columns[position].list() {
				halves[b&15] |= alternative
				halves[16+b>>4] |= alternative
			}
		}
		hint.Data = append(hint.Data, halves[:]...)
		ascii := bits.OnesCount64(allowed[0]) + bits.OnesCount64(allowed[1])
		worth += max(7-bits.Len(uint(ascii)), 0)
	}
	hint.Kind, hint.Length = abi.HintColumns, length
	return hint, worth
}

// Package scan finds the lines that match regular expressions, in one pass over
// a file or a tree, at the speed of the host: the guest compiles the patterns
// into a table, and the host runs it on every core.
//
// Patterns have Go's syntax and apply to one line at a time, without its ending:
// a "\n" and any "\r" before it.
package scan

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/internal/automaton"
)

// Limits on the patterns of one scan, far above any that a person writes.
const (
	maxPatternBytes = 1 << 20
	// An automaton for more words than this takes too long to build exactly.
	manyWords = 600
)

// Patterns is a compiled set of patterns. Compiled in init, it is kept in the
// module's snapshot and costs a call nothing.
type Patterns struct {
	each  []*pattern
	table []byte
	hints []abi.Hint
	// beyondASCII says that some pattern tells one character outside ASCII from another.
	beyondASCII bool
	// dictionary tells which patterns are worth trying on a line.
	dictionary *automaton.Dictionary
}

// Compile compiles patterns. A line matches if any of them does.
func Compile(expressions ...string) (*Patterns, error) {
	p := new(Patterns)
	union := &syntax.Regexp{Op: syntax.OpAlternate}
	size := 0
	for _, expression := range expressions {
		if size += len(expression); size > maxPatternBytes {
			return nil, abi.Errorf(abi.TooLarge, "the pattern is longer than %d bytes; split it over several calls", maxPatternBytes)
		}
		tree, err := syntax.Parse(expression, syntax.Perl)
		if err != nil {
			return nil, explain(err)
		}
		p.beyondASCII = p.beyondASCII || isBeyondASCII(tree)
		trimmed := automaton.Trim(tree)
		one := &pattern{source: expression, tree: tree, words: automaton.Words(trimmed)}
		one.backtracker = sync.OnceValue(func() *automaton.Backtracker { return automaton.NewBacktracker(tree) })
		p.each = append(p.each, one)
		union.Sub = append(union.Sub, trimmed)
	}
	switch len(union.Sub) {
	case 0:
		union.Op = syntax.OpNoMatch
	case 1:
		union = union.Sub[0]
	}

	words, shortest := 0, maxPatternBytes
	for _, one := range p.each {
		words, shortest = words+len(one.words), min(shortest, automaton.Shortest(one.words))
	}
	var table *abi.Table
	exact := false
	if words <= manyWords || shortest < 3 {
		table, exact = automaton.Build(union)
	}
	if p.hints = automaton.Hints(union); !exact && shortest >= 3 {
		table = p.index().Table()
	}
	p.table = table.Append(nil)
	if len(p.each) > 1 {
		p.index()
	}
	return p, nil
}

// MustCompile is Compile for constant patterns. It panics on an error.
func MustCompile(expressions ...string) *Patterns {
	p, err := Compile(expressions...)
	if err != nil {
		panic(err)
	}
	return p
}

func (p *Patterns) index() *automaton.Dictionary {
	if p.dictionary == nil {
		words := make([][]string, len(p.each))
		for i, one := range p.each {
			words[i] = one.words
		}
		p.dictionary = automaton.NewDictionary(words)
	}
	return p.dictionary
}

// Candidates returns, in order and quickly, the numbers of the patterns whose
// required words are in text. Every pattern that matches is among them.
func (p *Patterns) Candidates(text []byte) []int {
	if len(p.each) == 1 {
		return []int{0}
	}
	return p.index().Candidates(text)
}

// Which returns, in order, the numbers of the patterns that match text.
func (p *Patterns) Which(text []byte) (which []int) {
	for _, i := range p.Candidates(text) {
		if p.Regexp(i, text).Match(text) {
			which = append(which, i)
		}
	}
	return which
}

// Groups returns how many capture groups a pattern has.
func (p *Patterns) Groups(pattern int) int { return p.each[pattern].tree.MaxCap() }

// Group returns the number of a pattern's named group, or -1.
func (p *Patterns) Group(pattern int, name string) int {
	return slices.Index(p.each[pattern].tree.CapNames(), name)
}

// ErrSyntax is wrapped by the error for a pattern that does not parse, and that
// may have been meant as plain text.
var ErrSyntax = errors.New("the pattern does not parse")

func explain(err error) error {
	var e *syntax.Error
	if !errors.As(err, &e) {
		return err
	}
	at := e.Expr[:min(len(e.Expr), 60)]
	switch {
	case hasAnyPrefix(at, "(?=", "(?!", "(?<=", "(?<!"):
		return abi.Errorf(abi.Invalid, "lookaround is not supported, at %q. Match the surrounding text itself and put a group around "+
			`the part you want: user=(\w+) for (?<=user=)\w+. To rule text out, use \b or a negated class such as [^0-9]`, at)
	case e.Code == syntax.ErrInvalidEscape && len(at) > 1 && strings.ContainsAny(at[1:2], "123456789kg"), hasAnyPrefix(at, "(?P="):
		return abi.Errorf(abi.Invalid, "a back-reference is not supported, at %q. Repeat the group's pattern, or list the "+
			`cases: "[^"]*"|'[^']*' for (["']).*\1`, at)
	case e.Code == syntax.ErrLarge || e.Code == syntax.ErrNestingDepth || e.Code == syntax.ErrInvalidRepeatSize:
		return abi.Errorf(abi.TooLarge, "the pattern has %s, at %q; a count may be at most 1000, nested counts multiplied", e.Code, at)
	}
	return fmt.Errorf("%w: %w", ErrSyntax, abi.Errorf(abi.Invalid, "%s, at %q", e.Code, at))
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}

package scan

import (
	"cmp"
	"fmt"
	"regexp"
	"regexp/syntax"

	"cordon/modules/sdk/internal/automaton"
)

// maxNarrowed is how many narrowed expressions are kept.
const maxNarrowed = 8192

// A pattern is one expression, with package regexp's view of it built on demand.
type pattern struct {
	source     string
	tree       *syntax.Regexp
	words      []string
	full, core *regexp.Regexp
	// backtracker finds groups faster than regexp. It is built on demand, and nil for a large pattern.
	backtracker func() *automaton.Backtracker

	// list is the pattern's long alternation, if it has one. regexp tries every
	// branch at every byte, so each line gets an expression with only the
	// branches whose words it holds.
	searched bool
	list     *syntax.Regexp
	branches *automaton.Dictionary
	narrowed map[string]*regexp.Regexp
}

// Regexp returns an expression that matches text exactly as the numbered
// pattern does, groups included. It may be good for that text alone.
func (p *Patterns) Regexp(number int, text []byte) *regexp.Regexp {
	one := p.each[number]
	if !one.searched {
		one.searched = true
		if one.list = longAlternation(one.tree); one.list != nil {
			words := make([][]string, len(one.list.Sub))
			for i, branch := range one.list.Sub {
				words[i] = automaton.Words(branch)
			}
			one.branches, one.narrowed = automaton.NewDictionary(words), map[string]*regexp.Regexp{}
		}
	}
	if one.list == nil {
		return one.whole()
	}
	return one.narrow(one.branches.Candidates(text))
}

// find is regexp's FindSubmatchIndex, with a result that is valid until the next call.
func (p *Patterns) find(number int, text []byte) []int {
	if b := p.each[number].backtracker(); b != nil {
		if groups, ok := b.Find(text); ok {
			return groups
		}
	}
	return p.Regexp(number, text).FindSubmatchIndex(text)
}

func (p *pattern) whole() *regexp.Regexp {
	if p.full == nil {
		p.full = regexp.MustCompile(p.source) // it has been parsed once already
	}
	return p.full
}

func (p *pattern) narrow(branches []int) *regexp.Regexp {
	key := fmt.Sprint(branches)
	if re, ok := p.narrowed[key]; ok {
		return re
	}
	all := p.list.Sub
	p.list.Sub = []*syntax.Regexp{{Op: syntax.OpNoMatch}}
	for _, i := range branches {
		p.list.Sub = append(p.list.Sub, all[i])
	}
	re, err := regexp.Compile(p.tree.String())
	if p.list.Sub = all; err != nil {
		return p.whole()
	}
	if len(p.narrowed) >= maxNarrowed {
		clear(p.narrowed)
	}
	p.narrowed[key] = re
	return re
}

// Core returns where in text the numbered pattern's first match starts, leaving
// out an opening such as .* that says nothing of where the match is; or -1.
func (p *Patterns) Core(number int, text []byte) int {
	one, re := p.each[number], p.Regexp(number, text)
	if one.list == nil {
		if one.core == nil {
			one.core, _ = regexp.Compile(automaton.Trim(one.tree).String()) // failing that, the whole pattern serves
		}
		re = cmp.Or(one.core, re)
	}
	if found := re.FindIndex(text); found != nil {
		return found[0]
	}
	return -1
}

// longAlternation finds one whose branches can be dropped without renumbering groups.
func longAlternation(re *syntax.Regexp) *syntax.Regexp {
	if re.Op == syntax.OpAlternate && len(re.Sub) >= 32 && re.MaxCap() == 0 {
		return re
	}
	for _, sub := range re.Sub {
		if list := longAlternation(sub); list != nil {
			return list
		}
	}
	return nil
}

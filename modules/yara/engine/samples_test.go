//go:build conformance

package engine

import (
	"encoding/base64"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/yara/pattern"
)

// An outline is what a sample of a rule is built from.
type outline struct {
	name        string
	definitions []definition
	condition   string
}

func outlines(source string) (all []outline) {
	p := parser{lexer: lexer{source: source}}
	var conditionAt int
	for p.take(); p.token.kind != tokenEnd; {
		switch t := p.take(); {
		case t.is("rule"):
			all, p.definitions = append(all, outline{name: p.take().text}), nil
		case t.is("strings") && p.accept(":"):
			p.stringsSection()
			all[len(all)-1].definitions = p.definitions
		case t.is("condition"):
			conditionAt = t.offset
		case t.is("}"):
			all[len(all)-1].condition = source[conditionAt:t.offset]
		}
	}
	return all
}

var (
	headerTest  = regexp.MustCompile(`uint(8|16|32)(be)?\(\s*(\w+)\s*\)\s*==\s*(\w+)`)
	sizeTest    = regexp.MustCompile(`filesize\s*>=?\s*(\w+)`)
	excuse      = regexp.MustCompile(`^\$(fp|filter|false|legit|not?_|n\d)`)
	hexComments = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|\s`)
	hexTokens   = regexp.MustCompile(`\[[^]]*\]|~?[\w?]{2}`)
)

// header returns bytes that pass the condition's tests of fixed offsets, the first test of each byte winning.
func (r outline) header() []byte {
	var header []byte
	for _, test := range slices.Backward(headerTest.FindAllStringSubmatch(r.condition, -1)) {
		bits, _ := strconv.Atoi(test[1])
		offset, isFixed := parseInteger(test[3])
		value, _ := parseInteger(test[4])
		for i := 0; isFixed && offset < 1024 && i < bits/8; i++ {
			at := int(offset) + i
			if test[2] == "be" {
				at = int(offset) + bits/8 - 1 - i
			}
			header = append(header, make([]byte, max(at+1-len(header), 0))...)
			header[at] = byte(value >> (8 * i))
		}
	}
	return header
}

// samples returns files built from a rule's strings: with its header and size, with neither, and two near misses.
func (g *generator) samples(r outline) []string {
	var wanted, all, damaged, halved []string
	for _, d := range r.definitions {
		text := g.instance(d.Definition)
		all = append(all, text)
		if excuse.MatchString(d.name) || text == "" {
			continue
		}
		at := g.IntN(len(text))
		miss := g.pick(text[:at]+string([]byte{text[at] ^ 1})+text[at+1:], text[:len(text)-1], text[1:])
		wanted, damaged = append(wanted, text), append(damaged, miss)
		halved = append(halved, g.pick(text, miss, "x"+text, strings.ToUpper(text)))
	}
	var padding string
	if test := sizeTest.FindStringSubmatch(r.condition); test != nil {
		size, _ := parseInteger(test[1])
		padding = strings.Repeat("\n", int(min(size, 600<<10)))
	}
	build := func(parts []string) string { return string(r.header()) + "\n" + strings.Join(parts, "\n") + padding }
	return []string{build(wanted), strings.Join(all, "\n\n"), build(damaged), build(halved)}
}

// instance returns bytes that a string should match.
func (g *generator) instance(d pattern.Definition) string {
	text := d.Source
	switch d.Form {
	case pattern.Hex:
		text = g.matchOf(hexTokens.ReplaceAllStringFunc(hexComments.ReplaceAllString(text, ""), g.hexAsRegexp))
	case pattern.Regexp:
		text = g.matchOf(text)
	}
	widen := func(narrow string) (wide string) {
		for i := range len(narrow) {
			wide += narrow[i:i+1] + "\x00"
		}
		return wide
	}
	if d.Wide && (!d.ASCII || g.IntN(2) == 0) {
		text = widen(text)
	}
	if d.Base64 || d.Base64Wide {
		text = base64.StdEncoding.EncodeToString([]byte(g.letters(0, 2) + text + "ab"))
		if !d.Base64 {
			text = widen(text)
		}
	}
	changed, key := []byte(text), d.XORMin+byte(g.IntN(int(d.XORMax-d.XORMin)+1))
	for i, b := range changed {
		if d.NoCase && b >= 'a' && b <= 'z' && g.IntN(2) == 0 {
			b -= 0x20
		}
		changed[i] = b ^ key
	}
	return string(changed)
}

func (g *generator) hexAsRegexp(token string) string {
	switch token[0] {
	case '[':
		least, _, _ := strings.Cut(token[1:len(token)-1], "-")
		n, _ := strconv.Atoi(least)
		return strings.Repeat("j", min(n, 1<<16))
	case '~':
		return `[^\x` + strings.ReplaceAll(token[1:], "?", "0") + "]"
	}
	return `\x` + strings.ReplaceAll(token, "?", g.pick("0", "7", "c"))
}

// matchOf writes a random match of a regular expression, as Go reads it. One that Go refuses gives nothing.
func (g *generator) matchOf(expression string) string {
	tree, err := syntax.Parse(strings.ReplaceAll(expression, "{,", "{0,"), syntax.Perl)
	if err != nil {
		return ""
	}
	return string(g.appendMatch(nil, tree))
}

func (g *generator) appendMatch(text []byte, n *syntax.Regexp) []byte {
	switch n.Op {
	case syntax.OpLiteral:
		for _, r := range n.Rune {
			text = append(text, byte(r))
		}
	case syntax.OpCharClass:
		text = append(text, byte(n.Rune[2*g.IntN(len(n.Rune)/2)]))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		text = append(text, 'x')
	case syntax.OpAlternate:
		text = g.appendMatch(text, n.Sub[g.IntN(len(n.Sub))])
	case syntax.OpQuest, syntax.OpStar:
		if g.IntN(2) == 0 {
			text = g.appendMatch(text, n.Sub[0])
		}
	case syntax.OpRepeat:
		for range n.Min {
			text = g.appendMatch(text, n.Sub[0])
		}
	default:
		for _, sub := range n.Sub {
			text = g.appendMatch(text, sub)
		}
	}
	return text
}

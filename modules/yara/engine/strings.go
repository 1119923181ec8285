package engine

import (
	"slices"
	"strings"

	"cordon/modules/yara/pattern"
)

// uses says what a condition asks about a string.
type uses uint8

const (
	// usedAt needs no search, since the one place can be tested.
	usedAt uses = 1 << iota
	usedFound
	usedCounted
)

// A definition is a string that waits for the condition, whose uses decide how it is compiled.
type definition struct {
	pattern.Definition
	name    string
	private bool
	uses    uses
}

const maxStrings = 50_000

func (p *parser) stringsSection() {
	p.named = map[string]int{}
	for p.token.kind == tokenString && p.token.text[0] == '$' {
		d := definition{name: p.take().text}
		if _, taken := p.named[d.name[1:]]; taken {
			p.fail("two strings have one name")
		}
		if d.name != "$" {
			p.named[d.name[1:]] = len(p.definitions)
		}
		p.expect("=")
		d.Definition = p.stringValue()
		p.modifiers(&d)
		p.definitions = append(p.definitions, d)
		if len(p.definitions) > maxStrings {
			p.fail("the rule has too many strings")
		}
	}
}

func (p *parser) stringValue() pattern.Definition {
	switch {
	case p.token.kind == tokenRegexp:
		return regexpDefinition(p.take().text)
	case p.token.is("{"):
		source, closed := p.lexer.hex()
		if !closed {
			p.fail("a hex string is malformed or not closed")
		}
		p.take()
		return pattern.Definition{Form: pattern.Hex, Source: source}
	}
	return pattern.Definition{Form: pattern.Text, Source: p.expectKind(tokenText, "a string")}
}

func (p *parser) modifiers(d *definition) {
	for {
		switch {
		case !p.atRule() && p.accept("private"):
			d.private = true
		case d.Form == pattern.Hex:
			return
		case p.accept("ascii"):
			d.ASCII = true
		case p.accept("wide"):
			d.Wide = true
		case p.accept("nocase"):
			d.NoCase = true
		case p.accept("fullword"):
			d.FullWord = true
		case p.accept("xor"):
			d.XOR = true
			d.XORMin, d.XORMax = p.xorKeys()
		case p.accept("base64"):
			d.Base64 = true
			p.alphabet(d)
		case p.accept("base64wide"):
			d.Base64Wide = true
			p.alphabet(d)
		default:
			p.checkModifiers(d)
			return
		}
	}
}

func (p *parser) checkModifiers(d *definition) {
	encoded := d.Base64 || d.Base64Wide
	switch {
	case d.Form == pattern.Regexp && (d.XOR || encoded):
		p.fail("xor and base64 are for text strings")
	case d.XOR && d.NoCase:
		p.fail("xor does not go with nocase")
	case encoded && (d.XOR || d.NoCase || d.FullWord):
		p.fail("base64 does not go with xor, nocase or fullword")
	}
}

func (p *parser) xorKeys() (least, most byte) {
	if !p.accept("(") {
		return 0, 255
	}
	low := p.integer()
	high := low
	if p.accept("-") {
		high = p.integer()
	}
	p.expect(")")
	if low > high || high > 255 {
		p.fail("xor's keys must go up, from 0 to 255")
	}
	return byte(low), byte(high)
}

func (p *parser) alphabet(d *definition) {
	if !p.accept("(") {
		return
	}
	d.Alphabet = p.expectKind(tokenText, "an alphabet")
	if len(d.Alphabet) != 64 {
		p.fail("a base64 alphabet must have 64 bytes")
	}
	p.expect(")")
}

// stringNumber returns the number that the rule's i-th string will have in the set.
func (p *parser) stringNumber(i int) uint32 { return uint32(len(p.set.strings) + i) }

// useString returns the number of the string that a token names, and notes the use.
func (p *parser) useString(t token, use uses) uint32 {
	name := t.text[1:]
	if name == "" {
		if p.looped == nil {
			p.fail("a string with no name is used outside a loop over strings")
		}
		*p.looped |= use
		return currentString
	}
	i, known := p.named[name]
	if !known {
		p.fail("there is no string $" + name)
	}
	p.definitions[i].uses |= use
	return p.stringNumber(i)
}

// stringSet reads `them` or a list in parentheses, and returns positions in definitions.
func (p *parser) stringSet() (members []int) {
	add := func(name string, isPrefix bool) {
		before := len(members)
		if i, known := p.named[name[1:]]; known && !isPrefix {
			members = append(members, i)
		} else {
			for i := range p.definitions {
				if other := p.definitions[i].name; other == name || isPrefix && strings.HasPrefix(other, name) {
					members = append(members, i)
				}
			}
		}
		switch {
		case len(members) == before:
			p.fail("there is no string " + name)
		case len(members) > 2*maxStrings:
			p.fail("a set of strings is too large")
		}
	}
	if p.accept("them") {
		add("$", true)
		return members
	}
	p.expect("(")
	for more := true; more; more = p.accept(",") {
		name := p.expectKind(tokenString, "a string's name")
		add(name, p.accept("*"))
	}
	p.expect(")")
	return members
}

// useStrings notes a use of each member of a set, and returns their numbers.
func (p *parser) useStrings(members []int, use uses) span {
	numbers := make([]uint32, len(members))
	for i, member := range members {
		p.definitions[member].uses |= use
		numbers[i] = p.stringNumber(member)
	}
	return p.appendList(numbers)
}

func (p *parser) compileStrings() {
	p.rule.strings = span{Start: p.stringNumber(0), End: p.stringNumber(len(p.definitions))}
	for _, d := range p.definitions {
		d.Weak = d.uses&^usedAt == 0
		first := uint32(len(p.set.pieces))
		pieces, err := p.patterns.Add(d.Definition, first)
		if err != nil {
			p.fail(err.Error())
		}
		for _, one := range pieces {
			weak := slices.ContainsFunc(pattern.Of(p.patterns.Patterns, one.Patterns), pattern.Pattern.Weak)
			p.set.pieces = append(p.set.pieces, piece{
				Piece: one, rule: uint32(len(p.set.rules)),
				counted: d.uses&usedCounted != 0 || len(pieces) > 1, weak: weak,
			})
		}
		p.set.strings = append(p.set.strings, ruleString{span{Start: first, End: uint32(len(p.set.pieces))}, d.private})
		p.info.Strings = append(p.info.Strings, d.name)
		p.checkSize()
	}
}

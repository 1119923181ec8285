package pattern

import (
	"errors"
	"strconv"
	"strings"
)

// maxRepeat is the largest count in braces, as in YARA.
const maxRepeat = 32767

// regexpParser reads YARA's dialect, which works on bytes and has no captures or look-around.
type regexpParser struct {
	rest           string
	noCase, dotAll bool
	err            error
}

func parseRegexp(source string, noCase, dotAll bool) (*node, error) {
	p := regexpParser{rest: source, noCase: noCase, dotAll: dotAll}
	tree := p.choice(0)
	if p.rest != "" {
		p.fail("an unmatched )")
	}
	return tree, p.err
}

func (p *regexpParser) fail(cause string) {
	if p.err == nil {
		p.err = errors.New(cause + " in a regular expression")
	}
	p.rest = ""
}

func (p *regexpParser) accept(b byte) bool {
	if p.rest == "" || p.rest[0] != b {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *regexpParser) take() (b byte) {
	if p.rest == "" {
		p.fail("an unexpected end")
		return 0
	}
	b, p.rest = p.rest[0], p.rest[1:]
	return b
}

func (p *regexpParser) choice(depth int) *node {
	if depth > maxNesting {
		p.fail("too many nested groups")
	}
	n := &node{kind: nodeChoice, subs: []*node{p.sequence(depth)}}
	for p.accept('|') {
		n.subs = append(n.subs, p.sequence(depth))
	}
	if len(n.subs) == 1 {
		return n.subs[0]
	}
	return n
}

func (p *regexpParser) sequence(depth int) *node {
	n := &node{kind: nodeSequence}
	for p.rest != "" && p.rest[0] != '|' && p.rest[0] != ')' {
		item := p.item(depth)
		if least, most, ok := p.quantifier(); ok {
			item = repeat(item, least, most, p.accept('?'))
		}
		n.subs = append(n.subs, item)
	}
	return n
}

func (p *regexpParser) quantifier() (least, most int, ok bool) {
	switch {
	case p.accept('*'):
		return 0, unbounded, true
	case p.accept('+'):
		return 1, unbounded, true
	case p.accept('?'):
		return 0, 1, true
	case !strings.HasPrefix(p.rest, "{"):
		return 0, 0, false
	}
	rest := strings.TrimLeft(p.rest[1:], "0123456789,")
	counts := p.rest[1 : len(p.rest)-len(rest)]
	if counts == "" || strings.Count(counts, ",") > 1 || !strings.HasPrefix(rest, "}") {
		return 0, 0, false // a plain brace
	}
	p.rest = rest[1:]
	low, high, isRange := strings.Cut(counts, ",")
	least = p.count(low, 0)
	most = least
	if isRange {
		most = p.count(high, unbounded)
	}
	if least > most {
		p.fail("a bad repeat interval")
	}
	return least, most, true
}

func (p *regexpParser) count(digits string, ifAbsent int) int {
	if digits == "" {
		return ifAbsent
	}
	n, err := strconv.Atoi(digits)
	if err != nil || n > maxRepeat {
		p.fail("a repeat count over " + strconv.Itoa(maxRepeat))
	}
	return n
}

func (p *regexpParser) item(depth int) *node {
	switch b := p.take(); b {
	case '(':
		group := p.choice(depth + 1)
		if !p.accept(')') {
			p.fail("a missing )")
		}
		return group
	case '[':
		return &node{class: p.bracket()}
	case '.':
		if p.dotAll {
			return &jumped
		}
		return &node{class: classOf('\n').inverse(), dot: true}
	case '^':
		return &node{kind: nodeAssertion, assertion: opBegin}
	case '$':
		return &node{kind: nodeAssertion, assertion: opEnd}
	case '*', '+', '?':
		p.fail("nothing to repeat")
		return &wildcard
	case '\\':
		return p.escape()
	default:
		return p.literal(b)
	}
}

func (p *regexpParser) literal(b byte) *node {
	if p.noCase && isLetter(b) {
		return &node{class: classOf(b).folded()}
	}
	return &single[b]
}

func (p *regexpParser) escape() *node {
	switch {
	case p.accept('b'):
		return &node{kind: nodeAssertion, assertion: opBoundary}
	case p.accept('B'):
		return &node{kind: nodeAssertion, assertion: opNotBoundary}
	case p.rest != "" && isDigit(p.rest[0]):
		p.fail("a backreference")
	}
	b, class := p.escaped()
	if class.size() > 1 {
		return &node{class: class}
	}
	return p.literal(b)
}

// escaped reads what follows a backslash, as the byte that it is in a range and the class that it is elsewhere.
func (p *regexpParser) escaped() (byte, Class) {
	b := p.take()
	if class, ok := namedClass(b); ok {
		return b, class
	}
	if i := strings.IndexByte("ntrfa", b); i >= 0 {
		b = "\n\t\r\f\a"[i]
	} else if b == 'x' {
		high, highOK := HexDigit(p.take())
		low, lowOK := HexDigit(p.take())
		if !highOK || !lowOK {
			p.fail(`a bad \x escape`)
		}
		b = high<<4 | low
	}
	return b, classOf(b)
}

func namedClass(name byte) (c Class, ok bool) {
	switch name {
	case 'w', 'W':
		c.add('0', '9')
		c.add('A', 'Z')
		c.add('a', 'z')
		c.add('_', '_')
	case 'd', 'D':
		c.add('0', '9')
	case 's', 'S':
		c.add('\t', '\r')
		c.add(' ', ' ')
	default:
		return c, false
	}
	if name < 'a' {
		c = c.inverse()
	}
	return c, true
}

func (p *regexpParser) bracket() (c Class) {
	negated := p.accept('^')
	for first := true; p.err == nil && (first || !p.accept(']')); first = false {
		low, class := p.member()
		if len(p.rest) >= 2 && p.rest[0] == '-' && p.rest[1] != ']' {
			p.take()
			high, _ := p.member()
			if high < low {
				p.fail("a bad character range")
			}
			class = Class{}
			class.add(low, high)
		}
		c = c.union(class)
	}
	if p.noCase {
		c = c.folded()
	}
	if negated {
		return c.inverse()
	}
	return c
}

func (p *regexpParser) member() (byte, Class) {
	if p.accept('\\') {
		return p.escaped()
	}
	b := p.take()
	return b, classOf(b)
}

func isLetter(b byte) bool { return (b|0x20)-'a' < 26 }

func isDigit(b byte) bool { return b-'0' < 10 }

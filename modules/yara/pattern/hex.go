package pattern

import (
	"errors"
	"strconv"
	"strings"
)

// hexParser reads what stands between a hex string's braces.
type hexParser struct {
	rest string
	err  error
}

func parseHex(source string) (*node, error) {
	p := hexParser{rest: source}
	tree := p.sequence(0)
	if p.rest != "" {
		p.fail("unexpected " + strconv.Quote(p.rest[:1]))
	}
	return tree, p.err
}

func (p *hexParser) fail(cause string) {
	if p.err == nil {
		p.err = errors.New(cause + " in a hex string")
	}
	p.rest = ""
}

// skipBlanks passes over white space and comments.
func (p *hexParser) skipBlanks() {
	for p.rest != "" {
		switch {
		case p.rest[0] <= ' ':
			p.rest = p.rest[1:]
		case strings.HasPrefix(p.rest, "//"):
			_, p.rest, _ = strings.Cut(p.rest, "\n")
		case strings.HasPrefix(p.rest, "/*"):
			_, p.rest, _ = strings.Cut(p.rest[2:], "*/")
		default:
			return
		}
	}
}

func (p *hexParser) accept(b byte) bool {
	p.skipBlanks()
	if p.rest == "" || p.rest[0] != b {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *hexParser) sequence(depth int) *node {
	n := &node{kind: nodeSequence}
	for p.skipBlanks(); p.rest != "" && p.rest[0] != '|' && p.rest[0] != ')'; p.skipBlanks() {
		n.subs = append(n.subs, p.item(depth))
	}
	switch {
	case len(n.subs) == 0:
		p.fail("no bytes")
	case n.subs[0].kind == nodeRepeat, n.subs[len(n.subs)-1].kind == nodeRepeat:
		p.fail("a jump at the start or the end")
	}
	return n
}

func (p *hexParser) item(depth int) *node {
	switch {
	case p.accept('['):
		jump := p.jump()
		if depth > 0 && jump.max == unbounded {
			p.fail("an unbounded jump in an alternative")
		}
		return jump
	case p.accept('('):
		return p.choice(depth + 1)
	case p.accept('~'):
		negated := p.maskedByte().class.inverse()
		if negated.size() == 0 {
			p.fail("~??")
		}
		return &node{class: negated}
	}
	return p.maskedByte()
}

func (p *hexParser) choice(depth int) *node {
	if depth > maxNesting {
		p.fail("too many nested alternatives")
	}
	n := &node{kind: nodeChoice, subs: []*node{p.sequence(depth)}}
	for p.accept('|') {
		n.subs = append(n.subs, p.sequence(depth))
	}
	if !p.accept(')') {
		p.fail("a missing )")
	}
	return n
}

var wildcard = node{class: anyByte}

func (p *hexParser) maskedByte() *node {
	if len(p.rest) < 2 {
		p.fail("half a byte")
		return &wildcard
	}
	var value, mask byte
	for _, digit := range []byte(p.rest[:2]) {
		value, mask = value<<4, mask<<4
		if digit == '?' {
			continue
		}
		nibble, ok := HexDigit(digit)
		if !ok {
			p.fail("unexpected " + strconv.Quote(p.rest[:2]))
			return &wildcard
		}
		value, mask = value|nibble, mask|0xf
	}
	p.rest = p.rest[2:]
	switch mask {
	case 0xff:
		return &single[value]
	case 0:
		return &wildcard
	}
	return &node{class: maskedClass(value, mask)}
}

// HexDigit returns the value of a hexadecimal digit.
func HexDigit(digit byte) (value byte, ok bool) {
	if lower := digit | 0x20; lower >= 'a' && lower <= 'f' {
		return lower - 'a' + 10, true
	}
	return digit - '0', digit-'0' < 10
}

var jumped = node{class: anyByte, dot: true}

func (p *hexParser) jump() *node {
	least := p.number(0)
	most := least
	if p.accept('-') {
		most = p.number(unbounded)
	}
	if !p.accept(']') || least > most || least == unbounded {
		p.fail("a bad jump")
	}
	return repeat(&jumped, least, most, true)
}

func (p *hexParser) number(ifAbsent int) int {
	p.skipBlanks()
	rest := strings.TrimLeft(p.rest, "0123456789")
	digits := p.rest[:len(p.rest)-len(rest)]
	if digits == "" {
		return ifAbsent
	}
	p.rest = rest
	n, _ := strconv.Atoi(digits) // one that is too large comes back as the largest
	return min(n, unbounded)
}

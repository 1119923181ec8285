package engine

import (
	"strconv"
	"strings"

	"cordon/modules/yara/library"
	"cordon/modules/yara/pattern"
)

const (
	// maxNesting bounds the depth of a condition, and maxRuleDepth a chain of rules that name one another.
	maxNesting   = 400
	maxRuleDepth = 64
)

func (p *parser) emit(n node) uint32 {
	p.checkSize()
	return pattern.Append(&p.set.nodes, n).Start
}

// emitInteger adds an operator whose result is an integer or a truth value.
func (p *parser) emitInteger(op operator, a, b, c uint32) uint32 {
	return p.emit(node{op, library.Integer, a, b, c})
}

func (p *parser) constant(v library.Value) uint32 {
	return p.emit(node{op: opConstant, kind: v.Kind, a: uint32(v.Int), b: uint32(v.Int >> 32)})
}

func (p *parser) kindOf(n uint32) library.Kind { return p.set.nodes[n].kind }

// deeper counts a level of nesting. The caller restores the count.
func (p *parser) deeper() {
	p.nesting++
	if p.nesting > maxNesting {
		p.fail("the condition is nested too deeply")
	}
}

func (p *parser) condition() uint32 { return p.chain("or", opOr, p.conjunction) }

func (p *parser) conjunction() uint32 { return p.chain("and", opAnd, p.negation) }

// chain reads operands with a keyword between them into one node, so that a long list is not a deep one.
func (p *parser) chain(keyword string, op operator, operand func() uint32) uint32 {
	first := operand()
	if !p.token.is(keyword) {
		return first
	}
	operands := []uint32{first}
	for p.accept(keyword) {
		operands = append(operands, operand())
	}
	list := p.appendList(operands)
	return p.emitInteger(op, 0, list.Start, list.End)
}

func (p *parser) negation() uint32 {
	p.deeper()
	defer func() { p.nesting-- }()
	switch {
	case p.accept("not"):
		return p.emitInteger(opNot, p.negation(), 0, 0)
	case p.accept("defined"):
		return p.emitInteger(opDefined, p.negation(), 0, 0)
	case p.accept("for"):
		return p.forLoop()
	case p.token.is("all"), p.token.is("any"), p.token.is("none"):
		return p.of(p.quantifier())
	}
	left := p.arithmetic()
	if p.token.is("of") || p.token.is("%") {
		return p.of(loop{quantifier: p.needInteger(left), percent: p.accept("%")})
	}
	return p.comparison(left)
}

var comparisons = map[string]operator{
	"==": opEqual, "!=": opNotEqual, "<": opLess, "<=": opLessOrEqual, ">": opGreater, ">=": opGreaterOrEqual,
	"contains": opContains, "icontains": opIContains, "startswith": opStartsWith, "istartswith": opIStartsWith,
	"endswith": opEndsWith, "iendswith": opIEndsWith, "iequals": opIEquals, "matches": opMatches,
}

func isNumber(k library.Kind) bool { return k == library.Integer || k == library.Float }

func (p *parser) comparison(left uint32) uint32 {
	symbol := p.token.text
	op, isComparison := comparisons[symbol]
	if !isComparison || !p.accept(symbol) {
		return left
	}
	right := p.arithmetic()
	a, b := p.kindOf(left), p.kindOf(right)
	fits := a == library.Text && b == library.Text
	switch {
	case op == opMatches:
		fits = a == library.Text && b == library.Regexp
	case op <= opGreaterOrEqual:
		fits = fits || isNumber(a) && isNumber(b)
	}
	if !fits {
		p.fail("the operands of " + symbol + " have the wrong types")
	}
	return p.emitInteger(op, left, right, 0)
}

// infixes has each arithmetic operator. The higher its precedence, the tighter it binds.
var infixes = map[string]struct {
	op         operator
	precedence int
}{
	"|": {opBitOr, 1}, "^": {opBitXor, 2}, "&": {opBitAnd, 3}, "<<": {opShiftLeft, 4}, ">>": {opShiftRight, 4},
	"+": {opAdd, 5}, "-": {opSubtract, 5}, "*": {opMultiply, 6}, `\`: {opDivide, 6}, "%": {opModulo, 6},
}

func (p *parser) arithmetic() uint32 { return p.infix(1) }

func (p *parser) infix(least int) uint32 {
	outer := p.nesting
	left := p.unary()
	for p.token.kind == tokenSymbol {
		symbol := p.token.text
		infix := infixes[symbol]
		if infix.precedence < least || symbol == "%" && p.following().is("of") {
			break
		}
		p.take()
		p.deeper()
		right := p.infix(infix.precedence + 1)
		a, b := p.kindOf(left), p.kindOf(right)
		if !isNumber(a) || !isNumber(b) || max(a, b) == library.Float && infix.op > opDivide {
			p.fail("the operands of " + symbol + " have the wrong types")
		}
		left = p.emit(node{op: infix.op, kind: max(a, b), a: left, b: right})
	}
	p.nesting = outer
	return left
}

func (p *parser) needInteger(n uint32) uint32 {
	if p.kindOf(n) != library.Integer {
		p.fail("an integer is needed")
	}
	return n
}

func (p *parser) integerOperand() uint32 { return p.needInteger(p.arithmetic()) }

// unary leaves the count of nesting for infix to restore.
func (p *parser) unary() uint32 {
	p.deeper()
	switch {
	case p.accept("~"):
		return p.emitInteger(opComplement, p.needInteger(p.unary()), 0, 0)
	case p.accept("-"):
		operand := p.unary()
		if !isNumber(p.kindOf(operand)) {
			p.fail("a number is needed")
		}
		return p.emit(node{op: opNegate, kind: p.kindOf(operand), a: operand})
	}
	return p.primary()
}

func (p *parser) primary() uint32 {
	switch p.token.kind {
	case tokenInteger:
		return p.constant(library.Int(p.integer()))
	case tokenFloat:
		x, _ := strconv.ParseFloat(p.take().text, 64) // one that is too large is infinite
		return p.constant(library.Real(x))
	case tokenText:
		text := pattern.Append(&p.set.texts, []byte(p.take().text)...)
		return p.emit(node{op: opText, kind: library.Text, a: text.Start, b: text.End})
	case tokenRegexp:
		number, err := p.patterns.AddOperand(regexpDefinition(p.take().text))
		if err != nil {
			p.fail(err.Error())
		}
		return p.constant(library.Value{Kind: library.Regexp, Int: int64(number)})
	case tokenString:
		return p.stringTest(p.take())
	case tokenWord:
		return p.word()
	}
	if !p.accept("(") {
		p.unexpected("an expression")
	}
	inner := p.condition()
	p.expect(")")
	return inner
}

// bounds reads (LOW..HIGH).
func (p *parser) bounds() (low, high uint32) {
	p.expect("(")
	low = p.integerOperand()
	p.expect("..")
	high = p.integerOperand()
	p.expect(")")
	return low, high
}

func (p *parser) stringTest(t token) uint32 {
	switch sigil := t.text[0]; {
	case sigil == '$' && p.accept("at"):
		return p.emitInteger(opFoundAt, p.useString(t, usedAt), p.integerOperand(), 0)
	case sigil == '$' && p.accept("in"):
		low, high := p.bounds()
		return p.emitInteger(opFoundIn, p.useString(t, usedCounted), low, high)
	case sigil == '$':
		return p.emitInteger(opFound, p.useString(t, usedFound), 0, 0)
	case sigil == '#' && p.accept("in"):
		low, high := p.bounds()
		return p.emitInteger(opCountIn, p.useString(t, usedCounted), low, high)
	case sigil == '#':
		return p.emitInteger(opCount, p.useString(t, usedCounted), 0, 0)
	case sigil == '@':
		return p.emitInteger(opOffset, p.useString(t, usedCounted), p.occurrence(), 0)
	}
	return p.emitInteger(opLength, p.useString(t, usedCounted), p.occurrence(), 0)
}

// occurrence reads the index after @a or !a, which is 1 if it is left out.
func (p *parser) occurrence() uint32 {
	if !p.accept("[") {
		return p.constant(library.Int(1))
	}
	index := p.integerOperand()
	p.expect("]")
	return index
}

// readFormat returns the b of an opRead, given a name such as uint16be, or zero for any other name.
func readFormat(name string) (format uint32) {
	name, unsigned := strings.CutPrefix(name, "u")
	name, bigEndian := strings.CutSuffix(name, "be")
	switch name {
	case "int8":
		format = 1
	case "int16":
		format = 2
	case "int32":
		format = 4
	default:
		return 0
	}
	if !unsigned {
		format |= readSigned
	}
	if bigEndian {
		format |= readBigEndian
	}
	return format
}

func (p *parser) word() uint32 {
	switch format := readFormat(p.token.text); {
	case p.token.is("true"), p.token.is("false"):
		return p.constant(library.Bool(p.take().text == "true"))
	case p.accept("filesize"):
		return p.emitInteger(opFilesize, 0, 0, 0)
	case format != 0:
		p.take()
		p.expect("(")
		offset := p.integerOperand()
		p.expect(")")
		return p.emitInteger(opRead, offset, format, 0)
	}
	name := p.identifier()
	if v := p.variableNamed(name); v != nil && v.element.name == "" {
		return p.emit(node{op: opVariable, kind: v.kind, a: v.number})
	} else if v == nil && !p.token.is(".") {
		if number, isRule := p.ruleNamed(name); isRule {
			return p.emitInteger(opRule, p.useRule(number), 0, 0)
		}
	}
	return p.call(p.member(name))
}

// ruleNamed looks in the namespace and then, unless the name is an external's, in the files compiled before it:
// many sets keep their shared rules in a file that nothing includes.
func (p *parser) ruleNamed(name string) (number uint32, ok bool) {
	if number, ok = p.space.byName[name]; ok {
		return number, true
	}
	if _, isExternal := library.Lookup(name); isExternal {
		return 0, false
	}
	number, ok = p.latest[name]
	return number, ok
}

func (p *parser) useRule(number uint32) uint32 {
	used := &p.set.rules[number]
	if used.refused {
		p.fail("it needs the rule " + p.names[number] + ", which was refused")
	}
	used.referenced = true
	p.depth = max(p.depth, p.depths[number]+1)
	if p.depth > maxRuleDepth {
		p.fail("too many rules depend on one another in a chain")
	}
	return number
}

// A member is a name as library.Function has it, and the nodes of its indexes and arguments.
type member struct {
	name string
	args []uint32
}

// member reads what follows the name of a module, an external or a variable that stands for an element.
func (p *parser) member(first string) member {
	const longest = 200
	m := member{name: first}
	if v := p.variableNamed(first); v != nil {
		m = member{v.element.name, append([]uint32(nil), v.element.args...)}
	}
	argument := func(n uint32) {
		m.name, m.args = m.name+p.kindOf(n).Letter(), append(m.args, n)
	}
	for len(m.name) < longest {
		switch {
		case p.accept("."):
			m.name += "." + p.identifier()
		case p.accept("["):
			m.name += "["
			argument(p.arithmetic())
			p.expect("]")
			m.name += "]"
		case p.accept("("):
			m.name += "("
			for more := !p.token.is(")"); more && len(m.name) < longest; more = p.accept(",") {
				argument(p.condition())
			}
			p.expect(")")
			m.name += ")"
		default:
			return m
		}
	}
	return m
}

func (p *parser) call(m member) uint32 {
	if value, isConstant := library.Constant(m.name); isConstant {
		return p.constant(library.Int(value))
	}
	number, known := library.Lookup(m.name)
	switch module, _, isMember := strings.Cut(m.name, "."); {
	case known:
	case !isMember:
		p.fail("there is no rule or external variable " + m.name)
	case !library.IsModule(module):
		p.fail("the module " + module + " is not supported")
	default:
		p.fail(m.name + " is not supported")
	}
	args := p.appendList(m.args)
	return p.emit(node{opCall, library.Functions[number].Result, number, args.Start, args.End})
}

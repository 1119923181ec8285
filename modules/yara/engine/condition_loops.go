package engine

import (
	"slices"
	"strings"

	"cordon/modules/yara/library"
	"cordon/modules/yara/pattern"
)

// A variable is a loop's. In a loop over an array it stands for an element, whose last index is the loop's count.
type variable struct {
	name    string
	number  uint32
	kind    library.Kind
	element member
}

func (p *parser) variableNamed(name string) *variable {
	for i := range slices.Backward(p.variables) {
		if p.variables[i].name == name {
			return &p.variables[i]
		}
	}
	return nil
}

func (p *parser) emitLoop(op operator, l loop) uint32 {
	return p.emitInteger(op, pattern.Append(&p.set.loops, l).Start, 0, 0)
}

func (p *parser) quantifier() loop {
	switch {
	case p.accept("all"):
		return loop{quantifier: p.constant(library.Value{})}
	case p.accept("any"):
		return loop{quantifier: p.constant(library.Int(1))}
	case p.accept("none"):
		return loop{quantifier: p.constant(library.Int(0))}
	}
	return loop{quantifier: p.integerOperand(), percent: p.accept("%")}
}

// of reads what follows the quantifier in `2 of them`.
func (p *parser) of(l loop) uint32 {
	p.expect("of")
	if p.token.is("(") && p.following().kind == tokenWord {
		l.items = p.appendList(p.ruleSet())
		return p.emitLoop(opOfRules, l)
	}
	members := p.stringSet()
	var use uses
	l.placed = p.token.is("at") || p.token.is("in")
	l.body = p.overStrings(&use, func() uint32 { return p.stringTest(token{kind: tokenString, text: "$"}) })
	l.items = p.useStrings(members, use)
	return p.emitLoop(opOfStrings, l)
}

// overStrings reads the body of a loop over strings, and collects what it asks about each.
func (p *parser) overStrings(use *uses, read func() uint32) uint32 {
	outer := p.looped
	p.looped = use
	body := read()
	p.looped = outer
	return body
}

func (p *parser) ruleSet() (members []uint32) {
	p.expect("(")
	for more := true; more; more = p.accept(",") {
		before, name := len(members), p.identifier()
		if p.accept("*") {
			for _, number := range p.space.visible {
				if strings.HasPrefix(p.names[number], name) {
					members = append(members, p.useRule(number))
				}
			}
		} else if number, known := p.ruleNamed(name); known {
			members = append(members, p.useRule(number))
		}
		switch {
		case len(members) == before:
			p.fail("there is no rule " + name)
		case len(members) > maxStrings:
			p.fail("a set of rules is too large")
		}
	}
	p.expect(")")
	return members
}

func (p *parser) body() uint32 {
	p.expect(":")
	p.expect("(")
	body := p.condition()
	p.expect(")")
	return body
}

func (p *parser) forLoop() uint32 {
	l := p.quantifier()
	if p.accept("of") {
		members := p.stringSet()
		var use uses
		l.body = p.overStrings(&use, p.body)
		l.items = p.useStrings(members, use)
		return p.emitLoop(opOfStrings, l)
	}
	outer := p.variables
	l.variable = uint32(len(outer))
	if l.variable >= maxVariables {
		p.fail("loops are nested too deeply")
	}
	declared := []variable{{name: p.identifier(), number: l.variable, kind: library.Integer}}
	if p.accept(",") {
		declared = append(declared, variable{name: p.identifier(), number: l.variable})
	}
	p.expect("in")
	op, items := opForRange, []uint32(nil)
	if p.token.is("(") && len(declared) == 1 {
		op, items = p.listedItems(&declared[0])
	} else {
		items = p.elements(declared)
	}
	l.items = p.appendList(items)
	p.variables = slices.Concat(outer, declared)
	l.body = p.body()
	p.variables = outer
	return p.emitLoop(op, l)
}

// listedItems reads a range or a list of values, and gives the variable their kind.
func (p *parser) listedItems(v *variable) (operator, []uint32) {
	p.expect("(")
	items := []uint32{p.arithmetic()}
	if p.accept("..") {
		items = []uint32{p.needInteger(items[0]), p.integerOperand()}
		p.expect(")")
		return opForRange, items
	}
	v.kind = p.kindOf(items[0])
	for p.accept(",") {
		item := p.arithmetic()
		if p.kindOf(item) != v.kind {
			p.fail("the items of a list have different types")
		}
		items = append(items, item)
	}
	p.expect(")")
	return opForEach, items
}

// elements reads the name of an array, or for two variables that of a dictionary. It makes the variables stand for
// an element, and returns the ends of the range of indexes.
func (p *parser) elements(declared []variable) []uint32 {
	array := p.member(p.identifier())
	parts := []string{""}
	if len(declared) == 2 {
		array.name, parts = array.name+"_list", []string{".key", ".value"}
	}
	index := p.emitInteger(opVariable, declared[0].number, 0, 0)
	for i, part := range parts {
		declared[i].element = member{array.name + "[i]" + part, slices.Concat(array.args, []uint32{index})}
	}
	length := p.call(member{array.name + "#", array.args})
	last := p.emitInteger(opSubtract, length, p.constant(library.Int(1)), 0)
	return []uint32{p.constant(library.Int(0)), last}
}

package engine

import (
	"strconv"
	"strings"

	"cordon/modules/yara/library"
	"cordon/modules/yara/pattern"
)

// A parser compiles one file, in one pass. A fault unwinds it to the end of the statement.
type parser struct {
	*Compiler
	space        *namespace
	name         string
	includeDepth int

	lexer lexer
	// token is the next one, which has not been taken.
	token token
	// line is that of the offset counted.
	line, counted int
	draft
}

// A draft is the rule that is being compiled.
type draft struct {
	rule rule
	info Info
	// definitions are its strings, and named finds one by its name.
	definitions []definition
	named       map[string]int
	variables   []variable
	// looped is the uses of $ in the loop over strings that is open, or nil.
	looped *uses
	// nesting is that of the expression being read, and depth that of the rules which it names.
	nesting, depth int
	startSize      int
}

// A fault is the cause of a refusal.
type fault string

func (p *parser) fail(cause string) { panic(fault(cause)) }

func (p *parser) unexpected(wanted string) {
	const longest = 30
	switch p.token.kind {
	case tokenBad:
		p.fail(p.token.text)
	case tokenEnd:
		p.fail("the file ends before " + wanted)
	}
	p.fail("expected " + wanted + ", not " + strconv.QuoteToASCII(p.token.text[:min(len(p.token.text), longest)]))
}

func (p *parser) take() token {
	taken := p.token
	p.token = p.lexer.next()
	return taken
}

// is reports whether a token is a keyword or a symbol.
func (t token) is(text string) bool {
	return t.text == text && (t.kind == tokenWord || t.kind == tokenSymbol)
}

// following returns the token after the next.
func (p *parser) following() token {
	ahead := p.lexer
	return ahead.next()
}

func (p *parser) accept(text string) bool {
	if !p.token.is(text) {
		return false
	}
	p.take()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected(text)
	}
}

func (p *parser) expectKind(kind tokenKind, wanted string) string {
	if p.token.kind != kind {
		p.unexpected(wanted)
	}
	return p.take().text
}

func (p *parser) identifier() string {
	const longest = 128
	if p.token.kind == tokenWord && len(p.token.text) > longest {
		p.fail("a name is too long")
	}
	if p.atRule() {
		p.unexpected("a name")
	}
	return p.expectKind(tokenWord, "a name")
}

func (p *parser) integer() int64 {
	n, ok := parseInteger(p.expectKind(tokenInteger, "a number"))
	if !ok {
		p.fail("a number is malformed or too large")
	}
	return n
}

func (p *parser) file() {
	p.take()
	for p.token.kind != tokenEnd && !p.stop() {
		if p.size() > maxSetBytes {
			p.refuse(Refusal{Source: p.name, Line: p.lineOf(p.token.offset), Cause: errSetTooLarge})
			return
		}
		p.statement()
	}
}

var errSetTooLarge = "the rules before it fill the " + strconv.Itoa(maxSetBytes>>20) + " MiB that a set may take"

// lineOf returns the line of an offset that is not before the last one asked about.
func (p *parser) lineOf(offset int) int {
	p.line += strings.Count(p.lexer.source[p.counted:offset], "\n")
	p.counted = offset
	return p.line
}

// statement compiles an import, an include or a rule. If that fails, it takes back what it added to the tables.
func (p *parser) statement() {
	set, patterns, start := p.set, p.patterns.Mark(), p.token.offset
	p.draft = draft{startSize: p.size()}
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		refused, isFault := cause.(fault)
		if !isFault {
			panic(cause)
		}
		p.set = set
		p.patterns.Undo(patterns)
		p.abandon(start, string(refused))
	}()
	switch {
	case p.accept("import"):
		p.expectKind(tokenText, "a module's name") // an unknown one costs only the rules that use it
	case p.accept("include"):
		line := p.lineOf(start)
		if err := p.include(p.expectKind(tokenText, "a file's name")); err != nil {
			p.refuse(Refusal{Source: p.name, Line: line, Cause: err.Error()})
		}
	default:
		p.ruleStatement()
	}
}

// abandon notes a refusal, and moves to the next statement after the one at an offset.
func (p *parser) abandon(start int, cause string) {
	p.refuse(Refusal{Rule: p.info.Name, Source: p.name, Line: p.lineOf(p.token.offset), Cause: cause})
	if p.info.Name != "" {
		refused := rule{global: p.rule.global, refused: true}
		p.addRule(p.space, refused, Info{Name: p.info.Name, Source: p.name}, 0)
	}
	for p.token.kind != tokenEnd && (p.token.offset == start || !p.atStatement()) {
		if p.token.kind == tokenBad && p.lexer.at == len(p.lexer.source) && p.token.text != cause {
			p.refuse(Refusal{Source: p.name, Line: p.lineOf(p.token.offset), Cause: p.token.text})
		}
		p.take()
	}
}

func (p *parser) atStatement() bool {
	return p.atRule() || (p.token.is("import") || p.token.is("include")) && p.following().kind == tokenText
}

func (p *parser) atRule() bool {
	ahead, t := p.lexer, p.token
	for i := 0; i < 2 && (t.is("private") || t.is("global")); i++ {
		t = ahead.next()
	}
	return t.is("rule")
}

func (p *parser) ruleStatement() {
	for p.token.is("private") || p.token.is("global") {
		if p.take().text == "global" {
			p.rule.global = true
		} else {
			p.rule.private = true
		}
	}
	p.expect("rule")
	p.info = Info{Name: p.identifier(), Source: p.name}
	if p.accept(":") {
		for p.token.kind == tokenWord {
			p.identifier() // a tag
		}
	}
	p.expect("{")
	if p.section("meta") {
		p.meta()
	}
	if p.section("strings") {
		p.stringsSection()
	}
	if !p.section("condition") {
		p.unexpected("condition")
	}
	p.rule.condition = p.condition()
	if !p.token.is("}") {
		p.unexpected("}")
	}
	p.compileStrings()
	p.addRule(p.space, p.rule, p.info, p.depth)
	p.take()
}

func (p *parser) section(name string) bool {
	if !p.accept(name) {
		return false
	}
	p.expect(":")
	return true
}

func (p *parser) meta() {
	const longest = 1000
	for p.token.kind == tokenWord && !p.token.is("strings") && !p.token.is("condition") {
		key := library.Lower(p.identifier())
		p.expect("=")
		var text string
		var number int64
		switch {
		case p.token.kind == tokenText:
			text = p.take().text
			text = text[:min(len(text), longest)]
		case p.accept("true"), p.accept("false"):
		case p.accept("-"):
			p.integer()
		default:
			number = p.integer()
		}
		switch {
		case key == "description" && p.info.Description == "":
			p.info.Description = text
		case key == "author" && p.info.Author == "":
			p.info.Author = text
		case key == "score":
			p.info.Score = int(min(number, 100))
		}
	}
}

// checkSize refuses a rule that has grown too large.
func (p *parser) checkSize() {
	if p.size()-p.startSize > maxRuleBytes {
		p.fail("the rule is too large")
	}
}

func (p *parser) appendList(items []uint32) span {
	p.checkSize()
	return pattern.Append(&p.set.lists, items...)
}

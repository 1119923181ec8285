package compile

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"

	"cordon/modules/internal/sigma"
)

// maxRegexpSteps bounds a regular expression with its repeats written out.
const maxRegexpSteps = 20_000

// pcreEscape finds each escape, so that \uXXXX can be told from \\uXXXX.
var pcreEscape = regexp.MustCompile(`\\u[0-9a-fA-F]{4}|\\.`)

// toGoSyntax rewrites the escapes that other engines have and Go's spells differently.
func toGoSyntax(expression string) string {
	return pcreEscape.ReplaceAllStringFunc(expression, func(escape string) string {
		switch {
		case len(escape) == len(`\u0000`):
			return `\x{` + escape[2:] + `}`
		case escape == `\Z`:
			return `\z`
		}
		return escape
	})
}

func (m *modifiers) regexpTest(text string) (*sigma.Node, error) {
	expression := toGoSyntax(text)
	switch m.position {
	case "startswith":
		expression = `\A(?:` + expression + `)`
	case "endswith":
		expression = `(?:` + expression + `)\z`
	}
	if m.flags != "" {
		expression = "(?" + m.flags + ")" + expression
	}
	tree, err := parseRegexp(expression)
	if err != nil {
		return nil, err
	}
	var tests []*sigma.Node
	for _, texts := range requiredTexts(tree) {
		tests = append(tests, m.node(sigma.Literal, texts...))
	}
	return join(sigma.And, append(tests, m.node(sigma.Regexp, expression))...), nil
}

func parseRegexp(expression string) (*syntax.Regexp, error) {
	tree, err := syntax.Parse(expression, syntax.Perl)
	if fault, isFault := errors.AsType[*syntax.Error](err); isFault {
		return nil, fmt.Errorf("a regular expression is not supported: %s at %.20s", fault.Code, fault.Expr)
	}
	if err == nil && stepsOf(tree) > maxRegexpSteps {
		return nil, fmt.Errorf("a regular expression or pattern comes to more than %d steps", maxRegexpSteps)
	}
	return tree, err
}

// stepsOf is about the size of an expression's program. Go's parser keeps that to some millions.
func stepsOf(re *syntax.Regexp) int {
	steps := 1
	if re.Op == syntax.OpLiteral {
		steps = len(re.Rune)
	}
	for _, sub := range re.Sub {
		steps += stepsOf(sub)
	}
	if re.Op == syntax.OpRepeat {
		steps *= max(re.Min, re.Max, 1)
	}
	return steps
}

// requiredTexts returns lists of folded texts. A value that matches has a text from each list.
func requiredTexts(re *syntax.Regexp) (lists [][]string) {
	const mostInClass = 8
	switch re.Op {
	case syntax.OpLiteral:
		return [][]string{{sigma.Fold(string(re.Rune))}}
	case syntax.OpCharClass:
		var texts []string
		for bounds := range slices.Chunk(re.Rune, 2) {
			for r := bounds[0]; r <= bounds[1] && len(texts) <= mostInClass; r++ {
				texts = append(texts, sigma.Fold(string(r)))
			}
		}
		if len(texts) > 0 && len(texts) <= mostInClass {
			return [][]string{texts}
		}
	case syntax.OpRepeat:
		if re.Min > 0 {
			return requiredTexts(re.Sub[0])
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		for _, sub := range re.Sub {
			lists = append(lists, requiredTexts(sub)...)
		}
	case syntax.OpAlternate:
		var texts []string
		for _, sub := range re.Sub {
			some := requiredTexts(sub)
			if some == nil {
				return nil
			}
			texts = append(texts, slices.MaxFunc(some, func(a, b []string) int { return shortest(a) - shortest(b) })...)
		}
		return [][]string{texts}
	}
	return lists
}

func shortest(texts []string) int {
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}

package compile

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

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
	exact, tree, err := m.regexpNode(expression)
	if err != nil {
		return nil, err
	}
	var tests []*sigma.Node
	if bytes, length := requiredRun(tree); length > 1 {
		tests = append(tests, m.node(sigma.Run, bytes, strconv.Itoa(length)))
	}
	for _, texts := range requiredTexts(tree) {
		tests = append(tests, m.node(sigma.Literal, texts...))
	}
	return join(sigma.And, append(tests, exact)...), nil
}

func (m *modifiers) regexpNode(expression string) (*sigma.Node, *syntax.Regexp, error) {
	tree, err := syntax.Parse(expression, syntax.Perl)
	if fault, isFault := errors.AsType[*syntax.Error](err); isFault {
		err = fmt.Errorf("a regular expression is not supported: %s at %.20s", fault.Code, fault.Expr)
	}
	if err != nil {
		return nil, nil, err
	}
	n := m.node(sigma.Regexp, expression)
	n.Steps = stepsOf(tree)
	if n.Steps > maxRegexpSteps {
		return nil, nil, fmt.Errorf("a regular expression or pattern comes to more than %d steps", maxRegexpSteps)
	}
	return n, tree, nil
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

// mostSpellings bounds the texts that a part of an expression is written out as.
const mostSpellings = 16

// spellings returns every folded text that a literal or a small class matches, and nil for anything else.
func spellings(re *syntax.Regexp) (texts []string) {
	switch re.Op {
	case syntax.OpLiteral:
		return []string{sigma.Fold(string(re.Rune))}
	case syntax.OpCharClass:
		for bounds := range slices.Chunk(re.Rune, 2) {
			if len(texts)+int(bounds[1]-bounds[0]) >= mostSpellings/2 {
				return nil
			}
			for r := bounds[0]; r <= bounds[1]; r++ {
				texts = append(texts, sigma.Fold(string(r)))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(texts)))
}

// requiredInSequence is requiredTexts for parts that follow one another. It joins the spellings of neighbours.
func requiredInSequence(parts []*syntax.Regexp) (lists [][]string) {
	const longEnough = 16
	joinable := false
	for _, part := range parts {
		own, last := spellings(part), len(lists)-1
		if own != nil && joinable && len(own)*len(lists[last]) <= mostSpellings && shortest(lists[last]) < longEnough {
			var joined []string
			for _, head := range lists[last] {
				for _, tail := range own {
					joined = append(joined, head+tail)
				}
			}
			lists[last] = joined
			continue
		}
		lists, joinable = append(lists, requiredTexts(part)...), own != nil
	}
	return lists
}

// requiredRun returns the longest run that every match has: some bytes, and how many of them come in a row.
func requiredRun(re *syntax.Regexp) (bytes string, length int) {
	switch {
	case re.Op == syntax.OpConcat || re.Op == syntax.OpCapture:
		for _, sub := range re.Sub {
			if some, n := requiredRun(sub); n > length {
				bytes, length = some, n
			}
		}
		return bytes, length
	case re.Op != syntax.OpRepeat:
		return "", 0
	}
	var ranges []rune
	switch repeated := re.Sub[0]; repeated.Op {
	case syntax.OpCharClass:
		ranges = repeated.Rune
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		ranges = []rune{0, unicode.MaxRune}
	default:
		return "", 0
	}
	var allowed []byte
	for bounds := range slices.Chunk(ranges, 2) {
		from, to := bounds[0], bounds[1]
		if to >= utf8.RuneSelf { // it may be written with any byte beyond ASCII
			from, to = min(from, utf8.RuneSelf), math.MaxUint8
		}
		for c := from; c <= to; c++ {
			allowed = append(allowed, byte(c))
		}
		if to == math.MaxUint8 {
			break
		}
	}
	return string(allowed), re.Min
}

// requiredTexts returns lists of folded texts. A value that matches has a text from each list.
func requiredTexts(re *syntax.Regexp) (lists [][]string) {
	if texts := spellings(re); texts != nil {
		return [][]string{texts}
	}
	switch re.Op {
	case syntax.OpRepeat:
		if re.Min > 0 {
			return requiredTexts(re.Sub[0])
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		return requiredInSequence(re.Sub)
	case syntax.OpAlternate:
		var texts []string
		for _, sub := range re.Sub {
			some := requiredTexts(sub)
			if some == nil {
				return nil
			}
			longest := slices.MaxFunc(some, func(a, b []string) int { return shortest(a) - shortest(b) })
			texts = append(texts, longest...)
		}
		return [][]string{texts}
	}
	return lists
}

func shortest(texts []string) int {
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}

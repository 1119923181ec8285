package engine

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A generator writes random rules, and files of so few letters that the rules often match.
type generator struct {
	*rand.Rand
	// inLoop and overStrings say whether i and $ may be used.
	inLoop, overStrings bool
}

func newGenerator(seed uint64) *generator { return &generator{Rand: rand.New(rand.NewPCG(seed, 1))} }

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// some joins from least to most results of a function.
func (g *generator) some(least, most int, separator string, one func() string) string {
	parts := make([]string, least+g.IntN(most-least+1))
	for i := range parts {
		parts[i] = one()
	}
	return strings.Join(parts, separator)
}

func (g *generator) letters(least, most int) string {
	return g.some(least, most, "", func() string { return g.pick("a", "a", "b", "b", "c") })
}

func (g *generator) file() string {
	return g.some(0, 40, "", func() string {
		word := g.letters(1, 9)
		switch g.IntN(12) {
		case 0:
			return strings.ToUpper(word)
		case 1, 2:
			return strings.Join(strings.Split(word, ""), "\x00") + "\x00"
		case 3:
			return strings.Map(func(r rune) rune { return r ^ 2 }, word)
		case 4:
			return g.pick("YWJh", "FiY", "hYm", "Y\x00W\x00J\x00h\x00", "YQBiAGEA")
		case 5, 6, 7:
			return g.pick(" ", "\n", "_", "1", "\xff", "\x00", "-")
		}
		return word
	})
}

func (g *generator) text() string {
	modifiers := g.pick("", "", "nocase", "fullword", "nocase fullword", "xor", "xor(1-3)", "base64", "base64wide")
	return fmt.Sprintf("%q %s %s", g.letters(2, 6), modifiers, g.pick("", "", "wide", "ascii wide"))
}

func (g *generator) hex(depth int) string {
	one := func() string {
		if depth < 2 && g.IntN(8) == 0 {
			return "(" + g.some(2, 3, "|", func() string { return g.hex(depth + 1) }) + ")"
		}
		return g.pick("61", "61", "61", "62", "62", "62", "63", "00", "6?", "?1", "??", "~61", "~?2")
	}
	return one() + g.some(0, 5-2*depth, "", func() string {
		jump := g.pick("", "", "", "", "", "", "[2]", "[0-3]", "[1-9]")
		if depth == 0 && g.IntN(15) == 0 {
			jump = g.pick("[-]", "[4-]", "[3-300]")
		}
		return " " + jump + " " + one()
	})
}

func (g *generator) regexp(depth int, lazy string) string {
	return g.some(1, 5-depth, "", func() string {
		if g.IntN(14) == 0 {
			return g.pick(`\b`, `\B`, "^", "$")
		}
		item := g.pick("a", "a", "a", "b", "b", "b", "c", "ab", "aba", ".", "[ab]", "[^a]", `\w`, `\W`, `\s`, `\x00`)
		if depth < 2 && g.IntN(6) == 0 {
			item = "(" + g.some(1, 3, "|", func() string { return g.pick("a", "b") + g.regexp(depth+1, lazy) }) + ")"
		}
		if g.IntN(4) == 0 {
			item += g.pick("*", "+", "?", "{2}", "{1,3}", "{,2}", "{2,}") + lazy
		}
		return item
	})
}

func (g *generator) definition() string {
	switch g.IntN(3) {
	case 0:
		return g.text()
	case 1:
		return "{ " + g.hex(0) + " }"
	}
	expression := "/" + g.regexp(0, g.pick("", "?")) + "/" + g.pick("", "", "i", "s")
	return expression + g.pick("", "", "", " wide", " ascii wide")
}

func (g *generator) name() string {
	if g.overStrings && g.IntN(2) == 0 {
		return ""
	}
	return g.pick("a", "b1", "b2")
}

func (g *generator) integer(depth int) string {
	if depth > 2 {
		return g.pick("0", "1", "2", "3", "20", "filesize")
	}
	inner := func() string { return g.integer(depth + 1) }
	switch g.IntN(11) {
	case 0:
		return "#" + g.name() + " "
	case 1:
		return "@" + g.name() + "[" + inner() + "]"
	case 2:
		return g.pick("uint8", "int8", "uint16", "int16be", "uint32be", "int32") + "(" + inner() + ")"
	case 3, 4:
		return inner() + g.pick(" + ", " - ", " * ", ` \ `, " % ", " & ", " | ", " ^ ", " << ", " >> ") + inner()
	case 5:
		return g.pick("-", "~", "") + "(" + inner() + ")"
	case 6:
		return "(#" + g.pick("a", "b1") + " in " + g.bounds(depth) + ")"
	case 7:
		if g.inLoop {
			return "i"
		}
	}
	return g.integer(3)
}

func (g *generator) bounds(depth int) string {
	return "(" + g.integer(depth+2) + ".." + g.pick("20", "filesize", g.integer(depth+1)) + ")"
}

func (g *generator) quantifier() string {
	return g.pick("all", "any", "none", "1", "2", "(#a)", "uint8(999)")
}

func (g *generator) set() string { return g.pick("them", "($a, $b1)", "($b*)", "($a, $b*)") }

func (g *generator) loop(depth int) string {
	inner := *g
	if !g.overStrings && g.IntN(2) == 0 {
		inner.overStrings = true
		return "for " + g.quantifier() + " of " + g.set() + " : (" + inner.condition(depth+1) + ")"
	}
	if g.inLoop {
		return "true"
	}
	inner.inLoop = true
	items := g.pick("(1..#a)", "(0..3)", "(filesize..20)", "(1, 2, #b1)", "(1..@a[2])")
	return "for " + g.quantifier() + " i in " + items + " : (" + inner.condition(depth+1) + ")"
}

func (g *generator) condition(depth int) string {
	comparison := g.pick(" == ", " != ", " < ", " <= ", " > ", " >= ")
	switch g.IntN(max(16-3*depth, 9)) {
	case 0:
		return "$" + g.name() + " "
	case 1:
		return "$" + g.name() + " at " + g.integer(1)
	case 2:
		return "$" + g.name() + " in " + g.bounds(0)
	case 3, 4:
		return g.integer(0) + comparison + g.integer(1)
	case 5:
		if g.overStrings {
			return g.quantifier() + " of " + g.set() // in such a loop, an undefined place corrupts libyara's stack
		}
		return g.quantifier() + " of " + g.set() + g.pick("", "", " at "+g.integer(2), " in "+g.bounds(0))
	case 6:
		return g.pick("30", "50", "100") + "% of " + g.set()
	case 7:
		return "(" + g.integer(1) + ")" + g.pick(" * 0.5", ` \ 3.0`, " + 1.5") + comparison + g.integer(2)
	case 8:
		operator := g.pick(comparison, " contains ", " icontains ", " startswith ", " iendswith ", " iequals ")
		return fmt.Sprintf("%q%s%q", g.letters(0, 4), operator, g.pick("a", "B", "ab", ""))
	case 9, 10:
		return g.loop(depth)
	case 11:
		return g.pick("not ", "defined ") + g.condition(depth+1)
	}
	operator := g.pick(" and ", " or ")
	return g.pick("", "not ") + "(" + g.condition(depth+1) + operator + g.condition(depth+1) + ")"
}

// rule returns one named r, with a random condition. Each string is referred to, as libyara demands.
func (g *generator) rule() string {
	return fmt.Sprintf("rule r { strings: $a = %s $b1 = %s $b2 = %s condition: (false and all of them) or %s }",
		g.definition(), g.definition(), g.definition(), g.condition(0))
}

// Package automaton turns regular expressions into the byte tables and hints
// that the host scans with. It runs in the guest, because patterns come from
// the model.
//
// Build works in three steps: group runes into classes (alphabet.go), build an
// automaton over those classes (subset.go), and spell it out in bytes with the
// same reading of invalid UTF-8 as package regexp (bytes.go). Hints lets
// the host skip text, and a Backtracker finds the groups in a line that matched.
package automaton

import "regexp/syntax"

// Trim returns a smaller expression that matches the same lines. Whether a line
// matches does not depend on how much an outer repetition takes, so `\w+@\w+`
// becomes `\w@\w` and `.*error.*` becomes `error`. It leaves re unchanged.
func Trim(re *syntax.Regexp) *syntax.Regexp { return trim(re, true, true) }

func trim(re *syntax.Regexp, first, last bool) *syntax.Regexp {
	if re.Op == syntax.OpCapture {
		return trim(re.Sub[0], first, last)
	}
	if len(re.Sub) == 0 {
		return re
	}
	out := &syntax.Regexp{Op: re.Op, Flags: re.Flags, Min: re.Min, Max: re.Max}
	switch least, _ := bounds(re); {
	case re.Op == syntax.OpAlternate:
		for _, sub := range re.Sub {
			out.Sub = append(out.Sub, trim(sub, first, last))
		}
	case re.Op == syntax.OpConcat:
		subs := re.Sub
		for first && len(subs) > 0 && optional(subs[0]) {
			subs = subs[1:]
		}
		for last && len(subs) > 0 && optional(subs[len(subs)-1]) {
			subs = subs[:len(subs)-1]
		}
		for i, sub := range subs {
			out.Sub = append(out.Sub, sequence(trim(sub, first && i == 0, last && i == len(subs)-1))...)
		}
		if len(out.Sub) == 0 {
			out.Op = syntax.OpEmptyMatch
		}
	case !first && !last:
		out.Sub = []*syntax.Regexp{trim(re.Sub[0], false, false)}
	case least == 0:
		out.Op = syntax.OpEmptyMatch
	case least == 1:
		return trim(re.Sub[0], first, last)
	default:
		out.Op, out.Min, out.Max = syntax.OpRepeat, least, least
		out.Sub = []*syntax.Regexp{trim(re.Sub[0], false, false)}
	}
	return out
}

// optional reports whether re is a repetition that may be left out.
func optional(re *syntax.Regexp) bool {
	for re.Op == syntax.OpCapture {
		re = re.Sub[0]
	}
	least, _ := bounds(re)
	return least == 0
}

// bounds returns how often a repetition repeats; most is -1 for no limit.
func bounds(re *syntax.Regexp) (least, most int) {
	switch re.Op {
	case syntax.OpStar:
		return 0, -1
	case syntax.OpPlus:
		return 1, -1
	case syntax.OpQuest:
		return 0, 1
	case syntax.OpRepeat:
		return re.Min, re.Max
	}
	return 1, 1
}

// sequence returns the parts of re that follow one another.
func sequence(re *syntax.Regexp) []*syntax.Regexp {
	if re.Op == syntax.OpConcat {
		return re.Sub
	}
	return []*syntax.Regexp{re}
}

package engine

import "cordon/modules/yara/library"

// A tally counts the turns of a loop, of which there are total.
type tally struct {
	quantifier      value
	percent         bool
	total, yes, not int64
}

// accepts reports whether the quantifier is met by a number of turns that were true.
func (t *tally) accepts(n int64) bool {
	switch {
	case t.percent:
		return float64(n)/float64(t.total)*100 >= float64(t.quantifier.Int)
	case t.quantifier.Kind == library.Undefined:
		return n == t.total
	case t.quantifier.Int == 0:
		return n == 0
	}
	return n >= t.quantifier.Int
}

// verdict is the loop's, if the turns that remain or were unknown cannot change it.
func (t *tally) verdict() verdict {
	switch fewest, most := t.accepts(t.yes), t.accepts(t.total-t.not); {
	case fewest != most:
		return unknown
	case fewest:
		return yes
	}
	return no
}

// countTurns returns how many a loop has, and for a range its first value.
func (s *Scanner) countTurns(op operator, l *loop) (total, first int64, known bool) {
	const most = 1 << 62
	if op != opForRange {
		return int64(l.items.Len()), 0, true
	}
	ends := s.set.list(l.items)
	low, high := s.evaluate(ends[0]), s.evaluate(ends[1])
	if result, decided := lacks(low, high); decided || low.Int > high.Int {
		return 0, 0, result.Kind == library.Undefined
	}
	return int64(min(uint64(high.Int-low.Int), most)) + 1, low.Int, true
}

func (s *Scanner) loop(op operator, l *loop) value {
	if s.stage == stageHead && op != opOfRules && (op != opOfStrings || s.set.nodes[l.body].op != opFoundAt) {
		return unknownValue
	}
	wanted, cause := len(s.wanted), s.cause
	t := tally{quantifier: s.evaluate(l.quantifier), percent: l.percent}
	total, first, known := s.countTurns(op, l)
	switch {
	case known && total == 0:
		return library.Bool(false)
	case !known, t.quantifier.Kind == library.Unknown, op == opForRange && s.stage == stageNoFile:
		return unknownValue
	case t.percent && t.quantifier.Kind == library.Undefined:
		return value{}
	}
	t.total = total
	// A plain `of` is as short as its text, and is evaluated even when time has run out.
	isPlain := op == opOfRules || op == opOfStrings && s.set.nodes[l.body].op == opFound
	// A place that is undefined shows in the first turn, so that one is always taken.
	for i := int64(0); i < total && (i == 0 || t.verdict() == unknown); i++ {
		s.turns++
		if s.turns > maxTurns {
			s.matcher.Steps = -1
		}
		if s.matcher.Steps < 0 || !isPlain && !s.Spend(turnSteps) {
			return s.doubt(causeTooSlow)
		}
		v := s.turn(op, l, first, i)
		switch truth := truthOf(v); {
		case l.placed && v.Kind == library.Undefined:
			return v
		case truth == yes:
			t.yes++
		case truth == no:
			t.not++
		case op == opForRange && s.isWaiting():
			return unknownValue
		}
	}
	if t.verdict() != unknown {
		s.wanted, s.cause = s.wanted[:wanted], cause
	}
	return t.verdict().value()
}

// turn evaluates a loop's body for its i-th item.
func (s *Scanner) turn(op operator, l *loop, first, i int64) value {
	switch op {
	case opOfRules:
		s.matcher.Steps -= nodeSteps
		return s.otherRule(s.set.list(l.items)[i]).value()
	case opOfStrings:
		outer := s.current
		s.current = s.set.list(l.items)[i]
		result := s.evaluate(l.body)
		s.current = outer
		return result
	case opForEach:
		return s.evaluateWith(l, s.evaluate(s.set.list(l.items)[i]))
	}
	return s.evaluateWith(l, library.Int(first+i))
}

// evaluateWith evaluates a loop's body with a value for its variable. It puts back the value that was there, so
// every rule and loop can number its variables from the same place.
func (s *Scanner) evaluateWith(l *loop, v value) value {
	outer := s.variables[l.variable]
	s.variables[l.variable] = v
	result := s.evaluate(l.body)
	s.variables[l.variable] = outer
	return result
}

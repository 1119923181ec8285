package engine

import (
	"cmp"
	"math"
	"strings"

	"cordon/modules/yara/library"
)

func unary(op operator, v value) value {
	switch {
	case v.Kind == library.Unknown:
		return v
	case op == opDefined:
		return library.Bool(v.Kind != library.Undefined)
	case v.Kind == library.Undefined:
		return v
	case op == opNot:
		return library.Bool(truthOf(v) == no)
	case op == opComplement:
		return library.Int(^v.Int)
	case v.Kind == library.Float:
		return library.Real(-v.Number())
	}
	return library.Int(-v.Int)
}

func (s *Scanner) binary(n *node) value {
	a, b := s.evaluate(n.a), s.evaluate(n.b)
	if a.Kind == library.Integer && b.Kind == library.Integer {
		return integers(n.op, a.Int, b.Int)
	}
	result, decided := lacks(a, b)
	isFloat := s.set.nodes[n.a].kind == library.Float || s.set.nodes[n.b].kind == library.Float
	switch {
	case decided && result.Kind == library.Undefined && n.op == opLess && isFloat:
		return library.Bool(false) // as in libyara, for this one operator
	case decided:
		return result
	case isFloat:
		return floats(n.op, a.Number(), b.Number())
	}
	s.matcher.Steps -= int64(len(a.Text)+len(b.Text)) / 4
	if n.op != opMatches {
		return texts(n.op, a.Text, b.Text)
	}
	matched := s.Matches(b, a.Text)
	if s.matcher.Steps < 0 {
		return s.doubt(causeTooSlow)
	}
	return library.Bool(matched)
}

func compare[T cmp.Ordered](op operator, a, b T) value {
	switch op {
	case opEqual:
		return library.Bool(a == b)
	case opNotEqual:
		return library.Bool(a != b)
	case opLess:
		return library.Bool(a < b)
	case opLessOrEqual:
		return library.Bool(a <= b)
	case opGreater:
		return library.Bool(a > b)
	}
	return library.Bool(a >= b)
}

func integers(op operator, a, b int64) value {
	switch op {
	case opAdd:
		return library.Int(a + b)
	case opSubtract:
		return library.Int(a - b)
	case opMultiply:
		return library.Int(a * b)
	case opDivide, opModulo:
		if b == 0 || a == math.MinInt64 && b == -1 {
			return value{}
		}
		if op == opDivide {
			return library.Int(a / b)
		}
		return library.Int(a % b)
	case opBitAnd:
		return library.Int(a & b)
	case opBitOr:
		return library.Int(a | b)
	case opBitXor:
		return library.Int(a ^ b)
	case opShiftLeft, opShiftRight:
		return shift(op, a, b)
	}
	return compare(op, a, b)
}

func shift(op operator, a, count int64) value {
	switch {
	case count < 0:
		return value{}
	case count >= 64:
		return library.Int(0)
	case op == opShiftLeft:
		return library.Int(a << count)
	}
	return library.Int(a >> count)
}

func floats(op operator, a, b float64) value {
	const epsilon = 0x1p-52
	switch op {
	case opAdd:
		return library.Real(a + b)
	case opSubtract:
		return library.Real(a - b)
	case opMultiply:
		return library.Real(a * b)
	case opDivide:
		return library.Real(a / b)
	case opEqual:
		return library.Bool(math.Abs(a-b) < epsilon)
	case opNotEqual:
		return library.Bool(math.Abs(a-b) >= epsilon)
	}
	return compare(op, a, b)
}

func texts(op operator, a, b string) value {
	if op >= opIContains {
		a, b = library.Lower(a), library.Lower(b)
	}
	switch op {
	case opContains, opIContains:
		return library.Bool(strings.Contains(a, b))
	case opStartsWith, opIStartsWith:
		return library.Bool(strings.HasPrefix(a, b))
	case opEndsWith, opIEndsWith:
		return library.Bool(strings.HasSuffix(a, b))
	case opIEquals:
		return library.Bool(a == b)
	}
	return compare(op, a, b)
}

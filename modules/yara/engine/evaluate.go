package engine

import (
	"unsafe"

	"cordon/modules/yara/library"
	"cordon/modules/yara/pattern"
)

type value = library.Value

// An evaluator is the part of a Scanner that belongs to the rule being evaluated.
type evaluator struct {
	// current is the string that $ stands for.
	current uint32
	// firstWanted is where the rule's own entries start in wanted.
	firstWanted int
	turns       int
	// cause says why a value was unknown, and waits that a rule which it names may yet be decided.
	cause string
	waits bool
}

// What some operations cost, in steps.
const (
	nodeSteps = 3
	turnSteps = 10
	callSteps = 20
	loadSteps = 5000
)

var unknownValue = value{Kind: library.Unknown}

// doubt returns the unknown value, and notes why.
func (s *Scanner) doubt(cause string) value {
	s.cause = cause
	return unknownValue
}

// isWaiting reports whether a search could yet tell more about the rule being evaluated.
func (s *Scanner) isWaiting() bool { return s.waits || len(s.wanted) > s.firstWanted }

// truthOf takes undefined for false.
func truthOf(v value) verdict {
	switch {
	case v.Kind == library.Unknown:
		return unknown
	case v.Int != 0 || v.Text != "":
		return yes
	}
	return no
}

func (v verdict) value() value {
	if v == unknown {
		return unknownValue
	}
	return library.Bool(v == yes)
}

// lacks reports whether an operation's result is decided by an operand without a value, and returns that result.
func lacks(a, b value) (result value, decided bool) {
	switch {
	case a.Kind == library.Undefined || b.Kind == library.Undefined:
		return value{}, true
	case a.Kind == library.Unknown || b.Kind == library.Unknown:
		return unknownValue, true
	}
	return value{}, false
}

func (s *Scanner) evaluate(number uint32) value {
	s.matcher.Steps -= nodeSteps
	switch n := &s.set.nodes[number]; n.op {
	case opConstant:
		return value{Kind: n.kind, Int: int64(n.a) | int64(n.b)<<32}
	case opText:
		text := s.set.texts[n.a:n.b]
		return library.String(unsafe.String(unsafe.SliceData(text), len(text)))
	case opVariable:
		return s.variables[n.a]
	case opRule:
		return s.otherRule(n.a).value()
	case opCall:
		return s.call(n)
	case opAnd:
		return s.logical(n, no)
	case opOr:
		return s.logical(n, yes)
	case opFilesize:
		if s.stage == stageNoFile {
			return unknownValue
		}
		return library.Int(s.file.Size)
	case opRead:
		return s.read(s.evaluate(n.a), n.b)
	case opNot, opDefined, opNegate, opComplement:
		return unary(n.op, s.evaluate(n.a))
	case opFound, opFoundAt, opFoundIn, opCount, opCountIn, opOffset, opLength:
		return s.stringTest(n)
	case opOfStrings, opOfRules, opForEach, opForRange:
		return s.loop(n.op, &s.set.loops[n.a])
	default:
		return s.binary(n)
	}
}

func (s *Scanner) otherRule(number uint32) verdict {
	if s.stage == stageNoFile {
		return unknown // its atoms are not this rule's
	}
	v := s.verdictOf(number)
	if v == unknown {
		s.cause = s.causes[number]
		s.waits = s.waits || len(s.pending) > 0
	}
	return v
}

// logical is `and`, which one no decides, or `or`, which one yes does.
func (s *Scanner) logical(n *node, deciding verdict) value {
	wanted, cause, isKnown := len(s.wanted), s.cause, true
	for _, operand := range s.set.lists[n.b:n.c] {
		switch truthOf(s.evaluate(operand)) {
		case deciding:
			s.wanted, s.cause = s.wanted[:wanted], cause
			return deciding.value()
		case unknown:
			isKnown = false
		}
	}
	if !isKnown {
		return unknownValue
	}
	return library.Bool(deciding == no)
}

// bytesAt returns n bytes of the file, or as many as it has there. It reports false if they are not to be had.
func (s *Scanner) bytesAt(offset int64, n int) (data []byte, ok bool) {
	f := s.file
	switch end := min(offset+int64(n), f.Size); {
	case s.stage == stageNoFile:
		return nil, false
	case offset < 0 || offset >= f.Size:
		return nil, true
	case end <= int64(len(f.Head)):
		return f.Head[offset:end], true
	case s.stage == stageHead:
		return nil, false
	}
	loads := f.Loads
	data = f.Bytes(offset, n)
	if !s.Spend(int64(f.Loads-loads) * loadSteps) {
		s.cause = causeTooSlow
		return nil, false
	}
	return data, true
}

func (s *Scanner) read(offset value, format uint32) value {
	if offset.Kind != library.Integer {
		return offset
	}
	size := int(format & 0xff)
	data, ok := s.bytesAt(offset.Int, size)
	switch {
	case !ok:
		return unknownValue
	case len(data) < size:
		return value{}
	}
	var n int64
	for i := range data {
		if format&readBigEndian == 0 {
			i = size - 1 - i
		}
		n = n<<8 | int64(data[i])
	}
	if spare := 64 - 8*size; format&readSigned != 0 {
		n = n << spare >> spare
	}
	return library.Int(n)
}

func (s *Scanner) call(n *node) value {
	function := &library.Functions[n.a]
	if s.stage == stageNoFile || s.stage == stageHead && function.Cost != library.Free {
		return unknownValue
	}
	first := len(s.arguments)
	result, decided := value{}, false
	for _, operand := range s.set.lists[n.b:n.c] {
		v := s.evaluate(operand)
		if v.Kind == library.Undefined {
			s.arguments = s.arguments[:first]
			return value{}
		}
		if v.Kind == library.Unknown {
			result, decided = v, true
		}
		s.arguments = append(s.arguments, v)
	}
	args := s.arguments[first:]
	s.arguments = s.arguments[:first]
	switch {
	case decided:
		return result
	case function.Cost == library.ReadsAll && s.isWaiting():
		return unknownValue // the search costs less, and may make this needless
	}
	return s.invoke(function, args)
}

func (s *Scanner) invoke(function *library.Function, args []value) value {
	if !s.Spend(callSteps) {
		return s.doubt(causeTooSlow)
	}
	s.file.Doubt = ""
	result := function.Call(s.file, args)
	switch {
	case !s.Spend(0):
		return s.doubt(causeTooSlow)
	case s.file.Doubt != "":
		return s.doubt(s.file.Doubt)
	}
	return result
}

func (s *Scanner) stringTest(n *node) value {
	number := n.a
	if number == currentString {
		number = s.current
	}
	b, c := library.Int(0), library.Int(0)
	if n.op != opFound && n.op != opCount {
		b = s.evaluate(n.b)
	}
	if n.op == opFoundIn || n.op == opCountIn {
		c = s.evaluate(n.c)
	}
	result, decided := lacks(b, c)
	if decided && result.Kind == library.Undefined {
		return result
	}
	if pieces := s.set.strings[number].pieces; n.op == opFoundAt && pieces.Len() == 1 {
		if decided {
			return result
		}
		return s.matchesAt(pieces.Start, b.Int)
	}
	matches, complete := s.matchesOf(number)
	switch {
	case n.op == opFound && len(matches) > 0:
		return library.Bool(true)
	case decided, !complete:
		return unknownValue
	}
	return testMatches(n.op, matches, b.Int, c.Int)
}

func testMatches(op operator, matches []match, b, c int64) value {
	const beyondAnyFile = 1 << 62
	if op == opFoundAt {
		c = b
	}
	switch op {
	case opFound, opCount:
		return library.Int(len(matches))
	case opFoundAt, opFoundIn, opCountIn:
		within := max(firstFrom(matches, min(c, beyondAnyFile)+1)-firstFrom(matches, b), 0)
		if op == opCountIn {
			return library.Int(within)
		}
		return library.Bool(within > 0)
	}
	switch {
	case b < 1 || b > int64(len(matches)):
		return value{}
	case op == opOffset:
		return library.Int(matches[b-1].offset)
	}
	return library.Int(matches[b-1].length)
}

// matchesAt tests one place for a piece, with no search.
func (s *Scanner) matchesAt(piece uint32, offset int64) value {
	if s.stage != stageNoFile && (offset < 0 || offset >= s.file.Size) {
		return library.Bool(false)
	}
	before := min(offset, 2*pattern.Context)
	patterns := pattern.Of(s.set.Patterns, s.set.pieces[piece].Patterns)
	for i := range patterns {
		p := &patterns[i]
		data, ok := s.bytesAt(offset-before, int(before)+p.Reach()+pattern.Context)
		if !ok {
			return unknownValue
		}
		matched := s.bounded(func() bool { return s.matcher.MatchesAt(p, data, int(before)) })
		if s.matcher.Steps < 0 {
			return s.doubt(causeTooSlow)
		}
		if matched {
			return library.Bool(true)
		}
	}
	return library.Bool(false)
}

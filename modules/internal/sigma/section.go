package sigma

import (
	"slices"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk/wire"
)

// A section is the rules of one log source, as sectionBuilder lays them out.
type section struct {
	sectionPlace
	set       *Set
	firstRule int
	hadLog    bool

	// table is nil until the section is loaded.
	table, program, triggered words
	encodedTests              []byte
	numericKeywords           bool
	fields                    []field
	keywords                  *field

	tests map[uint32]test
	// leafHeld has the number of the last entry for which each leaf held, and rowQueued that for which each rule
	// was put in the queue.
	leafHeld, rowQueued []uint32
	queue               []uint32
}

// A field is one that a section's rules test.
type field struct {
	name string
	// encoded is its automaton, or if isCompact its dictionary.
	encoded   []byte
	isCompact bool
	decoded   *finder
	// scanned is the number of the last entry whose values the automaton has read.
	scanned uint32
	// column has its values, in the mapping that was used last.
	column *column
}

func (s *section) decode(r *wire.Reader) {
	s.table, s.program, s.triggered, s.encodedTests = r.Bytes(), r.Bytes(), r.Bytes(), r.Bytes()
	s.numericKeywords = r.Bool()
	isCompact, names := r.Bool(), r.Texts()
	s.fields = make([]field, len(names))
	for i, name := range names {
		s.fields[i] = field{name: name, encoded: r.Bytes(), isCompact: isCompact}
		if name == Keywords {
			s.keywords = &s.fields[i]
		}
	}
	s.tests = map[uint32]test{}
	s.leafHeld, s.rowQueued = make([]uint32, s.triggered.len()), make([]uint32, s.rules)
}

func (f *field) finder() *finder {
	switch {
	case f.decoded != nil:
	case f.isCompact:
		f.decoded = &finder{automaton: decodeDictionary(&wire.Reader{Data: f.encoded}).build()}
	default:
		f.decoded = &finder{automaton: decodeAutomaton(&wire.Reader{Data: f.encoded})}
	}
	return f.decoded
}

// A view is a section as it applies to one kind of entry.
type view struct {
	*section
	matcher *Matcher
	log     log
	// triggerFields are scanned in every entry, and the untriggered rules are evaluated for every entry.
	triggerFields, untriggered []uint32
	// allowance is set while a heavy rule is evaluated.
	allowance *allowance
	// strict takes a test of a missing field to come out whichever way keeps the rule from holding.
	strict bool
	// awaited has the fields of watched rules that no entry has had yet.
	awaited []awaitedField
	// commandLine is set if the entries are processes, and a rule tests their command line.
	commandLine *column
}

func newView(m *Matcher, s *section, l log, k kind) *view {
	v := &view{section: s, matcher: m, log: l}
	for row := range uint32(s.rules) {
		rule := s.row(row)
		ids := s.program.slice(rule.at(ruleIDs), rule.at(ruleFields))
		if k.format == logs.Windows.Name && len(ids) > 0 && !ids.has(uint32(k.id)) {
			continue
		}
		v.watch(rule)
		fields := s.program.slice(rule.at(ruleFields), rule.at(ruleEnd))
		if len(fields) == 0 {
			v.untriggered = append(v.untriggered, row)
		}
		for i := range fields.len() {
			v.triggerFields = append(v.triggerFields, fields.at(i))
		}
	}
	slices.Sort(v.triggerFields)
	v.triggerFields = slices.Clone(slices.Compact(v.triggerFields))
	return v
}

func (s *section) row(row uint32) words { return s.table.slice(row*ruleWords, (row+1)*ruleWords) }

func (v *view) match(visit func(Match)) {
	v.queue = append(v.queue[:0], v.untriggered...)
	for _, number := range v.triggerFields {
		v.scan(&v.fields[number])
	}
	// Evaluating may scan more fields, but a rule that those add to the queue is for another event id.
	for _, row := range v.queue {
		rule := v.row(row)
		number, condition := v.firstRule+int(rule.at(ruleNumber)), rule.at(ruleCondition)
		var holds, undecided bool
		if rule.at(ruleWeight) > heavyRule {
			holds, undecided = v.evaluateTimed(number, condition)
		} else {
			holds, undecided = v.evaluate(condition)
		}
		if holds {
			visit(Match{number, Level(rule.at(ruleLevel)), undecided, v, condition})
		}
	}
}

func (v *view) evaluate(condition uint32) (holds, undecided bool) {
	holds = v.holds(condition, false)
	if holds && v.log.fields.partial {
		v.strict = true
		undecided = !v.holds(condition, false)
		v.strict = false
	}
	return holds, undecided
}

// evaluateTimed abandons a rule that has used up its allowance.
func (v *view) evaluateTimed(rule int, condition uint32) (holds, undecided bool) {
	m := v.matcher
	if m.Abandoned[rule] {
		return false, false
	}
	if m.allowances[rule] == nil {
		m.allowances[rule] = &allowance{left: firstAllowance}
	}
	v.allowance = m.allowances[rule]
	v.allowance.start()
	holds, undecided = v.evaluate(condition)
	if !v.allowance.stop() {
		m.Abandoned[rule], holds = true, false
	}
	v.allowance = nil
	return holds, undecided
}

// valuesOf returns a field's values in the entry.
func (v *view) valuesOf(f *field) []string {
	if f.column == nil || f.column.mapping != v.log.fields {
		f.column = v.matcher.column(v.log.fields, f.name)
	}
	return f.column.valuesIn(v.matcher)
}

// scan finds the leaves of a field that hold, and queues the rules that they trigger.
func (v *view) scan(f *field) {
	if f.scanned == v.matcher.number {
		return
	}
	f.scanned = v.matcher.number
	if f == v.keywords && v.matcher.entry.Windows != nil {
		for _, sifted := range v.matcher.sift() {
			v.mark(f.finder().find(sifted.Value))
		}
		return
	}
	for _, value := range v.valuesOf(f) {
		v.allowance.read(len(value))
		v.mark(f.finder().find(value))
	}
}

func (v *view) mark(leaves words) {
	now := v.matcher.number
	for i := range leaves.len() {
		leaf := leaves.at(i)
		v.leafHeld[leaf] = now
		if row := v.triggered.at(leaf); row != 0 && v.rowQueued[row-1] != now {
			v.rowQueued[row-1] = now
			v.queue = append(v.queue, row-1)
		}
	}
}

// after returns where the node that follows one, and all its children, starts.
func (s *section) after(at uint32) uint32 {
	if Op(s.program.at(at+nodeOp)) <= Not {
		return s.program.at(at + nodeArgument)
	}
	return at + nodeWords
}

// holds evaluates a node. Negated says that it is under an odd number of Nots.
func (v *view) holds(at uint32, negated bool) bool {
	op, argument := Op(v.program.at(at+nodeOp)), v.program.at(at+nodeArgument)
	switch op {
	case And, Or:
		decisive := op == Or
		for child := at + nodeWords; child < argument; child = v.after(child) {
			if v.holds(child, negated) == decisive {
				return decisive
			}
		}
		return !decisive
	case Not:
		return !v.holds(at+nodeWords, !negated)
	}
	f := &v.fields[v.program.at(at+nodeField)]
	switch {
	case v.strict && len(v.valuesOf(f)) == 0:
		return negated
	case v.strict && op == Reference && v.log.fields.getter(v.textsAt(argument)[0]).first(v.matcher.entry) == "":
		return negated
	case op == Literal:
		v.scan(f)
		return v.leafHeld[argument] == v.matcher.number
	}
	passes := v.testAt(op, argument)
	return slices.ContainsFunc(v.valuesOf(f), func(value string) bool { return passes(v, value) })
}

func (s *section) textsAt(offset uint32) []string {
	return (&wire.Reader{Data: s.encodedTests[offset:]}).Texts()
}

func (s *section) testAt(op Op, offset uint32) test {
	if s.tests[offset] == nil {
		s.tests[offset] = newTest(op, s.textsAt(offset))
	}
	return s.tests[offset]
}

// Value returns the first value of a field in the entry, by the name that the rule would use, or "".
func (m Match) Value(name string) string {
	matcher := m.view.matcher
	if values := matcher.column(m.view.log.fields, name).valuesIn(matcher); len(values) > 0 {
		return values[0]
	}
	return ""
}

// Evidence is a value that made a rule hold.
type Evidence struct {
	// Field is Keywords for a keyword.
	Field, Value string
	// End is about where the rule's text ends in the value, or 0.
	End int
}

// Evidence returns the values that made the rule hold, one for each field.
func (m Match) Evidence() []Evidence { return m.view.appendEvidence(nil, m.condition) }

func (v *view) appendEvidence(all []Evidence, at uint32) []Evidence {
	op, argument := Op(v.program.at(at+nodeOp)), v.program.at(at+nodeArgument)
	if op == Not || !v.holds(at, false) {
		return all
	}
	if op == And || op == Or {
		for child := at + nodeWords; child < argument; child = v.after(child) {
			all = v.appendEvidence(all, child)
		}
		return all
	}
	f := &v.fields[v.program.at(at+nodeField)]
	if slices.ContainsFunc(all, func(e Evidence) bool { return e.Field == f.name }) {
		return all
	}
	for _, value := range v.valuesOf(f) {
		end := -1
		if op == Literal {
			end = f.finder().locate(value, argument)
		} else if v.testAt(op, argument)(v, value) {
			end = 0
		}
		if end >= 0 {
			return append(all, Evidence{f.name, value, end})
		}
	}
	return all
}

package sigma

import (
	"cmp"
	"slices"

	"cordon/modules/sdk/wire"
)

// A Lack is a field that a rule tests, and that none of the entries that it read had.
type Lack struct {
	Rule  int
	Field string
}

// A neededField is a field of one log source.
type neededField struct {
	source Logsource
	name   string
}

// A need has the first rule that tests a field, and whether any entry has had it.
type need struct {
	rule  int
	isMet bool
}

type awaitedField struct {
	*need
	column *column
}

const commandLineField = "CommandLine"

// watch has the view look out for the fields of a rule, which is a row of its table.
func (v *view) watch(rule words) {
	m := v.matcher
	number := v.firstRule + int(rule.at(ruleNumber))
	isWatched := m.Watches != nil && m.Watches(number, Level(rule.at(ruleLevel)))
	seeksCommandLine := m.Watches == nil && v.commandLine == nil && v.isOfProcesses()
	if !isWatched && !seeksCommandLine {
		return
	}
	v.eachTested(rule.at(ruleCondition), false, func(name string) {
		switch {
		case name == commandLineField && v.isOfProcesses():
			v.commandLine = m.column(v.log.fields, name)
		case isWatched && name != Keywords:
			n := m.need(neededField{v.source, name}, number)
			if !slices.ContainsFunc(v.awaited, func(a awaitedField) bool { return a.need == n }) {
				v.awaited = append(v.awaited, awaitedField{n, m.column(v.log.fields, name)})
			}
		}
	})
}

func (v *view) isOfProcesses() bool { return v.log.Category == "process_creation" }

// eachTested visits the fields under a node whose absence can keep it from holding.
func (s *section) eachTested(at uint32, negated bool, visit func(name string)) {
	op, argument := Op(s.program.at(at+nodeOp)), s.program.at(at+nodeArgument)
	switch {
	case op <= Not:
		for child := at + nodeWords; child < argument; child = s.after(child) {
			s.eachTested(child, negated != (op == Not), visit)
		}
	case !negated:
		visit(s.fields[s.program.at(at+nodeField)].name)
		if op == Reference {
			visit(s.textsAt(argument)[0])
		}
	}
}

func (m *Matcher) need(field neededField, rule int) *need {
	n := m.needs[field]
	if n == nil {
		n = &need{rule: rule}
		m.needs[field] = n
	}
	n.rule = min(n.rule, rule)
	return n
}

// noteFields stops waiting for the fields that the entry has.
func (v *view) noteFields() {
	if len(v.awaited) == 0 {
		return
	}
	v.awaited = slices.DeleteFunc(v.awaited, func(a awaitedField) bool {
		a.isMet = a.isMet || len(a.column.valuesIn(v.matcher)) > 0
		return a.isMet
	})
}

func (v *view) lacksCommandLine() bool {
	if v.commandLine == nil {
		return false
	}
	values := v.commandLine.valuesIn(v.matcher)
	return len(values) == 0 || values[0] == ""
}

// Lacking returns the fields that watched rules test and no entry of their log source had, each with the
// first such rule. It leaves a process's command line to NoCommandLine.
func (m *Matcher) Lacking() (all []Lack) {
	for field, n := range m.needs {
		if !n.isMet {
			all = append(all, Lack{n.rule, field.name})
		}
	}
	slices.SortFunc(all, func(a, b Lack) int { return cmp.Or(a.Rule-b.Rule, cmp.Compare(a.Field, b.Field)) })
	return all
}

func (m *Matcher) encodeNeeds(w *wire.Writer) {
	w.Int(m.NoCommandLine)
	w.Int(len(m.needs))
	for field, n := range m.needs {
		field.source.encode(w)
		w.Text(field.name)
		w.Int(n.rule)
		w.Bool(n.isMet)
	}
}

func (m *Matcher) mergeNeeds(r *wire.Reader) {
	m.NoCommandLine += r.Int()
	for range r.Int() {
		n := m.need(neededField{decodeLogsource(r), r.Text()}, r.Int())
		n.isMet = r.Bool() || n.isMet
	}
}

// Under returns the rules that a correlation builds on, at any depth, and none for a plain rule.
func (c *Correlator) Under(rule int) (rules []int) {
	k := c.correlations[rule]
	if k == nil {
		return nil
	}
	for _, input := range k.Inputs {
		rules = append(rules, input.Rule)
	}
	for i := 0; i < len(rules); i++ {
		if inner := c.correlations[rules[i]]; inner != nil {
			for _, input := range inner.Inputs {
				if !slices.Contains(rules, input.Rule) {
					rules = append(rules, input.Rule)
				}
			}
		}
	}
	return rules
}

// Lacking returns the fields that a correlation groups by or measures, and that no match of one of its rules had.
func (c *Correlator) Lacking() (all []Lack) {
	for number, k := range c.correlations {
		for _, name := range k.names() {
			if c.lacks(k, name) {
				all = append(all, Lack{number, name})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Lack) int { return a.Rule - b.Rule })
	return all
}

func (c *Correlator) lacks(k *correlation, name string) bool {
	for input, plain := range k.plain {
		for _, rule := range plain {
			s := c.streams[rule]
			at := tupleFields + slices.Index(s.fields, c.fieldOf(k, input, rule, name))
			if s.events > 0 && !slices.ContainsFunc(s.tuples, func(tuple []string) bool { return tuple[at] != "" }) {
				return true
			}
		}
	}
	return false
}

package sigma

import (
	"errors"
	"slices"

	"cordon/modules/internal/evtx"
	"cordon/modules/internal/logs"
	"cordon/modules/sdk/wire"
)

// A Matcher runs the plain rules of some sets. It numbers them from 0, one set after another.
type Matcher struct {
	// Lenient also runs each rule on logs that only may be of its source, such as JSON of no known format.
	Lenient bool
	// Err is the first failure to read an index. The rules that it concerns have not run.
	Err error
	// Abandoned has the rules that took too long, and were stopped.
	Abandoned map[int]bool
	// Watches, if set before the first Match, chooses the rules that Lacking speaks of.
	Watches func(rule int, level Level) bool
	// NoCommandLine counts the process events that have none, though a rule tests it. If Watches is
	// set, only the rules that it chooses count.
	NoCommandLine int

	sets     []*Set
	sections []*section
	// allowances has the time that each heavy rule has left.
	allowances map[int]*allowance
	// views has the rules for each kind of entry, and lastViews those for lastKind.
	views     map[kind][]*view
	lastKind  kind
	lastViews []*view

	columns map[columnName]*column
	// needs has the fields that the watched rules have tested.
	needs map[neededField]*need

	// entry is being matched. Its number tells what was found in it from what was found before.
	entry  *logs.Entry
	number uint32
	// sieve passes the fields of a Windows event that have a keyword of any loaded section.
	sieve      *evtx.Sieve
	sifted     []logs.Field
	siftedFrom uint32
}

// maxKinds bounds the views that are kept. A real log has some hundreds of kinds of entry.
const maxKinds = 4096

// NewMatcher reads nothing of the sets until an entry needs it.
func NewMatcher(sets ...*Set) *Matcher {
	m := &Matcher{sets: sets, views: map[kind][]*view{}, Abandoned: map[int]bool{}, allowances: map[int]*allowance{}}
	m.columns, m.needs = map[columnName]*column{}, map[neededField]*need{}
	firstRule := 0
	for _, set := range sets {
		for _, place := range set.sections {
			m.sections = append(m.sections, &section{sectionPlace: place, set: set, firstRule: firstRule})
		}
		firstRule += set.Len
	}
	return m
}

// A Match is a rule that holds for an entry. Its methods work only during the visit.
type Match struct {
	Rule int
	// Level is zero for a rule that only feeds correlations.
	Level Level
	// Undecided says that this is no match after all: the rule holds only if a field that this log
	// does not record is taken to differ from what the rule leaves out.
	Undecided bool

	view      *view
	condition uint32
}

// Match visits the rules that hold for an entry. It reports whether any rule reads logs of the entry's source.
func (m *Matcher) Match(e *logs.Entry, visit func(Match)) (isRead bool) {
	e = unwrapped(e)
	if k := kindOf(e); k != m.lastKind {
		m.lastKind, m.lastViews = k, m.viewsOf(k)
	}
	m.entry = e
	m.number++
	lacksCommandLine := false
	for _, v := range m.lastViews {
		if v.log.when == nil || v.log.when(e) {
			v.match(visit)
			v.noteFields()
			lacksCommandLine = lacksCommandLine || v.lacksCommandLine()
		}
	}
	if lacksCommandLine {
		m.NoCommandLine += e.Repeats()
	}
	return m.lastViews != nil
}

// viewsOf is nil if no rule reads the log, and empty if some do and none is for this kind of entry.
func (m *Matcher) viewsOf(k kind) []*view {
	views, isKnown := m.views[k]
	if isKnown {
		return views
	}
	candidates := k.logs()
	for _, s := range m.sections {
		at := slices.IndexFunc(candidates, func(l log) bool { return l.isOf(s.source, m.Lenient) })
		if at < 0 || !m.load(s) {
			continue
		}
		s.hadLog = true
		if views == nil {
			views = []*view{}
		}
		if v := newView(m, s, candidates[at], k); len(v.triggerFields)+len(v.untriggered) > 0 {
			views = append(views, v)
		}
	}
	if len(m.views) == maxKinds {
		clear(m.views)
	}
	m.views[k] = views
	return views
}

// load reports whether a section is ready.
func (m *Matcher) load(s *section) bool {
	if s.table != nil || m.Err != nil {
		return s.table != nil
	}
	data, err := readRange(s.set.body, s.from, s.to)
	if err != nil {
		m.Err = err
		return false
	}
	s.decode(&wire.Reader{Data: data})
	if s.keywords != nil {
		m.sieve = nil // what it has rejected may have one of these
	}
	return true
}

// A column is a field's values, fetched once for all the sections that test it.
type column struct {
	columnName
	get getter
	// values are those in the entry with the number fetched.
	values  []string
	fetched uint32
}

type columnName struct {
	mapping *mapping
	field   string
}

func (m *Matcher) column(fields *mapping, field string) *column {
	name := columnName{fields, field}
	c := m.columns[name]
	if c == nil {
		c = &column{columnName: name, get: fields.getter(field)}
		m.columns[name] = c
	}
	return c
}

func (c *column) valuesIn(m *Matcher) []string {
	if c.fetched != m.number {
		c.values, c.fetched = c.get(c.values[:0], m.entry), m.number
	}
	return c.values
}

// sift returns the fields of the Windows event that have some keyword.
func (m *Matcher) sift() []logs.Field {
	if m.sieve == nil {
		var finders []*finder
		numeric := false
		for _, s := range m.sections {
			if s.keywords != nil {
				finders, numeric = append(finders, s.keywords.finder()), numeric || s.numericKeywords
			}
		}
		m.sieve = evtx.NewSieve(func(field evtx.Field) bool {
			return slices.ContainsFunc(finders, func(f *finder) bool { return len(f.find(field.Value)) > 0 })
		})
		m.sieve.NoNumbers = !numeric
	}
	if m.siftedFrom != m.number {
		m.sifted, m.siftedFrom = m.sieve.Sift(m.entry.Windows), m.number
	}
	return m.sifted
}

// About describes a rule.
func (m *Matcher) About(rule int) (About, error) {
	sets := m.sets
	for rule >= sets[0].Len {
		rule, sets = rule-sets[0].Len, sets[1:]
	}
	about, err := sets[0].About(rule, rule+1)
	if err != nil {
		return About{}, err
	}
	return about[0], nil
}

// Blind counts the rules that have had no entry of their log source, by that source.
func (m *Matcher) Blind() map[Logsource]int {
	blind := map[Logsource]int{}
	for _, s := range m.sections {
		if !s.hadLog {
			blind[s.source] += s.rules
		}
	}
	return blind
}

// Encode implements sweep.Tally, for what Blind, Lacking and the exported fields say.
func (m *Matcher) Encode(w *wire.Writer) {
	m.encodeNeeds(w)
	for _, s := range m.sections {
		w.Bool(s.hadLog)
	}
	w.Int(len(m.Abandoned))
	for rule := range m.Abandoned {
		w.Int(rule)
	}
	w.Bool(m.Err != nil)
	if m.Err != nil {
		w.Text(m.Err.Error())
	}
}

// Merge implements sweep.Tally.
func (m *Matcher) Merge(r *wire.Reader, _ int64) {
	m.mergeNeeds(r)
	for _, s := range m.sections {
		s.hadLog = r.Bool() || s.hadLog
	}
	for range r.Int() {
		m.Abandoned[r.Int()] = true
	}
	if failed := r.Bool(); failed {
		m.Err = errors.New(r.Text())
	}
}

package sigma

import (
	"maps"
	"slices"
	"time"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk/record"
	"cordon/modules/sdk/wire"
)

// A Correlator keeps the matches that correlations read, and relates them once all are known. So its
// answer is the same in whatever order, and in however many parts, the entries come.
type Correlator struct {
	// Timeless counts the matches that it could not keep, since they have no time.
	Timeless int

	correlations map[int]*correlation
	// streams has the matches of each plain rule that a correlation reads.
	streams map[int]*stream
	bytes   int
	// tuple is scratch space.
	tuple wire.Writer
}

// MaxCorrelatedBytes bounds what a Correlator keeps: over half a million matches. Tests lower it.
var MaxCorrelatedBytes = 64 << 20

const (
	// eventBytes is an event, and the lists that it is in while it is correlated.
	eventBytes  = 96
	valueBytes  = 48
	blockEvents = 256
)

type correlation struct {
	*Correlation
	silent bool
	// plain has the plain rules that each input stands on.
	plain [][]int
	// fired has the event that completed each match, and related all the events in the matches.
	fired, related []occurrence
	// isInput says that another correlation reads it, and so needs fired.
	isInput, isDone bool
}

// A stream is the matches of one rule.
type stream struct {
	rule   int
	fields []string
	// blocks has the events. One long list would leave several times its size behind as it grew.
	blocks [][]event
	events int
	// tuples has each different list of a path, a host and the values of the fields.
	tuples      [][]string
	tupleNumber map[string]int32
	bytes       int
	// overflowed says that the events did not fit, and have been dropped.
	overflowed bool
}

// The items of a tuple.
const (
	tuplePath = iota
	tupleHost
	tupleFields
)

type event struct {
	time           time.Time
	number, offset int64
	tuple, repeats int32
}

// NewCorrelator numbers rules as NewMatcher does.
func NewCorrelator(sets ...*Set) *Correlator {
	c := &Correlator{correlations: map[int]*correlation{}, streams: map[int]*stream{}}
	firstRule := 0
	for _, set := range sets {
		for r := (&wire.Reader{Data: set.correlations}); len(r.Data) > 0; {
			number, silent := firstRule+r.Int(), r.Bool()
			c.correlations[number] = &correlation{Correlation: decodeCorrelation(r, firstRule), silent: silent}
		}
		firstRule += set.Len
	}
	for _, number := range slices.Sorted(maps.Keys(c.correlations)) {
		c.plan(c.correlations[number])
	}
	return c
}

// plan has the streams under a correlation keep the fields that it needs.
func (c *Correlator) plan(k *correlation) {
	if k.plain != nil {
		return
	}
	for _, input := range k.Inputs {
		plain := []int{input.Rule}
		if inner := c.correlations[input.Rule]; inner != nil {
			inner.isInput = true
			c.plan(inner)
			plain = slices.Compact(slices.Sorted(slices.Values(slices.Concat(inner.plain...))))
		}
		k.plain = append(k.plain, plain)
	}
	for i, plain := range k.plain {
		for _, rule := range plain {
			if c.streams[rule] == nil {
				c.streams[rule] = &stream{rule: rule, tupleNumber: map[string]int32{}}
			}
			s := c.streams[rule]
			for _, name := range k.names() {
				if field := c.fieldOf(k, i, rule, name); !slices.Contains(s.fields, field) {
					s.fields = append(s.fields, field)
				}
			}
		}
	}
}

// names lists the fields that a correlation groups by, and then any that it measures.
func (k *correlation) names() []string {
	if k.Field == "" {
		return k.GroupBy
	}
	return append(slices.Clip(k.GroupBy), k.Field)
}

// fieldOf follows a name through the aliases of an input, and of those under it, to a plain rule's field.
func (c *Correlator) fieldOf(k *correlation, input, rule int, name string) string {
	aliases := k.Inputs[input].Aliases
	if at := slices.IndexFunc(aliases, func(a Alias) bool { return a.Name == name }); at >= 0 {
		name = aliases[at].Field
	}
	inner := c.correlations[k.Inputs[input].Rule]
	if inner == nil {
		return name
	}
	leading := slices.IndexFunc(inner.plain, func(plain []int) bool { return slices.Contains(plain, rule) })
	return c.fieldOf(inner, leading, rule, name)
}

// Reads reports whether a correlation reads a plain rule.
func (c *Correlator) Reads(rule int) bool { return c.streams[rule] != nil }

// Add keeps a match, if a correlation reads its rule.
func (c *Correlator) Add(m Match, e *logs.Entry) {
	s := c.streams[m.Rule]
	if s == nil || s.overflowed {
		return
	}
	if e.Time().IsZero() {
		c.Timeless++
		return
	}
	tuple := &c.tuple
	tuple.Data = tuple.Data[:0]
	tuple.Int(tupleFields + len(s.fields))
	tuple.Text(e.Place.Path)
	tuple.Text(logs.Host.Value(e))
	for _, field := range s.fields {
		tuple.Text(m.Value(field))
	}
	c.keep(s, event{e.Time(), e.Place.Number, e.Place.Offset, c.intern(s, tuple.Data), int32(e.Repeats())})
	c.makeRoom()
}

// intern takes a tuple as wire's Texts writes it.
func (c *Correlator) intern(s *stream, tuple []byte) int32 {
	number, isKnown := s.tupleNumber[string(tuple)]
	if !isKnown {
		number = int32(len(s.tuples))
		s.tupleNumber[string(tuple)] = number
		s.tuples = append(s.tuples, (&wire.Reader{Data: tuple}).Texts())
		c.charge(s, 2*len(tuple)+valueBytes*(tupleFields+len(s.fields)))
	}
	return number
}

func (c *Correlator) keep(s *stream, e event) {
	if s.events%blockEvents == 0 {
		s.blocks = append(s.blocks, nil)
	}
	s.blocks[s.events/blockEvents] = append(s.blocks[s.events/blockEvents], e)
	s.events++
	c.charge(s, eventBytes)
}

func (s *stream) event(index int) *event { return &s.blocks[index/blockEvents][index%blockEvents] }

func (c *Correlator) charge(s *stream, bytes int) {
	s.bytes += bytes
	c.bytes += bytes
}

// makeRoom gives up the largest stream, so that one busy rule does not cost the others their correlations.
func (c *Correlator) makeRoom() {
	for c.bytes > MaxCorrelatedBytes {
		c.drop(slices.MaxFunc(c.sortedStreams(), func(a, b *stream) int { return a.bytes - b.bytes }))
	}
}

func (c *Correlator) drop(s *stream) {
	c.bytes -= s.bytes
	*s = stream{rule: s.rule, fields: s.fields, overflowed: true}
}

func (c *Correlator) sortedStreams() []*stream {
	return slices.SortedFunc(maps.Values(c.streams), func(a, b *stream) int { return a.rule - b.rule })
}

// Encode implements sweep.Tally.
func (c *Correlator) Encode(w *wire.Writer) {
	w.Int(c.Timeless)
	for _, s := range c.sortedStreams() {
		w.Bool(s.overflowed)
		w.Int(len(s.tuples))
		for _, tuple := range s.tuples {
			w.Texts(tuple)
		}
		w.Int(s.events)
		for index := range s.events {
			e := s.event(index)
			w.Time(e.time)
			w.Int64(e.number)
			w.Int64(e.offset)
			w.Int(int(e.tuple))
			w.Int(int(e.repeats))
		}
	}
}

// Merge implements sweep.Tally.
func (c *Correlator) Merge(r *wire.Reader, linesBefore int64) {
	c.Timeless += r.Int()
	for _, s := range c.sortedStreams() {
		if overflowed := r.Bool(); overflowed {
			c.drop(s)
		}
		numbers := make([]int32, r.Int())
		for i := range numbers {
			var tuple wire.Writer
			tuple.Texts(r.Texts())
			if !s.overflowed {
				numbers[i] = c.intern(s, tuple.Data)
			}
		}
		for range r.Int() {
			e := event{r.Time(), linesBefore + r.Int64(), r.Int64(), numbers[r.Int()], int32(r.Int())}
			if !s.overflowed {
				c.keep(s, e)
			}
		}
	}
	c.makeRoom()
}

// Related is an event that is part of a correlation's match.
type Related struct {
	// Rule is the correlation.
	Rule int
	record.Hit
	Host    string
	Repeats int
	// Evidence has the values that the correlation grouped by and measured.
	Evidence []Evidence
}

// Run visits each event of each correlation's matches once. It returns the correlations that it could not
// work out: a rule under them matched too often, or is among the abandoned, or stop said that time is short.
func (c *Correlator) Run(abandoned map[int]bool, stop func() bool, visit func(Related)) (unchecked []int) {
	isLost := func(rule int) bool { return c.streams[rule].overflowed || abandoned[rule] }
	for _, number := range slices.Sorted(maps.Keys(c.correlations)) {
		k := c.correlations[number]
		switch plain := slices.Concat(k.plain...); {
		case k.silent:
		case slices.ContainsFunc(plain, isLost):
			unchecked = append(unchecked, number)
		case c.countEvents(plain) > quickEvents && stop():
			unchecked = append(unchecked, number)
		default:
			c.evaluate(k)
			c.report(number, k, visit)
		}
	}
	return unchecked
}

// quickEvents are so few that they are correlated however short the time is.
const quickEvents = 20_000

func (c *Correlator) countEvents(rules []int) (events int) {
	for _, rule := range rules {
		events += c.streams[rule].events
	}
	return events
}

func (c *Correlator) report(number int, k *correlation, visit func(Related)) {
	names := k.names()
	evidence := make([]Evidence, len(names))
	columns := c.columnsOf(k)
	for _, o := range k.related {
		e := o.event()
		tuple := o.stream.tuples[e.tuple]
		for i, column := range columns(o) {
			evidence[i] = Evidence{Field: names[i], Value: tuple[column]}
		}
		place := record.Place{Path: tuple[tuplePath], Number: e.number, Offset: e.offset}
		visit(Related{number, record.Hit{Place: place, Time: e.time}, tuple[tupleHost], int(e.repeats), evidence})
	}
	k.related = nil
}

// Has reports whether a rule is a correlation.
func (c *Correlator) Has(rule int) bool { return c.correlations[rule] != nil }

// Counts reports whether there are correlations to run.
func (c *Correlator) Counts() bool { return len(c.correlations) > 0 }

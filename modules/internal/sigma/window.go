package sigma

import (
	"cmp"
	"slices"
	"strings"

	"cordon/modules/sdk/wire"
)

// An occurrence is an event as one input of a correlation has it.
type occurrence struct {
	stream       *stream
	index, input int32
}

func (o occurrence) event() *event { return o.stream.event(int(o.index)) }

func (o occurrence) path() string { return o.stream.tuples[o.event().tuple][tuplePath] }

// comparePlaces is zero for the same entry, whichever rules it has matched.
func comparePlaces(a, b occurrence) int {
	x, y := a.event(), b.event()
	return cmp.Or(strings.Compare(a.path(), b.path()), cmp.Compare(x.offset, y.offset), cmp.Compare(x.number, y.number))
}

// compareOccurrences goes by time. Clocks are coarse, so events of one time are taken in the order of the inputs.
func compareOccurrences(a, b occurrence) int {
	if order := cmp.Or(a.event().time.Compare(b.event().time), cmp.Compare(a.input, b.input)); order != 0 {
		return order
	}
	return comparePlaces(a, b)
}

// columnsOf returns a function that says where in an occurrence's tuple each of a correlation's names is.
func (c *Correlator) columnsOf(k *correlation) func(occurrence) []int {
	// An input has one stream, unless it is a correlation. So the last answer for each is nearly always the next.
	streams, columns := make([]*stream, len(k.Inputs)), make([][]int, len(k.Inputs))
	return func(o occurrence) []int {
		if streams[o.input] != o.stream {
			streams[o.input], columns[o.input] = o.stream, nil
			for _, name := range k.names() {
				field := c.fieldOf(k, int(o.input), o.stream.rule, name)
				columns[o.input] = append(columns[o.input], tupleFields+slices.Index(o.stream.fields, field))
			}
		}
		return columns[o.input]
	}
}

// evaluate fills a correlation's fired and related.
func (c *Correlator) evaluate(k *correlation) {
	if k.isDone {
		return
	}
	k.isDone = true
	columns := c.columnsOf(k)
	measured := func(o occurrence) string {
		return o.stream.tuples[o.event().tuple][columns(o)[len(k.GroupBy)]]
	}
	groups, events := c.groupsOf(k, columns)
	if k.isInput {
		k.fired = make([]occurrence, 0, events)
	}
	if !k.silent {
		k.related = make([]occurrence, 0, events)
	}
	for _, group := range groups {
		if k.Type != Temporal && k.Type != TemporalOrdered {
			group = withoutRepeats(group, len(k.Inputs))
		}
		slices.SortFunc(group, compareOccurrences)
		if k.Type == TemporalOrdered {
			k.findSequences(group)
		} else {
			k.slide(group, measured)
		}
	}
	k.related = withoutRepeats(k.related, len(k.Inputs))
	k.fired = slices.Clone(k.fired) // it is kept, and is usually far shorter than its room
}

// withoutRepeats keeps one occurrence of an entry that several inputs have.
func withoutRepeats(all []occurrence, inputs int) []occurrence {
	if inputs == 1 {
		return all
	}
	slices.SortFunc(all, func(a, b occurrence) int {
		return cmp.Or(comparePlaces(a, b), cmp.Compare(a.input, b.input))
	})
	return slices.CompactFunc(all, func(a, b occurrence) bool { return comparePlaces(a, b) == 0 })
}

// groupsOf sorts the inputs' events by the values that they share. It leaves out any that lacks one of the fields.
func (c *Correlator) groupsOf(k *correlation, columns func(occurrence) []int) (groups [][]occurrence, events int) {
	const none = -1
	var sizes []int
	var groupOf []int32
	numbers := map[string]int32{}
	var key wire.Writer
	c.eachInput(k, func(o occurrence) {
		key.Data = key.Data[:0]
		for i, column := range columns(o) {
			value := o.stream.tuples[o.event().tuple][column]
			if value == "" {
				groupOf = append(groupOf, none)
				return
			}
			if i < len(k.GroupBy) {
				key.Text(value)
			}
		}
		number, isKnown := numbers[string(key.Data)]
		if !isKnown {
			number = int32(len(sizes))
			numbers[string(key.Data)] = number
			sizes = append(sizes, 0)
		}
		groupOf = append(groupOf, number)
		sizes[number]++
	})
	for _, size := range sizes {
		groups, events = append(groups, make([]occurrence, 0, size)), events+size
	}
	c.eachInput(k, func(o occurrence) {
		if number := groupOf[0]; number != none {
			groups[number] = append(groups[number], o)
		}
		groupOf = groupOf[1:]
	})
	return groups, events
}

// eachInput visits the events of a correlation's inputs, always in the same order.
func (c *Correlator) eachInput(k *correlation, visit func(occurrence)) {
	for i, input := range k.Inputs {
		if inner := c.correlations[input.Rule]; inner != nil {
			c.evaluate(inner)
			for _, o := range inner.fired {
				visit(occurrence{o.stream, o.index, int32(i)})
			}
			continue
		}
		s := c.streams[input.Rule]
		for index := range s.events {
			visit(occurrence{s, int32(index), int32(i)})
		}
	}
}

// A gauge measures the events in a window.
type gauge struct {
	kind     CorrelationType
	measured func(occurrence) string
	events   int
	sum      float64
	// values counts the events with each value, and inputs those of each input.
	values map[string]int
	inputs map[int32]int
}

// change adds an event to the window, or with a sign of -1 takes it out.
func (g *gauge) change(o occurrence, sign int) {
	repeats := sign * int(o.event().repeats)
	switch g.kind {
	case ValueCount:
		count(g.values, g.measured(o), repeats)
	case Temporal:
		count(g.inputs, o.input, repeats)
	case ValueSum, ValueAverage:
		number, isNumber := ParseNumber(g.measured(o))
		if !isNumber {
			return
		}
		g.sum += number * float64(repeats)
	}
	g.events += repeats
}

func count[K comparable](counts map[K]int, key K, change int) {
	counts[key] += change
	if counts[key] == 0 {
		delete(counts, key)
	}
}

func (g *gauge) reading() float64 {
	switch g.kind {
	case ValueCount:
		return float64(len(g.values))
	case Temporal:
		return float64(len(g.inputs))
	case ValueSum:
		return g.sum
	case ValueAverage:
		return g.sum / float64(g.events)
	}
	return float64(g.events)
}

// slide tries the timespan that ends at each event of a group.
//
// An upper bound or an average would hold for a window that has only the start of a burst. So these are tried
// only on windows that are part of no other.
func (k *correlation) slide(group []occurrence, measured func(occurrence) string) {
	onlyWhole := k.Type == ValueAverage ||
		slices.ContainsFunc(k.Bounds, func(b Bound) bool { return b.Relation != "gt" && b.Relation != "gte" })
	g := gauge{kind: k.Type, measured: measured, values: map[string]int{}, inputs: map[int32]int{}}
	start, reported := 0, 0
	for end, o := range group {
		g.change(o, 1)
		for !k.spans(group[start], o) {
			g.change(group[start], -1)
			start++
		}
		if onlyWhole && end+1 < len(group) && k.spans(group[start], group[end+1]) {
			continue
		}
		reading := g.reading()
		if g.events > 0 && !slices.ContainsFunc(k.Bounds, func(b Bound) bool { return !b.holds(reading) }) {
			k.fire(group[max(start, reported) : end+1])
			reported = end + 1
		}
	}
}

// fire notes a match, given those of its events that no earlier one has.
func (k *correlation) fire(events []occurrence) {
	if k.isInput {
		k.fired = append(k.fired, events[len(events)-1])
	}
	if !k.silent {
		k.related = append(k.related, events...)
	}
}

func (k *correlation) spans(first, last occurrence) bool {
	return last.event().time.Sub(first.event().time) <= k.Timespan
}

// findSequences finds an event of each input, in their order, within the timespan.
func (k *correlation) findSequences(group []occurrence) {
	// starts has, for each input, where the latest sequence that has come as far as that input starts.
	starts := slices.Repeat([]int{-1}, len(k.Inputs))
	reported := 0
	for end, o := range group {
		start := end
		if o.input > 0 {
			start = starts[o.input-1]
		}
		starts[o.input] = start
		if int(o.input) == len(k.Inputs)-1 && start >= 0 && k.spans(group[start], o) {
			k.fire(group[max(start, reported) : end+1])
			reported = end + 1
		}
	}
}

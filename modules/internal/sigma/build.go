package sigma

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/internal/evtx"
	"cordon/modules/sdk/wire"
)

// A node is three words of a section's program: its Op, and two that depend on that.
// The children of And, Or and Not follow it.
const (
	nodeOp = iota
	// nodeField is the field's number.
	nodeField
	// nodeArgument is where the children end, the number of a Literal's leaf, or where another test is in the tests.
	nodeArgument
	nodeWords
)

// A rule is a row of words in a section's table.
const (
	// ruleNumber is its place in the Ruleset, and ruleLevel is zero if it is silent.
	ruleNumber = iota
	ruleLevel
	// ruleWeight counts its nodes and the steps of its regular expressions.
	ruleWeight
	// program[ruleCondition:ruleIDs] is its nodes, program[ruleIDs:ruleFields] the only event ids that it
	// can match, if it has any, and program[ruleFields:ruleEnd] the fields of its triggers, if it has any.
	ruleCondition
	ruleIDs
	ruleFields
	ruleEnd
	ruleWords
)

const eventIDField = "EventID"

// A sectionBuilder lays out the rules of one log source.
type sectionBuilder struct {
	fields      []string
	fieldNumber map[string]uint32
	// texts has the leaves of each text, for each field.
	texts          []map[string][]uint32
	rules, program words
	// triggered has, for each leaf that is a trigger, the row of its rule, from 1.
	triggered words
	tests     wire.Writer
	// numericKeywords says that some keyword could be in a number.
	numericKeywords bool
}

func (b *sectionBuilder) add(number int, rule *Rule) {
	level := rule.Level
	if rule.Silent {
		level = 0
	}
	triggers, _ := triggersOf(rule.Condition)
	isTrigger := map[*Node]bool{}
	for _, n := range triggers {
		isTrigger[n] = true
	}
	row := b.rules.len()/ruleWords + 1
	b.rules.add(uint32(number), uint32(level), uint32(weightOf(rule.Condition)), b.program.len())
	b.addNode(rule.Condition, row, isTrigger)
	b.rules.add(b.program.len())
	b.program.add(eventIDsOf(rule.Condition)...)
	b.rules.add(b.program.len())
	var fields []uint32
	for _, n := range triggers {
		fields = append(fields, b.field(n.Field))
	}
	slices.Sort(fields)
	b.program.add(slices.Compact(fields)...)
	b.rules.add(b.program.len())
}

func (b *sectionBuilder) field(name string) uint32 {
	number, isKnown := b.fieldNumber[name]
	if !isKnown {
		number = uint32(len(b.fields))
		b.fieldNumber[name] = number
		b.fields = append(b.fields, name)
		b.texts = append(b.texts, map[string][]uint32{})
	}
	return number
}

func (b *sectionBuilder) addNode(n *Node, row uint32, isTrigger map[*Node]bool) {
	switch n.Op {
	case And, Or, Not:
		at := b.program.len()
		b.program.add(uint32(n.Op), 0, 0)
		cheapestFirst := func(x, y *Node) int { return cmp.Compare(effort(x), effort(y)) }
		for _, child := range slices.SortedStableFunc(slices.Values(n.Children), cheapestFirst) {
			b.addNode(child, row, isTrigger)
		}
		b.program.set(at+nodeArgument, b.program.len())
	case Literal:
		field, leaf := b.field(n.Field), b.triggered.len()
		b.program.add(uint32(Literal), field, leaf)
		b.triggered.add(0)
		if isTrigger[n] {
			b.triggered.set(leaf, row)
		}
		for _, text := range n.Texts {
			b.texts[field][text] = append(b.texts[field][text], leaf)
			if n.Field == Keywords && evtx.MayBeInNumber(unanchored(text)) {
				b.numericKeywords = true
			}
		}
	default:
		b.program.add(uint32(n.Op), b.field(n.Field), uint32(len(b.tests.Data)))
		b.tests.Texts(n.Texts)
	}
}

func (b *sectionBuilder) encode(compact bool) chunks {
	var w wire.Writer
	for _, table := range [][]byte{b.rules, b.program, b.triggered, b.tests.Data} {
		w.Bytes(table)
	}
	w.Bool(b.numericKeywords)
	w.Bool(compact)
	w.Texts(b.fields)
	c := chunks{w.Data}
	for _, texts := range b.texts {
		if d := newDictionary(texts); compact {
			c.addSized(d.encode())
		} else {
			c.addSized(d.build().encode()...)
		}
	}
	return c
}

func unanchored(text string) string { return strings.TrimSuffix(strings.TrimPrefix(text, Start), End) }

func weightOf(n *Node) int {
	weight := 1 + n.Steps
	if n.Op == Network {
		weight += len(n.Texts)
	}
	for _, child := range n.Children {
		weight += weightOf(child)
	}
	return weight
}

// effort ranks a node by its dearest test.
func effort(n *Node) (rank int) {
	switch {
	case n.Op <= Not:
		for _, child := range n.Children {
			rank = max(rank, effort(child))
		}
		return rank
	case n.Op == Regexp:
		return 4
	case n.Field == Keywords:
		return 3
	case n.Op != Literal:
		return 2
	case n.Field != eventIDField:
		return 1
	}
	return 0
}

// triggersOf returns Literal nodes of which one must hold for n to hold, and a guess at how often one does.
// If there are none, that is infinite.
func triggersOf(n *Node) (triggers []*Node, frequency float64) {
	switch n.Op {
	case Literal:
		return []*Node{n}, frequencyOf(n)
	case And:
		frequency = math.Inf(1)
		for _, child := range n.Children {
			if some, often := triggersOf(child); often < frequency {
				triggers, frequency = some, often
			}
		}
		return triggers, frequency
	case Or:
		for _, child := range n.Children {
			some, often := triggersOf(child)
			triggers, frequency = append(triggers, some...), frequency+often
		}
		if !math.IsInf(frequency, 1) {
			return triggers, frequency
		}
	}
	return nil, math.Inf(1)
}

// frequencyOf takes short texts to be the common ones. It shuns keywords, for which every field is decoded,
// and the event id, which has chosen the rule already.
func frequencyOf(n *Node) (frequency float64) {
	for _, text := range n.Texts {
		frequency += 1 / float64(len(text)*len(text))
	}
	switch n.Field {
	case eventIDField:
		return frequency + 1e3
	case Keywords:
		return frequency + 1e6
	}
	return frequency
}

// eventIDsOf returns the only event ids for which n can hold, or nil if it does not say.
func eventIDsOf(n *Node) (ids []uint32) {
	switch {
	case n.Op == Literal && n.Field == eventIDField:
		for _, text := range n.Texts {
			id, err := strconv.ParseUint(unanchored(text), 10, 32)
			if err != nil || text != Start+unanchored(text)+End {
				return nil
			}
			ids = append(ids, uint32(id))
		}
	case n.Op == And:
		for _, child := range n.Children {
			if ids = eventIDsOf(child); ids != nil {
				break
			}
		}
	case n.Op == Or:
		for _, child := range n.Children {
			some := eventIDsOf(child)
			if some == nil {
				return nil
			}
			ids = append(ids, some...)
		}
	}
	return ids
}

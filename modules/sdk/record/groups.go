package record

import (
	"encoding/binary"
	"slices"
	"strings"

	"cordon/modules/sdk"
)

// A Group is the records that share some values.
type Group struct {
	// Count is how many there are, and Span runs from the earliest to the latest.
	Count int
	Span
	// Weight is that of its gravest record. Example is the first such that was read, and Label is that record's.
	Weight  int
	Example Place
	Label   string
	// Earliest and Latest are the first and last lines that Tally counted.
	Earliest, Latest Sighting

	key      string
	distinct map[string]struct{}
}

// add counts a hit n times, and reports whether it has become the group's example.
func (g *Group) add(hit *Hit, n int) (isExample bool) {
	isExample = g.Count == 0 || hit.Weight > g.Weight
	if isExample {
		g.Weight, g.Example = hit.Weight, hit.Place
		g.Example.Text = ""
	}
	g.Count += n
	g.Add(hit.Time)
	return isExample
}

// Distinct returns how many different values the query's Distinct field had.
func (g *Group) Distinct() int { return len(g.distinct) }

func (g *Groups) noteDistinct(group *Group, values []string) {
	for _, value := range values {
		value = Unmapped(value)
		if _, known := group.distinct[value]; known || value == "" {
			continue
		}
		if group.distinct == nil {
			const mapBytes = 200
			group.distinct, g.bytes = map[string]struct{}{}, g.bytes+mapBytes
		}
		const entryBytes = 48
		group.distinct[strings.Clone(value)] = struct{}{}
		g.bytes += len(value) + entryBytes
	}
}

// OpeningBytes of a log's line hold its time.
const OpeningBytes = 32

// A Sighting is where a line is, and how it opens.
type Sighting struct {
	// Path is the file, and Number the line in it, from 1.
	Path   string
	Number int64

	opening [OpeningBytes]byte
	size    int8
}

// Opening returns the first bytes of the record's text.
func (s *Sighting) Opening() string { return string(s.opening[:s.size]) }

// Values returns the values that the group shares.
func (g *Group) Values() []string {
	var values []string
	for key := g.key; key != ""; {
		value := firstValue(key)
		values, key = append(values, value), key[lengthBytes+len(value):]
	}
	return values
}

// Groups counts records by the values of some fields.
type Groups struct {
	fields []*Field
	order  Order
	byKey  map[string]*Group
	// inOrder has them as they first came.
	inOrder []*Group
	bytes   int
	most    int
	// last is the group last found, which is often the next.
	last *Group
	// key and touched are scratch space.
	key     []byte
	touched []*Group
	// combinations counts those of one record, and overflowed says that some record had too many.
	combinations int
	overflowed   bool
}

func newGroups(fields ...*Field) *Groups { return &Groups{fields: fields, byKey: map[string]*Group{}} }

// NewGroups returns a table of at most `most` values, for a tool that has lines and no records.
func NewGroups(most int) *Groups { return &Groups{byKey: map[string]*Group{}, most: most} }

// Tally counts a line under one value, unless the table has no room for it. A known value costs no allocation.
func (g *Groups) Tally(value []byte, path string, number int64, opening []byte) (counted bool) {
	g.key = append(binary.BigEndian.AppendUint32(g.key[:0], uint32(len(value))), value...)
	group := g.find(g.key)
	if group == nil {
		return false
	}
	group.Count++
	group.Latest.Path, group.Latest.Number = path, number
	group.Latest.size = int8(copy(group.Latest.opening[:], opening))
	if group.Count == 1 {
		group.Earliest = group.Latest
	}
	return true
}

// maxCombinations bounds the groups that one record counts in.
const maxCombinations = 256

// of returns the groups of a record: one for each combination of its repeated values.
func (g *Groups) of(r Record) []*Group {
	g.touched, g.combinations = g.touched[:0], 0
	g.combine(r, g.fields, g.key[:0])
	return g.touched
}

func (g *Groups) combine(r Record, fields []*Field, key []byte) {
	if len(fields) == 0 {
		g.key = key
		g.combinations++
		if group := g.find(key); !slices.Contains(g.touched, group) {
			g.touched = append(g.touched, group)
		}
		return
	}
	values := fields[0].Values(r)
	switch {
	case len(values) == 0:
		values = []string{""}
	case len(values) > 1:
		values = slices.Clone(values) // the record reuses its list
	}
	for _, value := range values {
		if g.combinations == maxCombinations {
			g.overflowed = true
			return
		}
		value = Unmapped(value)
		g.combine(r, fields[1:], append(binary.BigEndian.AppendUint32(key, uint32(len(value))), value...))
	}
}

func (g *Groups) find(key []byte) *Group {
	if g.last != nil && g.last.key == string(key) {
		return g.last
	}
	group := g.byKey[string(key)]
	if group == nil && (g.most == 0 || len(g.byKey) < g.most) {
		const groupBytes = 400
		group = &Group{key: string(key)}
		g.byKey[group.key], g.inOrder = group, append(g.inOrder, group)
		g.bytes += len(key) + groupBytes
	}
	g.last = group
	return group
}

// Len returns the number of groups.
func (g *Groups) Len() int { return len(g.byKey) }

// All returns the groups as they first came.
func (g *Groups) All() []*Group { return g.inOrder }

// Ranked returns the groups for a page, in the query's Order: by default the gravest first, then the largest.
func (g *Groups) Ranked(page *sdk.Result) *sdk.Top[*Group] {
	top := sdk.NewTop(page, g.compare)
	for _, group := range g.inOrder {
		top.Add(group)
	}
	return top
}

// A key is a group's values, each after its length.
const lengthBytes = 4

func firstValue(key string) string {
	return key[lengthBytes:][:binary.BigEndian.Uint32([]byte(key[:lengthBytes]))]
}

func compareKeys(a, b string) int {
	for a != "" {
		valueA, valueB := firstValue(a), firstValue(b)
		if order := strings.Compare(valueA, valueB); order != 0 {
			return order
		}
		a, b = a[lengthBytes+len(valueA):], b[lengthBytes+len(valueB):]
	}
	return 0
}

// Counts returns the number of records with each value of the first field.
func (g *Groups) Counts() map[string]int {
	counts := map[string]int{}
	for _, group := range g.inOrder {
		counts[group.Values()[0]] += group.Count
	}
	return counts
}

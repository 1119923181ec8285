package evtx

import (
	"slices"
	"strings"
)

// A template is an element laid out as slots, so that its records need no tree.
type template struct {
	slots []slot
	// header lists the slots of the provider, the id and the time.
	header []int
	// namesVary says that some field's name comes from a value, or is numbered.
	namesVary bool
	// singleUse says that no other record has it, so that resolving keys against it would not pay.
	singleUse bool
	// matches says where each Key's fields are, by its index, once it has been asked for.
	matches []*matches
}

// slot says how to make one field from a record's values.
type slot struct {
	system      bool
	name, value text

	// hole is the index of the value if it is nothing but one hole, and otherwise noHole.
	hole int
	// nameIsFixed says that every record calls the field fixedName.
	nameIsFixed bool
	fixedName   string
	// plainHole is hole if the name is fixed, and otherwise noHole.
	plainHole int
	// fixedCost is that of the name and the value, with nothing in their holes.
	fixedCost int
	// last is the latest short value. The next record's is often the same.
	last decodedValue
}

type decodedValue struct {
	kind byte
	raw  []byte
	text string
	// rejectedBy is a sieve that has tried this value, and has no use for it.
	rejectedBy *Sieve
}

func newTemplate(root *element) *template {
	t := &template{slots: layout(nil, root)}
	for i := range t.slots {
		s := &t.slots[i]
		s.hole, s.plainHole = noHole, noHole
		if len(s.value) == 1 {
			s.hole = s.value[0].hole
		}
		s.nameIsFixed = !slices.ContainsFunc(s.name, func(p piece) bool { return p.hole != noHole })
		if s.nameIsFixed {
			s.plainHole = s.hole
		}
		s.fixedName = s.name.literals()
		t.namesVary = t.namesVary || !s.nameIsFixed || s.fixedName == ""
		s.fixedCost = s.name.cost(nil) + s.value.cost(nil)
		if s.system && (s.fixedName == providerField || s.fixedName == idField || s.fixedName == timeField) {
			t.header = append(t.header, i)
		}
	}
	return t
}

// whole returns the record's value that is all of the slot's, if there is one.
func (s *slot) whole(values []value) (value, bool) {
	if uint(s.hole) >= uint(len(values)) { // as noHole is
		return value{}, false
	}
	return values[s.hole], true
}

// cost is what decoding the text takes from a chunk's budget.
func (t text) cost(values []value) (n int) {
	for _, p := range t {
		n += stepCost + len(p.literal)
		if p.hole != noHole && p.hole < len(values) {
			n += values[p.hole].cost()
		}
	}
	return n
}

// literals returns the text with nothing in its holes.
func (t text) literals() string {
	if len(t) == 1 {
		return t[0].literal
	}
	var b strings.Builder
	for _, p := range t {
		b.WriteString(p.literal)
	}
	return b.String()
}

// valueOf decodes a slot's value. It allocates nothing if the slot's last was the same.
func (c *chunk) valueOf(s *slot, values []value) string {
	if last := c.recall(s, values); last != nil {
		return last.text
	}
	return c.join(s.value, values)
}

// recall brings a slot's last value up to date, and returns it. It returns nil for all but a single short value.
func (c *chunk) recall(s *slot, values []value) *decodedValue {
	const longestKept = 256
	v, isWhole := s.whole(values)
	if !isWhole || v.kind&kindArray != 0 || v.end-v.start > longestKept {
		return nil
	}
	raw, last := c.data[v.start:v.end], &s.last
	if v.kind != last.kind || !equal(raw, last.raw) {
		last.kind, last.raw = v.kind, append(last.raw[:0], raw...)
		last.text, last.rejectedBy = c.format(v.kind, raw), nil
	}
	return last
}

// equal is bytes.Equal, which in WebAssembly compares one byte at a time.
func equal(a, b []byte) bool {
	if len(a) != len(b) {
		return false
	}
	if len(a) < 8 {
		return string(a) == string(b)
	}
	last := len(a) - 8
	for i := 0; i < last; i += 8 {
		if le.Uint64(a[i:]) != le.Uint64(b[i:]) {
			return false
		}
	}
	return le.Uint64(a[last:]) == le.Uint64(b[last:])
}

func (c *chunk) join(t text, values []value) string {
	if len(t) == 1 {
		return c.piece(t[0], values)
	}
	var b strings.Builder
	for _, p := range t {
		b.WriteString(c.piece(p, values))
	}
	return b.String()
}

func (c *chunk) piece(p piece, values []value) string {
	if p.hole == noHole || p.hole >= len(values) {
		return p.literal
	}
	v := values[p.hole]
	if v.kind&kindArray != 0 {
		return strings.Join(c.items(v), ", ")
	}
	return c.format(v.kind, c.data[v.start:v.end])
}

package evtx

import "encoding/binary"

// Tokens of binary XML ([MS-EVEN6] 2.2.12), without their "more follows" bit.
const (
	tokenOpen = iota + 1
	tokenCloseStart
	tokenCloseEmpty
	tokenEnd
	tokenText
	tokenAttribute
	tokenCDATA
	tokenCharRef
	tokenEntityRef
	tokenPITarget
	tokenPIData
	tokenTemplate
	tokenHole
	tokenOptionalHole
	tokenFragment

	moreFollows = 0x40
)

const (
	maxDepth = 32
	// Templates and nested fragments can multiply 64 KiB without end. Real
	// chunks cost under a tenth of this, in bytes produced. A record is charged
	// for all its fields, so that what is readable does not depend on the query.
	chunkBudget = 8 << 20
	stepCost    = 32
)

var le = binary.LittleEndian

// chunk reads the records of one 64 KiB block, which share its names and
// templates. Both are keyed by their offsets.
type chunk struct {
	data      []byte
	names     map[int]string
	templates map[int]*template
	budget    int

	// cache outlives the block.
	cache templateCache
	// values are those of the current record, in all its fragments.
	values []value
	// shape is that of the element being read.
	shape   shape
	scratch []byte
}

func newChunk() *chunk { return &chunk{names: map[int]string{}, templates: map[int]*template{}} }

func (c *chunk) reset(data []byte) {
	c.data, c.budget = data, chunkBudget
	clear(c.names)
	clear(c.templates)
}

func (c *chunk) spend(n int) bool {
	c.budget -= stepCost + n
	return c.budget >= 0
}

// cursor reads part of a chunk. After a fault it gives zeros, so callers check
// once.
type cursor struct {
	*chunk
	at, end int
	failed  bool
}

func (r *cursor) take(n int) []byte {
	if r.failed || n < 0 || n > r.end-r.at {
		r.failed = true
		return nil
	}
	r.at += n
	return r.data[r.at-n : r.at]
}

func (r *cursor) number(size int) int { return int(unsigned(r.take(size))) }

func (r *cursor) peek() int {
	if r.failed || r.at >= r.end || !r.spend(0) {
		r.failed = true
		return 0
	}
	return int(r.data[r.at] &^ moreFollows)
}

// counted reads UTF-16 text that follows its length.
func (r *cursor) counted() []byte {
	b := r.take(2 * r.number(2))
	r.spend(len(b))
	return b
}

// name reads a reference to a name, and steps over the name if it is here.
func (r *cursor) name() string {
	offset := r.number(4)
	name, known := r.names[offset]
	if known && offset != r.at {
		r.spend(len(name))
		return name
	}
	entry := cursor{chunk: r.chunk, at: offset, end: len(r.data), failed: r.failed}
	entry.take(6) // next entry, hash
	name = r.utf16(entry.counted())
	entry.take(2)
	if entry.failed {
		r.failed = true
		return ""
	}
	if offset == r.at {
		r.take(entry.at - offset)
	}
	r.names[offset] = name
	return name
}

var entities = map[string]string{"amp": "&", "lt": "<", "gt": ">", "quot": `"`, "apos": "'"}

// text adds character data to the shape, up to the next structural token.
func (r *cursor) text() {
	for {
		switch r.peek() {
		case tokenText:
			r.take(2)
			addStep(&r.shape, stepUTF16, r.counted())
		case tokenCDATA, tokenPIData:
			r.take(1)
			addStep(&r.shape, stepUTF16, r.counted())
		case tokenCharRef:
			r.take(1)
			addStep(&r.shape, stepLiteral, string(rune(r.number(2))))
		case tokenEntityRef, tokenPITarget:
			r.take(1)
			addStep(&r.shape, stepLiteral, entities[r.name()])
		case tokenHole, tokenOptionalHole:
			r.take(1)
			addStep(&r.shape, stepHole, r.take(2))
			r.take(1)
		default:
			return
		}
	}
}

// element adds an element to the shape. Only those of a template have a dependency field.
func (r *cursor) element(inTemplate bool, depth int) {
	if r.peek() != tokenOpen || depth > maxDepth {
		r.failed = true
		return
	}
	hasAttributes := r.number(1)&moreFollows != 0
	if inTemplate {
		r.take(2)
	}
	r.take(4)
	name := r.name()
	addStep(&r.shape, stepOpen, name)
	if hasAttributes {
		r.take(4)
	}
	for r.peek() == tokenAttribute {
		r.take(1)
		r.spend(len(name)) // the field is named after both
		addStep(&r.shape, stepAttribute, r.name())
		r.text()
	}
	switch r.number(1) {
	case tokenCloseStart:
		addStep(&r.shape, stepContent, "")
		r.content(inTemplate, depth)
	case tokenCloseEmpty:
	default:
		r.failed = true
	}
	addStep(&r.shape, stepClose, "")
}

func (r *cursor) content(inTemplate bool, depth int) {
	for !r.failed {
		r.text()
		if r.peek() == tokenEnd {
			r.take(1)
			return
		}
		r.element(inTemplate, depth+1)
	}
}

func (r *cursor) skipFragmentHeader() {
	for r.peek() == tokenFragment {
		r.take(4)
	}
}

// template reads a reference to a template, and steps over it if it is here.
func (r *cursor) template() *template {
	r.take(6) // token, version, id
	offset := r.number(4)
	t, known := r.templates[offset]
	if known && offset != r.at {
		return t
	}
	body := cursor{chunk: r.chunk, at: offset, end: len(r.data), failed: r.failed}
	body.take(20) // next entry, GUID
	size := body.number(4)
	if offset == r.at {
		r.take(24 + size)
	}
	body.end = min(body.end, body.at+size)
	body.skipFragmentHeader()
	budget := r.budget
	r.shape = r.shape[:0]
	body.element(true, 0)
	if body.failed {
		r.failed = true
		return nil
	}
	t = r.cache.byShape[string(r.shape)]
	if t == nil {
		t = newTemplate(r.tree())
		r.cache.add(r.shape, t, budget-r.budget)
	}
	r.templates[offset] = t
	return t
}

// inline reads an element that has its values in it, as a forwarded event does. No other record shares it.
func (r *cursor) inline() *template {
	r.shape = r.shape[:0]
	r.element(false, 0)
	if r.failed {
		return nil
	}
	t := newTemplate(r.tree())
	t.singleUse = true
	return t
}

// substitutions reads where a template's values are, and adds them to the record's.
func (r *cursor) substitutions() {
	const descriptorSize = 4
	count := r.number(4)
	descriptors := r.take(descriptorSize * count)
	if r.failed {
		return
	}
	affordable := min(count, max(r.budget, 0)/stepCost)
	values, at := r.values, r.at
	for i := range affordable {
		descriptor := le.Uint32(descriptors[descriptorSize*i:])
		end := at + int(uint16(descriptor))
		if end > r.end {
			r.failed = true
			break
		}
		values = append(values, value{byte(descriptor >> 16), at, end})
		at = end
	}
	r.values, r.at = values, at
	r.budget -= count * stepCost
}

// fragment checks the binary XML in data[at:end], and notes in e where its fields are. It decodes none.
func (c *chunk) fragment(e *Event, at, end, depth int) bool {
	r := cursor{chunk: c, at: at, end: end, failed: depth > maxDepth}
	base := len(c.values)
	var t *template
	r.skipFragmentHeader()
	if r.peek() == tokenTemplate {
		t = r.template()
		r.substitutions()
	} else {
		t = r.inline()
	}
	return !r.failed && c.addRuns(e, t, c.values[base:], depth)
}

// addRuns adds a template's slots to e, with any fragments nested between them, and charges for each.
func (c *chunk) addRuns(e *Event, t *template, values []value, depth int) bool {
	from := 0
	for i := 0; i < len(t.slots); i++ {
		plain, cost := leadingPlain(t.slots[i:], values)
		c.budget -= cost
		i += plain
		if c.budget < 0 {
			return false
		}
		if i == len(t.slots) {
			break
		}
		s := &t.slots[i]
		if v, _ := s.whole(values); v.kind == kindFragment && v.end > v.start {
			c.budget -= s.name.cost(values)
			e.runs = append(e.runs, run{t, values, from, i})
			from = i + 1
			if !c.fragment(e, v.start, v.end, depth+1) {
				return false
			}
		} else if !c.charge(s, values) {
			return false
		}
	}
	if from < len(t.slots) {
		e.runs = append(e.runs, run{t, values, from, len(t.slots)})
	}
	return true
}

// leadingPlain counts the slots before the first that is more than a fixed name and a single value,
// and says what they cost. Nearly all are, so this loop calls nothing.
func leadingPlain(slots []slot, values []value) (n, cost int) {
	for n < len(slots) {
		s := &slots[n]
		if uint(s.plainHole) >= uint(len(values)) { // as noHole is
			break
		}
		v := &values[s.plainHole]
		if v.kind >= kindFragment {
			break
		}
		cost += s.fixedCost + stepCost + v.end - v.start
		n++
	}
	return n, cost
}

// charge spends what it would take to decode a slot, and reports whether the budget had it.
func (c *chunk) charge(s *slot, values []value) bool {
	c.budget -= s.name.cost(values)
	v, isWhole := s.whole(values)
	if c.budget >= 0 && isWhole && v.kind&kindArray != 0 && c.join(s.name, values) == "" {
		c.budget -= v.cost()
	} else {
		c.budget -= s.value.cost(values)
	}
	return c.budget >= 0
}

package evtx

// A shape is an element's binary XML with its names written out, and without
// sizes and offsets. So a template has the same shape in every chunk, and two
// with one shape are the same template, whatever their GUIDs say.
//
// It is a list of steps: a kind in one byte, a length in three, and that many bytes.
type shape []byte

// Kinds of step, and what their bytes are.
const (
	stepOpen      = iota // the element's name
	stepAttribute        // its name; its text follows
	stepContent          // none; the element's text and children follow
	stepClose            // none
	stepUTF16            // text
	stepLiteral          // text, in UTF-8
	stepHole             // the index of a value
)

func addStep[S string | []byte](s *shape, kind uint32, content S) {
	*s = append(le.AppendUint32(*s, kind|uint32(len(content))<<8), content...)
}

// tree builds the element whose shape has just been read without a fault.
func (c *chunk) tree() *element {
	var document element
	open := []*element{&document}
	var current *text
	for rest := c.shape; len(rest) > 0; {
		kind, end := rest[0], 4+le.Uint32(rest)>>8
		content := rest[4:end]
		rest = rest[end:]
		e := open[len(open)-1]
		switch kind {
		case stepOpen:
			child := &element{name: string(content)}
			e.children = append(e.children, child)
			open = append(open, child)
		case stepAttribute:
			e.attributes = append(e.attributes, attribute{name: string(content)})
			current = &e.attributes[len(e.attributes)-1].value
		case stepContent:
			current = &e.content
		case stepClose:
			open = open[:len(open)-1]
			current = &open[len(open)-1].content
		case stepUTF16:
			*current = append(*current, piece{c.utf16(content), noHole})
		case stepLiteral:
			*current = append(*current, piece{string(content), noHole})
		case stepHole:
			*current = append(*current, piece{hole: int(le.Uint16(content))})
		}
	}
	return document.children[0]
}

// templateCache keeps a log's templates from one chunk to the next.
type templateCache struct {
	byShape map[string]*template
	// bytes is about the most that they can come to hold.
	bytes int
}

const (
	// maxCacheBytes is room for some hundreds of real templates.
	maxCacheBytes = 16 << 20
	// A template gathers the matches of keys, and a slot keeps a value.
	templateBytes = 4 << 10
	slotBytes     = 1 << 10
)

// add keeps a template, whose cost in its chunk's budget bounds its text. A full cache starts again.
func (c *templateCache) add(s shape, t *template, cost int) {
	size := cost + templateBytes + slotBytes*len(t.slots)
	if c.byShape == nil || c.bytes+size > maxCacheBytes {
		*c = templateCache{byShape: map[string]*template{}}
	}
	c.byShape[string(s)] = t
	c.bytes += size
}

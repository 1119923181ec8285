package compile

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/internal/sigma"
	"cordon/modules/internal/yamltree"
)

// A searchReader reads one named search of a detection, and refuses it once its size passes the room.
type searchReader struct{ size, room int }

// read takes a map, whose items must all hold, or a list of maps or of keywords, of which one must.
func (r *searchReader) read(n yamltree.Node, depth int) (*sigma.Node, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("a search is nested more than %d deep", maxDepth)
	}
	if n.IsMap() {
		return r.readMap(n)
	}
	if !n.IsList() {
		return r.readItem(sigma.Keywords, n)
	}
	var alternatives []*sigma.Node
	for item := range n.Items() {
		node, err := r.read(item, depth+1)
		if err != nil {
			return nil, err
		}
		alternatives = append(alternatives, node)
	}
	if alternatives == nil {
		return nil, errors.New("a search is empty")
	}
	return anyOf(alternatives), nil
}

func (r *searchReader) readMap(n yamltree.Node) (*sigma.Node, error) {
	var items []*sigma.Node
	for key, values := range n.Members() {
		item, err := r.readItem(key, values)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if items == nil {
		return nil, errors.New("a search is empty")
	}
	slices.Reverse(items) // into the order in which they are written
	return join(sigma.And, items...), nil
}

// readItem reads "field|modifiers: values".
func (r *searchReader) readItem(key string, written yamltree.Node) (*sigma.Node, error) {
	m, err := parseModifiers(key)
	if err != nil {
		return nil, err
	}
	values := slices.Collect(written.Items())
	if values == nil { // an empty list is null
		values = []yamltree.Node{{}}
		if !written.IsList() {
			values[0] = written
		}
	}
	var tests []*sigma.Node
	for _, value := range values {
		test, err := m.test(value)
		if err != nil {
			return nil, err
		}
		r.size += sizeOf(test)
		if r.size > r.room {
			return nil, errTooLarge
		}
		tests = append(tests, test)
	}
	var item *sigma.Node
	if m.all {
		item = join(sigma.And, tests...)
	} else {
		item = anyOf(tests)
	}
	switch {
	case m.negated && m.field == sigma.Keywords:
		return not(item), nil
	case m.negated:
		return join(sigma.And, m.node(sigma.Exists), not(item)), nil
	}
	return item, nil
}

func sizeOf(n *sigma.Node) int {
	size := nodeBytes*(1+n.Steps) + len(n.Field)/nodeBytes
	for _, text := range n.Texts {
		size += len(text)
	}
	for _, child := range n.Children {
		size += sizeOf(child)
	}
	return size
}

// anyOf is Or, with one node for all the texts, or all the networks, of a field. It takes over the nodes.
func anyOf(alternatives []*sigma.Node) *sigma.Node {
	type kind struct {
		op    sigma.Op
		field string
	}
	var kept []*sigma.Node
	first := map[kind]*sigma.Node{}
	for _, n := range alternatives {
		k := kind{n.Op, n.Field}
		if first[k] != nil {
			first[k].Texts = append(first[k].Texts, n.Texts...)
			continue
		}
		if n.Op == sigma.Literal || n.Op == sigma.Network {
			first[k] = n
		}
		kept = append(kept, n)
	}
	return join(sigma.Or, kept...)
}

// modifiers are a field's name and what follows it.
type modifiers struct {
	field string
	// kind is re, cidr, exists, fieldref, or "" for text and numbers.
	kind string
	// position is contains, startswith or endswith.
	position           string
	relation, timePart string
	// flags are a regular expression's, and encodings apply in their order.
	flags     string
	encodings []string

	all, cased, negated, windash, expand bool
}

const maxEncodings = 4

func parseModifiers(key string) (*modifiers, error) {
	names := strings.Split(key, "|")
	m := &modifiers{field: names[0]}
	for _, name := range names[1:] {
		if err := m.add(name); err != nil {
			return nil, err
		}
	}
	isText := len(m.encodings) > 0 || m.windash
	isNumber := m.relation != "" || m.timePart != ""
	takesPosition := !isNumber && m.kind != "cidr" && m.kind != "exists"
	switch {
	case m.kind != "" && (isText || isNumber), isText && isNumber, m.position != "" && !takesPosition,
		m.flags != "" && m.kind != "re", len(m.encodings) > maxEncodings:
		return nil, fmt.Errorf("the modifiers in %.80q do not go together", key)
	case m.field == sigma.Keywords && (m.kind == "exists" || m.kind == "fieldref"):
		return nil, fmt.Errorf("the modifier %s needs a field", m.kind)
	case m.field == sigma.Keywords && m.kind == "":
		m.position = cmp.Or(m.position, "contains")
	}
	return m, nil
}

func (m *modifiers) add(name string) error {
	var choice *string
	switch name {
	case "all":
		m.all = true
	case "cased":
		m.cased = true
	case "neq":
		m.negated = true
	case "windash":
		m.windash = true
	case "expand":
		m.expand = true
	case "i", "ignorecase", "m", "multiline":
		m.flags += name[:1]
	case "s", "dotall":
		m.flags += "s"
	case "base64", "base64offset", "wide", "utf16", "utf16le", "utf16be":
		m.encodings = append(m.encodings, name)
	case "re", "cidr", "exists", "fieldref":
		choice = &m.kind
	case "contains", "startswith", "endswith":
		choice = &m.position
	case "lt", "lte", "gt", "gte":
		choice = &m.relation
	default:
		if sigma.TimeParts[name] == nil {
			return fmt.Errorf("the modifier %q is not one of Sigma's", name)
		}
		choice = &m.timePart
	}
	if choice == nil {
		return nil
	}
	if *choice != "" && *choice != name {
		return fmt.Errorf("the modifiers %s and %s do not go together", *choice, name)
	}
	*choice = name
	return nil
}

func (m *modifiers) node(op sigma.Op, texts ...string) *sigma.Node {
	return &sigma.Node{Op: op, Field: m.field, Texts: texts}
}

var placeholder = regexp.MustCompile(`(?:^|[^\\])(%[^%\\]+%)`)

// test returns the test for one value.
func (m *modifiers) test(value yamltree.Node) (*sigma.Node, error) {
	text := value.Text()
	if m.expand {
		if found := placeholder.FindStringSubmatch(text); found != nil {
			return nil, fmt.Errorf("the placeholder %s has no values here; write them in its place", found[1])
		}
		text = strings.ReplaceAll(text, `\%`, "%")
	}
	switch {
	case value.IsMap() || value.IsList():
		return nil, fmt.Errorf("a value of %q is a map or a list", m.field)
	case len(text) > maxValueBytes:
		return nil, fmt.Errorf("a value of %q is longer than %d KiB", m.field, maxValueBytes>>10)
	case !value.Exists() && m.field == sigma.Keywords:
		return nil, errors.New("a search is empty")
	case !value.Exists():
		return not(m.node(sigma.Exists)), nil
	case m.kind == "re":
		return m.regexpTest(text)
	case m.kind == "cidr":
		return m.networkTest(text)
	case m.kind == "exists":
		return m.existsTest(text)
	case m.kind == "fieldref" && m.cased:
		return m.node(sigma.Reference, text, m.position, "cased"), nil
	case m.kind == "fieldref":
		return m.node(sigma.Reference, text, m.position, ""), nil
	case m.relation != "" || m.timePart != "":
		if _, isNumber := sigma.ParseNumber(text); !isNumber {
			return nil, fmt.Errorf("%q is compared with %q, which is not a number", m.field, text)
		}
		return m.node(sigma.Compare, cmp.Or(m.relation, "eq"), text, m.timePart), nil
	}
	return m.textTest(text, decimalOf(value))
}

// decimalOf returns a number that is written in hexadecimal, and with no quotes, in decimal. Otherwise it is empty.
func decimalOf(value yamltree.Node) string {
	var n uint64
	if !strings.HasPrefix(value.Text(), "0x") || value.Decode(&n) != nil {
		return ""
	}
	return strconv.FormatUint(n, 10)
}

func (m *modifiers) networkTest(text string) (*sigma.Node, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		text += "/" + strconv.Itoa(address.BitLen())
	}
	if _, err := netip.ParsePrefix(text); err != nil {
		return nil, fmt.Errorf("%q is not a network, such as 10.0.0.0/8", text)
	}
	return m.node(sigma.Network, text), nil
}

func (m *modifiers) existsTest(text string) (*sigma.Node, error) {
	switch strings.ToLower(text) {
	case "true", "yes":
		return m.node(sigma.Exists), nil
	case "false", "no":
		return not(m.node(sigma.Exists)), nil
	}
	return nil, fmt.Errorf("exists takes true or false, and not %q", text)
}

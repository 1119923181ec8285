// Package yamltree reads YAML from untrusted files as a tree that keeps line
// numbers. A document that would take more than its share of time or memory,
// such as an alias bomb, is refused before anything walks it.
package yamltree

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	// maxMarks bounds the tree before it is built: every node but the first
	// needs one of YAML's punctuation marks, and takes about 170 bytes.
	maxMarks = 500_000
	// Aliases may add this many nodes, and a few times what the document has
	// itself. Real files reuse a few small blocks.
	maxAliased = 100_000
)

// ErrAliasBomb reports a document whose aliases expand without reasonable bound.
var ErrAliasBomb = errors.New("refused: its YAML aliases expand to far more than the file holds (an alias bomb)")

// Node is a place in a document. The zero Node stands for a missing or null
// value, and every method works on it, so look-ups can be chained.
type Node struct {
	node *yaml.Node
	// Line is the line of the value's key, or of the value if it has no key.
	Line   int
	before int // lines of the file above the document
}

// Documents parses each document in text. One that fails does not hide the others.
func Documents(text []byte) iter.Seq2[Node, error] { return DocumentsBelow(0, text) }

// DocumentsBelow is Documents for a part of a file, which has some lines above it.
func DocumentsBelow(above int, text []byte) iter.Seq2[Node, error] {
	return func(yield func(Node, error) bool) {
		start, end, before, lines := 0, 0, above, above
		started := false // comments and directives belong to the document below them
		for line := range bytes.Lines(text) {
			if started && bytes.HasPrefix(line, []byte("---")) && (len(line) == 3 || line[3] <= ' ') {
				if !yield(parse(text[start:end], before)) {
					return
				}
				start, before = end, lines
			}
			if !started {
				rest := bytes.TrimSpace(line)
				started = len(rest) > 0 && rest[0] != '#' && rest[0] != '%'
			}
			end += len(line)
			lines++
		}
		if started {
			yield(parse(text[start:], before))
		}
	}
}

func parse(text []byte, before int) (Node, error) {
	marks := 0
	for _, c := range text {
		switch c {
		case ',', ':', '-', '[', '{', '?':
			marks++
		}
	}
	if marks > maxMarks {
		return Node{}, fmt.Errorf("refused: the YAML document at line %d has too many values (over %d separators)", before+1, maxMarks)
	}
	// The parser takes only UTF-8, and a Latin-1 comment should not cost a file its check.
	var document yaml.Node
	if err := yaml.Unmarshal(bytes.ToValidUTF8(text, []byte("?")), &document); err != nil {
		return Node{}, syntaxError(err, before)
	}
	if len(document.Content) == 0 {
		return Node{}, nil
	}
	sizes := expansion{limit: maxAliased + 4*marks, anchors: map[*yaml.Node]int{}}
	if sizes.of(&document) > sizes.limit {
		return Node{}, ErrAliasBomb
	}
	root := document.Content[0]
	return Node{before: before}.child(root, root.Line), nil
}

// syntaxError gives the parser's complaint with its line in the file, not the document.
func syntaxError(err error, before int) error {
	text, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if _, err := fmt.Sscanf(text, "line %d:", &line); err == nil {
		_, text, _ = strings.Cut(text, ": ")
	}
	if strings.HasPrefix(text, "unknown anchor") {
		text = "unknown anchor" // the name may be a password that starts with *
	}
	return fmt.Errorf("not valid YAML near line %d: %s", before+line, text)
}

// expansion measures a tree as if its aliases were written out, in one pass.
type expansion struct {
	limit   int
	anchors map[*yaml.Node]int
}

func (e expansion) of(n *yaml.Node) int {
	if n.Kind == yaml.AliasNode {
		return e.anchors[n.Alias]
	}
	if n.Anchor != "" {
		e.anchors[n] = e.limit + 1 // what an alias inside its own anchor comes to
	}
	size := 1 + len(n.Value)/256 // a long text costs each of its readers time too
	for _, child := range n.Content {
		if size += e.of(child); size > e.limit {
			break
		}
	}
	if n.Anchor != "" {
		e.anchors[n] = size
	}
	return size
}

func (n Node) child(value *yaml.Node, line int) Node {
	if value.Kind == yaml.AliasNode {
		value = value.Alias
	}
	if value.Tag == "!!null" {
		return Node{}
	}
	return Node{value, n.before + line, n.before}
}

// Exists reports whether the value is present and not null.
func (n Node) Exists() bool { return n.node != nil }

// IsMap reports whether the value is a mapping.
func (n Node) IsMap() bool { return n.Exists() && n.node.Kind == yaml.MappingNode }

// IsList reports whether the value is a sequence.
func (n Node) IsList() bool { return n.Exists() && n.node.Kind == yaml.SequenceNode }

// Text returns a scalar as written, and "" for anything else.
func (n Node) Text() string {
	if !n.Exists() {
		return ""
	}
	return n.node.Value
}

// Items yields the elements of a sequence.
func (n Node) Items() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		if !n.IsList() {
			return
		}
		for _, item := range n.node.Content {
			if !yield(n.child(item, item.Line)) {
				return
			}
		}
	}
}

// Get follows keys through nested mappings.
func (n Node) Get(keys ...string) Node {
	for _, key := range keys {
		var found Node
		n.members(func(name string, value Node) bool {
			if name == key {
				found = value
			}
			return name != key
		})
		n = found
	}
	return n
}

// Members yields each key of a mapping once, with the value that Get gives, in no promised order.
func (n Node) Members() iter.Seq2[string, Node] {
	return func(yield func(string, Node) bool) {
		seen := map[string]bool{}
		n.members(func(name string, value Node) bool {
			if seen[name] {
				return true
			}
			seen[name] = true
			return yield(name, value)
		})
	}
}

// members yields the values that win first: the last of a repeated key, as in
// Kubernetes, and the mapping's own keys before those merged in with "<<".
func (n Node) members(yield func(string, Node) bool) bool {
	if !n.IsMap() {
		return true
	}
	var merged []Node
	for i := len(n.node.Content) - 2; i >= 0; i -= 2 {
		key := n.node.Content[i]
		value := n.child(n.node.Content[i+1], key.Line)
		if key.Tag == "!!merge" {
			merged = append(merged, value)
			for item := range value.Items() {
				merged = append(merged, item)
			}
		} else if !yield(n.child(key, 0).Text(), value) {
			return false
		}
	}
	for _, source := range merged {
		if !source.members(yield) {
			return false
		}
	}
	return true
}

// HasPlaceholder reports whether an unquoted {{ ... }} stands in for a value.
// YAML reads that as a mapping whose key is a mapping, with no complaint.
func (n Node) HasPlaceholder() bool { return n.Exists() && hasMapAsKey(n.node) }

func hasMapAsKey(n *yaml.Node) bool {
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.MappingNode || hasMapAsKey(child) {
			return true
		}
	}
	return false
}

// RepeatedKey returns a key that some mapping under the value has twice, and its second line. With none, the line is 0.
func (n Node) RepeatedKey() (key string, line int) {
	if !n.Exists() {
		return "", 0
	}
	repeated := repeatedKey(n.node)
	if repeated == nil {
		return "", 0
	}
	return repeated.Value, n.before + repeated.Line
}

func repeatedKey(n *yaml.Node) *yaml.Node {
	seen := map[string]bool{}
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode && child.Tag != "!!merge" {
			if seen[child.Value] {
				return child
			}
			seen[child.Value] = true
		}
		if repeated := repeatedKey(child); repeated != nil {
			return repeated
		}
	}
	return nil
}

// Decode fills a struct from the value, as yaml.Unmarshal would.
func (n Node) Decode(into any) error {
	if !n.Exists() {
		return nil
	}
	return n.node.Decode(into)
}

package lockfile

import (
	"fmt"
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"
)

const maxTOMLDepth = 64

// A tomlValue is a scalar, or the start of a table. Each element of an array is a value with the array's keys.
type tomlValue struct {
	// keys lead to it from the top, however the file writes them. The walk reuses the slice.
	keys    []string
	text    string
	line    int
	isTable bool
}

// at reports whether the value has just these keys, where "*" stands for any one.
func (v tomlValue) at(keys ...string) bool {
	return slices.EqualFunc(keys, v.keys, func(want, got string) bool { return want == "*" || want == got })
}

// under is at for the value's first keys. It also returns the others.
func (v tomlValue) under(keys ...string) (rest []string, ok bool) {
	if len(v.keys) <= len(keys) {
		return nil, false
	}
	return v.keys[len(keys):], tomlValue{keys: v.keys[:len(keys)]}.at(keys...)
}

type tomlWalker struct {
	lines lineCounter
	visit func(tomlValue)
	err   error
}

// walkTOML calls visit for each value of a file, in order.
func walkTOML(text []byte, g *guard, visit func(tomlValue)) error {
	var parser unstable.Parser
	parser.Reset(validUTF8(text))
	w := tomlWalker{lines: lineCounter{text: parser.Data()}, visit: visit}
	table := make([]string, 0, maxTOMLDepth)
	for w.err == nil && g.allows(0) && parser.NextExpression() {
		expression := parser.Expression()
		if expression.Kind == unstable.KeyValue {
			w.value(w.appendKeys(table, expression), expression.Value())
			continue
		}
		table = w.appendKeys(table[:0], expression)
		visit(tomlValue{keys: table, line: w.lines.at(0), isTable: true})
	}
	if w.err != nil {
		return w.err
	}
	return tomlError(&parser, &w.lines)
}

// appendKeys also moves the line counter to the node.
func (w *tomlWalker) appendKeys(keys []string, n *unstable.Node) []string {
	for part := n.Key(); part.Next(); {
		line := w.lines.at(int(part.Node().Raw.Offset))
		if len(keys) == maxTOMLDepth {
			w.err = fmt.Errorf("refused: line %d is nested over %d deep", line, maxTOMLDepth)
			break
		}
		keys = append(keys, string(part.Node().Data))
	}
	return keys
}

func (w *tomlWalker) value(keys []string, n *unstable.Node) {
	switch n.Kind {
	case unstable.Array:
		for element := n.Children(); element.Next(); {
			w.value(keys, element.Node())
		}
	case unstable.InlineTable:
		w.visit(tomlValue{keys: keys, line: w.lines.at(int(n.Raw.Offset)), isTable: true})
		for member := n.Children(); member.Next(); {
			w.value(w.appendKeys(keys, member.Node()), member.Node().Value())
		}
	default:
		w.visit(tomlValue{keys: keys, text: string(n.Data), line: w.lines.at(int(n.Raw.Offset))})
	}
}

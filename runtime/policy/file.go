package policy

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"cordon/hostfuncs"
)

// A mention is where the file names a table or a key.
type mention struct {
	path []string
	line int
}

func (m mention) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", m.line, fmt.Sprintf(format, args...))
}

// decode fills the policy from its file's text. Each error has its line, and never a value.
func (p *Policy) decode(text []byte) error {
	if !utf8.Valid(text) || bytes.Contains(text, []byte{0}) {
		return errors.New("it is not UTF-8; save it as UTF-8")
	}
	// The library's cost grows with the square of the number of keys.
	const most = 20_000
	if bytes.Count(text, []byte("="))+bytes.Count(text, []byte("["))+bytes.Count(text, []byte(".")) > most {
		return errors.New("it has far more keys than a policy can use")
	}
	failure := toml.Unmarshal(text, p)
	var failed mention
	if decoding, ok := errors.AsType[*toml.DecodeError](failure); ok {
		failed.line, _ = decoding.Position()
	}
	mentions, wellFormed := mentionsIn(text)
	// An item of a list may be some lines below its key.
	for _, m := range slices.Backward(mentions) {
		if wellFormed && m.line <= failed.line {
			failed.line = m.line
			break
		}
	}
	lines := map[string]mention{}
	for _, m := range mentions {
		name := strings.Join(m.path, ".")
		if name == "format" && (p.Format != Format || m.line == failed.line) {
			return m.errorf("this Cordon reads only format = %d, without quotes; a higher one needs a newer Cordon",
				Format)
		}
		if err := m.check(m.line == failed.line && !strings.Contains(failure.Error(), "already")); err != nil {
			return err
		}
		lines[name] = m
	}
	if failure != nil {
		return failed.errorf("%s", syntaxAdvice(failure.Error()))
	}
	return p.EachKey(func(k Key) error {
		if m, given := lines[k.Name]; given {
			if err := k.settle(filepath.Dir(p.File)); err != nil {
				return m.errorf("%.64s %v", k.Name, err)
			}
		}
		return nil
	})
}

// mentionsIn lists the names in a file, up to any error in its syntax.
func mentionsIn(text []byte) (mentions []mention, wellFormed bool) {
	var parser unstable.Parser
	var add func(table []string, n *unstable.Node) []string
	add = func(table []string, n *unstable.Node) []string {
		m := mention{path: slices.Clone(table)}
		for key := n.Key(); key.Next(); {
			m.path = append(m.path, string(key.Node().Data))
			m.line = 1 + bytes.Count(text[:key.Node().Raw.Offset], []byte("\n"))
		}
		if n.Kind == unstable.KeyValue && n.Value().Kind == unstable.InlineTable {
			for inner := n.Value().Children(); inner.Next(); {
				add(m.path, inner.Node())
			}
		}
		mentions = append(mentions, m)
		return m.path
	}
	var table []string
	for parser.Reset(text); parser.NextExpression(); {
		if n := parser.Expression(); n.Kind == unstable.KeyValue {
			add(table, n)
		} else {
			table = add(nil, n)
		}
	}
	return mentions, parser.Error() == nil
}

// check refuses a name that the schema lacks, or one whose value the library could not take.
func (m mention) check(failed bool) error {
	schema := &Policy{}
	if len(m.path) > 1 && m.path[0] == "modules" {
		schema.Modules = map[string]Module{m.path[1]: {}}
	}
	if len(m.path) > 1 && m.path[0] == "connectors" {
		schema.Connectors = map[string]hostfuncs.Connector{m.path[1]: {}}
	}
	keys, names := map[string]Key{}, []string{}
	_ = schema.EachKey(func(k Key) error {
		keys[k.Name], names = k, append(names, k.Name)
		return nil
	})
	for _, name := range names {
		names = append(names, name[:max(strings.LastIndex(name, "."), 0)])
	}
	names = append(names, namedTables...)
	for n := range m.path {
		name := strings.Join(m.path[:n+1], ".")
		key, isKey := keys[name]
		switch {
		case isKey && failed:
			return m.errorf("%.64s %v", name, key.mustBe())
		case isKey:
			return nil
		case name == "" || !slices.Contains(names, name):
			return m.errorf("unknown key %.64q; the nearest valid key is %q", name, Nearest(name, names))
		}
	}
	if failed {
		return m.errorf("%.64s must be a table, written [%.64[1]s]", strings.Join(m.path, "."))
	}
	return nil
}

func syntaxAdvice(message string) string {
	switch {
	case strings.Contains(message, "escape"), strings.Contains(message, "hex"), strings.Contains(message, "unicode"):
		return `a backslash starts an escape in "double quotes"; ` + windowsPathAdvice
	case strings.Contains(message, "already"):
		return "a key or table is defined twice"
	}
	return `this is not valid TOML; write key = "text", key = 12, key = true or key = ["a", "b"]`
}

package record

import (
	"slices"
	"strings"
	"time"
	"unsafe"
)

// JSON is a Record over one line of JSON. A field is a path with dots, and a list
// gives it several values. Reading a line checks all of it, but builds nothing:
// it only notes where the values are of the fields that have been asked for.
type JSON struct {
	// When is the line's time, for its reader to set.
	When time.Time
	// Wrapper, if set, is a key that records may be wrapped in, as in an export's "_source".
	Wrapper string

	skimmer
	wanted node
	// found has the node of each field, by its Index.
	found  []*node
	values []string
}

// JSONLines returns the format of one JSON object on each line, whose time is RFC 3339 in the given field.
func JSONLines(timeField string) Lines {
	j, clock := new(JSON), Named(timeField)
	return Lines{Parse: func(line string) Record {
		if !j.Read(line) {
			return nil
		}
		j.When = time.Time{}
		j.When, _ = ParseTime(clock.Value(j)) // a record need not have one
		return j
	}}
}

// ParseTime reads a time in RFC 3339, with or without the colon in its offset.
func ParseTime(text string) (time.Time, error) {
	var buffer [48]byte
	stamp := append(buffer[:0], text...)
	if at := len(text) - len("00"); at > len(time.DateTime) && (text[at-3] == '+' || text[at-3] == '-') {
		stamp = append(append(stamp[:at], ':'), text[at:]...)
	}
	var t time.Time
	err := t.UnmarshalText(stamp)
	return t, err
}

// Read takes a line, and reports whether it is one JSON object.
func (j *JSON) Read(line string) bool {
	return strings.HasPrefix(line, "{") && j.skim(line, &j.wanted)
}

// Time implements Record.
func (j *JSON) Time() time.Time { return j.When }

// Values implements Record.
func (j *JSON) Values(f *Field) []string {
	if f.Index >= len(j.found) || j.found[f.Index] == nil {
		j.want(f)
	}
	j.values = j.values[:0]
	if n := j.found[f.Index]; n.pass == j.pass {
		for _, raw := range n.values {
			j.values = append(j.values, unquote(raw))
		}
	}
	return j.values
}

// want adds a field to those that are noted, and reads the line again for it.
func (j *JSON) want(f *Field) {
	if j.Wrapper != "" && j.wanted.child(j.Wrapper) == nil {
		j.wanted.add(j.Wrapper, &j.wanted)
	}
	n := &j.wanted
	for key := range strings.SplitSeq(f.Name, ".") {
		if n.child(key) == nil {
			n.add(key, new(node))
		}
		n = n.child(key)
	}
	// A key may itself have dots, as Zeek's id.orig_h does.
	if j.wanted.child(f.Name) == nil {
		j.wanted.add(f.Name, n)
	}
	n.isField = true
	j.found = append(j.found, make([]*node, max(f.Index+1-len(j.found), 0))...)
	j.found[f.Index] = n
	j.skim(j.line, &j.wanted)
}

// Any implements Record.
func (j *JSON) Any(test func(string) bool) (passed bool) {
	j.each = func(raw string) { passed = passed || test(unquote(raw)) }
	j.skim(j.line, &j.wanted)
	j.each = nil
	return passed
}

// Names implements Record.
func (j *JSON) Names() (names []string) {
	j.Each(func(keys []string, _ string) {
		if name := strings.Join(keys, "."); len(names) < MaxFields && !slices.Contains(names, name) {
			names = append(names, name)
		}
	})
	return names
}

// Each visits every string, number and boolean, with the keys that lead to it, but for the Wrapper.
// The visitor must ask nothing else of the record.
func (j *JSON) Each(visit func(keys []string, value string)) {
	j.each = func(raw string) {
		keys := j.keys
		if len(keys) > 1 && keys[0] == j.Wrapper && j.Wrapper != "" {
			keys = keys[1:]
		}
		visit(keys, unquote(raw))
	}
	j.skim(j.line, &j.wanted)
	j.each = nil
}

// EndOfJSON returns the length of the string, object or array that opens text, or 0 if that does not
// end there. It only matches quotes and brackets: JSON.Read checks the rest.
func EndOfJSON(text []byte) int {
	line, depth := unsafe.String(unsafe.SliceData(text), len(text)), 0
	for i := 0; i < len(line); {
		switch line[i] {
		case '"':
			i = endOfAnyString(line, i)
		case '{', '[':
			i, depth = i+1, depth+1
		case '}', ']':
			i, depth = i+1, depth-1
		default:
			i++
		}
		if i < 0 || depth == 0 {
			return max(i, 0)
		}
	}
	return 0
}

// endOfAnyString is endOfString, but passes over what JSON forbids in one.
func endOfAnyString(line string, i int) int {
	if end := endOfString(line, i); end >= 0 {
		return end
	}
	for i++; i < len(line); i++ {
		switch line[i] {
		case '"':
			return i + 1
		case '\\':
			i++
		}
	}
	return -1
}

package record

import (
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// A node is a key on the way to a wanted value.
type node struct {
	keys     []string
	children []*node
	// lengths has a bit for the length of each key, which rules most others out at once.
	lengths uint64
	isField bool
	// values are as they were written, quotes and all. They belong to the skimmer's pass with this number.
	values []string
	pass   int
}

func (n *node) add(key string, child *node) {
	n.keys, n.children = append(n.keys, key), append(n.children, child)
	n.lengths |= 1 << (len(key) & 63)
}

func (n *node) child(key string) *node {
	if n == nil || n.lengths>>(len(key)&63)&1 == 0 {
		return nil
	}
	for i, known := range n.keys {
		if known == key {
			return n.children[i]
		}
	}
	return nil
}

const maxDepth = 64

// A skimmer checks JSON as strictly as encoding/json, at many times its speed in a guest.
// Each method takes where something starts, and returns where it ends, or -1.
type skimmer struct {
	line string
	pass int
	// each, if set, sees every string, number and boolean, while keys has the way to it.
	each func(raw string)
	keys []string
}

// skim reports whether the line is one JSON value.
func (s *skimmer) skim(line string, wanted *node) bool {
	s.line, s.keys = line, s.keys[:0]
	s.pass++
	end := s.value(space(line, 0), wanted, 0)
	return end >= 0 && space(line, end) == len(line)
}

func space(line string, i int) int {
	for i < len(line) && line[i] <= ' ' && (line[i] == ' ' || line[i] == '\t' || line[i] == '\r' || line[i] == '\n') {
		i++
	}
	return i
}

func (s *skimmer) value(i int, n *node, depth int) (end int) {
	line := s.line
	if i >= len(line) || depth > maxDepth {
		return -1
	}
	switch line[i] {
	case '"':
		end = endOfString(line, i)
	case '{':
		return s.object(i, n, depth+1)
	case '[':
		return s.array(i, n, depth+1)
	case 'n':
		return endOfWord(line, i, "null")
	case 't':
		end = endOfWord(line, i, "true")
	case 'f':
		end = endOfWord(line, i, "false")
	default:
		end = endOfNumber(line, i)
	}
	if end >= 0 && (n != nil || s.each != nil) {
		s.note(n, line[i:end])
	}
	return end
}

func (s *skimmer) note(n *node, raw string) {
	if s.each != nil {
		s.each(raw)
	}
	if n == nil || !n.isField {
		return
	}
	if n.pass != s.pass {
		n.pass, n.values = s.pass, n.values[:0]
	}
	n.values = append(n.values, raw)
}

func (s *skimmer) object(i int, n *node, depth int) int {
	line := s.line
	i = space(line, i+1)
	if i < len(line) && line[i] == '}' {
		return i + 1
	}
	for i < len(line) && line[i] == '"' {
		end := endOfString(line, i)
		if end < 0 {
			return -1
		}
		key := line[i+1 : end-1]
		i = space(line, end)
		if i >= len(line) || line[i] != ':' {
			return -1
		}
		if s.each != nil {
			s.keys = append(s.keys, key)
		}
		end = s.value(space(line, i+1), n.child(key), depth)
		if s.each != nil {
			s.keys = s.keys[:len(s.keys)-1]
		}
		if end < 0 {
			return -1
		}
		i = space(line, end)
		if i >= len(line) || line[i] != ',' {
			return endOfWord(line, i, "}")
		}
		i = space(line, i+1)
	}
	return -1
}

func (s *skimmer) array(i int, n *node, depth int) int {
	line := s.line
	i = space(line, i+1)
	if i < len(line) && line[i] == ']' {
		return i + 1
	}
	for {
		end := s.value(i, n, depth)
		if end < 0 {
			return -1
		}
		i = space(line, end)
		if i >= len(line) || line[i] != ',' {
			return endOfWord(line, i, "]")
		}
		i = space(line, i+1)
	}
}

func endOfWord(line string, i int, word string) int {
	if !strings.HasPrefix(line[i:], word) {
		return -1
	}
	return i + len(word)
}

func endOfString(line string, i int) int {
	const ones, high = 0x0101010101010101, 0x8080808080808080
	for i++; i < len(line); {
		// Eight bytes a step, up to the first quote, backslash or control character.
		if i+8 <= len(line) {
			word := *(*uint64)(unsafe.Add(unsafe.Pointer(unsafe.StringData(line)), i))
			quote, backslash, control := (word^'"'*ones)-ones, (word^'\\'*ones)-ones, word-' '*ones
			special := (quote | backslash | control) &^ word & high
			if special == 0 {
				i += 8
				continue
			}
			i += bits.TrailingZeros64(special) >> 3
		}
		switch b := line[i]; {
		case b == '"':
			return i + 1
		case b < ' ':
			return -1
		case b != '\\':
			i++
		case i+1 < len(line) && strings.IndexByte(`"\/bfnrt`, line[i+1]) >= 0:
			i += 2
		case escapedUnit(line[i:]) >= 0:
			i += len(`\u0000`)
		default:
			return -1
		}
	}
	return -1
}

// escapedUnit returns the value of the \uXXXX that opens text, or -1.
func escapedUnit(text string) rune {
	if len(text) < len(`\u0000`) || text[:2] != `\u` {
		return -1
	}
	unit, err := strconv.ParseUint(text[2:6], 16, 16)
	if err != nil {
		return -1
	}
	return rune(unit)
}

func endOfNumber(line string, i int) int {
	if line[i] == '-' {
		i++
	}
	if i < len(line) && line[i] == '0' {
		i++
	} else {
		i = endOfDigits(line, i)
	}
	if i >= 0 && i < len(line) && line[i] == '.' {
		i = endOfDigits(line, i+1)
	}
	if i >= 0 && i < len(line) && line[i]|0x20 == 'e' {
		i++
		if i < len(line) && (line[i] == '+' || line[i] == '-') {
			i++
		}
		i = endOfDigits(line, i)
	}
	return i
}

func endOfDigits(line string, start int) int {
	i := start
	for i < len(line) && line[i]-'0' <= 9 {
		i++
	}
	if i == start {
		return -1
	}
	return i
}

// unquote returns the text of a value that the skimmer has passed.
func unquote(raw string) string {
	if raw[0] != '"' {
		return raw
	}
	rest := raw[1 : len(raw)-1]
	var text []byte
	for at := strings.IndexByte(rest, '\\'); at >= 0; at = strings.IndexByte(rest, '\\') {
		if text == nil {
			text = make([]byte, 0, len(rest))
		}
		text, rest = append(text, rest[:at]...), rest[at:]
		if short := strings.IndexByte(`"\/bfnrt`, rest[1]); short >= 0 {
			text, rest = append(text, "\"\\/\b\f\n\r\t"[short]), rest[2:]
			continue
		}
		r := escapedUnit(rest)
		rest = rest[len(`\u0000`):]
		if pair := utf16.DecodeRune(r, escapedUnit(rest)); pair != utf8.RuneError {
			r, rest = pair, rest[len(`\u0000`):]
		}
		text = utf8.AppendRune(text, r)
	}
	if text == nil {
		return rest
	}
	return string(append(text, rest...))
}

package record

import (
	"strings"
	"unicode/utf8"
)

// Text is a piece of text to look for, whatever its case.
type Text struct {
	lower string
	ascii bool
	// skip says how far to move on, by the byte under the text's last.
	skip [256]uint8
}

// NewText prepares a search. The empty text is in everything.
func NewText(text string) *Text {
	t := &Text{lower: strings.ToLower(text)}
	n := len(t.lower)
	t.ascii = utf8.RuneCountInString(t.lower) == n && utf8.ValidString(t.lower)
	for b := range t.skip {
		t.skip[b] = uint8(min(n, 255))
	}
	for i := range n - 1 {
		b := t.lower[i]
		t.skip[b] = uint8(min(n-1-i, 255))
		if b-'a' < 26 {
			t.skip[b-'a'+'A'] = t.skip[b]
		}
	}
	return t
}

// Index says where t first is in s, or -1. For a text beyond ASCII the place
// is that in s in lower case, which is close enough to clip a value by.
func Index[S string | []byte](t *Text, s S) int {
	if !t.ascii {
		return strings.Index(strings.ToLower(string(s)), t.lower)
	}
	last := len(t.lower) - 1
	if last < 0 {
		return 0
	}
	for end := last; end < len(s); end += int(t.skip[s[end]]) {
		for back := 0; ; back++ {
			b := s[end-back]
			if b-'A' < 26 {
				b += 'a' - 'A'
			}
			if b != t.lower[last-back] {
				break
			}
			if back == last {
				return end - last
			}
		}
	}
	return -1
}

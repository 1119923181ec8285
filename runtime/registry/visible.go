package registry

import (
	"fmt"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Visible writes the characters that a reader would not see as JSON-style
// \uXXXX escapes, so that text cannot hide instructions from a person, nor act
// on a terminal. JSON keeps its exact values. Invalid UTF-8 becomes U+FFFD.
func Visible(text string) string {
	var out []byte
	copied := 0
	for i := 0; i < len(text); {
		if b := text[i]; b-' ' < 0x7f-' ' || b == '\n' || b == '\t' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if r == utf8.RuneError && size == 1 {
			out, copied = utf8.AppendRune(append(out, text[copied:i]...), r), i+size
		} else if isInvisible(r) {
			out, copied = append(out, text[copied:i]...), i+size
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		}
		i += size
	}
	if out == nil {
		return text
	}
	return string(append(out, text[copied:]...))
}

func isInvisible(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

package scan

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// isBeyondASCII reports whether a pattern tells one character outside ASCII from another,
// and so could miss in a file that is read in the wrong encoding.
func isBeyondASCII(tree *syntax.Regexp) bool {
	for _, r := range tree.Rune {
		// A class holds the ends of its ranges. Those of "all the rest" tell nothing apart, and nor
		// do the long s and the Kelvin sign, or their neighbours, which come of ignoring case.
		isCaseFold := 'ſ'-1 <= r && r <= 'ſ'+1 || '\u2129' <= r && r <= '\u212b'
		isEnd := r == utf8.RuneSelf || r == unicode.MaxRune
		if r >= utf8.RuneSelf && (tree.Op == syntax.OpLiteral || !isCaseFold && !isEnd) {
			return true
		}
	}
	return slices.ContainsFunc(tree.Sub, isBeyondASCII)
}

package record

import (
	"slices"
	"strings"

	"cordon/modules/sdk"
)

// Choice is a|b: several texts, of which any will do.
type Choice []*Text

// ChoiceSyntax follows an argument's name in a result that has no matches.
const ChoiceSyntax = " is plain text, not a regular expression or wildcard; a|b, with no spaces, means either."

// Alternatives reads an argument. A bar at an end or beside a space is a shell's pipe, and is looked for.
func Alternatives(argument string) []string {
	texts := strings.Split(argument, "|")
	if slices.Contains(texts, "") || strings.Contains(argument, " |") || strings.Contains(argument, "| ") {
		texts = []string{argument}
	}
	return withUnescaped(texts)
}

// NewChoice looks for the Alternatives of an argument.
func NewChoice(argument string) (c Choice) {
	for _, text := range Alternatives(argument) {
		c = append(c, NewText(text))
	}
	return c
}

// Has reports whether one of c's texts is in s.
func Has[S string | []byte](c Choice, s S) bool {
	for _, t := range c {
		if Index(t, s) >= 0 {
			return true
		}
	}
	return false
}

// Excerpt shortens s to n bytes, around the first of the texts that is there.
func (c Choice) Excerpt(s string, n int) string {
	for _, t := range c {
		if at := Index(t, s); len(s) > n && at >= 0 {
			return sdk.Excerpt(s, at, n)
		}
	}
	return sdk.Clip(s, n)
}

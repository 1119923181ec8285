// Package quote shortens evidence for a verdict, which a model will repeat, and leaves out the usual places of secrets.
// It cannot know every place.
package quote

import (
	"slices"
	"strings"

	"cordon/modules/sdk"
)

// LineBytes is how much of a line is looked at.
const LineBytes = 160

// Line returns the start of a line in at most n bytes, less its secrets. Pass all of the line, or over LineBytes of it.
func Line(line string, n int) string {
	words := strings.Fields(line[:min(len(line), LineBytes)])
	if len(line) > LineBytes && len(words) > 1 { // a word that was cut may have lost its @
		words[len(words)-1] = "…"
	}
	for i, word := range slices.Backward(words) {
		before := ""
		if i > 0 {
			before = words[i-1]
		}
		name, _, isAssigned := strings.Cut(word, "=")
		user, _, isLogin := strings.Cut(word, ":")
		switch {
		case strings.HasPrefix(before, "-") && namesSecret(before):
			words[i] = "…"
		case isLogin && (before == "-u" || before == "--user"):
			words[i] = user + ":…"
		case isAssigned && namesSecret(name) && !strings.Contains(name, "/"):
			words[i] = name + "=…"
		default:
			words[i] = Word(word)
		}
	}
	return sdk.Clip(strings.Join(words, " "), n)
}

var secretEndings = strings.Fields("password passwd pass token secret")

func namesSecret(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// Word returns a word less the parts of a URL that hold secrets: its user and password, and its query.
func Word(word string) string {
	if at := strings.LastIndexByte(word, '@'); at >= 0 && strings.Contains(word[:at], ":") {
		word = "…" + word[at:]
	}
	if path, _, _ := strings.Cut(word, "?"); strings.ContainsAny(path, "/@") {
		return path
	}
	return word
}

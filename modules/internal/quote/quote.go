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
	var shown []string
	for i := 0; i < len(words); i++ {
		before := ""
		if i > 0 {
			before = words[i-1]
		}
		opening, isSecret := beforeSecret(before, words[i])
		if !isSecret {
			shown = append(shown, Word(words[i]))
			continue
		}
		shown = append(shown, opening+"…")
		i += restOfQuoted(words[i:])
	}
	return sdk.Clip(strings.Join(shown, " "), n)
}

// beforeSecret returns what may be shown of a word that ends in a secret. The word before it may say that it does.
func beforeSecret(before, word string) (opening string, isSecret bool) {
	name, _, isAssigned := strings.Cut(word, "=")
	user, rest, isLogin := strings.Cut(word, ":")
	followsUser := isOption(before) && (strings.HasSuffix(before, "user") || strings.HasSuffix(before, "u"))
	joinsUser := isOption(user) && strings.Contains(user, "u")
	switch {
	case isOption(before) && namesSecret(before):
		return "", true
	case isLogin && !strings.HasPrefix(rest, "//") && (followsUser || joinsUser):
		return user + ":", true
	case isAssigned && namesSecret(name) && !strings.Contains(name, "/"):
		return name + "=", true
	}
	return "", false
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") }

// restOfQuoted counts the further words of a quotation that the first word leaves open.
func restOfQuoted(words []string) int {
	at := strings.IndexAny(words[0], `"'`)
	if at < 0 || strings.Count(words[0], words[0][at:at+1])%2 == 0 {
		return 0
	}
	closes := func(word string) bool { return strings.Contains(word, words[0][at:at+1]) }
	if last := slices.IndexFunc(words[1:], closes); last >= 0 {
		return last + 1
	}
	return len(words) - 1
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

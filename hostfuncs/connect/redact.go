package connect

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
)

// A redactor takes credentials out of what a server sends back. It has a pattern for each text that gives one
// away, and the longest first, so that none is left half replaced.
type redactor []form

type form struct {
	pattern *regexp.Regexp
	// bare has the text's letters, in lower case, and its digits.
	bare string
}

const redacted = "[redacted]"

func redactorOf(credentials ...string) (r redactor) {
	var texts []string
	for _, credential := range credentials {
		texts = append(texts, strings.TrimSpace(credential)) // a header loses the spaces around it
		texts = append(texts, inBase64(credential)...)
	}
	slices.SortStableFunc(texts, func(a, b string) int { return len(b) - len(a) })
	for _, text := range slices.Compact(texts) {
		var pattern strings.Builder
		for _, c := range text {
			pattern.WriteString(spellings(c))
		}
		if text != "" {
			r = append(r, form{regexp.MustCompile(pattern.String()), bare(text)})
		}
	}
	return r
}

// inBase64 returns a text's encoding, and what every longer text that holds it has in its own.
func inBase64(text string) []string {
	const group, shortest = 3, 8
	forms := []string{base64.RawStdEncoding.EncodeToString([]byte(text))}
	for before := 0; before < group && len(text) >= shortest; before++ {
		encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, before), text...))
		// Each character stands for six bits. Those at the ends also have some of their neighbours'.
		forms = append(forms, encoded[(before*8+5)/6:(before+len(text))*8/6])
	}
	return forms
}

// alsoAs has what stands for some characters in a form, and in Base64 for URLs.
var alsoAs = map[rune]string{' ': `|\+`, '+': `|-`, '/': `|_`}

// spellings matches a character as it is, and under any number of layers of URL, JSON or HTML escapes.
func spellings(c rune) string {
	if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' {
		return string(c)
	}
	var inURL, inJSON string
	for _, b := range []byte(string(c)) {
		inURL += fmt.Sprintf(`%%(?:25)*%02x`, b)
	}
	for _, unit := range utf16.Encode([]rune{c}) {
		inJSON += fmt.Sprintf(`\\+u%04x`, unit)
	}
	inHTML := fmt.Sprintf(`&(?:amp;)*(?:#0*%d|#x0*%[1]x|[a-z]{2,8});`, c)
	return fmt.Sprintf(`(?:(?i:%s|%s|%s)|\\*%s%s)`, inURL, inJSON, inHTML, regexp.QuoteMeta(string(c)), alsoAs[c])
}

// apply also returns how many places it changed.
func (r redactor) apply(text []byte) (_ []byte, places int) {
	for _, f := range r {
		if found := f.pattern.FindAllIndex(text, -1); found != nil {
			text, places = f.pattern.ReplaceAllLiteral(text, []byte(redacted)), places+len(found)
		}
	}
	return text, places
}

// foundIn reports whether a text that has lost its case, such as a header's name, holds a credential.
func (r redactor) foundIn(text string) bool {
	text = bare(text)
	return slices.ContainsFunc(r, func(f form) bool { return f.bare != "" && strings.Contains(text, f.bare) })
}

var escapeOrSign = regexp.MustCompile(`%[0-9a-f]{2}|[^a-z0-9]`)

func bare(text string) string { return escapeOrSign.ReplaceAllString(strings.ToLower(text), "") }

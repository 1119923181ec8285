// Package detect finds credentials in a line of text. It trusts nothing in the
// line, takes time in proportion to its length, and never hands a credential
// back: a Secret holds only a mask.
package detect

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"cordon/modules/sdk/finding"
)

// Secret is a credential in a line.
type Secret struct {
	Rule       string
	Severity   finding.Severity
	Confidence finding.Confidence
	Masked     string // what marks or names the credential, and its length
	Start      int    // in bytes from the start of the line
	end        int
}

// Line is a line to search, with what is known of its place.
type Line struct {
	Text string
	// InCode says that the file is a program, where an unquoted word is a variable and not a value.
	InCode bool
	// Following returns the next few lines. It may be nil, and is rarely called.
	Following func() string
}

// Find returns the secrets in a line. A credential that several rules fit is
// reported once, by the most specific.
func Find(line Line) []Secret {
	marked := findMarked(line)
	found, next := marked, 0
	for _, s := range findAssigned(line) {
		for next < len(marked) && marked[next].end <= s.Start {
			next++
		}
		if next == len(marked) || marked[next].Start >= s.end {
			found = append(found, s)
		}
	}
	return found
}

// MarkerPattern and AssignedPattern between them match every line in which Find
// would find something, and few others. Scan for each by itself: in one
// automaton, each loop in the second would need a copy of all of the first.
func MarkerPattern() string {
	var markers []string
	for _, rule := range tokenRules {
		for text := range strings.SplitSeq(rule.markers, "|") {
			// Eight bytes are rare enough, and a smaller automaton is quicker to build.
			markers = append(markers, regexp.QuoteMeta(text[:min(len(text), 8)])+rule.hint)
		}
	}
	for _, rule := range shapeRules {
		markers = append(markers, rule.pattern)
	}
	slices.Sort(markers)
	return strings.Join(markers, "|")
}

// Mask stands in for a value, and shows only its length.
func Mask(value string) string { return fmt.Sprintf("****(%d)", utf8.RuneCountInString(value)) }

// marker is fixed text, and the test of whether a secret stands where it does.
type marker struct {
	text  string
	check func(line Line, at int) (Secret, bool)
}

// markerIndex finds the markers that can start at a place from its first two bytes.
type markerIndex struct {
	pairs   [1 << 16 / 8]uint8
	byFirst [256][]marker
}

var markers = sync.OnceValue(func() *markerIndex {
	index := new(markerIndex)
	add := func(m marker) {
		index.pairs[int(m.text[0])<<5|int(m.text[1]>>3)] |= 1 << (m.text[1] & 7)
		index.byFirst[m.text[0]] = append(index.byFirst[m.text[0]], m)
	}
	for _, rule := range tokenRules {
		body := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + rule.body + `)`) })
		for text := range strings.SplitSeq(rule.markers, "|") {
			add(marker{text, func(line Line, at int) (Secret, bool) { return rule.check(line.Text, at, text, body) }})
		}
	}
	for _, rule := range shapeRules {
		add(rule.marker)
	}
	return index
})

func findMarked(line Line) (found []Secret) {
	index, text := markers(), line.Text
	// A marker that fails in a very long word is not tried again there, or a word made of markers would take quadratic time.
	quietUntil := map[string]int{}
	for at := 0; at+1 < len(text); at++ {
		if index.pairs[int(text[at])<<5|int(text[at+1]>>3)]&(1<<(text[at+1]&7)) == 0 {
			continue
		}
		for _, m := range index.byFirst[text[at]] {
			if !strings.HasPrefix(text[at:], m.text) || at < quietUntil[m.text] {
				continue
			}
			s, ok := m.check(line, at)
			if !ok {
				if word := wordBytes.span(text[at:]); word > 256 {
					quietUntil[m.text] = at + word
				}
				continue
			}
			// The password in a URL is often a token, and the token's own rule says more.
			if last := len(found) - 1; last >= 0 && found[last].end > at {
				found = found[:last]
			}
			if found = append(found, s); s.Confidence == finding.HighConfidence {
				at = s.end - 1
			}
			break
		}
	}
	return found
}

// maxToken bounds the work at each marker. A longer token is found by its start.
const maxToken = 8192

func (r *tokenRule) check(text string, at int, marker string, body func() *regexp.Regexp) (Secret, bool) {
	start, from := at, at+len(marker)
	if r.lead == 0 && !startsWord(text, at) {
		return Secret{}, false
	}
	for r.lead > 0 && start > 0 && at-start < 64 && tokenBytes[text[start-1]] && text[start-1] != '=' {
		start--
	}
	rest := text[from:min(len(text), from+maxToken)]
	if at-start < r.lead || r.lead > 1 && alnumBytes.span(text[at-r.lead:at]) < r.lead {
		return Secret{}, false
	}
	// Most markers turn out to be part of a short name, which needs no regular expression to dismiss.
	if r.lead == 0 && tokenBytes.span(rest[:min(len(rest), 12)]) < 12 {
		return Secret{}, false
	}
	match := body().FindStringIndex(rest)
	if match == nil {
		return Secret{}, false
	}
	end := from + match[1]
	value := text[start:at] + text[from:end]
	if match[1] < maxToken && end < len(text) && alnumBytes[text[end]] || isSample(value) || !isVaried(value) || inEncodedData(text, start, end) {
		return Secret{}, false
	}
	masked := marker + Mask(value)
	if start < at {
		masked = Mask(text[start:end])
	}
	return Secret{r.name, r.severity, finding.HighConfidence, masked, start, end}, true
}

// startsWord also allows for a word after an escape such as \n or %3D.
func startsWord(text string, at int) bool {
	return at == 0 || !alnumBytes[text[at-1]] || at >= 2 && text[at-2] == '\\' || at >= 3 && text[at-3] == '%'
}

// inEncodedData reports whether a match is a chance part of a longer run of base64, such as an inline image.
func inEncodedData(text string, start, end int) bool {
	const around = 40
	if base64Bytes.span(text[start:end]) < end-start {
		return false
	}
	run := base64Bytes.span(text[end:min(len(text), end+around)])
	for before := start; before > 0 && start-before < around && base64Bytes[text[before-1]]; before-- {
		run++
	}
	return run >= around
}

package compile

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"cordon/modules/internal/sigma"
)

// maxValueBytes bounds one value of a search.
const maxValueBytes = 32 << 10

// A pattern is a value's characters and wildcards.
type pattern []rune

// The wildcards.
const (
	anyText rune = -1 - iota
	anyCharacter
	// anyDash is one of dashes.
	anyDash
)

// dashes are what Windows programs take before an option.
const dashes = "-/\u2013\u2014\u2015"

// parsePattern reads wildcards. A backslash escapes a wildcard or a backslash, and before anything else is itself.
func parsePattern(text string) (p pattern) {
	runes := []rune(text)
	for i := 0; i < len(runes); i++ {
		switch r := runes[i]; {
		case r == '\\' && i+1 < len(runes) && strings.ContainsRune(`*?\`, runes[i+1]):
			i++
			p = append(p, runes[i])
		case r == '*':
			p = append(p, anyText)
		case r == '?':
			p = append(p, anyCharacter)
		default:
			p = append(p, r)
		}
	}
	return p
}

func isWildcard(r rune) bool { return r < 0 }

func isWordCharacter(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// withAnyDash frees each dash or slash that starts an option: one before a word, and not in one.
func (p pattern) withAnyDash() pattern {
	freed := slices.Clone(p)
	for i, r := range p {
		startsWord := i+1 < len(p) && isWordCharacter(p[i+1]) && (i == 0 || !isWordCharacter(p[i-1]))
		if startsWord && (r == '-' || r == '/') {
			freed[i] = anyDash
		}
	}
	return freed
}

// spellDashes writes out the first `most` of a pattern's anyDash in every way.
func (p pattern) spellDashes(most int) (all []pattern) {
	at := slices.Index(p, anyDash)
	if at < 0 || most == 0 {
		return []pattern{p}
	}
	for _, dash := range dashes {
		spelt := slices.Clone(p)
		spelt[at] = dash
		all = append(all, spelt.spellDashes(most-1)...)
	}
	return all
}

// textTest tests for a text, or for another spelling of it, if one is given.
func (m *modifiers) textTest(text, otherSpelling string) (*sigma.Node, error) {
	patterns := []pattern{parsePattern(text)}
	if m.windash {
		spelt := 1
		if len(m.encodings) > 0 {
			spelt = 3
		}
		patterns = patterns[0].withAnyDash().spellDashes(spelt)
	}
	if len(m.encodings) > 0 {
		var err error
		if patterns, err = encodeAll(patterns, m.encodings); err != nil {
			return nil, err
		}
	} else if otherSpelling != "" {
		patterns = append(patterns, pattern(otherSpelling))
	}
	var alternatives []*sigma.Node
	for _, p := range patterns {
		if m.position == "contains" || m.position == "endswith" {
			p = slices.Concat(pattern{anyText}, p)
		}
		if m.position == "contains" || m.position == "startswith" {
			p = slices.Concat(p, pattern{anyText})
		}
		test, err := m.patternTest(p)
		if err != nil {
			return nil, err
		}
		alternatives = append(alternatives, test)
	}
	return anyOf(alternatives), nil
}

// patternTest looks for each plain part of a pattern. If that does not settle it, a regular expression does.
func (m *modifiers) patternTest(p pattern) (*sigma.Node, error) {
	opening, closing := sigma.Start, sigma.End
	for len(p) > 0 && p[0] == anyText {
		p, opening = p[1:], ""
	}
	for len(p) > 0 && p[len(p)-1] == anyText {
		p, closing = p[:len(p)-1], ""
	}
	if len(p) == 0 && opening == "" {
		return m.node(sigma.Exists), nil
	}
	var tests []*sigma.Node
	for rest, part := p, opening; ; part = "" {
		end := slices.IndexFunc(rest, isWildcard)
		if end < 0 {
			part += sigma.Fold(string(rest)) + closing
		} else {
			part += sigma.Fold(string(rest[:end]))
		}
		if part != "" && part != sigma.Start && part != sigma.End {
			tests = append(tests, m.node(sigma.Literal, part))
		}
		if end < 0 {
			break
		}
		rest = rest[end+1:]
	}
	if m.cased || slices.ContainsFunc(p, isWildcard) {
		exact, _, err := m.regexpNode(p.expression(opening != "", closing != "", m.cased))
		if err != nil {
			return nil, err
		}
		tests = append(tests, exact)
	}
	return join(sigma.And, tests...), nil
}

func (p pattern) expression(atStart, atEnd, cased bool) string {
	var e strings.Builder
	e.WriteString("(?s)")
	if !cased {
		e.WriteString("(?i)")
	}
	if atStart {
		e.WriteString("^")
	}
	for _, r := range p {
		switch r {
		case anyText:
			e.WriteString(".*")
		case anyCharacter:
			e.WriteString(".")
		case anyDash:
			e.WriteString("[" + dashes + "]")
		default:
			e.WriteString(regexp.QuoteMeta(string(r)))
		}
	}
	if atEnd {
		e.WriteString("$")
	}
	return e.String()
}

func encodeAll(patterns []pattern, encodings []string) (encoded []pattern, err error) {
	var values [][]byte
	for _, p := range patterns {
		if slices.ContainsFunc(p, isWildcard) {
			return nil, errors.New("a value with wildcards, or over three windash options, cannot be encoded")
		}
		values = append(values, []byte(string(p)))
	}
	for _, encoding := range encodings {
		var next [][]byte
		size := 0
		for _, value := range values {
			next = append(next, encode(value, encoding)...)
			size += len(value)
		}
		if size > maxValueBytes*8 {
			return nil, errTooLarge
		}
		values = next
	}
	for _, value := range values {
		if !utf8.Valid(value) {
			return nil, errors.New("a value in UTF-16 is not text: follow that modifier with base64 or base64offset")
		}
		if len(value) > 0 {
			encoded = append(encoded, pattern(string(value)))
		}
	}
	if encoded == nil {
		return nil, errors.New("an empty value cannot be encoded")
	}
	return encoded, nil
}

// encode returns the forms that a value takes in an encoding.
func encode(value []byte, encoding string) [][]byte {
	switch encoding {
	case "base64":
		return [][]byte{base64.StdEncoding.AppendEncode(nil, value)}
	case "base64offset":
		return [][]byte{base64At(value, 0), base64At(value, 1), base64At(value, 2)}
	case "utf16be":
		return [][]byte{toUTF16(string(value), binary.BigEndian)}
	case "utf16":
		return [][]byte{toUTF16("\ufeff"+string(value), binary.LittleEndian)}
	}
	return [][]byte{toUTF16(string(value), binary.LittleEndian)}
}

// base64At returns the digits that depend on a value alone, when `shift` other bytes come before it.
func base64At(value []byte, shift int) []byte {
	const digitBits = 6
	digits := base64.StdEncoding.AppendEncode(nil, append(make([]byte, shift), value...))
	from, to := (8*shift+digitBits-1)/digitBits, 8*(shift+len(value))/digitBits
	return digits[min(from, to):to]
}

func toUTF16(text string, order binary.AppendByteOrder) (encoded []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return encoded
}

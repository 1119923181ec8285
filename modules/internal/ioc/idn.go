package ioc

import (
	"bytes"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// lookup maps a name as a browser does, and allows the underscores that real names have.
var lookup = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.ValidateLabels(false))

// punycode remembers names, since a log repeats them and mapping one is slow. A guest has one thread.
var punycode = map[string]string{}

// ASCII returns a domain, URL or e-mail address with its host in punycode, which is the spelling that a name in
// Unicode shares with its xn-- form. Any other value, and one that is so already, is returned as it is.
func ASCII(kind Kind, value []byte) []byte {
	start, end := 0, len(value)
	switch kind {
	case Domain, Ambiguous:
	case Email:
		start = bytes.LastIndexByte(value, '@') + 1
	case URL:
		start = bytes.IndexByte(value, ':') + len("://")
		end = start
		for end < len(value) && value[end] != '/' && value[end] != '?' && value[end] != '#' {
			end++
		}
	default:
		return value
	}
	if isASCII(value[start:end]) {
		return value
	}
	start += bytes.LastIndexByte(value[start:end], '@') + 1
	if port := bytes.IndexByte(value[start:end], ':'); port >= 0 {
		end = start + port
	}
	return append(append(bytes.Clone(value[:start]), toASCII(value[start:end])...), value[end:]...)
}

func isASCII(text []byte) bool {
	var all byte
	for ; len(text) >= 4; text = text[4:] {
		all |= text[0] | text[1] | text[2] | text[3]
	}
	for _, b := range text {
		all |= b
	}
	return all < utf8.RuneSelf
}

func toASCII(host []byte) string {
	const longest, mostRemembered = 1024, 4096
	if name, ok := punycode[string(host)]; ok {
		return name
	}
	if len(host) > longest {
		return string(host)
	}
	name, err := lookup.ToASCII(string(host))
	if err != nil || name == "" {
		name = string(host)
	}
	if len(punycode) == mostRemembered {
		clear(punycode)
	}
	punycode[string(host)] = name
	return name
}

// wideEndings are the top-level domains that are not in ASCII.
var wideEndings = sync.OnceValue(func() map[string]bool {
	wide := map[string]bool{}
	for label := range strings.FieldsSeq(tlds) {
		if name, err := idna.ToUnicode(label); err == nil && name != label {
			wide[name] = true
		}
	}
	return wide
})

func isWideEnding(label []byte) bool { return wideEndings()[string(bytes.ToLower(label))] }

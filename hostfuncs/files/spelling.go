package files

import (
	"cmp"
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

// This file only makes up strings. Each goes through find, like any path that a
// module could have sent itself, so nothing here bears on containment.

const maxPathBytes = 4096

// resolve finds a path as a model or a person may have written it, and audits a refusal.
func (s *Session) resolve(path string) (place, error) {
	if len(s.tree.roots) == 0 {
		return place{}, trail.Faultf("no_root", abi.Denied, "no folder is open to this tool. The operator adds one "+
			"with --root DIR, CORDON_FILES_ROOTS, or files.roots in policy.toml, and restarts Cordon")
	}
	if len(path) > maxPathBytes || strings.Contains(path, "\x00") {
		return place{}, abi.Errorf(abi.Invalid, "the path has a NUL byte or is longer than %d bytes", maxPathBytes)
	}
	p, err := s.find(path)
	if err == nil {
		return p, nil
	}
	for _, spelling := range otherSpellings(path) {
		p, other := s.find(spelling)
		if other == nil {
			return p, nil
		}
		if classify(err).code == abi.NotFound {
			err = other
		}
	}
	refusal := s.refuse(cmp.Or(escape(path), s.tree.rootList()), err, s.advice(path, err))
	if f := classify(err); f == errOutside || f.reason == errMissing.reason {
		refusal.Path = path
	}
	return place{}, refusal
}

// A model that writes C:\temp in JSON without doubling the backslash sends a tab.
var lostBackslashes = strings.NewReplacer("\t", `\t`, "\n", `\n`, "\r", `\r`, "\b", `\b`, "\f", `\f`)

// otherSpellings returns what else a path may have meant, the likeliest first.
func otherSpellings(path string) []string {
	const most = 32
	spellings := []string{path}
	try := func(respell func(string) string) {
		for _, known := range spellings {
			other := respell(known)
			if other != "" && len(spellings) < most && !slices.Contains(spellings, other) {
				spellings = append(spellings, other)
			}
		}
	}
	try(unescape)
	try(func(path string) string { return strings.Trim(path, "\"'` ") })
	try(func(path string) string { return strings.ReplaceAll(lostBackslashes.Replace(path), `\`, "/") })
	// macOS writes é as two characters, and the names on one path need not agree.
	for _, name := range strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' }) {
		for _, form := range []norm.Form{norm.NFC, norm.NFD} {
			if !form.IsNormalString(name) && len(spellings) < most {
				try(func(path string) string { return strings.Replace(path, name, form.String(name), 1) })
			}
		}
	}
	return spellings[1:]
}

func (s *Session) advice(path string, err error) string {
	switch {
	case lostBackslashes.Replace(path) != path:
		return `. It has a control character where a backslash may have been meant: write paths with forward slashes`
	case strings.Contains(path, "*") && classify(err).code == abi.NotFound:
		return ". A path takes no wildcard; list_files and search_text take one as glob"
	case errors.Is(err, errOutside), errors.Is(err, fs.ErrNotExist):
		// A small model passes an order, such as "use another path", on to the user.
		return ". Paths are absolute, or relative to: " + s.tree.rootList()
	}
	return ""
}

func (t *Tree) rootList() string {
	var list []string
	for _, r := range t.roots {
		list = append(list, display(r.given))
	}
	return strings.Join(list, ", ")
}

var escapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\u[0-9a-f]{4}`)
})

// unescape undoes escape, and the gate's escapes of invisible characters.
func unescape(path string) string {
	return escapes().ReplaceAllStringFunc(path, func(text string) string {
		unit := func(hex string) rune {
			n, _ := strconv.ParseUint(hex, 16, 16) // the expression has checked it
			return rune(n)
		}
		switch r := unit(text[2:6]); {
		case len(text) > 6:
			return string(utf16.DecodeRune(r, unit(text[8:])))
		case 0xdc80 <= r && r <= 0xdcff:
			return string([]byte{byte(r)})
		default:
			return string(r)
		}
	})
}

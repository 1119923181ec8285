package osv

import "strings"

// maxVersion keeps the length of any number within the one byte that holds it.
const maxVersion = 250

// Order returns a key that sorts, as a plain string, where the version does in
// its ecosystem. Numbers may have any size. It reports false for text that is no version.
func (e Ecosystem) Order(version string) (string, bool) {
	if version == "" || len(version) > maxVersion {
		return "", false
	}
	if e.UsesRPM() {
		return rpmOrder(version), true
	}
	switch e.Family() {
	case Debian, Ubuntu:
		return debianOrder(version)
	case Alpine:
		return alpineOrder(version)
	case Maven:
		return mavenOrder(strings.ToLower(version))
	case RubyGems:
		return rubyOrder(version)
	case Packagist:
		return composerOrder(strings.ToLower(version))
	case PyPI:
		return pythonOrder(strings.ToLower(version)), true
	case NuGet:
		return semverOrder(strings.ToLower(version))
	}
	return semverOrder(version)
}

// semverOrder follows Semantic Versioning 2.0, but takes any count of numbers, as NuGet needs.
func semverOrder(version string) (string, bool) {
	version, _, _ = strings.Cut(strings.TrimPrefix(version, "v"), "+")
	rest := cursor(version)
	key, ok := rest.release(nil)
	if !ok {
		return "", false
	}
	if rest == "" {
		return string(append(key, 3)), true // after all of its pre-releases
	}
	rest.take("-")
	for part := range strings.SplitSeq(string(rest), ".") {
		if isNumber(part) {
			key = appendNumber(append(key, 1), part)
		} else {
			key = appendWord(append(key, 2), part)
		}
	}
	return string(key), true
}

// pythonOrder follows PEP 440. Versions from before it sort below all that follow it.
func pythonOrder(version string) string {
	public, local, _ := strings.Cut(strings.TrimPrefix(version, "v"), "+")
	epoch, release, hasEpoch := strings.Cut(public, "!")
	if !hasEpoch {
		epoch, release = "0", public
	}
	rest := cursor(release)
	key, ok := rest.release(appendNumber([]byte{1}, epoch))

	phase, pre := rest.segment("alpha", "a", "beta", "b", "preview", "pre", "rc", "c")
	postWord, post := rest.segment("post", "rev", "r")
	if postWord == "" && len(rest) > 1 && rest[0] == '-' && isNumber(string(rest[1:2])) {
		postWord, post = rest.take("-"), rest.digits()
	}
	devWord, dev := rest.segment("dev")
	if !ok || rest != "" || !isNumber(epoch) {
		return legacyOrder(version)
	}

	switch {
	case phase != "": // a, b, or any of the words for a release candidate
		key = appendNumber(append(key, min(phase[0], 'c')), pre)
	case devWord != "" && postWord == "":
		key = append(key, 0)
	default:
		key = append(key, 'z')
	}
	if postWord != "" {
		key = appendNumber(append(key, 1), post)
	} else {
		key = append(key, 0)
	}
	if devWord != "" {
		key = appendNumber(append(key, 0), dev)
	} else {
		key = append(key, 1)
	}
	return string(appendFreeForm(key, strings.FieldsFunc(local, isSeparator)))
}

// legacyOrder sorts a free-form version by its runs of digits and of other characters.
func legacyOrder(version string) string {
	var parts []string
	for _, field := range strings.FieldsFunc(version, isSeparator) {
		for rest := cursor(field); rest != ""; {
			part := rest.digits()
			if part == "" {
				part = rest.while(func(c byte) bool { return !isDigit(c) })
			}
			parts = append(parts, part)
		}
	}
	return string(appendFreeForm([]byte{0}, parts))
}

// appendFreeForm sorts words before numbers, the reverse of a semantic pre-release.
func appendFreeForm(key []byte, parts []string) []byte {
	for _, part := range parts {
		if isNumber(part) {
			key = appendNumber(append(key, 2), part)
		} else {
			key = appendWord(append(key, 1), part)
		}
	}
	return key
}

// appendNumber writes the length first, so that longer numbers sort later. It never writes a zero byte.
func appendNumber(key []byte, digits string) []byte {
	digits = strings.TrimLeft(digits, "0")
	return append(append(key, byte(len(digits)+1)), digits...)
}

func appendWord(key []byte, word string) []byte { return append(append(key, word...), 0) }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNumber(text string) bool {
	rest := cursor(text)
	return rest.digits() != "" && rest == ""
}

// cursor is the unread part of a version.
type cursor string

func (c *cursor) while(keep func(byte) bool) string {
	text, n := string(*c), 0
	for n < len(text) && keep(text[n]) {
		n++
	}
	*c = cursor(text[n:])
	return text[:n]
}

func (c *cursor) digits() string { return c.while(isDigit) }

// take consumes and returns the first of words that comes next.
func (c *cursor) take(words ...string) string {
	for _, word := range words {
		if rest, ok := strings.CutPrefix(string(*c), word); ok {
			*c = cursor(rest)
			return word
		}
	}
	return ""
}

// release consumes dotted numbers. Trailing zeros are left out, so that 1.0 equals 1.0.0.
func (c *cursor) release(key []byte) ([]byte, bool) {
	end := len(key)
	for {
		digits := c.digits()
		if digits == "" {
			return nil, false
		}
		if key = appendNumber(key, digits); strings.Trim(digits, "0") != "" {
			end = len(key)
		}
		if len(*c) < 2 || (*c)[0] != '.' || !isDigit((*c)[1]) {
			return append(key[:end], 0), true
		}
		c.take(".")
	}
}

// segment consumes one of words and its number, as in ".post1" or "rc-2".
func (c *cursor) segment(words ...string) (word, number string) {
	rest := *c
	rest.take(".", "-", "_")
	if word = rest.take(words...); word == "" {
		return "", ""
	}
	rest.take(".", "-", "_")
	number = rest.digits()
	*c = rest
	return word, number
}

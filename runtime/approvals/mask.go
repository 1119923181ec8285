package approvals

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"cordon/runtime/agents"
)

// A masked part is approved unseen, and the model chooses the text. So a mask
// takes two things: a rule finds what may be a secret, and nothing about it says
// that it names a file or another target. In doubt, it is shown.

const (
	passwordWords = `pass(?:word|wd|phrase)`
	secretWords   = passwordWords +
		`|secret|token|credentials?|authorization|cookie|(?:api|access|private|secret)[_-]?key`
	// No word starts with a surePrefix. Some start with a likelyPrefix.
	surePrefix   = `glpat-|xox[abeprs]-|AIza|eyJ`
	likelyPrefix = agents.TokenPrefix + `|gh[pousr]_|github_pat_|sk[-_]`
	assigned     = `"{0,2}'? ?[=:] ?"{0,2}'?`
	// valueChar has no shell punctuation, so that a mask cannot hide a command.
	valueChar = `[\w+/=.~-]`
	separator = `(?:/|\\\\)`
	extension = `\.[A-Za-z7][A-Za-z0-9]{0,6}`
)

var (
	passwordName = compiled(`(?i)` + passwordWords + `$`)
	secretName   = compiled(`(?i)(?:` + secretWords + `)$`)
	pathName     = compiled(`(?i)(?:path|file|file_?name|dir|directory|folder|root|glob)s?$`)
	targetName   = compiled(`(?i)^(?:key|id|arn|to|from|src|source|feed)s?$|name|target|host|dest|_id`)
	memberName   = compiled(`[{,]"([\w-]+)":`)

	// Each alternative has one group, the candidate, whose name is its kind: a URL's
	// login, a sure secret, a key if it looks like one, or the value after a label.
	secretText = compiled(`://[\w.%-]*:(?P<login>[\w+=.~%!*-]+)@` +
		`|://(?P<login>(?:` + surePrefix + `|` + likelyPrefix + `)[\w-]{16,})[:@]` +
		`|\b(?P<sure>(?:` + surePrefix + `)[\w.-]{16,})` +
		`|(?i:` + passwordWords + assigned + `(?P<sure>` + valueChar + `{4,}))` +
		`|\b(?P<key>(?:` + likelyPrefix + `)[\w.-]{16,}|A[KS]IA[A-Z0-9]{16}\b)` +
		`|(?i:\b(?:bearer|basic) (?P<key>` + valueChar + `{16,}))` +
		`|PRIVATE KEY-----(?P<key>[A-Za-z0-9+/=\n]+)` +
		`|(?i:(?:` + secretWords + `)` + assigned + `(?:bearer |basic )?(?P<value>` + valueChar + `{4,}))`)

	// unescape replaces each JSON escape that ends a word, without moving anything.
	unescape = strings.NewReplacer(`\\`, `\\`, `\"`, `""`, `\n`, "\n\n", `\r`, "\n\n", `\t`, "\n\n")

	unbroken   = compiled(`[A-Za-z0-9]{20}`)
	agentToken = compiled(`^` + agents.TokenPrefix + `[a-z2-7]{52}$`)
	pathStart  = compiled(separator)
	pathEnd    = compiled(separator + `|` + extension + `(?: |$)`)
	wholePath  = compiled(`^"(?:[~.]*|[A-Za-z]:)` + separator + `|` + separator + `.*` + extension + `"$`)
)

func compiled(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func mask(size int) string { return fmt.Sprintf("[masked, %d bytes]", size) }

// isSecretArgument reports whether an argument's name says that all of its JSON
// text is a secret. One such as "credentials" may well hold a path.
func isSecretArgument(name, text string) bool {
	isPath := wholePath().MatchString(text) && !looksRandom(text)
	return passwordName().MatchString(name) || secretName().MatchString(name) && !isPath
}

// maskMembers masks the secrets inside an argument's JSON text. In an object, each
// member is judged by its own name.
func maskMembers(name, text string) string {
	var masked strings.Builder
	done := 0
	for _, member := range memberName().FindAllStringSubmatchIndex(text, -1) {
		masked.WriteString(maskText(name, text[done:member[0]]))
		name, done = text[member[2]:member[3]], member[0]
	}
	return masked.String() + maskText(name, text[done:])
}

// maskText masks each candidate that is a secret and names no target.
func maskText(name, text string) string {
	var masked strings.Builder
	plain, done := unescape.Replace(text), 0
	climbs := strings.Contains(plain, "..")
	for _, match := range secretText().FindAllStringSubmatchIndex(plain, -1) {
		group := 1
		for match[2*group] < 0 {
			group++
		}
		start, end := match[2*group], match[2*group+1]
		c := candidate{
			argument: name, kind: secretText().SubexpNames()[group], climbs: climbs,
			before: plain[:start], text: plain[start:end], after: plain[end:],
		}
		if c.isSecret() && !c.namesTarget() {
			masked.WriteString(text[done:start] + mask(end-start))
			done = end
		}
	}
	return masked.String() + text[done:]
}

// A candidate is text that a rule found, with what surrounds it.
type candidate struct {
	argument, kind      string
	before, text, after string
	// climbs is set if the argument has "..", whose meaning depends on every "/".
	climbs bool
}

// isSecret tells a secret from ordinary words that follow a prefix or a label.
func (c candidate) isSecret() bool {
	switch {
	case c.kind == "login", c.kind == "sure":
		return true
	case c.kind == "value" && strings.ContainsAny(c.text, "0123456789"):
		return true
	}
	return looksRandom(c.text) || unbroken().MatchString(c.text)
}

// namesTarget reports whether the text may be part of the name of a file or a target.
func (c candidate) namesTarget() bool {
	// A word ends at a space. A name may have spaces, and ends at what names seldom have.
	const nameEnds, wordEnds = "\n\"<>|?*&;", "\n\"<>|?*&; ',"
	isPath := pathName().MatchString(c.argument)
	switch {
	case c.kind == "login", agentToken().MatchString(c.text):
		return false
	case !looksRandom(c.text):
		return isPath || targetName().MatchString(c.argument) || c.inPath(nameEnds)
	case strings.Contains(c.text, "/") && (isPath || c.climbs):
		return true
	}
	c.text = strings.ReplaceAll(c.text, "/", "+") // Base64 has slashes of its own.
	return c.inPath(wordEnds)
}

// inPath reports whether the text has a folder before it, or a folder or an extension
// in or after it. It looks as far as one of ends, or the length of a file's name.
func (c candidate) inPath(ends string) bool {
	const maxName = 256
	before, after := c.before[max(0, len(c.before)-maxName):], c.after[:min(len(c.after), maxName)]
	if end := strings.IndexAny(after, ends); end >= 0 {
		after = after[:end]
	}
	before = before[strings.LastIndexAny(before, ends)+1:]
	return pathStart().MatchString(before) || pathEnd().MatchString(c.text+after)
}

// looksRandom reports whether text changes between small letters, capitals and
// digits at least every fifth character. Keys do so twice as often, and words far less.
func looksRandom(text string) bool {
	const minBytes, bytesPerChange = 16, 5
	changes, last := 0, ' '
	for _, r := range text {
		startsWord := unicode.IsLower(last) && unicode.IsUpper(r)
		if startsWord || unicode.IsLetter(last) && unicode.IsDigit(r) || unicode.IsDigit(last) && unicode.IsLetter(r) {
			changes++
		}
		last = r
	}
	return len(text) >= minBytes && changes*bytesPerChange >= len(text)
}

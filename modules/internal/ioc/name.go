package ioc

import (
	"bytes"
	_ "embed"
	"strings"
	"unicode/utf8"
)

// tlds has the last labels of the ICANN part of the Public Suffix List, as of
// February 2026. Package publicsuffix would link net/http into every module.
//
//go:embed tlds.txt
var tlds string

// ending says how much a name's last label suggests that it is a domain.
type ending uint8

const (
	unknownEnding ending = iota
	domainEnding
	sharedEnding // a domain where the context says so, or the name has three labels
	fileEnding   // a domain only where the context says so
)

// These are top-level domains too, real or private.
const (
	fileEndings = " py sh md rs so ps pm tf mk am ac id zip mov java cab pub map name data new next now open save search" +
		" target services network group host email date page run call read int fail help one prof properties props" +
		" style select show support total final storage security software systems channel computer domains events" +
		" global link menu post report review test invalid video audio photo book box build center compare contact" +
		" country city day download exposed foo bar free hot how law like limited lol man mobile moe phone pid ping" +
		" place play plus press prod safe secure shell social spot stream tab team tools watch windows work zero zone "
	sharedEndings  = " cc pl ml in it ai as do is app local internal lan corp home "
	privateEndings = " onion bit example test invalid local internal lan corp home "
	// The selectors of syslog, and loggers, end in .info.
	infoPrefixes = " auth authpriv cron daemon kern mail syslog user log logger logging console "
)

func listed(list, word string) bool { return strings.Contains(list, " "+word+" ") }

var endings = func() map[string]ending {
	m := map[string]ending{}
	for e, list := range [...]string{domainEnding: tlds + privateEndings, sharedEnding: sharedEndings, fileEnding: fileEndings} {
		for label := range strings.FieldsSeq(list) {
			m[label] = ending(e)
		}
	}
	return m
}()

func endingOf(label []byte) ending {
	if e := endings[string(label)]; e != unknownEnding || label[0] >= 'a' {
		return e
	}
	var buffer [24]byte
	small := append(buffer[:0], label...)
	lower(small)
	e := endings[string(small)]
	if e != unknownEnding && label[1] >= 'a' { // System.Net
		return fileEnding
	}
	return e
}

// names looks for domains in a word, where an ellipsis may part several, and
// reports whether the word is one.
func (f *Finder) names(start, end int) bool {
	for {
		gap := f.classes.ellipsis(start, end)
		if gap == end {
			return f.name(start, end)
		}
		f.name(start, gap)
		start = gap + 2
	}
}

func (f *Finder) name(start, end int) bool {
	line := f.line
	for start < end && classes[line[start]]&(dot|joiner) != 0 {
		start++
	}
	for end > start && classes[line[end-1]]&(dot|joiner) != 0 {
		end--
	}
	name := line[start:end]
	lastDot := bytes.LastIndexByte(name, '.')
	tld := name[lastDot+1:]
	if lastDot < 1 || len(name) > 253 || len(tld) < 2 {
		return false
	}
	var e ending
	isPlain := f.classes.span(end-len(tld), letter) >= len(tld) || bytes.HasPrefix(tld, []byte("xn--"))
	if isPlain {
		e = endingOf(tld)
	} else if tld[0] >= utf8.RuneSelf && isWideEnding(tld) {
		e = domainEnding
	}
	switch {
	case e == unknownEnding && isBesideArrow(line, start, end):
		return f.name(start, start+lastDot) // the last label is a port
	case e == unknownEnding && !isPlain:
		return false
	case start != f.hostAt && opensMailbox(line[end:]):
		return false
	}
	if e == unknownEnding && start != f.hostAt {
		if f.Eager {
			f.add(Ambiguous, name)
		}
		return false
	}
	mailed := start != f.hostAt && f.email(start, end)
	if mailed || start == f.hostAt || f.wasDefanged(start, end) || f.readsAsDomain(start, end, e) {
		f.add(Domain, name)
		return true
	}
	f.add(Ambiguous, name)
	return false
}

// opensMailbox reports whether text goes on as an e-mail address does after first.name.
func opensMailbox(text []byte) bool {
	if len(text) > 0 && text[0] == '+' {
		text = text[1+span(text[1:], word):]
	}
	return len(text) > 0 && text[0] == '@'
}

func (f *Finder) wasDefanged(start, end int) bool {
	for len(f.dots) > 0 && f.dots[0] < start {
		f.dots = f.dots[1:]
	}
	return len(f.dots) > 0 && f.dots[0] < end
}

// readsAsDomain judges a name that stands alone.
func (f *Finder) readsAsDomain(start, end int, e ending) bool {
	line, name := f.line, f.line[start:end]
	switch {
	case bytes.HasPrefix(name, []byte("www.")) && bytes.Count(name, []byte(".")) > 1:
		return true
	case end < len(line) && line[end] == '(' && e != domainEnding, bytes.HasPrefix(line[end:], []byte("()")): // a call
		return false
	case followsFolder(line[:start]): // System32\more.com
		return false
	case e == domainEnding:
		first, isInfo := bytes.CutSuffix(name, []byte(".info"))
		return !isInfo || !listed(infoPrefixes, string(first))
	case bytes.Count(name, []byte(".")) < 2:
		return false
	case e == sharedEnding:
		return true
	}
	labels := strings.Split(strings.ToLower(string(name)), ".")
	return len(labels[len(labels)-1]) == 2 && listed(" com co net org gov edu ac ", labels[len(labels)-2]) // shop.com.py
}

func followsFolder(before []byte) bool {
	n := len(before)
	for n > 0 && before[n-1] == '\\' {
		n--
	}
	if n == 0 || n == len(before) {
		return false
	}
	return classes[before[n-1]]&alnum != 0 || before[n-1] == '\'' && n == len(before)-1
}

// email records the address whose domain is line[start:end], if there is one.
func (f *Finder) email(start, end int) bool {
	line := f.line
	if start < 2 || line[start-1] != '@' {
		return false
	}
	from := start - 1
	for from > 0 && start-from <= 64 && (classes[line[from-1]]&word != 0 || line[from-1] == '+' || line[from-1] >= 0xc3 && line[from-1] <= 0xd4 ||
		from > 1 && line[from-2] >= 0xc3 && line[from-2] <= 0xd4) {
		from--
	}
	from += colourLength(line, from, start-1)
	for classes[line[from]]&dot != 0 {
		from++
	}
	if from == start-1 || endsInLogin(line[:start]) {
		return false
	}
	f.add(Email, line[from:end])
	return true
}

// IsInternal reports whether a domain is of the sort that only a private
// network resolves.
func IsInternal(domain string) bool {
	return listed(" local internal lan corp home ", domain[strings.LastIndexByte(domain, '.')+1:])
}

// endsInLogin reports whether text ends within the user:password@ of a URL of any scheme, such as a database's.
func endsInLogin(text []byte) bool {
	const longest = 256
	text = text[max(0, len(text)-longest):]
	_, login, isURL := bytes.Cut(text[bytes.LastIndexAny(text, " \t\"'<>")+1:], []byte("://"))
	user, password, hasPassword := bytes.Cut(login, []byte(":"))
	port, _, _ := bytes.Cut(password, []byte("/"))
	isPort := len(port) < len(password) && span(port, digit) == len(port)
	return isURL && hasPassword && !isPort && !bytes.ContainsAny(user, "/?")
}

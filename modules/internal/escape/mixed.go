package escape

import (
	"bytes"
	"unicode/utf8"
)

// Mixed decodes the backslash escapes in a line of unknown format, however often they were escaped again,
// and tells them from the separators in Windows' paths and account names. Separators come out unescaped.
//
// The result is for searching, not for showing: where nothing decides, as in bin\tree.com, it has both
// readings, as bin\tree.com\ree.com.
func Mixed(dst, src []byte) []byte {
	m := mixed{src: src, out: dst}
	for m.at < len(src) {
		from, at := m.at, m.at
		for at < len(src) && src[at] != '\\' && src[at] != '"' {
			at++
		}
		m.out = append(m.out, src[from:at]...)
		m.before, m.at = src[from:at], at
		switch {
		case at == len(src):
		case src[at] == '"':
			m.quote(0, 1)
		default:
			m.backslashes()
		}
	}
	return m.out
}

type mixed struct {
	src, out []byte
	// at is the next byte to read, and before is the text between it and the last quote or backslash.
	at     int
	before []byte
	// quotes counts those that were passed.
	quotes int
	// escapeRun is how many backslashes open an escape in this JSON string: 1, or 2 in JSON within JSON.
	// It is zero outside one.
	escapeRun int
	// separatorRun is how many backslashes part the names of the last path since a quote, or zero.
	separatorRun int
	// lastEscapeRun is the same for the last escape.
	lastEscapeRun int
}

// quote takes a quote of some size, which followed a run of backslashes.
func (m *mixed) quote(run, size int) {
	opensValue := m.quotes > 0 && (string(m.before) == ":" || string(m.before) == ": " ||
		string(m.before) == ":[" || string(m.before) == ": [")
	switch {
	case opensValue:
		m.escapeRun = run + 1
	case run >= m.escapeRun: // within the string
	case string(m.before) != "," && string(m.before) != ", " && !m.listGoesOn(size):
		m.escapeRun = (run + 1) / 2 // that of the string around it
	}
	m.quotes++
	m.separatorRun, m.lastEscapeRun = 0, 0
	m.out = append(m.out, '"')
	m.at += size
}

func (m *mixed) listGoesOn(quoteSize int) bool {
	rest := m.src[m.at+quoteSize:]
	return bytes.HasPrefix(rest, []byte(`,"`)) || bytes.HasPrefix(rest, []byte(`, "`))
}

// run counts the backslashes that text opens with, some of which may be written in hex, and gives their size.
func run(text []byte) (count, size int) {
	for size < len(text) && text[size] == '\\' {
		count++
		size++
		if r, n := numeric(text[size:]); r == '\\' {
			size += n
		}
	}
	return count, size
}

// numeric reads the xNN, uNNNN or 0NN that follows a backslash. The size is zero if there is none.
func numeric(text []byte) (_ rune, size int) {
	switch {
	case len(text) < len("xNN"):
	case text[0] == 'x':
		if b, ok := hexByte(text[1:]); ok {
			return rune(b), len("xNN")
		}
	case text[0] == 'u':
		high, isHex := hexByte(text[1:])
		if low, ok := hexByte(text[3:]); ok && isHex {
			return rune(high)<<8 | rune(low), len("uNNNN")
		}
	case text[0] == '0' && text[1]-'0' < 8 && text[2]-'0' < 8:
		return rune(text[1]-'0')<<3 | rune(text[2]-'0'), len("0NN")
	}
	return 0, 0
}

// A reading is what a run of backslashes is taken for.
type reading int

const (
	anEscape reading = iota
	aSeparator
	either
)

func (m *mixed) backslashes() {
	count, size := run(m.src[m.at:])
	m.at += size
	rest := m.src[m.at:]
	r, size := numeric(rest)
	switch {
	case len(rest) == 0:
		m.out = append(m.out, '\\')
		return
	case rest[0] == '"':
		m.quote(count, 1)
		return
	case r == '"' && m.separatorRun != count:
		m.quote(count-1, size)
		return
	case rest[0] == '/':
		return
	}
	switch m.read(count, rest, size > 0) {
	case anEscape:
		m.unescape(rest, r, size)
		m.separatorRun, m.lastEscapeRun = 0, count
	case either:
		m.out = append(append(m.out, '\\'), rest[:nameLength(rest)]...)
		m.out = append(m.out, '\\')
		m.at++
	case aSeparator:
		m.out = append(m.out, '\\')
		m.separatorRun = count
		if m.opensShare(count) {
			m.out = append(m.out, '\\')
			m.separatorRun = count / 2
		}
	}
}

// unescape takes the escape that rest opens with. Its size is zero unless it is numeric, and stands for r.
func (m *mixed) unescape(rest []byte, r rune, size int) {
	switch {
	case size == 0:
		m.out, size = append(m.out, afterBackslash[rest[0]]), 1
	case rest[0] == 'u':
		m.out = utf8.AppendRune(m.out, r)
	default:
		m.out = append(m.out, byte(r))
	}
	m.at += size
}

// read judges a run of backslashes, which rest follows.
func (m *mixed) read(count int, rest []byte, isNumeric bool) reading {
	isCommon := isNumeric || rest[0] == 'n' || rest[0] == 'r' || rest[0] == 't'
	switch {
	case !isCommon && afterBackslash[rest[0]] == 0:
		return aSeparator
	case m.escapeRun > 0 && count%(2*m.escapeRun) != 0:
		return anEscape
	case !isCommon:
		return aSeparator
	case count < m.separatorRun, count > 1 && count%2 == 1:
		return anEscape
	case m.isInPath(count, rest):
		return aSeparator
	case isNumeric, m.lastEscapeRun == count:
		return anEscape
	case len(rest) == 1 || !isLetter(rest[1]), bytes.HasPrefix(rest[1:], []byte("http")):
		return anEscape
	}
	word := lastName(m.before)
	name := rest[:nameLength(rest)]
	isAccount := bytes.HasPrefix(rest[len(name):], []byte("@"))
	nextCount, _ := run(rest[len(name):])
	switch {
	case bytes.HasSuffix(m.before, []byte("'")) && m.escapeRun == 0: // a rule's '\tree.com', or Python's '\ta.com'
		return either
	case len(word) == 0, bytes.IndexByte(word, '.') >= 0:
		return anEscape
	case nextCount == count && bytes.Count(name, []byte(".")) > 1: // few folders are named so
		return anEscape
	case rest[0] == 'r', isAccount, isUpperCase(word): // CORP\tom
		return aSeparator
	case m.quotes%2 == 1 && count == 1:
		return anEscape
	}
	return either
}

// isInPath reports whether what is around a run of backslashes shows it to be part of a path.
func (m *mixed) isInPath(count int, rest []byte) bool {
	before := m.before
	last := byte(0)
	if len(before) > 0 {
		last = before[len(before)-1]
	}
	switch word := lastName(before); {
	case m.opensShare(count), last == '%', last == '~', string(word) == ".", string(word) == "..":
		return true
	case last == ':':
		drive := lastName(before[:len(before)-1])
		if len(drive) == 1 && isLetter(drive[0]) {
			return true
		}
	case m.separatorRun == count && last != ' ' && last != ',':
		return true
	}
	// The next separator may open no escape, as in temp\new\Folder.
	rest = rest[nameLength(rest):]
	nextCount, size := run(rest)
	if nextCount != count || size == len(rest) || !isLetter(rest[size]) {
		return false
	}
	_, numericSize := numeric(rest[size:])
	return numericSize == 0 && rest[size] != 'n' && rest[size] != 'r' && rest[size] != 't'
}

// opensShare reports whether a run is the two backslashes before a server's name.
func (m *mixed) opensShare(count int) bool {
	if count%2 != 0 || count < 4*m.escapeRun {
		return false
	}
	if m.lastEscapeRun == count { // as in \\r\\n
		return false
	}
	label, hasColon := bytes.CutSuffix(m.before, []byte(":"))
	if hasColon {
		return len(lastName(label)) > 1 // else it is a drive
	}
	return len(lastName(m.before)) == 0
}

func isInName(b byte) bool {
	return isAlnum(b) || b == '.' || b == '-' || b == '_' || b == '$' || b >= utf8.RuneSelf
}

// nameLength measures the name of a file or host that text opens with.
func nameLength(text []byte) (n int) {
	for n < len(text) && isInName(text[n]) {
		n++
	}
	return n
}

// lastName returns the name of a file or host that text ends with.
func lastName(text []byte) []byte {
	from := len(text)
	for from > 0 && isInName(text[from-1]) {
		from--
	}
	return text[from:]
}

func isUpperCase(word []byte) bool {
	return isLetter(word[0]) && !bytes.ContainsFunc(word, func(r rune) bool { return 'a' <= r && r <= 'z' })
}

package engine

import (
	"strconv"
	"strings"

	"cordon/modules/yara/pattern"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	// tokenBad has the cause as its text.
	tokenBad
	// tokenWord is a keyword or an identifier, and tokenSymbol an operator or punctuation.
	tokenWord
	tokenSymbol
	// tokenString is a string's name after one of $ # @ !.
	tokenString
	tokenInteger
	tokenFloat
	// tokenText has its escapes undone.
	tokenText
	// tokenRegexp has its slashes and flags.
	tokenRegexp
)

type token struct {
	kind tokenKind
	text string
	// offset is where it starts in the file.
	offset int
}

// A lexer cuts a file into tokens. A copy of one can look ahead.
type lexer struct {
	source string
	at     int
}

func isDigit(b byte) bool { return b-'0' < 10 }

func isWordByte(b byte) bool { return (b|0x20)-'a' < 26 || isDigit(b) || b == '_' }

func isIdentifier(name string) bool {
	l := lexer{source: name}
	t := l.next()
	return t.kind == tokenWord && t.text == name
}

func (l *lexer) peek(ahead int) byte {
	if l.at+ahead < len(l.source) {
		return l.source[l.at+ahead]
	}
	return 0
}

func (l *lexer) skipWhile(wanted func(byte) bool) {
	for l.at < len(l.source) && wanted(l.source[l.at]) {
		l.at++
	}
}

// skipPast moves past the next occurrence of a text. If there is none, it moves to the end and reports false.
func (l *lexer) skipPast(text string) bool {
	_, rest, found := strings.Cut(l.source[l.at:], text)
	l.at = len(l.source) - len(rest)
	return found
}

// skipComment passes over a comment, if one starts here.
func (l *lexer) skipComment() (skipped, closed bool) {
	if l.peek(0) != '/' {
		return false, true
	}
	switch l.peek(1) {
	case '/':
		l.skipPast("\n")
		return true, true
	case '*':
		l.at += 2
		return true, l.skipPast("*/")
	}
	return false, true
}

func (l *lexer) next() token {
	for {
		l.skipWhile(func(b byte) bool { return b == ' ' || b >= '\t' && b <= '\r' })
		start := l.at
		switch skipped, closed := l.skipComment(); {
		case !closed:
			return token{tokenBad, "a comment is not closed, and hides the rest of the file", start}
		case !skipped:
			kind, text := l.scan()
			return token{kind, text, start}
		}
	}
}

var pairs = []string{"==", "!=", "<=", ">=", "<<", ">>", ".."}

func (l *lexer) scan() (tokenKind, string) {
	start, first := l.at, l.peek(0)
	kind := tokenSymbol
	switch {
	case l.at == len(l.source):
		return tokenEnd, ""
	case first == '"':
		return l.text()
	case first == '/':
		return l.regexp()
	case isDigit(first):
		kind = l.number()
	case isWordByte(first):
		kind = tokenWord
		l.skipWhile(isWordByte)
	case first == '$', first == '#', first == '@', first == '!' && l.peek(1) != '=':
		kind = tokenString
		l.at++
		l.skipWhile(isWordByte)
	default:
		l.at++
		for _, pair := range pairs {
			if first == pair[0] && l.peek(0) == pair[1] {
				l.at++
				break
			}
		}
	}
	return kind, l.source[start:l.at]
}

// number passes over one. A keyword may follow it with no space, as in 1of.
func (l *lexer) number() tokenKind {
	switch prefix := l.source[l.at:min(l.at+2, len(l.source))]; {
	case prefix == "0x":
		l.at += 2
		l.skipWhile(func(b byte) bool { _, ok := pattern.HexDigit(b); return ok })
		return tokenInteger
	case prefix == "0o" && isDigit(l.peek(2)):
		l.at += 2
	}
	l.skipWhile(isDigit)
	switch {
	case l.peek(0) == '.' && isDigit(l.peek(1)):
		l.at++
		l.skipWhile(isDigit)
		return tokenFloat
	case (l.peek(0) == 'K' || l.peek(0) == 'M') && l.peek(1) == 'B':
		l.at += 2
	}
	return tokenInteger
}

func parseInteger(text string) (n int64, ok bool) {
	base, shift := 10, 0
	switch {
	case strings.HasPrefix(text, "0x"):
		base, text = 16, text[2:]
	case strings.HasPrefix(text, "0o"):
		base, text = 8, text[2:]
	case strings.HasSuffix(text, "KB"):
		shift, text = 10, text[:len(text)-2]
	case strings.HasSuffix(text, "MB"):
		shift, text = 20, text[:len(text)-2]
	}
	n, err := strconv.ParseInt(text, base, 64-shift)
	return n << shift, err == nil
}

// delimited passes over what opens and closes with the same byte, on one line, and returns what lies between.
func (l *lexer) delimited() (inside string, closed bool) {
	start := l.at
	for l.at++; l.at < len(l.source) && l.source[l.at] != '\n'; l.at++ {
		switch l.source[l.at] {
		case l.source[start]:
			l.at++
			return l.source[start+1 : l.at-1], true
		case '\\':
			if l.peek(1) != '\n' && l.at+1 < len(l.source) {
				l.at++
			}
		}
	}
	return "", false
}

func (l *lexer) text() (tokenKind, string) {
	rest, closed := l.delimited()
	if !closed {
		return tokenBad, "a text is not closed"
	}
	var text []byte
	for {
		plain, escape, more := strings.Cut(rest, `\`)
		if !more && text == nil {
			return tokenText, plain
		}
		text = append(text, plain...)
		if !more {
			return tokenText, string(text)
		}
		b, size := unescape(escape)
		if size == 0 {
			return tokenBad, "a text has a bad escape"
		}
		text, rest = append(text, b), escape[size:]
	}
}

// unescape reads what follows a backslash. Its size is zero if it means nothing.
func unescape(escape string) (b byte, size int) {
	if i := strings.IndexByte(`ntr"\`, escape[0]); i >= 0 {
		return "\n\t\r\"\\"[i], 1
	}
	if escape[0] != 'x' || len(escape) < 3 {
		return 0, 0
	}
	high, highOK := pattern.HexDigit(escape[1])
	low, lowOK := pattern.HexDigit(escape[2])
	if !highOK || !lowOK {
		return 0, 0
	}
	return high<<4 | low, 3
}

func (l *lexer) regexp() (tokenKind, string) {
	start := l.at
	if _, closed := l.delimited(); !closed {
		return tokenBad, "a regular expression is not closed"
	}
	for _, flag := range []byte("is") {
		if l.peek(0) == flag {
			l.at++
		}
	}
	return tokenRegexp, l.source[start:l.at]
}

func regexpDefinition(text string) pattern.Definition {
	end := strings.LastIndexByte(text, '/')
	return pattern.Definition{
		Form: pattern.Regexp, Source: text[1:end],
		NoCase: strings.Contains(text[end:], "i"), DotAll: strings.Contains(text[end:], "s"),
	}
}

// hex passes over the rest of a hex string, after its opening brace. It stops at what no hex string has.
func (l *lexer) hex() (inside string, closed bool) {
	start := l.at
	for {
		l.skipWhile(func(b byte) bool {
			_, isHex := pattern.HexDigit(b)
			return isHex || b <= ' ' || strings.IndexByte("?~[-]|()", b) >= 0
		})
		if skipped, _ := l.skipComment(); !skipped {
			break
		}
	}
	if l.peek(0) != '}' {
		l.at = start
		return "", false
	}
	l.at++
	return l.source[start : l.at-1], true
}

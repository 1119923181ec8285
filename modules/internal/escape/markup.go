package escape

import (
	"bytes"
	"html"
)

// Entities decodes HTML's character references. One without its semicolon stays, since &copy=1 is part of a URL.
func Entities(dst, src []byte) []byte { return decode(dst, src, '&', readEntity) }

// EntityLength returns the length of what has the shape of a character reference at the start of src, or zero.
func EntityLength(src []byte) int {
	const shortest, longest = len("&lt;"), 34
	for i := 1; i < min(len(src), longest); i++ {
		switch b := src[i]; {
		case b == ';' && i+1 >= shortest:
			return i + 1
		case !isAlnum(b) && (b != '#' || i > 1):
			return 0
		}
	}
	return 0
}

func readEntity(dst, src []byte) ([]byte, int) {
	size := EntityLength(src)
	switch string(src[:size]) {
	case "":
		return dst, 0
	case "&amp;":
		return append(dst, '&'), size
	case "&quot;":
		return append(dst, '"'), size
	case "&lt;":
		return append(dst, '<'), size
	case "&gt;":
		return append(dst, '>'), size
	}
	text := html.UnescapeString(string(src[:size]))
	if len(text) > 1 && text[len(text)-1] == ';' { // unknown, or only its opening is a name
		return dst, 0
	}
	return append(dst, text...), size
}

// QuotedPrintable decodes one line of a message, without its line ending.
// It reports whether the line ends in a soft break, and so goes on in the next.
func QuotedPrintable(dst, line []byte) (_ []byte, continues bool) {
	line, continues = bytes.CutSuffix(bytes.TrimRight(line, " \t\r"), []byte("="))
	return decode(dst, line, '=', readHexPair), continues
}

// DNSName decodes the name that src opens with, as Windows' DNS debug log writes it: (3)www(7)example(0).
// It returns how much of src that was, or dst as it was and zero.
func DNSName(dst, src []byte) (_ []byte, size int) {
	const mostLabels = 40 // the reverse name of an IPv6 address has 34
	name := dst
	for range mostLabels + 1 {
		length, digits := labelLength(src[size:])
		size += len("()") + digits
		switch {
		case digits == 0 || size+length > len(src) || length == 0 && len(name) == len(dst):
			return dst, 0
		case length == 0:
			return name[:len(name)-1], size
		}
		name = append(append(name, src[size:size+length]...), '.')
		size += length
		const pointer = len("[C00C]") // where the packet refers to an earlier name
		if rest := src[size:]; len(rest) > pointer && rest[0] == '[' && rest[pointer-1] == ']' {
			size += pointer
		}
	}
	return dst, 0
}

// labelLength reads (7) or (12). There are no digits if src opens otherwise.
func labelLength(src []byte) (length, digits int) {
	switch {
	case len(src) < len("(7)") || src[0] != '(' || !isDigit(src[1]):
		return 0, 0
	case src[2] == ')':
		return int(src[1] - '0'), 1
	case len(src) >= len("(12)") && isDigit(src[2]) && src[3] == ')':
		return int(src[1]-'0')*10 + int(src[2]-'0'), 2
	}
	return 0, 0
}

func isDigit(b byte) bool  { return b-'0' < 10 }
func isLetter(b byte) bool { return b|0x20-'a' < 26 }
func isAlnum(b byte) bool  { return isDigit(b) || isLetter(b) }

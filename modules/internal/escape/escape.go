// Package escape decodes the escapes that logs and messages put in their values. It trusts nothing in the text.
//
// Each function appends the decoded form of src to dst, which must not overlap it, and returns the result.
// It undoes one level of escaping, and copies a malformed escape as it is.
package escape

import "bytes"

// A reader appends what the escape at the start of src stands for, and returns the escape's length.
// If there is none, it appends nothing and returns zero.
type reader func(dst, src []byte) (_ []byte, size int)

// decode copies src to dst, and has read try each place where the sign is.
func decode(dst, src []byte, sign byte, read reader) []byte {
	for {
		at := bytes.IndexByte(src, sign)
		if at < 0 {
			return append(dst, src...)
		}
		var size int
		dst, size = read(append(dst, src[:at]...), src[at:])
		if size == 0 {
			dst, size = append(dst, sign), 1
		}
		src = src[at+size:]
	}
}

const notHex = 0xff

var hexValues = func() (values [256]byte) {
	for b := range values {
		values[b] = notHex
	}
	for value := range byte(16) {
		values["0123456789abcdef"[value]] = value
		values["0123456789ABCDEF"[value]] = value
	}
	return values
}()

// hexByte reads the two hex digits that src opens with.
func hexByte(src []byte) (_ byte, ok bool) {
	if len(src) < 2 {
		return 0, false
	}
	high, low := hexValues[src[0]], hexValues[src[1]]
	return high<<4 | low, high|low != notHex
}

// Percent decodes %NN, as in a URL. A plus sign stays one.
func Percent(dst, src []byte) []byte { return decode(dst, src, '%', readHexPair) }

// readHexPair reads a sign and two hex digits.
func readHexPair(dst, src []byte) ([]byte, int) {
	if b, ok := hexByte(src[1:]); ok {
		return append(dst, b), len("%NN")
	}
	return dst, 0
}

// Backslash decodes \xNN, \", \\, \b, \f, \n, \r, \t and \v, as Apache and nginx write them.
func Backslash(dst, src []byte) []byte { return decode(dst, src, '\\', readBackslash) }

// afterBackslash gives what a backslash and one more byte stand for, or zero.
var afterBackslash = [256]byte{'"': '"', '\\': '\\', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v'}

func readBackslash(dst, src []byte) ([]byte, int) {
	if len(src) < 2 {
		return dst, 0
	}
	if b := afterBackslash[src[1]]; b != 0 {
		return append(dst, b), 2
	}
	if b, ok := hexByte(src[2:]); ok && src[1] == 'x' {
		return append(dst, b), len(`\xNN`)
	}
	return dst, 0
}

// Rsyslog decodes a control character that is written in octal, such as #011 for a tab. #123 stays.
func Rsyslog(dst, src []byte) []byte { return decode(dst, src, '#', readRsyslog) }

func readRsyslog(dst, src []byte) ([]byte, int) {
	const size = len("#011")
	if len(src) < size || src[1] != '0' || src[2]-'0' > 3 || src[3]-'0' > 7 {
		return dst, 0
	}
	return append(dst, (src[2]-'0')<<3|(src[3]-'0')), size
}

// AuditHex decodes a value that auditd wrote in upper-case hex. The NULs between arguments become spaces.
// For any other value, it returns dst as it was and false.
//
// A number such as 1000 looks the same, so the caller must know that the field holds text.
func AuditHex(dst, src []byte) (_ []byte, ok bool) {
	decoded := dst
	for i := 0; i < len(src); i += 2 {
		b, ok := hexByte(src[i:])
		if !ok || src[i] >= 'a' || src[i+1] >= 'a' {
			return dst, false
		}
		if b == 0 {
			b = ' '
		}
		decoded = append(decoded, b)
	}
	return decoded, len(src) > 0
}

package ioc

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"net/netip"
	"unicode/utf8"

	"cordon/modules/internal/escape"
)

// maxDepth is how many times over a value may be encoded.
const maxDepth = 5

// The escapes that are decoded in a whole line, because they may hide where a value starts and ends.
const (
	backslashes = 1 << iota
	entities
	rsyslog
)

// escapes says which of those the line may have.
func (f *Finder) escapes() (found int) {
	line, m := f.line, f.classes
	for from := 0; from < len(line); from += 8 {
		for signs := m.eight(from) & (sign * eachByte); signs != 0; signs &= signs - 1 {
			rest := line[from+bits.TrailingZeros64(signs)>>3:]
			switch {
			case len(rest) < 2:
			case rest[0] == '\\' && followsBackslash[rest[1]]:
				found |= backslashes
			case rest[0] == '#' && rest[1] == '0':
				found |= rsyslog
			case rest[0] == '&' && found&entities == 0 && escape.EntityLength(rest) > 0:
				found |= entities
			}
		}
	}
	return found
}

var followsBackslash = [256]bool{
	'b': true, 'f': true, 'n': true, 'r': true, 't': true, 'u': true, 'v': true, 'x': true, '/': true, '0': true,
}

// unescape replaces the line with its decoded form.
func (f *Finder) unescape() {
	found := f.escapes()
	if found == 0 {
		return
	}
	line := f.line
	apply := func(decode func(dst, src []byte) []byte) {
		line = decode(f.unescaped[0][:0], line)
		f.unescaped[0], f.unescaped[1] = f.unescaped[1], line
	}
	if found&rsyslog != 0 {
		apply(escape.Rsyslog)
	}
	if found&backslashes != 0 {
		apply(escape.Mixed)
		f.setLine(line)
		found = f.escapes()
	}
	for depth := 0; depth < maxDepth && found&entities != 0; depth++ { // &amp;amp;
		apply(escape.Entities)
		f.setLine(line)
		found = f.escapes()
	}
	if len(line) != len(f.line) {
		f.setLine(line)
	}
}

// searchDecoded adds the hits in f.decoded.
func (f *Finder) searchDecoded(isHost bool) {
	if f.depth == maxDepth {
		return
	}
	if f.inner == nil {
		f.inner = &Finder{Eager: f.Eager, FileNameParts: f.FileNameParts, depth: f.depth + 1}
	}
	f.inner.isHost = isHost
	for _, hit := range f.inner.Find(f.decoded) {
		at := len(f.values)
		f.values = append(f.values, hit.Value...)
		hit.Value = f.values[at:]
		f.hits = append(f.hits, hit)
	}
}

// opensPercent reports whether line[at], after the word at start, is a percent escape.
// In a pattern such as %bad.example% or %185.1.2.3% it is not.
func opensPercent(line []byte, start, at int) bool {
	if at+2 >= len(line) || classes[line[at+1]]&hexDigit == 0 || classes[line[at+2]]&hexDigit == 0 {
		return false
	}
	next := byte(0)
	if at+3 < len(line) {
		next = line[at+3]
	}
	switch b := hexValue(line[at+1])<<4 | hexValue(line[at+2]); {
	case start < at, next == '%', b == 0, b == '\t', b == '\n', b == '\r':
		return true
	case b < ' ' || b >= utf8.RuneSelf:
		return false
	default:
		return classes[b]&alnum == 0 || classes[next]&letter != 0
	}
}

func hexValue(digit byte) byte { return digit&15 + digit>>6*9 }

// endsEncoded has the bytes that would be encoded too, if they were part of a value.
var endsEncoded = func() [256]bool {
	ends := endsURL
	for _, b := range []byte("&+,;") {
		ends[b] = true
	}
	return ends
}()

// percent searches the value whose first escape is at line[at], after the word at start, and returns its end.
// A URL that the value is part of has been recorded as it is written.
func (f *Finder) percent(start, at int) (end int) {
	line := f.line
	switch {
	case start == f.hostAt && !f.isHost: // unless its very host is encoded
		if last := len(f.hits) - 1; last >= 0 && f.hits[last].Kind == URL && line[start-1] == '/' {
			start, f.hits = f.urlAt, f.hits[:last]
		}
	case start == at && start > 0 && line[start-1] == ':': // http:%2F%2F
		start -= len(labelBefore(line[:start])) + 1
		if classes[line[start]]&letter == 0 || at-start > len("https:") {
			start = at
		}
	case start > 2 && classes[line[start]] == digit && announcesVersion(line[:start]):
		start = at
	}
	end = at
	for end < len(line) && !endsEncoded[line[end]] {
		end++
	}
	f.decoded = escape.Percent(f.decoded[:0], line[start:end])
	f.searchDecoded(false)
	return end
}

// dnsName searches a name from Windows' DNS debug log at line[at], and returns its size, or zero.
func (f *Finder) dnsName(at int) (size int) {
	f.decoded, size = escape.DNSName(f.decoded[:0], f.line[at:])
	if size > 0 {
		f.searchDecoded(true)
	}
	return size
}

// auditFields hold text, which auditd writes in hex if it has a space or a quote. So do the arguments a0, a1...
const auditFields = " proctitle cmd name cwd exe comm path data acct "

// auditValue searches the hex digits line[start:end] if they are a field of auditd's, and reports whether they are.
func (f *Finder) auditValue(start, end int) bool {
	before, value := f.line[:start], f.line[start:end]
	if start < 2 || before[start-1] != '=' && before[start-1] != '"' {
		return false
	}
	if before[start-2] == ']' { // a1[0]= is a piece of a long argument
		tail := before[max(start-len("[999]="), 0):]
		before = before[:start-len(tail)+max(bytes.IndexByte(tail, '['), 0)]
	}
	field := labelBefore(before)
	if string(field) == "saddr" {
		return f.socketAddress(value)
	}
	isArgument := len(field) > 1 && field[0] == 'a' && span(field[1:], digit) == len(field)-1
	if !isArgument && !listed(auditFields, string(field)) {
		return false
	}
	var isHex bool
	f.decoded, isHex = escape.AuditHex(f.decoded[:0], value)
	if !isHex || !isText(f.decoded) {
		return false
	}
	f.searchDecoded(false)
	return true
}

// isText tells text from the bytes of a digest or a pointer. A long run may hold anything.
func isText(decoded []byte) bool {
	const longestDigest = 64
	isControl := func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == utf8.RuneError }
	return len(decoded) > longestDigest || !bytes.ContainsFunc(decoded, isControl)
}

// socketAddress records the address in a Linux sockaddr, and reports whether the hex digits could be one.
func (f *Finder) socketAddress(digits []byte) bool {
	const inet, inet6 = 2, 10
	raw, err := hex.AppendDecode(f.decoded[:0], digits)
	if err != nil || len(raw) < 8 {
		return false
	}
	var addr netip.Addr
	switch family := binary.LittleEndian.Uint16(raw); {
	case family == inet:
		addr = netip.AddrFrom4([4]byte(raw[4:]))
	case family == inet6 && len(raw) >= 24:
		addr = netip.AddrFrom16([16]byte(raw[8:])).Unmap()
	default:
		return true
	}
	f.decoded = addr.AppendTo(raw[:0])
	f.searchDecoded(true)
	return true
}

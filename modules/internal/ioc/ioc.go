// Package ioc finds indicators of compromise in lines of text: addresses,
// names, URLs, digests and CVE ids, defanged or not.
//
// It trusts nothing in the text, and takes time in proportion to its length.
// It is a tokenizer because regexp, in a guest, is twenty times too slow for a
// log in which every line has an address.
package ioc

import (
	"bytes"
	"math"
	"unicode"
	"unicode/utf8"
)

// Kind is what sort of indicator a value is.
type Kind uint8

// The kinds. Ambiguous is a dotted name that may be a domain but is more
// likely a file or a piece of code, such as main.py or user.name.
const (
	IPv4 Kind = iota
	IPv6
	Domain
	URL
	Email
	MD5
	SHA1
	SHA256
	SHA512
	Imphash // of a program's imports, so no file has it as its MD5
	CVE
	Ambiguous
	Kinds // how many there are
)

func (k Kind) String() string {
	return [...]string{"ipv4", "ipv6", "domain", "url", "email", "md5", "sha1", "sha256", "sha512", "imphash", "cve", "ambiguous"}[k]
}

// IsDigest reports whether values of this kind are digests of files.
func (k Kind) IsDigest() bool { return MD5 <= k && k <= SHA512 }

// Hit is one indicator, in the one spelling that all its forms share.
type Hit struct {
	Kind  Kind
	Value []byte
	// Bits is an IPv4 address as a number.
	Bits uint32
}

// Finder finds indicators. Its zero value is ready to use.
type Finder struct {
	// Eager is for callers that know what they seek. It also reports names under
	// no known top-level domain, as Ambiguous, and digests that are all digits.
	// It gives an Imphash as MD5, which is how a list of hashes holds one.
	Eager bool

	line     []byte
	classes  classMap
	hits     []Hit
	values   []byte // backs the hits' values
	refanged []byte
	dots     []int // where in the refanged line a dot was restored, not yet passed
	urlEnd   int   // end of the last URL
	hostAt   int   // where that URL's host starts
	colonEnd int   // end of the last run that was tried as IPv6
}

// Find returns the indicators in a line, which are valid until the next call.
// The host of a URL and the domain of an e-mail address are also hits.
func (f *Finder) Find(line []byte) []Hit {
	f.dots = nil
	if !f.scan(line, true) {
		f.refanged, f.dots = refang(f.refanged[:0], line)
		f.scan(f.refanged, false)
	}
	return f.hits
}

// scan gives up at a defanged sign if told to watch for them.
func (f *Finder) scan(line []byte, watch bool) bool {
	f.line, f.hits, f.values = line, f.hits[:0], f.values[:0]
	f.urlEnd, f.hostAt, f.colonEnd = 0, -1, 0
	f.classes = f.classes.of(line)
	m := f.classes
	for i := 0; i < len(line); i++ {
		start, inWord := i, uint64(0)
		for {
			eight := m.eight(i)
			n := leading(eight, word)
			inWord |= eight & firstBytes[n&15]
			i += n
			if n == 8 {
				continue
			}
			if m[i] != special || line[i] < utf8.RuneSelf {
				break
			}
			r, size := utf8.DecodeRune(line[i:])
			if !unicode.IsLetter(r) {
				break
			}
			i += size
			inWord |= otherLetter
		}
		if seen := union(inWord); i-start >= int(shortest[seen]) {
			f.word(start+escapeLength(line, start, i), i, seen)
		}
		switch {
		case m[i] != special:
		case line[i] == ':':
			// Only IPv6 and URLs matter, and neither has a space here or opens like a time.
			if i+1 >= len(line) || line[i+1] == ' ' || i-start == 2 && line[start] < '6' {
				break
			}
			if i-start > len("u0020fe80") && line[i+1] != '/' { // too long for an escape and a group
				break
			}
			if end := f.colon(start+escapeLength(line, start, i), i); end > i {
				i = end - 1
			}
		case watch && m[i+1] != digit:
			if _, size := defangedSign(line[i:]); size > 0 {
				return false
			}
		}
	}
	return true
}

// shortest gives, for the classes seen in a word, the least length at which it could hold an indicator.
var shortest = func() (lengths [256]int32) {
	const inCVE = digit | letterV | joiner
	for seen := range lengths {
		switch {
		case seen&dot != 0:
			lengths[seen] = int32(len("t.co"))
		case seen&inCVE == inCVE:
			lengths[seen] = int32(len("CVE-1999-0001"))
		case seen&digit != 0, seen == hexLetter:
			lengths[seen] = 32 // an MD5 digest
		default:
			lengths[seen] = math.MaxInt32
		}
	}
	return lengths
}()

// escapeLength says how much of a word's start belongs to an escape before it,
// without which "%201.2.3.4" would give the wrong address.
func escapeLength(line []byte, start, end int) int {
	if start == 0 || line[start-1] == ' ' {
		return 0 // small enough to be inlined
	}
	return escapeIn(line, start, end)
}

func escapeIn(line []byte, start, end int) int {
	w := line[start:end]
	if len(w) < 3 {
		return 0
	}
	switch line[start-1] {
	case '%':
		if classes[w[0]] == digit && classes[w[1]]&hexDigit != 0 {
			b := (w[0]-'0')<<4 | (w[1]&15 + w[1]>>6*9)
			if b >= ' ' && b < 0x7f && classes[b]&alnum == 0 || b == '\t' || b == '\n' || b == '\r' {
				return 2
			}
		}
	case '\\':
		if (w[0] == 'n' || w[0] == 'r' || w[0] == 't') && (classes[w[1]] == digit || bytes.HasPrefix(w[1:], []byte("http"))) {
			return 1
		}
		if len(w) > 5 && bytes.HasPrefix(w, []byte("u00")) {
			return 5
		}
	case '[', ';': // a terminal colour
		if m := bytes.IndexByte(w[:3], 'm'); m > 0 && bytes.IndexByte(line[max(start-8, 0):start], 0x1b) >= 0 {
			return m + 1
		}
	}
	return 0
}

// add records a hit in lower case.
func (f *Finder) add(kind Kind, value []byte) {
	at := len(f.values)
	f.values = append(f.values, value...)
	v := f.values[at:]
	lower(v)
	f.hits = append(f.hits, Hit{Kind: kind, Value: v})
}

var lowerCase = func() (small [256]byte) {
	for b := range small {
		small[b] = byte(b)
	}
	copy(small['A':], "abcdefghijklmnopqrstuvwxyz")
	return small
}()

func lower(b []byte) {
	for i, c := range b {
		b[i] = lowerCase[c]
	}
}

// word looks at line[start:end], whose bytes are of the classes seen.
func (f *Finder) word(start, end int, seen uint8) {
	if seen == digit|dot && start < end && f.line[start] != '.' {
		start += f.ipv4(start)
	} else if seen&dot != 0 && seen&letter != 0 && f.names(start, end) || seen&digit == 0 && end-start < 32 {
		return
	}
	// Addresses, digests and ids also turn up as parts of file names.
	for i := start; i < end; {
		rest := f.line[i:end]
		n := f.classes.span(i, alnum)
		switch {
		case n >= 32:
			f.digest(f.line[:i], rest[:n])
		case n == 0 || n > 3:
		case classes[rest[0]] == digit:
			n = max(n, f.ipv4(i))
		case rest[0]|0x20 == 'c':
			f.cve(rest)
		}
		i += n + 1
	}
}

var digestKinds = map[int]Kind{32: MD5, 40: SHA1, 64: SHA256, 128: SHA512}

func (f *Finder) digest(before, w []byte) {
	if kind, ok := digestKinds[len(w)]; ok && span(w, hexDigit) == len(w) && (f.Eager || span(w, digit) < len(w)) {
		if kind == MD5 && !f.Eager && announcesImphash(before) {
			kind = Imphash
		}
		f.add(kind, w)
	}
}

func announcesImphash(text []byte) bool {
	const label = "imphash"
	text = bytes.TrimRight(text, `=:"' `)
	return bytes.EqualFold(text[max(0, len(text)-len(label)):], []byte(label))
}

func (f *Finder) cve(w []byte) {
	const serialAt = len("CVE-1999-")
	if len(w) < serialAt+4 || !bytes.EqualFold(w[:4], []byte("cve-")) || span(w[4:], digit) != 4 || w[serialAt-1] != '-' {
		return
	}
	if n := span(w[serialAt:], digit); n >= 4 && n <= 10 && n == span(w[serialAt:], alnum) {
		f.add(CVE, w[:serialAt+n])
		copy(f.hits[len(f.hits)-1].Value, "CVE")
	}
}

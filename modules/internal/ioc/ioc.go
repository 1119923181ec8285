// Package ioc finds indicators of compromise in lines of text: addresses,
// names, URLs, digests and CVE ids, defanged, escaped or plain.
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
	FileName // only for a Finder with FileNameParts
	Kinds    // how many there are
)

func (k Kind) String() string {
	return [...]string{
		"ipv4", "ipv6", "domain", "url", "email", "md5", "sha1", "sha256", "sha512", "imphash", "cve", "ambiguous",
		"filename",
	}[k]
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
	// FileNameParts, if set, has all reported that could be a file's name of up to so many parts: see NameParts.
	FileNameParts int

	line     []byte
	classes  classMap
	seen     uint8 // all the classes in the line
	hits     []Hit
	values   []byte // backs the hits' values
	refanged []byte
	dots     []int // where in the refanged line a dot was restored, not yet passed
	urlEnd   int   // end of the last URL
	hostAt   int   // where that URL's host starts
	urlAt    int   // where it starts itself
	colonEnd int   // end of the last run that was tried as IPv6

	// unescaped has two buffers, so that each step of decoding can read the last one's result.
	unescaped [2][]byte
	// inner searches an encoded value, once that is in decoded. Depth counts the finders around this one.
	inner   *Finder
	decoded []byte
	depth   int
	// isHost says that the line is known to be a host's name.
	isHost bool
}

// Find returns the indicators in a line, which are valid until the next call.
// The host of a URL and the domain of an e-mail address are also hits.
func (f *Finder) Find(line []byte) []Hit {
	f.dots = nil
	f.setLine(line)
	if f.seen&sign != 0 {
		f.unescape()
	}
	if !f.scan(true) {
		f.refanged, f.dots = refang(f.refanged[:0], f.line)
		f.setLine(f.refanged)
		f.scan(false)
	}
	return f.hits
}

func (f *Finder) setLine(line []byte) {
	f.line = line
	f.classes, f.seen = f.classes.of(line)
}

// scan gives up at a defanged sign if told to watch for them.
func (f *Finder) scan(watch bool) bool {
	f.hits, f.values = f.hits[:0], f.values[:0]
	f.urlEnd, f.hostAt, f.colonEnd = 0, -1, 0
	if f.isHost {
		f.hostAt = 0
	}
	line, m := f.line, f.classes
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
			// Scripts that are written without spaces are part of a word only in a URL's host.
			if m[i] != special && start != f.hostAt || i == len(line) || line[i] < utf8.RuneSelf {
				break
			}
			r, size := utf8.DecodeRune(line[i:])
			if !unicode.IsLetter(r) && !unicode.IsMark(r) {
				break
			}
			i += size
			inWord |= otherLetter
		}
		after, seen := m[i], union(inWord)
		if after == special && line[i] == '%' && opensPercent(line, start, i) {
			i = f.percent(start, i) - 1
			continue
		}
		if i-start >= int(shortest[seen]) {
			f.word(start+colourLength(line, start, i), i, seen)
		}
		if f.FileNameParts > 0 && i > start {
			f.fileNames(start, i, seen)
		}
		switch {
		case after != special:
		case line[i] == ':':
			// Only IPv6 and URLs matter, and neither has a space here or opens like a time.
			if i+1 >= len(line) || line[i+1] == ' ' || i-start == 2 && line[start] < '6' {
				break
			}
			if i-start > len("31mfe80") && line[i+1] != '/' { // too long for a colour and a group
				break
			}
			if end := f.colon(start+colourLength(line, start, i), i); end > i {
				i = end - 1
			}
		case m[i+1] == digit:
			if line[i] == '(' {
				i += max(f.dnsName(i)-1, 0)
			}
		case watch:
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
		case seen&digit != 0 && seen&^hexDigit == 0:
			lengths[seen] = int32(2 * len("a t.co")) // in hex
		case seen&digit != 0, seen == hexLetter:
			lengths[seen] = 32 // an MD5 digest
		default:
			lengths[seen] = math.MaxInt32
		}
	}
	return lengths
}()

// colourLength says how much of a word's start belongs to a terminal's colour code.
func colourLength(line []byte, start, end int) int {
	if start == 0 || line[start-1] != '[' && line[start-1] != ';' {
		return 0 // small enough to be inlined
	}
	return colourIn(line, start, end)
}

func colourIn(line []byte, start, end int) int {
	if end-start < 3 {
		return 0
	}
	m := bytes.IndexByte(line[start:start+3], 'm')
	if m > 0 && bytes.IndexByte(line[max(start-8, 0):start], 0x1b) >= 0 {
		return m + 1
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
	if seen&^hexDigit == 0 && f.auditValue(start, end) {
		return
	}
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

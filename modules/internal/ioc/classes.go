package ioc

import (
	"math/bits"
	"slices"
	"unsafe"
)

// Classes of bytes. A word is a run of the first five.
const (
	digit = 1 << iota
	hexLetter
	otherLetter
	dot
	joiner  // - and _
	special // may start a URL, an IPv6 address, a defanged sign, an encoded value or a wide letter
	letterV // is also otherLetter, and tells a CVE id from a timestamp
	sign    // may start an escape that is decoded before a line is scanned

	letter   = hexLetter | otherLetter
	hexDigit = digit | hexLetter
	alnum    = digit | letter
	word     = alnum | dot | joiner
)

var classes = func() (c [256]uint8) {
	for class, members := range map[uint8]string{
		digit: "0123456789", hexLetter: "abcdefABCDEF", otherLetter: "ghijklmnopqrstuvwxyzGHIJKLMNOPQRSTUVWXYZ",
		dot: ".", joiner: "-_", special: ":[({%", letterV: "vV", sign: `\&#`,
	} {
		for _, b := range []byte(members) {
			c[b] |= class
		}
	}
	for b := 0xc3; b <= 0xd4; b++ { // Latin, Greek and Cyrillic, of which look-alike names are made
		c[b] = special
	}
	return c
}()

// span counts the leading bytes that are of the given classes.
func span(b []byte, class uint8) int {
	for i, c := range b {
		if classes[c]&class == 0 {
			return i
		}
	}
	return len(b)
}

// A classMap has the class of each byte of a line, and then eight zeros.
// It is read eight classes at a time, because a branch for each byte is costly in a guest.
type classMap []uint8

// eachByte, times a byte, repeats it eight times.
const eachByte = 0x0101010101010101

// of reuses m for a line. It also returns all the classes that the line has.
func (m classMap) of(line []byte) (_ classMap, seen uint8) {
	m = slices.Grow(m[:0], len(line)+8)[:len(line)+8]
	i := 0
	for ; i+8 <= len(line); i += 8 {
		from, to := (*[8]byte)(line[i:]), (*[8]uint8)(m[i:])
		a, b, c, d := classes[from[0]], classes[from[1]], classes[from[2]], classes[from[3]]
		to[0], to[1], to[2], to[3] = a, b, c, d
		e, f, g, h := classes[from[4]], classes[from[5]], classes[from[6]], classes[from[7]]
		to[4], to[5], to[6], to[7] = e, f, g, h
		seen |= a | b | c | d | e | f | g | h
	}
	for ; i < len(line); i++ {
		m[i] = classes[line[i]]
		seen |= m[i]
	}
	*(*[8]uint8)(m[i:]) = [8]uint8{}
	return m, seen
}

// eight returns the classes from a place on, with the first in the lowest byte: WebAssembly is little-endian.
// There, package binary would make eight loads of it.
func (m classMap) eight(at int) uint64 {
	_ = m[at+7]
	return *(*uint64)(unsafe.Pointer(&m[at])) //nolint:gosec // both ends are checked
}

// leading counts how many of eight classes, from the first, are among those given.
func leading(eight, class uint64) int {
	// The sum carries into the top bit of each byte that is not zero.
	others := ^(eight&(class*eachByte) + 0x7f*eachByte) & (0x80 * eachByte)
	return bits.TrailingZeros64(others) >> 3
}

// firstBytes masks the first n of eight classes.
var firstBytes = [16]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1, 1<<64 - 1}

// union returns all the classes that are among eight.
func union(eight uint64) uint8 {
	eight |= eight >> 32
	eight |= eight >> 16
	return uint8(eight | eight>>8)
}

// span counts the bytes from a place on that are of the given classes.
func (m classMap) span(at int, class uint64) int {
	for end := at; ; end += 8 {
		if n := leading(m.eight(end), class); n < 8 {
			return end + n - at
		}
	}
}

// ellipsis returns where two dots first follow each other in the word from start to end, or else end.
func (m classMap) ellipsis(start, end int) int {
	for at := start; at < end; at += 7 {
		dots := m.eight(at) & (dot * eachByte)
		if pairs := dots & (dots >> 8); pairs != 0 {
			return min(at+bits.TrailingZeros64(pairs)>>3, end)
		}
	}
	return end
}

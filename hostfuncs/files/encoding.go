package files

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

// Nothing here chooses how a file is read but its mark and the name that a call gives.
// The rest only notices bytes that contradict that choice, and says which name to try.

const (
	utf8Name, utf16LE, utf16BE = "utf-8", "utf-16le", "utf-16be"
	commonLegacy               = "windows-1252"
)

var byteOrderMarks = []struct{ mark, encoding string }{
	{"\xef\xbb\xbf", utf8Name}, {"\xff\xfe", utf16LE}, {"\xfe\xff", utf16BE},
}

// A reading is how a call wants text read.
type reading struct {
	// encoding is a canonical name. Empty leaves it to the byte-order mark.
	encoding string
	// asciiOnly says that a wrong reading of other characters changes nothing.
	asciiOnly bool
}

func newReading(name string, asciiOnly bool) (reading, error) {
	if name == "" {
		return reading{asciiOnly: asciiOnly}, nil
	}
	named, err := htmlindex.Get(name)
	if err != nil || named == encoding.Replacement {
		return reading{}, abi.Errorf(abi.Invalid, "%q is not an encoding that can be read; use a WHATWG name, "+
			"such as utf-8, utf-16le, utf-16be, windows-1252 or shift_jis", trail.Clip(name, 40))
	}
	name, err = htmlindex.Name(named)
	return reading{name, asciiOnly}, err
}

// of returns the reading of a text that opens with head, and the size of its mark, true or false.
func (r reading) of(head []byte) (_ reading, markSize int) {
	marked := utf8Name
	for _, m := range byteOrderMarks {
		if hasMark(head, 0, m.mark) {
			marked, markSize = m.encoding, len(m.mark)
		}
	}
	if r.encoding == "" {
		r.encoding = marked
	}
	return r, markSize
}

func (r reading) isUTF16() bool { return r.encoding == utf16LE || r.encoding == utf16BE }

// contradiction returns the encoding to try if some bytes, at an offset past the mark,
// do not fit the reading. Last says that they end the text.
func (r reading) contradiction(raw []byte, offset int64, last bool) string {
	if r.isUTF16() {
		return notUTF16(raw[min(int(offset%2), len(raw)):], r.encoding, last)
	}
	if wide := findUTF16(raw, offset); wide != "" || r.asciiOnly {
		return wide
	}
	raw = wholeCharacters(raw, offset == 0, last)
	switch valid := utf8.Valid(raw); {
	case r.encoding == utf8Name && !valid:
		return commonLegacy
	case r.encoding != utf8Name && valid && utf8.RuneCount(raw) < len(raw):
		return utf8Name
	}
	return ""
}

// wholeCharacters drops the parts of UTF-8 characters that a read may have cut at either end.
func wholeCharacters(raw []byte, first, last bool) []byte {
	for i := 1; !first && i < utf8.UTFMax && len(raw) > 0 && !utf8.RuneStart(raw[0]); i++ {
		raw = raw[1:]
	}
	for i := len(raw) - 1; !last && i >= max(len(raw)-utf8.UTFMax, 0); i-- {
		if !utf8.FullRune(raw[i:]) {
			return raw[:i]
		}
	}
	return raw
}

func isASCIIText(b byte) bool { return ' ' <= b && b <= '~' || b == '\t' || b == '\r' || b == '\n' }

// findUTF16 looks for ASCII characters with a NUL after each, and returns the byte order that reads them.
func findUTF16(raw []byte, offset int64) string {
	const enough = 4
	first := bytes.IndexByte(raw, 0)
	if first < 0 {
		return ""
	}
	// runs counts the characters in a row, for NULs at even and at odd offsets.
	var runs [2]int
	for i := max(first, 1); i < len(raw); i++ {
		parity := (offset + int64(i)) % 2
		if raw[i] != 0 || !isASCIIText(raw[i-1]) {
			runs[parity] = 0
			continue
		}
		runs[parity]++
		if runs[parity] == enough || hasMark(raw, i-1, "\r\x00\n") {
			return [2]string{utf16BE, utf16LE}[parity]
		}
	}
	return ""
}

// notUTF16 looks in UTF-16 for ASCII of one byte a character, or in the other byte order. Two such
// bytes also spell many Chinese and Japanese characters, so it takes a long run, or one that ends a line.
func notUTF16(raw []byte, order string, last bool) string {
	const longRun, shortRun, swappedRun, kanaBlock = 12, 2, 4, 0x30
	lowAt, other := 0, utf16BE
	if order == utf16BE {
		lowAt, other = 1, utf16LE
	}
	narrow, swapped := 0, 0
	for i := 0; i+1 < len(raw); i += 2 {
		low, high := raw[i+lowAt], raw[i+1-lowAt]
		switch {
		case low == 0 && isASCIIText(high):
			narrow, swapped = 0, swapped+1
		case !isASCIIText(low) || !isASCIIText(high):
			narrow, swapped = 0, 0
		case high != kanaBlock:
			narrow, swapped = narrow+1, 0
		}
		if swapped == swappedRun {
			return other
		}
		if narrow == longRun || narrow >= shortRun && (hasMark(raw, i, "\r\n") || hasMark(raw, i+1, "\r\n")) {
			return utf8Name
		}
	}
	// Whole UTF-16 has an even size, and its last byte is seldom a line feed.
	if last && (len(raw)%2 == 1 && narrow > 0 || narrow >= shortRun && raw[len(raw)-1] == '\n') {
		return utf8Name
	}
	return ""
}

// unmarkedUTF16 returns the byte order in which a head that looks binary would be text, if there is one.
func unmarkedUTF16(head []byte) string {
	order := findUTF16(head, 0)
	unitAt := binary.LittleEndian.Uint16
	if order == utf16BE {
		unitAt = binary.BigEndian.Uint16
	}
	controls := 0
	for i := 0; order != "" && i+1 < len(head); i += 2 {
		if unit := unitAt(head[i:]); unit < '\a' || '\r' < unit && unit < ' ' && unit != 0x1b {
			controls++
		}
	}
	if controls*100 > len(head)/2 {
		return ""
	}
	return order
}

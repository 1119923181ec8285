package evtx

import (
	"bytes"
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

// Types of a record's values.
const (
	kindNull = iota
	kindString
	kindANSI
	kindInt8
	kindUint8
	kindInt16
	kindUint16
	kindInt32
	kindUint32
	kindInt64
	kindUint64
	kindFloat32
	kindFloat64
	kindBool
	kindBinary
	kindGUID
	kindSize
	kindFileTime
	kindSystemTime
	kindSID
	kindHex32
	kindHex64

	kindFragment = 0x21
	kindArray    = 0x80
)

// widths has the size of each type that has a fixed one.
var widths = [kindArray]int{
	kindInt8: 1, kindUint8: 1, kindInt16: 2, kindUint16: 2, kindInt32: 4, kindUint32: 4,
	kindInt64: 8, kindUint64: 8, kindFloat32: 4, kindFloat64: 8, kindBool: 4, kindGUID: 16,
	kindFileTime: 8, kindSystemTime: 16, kindHex32: 4, kindHex64: 8,
}

// value is a typed range of a chunk.
type value struct {
	kind       byte
	start, end int
}

// cost is what decoding the value takes from a chunk's budget.
func (v value) cost() int {
	if v.kind&kindArray != 0 {
		return stepCost + (v.end-v.start)*stepCost/2
	}
	return stepCost + v.end - v.start
}

// stamp writes a UTC time as 2006-01-02T15:04:05.0000000Z. Package time is quick only with its own RFC 3339 layout.
func stamp(t time.Time) string {
	out := t.AppendFormat(make([]byte, 0, 40), time.RFC3339)
	point := len(out) - len("Z")
	out = strconv.AppendInt(out[:point], int64(1e7+t.Nanosecond()/100), 10) // the leading 1 keeps the zeros
	out[point] = '.'
	return string(append(out, 'Z'))
}

// format writes a value as Event Viewer does. What has no known type, or the
// wrong size for its type, is shown as bytes.
func (c *chunk) format(kind byte, b []byte) string {
	if len(b) == 0 || kind == kindNull {
		return ""
	}
	if w := widths[kind]; w != 0 && w != len(b) {
		kind = kindBinary
	}
	switch kind {
	case kindString:
		return c.utf16(b)
	case kindANSI:
		return strings.ToValidUTF8(string(bytes.TrimRight(b, "\x00")), "\ufffd") // the log does not name its code page
	case kindInt8, kindInt16, kindInt32, kindInt64:
		spare := 64 - 8*len(b)
		return strconv.FormatInt(int64(unsigned(b)<<spare)>>spare, 10)
	case kindUint8, kindUint16, kindUint32, kindUint64:
		return strconv.FormatUint(unsigned(b), 10)
	case kindHex32, kindHex64, kindSize:
		return "0x" + strconv.FormatUint(unsigned(b), 16)
	case kindFloat32:
		return strconv.FormatFloat(float64(math.Float32frombits(le.Uint32(b))), 'g', -1, 32)
	case kindFloat64:
		return strconv.FormatFloat(math.Float64frombits(le.Uint64(b)), 'g', -1, 64)
	case kindBool:
		return strconv.FormatBool(unsigned(b) != 0)
	case kindGUID:
		return guid(b)
	case kindFileTime:
		return stamp(fileTime(le.Uint64(b)))
	case kindSystemTime:
		part := func(i int) int { return int(le.Uint16(b[2*i:])) } // part 2 is the weekday
		return stamp(time.Date(part(0), time.Month(part(1)), part(3), part(4), part(5), part(6), part(7)*1e6, time.UTC))
	case kindSID:
		if sidSize(b) == len(b) {
			return sid(b)
		}
	}
	return strings.ToUpper(hex.EncodeToString(b))
}

func (c *chunk) items(v value) []string {
	kind, b := v.kind&^kindArray, c.data[v.start:v.end]
	if kind == kindString || kind == kindANSI {
		return strings.Split(c.format(kind, b), "\x00")
	}
	var items []string
	for len(b) > 0 {
		n := widths[kind]
		if kind == kindSID {
			n = sidSize(b)
		}
		if n == 0 || n > len(b) {
			n = len(b)
		}
		items, b = append(items, c.format(kind, b[:n])), b[n:]
	}
	return items
}

func unsigned(b []byte) (n uint64) {
	for i := len(b) - 1; i >= 0; i-- {
		n = n<<8 | uint64(b[i])
	}
	return n
}

// utf16 allocates only its result.
func (c *chunk) utf16(b []byte) string {
	out := c.scratch[:0]
	for ; len(b) >= 2; b = b[2:] {
		if len(b) >= 8 && le.Uint64(b)&0xff80ff80ff80ff80 == 0 {
			out, b = append(out, b[0], b[2], b[4], b[6]), b[6:]
			continue
		}
		r := rune(le.Uint16(b))
		if utf16.IsSurrogate(r) && len(b) >= 4 {
			if pair := utf16.DecodeRune(r, rune(le.Uint16(b[2:]))); pair != utf8.RuneError {
				r, b = pair, b[2:]
			}
		}
		out = utf8.AppendRune(out, r)
	}
	c.scratch = out
	for len(out) > 0 && out[len(out)-1] == 0 {
		out = out[:len(out)-1]
	}
	return string(out)
}

func fileTime(ticks uint64) time.Time {
	const secondsFrom1601To1970 = 11644473600
	return time.Unix(int64(ticks/1e7)-secondsFrom1601To1970, int64(ticks%1e7)*100).UTC()
}

func guid(b []byte) string {
	const digits = "0123456789ABCDEF"
	out := append(make([]byte, 0, 38), '{')
	for _, i := range [...]int{3, 2, 1, 0, -1, 5, 4, -1, 7, 6, -1, 8, 9, -1, 10, 11, 12, 13, 14, 15} {
		if i < 0 {
			out = append(out, '-')
		} else {
			out = append(out, digits[b[i]>>4], digits[b[i]&15])
		}
	}
	return string(append(out, '}'))
}

func sidSize(b []byte) int {
	if len(b) < 8 {
		return 0
	}
	return 8 + 4*int(b[1])
}

func sid(b []byte) string {
	var authority uint64
	for _, octet := range b[2:8] {
		authority = authority<<8 | uint64(octet)
	}
	out := strconv.AppendUint(append(make([]byte, 0, 64), "S-"...), uint64(b[0]), 10)
	out = strconv.AppendUint(append(out, '-'), authority, 10)
	for b = b[8:]; len(b) > 0; b = b[4:] {
		out = strconv.AppendUint(append(out, '-'), uint64(le.Uint32(b)), 10)
	}
	return string(out)
}

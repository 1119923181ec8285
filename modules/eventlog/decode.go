package main

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"io"
	"iter"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
)

// hidden is text that a value held in some encoding. It is only ever shown.
type hidden struct{ how, text string }

// A decoder finds hidden text, up to a total for one record.
type decoder struct {
	room int
	gaps *sdk.Gaps
}

const (
	maxDecoded = 4 << 20
	maxLayers  = 6
)

func newDecoder(gaps *sdk.Gaps) *decoder { return &decoder{maxDecoded, gaps} }

// hiddenIn returns each layer of text under a value, the outermost first.
func (d *decoder) hiddenIn(value string) []hidden {
	if decoded := logs.DecodeURL(value); strings.Contains(value, "%") && decoded != value && isText([]byte(decoded)) &&
		!strings.Contains(value, "%%") {
		return append([]hidden{{"percent", decoded}}, d.layers(decoded, "", 1)...)
	}
	return d.layers(value, "", 1)
}

func (d *decoder) layers(text, outer string, depth int) (found []hidden) {
	for run := range base64Runs(text) {
		inner, isHidden := d.decode(run)
		switch {
		case !isHidden:
		case depth > maxLayers:
			d.gaps.Add("encoded text that lies under more than 6 layers was not decoded")
		default:
			inner.how = outer + inner.how
			found = append(append(found, inner), d.layers(inner.text, inner.how+", then ", depth+1)...)
		}
	}
	return found
}

// base64Runs yields the stretches of text that could be base64 of a few words or more.
func base64Runs(text string) iter.Seq[string] {
	const shortest = 12
	return func(yield func(string) bool) {
		isOther := func(r rune) bool {
			return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) &&
				!strings.ContainsRune("+/-_", r)
		}
		for run := range strings.FieldsFuncSeq(text, isOther) {
			if len(run) >= shortest && !yield(run) {
				return
			}
		}
	}
}

var fromURLAlphabet = strings.NewReplacer("-", "+", "_", "/")

func (d *decoder) decode(run string) (_ hidden, isHidden bool) {
	// A logger may have cut the run short, and one character alone makes no byte.
	if len(run)%4 == 1 {
		run = run[:len(run)-1]
	}
	data, err := base64.RawStdEncoding.DecodeString(fromURLAlphabet.Replace(run))
	if err != nil {
		return hidden{}, false
	}
	found, isHidden := asText("base64", data)
	if !isHidden {
		found, isHidden = d.unpack(data)
	}
	if isHidden && len(found.text) > d.room {
		found.text = strings.ToValidUTF8(found.text[:d.room], "")
		d.gaps.Add("only the first 4 MiB of decoded text are shown")
	}
	d.room -= len(found.text)
	return found, isHidden && found.text != ""
}

// unpack tries the ways that scripts compress themselves. A stream that was cut short gives what it has.
func (d *decoder) unpack(data []byte) (_ hidden, isHidden bool) {
	how, stream := "deflate", io.Reader(flate.NewReader(bytes.NewReader(data)))
	if unzipped, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		how, stream = "gzip", unzipped
	} else if inflated, err := zlib.NewReader(bytes.NewReader(data)); err == nil {
		how, stream = "zlib", inflated
	}
	unpacked, err := io.ReadAll(io.LimitReader(stream, int64(d.room)+1))
	// Bare deflate has no mark, so only a whole stream counts.
	if err != nil && how == "deflate" {
		return hidden{}, false
	}
	return asText("base64, "+how, unpacked)
}

// asText reads UTF-8, or the UTF-16 that PowerShell's -EncodedCommand takes. It also names a program.
func asText(how string, data []byte) (_ hidden, isText8or16 bool) {
	if isText(data) {
		return hidden{how, string(data)}, true
	}
	const dosHeader = 64
	if len(data) > dosHeader && (bytes.HasPrefix(data, []byte("MZ")) || bytes.HasPrefix(data, []byte("\x7fELF"))) {
		return hidden{how, "(not text: a program of " + sdk.Count(len(data), "byte") + ")"}, true
	}
	units, narrow := make([]uint16, len(data)/2), 0
	for i := range units {
		units[i] = uint16(data[2*i]) | uint16(data[2*i+1])<<8
		if units[i] < utf8.RuneSelf {
			narrow++
		}
	}
	text := strings.TrimPrefix(string(utf16.Decode(units)), "\ufeff")
	// Any bytes are Chinese in UTF-16, but a script is mostly ASCII.
	if narrow*2 <= len(units) || !isText([]byte(text)) {
		return hidden{}, false
	}
	return hidden{how + ", UTF-16", text}, true
}

// isText allows a longer text a few odd bytes, such as an intruder adds to spoil this test.
func isText(data []byte) bool {
	odd := 0
	for _, r := range string(data) {
		if r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) {
			odd++
		}
	}
	return len(data) > 0 && odd <= len(data)/32
}

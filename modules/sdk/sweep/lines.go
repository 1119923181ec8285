package sweep

import (
	"bytes"
	"errors"
	"io"

	"cordon/modules/sdk"
)

// MaxLine is where a longer line is parted.
const MaxLine = 1 << 20

// block is shared by every file: a guest has one thread.
var block []byte

func sharedBlock() []byte {
	if block == nil {
		block = make([]byte, MaxLine)
	}
	return block
}

// A Line is a line of text without its "\n", or a part of a very long one.
type Line struct {
	// Text is valid only during the visit.
	Text []byte
	// Number counts from 1, and Offset is where Text starts in the file's text.
	Number, Offset int64
}

// IsPlainText is Divisible for a visitor that calls Lines.
func IsPlainText(path string) bool {
	f, err := sdk.Read(sdk.ReadRequest{Path: path, Text: true})
	return err == nil && !f.Stream && !f.Binary
}

// Lines visits a file's lines from At to End. A line over MaxLine comes in parts, cut
// between words, all with its number. Text that ends early, as in a damaged gzip
// file, is visited and the fault noted.
func (s *Sweep) Lines(f *sdk.File, visit func(Line)) {
	block := sharedBlock()
	if s.midLine {
		s.skipToLine(f)
	}
	// Going back in gzip text decodes it again, so the unfinished line is kept.
	for kept, inLine := 0, false; s.At.Offset < s.End || inLine; {
		n, err := f.ReadAt(block[kept:], s.At.Offset+int64(kept))
		if sdk.CodeOf(err) == sdk.Timeout {
			s.Halt(OutOfTime)
			return
		}
		rest := block[:kept+n]
		take := func(length, ending int) {
			visit(Line{rest[:length], s.At.Lines + 1, s.At.Offset})
			s.At.Offset += int64(length + ending)
			s.At.Lines += int64(ending)
			rest, inLine = rest[length+ending:], ending == 0
		}
		for end := bytes.IndexByte(rest, '\n'); end >= 0; end = bytes.IndexByte(rest, '\n') {
			take(end, 1)
			if s.At.Offset >= s.End {
				return
			}
		}
		switch {
		case err != nil && len(rest) > 0:
			take(len(rest), 0)
		case len(rest) == len(block):
			take(betweenWords(rest), 0)
		}
		if err != nil && !errors.Is(err, io.EOF) {
			s.Fault(err)
		}
		kept = copy(block, rest)
		if err != nil || s.Stop() {
			return
		}
	}
}

// skipToLine moves At to the first line that starts there or later. If none starts before End, the range is empty.
func (s *Sweep) skipToLine(f *sdk.File) {
	for at := s.At.Offset - 1; at < s.End; {
		n, err := f.ReadAt(block[:64<<10], at)
		if end := bytes.IndexByte(block[:n], '\n'); end >= 0 {
			s.At.Offset = at + int64(end) + 1
			return
		}
		at += int64(n)
		s.At.Offset = at
		if err != nil {
			return // the read that follows meets it again
		}
	}
}

// betweenWords returns a place in the second half of text that is between words, or its end.
func betweenWords(text []byte) int {
	if cut := bytes.LastIndexAny(text, " \t\r\",<>") + 1; cut >= len(text)/2 {
		return cut
	}
	return len(text)
}

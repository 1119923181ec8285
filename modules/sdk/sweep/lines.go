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

// A Line is a line of text without its "\n", or a part of a very long one.
type Line struct {
	// Text is valid only during the visit.
	Text []byte
	// Number counts from 1, and Offset is where Text starts in the file's text.
	Number, Offset int64
}

// Lines visits a file's lines from At on. A line over MaxLine comes in parts, cut
// between words, all with its number. Text that ends early, as in a damaged gzip
// file, is visited and the fault noted.
func (s *Sweep) Lines(f *sdk.File, visit func(Line)) {
	if block == nil {
		block = make([]byte, MaxLine)
	}
	// Going back in gzip text decodes it again, so the unfinished line is kept.
	for kept := 0; ; {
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
			rest = rest[length+ending:]
		}
		for end := bytes.IndexByte(rest, '\n'); end >= 0; end = bytes.IndexByte(rest, '\n') {
			take(end, 1)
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

// betweenWords returns a place in the second half of text that is between words, or its end.
func betweenWords(text []byte) int {
	if cut := bytes.LastIndexAny(text, " \t\r\",<>") + 1; cut >= len(text)/2 {
		return cut
	}
	return len(text)
}

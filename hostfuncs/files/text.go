package files

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/statefile"
)

const (
	// sniffBytes is how much of a file decides whether it is text.
	sniffBytes = 8 << 10
	// A gzip file may unpack to the larger of these: bytes, and times its size.
	gzipFloor, gzipRatio = 256 << 20, 200
	// lookBack is how far a read may go back in decoded text without a restart.
	lookBack = 512 << 10
	// decoderBytes is the most that decoded text holds: its window, and the decoder's own.
	decoderBytes = 3 * lookBack
)

var (
	gzipMark = []byte{0x1f, 0x8b, 8}
	utf8Mark = []byte{0xef, 0xbb, 0xbf}
)

// text is a file's content as a module reads it. Plain text is read in place,
// by any number of goroutines; decoded text is a stream, for one.
type text struct {
	*File
	session *Session
	binary  bool
	// charged is the call's memory that an open handle holds.
	charged int
	// skip is the size of a UTF-8 mark in plain text.
	skip int64

	decoded []string
	stream  io.Reader
	// window is the stream's latest output, from offset start; end is why there is no more.
	window []byte
	start  int64
	end    error
}

// newText decides how to read a file from its first bytes.
func (s *Session) newText(f *File, head []byte) *text {
	t := &text{File: f, session: s}
	if bytes.HasPrefix(head, gzipMark) || isUTF16(head) {
		t.restart()
		head = make([]byte, sniffBytes)
		n, _ := t.ReadAt(head, 0) // the next read meets the error again
		head = head[:n]
	} else if bytes.HasPrefix(head, utf8Mark) {
		t.skip = int64(len(utf8Mark))
	}
	t.binary = isBinary(head[:min(len(head), sniffBytes)])
	return t
}

func isUTF16(head []byte) bool {
	return bytes.HasPrefix(head, []byte{0xff, 0xfe}) || bytes.HasPrefix(head, []byte{0xfe, 0xff})
}

// isBinary looks for NUL bytes scattered as data scatters them. A crash leaves
// one long run in a log, and a stray NUL should not hide a script from a search.
func isBinary(head []byte) bool {
	if bytes.IndexByte(head, 0) < 0 {
		return false
	}
	const longRun, fewRuns = 8, 4
	odd, runs := 0, 0
	for i := 0; i < len(head); i++ {
		if b := head[i]; b == 0 {
			n := len(head) - i - len(bytes.TrimLeft(head[i:], "\x00"))
			if i += n - 1; n < longRun {
				odd += n
			} else {
				runs++
			}
		} else if b < '\a' || '\r' < b && b < ' ' && b != 0x1b {
			odd++
		}
	}
	return runs > fewRuns || odd*100 > len(head)
}

func (t *text) restart() {
	t.decoded, t.window, t.start, t.end = nil, t.window[:0], 0, nil
	stream := bufio.NewReaderSize(io.NewSectionReader(t.File, 0, t.Size), int(min(t.Size, 64<<10)))
	if head, _ := stream.Peek(len(gzipMark)); bytes.Equal(head, gzipMark) {
		t.decoded = append(t.decoded, "gzip")
		unpacked, err := gzip.NewReader(stream)
		if err != nil {
			t.end = damaged(err)
			return
		}
		stream = bufio.NewReader(unpacked)
	}
	t.stream = stream
	if head, _ := stream.Peek(len(utf8Mark)); isUTF16(head) {
		t.decoded = append(t.decoded, "UTF-16")
		t.stream = statefile.Text(stream)
	} else if bytes.Equal(head, utf8Mark) {
		_, _ = stream.Discard(len(utf8Mark)) // they are buffered
	}
}

func damaged(err error) error {
	if errors.Is(err, errRewritten) {
		return err
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return &fault{"damaged", abi.Failed, fmt.Sprintf("is damaged (%v), and was read up to the damage", err)}
}

// fill decodes a little more.
func (t *text) fill() error {
	if err := t.session.late(); err != nil {
		return err
	}
	if len(t.window) > 2*lookBack {
		t.start += int64(len(t.window) - lookBack)
		t.window = t.window[:copy(t.window, t.window[len(t.window)-lookBack:])]
	}
	t.window = slices.Grow(t.window, 32<<10)
	n, err := t.stream.Read(t.window[len(t.window):cap(t.window)])
	t.window = t.window[:len(t.window)+n]
	switch limit := max(gzipFloor, gzipRatio*t.Size); {
	case t.start+int64(len(t.window)) > limit:
		t.end = &fault{"unpacks_too_large", abi.TooLarge, fmt.Sprintf(
			"unpacks to more than %d MiB and %d times its size, and was read up to there", gzipFloor>>20, gzipRatio)}
	case errors.Is(err, io.EOF):
		t.end = io.EOF
	case err != nil:
		t.end = damaged(err)
	}
	return nil
}

// ReadAt implements io.ReaderAt. The text ends where the file did when opened.
func (t *text) ReadAt(p []byte, offset int64) (n int, err error) {
	if t.decoded == nil {
		return t.File.ReadAt(p, t.skip+offset)
	}
	if offset < t.start {
		t.restart()
	}
	for n < len(p) && err == nil {
		if at := offset - t.start + int64(n); at < int64(len(t.window)) {
			n += copy(p[n:], t.window[at:])
		} else if err = t.end; err == nil {
			err = t.fill()
		}
	}
	return n, err
}

// length returns how much text there is, decoding all of it if need be.
func (t *text) length() (int64, error) {
	if t.decoded == nil {
		return t.Size - t.skip, nil
	}
	if _, err := t.ReadAt(make([]byte, 1), math.MaxInt64-1); t.end == nil {
		return 0, err
	}
	return t.start + int64(len(t.window)), nil
}

func (t *text) decoding() string { return strings.Join(t.decoded, ", ") }

// Close releases the file, and the memory that it was charged.
func (t *text) Close() error {
	t.session.options.Memory.Give(t.charged)
	return t.File.Close()
}

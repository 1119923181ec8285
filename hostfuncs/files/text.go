package files

import (
	"bytes"
	"errors"
	"io"
	"math"
	"strings"
	"sync/atomic"

	"golang.org/x/text/encoding/htmlindex"

	"cordon/hostfuncs/abi"
)

// sniffBytes is how much of a file decides whether it is text.
const sniffBytes = 8 << 10

// text is a file's content as a module reads it: raw, unpacked, or unpacked and decoded.
// Plain content is read in place, by any number of goroutines; a stream is for one.
type text struct {
	*File
	session *Session
	// content is the file, or what it unpacks to, and skip is the size of its byte-order mark.
	content io.ReaderAt
	skip    int64
	// reading is zero unless the content is read as text.
	reading reading
	// transcoded is the content as UTF-8, if it is in another encoding.
	transcoded *stream
	// decoded is the stream that reads come from, if any, and end is why that has no more.
	decoded *stream
	end     error
	// undone names the compression and the encoding.
	undone []string

	binary, archive bool
	// crOnly says that a carriage return alone ends each line.
	crOnly bool
	// tryEncoding is set once some bytes have contradicted the reading.
	tryEncoding atomic.Pointer[string]
}

func (s *Session) newRaw(f *File) *text {
	return &text{File: f, session: s, content: f, decoded: f.memberStream}
}

// newUnpacked undoes a file's compression, if its first bytes show any. It returns the first bytes of the outcome.
func (s *Session) newUnpacked(f *File, head []byte) (*text, []byte) {
	t := s.newRaw(f)
	if unpacked, format := s.unpack(f, head); unpacked != nil {
		t.content, t.decoded, t.undone = unpacked, unpacked, []string{format}
		head = headOf(unpacked, sniffBytes)
	}
	t.archive = isZip(head) || isTar(head)
	return t, head
}

// openingFault returns why not even the first byte can be read, if that is so.
func (t *text) openingFault() error {
	if _, err := t.ReadAt(make([]byte, 1), 0); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func headOf(content io.ReaderAt, size int64) []byte {
	head := make([]byte, min(size, sniffBytes))
	n, _ := content.ReadAt(head, 0) // the next read meets the error again
	return head[:n]
}

// seal leaves an archive with no content: read whole, it would give up the files in it that are withheld.
func (t *text) seal() {
	sealed := &stream{session: t.session, end: errArchive}
	t.content, t.decoded, t.binary = sealed, sealed, true
}

// newText decides how to read a file from its first bytes. If the text is read in place
// and has no mark, it leaves head as ReadAt would give it.
func (s *Session) newText(f *File, head []byte, asked reading) *text {
	t, head := s.newUnpacked(f, head)
	if t.archive {
		t.seal()
		return t
	}
	reading, markSize := asked.of(head)
	t.reading, t.skip, head = reading, int64(markSize), head[markSize:]
	sniffed := head[:min(len(head), sniffBytes)]
	unmarked := ""
	if !reading.isUTF16() {
		unmarked = unmarkedUTF16(sniffed)
	}
	if reading.encoding != utf8Name {
		t.transcode()
		sniffed = headOf(t.transcoded, sniffBytes)
	}
	// A named encoding reads its share of a file that is partly UTF-16.
	t.binary = isBinary(sniffed) && (asked.encoding == "" || unmarked == "")
	if t.binary {
		t.tryEncoding.Store(&unmarked)
		return t
	}
	t.examine(head, 0, t.undone == nil && t.skip+int64(len(head)) == t.Size)
	allButLast := sniffed[:max(len(sniffed)-1, 0)]
	t.crOnly = bytes.IndexByte(allButLast, '\n') < 0 && bytes.Contains(bytes.TrimRight(allButLast, "\r"), []byte{'\r'})
	t.endLines(head)
	return t
}

func (t *text) transcode() {
	named, _ := htmlindex.Get(t.reading.encoding) // the name is canonical
	t.transcoded = t.session.newStream(t.File, math.MaxInt64, func(int) (io.Reader, error) {
		return named.NewDecoder().Reader(t.session.fromStart(readerAtFunc(t.readContent), math.MaxInt64)), nil
	})
	t.decoded = t.transcoded
	if t.reading.isUTF16() {
		t.undone = append(t.undone, "UTF-16")
	} else {
		t.undone = append(t.undone, t.reading.encoding)
	}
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

// ReadAt implements io.ReaderAt. The text ends where the file did when opened.
func (t *text) ReadAt(p []byte, offset int64) (n int, err error) {
	if t.transcoded != nil {
		n, err = t.transcoded.ReadAt(p, offset)
	} else {
		n, err = t.readContent(p, offset)
	}
	if t.decoded != nil {
		t.end = t.decoded.end
	}
	t.endLines(p[:n])
	return n, err
}

func (t *text) readContent(p []byte, offset int64) (int, error) {
	n, err := t.content.ReadAt(p, t.skip+offset)
	t.examine(p[:n], offset, errors.Is(err, io.EOF))
	return n, err
}

// examine notes bytes that contradict the reading. UTF-16 outranks the rest, because it hides whole lines.
func (t *text) examine(raw []byte, offset int64, last bool) {
	if t.reading.encoding == "" || t.binary {
		return
	}
	if found := t.reading.contradiction(raw, offset, last); found != "" {
		t.advise(found)
	}
}

func (t *text) advise(encoding string) {
	if encoding == utf16LE || encoding == utf16BE {
		t.tryEncoding.Store(&encoding)
	} else {
		t.tryEncoding.CompareAndSwap(nil, &encoding)
	}
}

// endLines gives the lines of a CR-only text the ending that every reader knows. No offset changes.
func (t *text) endLines(p []byte) {
	for i := 0; t.crOnly && i < len(p); i++ {
		if p[i] == '\r' {
			p[i] = '\n'
		}
	}
}

// misread names the file, with the encoding to try, if what was read so far contradicts its reading.
func (t *text) misread() []abi.Misread {
	if encoding := t.tryEncoding.Load(); encoding != nil && *encoding != "" {
		return []abi.Misread{{Path: t.Path, Try: *encoding}}
	}
	return nil
}

// skipped returns the coverage of a binary file.
func (t *text) skipped() abi.Coverage {
	c := abi.Coverage{Binary: 1, FirstBinary: t.Path, Misread: t.misread()}
	if t.archive {
		c.Archives = []string{t.Path}
	}
	return c
}

// length returns how much text there is, decoding all of it if need be.
func (t *text) length() (int64, error) {
	switch {
	case t.transcoded != nil:
		return t.transcoded.length()
	case t.decoded != nil:
		length, err := t.decoded.length()
		return length - t.skip, err
	}
	return t.Size - t.skip, nil
}

func (t *text) decoding() string { return strings.Join(t.undone, ", ") }

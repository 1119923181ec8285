package files

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

	"cordon/hostfuncs/abi"
)

const (
	// A file may unpack to the larger of these: bytes, and times its size.
	unpackFloor, unpackRatio = 256 << 20, 200
	// lookBack is how far a read may go back in a stream without a restart.
	lookBack = 512 << 10
	// decoderBytes is what a stream holds besides its dictionary: its window, and the decoder's buffers.
	decoderBytes = 3 * lookBack
	// A decoder gets the first dictionary, and then twice as much for as long as it asks for more.
	firstDictionary, maxDictionary = 4 << 20, 1 << 30
)

func unpackLimit(packedSize int64) int64 { return max(unpackFloor, unpackRatio*packedSize) }

// A decoder reads packed bytes with a dictionary of at most some size.
type decoder func(packed io.Reader, dictionary int) (io.Reader, error)

// compressions are told apart by a mark near their start.
var compressions = []struct {
	name       string
	at         int
	mark       string
	dictionary int
	decode     decoder
}{
	{"gzip", 0, "\x1f\x8b\x08", 0, func(r io.Reader, _ int) (io.Reader, error) { return gzip.NewReader(r) }},
	{"zstd", 0, "\x28\xb5\x2f\xfd", firstDictionary, decodeZstd},
	{"zstd", 1, "\x2a\x4d\x18", firstDictionary, decodeZstd}, // pzstd starts with a skippable frame
	{"xz", 0, "\xfd7zXZ\x00", firstDictionary, decodeXZ},
	{"bzip2", 4, "1AY&SY", firstDictionary, func(r io.Reader, _ int) (io.Reader, error) {
		return bzip2.NewReader(r), nil
	}},
}

func decodeZstd(r io.Reader, dictionary int) (io.Reader, error) {
	// Without concurrency it starts no goroutine, and needs no closing.
	return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(dictionary)))
}

func decodeXZ(r io.Reader, dictionary int) (io.Reader, error) {
	return xz.ReaderConfig{DictCap: dictionary}.NewReader(r)
}

func wantsLargerDictionary(err error) bool {
	_, forXZ := errors.AsType[*lzma.ErrDictSize](err)
	return forXZ || errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded)
}

func hasMark(head []byte, at int, mark string) bool {
	return len(head) >= at && bytes.HasPrefix(head[at:], []byte(mark))
}

// unpack returns the stream that f unpacks to and its format's name, or nil if head shows no compression.
func (s *Session) unpack(f *File, head []byte) (*stream, string) {
	for _, c := range compressions {
		if hasMark(head, c.at, c.mark) {
			unpacked := s.newStream(f, unpackLimit(f.Size), func(dictionary int) (io.Reader, error) {
				return c.decode(s.fromStart(f, f.Size), dictionary)
			})
			unpacked.dictionary = c.dictionary
			return unpacked, c.name
		}
	}
	return nil, ""
}

// fromStart reads content of about some size in order. It fails at the deadline, which
// stops a decoder that goes through its input without any output.
func (s *Session) fromStart(content io.ReaderAt, size int64) io.Reader {
	timed := readerAtFunc(func(p []byte, offset int64) (int, error) {
		if err := s.late(); err != nil {
			return 0, err
		}
		return content.ReadAt(p, offset)
	})
	return bufio.NewReaderSize(io.NewSectionReader(timed, 0, math.MaxInt64), int(min(size, 32<<10)))
}

type readerAtFunc func(p []byte, offset int64) (int, error)

func (f readerAtFunc) ReadAt(p []byte, offset int64) (int, error) { return f(p, offset) }

// A stream lets one goroutine read, at any offset, bytes that can only be produced in
// order. All unpacking goes through it, and so has its bounds on size, memory and time.
type stream struct {
	session *Session
	open    func(dictionary int) (io.Reader, error)
	limit   int64
	// dictionary is what the decoder may allocate, and charged is the call's memory that the stream holds.
	dictionary, charged int

	reader io.Reader
	// pooled is the first window, and all that most members of an archive need.
	pooled *[bufferBytes]byte
	// window is the latest output, from offset start; end is why there is no more.
	window []byte
	start  int64
	end    error
}

// newStream returns a stream that lasts until its owner is closed.
func (s *Session) newStream(owner *File, limit int64, open func(dictionary int) (io.Reader, error)) *stream {
	added := &stream{session: s, open: open, limit: limit}
	owner.streams = append(owner.streams, added)
	return added
}

// ReadAt implements io.ReaderAt.
func (s *stream) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < s.start {
		s.reset()
	}
	for n < len(p) && err == nil {
		if at := offset - s.start + int64(n); at < int64(len(s.window)) {
			n += copy(p[n:], s.window[at:])
		} else if err = s.end; err == nil {
			err = s.fill()
		}
	}
	return n, err
}

// fill decodes a little more. It fails only at the deadline: any other fault ends the stream
// for good, so that what could not be judged by its first bytes cannot be read later.
func (s *stream) fill() error {
	if err := s.session.late(); err != nil {
		return err
	}
	switch err := s.decode(); {
	case s.start+int64(len(s.window)) > s.limit:
		s.end = errUnpacksTooLarge
	case err == nil, errors.Is(err, io.EOF):
		s.end = err
	case wantsLargerDictionary(err):
		s.reset()
		s.dictionary *= 2
	case classify(err).code == abi.Timeout:
		s.reset()
		return err
	default:
		s.end = damaged(err)
	}
	return nil
}

func (s *stream) decode() error {
	if s.reader == nil {
		if err := s.charge(); err != nil {
			return err
		}
		reader, err := s.open(s.dictionary)
		if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		} else if err != nil {
			return err
		}
		s.reader, s.pooled = reader, buffers.Get().(*[bufferBytes]byte)
		s.window = s.pooled[:0]
	}
	if len(s.window) > 2*lookBack {
		s.start += int64(len(s.window) - lookBack)
		s.window = s.window[:copy(s.window, s.window[len(s.window)-lookBack:])]
	}
	const stepBytes = 64 << 10
	s.window = slices.Grow(s.window, stepBytes)
	n, err := s.reader.Read(s.window[len(s.window):][:stepBytes])
	s.window = s.window[:len(s.window)+n]
	return err
}

// dictionaryBytes counts what the decoders of all calls hold.
var dictionaryBytes atomic.Int64

// charge takes the stream's memory. Files that are read side by side may each want a
// large dictionary, so it waits a while if the end of others could make room.
func (s *stream) charge() error {
	const patience, pause = 3 * time.Second, 5 * time.Millisecond
	memory, wanted := s.session.options.Memory, decoderBytes+s.dictionary
	for waited := time.Duration(0); s.dictionary <= maxDictionary; waited += pause {
		room := dictionaryBytes.Load() + int64(memory.Left())
		if memory.Take(wanted) == nil {
			s.charged = wanted
			dictionaryBytes.Add(int64(s.dictionary))
			return nil
		}
		if waited > patience || int64(wanted) > room {
			break
		}
		if err := s.session.late(); err != nil {
			return err
		}
		time.Sleep(pause)
	}
	return errNoMemory
}

// reset drops the decoder and its memory. The next read starts again.
func (s *stream) reset() {
	if closer, ok := s.reader.(io.Closer); ok {
		_ = closer.Close() // it only returns buffers to a pool
	}
	if s.pooled != nil {
		buffers.Put(s.pooled)
	}
	s.session.options.Memory.Give(s.charged)
	dictionaryBytes.Add(-int64(max(s.charged-decoderBytes, 0)))
	s.reader, s.pooled, s.window, s.charged = nil, nil, nil, 0
	s.start, s.end = 0, nil
}

// length decodes the whole stream.
func (s *stream) length() (int64, error) {
	if _, err := s.ReadAt(make([]byte, 1), math.MaxInt64-1); s.end == nil {
		return 0, err
	}
	return s.start + int64(len(s.window)), nil
}

// damaged names a decoder's error, unless it only passes on a fault of what it reads.
func damaged(err error) error {
	if known, ok := errors.AsType[*fault](err); ok {
		return known
	}
	return &fault{"damaged", abi.Failed, fmt.Sprintf("is damaged (%v), and was read up to the damage", err)}
}

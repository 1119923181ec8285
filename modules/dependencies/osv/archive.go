package osv

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/flate"
)

// Package archive/zip holds a zip's whole directory in memory, which OSV's largest downloads would fill.
// This file streams it. Offsets within records are those of PKWARE's APPNOTE.TXT, section 4.3.

const (
	// MaxAdvisory is the most that one advisory may hold. The largest real ones list versions for a few megabytes.
	MaxAdvisory = 16 << 20
	// OSV's downloads unpack to less than ten times their size.
	maxRatio = 100

	localMark, localBytes     = "PK\x03\x04", 30
	entryMark, entryBytes     = "PK\x01\x02", 46
	endMark, endBytes         = "PK\x05\x06", 22
	end64Mark, end64Bytes     = "PK\x06\x06", 56
	locatorMark, locatorBytes = "PK\x06\x07", 20
)

var le = binary.LittleEndian

// An Entry is a file in a zip.
type Entry struct {
	Name                 string
	Offset, Packed, Size int64
	Method               uint16
	Checksum             uint32
	// Date is in MS-DOS form.
	Date uint16
}

// Saved returns the entry's date as YYYY-MM-DD.
func (e *Entry) Saved() string {
	year, month, day := int(e.Date>>9)+1980, time.Month(e.Date>>5&15), int(e.Date&31)
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

// isAdvisoryName reports whether a file of this name may hold one advisory.
func isAdvisoryName(name string) bool {
	return slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(path.Ext(name)))
}

// ListArchive visits the advisories in a zip, such as OSV's all.zip. It visits none in a zip bomb,
// or if the directory is damaged.
func ListArchive(file io.ReaderAt, size int64, visit func(Entry)) error {
	// Unpack holds each entry to its declared size, so these sizes bound all the work.
	packed, unpacked, isBomb := size, size*maxRatio+1<<20, false
	err := readDirectory(file, size, func(e Entry) {
		packed -= e.Packed
		unpacked -= e.Size
		isBomb = isBomb || packed < 0 || unpacked < 0
	})
	if err == nil && isBomb {
		return fmt.Errorf("refused: its entries overlap, or unpack to over %d times its size (a zip bomb)", maxRatio)
	}
	if err == nil {
		err = readDirectory(file, size, visit)
	}
	if err != nil {
		return fmt.Errorf("not a readable zip file (%w): download it again", err)
	}
	return nil
}

// A directory is what the records at the end of a zip say of its list of entries.
type directory struct{ entries, offset, size, end int64 }

func findDirectory(file io.ReaderAt, size int64) (directory, error) {
	const longestComment = math.MaxUint16
	tail := make([]byte, min(size, end64Bytes+locatorBytes+endBytes+longestComment))
	start := size - int64(len(tail))
	if n, err := file.ReadAt(tail, start); n < len(tail) {
		return directory{}, err
	}
	at := bytes.LastIndex(tail, []byte(endMark))
	if at < 0 || len(tail)-at < endBytes {
		return directory{}, zip.ErrFormat
	}
	if at64 := at - locatorBytes - end64Bytes; at64 >= 0 && hasMark(tail[at-locatorBytes:], locatorMark) {
		end := tail[at64:]
		if !hasMark(end, end64Mark) {
			return directory{}, zip.ErrFormat
		}
		return directory{
			entries: int64At(end[32:]), size: int64At(end[40:]), offset: int64At(end[48:]), end: start + int64(at64),
		}, nil
	}
	end := tail[at:]
	return directory{
		entries: int64(le.Uint16(end[10:])), size: int64(le.Uint32(end[12:])), offset: int64(le.Uint32(end[16:])),
		end: start + int64(at),
	}, nil
}

func hasMark(record []byte, mark string) bool { return string(record[:len(mark)]) == mark }

// int64At reads a size or an offset. It clamps it far above any real one, so that sums cannot overflow.
func int64At(field []byte) int64 { return int64(min(le.Uint64(field), 1<<60)) }

func readDirectory(file io.ReaderAt, size int64, visit func(Entry)) error {
	d, err := findDirectory(file, size)
	if err != nil {
		return err
	}
	// Offsets do not count anything that was put before the zip.
	prefix := d.end - d.size - d.offset
	if prefix < 0 {
		return zip.ErrFormat
	}
	records := bufio.NewReaderSize(io.NewSectionReader(file, d.end-d.size, d.size), 256<<10)
	var entries int64
	for left := d.size; left > 0; entries++ {
		entry, length, err := readEntry(records)
		if err != nil {
			return err
		}
		left -= int64(length)
		entry.Offset += prefix
		if isAdvisoryName(entry.Name) {
			visit(entry)
		}
	}
	// Some writers let a count of 16 bits wrap around.
	if uint16(entries) != uint16(d.entries) {
		return zip.ErrFormat
	}
	return nil
}

// readEntry takes one record of the directory, and returns its length too.
func readEntry(records *bufio.Reader) (Entry, int, error) {
	record, err := records.Peek(entryBytes)
	if err != nil {
		return Entry{}, 0, err
	}
	if !hasMark(record, entryMark) {
		return Entry{}, 0, zip.ErrFormat
	}
	nameEnd := entryBytes + int(le.Uint16(record[28:]))
	extraEnd := nameEnd + int(le.Uint16(record[30:]))
	if record, err = records.Peek(extraEnd + int(le.Uint16(record[32:]))); err != nil {
		return Entry{}, 0, err
	}
	entry := Entry{
		Name: string(record[entryBytes:nameEnd]), Method: le.Uint16(record[10:]), Date: le.Uint16(record[14:]),
		Checksum: le.Uint32(record[16:]), Packed: int64(le.Uint32(record[20:])), Size: int64(le.Uint32(record[24:])),
		Offset: int64(le.Uint32(record[42:])),
	}
	wide := zip64Field(record[nameEnd:extraEnd])
	for _, number := range []*int64{&entry.Size, &entry.Packed, &entry.Offset} {
		if *number == math.MaxUint32 && len(wide) >= 8 {
			*number, wide = int64At(wide), wide[8:]
		}
	}
	length, err := records.Discard(len(record))
	return entry, length, err
}

// zip64Field finds, among an entry's extra fields, the one with the numbers that outgrew 32 bits.
func zip64Field(extra []byte) []byte {
	const zip64ID = 1
	for len(extra) >= 4 {
		end := min(4+int(le.Uint16(extra[2:])), len(extra))
		if le.Uint16(extra) == zip64ID {
			return extra[4:end]
		}
		extra = extra[end:]
	}
	return nil
}

// An Unpacker reads the entries of one zip, and spares each the cost of new tables and buffers.
type Unpacker struct {
	file     window
	packed   *bufio.Reader
	inflater io.Reader
	text     []byte
}

// NewUnpacker returns an Unpacker, which is quickest when given entries in their order.
func NewUnpacker(file io.ReaderAt) *Unpacker {
	packed := bufio.NewReader(nil)
	return &Unpacker{file: window{file: file}, packed: packed, inflater: flate.NewReader(packed)}
}

// Unpack returns an entry's text, which is valid until the next call. It checks the size and the checksum.
func (u *Unpacker) Unpack(e *Entry) ([]byte, error) {
	if e.Size > MaxAdvisory {
		return nil, fmt.Errorf("refused: larger than %d MiB", MaxAdvisory>>20)
	}
	content, err := u.open(e)
	if err != nil {
		return nil, err
	}
	// Asking for a byte more shows an entry that is longer than it says.
	u.text = slices.Grow(u.text[:0], int(e.Size)+1)[:e.Size+1]
	n, err := io.ReadFull(content, u.text)
	switch {
	case err == nil:
		return nil, zip.ErrFormat
	case int64(n) < e.Size, !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF):
		return nil, err
	case crc32.ChecksumIEEE(u.text[:n]) != e.Checksum:
		return nil, zip.ErrChecksum
	}
	return u.text[:n], nil
}

func (u *Unpacker) open(e *Entry) (io.Reader, error) {
	header := make([]byte, localBytes)
	if n, err := u.file.ReadAt(header, e.Offset); n < len(header) {
		return nil, err
	}
	if !hasMark(header, localMark) {
		return nil, zip.ErrFormat
	}
	start := e.Offset + localBytes + int64(le.Uint16(header[26:])) + int64(le.Uint16(header[28:]))
	u.packed.Reset(io.NewSectionReader(&u.file, start, e.Packed))
	switch e.Method {
	case zip.Store:
		return u.packed, nil
	case zip.Deflate:
		return u.inflater, u.inflater.(flate.Resetter).Reset(u.packed, nil)
	}
	return nil, zip.ErrAlgorithm
}

// window turns many small reads into a few large ones, since each is a host call.
type window struct {
	file  io.ReaderAt
	start int64
	data  []byte
}

func (w *window) ReadAt(p []byte, offset int64) (int, error) {
	const size = 256 << 10
	if len(p) > size || offset < 0 {
		return w.file.ReadAt(p, offset)
	}
	if offset < w.start || offset+int64(len(p)) > w.start+int64(len(w.data)) {
		w.data = slices.Grow(w.data[:0], size)[:size]
		n, err := w.file.ReadAt(w.data, offset)
		if w.start, w.data = offset, w.data[:n]; n < len(p) {
			return copy(p, w.data), err
		}
	}
	return copy(p, w.data[offset-w.start:]), nil
}

package library

import (
	"errors"
	"io"
)

// A File is the one being scanned. It keeps a few blocks, and the tables that rules have asked for.
type File struct {
	Path string
	Size int64
	// Head is the start of the file, or all of it.
	Head   []byte
	Reader io.ReaderAt
	Scan   Scan
	// Err is the first failure to read. No value means anything once it is set.
	Err error
	// Doubt is set by a function that could not work out its value, to the cause. The caller clears it.
	Doubt string
	// Loads counts the reads that no block could serve.
	Loads int

	blocks   [8]block
	chunk    []byte
	measures map[measure]Value
	counted  histogram
	pe       peTables
	elf      elfTables
}

// Scan is what functions need from the scan that calls them.
type Scan interface {
	// Spend charges work to the rule being evaluated, and reports whether it may go on.
	Spend(steps int64) bool
	// Matches reports whether a regular expression matches somewhere in a text.
	Matches(regexp Value, text string) bool
	// TimeIsShort reports that the scan must end.
	TimeIsShort() bool
}

type block struct {
	offset int64
	data   []byte
}

// ErrOutOfTime is the Err of a File that was read when time was short.
var ErrOutOfTime = errors.New("time ran out")

var errShrunk = errors.New("it became shorter while it was read")

// Fill reads all of p from an offset, or sets Err.
func (f *File) Fill(p []byte, offset int64) bool {
	if f.Err == nil && f.Scan.TimeIsShort() {
		f.Err = ErrOutOfTime
	}
	if f.Err != nil {
		return false
	}
	n, err := f.Reader.ReadAt(p, offset)
	switch {
	case n == len(p):
	case err == nil, errors.Is(err, io.EOF):
		f.Err = errShrunk
	default:
		f.Err = err
	}
	return f.Err == nil
}

// Bytes returns n bytes from an offset, or as many as the file has there. They must not be changed.
func (f *File) Bytes(offset int64, n int) []byte {
	if offset < 0 || offset >= f.Size {
		return nil
	}
	end := min(offset+int64(n), f.Size)
	if end <= int64(len(f.Head)) {
		return f.Head[offset:end]
	}
	for _, b := range f.blocks {
		if offset >= b.offset && end <= b.offset+int64(len(b.data)) {
			return b.data[offset-b.offset : end-b.offset]
		}
	}
	const page, ahead = 4 << 10, 16 << 10
	start := offset &^ (page - 1)
	data := make([]byte, min(end+ahead, f.Size)-start)
	if !f.Fill(data, start) {
		return nil
	}
	f.blocks[f.Loads%len(f.blocks)] = block{start, data}
	f.Loads++
	return data[offset-start : end-start]
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, offset int64) (n int, err error) {
	switch {
	case offset < 0 || offset >= f.Size:
	case len(p) <= 64<<10:
		n = copy(p, f.Bytes(offset, len(p)))
	case f.Fill(p[:min(int64(len(p)), f.Size-offset)], offset):
		n = int(min(int64(len(p)), f.Size-offset))
	}
	switch {
	case f.Err != nil:
		return 0, f.Err
	case n < len(p):
		return n, io.EOF
	}
	return n, nil
}

// each passes a range of the file to visit, in chunks, and charges a step for each byte. It reports whether it
// reached the end.
func (f *File) each(offset, length int64, visit func([]byte)) bool {
	const chunkSize = 256 << 10
	for end := offset + length; offset < end; offset += chunkSize {
		n := int(min(end-offset, chunkSize))
		var data []byte
		if n < chunkSize || end <= int64(len(f.Head)) {
			data = f.Bytes(offset, n)
		} else {
			if f.chunk == nil {
				f.chunk = make([]byte, chunkSize)
			}
			data = f.chunk
			f.Fill(data, offset)
		}
		if f.Err != nil || !f.Scan.Spend(int64(n)) {
			return false
		}
		visit(data)
	}
	return true
}

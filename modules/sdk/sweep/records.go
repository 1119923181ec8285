package sweep

import (
	"errors"
	"io"
	"slices"

	"cordon/modules/sdk"
)

// MaxRecord is the longest record that Records takes.
const MaxRecord = 16 << 20

// A Cutter finds the first record in some text. It returns how many bytes belong to no record, and the length
// of the record after them, or 0 if that needs more text. At the end of the file, it must take or skip all.
type Cutter func(text []byte, atEnd bool) (skip, length int)

// Records is Lines for records that are not lines. At is always the end of a record. Visit takes one that
// starts before End, and keeps At.Lines as it sees fit. The text is valid only during the visit.
func (s *Sweep) Records(f *sdk.File, cut Cutter, visit func(text []byte, offset int64)) {
	buffer, offset := sharedBlock()[:0], s.At.Offset
	for {
		n, err := f.ReadAt(buffer[len(buffer):cap(buffer)], offset+int64(len(buffer)))
		if sdk.CodeOf(err) == sdk.Timeout {
			s.Halt(OutOfTime)
			return
		}
		rest, from := buffer[:len(buffer)+n], s.At.Offset
		for len(rest) > 0 {
			skip, length := cut(rest, err != nil)
			rest, offset = rest[skip:], offset+int64(skip)
			if offset >= s.End {
				return
			}
			if length == 0 {
				break
			}
			visit(rest[:length], offset)
			rest, offset = rest[length:], offset+int64(length)
			s.At.Offset = offset
		}
		if err != nil && !errors.Is(err, io.EOF) {
			s.Fault(err)
		}
		if err != nil || s.At.Offset > from && s.Stop() {
			return
		}
		if len(rest) >= MaxRecord {
			s.Fault(errors.New("a record is over 16 MiB or is never closed, and the file was read up to it"))
			return
		}
		buffer = buffer[:copy(buffer[:cap(buffer)], rest)]
		buffer = slices.Grow(buffer, len(buffer))
	}
}

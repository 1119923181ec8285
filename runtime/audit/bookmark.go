package audit

import (
	"bufio"
	"errors"
	"io"
)

// A bookmark lets a writer find a record again. Since each sum covers the one
// before, finding it shows that nothing up to it was cut off and written anew.
type bookmark struct {
	link
	// end is where the record's text ends in its file.
	end int64
}

// holds reports whether the record is in this file, in its place. Every file
// holds the start of the chain.
func (p part) holds(mark bookmark) bool {
	if mark.seq == 0 {
		return true
	}
	var sum hexSum
	_, err := p.ReadAt(sum[:], mark.end-int64(hexLen+len(lineEnd)))
	return err == nil && sum == mark.sum
}

// rotatedAway reports whether a record is in a rotated file of the log, or is
// older than all that the log has, as it is once that file has been archived.
func rotatedAway(path string, mark bookmark) (away bool, err error) {
	err = eachPart(path, true, func(file part) (more bool, err error) {
		first, err := file.firstSeq()
		if first == 0 {
			return true, err
		}
		more = first > mark.seq
		away = more || file.holds(mark)
		return more, nil
	})
	return away, err
}

// firstSeq returns the number of the file's first record, or 0 if it has none.
func (p part) firstSeq() (uint64, error) {
	lines := bufio.NewReaderSize(io.NewSectionReader(p, 0, p.info.Size()), maxLine)
	for {
		line, err := lines.ReadSlice('\n')
		if first, _, whole := parseLink(line); whole {
			return first.seq, nil
		}
		if errors.Is(err, io.EOF) {
			return 0, nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return 0, err
		}
	}
}

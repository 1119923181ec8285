package audit

import (
	"bytes"
	"io/fs"
	"os"
	"slices"
)

// Lines visits the lines whose position is above after and at most through,
// newest first, until visit returns false. It leaves out blank lines, and one that
// has no newline yet.
//
// A line's position is the number of bytes from the start of the oldest file to
// the line's end. Unlike a record's number or time, it does not depend on what the
// line claims. Appending and rotation keep positions; archiving a file does not.
func Lines(path string, after, through int64, visit func(position int64, line []byte) bool) error {
	var files []fs.FileInfo
	var starts []int64
	var size int64
	err := eachPart(path, false, func(file part) (bool, error) {
		files, starts = append(files, file.info), append(starts, size)
		size += file.info.Size()
		return size < through, nil
	})
	if err != nil {
		return err
	}
	return eachPart(path, true, func(file part) (bool, error) {
		i := slices.IndexFunc(files, func(info fs.FileInfo) bool { return os.SameFile(info, file.info) })
		if i < 0 {
			return true, nil
		}
		next := min(starts[i]+files[i].Size(), through)
		return file.backwardsFrom(next-starts[i], func(line []byte) bool {
			position := next
			next -= int64(len(line))
			if position <= after {
				return false
			}
			return !bytes.HasSuffix(line, []byte("\n")) || textLen(line) == 0 || visit(position, line)
		})
	})
}

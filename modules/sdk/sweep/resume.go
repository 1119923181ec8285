package sweep

import (
	"hash/fnv"
	"strconv"
	"strings"

	"cordon/modules/sdk"
)

// Position is a place in a sweep.
type Position struct {
	// Path is the file that has been reached.
	Path   string
	Offset int64 // in bytes; past the end if the file is done
	Lines  int64 // how many come before Offset
}

// resume writes the position as OFFSET:LINES:SIZE:MARK:PATH, with the numbers in base 36.
func (p Position) resume() string {
	opened, _ := sdk.Read(sdk.ReadRequest{Path: p.Path}) // a file that cannot be read has no size, and no mark
	var text []byte
	for _, n := range []int64{p.Offset, p.Lines, opened.Size, mark(p.Path, opened.Size)} {
		text = append(strconv.AppendInt(text, n, 36), ':')
	}
	return string(text) + p.Path
}

func parseResume(text string) (Position, error) {
	var numbers [4]int64
	for i := range numbers {
		digits, rest, _ := strings.Cut(text, ":")
		n, err := strconv.ParseUint(digits, 36, 63)
		if err != nil || rest == "" {
			return Position{}, sdk.Errorf(sdk.Invalid,
				"resume must be copied from a partial result; leave it out to start at the beginning")
		}
		numbers[i], text = int64(n), rest
	}
	p, size, was := Position{text, numbers[0], numbers[1]}, numbers[2], numbers[3]
	if mark(p.Path, size) != was {
		return p, sdk.Errorf(sdk.Failed, "%s has changed since the last part: it was rotated, truncated or removed, "+
			"so resume cannot go on in it. Leave resume out to start again", p.Path)
	}
	return p, nil
}

// mark sums the start and the end of a file's first size bytes. A log that only grows keeps its mark.
func mark(path string, size int64) int64 {
	const endBytes = 1 << 10
	length, sum := min(size, endBytes), fnv.New32a()
	for _, offset := range []int64{0, size - length} {
		end, _ := sdk.Read(sdk.ReadRequest{Path: path, Offset: offset,
			Length: int(length)}) // what is gone sums otherwise
		sum.Write(end.Body)
	}
	return int64(sum.Sum32())
}

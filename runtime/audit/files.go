package audit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

const (
	lockSuffix    = ".lock"
	foreignSuffix = ".foreign-"
)

// part is one open file of a log.
type part struct {
	*os.File
	info fs.FileInfo
}

// openPart opens through os.Root because on Windows that, unlike os.OpenFile,
// lets another process rotate the file while this one holds it.
func openPart(path string, flag int) (part, error) {
	folder, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return part{}, err
	}
	defer folder.Close()
	file, err := folder.OpenFile(filepath.Base(path), flag|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return part{}, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("not a regular file")
	}
	if err != nil {
		file.Close()
		return part{}, err
	}
	return part{file, info}, nil
}

// besides lists what follows the log's own name in the names of its
// neighbours, such as ".000001" and ".lock".
func besides(path string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Dir(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var suffixes []string
	for _, entry := range entries {
		if suffix, ok := strings.CutPrefix(entry.Name(), filepath.Base(path)); ok {
			suffixes = append(suffixes, suffix)
		}
	}
	return suffixes, err
}

func rotatedSuffix(number int) string { return fmt.Sprintf(".%06d", number) }

// rotated lists the numbers of the rotated files, oldest first.
func rotated(path string) ([]int, error) {
	suffixes, err := besides(path)
	var numbers []int
	for _, suffix := range suffixes {
		// Dates that other programs append are longer than any number of ours.
		number, _ := strconv.Atoi(strings.TrimPrefix(suffix, "."))
		if number > 0 && number < 1e7 && suffix == rotatedSuffix(number) {
			numbers = append(numbers, number)
		}
	}
	slices.SortFunc(numbers, cmp.Compare)
	return numbers, err
}

// snapshot opens the live file, if there is one, and lists the rotated files that come before it.
// Equal listings before and after show that no rotation came between. Comparing the files would not:
// under Wine, an open file has no volume while it is being rotated.
func snapshot(path string) (live part, numbers []int, err error) {
	for {
		if numbers, err = rotated(path); err != nil {
			return part{}, nil, err
		}
		if live, err = openPart(path, os.O_RDONLY); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return part{}, nil, err
		}
		after, err := rotated(path)
		if err == nil && slices.Equal(numbers, after) {
			return live, numbers, nil
		}
		live.Close()
		if err != nil {
			return part{}, nil, err
		}
	}
}

// eachPart visits the files of a log as they stood at one moment, until visit
// returns false.
func eachPart(path string, newestFirst bool, visit func(part) (bool, error)) error {
	live, numbers, err := snapshot(path)
	if err != nil {
		return err
	}
	var paths []string
	for _, number := range numbers {
		paths = append(paths, path+rotatedSuffix(number))
	}
	if live.File != nil {
		defer live.Close()
		paths = append(paths, path)
	}
	if newestFirst {
		slices.Reverse(paths)
	}
	for _, name := range paths {
		file := live
		if name != path {
			if file, err = openPart(name, os.O_RDONLY); err != nil {
				return err
			}
		}
		more, err := visit(file)
		file.Close()
		if err != nil || !more {
			return err
		}
	}
	return nil
}

func (p part) isAt(path string) bool {
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, p.info)
}

// backwards visits a file's lines from the last to the first, each with its
// newline, until visit returns false. A line too long to be a record comes in
// pieces.
func (p part) backwards(visit func(line []byte) bool) (more bool, err error) {
	return p.backwardsFrom(p.info.Size(), visit)
}

// backwardsFrom is backwards for the first size bytes of the file.
func (p part) backwardsFrom(size int64, visit func(line []byte) bool) (more bool, err error) {
	// The window starts small, since most readers want only the last few lines.
	window := make([]byte, 4<<10)
	var lines [][]byte
	for end := size; end > 0; {
		start := max(0, end-int64(len(window)))
		chunk := window[:end-start]
		if _, err := p.ReadAt(chunk, start); err != nil {
			return false, err
		}
		lines = slices.AppendSeq(lines[:0], bytes.Lines(chunk))
		whole := lines
		if start > 0 && (len(lines) > 1 || len(window) < maxLine) {
			start += int64(len(lines[0]))
			whole = lines[1:]
		}
		for _, line := range slices.Backward(whole) {
			if !visit(line) {
				return false, nil
			}
		}
		if end = start; len(window) < maxLine {
			window = make([]byte, 4*len(window))
		}
	}
	return true, nil
}

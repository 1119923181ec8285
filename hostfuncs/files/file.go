package files

import (
	"errors"
	"hash/crc32"
	"io"
)

// File is a regular file that passed every check, open for reading. It ends
// where it did when it was opened, whatever is appended later.
type File struct {
	// Path is the path as results give it.
	Path           string
	Size, Modified int64

	// real is set for a file that was opened by its path.
	real   []string
	handle fileHandle
	id     identity
	dir    *dir
	name   string
	// ends is the checksum that watch took.
	ends    uint32
	watched bool

	// member is set, in place of the handle, for a file in an archive. It may be memberStream.
	member       io.ReaderAt
	memberStream *stream
	// streams are all that decode the file.
	streams []*stream
}

// ReadAt implements io.ReaderAt. A file that has become shorter than Size gives
// an error, and not an early end.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	if f.member != nil {
		return f.member.ReadAt(p, offset)
	}
	inside := p[:max(min(int64(len(p)), f.Size-offset), 0)]
	n, err := f.handle.ReadAt(inside, offset)
	switch {
	case errors.Is(err, io.EOF) && n < len(inside):
		return n, errRewritten
	case err == nil && n < len(p):
		return n, io.EOF
	}
	return n, err
}

// Close releases the file.
func (f *File) Close() error {
	f.resetStreams()
	f.dir.release()
	if f.member != nil {
		return nil
	}
	return f.handle.Close()
}

func (f *File) resetStreams() {
	for _, s := range f.streams {
		s.reset()
	}
}

// checksumOfEnds sums the start and the end of the file's first size bytes. That
// tells a log that has grown from one that was emptied and has filled again.
func (f *File) checksumOfEnds(size int64) uint32 {
	const endBytes = 1 << 10
	ends := make([]byte, 2*min(size, endBytes))
	head, tail := ends[:len(ends)/2], ends[len(ends)/2:]
	// What cannot be read stays zero, and so differs.
	_, _ = f.handle.ReadAt(head, 0)
	_, _ = f.handle.ReadAt(tail, size-int64(len(tail)))
	return crc32.ChecksumIEEE(ends)
}

// watch prepares for verify. Call it before reading, for a file that takes more than one read.
func (f *File) watch() {
	if !f.watched {
		f.ends, f.watched = f.checksumOfEnds(f.Size), true
	}
}

// verify fails unless the file is still at its path, and still opens with the
// bytes that it had. It also reports whether it was written without growing.
func (f *File) verify() (overwritten bool, err error) {
	if f.member != nil {
		return f.dir.archive.file.verify()
	}
	now, err := f.dir.stat(f.name)
	switch {
	case err != nil, !now.id.same(f.id), now.size < f.Size:
		return false, errRewritten
	case now.modified == f.Modified:
		return false, nil
	case f.checksumOfEnds(f.Size) != f.ends:
		return false, errRewritten
	}
	return now.size == f.Size, nil
}

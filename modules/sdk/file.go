package sdk

import (
	"cmp"
	"errors"
	"io"
	"time"

	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/internal/link"
	"cordon/modules/sdk/internal/walk"
)

// MaxReadBytes is the most that one Read returns.
const MaxReadBytes = abi.MaxReadBytes

// Hash returns the digests of a whole file: sha256, md5, sha1, sha512 or all.
// It needs files.hash.
func Hash(path, algorithm string) (Digests, error) {
	return link.Call[Digests](link.FilesHash, abi.HashRequest{Path: path, Algorithm: algorithm})
}

// UseEncoding sets the encoding, by its WHATWG name, in which the rest of the call reads and scans
// text under the roots. It outranks a byte-order mark. An empty name sets none. Call it before
// NewJob or a sweep, so that parts call it too. It needs files.read.
func UseEncoding(name string) error {
	if name == "" {
		walk.Encoding = ""
		return nil
	}
	_, err := link.Call[abi.ReadResponse](link.FilesRead, abi.ReadRequest{Encoding: name})
	if err == nil {
		walk.Encoding = name
	}
	return err
}

// Read makes one request for part of a file. It needs files.read.
func Read(request ReadRequest) (ReadResponse, error) {
	if request.Text {
		request.Encoding = cmp.Or(request.Encoding, walk.Encoding)
	}
	r, err := link.Call[abi.ReadResponse](link.FilesRead, request)
	noteGaps(request, &r)
	return r, err
}

// noteGaps keeps what a read shows to be unchecked, for the call's Result. No tool has to remember to.
func noteGaps(request abi.ReadRequest, r *abi.ReadResponse) {
	if request.Set != "" {
		return
	}
	if r.Archive && request.Text {
		current.unread.Add(Coverage{Archives: []string{r.Path}})
	}
	current.unread.Add(Coverage{Misread: r.Misread})
}

// File is an open file. Each read is a host call, so read in large pieces or
// through bufio.
type File struct {
	// Path is the file's path as results should show it.
	Path string
	// Size is the size on disk. Text that was decoded has another length.
	Size int64
	// Modified is when it was last written.
	Modified time.Time
	// Binary reports that a file opened as text does not look like text.
	Binary bool
	// Decoded reports that its content is a stream, in which going backwards is slow.
	Decoded bool

	read   link.Func
	set    string
	handle int
	offset int64
}

// Open opens a file's raw bytes. It needs files.read.
func Open(path string) (*File, error) { return open(link.FilesRead, abi.ReadRequest{Path: path}) }

// OpenUnpacked opens the bytes that a gzip, zstd, xz or bzip2 file unpacks to, and
// any other file's own bytes. It needs files.read.
func OpenUnpacked(path string) (*File, error) {
	return open(link.FilesRead, abi.ReadRequest{Path: path, Unpack: true})
}

// OpenText is OpenUnpacked for text, which it gives as UTF-8: see UseEncoding. If the bytes
// read contradict the encoding, the Result says so. An archive is Binary, and has no text. It needs files.read.
func OpenText(path string) (*File, error) {
	return open(link.FilesRead, abi.ReadRequest{Path: path, Text: true, Encoding: walk.Encoding})
}

// ReadText returns a file's whole text, or a "too large" error past limit.
func ReadText(path string, limit int) ([]byte, error) {
	f, err := OpenText(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.ReadAll(limit)
}

// scratch is shared by every File: a guest has one thread.
var scratch []byte

func open(f link.Func, request abi.ReadRequest) (*File, error) {
	request.Keep = true
	r, err := link.Call[abi.ReadResponse](f, request)
	if err != nil {
		return nil, err
	}
	noteGaps(request, &r)
	return &File{
		Path: r.Path, Size: r.Size, Modified: time.Unix(0, r.Modified).UTC(), Binary: r.Binary,
		Decoded: r.Stream,
		read:    f, set: request.Set, handle: r.Handle,
	}, nil
}

// ReadAt implements io.ReaderAt. Going backwards in a stream decodes
// it again from the start.
func (f *File) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		request := abi.ReadRequest{Set: f.set, Handle: f.handle, Offset: offset + int64(n), Length: min(len(p)-n, 1<<20)}
		r, err := link.CallInto[abi.ReadResponse](f.read, request, &scratch)
		if err != nil {
			return n, err
		}
		noteGaps(request, &r)
		if n += copy(p[n:], r.Body); r.EOF && n < len(p) {
			if r.Cut != "" {
				return n, abi.Errorf(abi.Failed, "%s: %s", f.Path, r.Cut)
			}
			return n, io.EOF
		}
	}
	return n, nil
}

// Read implements io.Reader.
func (f *File) Read(p []byte) (int, error) {
	n, err := f.ReadAt(p, f.offset)
	f.offset += int64(n)
	return n, err
}

// ReadAll returns the rest of the file, or a "too large" error past limit.
func (f *File) ReadAll(limit int) ([]byte, error) {
	data := make([]byte, min(f.Size, int64(limit))+1)
	for n := 0; ; data = append(data, make([]byte, min(len(data), limit+1-n))...) {
		more, err := f.Read(data[n:])
		switch n += more; {
		case n > limit:
			return nil, abi.Errorf(abi.TooLarge, "%s is larger than %d bytes, the most that this tool reads", f.Path, limit)
		case errors.Is(err, io.EOF):
			return data[:n], nil
		case err != nil:
			return nil, err
		}
	}
}

// Close releases the file. A call may hold 64 files and walks open at once.
func (f *File) Close() error {
	_, err := link.Call[abi.Empty](link.HandleClose, abi.CloseRequest{Handle: f.handle})
	return err
}

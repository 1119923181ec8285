package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"cordon/hostfuncs/abi"
)

// bufferBytes keeps a buffer within a core's own cache.
const bufferBytes = 256 << 10

var buffers = sync.Pool{New: func() any { return new([bufferBytes]byte) }}

// Read reads part of a file.
func (s *Session) Read(r abi.ReadRequest) (response abi.ReadResponse, err error) {
	if r.Length < 0 || r.Length > abi.MaxReadBytes || r.Line < 0 || r.Offset > 1<<60 || r.Offset < -1<<60 {
		return response, abi.Errorf(abi.Invalid, "a read takes 0 to %d bytes, from a line or offset that a file can have", abi.MaxReadBytes)
	}
	t, ok := s.options.Handles.open[r.Handle].(*text)
	switch {
	case r.Encoding != "" && !r.Text:
		_, err = newReading(r.Encoding, false)
		return response, err
	case r.Handle == 0:
		if t, err = s.openText(r); err != nil {
			return response, err
		}
		if !r.Keep {
			defer t.Close()
			break
		}
		if r.Handle, err = s.options.Handles.add(t); err != nil {
			return response, err
		}
		defer func() {
			if err != nil {
				_ = s.options.Handles.Release(r.Handle) // the guest never learns of it
			}
		}()
	case !ok || t.session != s:
		return response, errHandle(r.Handle)
	}
	response = abi.ReadResponse{Handle: r.Handle, Path: t.Path, Size: t.Size, Modified: t.Modified, Decoded: t.decoding(), Binary: t.binary}
	response.Stream, response.Archive = t.decoded != nil, t.archive
	if response.Offset, err = t.seek(r); err != nil {
		return response, s.refuse(t.Path, err, fmt.Sprintf("; it got to byte offset %d", response.Offset))
	}
	if t.decoded == nil {
		r.Length = int(max(min(int64(r.Length), t.Size-response.Offset), 0))
	}
	// One byte more tells whether this is the end.
	body := make([]byte, r.Length+1)
	n, err := t.ReadAt(body, response.Offset)
	response.Body, response.EOF = body[:min(n, r.Length)], n <= r.Length
	response.Misread = t.misread()
	if _, changed := t.verify(); changed != nil {
		return abi.ReadResponse{}, s.refuse(t.Path, changed, "")
	}
	switch {
	case !response.EOF || errors.Is(err, io.EOF):
	case errors.Is(err, t.end) && !errors.Is(err, errNoMemory):
		response.Cut = cause(err)
	default:
		return response, s.refuse(t.Path, err, "")
	}
	return response, nil
}

func (s *Session) openText(r abi.ReadRequest) (*text, error) {
	asked, err := newReading(r.Encoding, false)
	if err != nil {
		return nil, err
	}
	f, err := s.Open(r.Path)
	switch {
	case err != nil:
		return nil, err
	case r.Text:
		return s.newText(f, headOf(f, f.Size), asked), nil
	case r.Unpack:
		t, _ := s.newUnpacked(f, headOf(f, f.Size))
		if t.archive && t.undone != nil {
			t.seal()
		}
		return t, nil
	}
	return s.newRaw(f), nil
}

// seek returns the offset that a request starts at, or how far it got.
func (t *text) seek(r abi.ReadRequest) (offset int64, err error) {
	if r.Line == 0 && r.Offset < 0 {
		length, err := t.length()
		return max(length+r.Offset, 0), err
	}
	if r.Line == 0 {
		return r.Offset, nil
	}
	buffer := buffers.Get().(*[bufferBytes]byte)
	defer buffers.Put(buffer)
	for skip := r.Line - 1; skip > 0; {
		if err := t.session.late(); err != nil {
			return offset, err
		}
		n, err := t.ReadAt(buffer[:], offset)
		rest := buffer[:n]
		if lines := int64(bytes.Count(rest, []byte{'\n'})); lines < skip {
			skip, rest = skip-lines, nil
		}
		for ; len(rest) > 0 && skip > 0; skip-- {
			rest = rest[bytes.IndexByte(rest, '\n')+1:]
		}
		if offset += int64(n - len(rest)); err != nil {
			if errors.Is(err, io.EOF) || errors.Is(err, t.end) {
				break
			}
			return offset, err
		}
	}
	return offset, nil
}

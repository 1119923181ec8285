package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/budget"
)

const (
	// maxOpenArchives is how many a call keeps, so that reading members by path does not index each again.
	maxOpenArchives = 32
	// scratchMiB is the disk that a call may use for compressed archives.
	scratchMiB = 8 << 10
)

// Archives holds the archives that a call and its parts have open. It is safe for concurrent use.
type Archives struct {
	session *Session
	// scratch is the folder in which compressed archives are unpacked, and disk counts their bytes.
	scratch string
	disk    *budget.Memory

	mu sync.Mutex
	// recent ends with the one that was used last.
	recent []*archive
	closed bool
}

// NewArchives starts a call's table. Of the options, it uses the deadline and the memory.
func NewArchives(ctx context.Context, options Options, scratch string) *Archives {
	return &Archives{session: &Session{ctx: ctx, options: options}, scratch: scratch, disk: budget.New(scratchMiB)}
}

// An archive is an indexed zip or tar file. It is closed when its last user releases it.
type archive struct {
	*Archives
	file *File
	// content is the file, or else unpacked: a copy without the compression, which can be read in any order.
	content  io.ReaderAt
	unpacked *os.File
	top      *member
	// copies counts the members whose names were taken.
	copies int
	// damage is why members may be missing.
	damage error

	indexOnce func() error
	extra     atomic.Int32
	// memoryUsed and diskUsed are what it has taken of the call's.
	memoryUsed, diskUsed atomic.Int64
}

// open takes over f, and returns its archive for the caller to release.
func (t *Archives) open(f *File) (*archive, error) {
	a := t.find(f)
	if a.file != f {
		_ = f.Close()
	}
	if err := a.indexOnce(); err != nil {
		a.release()
		return nil, err
	}
	return a, nil
}

// find returns the table's archive for a file, or a new one.
func (t *Archives) find(f *File) *archive {
	t.mu.Lock()
	defer t.mu.Unlock()
	var a *archive
	i := slices.IndexFunc(t.recent, func(a *archive) bool {
		return a.file.id.same(f.id) && a.file.Size == f.Size && a.file.Modified == f.Modified
	})
	if i >= 0 {
		a = t.recent[i]
		t.recent = slices.Delete(t.recent, i, i+1)
	} else {
		a = &archive{Archives: t, file: f, content: f, top: &member{meta: meta{kind: abi.Folder}}}
		a.indexOnce = sync.OnceValue(a.index)
		t.makeRoom()
	}
	if !t.closed {
		t.recent = append(t.recent, a)
		a.extra.Add(1)
	}
	return a
}

// makeRoom drops the oldest archives, until the rest hold less memory and disk than is left.
func (t *Archives) makeRoom() {
	var memory, disk int64
	for i, a := range slices.Backward(t.recent) {
		memory += a.memoryUsed.Load()
		disk += a.diskUsed.Load()
		crowded := memory > int64(t.session.options.Memory.Left()) || disk > int64(t.disk.Left())
		if crowded || len(t.recent)-i >= maxOpenArchives {
			t.drop(i + 1)
			return
		}
	}
}

func (t *Archives) drop(oldest int) {
	for _, a := range t.recent[:oldest] {
		a.release()
	}
	t.recent = slices.Delete(t.recent, 0, oldest)
}

// Close lets go of every archive.
func (t *Archives) Close() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closed = true
	t.drop(len(t.recent))
	return nil
}

func (a *archive) release() {
	if a.extra.Add(-1) >= 0 {
		return
	}
	_ = a.file.Close()
	if a.unpacked != nil {
		_ = a.unpacked.Close()
		_ = os.Remove(a.unpacked.Name()) // Windows could not remove it while it was open
	}
	a.disk.Give(int(a.diskUsed.Load()))
	a.session.options.Memory.Give(int(a.memoryUsed.Load()))
}

// charge takes memory for the index.
func (a *archive) charge(bytes int) error {
	if a.session.options.Memory.Take(bytes) != nil {
		return errTooManyMembers
	}
	a.memoryUsed.Add(int64(bytes))
	return nil
}

// index lists the members. Damage that leaves some of them is noted, and is no error.
func (a *archive) index() (err error) {
	a.file.watch()
	t, head := a.session.newUnpacked(a.file, headOf(a.file, a.file.Size))
	defer a.file.resetStreams()
	if !t.archive {
		return cmp.Or[error](t.openingFault(), errNotFolder)
	}
	size := a.file.Size
	if t.decoded != nil {
		size, a.damage = a.unpackToScratch(t.decoded)
	}
	if isTar(head) {
		err = a.indexTar(size)
	} else {
		err = a.indexZip(size)
	}
	switch err = cmp.Or(a.damage, err); {
	case err == nil:
		return nil
	case errors.Is(err, errTooManyMembers), classify(err).code == abi.Timeout:
		a.top = nil
		a.session.options.Memory.Give(int(a.memoryUsed.Swap(0)))
		return err
	case a.top.children == nil && a.damage == nil:
		return &fault{"damaged", abi.Failed, fmt.Sprintf("is a damaged archive (%v), and none of it was read", err)}
	}
	a.damage = damaged(err)
	return nil
}

// unpackToScratch copies a stream to a file that has no name, where the system allows that, and returns its size.
func (a *archive) unpackToScratch(from *stream) (size int64, err error) {
	_ = os.MkdirAll(a.scratch, 0o700) // if this fails, so does the next call
	if a.unpacked, err = os.CreateTemp(a.scratch, "archive-"); err != nil {
		return 0, errNoScratch
	}
	_ = os.Remove(a.unpacked.Name())
	a.content = a.unpacked
	buffer := buffers.Get().(*[bufferBytes]byte)
	defer buffers.Put(buffer)
	for err == nil {
		var n int
		n, err = from.ReadAt(buffer[:], size)
		if a.disk.Take(n) != nil {
			return size, errNoScratch
		}
		a.diskUsed.Add(int64(n))
		if _, failure := a.unpacked.Write(buffer[:n]); failure != nil {
			return size, errNoScratch
		}
		size += int64(n)
	}
	if errors.Is(err, io.EOF) {
		return size, nil
	}
	return size, err
}

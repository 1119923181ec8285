//go:build unix

package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"cordon/hostfuncs/abi"
)

var systemFolders = []string{"/proc", "/sys", "/dev"}

const (
	linkModes = fs.ModeSymlink
	// O_NONBLOCK keeps a FIFO that was swapped in from blocking the open.
	openFlags = unix.O_RDONLY | unix.O_NOFOLLOW | unix.O_NONBLOCK | unix.O_NOCTTY | unix.O_CLOEXEC
)

type identity struct{ device, inode uint64 }

func (a identity) same(b identity) bool { return a == b && a != identity{} }

func identify(path string) (identity, error) {
	var st unix.Stat_t
	err := retry(func() error { return unix.Stat(path, &st) })
	return metaOf(&st).id, err
}

// RealPath returns an absolute path without its links.
func RealPath(path string) (string, error) { return filepath.EvalSymlinks(path) }

func listedMeta(fs.DirEntry) *meta { return nil }

func metaOf(st *unix.Stat_t) meta {
	//nolint:unconvert // Dev is signed on macOS.
	m := meta{kind: abi.Special, size: st.Size, modified: st.Mtim.Nano(), id: identity{uint64(st.Dev), st.Ino}}
	m.onlineOnly = isDataless(st)
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		m.kind = abi.File
	case unix.S_IFDIR:
		m.kind = abi.Folder
	case unix.S_IFLNK:
		m.kind = abi.Link
	}
	return m
}

func retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// Bare descriptors spare each file of a scan the system calls of os.File.
type (
	dirHandle  int
	fileHandle int
)

func openAt(parent int, name string, flags int) (fd int, m meta, err error) {
	err = retry(func() (err error) {
		fd, err = unix.Openat(parent, name, flags, 0)
		return err
	})
	if errors.Is(err, unix.ELOOP) || errors.Is(err, unix.ENOTDIR) {
		err = errChanged
	}
	if err != nil {
		return 0, m, err
	}
	var st unix.Stat_t
	if err = unix.Fstat(fd, &st); err != nil {
		_ = unix.Close(fd)
	}
	return fd, metaOf(&st), err
}

func openPath(path string) (*dir, error) {
	d, err := dirHandle(unix.AT_FDCWD).openDir(path)
	if errors.Is(err, errChanged) {
		err = errRootNotFolder
		if m, _ := dirHandle(unix.AT_FDCWD).stat(path); m.kind == abi.Link {
			err = errMoved
		}
	}
	// Landlock refuses the open, but has no say in access(2).
	if errors.Is(err, unix.EACCES) && unix.Access(path, unix.R_OK|unix.X_OK) == nil {
		err = errBehindWall
	}
	return d, err
}

func (d dirHandle) openDir(name string) (*dir, error) {
	// O_DIRECTORY refuses a FIFO before it can block.
	fd, m, err := openAt(int(d), name, openFlags&^unix.O_NONBLOCK|unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	return &dir{dirHandle: dirHandle(fd), id: m.id, modified: m.modified}, nil
}

func (d dirHandle) openFile(name string) (fileHandle, meta, error) {
	fd, m, err := openAt(int(d), name, openFlags)
	return fileHandle(fd), m, err
}

func (d dirHandle) stat(name string) (meta, error) {
	var st unix.Stat_t
	err := retry(func() error { return unix.Fstatat(int(d), name, &st, unix.AT_SYMLINK_NOFOLLOW) })
	return metaOf(&st), err
}

func (d dirHandle) readlink(name string) (string, error) {
	target := make([]byte, unix.PathMax)
	n, err := unix.Readlinkat(int(d), name, target)
	if err != nil {
		return "", errChanged
	}
	return string(target[:n]), nil
}

// listing may be called once, as it shares the folder's position. Opening the folder
// again would have Landlock check its whole path again.
func (d dirHandle) listing() (*os.File, error) {
	fd, err := unix.FcntlInt(uintptr(d), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "."), nil
}

func (d dirHandle) close() { _ = unix.Close(int(d)) }

// ReadAt implements io.ReaderAt.
func (f fileHandle) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		more, err := unix.Pread(int(f), p[n:], offset+int64(n))
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return n, err
		case more == 0:
			return n, io.EOF
		default:
			n += more
		}
	}
	return n, nil
}

// Close releases the file.
func (f fileHandle) Close() error { return unix.Close(int(f)) }

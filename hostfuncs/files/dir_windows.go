package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"

	"cordon/hostfuncs/abi"
)

var systemFolders []string

var errBadName = &fault{"bad_name", abi.Denied,
	"names a device, a stream or a short alias; use the name that list_files shows"}

// Go reports a junction as irregular. It does the same for a cloud placeholder,
// which stat tells apart.
const linkModes = fs.ModeSymlink | fs.ModeIrregular

type identity struct{ info fs.FileInfo }

func (a identity) same(b identity) bool {
	return a.info != nil && b.info != nil && os.SameFile(a.info, b.info)
}

func identify(path string) (identity, error) {
	info, err := os.Stat(path)
	return identity{info}, err
}

// RealPath returns an absolute path without its links. It asks Windows, because
// filepath.EvalSymlinks fails on a junction or a mounted volume in mid-path.
func RealPath(path string) (string, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|windows.O_FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return "", err
	}
	defer f.Close()
	name := make([]uint16, windows.MAX_LONG_PATH)
	if _, err := windows.GetFinalPathNameByHandle(windows.Handle(f.Fd()), &name[0], uint32(len(name)), 0); err != nil {
		// Some mounted disk images have a letter that Windows cannot find again.
		return filepath.EvalSymlinks(path)
	}
	real := windows.UTF16ToString(name)
	if share, isShare := strings.CutPrefix(real, `\\?\UNC\`); isShare {
		return `\\` + share, nil
	}
	return strings.TrimPrefix(real, `\\?\`), nil
}

// recallAttributes mark a file that is downloaded when it is opened or read.
var recallAttributes uint32 = windows.FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS |
	windows.FILE_ATTRIBUTE_RECALL_ON_OPEN | windows.FILE_ATTRIBUTE_OFFLINE

func metaOf(info fs.FileInfo) meta {
	attributes := info.Sys().(*syscall.Win32FileAttributeData).FileAttributes
	return meta{
		kind: kindOf(info.Mode() &^ fs.ModeIrregular), size: info.Size(), modified: info.ModTime().UnixNano(),
		id: identity{info}, onlineOnly: attributes&recallAttributes != 0,
	}
}

// listedMeta describes a plain file without opening it, which stat cannot do: a
// file that another program has locked still gets its row.
func listedMeta(entry fs.DirEntry) *meta {
	info, err := entry.Info()
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return &meta{kind: abi.File, size: info.Size(), modified: info.ModTime().UnixNano()}
}

type (
	dirHandle  struct{ root *os.Root }
	fileHandle struct{ *os.File }
)

func openPath(path string) (*dir, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return nil, errRootNotFolder
	}
	return newDir(os.OpenRoot(path))
}

func newDir(root *os.Root, err error) (*dir, error) {
	if err != nil {
		return nil, err
	}
	info, err := root.Stat(".")
	if err != nil {
		_ = root.Close()
		return nil, err
	}
	return &dir{dirHandle: dirHandle{root}, id: identity{info}, modified: info.ModTime().UnixNano()}, nil
}

// stat refuses every name that Windows would read as another: NUL, a::$DATA,
// ".env." and ENV~1 would each slip past the checks on names.
func (d dirHandle) stat(name string) (meta, error) {
	if !filepath.IsLocal(name) || strings.ContainsAny(name, `:*?"<>|`) || strings.TrimRight(name, ". ") != name {
		return meta{}, errBadName
	}
	info, err := d.root.Lstat(name)
	if err != nil {
		return meta{}, err
	}
	if base, _, _ := strings.Cut(name, "."); len(base) <= 8 && len(name) <= 12 && strings.Contains(base, "~") {
		children, err := (&dir{dirHandle: d}).children(nil)
		if err != nil || !slices.ContainsFunc(children, func(c child) bool { return sameName(c.name, name) }) {
			return meta{}, errBadName
		}
	}
	m := metaOf(info)
	if info.Mode()&fs.ModeIrregular != 0 {
		if _, err := d.root.Readlink(name); err == nil {
			m.kind = abi.Link
		}
	}
	return m, nil
}

// os.Root follows links that stay inside it, so what was opened must prove to
// be the entry that was looked at.
func (d dirHandle) openDir(name string) (*dir, error) {
	m, err := d.stat(name)
	if err != nil {
		return nil, err
	}
	if m.kind != abi.Folder {
		return nil, errChanged
	}
	opened, err := newDir(d.root.OpenRoot(name))
	if err == nil && !opened.id.same(m.id) {
		opened.release()
		return nil, errChanged
	}
	return opened, err
}

func (d dirHandle) openFile(name string) (fileHandle, meta, error) {
	m, err := d.stat(name)
	if err != nil {
		return fileHandle{}, m, err
	}
	if m.kind != abi.File {
		return fileHandle{}, m, errChanged
	}
	if m.onlineOnly {
		return fileHandle{}, m, errOnlineOnly
	}
	f, err := d.root.Open(name)
	if err != nil {
		return fileHandle{}, m, err
	}
	info, err := f.Stat()
	if err != nil || !m.id.same(identity{info}) {
		_ = f.Close()
		return fileHandle{}, m, errChanged
	}
	return fileHandle{f}, metaOf(info), nil
}

func (d dirHandle) readlink(name string) (string, error) { return d.root.Readlink(name) }

func (d dirHandle) listing() (*os.File, error) { return d.root.Open(".") }

func (d dirHandle) close() { _ = d.root.Close() }

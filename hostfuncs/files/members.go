package files

import (
	"archive/tar"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/klauspost/compress/zip"

	"cordon/hostfuncs/abi"
)

func isZip(head []byte) bool { return hasMark(head, 0, "PK\x03\x04") || hasMark(head, 0, "PK\x05\x06") }

func isTar(head []byte) bool {
	const magicAt = 257
	return hasMark(head, magicAt, "ustar\x00") || hasMark(head, magicAt, "ustar  \x00")
}

// A member is a file, link or folder in an archive. Its name is only ever a key in its folder's map.
type member struct {
	meta
	children map[string]*member
	// A file's bytes come from open, if that is set, and otherwise lie at offset in the archive's content.
	open   func() (io.Reader, error)
	offset int64
	// refusal is why the file cannot be read.
	refusal error
}

// memberBytes is about what a member takes, with its place in a map, but for its name.
const memberBytes = 256

// indexZip reads a zip archive's directory.
func (a *archive) indexZip(size int64) error {
	// The library builds its whole list in one call, so it is charged as it reads: thrice each byte is about right.
	indexing := true
	metered := readerAtFunc(func(p []byte, offset int64) (int, error) {
		if indexing {
			if err := a.charge(3 * len(p)); err != nil {
				return 0, err
			}
		}
		return a.content.ReadAt(p, offset)
	})
	directory, err := zip.NewReader(metered, size)
	indexing = false
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return err
	}
	packedRoom, unpackedRoom := uint64(size), uint64(unpackLimit(a.file.Size))
	for _, f := range directory.File {
		// Members that overlap can use the same bytes any number of times.
		if f.CompressedSize64 > packedRoom {
			return errors.New("its members overlap")
		}
		packedRoom -= f.CompressedSize64
		m := &member{meta: meta{kind: kindOf(f.Mode()), modified: f.Modified.UnixNano()}}
		m.size = int64(min(f.UncompressedSize64, 1<<60))
		m.open = func() (io.Reader, error) { return f.Open() }
		switch {
		case f.Flags&1 != 0:
			m.refusal = errEncrypted
		case f.Method != zip.Store && f.Method != zip.Deflate:
			m.refusal = errMethod
		case f.UncompressedSize64 > unpackedRoom:
			m.refusal = errMemberTooLarge
		default:
			unpackedRoom -= f.UncompressedSize64
		}
		name := strings.ReplaceAll(f.Name, `\`, "/")
		if strings.HasSuffix(name, "/") && m.size == 0 {
			m.kind = abi.Folder
		} else if m.size > 0 && m.kind != abi.Link {
			m.kind = abi.File // no attribute may hide content
		}
		if err := a.add(name, m); err != nil {
			return err
		}
	}
	return nil
}

// indexTar reads a tar archive's headers. After an error, the members before it are in place.
func (a *archive) indexTar(size int64) error {
	content := io.NewSectionReader(a.content, 0, size)
	headers := tar.NewReader(content)
	for {
		h, err := headers.Next()
		offset, _ := content.Seek(0, io.SeekCurrent) // it cannot fail
		switch {
		case errors.Is(err, io.EOF):
			return a.checkEnd(offset, size)
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return err
		case h.Typeflag == tar.TypeXGlobalHeader:
			continue
		}
		m := &member{meta: meta{kind: abi.File, size: h.Size, modified: h.ModTime.UnixNano()}, offset: offset}
		switch mode := (&tar.Header{Typeflag: h.Typeflag}).FileInfo().Mode(); {
		case h.Typeflag == tar.TypeLink:
			m.kind = abi.Link
		case mode&fs.ModeType != 0:
			m.kind = kindOf(mode)
		case h.Typeflag == tar.TypeGNUSparse || h.PAXRecords["GNU.sparse.major"]+h.PAXRecords["GNU.sparse.map"] != "":
			m.refusal = errMethod
		case h.Size > size-offset:
			m.open = func() (io.Reader, error) {
				return io.MultiReader(io.NewSectionReader(a.content, offset, size-offset), cutShort{}), nil
			}
		}
		if err := a.add(h.Name, m); err != nil {
			return err
		}
	}
}

// cutShort follows what there is of a truncated member.
type cutShort struct{}

func (cutShort) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }

// checkEnd fails unless a tar archive that stopped at offset had its closing blocks, and only padding after them.
func (a *archive) checkEnd(offset, size int64) error {
	const blockBytes, mostPadding = 512, 1 << 20
	from := max(offset-blockBytes, 0)
	rest := make([]byte, min(size-from, mostPadding))
	if _, err := a.content.ReadAt(rest, from); err != nil {
		return err
	}
	if strings.Trim(string(rest), "\x00") != "" {
		return errors.New("it is cut short, or more follows its end")
	}
	return nil
}

// add puts a member under the archive's top, whatever its name says. A name that is taken does not hide
// it: a second a.log becomes a.log.2.copy/a.log, which globs and withholding judge as they do the first.
func (a *archive) add(name string, m *member) error {
	if len(name) > maxPathBytes {
		return fmt.Errorf("a name in it is longer than %d bytes", maxPathBytes)
	}
	if err := a.session.late(); err != nil {
		return err
	}
	folders, base := path.Split(path.Clean("/" + strings.ReplaceAll(name, "\x00", "_")))
	if m.kind == abi.Folder {
		_, err := a.folder(a.top, folders+base)
		return err
	}
	base = cmp.Or(base, "unnamed")
	parent, err := a.folder(a.top, folders)
	for err == nil && parent.children[base] != nil {
		a.copies++
		parent, err = a.folder(parent, fmt.Sprintf("%s.%d.copy", base, a.copies+1))
	}
	if err != nil {
		return err
	}
	return a.link(parent, base, m)
}

// folder returns the folder at a path under another, and makes those that the archive only implies.
func (a *archive) folder(at *member, path string) (*member, error) {
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		for at.children[name] != nil && at.children[name].kind != abi.Folder {
			name += ".copy"
		}
		if at.children[name] == nil {
			if err := a.link(at, name, &member{meta: meta{kind: abi.Folder}}); err != nil {
				return nil, err
			}
		}
		at = at.children[name]
	}
	return at, nil
}

func (a *archive) link(parent *member, name string, m *member) error {
	size := memberBytes + len(name)
	if parent.children == nil {
		parent.children = map[string]*member{}
		size += memberBytes
	}
	parent.children[strings.Clone(name)] = m
	return a.charge(size)
}

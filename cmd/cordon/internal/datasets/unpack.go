package datasets

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// addFolder copies a folder's files to a folder of the draft.
func (d *draft) addFolder(name, folder string) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(inner string, listed fs.DirEntry, err error) error {
		if err != nil || inner == "." {
			return err
		}
		if listed.IsDir() && strings.HasPrefix(listed.Name(), ".") {
			return fs.SkipDir
		}
		info, err := listed.Info()
		if err != nil {
			return err
		}
		open := func() (io.ReadCloser, error) {
			if err := d.charge(info.Size()); err != nil {
				return nil, err
			}
			return root.Open(inner)
		}
		return d.add(name, entry{inner, info.Mode(), dated(info.ModTime(), time.Now()), open})
	})
}

// addFile unpacks an archive, which it tells by content, to a folder of the draft. Any other file it copies.
func (d *draft) addFile(name string, file *io.SectionReader, modified time.Time) error {
	stream := bufio.NewReader(io.NewSectionReader(file, 0, file.Size()))
	if hasMagic(stream, 0, "PK\x03\x04") || hasMagic(stream, 0, "PK\x05\x06") {
		return d.addZip(name, file, modified)
	}
	if hasMagic(stream, 0, xzMagic) && !endsAsXZ(file) {
		return damaged(io.ErrUnexpectedEOF)
	}
	plain, err := decompress(stream)
	if err != nil {
		return damaged(err)
	}
	defer plain.Close()
	stream = bufio.NewReader(d.charged(archiveReader{plain}))
	const tarMagicOffset = 257
	if hasMagic(stream, tarMagicOffset, "ustar") {
		return d.addTar(name, stream, modified)
	}
	if slices.Contains([]string{".gz", ".xz", ".zst", ".bz2"}, extension(name)) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	if !d.set.takes(name) {
		// An archive that broke off before its first entry ends here, and should say so.
		_, err := stream.Peek(stream.Size())
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	}
	return d.write(name, stream, modified)
}

func hasMagic(r *bufio.Reader, offset int, magic string) bool {
	head, _ := r.Peek(offset + len(magic)) // a later read meets the failure again
	return len(head) == offset+len(magic) && bytes.HasSuffix(head, []byte(magic))
}

const xzMagic = "\xfd7zXZ\x00"

// endsAsXZ looks for the footer, because package xz takes some streams that are cut short for whole ones.
func endsAsXZ(file *io.SectionReader) bool {
	const maxPadding = 1 << 16
	tail, err := io.ReadAll(io.NewSectionReader(file, max(0, file.Size()-maxPadding), maxPadding))
	return err == nil && bytes.HasSuffix(bytes.TrimRight(tail, "\x00"), []byte("YZ"))
}

// decompress returns what a compressed stream holds, and any other as it is.
func decompress(r *bufio.Reader) (io.ReadCloser, error) {
	switch {
	case hasMagic(r, 0, "\x1f\x8b"):
		return gzip.NewReader(r)
	case hasMagic(r, 0, "BZh") && hasMagic(r, 4, "1AY&SY"):
		return io.NopCloser(bzip2.NewReader(r)), nil
	case hasMagic(r, 0, xzMagic):
		plain, err := xz.NewReader(r)
		return io.NopCloser(plain), err
	case hasMagic(r, 0, "\x28\xb5\x2f\xfd") || hasMagic(r, 0, "\x50\x2a\x4d\x18"): // the second is pzstd's
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return io.NopCloser(r), nil
}

// An archiveReader tells a failure to read an archive from one to write its files.
type archiveReader struct{ io.ReadCloser }

func (r archiveReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

func (d *draft) addZip(name string, file *io.SectionReader, modified time.Time) error {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return damaged(err)
	}
	if d.set.keepsZips && !slices.ContainsFunc(archive.File, isNotJSON) {
		var newest time.Time
		for _, member := range archive.File {
			newest = later(newest, member.Modified)
		}
		if extension(name) != ".zip" {
			name += ".zip"
		}
		return d.write(name, file, dated(newest, modified))
	}
	if archive, err = d.openZip(file); err != nil {
		return err
	}
	for _, member := range archive.File {
		open := func() (io.ReadCloser, error) {
			content, err := member.Open()
			return archiveReader{content}, err
		}
		if err := d.add(name, entry{member.Name, member.Mode(), dated(member.Modified, modified), open}); err != nil {
			return err
		}
	}
	return nil
}

func isNotJSON(member *zip.File) bool {
	return !member.Mode().IsDir() && (extension(member.Name) != ".json" || isHidden(path.Clean(member.Name)))
}

const tarBlock = 512

func (d *draft) addTar(name string, stream io.Reader, modified time.Time) error {
	// Package tar takes an archive that breaks off between entries for a whole one. That ends in a block of zeros.
	var read int64
	archive := tar.NewReader(io.TeeReader(stream, writerFunc(func(p []byte) error {
		read += int64(len(p))
		return nil
	})))
	for {
		before := read
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF) && read-before < tarBlock:
			return damaged(io.ErrUnexpectedEOF)
		case errors.Is(err, io.EOF):
			_, err = io.Copy(io.Discard, stream) // the compression's checksum comes last
			return err
		case err == nil:
			err = d.addTarEntry(name, archive, header, modified)
		}
		if errors.Is(err, tar.ErrHeader) || errors.Is(err, io.ErrUnexpectedEOF) {
			return damaged(err)
		} else if err != nil {
			return err
		}
	}
}

// addTarEntry reads an entry to its end, even if it is left out.
func (d *draft) addTarEntry(under string, content io.Reader, header *tar.Header, modified time.Time) error {
	e := entry{
		name: header.Name, mode: header.FileInfo().Mode(), modified: dated(header.ModTime, modified),
		open: func() (io.ReadCloser, error) { return io.NopCloser(content), nil },
	}
	switch header.Typeflag {
	case tar.TypeXGlobalHeader:
		return nil
	case tar.TypeLink:
		e.mode = fs.ModeSymlink
	}
	// A sparse file is larger than its part of the stream, so the sizes have a count of their own.
	if header.Size > d.limits.bytes-d.declared {
		return d.errTooLarge()
	}
	d.declared += max(header.Size, 0)
	if err := d.add(under, e); err != nil {
		return err
	}
	_, err := io.Copy(io.Discard, content)
	return err
}

// dated returns a file's own time, unless that is a placeholder or in the future.
func dated(own, otherwise time.Time) time.Time {
	const earliestYear = 2000 // reproducible archives say 1970 or 1980
	if own.Year() <= earliestYear || own.After(time.Now()) {
		return otherwise
	}
	return own
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

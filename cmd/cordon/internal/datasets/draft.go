package datasets

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"cordon/hostfuncs/data"
)

// limits bound one source.
type limits struct {
	// bytes bounds a download, and all that it unpacks to.
	bytes int64
	// entries bounds an archive or a folder, and files what is written of it.
	entries, files int
	// stall is the longest silence of a server, and download the longest that one may take.
	stall, download time.Duration
	// readers is how long replaced files wait for the calls that read them. After that they go next time.
	readers time.Duration
}

var defaultLimits = limits{
	bytes: 8 << 30, entries: 2_000_000, files: 500_000,
	stall: time.Minute, download: 2 * time.Hour, readers: 5 * time.Second,
}

// A draft is a source whose files are being written, into a folder that no reader sees yet.
type draft struct {
	ctx    context.Context
	set    *Set
	limits limits
	root   *os.Root
	// flushes wait for the disk side by side, which is many times quicker than in turn.
	flushes errgroup.Group

	// These count towards the limits. declared is the size of a tar's entries.
	entries            int
	unpacked, declared int64
	// files and bytes are what was kept, and recognised says that some of it is of the set's kind.
	files      int
	bytes      int64
	recognised bool
	// special counts the links and devices that were left out, and invalid has each file that failed the set's check.
	special int
	invalid []string
}

// An entry is one file of a folder or an archive.
type entry struct {
	// name has slashes, and comes from the archive: it may lead anywhere.
	name     string
	mode     fs.FileMode
	modified time.Time
	open     func() (io.ReadCloser, error)
}

// add writes an entry under a folder of the draft, or leaves it out.
func (d *draft) add(under string, e entry) error {
	if err := d.count(1); err != nil {
		return err
	}
	name := path.Clean(strings.ReplaceAll(e.name, `\`, "/"))
	switch {
	case !filepath.IsLocal(name):
		return fmt.Errorf("it holds %.200q, which leads out of its folder or cannot be a file's name", e.name)
	case e.mode.IsDir() || isHidden(name):
		return nil
	case !e.mode.IsRegular():
		d.special++
		return nil
	case !d.set.takes(name):
		return d.addByOpening(path.Join(under, name), e)
	}
	content, err := e.open()
	if err != nil {
		return err
	}
	defer content.Close()
	return d.write(path.Join(under, name), content, e.modified)
}

// addByOpening writes an entry only if it can be read, and starts as the set's files do.
func (d *draft) addByOpening(name string, e entry) error {
	if d.set.opening == nil || paperwork.MatchString(path.Base(name)) {
		return nil
	}
	content, err := e.open()
	if err != nil {
		return nil // nothing says that it is of the set
	}
	defer content.Close()
	buffered := bufio.NewReaderSize(content, openingBytes)
	head, _ := buffered.Peek(openingBytes) // writing it meets an error again
	text, _ := sample(bytes.NewReader(head))
	if !d.set.opening.Match(text) {
		return nil
	}
	return d.write(name, buffered, e.modified)
}

// openingBytes allows for a licence in a comment, before a file's first statement.
const openingBytes = 16 << 10

// isHidden picks out a checkout's own files, what macOS adds to archives, and a copied store's own files.
func isHidden(name string) bool {
	name = "/" + name
	return strings.Contains(name, "/.") || strings.Contains(name, "/__MACOSX/") ||
		path.Base(path.Dir(name)) == data.Store
}

func (d *draft) count(entries int) error {
	d.entries += entries
	if d.entries > d.limits.entries {
		return fmt.Errorf("it has over %d entries", d.limits.entries)
	}
	return d.ctx.Err()
}

// write makes a file, and keeps it if the set can use it.
func (d *draft) write(name string, content io.Reader, modified time.Time) error {
	if d.files >= d.limits.files {
		return fmt.Errorf("it has over %d files", d.limits.files)
	}
	if err := d.root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := d.root.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("it holds %.200q twice", name)
	} else if err != nil {
		return err
	}
	size, err := io.Copy(file, content)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	recognised, err := d.recognise(name, io.NewSectionReader(file, 0, size))
	if err != nil {
		return errors.Join(fmt.Errorf("%.200s: %w", name, err), file.Close())
	}
	if !recognised && d.set.check != nil {
		return errors.Join(file.Close(), d.root.Remove(name))
	}
	d.files++
	d.bytes += size
	d.recognised = d.recognised || recognised
	d.flushes.Go(func() error {
		return errors.Join(file.Sync(), file.Close(), d.root.Chtimes(name, modified, modified))
	})
	return nil
}

// recognise reports whether a file is of the set's kind. It does not look once the answer cannot matter.
func (d *draft) recognise(name string, file *io.SectionReader) (bool, error) {
	if d.set.keepsZips && extension(name) == ".zip" {
		return d.checkZip(file)
	}
	if d.recognised && d.set.check == nil {
		return true, nil
	}
	content := io.NopCloser(file)
	if d.set.extensions == nil { // its reader takes compressed files too
		var err error
		if content, err = decompress(bufio.NewReader(file)); err != nil {
			return false, damaged(err)
		}
	}
	defer content.Close()
	text, err := sample(content)
	if err != nil || d.set.check == nil {
		return err == nil && d.set.recognises(text), err
	}
	fault := d.set.check(text)
	if file.Size() > maxSampleBytes {
		fault = fmt.Errorf("it is over %s", Size(maxSampleBytes))
	}
	if fault != nil {
		cause := strings.Join(strings.Fields(fault.Error()), " ")
		d.invalid = append(d.invalid, fmt.Sprintf("%.200s: %.200s", name, cause))
	}
	return fault == nil, nil
}

// checkZip reads all of a zip that stays packed, so that a damaged one never replaces a good one.
func (d *draft) checkZip(file *io.SectionReader) (recognised bool, err error) {
	archive, err := d.openZip(file)
	if err != nil {
		return false, err
	}
	for _, member := range archive.File {
		if err := d.count(1); err != nil {
			return false, err
		}
		content, err := member.Open()
		if err != nil {
			return false, damaged(err)
		}
		if !recognised && d.set.takes(member.Name) {
			text, _ := sample(content) // the next read fails too
			recognised = d.set.recognises(text)
		}
		_, err = io.Copy(io.Discard, content)
		if err = errors.Join(err, content.Close()); err != nil {
			return false, damaged(err)
		}
	}
	return recognised, nil
}

// openZip charges all of a zip at once. Package zip holds each member to its declared size.
func (d *draft) openZip(file *io.SectionReader) (*zip.Reader, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, damaged(err)
	}
	for _, member := range archive.File {
		if err := d.charge(int64(min(member.UncompressedSize64, uint64(d.limits.bytes)+1))); err != nil {
			return nil, err
		}
	}
	return archive, nil
}

func (d *draft) charge(bytes int64) error {
	d.unpacked += bytes
	if d.unpacked > d.limits.bytes {
		return d.errTooLarge()
	}
	return d.ctx.Err()
}

func (d *draft) errTooLarge() error { return fmt.Errorf("it unpacks to over %s", Size(d.limits.bytes)) }

// charged returns a reader whose bytes count towards the limit.
func (d *draft) charged(r io.Reader) io.Reader {
	return io.TeeReader(r, writerFunc(func(p []byte) error { return d.charge(int64(len(p))) }))
}

// A writerFunc is told of bytes as they pass, and may stop them.
type writerFunc func(p []byte) error

func (f writerFunc) Write(p []byte) (int, error) { return len(p), f(p) }

// damaged words a failure to read an archive. The result does not wrap its cause, and so is worded only once.
func damaged(cause error) error {
	return errors.New("the archive is damaged or cut short: " + cause.Error())
}

package main

import (
	"io"
	"path"
	"strings"
	"time"

	"cordon/modules/dependencies/osv"
	"cordon/modules/sdk"
	"cordon/modules/sdk/wire"
)

const (
	advisories = sdk.Data("osv")
	// A piece ends at either of these. It is then long beside the start of its part, and short beside the whole job.
	pieceFiles, pieceBytes = 2000, 4 << 20
)

// A piece is the advisories that one part reads.
type piece struct {
	// archive holds the files. If it is empty, they are in the data folder and have only names.
	archive string
	files   []osv.Entry
}

// A preparer makes the index of all the advisories there are.
type preparer struct {
	index osv.IndexWriter
	job   *sdk.Job
	// next is the piece that is being filled, and nextBytes the size of its files.
	next      piece
	nextBytes int64
	// err is the failure to write the index.
	err error
}

func prepare(to io.Writer) error {
	p := &preparer{index: osv.IndexWriter{To: to}}
	p.job = sdk.NewJob(readPiece, p.merge)
	archives, err := p.addFiles()
	if err != nil {
		return err
	}
	for _, name := range archives {
		if err := p.addArchive(name); err != nil {
			p.index.Fault(ecosystemsOf(name), name, err)
		}
	}
	p.handOut()
	p.job.Finish()
	if p.err != nil {
		return p.err
	}
	return p.index.Close()
}

// addFiles adds the advisories that are files of their own, and returns the names of the archives.
func (p *preparer) addFiles() (archives []string, err error) {
	var skipped sdk.Coverage
	selection := sdk.Selection{Glob: "*.json,*.yaml,*.yml,*.zip", SkipVCS: true}
	coverage, err := advisories.Walk(selection, func(e sdk.Entry) bool {
		switch {
		case e.Kind == sdk.KindFolder:
		case strings.EqualFold(path.Ext(e.Path), ".zip"):
			archives = append(archives, e.Path)
		case e.Kind == sdk.KindLink:
			skipped.Links++
		case e.Kind == sdk.KindSpecial:
			skipped.Special++
		case e.Withheld:
			skipped.Withheld++
		default:
			p.add("", osv.Entry{Name: e.Path, Size: e.Size})
		}
		return true
	})
	coverage.Add(skipped)
	coverage.Excluded, coverage.VCS = 0, 0
	p.index.Skipped.Skip(coverage)
	return archives, err
}

func (p *preparer) addArchive(name string) error {
	file, err := advisories.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return osv.ListArchive(file, file.Size, func(e osv.Entry) { p.add(name, e) })
}

// ecosystemsOf says whom damage to an archive concerns: npm/all.zip and npm.zip are for npm alone.
func ecosystemsOf(archive string) osv.Set {
	folder, file := path.Base(path.Dir(archive)), path.Base(archive)
	for _, ecosystem := range osv.Ecosystems {
		if strings.EqualFold(folder, string(ecosystem)) || strings.EqualFold(file, string(ecosystem)+".zip") {
			return ecosystem.Set()
		}
	}
	return osv.All
}

func (p *preparer) add(archive string, file osv.Entry) {
	if archive != p.next.archive || len(p.next.files) >= pieceFiles || p.nextBytes >= pieceBytes {
		p.handOut()
	}
	p.next.archive = archive
	p.next.files = append(p.next.files, file)
	p.nextBytes += file.Size
}

func (p *preparer) handOut() {
	if len(p.next.files) > 0 {
		p.job.Add(p.next.encode())
	}
	p.next.files, p.nextBytes = p.next.files[:0], 0
}

// merge adds a part's batch to the index. If the part failed, it halves the piece until it has the file to blame.
func (p *preparer) merge(encoded, batch []byte, err error) (more bool) {
	if err == nil {
		p.err = p.index.Add(batch)
		return p.err == nil
	}
	failed := decodePiece(encoded)
	if len(failed.files) == 1 {
		p.index.Fault(ecosystemsOf(failed.archive), failed.source(0), err)
		return true
	}
	middle := len(failed.files) / 2
	for _, files := range [][]osv.Entry{failed.files[:middle], failed.files[middle:]} {
		half := piece{failed.archive, files}.encode()
		batch, err := p.job.Alone(half)
		if !p.merge(half, batch, err) {
			return false
		}
	}
	return true
}

// readPiece is the work of a part.
func readPiece(encoded []byte) ([]byte, error) {
	var batch osv.Batch
	p := decodePiece(encoded)
	if p.archive == "" {
		for _, file := range p.files {
			if err := readAdvisory(&batch, file.Name); err != nil {
				batch.Skipped.Unreadable(file.Name, err)
			}
		}
		return batch.Encode(), nil
	}
	archive, err := advisories.Open(p.archive)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	unpacker, presumed := osv.NewUnpacker(archive), ecosystemsOf(p.archive)
	for i := range p.files {
		if text, err := unpacker.Unpack(&p.files[i]); err != nil {
			batch.Fault(presumed, p.source(i), err)
		} else {
			batch.Add(p.source(i), text, presumed, p.files[i].Saved)
		}
	}
	return batch.Encode(), nil
}

// readAdvisory adds a file of the data folder. It returns an error if the file cannot be opened.
func readAdvisory(batch *osv.Batch, name string) error {
	file, err := advisories.OpenText(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if file.Binary {
		batch.Skipped.Skip(sdk.Coverage{Binary: 1})
		return nil
	}
	if text, err := file.ReadAll(osv.MaxAdvisory); err != nil {
		batch.Fault(osv.All, name, err)
	} else {
		batch.Add(name, text, osv.All, func() string { return file.Modified.Format(time.DateOnly) })
	}
	return nil
}

// source names a file as results show it.
func (p piece) source(i int) string {
	if p.archive == "" {
		return p.files[i].Name
	}
	return p.archive + "/" + p.files[i].Name
}

func (p piece) encode() []byte {
	var w wire.Writer
	w.Text(p.archive)
	for _, e := range p.files {
		w.Text(e.Name)
		w.Int64(e.Offset)
		w.Int64(e.Packed)
		w.Int64(e.Size)
		w.Int(int(e.Method))
		w.Int64(int64(e.Checksum))
		w.Int(int(e.Date))
	}
	return w.Data
}

func decodePiece(encoded []byte) piece {
	r := wire.Reader{Data: encoded}
	p := piece{archive: r.Text()}
	for len(r.Data) > 0 {
		p.files = append(p.files, osv.Entry{
			Name: r.Text(), Offset: r.Int64(), Packed: r.Int64(), Size: r.Int64(),
			Method: uint16(r.Int()), Checksum: uint32(r.Int64()), Date: uint16(r.Int()),
		})
	}
	return p
}

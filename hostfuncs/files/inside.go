package files

import (
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/budget"
)

// This file makes an archive look like a folder. Paths and walks go through it name by
// name as through any other, so its members meet the same checks. Each method of dir
// here stands in front of the system's own.

func (d *dir) stat(name string) (meta, error) {
	if d.archive == nil {
		return d.dirHandle.stat(name)
	}
	switch m := d.member.children[name]; {
	case m != nil:
		return m.meta, nil
	case d.archive.damage != nil:
		return meta{}, errPastDamage
	}
	return meta{}, errMissing
}

func (d *dir) openDir(name string) (*dir, error) {
	if d.archive == nil {
		return d.dirHandle.openDir(name)
	}
	d.archive.extra.Add(1)
	return &dir{archive: d.archive, member: d.member.children[name]}, nil
}

func (d *dir) readlink(name string) (string, error) {
	if d.archive == nil {
		return d.dirHandle.readlink(name)
	}
	return "", errLinkInArchive
}

func (d *dir) close() {
	if d.archive == nil {
		d.dirHandle.close()
	} else {
		d.archive.release()
	}
}

// members is children for a folder in an archive.
func (d *dir) members(memory *budget.Memory) (children []child, err error) {
	for _, name := range slices.Sorted(maps.Keys(d.member.children)) {
		c := child{name: name, kind: d.member.children[name].kind}
		if memory.Take(c.bytes()) != nil {
			forget(children, memory)
			return nil, errTooWide
		}
		children = append(children, c)
	}
	return children, nil
}

// openMember is Open for a file in an archive, after the checks on its name and kind.
func (e *Entry) openMember() (*File, error) {
	a, m := e.dir.archive, e.dir.member.children[e.name]
	if m.refusal != nil {
		return nil, m.refusal
	}
	e.dir.retain()
	f := &File{Path: e.Path, Size: m.size, Modified: m.modified, dir: e.dir, watched: true}
	if m.open == nil {
		f.member = io.NewSectionReader(a.content, m.offset, m.size)
	} else {
		// The index has held the sizes to the limit, and the library holds a member to its size.
		f.memberStream = a.session.newStream(f, math.MaxInt64, func(int) (io.Reader, error) { return m.open() })
		f.member = f.memberStream
	}
	return f, nil
}

// canEnter reports whether the entry, if it is an archive, may be taken for a folder: only one level deep.
func (s *Session) canEnter(e *Entry) bool {
	return s.options.Archives != nil && e.Kind == abi.File && e.dir.archive == nil
}

// isArchive judges a file by its first bytes.
func (s *Session) isArchive(e *Entry) (bool, error) {
	f, err := e.Open()
	if err != nil {
		return false, err
	}
	defer f.Close()
	t, _ := s.newUnpacked(f, headOf(f, f.Size))
	return t.archive, t.openingFault()
}

// opensAsFolder reports whether a path that names the entry leads into it.
func (s *Session) opensAsFolder(e *Entry) bool {
	if !s.canEnter(e) {
		return false
	}
	is, _ := s.isArchive(e) // whoever reads it as a file meets the error again
	return is
}

// enter returns the top folder of the archive at an entry, for the caller to release.
func (s *Session) enter(e *Entry) (*dir, error) {
	switch {
	case e.dir.archive != nil:
		return nil, errInsideMember
	case !s.canEnter(e):
		return nil, errNotFolder
	}
	f, err := e.Open()
	if err != nil {
		return nil, err
	}
	a, err := s.options.Archives.open(f)
	if err != nil {
		return nil, err
	}
	return &dir{archive: a, member: a.top}, nil
}

// stepInside turns the place of an archive into that of its top folder.
func (s *Session) stepInside(p *place) error {
	e := s.entryAt(*p)
	top, err := s.enter(&e)
	if err == nil {
		p.dir.release()
		p.dir, p.meta = top, top.member.meta
	}
	return err
}

// archiveEndings are what makes a walk look at a file, so that other files cost it nothing.
// Documents and packages that are zip files, such as .docx and .jar, are not among them.
var archiveEndings = []string{
	".zip", ".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tzst", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst",
}

func (w *Walk) mayBeArchive(e *Entry, folded string) bool {
	return w.archives != "" && e.Kind == abi.File &&
		slices.ContainsFunc(archiveEndings, func(ending string) bool { return strings.HasSuffix(folded, ending) })
}

// archive visits an entry that is named like an archive, and all in it. It reports whether the walk goes on.
func (w *Walk) archive(e *Entry, inner level, included bool) bool {
	if !w.pause() {
		return false
	}
	is, err := w.session.isArchive(e)
	if err != nil && !included {
		w.Coverage.Add(e.Skipped(err))
	}
	if !is {
		return !included || w.Visit(e)
	}
	file := *e
	e.Kind, e.Archive = abi.Folder, true
	switch {
	case included && !w.Visit(e):
		return false
	case e.Prune, w.Depth != 0 && inner.depth > w.Depth:
		return true
	case w.archives != abi.EnterAll || !w.session.canEnter(&file):
		w.Coverage.Add(abi.Coverage{Archives: []string{file.Path}})
		return true
	}
	if included {
		// A glob that chooses the archive chooses all that is in it.
		defer func(include *abi.Table) { w.include = include }(w.include)
		w.include = nil
	}
	return w.inside(&file, inner)
}

// inside walks the archive at an entry.
func (w *Walk) inside(e *Entry, l level) bool {
	top, err := w.session.enter(e)
	switch {
	case err != nil && classify(err).code == abi.Timeout:
		w.Coverage.Add(abi.Coverage{TimedOut: true, Reached: e.Path})
		return false
	case err != nil:
		w.Coverage.Add(problem(e.Path, err))
		return true
	}
	defer top.release()
	l.dir = top
	w.noteDamage(top)
	return w.folder(l)
}

// noteDamage says, as a walk starts on a folder in an archive, that members may be missing from it.
func (w *Walk) noteDamage(d *dir) {
	if d.archive != nil && d.archive.damage != nil {
		w.Coverage.Add(problem(d.archive.file.Path, d.archive.damage))
	}
}

package files

import (
	"slices"

	"cordon/hostfuncs/abi"
)

// Open opens the file at a path.
func (s *Session) Open(path string) (*File, error) {
	p, err := s.resolve(path)
	if err != nil {
		return nil, err
	}
	defer p.dir.release()
	e := s.entryAt(p)
	f, err := e.Open()
	if err != nil {
		return nil, s.refuse(e.Path, err, "")
	}
	f.real = p.real
	f.watch()
	s.options.Trail.Touch(display(p.real))
	return f, nil
}

// WouldShow takes a path that HashAndLocate once gave. It reports whether that lies under the roots and is not
// withheld, and how results spell it. It goes by the path alone, since the file may be gone.
func (s *Session) WouldShow(real string) (shown string, visible bool) {
	path := split(real)
	if s.tree.rootOf(path) == nil || s.withholds(newRoute(path)) {
		return "", false
	}
	return s.tree.show(path), true
}

// Entry is something that a walk found.
type Entry struct {
	abi.Entry
	// Relative is its path under the walk's start. It is empty for a file that is itself the start.
	Relative string
	// Prune, set during a folder's visit, keeps the walk out of it.
	Prune bool

	guard *guard
	view  *View
	dir   *dir
	name  string
}

func (s *Session) entryAt(p place) Entry {
	e := Entry{guard: s.guard(), view: s.options.View, dir: p.dir, name: p.real[len(p.real)-1]}
	e.Entry = abi.Entry{Path: s.tree.show(p.real), Kind: p.meta.kind, Size: p.meta.size, Modified: p.meta.modified}
	s.judge(&e, p.routes())
	return e
}

// judge withholds an entry if any route to it says so. If that is not the real
// one, the entry takes its spelling, which is refused again when it is sent back.
func (s *Session) judge(e *Entry, routes []route) {
	i := slices.IndexFunc(routes, s.withholds)
	e.Withheld = i >= 0
	if i > 0 {
		e.Path = s.tree.show(routes[i].path)
	}
}

// Open opens the entry during its visit. It is the only way to a file's bytes.
func (e *Entry) Open() (*File, error) {
	switch {
	case e.Kind == abi.Folder:
		return nil, errFolder
	case e.Withheld:
		return nil, errWithheld
	case e.Kind != abi.File:
		return nil, errSpecial
	case e.dir.archive != nil:
		return e.openMember()
	}
	handle, m, err := e.dir.openFile(e.name)
	if err != nil {
		return nil, err
	}
	e.dir.retain()
	f := &File{Path: e.Path, Size: m.size, Modified: m.modified, handle: handle, id: m.id, dir: e.dir, name: e.name}
	switch {
	case m.kind != abi.File:
		err = errSpecial
	case e.guard.protects(m.id):
		err = errProtected
	case m.onlineOnly:
		err = errOnlineOnly
	default:
		err = e.view.admit(f)
	}
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

// Skipped returns the coverage for an entry that Open refused with err.
func (e *Entry) Skipped(err error) abi.Coverage {
	switch f := classify(err); {
	case f == errFolder:
		return abi.Coverage{}
	case e.Kind == abi.Link:
		return abi.Coverage{Links: 1}
	case f == errWithheld:
		return abi.Coverage{Withheld: 1}
	case f == errSpecial:
		return abi.Coverage{Special: 1}
	case f == errProtected:
		return abi.Coverage{Protected: 1}
	}
	return problem(e.Path, err)
}

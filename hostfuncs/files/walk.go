package files

import (
	"cmp"
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"strings"

	"cordon/hostfuncs/abi"
)

// A Walk visits the entries under a path, depth first and by name. Links are
// visited and never entered, and protected entries are only counted.
type Walk struct {
	// Depth limits the walk: 1 is a folder's own entries, 0 is no limit.
	Depth   int
	SkipVCS bool
	// Sizes fills in each entry's size and time, at one system call each.
	Sizes bool
	// Exclude, if set, drops the entries whose relative paths it matches.
	Exclude *abi.Table
	// Visit returns false to stop. Its entry is valid only until it returns.
	Visit func(*Entry) bool
	// Coverage gathers what the walk skips.
	Coverage abi.Coverage

	include  *abi.Table
	archives abi.Entering
	// pause is called before each step that may hang on a dead mount.
	pause   func() bool
	session *Session
	entry   Entry
	// single is set when the path names one entry and not a folder.
	single bool
}

// Walk walks a folder, one file, or with an empty path every root.
func (s *Session) Walk(path string, w *Walk) error {
	w.session = s
	if w.pause == nil {
		w.pause = func() bool { return true }
	}
	if path != "" && path != "." || len(s.tree.roots) <= 1 {
		p, err := s.resolve(path)
		if err == nil {
			w.start(p)
		}
		return err
	}
	for _, r := range s.tree.roots {
		if !w.pause() {
			break
		}
		if outer := s.tree.rootOf(r.location()); outer != nil && outer != r && (w.Depth == 0 || len(outer.location()) == len(r.location())) {
			continue
		}
		if p, err := s.follow(r.given); err != nil {
			w.Coverage.Add(problem(display(r.given), err))
		} else if !w.start(p) {
			break
		}
	}
	return nil
}

// A level is a folder in a walk.
type level struct {
	dir *dir
	// routes are the ways to spell it, the real one first.
	routes []route
	// shown and relative prefix the paths of its entries.
	shown, relative string
	depth           int
}

func (w *Walk) start(p place) bool {
	defer p.dir.release()
	w.session.options.Trail.Touch(display(p.real))
	w.entry = w.session.entryAt(p)
	isArchive := w.archives != "" && w.session.opensAsFolder(&w.entry)
	w.single = p.meta.kind != abi.Folder && !isArchive
	if w.single {
		return w.Visit(&w.entry)
	}
	shown := strings.TrimSuffix(w.session.tree.show(p.real), "/") + "/"
	if shown == "./" {
		shown = ""
	}
	top := level{dir: p.dir, routes: p.routes(), shown: shown, depth: 1}
	if isArchive {
		return w.inside(&w.entry, top)
	}
	w.noteDamage(p.dir)
	return w.folder(top)
}

func (w *Walk) folder(l level) bool {
	options := &w.session.options
	options.View.notice(cmp.Or(l.shown, "./"), l.dir.modified)
	children, err := l.dir.children(options.Memory)
	defer forget(children, options.Memory)
	if err != nil {
		w.Coverage.Add(problem(l.shown+".", err))
	}
	// The children take turns in one list of routes.
	routes := make([]route, len(l.routes))
	for i := range l.routes {
		l.routes[i].path = slices.Grow(l.routes[i].path, 1)
	}
	for i, c := range children {
		if i%256 == 0 && w.session.late() != nil {
			w.Coverage.Add(abi.Coverage{TimedOut: true, Reached: l.shown + escape(c.name)})
			return false
		}
		if !w.child(&l, c, routes) {
			return false
		}
	}
	return true
}

// child visits one entry of a folder, and all under it. It reports whether the walk goes on.
func (w *Walk) child(l *level, c child, routes []route) bool {
	g, folded := w.session.guard(), fold(c.name)
	path := l.shown + escape(c.name)
	relative := path[len(l.shown)-len(l.relative):]
	switch hides := w.session.options.Hides; {
	case hides != nil && hides(path):
		return true
	case g.protectsName(l.dir.id, folded):
		w.Coverage.Protected++
		return true
	case w.Exclude != nil && w.Exclude.Judge(relative) != abi.NoMatch:
		w.Coverage.Excluded++
		return true
	case w.SkipVCS && c.kind == abi.Folder && isVersionControl(c.name):
		w.Coverage.VCS++
		return true
	case c.kind == abi.Folder && !w.pause():
		return false
	}
	e := &w.entry
	*e = Entry{guard: g, view: w.session.options.View, dir: l.dir, name: c.name}
	e.Path, e.Relative, e.Kind = path, relative, c.kind
	included := w.include == nil || w.include.Judge(relative) != abi.NoMatch
	if !w.describe(e, c, included) {
		return true
	}
	mayBeArchive := w.mayBeArchive(e, folded)
	if !included && e.Kind != abi.Folder && !mayBeArchive {
		return true
	}
	for i, r := range l.routes {
		routes[i] = r.child(c.name, folded)
	}
	w.session.judge(e, routes)
	if mayBeArchive {
		inner := level{routes: routes, shown: path + "/", relative: relative + "/", depth: l.depth + 1}
		return w.archive(e, inner, included)
	}
	enter := e.Kind == abi.Folder && l.depth != w.Depth
	if included && !w.Visit(e) {
		return false
	}
	if !enter || e.Prune {
		return true
	}
	if len(routes[0].path) > maxDepth {
		w.skip(path, errTooDeep)
		return true
	}
	inner, err := l.dir.openDir(c.name)
	if err == nil {
		defer inner.release()
	}
	if err != nil || g.protects(inner.id) {
		w.skip(path, err)
		return true
	}
	return w.folder(level{dir: inner, routes: routes, shown: path + "/", relative: relative + "/", depth: l.depth + 1})
}

// describe looks at an entry, if its listing does not say enough. It reports whether the entry can be visited.
func (w *Walk) describe(e *Entry, c child, included bool) bool {
	g := e.guard
	mayBeProtected := c.kind == abi.Folder || slices.Contains(g.names, c.name)
	mayBePlaceholder := c.kind == abi.Link && runtime.GOOS == "windows"
	wantsSize := w.Sizes && included
	if !wantsSize && !mayBeProtected && !mayBePlaceholder {
		return true
	}
	m, err := e.dir.stat(c.name)
	if err != nil && c.listed != nil && !mayBeProtected && classify(err).code == abi.Failed {
		m, err = *c.listed, nil
	}
	if err != nil || g.protects(m.id) {
		w.skip(e.Path, err)
		return false
	}
	e.Kind = m.kind
	if wantsSize {
		e.Size, e.Modified = m.size, m.modified
		e.view.notice(e.Path, e.Modified)
	}
	return true
}

// skip counts an entry that failed with err, or that is protected if err is nil.
func (w *Walk) skip(path string, err error) {
	switch {
	case err == nil:
		w.Coverage.Protected++
	case !errors.Is(err, fs.ErrNotExist):
		w.Coverage.Add(problem(path, err))
	}
}

func isVersionControl(name string) bool {
	return name == ".git" || name == ".hg" || name == ".svn" || name == ".bzr" || name == ".jj"
}

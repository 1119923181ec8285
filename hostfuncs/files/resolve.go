package files

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/budget"
	"cordon/hostfuncs/trail"
)

const (
	maxPathBytes = 4096
	maxDetours   = 64
)

// A place is where a path leads. A folder's dir is the folder itself, and
// anything else's is its parent. The caller releases it.
type place struct {
	dir *dir
	// real is the path without links.
	real []string
	// aliases are its other spellings on the way: as it was asked for, and after each link.
	aliases [][]string
	meta    meta
}

// routes returns the ways to spell the place, the real one first.
func (p place) routes() []route {
	routes := []route{newRoute(p.real)}
	for _, alias := range p.aliases {
		if !slices.Equal(alias, p.real) {
			routes = append(routes, newRoute(split(filepath.Clean(join(alias)))))
		}
	}
	return routes
}

// resolve finds a path as a model may have written it, and audits a refusal.
func (s *Session) resolve(path string) (place, error) {
	if len(s.tree.roots) == 0 {
		return place{}, trail.Faultf("no_root", abi.Denied, "%s", s.tree.config.NoRoots)
	}
	if len(path) > maxPathBytes || strings.Contains(path, "\x00") {
		return place{}, abi.Errorf(abi.Invalid, "the path has a NUL byte or is longer than %d bytes", maxPathBytes)
	}
	p, err := s.find(path)
	if err == nil {
		return p, nil
	}
	var spellings []string
	if strings.Contains(path, `\u`) {
		spellings = append(spellings, unescape(path))
	}
	mended := lostBackslashes.Replace(path)
	if runtime.GOOS == "windows" && mended != path {
		spellings = append(spellings, mended)
	}
	for _, spelling := range spellings {
		p, other := s.find(spelling)
		if other == nil {
			return p, nil
		}
		if classify(err).code == abi.NotFound {
			err = other
		}
	}
	advice := ""
	switch {
	case mended != path:
		advice = `. It has a control character where a backslash may have been meant: write paths with forward slashes`
	case errors.Is(err, errOutside):
		advice = ". Use a path under: " + s.tree.rootList()
	case strings.Contains(path, "*") && classify(err).code == abi.NotFound:
		advice = ". A path takes no wildcard; list_files and search_text take one as glob"
	case errors.Is(err, fs.ErrNotExist):
		advice = ". Paths are absolute, or relative to: " + s.tree.rootList() + ". list_files shows what is there"
	}
	return place{}, s.refuse(cmp.Or(escape(path), s.tree.rootList()), err, advice)
}

func (t *Tree) rootList() string {
	var list []string
	for _, r := range t.roots {
		list = append(list, display(r.given))
	}
	return strings.Join(list, ", ")
}

// find tries a relative path under each root.
func (s *Session) find(path string) (found place, err error) {
	if filepath.VolumeName(path) != "" || strings.HasPrefix(filepath.ToSlash(path), "/") {
		return s.follow(split(path))
	}
	for _, r := range s.tree.roots {
		p, failure := s.follow(slices.Concat(r.given, names(path)))
		switch {
		case failure != nil:
			if err == nil || classify(err).code == abi.NotFound {
				err = failure
			}
		case found.dir == nil:
			found = p
		default:
			p.dir.release()
			if !p.meta.id.same(found.meta.id) {
				found.dir.release()
				return place{}, errAmbiguous
			}
		}
	}
	if found.dir != nil {
		return found, nil
	}
	return place{}, err
}

// respell writes a path that starts with a root as given with its real path.
func (t *Tree) respell(path []string) []string {
	var best *root
	for _, r := range t.roots {
		if hasPrefix(path, r.given) && (best == nil || len(r.given) > len(best.given)) {
			best = r
		}
	}
	if best == nil || best.location() == nil {
		return path
	}
	return slices.Concat(best.location(), path[len(best.given):])
}

// rootOf returns the outermost root that holds path, so that the way to an
// inner root is walked and checked like any other.
func (t *Tree) rootOf(path []string) (outer *root) {
	for _, r := range t.roots {
		if real := r.location(); hasPrefix(path, real) && (outer == nil || len(real) < len(outer.location())) {
			outer = r
		}
	}
	return outer
}

// follow resolves an absolute path. Each link or ".." gives a new absolute
// path, which must lie in a root like the first. Nothing outside is touched.
func (s *Session) follow(path []string) (place, error) {
	outside := errOutside
	var aliases [][]string
	for range maxDetours {
		aliases = append(aliases, path)
		path = s.tree.respell(path)
		r := s.tree.rootOf(path)
		if r == nil {
			if slices.ContainsFunc(s.tree.roots, func(r *root) bool { return hasPrefix(path, r.given) && r.location() == nil }) {
				return place{}, errRootMissing
			}
			return place{}, outside
		}
		p, detour, err := s.descend(r, path)
		if detour == nil {
			p.aliases = aliases
			return p, err
		}
		path = detour
		if p.meta.kind == abi.Link {
			outside = errLinkOut
		}
	}
	return place{}, errLinkLoop
}

// descend walks from a root to the end of path, or to its first link or "..".
func (s *Session) descend(r *root, path []string) (p place, detour []string, err error) {
	g := s.guard()
	if p.dir, err = r.open(g); err != nil {
		return place{}, nil, err
	}
	defer func() {
		if err != nil || detour != nil {
			p.dir.release()
			p.dir = nil
		}
	}()
	p.real, p.meta = slices.Clone(r.location()), meta{kind: abi.Folder, id: p.dir.id}
	for rest := path[len(p.real):]; len(rest) > 0; rest = rest[1:] {
		switch {
		case p.meta.kind != abi.Folder:
			return p, nil, errNotFolder
		case len(p.real) > maxDepth:
			return p, nil, errTooDeep
		case rest[0] == "..":
			return p, climb(p.real, rest), nil
		case g.protectsName(p.dir.id, fold(rest[0])):
			return p, nil, errProtected
		}
		var name string
		if name, p.meta, err = lookUp(p.dir, rest[0], s.options.Memory); err != nil {
			return p, nil, err
		}
		switch p.meta.kind {
		case abi.Link:
			target, err := p.dir.readlink(name)
			if err != nil {
				return p, nil, err
			}
			if filepath.IsAbs(target) {
				return p, slices.Concat(split(target), rest[1:]), nil
			}
			return p, climb(p.real, slices.Concat(names(target), rest[1:])), nil
		case abi.Folder:
			inner, err := p.dir.openDir(name)
			if err != nil {
				return p, nil, err
			}
			p.dir.release()
			p.dir, p.meta.id = inner, inner.id
		}
		if p.real = append(p.real, name); g.protects(p.meta.id) {
			return p, nil, errProtected
		}
	}
	return p, nil, nil
}

// climb joins rest to a path without links, where a leading ".." is the parent.
func climb(real, rest []string) []string {
	for ; len(rest) > 0 && rest[0] == ".."; rest = rest[1:] {
		real = real[:max(len(real)-1, 1)]
	}
	return slices.Concat(real, rest)
}

// lookUp tries the exact name, then the one entry that differs from it only in
// Unicode normalisation.
func lookUp(d *dir, name string, memory *budget.Memory) (string, meta, error) {
	m, err := d.stat(name)
	if !errors.Is(err, fs.ErrNotExist) || norm.NFC.String(name) == norm.NFD.String(name) {
		return name, m, err
	}
	children, _ := d.children(memory) // if it cannot be listed, the name does not exist
	forget(children, memory)
	want := norm.NFC.String(name)
	children = slices.DeleteFunc(children, func(c child) bool { return norm.NFC.String(c.name) != want })
	if len(children) != 1 {
		return name, m, err
	}
	m, err = d.stat(children[0].name)
	return children[0].name, m, err
}

// show returns a path as results give it: relative if there is only one root.
func (t *Tree) show(path []string) string {
	path = t.respell(path)
	if len(t.roots) > 1 || !hasPrefix(path, t.roots[0].location()) {
		return display(path)
	}
	return cmp.Or(escape(strings.Join(path[len(t.roots[0].location()):], "/")), ".")
}

package files

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"cordon/hostfuncs/abi"
)

const maxDetours = 64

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
		if p.meta.kind != abi.Folder {
			if err := s.stepInside(&p); err != nil {
				return p, nil, err
			}
		}
		switch {
		case len(p.real) > maxDepth:
			return p, nil, errTooDeep
		case rest[0] == "..":
			return p, climb(p.real, rest), nil
		case g.protectsName(p.dir.id, fold(rest[0])):
			return p, nil, errProtected
		}
		name := rest[0]
		if p.meta, err = p.dir.stat(name); err != nil {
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

// show returns a path as results give it: relative if there is only one root.
func (t *Tree) show(path []string) string {
	path = t.respell(path)
	if len(t.roots) > 1 || !hasPrefix(path, t.roots[0].location()) {
		return display(path)
	}
	return cmp.Or(escape(strings.Join(path[len(t.roots[0].location()):], "/")), ".")
}

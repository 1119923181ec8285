// Package files is the host's side of files.list, files.read, files.hash and
// data.read. It trusts its Config, and nothing about paths or the disk: both
// may be hostile, and the disk may change between any two system calls.
//
// Confinement happens at open time. A path is walked one name at a time from
// its root's handle, never following a link; each link is resolved here and
// its target checked like any other path; and reads use the handle that was
// checked.
package files

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"cordon/hostfuncs/abi"
)

// Config is what policy fixes for a Tree. Every path in it is absolute.
type Config struct {
	Roots []string
	// Outer, if set, are the roots that Roots narrow. A root is then served only
	// if it lies under one of them with no link on the way.
	Outer []string
	// Protected files and folders are unreachable under any name.
	Protected []string
	// ProtectedPrefixes also covers their neighbours whose names start alike.
	ProtectedPrefixes []string
}

// Tree is a set of roots. It is safe for concurrent use.
type Tree struct {
	config Config
	roots  []*root
}

// A root may be missing at first, or be replaced later, so it is opened anew by
// each call. Where it really is, is fixed when it is first seen.
type root struct {
	given []string
	// outer is the root that this one narrows, if any.
	outer *root

	mu     sync.Mutex
	real   []string
	vetted identity
}

// NewTree touches nothing on disk, so that a hanging root cannot stall start-up.
func NewTree(config Config) *Tree {
	t := &Tree{config: config}
	for _, path := range config.Roots {
		given := split(filepath.Clean(path))
		added := &root{given: given}
		for _, outer := range config.Outer {
			if outer := split(filepath.Clean(outer)); hasPrefix(given, outer) && (added.outer == nil || len(outer) > len(added.outer.given)) {
				added.outer = &root{given: outer}
			}
		}
		known := slices.ContainsFunc(t.roots, func(r *root) bool { return slices.EqualFunc(r.given, given, sameName) })
		if !known && (config.Outer == nil || added.outer != nil) {
			t.roots = append(t.roots, added)
		}
	}
	return t
}

// location returns the root's path without links, or nil if it was never there.
func (r *root) location() []string {
	if r.outer != nil {
		if base := r.outer.location(); base != nil {
			return slices.Concat(base, r.given[len(r.outer.given):]) // vet refuses it if that has a link
		}
		return nil
	}
	r.mu.Lock()
	real := r.real
	r.mu.Unlock()
	if real != nil {
		return real
	}
	path, err := RealPath(join(r.given))
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil && r.real == nil {
		r.real = split(path)
	}
	return r.real
}

// open returns the root's folder, unless it is or lies in a protected one.
func (r *root) open(g *guard) (*dir, error) {
	real := r.location()
	if real == nil {
		_, err := RealPath(join(r.given))
		return nil, errors.Join(err, fs.ErrNotExist)
	}
	d, err := openPath(join(real))
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	known := r.vetted.same(d.id)
	r.mu.Unlock()
	if !known {
		err = vet(real, d, g)
	}
	if err == nil && g.protects(d.id) {
		err = errProtected
	}
	if err != nil {
		d.release()
		return nil, err
	}
	r.mu.Lock()
	r.vetted = d.id
	r.mu.Unlock()
	return d, nil
}

func vet(real []string, d *dir, g *guard) error {
	if now, err := RealPath(join(real)); err != nil || !slices.EqualFunc(split(now), real, sameName) {
		return errMoved
	}
	if id, err := identify(join(real)); err != nil || !id.same(d.id) {
		return errMoved
	}
	for n := range real {
		if id, err := identify(join(real[:n+1])); err != nil || g.protects(id) {
			return errProtected
		}
	}
	return nil
}

// Roots describes each root, with the reason if it cannot be served.
func (s *Session) Roots() []abi.RootView {
	views := []abi.RootView{}
	for _, r := range s.tree.roots {
		view := abi.RootView{Path: display(r.given)}
		if d, err := r.open(s.guard()); err != nil {
			view.Fault = cause(err)
		} else {
			d.release()
		}
		views = append(views, view)
	}
	return views
}

package datasets

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cordon/hostfuncs/data"
)

// A Holding is one part of a set, as it is on disk now.
type Holding struct {
	Name, Path string
	// From is the address or path that it came from. It is empty for what was put there by hand.
	From  string
	Added bool
	Files int
	Bytes int64
	// Newest is the latest of its files' times.
	Newest time.Time
}

// Days returns its age.
func (h Holding) Days() int { return max(0, int(time.Since(h.Newest).Hours()/24)) }

// Origin says how it came.
func (h Holding) Origin() string {
	switch {
	case h.From == "":
		return "put there by hand"
	case h.Added:
		return "added from " + h.From
	}
	return h.From
}

// List returns what a set has in its folder: each source, and then what was put there by hand.
func (s *Set) List(folder string) ([]Holding, error) {
	m, err := readManifest(folder)
	if err != nil {
		return nil, err
	}
	var holdings []Holding
	for _, installed := range m.Sources {
		h, err := measure(filepath.Join(folder, data.Store, installed.Folder))
		if err != nil {
			return nil, err
		}
		h.Name, h.From, h.Added = installed.Name, installed.From, installed.Added
		holdings = append(holdings, h)
	}
	byHand, err := s.listByHand(folder)
	return slices.DeleteFunc(append(holdings, byHand...), func(h Holding) bool { return h.Files == 0 }), err
}

// listByHand has a holding for each folder or zip at the top of a set, and one for all other files there.
func (s *Set) listByHand(folder string) ([]Holding, error) {
	holdings := []Holding{{Name: "loose files", Path: folder}}
	err := walkFiles(folder, func(name string, info fs.FileInfo) {
		if !s.takes(name) {
			return
		}
		top, _, nested := strings.Cut(name, "/")
		if !nested && extension(name) != ".zip" {
			holdings[0].include(info)
			return
		}
		if len(holdings) == 1 || holdings[len(holdings)-1].Name != top {
			holdings = append(holdings, Holding{Name: top, Path: filepath.Join(folder, top)})
		}
		holdings[len(holdings)-1].include(info)
	})
	return holdings, err
}

// measure counts all the files under a folder.
func measure(folder string) (Holding, error) {
	h := Holding{Path: folder}
	err := walkFiles(folder, func(_ string, info fs.FileInfo) { h.include(info) })
	return h, err
}

func (h *Holding) include(file fs.FileInfo) {
	h.Files++
	h.Bytes += file.Size()
	h.Newest = later(h.Newest, file.ModTime())
}

// walkFiles visits the files under a folder, which need not exist, but for its store and git's.
func walkFiles(folder string, visit func(name string, info fs.FileInfo)) error {
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (name == data.Store || entry.Name() == ".git") {
			return fs.SkipDir
		}
		if err == nil && entry.Type().IsRegular() {
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil {
				visit(name, info)
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

package files

import (
	"slices"
	"sync"
	"time"

	"cordon/hostfuncs/abi"
)

const (
	// maxStamps is how many files a view knows by content. Any others it knows by their time.
	maxStamps = 64
	// maxNamed is how many changed files a view names.
	maxNamed = 3
)

// A stamp says which content a file had.
type stamp struct {
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"`
	Ends     uint32 `json:"ends"`
}

// A View shows a call each file as it was when the call first opened it, or when
// the first page of the same result did, and notes the files for which that
// cannot be done. It is safe for concurrent use, and a nil View does nothing.
type View struct {
	mu sync.Mutex
	// started is when this call began, and seen is what it has opened.
	started time.Time
	seen    map[string]stamp
	// first is what the first page saw. It is zero in that page's own call.
	first bookmark
	// follow shows a file that has grown since the first page at its new size.
	follow  bool
	changes abi.Changes
}

// NewView starts a call's view.
func NewView() *View { return &View{started: time.Now(), seen: map[string]stamp{}} }

// admit takes in a file that was just opened, and shortens it to the size at which it was first seen.
func (v *View) admit(f *File) error {
	if v == nil {
		return nil
	}
	v.mu.Lock()
	was, again := v.seen[f.Path]
	hasRoom := len(v.seen) < maxStamps
	first, follow := v.first, v.follow
	v.mu.Unlock()
	if again {
		if f.Size < was.Size || f.checksumOfEnds(was.Size) != was.Ends {
			v.note(&v.changes.Changed, f.Path)
			return errRewritten
		}
		f.Size = was.Size
		return nil
	}
	v.continuePage(first, f, follow)
	if hasRoom {
		f.watch()
		v.mu.Lock()
		v.seen[f.Path] = stamp{f.Size, f.Modified, f.ends}
		v.mu.Unlock()
	}
	return nil
}

func (v *View) continuePage(first bookmark, f *File, follow bool) {
	was, known := first.Files[f.Path]
	switch {
	case !known:
		v.notice(f.Path, f.Modified)
	case f.Size == was.Size && f.Modified == was.Modified:
	case f.Size <= was.Size || f.checksumOfEnds(was.Size) != was.Ends:
		v.note(&v.changes.Changed, f.Path)
	case !follow:
		f.Size = was.Size
		v.note(&v.changes.Grown, f.Path)
	}
}

// notice notes a file or folder that was modified between the first page and now.
func (v *View) notice(path string, modified int64) {
	if v == nil {
		return
	}
	v.mu.Lock()
	first := v.first.Time
	v.mu.Unlock()
	if at := time.Unix(0, modified); !first.IsZero() && at.After(first) && at.Before(time.Now()) {
		v.note(&v.changes.Changed, path)
	}
}

func (v *View) note(paths *[]string, path string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(*paths) < maxNamed && !slices.Contains(*paths, path) {
		*paths = append(*paths, path)
	}
}

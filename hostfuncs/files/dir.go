package files

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/budget"
)

const (
	maxDepth   = 256
	maxEntries = 2_000_000
)

// A dir is an open folder. Scans hand its files to other goroutines, so it is
// closed when its last user releases it.
type dir struct {
	dirHandle
	id       identity
	modified int64
	extra    atomic.Int32
	// archive and member are set, in place of the handle, for a folder in an archive.
	archive *archive
	member  *member
}

func (d *dir) retain() { d.extra.Add(1) }

func (d *dir) release() {
	if d.extra.Add(-1) < 0 {
		d.close()
	}
}

// meta describes an entry itself, never what it links to.
type meta struct {
	kind           abi.Kind
	size, modified int64
	id             identity
	// onlineOnly marks a file whose content a cloud drive would have to download.
	onlineOnly bool
}

// A child's kind is a hint: opening it checks again.
type child struct {
	name string
	kind abi.Kind
	// listed is what the listing itself says of it, where it says more than the kind.
	listed *meta
}

// bytes is about what a child takes, with the spare room in its list.
func (c child) bytes() int { return len(c.name) + 64 }

func kindOf(mode fs.FileMode) abi.Kind {
	switch {
	case mode.IsRegular():
		return abi.File
	case mode&linkModes != 0:
		return abi.Link
	case mode.IsDir():
		return abi.Folder
	}
	return abi.Special
}

// children lists the folder by name, and charges memory for the list, which forget gives back.
func (d *dir) children(memory *budget.Memory) (children []child, err error) {
	if d.archive != nil {
		return d.members(memory)
	}
	listing, err := d.listing()
	if err != nil {
		return nil, err
	}
	defer listing.Close()
	for err == nil {
		var batch []fs.DirEntry
		batch, err = listing.ReadDir(1024)
		children = slices.Grow(children, len(batch))
		for _, e := range batch {
			c := child{e.Name(), kindOf(e.Type()), listedMeta(e)}
			if len(children) == maxEntries || memory.Take(c.bytes()) != nil {
				forget(children, memory)
				return nil, errTooWide
			}
			children = append(children, c)
		}
	}
	slices.SortFunc(children, func(a, b child) int { return strings.Compare(a.name, b.name) })
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return children, err
}

func forget(children []child, memory *budget.Memory) {
	size := 0
	for _, c := range children {
		size += c.bytes()
	}
	memory.Give(size)
}

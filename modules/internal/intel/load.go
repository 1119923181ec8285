package intel

import (
	"fmt"
	"strings"
	"time"

	"cordon/modules/sdk"
)

const installed = sdk.Data("feeds")

var errNoFeeds = sdk.Errorf(sdk.NotFound, "no feeds are installed; give feed, or have the user install "+
	"a STIX bundle, CSV or list with `cordon data add feeds PATH`")

type walker func(sdk.Selection, func(sdk.Entry) bool) (sdk.Coverage, error)

// walk visits all under a folder that should be a feed, and notes what cannot be listed.
func (b *builder) walk(walk walker, folder string, visit func(name string)) error {
	var names []string
	covered, err := walk(sdk.Selection{Path: folder, SkipVCS: true, NamesOnly: true}, func(e sdk.Entry) bool {
		if e.Kind != sdk.KindFolder {
			names = append(names, e.Path)
		}
		return true
	})
	covered.VCS = 0 // a checkout's history is no feed
	b.gaps.Skip(covered)
	for _, name := range withoutMISPIndexes(names, &b.gaps) {
		visit(name)
	}
	return err
}

// loadInstalled opens the index that prepare made.
func loadInstalled() (*index, error) {
	stored, err := installed.Index()
	if sdk.CodeOf(err) == sdk.NotFound {
		return nil, errNoFeeds
	} else if err != nil {
		return nil, err
	}
	x, err := openIndex(stored)
	if err != nil || len(x.sources) > 0 {
		return x, err
	}
	if gaps := x.gaps.Sentences(); len(gaps) > 0 {
		return nil, sdk.Errorf(sdk.Invalid,
			"no feed in the feeds.path folder can be used (%s)", strings.Join(gaps, "; "))
	}
	return nil, errNoFeeds
}

// loadNamed makes an index, in memory, of a file or folder under the roots.
func loadNamed(path string, isFolder bool, now time.Time) (*index, error) {
	var stored pageList
	b := builder{out: &stored}
	var err error
	if isFolder {
		err = b.readFolder(path, now)
	} else {
		err = b.readNamed(path, "", now)
	}
	if err == nil {
		err = b.finish()
	}
	if err != nil {
		return nil, fmt.Errorf("feed %s: %w", path, err)
	}
	return openIndex(stored.reader())
}

// maxFolderBytes bounds the records of a folder of feeds, which a call holds in memory.
const maxFolderBytes = 32 << 20

var errFolderTooLarge = sdk.Errorf(sdk.TooLarge, "the feeds before it fill the %d MiB that a call has for a folder; "+
	"install them in the feeds.path folder", maxFolderBytes>>20)

func (b *builder) readFolder(folder string, now time.Time) error {
	err := b.walk(sdk.Walk, folder, func(name string) {
		if b.size > maxFolderBytes {
			b.leaveOut(name, errFolderTooLarge)
		} else if err := b.readNamed(name, name+": ", now); err != nil {
			b.leaveOut(name, err)
		}
	})
	if err != nil || len(b.sources) > 0 {
		return err
	}
	reasons := append([]string{"the folder has no feed that can be used"}, b.gaps.Sentences()...)
	return sdk.Errorf(sdk.Invalid, "%s", strings.Join(reasons, "; "))
}

func (b *builder) readNamed(path, label string, now time.Time) error {
	file, err := sdk.OpenText(path)
	if err != nil {
		return err
	}
	f := newFeed(b.out, label, now)
	err = f.read(file)
	if err == nil {
		err = b.add(file.Path, &f.contents)
	}
	if err != nil {
		b.size += f.size // no slot leads to what it wrote
		return err
	}
	b.own.named = append(b.own.named, file.Path)
	return nil
}

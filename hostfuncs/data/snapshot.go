package data

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"cordon/hostfuncs/statefile"
)

// `cordon data` never changes a file that a reader can see. It fills a new folder in the set's store, and
// then replaces the manifest, which names the folders that count. All outside the store is the operator's.
const (
	// Store is the folder, at the top of a set, that `cordon data` owns.
	Store = "_cordon"
	// ManifestFile is in the store, and ManifestFormat is the version of both.
	ManifestFile   = "manifest"
	ManifestFormat = 1
	// ReadersLock is in the store. Readers share it, and no folder that one of them may see is removed meanwhile.
	ReadersLock = "readers.lock"
)

// A Manifest lists what is installed in a set.
type Manifest struct {
	Format int `json:"format"`
	// Folders are those of the store that are part of the set.
	Folders []string `json:"folders"`
}

// ReadManifest returns the manifest of the set in a folder, and its text. Both are empty if there is none.
func ReadManifest(folder string) (m Manifest, text []byte, err error) {
	store := filepath.Join(folder, Store)
	text, err = statefile.Read(store, ManifestFile)
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil, nil
	} else if err != nil {
		return m, nil, err
	}
	if json.Unmarshal(text, &m) != nil || m.Format != ManifestFormat {
		return Manifest{}, nil, fmt.Errorf("%s has a manifest that is damaged, or from a later Cordon; "+
			"upgrade, or delete that folder and install its data again", store)
	}
	return m, text, nil
}

// A snapshot is a set as it was at one moment. Its files stay until it is closed.
type snapshot struct {
	Manifest
	lock *flock.Flock
	err  error
}

func takeSnapshot(ctx context.Context, folder string) *snapshot {
	s := &snapshot{lock: flock.New(filepath.Join(folder, Store, ReadersLock), flock.SetFlag(os.O_RDONLY))}
	_, s.err = s.lock.TryRLockContext(ctx, 2*time.Millisecond)
	if s.err == nil || errors.Is(s.err, fs.ErrNotExist) {
		s.Manifest, _, s.err = ReadManifest(folder)
	}
	return s
}

// hides reports whether a path is in the store and no part of the set.
func (s *snapshot) hides(name string) bool {
	folder, entry := path.Split(name)
	return folder == Store+"/" && !slices.Contains(s.Folders, entry)
}

func (s *snapshot) Close() error { return s.lock.Close() }

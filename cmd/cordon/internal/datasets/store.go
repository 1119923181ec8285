package datasets

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"cordon/hostfuncs/data"
	"cordon/hostfuncs/statefile"
)

const (
	writerLock = "writer.lock"
	lockRetry  = 10 * time.Millisecond
)

// A manifest is what servers read, and what only this command needs.
type manifest struct {
	data.Manifest
	Sources []source `json:"sources"`
}

// A source is one download, or one thing that was added. It has a folder of the store to itself.
type source struct {
	Name   string `json:"name"`
	Folder string `json:"folder"`
	// Added tells the operator's own from a publisher's. Neither replaces the other.
	Added bool `json:"added,omitempty"`
	// From is its address or path.
	From  string `json:"from"`
	Files int    `json:"files"`
	Bytes int64  `json:"bytes"`

	// The rest tell whether a download has changed.
	SHA256       string `json:"sha256,omitempty"`
	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"last_modified,omitempty"`
	// AddedAfter is when a TAXII server got the last object that was pulled, in its own words.
	AddedAfter string `json:"added_after,omitempty"`
}

func readManifest(folder string) (m manifest, err error) {
	_, text, err := data.ReadManifest(folder)
	if err != nil || text == nil {
		return m, err
	}
	if err := json.Unmarshal(text, &m); err != nil {
		return m, fmt.Errorf("the manifest in %s is damaged: %w", filepath.Join(folder, data.Store), err)
	}
	return m, nil
}

// A store is the part of a set that this command owns, held for one writer.
type store struct {
	dir  string
	lock *flock.Flock
	// live is the manifest on disk.
	live manifest
	// last is the highest number that a folder has had.
	last int
	// patience is how long a sweep waits for readers.
	patience time.Duration
}

// openStore waits for any other writer, calling waiting first, and clears away what a killed one left.
func openStore(ctx context.Context, folder string, patience time.Duration, waiting func()) (*store, error) {
	s := &store{dir: filepath.Join(folder, data.Store), patience: patience}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	s.lock = flock.New(filepath.Join(s.dir, writerLock))
	locked, err := s.lock.TryLock()
	if err == nil && !locked {
		waiting()
		_, err = s.lock.TryLockContext(ctx, lockRetry)
	}
	if err == nil {
		s.live, err = readManifest(folder)
	}
	if err == nil {
		err = s.sweep(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.lock.Close())
	}
	return s, nil
}

// close removes all that is no part of the set, and lets the next writer in.
func (s *store) close(ctx context.Context) {
	_ = s.sweep(context.WithoutCancel(ctx)) // no reader sees what is left, and the next writer tries again
	_ = s.lock.Close()
}

// sweep removes what the manifest does not name, once every reader of an older manifest is done.
func (s *store) sweep(ctx context.Context) error {
	entries, err := os.ReadDir(s.dir)
	if err != nil {
		return err
	}
	var stale []string
	for _, entry := range entries {
		name := entry.Name()
		_, notNumbered := strconv.Atoi(name)
		if statefile.IsDraft(name) || notNumbered == nil && !slices.Contains(s.live.Folders, name) {
			stale = append(stale, name)
		}
	}
	for _, name := range slices.Concat(stale, s.live.Folders) {
		number, _ := strconv.Atoi(name)
		s.last = max(s.last, number)
	}
	readers := flock.New(filepath.Join(s.dir, data.ReadersLock))
	idle, err := readers.TryLock() // this also makes the file, which a reader cannot
	if err == nil && !idle && len(stale) > 0 {
		ctx, cancel := context.WithTimeout(ctx, s.patience)
		defer cancel()
		idle, _ = readers.TryLockContext(ctx, lockRetry)
	}
	// Those that come later read the live manifest.
	if err = errors.Join(err, readers.Close()); err != nil || !idle {
		return err
	}
	for _, name := range stale {
		_ = os.RemoveAll(filepath.Join(s.dir, name)) // on Windows, one that is open goes next time
	}
	return nil
}

// newFolder makes a folder that no reader sees until commit names it.
func (s *store) newFolder() (name string, err error) {
	s.last++
	name = strconv.Itoa(s.last)
	return name, os.Mkdir(filepath.Join(s.dir, name), 0o700)
}

// find returns the live source that one of this name would replace.
func (s *store) find(name string, added bool) (old source, found bool) {
	for _, live := range s.live.Sources {
		if live.Name == name && live.Added == added {
			return live, true
		}
	}
	return source{}, false
}

// isIntact reports whether a source still has as many files and bytes as were installed.
func (s *store) isIntact(installed source) bool {
	now, err := measure(filepath.Join(s.dir, installed.Folder))
	return err == nil && now.Files == installed.Files && now.Bytes == installed.Bytes
}

// commit puts sources in place of those of their names, all in one rename.
func (s *store) commit(fresh ...source) error {
	next := manifest{Manifest: data.Manifest{Format: data.ManifestFormat}}
	for _, old := range s.live.Sources {
		replaces := func(f source) bool { return f.Name == old.Name && f.Added == old.Added }
		if !slices.ContainsFunc(fresh, replaces) {
			next.Sources = append(next.Sources, old)
		}
	}
	next.Sources = append(next.Sources, fresh...)
	for _, kept := range next.Sources {
		next.Folders = append(next.Folders, kept.Folder)
	}
	text, err := json.MarshalIndent(next, "", "  ")
	if err != nil {
		return err
	}
	if err := statefile.Write(s.dir, data.ManifestFile, text); err != nil {
		return err
	}
	s.live = next
	return nil
}

package data

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/budget"
	"cordon/hostfuncs/files"
	"cordon/hostfuncs/trail"
)

// A module turns a data set into an index once, in a run that has that set and nothing else, so nothing that
// one call saw can reach another. The index is a file in the cache that ends in its checksum. Its name
// is a digest of the module and of the set's listing.

const (
	prepareTime = 10 * time.Minute
	sealBytes   = 4
)

// A workshop is the preparing of one process. It goes on for the next caller if this one gives up.
type workshop struct {
	ctx  context.Context
	stop context.CancelFunc
	// hopeless maps an index's path to the error of a run that reached a limit.
	hopeless sync.Map
}

func (w *workshop) Close() error {
	w.stop()
	return nil
}

// An index is an open file, or why there is none.
type index struct {
	file *os.File
	err  error
}

// indexes are a call's. It keeps them open, so that a newer one can take their place in the cache.
type indexes map[string]index

func (all indexes) Close() error {
	for _, found := range all {
		_ = found.file.Close() // it was only read, or is nil
	}
	return nil
}

// A draft is the index that a run is writing.
type draft struct {
	to   io.Writer
	size int
}

var (
	workshopOf = hostfuncs.OpenOnce(func(*hostfuncs.Env) *workshop {
		w := new(workshop)
		w.ctx, w.stop = context.WithCancel(context.Background())
		return w
	})
	indexesOf = hostfuncs.BindOnce(func(*hostfuncs.Call) indexes { return indexes{} })
	draftOf   = hostfuncs.BindOnce(func(*hostfuncs.Call) *draft { return new(draft) })
)

// prepareAll finds or makes the index of each set that the module prepares.
func prepareAll(c *hostfuncs.Call) {
	for _, set := range c.Scope.Prepares {
		if setsOf(c.Env)[set] != nil && c.Spawn != nil {
			_ = Prepare(c, set) // the call is told when it reads the index
		}
	}
}

// Prepare finds or makes a module's index of one set, and gives it to the call.
func Prepare(c *hostfuncs.Call, set string) error {
	ctx, cancel := context.WithTimeout(workshopOf(c.Env).ctx, prepareTime)
	scope := hostfuncs.Scope{Module: c.Scope.Module, Digest: c.Scope.Digest, MemoryMiB: c.Scope.MemoryMiB}
	run := &hostfuncs.Call{
		Env: c.Env, Scope: scope, Ctx: ctx, WrapUp: time.Now().Add(prepareTime), Preparing: set,
		Memory: budget.New(scope.MemoryMiB), Progress: c.Progress, Spawn: c.Spawn,
	}
	found, abandoned := make(chan index), c.Ctx.Done()
	go func() {
		defer cancel()
		file, err := findOrMake(run)
		_ = run.Close() // it only read
		select {
		case found <- index{file, err}:
		case <-abandoned:
			_ = file.Close()
		}
	}()
	select {
	case indexesOf(c)[set] = <-found:
		return indexesOf(c)[set].err
	case <-abandoned:
		return c.Ctx.Err()
	}
}

func findOrMake(run *hostfuncs.Call) (*os.File, error) {
	key, err := keyOf(run)
	if err != nil {
		return nil, err
	}
	// Servers that share the cache may keep a set in different places.
	place := sha256.Sum256([]byte(Folders(run.Env.Settings)[run.Preparing]))
	folder := filepath.Join(run.Env.CacheDir(), "prepared", fmt.Sprintf("%s.%x", run.Scope.Module, place[:8]))
	path := filepath.Join(folder, key)
	if file := openSealed(path); file != nil {
		return file, nil
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	// Other calls and other servers wait here, and then find the work done.
	lock := flock.New(folder + ".lock")
	defer lock.Close()
	if _, err := lock.TryLockContext(run.Ctx, 20*time.Millisecond); err != nil {
		return nil, err
	}
	if file := openSealed(path); file != nil {
		return file, nil
	}
	hopeless := &workshopOf(run.Env).hopeless
	if earlier, known := hopeless.Load(path); known {
		return nil, earlier.(error)
	}
	err = write(run, path)
	if code := abi.CodeOf(err); code == abi.TooLarge || code == abi.Timeout {
		hopeless.Store(path, err)
	}
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}

// keyOf digests the module and the name, size and time of each file in the set.
func keyOf(run *hostfuncs.Call) (string, error) {
	session, err := Open(run, run.Preparing)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	walk := &files.Walk{Sizes: true, SkipVCS: true, Visit: func(e *files.Entry) bool {
		if e.Kind != abi.Folder { // the store's time changes with each download, even one that fails
			sum.Write(abi.AppendEntry(nil, e.Entry))
		}
		return true
	}}
	err = session.Walk("", walk)
	fmt.Fprintf(sum, "%q %q %v", run.Scope.Digest, run.Preparing, walk.Coverage)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}

// write has the module make an index, in place of any older one.
func write(run *hostfuncs.Call, path string) error {
	details := trail.Details{Path: Folders(run.Env.Settings)[run.Preparing], Subject: run.Scope.Module}
	if err := run.Env.Announce("data.prepare", "", details); err != nil {
		return err
	}
	stale, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range stale {
		_ = os.Remove(filepath.Join(filepath.Dir(path), entry.Name())) // one that is in use goes next time
	}
	f, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	seal := crc32.NewIEEE()
	draftOf(run).to = io.MultiWriter(f, seal)
	if _, err = run.Spawn(run, nil); err == nil {
		_, err = f.Write(seal.Sum(nil))
	}
	if err = errors.Join(err, f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// openSealed returns nil unless a whole index is at path. It detects accidents, not someone who can write the cache.
func openSealed(path string) *os.File {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	size, _ := f.Seek(0, io.SeekEnd) // after a failure the seal cannot be read
	sum, seal := crc32.NewIEEE(), make([]byte, sealBytes)
	_, sumErr := io.Copy(sum, io.NewSectionReader(f, 0, size-sealBytes))
	_, sealErr := f.ReadAt(seal, size-sealBytes)
	if sumErr != nil || sealErr != nil || binary.BigEndian.Uint32(seal) != sum.Sum32() {
		f.Close()
		return nil
	}
	return f
}

func put(c *hostfuncs.Call, r abi.Bytes) (none abi.Empty, err error) {
	d := draftOf(c)
	d.size += len(r.Body)
	switch {
	case d.to == nil:
		err = trail.Faultf("not_preparing", abi.Denied, "only the first instance of a run that prepares can write")
	case d.size > abi.MaxIndexBytes:
		err = abi.Errorf(abi.TooLarge, "an index may have %d MiB", abi.MaxIndexBytes>>20)
	default:
		_, err = d.to.Write(r.Body)
	}
	return none, err
}

func readIndex(c *hostfuncs.Call, r abi.IndexRequest) (response abi.IndexResponse, err error) {
	found, known := indexesOf(c.Whole())[r.Set]
	switch {
	case !known:
		return response, trail.Faultf("unknown_data_set", abi.Denied, "this module prepares no such data set")
	case found.err != nil:
		cause := abi.AsError(found.err)
		return response, abi.Errorf(cause.Code, "the %s data could not be prepared: %s", r.Set, cause.Message)
	case r.Offset < 0 || r.Length < 0 || r.Length > abi.MaxReadBytes:
		return response, abi.Errorf(abi.Invalid, "a read takes 0 to %d bytes, from offset 0 or more", abi.MaxReadBytes)
	}
	end, err := found.file.Seek(-sealBytes, io.SeekEnd)
	response.Size, response.Body = end, make([]byte, max(min(int64(r.Length), end-r.Offset), 0))
	if err == nil && len(response.Body) > 0 {
		_, err = found.file.ReadAt(response.Body, r.Offset)
	}
	return response, err
}

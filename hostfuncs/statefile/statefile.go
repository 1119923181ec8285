// Package statefile reads and replaces the small files that Cordon's processes
// share, so that a reader or a crash never meets half of one.
//
// It trusts the caller's folder, and no name can lead out of it. It goes
// through os.Root, which on Windows can also replace a file that is being read.
package statefile

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const (
	maxBytes     = 8 << 20
	lockPatience = 10 * time.Second
)

// Read returns the content of a file in folder.
func Read(folder, name string) ([]byte, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || info.Size() > maxBytes {
		return nil, fmt.Errorf("%s is not a regular file of at most %d bytes", file.Name(), maxBytes)
	}
	return io.ReadAll(io.LimitReader(file, maxBytes))
}

// Write puts content in place of a file in folder, private to the user.
func Write(folder, name string, content []byte) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	draft := "." + rand.Text()
	file, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = root.Rename(draft, name)
	}
	if err != nil {
		return errors.Join(err, root.Remove(draft))
	}
	// This makes the rename outlast a power cut. Windows cannot flush a folder.
	if entries, err := root.Open("."); err == nil {
		_ = entries.Sync()
		entries.Close()
	}
	return nil
}

// IsDraft reports whether name is that of a file which Write has not put in place:
// not yet, or never, if its process was killed.
func IsDraft(name string) bool {
	const alphabet, length = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 26 // those of rand.Text
	return len(name) > length && strings.TrimRight(name, alphabet) == "."
}

// Rename puts one file in folder in place of another.
func Rename(folder, from, to string) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.Rename(from, to)
}

// Locked runs work while no other goroutine or process does so for folder,
// which it makes if need be.
func Locked(ctx context.Context, folder string, work func() error) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	lock := flock.New(filepath.Join(folder, ".lock"))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock %s: %w", folder, err)
	}
	defer lock.Close()
	return work()
}

package semgrep

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// The parts of a scratch folder.
const (
	sourceFolder = "src"
	rulesFolder  = "rules"
	homeFolder   = "home" // the only one that Semgrep needs to write
)

// A scratch is the private folder of one scan, in the staging folder.
type scratch struct{ dir string }

func (s scratch) path(parts ...string) string { return filepath.Join(s.dir, filepath.Join(parts...)) }

// newScratch makes one under a new name, so that nothing left by an earlier scan can be in it.
func newScratch(staging string) (scratch, error) {
	s := scratch{filepath.Join(staging, rand.Text())}
	return s, errors.Join(
		os.MkdirAll(s.path(rulesFolder), 0o700),
		os.MkdirAll(s.path(homeFolder), 0o700),
		s.newProject(sourceFolder),
	)
}

// newProject makes a folder in which Semgrep ignores no file.
func (s scratch) newProject(folder string) error {
	return errors.Join(
		// Semgrep looks upwards for a project, whose ignore files it then
		// obeys. An empty .git ends that search here.
		os.MkdirAll(s.path(folder, ".git"), 0o700),
		// With no ignore file at all, Semgrep skips test and vendor folders.
		os.WriteFile(s.path(folder, ".semgrepignore"), nil, 0o600),
	)
}

// lockOf returns the lock that a scan holds on the whole staging folder. The OS drops
// it when its owner dies, which is how sweep tells a crash from another server's scan.
func lockOf(staging string) *flock.Flock { return flock.New(staging + ".lock") }

// sweep removes the copies that a crashed process left in a staging folder.
func sweep(staging string) error {
	if _, err := os.Stat(staging); err != nil {
		return nil //nolint:nilerr // There is nothing to remove.
	}
	lock := lockOf(staging)
	if abandoned, err := lock.TryLock(); !abandoned {
		return err
	}
	return errors.Join(os.RemoveAll(staging), lock.Unlock())
}

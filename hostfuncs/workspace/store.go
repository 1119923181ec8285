package workspace

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files"
	"cordon/hostfuncs/statefile"
)

// recordFormat is the version of a stored record.
const recordFormat = 1

// The values that a record may hold.
var (
	Kinds    = []string{"test", "lint", "build"}
	Statuses = []abi.CheckStatus{abi.CheckPass, abi.CheckFail, abi.CheckUnknown}
)

// record is one check's file. A file for each check lets two commands record at
// once with no lock.
type record struct {
	Format int             `json:"format"`
	Status abi.CheckStatus `json:"status"`
	// Recorded is for the person who looks at the file. No module sees it.
	Recorded time.Time `json:"recorded"`
}

// Store keeps the recorded checks of one workspace.
type Store struct {
	workspace string // its real path
	folder    string
	key       string
}

// OpenStore finds a workspace's records in a folder that all workspaces share.
// They are keyed by its real path, so every route to it finds the same ones.
// Its errors name no path, in case one is pasted into a chat.
func OpenStore(folder, workspace string) (Store, error) {
	resolved, err := filepath.Abs(workspace)
	if err == nil {
		resolved, err = keyPath(resolved)
	}
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(resolved)
	}
	switch {
	case workspace == "":
		return Store{}, errors.New("no workspace is set\nhint: pass --workspace DIR")
	case err != nil:
		return Store{}, fmt.Errorf("the workspace cannot be opened: %w", cmp.Or(errors.Unwrap(err), err))
	case !info.IsDir():
		return Store{}, errors.New("the workspace is not a folder")
	case holds(info, folder):
		// Whatever can edit the code could then also write PASS.
		return Store{}, errors.New("the workspace holds Cordon's own records\n" +
			"hint: name the project's folder, or set CORDON_HOME to a folder outside it")
	}
	return Store{workspace: resolved, folder: folder, key: fmt.Sprintf("%x", sha256.Sum256([]byte(resolved)))}, nil
}

// keyPath returns the spelling of a workspace that format 1 keys its records by.
// Behind a junction on Windows there is none, and the real path serves.
func keyPath(workspace string) (string, error) {
	if path, err := filepath.EvalSymlinks(workspace); err == nil {
		return path, nil
	}
	return files.RealPath(workspace)
}

// holds reports whether path, which need not exist yet, is at or under a folder.
func holds(folder fs.FileInfo, path string) bool {
	for {
		if resolved, err := files.RealPath(path); err == nil {
			path = resolved
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(info, folder) {
			return true
		}
		parent := filepath.Dir(path)
		if parent == path {
			return false
		}
		path = parent
	}
}

func (s Store) file(kind string) string { return filepath.Join(s.folder, s.key+"."+kind+".json") }

// Record stores a person's assertion about one check. No host function calls it.
func (s Store) Record(kind string, status abi.CheckStatus) error {
	if !slices.Contains(Kinds, kind) {
		return fmt.Errorf("unknown kind %q: use test, lint or build", kind)
	}
	if !slices.Contains(Statuses, status) {
		return fmt.Errorf("unknown status %q: use PASS, FAIL or UNKNOWN", status)
	}
	if err := os.MkdirAll(s.folder, 0o700); err != nil {
		return err
	}
	content, err := json.Marshal(record{Format: recordFormat, Status: status, Recorded: time.Now().UTC().Truncate(time.Second)})
	if err != nil {
		return err
	}
	return statefile.Write(s.folder, filepath.Base(s.file(kind)), content)
}

// Checks returns what was recorded. A damaged record is an error: as UNKNOWN it
// could hide a FAIL.
func (s Store) Checks() (abi.Checks, error) {
	lint, lintErr := s.status("lint")
	test, testErr := s.status("test")
	build, buildErr := s.status("build")
	return abi.Checks{Lint: lint, Test: test, Build: build}, errors.Join(lintErr, testErr, buildErr)
}

func (s Store) status(kind string) (abi.CheckStatus, error) {
	data, err := os.ReadFile(s.file(kind))
	if errors.Is(err, fs.ErrNotExist) {
		return abi.CheckUnknown, nil
	} else if err != nil {
		return "", err
	}
	var r record
	if json.Unmarshal(data, &r) != nil || r.Format != recordFormat || !slices.Contains(Statuses, r.Status) {
		return "", fmt.Errorf("%s is damaged, or is not a record of format %d\nhint: record the %s check again", s.file(kind), recordFormat, kind)
	}
	return r.Status, nil
}

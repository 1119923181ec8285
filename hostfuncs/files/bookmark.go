package files

import (
	"encoding/json"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"cordon/hostfuncs/abi"
)

// bookmarkLife is how long after a first page a later one can still continue it.
const bookmarkLife = 24 * time.Hour

// A bookmark is what the first page of a result saw of the files. It holds only
// what the host observed. Losing one loses no more than that.
type bookmark struct {
	Time  time.Time        `json:"time"`
	Files map[string]stamp `json:"files"`
}

// Continue makes the view that of the first page, if its bookmark is at path.
// Call it before any file is opened.
func (v *View) Continue(path string, r abi.ContinueRequest) abi.FirstPage {
	var first bookmark
	text, _ := os.ReadFile(path) // a caller may start at any page
	if json.Unmarshal(text, &first) != nil || time.Since(first.Time) > bookmarkLife {
		return abi.FirstPage{}
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.first, v.follow = first, r.Follow
	return abi.FirstPage{Time: first.Time.UnixNano()}
}

// Finish returns what had changed. A first page that another follows leaves its bookmark at path.
func (v *View) Finish(path string, r abi.FinishRequest) abi.Changes {
	v.mu.Lock()
	defer v.mu.Unlock()
	switch {
	case !v.first.Time.IsZero():
	case r.More:
		sweepBookmarks(filepath.Dir(path))
		text, _ := json.Marshal(bookmark{v.started, v.seen}) // times, strings and numbers always encode
		v.changes.Unmarked = os.WriteFile(path, text, 0o600) != nil
	default:
		_ = os.Remove(path) // an earlier run of the query may have left one
	}
	return v.changes
}

// nextSweep is in Unix seconds.
var nextSweep atomic.Int64

// sweepBookmarks makes their folder, and once an hour removes those that have expired.
func sweepBookmarks(folder string) {
	_ = os.MkdirAll(folder, 0o700) // if this fails, so does the write that follows
	if time.Now().Unix() < nextSweep.Load() {
		return
	}
	nextSweep.Store(time.Now().Add(time.Hour).Unix())
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > bookmarkLife {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}

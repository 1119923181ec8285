package files

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
)

var longLog = strings.Repeat("an old line\n", 1<<20)

func appendTo(path, text string) error {
	f, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = f.WriteString(text)
	return err
}

// rotations are the ways in which a log stops being the one that was opened.
var rotations = map[string]func(path string) error{
	"truncated": func(path string) error { return os.Truncate(path, 1<<20) },
	"refilled": func(path string) error {
		return os.WriteFile(path, []byte(strings.Repeat("a new line.\n", 2<<20)), 0o644)
	},
	"replaced by a longer file": func(path string) error {
		if err := os.Rename(path, path+".1"); err != nil {
			return err
		}
		return os.WriteFile(path, []byte(strings.Repeat("a new line.\n", 2<<20)), 0o644)
	},
	"replaced": func(path string) error {
		if err := os.Rename(path, path+".1"); err != nil {
			return err
		}
		return os.WriteFile(path, []byte("a new line\n"), 0o644)
	},
}

// A midway is a context that runs a function once reading has begun. Reading asks it whether to go on.
type midway struct {
	context.Context
	read *atomic.Int64
	run  func()
}

func (m midway) Err() error {
	if m.read.Load() > 0 {
		m.run()
	}
	return nil
}

// changing returns a session over a log, to which something happens in the middle of a hash.
func changing(t *testing.T, change func(path string) error) *Session {
	top := world(t, map[string]string{"log": longLog})
	s, path := over(t, top), filepath.Join(top, "log")
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Minute)))
	s.ctx = midway{s.ctx, s.options.Progress, sync.OnceFunc(func() { assert.NoError(t, change(path)) })}
	return s
}

func TestAFileThatChangesUnderAHashGivesNoDigest(t *testing.T) {
	changes := map[string]func(string) error{"overwritten": func(path string) error {
		return os.WriteFile(path, []byte(longLog[:6<<20]+"X"+longLog[6<<20+1:]), 0o644)
	}}
	for name, change := range rotations {
		changes[name] = change
	}
	for name, change := range changes {
		s := changing(t, change)
		_, err := s.Hash(abi.HashRequest{Path: "log", Algorithm: "sha256"})
		assert.ErrorContains(t, err, "log changed while it was being read", name)
	}
}

func TestAGrowingFileIsHashedAsItWasOpened(t *testing.T) {
	s := changing(t, func(path string) error { return appendTo(path, "more\n") })
	got, err := s.Hash(abi.HashRequest{Path: "log", Algorithm: "sha256"})
	require.NoError(t, err)
	want, err := over(t, world(t, map[string]string{"log": longLog})).Hash(abi.HashRequest{Path: "log",
		Algorithm: "sha256"})
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestAFileThatChangesUnderAScanIsReported(t *testing.T) {
	for name, change := range rotations {
		top := world(t, map[string]string{"log": longLog})
		require.NoError(t, os.Chtimes(filepath.Join(top, "log"), time.Time{}, time.Now().Add(-time.Minute)))
		s := over(t, top)
		// Every line matches, so the scan waits for its reader long before the end.
		everyLine := abi.Payload{Body: (&abi.Table{Next: []uint16{abi.Match}}).Append(nil)}
		batch, err := s.Scan(abi.ScanRequest{Payload: everyLine})
		require.NoError(t, change(filepath.Join(top, "log")))
		for err == nil && batch.Cursor != 0 {
			batch, err = s.Scan(abi.ScanRequest{Selection: abi.Selection{Cursor: batch.Cursor}})
		}
		require.NoError(t, err)
		require.Len(t, batch.Coverage.Problems, 1, name)
		assert.Contains(t, batch.Coverage.Problems[0], "log changed while it was being read", name)
	}
}

func TestAFileThatChangesBetweenTheReadsOfOneCallIsRefused(t *testing.T) {
	for name, change := range rotations {
		top := world(t, map[string]string{"log": longLog})
		require.NoError(t, os.Chtimes(filepath.Join(top, "log"), time.Time{}, time.Now().Add(-time.Minute)))
		s := over(t, top)
		opened, err := s.Read(abi.ReadRequest{Path: "log", Keep: true, Length: 10})
		require.NoError(t, err)
		require.NoError(t, change(filepath.Join(top, "log")))
		_, err = s.Read(abi.ReadRequest{Handle: opened.Handle, Offset: 10, Length: 10})
		assert.ErrorContains(t, err, "log changed while it was being read", name)
		assert.Contains(t, read(s, "log"), "log changed while it was being read", name)
	}
}

func TestALaterPageSeesFilesAsTheFirstDidOrNamesThem(t *testing.T) {
	top := world(t, map[string]string{"grows": "one\n", "rotates": "one\n", "rests": "one\n", "unread/a": "one\n"})
	mark := filepath.Join(t.TempDir(), "pages", "query")
	first := over(t, top)
	for _, name := range []string{"grows", "rotates", "rests"} {
		require.Equal(t, "one\n", read(first, name))
	}
	assert.Zero(t, first.options.View.Finish(mark, abi.FinishRequest{More: true}))

	time.Sleep(20 * time.Millisecond) // files' times are coarser than the clock
	require.NoError(t, appendTo(filepath.Join(top, "grows"), "two\n"))
	require.NoError(t, os.WriteFile(filepath.Join(top, "rotates"), []byte("another\n"), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(top, "unread", "b"), nil, 0o644))
	page := func(follow bool) (string, abi.Changes) {
		s := over(t, top)
		assert.NotZero(t, s.options.View.Continue(mark, abi.ContinueRequest{Follow: follow}).Time)
		text := read(s, "grows") + read(s, "rotates") + read(s, "rests")
		list(t, s, "unread")
		return text, s.options.View.Finish(mark, abi.FinishRequest{})
	}
	text, changes := page(false)
	assert.Equal(t, "one\nanother\none\n", text)
	assert.Equal(t, abi.Changes{Changed: []string{"rotates", "unread/"}, Grown: []string{"grows"}}, changes)
	text, changes = page(true)
	assert.Equal(t, "one\ntwo\nanother\none\n", text)
	assert.Empty(t, changes.Grown)
}

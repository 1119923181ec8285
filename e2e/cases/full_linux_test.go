package cases

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"cordon/e2e/harness"
)

func TestAFullDiskLeavesACaseAsItWas(t *testing.T) {
	s := serveCases(t, harness.Tree(t, map[string]string{"a.log": strings.Repeat("long ", 20_000)}), harness.Options{})
	room := func(bytes uint64) {
		limit := &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}
		require.NoError(t, unix.Prlimit(s.Cmd.Process.Pid, unix.RLIMIT_FSIZE, limit, nil))
	}
	s.OK("case_add", arguments{"case": "c", "note": "kept", "refs": "a.log#1"})
	files, err := filepath.Glob(filepath.Join(s.Home, "data", "cases", "*.case"))
	require.NoError(t, err)
	before, err := os.ReadFile(files[0])
	require.NoError(t, err)

	room(uint64(len(before) + 500))
	assert.Contains(t, s.Fail("case_add", arguments{"case": "c", "note": "lost", "refs": "a.log#1"}),
		"nothing was changed")
	room(50_000)
	assert.Contains(t, s.Fail("case_add", arguments{"case": "d", "note": "lost", "refs": "a.log#1"}),
		"nothing was changed")
	room(unix.RLIM_INFINITY)
	after, err := os.ReadFile(files[0])
	require.NoError(t, err)
	assert.Equal(t, before, after)

	s.OK("case_add", arguments{"case": "c", "note": "later"})
	assert.Contains(t, s.OK("case_show", arguments{"case": "c"}), `"agent_notes":["kept","later"]`)
	assert.Contains(t, s.OK("case_show", nil), `"cases":1`)
}

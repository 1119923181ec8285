package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

// peakMB returns the most memory that a server has had resident.
func peakMB(t *testing.T, s *harness.Server) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.Cmd.Process.Pid))
	require.NoError(t, err)
	kib, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	require.NoError(t, err)
	t.Logf("peak: %d KiB", kib)
	return kib * 1024 / 1e6
}

func TestASearchThatMatchesEveryByteStaysSmallOnAnyNumberOfCores(t *testing.T) {
	files := map[string]string{"one/log": strings.Repeat("\n", 64<<20)}
	for i := range 1500 {
		files[fmt.Sprint("many/", i)] = strings.Repeat("\n", 40<<10)
	}
	root := harness.Tree(t, files)
	// Compiling is not part of a call's memory, so another server fills the cache.
	harness.Start(t, harness.Options{Args: []string{"--root", root}}).OK("search_text", harness.Args{"pattern": "^"})
	for _, cores := range []string{"2", "16", "64"} {
		s := harness.Start(t, harness.Options{Args: []string{"--root", root}, Env: []string{"GOMAXPROCS=" + cores}})
		assert.Contains(t, s.OK("search_text", harness.Args{"pattern": "^", "path": "one", "offset": 3e6}),
			"one/log:3000001:")
		assert.Contains(t, s.OK("search_text", harness.Args{"pattern": "^", "path": "many", "offset": 3e6}),
			"matches 3000001-")
		assert.Less(t, peakMB(t, s), 150, cores)
	}
}

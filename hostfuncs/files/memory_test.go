package files

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/budget"
)

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // pools last for two
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestScansThatNobodyReadsHoldNoMoreThanTheCallIsCharged(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(16))
	files := map[string]string{"large": strings.Repeat("\n", 40<<20)}
	for i := range 1000 {
		files[fmt.Sprint("small/", i)] = strings.Repeat("\n", 20<<10)
	}
	s := over(t, world(t, files))
	clear(files)
	for _, mib := range []int{256, 20} {
		leaveScansUnread(t, s, mib)
	}
}

func leaveScansUnread(t *testing.T, s *Session, mib int) {
	s.options.Memory = budget.New(mib)
	before := liveBytes()
	for _, path := range []string{"large", "small", "large", "small"} {
		everyLine := abi.Payload{Body: (&abi.Table{Next: []uint16{abi.Match}}).Append(nil)}
		batch, err := s.Scan(abi.ScanRequest{Selection: abi.Selection{Path: path}, Payload: everyLine})
		require.NoError(t, err)
		require.NotZero(t, batch.Cursor)
	}
	time.Sleep(time.Second) // the longer they run ahead, the more this proves
	assert.Less(t, liveBytes()-before, mib<<20-s.options.Memory.Left())
	s.options.Handles.Close()
	assert.Eventually(t, func() bool { return s.options.Memory.Left() == mib<<20 }, time.Minute, time.Millisecond)
}

func TestWhatDoesNotFitTheCallsMemoryIsRefused(t *testing.T) {
	files := map[string]string{"packed": packed("text")}
	for i := range 1000 {
		files[fmt.Sprint("wide/", i)] = ""
	}
	s := over(t, world(t, files))
	s.options.Memory = budget.New(1)
	_, _, err := scanAll(s, "")
	assert.ErrorContains(t, err, "ran out of memory at its limit of 1 MiB")
	assert.Contains(t, read(s, "packed"), "ran out of memory")
	require.NoError(t, s.options.Memory.Take(1<<20-10_000))
	_, coverage := list(t, s, "wide")
	require.Len(t, coverage.Problems, 1)
	assert.Contains(t, coverage.Problems[0], "than fit the call's memory")
}

func TestOnlyThePartThatTheGuestHasReachedMayOverfillTheQueue(t *testing.T) {
	s := over(t, t.TempDir())
	_, c, err := s.newCursor(0, 0)
	require.NoError(t, err)
	defer c.Close()
	ahead := newPart()
	go c.put(ahead, piece{rows: make([]byte, queueBytes+1)})
	assert.Never(t, func() bool { return len(ahead.pieces) > 0 }, 200*time.Millisecond, 10*time.Millisecond)
	close(ahead.reached)
	assert.Eventually(t, func() bool { return len(ahead.pieces) > 0 }, time.Minute, time.Millisecond)
}

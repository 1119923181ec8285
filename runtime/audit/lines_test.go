package audit

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// rotatingLog writes n records of a tool, three to a file.
func rotatingLog(t *testing.T, path, tool string, n int) {
	log, err := Open(path, 700)
	require.NoError(t, err)
	defer log.Close()
	for range n {
		require.NoError(t, log.Append(Record{Tool: tool, Status: OK}))
	}
}

func positionsOf(t *testing.T, path string, after, through int64) (positions []int64) {
	require.NoError(t, Lines(path, after, through, func(position int64, _ []byte) bool {
		positions = append(positions, position)
		return true
	}))
	slices.Reverse(positions)
	return positions
}

func TestPositionsOutlastRotationAndLeadToABadRecord(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit.jsonl")
	rotatingLog(t, path, "t", 5)
	before := positionsOf(t, path, 0, math.MaxInt64)
	rotatingLog(t, path, "t", 6)
	all := positionsOf(t, path, 0, math.MaxInt64)
	require.Len(t, all, 11)
	assert.Equal(t, before, all[:5])
	for i := range all {
		for j := i + 1; j < len(all); j++ {
			assert.Equal(t, all[i+1:j+1], positionsOf(t, path, all[i], all[j]))
			assert.Equal(t, all[i:j], positionsOf(t, path, all[i]-1, all[j]-1))
		}
	}

	content, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, bytes.Replace(content, []byte(`"ok"`), []byte(`"no"`), 1), 0o600))
	_, err = Verify(path)
	var bad *BadRecord
	require.ErrorAs(t, err, &bad)
	assert.Equal(t, all[bad.Seq-1], bad.Position)
}

func TestALogMustContinueTheOneSeenEarlier(t *testing.T) {
	removeAll := func(t *testing.T, path string) { require.NoError(t, os.RemoveAll(filepath.Dir(path))) }
	for name, c := range map[string]struct {
		change func(t *testing.T, path string)
		cause  string
	}{
		"grown": {func(t *testing.T, path string) { rotatingLog(t, path, "t", 9) }, ""},
		"archived past the head": {func(t *testing.T, path string) {
			rotatingLog(t, path, "t", 9)
			require.NoError(t, os.Remove(path+rotatedSuffix(1)))
			require.NoError(t, os.Remove(path+rotatedSuffix(2)))
		}, ""},
		"cut": {func(t *testing.T, path string) {
			require.NoError(t, os.Truncate(path, 0))
		}, "had reached record 5"},
		"deleted": {removeAll, "had reached record 5"},
		"written anew": {func(t *testing.T, path string) {
			removeAll(t, path)
			rotatingLog(t, path, "other", 9)
		}, "the log was replaced"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "audit.jsonl")
			rotatingLog(t, path, "t", 5)
			earlier, err := Verify(path)
			require.NoError(t, err)
			c.change(t, path)
			_, err = VerifySince(path, earlier)
			if c.cause == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, c.cause)
			}
		})
	}
}

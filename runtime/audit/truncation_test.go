package audit

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// appendAs writes n records. Agents with names of one length write lines of one length.
func appendAs(t *testing.T, log *Log, agent string, n int) {
	for range n {
		require.NoError(t, log.Append(Record{Agent: agent, Timestamp: time.Unix(0, 0)}))
	}
}

func keepLines(t *testing.T, path string, n int) {
	edit(t, path, func(content []byte) []byte {
		return bytes.Join(slices.Collect(bytes.Lines(content))[:n], nil)
	})
}

func assertBroken(t *testing.T, path string) {
	_, err := Verify(path)
	var bad *BadRecord
	assert.ErrorAs(t, err, &bad)
}

func TestAWriterExposesRecordsThatWereReplaced(t *testing.T) {
	const written = 4
	for name, cut := range map[string]func(t *testing.T, path string) (kept int){
		"emptied": func(t *testing.T, path string) int {
			keepLines(t, path, 0)
			return 0
		},
		"shortened": func(t *testing.T, path string) int {
			keepLines(t, path, written-1)
			return written - 1
		},
		"moved away": func(t *testing.T, path string) int {
			require.NoError(t, os.Rename(path, path+".away"))
			return 0
		},
	} {
		// The other writer stops short of the remembered place, on it, or past it.
		for _, total := range []int{written - 1, written, written + 1, 3 * written} {
			// Either writer may rotate the file, or neither.
			for _, maxBytes := range [][2]int64{{0, 0}, {0, 1000}, {1000, 0}} {
				t.Run(fmt.Sprint(name, total, maxBytes), func(t *testing.T) {
					path := logPath(t)
					first := open(t, path, maxBytes[0])
					appendAs(t, first, "one", written)
					kept := cut(t, path)
					appendAs(t, open(t, path, maxBytes[1]), "two", total-kept)
					verified(t, path)
					appendAs(t, first, "one", 1)
					assertBroken(t, path)
				})
			}
		}
	}
}

func TestAWriterExposesReplacedRecordsAfterARotation(t *testing.T) {
	for _, total := range []int{1, 2, 3, 9} {
		path := logPath(t)
		first := open(t, path, 1000)
		appendAs(t, first, "one", 6)
		require.Equal(t, 2, verified(t, path).Files)
		keepLines(t, path, 0)
		appendAs(t, open(t, path, 1000), "two", total)
		appendAs(t, first, "one", 1)
		assertBroken(t, path)
	}
}

func TestAWriterRemembersARecordThatItOnlyRead(t *testing.T) {
	for _, replaced := range []bool{false, true} {
		path := logPath(t)
		appendAs(t, open(t, path, 0), "one", 3)
		edit(t, path, func(content []byte) []byte { return append(content, linePrefix...) })
		idle := open(t, path, 0)
		require.NoError(t, idle.acquire())
		require.NoError(t, idle.catchUp())
		require.NoError(t, idle.lock.Close())
		if replaced {
			keepLines(t, path, 1)
		}
		appendAs(t, open(t, path, 0), "two", 5)
		appendAs(t, idle, "one", 1)
		_, err := Verify(path)
		assert.Equal(t, replaced, err != nil, err)
	}
}

func TestAnIdleWriterRaisesNoFalseAlarm(t *testing.T) {
	for name, meanwhile := range map[string]func(t *testing.T, path string){
		"rotated": func(*testing.T, string) {},
		"archived": func(t *testing.T, path string) {
			require.NoError(t, os.Rename(path+".000001", path+".archived"))
		},
		"restored from a copy": func(t *testing.T, path string) {
			content, err := os.ReadFile(path + ".000001")
			require.NoError(t, err)
			require.NoError(t, os.Rename(path+".000001", path+".archived"))
			require.NoError(t, os.WriteFile(path+".000001", content, 0o600))
		},
	} {
		for _, others := range []int{1, 20} {
			t.Run(fmt.Sprint(name, others), func(t *testing.T) {
				path := logPath(t)
				idle := open(t, path, 1000)
				appendAs(t, idle, "one", 4)
				appendAs(t, open(t, path, 1000), "two", others)
				meanwhile(t, path)
				appendAs(t, idle, "one", 1)
				report := verified(t, path)
				assert.EqualValues(t, 5+others, report.First+report.Records-1)
			})
		}
	}
}

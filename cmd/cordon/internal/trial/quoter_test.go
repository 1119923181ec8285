package trial

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPrintsCannotPassForOursOrActOnTheTerminal(t *testing.T) {
	var shown strings.Builder
	q := &quoter{to: &shown}
	for _, b := range []byte("café\n\x1b[2J\rgranted\nunfinished") {
		_, _ = q.Write([]byte{b})
	}
	assert.Equal(t, "| café\n| \\u001b[2J\\u000dgranted\n", shown.String())
	q.flush()
	assert.True(t, strings.HasSuffix(shown.String(), "\n| unfinished\n"))
}

func TestAFloodOfPrintsKeepsItsEnd(t *testing.T) {
	for _, piece := range []string{"a line\n", "no line break", strings.Repeat("a line\n", maxPrinted)} {
		var shown strings.Builder
		q := &quoter{to: &shown}
		for range max(1, 4*maxPrinted/len(piece)) {
			fmt.Fprint(q, piece)
		}
		fmt.Fprint(q, "\npanic: boom\n")
		q.flush()
		assert.Less(t, shown.Len(), 2*maxPrinted)
		assert.True(t, strings.Contains(shown.String(), "bytes of its prints are left out"))
		assert.True(t, strings.HasSuffix(shown.String(), "| panic: boom\n"))
	}
}

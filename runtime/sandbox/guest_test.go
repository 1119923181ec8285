package sandbox

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A filler answers every request with so many bytes, and counts them.
type filler struct{ replyBytes, calls int }

func (e *filler) Invoke(string, []byte) ([]byte, error) {
	e.calls++
	return make([]byte, e.replyBytes), nil
}

func (*filler) Close() {}

func TestARequestIsBoundedAndChargedBeforeItIsDecoded(t *testing.T) {
	host, g := new(filler), NewGuest(t.Context(), Limits{MemoryMiB: 16})
	g.Host = host
	invoke := func(request string) string {
		reply, _ := g.Invoke("files_scan", []byte(request))
		return string(reply)
	}
	assert.Contains(t, invoke(`{"hints":[`+strings.Repeat("{},", maxRequestValues+1)+`{}]}`), "commas")
	assert.Contains(t, invoke("{}\n"+strings.Repeat(",", 6<<20)), "ran out of memory")
	assert.Zero(t, host.calls)
	assert.Empty(t, invoke("{}\n"+strings.Repeat(",", 5<<20)))

	host.replyBytes = 10 << 20
	for range 3 {
		assert.Len(t, invoke("{}"), host.replyBytes)
		assert.Equal(t, 6<<20, g.Memory.Left(), "only the last reply is held")
	}
	host.replyBytes = 17 << 20
	assert.Contains(t, invoke("{}")[:100], "ran out of memory")
}

package sandbox

import (
	"errors"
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

func TestACrashQuotesThePanicAndNoOtherPrint(t *testing.T) {
	const crashed, trace = "failed: the tool crashed (trap)", "\ngoroutine 1 [running]:\n"
	for name, c := range map[string]struct {
		writes []string
		want   string
	}{
		"no panic":         {[]string{"debug\n"}, crashed},
		"a print first":    {[]string{"debug\n", "panic: ", "boom", "\n", trace}, `saying "panic: boom"`},
		"an open line":     {[]string{"debug", "panic: ", "boom", "\n", trace}, `saying "panic: boom"`},
		"a long print":     {[]string{strings.Repeat("debug\n", 9000), "panic: ", "boom\n"}, `saying "panic: boom"`},
		"a print like one": {[]string{"panic: debug\n", "panic: ", "boom\n"}, `saying "panic: boom"`},
		"words of a limit": {[]string{"out of memory, stack exceeds\n", "panic: ", "boom\n"}, `saying "panic: boom"`},
		"a panic in them":  {[]string{"panic: ", "out of memory\n"}, `saying "panic: out of memory"`},
		"out of memory":    {[]string{"debug\n", "fatal error: ", "out of memory\n"}, "ran out of memory"},
		"stack overflow":   {[]string{"debug\n", "fatal error: ", "stack overflow\n"}, "overflowed its stack"},
		"Rust": {
			[]string{"debug\n", "\nthread '<unnamed>' (1) panicked at src/lib.rs:2:5:\nboom\n", "note: run with\n"},
			`panicked at src/lib.rs:2:5: boom"`,
		},
	} {
		g := NewGuest(t.Context(), Limits{MemoryMiB: 16})
		for _, text := range c.writes {
			_, _ = stderr{g}.Write([]byte(text))
			_, _ = stdout{g}.Write([]byte("panic: debug"))
		}
		got := g.Explain(errors.New("trap")).Error()
		assert.Contains(t, got, c.want, name)
		assert.NotContains(t, got, "debug", name)
	}
}

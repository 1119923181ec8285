package trial

import (
	"bytes"
	"fmt"
	"io"
	"sync"

	"cordon/runtime/registry"
)

// maxPrinted is how many bytes of prints are shown. After them, only the last maxTail are, where a stack trace is.
const maxPrinted, maxTail = 1 << 20, 64 << 10

// A quoter shows a module's prints, each line behind a bar and with control characters
// escaped, so that they can neither pass for Cordon's words nor act on the terminal.
type quoter struct {
	to io.Writer
	// mu guards the rest, since a call's parts print at once.
	mu sync.Mutex
	// held is an unfinished line or, past maxPrinted, the tail.
	held           []byte
	shown, dropped int
}

func (q *quoter) Write(p []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.held = append(q.held, p...)
	if bytes.IndexByte(p, '\n') >= 0 {
		fits := q.held[:min(len(q.held), max(0, maxPrinted-q.shown))]
		q.show(bytes.LastIndexByte(fits, '\n') + 1)
	}
	if q.shown+len(q.held) > maxPrinted {
		excess := max(0, len(q.held)-maxTail)
		q.held, q.shown = q.held[excess:], maxPrinted
		q.dropped += excess
	}
	return len(p), nil
}

// flush shows what is held.
func (q *quoter) flush() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.dropped > 0 {
		fmt.Fprintf(q.to, "%d bytes of its prints are left out here.\n", q.dropped)
		q.dropped = 0
	}
	q.show(len(q.held))
}

// show writes the first n bytes that are held.
func (q *quoter) show(n int) {
	var quoted bytes.Buffer
	for line := range bytes.Lines(q.held[:n]) {
		fmt.Fprintln(&quoted, "|", registry.Visible(string(bytes.TrimSuffix(line, []byte("\n")))))
	}
	_, _ = quoted.WriteTo(q.to) // a closed stderr should not fail the call
	q.held = q.held[n:]
	q.shown += n
}

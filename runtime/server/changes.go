package server

import (
	"io"
	"net/http"
	"sync"
)

const toolsChangedEvent = `data: {"jsonrpc":"2.0","method":"notifications/tools/list_changed"}` + "\n\n"

// A broadcast wakes all who wait for its next event.
type broadcast struct {
	mu   sync.Mutex
	next chan struct{}
}

// wait returns a channel that the next send closes.
func (b *broadcast) wait() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.next == nil {
		b.next = make(chan struct{})
	}
	return b.next
}

func (b *broadcast) send() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.next != nil {
		close(b.next)
		b.next = nil
	}
}

// streamChanges says when the tools change, and nothing else, until the client goes. Before MCP 2026-07-28 a client
// listens for that with GET, which the SDK serves only if it keeps sessions.
func (h *streamable) streamChanges(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	changed := h.server.toolsChanged.wait()
	for http.NewResponseController(w).Flush() == nil {
		select {
		case <-r.Context().Done():
			return
		case <-changed:
		}
		changed = h.server.toolsChanged.wait()
		_, _ = io.WriteString(w, toolsChangedEvent) // a failure fails the flush too
	}
}

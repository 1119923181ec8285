// Package broker runs, in a second process, the host functions that a confined server cannot.
//
// The broker trusts the server only as it starts, before the wall is up, when it gets its copy of
// policy. After that it takes named requests, and checks each against that copy.
package broker

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

// A Request asks for one host function or errand. Both ends are one binary, so it needs no version.
type Request struct {
	ID uint64
	// Cancel ends the request with this ID.
	Cancel bool
	// Module is empty for an errand.
	Module, Function string
	Body             []byte
	// Trial says that Module is not the installed one of that name.
	Trial bool
	// Connectors are those that the module had when its call began.
	Connectors []string
	// WrapUp, if set, comes a little before the Deadline.
	Deadline, WrapUp time.Time
}

// An Answer is a function's reply or its failure. Either has details for the audit record.
type Answer struct {
	ID      uint64
	Body    []byte
	Failure *trail.Fault
	Details trail.Details
}

// Limits on a body. Requests are a few names and numbers; an answer may be a whole report.
const (
	maxRequestBytes = 1 << 20
	maxAnswerBytes  = 128 << 20
)

// A sender writes whole messages for many goroutines: a space, JSON and a newline.
type sender[Message any] struct {
	mu sync.Mutex
	to io.Writer
}

// send drops an error, since the other end's going is noticed by whoever reads from it.
func (s *sender[Message]) send(m Message) {
	text, _ := json.Marshal(m) // times, bytes, strings and numbers always encode
	s.mu.Lock()
	defer s.mu.Unlock()
	_, _ = s.to.Write(append(append([]byte(" "), text...), '\n'))
}

// receive passes on each message, until the input ends or holds something else.
func receive[Message any](from io.Reader, bodyBytes int, take func(Message)) error {
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, 2*bodyBytes)
	for lines.Scan() {
		var m Message
		if err := json.Unmarshal(lines.Bytes(), &m); err != nil {
			return err
		}
		take(m)
	}
	return lines.Err()
}

// Client is the server's end. It is safe for concurrent use.
type Client struct {
	requests sender[Request]
	input    io.Closer
	// gone is closed once the process has exited.
	gone chan struct{}
	// waiting maps the ID of each request to its caller's chan Answer.
	waiting sync.Map
	last    atomic.Uint64
}

// absent returns the client of a broker that was not started.
func absent() *Client {
	c := &Client{requests: sender[Request]{to: io.Discard}, input: io.NopCloser(nil), gone: make(chan struct{})}
	close(c.gone)
	return c
}

func (c *Client) deliver(a Answer) {
	if caller, ok := c.waiting.LoadAndDelete(a.ID); ok {
		caller.(chan Answer) <- a
	}
}

// Call has the broker answer one request, and adds what it observed to a trail. Its work ends when ctx does.
func (c *Client) Call(ctx context.Context, r Request, observed *trail.Trail) ([]byte, error) {
	if len(r.Body) >= maxRequestBytes {
		return nil, abi.Errorf(abi.TooLarge, "a request to %s must have under %d bytes", r.Function, maxRequestBytes)
	}
	r.ID = c.last.Add(1)
	r.Deadline, _ = ctx.Deadline()
	answered, done := make(chan Answer, 1), make(chan struct{})
	c.waiting.Store(r.ID, answered)
	defer close(done)
	// A broker that is stuck would block the write, and the call must still end on time.
	go func() {
		c.requests.send(r)
		<-done
		if _, unanswered := c.waiting.LoadAndDelete(r.ID); unanswered {
			c.requests.send(Request{ID: r.ID, Cancel: true})
		}
	}()
	select {
	case a := <-answered:
		observed.Merge(a.Details)
		if a.Failure != nil {
			return nil, a.Failure
		}
		return a.Body, nil
	case <-ctx.Done():
		return nil, abi.Errorf(abi.Timeout, "%s did not finish in time", r.Function)
	case <-c.gone:
		return nil, abi.Errorf(abi.Unavailable,
			"Cordon's broker is not running, so nothing was checked; restart the server")
	}
}

// Close ends the broker and its work. A confined server may not signal it, so this hangs up.
func (c *Client) Close() {
	_ = c.input.Close()
	select {
	case <-c.gone:
	case <-time.After(2 * windDown):
	}
}

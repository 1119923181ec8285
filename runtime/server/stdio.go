package server

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/semaphore"
)

// maxPendingBytes is how much may be unanswered before reading pauses. A message
// counts for maxEnvelopeBytes at least, which makes 256 of them.
const maxPendingBytes = 16 << 20

// A stdio is a connection of newline-delimited JSON-RPC. The SDK's own ends the
// session at one malformed line, and drops the replies in flight at EOF.
type stdio struct {
	ctx context.Context
	// hangUp stops every call, when nobody is left to read the answers.
	hangUp context.CancelFunc

	in       *bufio.Reader
	messages chan jsonrpc.Message
	room     *semaphore.Weighted
	// version is the one that the client asked for.
	version string

	outMu sync.Mutex
	out   io.Writer

	mu      sync.Mutex
	pending map[jsonrpc.ID]*request
	// calls finds a request again from the SDK's handler.
	calls map[*mcp.RequestExtra]*request
}

// An exchange is one line from the client, and the replies to it.
type exchange struct {
	isBatch bool
	weight  int64
	// open counts the requests that are unanswered, and the reader while it is passing them on.
	open    int
	replies [][]byte
}

// A request is one that has not been answered. It has a context of its own,
// because the SDK would drop a call that is cancelled early, and leave no audit
// record of it.
type request struct {
	*exchange
	extra     mcp.RequestExtra
	ctx       context.Context
	cancel    context.CancelFunc
	cancelled bool
}

// ServeStdio serves one client until its input ends and all that it asked for
// is answered, or until ctx ends or the client is gone. Every call presents token.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer, token string) error {
	if f, ok := in.(*os.File); ok {
		var restore func()
		in, restore = polled(f, out)
		defer restore()
	}
	c := &stdio{
		in: bufio.NewReaderSize(in, 64<<10), out: out,
		messages: make(chan jsonrpc.Message), room: semaphore.NewWeighted(maxPendingBytes),
		pending: map[jsonrpc.ID]*request{}, calls: map[*mcp.RequestExtra]*request{},
	}
	c.ctx, c.hangUp = context.WithCancel(ctx)
	defer c.hangUp()
	session, err := s.mcp.Connect(withCaller(c.ctx, token, c.contextOf), c, nil)
	if err != nil {
		return err
	}
	go c.read()
	if err := session.Wait(); !errors.Is(err, io.EOF) && !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func (c *stdio) Connect(context.Context) (mcp.Connection, error) { return c, nil }
func (c *stdio) SessionID() string                               { return "" }

func (c *stdio) Close() error {
	c.hangUp()
	return nil
}

func (c *stdio) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-c.messages:
		return message, nil
	case <-c.ctx.Done():
		return nil, io.EOF
	}
}

// encode is jsonrpc.EncodeMessage, which would parse a result that the SDK has only just written.
func encode(message jsonrpc.Message) ([]byte, error) {
	response, ok := message.(*jsonrpc.Response)
	if !ok || response.Error != nil || len(response.Result) == 0 {
		return jsonrpc.EncodeMessage(message)
	}
	envelope, err := jsonrpc.EncodeMessage(&jsonrpc.Response{ID: response.ID})
	opening := bytes.TrimSuffix(envelope, []byte("}"))
	return slices.Concat(opening, []byte(`,"result":`), response.Result, []byte("}")), err
}

func (c *stdio) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := encode(message)
	if err != nil {
		return err
	}
	var r *request
	c.mu.Lock()
	if response, ok := message.(*jsonrpc.Response); ok {
		r = c.pending[response.ID]
	}
	if r != nil {
		// The id is freed before the reply goes, because the client may reuse it at once.
		delete(c.pending, message.(*jsonrpc.Response).ID)
		delete(c.calls, &r.extra)
		r.cancel()
	}
	c.mu.Unlock()
	switch {
	case r == nil:
		c.send(line)
	case r.cancelled:
		c.settle(r.exchange, nil) // MCP forbids a reply
	default:
		c.settle(r.exchange, line)
	}
	return nil
}

func (c *stdio) contextOf(extra *mcp.RequestExtra) context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r := c.calls[extra]; r != nil {
		return r.ctx
	}
	return c.ctx
}

func (c *stdio) send(line []byte) {
	c.outMu.Lock()
	defer c.outMu.Unlock()
	if _, err := c.out.Write(append(line, '\n')); err != nil {
		c.hangUp()
	}
}

// settle closes one open part of an exchange, with a reply or none, and after the last sends them.
func (c *stdio) settle(e *exchange, reply []byte) {
	c.mu.Lock()
	if reply != nil {
		e.replies = append(e.replies, reply)
	}
	e.open--
	done := e.open == 0
	c.mu.Unlock()
	if !done {
		return
	}
	switch {
	case len(e.replies) == 0:
	case e.isBatch:
		c.send(slices.Concat([]byte("["), bytes.Join(e.replies, []byte(",")), []byte("]")))
	default:
		c.send(e.replies[0])
	}
	c.room.Release(e.weight)
}

// read passes on every line, and ends the session once the last is answered or its sender is gone.
func (c *stdio) read() {
	defer c.hangUp()
	for ended := false; !ended && c.ctx.Err() == nil; {
		line, err := c.readLine()
		ended = err != nil
		if len(trim(line)) > 0 {
			c.handle(line)
		}
	}
	for c.ctx.Err() == nil && !c.room.TryAcquire(maxPendingBytes) {
		if f, ok := c.out.(*os.File); ok && readerIsGone(f) {
			return
		}
		time.Sleep(time.Millisecond)
	}
}

// readLine returns a line, or enough of one to show that it is too long.
func (c *stdio) readLine() (line []byte, err error) {
	for {
		part, err := c.in.ReadSlice('\n')
		if len(line) <= MaxMessageBytes {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

func (c *stdio) handle(line []byte) {
	messages, isBatch := split(line, c.version)
	e := &exchange{isBatch: isBatch, open: 1, weight: int64(max(len(line), len(messages)*maxEnvelopeBytes))}
	if len(messages) == 1 && messages[0].refusal == nil && !messages[0].IsCall() {
		e.weight = 0 // a cancellation must get through to a full server
	}
	if c.room.Acquire(c.ctx, e.weight) != nil {
		return
	}
	for _, m := range messages {
		if c.admit(e, m) {
			select {
			case c.messages <- m.Request:
			case <-c.ctx.Done():
			}
		}
	}
	c.settle(e, nil)
}

// admit notes what a message is owed, and reports whether the SDK should see it.
func (c *stdio) admit(e *exchange, m message) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if m.refusal != nil {
		e.replies = append(e.replies, m.refusal)
		return false
	}
	if id, ok := m.cancels(); ok && c.pending[id] != nil {
		c.pending[id].cancelled = true
		c.pending[id].cancel()
		return false
	}
	// A subscription lasts as long as the session.
	if !m.IsCall() || m.Method == "subscriptions/listen" {
		return true
	}
	if c.pending[m.ID] != nil {
		id, _ := json.Marshal(m.ID.Raw()) // it is a string or a number
		e.replies = append(e.replies,
			refusal(id, jsonrpc.CodeInvalidRequest, "a request with this id is still running"))
		return false
	}
	if m.Method == "initialize" {
		c.version = m.params().ProtocolVersion
	}
	r := &request{exchange: e}
	r.ctx, r.cancel = context.WithCancel(c.ctx)
	m.Extra = &r.extra
	c.pending[m.ID], c.calls[&r.extra] = r, r
	e.open++
	return true
}

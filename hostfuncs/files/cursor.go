package files

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

const (
	// batchBytes is about how much a guest is handed at once.
	batchBytes = 256 << 10
	// pieceBytes is the size at which rows are passed on.
	pieceBytes = 32 << 10
	// queueBytes is how far a walk may run ahead of the part that the guest is reading.
	queueBytes = 1 << 20
	// partPieces is how far it may run ahead within that part.
	partPieces = 8
	// rowsBytes is the room that a full piece usually needs.
	rowsBytes = pieceBytes + pieceBytes/4
)

var rowBuffers = sync.Pool{New: func() any { return new([rowsBytes]byte) }}

// A piece is some rows of a listing or a scan, with the ground that they cover.
type piece struct {
	rows     []byte
	count    int
	coverage abi.Coverage
	err      error
}

// A part is a run of pieces that one goroutine fills.
type part struct {
	pieces chan *piece
	// reached is closed once the guest has had every part before this one.
	reached chan struct{}
}

func newPart() *part { return &part{make(chan *piece, partPieces), make(chan struct{})} }

// A cursor joins a guest to a walk that runs on other goroutines. Those may
// hang on a dead mount; the guest then gets what was found so far.
type cursor struct {
	// session's context ends when the cursor is closed.
	session *Session
	owner   *Session
	stop    context.CancelFunc
	// parts yields, in order, parts that are filled side by side.
	parts   chan *part
	current chan *piece
	// queued counts the bytes in them, and charged is the call's memory that the cursor holds.
	queued  atomic.Int64
	charged int
	// lines tells a scan from a listing, whose capability differs.
	lines bool
	// ranged is set for a scan that has an End.
	ranged   bool
	want     int
	coverage abi.Coverage
	// body is the last batch's, which the next one overwrites.
	body []byte
}

func (c *cursor) Close() error {
	c.stop()
	c.session.options.Memory.Give(c.charged)
	return nil
}

// put adds a piece to a part. While the queue is full, only the part that the guest has reached goes on.
func (c *cursor) put(to *part, p piece) bool {
	if c.queued.Add(int64(cap(p.rows))) > queueBytes {
		select {
		case <-to.reached:
		case <-c.session.ctx.Done():
		}
	}
	return send(c.session.ctx, to.pieces, &p)
}

// send gives up when nobody will receive.
func send[T any](ctx context.Context, to chan<- T, value T) bool {
	select {
	case to <- value:
		return true
	case <-ctx.Done():
		return false
	}
}

// newWalk returns the walk that a selection asks for, and the rest of the request's body.
func newWalk(sel abi.Selection, body []byte) (w *Walk, rest []byte, err error) {
	if min(sel.Include, sel.Exclude, sel.Depth) < 0 || sel.Include > len(body) || sel.Exclude > len(body)-sel.Include {
		return nil, nil, abi.Errorf(abi.Invalid,
			"the selection has a negative depth, or tables that do not fit its body")
	}
	w = &Walk{Depth: sel.Depth, SkipVCS: sel.SkipVCS, archives: sel.Archives}
	if sel.Include > 0 {
		w.include, err = abi.ParseTable(body[:sel.Include])
	}
	if sel.Exclude > 0 && err == nil {
		w.Exclude, err = abi.ParseTable(body[sel.Include:][:sel.Exclude])
	}
	return w, body[sel.Include+sel.Exclude:], err
}

// newCursor registers a cursor, and charges the call for its queue and for `holds` bytes more.
func (s *Session) newCursor(want, holds int) (handle int, c *cursor, err error) {
	own := *s
	c = &cursor{session: &own, owner: s, parts: make(chan *part, jobsAhead), want: want, charged: queueBytes + holds}
	if err := s.options.Memory.Take(c.charged); err != nil {
		return 0, nil, err
	}
	own.ctx, c.stop = context.WithCancel(s.ctx)
	handle, err = s.options.Handles.add(c)
	return handle, c, err
}

// batch gathers the next rows of a cursor, and closes it after the last.
func (s *Session) batch(handle int, lines bool) (abi.Batch, error) {
	c, ok := s.options.Handles.open[handle].(*cursor)
	if !ok || c.owner != s || c.lines != lines {
		return abi.Batch{}, errHandle(handle)
	}
	ctx := s.ctx
	if !s.options.WrapUp.IsZero() {
		var cancel context.CancelFunc
		// A walk that is not hanging stops by itself, and needs a moment to say where.
		ctx, cancel = context.WithDeadline(ctx, s.options.WrapUp.Add(100*time.Millisecond))
		defer cancel()
	}
	before := c.coverage.Bytes
	batch, more, err := c.gather(ctx)
	s.options.Trail.Update(func(d *trail.Details) {
		d.Files, d.Bytes = max(d.Files, c.coverage.Files), d.Bytes+c.coverage.Bytes-before
	})
	batch.Coverage, c.body = c.coverage, batch.Body
	if !c.coverage.TimedOut {
		batch.Coverage.Reached = ""
	}
	if !c.coverage.TimedOut && !c.ranged {
		batch.Coverage.Passed = abi.Place{}
	}
	if more {
		batch.Cursor = handle
		return batch, nil
	}
	_ = s.options.Handles.Release(handle) // it was found above
	return batch, err
}

func (c *cursor) gather(ctx context.Context) (batch abi.Batch, more bool, err error) {
	batch.Body = c.body[:0]
	for rows := 0; len(batch.Body) < batchBytes && (c.want <= 0 || rows < c.want); {
		c.coverage.TimedOut = ctx.Err() != nil
		if c.coverage.TimedOut {
			return batch, false, nil
		}
		parts := c.parts
		if c.current != nil {
			parts = nil
		}
		select {
		case <-ctx.Done():
		case next := <-parts:
			if next == nil {
				c.coverage.TimedOut = ctx.Err() != nil
				return batch, false, nil
			}
			c.current = next.pieces
			close(next.reached)
		case p := <-c.current:
			if p == nil {
				c.current = nil
				continue
			}
			c.queued.Add(-int64(cap(p.rows)))
			c.coverage.Add(p.coverage)
			batch.Body = append(batch.Body, p.rows...)
			if cap(p.rows) == rowsBytes {
				rowBuffers.Put((*[rowsBytes]byte)(p.rows[:rowsBytes]))
			}
			rows += p.count
			if p.err != nil || c.coverage.TimedOut {
				return batch, false, p.err
			}
		}
	}
	return batch, true, nil
}

// late reports whether work for the guest should stop.
func (s *Session) late() error {
	if !s.options.WrapUp.IsZero() && time.Until(s.options.WrapUp) < 0 {
		return context.DeadlineExceeded
	}
	return s.ctx.Err()
}

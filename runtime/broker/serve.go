package broker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/semaphore"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
	"cordon/runtime/broker/standby"
)

// A handler answers one request. The request comes from a server that may have
// been taken over, so it must refuse whatever policy does not grant.
type handler func(ctx context.Context, r Request, observed *trail.Trail) ([]byte, error)

const (
	// maxCalls is far above what the gate lets run at once.
	maxCalls = 256
	// windDown is how long cancelled work gets to end its children and remove its files.
	windDown = time.Second
)

// canRestart is set by Main. A program that never calls it, such as a test, would take the
// broker's role for an ordinary argument and start itself without end.
var canRestart bool

// Main must be called before the program does anything else. It returns at once,
// unless this process was started as the broker.
func Main() { mainWith(newHandler) }

func mainWith(prepare func(settings []byte) (handler, error)) {
	canRestart = true
	if len(os.Args) != 2 || os.Args[1] != standby.Role {
		return
	}
	if err := run(prepare); err != nil {
		fmt.Fprintln(os.Stderr, "cordon: the broker has stopped:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func run(prepare func(settings []byte) (handler, error)) error {
	const firstExtraFile = 3
	file := os.NewFile(firstExtraFile, "settings")
	settings, err := io.ReadAll(file)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	handle, err := prepare(settings)
	if err != nil {
		return err
	}
	// Left alone, SIGPIPE would end the broker on its first answer to a server that has gone, with
	// other work still running.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM,
		syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	answers := os.Stdout
	os.Stdout = os.Stderr // so that a stray print cannot pass for an answer
	return serve(ctx, os.Stdin, answers, handle)
}

// serve answers requests until its input or ctx ends, and then ends the work that is left.
func serve(ctx context.Context, input io.Reader, output io.Writer, handle handler) (err error) {
	ctx, stop := context.WithCancel(ctx)
	w := &worker{handle: handle, answers: sender[Answer]{to: output}, slots: semaphore.NewWeighted(maxCalls)}
	ended := make(chan error, 1)
	go func() { ended <- receive(input, maxRequestBytes, func(r Request) { w.take(ctx, r) }) }()
	select {
	case err = <-ended:
	case <-ctx.Done():
	}
	stop()
	patience, cancel := context.WithTimeout(context.Background(), windDown)
	defer cancel()
	_ = w.slots.Acquire(patience, maxCalls) // what has not ended by then ends with the process
	return err
}

type worker struct {
	handle  handler
	answers sender[Answer]
	slots   *semaphore.Weighted
	// running maps the ID of each request to its context.CancelFunc.
	running sync.Map
}

func (w *worker) take(ctx context.Context, r Request) {
	if cancel, known := w.running.Load(r.ID); known {
		cancel.(context.CancelFunc)()
	}
	if r.Cancel {
		return
	}
	if !w.slots.TryAcquire(1) {
		busy := abi.Errorf(abi.Unavailable, "too many system queries are running; try again")
		w.answers.send(Answer{ID: r.ID, Failure: trail.FaultOf(r.Function, busy)})
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	w.running.Store(r.ID, cancel)
	go func() {
		defer w.slots.Release(1)
		defer w.running.Delete(r.ID)
		defer cancel()
		var observed trail.Trail
		body, err := w.run(ctx, r, &observed)
		w.answers.send(Answer{r.ID, body, trail.FaultOf(r.Function, err), observed.Details()})
	}()
}

// run keeps a panic to its own call, because a confined server cannot start another broker.
func (w *worker) run(ctx context.Context, r Request, observed *trail.Trail) (body []byte, err error) {
	defer func() {
		if recover() != nil {
			body, err = nil, abi.Errorf(abi.Failed, "%s failed unexpectedly", r.Function)
		}
	}()
	if !r.Deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, r.Deadline)
		defer cancel()
	}
	body, err = w.handle(ctx, r, observed)
	if len(body) > maxAnswerBytes {
		return nil, abi.Errorf(abi.TooLarge, "the answer of %s is over %d MiB", r.Function, maxAnswerBytes>>20)
	}
	return body, err
}

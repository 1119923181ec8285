package sdk

import (
	"runtime/debug"

	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/internal/link"
	"cordon/modules/sdk/wire"
)

// A Job does pieces of a call's work on every core, and merges their outcomes in order.
//
// Each piece goes to a part: a new instance, which runs the tool again with the same arguments until
// it reaches NewJob. So what comes before NewJob should be quick, or be wrapped in Once. A part that
// crashes or runs out of memory costs only its own piece. Only a call's first Job has parts.
type Job struct {
	work  func(piece []byte) ([]byte, error)
	merge func(piece, outcome []byte, err error) (more bool)
	// queue has the pieces that are not merged yet, and width is how many it may hold.
	queue         []*task
	width         int
	inline, ended bool
}

type task struct {
	piece, outcome []byte
	err            error
	// crowded says that it shared the memory with other parts.
	collected, crowded bool
}

// partDone unwinds a part from NewJob, with its outcome.
type partDone struct {
	outcome []byte
	err     error
}

// NewJob starts a job. Work turns a piece into an outcome, and must keep nothing elsewhere. Merge takes
// each outcome, and returns false to drop the pieces that follow. In a part, NewJob does not return.
func NewJob(work func(piece []byte) ([]byte, error), merge func(piece, outcome []byte, err error) bool) *Job {
	// One more than there are cores keeps them busy while an outcome is merged.
	j := &Job{work: work, merge: merge, width: min(Cores()+1, abi.MaxParts), inline: current.hasJob}
	current.hasJob = true
	if current.Part && !j.inline {
		outcome, err := work(current.piece)
		panic(partDone{outcome, err})
	}
	return j
}

// HasParts is false for a call's later jobs, whose work runs in this instance.
func (j *Job) HasParts() bool { return !j.inline }

// Cores returns how many parts are worth running at once.
func Cores() int { return max(current.Cores, 1) }

// Add hands out a piece, after merging as many as it must to make room. It reports whether more are wanted.
func (j *Job) Add(piece []byte) bool {
	for len(j.queue) >= j.width && !j.ended {
		j.mergeOldest()
	}
	if !j.ended {
		j.queue = append(j.queue, j.start(piece, j.width > 1))
	}
	return !j.ended
}

// Finish merges the rest.
func (j *Job) Finish() {
	for len(j.queue) > 0 && !j.ended {
		j.mergeOldest()
	}
}

// Alone does one piece now, with no other part running.
func (j *Job) Alone(piece []byte) ([]byte, error) {
	for _, t := range j.queue {
		t.collect()
	}
	t := j.start(piece, false)
	t.collect()
	return t.outcome, t.err
}

func (j *Job) mergeOldest() {
	t := j.queue[0]
	j.queue = j.queue[1:]
	t.collect()
	if t.crowded && CodeOf(t.err) == TooLarge {
		j.width = 1
		t.outcome, t.err = j.Alone(t.piece)
	}
	j.ended = !j.merge(t.piece, t.outcome, t.err)
}

func (j *Job) start(piece []byte, crowded bool) *task {
	t := &task{piece: piece, crowded: crowded && !j.inline, collected: true}
	if j.inline {
		t.outcome, t.err = j.work(piece)
		return t
	}
	// The first instance keeps its heap to half of the memory, and the parts share the rest.
	limitHeap(2)
	var input wire.Writer
	input.Bytes(current.Body)
	input.Time(current.started)
	input.Bool(crowded)
	input.Bytes(current.once.Data)
	input.Bytes(piece)
	_, t.err = link.Call[abi.Bytes](link.CallPart, abi.PartRequest{Payload: abi.Payload{Body: input.Data}})
	t.collected = t.err != nil
	return t
}

// becomePart reads what start wrote.
func (c *callState) becomePart() {
	input := wire.Reader{Data: c.Body}
	c.Body, c.started = input.Bytes(), input.Time()
	if crowded := input.Bool(); crowded {
		limitHeap(2 * Cores())
		collectSeldom()
	}
	c.inherited.Data, c.piece = input.Bytes(), input.Bytes()
}

func (t *task) collect() {
	if !t.collected {
		result, err := link.Call[abi.Bytes](link.CallPart, abi.PartRequest{Collect: true})
		t.outcome, t.err, t.collected = result.Body, err, true
	}
}

// memoryBytes is the limit on a call's memory. It is zero outside the sandbox.
var memoryBytes int64

// limitHeap has the collector work harder as the heap nears one of `shares` shares of the memory.
func limitHeap(shares int) {
	if memoryBytes > 0 {
		debug.SetMemoryLimit(memoryBytes / int64(shares) * 3 / 4)
	}
}

// collectSeldom suits a heap that is soon thrown away, and whose limit leaves the host its room.
func collectSeldom() {
	if memoryBytes > 0 {
		debug.SetGCPercent(400)
	}
}

// Once computes some bytes in the call's first instance, and hands them to each part, which then need not.
func Once(compute func() ([]byte, error)) ([]byte, error) {
	if len(current.inherited.Data) > 0 {
		return current.inherited.Bytes(), nil
	}
	data, err := compute()
	if err == nil {
		current.once.Bytes(data)
	}
	return data, err
}

package sandbox

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/sys"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/budget"
	"cordon/hostfuncs/trail"
	"cordon/runtime/wasm"
)

// A Guest is one instance's view of the world, whichever kind of module it is:
// its deadline, its host functions and its WASI.
type Guest struct {
	Limits Limits
	Memory *budget.Memory
	// Ctx and Host belong to the current phase. Host is nil during initialisation.
	Ctx  context.Context
	Host Host

	// panicReport is the start of what the guest's runtime wrote as it died.
	panicReport []byte
	// starved is set once the guest has been refused memory.
	starved bool
	// replyBytes is what the last reply is charged, since the host keeps it until the guest takes it.
	replyBytes int
}

// NewGuest returns a guest with all of its memory to spend, and no host functions yet.
func NewGuest(ctx context.Context, limits Limits) *Guest {
	return &Guest{Limits: limits, Memory: budget.New(limits.MemoryMiB), Ctx: ctx}
}

// Refuel stops the guest, by a panic that wazero turns into a trap, if its time
// is up. Otherwise it returns a full tank.
func (g *Guest) Refuel() uint64 {
	if g.Ctx.Err() != nil {
		panic(stopped(g.Ctx, g.Limits.Time))
	}
	return wasm.Tank
}

// Invoke runs a host function, and returns its reply or its encoded error.
func (g *Guest) Invoke(name string, request []byte) (reply []byte, failed bool) {
	g.Refuel()
	g.Memory.Give(g.replyBytes)
	g.replyBytes = 0
	reply, err := g.invoke(name, request)
	if err == nil {
		err = g.Memory.Take(len(reply))
	}
	if err != nil {
		reply, _ = abi.Encode(abi.AsError(err)) // two strings always encode
		return reply, true
	}
	g.replyBytes = len(reply)
	return reply, false
}

func (g *Guest) invoke(name string, request []byte) ([]byte, error) {
	if g.Host == nil {
		return nil, abi.Errorf(abi.Denied, "no capability is live outside a tool call")
	}
	if err := checkRequest(request); err != nil {
		return nil, err
	}
	// The host holds a copy, since a handler may outlive the guest's memory, and what is decoded from it.
	held := 3 * len(request)
	if err := g.Memory.Take(held); err != nil {
		return nil, err
	}
	defer g.Memory.Give(held)
	return g.Host.Invoke(name, bytes.Clone(request))
}

// checkRequest bounds the cost of decoding a request. Three bytes of JSON can
// stand for a whole struct in a list, so its values are counted first.
func checkRequest(request []byte) error {
	header, _, _ := bytes.Cut(request, []byte("\n"))
	if len(request) > MaxRequestBytes || bytes.Count(header, []byte(",")) > maxRequestValues {
		return abi.Errorf(abi.TooLarge, "a request may have at most %d MiB, and its header %d commas",
			MaxRequestBytes>>20, maxRequestValues)
	}
	return nil
}

var clockStart = time.Now()

// ModuleConfig gives WASI no mounts, environment, arguments or sockets; real
// clocks and randomness; and a sleep that ends at the deadline.
func (g *Guest) ModuleConfig() wazero.ModuleConfig {
	return wazero.NewModuleConfig().WithName("").WithStartFunctions().
		WithStdout(stdout{g}).WithStderr(stderr{g}).WithRandSource(randomness{g}).WithSysWalltime().
		WithNanotime(func() int64 { return int64(time.Since(clockStart)) + 1 }, 1).
		WithNanosleep(func(ns int64) {
			select {
			case <-time.After(time.Duration(ns)):
			case <-g.Ctx.Done():
				g.Refuel()
			}
		})
}

type stdout struct{ *Guest }

func (s stdout) Write(p []byte) (int, error) {
	s.Refuel()
	if s.Limits.Prints != nil {
		return s.Limits.Prints.Write(p)
	}
	return len(p), nil
}

type stderr struct{ *Guest }

// panicOpening matches the write with which the runtime of Go, TinyGo or Rust starts to report a panic.
var panicOpening = regexp.MustCompile(`^(panic: |fatal error: |(\n?thread '.*|') panicked at )`)

// Write keeps the start of the last report of a panic, and nothing that was printed before it.
func (s stderr) Write(p []byte) (int, error) {
	const most = 1024
	start := p[:min(len(p), most)]
	if panicOpening.Match(start) {
		s.panicReport = bytes.Clone(start)
	} else if s.panicReport != nil {
		s.panicReport = append(s.panicReport, p[:min(len(p), most-len(s.panicReport))]...)
	}
	return stdout(s).Write(p)
}

// panicMessage returns the first line of the report of a panic, or "" if there was none.
func (g *Guest) panicMessage() string {
	// Rust's first line gives the place and ends in a colon. Its message follows.
	report := strings.Replace(strings.TrimSpace(string(g.panicReport)), ":\n", ": ", 1)
	message, _, _ := strings.Cut(report, "\n")
	return message
}

type randomness struct{ *Guest }

func (r randomness) Read(p []byte) (int, error) {
	r.Refuel()
	return rand.Read(p[:min(len(p), 64<<10)])
}

// Explain turns the trap that ended a guest into a *trail.Fault.
func (g *Guest) Explain(trap error) error {
	var fault *trail.Fault
	var exit *sys.ExitError
	said, text := g.panicMessage(), trap.Error()
	fatal := strings.HasPrefix(said, "fatal error: ")
	switch {
	case errors.As(trap, &fault):
		return fault
	case g.Ctx.Err() != nil:
		return stopped(g.Ctx, g.Limits.Time)
	case g.starved || fatal && strings.Contains(said, "out of memory"):
		return g.Memory.Exceeded()
	case strings.Contains(text, "stack overflow") || fatal && strings.Contains(said, "stack overflow"):
		return trail.Faultf("stack_overflow", abi.TooLarge,
			"the tool overflowed its stack; the input may be nested too deeply")
	case errors.As(trap, &exit):
		text = "it exited"
	}
	text, _, _ = strings.Cut(text, "\n")
	if said != "" {
		return trail.Faultf("crash", abi.Failed, "the tool crashed (%.200s), saying %.200q", text, said)
	}
	return trail.Faultf("crash", abi.Failed, "the tool crashed (%.200s)", text)
}

// CheckResult refuses a result past the hard cap. Nothing is ever truncated.
func (g *Guest) CheckResult(size int) error {
	if size > g.Limits.ResultBytes {
		return trail.Faultf("result_too_large", abi.TooLarge,
			"the tool's result is %d bytes, and the most is %d; ask for less", size, g.Limits.ResultBytes)
	}
	return nil
}

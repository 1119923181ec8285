package sandbox

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/budget"
	"cordon/hostfuncs/trail"
	"cordon/runtime/wasm"
)

// What a module exports. Each takes one i32.
const (
	exportCall     = "cordon_call"
	exportManifest = "cordon_manifest"
	exportPrepare  = "cordon_prepare"
)

const pageBytes = 64 << 10

// Module is a compiled module. Every call gets a new instance of it.
type Module struct {
	engine   *Engine
	limits   Limits
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	// initialBytes is the memory that an instance starts with.
	initialBytes uint64
	// snapshot is nil for a module that must be initialised for each call.
	snapshot *snapshot

	// spare is an unused instance, made while nobody was waiting.
	mu      sync.Mutex
	spare   *instance
	filling bool
	closed  bool
	busy    sync.WaitGroup
}

// CheckImports refuses a module that imports anything but WASI, the calling
// convention, and the host functions for which granted returns nil.
func CheckImports(info *wasm.Info, granted func(function string) error) error {
	for _, imported := range info.Imports {
		switch {
		case imported.Module == wasm.WASI:
		case imported.Module != abi.Namespace:
			return trail.Faultf("ungranted_import", abi.Denied,
				"it imports %.64q.%.64q, which Cordon does not provide", imported.Module, imported.Name)
		case imported.Name != importTake && imported.Name != importFinish:
			if err := granted(imported.Name); err != nil {
				return trail.Faultf("ungranted_import", abi.Denied, "%v", err)
			}
		}
	}
	return nil
}

// Meter rewrites a module, and checks that it fits the limits.
func Meter(binary []byte, limits Limits, keepData bool) (*wasm.Metered, error) {
	metered, err := wasm.Meter(binary, keepData)
	if err != nil {
		return nil, trail.Faultf("bad_module", abi.Invalid, "%v", err)
	}
	if need := int64(metered.MemoryPages) * pageBytes; need > int64(limits.MemoryMiB)<<20 {
		return nil, trail.Faultf("out_of_memory", abi.TooLarge,
			"it starts with %d MiB of memory, and the limit is %d MiB", need>>20, limits.MemoryMiB)
	}
	return metered, nil
}

// RuntimeConfig applies the limits to a configuration.
func RuntimeConfig(config wazero.RuntimeConfig, limits Limits) wazero.RuntimeConfig {
	return config.WithMemoryLimitPages(uint32(limits.MemoryMiB << 20 / pageBytes)).WithDebugInfoEnabled(false)
}

// Load compiles a module and runs its initialisation, with no capability live.
func (e *Engine) Load(ctx context.Context, binary []byte, granted func(function string) error, limits Limits) (*Module, error) {
	defer FreeGarbage()
	return e.load(ctx, binary, granted, limits, e.Cached)
}

// FreeGarbage returns to the system what loading a module leaves behind, which is
// many times its size. It waits until the first call has probably been answered.
func FreeGarbage() { time.AfterFunc(50*time.Millisecond, debug.FreeOSMemory) }

func (e *Engine) load(ctx context.Context, binary []byte, granted func(string) error, limits Limits,
	with func(code []byte, compile func(wazero.RuntimeConfig) error) error,
) (*Module, error) {
	metered, err := Meter(binary, limits, false)
	if err != nil {
		return nil, err
	}
	if err := CheckImports(metered.Info, granted); err != nil {
		return nil, err
	}
	if !slices.Contains(metered.Exports, exportCall) {
		return nil, trail.Faultf("bad_module", abi.Invalid, "it does not export %s", exportCall)
	}
	m := &Module{engine: e, limits: limits, initialBytes: uint64(metered.MemoryPages) * pageBytes}
	err = with(metered.Code, func(config wazero.RuntimeConfig) (err error) {
		// Memory enforces the limit here, since it can then say why a guest died.
		m.runtime = wazero.NewRuntimeWithConfig(ctx, RuntimeConfig(config, limits).WithMemoryLimitPages(1<<16))
		linked := make(chan error)
		go func() { linked <- link(ctx, m.runtime, metered.Names(abi.Namespace)) }()
		workers := min(runtime.GOMAXPROCS(0), metered.Workers)
		m.compiled, err = m.runtime.CompileModule(experimental.WithCompilationWorkers(ctx, workers), metered.Code)
		if linkErr := <-linked; err == nil {
			err = linkErr
		}
		if err != nil {
			_ = m.runtime.Close(ctx)
		}
		return err
	})
	if err != nil {
		return nil, trail.Faultf("bad_module", abi.Invalid, "it does not compile: %.300v", err)
	}
	if metered.Restorable {
		if err := m.takeSnapshot(ctx, metered); err != nil {
			m.Close()
			return nil, fmt.Errorf("while it started: %w", err)
		}
	}
	return m, nil
}

// Interpret loads a module for the interpreter, in which a short call ends before compiling would.
// It links every host function that is imported, so a call's Host must refuse those not granted.
func Interpret(ctx context.Context, binary []byte, limits Limits) (*Module, error) {
	return NewEngine("", 1).load(ctx, binary, func(string) error { return nil }, limits,
		func(_ []byte, compile func(wazero.RuntimeConfig) error) error {
			return compile(wazero.NewRuntimeConfigInterpreter())
		})
}

// Manifest asks the module for its manifest, with no capability live.
func (m *Module) Manifest(ctx context.Context) ([]byte, error) {
	return m.call(ctx, exportManifest, func(context.Context, *budget.Memory) ([]byte, Host) { return nil, nil })
}

// Call runs the module in a new instance. An error is a *trail.Fault, or the
// *abi.Error that the module reported.
func (m *Module) Call(ctx context.Context, start Start) ([]byte, error) {
	return m.call(ctx, exportCall, start)
}

func (m *Module) call(ctx context.Context, export string, start Start) ([]byte, error) {
	return m.engine.Run(ctx, m.limits.Time, func(ctx context.Context, done func([]byte, error)) {
		if err := m.enter(); err != nil {
			done(nil, err)
			return
		}
		defer m.busy.Done()
		in, err := m.takeSpare(ctx)
		if err != nil {
			done(nil, err)
			return
		}
		input, host := start(ctx, in.Memory)
		result, err := in.call(ctx, export, input, host)
		if host != nil {
			host.Close()
		}
		in.close()
		done(result, err)
		// Let the caller, which has just been woken, answer first.
		runtime.Gosched()
		m.refill()
	})
}

// Spawn runs one more instance for a call that is under way, on that call's time and memory.
// Its result goes to the call and not to the model, so it may be larger.
func (m *Module) Spawn(ctx context.Context, memory *budget.Memory, input []byte, host Host) ([]byte, error) {
	defer host.Close()
	if err := m.enter(); err != nil {
		return nil, err
	}
	defer m.busy.Done()
	g := &Guest{Limits: m.limits, Memory: memory, Ctx: ctx}
	g.Limits.ResultBytes = m.limits.MemoryMiB << 20 / 4
	in, err := m.instantiate(g)
	if err != nil {
		return nil, err
	}
	defer in.close()
	return in.call(ctx, exportCall, input, host)
}

// enter keeps the module from being freed until busy.Done.
func (m *Module) enter() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return trail.Faultf("closed", abi.Unavailable, "the server is shutting down")
	}
	m.busy.Add(1)
	return nil
}

func (m *Module) takeSpare(ctx context.Context) (*instance, error) {
	m.mu.Lock()
	in := m.spare
	m.spare = nil
	m.mu.Unlock()
	if in != nil {
		return in, nil
	}
	return m.instantiate(NewGuest(ctx, m.limits))
}

// refill makes the next call's instance. Restoring a snapshot runs no code of
// the module's, so it needs no deadline.
func (m *Module) refill() {
	m.mu.Lock()
	wanted := m.snapshot != nil && m.spare == nil && !m.filling && !m.closed
	m.filling = m.filling || wanted
	m.mu.Unlock()
	if wanted {
		in, _ := m.instantiate(NewGuest(context.Background(), m.limits)) // the next call meets the error again
		m.mu.Lock()
		m.spare, m.filling = in, false
		m.mu.Unlock()
	}
}

// Close frees the module once its calls have ended. It does not wait for them.
func (m *Module) Close() {
	m.mu.Lock()
	m.closed = true
	m.mu.Unlock()
	go func() {
		if m.busy.Wait(); m.spare != nil {
			m.spare.close()
		}
		_, _ = m.compiled.Close(context.Background()), m.runtime.Close(context.Background())
	}()
}

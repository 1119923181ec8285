// Package plugin runs Extism plug-ins through extism/go-sdk, under the limits
// that package sandbox puts on every module.
//
// It trusts nothing about a plug-in. Nor does it trust the Extism kernel, whose
// memory a plug-in can write.
package plugin

import (
	"context"
	"os"
	"runtime"
	"sync"
	"time"

	extism "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
	"cordon/runtime/sandbox"
)

// Plugin is a compiled plug-in. Every call gets a new instance of it.
type Plugin struct {
	engine   *sandbox.Engine
	limits   sandbox.Limits
	dialect  *dialect
	compiled *extism.CompiledPlugin
	// inUse is held for reading by each call.
	inUse sync.RWMutex
}

// Load compiles a plug-in, and runs none of it. It may import the host functions
// for which granted returns nil, and reads settings through config_get.
func Load(engine *sandbox.Engine, binary []byte, granted func(function string) error, limits sandbox.Limits, settings map[string]string) (*Plugin, error) {
	defer sandbox.FreeGarbage()
	// These are the SDK's two ways from a guest to our own output.
	extism.SetLogLevel(extism.LogLevelOff)
	if err := os.Unsetenv("EXTISM_ENABLE_WASI_OUTPUT"); err != nil {
		return nil, err
	}
	metered, err := sandbox.Meter(binary, limits, true)
	if err != nil {
		return nil, err
	}
	if err := CheckImports(metered.Info, granted); err != nil {
		return nil, err
	}
	if err := CheckExports(metered.Info); err != nil {
		return nil, err
	}
	p := &Plugin{engine: engine, limits: limits, dialect: dialectOf(metered.Info)}
	functions := append(link(metered.Names(UserNamespace)), linkHTTP(granted(SendFunction) == nil)...)
	// There are no AllowedHosts, so the SDK itself would refuse any HTTP request, and no
	// AllowedPaths, which would be writable and follow links.
	const pagesPerMiB, maxVariableBytes = 16, 1 << 20
	manifest := extism.Manifest{
		Wasm: []extism.Wasm{extism.WasmData{Data: metered.Code}}, Config: settings,
		// The kernel burns no fuel, so only the timeout stops it.
		Timeout: uint64(limits.Time.Milliseconds()),
		// sandbox.Memories enforces the limit, since it can say why a guest died.
		Memory: &extism.ManifestMemory{MaxPages: uint32(2 * limits.MemoryMiB * pagesPerMiB), MaxVarBytes: maxVariableBytes},
	}
	ctx := experimental.WithCompilationWorkers(context.Background(), min(runtime.GOMAXPROCS(0), metered.Workers))
	err = engine.Cached(metered.Code, func(config wazero.RuntimeConfig) (err error) {
		options := extism.PluginConfig{RuntimeConfig: sandbox.RuntimeConfig(config, limits), EnableWasi: true}
		p.compiled, err = extism.NewCompiledPlugin(ctx, manifest, options, functions)
		return err
	})
	if err != nil {
		return nil, trail.Faultf("bad_module", abi.Invalid, "it does not compile: %.300v", err)
	}
	return p, nil
}

// List asks a plug-in for its tools, with no capability live and no settings.
// ParseTools reads the answer.
func List(ctx context.Context, binary []byte, limits sandbox.Limits) ([]byte, error) {
	p, err := Load(sandbox.NewEngine("", 1), binary, func(string) error { return nil }, limits, nil)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	return p.engine.Run(ctx, limits.Time, func(ctx context.Context, done func([]byte, error)) {
		done(p.run(sandbox.NewGuest(ctx, limits), p.dialect.list, []byte(p.dialect.listInput)))
	})
}

// Call runs a tool in a new instance. An error is a *trail.Fault, or an
// *abi.Error with what the plug-in reported.
func (p *Plugin) Call(ctx context.Context, start sandbox.Start) ([]byte, error) {
	output, err := p.engine.Run(ctx, p.limits.Time, func(ctx context.Context, done func([]byte, error)) {
		g := sandbox.NewGuest(ctx, p.limits)
		input, host := start(ctx, g.Memory)
		g.Host = host
		input, err := p.dialect.callInput(input)
		var output []byte
		if err == nil {
			output, err = p.run(g, p.dialect.call, input)
		}
		host.Close()
		done(output, err)
	})
	if err != nil {
		return nil, err
	}
	if output, err = resultText(output); err != nil {
		return nil, err
	}
	// The notes on parts that are not text can outgrow the parts.
	return output, (&sandbox.Guest{Limits: p.limits}).CheckResult(len(output))
}

func (p *Plugin) run(g *sandbox.Guest, export string, input []byte) (output []byte, err error) {
	p.inUse.RLock()
	defer p.inUse.RUnlock()
	const kernelAndPlugin = 2
	memories, err := p.engine.NewMemories(g, kernelAndPlugin)
	if err != nil {
		return nil, err
	}
	defer memories.Release()
	defer func() {
		if recover() != nil {
			output, err = nil, trail.Faultf("crash", abi.Failed, "the Extism runtime failed on this plug-in")
		}
	}()
	ctx := context.WithValue(memories.Context(g.Ctx), guestKey{}, g)
	last := &exchange{headers: map[string]string{}}
	ctx = context.WithValue(ctx, exchangeKey{}, last)
	// The SDK gives no fuel to a start function unless it finds a plug-in here.
	starting := context.WithValue(ctx, extism.PluginCtxKey("plugin"), new(extism.Plugin))
	instance, err := p.compiled.Instance(starting, extism.PluginInstanceConfig{ModuleConfig: g.ModuleConfig()})
	if err != nil {
		return nil, g.Explain(err)
	}
	defer instance.Close(context.Background())
	defer closeWhenLate(ctx, instance)()

	status, output, err := instance.CallWithContext(ctx, export, input)
	switch {
	case last.failure != nil:
		return nil, last.failure
	case err == nil && status != 0:
		return nil, trail.Faultf("crash", abi.Failed, "the tool crashed (it exited with status %d)", int32(status))
	case err == nil:
		return output, g.CheckResult(len(output))
	case err.Error() == instance.GetErrorWithContext(ctx):
		if err := g.CheckResult(len(err.Error())); err != nil {
			return nil, err
		}
		return nil, &abi.Error{Code: abi.Failed, Message: err.Error()}
	}
	return nil, g.Explain(err)
}

// closeWhenLate closes an instance that outlasts ctx. The SDK enters the kernel
// with no deadline for config_get, the variables and the logs, and only closing
// the kernel stops it there.
func closeWhenLate(ctx context.Context, instance *extism.Plugin) (stop func()) {
	returned := make(chan struct{})
	unwatch := context.AfterFunc(ctx, func() {
		// By then wazero has marked the plug-in itself closed, without pulling its
		// resources from under it.
		const grace = 20 * time.Millisecond
		select {
		case <-returned:
		case <-time.After(grace):
			_ = instance.Close(context.Background())
		}
	})
	return func() {
		unwatch()
		close(returned)
	}
}

// Close frees the plug-in once its calls have ended. It does not wait for them.
func (p *Plugin) Close() {
	go func() {
		p.inUse.Lock()
		defer p.inUse.Unlock()
		_ = p.compiled.Close(context.Background())
	}()
}

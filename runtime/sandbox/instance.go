package sandbox

import (
	"context"
	"slices"

	"github.com/tetratelabs/wazero/api"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
	"cordon/runtime/wasm"
)

// An instance serves one call and is then thrown away.
type instance struct {
	*Guest
	memory *Memory
	module api.Module
	// context leads host functions back to this instance.
	context context.Context
	// entry is looked up ahead of the call, because that allocates its stack.
	entry api.Function

	// pending is the message that the guest may take.
	pending []byte
	result  []byte
	// finished and failed are how the guest says that it ended.
	finished, failed bool
}

type instanceKey struct{}

// instantiate returns an instance that is ready for a call.
func (m *Module) instantiate(g *Guest) (*instance, error) {
	in, err := m.blank(g)
	if err != nil {
		return nil, err
	}
	if m.snapshot != nil {
		err = m.snapshot.restore(in)
	} else {
		err = in.initialise(nil)
	}
	if err != nil {
		in.close()
		return nil, err
	}
	in.entry = in.module.ExportedFunction(exportCall)
	return in, nil
}

func (m *Module) blank(g *Guest) (in *instance, err error) {
	in = &instance{Guest: g}
	if in.memory, err = m.engine.newMemory(in.Guest, m.snapshot); err != nil {
		return nil, err
	}
	// wazero panics if it is refused the memory that an instance starts with.
	if in.memory.Reallocate(m.initialBytes) == nil {
		in.memory.Release()
		return nil, g.Memory.Exceeded()
	}
	in.context = context.WithValue(in.memory.Context(context.Background()), instanceKey{}, in)
	if in.module, err = m.runtime.InstantiateModule(in.context, m.compiled, in.ModuleConfig()); err != nil {
		in.memory.Release()
		return nil, in.Explain(err)
	}
	return in, nil
}

func (in *instance) initialise(segments []wasm.Segment) error {
	for _, s := range segments {
		if in.memory.size == 0 || !in.module.Memory().Write(s.Offset, s.Data) {
			return trail.Faultf("bad_module", abi.Invalid, "it has data outside its memory")
		}
	}
	if f := in.module.ExportedFunction("_initialize"); f != nil {
		if _, err := f.Call(in.context); err != nil {
			return in.Explain(err)
		}
	}
	if f := in.module.ExportedFunction(exportPrepare); f != nil {
		if _, err := f.Call(in.context, uint64(in.Limits.MemoryMiB)); err != nil {
			return in.Explain(err)
		}
	}
	return nil
}

func (in *instance) call(ctx context.Context, export string, input []byte, host Host) ([]byte, error) {
	in.Ctx, in.Host, in.pending, in.finished = ctx, host, input, false
	if export != exportCall {
		in.entry = in.module.ExportedFunction(export)
	}
	if in.entry == nil {
		return nil, trail.Faultf("bad_module", abi.Invalid, "it does not export the function %s", export)
	}
	if _, err := in.entry.Call(in.context, uint64(len(input))); err != nil {
		return nil, in.Explain(err)
	}
	if !in.finished {
		return nil, trail.Faultf("no_result", abi.Failed, "the tool returned without a result")
	}
	if !in.failed {
		return in.result, nil
	}
	var reported abi.Error
	codes := []abi.Code{abi.Denied, abi.NotFound, abi.Invalid, abi.TooLarge, abi.Unavailable, abi.Timeout, abi.Failed}
	if abi.Decode(in.result, &reported) != nil || !slices.Contains(codes, reported.Code) {
		reported = abi.Error{Code: abi.Failed, Message: string(in.result)}
	}
	return nil, &reported
}

func (in *instance) close() {
	_ = in.module.Close(context.Background())
	in.memory.Release()
}

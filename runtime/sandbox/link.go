package sandbox

import (
	"bytes"
	"context"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
	"cordon/runtime/wasm"
)

// The two imports of the calling convention itself.
const (
	importTake   = "take"
	importFinish = "finish"
)

// link provides a module with the functions that it was granted, and no others.
func link(ctx context.Context, runtime wazero.Runtime, names []string) error {
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, runtime); err != nil {
		return err
	}
	const i32 = api.ValueTypeI32
	export := func(b wazero.HostModuleBuilder, name string, run func(*instance, []uint64), params []api.ValueType, results ...api.ValueType) {
		f := api.GoFunc(func(ctx context.Context, stack []uint64) { run(ctx.Value(instanceKey{}).(*instance), stack) })
		b.NewFunctionBuilder().WithGoFunction(f, params, results).Export(name)
	}
	fuel := runtime.NewHostModuleBuilder(wasm.FuelModule)
	export(fuel, wasm.FuelFunction, func(in *instance, stack []uint64) { stack[0] = in.Refuel() }, nil, api.ValueTypeI64)
	if _, err := fuel.Instantiate(ctx); err != nil {
		return err
	}
	host := runtime.NewHostModuleBuilder(abi.Namespace)
	for _, name := range names {
		switch name {
		case importTake:
			export(host, name, func(in *instance, stack []uint64) { in.take(uint32(stack[0])) }, []api.ValueType{i32})
		case importFinish:
			export(host, name, func(in *instance, stack []uint64) {
				in.finish(uint32(stack[0]), uint32(stack[1]), uint32(stack[2]) != 0)
			}, []api.ValueType{i32, i32, i32})
		default:
			export(host, name, func(in *instance, stack []uint64) {
				stack[0] = api.EncodeI32(in.invoke(name, uint32(stack[0]), uint32(stack[1])))
			}, []api.ValueType{i32, i32}, i32)
		}
	}
	_, err := host.Instantiate(ctx)
	return err
}

// view returns part of the guest's memory. It is the only place where a
// guest's pointer is used; a bad one ends the call.
func (in *instance) view(pointer, size uint32) []byte {
	end := uint64(pointer) + uint64(size)
	if end > uint64(in.memory.size) {
		panic(trail.Faultf("bad_pointer", abi.Failed, "the tool passed a pointer outside its memory"))
	}
	return in.memory.region.data[pointer:end]
}

func (in *instance) invoke(name string, pointer, size uint32) int32 {
	var failed bool
	if in.pending, failed = in.Invoke(name, in.view(pointer, size)); failed {
		return -int32(len(in.pending))
	}
	return int32(len(in.pending))
}

func (in *instance) take(pointer uint32) {
	copy(in.view(pointer, uint32(len(in.pending))), in.pending)
	in.pending = nil
}

func (in *instance) finish(pointer, size uint32, failed bool) {
	in.Refuel()
	result := in.view(pointer, size)
	if err := in.CheckResult(len(result)); err != nil {
		panic(err)
	}
	in.result, in.finished, in.failed = bytes.Clone(result), true, failed
}

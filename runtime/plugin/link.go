package plugin

import (
	"context"
	"fmt"
	"slices"

	extism "github.com/extism/go-sdk"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
	"cordon/runtime/sandbox"
	"cordon/runtime/wasm"
)

const (
	// KernelNamespace holds what Extism gives every plug-in: blocks of memory,
	// input and output, settings, variables, logs, and HTTP.
	KernelNamespace = "extism:host/env"
	// UserNamespace holds the host functions.
	UserNamespace = "extism:host/user"
)

// A standIn takes the place of a function of hyper-mcp's, and reaches nothing.
type standIn struct {
	// params and results count the blocks that it takes and returns.
	params, results int
	// reply is returned to the plug-in, unless a refusal ends the call.
	reply, refusal string
}

var standIns = map[string]standIn{
	"notify_logging_message":       {params: 1},
	"notify_progress":              {params: 1},
	"notify_resource_updated":      {params: 1},
	"notify_prompt_list_changed":   {},
	"notify_resource_list_changed": {},
	"notify_tool_list_changed":     {},

	"list_roots": {results: 1, reply: `{"roots":[]}`},

	"create_elicitation": {params: 1, results: 1, refusal: "put a question to the user"},
	"create_message":     {params: 1, results: 1, refusal: "prompt the model"},
	"get_access_token":   {params: 1, results: 1, refusal: "get an OAuth token"},
	"get_keyring_secret": {params: 1, results: 1, refusal: "read a secret from the keyring"},

	"notify_url_elicitation_completed": {params: 1, refusal: "report that the user has visited a URL"},
}

// CheckImports refuses a plug-in that imports anything but WASI, the kernel, the
// stand-ins, and the host functions for which granted returns nil.
func CheckImports(info *wasm.Info, granted func(function string) error) error {
	for _, imported := range info.Imports {
		_, standsIn := standIns[imported.Name]
		switch {
		case imported.Module == wasm.WASI, imported.Module == KernelNamespace:
		case imported.Module != UserNamespace:
			return trail.Faultf("ungranted_import", abi.Denied, "it imports %.64q.%.64q, which Cordon does not "+
				"provide to an Extism plug-in", imported.Module, imported.Name)
		case !standsIn:
			if err := granted(imported.Name); err != nil {
				return trail.Faultf("ungranted_import", abi.Denied, "%v", err)
			}
		}
	}
	return nil
}

type guestKey struct{}

func guestOf(ctx context.Context) *sandbox.Guest { return ctx.Value(guestKey{}).(*sandbox.Guest) }

// link returns the fuel function, and the named imports, which CheckImports has passed.
func link(names []string) []extism.HostFunction {
	i64 := []extism.ValueType{extism.ValueTypeI64}
	fuel := extism.NewHostFunctionWithStack(wasm.FuelFunction, func(ctx context.Context, _ *extism.CurrentPlugin, stack []uint64) {
		stack[0] = guestOf(ctx).Refuel()
	}, nil, i64)
	fuel.SetNamespace(wasm.FuelModule)
	functions := []extism.HostFunction{fuel}
	for _, name := range names {
		run, params, results := hostFunction(name), i64, i64
		if s, ok := standIns[name]; ok {
			run, params, results = s.run, slices.Repeat(i64, s.params), slices.Repeat(i64, s.results)
		}
		functions = append(functions, extism.NewHostFunctionWithStack(name, run, params, results))
	}
	return functions
}

func (s standIn) run(ctx context.Context, kernel *extism.CurrentPlugin, stack []uint64) {
	if s.refusal != "" {
		panic(trail.Faultf("client_request_refused", abi.Denied,
			"the tool tried to %s, and Cordon lets no tool do that", s.refusal))
	}
	if s.results > 0 {
		stack[0] = writeBlock(ctx, kernel, []byte(s.reply))
	}
}

// hostFunction takes a request's block, and returns a new block with the reply.
// A PDK hides the block's number, so a failure is marked inside the message.
func hostFunction(name string) extism.HostFunctionStackCallback {
	return func(ctx context.Context, kernel *extism.CurrentPlugin, stack []uint64) {
		reply, failed := guestOf(ctx).Invoke(name, readBlock(ctx, kernel, stack[0]))
		if failed {
			reply = fmt.Appendf(nil, `{"error":%s}`, reply)
		}
		stack[0] = writeBlock(ctx, kernel, reply)
	}
}

func badBlock() error {
	return trail.Faultf("bad_pointer", abi.Failed, "the tool passed a pointer outside its memory")
}

// readBlock returns a view of a block. Block 0 is empty.
func readBlock(ctx context.Context, kernel *extism.CurrentPlugin, block uint64) []byte {
	size, err := kernel.LengthWithContext(ctx, block)
	if err != nil {
		panic(err)
	}
	if size == 0 && block != 0 {
		panic(badBlock())
	}
	return view(kernel, block, size)
}

func writeBlock(ctx context.Context, kernel *extism.CurrentPlugin, data []byte) uint64 {
	if len(data) == 0 {
		return 0
	}
	block, err := kernel.AllocWithContext(ctx, uint64(len(data)))
	if err != nil {
		panic(err)
	}
	if block == 0 {
		panic("the kernel has no room for the reply")
	}
	copy(view(kernel, block, uint64(len(data))), data)
	return block
}

// view returns part of the kernel's memory. The kernel's own numbers may be the
// plug-in's forgeries.
func view(kernel *extism.CurrentPlugin, offset, size uint64) []byte {
	data, ok := kernel.Memory().Read(uint32(offset), uint32(size))
	if !ok || (offset|size)>>32 != 0 {
		panic(badBlock())
	}
	return data
}

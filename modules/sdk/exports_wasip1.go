package sdk

import (
	"runtime"
	"runtime/debug"

	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/internal/link"
)

//go:wasmexport cordon_prepare
func prepare(memoryMiB int32) {
	// Without a limit the collector lets the heap double, and a third of the
	// memory in live data is enough to run out.
	memoryBytes = int64(memoryMiB) << 20
	limitHeap(1)
	debug.SetMaxStack(int(memoryMiB) << 20 / 8)
	Warm[abi.Call]()
	Warm[abi.Error]()
	Warm[abi.ListRequest]()
	Warm[abi.ScanRequest]()
	Warm[abi.Batch]()
	Warm[abi.ReadRequest]()
	Warm[abi.ReadResponse]()
	Warm[abi.CloseRequest]()
	Warm[abi.HashRequest]()
	Warm[abi.FinishRequest]()
	Warm[abi.Changes]()
	// The first allocation of each size is the slow one.
	for size := 8; size <= 6<<10; size += max(8, size/8) {
		runtime.KeepAlive(make([]byte, size))
	}
}

//go:wasmexport cordon_manifest
func exportManifest(int32) { finish(JSON(manifest)) }

//go:wasmexport cordon_call
func call(size int32) {
	var c abi.Call
	if err := link.Decode(link.Take(nil, int(size)), &c); err != nil {
		finish(nil, err)
		return
	}
	finish(link.Run(c))
}

func finish(result []byte, err error) {
	if err != nil {
		result, _ = link.Encode(abi.AsError(err)) // two strings always encode
	}
	link.Finish(result, err != nil)
}

//go:build !wasip1

package link

import "unsafe"

var pending []byte

func take(into unsafe.Pointer) { copy(unsafe.Slice((*byte)(into), len(pending)), pending) }

func finish(unsafe.Pointer, uint32, uint32) {}

func fake(name string, request unsafe.Pointer, size uint32) int32 {
	if Fake == nil {
		panic("sdk: " + name + " was called outside Cordon; in a test, call sdktest.New first")
	}
	var failed bool
	if pending, failed = Fake(name, unsafe.Slice((*byte)(request), size)); failed {
		return -int32(len(pending))
	}
	return int32(len(pending))
}

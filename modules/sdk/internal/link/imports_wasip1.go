package link

import "unsafe"

//go:wasmimport cordon take
func take(into unsafe.Pointer)

//go:wasmimport cordon finish
func finish(result unsafe.Pointer, size, failed uint32)

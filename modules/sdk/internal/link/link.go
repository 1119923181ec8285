// Package link is the SDK's side of the calling convention: the raw imports,
// and one typed way to call them. The linker drops each import that a module never
// reaches, so a module asks for just the capabilities that its code uses.
package link

import (
	"unsafe"

	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/internal/codec"
)

// Func is a raw host function. It returns the size of its reply, negated if
// the reply is an error.
type Func func(request unsafe.Pointer, size uint32) int32

// Call runs a host function.
func Call[Response, Request any](f Func, request Request) (Response, error) {
	var scratch []byte
	return CallInto[Response](f, request, &scratch)
}

// CallInto is Call with a buffer to reuse, which the response's body aliases.
func CallInto[Response, Request any](f Func, request Request, buffer *[]byte) (response Response, err error) {
	data, err := Encode(&request)
	if err != nil {
		return response, err
	}
	size := int(f(unsafe.Pointer(unsafe.SliceData(data)), uint32(len(data))))
	if size < 0 {
		failure := new(abi.Error)
		if err := Decode(Take(nil, -size), failure); err != nil {
			return response, err
		}
		return response, failure
	}
	*buffer = Take(*buffer, size)
	err = Decode(*buffer, &response)
	return response, err
}

// Encode is abi.Encode, by the guest's own codec.
func Encode[T any](message *T) ([]byte, error) {
	header, err := codec.Append(make([]byte, 0, 256), message)
	return abi.AppendBody(header, message), err
}

// Decode is abi.Decode, by the guest's own codec.
func Decode[T any](data []byte, message *T) error {
	return codec.Decode(abi.CutBody(data, message), message)
}

// Take copies the host's pending message into buffer, or a larger one.
func Take(buffer []byte, size int) []byte {
	if cap(buffer) < size {
		buffer = make([]byte, size, size+size/16)
	}
	take(unsafe.Pointer(unsafe.SliceData(buffer)))
	return buffer[:size]
}

// Finish hands the call's result to the host.
func Finish(result []byte, failed bool) {
	var flag uint32
	if failed {
		flag = 1
	}
	finish(unsafe.Pointer(unsafe.SliceData(result)), uint32(len(result)), flag)
}

// Run calls one of the module's tools. The SDK sets it, for the exports and
// for sdktest.
var Run func(call abi.Call) ([]byte, error)

// Prepares returns the data sets that the module prepares. The SDK sets it, for sdktest.
var Prepares func() []string

// Fake answers host calls outside the sandbox. Package sdktest sets it.
var Fake func(name string, request []byte) (reply []byte, failed bool)

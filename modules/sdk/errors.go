package sdk

import "cordon/hostfuncs/abi"

// The kinds of error.
const (
	Denied      = abi.Denied
	NotFound    = abi.NotFound
	Invalid     = abi.Invalid
	TooLarge    = abi.TooLarge
	Unavailable = abi.Unavailable
	Timeout     = abi.Timeout
	Failed      = abi.Failed
)

// Errorf returns an *Error.
func Errorf(code Code, format string, args ...any) error { return abi.Errorf(code, format, args...) }

// AsError gives any non-nil error a kind, keeping the text that wraps it.
func AsError(err error) *Error { return abi.AsError(err) }

// CodeOf returns the kind of err, or "" if it is nil.
func CodeOf(err error) Code { return abi.CodeOf(err) }

package sdk

import "cordon/hostfuncs/abi"

type (
	// Error is a failure with a kind. Its message is meant for the model: it names the cause and what to try instead.
	Error = abi.Error
	// Code is the kind of an Error.
	Code = abi.Code
)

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

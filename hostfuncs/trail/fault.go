package trail

import (
	"fmt"

	"cordon/hostfuncs/abi"
)

// A Fault is a failure that the host saw, as opposed to one that a module
// reported about itself.
type Fault struct {
	// Reason is a fixed code for the audit log.
	Reason string
	Err    *abi.Error
}

func (f *Fault) Error() string { return f.Err.Error() }
func (f *Fault) Unwrap() error { return f.Err }

// Faultf returns a *Fault.
func Faultf(reason string, code abi.Code, format string, args ...any) error {
	return &Fault{reason, &abi.Error{Code: code, Message: fmt.Sprintf(format, args...)}}
}

package trail

import (
	"errors"
	"fmt"
	"strings"

	"cordon/hostfuncs/abi"
)

// A Fault is a failure that the host saw, as opposed to one that a module
// reported about itself.
type Fault struct {
	// Reason is a fixed code for the audit log.
	Reason string
	Err    *abi.Error
	// Path is set for a path that is not under the roots, so that the gate can say which may have been meant.
	Path string
}

func (f *Fault) Error() string { return f.Err.Error() }
func (f *Fault) Unwrap() error { return f.Err }

// Faultf returns a *Fault.
func Faultf(reason string, code abi.Code, format string, args ...any) error {
	return &Fault{Reason: reason, Err: &abi.Error{Code: code, Message: fmt.Sprintf(format, args...)}}
}

// FaultOf gives a host function's failure a reason, if it has none of its own. It returns nil for nil.
func FaultOf(function string, err error) *Fault {
	if err == nil {
		return nil
	}
	f := &Fault{Err: abi.AsError(err)}
	f.Reason = function + ":" + strings.ReplaceAll(string(f.Err.Code), " ", "_")
	if own, ok := errors.AsType[*Fault](err); ok {
		f.Reason, f.Path = own.Reason, own.Path
	}
	return f
}

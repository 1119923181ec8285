//go:build !linux

package confine

import (
	"errors"
	"os/exec"
	"runtime"
)

// Available says that there is no second wall here.
func Available() Status {
	return Status{Reason: "it needs Linux, and this is " + runtime.GOOS}
}

// Raise does nothing here, and the Status says so.
func Raise(Rules) (Status, error) { return Available(), nil }

// Command leaves cmd as it is.
func Command(*exec.Cmd, []string, string) error { return nil }

func launch([]string) error { return errors.New(Available().Reason) }

// RaiseForNetwork is never reached: there is no broker without a wall.
func RaiseForNetwork(string, []uint16) error { return errors.ErrUnsupported }

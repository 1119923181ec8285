//go:build unix && !linux

package program

import "syscall"

// groupLeader cannot be made to die with its parent here: after a crash, it runs to its end.
var groupLeader = syscall.SysProcAttr{Setpgid: true}

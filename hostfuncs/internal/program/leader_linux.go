package program

import "syscall"

// groupLeader also dies with the process that started it.
var groupLeader = syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}

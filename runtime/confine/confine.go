// Package confine is the second wall. The first is the sandbox and the checks in hostfuncs; this
// one has the kernel hold the whole server to its grants, in case those have a fault.
//
// Behind the wall the server cannot run programs, open sockets or inspect other processes, so the
// host functions that must are run by the broker: a second process, started first.
package confine

import (
	"fmt"
	"os"

	"cordon/hostfuncs"
	"cordon/runtime/policy"
)

// Rules say what a confined process may still do with files.
type Rules = hostfuncs.Rules

// Status says what the kernel enforces, or can enforce.
type Status struct {
	// Landlock is the kernel's Landlock version, and zero where there is no second wall.
	Landlock int
	// Seccomp is set when new sockets and programs are refused outright.
	Seccomp bool
	// Reason says why a part is missing.
	Reason string
}

// Up reports whether there is a second wall at all.
func (s Status) Up() bool { return s.Landlock > 0 }

func (s Status) String() string {
	switch {
	case !s.Up():
		return "no second wall: " + s.Reason
	case !s.Seccomp:
		return fmt.Sprintf("Landlock v%d; some kinds of socket are not refused: %s", s.Landlock, s.Reason)
	case s.Landlock < 3:
		return fmt.Sprintf("Landlock v%d and seccomp; this kernel cannot refuse the truncation of files", s.Landlock)
	}
	return fmt.Sprintf("Landlock v%d and seccomp", s.Landlock)
}

// Wanted says what a server would have the kernel enforce under a policy.
func Wanted(p *policy.Policy) Status {
	if !p.Confinement.Enabled {
		return Status{Reason: "confinement.enabled is false"}
	}
	return Available()
}

// launcherRole is the first argument with which Command starts this program again.
const launcherRole = "__launch"

// Main must be called before the program does anything else. It returns at once,
// unless this process was started to launch a confined program.
func Main() {
	if len(os.Args) > 1 && os.Args[1] == launcherRole {
		fmt.Fprintln(os.Stderr, "cordon:", launch(os.Args[2:]))
		os.Exit(1)
	}
}

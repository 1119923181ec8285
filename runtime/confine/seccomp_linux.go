package confine

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Landlock alone does not keep "no connection and no program". It lets Multipath TCP and raw
// sockets through, on most kernels UDP and Unix sockets too, and it does not see a program that is
// run from memory. This filter refuses the few system calls that all of those need.
var (
	socketCalls  = []uint32{unix.SYS_SOCKET, unix.SYS_IO_URING_SETUP} // a ring can make sockets too
	programCalls = []uint32{unix.SYS_EXECVE, unix.SYS_EXECVEAT}
)

const (
	thisThread = 0
	allThreads = unix.SECCOMP_FILTER_FLAG_TSYNC
)

// architecture is the kernel's name for our calling convention, or zero where the filter is untried.
func architecture() uint32 {
	return map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
}

func filterSupported() error {
	if architecture() == 0 {
		return fmt.Errorf("there is no seccomp filter for %s", runtime.GOARCH)
	}
	action := uint32(unix.SECCOMP_RET_ERRNO)
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_GET_ACTION_AVAIL, 0, uintptr(unsafe.Pointer(&action))); errno != 0 {
		return fmt.Errorf("the kernel offers no seccomp filters (%w)", errno)
	}
	return nil
}

// The instructions of a filter, and where it finds a call's number, convention and first three arguments.
const (
	load    = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
	ifEqual = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
	ifAbove = unix.BPF_JMP | unix.BPF_JGT | unix.BPF_K

	numberOffset, architectureOffset         = 0, 4
	familyOffset, typeOffset, protocolOffset = 16, 24, 32
)

var refuse = unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)}

// internetSocketsOnly refuses a socket that is not TCP or UDP, over IPv4 or IPv6. A Unix socket could
// reach the session's bus, and Landlock sees neither Multipath TCP nor SCTP.
var internetSocketsOnly = []unix.SockFilter{
	{Code: ifEqual, K: unix.SYS_SOCKET, Jf: 12},
	{Code: load, K: familyOffset},
	{Code: ifEqual, K: unix.AF_INET, Jt: 2}, {Code: ifEqual, K: unix.AF_INET6, Jt: 1}, refuse,
	{Code: load, K: typeOffset},
	{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: ^uint32(unix.SOCK_NONBLOCK | unix.SOCK_CLOEXEC)},
	{Code: ifEqual, K: unix.SOCK_STREAM, Jt: 2}, {Code: ifEqual, K: unix.SOCK_DGRAM, Jt: 1}, refuse,
	{Code: load, K: protocolOffset},
	{Code: ifEqual, K: 0, Jt: 1}, refuse,
}

// refuseCalls makes the system calls fail with EPERM, on which Semgrep goes on without io_uring. Any further
// instructions run last, with the call's number loaded. The thread must have no_new_privs.
func refuseCalls(threads uintptr, calls []uint32, further ...unix.SockFilter) error {
	const lastNativeCall = 1<<30 - 1
	// The 32-bit and x32 conventions number their calls differently, so they are refused whole.
	filter := []unix.SockFilter{
		{Code: load, K: architectureOffset},
		{Code: ifEqual, K: architecture(), Jt: 1}, refuse,
		{Code: load, K: numberOffset},
		{Code: ifAbove, K: lastNativeCall, Jf: 1}, refuse,
	}
	for _, call := range calls {
		filter = append(filter, unix.SockFilter{Code: ifEqual, K: call, Jf: 1}, refuse)
	}
	filter = append(filter, further...)
	filter = append(filter, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW})

	// Without SPEC_ALLOW, kernels before 5.16 slow every filtered thread with Spectre mitigations.
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	stray, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, threads|unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return errno
	}
	if stray != 0 {
		return fmt.Errorf("thread %d could not be filtered", stray)
	}
	return nil
}

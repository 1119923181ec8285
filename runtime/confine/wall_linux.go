package confine

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

const (
	list landlock.AccessFSSet = ll.AccessFSReadDir
	read                      = list | ll.AccessFSReadFile
	// write leaves out links, devices, sockets and FIFOs, and moves from one folder to another.
	write = read | ll.AccessFSWriteFile | ll.AccessFSTruncate |
		ll.AccessFSMakeReg | ll.AccessFSMakeDir | ll.AccessFSRemoveFile | ll.AccessFSRemoveDir
	execute landlock.AccessFSSet = ll.AccessFSExecute

	ofFiles landlock.AccessFSSet = ll.AccessFSReadFile | ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSExecute
)

// everything refuses all that this kernel's Landlock can refuse, unless a rule allows it.
// BestEffort is silent when it can do nothing, so Available is always asked first.
var everything = landlock.V11.BestEffort()

// Available says what Raise would enforce here, and changes nothing.
func Available() Status {
	version, err := ll.LandlockGetABIVersion()
	if err != nil {
		return Status{Reason: fmt.Sprintf("the kernel offers no Landlock, which needs Linux 5.13 and lsm=landlock (%v)", err)}
	}
	if err := filterSupported(); err != nil {
		return Status{Landlock: version, Reason: err.Error()}
	}
	return Status{Landlock: version, Seccomp: true}
}

// Raise confines every thread of this process, for good. Files and sockets that are already open
// stay usable. On a kernel without Landlock it does nothing, and the Status says so. After an
// error the process is in no known state, and must not serve.
func Raise(rules Rules) (Status, error) {
	status := Available()
	if !status.Up() {
		return status, nil
	}
	_ = time.Local.String() // reads the local time zone while that is still allowed
	allowed := slices.Concat(allow(list, rules.List...), allow(read, rules.Read...), allow(write, rules.Write...))
	if err := everything.Restrict(allowed...); err != nil {
		return Status{Reason: err.Error()}, fmt.Errorf("raising the Landlock wall: %w", err)
	}
	if status.Seccomp {
		if err := refuseCalls(allThreads, slices.Concat(socketCalls, programCalls)); err != nil {
			return Status{Reason: err.Error()}, fmt.Errorf("installing the seccomp filter: %w", err)
		}
	}
	return status, nil
}

// allow makes a rule for each path that can be reached now.
func allow(access landlock.AccessFSSet, paths ...string) []landlock.Rule {
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	found := make(chan landlock.Rule, len(paths))
	for _, path := range paths {
		go func() { found <- ruleFor(access, path) }()
	}
	var rules []landlock.Rule
	patience := time.After(mountPatience)
	for range paths {
		select {
		case rule := <-found:
			if rule != nil {
				rules = append(rules, rule)
			}
		case <-patience:
			return rules
		}
	}
	return rules
}

// mountPatience keeps one root on a mount that hangs from stopping the server's start.
const mountPatience = 5 * time.Second

// ruleFor returns nil for a path that cannot be reached, or to which none of access applies.
//
// It leaves the path open for the life of the process, and of a program that the process becomes.
// Landlock ties a rule to an inode, and 9p, as on WSL2's /mnt/c, makes a new inode at each look-up of
// a path that nothing holds. An O_PATH descriptor gives no access of its own.
func ruleFor(access landlock.AccessFSSet, path string) landlock.Rule {
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() {
		access &= ofFiles
	}
	if err != nil || access == 0 {
		return nil
	}
	if _, err := unix.Open(path, unix.O_PATH, 0); err != nil {
		return nil
	}
	return landlock.PathAccess(access, path).IgnoreIfMissing()
}

// nameFiles are what Go's resolver reads.
var nameFiles = []string{"/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/run/systemd/resolve"}

// RaiseForNetwork confines this process, for good, to reading one folder and connecting to some ports, on
// any host, and DNS's. It can run no program and use no Unix socket. Landlock limits ports from version 4 on.
func RaiseForNetwork(folder string, ports []uint16) error {
	const dns = 53
	allowed := append(allow(read, append(nameFiles, folder)...), landlock.BindUDP(0), landlock.ConnectSendUDP(dns))
	for _, port := range append(ports, dns) {
		allowed = append(allowed, landlock.ConnectTCP(port))
	}
	if err := everything.Restrict(allowed...); err != nil || filterSupported() != nil {
		return err
	}
	return refuseCalls(allThreads, append(programCalls, unix.SYS_IO_URING_SETUP), internetSocketsOnly...)
}

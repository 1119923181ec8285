//go:build unix

package program

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
)

// Environment is the least that the program at a path needs to start.
func Environment(path string) []string {
	return []string{"PATH=" + filepath.Dir(path) + ":/usr/bin:/bin:/usr/sbin:/sbin"}
}

// runTree runs cmd as a process group.
func runTree(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &groupLeader
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	// To the kernel, the parent is the thread that starts the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		return err
	}
	defer cmd.Cancel() //nolint:errcheck // It fails only if no process is left.
	return cmd.Wait()
}

package program

import (
	"errors"
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"

	"cordon/hostfuncs/internal/winapi"
)

// Environment is the least that the program at a path needs to start. Python, for one, needs SystemRoot.
func Environment(path string) []string {
	system, _ := windows.GetSystemDirectory()
	return append(winapi.MachineVariables(), "PATH="+filepath.Dir(path)+";"+system)
}

var resumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

// runTree runs cmd in a job, without a window.
func runTree(cmd *exec.Cmd) error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(job) //nolint:errcheck // There is nothing to do about it.
	cmd.Cancel = func() error { return windows.TerminateJobObject(job, 1) }
	defer cmd.Cancel() //nolint:errcheck // Our own handle has the right to.

	// Suspended, it cannot start a child before it is in the job.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW}
	if err := cmd.Start(); err != nil {
		return err
	}
	var failure error
	err = cmd.Process.WithHandle(func(process uintptr) { failure = enlist(job, process) })
	if err != nil || failure != nil {
		return errors.Join(err, failure, cmd.Process.Kill(), cmd.Wait())
	}
	return cmd.Wait()
}

// enlist puts a suspended process in a job, and lets it run.
func enlist(job windows.Handle, process uintptr) error {
	if err := windows.AssignProcessToJobObject(job, windows.Handle(process)); err != nil {
		return err
	}
	if status, _, _ := resumeProcess.Call(process); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

package semgrep

import (
	"context"
	"encoding/binary"
	"errors"
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"

	"cordon/hostfuncs/internal/winapi"
)

// systemEnvironment includes the machine's folders: Python cannot start without SystemRoot.
func systemEnvironment(program string) []string {
	scripts := filepath.Dir(program)
	system, _ := windows.GetSystemDirectory()
	// "pip install --user" finds its packages through APPDATA, which is not passed on.
	userBase := filepath.Dir(filepath.Dir(scripts))
	return append(winapi.MachineVariables(), "PATH="+scripts+";"+system, "PYTHONUSERBASE="+userBase)
}

// runTree runs cmd in a job, and ends the job when ctx is done or cmd has exited.
func runTree(ctx context.Context, cmd *exec.Cmd) error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(job) //nolint:errcheck // nothing to do about it
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	// Suspended, it cannot start a child before it is in the job.
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW
	if err := cmd.Start(); err != nil {
		return err
	}
	if err := enlist(job, uint32(cmd.Process.Pid)); err != nil {
		return errors.Join(err, cmd.Process.Kill(), cmd.Wait())
	}
	// The job's handle must outlive its last use.
	ctx, exited := context.WithCancel(ctx)
	ended := make(chan struct{})
	context.AfterFunc(ctx, func() {
		_ = windows.TerminateJobObject(job, 1) // our own handle has the right to
		close(ended)
	})
	err = cmd.Wait()
	exited()
	<-ended
	return err
}

// enlist puts a suspended process in a job, and lets its one thread run.
func enlist(job windows.Handle, pid uint32) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, pid)
	if err != nil {
		return err
	}
	if err := errors.Join(windows.AssignProcessToJobObject(job, process), windows.CloseHandle(process)); err != nil {
		return err
	}
	threads, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(threads) //nolint:errcheck // nothing to do about it
	entry := windows.ThreadEntry32{Size: uint32(binary.Size(windows.ThreadEntry32{}))}
	for err = windows.Thread32First(threads, &entry); err == nil && entry.OwnerProcessID != pid; {
		err = windows.Thread32Next(threads, &entry)
	}
	if err != nil {
		return err
	}
	thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, entry.ThreadID)
	if err != nil {
		return err
	}
	_, err = windows.ResumeThread(thread)
	return errors.Join(err, windows.CloseHandle(thread))
}

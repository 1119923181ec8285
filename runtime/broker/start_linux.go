package broker

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"cordon/runtime/broker/standby"
)

// variables are all that the broker gets of the environment: who the user is, and where
// programs, the keyring's bus and the system's certificates are. Passwords and tokens stay in the server.
var variables = []string{
	"PATH", "HOME", "USER", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS", "SSL_CERT_FILE", "SSL_CERT_DIR",
}

// start starts the broker with its settings. It does not wait for it to be ready.
func start(settings []byte) (*Client, error) {
	if !canRestart {
		return nil, errors.New("this program does not call broker.Main")
	}
	// The settings wait in a file of no name, which the server lets go of before it runs any module.
	fd, err := unix.MemfdCreate("settings", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("starting the broker: %w", err)
	}
	file := os.NewFile(uintptr(fd), "settings")
	defer file.Close()
	_, writeErr := file.WriteAt(settings, 0)

	// This path is still this program after an upgrade has replaced its file. A session of its own
	// keeps a signal to the server's group from killing the broker before it has ended its children.
	cmd := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{os.Args[0], standby.Role}, Env: []string{}, Dir: "/",
		Stderr: os.Stderr, ExtraFiles: []*os.File{file}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	for _, name := range variables {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err = errors.Join(writeErr, inputErr, outputErr); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("starting the broker: %w", err)
	}
	c := &Client{requests: sender[Request]{to: input}, input: input, gone: make(chan struct{})}
	go func() {
		defer close(c.gone)
		// The broker reports its own failure.
		_ = receive(output, maxAnswerBytes, c.deliver)
		_ = input.Close()
		_ = cmd.Wait()
	}()
	return c, nil
}

// Package program runs another program within bounds: a deadline that ends its whole process tree,
// a cap on its output, and none of the server's environment. It trusts its callers' commands.
package program

import (
	"errors"
	"os/exec"
	"time"
)

// ErrTooMuchOutput says that a program was ended because its output passed the limit.
var ErrTooMuchOutput = errors.New("too much output")

const maxStderrBytes = 16 << 10

// Run runs cmd, which must come from exec.CommandContext, and returns its output and the start of its
// error output. It ends every process that cmd started, once cmd has exited or its context is done.
func Run(cmd *exec.Cmd, maxOutputBytes int) (stdout, stderr []byte, err error) {
	output := &capped{limit: maxOutputBytes, overflow: func() { _ = cmd.Cancel() }} // fails only if it has ended
	complaints := &capped{limit: maxStderrBytes, overflow: func() {}}
	cmd.Stdout, cmd.Stderr = output, complaints
	cmd.WaitDelay = time.Second // in case a stray child keeps the pipes open
	err = runTree(cmd)
	if len(output.data) > maxOutputBytes {
		return nil, complaints.data, ErrTooMuchOutput
	}
	return output.data, complaints.data, err
}

// capped keeps what is written to it until that is past the limit, and then calls overflow for each write.
type capped struct {
	limit    int
	overflow func()
	data     []byte
}

func (c *capped) Write(p []byte) (int, error) {
	c.data = append(c.data, p[:min(len(p), c.limit+1-len(c.data))]...)
	if len(c.data) > c.limit {
		c.overflow()
	}
	return len(p), nil
}

package system

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"cordon/hostfuncs/internal/capped"
)

const (
	// programTime is well under the default time of a call, so that one program that hangs
	// leaves a gap in the answer and not no answer.
	programTime   = 15 * time.Second
	programOutput = 8 << 20
)

// A runner runs one of the system's programs. Callers pass constants only.
type runner func(ctx context.Context, program string, args ...string) ([]byte, error)

// runProgram runs a program by its absolute path, with a deadline, a cap on its output and none
// of the server's environment.
func runProgram(ctx context.Context, program string, args ...string) ([]byte, error) {
	if !filepath.IsAbs(program) {
		return nil, fmt.Errorf("%s is not an absolute path", program)
	}
	limit := programTime
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline)*4/5)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	stdout, stderr := &capped.Buffer{Limit: programOutput, Stop: cancel}, &capped.Buffer{Limit: programOutput, Stop: cancel}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = filepath.Dir(program), stdout, stderr
	cmd.WaitDelay = 200 * time.Millisecond
	isolate(cmd)
	err := cmd.Run()

	name := filepath.Base(program)
	switch {
	case stdout.Full || stderr.Full:
		return nil, fmt.Errorf("%s wrote more than %d MiB", name, programOutput>>20)
	case err != nil && ctx.Err() != nil:
		return nil, fmt.Errorf("%s did not finish in time", name)
	case err != nil && len(stderr.Data) > 0:
		return nil, fmt.Errorf("%s: %s", name, firstLine(string(stderr.Data)))
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return stdout.Data, nil
}

// firstLine shortens a program's message to what fits in a result.
func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return fmt.Sprintf("%.160s", strings.TrimSpace(line))
}

package system

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"cordon/hostfuncs/internal/program"
)

const (
	// programTime is well under the default time of a call, so that one program that hangs
	// leaves a gap in the answer and not no answer.
	programTime   = 15 * time.Second
	programOutput = 8 << 20
)

// userFolders are the variables that PowerShell needs. No other of the server's is passed on.
var userFolders = []string{"TEMP", "TMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA"}

// runProgram runs a program by its absolute path, if policy lets any run.
func (m *machine) runProgram(path string, args ...string) ([]byte, error) {
	if !m.policy.Queries {
		return nil, errors.New("policy allows no program to be run (host.queries is false)")
	}
	if !filepath.IsAbs(path) {
		return nil, fmt.Errorf("%s is not an absolute path", path)
	}
	limit := programTime
	if deadline, ok := m.ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline)*4/5)
	}
	ctx, cancel := context.WithTimeout(m.ctx, limit)
	defer cancel()

	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Env = filepath.Dir(path), append(program.Environment(path), "LC_ALL=C")
	for _, name := range userFolders {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	stdout, stderr, err := program.Run(cmd, programOutput)
	complaint, _, _ := strings.Cut(strings.TrimSpace(string(stderr)), "\n")
	switch name := filepath.Base(path); {
	case err == nil:
		return stdout, nil
	case errors.Is(err, program.ErrTooMuchOutput):
		return nil, fmt.Errorf("%s wrote more than %d MiB", name, programOutput>>20)
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s did not finish in time", name)
	case complaint != "":
		return nil, fmt.Errorf("%s: %.160s", name, strings.TrimSpace(complaint))
	default:
		return nil, fmt.Errorf("%s: %w", name, err)
	}
}

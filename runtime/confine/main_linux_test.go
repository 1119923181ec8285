package confine

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestMain also plays the confined process, since a wall cannot be taken down again.
func TestMain(m *testing.M) {
	Main()
	if len(os.Args) == 3 && os.Args[1] == "act-trial" {
		runTrial(os.Args[2])
		return
	}
	if len(os.Args) != 2 || os.Args[1] != "act-nothing" {
		os.Exit(m.Run())
	}
}

func needLandlock(t *testing.T) {
	if status := Available(); !status.Up() || !status.Seccomp {
		require.Empty(t, os.Getenv("CI"), status.Reason)
		t.Skip(status.Reason)
	}
}

func thisProgram(t *testing.T, args ...string) *exec.Cmd {
	path, err := os.Executable()
	require.NoError(t, err)
	return exec.Command(path, args...)
}

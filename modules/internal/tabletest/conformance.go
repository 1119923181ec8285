//go:build conformance

package tabletest

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

// PublicData returns the files of one archive of public test data, by base name.
func PublicData(t *testing.T, archive string) map[string]string {
	dir, files := harness.PublicData(t, archive), map[string]string{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		files[entry.Name()] = string(content)
		return err
	}))
	return files
}

// Oracle returns a function that runs another program on a file's content,
// whose path comes last. It reports whether the program succeeded.
func Oracle(t *testing.T, program string) func(content []byte, args ...string) (string, bool) {
	harness.Need(t, program)
	path := filepath.Join(t.TempDir(), "input")
	return func(content []byte, args ...string) (string, bool) {
		require.NoError(t, os.WriteFile(path, content, 0o600))
		out, err := exec.Command(program, append(args, path)...).CombinedOutput()
		return string(out), err == nil
	}
}

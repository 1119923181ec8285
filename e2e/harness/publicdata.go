package harness

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// PublicData unpacks one archive from the folder that CORDON_CONFORMANCE_DATA names, and returns
// where to. The test is skipped if there is no such folder. A folder that lacks the archive is
// treated as Missing does.
func PublicData(t testing.TB, archive string) string {
	folder := os.Getenv("CORDON_CONFORMANCE_DATA")
	if _, err := os.Stat(folder); errors.Is(err, fs.ErrNotExist) {
		t.Skipf("there is no folder of public test data at CORDON_CONFORMANCE_DATA=%s", folder)
	}
	archive = filepath.Join(folder, archive)
	if _, err := os.Stat(archive); err != nil {
		Missing(t, "the public test data is incomplete: "+err.Error())
	}
	unpacked := t.TempDir()
	output, err := exec.Command("tar", "-xf", archive, "-C", unpacked).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return unpacked
}

package semgrep

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSemgrepGetsTheFoldersThatAHostLeavesOut(t *testing.T) {
	var want []string
	for _, name := range []string{"SystemRoot", "windir", "ProgramData", "ProgramFiles(x86)"} {
		want = append(want, strings.ToLower(name+"="+os.Getenv(name)))
		t.Setenv(name, "") // so that it is restored
		require.NoError(t, os.Unsetenv(name))
	}
	environment := Config{Program: `C:\Python\Scripts\semgrep.exe`}.environment(`C:\home`)
	assert.Subset(t, strings.Split(strings.ToLower(strings.Join(environment, "\n")), "\n"), want)
}

//go:build conformance

package review

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The oracles. .ci/install.d/conformance.sh fetches every module that this file names.
const (
	gitleaksModule = "github.com/zricethezav/gitleaks/v8@v8.30.1"
	oauth2Module   = "golang.org/x/oauth2@v0.35.0"
	podSecurity    = "k8s.io/pod-security-admission@v0.38.0"
	scalibr        = "github.com/google/osv-scalibr@v0.5.3"
)

// download returns the folder of a Go module's source. Oracles are fetched this way so that they stay out of go.mod.
func download(t *testing.T, module string) string {
	command := exec.Command("go", "mod", "download", module)
	command.Dir = t.TempDir()
	out, _ := command.CombinedOutput() // it fails for a module that needs a newer Go, but has unpacked it by then
	cache, err := exec.Command("go", "env", "GOMODCACHE").Output()
	require.NoError(t, err)
	folder := filepath.Join(strings.TrimSpace(string(cache)), module)
	require.DirExists(t, folder, string(out))
	return folder
}

// roomy is a policy under which one result holds every finding.
const roomy = "[limits]\nresult_bytes = 262144\ncall_seconds = 120\n"

type agreement struct{ agreed, cases int }

func (a *agreement) add(agreed bool) {
	if a.cases++; agreed {
		a.agreed++
	}
}

func (a agreement) print(t *testing.T, oracle string) {
	require.NotZero(t, a.cases, oracle)
	fmt.Printf("%s: %d of %d agree\n", oracle, a.agreed, a.cases)
}

// Package dashboard uses the built binary's dashboard in Chromium. Each file
// testdata/NAME.test.js is a subtest; testdata/scene.js is what they share.
package dashboard

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/e2e/hostile"
)

func TestDashboardInChromium(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows allows no file named <script>, and cannot suspend a process with a signal")
	}
	node, chromium := harness.Need(t, "node"), harness.Need(t, "chromium")
	userHome, _ := os.UserHomeDir()
	tools := cmp.Or(os.Getenv("TOOLS"), filepath.Join(userHome, ".cache", "cordon-ci"))
	packages := filepath.Join(tools, "browser", "node_modules")
	if _, err := os.Stat(filepath.Join(packages, "playwright-core")); err != nil {
		harness.Missing(t, "playwright-core is not installed; .ci/install.d/browser.sh installs it")
	}
	idle := hostile.Case{Name: "idle", Build: func(hostile.Kind, int) (hostile.Module, hostile.Code) {
		return hostile.Module{}, hostile.Forever()
	}}
	module := filepath.Join(t.TempDir(), "late.wasm")
	harness.Write(t, module, string(idle.Binary(hostile.Cordon)))

	scripts, err := filepath.Glob("testdata/*.test.js")
	require.NoError(t, err)
	require.NotEmpty(t, scripts)
	for _, script := range scripts {
		t.Run(strings.TrimSuffix(filepath.Base(script), ".test.js"), func(t *testing.T) {
			t.Parallel()
			browser := exec.CommandContext(t.Context(), node, "--test-reporter=spec", script)
			browser.Env = harness.Environ(harness.Home(t), "NODE_PATH="+packages, "SCENE_CHROMIUM="+chromium,
				"SCENE_BINARY="+harness.Binary(t), "SCENE_MODULE="+module, "SCENE_FOLDER="+t.TempDir())
			report, err := browser.CombinedOutput()
			require.NoError(t, err, string(report))
			t.Log(string(report))
		})
	}
}

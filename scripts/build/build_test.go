package build

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/runtime/wasm"
)

const hashModule = "../../modules/hash"

func TestCompileStraightens(t *testing.T) {
	file := filepath.Join(t.TempDir(), "hash.wasm")
	require.NoError(t, Compile(t.Context(), hashModule, file))
	straightened, err := os.ReadFile(file)
	require.NoError(t, err)
	_, err = goCommand(t.Context(), hashModule, "build", "-buildmode=c-shared", "-ldflags=-s -w -buildid=", "-o", file)
	require.NoError(t, err)
	plain, err := os.ReadFile(file)
	require.NoError(t, err)

	assert.Less(t, len(straightened), len(plain)*95/100)
	info, err := wasm.Inspect(straightened)
	require.NoError(t, err)
	assert.NotContains(t, info.Custom, "name")
}

func TestTheFingerprintCoversThePass(t *testing.T) {
	before, err := Fingerprint(t.Context(), hashModule)
	require.NoError(t, err)

	routines, err := filepath.Abs("straighten/routines.wat")
	require.NoError(t, err)
	changed, overlay := filepath.Join(t.TempDir(), "changed"), filepath.Join(t.TempDir(), "overlay.json")
	require.NoError(t, os.WriteFile(changed, []byte(";; changed"), 0o644))
	text, err := json.Marshal(map[string]map[string]string{"Replace": {routines: changed}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(overlay, text, 0o644))
	t.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -overlay="+overlay)

	after, err := Fingerprint(t.Context(), hashModule)
	require.NoError(t, err)
	assert.NotEqual(t, before, after)
}

func TestThePassAndTheTrustedSideDoNotImportEachOther(t *testing.T) {
	dependencies := func(patterns ...string) []string {
		args := append([]string{"list", "-deps"}, patterns...)
		output, err := exec.CommandContext(t.Context(), "go", args...).Output()
		require.NoError(t, err)
		return strings.Fields(string(output))
	}
	const pass = "cordon/scripts/build/straighten"
	trusted := dependencies("cordon/runtime/...", "cordon/hostfuncs/...")
	assert.Contains(t, trusted, "cordon/runtime/wasm")
	assert.NotContains(t, trusted, pass)
	for _, name := range dependencies(pass) {
		assert.False(t, strings.HasPrefix(name, "cordon/") && name != pass, name)
	}
}

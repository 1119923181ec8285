package installed

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

func TestANewModuleWorksOfflineOutsideTheCheckout(t *testing.T) {
	t.Parallel()
	o, dir := newOperator(t), filepath.Join(t.TempDir(), "My Tool")
	o.env = []string{"GOPROXY=off", "GOMODCACHE=" + t.TempDir(), "GOWORK=off"}
	o.ok("module", "new", dir)
	assert.Contains(t, o.fail("module", "new", dir), "is not empty")
	assert.Contains(t, o.fail("module", "new", filepath.Join(dir, "hash")), "name of a built-in module")
	run(t, dir, o.env, "go", "test", "./...")
	run(t, filepath.Join(dir, "sdk"), o.env, "go", "test", "./...")
	for symbol, field := range map[string]string{"Entry": "Withheld bool", "Selection": "Glob, Exclude string"} {
		goDoc := exec.Command("go", "doc", "cordon/modules/sdk."+symbol)
		goDoc.Dir, goDoc.Env = dir, append(os.Environ(), o.env...)
		shown, err := goDoc.CombinedOutput()
		require.NoError(t, err, string(shown))
		assert.Contains(t, string(shown), field)
	}

	file := strings.TrimSpace(o.ok("module", "build", dir))
	assert.Equal(t, filepath.Join(dir, "my-tool.wasm"), file)
	assert.Contains(t, o.ok("module", "add", file, "--name", "my-tool", "--grant", "files.read", "--yes"),
		"List or count SSH logins")
	grouped := o.serve("--root", dir).OK("my_tool_count", harness.Args{"path": "auth.log", "group_by": "source"})
	assert.Contains(t, grouped, `"rows":[[2,"203.0.113.66","",""],[1,"10.0.0.5","",""]]`)
	source, err := os.ReadFile(filepath.Join(dir, "main.go"))
	require.NoError(t, err)
	assert.Less(t, bytes.Count(source, []byte("\n")), 40, "a paged, grouped tool over a log is short")

	harness.Write(t, filepath.Join(dir, "slip.go"), "package main\nvar _ = missing\n")
	assert.Contains(t, o.fail("module", "build", dir), "slip.go:2:9: undefined: missing")
	assert.FileExists(t, file)
}

func TestTheCExample(t *testing.T) {
	t.Parallel()
	harness.Need(t, "wasm-ld")
	o, file := newOperator(t), filepath.Join(t.TempDir(), "newlines.wasm")
	run(t, filepath.Join(harness.Checkout(t), "modules", "examples", "c"), nil, harness.Need(t, "clang"),
		"--target=wasm32", "-O2", "-nostdlib", "-Wl,--no-entry", "-Wall", "-Werror", "-o", file, "newlines.c")
	assert.Contains(t, o.fail("module", "add", file), "cordon module build")
	o.ok("module", "build", file)
	once, err := os.ReadFile(file)
	require.NoError(t, err)
	o.ok("module", "build", file)
	twice, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, once, twice)
	o.ok("module", "add", file, "--grant", "files.read", "--yes")

	s := o.serve("--root", harness.Tree(t, map[string]string{"big.log": strings.Repeat("a line\n", 100_000), "empty": "", ".env": "\n"}))
	assert.Equal(t, `{"newlines":100000}`, s.OK("count_newlines", harness.Args{"path": "big.log"}))
	assert.Equal(t, `{"newlines":0}`, s.OK("count_newlines", harness.Args{"path": "empty"}))
	assert.Regexp(t, `^denied: `, s.Fail("count_newlines", harness.Args{"path": ".env"}))
	assert.Regexp(t, `^too large: `, s.Fail("count_newlines", harness.Args{"path": strings.Repeat("a", 20_000)}))
}

package plugin

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs"
	"cordon/hostfuncs/all"
	"cordon/runtime/sandbox"
	"cordon/runtime/wasm"
)

func TestResultText(t *testing.T) {
	for output, want := range map[string]string{
		`{"content":[{"type":"text","text":"a"},{"text":""},{"text":"b"}],"isError":null}`:                                              "a\n\nb",
		`{"content":[{"type":"image","data":"AAAA"},{"type":"resource","resource":{"text":"r"}},{"type":"resource_link","uri":"u:1"}]}`: "[image left out: not text]\nr\nu:1",
		`{"content":[],"structuredContent":{"n":1}}`:                                                                                    `{"n":1}`,
		`{"content":[],"structuredContent":null}`:                                                                                       "",
		`{"content":[{"type":"text","text":"why"}],"isError":true}`:                                                                     "failed: why",
		`{"content":[],"isError":true}`:                                                                                                 "failed: the tool failed, and gave no cause",
		`{}`:                                                                                                                            "failed: the tool returned without a result in MCP's form",
	} {
		text, err := resultText([]byte(output))
		if err != nil {
			text = []byte(err.Error())
		}
		assert.Equal(t, want, string(text), output)
	}
}

func TestNoReplyOrNameCanPassForAnother(t *testing.T) {
	var funcs []hostfuncs.Func
	for _, c := range all.Table {
		funcs = append(funcs, c.Funcs...)
	}
	for _, f := range funcs {
		assert.NotContains(t, standIns, f.Name)
		for _, field := range reflect.VisibleFields(f.Response) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			assert.NotEqual(t, "error", name, "a plug-in would take a reply of %s for a failure", f.Name)
		}
	}
}

// The SDK's own test plug-ins come from the Rust, TinyGo, Go, Haskell and C toolchains.
func TestRealToolchainsPassTheRewriter(t *testing.T) {
	folder, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/extism/go-sdk").Output()
	require.NoError(t, err)
	files, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(folder)), "wasm", "*.wasm"))
	require.Greater(t, len(files), 20)
	binaries := map[string][]byte{}
	for _, file := range files {
		binary, err := os.ReadFile(file)
		require.NoError(t, err)
		_, err = wasm.Meter(binary, true)
		assert.NoError(t, err, file)
		binaries[filepath.Base(file)] = binary
	}

	// These have no tools, so a dialect is made up to run them.
	defer func(real []dialect) { dialects = real }(dialects)
	for _, c := range []struct{ file, export, input, want string }{
		{"count_vowels.wasm", "count_vowels", "hello world", `"count":3`},
		{"count_vowels_std.wasm", "_start", "hello world", `"count": 3`},
		{"hello_haskell.wasm", "testing", "Haskell", "Hello, Haskell"},
		{"var.wasm", "run_test", "", "a: 0"},
		{"log.wasm", "run_test", "", ""},
	} {
		dialects = []dialect{{list: c.export, call: c.export, listInput: c.input}}
		output, err := List(context.Background(), binaries[c.file], sandbox.Limits{MemoryMiB: 256, Time: time.Minute, ResultBytes: 4096})
		assert.NoError(t, err, c.file)
		assert.Contains(t, string(output), c.want, c.file)
	}
}

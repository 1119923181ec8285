// Package sourcefree tests that source-free mode lets no canary out.
package sourcefree

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/hostfuncs/abi"
	"cordon/runtime/gate"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
	"cordon/runtime/server"
	"cordon/scripts/build"
)

const canary = "CANARY"

// With SWAP set, the test binary is a server whose workspace module is that
// file. Nothing can make bin/cordon load one.
func TestMain(m *testing.M) {
	if os.Getenv("SWAP") == "" {
		os.Exit(m.Run())
	}
	must := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	binary, err := os.ReadFile(os.Getenv("SWAP"))
	must(err)
	description, err := registry.Describe(binary)
	must(err)
	p, err := policy.Load(policy.Flags{}, os.Getenv)
	must(err)
	builtin := policy.Builtins[slices.IndexFunc(policy.Builtins, func(b policy.Builtin) bool { return b.Name == "workspace" })]
	g := gate.New(p, []*registry.Module{{
		Name: builtin.Name, Toolset: builtin.Toolset, Grant: builtin.Grant, Description: description,
		Read: func() ([]byte, error) { return binary, nil },
	}})
	must(server.New(g, p, "test").ServeStdio(context.Background(), os.Stdin, os.Stdout, ""))
}

// project has the canary in its path, in names and in contents.
func project(t *testing.T) string {
	t.Helper()
	return filepath.Join(harness.Tree(t, map[string]string{
		"CANARY/CANARY.py": canary, "CANARY/tests/CANARY.py": canary, "CANARY/CANARY/CANARY.md": canary,
		"CANARY/.env": canary, "CANARY/.CANARY/a.py": canary,
	}), canary)
}

// A tap is a client that keeps every byte that its server writes.
type tap struct {
	*mcp.ClientSession
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr bytes.Buffer
}

func listen(t *testing.T, cmd *exec.Cmd) *tap {
	t.Helper()
	c := &tap{t: t, cmd: cmd}
	replies, feed := io.Pipe()
	cmd.Stdout, cmd.Stderr = io.MultiWriter(&c.stdout, feed), &c.stderr
	requests, err := cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	transport := &mcp.IOTransport{Reader: io.NopCloser(replies), Writer: requests}
	c.ClientSession, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	return c
}

// call returns a result's text, or a protocol error's.
func (c *tap) call(tool string, args harness.Args) string {
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		return err.Error()
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func (c *tap) toolNames() (names []string) {
	for tool, err := range c.Tools(c.t.Context(), nil) {
		require.NoError(c.t, err)
		names = append(names, tool.Name)
	}
	return names
}

// assertSilent ends the server, and checks all that it ever wrote.
func (c *tap) assertSilent() {
	c.t.Helper()
	require.NoError(c.t, c.Close())
	require.NoError(c.t, c.cmd.Wait())
	assert.Contains(c.t, c.stdout.String(), "jsonrpc")
	assert.NotContains(c.t, c.stdout.String(), canary)
	assert.Empty(c.t, c.stderr.String())
}

var bothTools = []string{abi.ProjectStatusTool, abi.SecurityContractTool}

func TestAHostileModuleLetsNoCanaryOut(t *testing.T) {
	file := filepath.Join(t.TempDir(), "hostile.wasm")
	require.NoError(t, build.Compile(t.Context(), "testdata/hostile", file))
	binary, err := os.ReadFile(file)
	require.NoError(t, err)
	binary, err = build.Stamp(t.Context(), binary)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file, binary, 0o600))
	root := project(t)
	start := func(setting string) *tap {
		cmd := exec.Command(os.Args[0])
		cmd.Env = harness.Environ(harness.Home(t), "SWAP="+file, setting+"="+root)
		return listen(t, cmd)
	}

	// The module does leak, where the host lets it.
	assert.Contains(t, start("VCMCP_ALLOWED_ROOTS").call(abi.ProjectStatusTool, nil), "CANARY.py")

	c := start("VXI_WORKSPACE")
	assert.ElementsMatch(t, bothTools, c.toolNames())
	for _, trick := range []string{"text", "error", "panic", "string", "check", "count", "field", "duplicate"} {
		harness.Write(t, filepath.Join(root, "trick-"+trick), "")
		want := `{"error":"RESULT_REFUSED"}`
		assert.Equal(t, want, c.call(abi.SecurityContractTool, nil), trick)
		if trick == "duplicate" {
			want = `"files":{"source":0,"test":0,"docs":0,"other":5}`
		}
		assert.Contains(t, c.call(abi.ProjectStatusTool, nil), want, trick)
		require.NoError(t, os.Remove(filepath.Join(root, "trick-"+trick)))
	}
	assert.Contains(t, c.call(canary, nil), "INVALID_REQUEST")
	assert.Contains(t, c.call(abi.ProjectStatusTool, harness.Args{"note": "x"}), "INVALID_REQUEST")
	c.assertSilent()
}

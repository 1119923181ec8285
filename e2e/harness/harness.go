// Package harness drives the built binary for tests, as a client would.
package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"cordon/runtime/audit"
)

// Checkout returns the top folder of the source tree.
func Checkout(t testing.TB) string {
	dir, err := os.Getwd()
	require.NoError(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "e2e", "harness")); err == nil {
			return dir
		}
	}
	t.Fatal("the test is not running inside the checkout")
	return ""
}

// Binary returns the path of bin/cordon, which `make test` builds first.
func Binary(t testing.TB) string {
	path := filepath.Join(Checkout(t), "bin", "cordon")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	require.FileExists(t, path, "run `make build` first")
	return path
}

// Need returns the path of a program. Without it the test is skipped, except in CI.
func Need(t testing.TB, program string) string {
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program+" is not on PATH")
	}
	return path
}

// Missing skips a test for want of something, and fails it in CI.
func Missing(t testing.TB, reason string) {
	if os.Getenv("CI") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Home returns a new state folder. Its compile cache is shared between tests
// where links work, since compiling takes a second for each module.
func Home(t testing.TB) string {
	home := filepath.Join(t.TempDir(), "state")
	shared := filepath.Join(Checkout(t), "bin", "test-cache")
	require.NoError(t, os.MkdirAll(home, 0o700))
	require.NoError(t, os.MkdirAll(shared, 0o700))
	_ = os.Symlink(shared, filepath.Join(home, "cache"))
	return home
}

// Environ returns this process's environment without Cordon's settings.
func Environ(home string, more ...string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return slices.ContainsFunc([]string{"CORDON_", "VCMCP_", "ZTMCP_", "VXI_"}, func(p string) bool { return strings.HasPrefix(entry, p) })
	})
	return append(append(env, "CORDON_HOME="+home), more...)
}

// Tree writes files, by slash-separated path, under a new folder.
func Tree(t testing.TB, files map[string]string) string {
	root := t.TempDir()
	for name, content := range files {
		Write(t, filepath.Join(root, name), content)
	}
	return root
}

// Write writes a file, and the folders above it.
func Write(t testing.TB, path, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
}

// Options say how to start a server.
type Options struct {
	// Args follow "serve", and Env is added to a clean environment.
	Args, Env []string
	// Home is a new state folder if empty. Policy, if set, is written into it.
	Home, Policy string
}

// Server is a running `cordon serve` with an MCP client attached.
type Server struct {
	*mcp.ClientSession
	Home string
	Cmd  *exec.Cmd
	// ToolsChanged holds a value once the server has said that its tools changed.
	ToolsChanged chan struct{}

	t      testing.TB
	mu     sync.Mutex
	stderr bytes.Buffer
}

// Command returns the unstarted server, and its state folder.
func Command(t testing.TB, o Options) (*exec.Cmd, string) {
	if o.Home == "" {
		o.Home = Home(t)
	}
	if o.Policy != "" {
		Write(t, filepath.Join(o.Home, "policy.toml"), o.Policy)
	}
	cmd := exec.Command(Binary(t), append([]string{"serve"}, o.Args...)...)
	cmd.Env = Environ(o.Home, o.Env...)
	return cmd, o.Home
}

// Start starts a server, which ends with the test.
func Start(t testing.TB, o Options) *Server {
	s := &Server{t: t, ToolsChanged: make(chan struct{}, 100)}
	s.Cmd, s.Home = Command(t, o)
	s.Cmd.Stderr = s
	var err error
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { s.ToolsChanged <- struct{}{} },
	})
	s.ClientSession, err = client.Connect(context.Background(), &mcp.CommandTransport{Command: s.Cmd}, nil)
	require.NoError(t, err, s.Stderr())
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func (s *Server) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stderr.Write(p)
}

// Stderr returns what the server has written there.
func (s *Server) Stderr() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stderr.String()
}

// Args are a tool's arguments, of whatever types a model might send.
type Args map[string]any

// Try calls a tool, and returns its text and whether that is an error.
func (s *Server) Try(tool string, args Args) (text string, isError bool) {
	s.t.Helper()
	result, err := s.CallTool(context.Background(), &mcp.CallToolParams{Name: tool, Arguments: args})
	require.NoError(s.t, err, s.Stderr())
	require.Len(s.t, result.Content, 1)
	return result.Content[0].(*mcp.TextContent).Text, result.IsError
}

// OK calls a tool that must succeed.
func (s *Server) OK(tool string, args Args) string {
	s.t.Helper()
	text, isError := s.Try(tool, args)
	require.False(s.t, isError, text)
	return text
}

// Fail calls a tool that must fail.
func (s *Server) Fail(tool string, args Args) string {
	s.t.Helper()
	text, isError := s.Try(tool, args)
	require.True(s.t, isError, text)
	return text
}

// JSON calls a tool that must succeed, and decodes its result.
func JSON[Result any](s *Server, tool string, args Args) (result Result) {
	s.t.Helper()
	require.NoError(s.t, json.Unmarshal([]byte(s.OK(tool, args)), &result))
	return result
}

// AuditFile is where the server's audit log is by default.
func (s *Server) AuditFile() string { return filepath.Join(s.Home, "data", "audit.jsonl") }

// LastRecord returns the newest audit record.
func (s *Server) LastRecord() audit.Record {
	records, err := audit.Tail(s.AuditFile(), 1)
	require.NoError(s.t, err)
	require.Len(s.t, records, 1)
	return records[0]
}

// WriteLab writes the demo's made-up case into an empty folder.
func WriteLab(t testing.TB, folder string) {
	out, err := exec.Command(Binary(t), "lab", folder).CombinedOutput()
	require.NoError(t, err, "%s", out)
}

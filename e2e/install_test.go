package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

// It starts the server as LM Studio does: elsewhere, and with no variable of the installing shell.
func TestTheInstalledEntryServesSmallPagesFromAWarmCache(t *testing.T) {
	t.Parallel()
	user, state := t.TempDir(), filepath.Join(t.TempDir(), "state")
	home := []string{"HOME=" + user, "USERPROFILE=" + user}
	harness.Write(t, filepath.Join(state, "policy.toml"), "[modules]\nlist.disabled = true\nhash.disabled = true\nsearch.disabled = true\npolicy.disabled = true")
	install := exec.Command(harness.Binary(t), "install", "lmstudio", "--root", "my cases, 1", "--toolsets", "files", "--context", "2048")
	install.Dir = harness.Tree(t, map[string]string{"my cases, 1/a.log": strings.Repeat("evidence\n", 1000)})
	install.Env = harness.Environ(state, home...)
	out, err := install.CombinedOutput()
	require.NoError(t, err, "%s", out)
	cache := func() (files []string) {
		require.NoError(t, filepath.Walk(filepath.Join(state, "cache"), func(path string, info os.FileInfo, err error) error {
			if filepath.Base(path) == "pages" {
				return filepath.SkipDir
			}
			if err == nil && !info.IsDir() {
				files = append(files, path+info.ModTime().String())
			}
			return err
		}))
		return files
	}
	warmed := cache()
	require.NotEmpty(t, warmed)

	text, err := os.ReadFile(filepath.Join(user, ".lmstudio", "mcp.json"))
	require.NoError(t, err)
	var config struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
			Env     map[string]string
		}
	}
	require.NoError(t, json.Unmarshal(text, &config))
	entry := config.MCPServers["cordon"]
	server := exec.Command(entry.Command, entry.Args...)
	server.Dir, server.Env = t.TempDir(), home
	for name, value := range entry.Env {
		server.Env = append(server.Env, name+"="+value)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	require.NoError(t, err)
	defer session.Close()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "read_text_file", Arguments: harness.Args{"path": "a.log"}})
	require.NoError(t, err)
	page := result.Content[0].(*mcp.TextContent).Text
	assert.Contains(t, page, "evidence")
	assert.InDelta(t, 1024, len(page), 300)
	assert.Equal(t, warmed, cache(), "the first call should have had nothing to compile")
}

func TestInstallOffersJobsAndWarnsOfACrowdedContext(t *testing.T) {
	t.Parallel()
	user, state := t.TempDir(), harness.Home(t)
	install := func(flags ...string) string {
		cmd := exec.Command(harness.Binary(t), append([]string{"install", "lmstudio"}, flags...)...)
		cmd.Env = harness.Environ(state, "HOME="+user, "USERPROFILE="+user)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
	out := install("--context", "16k")
	assert.Regexp(t, `--toolsets files,triage +investigate logs.* about 2\d00 tokens`, out)
	assert.NotContains(t, out, "warning")
	out = install("--context", "4k", "--toolsets", "files,triage")
	assert.Regexp(t, `warning: .* files,triage crowd the context.*\nhint: .* \dk or more`, out)
	assert.NotContains(t, out, "investigate logs")
	assert.Contains(t, out, "cordon prompt --toolsets files,triage\n")
	assert.Contains(t, install("--context", "4k", "--toolsets", "files,triage", "--print"), "crowd")
}

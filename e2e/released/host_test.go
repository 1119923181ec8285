package released

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/hostfuncs/abi"
	"cordon/runtime/gate"
	"cordon/runtime/policy"
)

// onThisHost returns a way to call the release's modules, with a root that holds some files.
func onThisHost(t *testing.T, files map[string]string) func(tool, arguments string) string {
	variables := map[string]string{"CORDON_HOME": harness.Home(t)}
	flags := policy.Flags{Roots: []string{harness.Tree(t, files)}}
	p, err := policy.Load(flags, func(name string) string { return variables[name] })
	require.NoError(t, err)
	g := gate.New(p, releasedModules(t))
	t.Cleanup(func() { assert.NoError(t, g.Close()) })
	return func(tool, arguments string) string {
		return g.Call(t.Context(), gate.Request{Tool: tool, Arguments: json.RawMessage(arguments)}).Text
	}
}

func TestTheReleasedHostModuleGetsTrueTablesAndUnknownDefences(t *testing.T) {
	t.Parallel()
	call := onThisHost(t, nil)
	released, _, _ := versions(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	self, err := os.Executable()
	require.NoError(t, err)
	for operation, filter := range map[string]string{
		"processes": fmt.Sprint(os.Getpid(), " ", self), "tcp_listeners": listener.Addr().String(),
		"services": "automatic", "autoruns": "systemd",
	} {
		var want, got struct{ Rows []json.RawMessage }
		text := released.run("call", "windows_security_operation", "operation="+operation, "filter="+filter)
		require.NoError(t, json.Unmarshal([]byte(text), &want), text)
		text = call("windows_security_operation", fmt.Sprintf(`{"operation":%q,"filter":%q}`, operation, filter))
		require.NoError(t, json.Unmarshal([]byte(text), &got), text)
		assert.Equal(t, want, got, operation)
	}

	var want, got struct {
		Hostname, OS, User string
		Unknown            []string
		Firewall           abi.Protection
	}
	require.NoError(t, json.Unmarshal([]byte(released.run("call", "get_host_security_summary")), &want))
	require.NoError(t, json.Unmarshal([]byte(call("get_host_security_summary", `{}`)), &got))
	assert.Equal(t, []string{want.Hostname, want.OS, want.User}, []string{got.Hostname, got.OS, got.User})
	assert.Equal(t, []string{"firewall", "antivirus", "disk_encryption", "secure_boot", "access_control"}, got.Unknown)
	assert.NotEmpty(t, got.Firewall.Detail)
}

func TestTheReleasedSemgrepModuleGetsEveryFindingAndGap(t *testing.T) {
	t.Parallel()
	harness.Need(t, "semgrep")
	call := onThisHost(t, map[string]string{"a.py": "import tempfile\ntempfile.mktemp()\n", "b.js": "eval(x) }}} ((("})
	text := call("run_semgrep", `{"path":"."}`)
	assert.Contains(t, text, `"files_scanned":1,"files_failed":1,`)
	assert.Contains(t, text, "Checked in part or not at all: b.js")
	assert.Contains(t, text, `"rule":"python-mktemp","path":"a.py","line":2,`)
}

package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/runtime/audit"
)

func TestHostToolsAnswerUnderBothNames(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	s := harness.Start(t, harness.Options{Args: []string{"--toolsets", "host"}})

	type row struct {
		PID   int
		Scope string
	}
	for _, tool := range []string{"windows_security_operation", "host_security_operation"} {
		args := harness.Args{"operation": "TCP listeners", "filter": listener.Addr().String()}
		found := harness.Rows[row](s, tool, args)
		assert.Equal(t, []row{{os.Getpid(), "loopback"}}, found)
	}
	for _, operation := range []string{"processes", "services", "autoruns"} {
		text := s.OK("host_security_operation", harness.Args{"operation": operation})
		assert.Contains(t, text, `"total":`)
		assert.LessOrEqual(t, len(text), 4096)
	}
	counted := harness.Args{"operation": "tcp_listeners", "filter": listener.Addr().String(), "group_by": "pid"}
	assert.Contains(t, s.OK("host_security_operation", counted), fmt.Sprintf(`"rows":[[1,"%d",`, os.Getpid()))
	hostname, err := os.Hostname()
	require.NoError(t, err)
	assert.Equal(t, hostname, harness.JSON[struct{ Hostname string }](s, "get_host_security_summary", nil).Hostname)
	if runtime.GOOS != "windows" {
		assert.Contains(t, s.Fail("host_security_operation", harness.Args{"operation": "defender_status"}), "only on Windows")
	}

	listed, err := s.ListTools(t.Context(), nil)
	require.NoError(t, err)
	require.Len(t, listed.Tools, 3)
	definitions, err := json.Marshal(listed.Tools)
	require.NoError(t, err)
	assert.LessOrEqual(t, len(definitions), 1500)
}

func TestPolicyLimitsTheHostTools(t *testing.T) {
	s := harness.Start(t, harness.Options{Env: []string{"VCMCP_ENABLE_POWERSHELL=false", "VCMCP_ALLOWED_LOCAL_TARGETS=::1"}})
	assert.Contains(t, s.Fail("host_security_operation", harness.Args{"operation": "processes"}), "host.queries")
	assert.Equal(t, audit.Denied, s.LastRecord().Status)
	assert.Contains(t, s.OK("get_host_security_summary", nil), `"firewall"`)

	assert.JSONEq(t, `{"target":"::1","addresses":["::1"]}`, s.OK("resolve_local_target", harness.Args{"target": "[0:0::1]"}))
	assert.Contains(t, s.Fail("resolve_local_target", harness.Args{"target": "localhost"}), "not allowed")
	assert.Equal(t, audit.Denied, s.LastRecord().Status)
}

func TestAProcessListNeverShowsTheServersArguments(t *testing.T) {
	root := t.TempDir()
	for policy, shown := range map[string]bool{"": false, "host.command_lines = true": true} {
		s := harness.Start(t, harness.Options{Args: []string{"--root", root}, Policy: policy})
		// A filter must not be a way to guess at what is hidden, either.
		found := harness.JSON[struct{ Matching int }](s, "host_security_operation", harness.Args{"operation": "processes", "filter": root})
		assert.Equal(t, shown, found.Matching > 0, policy)
		require.NoError(t, s.Close())
	}
}

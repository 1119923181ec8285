package wall

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

// helpers returns the ids of a server's children.
func helpers(t *testing.T, s *harness.Server) (pids []string) {
	lists, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", s.Cmd.Process.Pid))
	require.NoError(t, err)
	require.NotEmpty(t, lists)
	for _, list := range lists {
		children, _ := os.ReadFile(list) // a thread may have ended
		pids = append(pids, strings.Fields(string(children))...)
	}
	return pids
}

func TestHostResultsAreAsCompleteBehindTheWall(t *testing.T) {
	needWall(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	self, err := os.Executable()
	require.NoError(t, err)

	walled, open := harness.Start(t, harness.Options{}), harness.Start(t, harness.Options{Policy: "[confinement]\nenabled = false\n"})
	assert.Contains(t, walled.OK("get_security_policy", nil), `"walls":["wasm","Landlock v`)
	assert.Contains(t, open.OK("get_security_policy", nil), "no second wall: confinement.enabled is false")

	type row struct {
		PID, PPID              int
		Name, User, Executable string
	}
	for operation, filter := range map[string]string{"processes": fmt.Sprint(os.Getpid(), " ", self), "tcp_listeners": listener.Addr().String()} {
		ask := func(s *harness.Server) []row {
			args := harness.Args{"operation": operation, "filter": filter}
			return harness.Rows[row](s, "host_security_operation", args)
		}
		rows := ask(walled)
		require.Len(t, rows, 1)
		assert.Equal(t, os.Getpid(), rows[0].PID)
		assert.Equal(t, self, rows[0].Executable)
		assert.Equal(t, ask(open), rows)
	}
	assert.Contains(t, walled.OK("resolve_local_target", harness.Args{"target": "localhost"}), "127.0.0.1")
	assert.Empty(t, walled.Stderr())
}

func TestAHelperRunsOnlyWhenNeededAndEndsWithTheServer(t *testing.T) {
	needWall(t)
	for _, args := range [][]string{{"--workspace", t.TempDir()}, {"--toolsets", "files"}} {
		assert.Empty(t, helpers(t, harness.Start(t, harness.Options{Args: args})), args)
	}
	s := harness.Start(t, harness.Options{Env: []string{"OTHER_SECRET=canary"}})
	pids := helpers(t, s)
	require.Len(t, pids, 1)
	s.OK("resolve_local_target", harness.Args{"target": "::1"})
	environment, err := os.ReadFile("/proc/" + pids[0] + "/environ")
	require.NoError(t, err)
	assert.NotContains(t, string(environment), "canary")

	require.NoError(t, s.Close())
	assert.NoDirExists(t, "/proc/"+pids[0])
}

func TestAnAuditLogInARootStillWorks(t *testing.T) {
	needWall(t)
	root := harness.Tree(t, map[string]string{"a.txt": "hello\n", "audit.jsonl": "another program's log\n"})
	s := harness.Start(t, harness.Options{Args: []string{"--root", root}, Env: []string{"VCMCP_LOG_FILE=" + root + "/audit.jsonl"}, Policy: "audit.max_bytes = 4096"})
	for range 20 {
		assert.Contains(t, s.OK("read_text_file", harness.Args{"path": "a.txt"}), "hello")
	}
	log, err := os.ReadFile(root + "/audit.jsonl")
	require.NoError(t, err)
	assert.Equal(t, 20, strings.Count(string(log), "\n"))
}

func TestARootMadeAfterStartSaysToRestart(t *testing.T) {
	needWall(t)
	there := harness.Tree(t, map[string]string{"a.txt": "hello\n"})
	later := filepath.Join(t.TempDir(), "later")
	s := harness.Start(t, harness.Options{Args: []string{"--root", there, "--root", later}})
	harness.Write(t, later+"/b.txt", "late\n")
	assert.Contains(t, s.Fail("read_text_file", harness.Args{"path": later + "/b.txt"}), "restart Cordon")
	assert.Contains(t, s.OK("read_text_file", harness.Args{"path": there + "/a.txt"}), "hello")
}

func TestSemgrepRunsBehindItsOwnWall(t *testing.T) {
	needWall(t)
	dir := harness.Tree(t, map[string]string{
		"root/a.py": "print(1)\n", "root/.env": "canary\n",
		// It stands in for a scanner that a hostile file has taken over.
		"tool/semgrep": "#!/bin/sh\n{ cat \"$(dirname \"$0\")/../root/.env\"; echo tried; } >&2\n",
	})
	require.NoError(t, os.Chmod(dir+"/tool/semgrep", 0o700))
	scan := func(policy string) string {
		s := harness.Start(t, harness.Options{Args: []string{"--root", dir + "/root"}, Policy: fmt.Sprintf("semgrep.program = %q\n%s", dir+"/tool/semgrep", policy)})
		return s.Fail("run_semgrep", harness.Args{"path": dir + "/root"})
	}
	walled := scan("")
	assert.Contains(t, walled, "tried")
	assert.NotContains(t, walled, "canary")
	assert.Contains(t, scan("confinement.enabled = false"), "canary")
}

package wall

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/runtime/broker"
	"cordon/runtime/confine"
	"cordon/runtime/gate"
	"cordon/runtime/policy"
)

// TestMain also plays a server that has been taken over: it starts as `cordon serve` does, and
// then makes system calls of its own, past every check in hostfuncs.
func TestMain(m *testing.M) {
	broker.Main()
	if len(os.Args) < 2 || os.Args[1] != "act-server" {
		os.Exit(m.Run())
	}
	p, err := policy.Load(policy.Flags{}, os.Getenv)
	if err != nil {
		panic(err)
	}
	defer gate.NewConfined(p).Close()
	outcomes := map[string]string{}
	for _, attempt := range os.Args[2:] {
		switch err := try(attempt); {
		case err == nil:
			outcomes[attempt] = "done"
		case errors.Is(err, fs.ErrPermission):
			outcomes[attempt] = "refused"
		default:
			outcomes[attempt] = err.Error()
		}
	}
	_ = json.NewEncoder(os.Stdout).Encode(outcomes)
}

func try(attempt string) (err error) {
	switch action, target, _ := strings.Cut(attempt, " "); action {
	case "read":
		_, err = os.ReadFile(target)
	case "list":
		_, err = os.ReadDir(target)
	case "write":
		err = os.WriteFile(target, nil, 0o600)
	case "run":
		err = (&exec.Cmd{Path: target, Stdin: os.Stdin, Stdout: os.Stderr, Stderr: os.Stderr}).Run()
	case "connect":
		_, err = net.Dial("tcp", target)
	default:
		err = errors.ErrUnsupported
	}
	return err
}

func needWall(t *testing.T) {
	if status := confine.Available(); !status.Up() {
		harness.Missing(t, status.String())
	}
}

// expect has a confined server make some attempts, which must all have one outcome.
func expect(t *testing.T, outcome string, env []string, attempts ...string) {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.Command(self, append([]string{"act-server"}, attempts...)...)
	cmd.Env, cmd.Stderr = env, os.Stderr
	output, err := cmd.Output()
	require.NoError(t, err)
	var outcomes map[string]string
	require.NoError(t, json.Unmarshal(output, &outcomes))
	for _, attempt := range attempts {
		assert.Equal(t, outcome, outcomes[attempt], attempt)
	}
}

// site is a state folder, a root, and a secret that is in neither.
func site(t *testing.T, policyText string) (home, root, outside string, env []string) {
	needWall(t)
	dir := harness.Tree(t, map[string]string{"root/app.log": "line\n", "root/deep/main.go": "package main\n", "root-private/key": "k", "state/policy.toml": policyText})
	home, root = filepath.Join(dir, "state"), filepath.Join(dir, "root")
	return home, root, filepath.Join(dir, "root-private", "key"), harness.Environ(home, "VCMCP_ALLOWED_ROOTS="+root)
}

func TestTheKernelRefusesWhatPolicyDoesNotGrant(t *testing.T) {
	home, root, outside, env := site(t, "")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	expect(t, "done", env, "read "+root+"/app.log", "list "+root, "write "+home+"/data/x", "write "+home+"/cache/x", "list "+home+"/agents")

	forbidden := []string{
		"read " + outside, "read /etc/passwd", "write " + root + "/app.log", "write " + root + "/new", "write " + home + "/policy.toml",
		"write " + home + "/modules/x.wasm", "write " + home + "/agents/verifiers.json", "write " + home + "/decisions/x",
		"run /bin/true", "connect " + listener.Addr().String(),
	}
	expect(t, "refused", env, forbidden...)

	harness.Write(t, home+"/policy.toml", "[confinement]\nenabled = false\n")
	expect(t, "done", env, forbidden...) // so it was the wall that refused
}

// The rules are the most that policy would grant, so that a module added later needs no restart.
func TestTheRulesFollowThePolicysRoots(t *testing.T) {
	_, root, outside, env := site(t, `toolsets = ["host", "code"]`)
	expect(t, "done", env, "read "+root+"/app.log", "list "+root)
	expect(t, "refused", env, "read "+outside, "write "+root+"/app.log")

	env = append(env, "CORDON_FILES_ROOTS="+root+"/deep")
	expect(t, "done", env, "read "+root+"/deep/main.go")
	expect(t, "refused", env, "read "+root+"/app.log", "list "+root)
}

func TestSourceFreeModeCannotOpenAWorkspaceFile(t *testing.T) {
	_, workspace, outside, env := site(t, "")
	env = append(env, "VXI_WORKSPACE="+workspace)
	expect(t, "done", env, "list "+workspace, "list "+workspace+"/deep")
	expect(t, "refused", env, "read "+workspace+"/app.log", "read "+workspace+"/deep/main.go", "read "+outside)

	// Nor does an audit log in the workspace open it.
	expect(t, "refused", append(env, "VCMCP_LOG_FILE="+workspace+"/deep/audit.jsonl"), "read "+workspace+"/deep/main.go")
}

func TestTheAuditFolderNeverOpensThePolicyOrARoot(t *testing.T) {
	home, root, outside, env := site(t, "")
	for _, folder := range []string{home, root, filepath.Dir(home)} {
		env := append(env, "VCMCP_LOG_FILE="+folder+"/audit.jsonl")
		expect(t, "refused", env, "write "+home+"/policy.toml", "write "+root+"/app.log", "write "+folder+"/new", "read "+outside)
		expect(t, "done", env, "write "+folder+"/audit.jsonl")
	}
	elsewhere := t.TempDir()
	expect(t, "done", append(env, "VCMCP_LOG_FILE="+elsewhere+"/audit.jsonl"), "write "+elsewhere+"/audit.jsonl.000001")
}

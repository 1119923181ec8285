// Package released checks that what a released Cordon wrote or built still works. CORDON_RELEASED
// names a checkout of that release after `make build`.
package released

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

func checkout(t *testing.T) string {
	folder := os.Getenv("CORDON_RELEASED")
	if folder == "" {
		harness.Missing(t, "CORDON_RELEASED does not name a built checkout of the release")
	}
	return folder
}

// A version runs one binary's commands.
type version struct {
	t      *testing.T
	binary string
	env    []string
}

// versions returns the released binary and this one, over one new state folder.
func versions(t *testing.T, env ...string) (released, current version, home string) {
	home = filepath.Join(t.TempDir(), "state")
	env = harness.Environ(home, env...)
	return version{t, filepath.Join(checkout(t), "bin", "cordon"), env}, version{t, harness.Binary(t), env}, home
}

func (v version) try(args ...string) (output, complaint string, err error) {
	var stderr strings.Builder
	cmd := exec.Command(v.binary, args...)
	cmd.Env, cmd.Stderr = v.env, &stderr
	stdout, err := cmd.Output()
	return strings.TrimSpace(string(stdout)), stderr.String(), err
}

func (v version) run(args ...string) string {
	v.t.Helper()
	output, complaint, err := v.try(args...)
	require.NoError(v.t, err, "%v: %s%s", args, output, complaint)
	return output
}

func TestAReleasedVaultAndItsAgentsOpen(t *testing.T) {
	t.Parallel()
	released, current, _ := versions(t, "ZTMCP_MASTER_PASSWORD=made up for this test")
	token := "access_token=" + released.run("agent", "add", "ana")
	released.run("call", "secure_store", "key=api", "value=first", token)
	released.run("call", "secure_store", "key=api", "value=second é", token)
	listed := released.run("vault", "list")

	assert.Equal(t, listed, current.run("vault", "list"))
	assert.Contains(t, current.run("call", "secure_retrieve", "key=api", token), "second é")
	assert.Contains(t, current.run("call", "audit_recent", token), "secure_store")
	current.run("vault", "restore", "api", "--agent", "ana")
	assert.Contains(t, current.run("call", "secure_retrieve", "key=api", token), "first")
}

func TestAReleasedAuditLogVerifiesAndGoesOn(t *testing.T) {
	t.Parallel()
	released, current, home := versions(t, "VCMCP_ALLOWED_ROOTS="+harness.Tree(t, map[string]string{"a": "text"}))
	harness.Write(t, filepath.Join(home, "policy.toml"), "audit.max_bytes = 4096")
	for range 15 {
		released.run("call", "hash_file", "path=a")
	}
	_, _, err := released.try("call", "hash_file", "path=../outside")
	require.Error(t, err)
	require.FileExists(t, filepath.Join(home, "data", "audit.jsonl.000001"))

	assert.Equal(t, released.run("audit", "verify"), current.run("audit", "verify"))
	assert.Equal(t, released.run("audit", "tail", "-n", "99"), current.run("audit", "tail", "-n", "99"))
	current.run("call", "hash_file", "path=a")
	assert.Contains(t, current.run("audit", "verify"), "intact: 17 records")
}

func TestAReleasedPolicyWithEveryKeyLoads(t *testing.T) {
	t.Parallel()
	released, current, home := versions(t, "VCMCP_ALLOWED_ROOTS="+t.TempDir())
	released.run("init")
	file := filepath.Join(home, "policy.toml")
	example, err := os.ReadFile(file)
	require.NoError(t, err)
	everyKey := regexp.MustCompile(`(?m)^# ?(\[[a-z.]+\]$|[a-z_]+ = )`).ReplaceAllString(string(example), "$1")
	require.Contains(t, everyKey, "\nallow_credentials = ")
	harness.Write(t, file, strings.Replace(everyKey, "result_bytes = 4096", "result_bytes = 5000", 1))

	want := released.run("call", "get_security_policy")
	require.Contains(t, want, "5000")
	withWhatIsNew := strings.NewReplacer(
		`"triage",`, `"triage","cases","siem",`,
		`["files.list"]`, `["files.list","policy.read"]`,
		`"system.autoruns"`, `"system.accounts","system.autoruns"`,
		`"system.processes"`, `"system.packages","system.processes"`,
	).Replace(want)
	assert.JSONEq(t, withWhatIsNew, current.run("call", "get_security_policy"))
}

func TestReleasedChecksAreStillRecorded(t *testing.T) {
	t.Parallel()
	released, current, _ := versions(t, "VXI_WORKSPACE="+harness.Tree(t, map[string]string{"main.go": "package main"}))
	released.run("workspace", "record", "--kind", "test", "--status", "FAIL")
	want := released.run("workspace", "status")
	require.Contains(t, want, `"test":"FAIL"`)
	assert.Equal(t, want, current.run("workspace", "status"))
}

func TestAModuleBuiltAndInstalledWithTheReleaseRuns(t *testing.T) {
	t.Parallel()
	root := harness.Tree(t, map[string]string{"a.txt": "one\ntwo\n"})
	released, current, _ := versions(t, "VCMCP_ALLOWED_ROOTS="+root)
	source := filepath.Join(t.TempDir(), "tally")
	released.run("module", "new", source)
	binary := released.run("module", "build", source)
	released.run("module", "add", binary, "--name", "tally", "--grant", "files.read", "--yes")
	want := released.run("call", "tally_count", "path=a.txt")
	require.Contains(t, want, "2")
	assert.Equal(t, want, current.run("call", "tally_count", "path=a.txt"))

	// Its source, with its own copy of the released SDK, builds with today's command too.
	current.run("module", "add", current.run("module", "build", source), "--name", "tally",
		"--grant", "files.read", "--replace", "--yes")
	assert.Equal(t, want, current.run("call", "tally_count", "path=a.txt"))
}

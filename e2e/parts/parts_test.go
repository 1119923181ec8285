// Package parts tests parts of a call and prepared data sets, through the built binary.
package parts

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/runtime/audit"
	"cordon/scripts/build"
)

// install returns a state folder that has the probe.
func install(t *testing.T) string {
	home, file := filepath.Join(t.TempDir(), "state"), filepath.Join(t.TempDir(), "probe.wasm")
	require.NoError(t, build.File(t.Context(), "testdata/probe", file))
	cmd := exec.Command(harness.Binary(t), "module", "add", file, "--yes", "--name", "probe",
		"--grant", "files.read", "--grant", "data.read", "--grant", "policy.read")
	cmd.Env = harness.Environ(home)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, string(output))
	return home
}

func serve(t *testing.T, home string, env ...string) *harness.Server {
	root := harness.Tree(t, map[string]string{"a.txt": "evidence", "b.txt": "more", ".env": "KEY=1"})
	return harness.Start(t, harness.Options{Home: home, Args: []string{"--root", root}, Env: env})
}

func TestPartsShareTheirCallAndFailAlone(t *testing.T) {
	home := install(t)
	s := serve(t, home, "GOMAXPROCS=4", "CORDON_LIMITS_CONCURRENT_CALLS=3")
	run := func(pieces string) string { return s.OK("in_parts", harness.Args{"pieces": pieces}) }

	assert.Equal(t, "slow;b;failed;c;d;e;f;", run("slow,b,crash,c,d,e,f"), "in order")

	assert.Equal(t, "evidence;denied;more;", run("read:a.txt,read:.env,read:b.txt"))
	details := s.LastRecord().Details
	assert.Len(t, details.Touched, 2, "one audit record holds what the parts did")
	assert.Equal(t, []string{".env"}, details.Refused)

	assert.Equal(t, "hold;hold;hold;", run("hold,hold,hold"), "pieces that do not fit together are done in turn")
	assert.Equal(t, "too large;", s.OK("in_parts", harness.Args{"pieces": "hold", "hold": true}), "memory is shared")
	assert.Equal(t, "last;", run("last,spin,spin"), "parts end with their call")

	var calls sync.WaitGroup
	for range 9 {
		calls.Go(func() { assert.Equal(t, "slow;a;b;c;", run("slow,a,b,c"), "a busy server") })
	}
	calls.Wait()
}

func TestADataSetIsPreparedOnceWithNothingElseInReach(t *testing.T) {
	home := install(t)
	source := filepath.Join(home, "osv", "a.txt")
	harness.Write(t, source, "first")
	harness.Write(t, filepath.Join(home, "feeds", "a.txt"), "another set")
	s := serve(t, home, "CORDON_LIMITS_CALL_SECONDS=1")
	preparations := func() int {
		found, err := audit.Search(s.AuditFile(), audit.Query{Tool: "data.prepare"})
		require.NoError(t, err)
		return len(found.Records)
	}
	const refusals = "; denied: a run that prepares a data set has no files_read" +
		"; denied: a run that prepares a data set has no policy_view; denied"

	var calls sync.WaitGroup
	for _, server := range []*harness.Server{s, s, serve(t, home)} {
		calls.Go(func() { assert.Equal(t, "first"+refusals, server.OK("show_index", nil)) })
	}
	calls.Wait()
	assert.Equal(t, 1, preparations())

	harness.Write(t, source, "slow")
	assert.Equal(t, "slow"+refusals, s.OK("show_index", nil), "preparing is not charged to the call's time")
	assert.Equal(t, 2, preparations())

	indexes, err := filepath.Glob(filepath.Join(home, "cache", "prepared", "probe.*", "*"))
	require.NoError(t, err)
	require.Len(t, indexes, 1)
	sealed, err := os.ReadFile(indexes[0])
	require.NoError(t, err)
	harness.Write(t, indexes[0], "glow"+string(sealed[4:]))
	assert.Equal(t, "slow"+refusals, s.OK("show_index", nil), "a damaged index is made again")

	require.NoError(t, os.Remove(source))
	assert.Regexp(t, "^not found: the osv data could not be prepared: a.txt", s.Fail("show_index", nil))
}

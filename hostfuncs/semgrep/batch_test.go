package semgrep

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
)

func TestTheDeadlineKeepsFinishedBatchesAndAScanGoesOnFromThere(t *testing.T) {
	f, runs := withStandIn(t, ""), 0
	writeTree(t, f.root, map[string]string{
		"b/b.py": risky, "c.py": risky, "d.py": risky, "e.py": strings.Repeat("\x00", 9),
	})
	f.Timeout = 4 * time.Second
	f.Wrap = func(cmd *exec.Cmd, read []string, write string) error {
		runs++
		if runs == 2 {
			return standIn("hang "+filepath.Join(t.TempDir(), "scanner"))(cmd, read, write)
		}
		return standIn("pass")(cmd, read, write)
	}
	runner := newRunner(f.Config)
	scan := func(request abi.SemgrepRequest) abi.SemgrepResponse {
		response, err := f.try(runner, request)
		require.NoError(t, err)
		return totals(response)
	}
	first := scan(abi.SemgrepRequest{Pace: 1})
	assert.Equal(t, []int{1, 3, 1}, []int{first.Scanned, first.Remaining, len(first.Failed)})
	assert.Equal(t, []string{"b/b.py", "c.py"}, first.Next)

	assert.Equal(t, first, scan(abi.SemgrepRequest{Pace: 1, Again: true}), "a later page stops where the first did")
	assert.Equal(t, 2, runs)
	assert.Equal(t, 4, scan(abi.SemgrepRequest{Again: true}).Scanned, "a module that sets no pace gets all or nothing")

	f.Timeout = time.Minute
	assert.Equal(t, abi.SemgrepResponse{Scanned: 3}, scan(abi.SemgrepRequest{Pace: 1, From: "b/b.py", Again: true}))
	_, err := f.try(runner, abi.SemgrepRequest{Pace: 1, From: "gone.py"})
	assert.ErrorContains(t, err, "cannot resume at gone.py")
}

func TestBatchesFindWhatOneRunFinds(t *testing.T) {
	tree := map[string]string{}
	for i := range 30 {
		tree[fmt.Sprintf("%s/m%d.py", []string{"app", "tests", "vendor"}[i%3], i)] = risky
	}
	f, runs := newFixture(t, installed(t), tree), 0
	f.Wrap = func(*exec.Cmd, []string, string) error {
		runs++
		return nil
	}
	whole, err := f.try(newRunner(f.Config), abi.SemgrepRequest{Pace: 64 << 10})
	require.NoError(t, err)
	assert.Equal(t, 1, runs, "a small project takes one run")
	assert.Len(t, places(whole), 30)

	runner := newRunner(f.Config)
	for _, again := range []bool{false, true} {
		batched, err := f.try(runner, abi.SemgrepRequest{Pace: 1, Again: again})
		require.NoError(t, err)
		assert.Equal(t, whole, batched)
	}
	assert.Greater(t, runs, 2)
}

func TestABrokenRuleDoesNotFailABatchThatNoRuleCovers(t *testing.T) {
	f := newFixture(t, installed(t), map[string]string{"README.md": "Hello.\n", "a.py": risky})
	f.RuleFolders = []string{t.TempDir()}
	writeTree(t, f.RuleFolders[0], map[string]string{
		"broken.yaml": `rules: [{id: unfinished, languages: [python], severity: ERROR, message: m, pattern: "f(("}]`,
	})
	response, err := f.try(newRunner(f.Config), abi.SemgrepRequest{Pace: 1})
	require.NoError(t, err)
	assert.Equal(t, []string{"a.py:2 python-mktemp"}, places(response))
	assert.Len(t, response.Problems, 1)
}

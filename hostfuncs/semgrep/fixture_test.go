package semgrep

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files"
)

// risky has one finding, on line 2.
const risky = "import tempfile\ntempfile.mktemp()\n"

// A fixture is a root, and a runner's settings.
type fixture struct {
	Config
	t    *testing.T
	root string
	// Timeout is the call's deadline.
	Timeout time.Duration
}

func newFixture(t *testing.T, program string, tree map[string]string) *fixture {
	t.Helper()
	f := &fixture{t: t, root: t.TempDir(), Timeout: 2 * time.Minute}
	f.Config = Config{Program: program, Staging: filepath.Join(t.TempDir(), "staging")}
	writeTree(t, f.root, tree)
	return f
}

func newRunner(c Config) *Runner { return &Runner{Config: c} }

// installed returns the real Semgrep.
func installed(t *testing.T) string {
	t.Helper()
	program, err := Find("")
	if err != nil && (os.Getenv("CI") == "" || runtime.GOOS == "windows") {
		t.Skip(err)
	}
	require.NoError(t, err)
	return program
}

func writeTree(t *testing.T, root string, tree map[string]string) {
	t.Helper()
	for name, text := range tree {
		path := filepath.Join(root, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
}

// try scans, and checks that no copy outlives the scan, however it ended.
func (f *fixture) try(r *Runner, request abi.SemgrepRequest) (abi.SemgrepResponse, error) {
	f.t.Helper()
	session := files.NewTree(files.Config{Roots: []string{f.root}}).Session(f.t.Context(), files.Options{})
	ctx, cancel := context.WithTimeout(f.t.Context(), f.Timeout)
	defer cancel()
	response, err := r.Scan(ctx, session, request)
	left, _ := os.ReadDir(f.Staging)
	assert.Empty(f.t, left, "left in the staging folder")
	return response, err
}

func (f *fixture) scan(path string) abi.SemgrepResponse {
	f.t.Helper()
	response, err := f.try(newRunner(f.Config), abi.SemgrepRequest{Path: path})
	require.NoError(f.t, err)
	return response
}

func (f *fixture) failure(path string) error {
	f.t.Helper()
	_, err := f.try(newRunner(f.Config), abi.SemgrepRequest{Path: path})
	require.Error(f.t, err)
	return err
}

// totals returns a response without its account of languages.
func totals(response abi.SemgrepResponse) abi.SemgrepResponse {
	response.Kinds, response.Languages = nil, nil
	return response
}

// places lists matches as "path:line rule".
func places(response abi.SemgrepResponse) (list []string) {
	for _, m := range response.Matches {
		list = append(list, fmt.Sprintf("%s:%d %s", m.Path, m.Line, response.Rules[m.Rule].ID))
	}
	slices.Sort(list)
	return slices.Compact(list)
}

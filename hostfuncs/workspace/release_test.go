package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
)

const canary = "CANARY"

// project has the canary in its own path, and in each file.
func project(t *testing.T, names ...string) *Workspace {
	t.Helper()
	root := filepath.Join(t.TempDir(), canary)
	require.NoError(t, os.Mkdir(root, 0o700))
	w := New(open(t, t.TempDir(), root))
	for _, name := range names {
		add(t, w, name)
	}
	return w
}

func add(t *testing.T, w *Workspace, name string) {
	t.Helper()
	path := filepath.Join(w.store.workspace, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(canary), 0o600))
}

// look does what an honest module does before it answers.
func look(v *Visit, request abi.ListRequest) (paths []string, err error) {
	_, err = v.Checks()
	for more := err == nil; more; {
		var batch abi.Batch
		batch, err = v.List(request)
		for rows := batch.Body; len(rows) > 0; {
			var e abi.Entry
			e, rows = abi.NextEntry(rows)
			paths = append(paths, e.Path)
		}
		request.Cursor, more = batch.Cursor, batch.Cursor != 0
	}
	return paths, err
}

func answer(t *testing.T, w *Workspace, output string) (string, error) {
	t.Helper()
	v := w.Visit(t.Context(), abi.ProjectStatusTool)
	_, err := look(v, abi.ListRequest{})
	text, err := v.Release(abi.ProjectStatusTool, []byte(output), err)
	return string(text), err
}

func status(t testing.TB, counts abi.FileCounts) string {
	t.Helper()
	data, err := json.Marshal(abi.NewProjectStatus(counts, 0, nothingRecorded))
	require.NoError(t, err)
	return string(data)
}

func TestTheHostFixesWhatIsListed(t *testing.T) {
	w := project(t, "a.go", "src/b.go", ".env", "src/build", ".git/HEAD", "src/.cache/x", "node_modules/x.js", "src/Dist/x", "p.egg-info/x")
	for _, selection := range []abi.Selection{{}, {Path: "src"}, {Path: ".git"}, {Path: ".."}, {Depth: 1}, {Exclude: 9}} {
		paths, err := look(w.Visit(t.Context(), abi.ProjectStatusTool), abi.ListRequest{Selection: selection})
		require.NoError(t, err)
		assert.Equal(t, []string{".env", "a.go", "src/b.go", "src/build"}, paths)
	}
	for _, cursor := range []int{-1, 1} {
		_, err := w.Visit(t.Context(), abi.ProjectStatusTool).List(abi.ListRequest{Selection: abi.Selection{Cursor: cursor}})
		assert.Equal(t, abi.Invalid, abi.CodeOf(err))
	}
}

func TestALongListingArrivesWhole(t *testing.T) {
	w, folder := project(t), strings.Repeat("d", 100)+"/"
	const n = 3 * batchBytes / 2 / 200
	for i := range n {
		add(t, w, fmt.Sprintf("%s%0100d", folder, i))
	}
	v := w.Visit(t.Context(), abi.ProjectStatusTool)
	paths, err := look(v, abi.ListRequest{})
	require.NoError(t, err)
	assert.Len(t, paths, n)
	assert.Len(t, v.listing.batches, 2)
}

func TestLinksAreCountedAndNotFollowed(t *testing.T) {
	w, outside := project(t, "a.go"), project(t, "b.go").store.workspace
	for name, target := range map[string]string{"out": outside, "loop": ".", "file.go": "a.go", "broken": "nowhere"} {
		symlink(t, target, filepath.Join(w.store.workspace, name))
	}
	honest := strings.Replace(status(t, abi.FileCounts{Source: 1}), `"symlinks_skipped":0`, `"symlinks_skipped":4`, 1)
	text, err := answer(t, w, honest)
	require.NoError(t, err)
	assert.Equal(t, honest, text)
}

func TestOnlyTheClosedSchemaIsReleased(t *testing.T) {
	honest := status(t, abi.FileCounts{Source: 1, Docs: 1})
	change := func(from, to string) string {
		require.Contains(t, honest, from)
		return strings.Replace(honest, from, to, 1)
	}
	for name, output := range map[string]string{
		"nothing":            "",
		"plain text":         canary,
		"null":               "null",
		"text after":         honest + canary,
		"a new field":        change(`{`, `{"note":"CANARY",`),
		"a nested field":     change(`"source"`, `"CANARY":0,"source"`),
		"a fixed string":     change("LOCAL_ONLY", canary),
		"a boolean":          change("false", "true"),
		"a check's text":     change("UNKNOWN", canary),
		"an unrecorded PASS": change("UNKNOWN", "PASS"),
		"text for a number":  change(`"source":1`, `"source":"CANARY"`),
		"a fraction":         change(`"source":1`, `"source":1.0000067657865`),
		"the links":          change(`"symlinks_skipped":0`, `"symlinks_skipped":67`),
		"too many":           status(t, abi.FileCounts{Source: 67, Docs: 1}),
		"too few":            status(t, abi.FileCounts{Source: 1}),
		"a negative count":   status(t, abi.FileCounts{Source: -65, Docs: 67}),
		"a sum that wraps":   status(t, abi.FileCounts{Source: math.MaxInt, Test: math.MaxInt, Docs: 4}),
	} {
		text, err := answer(t, project(t, "a.go", "b.md"), output)
		assert.Empty(t, text, name)
		assert.Equal(t, Refused, err, name)
	}
	// These parse as the honest answer, and what they smuggle is gone.
	for _, output := range []string{honest, change(`{`, "{ \t\n"), change(`{`, `{"status":"CANARY",`), change("files", "FiLeS")} {
		text, err := answer(t, project(t, "a.go", "b.md"), output)
		require.NoError(t, err)
		assert.Equal(t, honest, text)
	}
}

func TestTheContractIsFixed(t *testing.T) {
	contract, err := json.Marshal(abi.NewSecurityContract())
	require.NoError(t, err)
	v := project(t, "a.go").Visit(t.Context(), abi.SecurityContractTool)
	_, err = v.List(abi.ListRequest{})
	assert.Equal(t, abi.Denied, abi.CodeOf(err), "the contract needs no names")
	text, err := v.Release(abi.SecurityContractTool, contract, nil)
	require.NoError(t, err)
	assert.Equal(t, contract, text)

	_, err = v.Release(abi.SecurityContractTool, []byte(strings.Replace(string(contract), "diffs", canary, 1)), nil)
	assert.Equal(t, Refused, err)
	_, err = v.Release("other", contract, nil)
	assert.Equal(t, Refused, err)
}

func TestAModuleCannotSpellOutANameOverSeveralCalls(t *testing.T) {
	w := project(t, "a.go", "b.go")
	first, second := status(t, abi.FileCounts{Source: 2}), status(t, abi.FileCounts{Source: 1, Test: 1})
	for output, want := range []error{nil, Refused, nil, Refused} {
		_, err := answer(t, w, []string{first, second}[output%2])
		assert.Equal(t, want, err)
	}
	require.NoError(t, os.Rename(filepath.Join(w.store.workspace, "b.go"), filepath.Join(w.store.workspace, "a_test.go")))
	_, err := answer(t, w, second)
	assert.NoError(t, err)
}

func TestFaultsBecomeFixedCodes(t *testing.T) {
	for want, spoil := range map[Code]func(*Workspace){
		TooLarge:   func(w *Workspace) { w.maxEntries = 1 },
		Unreadable: func(w *Workspace) { require.NoError(t, os.RemoveAll(w.store.workspace)) },
		BadRecord:  func(w *Workspace) { require.NoError(t, os.WriteFile(w.store.file("test"), []byte(canary), 0o600)) },
	} {
		w := project(t, "a.go", canary)
		spoil(w)
		v := w.Visit(t.Context(), abi.ProjectStatusTool)
		_, err := look(v, abi.ListRequest{})
		require.Error(t, err, want)
		assert.NotContains(t, err.Error(), canary)
		// A module that carries on as if the workspace were empty changes nothing.
		_, err = v.Release(abi.ProjectStatusTool, []byte(status(t, abi.FileCounts{})), nil)
		assert.Equal(t, want, err)
		assert.Error(t, v.cause)
	}
	for _, failure := range []error{errors.New(canary), TooLarge, context.DeadlineExceeded} {
		contract, _ := json.Marshal(abi.NewSecurityContract())
		_, err := project(t).Visit(t.Context(), abi.ProjectStatusTool).Release(abi.SecurityContractTool, contract, failure)
		assert.Equal(t, Refused, err)
	}
}

func TestAPartialCountIsNeverReleased(t *testing.T) {
	// A folder too deep to enter is unreadable even to root.
	_, err := answer(t, project(t, strings.Repeat("d/", 260)+"a.go"), status(t, abi.FileCounts{}))
	assert.Equal(t, Unreadable, err)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = project(t, "a.go").Visit(ctx, abi.ProjectStatusTool).Release(abi.ProjectStatusTool, []byte(status(t, abi.FileCounts{})), nil)
	assert.Equal(t, TooLarge, err)
}

func FuzzRelease(f *testing.F) {
	f.Add([]byte(status(f, abi.FileCounts{Source: 2, Test: 1})))
	f.Fuzz(func(t *testing.T, output []byte) {
		v := Visit{workspace: new(Workspace), listing: &listing{files: 3, digest: digest{1}}, checks: nothingRecorded}
		text, err := v.Release(abi.ProjectStatusTool, output, nil)
		if err != nil {
			require.Equal(t, Refused, err)
			return
		}
		require.Equal(t, status(t, abi.FileCounts{}), strings.NewReplacer(":1", ":0", ":2", ":0", ":3", ":0").Replace(string(text)))
	})
}

package semgrep

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files"
)

// The test binary stands in for a scanner that misbehaves, as real Semgrep will
// not on request, and for a server that crashes.
func TestMain(m *testing.M) {
	role, detail, _ := strings.Cut(os.Getenv("STAND_IN"), " ")
	switch role {
	case "":
		os.Exit(m.Run())
	case "say":
		fmt.Print(detail)
	case "pass":
		var staged []string
		_ = filepath.WalkDir(os.Args[len(os.Args)-1], func(name string, _ os.DirEntry, _ error) error {
			staged = append(staged, name)
			return nil
		})
		list, _ := json.Marshal(staged)
		fmt.Printf(`{"paths":{"scanned":%s}}`, list)
	case "crash":
		fmt.Fprintln(os.Stderr, "out of memory")
		os.Exit(2)
	case "flood":
		for range 2 * maxReportBytes >> 20 {
			os.Stdout.Write(make([]byte, 1<<20))
		}
	case "parent":
		child := exec.Command(os.Args[0])
		child.Env = append(os.Environ(), "STAND_IN=hang "+detail)
		_ = child.Run()
	case "hang":
		// The lock shows that this process is alive.
		lock := flock.New(detail)
		_ = lock.Lock()
		time.Sleep(time.Minute)
		_ = lock.Unlock()
	case "server":
		config := Config{Program: os.Args[0], Staging: os.Args[2], Wrap: standIn("hang " + detail)}
		session := files.NewTree(files.Config{Roots: os.Args[1:2]}).Session(context.Background(), files.Options{})
		_, _ = newRunner(config).Scan(context.Background(), session, abi.SemgrepRequest{})
	}
}

func standIn(role string) func(*exec.Cmd, []string, string) error {
	return func(cmd *exec.Cmd, _ []string, _ string) error {
		cmd.Env = append(cmd.Env, "STAND_IN="+role)
		return nil
	}
}

func withStandIn(t *testing.T, role string) *fixture {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	f := newFixture(t, self, map[string]string{"a.py": risky})
	f.Wrap = standIn(role)
	return f
}

func alive(lock string) bool {
	l := flock.New(lock)
	defer l.Close()
	free, err := l.TryLock()
	return err == nil && !free
}

func becomes(t *testing.T, lock string, living bool) {
	t.Helper()
	require.Eventually(t, func() bool { return alive(lock) == living }, 20*time.Second, 10*time.Millisecond)
}

func TestEndingAScanEndsItsWholeProcessTree(t *testing.T) {
	grandchild := filepath.Join(t.TempDir(), "grandchild")
	f := withStandIn(t, "parent "+grandchild)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan error, 1)
	go func() {
		session := files.NewTree(files.Config{Roots: []string{f.root}}).Session(ctx, files.Options{})
		_, err := newRunner(f.Config).Scan(ctx, session, abi.SemgrepRequest{})
		done <- err
	}()
	becomes(t, grandchild, true)
	cancel()
	becomes(t, grandchild, false)
	assert.ErrorIs(t, <-done, context.Canceled)
}

func TestTheDeadlineIsAnErrorAndNotAnEmptyResult(t *testing.T) {
	f := withStandIn(t, "hang "+filepath.Join(t.TempDir(), "scanner"))
	f.Timeout = 300 * time.Millisecond
	err := f.failure("")
	assert.Equal(t, abi.Timeout, abi.CodeOf(err))
	assert.ErrorContains(t, err, "nothing was checked")
}

func TestCopiesAreRemovedAfterACrashButNotDuringAScan(t *testing.T) {
	f, scanner := withStandIn(t, "pass"), filepath.Join(t.TempDir(), "scanner")
	if runtime.GOOS != "linux" {
		t.Skip("only Linux ends a scanner with the server that started it")
	}
	server := exec.Command(f.Program, f.root, f.Staging)
	server.Env = append(os.Environ(), "STAND_IN=server "+scanner)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Process.Kill() })
	becomes(t, scanner, true)

	require.NoError(t, sweep(f.Staging))
	copies, err := filepath.Glob(filepath.Join(f.Staging, "*", "src", "*.py"))
	require.NoError(t, err)
	require.Len(t, copies, 1, "a running scan keeps its copy")
	for _, private := range []string{f.Staging, filepath.Dir(copies[0]), copies[0]} {
		info, err := os.Stat(private)
		require.NoError(t, err)
		assert.Zero(t, info.Mode()&0o077, private)
	}

	require.NoError(t, server.Process.Kill())
	require.Error(t, server.Wait())
	becomes(t, scanner, false)
	require.FileExists(t, copies[0])
	f.scan("")
	assert.NoFileExists(t, copies[0])
}

func TestAScanWaitsItsTurnAndLeavesTheOtherCopyAlone(t *testing.T) {
	f := withStandIn(t, "pass")
	writeTree(t, f.Staging, map[string]string{"other/src/a.py": risky})
	other := lockOf(f.Staging)
	require.NoError(t, other.Lock())
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	session := files.NewTree(files.Config{Roots: []string{f.root}}).Session(ctx, files.Options{})
	_, err := newRunner(f.Config).Scan(ctx, session, abi.SemgrepRequest{})
	assert.Equal(t, abi.Timeout, abi.CodeOf(err))
	assert.FileExists(t, filepath.Join(f.Staging, "other", "src", "a.py"))

	require.NoError(t, other.Unlock())
	assert.Equal(t, 1, f.scan("").Scanned)
}

func TestAScannerThatFailsNeverReadsAsClean(t *testing.T) {
	for role, want := range map[string]string{
		"crash":       "out of memory",
		"say {}":      "no list of scanned files",
		"say Welcome": "gave no report",
		"flood":       "scan a smaller folder",
		`say {"paths":{},"results":[{"path":"../../x"}]}`: "a file that it was not given",
	} {
		assert.ErrorContains(t, withStandIn(t, role).failure(""), want, role)
	}
	const gaveUp = `{"paths":{"scanned":["src/a.py"]},"time":{"fixpoint_timeouts":[{"location":{"path":"src/a.py"}}]}}`
	for report, cause := range map[string]string{
		`{"paths":{"scanned":[]}}`: "Semgrep passed over it",
		`{"paths":{"scanned":["src/a.py"]},"errors":[{"type":"Timeout","path":"src/a.py"}]}`: "Timeout",
		gaveUp: "a function was too complex to follow data through",
	} {
		response := totals(withStandIn(t, "say "+report).scan(""))
		assert.Equal(t, abi.SemgrepResponse{Failed: []abi.SemgrepFailure{{Path: "a.py", Cause: cause}}}, response)
	}
}

func TestTheCommandIsFixedAndItsEnvironmentClean(t *testing.T) {
	t.Setenv("SEMGREP_RULES", "canary")
	t.Setenv("PATH", "canary")
	f := withStandIn(t, "")
	writeTree(t, f.root, map[string]string{"canary/canary.py": risky})
	f.Wrap = func(cmd *exec.Cmd, read []string, write string) error {
		assert.NotContains(t, fmt.Sprint(cmd.Args, cmd.Env), "canary")
		assert.Subset(t, cmd.Args, []string{"--metrics=off", "--disable-version-check"})
		assert.Contains(t, cmd.Env, "HOME="+write)
		assert.Equal(t, []string{cmd.Dir}, read)
		assert.Equal(t, f.Staging, filepath.Dir(cmd.Dir))
		return errors.New("no wall")
	}
	assert.ErrorContains(t, f.failure("canary"), "could not be confined: no wall")
	assert.NotContains(t, Config{Program: "/bin/opengrep"}.arguments(&stage{}, sourceFolder), "--metrics=off")
}

func TestTurningAPageRunsSemgrepAgainOnlyIfAFileChanged(t *testing.T) {
	f, runs := withStandIn(t, ""), 0
	f.Wrap = func(cmd *exec.Cmd, read []string, write string) error {
		runs++
		return standIn("pass")(cmd, read, write)
	}
	runner := newRunner(f.Config)
	scan := func(again bool) int {
		response, err := f.try(runner, abi.SemgrepRequest{Again: again})
		require.NoError(t, err)
		require.Equal(t, 1, response.Scanned)
		return runs
	}
	assert.Equal(t, []int{1, 1, 2}, []int{scan(true), scan(true), scan(false)})
	writeTree(t, f.root, map[string]string{"a.py": strings.ToUpper(risky)})
	assert.Equal(t, 3, scan(true))
}

func TestOnlyLargeDependencyFoldersAreLeftOutAndTheyAreNamed(t *testing.T) {
	f := withStandIn(t, "pass")
	tree := map[string]string{"small/node_modules/a.js": "", "web/node_modules/a/README.md": "", "web/node_modules.js": "", "z.js": ""}
	for i := range maxDependencyFiles + 2 {
		tree[fmt.Sprintf("web/node_modules/b/%d.js", i)] = ""
	}
	writeTree(t, f.root, tree)
	whole := f.scan("")
	assert.Equal(t, abi.SemgrepResponse{Scanned: 4, Dependencies: []string{"web/node_modules"}}, totals(whole))
	writeTree(t, f.root, map[string]string{"README.md": ""})
	assert.Equal(t, abi.SemgrepKind{Uncovered: 1}, f.scan("").Kinds[".md"], "the folder's own is not counted")
	assert.Equal(t, abi.SemgrepResponse{Scanned: maxDependencyFiles + 2, Uncovered: 1},
		totals(f.scan("web/node_modules")))
}

func TestATreePastTheLimitsIsRefused(t *testing.T) {
	f := withStandIn(t, "pass")
	for _, full := range []stage{{files: make([]stagedFile, maxFiles)}, {bytes: maxTreeBytes}} {
		full.ruleLanguages = map[string]bool{"python": true}
		session := files.NewTree(files.Config{Roots: []string{f.root}}).Session(t.Context(), files.Options{})
		assert.Equal(t, abi.TooLarge, abi.CodeOf(full.walk(t.Context(), session, "")))
	}
}

func TestFindNeverTakesAProgramFromTheWorkingDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"semgrep", "semgrep.exe"} {
		require.NoError(t, os.WriteFile(name, nil, 0o700))
	}
	t.Setenv("PATH", ".")
	_, err := Find("./semgrep")
	assert.ErrorContains(t, err, "semgrep.program")
	found, _ := Find("")
	assert.True(t, found == "" || filepath.IsAbs(found), found)
}

func FuzzHarmless(f *testing.F) {
	for _, seed := range []string{".git/config", "a/../../b", ".semgrepignore", `a\..\b:c`, "@1.py", ".github/x/.GIT"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, relative string) {
		name := harmless(relative)
		assert.Regexp(t, `^[\w./-]*$`, name)
		assert.False(t, slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
			return strings.HasPrefix(part, ".") && part != ".github"
		}), name)
	})
}

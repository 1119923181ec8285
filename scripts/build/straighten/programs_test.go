package straighten

import (
	"bytes"
	"context"
	"crypto/rand"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"cordon/runtime/wasm"
)

var long = flag.Bool("long", false, "run the larger set of the standard library's tests")

const probe = "./testdata/probe"

var (
	quickPackages = []string{probe, "sync", "context", "iter", "container/heap", "text/template"}
	longPackages  = []string{
		"runtime", "reflect", "encoding/json", "regexp", "bytes", "strings", "sort", "container/list", "sync/atomic",
		"strconv", "math", "fmt", "compress/flate", "unique", "weak", "testing/synctest",
	}
)

func TestGoTestsPassOnceStraightened(t *testing.T) {
	packages := quickPackages
	if *long {
		packages = longPackages
	}
	for _, name := range packages {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			linked := linkTests(t, name)
			result, err := Module(linked)
			require.NoError(t, err)
			require.Empty(t, result.Skipped)
			assert.Less(t, len(result.Kept)*25, result.Straightened, "nearly all functions are rewritten")
			assert.Greater(t, countJumpLoops(t, linked), 1000)
			assert.Zero(t, countJumpLoops(t, result.Module), "no function still jumps as Go made it")

			output, err := runTests(t, name, result.Module)
			require.NoError(t, err, "%s", failures(output))
			assert.Contains(t, output, "--- PASS: Test")
			assert.True(t, strings.HasSuffix(output, "\nPASS\n"), "%s", failures(output))
			t.Logf("%d tests passed in %d functions", strings.Count(output, "--- PASS"), result.Straightened)
		})
	}
}

func TestASabotagedPassIsCaught(t *testing.T) {
	t.Parallel()
	linked := linkTests(t, probe)
	named := func(m *module, suffix string) *function {
		index := slices.IndexFunc(m.functions, func(f *function) bool { return strings.HasSuffix(f.name, suffix) })
		require.GreaterOrEqual(t, index, 0, suffix)
		return m.functions[index]
	}
	for _, c := range []struct {
		name     string
		sabotage func(m *module)
		want     string
	}{
		{"a resume point after a panic is missed", func(m *module) {
			named(m, "probe.fault").recovery = nil
		}, "wasm error: unreachable"},
		{"a resume point after a call is missed", func(m *module) {
			for _, b := range named(m, "probe.TestResumingInNestedLoops").blocks {
				if b.callee == named(m, "runtime.chanrecv2") {
					b.next = &block{pc: b.next.pc + 1000, exit: exit{kind: exitJump, next: b.next}}
				}
			}
		}, "wasm error: unreachable"},
		{"a branch is inverted", func(m *module) {
			entry := named(m, "probe.descend").blocks[0]
			body := entry.next
			for body.kind != exitBranch {
				body = body.next
			}
			body.value = not(body.value)
		}, "--- FAIL: TestGrowingTheStack"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			m, err := readModule(linked)
			require.NoError(t, err)
			m.analyse()
			c.sabotage(m)
			m.rewrite(&Result{})
			output, err := runTests(t, probe, m.encode())
			require.Error(t, err)
			assert.Contains(t, output+err.Error(), c.want)
		})
	}
}

func TestWhatThePassDoesNotKnowIsLeftWorking(t *testing.T) {
	t.Parallel()
	linked := linkTests(t, "container/heap")
	m, err := readModule(linked)
	require.NoError(t, err)
	nameless := m.encode()
	for want, module := range map[string][]byte{
		"it was built with go1.99": bytes.ReplaceAll(linked, []byte(provedVersion), []byte("go1.99")),
		"without the names":        nameless,
	} {
		result, err := Module(module)
		require.NoError(t, err)
		assert.Contains(t, result.Skipped, want)
		assert.Len(t, result.Module, len(nameless))
		output, err := runTests(t, "container/heap", result.Module)
		assert.NoError(t, err, output)
	}

	_, err = Module([]byte("#!/bin/sh"))
	assert.EqualError(t, err, "it is not a WebAssembly module")
	_, err = Module(linked[:len(linked)/4])
	assert.EqualError(t, err, "its section 10 is malformed")
}

func TestTheResultIsReproducibleAndCheapToLoad(t *testing.T) {
	t.Parallel()
	linked := linkTests(t, "text/template")
	first, err := Module(linked)
	require.NoError(t, err)
	second, err := Module(linked)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(first.Module, second.Module))

	before, err := wasm.Meter(linked, false)
	require.NoError(t, err)
	after, err := wasm.Meter(first.Module, false)
	require.NoError(t, err)
	assert.True(t, after.Restorable)
	assert.Less(t, len(after.Code), len(before.Code))
	assert.Greater(t, after.Workers, before.Workers*3/4, "its costliest function costs about the same to compile")
}

// linkTests returns a package's test binary, with the names of its functions.
func linkTests(t *testing.T, name string) []byte {
	file := filepath.Join(t.TempDir(), "test.wasm")
	args := []string{"test", "-c", "-trimpath", "-vet=off", "-ldflags=-w", "-o", file, name}
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "GOWASM=", "GOEXPERIMENT=")
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	linked, err := os.ReadFile(file)
	require.NoError(t, err)
	return linked
}

// countJumpLoops counts the functions that start with Go's loop around a br_table.
func countJumpLoops(t *testing.T, binary []byte) (n int) {
	m, err := readModule(binary)
	require.NoError(t, err)
	for _, f := range m.functions[m.imports:] {
		r := &reader{data: f.body}
		readLocals(r)
		p := &parser{}
		p.code, _ = decode(r)
		p.match(reloadSP...)
		p.match(instruction{opBlock, typeEmpty})
		if p.match(instruction{opLoop, typeEmpty}, instruction{opBlock, typeEmpty}) {
			n++
		}
	}
	return n
}

// runTests meters a test binary as the sandbox would, and runs its short tests in the package's folder.
func runTests(t *testing.T, name string, binary []byte) (string, error) {
	metered, err := wasm.Meter(binary, true)
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	r := wazero.NewRuntime(ctx)
	defer r.Close(ctx)
	wasi_snapshot_preview1.MustInstantiate(ctx, r)
	provide := func(module, name string, function any) {
		_, err := r.NewHostModuleBuilder(module).NewFunctionBuilder().WithFunc(function).Export(name).Instantiate(ctx)
		require.NoError(t, err)
	}
	provide(wasm.FuelModule, wasm.FuelFunction, func() int64 {
		if ctx.Err() != nil {
			panic(ctx.Err())
		}
		return wasm.Tank
	})
	provide("probe", "call_back", func(ctx context.Context, m api.Module) {
		if _, err := m.ExportedFunction("grow").Call(ctx); err != nil {
			panic(err)
		}
	})

	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(t, err)
	files := wazero.NewFSConfig().
		WithReadOnlyDirMount(strings.TrimSpace(string(goroot)), "/go").
		WithDirMount(t.TempDir(), "/tmp")
	var output bytes.Buffer
	config := wazero.NewModuleConfig().
		WithArgs("test", "-test.short", "-test.v", "-test.run=^Test").
		WithFSConfig(files).WithEnv("GOROOT", "/go").WithEnv("PWD", "/go/src/"+name).
		WithStdout(&output).WithStderr(&output).
		WithSysWalltime().WithSysNanotime().WithSysNanosleep().WithRandSource(rand.Reader)
	_, err = r.InstantiateWithConfig(ctx, metered.Code, config)
	return output.String(), err
}

// failures returns the lines of a verbose run that are not routine.
func failures(output string) string {
	return regexp.MustCompile(`(?m)^ *(=== |--- PASS|--- SKIP).*\n`).ReplaceAllString(output, "")
}

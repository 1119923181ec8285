// Package build turns a Go package into a Cordon module. It serves the command
// line and the project's own build; the server never runs it.
package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"cordon/hostfuncs/abi"
	"cordon/runtime/plugin"
	"cordon/runtime/registry"
	"cordon/runtime/sandbox"
	"cordon/runtime/wasm"
	"cordon/scripts/build/straighten"
)

// Compile builds the package in dir to the file out, and straightens its code. The result
// depends on the source and the versions of Go and Cordon alone, not on where it was built.
// If the code cannot be straightened it is kept as it is, and standard error says why.
func Compile(ctx context.Context, dir, out string) error {
	out, err := filepath.Abs(out)
	if err != nil {
		return err
	}
	if _, err := goCommand(ctx, dir, "build", "-buildmode=c-shared", "-ldflags=-w -buildid=", "-o", out); err != nil {
		return err
	}
	linked, err := os.ReadFile(out)
	if err != nil {
		return err
	}
	result, err := straighten.Module(linked)
	if err != nil {
		return fmt.Errorf("straightening what Go built: %w", err)
	}
	if result.Skipped != "" {
		fmt.Fprintf(os.Stderr, "%s: not straightened, so it runs at about half speed: %s\n", dir, result.Skipped)
	}
	return os.WriteFile(out, result.Module, 0o644)
}

// Fingerprint returns text that changes whenever Compile's result may, and
// takes much less time than linking. dir must be in Cordon's own Go module.
func Fingerprint(ctx context.Context, dir string) ([]byte, error) {
	return goCommand(ctx, dir, "list", "-deps", "-export", "-f", "{{.BuildID}}", ".", "cordon/scripts/build/straighten")
}

func goCommand(ctx context.Context, dir, verb string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "go", append([]string{verb, "-trimpath", "-buildvcs=false"}, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0", "GOWASM=", "GOEXPERIMENT=", "GOWORK=off")
	var problems bytes.Buffer
	cmd.Stderr = &problems
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w\n%s", verb, err, &problems)
	}
	return output, nil
}

// Stamp asks a module for its manifest, in the sandbox and with nothing
// granted, and appends it, so that the module's digest covers its descriptions.
func Stamp(ctx context.Context, binary []byte) ([]byte, error) {
	manifest, err := sandbox.Manifest(ctx, binary, sandbox.Limits{MemoryMiB: 256, Time: 2 * time.Minute, ResultBytes: 1 << 20})
	if err != nil {
		return nil, fmt.Errorf("reading the manifest: %w", err)
	}
	return wasm.AppendCustom(binary, abi.ManifestSection, manifest), nil
}

// File builds the Go package in the folder source, or takes source as a .wasm
// that another compiler built, and writes the finished module to out. A failure
// leaves out as it was.
func File(ctx context.Context, source, out string) error {
	binary, err := compiled(ctx, source)
	if err != nil {
		return err
	}
	info, err := wasm.Inspect(binary)
	if err != nil {
		return err
	}
	if plugin.Is(info) {
		return errors.New("it is an Extism plug-in, which `cordon module add` takes as it is")
	}
	if info.Custom[abi.ManifestSection] == nil {
		if binary, err = Stamp(ctx, binary); err != nil {
			return err
		}
	}
	if _, err := registry.Describe(binary); err != nil {
		return err
	}
	return os.WriteFile(out, binary, 0o644)
}

func compiled(ctx context.Context, source string) ([]byte, error) {
	if info, err := os.Stat(source); err != nil || !info.IsDir() {
		return registry.ReadFile(source)
	}
	if found, _ := fs.Glob(os.DirFS(source), "*.go"); found == nil {
		return nil, errors.New("it holds no Go file\nhint: start a module with `cordon module new DIR`")
	}
	scratch, err := os.MkdirTemp("", "cordon-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	plain := filepath.Join(scratch, "plain.wasm")
	if err := Compile(ctx, source, plain); err != nil {
		return nil, err
	}
	return os.ReadFile(plain)
}

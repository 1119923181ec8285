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
	linked, err := link(ctx, dir, out)
	if err != nil {
		return err
	}
	straight, err := straightened(dir, linked)
	if err != nil {
		return err
	}
	return os.WriteFile(out, straight, 0o644)
}

// link has Go build the package in dir to the absolute path out, and returns that file.
func link(ctx context.Context, dir, out string) ([]byte, error) {
	if _, err := goCommand(ctx, dir, "build", "-buildmode=c-shared", "-ldflags=-w -buildid=", "-o", out); err != nil {
		return nil, err
	}
	return os.ReadFile(out)
}

func straightened(dir string, linked []byte) ([]byte, error) {
	result, err := straighten.Module(linked)
	if err != nil {
		return nil, fmt.Errorf("straightening what Go built: %w", err)
	}
	if result.Skipped != "" {
		fmt.Fprintf(os.Stderr, "%s: not straightened, so it runs at about half speed: %s\n", dir, result.Skipped)
	}
	return result.Module, nil
}

// Fingerprint returns text that changes whenever Compile's result may, and
// takes much less time than linking. dir must be in Cordon's own Go module.
func Fingerprint(ctx context.Context, dir string) ([]byte, error) {
	return goCommand(ctx, dir, "list", "-deps", "-export", "-f", "{{.BuildID}}", ".", "cordon/scripts/build/straighten")
}

func goCommand(ctx context.Context, dir, verb string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "go", append([]string{verb, "-trimpath", "-buildvcs=false"}, args...)...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(),
		"GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0", "GOWASM=", "GOEXPERIMENT=", "GOWORK=off")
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
	limits := sandbox.Limits{MemoryMiB: 256, Time: 2 * time.Minute, ResultBytes: 1 << 20}
	m, err := sandbox.Interpret(ctx, binary, limits)
	if err != nil {
		return nil, fmt.Errorf("reading the manifest: %w", err)
	}
	defer m.Close()
	manifest, err := m.Manifest(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the manifest: %w", err)
	}
	return wasm.AppendCustom(binary, abi.ManifestSection, manifest), nil
}

// File writes to out what Module returns. A failure leaves out as it was.
func File(ctx context.Context, source, out string) error {
	binary, err := Module(ctx, source)
	if err != nil {
		return err
	}
	return os.WriteFile(out, binary, 0o644)
}

// Module builds the Go package in the folder source, or takes source as a .wasm
// that another compiler built, and returns the finished module.
func Module(ctx context.Context, source string) ([]byte, error) {
	binary, err := Plain(ctx, source)
	if err == nil && isFolder(source) {
		binary, err = straightened(source, binary)
	}
	if err != nil {
		return nil, err
	}
	info, err := wasm.Inspect(binary)
	if err != nil {
		return nil, err
	}
	if plugin.Is(info) {
		return nil, errors.New("it is an Extism plug-in, which `cordon module add` takes as it is")
	}
	if info.Custom[abi.ManifestSection] == nil {
		if binary, err = Stamp(ctx, binary); err != nil {
			return nil, err
		}
	}
	_, err = registry.Describe(binary)
	return binary, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Plain returns what Go builds from the folder source, not straightened and with no
// manifest. If source is a file, it returns that.
func Plain(ctx context.Context, source string) ([]byte, error) {
	if !isFolder(source) {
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
	plain, err := filepath.Abs(filepath.Join(scratch, "plain.wasm"))
	if err != nil {
		return nil, err
	}
	return link(ctx, source, plain)
}

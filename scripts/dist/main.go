// Command dist fills dist/ with an archive and an MCP bundle for each target,
// and their checksums. Run it from the top of the source tree, with the modules built:
//
//	dist VERSION OS/ARCH...
//
// The same commit and Go version give the same bytes.
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"cordon/runtime/registry"
)

const output = "dist"

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: dist VERSION OS/ARCH...")
		os.Exit(2)
	}
	if err := run(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run(version string, targets []string) error {
	if !regexp.MustCompile(`^\d+\.\d+\.\d+(-[\w.]+)?$`).MatchString(version) {
		return fmt.Errorf("%q is not a version such as 1.2.3", version)
	}
	for _, target := range targets {
		if !regexp.MustCompile(`^(linux|darwin|windows)/(amd64|arm64)$`).MatchString(target) {
			return fmt.Errorf("%q is not linux, darwin or windows, then /amd64 or /arm64", target)
		}
	}
	for _, m := range registry.Builtins() {
		if m.Fault != nil {
			return fmt.Errorf("the module %s: %w", m.Name, m.Fault)
		}
	}
	if err := errors.Join(os.RemoveAll(output), os.Mkdir(output, 0o755)); err != nil {
		return err
	}
	commit, err := goCommand(runtime.GOOS, runtime.GOARCH, "run", "./scripts/commit")
	if err != nil {
		return err
	}
	var sums bytes.Buffer
	for i, target := range targets {
		fmt.Printf("Building %s (%d of %d)\n", target, i+1, len(targets))
		goos, goarch, _ := strings.Cut(target, "/")
		packages, err := pack(version, strings.TrimSpace(commit), goos, goarch)
		if err != nil {
			return err
		}
		for _, p := range packages {
			if err := os.WriteFile(filepath.Join(output, p.name), p.data, 0o644); err != nil {
				return err
			}
			fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(p.data), p.name)
		}
	}
	fmt.Print(&sums)
	return os.WriteFile(filepath.Join(output, "SHA256SUMS"), sums.Bytes(), 0o644)
}

// pack returns one target's archive and bundle.
func pack(version, commit, goos, goarch string) ([]file, error) {
	program, installer, extension, archive := "cordon", "install.sh", ".tar.gz", tarball
	if goos == "windows" {
		program, installer, extension, archive = "cordon.exe", "install.ps1", ".zip", zipped
	}
	built := filepath.Join(output, program)
	defer os.Remove(built)
	ldflags := "-ldflags=-s -w -X main.release=" + version + " -X main.commit=" + commit
	_, err := goCommand(goos, goarch, "build", "-trimpath", "-buildvcs=false", ldflags, "-o", built, "./cmd/cordon")
	if err != nil {
		return nil, err
	}
	notices, err := notices(goos, goarch)
	if err != nil {
		return nil, err
	}
	common, err := read(built, "LICENSE")
	if err != nil {
		return nil, err
	}
	common[0].name, common[0].runs = program, true
	common = append(common, file{name: "THIRD_PARTY_LICENSES", data: notices})
	pages, _ := fs.Glob(os.DirFS("."), "*.md") // only a malformed pattern fails
	docs, _ := fs.Glob(os.DirFS("."), "docs/*.*")
	extras, err := read(slices.Concat([]string{"scripts/" + installer, "policy.toml.example"}, pages, docs)...)
	if err != nil {
		return nil, err
	}
	extras[0].name, extras[0].runs = installer, true

	name := fmt.Sprintf("cordon_%s_%s_%s", version, goos, goarch)
	archived, err := archive(name+"/", slices.Concat(common, extras))
	if err != nil {
		return nil, err
	}
	bundle, err := zipped("", append(common, manifest(version, goos, program)))
	return []file{{name: name + extension, data: archived}, {name: name + ".mcpb", data: bundle}}, err
}

func read(paths ...string) (files []file, err error) {
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: path, data: data})
	}
	return files, nil
}

func goCommand(goos, goarch string, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0", "GOEXPERIMENT=simd")
	cmd.Stderr = os.Stderr
	text, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s for %s/%s: %w", args[0], goos, goarch, err)
	}
	return string(text), nil
}

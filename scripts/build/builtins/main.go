// Command builtins builds the built-in modules for the binary to embed:
//
//	builtins SOURCE-FOLDER OUTPUT-FOLDER
//
// MODULES in the environment, such as "read search", limits it to those.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/errgroup"

	"cordon/runtime/policy"
	"cordon/runtime/registry"
	"cordon/scripts/build"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: builtins SOURCE-FOLDER OUTPUT-FOLDER")
		os.Exit(2)
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, "builtins:", err)
		os.Exit(1)
	}
}

func run(source, output string) error {
	// Embedding skips a folder whose name starts with an underscore.
	plain, err := filepath.Abs(filepath.Join(output, "_plain"))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(plain, 0o755); err != nil {
		return err
	}
	only := strings.Fields(os.Getenv("MODULES"))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, b := range policy.Builtins {
		if len(only) > 0 && !slices.Contains(only, b.Name) {
			continue
		}
		group.Go(func() error {
			if err := generate(filepath.Join(source, b.Name), filepath.Join(plain, b.Name), filepath.Join(output, b.Name)); err != nil {
				return fmt.Errorf("%s: %w", b.Name, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func generate(source, plain, output string) error {
	ctx := context.Background()
	inputs, err := build.Fingerprint(ctx, source)
	if err != nil {
		return err
	}
	if built, _ := os.ReadFile(plain + ".inputs"); bytes.Equal(built, inputs) && exists(output+".json") && exists(output+".wasm.zst") {
		return nil
	}
	if err := build.Compile(ctx, source, plain+".wasm"); err != nil {
		return err
	}
	binary, err := os.ReadFile(plain + ".wasm")
	if err != nil {
		return err
	}
	if binary, err = build.Stamp(ctx, binary); err != nil {
		return err
	}
	description, err := registry.Describe(binary)
	if err != nil {
		return err
	}
	text, err := json.Marshal(description)
	if err != nil {
		return err
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBetterCompression), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	for _, file := range []struct {
		path string
		data []byte
	}{{output + ".wasm.zst", encoder.EncodeAll(binary, nil)}, {output + ".json", text}, {plain + ".inputs", inputs}} {
		if err := os.WriteFile(file.path, file.data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

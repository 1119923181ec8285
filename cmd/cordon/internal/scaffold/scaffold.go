// Package scaffold writes a new module, with its own copy of the SDK. It serves
// the command line alone, and never replaces a file.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"cordon"
)

//go:embed template/*
var template embed.FS

// New writes a module called name into dir, which must be missing, or hold
// nothing but a repository's .git.
func New(dir, name string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(entries) > 1 || len(entries) == 1 && entries[0].Name() != ".git" {
		return fmt.Errorf("%s is not empty\nhint: name a new folder", dir)
	}
	// The tool is named after the module, so that two new modules do not clash.
	fill := strings.NewReplacer("{{module}}", name, "{{tool}}", ToolName(name))
	err = eachFile(template, func(file string, content []byte) error {
		return write(dir, strings.TrimSuffix(strings.TrimPrefix(file, "template/"), ".txt"), []byte(fill.Replace(string(content))))
	})
	if err != nil {
		return err
	}
	return eachFile(cordon.SDK, func(file string, content []byte) error {
		isTest := strings.HasSuffix(file, "_test.go") && path.Base(file) != "example_test.go"
		if isTest || strings.Contains(file, "/testdata/") {
			return nil
		}
		return write(dir, path.Join("sdk", file), content)
	})
}

// ToolName is the name of a new module's tool.
func ToolName(module string) string { return strings.ReplaceAll(module, "-", "_") + "_count" }

func eachFile(files fs.FS, visit func(file string, content []byte) error) error {
	return fs.WalkDir(files, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, file)
		if err != nil {
			return err
		}
		return visit(file, content)
	})
}

func write(dir, file string, content []byte) error {
	file = filepath.Join(dir, file)
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return os.WriteFile(file, content, 0o644)
}

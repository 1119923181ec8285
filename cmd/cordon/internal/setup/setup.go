// Package setup and those under it serve the commands that a person runs to set
// Cordon up. The server runs none of it. They trust the operator and their files.
package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/term"

	"cordon"
	"cordon/runtime/gate"
)

// WritePolicy writes the commented example, and never replaces a file.
func WritePolicy(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(cordon.ExamplePolicy)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// Progress shows what is going on in one line of stderr, if that is a terminal.
// Call done before printing anything else.
func Progress(text string) (done func()) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return func() {}
	}
	fmt.Fprint(os.Stderr, "\r", text)
	return func() { fmt.Fprint(os.Stderr, "\r", strings.Repeat(" ", len(text)), "\r") }
}

// Warm loads each of a gate's modules, which fills the compile cache. It returns
// how many loaded, and why each of the others did not.
func Warm(ctx context.Context, g *gate.Gate) (loaded int, failures []error) {
	modules := g.Registry().Modules
	for i, m := range modules {
		done := Progress(fmt.Sprintf("Compiling modules: %d of %d", i+1, len(modules)))
		if err := g.Warm(ctx, m); err != nil {
			failures = append(failures, err)
		}
		done()
	}
	return len(modules) - len(failures), failures
}

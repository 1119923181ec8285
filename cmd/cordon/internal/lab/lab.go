// Package lab is a small made-up case for the demo, the docs and the tests. Its
// addresses and names are those reserved for documentation.
package lab

import (
	"os"
	"path/filepath"
)

// files makes each file of the lab, by slash-separated path. Each part of the
// case adds its own from init, and nothing is made until Write.
var files = map[string]func() []byte{}

// Write puts the lab under dir.
func Write(dir string) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, content(), 0o600); err != nil {
			return err
		}
	}
	return nil
}

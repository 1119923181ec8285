//go:build conformance

package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestConformanceBuiltInRulesMatchNoOrdinaryFile(t *testing.T) {
	goRoot, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(t, err)
	for _, folder := range []string{"/usr/bin", filepath.Join(strings.TrimSpace(string(goRoot)), "src")} {
		files := assertClean(t, folder)
		t.Logf("%d files in %s", files, folder)
		assert.Greater(t, files, 100)
	}
}

package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

func TestOnlyACleanCheckoutPassesForItsCommit(t *testing.T) {
	program := harness.Need(t, "git")
	checkout := harness.Tree(t, map[string]string{"a.go": "package a", "copy/b.go": "package b"})
	git := func(args ...string) string {
		settings := []string{"-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.com"}
		output, err := exec.Command(program, append(settings, args...)...).CombinedOutput()
		require.NoError(t, err, string(output))
		return strings.TrimSpace(string(output))
	}
	assert.Equal(t, "unknown", commit(checkout))

	git("init")
	git("add", ".")
	git("commit", "--no-gpg-sign", "--message", "First")
	head := git("rev-parse", "HEAD")
	git("tag", "--no-sign", "v1.0.0")
	assert.Equal(t, head, commit(checkout))
	assert.Equal(t, "unknown", commit(filepath.Join(checkout, "copy")), "source inside another repository")

	harness.Write(t, filepath.Join(checkout, "new.go"), "package a")
	assert.Equal(t, head+"-modified", commit(checkout))
	git("clean", "--force")
	harness.Write(t, filepath.Join(checkout, "a.go"), "package changed")
	assert.Equal(t, head+"-modified", commit(checkout))
}

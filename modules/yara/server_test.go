//go:build !wasip1

package main

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

func TestInTheSandbox(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(append([]byte("an apple"), make([]byte, 3<<20)...))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	root := harness.Tree(t, map[string]string{
		"a.txt": "apple", ".env": "apple", "b.gz": packed.String(), "cut.gz": packed.String()[:packed.Len()/2],
	})
	set, written := harness.Tree(t, map[string]string{"fruit.yar": fruitRules}), time.Now().Add(-49*time.Hour)
	require.NoError(t, os.Chtimes(filepath.Join(set, "fruit.yar"), written, written))
	server := harness.Start(t, harness.Options{
		Args: []string{"--root", root, "--toolsets", "triage"}, Env: []string{"CORDON_YARA_PATH=" + set},
	})

	r := harness.JSON[result](server, "scan_yara", harness.Args{})
	assert.Equal(t, []string{"Apple|a.txt, b.gz, cut.gz"}, cells(r.Table, "rule", "files"))
	assert.Contains(t, r.RuleSet, "2 days old")
	assert.Contains(t, r.Gaps(), "1 withheld credential file")
	assert.Contains(t, r.Gaps(), "1 unreadable path (cut.gz")

	r = harness.JSON[result](server, "scan_yara", harness.Args{"path": "b.gz", "rule": "Apple"})
	assert.Equal(t, []string{"b.gz|3|apple"}, cells(r.Table, "file", "offset", "text"))
	inspected := harness.JSON[result](server, "inspect_file", harness.Args{"path": "a.txt"})
	assert.Equal(t, "scan_yara path=a.txt", inspected.Next)
}

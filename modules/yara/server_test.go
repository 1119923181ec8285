//go:build !wasip1

package main

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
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

func TestTheCheckoutAndItsBinaryMatchNoBuiltInRule(t *testing.T) {
	harness.Binary(t)
	assert.Greater(t, assertClean(t, harness.Checkout(t)), 500)
}

// Most rules pass over programs and large files, but an antivirus program may look at strings alone.
func TestTheStoredRulesAndSamplesHaveNoTellingStrings(t *testing.T) {
	var stringsAlone strings.Builder
	for rule := range strings.SplitSeq(withoutDots(storedRules), "\nrule ") {
		if before, _, _ := strings.Cut(rule, "condition:"); strings.Contains(before, "description") {
			quantifier := "all"
			if strings.Contains(rule, "\tany of them") {
				quantifier = "any"
			}
			stringsAlone.WriteString("rule " + before + "condition: " + quantifier + " of them }\n")
		}
	}
	scan := builtInScanner(t, stringsAlone.String())
	read := func(path ...string) []byte {
		content, err := os.ReadFile(filepath.Join(path...))
		require.NoError(t, err)
		return content
	}
	packed, err := filepath.Glob(filepath.Join(harness.Checkout(t), "runtime", "registry", "builtin", "yara*.zst"))
	require.NoError(t, err)
	require.NotEmpty(t, packed)
	decoder, err := zstd.NewReader(nil)
	require.NoError(t, err)
	module, err := decoder.DecodeAll(read(packed[0]), nil)
	require.NoError(t, err)
	require.True(t, bytes.Contains(module, []byte("Cordon_EICAR_Test_File")))

	stored := read("testdata", "samples.txt")
	assert.Empty(t, scan("module", module))
	assert.Empty(t, scan("binary", read(harness.Binary(t))))
	assert.Empty(t, scan("rules", read("builtin.txt")))
	assert.Empty(t, scan("samples", stored))
	assert.Greater(t, len(scan("samples", []byte(withoutDots(string(stored))))), 15, "the test cannot see them")
}

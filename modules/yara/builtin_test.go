package main

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/tabletest"
	"cordon/modules/yara/engine"
)

// samples returns the files in samples.txt.
func samples(t *testing.T) map[string]string {
	archive, err := txtar.ParseFile("testdata/samples.txt")
	require.NoError(t, err)
	files := map[string]string{}
	for _, f := range archive.Files {
		text := withoutDots(string(f.Data))
		if strings.HasPrefix(text, `"`) {
			text, err = strconv.Unquote(strings.TrimSpace(text))
			require.NoError(t, err)
		}
		files["Cordon_"+f.Name] = text
	}
	return files
}

func TestEachBuiltInRuleMatchesItsSampleAndNoOther(t *testing.T) {
	files := samples(t)
	tool, public := scanner(t, files), 0
	for line := range strings.Lines(storedRules) {
		declared, isPublic := strings.CutPrefix(line, "rule ")
		if !isPublic {
			continue
		}
		public++
		name := strings.Fields(declared)[0]
		match, miss := tool.Ask("path="+name+"/match"), tool.Ask("path="+name+"/miss")
		assert.Equal(t, []string{name + "|1|Cordon"}, tabletest.Rows(match.Table, "rule", "count", "author"))
		assert.Empty(t, miss.Rows, name)
		assert.Equal(t, 1, miss.Files, name)
		assert.Zero(t, match.Refused, match.Gaps())
	}
	assert.GreaterOrEqual(t, public, 20)
	assert.Len(t, files, 2*public)
}

// builtInScanner returns a function that names the rules, of the given source, that match some bytes.
func builtInScanner(t *testing.T, source string) func(path string, content []byte) []string {
	never := func() bool { return false }
	compiler := engine.NewCompiler(nil, never)
	compiler.AddSource(builtInSource, source)
	var stored bytes.Buffer
	require.NoError(t, compiler.Finish(&stored, nil))
	index, err := engine.Open(bytes.NewReader(stored.Bytes()))
	require.NoError(t, err)
	set, err := index.Load()
	require.NoError(t, err)
	s := engine.NewScanner(set, never)
	return func(path string, content []byte) (names []string) {
		outcome, err := s.Scan(filepath.ToSlash(path), bytes.NewReader(content), int64(len(content)))
		require.NoError(t, err)
		require.Empty(t, outcome.Undecided, path)
		for _, rule := range outcome.Matched {
			info, err := index.Info(rule)
			require.NoError(t, err)
			names = append(names, info.Name)
		}
		return names
	}
}

// assertClean scans every file under a folder, and returns how many there were.
func assertClean(t *testing.T, folder string) (files int) {
	scan := builtInScanner(t, withoutDots(storedRules))
	require.NoError(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "test-cache" || entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir // other tests are writing there, or it is history
		case !entry.Type().IsRegular():
			return nil
		}
		content, err := os.ReadFile(path)
		files++
		assert.Empty(t, scan(path, content), path)
		return err
	}))
	return files
}

package e2e

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

// codeLines returns the lines of Go in each folder under some others, without comments, blank lines and tests.
func codeLines(t *testing.T, checkout fs.FS, tops ...string) map[string]int {
	code := regexp.MustCompile(`(?m)^[ \t]*(?:[^/\s]|/[^/])`)
	lines := map[string]int{}
	for _, top := range tops {
		require.NoError(t, fs.WalkDir(checkout, top, func(file string, _ fs.DirEntry, err error) error {
			isCode := strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, "_test.go")
			if err != nil || !isCode || strings.Contains(file, "/testdata/") {
				return err
			}
			text, err := fs.ReadFile(checkout, file)
			lines[path.Dir(file)] += len(code.FindAll(text, -1))
			return err
		}))
	}
	return lines
}

func TestTheSecurityPageCountsAllTrustedCode(t *testing.T) {
	checkout := os.DirFS(harness.Checkout(t))
	page, err := fs.ReadFile(checkout, "SECURITY.md")
	require.NoError(t, err)
	_, section, _ := strings.Cut(string(page), "## The trusted code")
	rows := regexp.MustCompile("(?m)^\\| ([^|]+) \\| (`[^|]+) \\| ([\\d,]+) \\|$").FindAllStringSubmatch(section, -1)
	rowOf := map[string]int{}
	for i, row := range rows {
		for folder := range strings.SplitSeq(row[2], ", ") {
			rowOf[strings.Trim(folder, "`")] = i
		}
	}
	counted, core := make([]int, len(rows)), 0
	const consent = "cmd/cordon/internal/"
	trusted := codeLines(t, checkout, "runtime", "hostfuncs", consent+"installer", consent+"inventory",
		consent+"trial", consent+"oci")
	for folder, lines := range trusted {
		// A package's row covers the folders beneath it.
		for _, listed := rowOf[folder]; !listed && strings.Count(folder, "/") > 1; _, listed = rowOf[folder] {
			folder = path.Dir(folder)
		}
		require.Contains(t, rowOf, folder)
		counted[rowOf[folder]] += lines
	}
	for i, row := range rows {
		stated, err := strconv.Atoi(strings.ReplaceAll(row[3], ",", ""))
		require.NoError(t, err)
		assert.InDelta(t, counted[i], stated, max(60, float64(stated)/10), row[1])
		if strings.HasPrefix(row[1], "core") {
			core += counted[i]
		}
	}
	assert.Positive(t, core)
	assert.LessOrEqual(t, core, 6000)
}

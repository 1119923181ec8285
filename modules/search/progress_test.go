//go:build !wasip1

package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/modules/sdk/sdktest"
	"cordon/modules/sdk/sweep"
)

var resumeOf = regexp.MustCompile(`resume=(\S+)]$`)

// inParts returns the results of a search that is resumed until it is done.
func inParts(t *testing.T, host *sdktest.Host, arguments string) (results []string) {
	for next := []string{"", ""}; next != nil; {
		got, err := host.Call("search_text", fmt.Sprintf(`{%s,"resume":%q}`, arguments, next[1]))
		require.NoError(t, err)
		results, next = append(results, got), resumeOf.FindStringSubmatch(got)
		require.Equal(t, next != nil, strings.Contains(got, "INCOMPLETE"), got)
		require.Less(t, len(results), 5000)
	}
	return results
}

// sum adds up the number that an expression's group finds in each result.
func sum(results []string, expression string) (total int) {
	for _, found := range regexp.MustCompile(expression).FindAllStringSubmatch(strings.Join(results, "\n"), -1) {
		n, _ := strconv.Atoi(found[1])
		total += n
	}
	return total
}

// numbered has lines that hold their own number.
func numbered(lines int) string {
	var text strings.Builder
	for n := 1; n <= lines; n++ {
		fmt.Fprintf(&text, "%d: k=%d %s\n", n, n%3, strings.Repeat("-", n%200))
	}
	return text.String()
}

func shareSmallFiles(t *testing.T) {
	usual := sweep.PieceBytes
	sweep.PieceBytes = 10_000
	t.Cleanup(func() { sweep.PieceBytes = usual })
}

func TestResumedPartsAddUpToTheWhole(t *testing.T) {
	shareSmallFiles(t)
	text := numbered(900)
	host := harness.RealFiles(t, harness.Tree(t, map[string]string{
		"a/1": text, "a/b/2.gz": packed(t, text), "a.b": "\ufeff" + text, "c/line": strings.Repeat("k=1 ", 100),
		"c/mixed": "k=1\n" + strings.Repeat("k=1 ", 100) + "\n" + text,
	}))
	host.Time, host.Limits.ResultBytes = 0, 1<<20

	for path, want := range map[string]int{"": 1401, "a/1": 300, "a/b": 300, "c/line": 100, "c/mixed": 401} {
		results := inParts(t, host, `"pattern":"k=(1)","group_by":"1","path":"`+path+`"`)
		assert.Greater(t, len(results), 2)
		assert.Equal(t, want, sum(results, `(?m)^(\d+) \| 1 \|`), path)
		assert.Contains(t, results[len(results)-1], "this is the last part")
	}
	results := inParts(t, host, `"pattern":"k=1","group_by":"file"`)
	assert.Equal(t, 1203, sum(results, `(\d+) matching line`))

	results = inParts(t, host, `"pattern":"k=1","exclude":"c"`)
	rows := regexp.MustCompile(`(?m)^\S+?:(\d+): (\d+):`).FindAllStringSubmatch(strings.Join(results, "\n"), -1)
	require.Len(t, rows, 900)
	for i, row := range rows {
		want := strconv.Itoa(i%300*3 + 1)
		require.Equal(t, []string{want, want}, row[1:])
	}

	// The host cannot decide this pattern, so the count goes through the module and meets the deadline.
	ab := strings.Repeat("ab", 40) + "\n"
	host = harness.RealFiles(t, harness.Tree(t, map[string]string{"a": strings.Repeat(ab+"sure\n", 300), "b": ab}))
	host.Time = 0
	results = inParts(t, host, `"pattern":"sure|a(a|b){30}$|b(a|b){30}$","count_only":true`)
	assert.Greater(t, len(results), 2)
	assert.Equal(t, 601, sum(results, `(\d+) matching lines`))
}

func TestResumeGoesOnInsideAnArchive(t *testing.T) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range []string{"a/1", "a/2", "b"} {
		member, err := w.Create(name)
		require.NoError(t, err)
		_, err = member.Write([]byte(numbered(900)))
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	tree := map[string]string{"1.zip": archive.String(), "2.zip": archive.String()}
	host := harness.RealFiles(t, harness.Tree(t, tree))
	host.Time = 0
	for path, want := range map[string]int{"": 1800, "2.zip": 900, "2.zip/a/2": 300} {
		results := inParts(t, host, `"pattern":"k=(1)","group_by":"1","path":"`+path+`"`)
		assert.Greater(t, len(results), 2)
		assert.Equal(t, want, sum(results, `(?m)^(\d+) \| 1 \|`), path)
	}
}

func TestPartsGiveWhatOneInstanceDoes(t *testing.T) {
	host := harness.RealFiles(t, harness.Tree(t, map[string]string{
		"a": numbered(3000) + strings.Repeat("k=2 ", 50_000) + "\n" + numbered(3000),
	}))
	const arguments = `{"pattern":"k=(\\d) (-{0,2})","group_by":"1,2","path":"a"}`
	alone, err := host.Call("search_text", arguments)
	require.NoError(t, err)
	require.Zero(t, host.Parts)
	shareSmallFiles(t)
	shared, err := host.Call("search_text", arguments)
	require.NoError(t, err)
	assert.Greater(t, host.Parts, 5)
	assert.Equal(t, alone, shared)
}

func TestResumeRefusesWhatItCannotGoOnIn(t *testing.T) {
	root := harness.Tree(t, map[string]string{"logs/a": numbered(900), "other/b": "k=1\n"})
	host := harness.RealFiles(t, root)
	host.Time = 0
	first, err := host.Call("search_text", `{"pattern":"k=1","group_by":"match"}`)
	require.NoError(t, err)
	resume := resumeOf.FindStringSubmatch(first)[1]
	host.Time = time.Minute
	call := func(arguments, resume string) error {
		_, err := host.Call("search_text", fmt.Sprintf(`{"pattern":"k=1",%s,"resume":%q}`, arguments, resume))
		return err
	}
	require.NoError(t, call(`"path":"logs"`, resume))
	assert.ErrorContains(t, call(`"path":"other"`, resume), "logs/a, which is not among the files to search")
	assert.ErrorContains(t, call(`"count_only":true`, resume), "of the same search")
	for _, bad := range []string{"x", "1", "0:", "-1" + resume[1:], "0:1:2"} {
		assert.ErrorContains(t, call(`"path":"logs"`, bad), "resume must be copied", bad)
	}
	require.NoError(t, os.WriteFile(filepath.Join(root, "logs/a"), []byte("rotated\n"), 0o600))
	assert.ErrorContains(t, call(`"path":"logs"`, resume), "has changed")
}

func TestTheFakeHostScansRangesAsTheRealOneDoes(t *testing.T) {
	shareSmallFiles(t)
	const arguments = `{"pattern":"k=(\\d)","group_by":"1","path":"a"}`
	tree := map[string]string{"a": numbered(3000)}
	want, err := harness.RealFiles(t, harness.Tree(t, tree)).Call("search_text", arguments)
	require.NoError(t, err)
	fake := sdktest.New()
	fake.Files = tree
	got, err := fake.Call("search_text", arguments)
	require.NoError(t, err)
	assert.Positive(t, fake.Parts)
	assert.Equal(t, want, got)
}

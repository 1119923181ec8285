package engine

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func never() bool { return false }

// compiled is a set that has been through its index.
type compiled struct {
	t       testing.TB
	index   *Index
	set     *Set
	summary Summary
	scanner *Scanner
}

func compileFiles(t testing.TB, files map[string]string) *compiled {
	c := NewCompiler(func(path string) (string, error) {
		if source, ok := files[path]; ok {
			return source, nil
		}
		return "", fs.ErrNotExist
	}, never)
	c.AddFiles(slices.Sorted(maps.Keys(files)))
	var stored bytes.Buffer
	require.NoError(t, c.Finish(&stored, nil))
	index, err := Open(bytes.NewReader(stored.Bytes()))
	require.NoError(t, err)
	set, err := index.Load()
	require.NoError(t, err)
	summary, err := index.Summary()
	require.NoError(t, err)
	return &compiled{t, index, set, summary, NewScanner(set, never)}
}

// compile takes rules that must all be accepted.
func compile(t testing.TB, source string) *compiled {
	c := compileFiles(t, map[string]string{"a.yar": source})
	require.Empty(t, c.summary.Refusals, source)
	return c
}

func (c *compiled) info(rule uint32) Info {
	info, err := c.index.Info(rule)
	require.NoError(c.t, err)
	return info
}

// verdicts returns the names of the rules that match, in order, and each that is undecided with its cause.
func (c *compiled) verdicts(path, content string) (matched []string, undecided map[string]string) {
	outcome, err := c.scanner.Scan(path, strings.NewReader(content), int64(len(content)))
	require.NoError(c.t, err)
	for _, rule := range outcome.Matched {
		matched = append(matched, c.info(rule).Name)
	}
	slices.Sort(matched)
	undecided = map[string]string{}
	for _, u := range outcome.Undecided {
		require.NotEmpty(c.t, u.Cause)
		undecided[c.info(u.Rule).Name] = u.Cause
	}
	return matched, undecided
}

// matching returns the names of the rules that match. Every rule must be decided.
func (c *compiled) matching(content string) []string {
	matched, undecided := c.verdicts("folder/sample.TXT", content)
	require.Empty(c.t, undecided)
	return matched
}

// places returns the first 200 matches of each string of the rule r, as "$name offset+length".
func (c *compiled) places(content string) (places []string) {
	rule, found, err := c.index.Find("r")
	require.NoError(c.t, err)
	require.True(c.t, found)
	c.scanner.Choose(rule, 200)
	defer c.scanner.Choose(0, 0)
	outcome, err := c.scanner.Scan("folder/sample.TXT", strings.NewReader(content), int64(len(content)))
	require.NoError(c.t, err)
	for _, one := range outcome.Strings {
		names := c.info(one.Rule).Strings
		for _, m := range one.Matches {
			places = append(places, fmt.Sprintf("%s %d+%d", names[one.String], m.Offset, m.Length))
		}
	}
	return places
}

// lower sets a limit for the rest of a test.
func lower[T any](t testing.TB, limit *T, to T) {
	was := *limit
	*limit = to
	t.Cleanup(func() { *limit = was })
}

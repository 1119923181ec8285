//go:build !wasip1

package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/modules/internal/tabletest"
	"cordon/modules/sdk/sdktest"
)

// all follows every page of a listing.
func all(t *testing.T, host *sdktest.Host, arguments string) (paths []string) {
	for offset := 0; ; {
		text, err := host.Call("list_files", fmt.Sprintf(`{%s"offset":%d}`, arguments, offset))
		require.NoError(t, err)
		require.LessOrEqual(t, len(text), host.Limits.ResultBytes)
		var r struct {
			totals
			tabletest.Table
		}
		require.NoError(t, json.Unmarshal([]byte(text), &r))
		paths = append(paths, tabletest.Rows(r.Table, "path")...)
		if offset = r.NextOffset; offset == 0 {
			require.Len(t, paths, r.Total)
			return paths
		}
	}
}

func TestSelection(t *testing.T) {
	tree := map[string]string{"a.log": "", "B.LOG": "", "src/m.go": "", "src/x/n.go": "", "src/x/a+b [1].ts": "", "vendor/src/v.go": ""}
	fake := sdktest.New()
	fake.Files = tree
	check := func(host *sdktest.Host) {
		for arguments, want := range map[string]string{
			``:                                  "B.LOG a.log src vendor",
			`"path":"src","depth":2,`:           "src/m.go src/x src/x/a+b [1].ts src/x/n.go",
			`"path":"a.log",`:                   "a.log",
			`"glob":"*.log",`:                   "B.LOG a.log",
			`"glob":"'*.log'",`:                 "B.LOG a.log",
			`"glob":"src/*.go",`:                "src/m.go",
			`"glob":"src\\**\\*.{go,ts}",`:      "src/m.go src/x/a+b [1].ts src/x/n.go",
			`"glob":"?.log, a+b*",`:             "B.LOG a.log src/x/a+b [1].ts",
			`"glob":"[!a].*","depth":1,`:        "B.LOG",
			`"glob":"*.go","exclude":"vendor",`: "src/m.go src/x/n.go",
			`"glob":"*.go","exclude":"src/**",`: "vendor/src/v.go",
		} {
			assert.Equal(t, want, strings.Join(all(t, host, arguments), " "), arguments)
		}
		_, err := host.Call("list_files", `{"glob":"*.{go"}`)
		assert.ErrorContains(t, err, "unclosed")
	}
	// The fake host must agree with the real one, or module authors test a fiction.
	check(fake)
	check(harness.RealFiles(t, harness.Tree(t, tree)))
}

func TestPagesNeitherRepeatNorMissARow(t *testing.T) {
	tree := map[string]string{}
	var names []string
	for i := range 500 {
		names = append(names, fmt.Sprintf("f%03d", i))
		tree[names[i]] = strings.Repeat("x", i%7)
	}
	host := harness.RealFiles(t, harness.Tree(t, tree))
	host.Limits.ResultBytes = 1024
	assert.Equal(t, names, all(t, host, ""))
	slices.SortStableFunc(names, func(a, b string) int { return len(tree[b]) - len(tree[a]) })
	assert.Equal(t, names, all(t, host, `"sort":"size",`))
}

func TestTheVerdictNamesTheEvidence(t *testing.T) {
	x := tabletest.New[totals](t, "list_files", map[string]string{"pc/Security.evtx": ""})
	assert.Regexp(t, `^The evidence is: .*, such as pc/Security\.evtx\.$`, x.Ask().Verdict)
	assert.Empty(t, x.Ask("path=pc").Verdict)
}

func TestAGlobThatTheDepthLeftEmptySaysSo(t *testing.T) {
	x := tabletest.New[tabletest.Table](t, "list_files", map[string]string{"pc/a.log": ""})
	assert.Contains(t, x.Ask("glob=a.log", "depth=1").Note, "without depth")
}

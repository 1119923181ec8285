// Package tabletest calls, in tests, the tools that answer with a table.
package tabletest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"cordon/modules/sdk"
	"cordon/modules/sdk/sdktest"
)

// Table is what every such result has after its totals.
type Table struct {
	NotChecked []string `json:"not_checked"`
	Note       string
	Columns    []string
	Rows       []sdk.Row
	NextOffset int `json:"next_offset"`
	Resume     string
	Next       string
}

// Gaps returns the gaps as one text.
func (t Table) Gaps() string { return strings.Join(t.NotChecked, "; ") }

// Tool is one tool on a fake host.
type Tool[Result any] struct {
	*sdktest.Host
	t    testing.TB
	name string
}

// New starts a fake host with the given files.
func New[Result any](t testing.TB, name string, files map[string]string) Tool[Result] {
	host := sdktest.New()
	host.Files = files
	return Tool[Result]{host, t, name}
}

// Beside returns another tool of the same module, on the same host.
func Beside[Result, Other any](other Tool[Other], name string) Tool[Result] {
	return Tool[Result]{other.Host, other.t, name}
}

func arguments(pairs []string) string {
	members := make([]string, len(pairs))
	for i, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		_, err := strconv.Atoi(value)
		isNumber := err == nil && slices.Contains([]string{"offset", "min_level", "limit", "depth"}, name)
		if !isNumber && pair != "installed=true" {
			quoted, _ := json.Marshal(value) // a string always encodes
			value = string(quoted)
		}
		members[i] = fmt.Sprintf("%q:%s", name, value)
	}
	return "{" + strings.Join(members, ",") + "}"
}

// Ask makes a call, with name=value arguments, that must succeed and fit a page.
func (tool Tool[Result]) Ask(pairs ...string) (result Result) {
	tool.t.Helper()
	text, err := tool.Call(tool.name, arguments(pairs))
	require.NoError(tool.t, err)
	require.LessOrEqual(tool.t, len(text), tool.Limits.ResultBytes, text)
	require.NoError(tool.t, json.Unmarshal([]byte(text), &result))
	return result
}

// Refuses makes a call that must fail with the given words.
func (tool Tool[Result]) Refuses(words string, pairs ...string) {
	tool.t.Helper()
	_, err := tool.Call(tool.name, arguments(pairs))
	require.ErrorContains(tool.t, err, words, pairs)
}

// Rows writes the named columns of each row, with | between them.
func Rows(table Table, columns ...string) []string {
	rows := make([]string, len(table.Rows))
	for i, row := range table.Rows {
		cells := map[string]string{}
		for j, name := range table.Columns {
			cells[name] = fmt.Sprint(row[j])
		}
		chosen := make([]string, len(columns))
		for j, name := range columns {
			chosen[j] = cells[name]
		}
		rows[i] = strings.Join(chosen, "|")
	}
	return rows
}

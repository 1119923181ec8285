//go:build !wasip1

package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

// trail is one line with n records, as CloudTrail writes a file.
func trail(n, gap int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, `{"name":"N%d","id":"<%d>","pad":"%s"},`, i%7, i, strings.Repeat("é", gap*(i%5)/4))
	}
	return text.String()
}

func packed(t *testing.T, text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.String()
}

func TestEveryMatchOnALineCounts(t *testing.T) {
	long := trail(7000, 300)
	host := harness.RealFiles(t, harness.Tree(t, map[string]string{
		"short": "a=1 b=2 a=1\nb=3\n", "long": long, "long.gz": packed(t, long), "many": strings.Repeat("a a\n", 500),
	}))
	for arguments, want := range map[string]string{
		`"pattern":"(\\w)=(\\d)","path":"short","group_by":"1, 2"`: "3 distinct values in 4 matches on " +
			"2 matching lines of short\nmatches | 1 | 2 | first | last\n2 | a | 1 | 1: a=1 b=2 a=1 | 1: a=1 b=2 a=1\n",
		`"pattern":"(?P<k>b)=(x)?","path":"short","group_by":"file,k,2"`: "lines | file | k | 2 | first | last\n" +
			"2 | short | b | (empty) | 1:",
		`"pattern":"^.*?(\\w)=","path":"short","group_by":"1"`: "2 distinct values in 2 matching lines of short",
		`"pattern":"\\d*","path":"short","group_by":"match"`:   "3 distinct values in 4 matches on",
		`"pattern":"\"(N\\d)\"","path":"long","group_by":"1"`: "7 distinct values in 7000 matches on " +
			"1 matching line of long\nmatches | value | first | last\n1000 | N0 | 1: {\"name\"",
		`"pattern":"N6","glob":"long*","group_by":"file"`: "\n1000 | long.gz | ",
		`"pattern":"N6","glob":"long*","count_only":true`: "2 matching lines in 2 files, with 2000 matches\n",
		`"pattern":"=","path":"short","count_only":true`:  "2 matching lines in 1 files, with 4 matches\n",
		`"pattern":"a","path":"many","count_only":true`: "500 matching lines in 1 files\n" +
			"[searched 1 file; a line may hold many matches",
	} {
		got, err := host.Call("search_text", "{"+arguments+"}")
		require.NoError(t, err)
		assert.Contains(t, got, want)
	}
	for _, groups := range []string{"1,3", ",", "1,1,1,1,1,1,1,1,1"} {
		_, err := host.Call("search_text", `{"pattern":"(a)(b)","group_by":"`+groups+`"}`)
		assert.ErrorContains(t, err, "group_by")
	}
}

func TestThePagesShowEveryMatchOfALongLine(t *testing.T) {
	const records = 300
	for _, gap := range []int{0, 45, 70, 400} {
		host := harness.RealFiles(t, harness.Tree(t, map[string]string{"a": "x\n" + trail(records, gap) + "\ny\n"}))
		for context := range 2 {
			shown, rows := map[string]bool{}, 0
			for next := []string{"", "0"}; next != nil; {
				arguments := fmt.Sprintf(`{"pattern":"<\\d+>","context":%d,"offset":%s}`, context, next[1])
				page, err := host.Call("search_text", arguments)
				require.NoError(t, err)
				require.Regexp(t, fmt.Sprintf(`^(a-1- x\n){%d}(a:2: .*\n)+(a-3- y\n){%[1]d}\[`, context), page)
				for _, match := range regexp.MustCompile(`<\d+>`).FindAllString(page, -1) {
					shown[match] = true
				}
				rows += strings.Count(page, "a:2: ")
				next = regexp.MustCompile(`offset=(\d+)`).FindStringSubmatch(page)
			}
			assert.Len(t, shown, records)
			assert.Less(t, rows, records, "matches that lie close share a row")
		}
	}
}

func TestLinesEndInAnyNumberOfReturns(t *testing.T) {
	long := strings.Repeat("-", 300_000)
	host := harness.RealFiles(t, harness.Tree(t, map[string]string{
		"a": "one\r\r\nport 1\r\r\nport 2\rx\r\r\n", "b": long + "port 3\r\r\r\n", "c": "one\rport 4\rport 5\r",
	}))
	got, err := host.Call("search_text", `{"pattern":"port \\d$","context":1,"path":"a"}`)
	require.NoError(t, err)
	assert.Equal(t, "a-1- one\na:2: port 1\na-3- port 2\rx\n[matches 1-1 of 1; searched 1 file]", got)
	got, err = host.Call("search_text", `{"pattern":"port (.+)$","group_by":"1","path":"b"}`)
	require.NoError(t, err)
	assert.Contains(t, got, "\n1 | 3 | 1: ")
	got, err = host.Call("search_text", `{"pattern":"^port 4$","context":1,"path":"c"}`)
	require.NoError(t, err)
	assert.Equal(t, "c-1- one\nc:2: port 4\nc-3- port 5\n[matches 1-1 of 1; searched 1 file]", got)
}

//go:build !wasip1

package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

func TestResults(t *testing.T) {
	host := harness.RealFiles(t, harness.Tree(t, map[string]string{
		"t/a.log": "one\r\ntwo\r\nthree\r\nfour\r\nfive\r\n", "t/.hidden": "two\n", "t/.gitignore": ".hidden\n", "t/.git/HEAD": "two\n", "t/.env": "two\n", "t/program": "two\x00\x01\x02",
		"auth.log": "01:00 bad root from a\n01:01 bad bob from b\n01:02 good\n01:03 bad root from b\n", "calls": "eval(x)\n",
	}))
	const skipped = "; searched 3 files; skipped 1 binary file, 1 withheld credential file, 1 version-control folder]"
	for arguments, want := range map[string]string{
		`"pattern":"TWO$","ignore_case":true,"path":"t"`: "t/.hidden:1: two\nt/a.log:2: two\n" +
			"[matches 1-2 of 2" + skipped,
		`"pattern":"o","count_only":true,"path":"t"`: "4 matching lines in 2 files\n[" + skipped[2:],
		`"pattern":"absent","path":"t"`: "[no matches" + strings.TrimSuffix(skipped, "]") +
			"; the first binary file is t/program; " +
			"call inspect_file path=t/program view=strings filter=absent]",
		`"pattern":"eval(","literal":true,"path":"calls"`:    "calls:1: eval(x)\n[matches 1-1 of 1; searched 1 file]",
		`"pattern":"two|three","context":1,"path":"t/a.log"`: "t/a.log-1- one\nt/a.log:2: two\nt/a.log:3: three\nt/a.log-4- four\n[matches 1-2 of 2; searched 1 file]",
		`"pattern":"one|five","context":3,"path":"t/a.log"`:  "t/a.log:1: one\nt/a.log-2- two\nt/a.log-3- three\nt/a.log-4- four\nt/a.log:5: five\n[matches 1-2 of 2; searched 1 file]",
		`"pattern":"bad .* from (\\S+)","group_by":"1","path":"auth.log"`: "2 distinct values in 3 matching lines of auth.log\nlines | value | first | last\n" +
			"2 | b | 2: 01:01 bad bob from b | 4: 01:03 bad root from b\n1 | a | 1: 01:00 bad root from a | 1: 01:00 bad root from a\n[searched 1 file]",
		`"pattern":"o","group_by":"file","path":"t"`: "2 distinct values in 4 matching lines\nlines | value | first | last\n" +
			"3 | t/a.log | 1: one | 4: four\n1 | t/.hidden | 1: two | 1: two\n[" + skipped[2:],
	} {
		got, err := host.Call("search_text", "{"+arguments+"}")
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for arguments, want := range map[string]string{
		`"pattern":"eval("`: "set literal=true", `"pattern":"(?<=a)b"`: "lookaround", `"pattern":"(a)","group_by":"2"`: "which has 1 group", `"pattern":"\bword"`: "word boundary",
	} {
		_, err := host.Call("search_text", "{"+arguments+"}")
		assert.ErrorContains(t, err, want)
	}
}

func TestAnEmptyResultNamesTheLikelySlip(t *testing.T) {
	host := harness.RealFiles(t, harness.Tree(t, map[string]string{"a.log": "sshd[12] Failed jos\xe9\n"}))
	for arguments, want := range map[string]string{
		`"pattern":"sshd","glob":".log","count_only":true`: "NOTHING WAS SEARCHED: the glob chose no file",
		`"pattern":"sshd[12]"`:                             "literal=true", `"pattern":"Failed\\|Accepted"`: "write a|b", `"pattern":"/failed/i"`: "slashes",
		`"pattern":"josé","group_by":"file"`: "older encoding", `"pattern":"(?P<id>\\d+)","group_by":"id"`: "1 | 12 |",
	} {
		got, err := host.Call("search_text", "{"+arguments+"}")
		require.NoError(t, err)
		assert.Contains(t, got, want)
	}
}

func TestPagesNeitherRepeatNorMissARow(t *testing.T) {
	tree := map[string]string{}
	var want []string
	for file := range 70 {
		name := fmt.Sprintf("d%d/f%02d", file/10, file)
		for line := 1; line <= 9; line++ {
			if tree[name] += fmt.Sprintln("line", line); line%3 != 0 {
				want = append(want, fmt.Sprintf("%s:%d: line %[2]d", name, line))
			}
		}
	}
	host := harness.RealFiles(t, harness.Tree(t, tree))
	host.Limits.ResultBytes = 1024
	for context := range 3 {
		var got []string
		for next := []string{"", "0"}; next != nil; {
			page, err := host.Call("search_text", fmt.Sprintf(`{"pattern":"[^369]$","context":%d,"offset":%s}`, context, next[1]))
			require.NoError(t, err)
			require.LessOrEqual(t, len(page), 1024)
			got = append(got, regexp.MustCompile(`(?m)^d\S+:\d+: .*`).FindAllString(page, -1)...)
			next = regexp.MustCompile(`offset=(\d+)`).FindStringSubmatch(page)
		}
		assert.Equal(t, want, got)
	}
}

func TestALongLineIsClippedAroundTheMatch(t *testing.T) {
	filler := strings.Repeat("é", 200_000)
	host := harness.RealFiles(t, harness.Tree(t, map[string]string{"a": "start " + filler + " id=42 " + filler + "\n" + filler[:2000] + " id=7\n"}))
	got, err := host.Call("search_text", `{"pattern":".*id=\\d+"}`)
	require.NoError(t, err)
	assert.Regexp(t, `^a:1: …é+ id=42 é+…\na:2: …é+ id=7\n\[`, got)
	assert.Less(t, len(got), 700)
	got, err = host.Call("search_text", `{"pattern":"id=(\\d+)","group_by":"1"}`)
	require.NoError(t, err)
	assert.Contains(t, got, "1 | 42 | 1: start é")
}

func TestAtTheDeadlineItSaysHowFarItGot(t *testing.T) {
	host := harness.RealFiles(t, harness.Tree(t, map[string]string{"a": strings.Repeat("x1\n", 1000)}))
	host.Time = 0
	got, err := host.Call("search_text", `{"pattern":"x(.)","group_by":"1"}`)
	require.NoError(t, err)
	assert.Regexp(t,
		`^1 distinct value in \d+ matching lines[^[]*\[INCOMPLETE: stopped at the time limit, at a byte \d+, `, got)
}

func TestLinesWhoseValuesDoNotFitTheTableAreReported(t *testing.T) {
	var log strings.Builder
	log.WriteString("id=\n")
	for i := range maxValues + 2 {
		fmt.Fprintf(&log, "id=%d\n", i)
	}
	log.WriteString("id=7 again\nid= again\n")
	host := harness.RealFiles(t, harness.Tree(t, map[string]string{"a": log.String()}))
	got, err := host.Call("search_text", `{"pattern":"id=(\\d+)?","group_by":"1"}`)
	require.NoError(t, err)
	assert.Contains(t, got, "200000 distinct values in 200005 matching lines of a\nlines | value | first | last\n"+
		"2 | (empty) | 1: id= | 200005: id= again\n2 | 7 | 9: id=7 | 200004: id=7 again\n1 | 0 |")
	assert.Contains(t, got, "3 lines with later values are not in it")
}

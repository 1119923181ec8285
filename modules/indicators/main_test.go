package main

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/tabletest"
	"cordon/scripts/specimen"
)

type result struct {
	totals
	tabletest.Table
}

func tool(t *testing.T, files map[string]string) tabletest.Tool[result] {
	return tabletest.New[result](t, "extract_indicators", files)
}

func rows(r result) []string { return tabletest.Rows(r.Table, "value", "count", "first", "scope") }

func TestFolder(t *testing.T) {
	logon := specimen.Logon{Time: time.Now(), User: "svc", Address: "203.0.113.7"}
	x := tool(t, map[string]string{
		"a.log":      "10.0.0.1 10.0.0.1 10.0.0.1\r\nran main.py 1.2.3.4.5 evil.zip\r\nhxxp://evil[.]zip/a from 203.0.113.7",
		"b/sec.evtx": string(specimen.EVTX([]specimen.Event{logon.Event()})),
		"c.bin":      "\x00\x01 198.51.100.1\x00",
		"d/.env":     "198.51.100.2",
	})
	x.Withheld["d/.env"] = true
	r := x.Ask("path=.")
	assert.Equal(t, []string{"evil.zip|2|a.log:2|", "203.0.113.7|2|a.log:3|", "http://evil.zip/a|1|a.log:3|", "10.0.0.1|3|a.log:1|private"}, rows(r))
	assert.Equal(t, map[string]int{"ipv4": 2, "domain": 1, "url": 1}, r.Kinds)
	assert.Equal(t, "skipped 1 binary file, 1 withheld credential file", r.NotChecked[0])
	assert.Contains(t, r.Gaps(), "1 name")

	assert.Contains(t, rows(x.Ask("path=.", "kind=ambiguous")), "main.py|1|a.log:2|")
	assert.Equal(t, []string{"203.0.113.7|1|b/sec.evtx record 1|"}, rows(x.Ask("path=b", "kind=ip")))
	assert.Equal(t, []string{"198.51.100.1|1|c.bin byte 2|"}, rows(x.Ask("path=c.bin")))
	x.Refuses("withholds", "path=d/.env")
	x.Refuses("does not exist", "path=nothing")
}

func TestAnEventsVersionsAndImportHashes(t *testing.T) {
	hash := strings.Repeat("a1", 16)
	e := specimen.Logon{Time: time.Now(), User: "svc", Address: "9.8.7.0"}.Event()
	e.Fields = append(e.Fields, specimen.Text("DriverVersion", "9.8.6.0"), specimen.Text("OSVersion", ""), specimen.Text("Peer", "9.8.5.0"), specimen.Text("Hashes", "IMPHASH="+hash))
	x := tool(t, map[string]string{"a.evtx": string(specimen.EVTX([]specimen.Event{e}))})
	assert.Equal(t, []string{"9.8.7.0", "9.8.5.0"}, tabletest.Rows(x.Ask("path=.", "kind=ip").Table, "value"))
	assert.Equal(t, []string{"imphash|" + hash}, tabletest.Rows(x.Ask("path=.", "kind=hash").Table, "kind", "value"))
}

func TestPagesNeitherRepeatNorMiss(t *testing.T) {
	var text strings.Builder
	var want, got []string
	for i := range 700 {
		want = append(want, fmt.Sprintf("host%d.example.com", i))
		fmt.Fprintln(&text, want[i])
	}
	x := tool(t, map[string]string{"a": text.String()})
	for offset := 0; offset > 0 || got == nil; {
		r := x.Ask("path=a", "offset="+strconv.Itoa(offset))
		got, offset = append(got, tabletest.Rows(r.Table, "value")...), r.NextOffset
	}
	assert.Equal(t, want, got)
}

func TestResumingCoversEverythingOnce(t *testing.T) {
	const line, lines = "a line from 203.0.113.7 and no other\n", 80_000
	x := tool(t, map[string]string{
		"a":   strings.Repeat(line, lines) + "198.51.100.1",
		"b/c": strings.Repeat(strings.TrimSpace(line)+" ", lines) + "\n198.51.100.2",
		"d":   line,
	})
	x.Time = 0
	var seen []string
	total, calls := 0.0, 0
	for resume := ""; resume != "" || calls == 0; calls++ {
		r := x.Ask("path=.", "resume="+resume)
		require.Contains(t, r.Gaps(), "part")
		for _, row := range r.Rows {
			if row[1] == "203.0.113.7" {
				total += row[2].(float64)
			} else {
				seen = append(seen, row[3].(string))
			}
		}
		resume = r.Resume
	}
	assert.Equal(t, 7, calls)
	assert.EqualValues(t, 2*lines+1, total)
	assert.Equal(t, []string{"a:80001", "b/c:2"}, seen)
	x.Refuses("not under this path", "path=b", "resume="+x.Ask("path=a").Resume)
	x.Refuses("must be copied", "path=a", "resume=next")
}

func TestTooManyValuesEndInAPartialResult(t *testing.T) {
	var text strings.Builder
	for i := range 45_000 {
		fmt.Fprintf(&text, "http://a/%02000d\n", i)
	}
	x := tool(t, map[string]string{"a": text.String()})
	first := x.Ask("path=a", "kind=url")
	require.Contains(t, first.Gaps(), "too many distinct values")
	assert.Equal(t, 45_000, first.Unique+x.Ask("path=a", "kind=url", "resume="+first.Resume).Unique)
}

func TestTheVerdictNamesTheFirstAndQuotesNoSecret(t *testing.T) {
	x := tool(t, map[string]string{"a.log": "https://me:hunter2@evil.com/a?key=hunter3\n"})
	assert.Equal(t, "2 indicators, which need not be malicious: …@evil.com/a (1 time, first in a.log); "+
		"evil.com (1 time, first in a.log).", x.Ask("kind=all").Verdict)
	none := x.Ask("kind=ip", "path=a.log")
	assert.Equal(t, "The file holds these indicators of other kinds than ip: …@evil.com/a; evil.com.", none.Verdict)
	assert.Zero(t, none.Unique)
	assert.Empty(t, none.Rows)
}

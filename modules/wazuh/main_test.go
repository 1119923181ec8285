package main

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/tabletest"
	"cordon/scripts/specimen"
)

var noon = time.Date(2026, 3, 14, 12, 0, 0, 0, time.UTC)

const windowsAlert = `{"timestamp":"2026-03-14T15:00:00.000+0200", "rule":{"level":12,"id":"92213","description":"Dropped \u00e9 \"file\"",` +
	`"mitre":{"id":["T1105","T1110"],"technique":["Ingress Tool Transfer","Brute Force"]}},"agent":{"id":"002","name":"WIN1"},` +
	`"data":{"rule":{"level":1},"win":{"eventdata":{"ipAddress":"198.51.100.9","commandLine":"C:\\Temp\\x.exe"}}}}`

func failures(n int) string {
	var b []byte
	for i := range n {
		b = specimen.Alert{
			Time: noon.Add(time.Duration(i) * time.Second), Rule: 5760, Level: 5, Description: "sshd: authentication failed.",
			Technique: "T1110", TechniqueName: "Brute Force", Agent: "web1", Source: "203.0.113.7", User: "root", Log: "Failed password",
		}.AppendLine(b)
	}
	return string(b)
}

type result struct {
	totals
	tabletest.Table
}

func tool(t *testing.T, files map[string]string) tabletest.Tool[result] {
	return tabletest.New[result](t, "query_wazuh_alerts", files)
}

func TestFiltersAndGroups(t *testing.T) {
	x := tool(t, map[string]string{"alerts.json": failures(3) + "\r\n" + windowsAlert[:90] + "\n{}\n\x00\x00" + windowsAlert + "\r\n", "alerts.log": "text"})
	r := x.Ask("path=.")
	assert.Equal(t, []string{`1|12|92213|Dropped é "file"|2026-03-14T13:00:00Z`, "3|5|5760|sshd: authentication failed.|2026-03-14T12:00:02Z"},
		tabletest.Rows(r.Table, "count", "max_level", "rule", "description", "last"))
	assert.Equal(t, 4, r.Alerts)
	assert.Equal(t, []string{"skipped 1 excluded path", "there are wazuh records with no readable time",
		"2 lines could not be parsed, the first at alerts.json#5"},
		r.NotChecked)
	assert.Equal(t, [][2]int{{12, 1}, {5, 3}}, r.Levels)

	for filter, want := range map[string][]string{
		"min_level=5": {"7", "3", "2", "1"}, "min_level=6": {"7"}, "agent=win1": {"7"}, "agent=2": {"7"}, "agent=10.0.0.5": {"3", "2", "1"},
		"rule=1|92213": {"7"}, "contains=nothing|dropped": {"7"},
		"rule=1,92213": {"7"}, `contains=c:\temp\X`: {"7"}, "contains=É": {"7"}, "contains=eventdata": {},
		"since=2026-03-14T12:00:02Z": {"7", "3"}, "until=2026-03-14T12:00:01": {"2", "1"},
	} {
		assert.Equal(t, want, tabletest.Rows(x.Ask("path=alerts.json", filter).Table, "line"), filter)
	}
	assert.Equal(t, []string{"4|T1110 (Brute Force)", "1|T1105 (Ingress Tool Transfer)"},
		tabletest.Rows(x.Ask("path=alerts.json", "group_by=technique").Table, "count", "technique"))
	assert.Equal(t, []string{"WIN1|198.51.100.9|2026-03-14T13", "web1|203.0.113.7|2026-03-14T12"},
		tabletest.Rows(x.Ask("path=alerts.json", "group_by=agent, srcip,hour").Table, "agent", "source", "hour"))
	assert.Contains(t, x.Ask("path=alerts.json", "contains=ssh.*failed").Note, "not a regular expression")
	x.Refuses("use contains", "path=alerts.json", "rule=brute force")
	x.Refuses("cannot group by", "path=alerts.json", "group_by=colour")
	x.Refuses("no Wazuh alert in 1 line", "path=alerts.log")
	x.Refuses("narrow the query", "path=alerts.json", "min_level=1", "offset=10001")
}

func TestTodaysAlertsAreCountedOnce(t *testing.T) {
	x := tool(t, map[string]string{"logs/alerts.json": failures(3), "logs/2026/Mar/ossec-alerts-14.json": failures(3)})
	assert.Equal(t, 3, x.Ask("path=logs").Alerts)
	assert.Equal(t, 3, x.Ask("path=logs/alerts.json").Alerts)
	x.Files["logs/2026/Mar/ossec-alerts-14.json"] = strings.Repeat(windowsAlert+"\n", 10)
	assert.Equal(t, 13, x.Ask("path=logs").Alerts)
}

func TestPagesAndResuming(t *testing.T) {
	const n = 3000
	x := tool(t, map[string]string{"a.json": failures(n)})
	want := n
	for offset := 0; offset < 400; {
		r := x.Ask("path=a.json", "min_level=1", "offset="+strconv.Itoa(offset))
		for _, line := range tabletest.Rows(r.Table, "line") {
			require.Equal(t, strconv.Itoa(want), line)
			want--
		}
		offset = r.NextOffset
	}
	x.Time = 0
	r := x.Ask("path=a.json")
	require.Less(t, r.Alerts, n)
	total := r.Alerts
	for r.Resume != "" {
		r = x.Ask("path=a.json", "resume="+r.Resume)
		total += r.Alerts
		require.NotContains(t, r.Gaps(), "parsed")
	}
	assert.Equal(t, n, total)
}

func TestResumingInARotatedLogIsRefused(t *testing.T) {
	x := tool(t, map[string]string{"a.json": failures(3000)})
	x.Time = 0
	resume := "resume=" + x.Ask("path=a.json").Resume
	x.Files["a.json"] += windowsAlert + "\n"
	assert.Positive(t, x.Ask("path=a.json", resume).Alerts, "a log that has only grown")
	for _, rotated := range []string{"", failures(10), strings.Repeat(windowsAlert+"\n", 10_000)} {
		x.Files["a.json"] = rotated
		x.Refuses("a.json has changed since the last part", "path=a.json", resume)
	}
}

func FuzzAlert(f *testing.F) {
	f.Add(windowsAlert)
	f.Add(`{"_source":` + windowsAlert + "}")
	f.Fuzz(func(t *testing.T, line string) {
		x := tool(t, map[string]string{"a.json": line})
		text, err := x.Call("query_wazuh_alerts", `{"path":"a.json","group_by":"rule,level,technique"}`)
		var r result
		if err == nil {
			require.NoError(t, json.Unmarshal([]byte(text), &r))
			require.NotContains(t, tabletest.Rows(r.Table, "rule"), "")
		}
	})
}

func TestVerdict(t *testing.T) {
	x := tool(t, map[string]string{"alerts.json": failures(3) + windowsAlert + "\n"})
	const severest = `The most severe is: Dropped é "file" ` +
		`(level 12, rule 92213, time 2026-03-14T13:00:00Z, agent WIN1, source 198.51.100.9, technique T1105).`
	all := x.Ask().Verdict
	assert.Contains(t, all, "4 alerts")
	assert.Contains(t, all, "5760 (sshd: authentication failed.): 3 alerts")
	assert.Contains(t, all, severest)
	assert.Equal(t, "1 alert. "+severest, x.Ask("min_level=6").Verdict)

	assert.Contains(t, all, "3 alerts; then 92213 (")
	assert.Contains(t, x.Ask("min_level=1").Verdict, "By level: level 12 has 1 alert; level 5 has 3 alerts.")

	none := x.Ask("agent=db")
	assert.Zero(t, none.Matched)
	assert.Equal(t, "No alert that was read passes these filters. With no filter: "+all, none.Verdict)
	assert.Equal(t, "No alert that was read passes these filters. Without contains: 1 alert. "+severest,
		x.Ask("min_level=6", "contains=worst ever").Verdict)
}

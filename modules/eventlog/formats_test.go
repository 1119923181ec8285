package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/tabletest"
	"cordon/modules/sdk"
	"cordon/scripts/specimen"
)

func logTool(t testing.TB, files map[string]string) tabletest.Tool[result] {
	return tabletest.New[result](t, "query_event_log", files)
}

// allRows follows next_offset to the end.
func allRows(x tabletest.Tool[result], columns []string, pairs ...string) (rows []string) {
	for offset := 0; ; {
		r := x.Ask(append(pairs, "offset="+strconv.Itoa(offset))...)
		rows, offset = append(rows, tabletest.Rows(r.Table, columns...)...), r.NextOffset
		if offset == 0 {
			return rows
		}
	}
}

func TestEveryFormatAnswersAlike(t *testing.T) {
	accesses := specimen.Accesses(1, 300)
	for _, format := range specimen.LogFormats {
		var want []string
		for _, a := range accesses {
			user, outcome := a.User, map[bool]string{true: "failure", false: "success"}[a.Failed]
			switch format.Name {
			case "suricata":
				user, outcome = "", ""
			case "zeek":
				user = ""
			}
			want = append(want, strings.Join([]string{sdk.Stamp(a.Time), a.Source, user, outcome}, "|"))
		}
		log := string(format.Write(accesses))
		for variant, text := range map[string]string{
			"as written": log, "with CRLF": strings.ReplaceAll(strings.ReplaceAll(log, "\r", ""), "\n", "\r\n"),
			"with no last line end": strings.TrimSpace(log), "with blank lines": "\n" + log + "\n\n",
		} {
			t.Run(format.File+" "+variant, func(t *testing.T) {
				x := logTool(t, map[string]string{format.File: text})
				overview := x.Ask()
				assert.Equal(t, map[string]int{format.Name: len(accesses)}, overview.Formats)
				assert.NotContains(t, overview.Gaps(), "parsed")
				assert.NotEmpty(t, overview.Fields[format.Name])
				fields := map[string]string{"suricata": "source", "zeek": "source,outcome"}[format.Name]
				if fields == "" {
					fields = "source,user,outcome"
				}
				assert.Equal(t, want,
					allRows(x, []string{"time", "source", "user", "outcome"}, "sort=oldest", "fields="+fields))
			})
		}
	}
}

func TestEachRefShowsItsRecord(t *testing.T) {
	accesses := specimen.Accesses(2, 20)
	for _, format := range specimen.LogFormats {
		x := logTool(t, map[string]string{"logs/" + format.File: string(format.Write(accesses))})
		refs := allRows(x, []string{"ref"}, "sort=oldest")
		require.Len(t, refs, len(accesses), format.File)
		for i, ref := range refs {
			shown := shower(x).Ask("ref=" + ref)
			assert.Equal(t, []string{ref, sdk.Stamp(accesses[i].Time), accesses[i].Source},
				[]string{shown.Ref, shown.Time, shown.Source})
		}
	}
}

func mixedFolder(seed uint64, records int) map[string]string {
	files := map[string]string{}
	for _, format := range specimen.LogFormats {
		files[format.File] = string(format.Write(specimen.Accesses(seed, records)))
	}
	return files
}

func TestEveryFormatGivesTheSameInParts(t *testing.T) {
	x := logTool(t, mixedFolder(3, 400))
	for _, query := range []string{
		``, `"preset":"logons"`, `"group_by":"source,format","distinct":"user","sort":"rare"`,
		`"where":"user=müller","offset":40`, `"path":"u_ex260314.log","sort":"newest"`, `"path":"viewer.xml","limit":3`,
	} {
		withPieces(t, 1<<30)
		want, err := x.Call("query_event_log", "{"+query+"}")
		require.NoError(t, err)
		for _, size := range []int64{700, 5000} {
			withPieces(t, size)
			x.Parts = 0
			got, err := x.Call("query_event_log", "{"+query+"}")
			require.NoError(t, err)
			require.Greater(t, x.Parts, 1)
			require.Equal(t, want, got, query)
		}
	}
}

func TestEveryFormatResumes(t *testing.T) {
	withPieces(t, 1<<30)
	for _, format := range specimen.LogFormats {
		records := 1 + (5<<19)/len(format.Record(specimen.Accesses(4, 1)[0]))
		accesses := specimen.Accesses(4, records)
		x := logTool(t, map[string]string{format.File: string(format.Write(accesses))})
		want := tabletest.Rows(x.Ask("limit=1").Table, "time", "ref")
		x.Time = 0
		var r result
		total, calls := 0, 0
		for ; calls == 0 || r.Resume != ""; calls++ {
			r = x.Ask("limit=1", "resume="+r.Resume)
			total += r.Records
			require.NotContains(t, r.Gaps(), "parsed", format.File)
		}
		assert.Greater(t, calls, 1, format.File)
		assert.Equal(t, records, total, format.File)
		assert.Equal(t, want, tabletest.Rows(r.Table, "time", "ref"), format.File)
	}
}

func TestALogThatIsCutShortKeepsItsRecordsAndSaysSo(t *testing.T) {
	for _, format := range specimen.LogFormats {
		accesses := specimen.Accesses(5, 10)
		log := string(format.Write(accesses))
		last := format.Record(accesses[9])
		cut := log[:strings.LastIndex(log, last)+12]
		r := logTool(t, map[string]string{format.File: cut}).Ask()
		assert.Equal(t, 9, r.Records, format.File)
		assert.Contains(t, r.Gaps(), "1 line could not be parsed", format.File)
	}
}

func TestAMixedFolderHasOneSmallOverview(t *testing.T) {
	x := logTool(t, mixedFolder(6, 50))
	text, err := x.Call("query_event_log", "{}")
	require.NoError(t, err)
	assert.Less(t, len(text), 3500)
	r := x.Ask()
	assert.Equal(t, 50*len(specimen.LogFormats), r.Records)
	assert.Equal(t, []string{"count", "format", "origin", "event"}, r.Columns)
	assert.Equal(t, 150, r.Formats["syslog"])
	assert.Equal(t, "web01", r.Hosts[0][0])
}

func TestTimesSayWhatWasAssumed(t *testing.T) {
	line := func(stamp string) string { return stamp + " web01 cron[1]: ran\n" }
	x := logTool(t, map[string]string{
		"syslog-20260102": line("Dec 31 23:00:00") + line("Jan  1 01:00:00"),
		"unclear.csv":     "time,user,what\n03/04/2026 10:00,a,b\n",
		"clear.csv":       "time,user,what\n03/04/2026 10:00,a,b\n13/04/2026 10:00,a,b\n",
		"zoned.log":       line("2026-07-01T12:00:00+02:00"),
	})
	times := func(pairs ...string) ([]string, string) {
		r := x.Ask(append(pairs, "sort=oldest")...)
		return tabletest.Rows(r.Table, "time"), r.Gaps()
	}
	got, gaps := times("path=syslog-20260102")
	assert.Equal(t, []string{"2025-12-31T23:00:00Z", "2026-01-01T01:00:00Z"}, got)
	assert.Regexp(t, "UTC was assumed.*2025 was assumed.*2026 was assumed", gaps)
	for zone, want := range map[string]string{"Europe/Berlin": "22:00", "-5": "04:00", "UTC+05:30": "17:30"} {
		got, gaps = times("path=syslog-20260102", "timezone="+zone)
		assert.Contains(t, got[0], want)
		assert.NotContains(t, gaps, "UTC was assumed")
	}
	x.Refuses("Europe/Berlin", "timezone=Mars")

	got, gaps = times("path=zoned.log", "timezone=Asia/Tokyo")
	assert.Equal(t, []string{"2026-07-01T10:00:00Z", ""}, append(got, gaps))
	got, gaps = times("path=unclear.csv")
	assert.Equal(t, []string{"2026-03-04T10:00:00Z"}, got)
	assert.Contains(t, gaps, "the month was assumed")
	got, gaps = times("path=clear.csv")
	assert.Equal(t, []string{"2026-04-03T10:00:00Z", "2026-04-13T10:00:00Z"}, got)
	assert.NotContains(t, gaps, "month")
}

func TestRepeatedMessagesCountAsOftenAsTheySay(t *testing.T) {
	const failed = "Failed password for root from 203.0.113.9 port 22 ssh2"
	x := logTool(t, map[string]string{"auth.log": "Mar 14 02:00:00 web01 sshd[7]: " + failed + "\n" +
		"Mar 14 02:00:09 web01 sshd[7]: message repeated 5 times: [ " + failed + "]\n" +
		"Mar 14 02:00:20 web01 sshd[8]: " + failed + "\n" +
		"Mar 14 02:00:30 web01 last message repeated 3 times\n" +
		"Mar 14 02:00:40 web01 last message repeated 2 times\n"})
	for _, size := range []int64{1 << 30, 60} {
		withPieces(t, size)
		assert.Equal(t, []string{"12|203.0.113.9"}, tabletest.Rows(x.Ask("group_by=source").Table, "count", "source"))
		assert.Equal(t, []string{"1|" + failed, "5|" + failed, "1|" + failed, "3|" + failed, "2|" + failed},
			tabletest.Rows(x.Ask("sort=oldest").Table, "repeats", "message"))
		assert.Equal(t, []string{"12"}, tabletest.Rows(x.Ask("preset=logons").Table, "failures"))
	}
}

func TestURLsAreMatchedDecoded(t *testing.T) {
	var web, iis string
	for _, query := range []string{"<script>", "%3Cscript%3E", "%3cSCRIPT", "%253Cscript", `\x3Cscript`, "script"} {
		web += `203.0.113.9 - - [14/Mar/2026:02:00:00 +0000] "GET /?q=` + query + ` HTTP/1.1" 200 1` + "\n"
		iis += "2026-03-14 02:00:00 / q=" + strings.ReplaceAll(query, `\x`, "%") + "\n"
	}
	x := logTool(t, map[string]string{"web": web, "iis": "#Fields: date time cs-uri-stem cs-uri-query\n" + iis})
	assert.Equal(t, 10, x.Ask("contains=<script").Matched)
	assert.Equal(t, 10, x.Ask("where=url~<script").Matched)
	assert.Equal(t, 5, x.Ask("where=cs-uri-query~<script").Matched)
	assert.Equal(t, 2, x.Ask("contains=%253C").Matched)
}

func TestColumnsMayChangeWithinALog(t *testing.T) {
	log := "#Fields: date time c-ip sc-status\n" + strings.Repeat("2026-03-14 02:00:00 203.0.113.1 200\n", 100) +
		"#Fields: date time sc-status c-ip\n" + strings.Repeat("2026-03-14 03:00:00 404 203.0.113.2\n", 400)
	x := logTool(t, map[string]string{"u.log": log})
	withPieces(t, 500)
	assert.Equal(t, []string{"400|203.0.113.2|404", "100|203.0.113.1|200"},
		tabletest.Rows(x.Ask("group_by=source,status").Table, "count", "source", "status"))
	assert.Equal(t, []string{"203.0.113.2"}, tabletest.Rows(x.Ask("limit=1").Table, "source"))
}

func TestJSONInACellAnswersToBothItsNames(t *testing.T) {
	at := slices.IndexFunc(specimen.LogFormats, func(f specimen.LogFormat) bool { return f.File == "audit.csv" })
	x := logTool(t, map[string]string{"a": string(specimen.LogFormats[at].Write(specimen.Accesses(1, 9)))})
	assert.Equal(t, 9, x.Ask("where=Workload=AzureActiveDirectory,AuditData.RecordType=15").Matched)
}

func TestAQuoteThatIsNeverClosedCostsOneRow(t *testing.T) {
	row := func(n int, note string) string { return fmt.Sprintf("2026-03-14T02:00:0%dZ,u%d,%s\n", n, n, note) }
	log := "time,user,note\n" + row(1, `"two`+"\n"+`lines"`) + row(2, `"open`) + row(3, "plain")
	r := logTool(t, map[string]string{"a.csv": log}).Ask("sort=oldest", "fields=user")
	assert.Equal(t, []string{"u1|a.csv#2", "u3|a.csv#5"}, tabletest.Rows(r.Table, "user", "ref"))
	assert.Contains(t, r.Gaps(), "the first at a.csv#4")
}

func TestAuditdDecodesItsHex(t *testing.T) {
	x := logTool(t, map[string]string{"audit.log": `type=SYSCALL msg=audit(1773453600.120:7): a0=55 ppid=1 pid=9 ` +
		`auid=1000 key=(null)` + "\x1d" + `AUID="deploy"` + "\n" +
		`type=EXECVE msg=audit(1773453600.120:7): argc=3 a0="sh" a1="-c" a2=6964203E2F746D702F78` + "\n" +
		`type=PROCTITLE msg=audit(1773453600.120:7): proctitle=7368002D63` + "\n"})
	assert.Equal(t, []string{"SYSCALL|deploy||55", "EXECVE||sh -c id >/tmp/x|sh", "PROCTITLE||sh -c|"},
		tabletest.Rows(x.Ask("sort=oldest", "fields=type,user,command,a0").Table, "type", "user", "command", "a0"))
	assert.Equal(t, 1, x.Ask("contains=/tmp/x").Matched)
}

func TestAnyOtherTextIsOneRecordALine(t *testing.T) {
	x := logTool(t, map[string]string{
		"app.log": "2026-03-14 02:00:00,120 INFO main: started, at last\n  at a.b(C.java)\n" +
			"[2026-03-14T02:00:01Z] action=deny dst=10.0.0.1\n",
		"notes": "Hello, world\nThis is a note, and no table, I hope.\nGoodbye.\nReally.\n",
	})
	assert.Equal(t, map[string]int{"text": 7}, x.Ask().Formats)
	assert.Equal(t, []string{"2026-03-14T02:00:01Z|app.log#3"},
		tabletest.Rows(x.Ask("where=action=deny").Table, "time", "ref"))
	assert.Contains(t, x.Ask("since=2026-03-14").Gaps(), "left out 5 records with no readable time")
}

func TestGroupsSortLimitAndCountDistinctValues(t *testing.T) {
	var log string
	for _, line := range []string{"16 a 1", "14 b 1", "14 c 1", "15 a 2", "16 a 2", "16 a 2", "16 a 3"} {
		words := strings.Fields(line)
		log += fmt.Sprintf(`{"time":"2026-03-%sT00:00:00Z","user":%q,"ip":"10.0.0.%s"}`+
			"\n", words[0], words[1], words[2])
	}
	x := logTool(t, map[string]string{"a": log})
	for arguments, want := range map[string]string{
		"group_by=day":                     "2026-03-14 2026-03-15 2026-03-16",
		"group_by=day sort=count":          "2026-03-16 2026-03-14 2026-03-15",
		"group_by=day sort=newest limit=1": "2026-03-16", "group_by=source sort=rare": "10.0.0.3 10.0.0.1 10.0.0.2",
		"distinct=user": "a b c", "fields=user sort=rare": "b c a", "group_by=file": "a",
	} {
		r := x.Ask(strings.Fields(arguments)...)
		assert.Equal(t, want, strings.Join(tabletest.Rows(r.Table, r.Columns[1]), " "), arguments)
	}
	assert.Equal(t, []string{"10.0.0.1|3|3", "10.0.0.2|3|1", "10.0.0.3|1|1"},
		tabletest.Rows(x.Ask("group_by=source", "distinct=user").Table, "source", "count", "distinct user"))
	x.Refuses("has a field", "group_by=source", "distinct=nope")
}

func FuzzLog(f *testing.F) {
	for _, format := range specimen.LogFormats {
		f.Add(string(format.Write(specimen.Accesses(1, 2))))
	}
	f.Add("[Sat Mar 14 02:10:00.1 2026] [core:error] [client 10.0.0.1:5] no\n2026/03/14 02:10:00 [error] 1#1: no\n")
	f.Add(`{"Event":{"System":{"EventID":1,"Provider":{"#attributes":{"Name":"P"}}},"EventData":{"Data":["a"]}}}`)
	f.Add("Mar 14 02:00:00 h sudo: a : TTY=x ; COMMAND=y\nMar 14 02:00:30 h last message repeated 3 times\n")
	f.Fuzz(func(t *testing.T, log string) {
		x := logTool(t, map[string]string{"a": log})
		if _, err := x.Call("query_event_log", "{}"); err != nil {
			require.ErrorContains(t, err, "cannot be read as a log")
			return
		}
		x.Ask("preset=logons")
		// Whatever is listed can be read again.
		for _, ref := range tabletest.Rows(x.Ask("limit=3").Table, "ref") {
			assert.Equal(t, ref, shower(x).Ask("ref="+ref).Ref)
		}
	})
}

func TestTablesAndJSONAsPeopleSaveThem(t *testing.T) {
	const rows = "2026-03-14T02:00:00Z,root,10.0.0.1\n2026-03-14T02:00:01Z,root,10.0.0.1\n"
	const object = `{"time":"2026-03-14T02:00:00Z","user":"root","ip":"10.0.0.1"}`
	for _, log := range []string{
		"sep=,\ntime,user,src_ip\n" + rows, "VPN report,,\n,,\nTime,User,Src IP\n---,---,---\n" + rows + " \n,,\n",
		"Exported,2026-03-15\nBy,admin\n\ntime,user,src_ip\n" + rows, "time, user, src_ip\n" +
			strings.ReplaceAll(rows, ",", ", "),
		"time;user;src_ip\n" + strings.ReplaceAll(rows, ",", ";") + "time;user;src_ip\n",
		"// saved\n{\"Records\":[" + object + "," + object + "]}", "```json\n[" + object + "," + object + "]\n```",
		`{"exported":"2026-03-15T00:00:00Z","logins":[` + object + "," + object + "]}",
		`{"Records":[` + object + "]}\n" + `{"Records":[` + object + "]}\n",
	} {
		r := logTool(t, map[string]string{"a": log}).Ask("group_by=user,source,day")
		assert.Equal(t, []string{"2|root|10.0.0.1|2026-03-14"},
			tabletest.Rows(r.Table, "count", "user", "source", "day"), log)
	}
	for log, gap := range map[string]string{
		"": "no records", "time,user,src_ip\n" + rows + "Total,2,\n": "no readable time",
		`{"user":["` + strings.Repeat(`a","`, 300) + `last"]}`: "only its first 256",
	} {
		assert.Contains(t, logTool(t, map[string]string{"a": log}).Ask("group_by=user").Gaps(), gap)
	}
}

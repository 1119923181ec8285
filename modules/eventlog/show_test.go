package main

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/logs"
	"cordon/modules/internal/tabletest"
	"cordon/modules/sdk"
	"cordon/scripts/specimen"
)

type shown struct {
	heading
	StartedBy string `json:"first_started_by"`
	tabletest.Table
}

func shower(x tabletest.Tool[result]) tabletest.Tool[shown] {
	return tabletest.Beside[shown](x, "show_event")
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text)) // a buffer takes all
	_ = w.Close()
	return base64.StdEncoding.EncodeToString(packed.Bytes())
}

func TestEncodedCommandsAreDecodedLayerByLayer(t *testing.T) {
	script := `$s = "` + gzipped("Write-Host 'the inner one'") + `"`
	encoded := base64.StdEncoding.EncodeToString(specimen.Text("", script).Value)
	x := shower(tool(t, made(1, logs.Sysmon, 1, "CommandLine=powershell -enc "+encoded, "ProcessGuid={0-1}",
		`Image=C:\Windows\System32\WindowsPowerShell\v1.0\powershell.exe`,
		"Hashes=MD5=0123456789ABCDEF0123456789ABCDEF")))
	r := x.Ask("ref=a.evtx#1")
	var decoded []string
	for _, row := range tabletest.Rows(r.Table, "field", "value") {
		if strings.Contains(row, "decoded from") {
			decoded = append(decoded, row)
		}
	}
	assert.Equal(t, []string{"CommandLine, decoded from base64, UTF-16|" + script,
		"CommandLine, decoded from base64, UTF-16, then base64, gzip|Write-Host 'the inner one'"}, decoded)
	assert.Equal(t, "show_event ref=a.evtx#1 view=process_tree", r.Next)
}

func TestACompressedBombIsCutAndSaysSo(t *testing.T) {
	x := shower(logTool(t, map[string]string{"a.log": "run " + gzipped(strings.Repeat("a b ", 3<<20))}))
	assert.Contains(t, x.Ask("ref=a.log#1").Gaps(), "only the first 4 MiB")
}

func TestALongValueIsPagedWhole(t *testing.T) {
	var script string
	for i := range 3000 {
		script += fmt.Sprint(`"é€" `, i, " ")
	}
	x := shower(tool(t, made(1, logs.PowerShell, 4104, "ScriptBlockText="+script)))
	var joined string
	for offset, pages := 0, 0; offset > 0 || pages == 0; pages++ {
		r := x.Ask("ref=a.evtx#1", "offset="+strconv.Itoa(offset))
		for _, row := range r.Rows {
			if strings.HasPrefix(row[0].(string), "ScriptBlockText") {
				joined += row[1].(string)
			}
		}
		offset = r.NextOffset
	}
	assert.Equal(t, script, joined)
}

func TestRefsAsTheyAreSentBack(t *testing.T) {
	x := shower(logTool(t, map[string]string{
		"one.json": `[{"a":1},{"a":2}]`,
		"a#b.log":  authLog("cron[1]: one", "cron[1]: two") + "junk\n",
		"b.json":   "[\n{\"time\":\"2026-03-14T12:00:00Z\"},\n{\n\"time\":\"2026-03-14T12:01:00Z\"\n}\n]",
	}))
	for _, ref := range []string{"a#b.log#2", "a#b.log:2", `"a#b.log:2:"`, "b.json#2", "b.json:4"} {
		assert.Equal(t, "2026-03-14T12:01:00Z", x.Ask("ref="+ref).Time, ref)
	}
	for ref, words := range map[string]string{
		"one.json:1": "holds several records", "b.json": "not a ref", "b.json#3": "has no record 3",
		"a#b.log#3": "read_text_file", "c#1": "does not exist",
	} {
		x.Refuses(words, "ref="+ref)
	}
}

func TestAroundLooksAcrossTheFolder(t *testing.T) {
	var lines []string
	for i := range 40 {
		lines = append(lines, fmt.Sprint("cron[1]: line ", i))
	}
	x := tool(t)
	x.Files = map[string]string{
		"pc/auth.log":    authLog(lines...),
		"pc/a.evtx":      string(specimen.EVTX([]specimen.Event{made(3, logs.Auditing, 4720)})),
		"other/auth.log": authLog(lines...),
	}
	for _, size := range []int64{1 << 30, 200} {
		withPieces(t, size)
		r := shower(x).Ask("ref=pc/a.evtx#1", "view=around")
		assert.Equal(t, []string{"-1m0s|pc/auth.log#3", "this one|pc/a.evtx#1", "+0s|pc/auth.log#4"},
			tabletest.Rows(r.Table, "when", "ref")[2:5])
		seen := map[string]bool{}
		for offset := 0; offset > 0 || len(seen) == 0; offset = r.NextOffset {
			r = shower(x).Ask("ref=pc/auth.log#20", "view=around", "offset="+strconv.Itoa(offset))
			for _, ref := range tabletest.Rows(r.Table, "ref") {
				require.False(t, seen[ref], ref)
				seen[ref] = true
			}
		}
		assert.Len(t, seen, 41)
	}
}

func TestProcessTrees(t *testing.T) {
	bySysmon := func(at int, id, parent, image string) specimen.Event {
		return made(at, logs.Sysmon, 1, "ProcessGuid={0-"+id+"}", "ParentProcessGuid={0-"+parent+"}", "Image="+image,
			"ParentImage=explorer")
	}
	x := shower(tool(t, bySysmon(1, "a", "0", "mail"), bySysmon(2, "b", "a", "word"), bySysmon(3, "c", "b", "cmd"),
		bySysmon(4, "d", "c", "curl"), bySysmon(6, "e", "c", "net"), bySysmon(5, "f", "d", "sh"),
		bySysmon(7, "g", "a", "aunt"),
		made(8, logs.Sysmon, 3, "ProcessGuid={0-c}"), made(9, logs.Auditing, 4720)))
	for _, ref := range []string{"a.evtx#3", "a.evtx#8"} {
		r := x.Ask("ref="+ref, "view=process_tree")
		assert.Equal(t, []string{"ancestor 2|mail", "parent|word", "this one|cmd",
			"child|curl", "descendant 2|sh", "child|net"},
			tabletest.Rows(r.Table, "relation", "Image"))
		assert.Equal(t, "explorer", r.StartedBy)
	}
	x.Refuses("names no process", "ref=a.evtx#9", "view=process_tree")

	byAudit := func(at int, id, parent, image string) specimen.Event {
		return made(at, logs.Auditing, 4688, "NewProcessId="+id, "ProcessId="+parent, "NewProcessName="+image)
	}
	elsewhere := byAudit(3, "0x9", "0x2", "on another machine")
	elsewhere.Computer = "PC2"
	x = shower(tool(t, byAudit(1, "0x1", "0x0", "had the number before"), byAudit(2, "0x1", "0x7", "word"),
		byAudit(3, "0x2", "0x1", "cmd"), byAudit(4, "0x3", "0x2", "curl"), byAudit(5, "0x2", "0x8", "has it next"),
		byAudit(6, "0x4", "0x2", "its child"), elsewhere))
	assert.Equal(t, []string{"word", "cmd", "curl"},
		tabletest.Rows(x.Ask("ref=a.evtx#3", "view=process_tree").Table, "Image"))
}

func TestSessions(t *testing.T) {
	x := tool(t, made(1, logs.Auditing, 4624, "SubjectLogonId=0x3e7", "TargetLogonId=0xa1", "TargetLinkedLogonId=0xa2"),
		made(2, logs.Auditing, 4720, "SubjectLogonId=0xa2"), made(3, logs.Sysmon, 1, "LogonId=0xa1"),
		made(4, logs.Auditing, 4720, "SubjectLogonId=0x3e7"),
		made(5, logs.Auditing, 4634, "TargetLogonId=0xa1"), made(6, "P", 1))
	const sudo = "sudo: deploy : TTY=pts/0 ; COMMAND=/bin/sh"
	x.Files["auth.log"] = authLog(sudo, sshd("Accepted", "deploy", "203.0.113.9"), "cron[3]: ran", sudo,
		"sshd[7]: pam_unix(sshd:session): session closed for user deploy", "cron[3]: ran", sudo)
	refs := func(ref string) string {
		return strings.Join(tabletest.Rows(shower(x).Ask("ref="+ref, "view=session").Table, "ref"), " ")
	}
	for _, size := range []int64{1 << 30, 100} {
		withPieces(t, size)
		assert.Equal(t, "a.evtx#1 a.evtx#2 a.evtx#3 a.evtx#5", refs("a.evtx#1"))
		assert.Equal(t, "auth.log#2 auth.log#4 auth.log#5", refs("auth.log#2"))
	}
	shower(x).Refuses("names no session", "ref=a.evtx#6", "view=session")
}

func FuzzDecode(f *testing.F) {
	f.Add("-enc " + base64.StdEncoding.EncodeToString(specimen.Wide("echo "+gzipped("hello, world"))))
	f.Fuzz(func(t *testing.T, value string) {
		total := 0
		for _, found := range newDecoder(new(sdk.Gaps)).hiddenIn(value) {
			require.NotEmpty(t, found.text)
			total += len(found.text)
		}
		require.LessOrEqual(t, total, maxDecoded+len(value))
	})
}

func TestARefFindsItsEventWhateverTheChunksSay(t *testing.T) {
	x := shower(tool(t, someLogons...))
	const firstChunk = 4096
	log := []byte(x.Files["a.evtx"])
	clear(log[firstChunk+24 : firstChunk+40])
	x.Files["exported.evtx"] = string(log)
	x.Files["forwarded.evtx"] = string(log) + string(log[firstChunk:])
	for _, name := range []string{"a", "exported"} {
		assert.Equal(t, "svc, backup", x.Ask("ref="+name+".evtx#2").User)
	}
	assert.Contains(t, x.Ask("ref=forwarded.evtx#2").Gaps(), "has 2 events with this id")
	x.Refuses("has no record 9", "ref=a.evtx#9")
}

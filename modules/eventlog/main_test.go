package main

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/logs"
	"cordon/modules/internal/tabletest"
	"cordon/modules/sdk"
	"cordon/modules/sdk/sdktest"
	"cordon/scripts/specimen"
)

const memberSID = "S-1-5-21-1-2-3-1005"

func minute(n int) time.Time { return time.Date(2026, 3, 14, 12, n, 0, 0, time.UTC) }

// made takes its fields as Name=value.
func made(at int, provider string, id uint16, fields ...string) specimen.Event {
	e := specimen.Event{Time: minute(at), Provider: provider, ID: id, Channel: "Security", Computer: "PC"}
	if provider == logs.Sysmon || provider == logs.PowerShell {
		e.Channel = provider + "/Operational"
	}
	for _, field := range fields {
		name, value, _ := strings.Cut(field, "=")
		e.Fields = append(e.Fields, specimen.Text(name, value))
	}
	return e
}

type result struct {
	totals
	tabletest.Table
	Fields map[string]map[string]string `json:"fields"`
}

func tool(t *testing.T, events ...specimen.Event) tabletest.Tool[result] {
	return tabletest.New[result](t, "query_event_log", map[string]string{"a.evtx": string(specimen.EVTX(events))})
}

// Out of order, as real logs are.
var someLogons = []specimen.Event{
	specimen.Logon{Time: minute(2), User: "SYSTEM", SID: "S-1-5-18", Type: 5}.Event(),
	specimen.Logon{Time: minute(4), User: "svc, backup", SID: memberSID, Type: 10, Address: "10.0.0.9"}.Event(),
	specimen.Logon{Time: minute(1), User: "admin", Type: 10, Address: "203.0.113.7"}.Event(),
	specimen.Logon{Time: minute(3), User: "admin", Type: 3, Address: "203.0.113.7", Failure: 0xc000006a}.Event(),
}

func TestOverview(t *testing.T) {
	r := tool(t, someLogons...).Ask()
	assert.Equal(t, []string{"3|" + logs.Auditing + "|4624 (logon)", "1|" + logs.Auditing + "|4625 (failed logon)"},
		tabletest.Rows(r.Table, r.Columns...))
	assert.Equal(t, []string{"2026-03-14T12:01:00Z", "2026-03-14T12:04:00Z"}, []string{r.From, r.To})
	assert.Equal(t, map[string]*presetCount{"successful_logons": {3, 1}, "failed_logons": {1, 0}}, r.Presets)
}

func TestFilters(t *testing.T) {
	x := tool(t, someLogons...)
	for filter, want := range map[string]string{
		"event_id=4624, 4625": "2 4 1 3", "event_id=4625": "4", "contains=BACKUP": "2", "since=2026-03-14T12:03": "2 4", "until=2026-03-14T12:01": "3",
		"where=LogonType=10,TargetUserName!=SYSTEM": "2 3", "where=logontype = 3|5": "4 1", "where=LogonType>3 AND LogonType<=5": "1",
		"where=TargetUserName=svc, backup,LogonType=10": "2", `where=TargetUserName="svc, backup" and id==4624`: "2",
		"where=IpAddress=203.*.7": "4 3", "where=IpAddress~0.0.9": "2", "where=IpAddress!~.": "1", "where=IpAddress=203.0.113": "",
		"where=SubStatus=0xC000006A": "4", "where=LogonProcessName=NtLmSsp,id=4625": "4", "where=SubStatus!=0x0": "4", "where=ProcessId=676,LogonType=5 (service)": "1",
	} {
		assert.Equal(t, want, strings.Join(tabletest.Rows(x.Ask(filter).Table, "record"), " "), filter)
	}
	for argument, words := range map[string]string{
		"where=Logon=10": "LogonType", "fields=Nope": "has a field", "group_by=Nope": `"Nope"`, "where=LogonType": "write Field=value",
		"where=LogonType>x": "needs a number", "where=LogonType=3,10": "3|",
		"where=LogonType=3 OR LogonType=10": "no OR",
		"event_id=logon":                    "not a number", "since=last tuesday": "not a time",
		"path=b": "does not exist",
	} {
		x.Refuses(words, argument)
	}
	x.Refuses("not both", "path=a.evtx", "channel=Security")
	x.Files["a.evtx"] = string(specimen.Noise(9000))
	x.Refuses("neither text nor an .evtx event log", "path=a.evtx")
	x.Refuses("cannot be read as a log: a.evtx")
}

func TestFiltersTakeWhatRowsShow(t *testing.T) {
	x := tool(t, someLogons...)
	for filter, want := range map[string]string{
		"where=LogonType=remote desktop": "2 3", "where=LogonType!=Remote Desktop|service": "4", "where=LogonType=remote": "",
		"where=Reason~wrong password": "4", "where=Reason=wrong password": "4", "where=id=failed logon": "4", "where=TargetUserSid=SYSTEM": "1",
		"where=IpAddress=203.0.113.0/24": "4 3", "where=IpAddress!=203.0.113.0/24": "2 1", "contains=10.0.0.0/8": "2",
		"contains=wrong password": "4", "contains=10 (remote desktop)": "2 3", "contains=backup|wrong password": "2 4", "contains=backup | admin": "",
	} {
		assert.Equal(t, want, strings.Join(tabletest.Rows(x.Ask(filter).Table, "record"), " "), filter)
	}
	x.Refuses("a|b", "where=TargetUserName=admin,scanner")
	x.Refuses("a|b", "where=TargetUserName!=admin, scanner")
	x.Refuses("conflict", "preset=failed_logons", "event_id=4624")
	assert.Contains(t, x.Ask("contains=ad.*n").Note, "not a regular expression")
	assert.Contains(t, x.Ask("where=LogonType=remote").Note, "group_by=LogonType")

	x = tool(t, made(1, logs.Auditing, 4771, "Level=2", "IpAddress=::ffff:10.0.0.9", "Status=0x18"))
	assert.Equal(t, 1, x.Ask("where=Level=Error,IpAddress=10.0.0.0/8,IpAddress=10.0.0.9,Reason=wrong password").Matched)
}

func TestContainsLooksInNumbersTimesAndKnownSIDs(t *testing.T) {
	x := tool(t, someLogons...)
	for text, want := range map[string]int{"0XC000006A": 1, "absent|T12:04": 1, "4625": 1, "failed logon": 1} {
		assert.Equal(t, want, x.Ask("contains="+text).Matched, text)
	}
	x = tool(t, specimen.Audit(minute(1), 1, specimen.SID("Member", "S-1-5-32-544")))
	assert.Equal(t, 1, x.Ask("contains="+wellKnownSIDs["S-1-5-32-544"]).Matched)
}

func TestFiltersKnowANameThatTheLogGivesLater(t *testing.T) {
	x := tool(t, made(1, logs.Auditing, 4732, "MemberSid="+memberSID),
		made(2, logs.Auditing, 4720, "TargetSid="+memberSID, "TargetUserName=support$"))
	for filter, want := range map[string]int{"contains=support$": 1, "where=MemberSid=support$": 1, "where=MemberSid!~support": 0} {
		r := x.Ask("event_id=4732", filter)
		assert.Equal(t, []int{2, want}, []int{r.Records, r.Matched}, filter)
		assert.NotContains(t, r.Gaps(), "may be wrong")
	}
}

func TestGroupsAndExplanations(t *testing.T) {
	x := tool(t, someLogons...)
	assert.Equal(t, []string{"2|10 (remote desktop)|2026-03-14T12:01:00Z|2026-03-14T12:04:00Z", "1|5 (service)|2026-03-14T12:02:00Z|2026-03-14T12:02:00Z"},
		tabletest.Rows(x.Ask("event_id=4624", "group_by=LogonType,day").Table, "count", "LogonType", "first", "last"))
	assert.Equal(t, "%%2080 (account disabled) %%9", accounts{}.explain("UserAccountControl", "\r\n\t\t%%2080\r\n\t\t%%9"))
	data := x.Ask("event_id=4625").Rows[0][5]
	assert.Subset(t, data, map[string]any{
		"SubStatus": "0xc000006a (wrong password)", "FailureReason": "%%2313 (unknown user or wrong password)", "SubjectUserSid": "S-1-5-18 (SYSTEM)",
	})
}

func TestPresets(t *testing.T) {
	cleared := made(9, logs.EventLog, 1102, "SubjectUserName=admin")
	cleared.UserData = "LogFileCleared"
	x := tool(t, append([]specimen.Event{
		made(5, logs.Auditing, 4732, "MemberSid="+memberSID, "TargetUserName=Administratoren",
			"TargetSid=S-1-5-32-544"),
		made(5, logs.Auditing, 4732, "MemberSid="+memberSID, "TargetUserName=Users", "TargetSid=S-1-5-32-545"),
		made(5, logs.Auditing, 4720, "TargetUserName=help$"), made(6, logs.Auditing, 4776, "Status=0x0"),
		made(6, logs.ServiceManager, 7045, "ServiceName=bad", `ImagePath=C:\Windows\TEMP\a.exe`),
		made(7, logs.Auditing, 4697, "ServiceName=good", `ServiceFileName=C:\Program Files\b.exe`),
		made(7, logs.Auditing, 4698, `TaskName=\T`,
			"TaskContent=<Exec><Command>cmd.exe</Command><Arguments>/c a &amp; b</Arguments></Exec>"),
		made(8, logs.PowerShell, 4104, "ScriptBlockText=(New-Object Net.WebClient).DownloadString($u)"),
		made(8, logs.Sysmon, 1, `Image=C:\Windows\cmd.exe`, `ParentImage=C:\Office\WINWORD.EXE`),
		made(9, logs.Auditing, 4688, `NewProcessName=C:\a.exe`),
		made(8, logs.Defender, 1116, "Threat Name=Test"), cleared,
		made(9, "Another", 1102), made(9, "Another", 1), made(9, "Another", 4624),
	}, someLogons...)...)
	for preset, want := range map[string][]string{
		"successful_logons": {"TargetUserName", "admin|Logon from a public address", "svc, backup|", "SYSTEM|"},
		"failed_logons":     {"Reason", "0xc000006a (wrong password)|"},
		"new_accounts":      {"TargetUserName", "help$|Hidden account: a user named like a computer"},
		"admin_group_changes": {"MemberSid", memberSID +
			" (svc, backup)|Member added to an administrators' group"},
		"new_services": {"ImagePath",
			`C:\Windows\TEMP\a.exe|Service runs from a temporary or public folder`, `C:\Program Files\b.exe|`},
		"scheduled_tasks":          {"TaskCommand", "cmd.exe /c a & b|Scheduled task runs a shell or a script"},
		"log_cleared":              {"SubjectUserName", "admin|Event log cleared"},
		"powershell_script_blocks": {"record", "8|PowerShell script downloads something"},
		"process_creation":         {"Image", `C:\Windows\cmd.exe|Office program started a shell`, `C:\a.exe|`},
		"defender_detections":      {"Threat Name", "Test|"},
	} {
		assert.Equal(t, want[1:], tabletest.Rows(x.Ask("preset="+preset).Table, want[0], "flag"), preset)
	}
	assert.NotContains(t, x.Ask("preset=log_cleared", "contains=nobody").Gaps(), "auditing may be off")
	assert.Contains(t, tool(t, someLogons...).Ask("preset=log_cleared").Gaps(), "auditing may be off")
}

func TestALongValueIsCutAroundTheMatch(t *testing.T) {
	pad := strings.Repeat(`"x" `, 3000)
	r := tool(t, made(1, logs.PowerShell, 4104, "ScriptBlockText="+pad+"needle"+pad)).Ask("contains=needle")
	text := tabletest.Rows(r.Table, "data")[0]
	assert.Contains(t, text, "needle")
	assert.Greater(t, len(text), 1500)
}

func TestPagesResumingAndDamage(t *testing.T) {
	const n = 600
	var events []specimen.Event
	for i := range n {
		events = append(events, specimen.Logon{Time: minute(i * 7 % n), User: strconv.Itoa(i * 7 % n), Failure: 1}.Event())
	}
	x := tool(t, events...)
	want := n
	for offset := 0; offset > 0 || want == n; {
		r := x.Ask("preset=failed_logons", "offset="+strconv.Itoa(offset))
		for _, user := range tabletest.Rows(r.Table, "TargetUserName") {
			want--
			require.Equal(t, strconv.Itoa(want), user)
		}
		offset = r.NextOffset
	}
	assert.Zero(t, want)

	x.Time = 0
	r := x.Ask()
	total := r.Records
	require.Less(t, total, n)
	for r.Resume != "" {
		r = x.Ask("resume=" + r.Resume)
		total += r.Records
	}
	assert.Equal(t, n, total)

	x.Files["a.evtx"] = x.Files["a.evtx"][:20_000]
	r = x.Ask()
	assert.Positive(t, r.Records)
	assert.Contains(t, r.Gaps(), "damaged")
}

func TestLiveChannel(t *testing.T) {
	x := tool(t)
	xml := func(id, at int, data string) string {
		return fmt.Sprintf("<Event><System><Provider Name='%s'/><EventID>%d</EventID><TimeCreated SystemTime='%s'/></System><EventData>%s</EventData></Event>\x00",
			logs.Auditing, id, minute(at).Format(time.RFC3339), data)
	}
	change := "<Data Name='MemberSid'>" + memberSID + "</Data><Data Name='TargetSid'>S-1-5-32-544</Data>"
	var requests []sdk.EventsRequest
	sdktest.Handle(x.Host, "system_events", func(r sdk.EventsRequest) (page sdk.EventsResponse, err error) {
		switch requests = append(requests, r); {
		case r.Channel != "Security":
			return page, sdk.Errorf(sdk.NotFound, "no such channel")
		case r.IDs[0] == 4720:
			page.Body = []byte(xml(4720, 1, "<Data Name='TargetSid'>"+memberSID+"</Data><Data Name='TargetUserName'>svc</Data>"))
		case r.Before == 0:
			page.Body, page.Next = []byte(xml(4733, 3, change)+"<broken\x00"), 7
		default:
			page.Body = []byte(xml(4732, 2, change))
		}
		return page, nil
	})
	r := x.Ask("channel=Security", "preset=admin_group_changes", "since=2026-03-14")
	assert.Equal(t, []string{"2026-03-14T12:02:00Z|" + memberSID + " (svc)", "2026-03-14T12:03:00Z|" + memberSID + " (svc)"}, tabletest.Rows(r.Table, "time", "MemberSid"))
	assert.Regexp(t, "damaged .*: 1 unreadable record$", r.Gaps())
	assert.Equal(t, sdk.EventsRequest{
		Channel: "Security", IDs: []uint16{4728, 4729, 4732, 4733, 4756, 4757},
		Providers: []string{logs.Auditing}, Since: minute(-720), Limit: logs.LivePage, Before: 7,
	}, requests[1])
	x.Refuses("no such channel", "channel=Other")

	x.Time = 0
	r = x.Ask("channel=Security", "event_id=4732,4733")
	assert.Regexp(t, `^7:\d+$`, r.Resume)
	assert.Equal(t, []string{"4732 (added to a local group)"},
		tabletest.Rows(x.Ask("channel=Security", "event_id=4732,4733", "resume="+r.Resume).Table, "id"))
	assert.WithinDuration(t, time.Now(), requests[len(requests)-1].Until, time.Minute,
		"a part ends when the first began")

	sdktest.Handle(x.Host, "system_events",
		func(sdk.EventsRequest) (cleared sdk.EventsResponse, _ error) { return cleared, nil })
	x.Refuses("Security has changed since the last part", "channel=Security", "event_id=4732,4733", "resume="+r.Resume)
}

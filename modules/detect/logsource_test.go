package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"cordon/modules/internal/tabletest"
)

const (
	apacheLine = `203.0.113.9 - - [14/Mar/2026:02:00:00 +0000] ` +
		`"GET /a/x.php?cmd=cat%20/etc HTTP/1.1" 200 5 "-" "sqlmap/1"` + "\n"
	proxyLine = `10.0.0.9 - - [14/Mar/2026:02:00:00 +0000] ` +
		`"GET http://evil.example:80/a.exe HTTP/1.1" 200 5 "-" "-"` + "\n"
	iisLog = "#Fields: date time cs-method cs-uri-stem cs-uri-query c-ip cs(User-Agent) cs(Referer) sc-status\n" +
		"2026-03-14 02:00:00 POST /a.aspx q=%27or 10.0.0.9 Bad+Agent - 200\n"
	sshLine  = "Mar 14 02:00:00 pc sshd[1]: error: buffer_get_ret: trying to get more\n"
	sudoLine = "Mar 14 02:00:00 pc sudo: bob : TTY=pts/0 ; PWD=/ ; USER=#-1 ; COMMAND=/bin/sh\n"
	journal  = `{"__REALTIME_TIMESTAMP":"1773453600000000","SYSLOG_IDENTIFIER":"CRON",` +
		`"MESSAGE":"REPLACE (root)"}` + "\n"
	execve  = `type=EXECVE msg=audit(1773453600.000:7): argc=3 a0="curl" a1="-o" a2=2F746D702F612062` + "\n"
	zeekDNS = "#separator \\x09\n#path\tdns\n#fields\tts\tuid\tquery\trejected\n1773453600.0\tC1\tevil.example\tF\n"
	trail   = `{"eventTime":"2026-03-14T02:00:00Z","eventSource":"s3","eventName":"Put",` +
		`"userIdentity":{"type":"Root"}}`
	office = `{"CreationTime":"2026-03-14T02:00:00","Operation":"New-InboxRule",` +
		`"Workload":"Exchange","ResultStatus":"True"}`
	signIn = `{"createdDateTime":"2026-03-14T02:00:00Z","userPrincipalName":"a","appDisplayName":"b",` +
		`"status":{"errorCode":50053},"riskState":"atRisk"}`
	entraAudit = `{"time":"2026-03-14T02:00:00Z",` +
		`"properties":{"activityDisplayName":"Add user","loggedByService":"PIM"}}`
	wazuh = `{"timestamp":"2026-03-14T02:00:00Z","rule":{"id":"1","level":3},"data":{"win":{` +
		`"system":{"eventID":"1","channel":"Microsoft-Windows-Sysmon/Operational"},` +
		`"eventdata":{"image":"C:\\\\a.exe","commandLine":"a &gt; \\\"b\\\""}}}}`
	okta = `{"published":"2026-03-14T02:00:00Z","eventType":"user.account.lock","actor":{"alternateId":"a"}}`
)

func TestLogSources(t *testing.T) {
	const windows, linux = "product: windows, ", "product: linux, "
	created := evtxOf(security(4688, `NewProcessName=C:\a.exe`, `ParentProcessName=C:\b.exe`, "CommandLine=a -x",
		"SubjectUserSid=S-1-5-18", "SubjectUserName=PC1$", "MandatoryLabel=S-1-16-16384", "NewProcessId=0x10"))
	valueSet := evtxOf(security(4657, `ObjectName=\REGISTRY\MACHINE\SYSTEM\ControlSet001\Lsa`, "ObjectValueName=V",
		"OperationType=%%1905", "NewValueType=%%1876", "NewValue=1"))
	script := evtxOf(event("Microsoft-Windows-PowerShell", "Microsoft-Windows-PowerShell/Operational", 4104, "S=a"))
	classic := evtxOf(event("PowerShell", "Windows PowerShell", 400, "=Available", "=\tHostName=Remote\r\n\tV=2"))
	defender := evtxOf(event("D", "Microsoft-Windows-Windows Defender/Operational", 1116, "Threat Name=Mimikatz"))
	service := func(channel string) string { return evtxOf(event("Service Control Manager", channel, 7045, "S=a")) }
	for _, c := range []struct {
		log, source, search string
		want                bool
	}{
		{evtxOf(sysmon(1, "Hashes=MD5=AB,IMPHASH=CD")), processes, "{md5: ab, Imphash: cd}", true},
		{evtxOf(sysmon(7, "Image=a")), processes, "{Image: a}", false},
		{evtxOf(sysmon(1, "Image=a")), linux + "category: process_creation", "{Image: a}", false},
		{evtxOf(event("Other", "Application", 1, "Image=a")), processes, "{Image: a}", false},
		{
			evtxOf(event("Linux-Sysmon", "Linux-Sysmon/Operational", 11, "T=a")), linux + "category: file_event",
			"{T: a}", true,
		},
		{evtxOf(sysmon(12, "EventType=DeleteKey")), windows + "category: registry_delete", "{EventID: 12}", true},
		{evtxOf(sysmon(12, "EventType=DeleteKey")), windows + "category: registry_add", "{EventID: 12}", false},
		{created, processes, `{Image: 'C:\a.exe', ParentImage: 'C:\b.exe', CommandLine: a -x, ProcessId: 16}`, true},
		{created, processes, `{User|contains: AUTHORI, IntegrityLevel: System}`, true},
		{created, windows + "service: security", `{EventID: 4688, NewProcessName|endswith: a.exe}`, true},
		{created, windows + "service: security", `{User|exists: true}`, false},
		{created, "product: windows", "[B.EXE]", true},
		{created, "product: windows", "['0x10']", true},
		{
			valueSet, windows + "category: registry_set",
			`{TargetObject: 'HKLM\System\CurrentControlSet\Lsa\V', Details: DWORD (0x00000001)}`, true,
		},
		{script, windows + "category: ps_script", "{S: a}", true},
		{script, windows + "category: ps_module", "{S: a}", false},
		{classic, windows + "category: ps_classic_start", "{Data|contains: HostName=Remote, HostName: Remote}", true},
		{defender, windows + "service: windefend", "{ThreatName: Mimikatz}", true},
		{defender, "category: antivirus", "{Signature: Mimikatz}", true},
		{
			service("System"), windows + "service: system",
			"{Provider_Name: Service Control Manager, EventID: 7045}", true,
		},
		{service("System"), windows + "service: application", "{S: a}", false},
		{service(""), windows + "service: system", "{S: a}", true},
		{service(""), windows + "service: security", "{S: a}", false},
		{service("Microsoft-Windows-SmbClient/Security"), windows + "service: smbclient-security", "{S: a}", true},
		{evtxOf(event("Microsoft-Windows-Sysmon", "", 1, "Image=a")), processes, "{Image: a}", true},
		{sshLine, linux + "service: sshd", "['error: buffer_get_ret']", true},
		{sshLine, "product: linux", "['sshd: error']", true},
		{sshLine, linux + "service: sudo", "[error]", false},
		{sudoLine, linux + "service: sudo", "{USER: '#-1'}", true},
		{journal, linux + "service: cron", "[REPLACE]", true},
		{execve, linux + "service: auditd", "{type: EXECVE, a2: /tmp/a b}", true},
		{execve, linux + "category: process_creation", "{Image|endswith: /curl, CommandLine: curl -o /tmp/a b}", true},
		{
			apacheLine, "category: webserver",
			"{cs-method: GET, sc-status: 200, cs-uri-stem: /a/x.php, cs-referer: null}", true,
		},
		{
			apacheLine, "category: webserver",
			"{cs-uri-query|all: ['cmd=cat%20/etc', 'cmd=cat /etc', '/a/x.php*']}", true,
		},
		{apacheLine, "category: webserver", "{cs-user-agent|startswith: sqlmap, c-ip: 203.0.113.9}", true},
		{apacheLine, "category: webserver", "['GET /a/x.php?cmd=cat /']", true},
		{apacheLine, "category: proxy", "{cs-method: GET}", false},
		{proxyLine, "category: proxy", "{cs-host: evil.example, c-uri-extension: exe}", true},
		{iisLog, "category: webserver", `{cs-uri-query: "q='or", cs-user-agent: Bad Agent, cs-referer: null}`, true},
		{zeekDNS, "product: zeek, service: dns", "{query: evil.example, rejected: false}", true},
		{zeekDNS, "category: dns", "{query: evil.example}", true},
		{zeekDNS, "product: zeek, service: http", "{query: evil.example}", false},
		{trail, "product: aws, service: cloudtrail", "{userIdentity.type: Root}", true},
		{
			office, "product: m365, service: exchange",
			"{eventSource: Exchange, eventName: New-Inbox*, status: success}", true,
		},
		{
			signIn, "product: azure, service: signinlogs",
			"{ResultType: 50053, RiskState: atRisk, Status: failure}", true,
		},
		{
			entraAudit, "product: azure, service: auditlogs",
			"{properties.message: Add user, LoggedByService: PIM}", true,
		},
		{wazuh, processes, `{Image: 'C:\a.exe', CommandLine: 'a > "b"'}`, true},
		{okta, "product: okta, service: okta", "{eventType: user.account.lock}", true},
		{`{"a":"b"}`, "product: okta, service: okta", "{a: b}", false},
	} {
		x := with(t, c.log)
		x.Data = map[string]string{"rule.yml": rule("R", c.source, c.search)}
		assert.Equal(t, c.want, counts(x, "path=log")["R"] == 1, "%s: %s", c.source, c.search)
	}
}

func TestOwnRulesRunOnLogsOfNoKnownSource(t *testing.T) {
	text := rule("R", "product: shop, service: orders", "{a: b}")
	assert.True(t, matches(t, `{"a":"b"}`, text))
	r := with(t, trail[:len(trail)-1]+`,"a":"b"}`, text).Ask(own()...)
	assert.Empty(t, r.Rows)
	assert.Contains(t, r.Gaps(), "1 record of a kind that no rule reads, the first in log")
}

func TestAFieldThatTheLogLacksDecidesNothing(t *testing.T) {
	renamed := func(filter string) string {
		return "title: R\nlogsource: {" + processes + "}\ndetection:\n  s: {Image: a}\n  f: " + filter +
			"\n  condition: s and not f"
	}
	audited := evtxOf(security(4688, "NewProcessName=a", "CommandLine="))
	for _, filter := range []string{
		"{OriginalFileName: a}", "{CommandLine|contains: -k}", "{Image|fieldref: ParentImage}",
	} {
		x := with(t, audited, renamed(filter))
		r := x.Ask(own()...)
		assert.Empty(t, r.Rows)
		assert.Equal(t, []string{"1 rule undecided, for want of a field that the log does not record: R"}, r.NotChecked)

		r = x.Ask(own("rule=R")...)
		assert.Equal(t, []int{0, 1}, []int{r.Matched, r.Undecided})
		assert.Equal(t, []string{"map[Image:a undecided:true]"}, tabletest.Rows(r.Table, "fields"))

		assert.Len(t, with(t, evtxOf(sysmon(1, "Image=a")), renamed(filter)).Ask(own()...).Rows, 1)
	}
	r := with(t, audited, renamed("{Image: b, OriginalFileName: a}")).Ask(own()...)
	assert.Len(t, r.Rows, 1, "the filter fails whatever the missing field is")
}

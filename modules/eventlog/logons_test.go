package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"cordon/modules/internal/logs"
	"cordon/modules/internal/tabletest"
	"cordon/scripts/specimen"
)

// authLog writes each "program: message" a minute after the one before.
func authLog(lines ...string) (log string) {
	for i, line := range lines {
		log += fmt.Sprintf("2026-03-14T12:%02d:00Z web01 %s\n", i, line)
	}
	return log
}

func sshd(verb, user, source string) string {
	return "sshd[7]: " + verb + " password for " + user + " from " + source + " port 22 ssh2"
}

var logonColumns = []string{"source", "failures", "users", "successes", "success_after", "user", "ref"}

func TestLogonsSayWhoGotIn(t *testing.T) {
	lines := []string{sshd("Failed", "deploy", "203.0.113.9"), sshd("Accepted", "typo", "203.0.113.9")}
	for i := range 5 {
		lines = append(lines, "sshd[7]: Invalid user x from 203.0.113.9 port 22",
			"sshd[7]: pam_unix(sshd:auth): authentication failure; logname= uid=0 rhost=203.0.113.9  user=root",
			sshd("Failed", fmt.Sprint("invalid user u", i), "203.0.113.9"))
	}
	for range 9 {
		lines = append(lines, sshd("Failed", "invalid user a from 10.0.0.1 port 1 ssh2", "198.51.100.1"))
	}
	lines = append(lines, sshd("Accepted", "deploy", "203.0.113.9"), sshd("Accepted", "root", "203.0.113.9"),
		sshd("Accepted", "backup", "10.0.0.7"),
		"sshd[9]: Connection closed by authenticating user root 192.0.2.4 port 5 [preauth]",
		"sudo:   deploy : 3 incorrect password attempts ; TTY=pts/0 ; PWD=/ ; USER=root ; COMMAND=/bin/sh",
		"sudo:   deploy : TTY=pts/0 ; PWD=/ ; USER=root ; COMMAND=/bin/sh")
	x := logTool(t, map[string]string{"auth.log": authLog(lines...)})
	want := []string{
		"203.0.113.9|6|6|3|2026-03-14T12:26:00Z|deploy|auth.log#27", "198.51.100.1|9|1|0|||auth.log#18",
		"local: deploy on web01|1|1|1|2026-03-14T12:31:00Z|deploy|auth.log#32", "192.0.2.4|1|1|0|||auth.log#30",
		"10.0.0.7|0|0|1||backup|auth.log#29",
	}
	for _, size := range []int64{1 << 30, 100} {
		withPieces(t, size)
		r := x.Ask("preset=logons")
		assert.Equal(t, want, tabletest.Rows(r.Table, logonColumns...))
		assert.Equal(t, "show_event ref=auth.log#27 view=session", r.Next)
	}
	assert.Contains(t, x.Ask().StandsOut[0][0], "203.0.113.9 failed 6 logons for 6 users, then got in as deploy")
	assert.Equal(t, 16, x.Ask("preset=failed_logons").Matched)
}

func TestASuccessIsFoundWhateverTheOrderOfTheFiles(t *testing.T) {
	lines := strings.SplitAfter(authLog(sshd("Accepted", "early", "192.0.2.1"), sshd("Failed", "a", "192.0.2.1"),
		sshd("Accepted", "first", "192.0.2.1"), sshd("Accepted", "second", "192.0.2.1")), "\n")
	x := logTool(t, map[string]string{"auth.log": lines[3], "auth.log.1": lines[2], "auth.log.2": lines[0] + lines[1]})
	assert.Equal(t, []string{"first|auth.log.1#1"}, tabletest.Rows(x.Ask("preset=logons").Table, "user", "ref"))
}

func TestEachFormatWithLogonsCountsThem(t *testing.T) {
	accesses, failures := specimen.Accesses(7, 60), 0
	for _, a := range accesses {
		if a.Failed {
			failures++
		}
	}
	for _, format := range specimen.LogFormats {
		x := logTool(t, map[string]string{format.File: string(format.Write(accesses))})
		text, _ := x.Call("query_event_log", `{"preset":"logons"}`)
		if slices.Contains([]string{"suricata", "json", "csv", "w3c", "web"}, format.Name) {
			assert.Contains(t, text, "No such events", format.File)
		} else {
			assert.Contains(t, text, fmt.Sprintf(`"failures":%d,`, failures), format.File)
		}
	}
}

func TestAKerberosSprayAndOtherWindowsLogons(t *testing.T) {
	const from = "IpAddress=::ffff:203.0.113.9"
	var events []specimen.Event
	for i := range 7 {
		events = append(events, made(i, logs.Auditing, 4768, fmt.Sprint("TargetUserName=u", i), "Status=0x6", from))
	}
	x := tool(t, append(events,
		made(7, logs.Auditing, 4771, "TargetUserName=a", "Status=0x18", from),
		made(8, logs.Auditing, 4625, "TargetUserName=b", "IpAddress=203.0.113.9"),
		made(9, logs.Auditing, 4768, "TargetUserName=weak", "Status=0x0", from),
		made(10, "MSSQL$SHOP", 18456, "=sa", "= Reason: Password did not match.", "= [CLIENT: 192.0.2.3]"),
		made(11, logs.RemoteDesktop, 140, "IPString=192.0.2.4"))...)
	assert.Equal(t, []string{"203.0.113.9|9|9|1|2026-03-14T12:09:00Z|weak|a.evtx#10", "192.0.2.3|1|1|0|||a.evtx#11",
		"192.0.2.4|1|0|0|||a.evtx#12"}, tabletest.Rows(x.Ask("preset=logons").Table, logonColumns...))
	assert.Equal(t, []string{"9|203.0.113.9", "1|192.0.2.3", "1|192.0.2.4"},
		tabletest.Rows(x.Ask("preset=failed_logons", "group_by=IpAddress").Table, "count", "IpAddress"))
	assert.Equal(t, []string{"sa|Password did not match.|PC"},
		tabletest.Rows(x.Ask("preset=failed_logons", "event_id=18456").Table, "TargetUserName", "Reason", "Computer"))
	assert.Equal(t, []string{"weak"}, tabletest.Rows(x.Ask("preset=successful_logons").Table, "TargetUserName"))
}

func TestLogonsInLogsAsOtherProgramsWriteThem(t *testing.T) {
	const failed = "Failed password for root from 203.0.113.9 port 5 ssh2"
	const message = `"An account failed.\n\nAccount For Which Logon Failed:\n\tAccount Name:\troot\n\n` +
		`Network Information:\n\tSource Network Address:\t203.0.113.9"`
	viewer := strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(message)
	for _, log := range []string{
		"Sat 2026-03-14 10:00:00 CET web sshd[1]: " + failed, "1773478800.000000 web sshd[1]: " + failed,
		"Sat Mar 14 04:00:00 EST 2026 web sshd[1]: " + failed,
		"2026-03-14T09:00:00Z web sshd[1]: [ID 800047 auth.info] " + failed, "2026-03-14T09:00:00Z stderr F " + failed,
		"2026-03-14T09:00:00Z web sshd[1]: " + failed + "\n\tgoes on\n\tand on\n",
		"2026-03-14T09:00:00Z web dropbear[1]: Bad password attempt for 'root' from 203.0.113.9:5",
		"2026-03-14T09:00:00Z web sshd[1]: User root from 203.0.113.9 not allowed because not listed in AllowUsers",
		"2026-03-14T09:00:00Z web sshd[1]: error: PAM: authentication error for root from 203.0.113.9",
		"2026-03-14 09:00:00.00 Logon  Login failed for user 'root'. Reason: none. [CLIENT: 203.0.113.9]",
		"TimeCreated,Id,Message\n3/14/2026 9:00:00 AM,4625," + viewer,
		"EventID,EntryType,Source,TimeGenerated,Message\n4625,Failure," + logs.Auditing +
			",3/14/2026 9:00:00 AM," + viewer,
		"TimeGenerated [UTC],ResultType,AppDisplayName,IPAddress,UserPrincipalName\n" +
			`"3/14/2026, 9:00:00.000 AM",50126,Portal,203.0.113.9,root`,
		`[{"CreatedDateTime":"\/Date(1773478800000)\/","UserPrincipalName":"root","AppDisplayName":"Portal",` +
			`"IPAddress":"203.0.113.9","Status":{"ErrorCode":50126}}]`,
	} {
		r := logTool(t, map[string]string{"a": log}).Ask("preset=logons")
		assert.Equal(t, []string{"203.0.113.9|1|1|2026-03-14T09:00:00Z"},
			tabletest.Rows(r.Table, "source", "failures", "users", "first_failure"), log)
	}
}

func TestLogonsTakeNoUsualStepForAFailureAndSayWhatTheyCannotTell(t *testing.T) {
	zeek := func(more string) string { return `{"ts":1773478800.0,"uid":"C","id.orig_h":"10.0.0.9",` + more + "}\n" }
	entra := func(when, code string) string {
		return `{"createdDateTime":"` + when + `","userPrincipalName":"a","appId":"p","ipAddress":"10.0.0.8",` +
			`"status":{"errorCode":` + code + "}}\n"
	}
	verbose := authLog("sshd[1]: Connection from 203.0.113.9 port 5 on 10.0.0.5 port 22")
	x := logTool(t, map[string]string{
		"kerberos.log": zeek(`"success":false,"error_msg":"KDC_ERR_PREAUTH_REQUIRED"`) + zeek(`"success":true`),
		"prompt.json":  entra("2026-03-14T09:00:00Z", "50140"), "auth.log": verbose, "auth.log.1": verbose,
		"timeless.json": entra("?", "0") + strings.Repeat(entra("?", "50126"), 5), "app.log": "bob could not sign in\n",
	})
	r := x.Ask("preset=logons")
	assert.Equal(t, []string{"10.0.0.8|5|an unknown time", "10.0.0.9|0|"},
		tabletest.Rows(r.Table, "source", "failures", "success_after"))
	assert.Regexp(t, "same first record as another.*: auth.log.1.*no known format.*: app.log", r.Gaps())
	assert.Contains(t, x.Ask().StandsOut[0][0], "before or after")
	assert.Equal(t, []string{"203.0.113.9"}, tabletest.Rows(x.Ask("path=auth.log", "group_by=source").Table, "source"))

	local := tool(t, specimen.Logon{Time: minute(1), User: "clerk", Type: 2}.Event()).Ask("preset=logons",
		"timezone=+1")
	assert.Equal(t, []string{"local: clerk on FILES01|1"}, tabletest.Rows(local.Table, "source", "successes"))
}

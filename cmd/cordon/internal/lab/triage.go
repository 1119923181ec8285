package lab

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"cordon/scripts/specimen"
)

// The address that guesses web01's passwords goes on to the Windows server
// FILES01. Separately, someone at a desk is sent a program named as a PDF.
func init() {
	files["files01/Security.evtx"] = securityLog
	files["wazuh/alerts.json"] = wazuhAlerts
	files["desk/Downloads/invoice.pdf"] = fakeInvoice
	files["desk/proxy.log"] = proxyLog
	files["feeds/stix.json"] = threatFeed
}

const intruder = "203.0.113.66"

func march14(hour, minute, second int) time.Time {
	return time.Date(2026, time.March, 14, hour, minute, second, 0, time.UTC)
}

func securityLog() []byte {
	const (
		machine                    = "S-1-5-21-1001-2002-3003-"
		scanner, hidden            = machine + "1004", machine + "1007"
		wrongPassword, unknownUser = 0xc000006a, 0xc0000064
	)
	var events []specimen.Event
	logon := func(l specimen.Logon) { events = append(events, l.Event()) }
	for i := range 96 {
		logon(specimen.Logon{Time: march14(0, 5*i, 11), User: "SYSTEM", SID: "S-1-5-18", Type: 5})
		logon(specimen.Logon{Time: march14(0, 5*i, 40), User: "scanner", SID: scanner, Type: 3, Address: "10.0.0.31"})
	}
	logon(specimen.Logon{Time: march14(7, 52, 3), User: "reception", Type: 3, Address: "10.0.0.24", Failure: wrongPassword})
	logon(specimen.Logon{Time: march14(7, 52, 19), User: "reception", SID: machine + "1005", Type: 3, Address: "10.0.0.24"})
	for i := range 360 {
		guess := specimen.Logon{Time: march14(2, 10, 3*i), User: []string{"Administrator", "admin", "scanner"}[i%3], Type: 3, Address: intruder, Failure: wrongPassword}
		if guess.User == "admin" {
			guess.Failure = unknownUser
		}
		logon(guess)
	}
	logon(specimen.Logon{Time: march14(2, 28, 4), User: "scanner", SID: scanner, Type: 10, Address: intruder})

	text, sid := specimen.Text, specimen.SID
	byScanner := func(at time.Time, id uint16, fields ...specimen.Field) {
		events = append(events, specimen.Audit(at, id, append(fields, sid("SubjectUserSid", scanner), text("SubjectUserName", "scanner"))...))
	}
	byScanner(march14(2, 31, 20), 4720, text("TargetUserName", "support$"), text("TargetDomainName", "FILES01"), sid("TargetSid", hidden))
	byScanner(march14(2, 31, 42), 4732, text("MemberName", "-"), sid("MemberSid", hidden), text("TargetUserName", "Administrators"), sid("TargetSid", "S-1-5-32-544"))
	byScanner(march14(2, 35, 9), 4697, text("ServiceName", "UpdateHelper"), text("ServiceFileName", `C:\Windows\Temp\helper.exe`),
		specimen.Number("ServiceStartType", 2), text("ServiceAccount", "LocalSystem"))
	slices.SortStableFunc(events, func(a, b specimen.Event) int { return a.Time.Compare(b.Time) })
	return specimen.EVTX(events)
}

// wazuhAlerts is what Wazuh makes of web01's auth.log.
func wazuhAlerts() (alerts []byte) {
	for line := range strings.Lines(string(authLog())) {
		at, _ := time.Parse("2006 "+time.Stamp, "2026 "+line[:len(time.Stamp)]) // authLog wrote it
		_, message, _ := strings.Cut(strings.TrimSpace(line), "]: ")
		words := strings.Fields(message)
		a := specimen.Alert{Time: at, Rule: 5715, Level: 3, Description: "sshd: login accepted", Agent: "web01", User: words[3], Source: words[5], Log: message}
		if words[0] == "Failed" {
			a.Rule, a.Level, a.Description, a.Technique, a.TechniqueName = 5760, 5, "sshd: wrong password", "T1110", "Brute Force"
		} else if a.Source == intruder {
			a.Rule, a.Level, a.Description, a.Technique, a.TechniqueName = 40112, 12, "Login accepted after many failures", "T1078", "Valid Accounts"
		}
		alerts = a.AppendLine(alerts)
	}
	return alerts
}

// fakeInvoice only looks packed: it has noise where its code should be, and cannot run.
func fakeInvoice() []byte {
	noise := specimen.Noise(24 << 10)
	return specimen.PE(specimen.Program{
		Compiled: march14(-50, 12, 0),
		Sections: []specimen.Section{
			{Name: ".text", Access: "rwx", Data: noise},
			{Name: ".data", Access: "rw", Data: slices.Concat(
				specimen.Wide("https://updates.lantern.example/gate"), []byte("\xff198.51.100.77:8443\x00Harmless specimen from Cordon's lab\x00"))},
		},
		Imports: [][]string{{"KERNEL32.dll", "LoadLibraryA", "GetProcAddress", "ExitProcess"}, {"WININET.dll", "InternetOpenUrlW"}},
	})
}

func proxyLog() (log []byte) {
	for i := range 240 {
		client, url := fmt.Sprint("10.0.0.", 20+i%7), []string{"https://www.example.com/", "https://mail.example.org/inbox", "https://old-ads.example/pixel"}[i%3]
		switch {
		case i == 100:
			client, url = "10.0.0.24", "https://billing.example.net/invoice.pdf"
		case i > 100 && i%10 == 2:
			client, url = "10.0.0.24", "https://updates.lantern.example/gate"
		}
		log = fmt.Appendf(log, "%s %s GET %s 200\n", march14(8, 0, 30*i).Format(time.RFC3339), client, url)
	}
	return log
}

func threatFeed() []byte {
	id := func(kind string, n int) string { return fmt.Sprintf("%s--00000000-0000-4000-8000-%012d", kind, n) }
	var objects []string
	add := func(kind, members string) string {
		own := id(kind, len(objects)+1)
		objects = append(objects, fmt.Sprintf(`{"type":%q,"spec_version":"2.1","id":%q,"created":"2026-03-01T00:00:00.000Z","modified":"2026-03-01T00:00:00.000Z",%s}`, kind, own, members))
		return own
	}
	indicate := func(pattern, more, target string) {
		source := add("indicator", fmt.Sprintf(`"pattern":%q,"pattern_type":"stix","valid_from":"2025-01-01T00:00:00Z"%s`, pattern, more))
		add("relationship", fmt.Sprintf(`"relationship_type":"indicates","source_ref":%q,"target_ref":%q`, source, target))
	}
	lantern := add("malware", `"name":"Lantern (made up)","is_family":true`)
	indicate(fmt.Sprintf("[file:hashes.'SHA-256' = '%x']", sha256.Sum256(fakeInvoice())), "", lantern)
	indicate("[domain-name:value = 'lantern.example' OR ipv4-addr:value = '198.51.100.77']", "", lantern)
	indicate("[domain-name:value = 'old-ads.example']", `,"valid_until":"2025-06-01T00:00:00Z"`, lantern)
	indicate("[ipv4-addr:value = '203.0.113.64/28']", "", add("campaign", `"name":"Doorknock (made up)"`))
	return fmt.Appendf(nil, "{\"type\":\"bundle\",\"id\":%q,\"objects\":[\n%s\n]}\n", id("bundle", 0), strings.Join(objects, ",\n"))
}

package specimen

import (
	"bytes"
	"encoding/csv"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// An Access is one event that each format of log can write in its own way.
type Access struct {
	Time         time.Time
	User, Source string
	Failed       bool
	// Number counts from 1.
	Number int
}

// Accesses returns n events from 14 March 2026 on, the same for the same seed.
func Accesses(seed uint64, n int) []Access {
	random := rand.New(rand.NewPCG(seed, 0))
	users := []string{"root", "deploy", "backup", "müller", "admin", "svc_web"}
	all := make([]Access, n)
	for i := range all {
		all[i] = Access{
			Time: time.Date(2026, time.March, 14, 0, 0, i, 0, time.UTC), Number: i + 1, Failed: random.IntN(3) == 0,
			User: users[random.IntN(len(users))], Source: "203.0.113." + strconv.Itoa(1+random.IntN(40)),
		}
	}
	return all
}

// A LogFormat writes accesses as some program does.
type LogFormat struct {
	// File is a name that such a log has, and Name is what Cordon calls the format.
	File, Name string
	// Header and Footer go around the records, and Between between them.
	Header, Between, Footer string
	Record                  func(Access) string
}

// Write returns a whole log.
func (f LogFormat) Write(all []Access) []byte {
	log := []byte(f.Header)
	for i, a := range all {
		if i > 0 {
			log = append(log, f.Between...)
		}
		log = append(log, f.Record(a)...)
	}
	return append(log, f.Footer...)
}

func (a Access) either(success, failure string) string {
	if a.Failed {
		return failure
	}
	return success
}

// fill puts the access in a template. «a¦b» is a for a success, and b for a failure.
func (a Access) fill(template string, timeLayout string) string {
	for {
		before, rest, hasChoice := strings.Cut(template, "«")
		if !hasChoice {
			break
		}
		choice, after, _ := strings.Cut(rest, "»")
		success, failure, _ := strings.Cut(choice, "¦")
		template = before + a.either(success, failure) + after
	}
	for name, value := range map[string]string{
		"$TIME": a.Time.Format(timeLayout), "$EPOCH": strconv.FormatInt(a.Time.Unix(), 10), "$USER": a.User,
		"$SOURCE": a.Source, "$N": strconv.Itoa(a.Number), "$QUERY": url.QueryEscape("<b>" + a.User),
	} {
		template = strings.ReplaceAll(template, name, value)
	}
	return template
}

func lines(file, name, header, timeLayout, template string) LogFormat {
	return LogFormat{File: file, Name: name, Header: header,
		Record: func(a Access) string { return a.fill(template, timeLayout) + "\n" }}
}

func wrapped(file, name, header, between, footer, template string) LogFormat {
	return LogFormat{file, name, header, between, footer,
		func(a Access) string { return a.fill(template, time.RFC3339) }}
}

func rows(file, name, header string, comma rune, timeLayout string, cells ...string) LogFormat {
	return LogFormat{File: file, Name: name, Header: header + "\r\n", Record: func(a Access) string {
		var text bytes.Buffer
		w := csv.NewWriter(&text)
		w.Comma, w.UseCRLF = comma, true
		row := make([]string, len(cells))
		for i, cell := range cells {
			row[i] = a.fill(cell, timeLayout)
		}
		_ = w.WriteAll([][]string{row}) // a buffer takes all
		return text.String()
	}}
}

const (
	sshMessage = "«Accepted¦Failed» password for $USER from $SOURCE port 50412 ssh2"
	cloudTrail = `{"eventVersion":"1.08","userIdentity":{"type":"IAMUser",` +
		`"arn":"arn:aws:iam::111122223333:user/$USER",` +
		`"accountId":"111122223333","userName":"$USER"},"eventTime":"$TIME","eventSource":"signin.amazonaws.com",` +
		`"eventName":"ConsoleLogin","awsRegion":"eu-west-1","sourceIPAddress":"$SOURCE","userAgent":"Mozilla/5.0",` +
		`"requestParameters":null,"responseElements":{"ConsoleLogin":"«Success¦Failure»"},"eventID":"e-$N",` +
		`"resources":[{"type":"a ] b } \" c"}],"recipientAccountId":"111122223333"}`
	viewerMessage = "An account «was successfully logged on¦failed to log on».\n\n" +
		"Subject:\n\tAccount Name:\t\tPC$\n\n" +
		"Logon Type:\t\t\t3\n\n«New Logon¦Account For Which Logon Failed»:\n\tAccount Name:\t\t$USER\n\n" +
		"Network Information:\n\tSource Network Address:\t$SOURCE\n\nIt says \"who\", and how."
	auditing = "Microsoft-Windows-Security-Auditing"
)

// LogFormats has each kind of text log that Cordon reads.
var LogFormats = []LogFormat{
	wrapped("trail.json", "cloudtrail", `{"Records":[`, ",", "]}", cloudTrail),
	wrapped("trail-array.json", "cloudtrail", "[\n  ", ",\n  ", "\n]\n",
		strings.ReplaceAll(cloudTrail, `,"`, ",\n    \"")),
	lines("trail.ndjson", "cloudtrail", "", time.RFC3339, cloudTrail),
	wrapped("signins.json", "entra-signin", `{"@odata.context":"https://graph.example/$metadata","value":[`, ",", "]}",
		`{"id":"$N","createdDateTime":"$TIME","userPrincipalName":"$USER","appDisplayName":"Portal",`+
			`"ipAddress":"$SOURCE","status":{"errorCode":«0¦50126»,"failureReason":«null¦"Invalid password."»}}`),
	lines("eve.json", "suricata", "", "2006-01-02T15:04:05.000000-0700", `{"timestamp":"$TIME","flow_id":$N,`+
		`"event_type":"«flow¦alert»","src_ip":"$SOURCE","dest_ip":"10.0.0.5","dest_port":22,"proto":"TCP"}`),
	lines("alerts.json", "wazuh", "", "2006-01-02T15:04:05.000-0700", `{"timestamp":"$TIME","rule":{"level":«3¦5»,`+
		`"id":"«5715¦5760»","groups":["sshd","authentication_«success¦failed»"]},"agent":{"id":"001","name":"web01"},`+
		`"full_log":"`+sshMessage+`","data":{"srcip":"$SOURCE","dstuser":"$USER"}}`),
	wrapped("findings.json", "wazuh", `{"took":3,"hits":{"total":{"value":1},"hits":[`, ",", "]}}",
		`{"_id":"$N","_source":{"@timestamp":"$TIME","wazuh":{"rule":{"id":"ab-1","level":"low","title":"SSH logon"},`+
			`"agent":{"id":"001","name":"web01"}},`+
			`"event":{"category":["authentication"],"outcome":"«success¦failure»"},`+
			`"source":{"ip":"$SOURCE"},"user":{"name":"$USER"}}}`),
	lines("journal.json", "journald", "", "", `{"__CURSOR":"s=$N","__REALTIME_TIMESTAMP":"$EPOCH000000",`+
		`"_HOSTNAME":"web01","SYSLOG_IDENTIFIER":"sshd","_PID":"$N","MESSAGE":"`+sshMessage+`"}`),
	lines("app.jsonl", "json", "", time.DateTime, `{"level":"info","time":"$TIME","user":"$USER","ip":"$SOURCE",`+
		`"result":"«ok¦denied»"}`),
	rows("audit.csv", "microsoft365", "RecordId,CreationDate,RecordType,Operation,UserId,AuditData", ',',
		"2006-01-02T15:04:05", "$N", "$TIME", "15", "«UserLoggedIn¦UserLoginFailed»", "$USER",
		`{"CreationTime":"$TIME","Operation":"«UserLoggedIn¦UserLoginFailed»",`+
			`"RecordType":15,"ResultStatus":"Success",`+
			`"Workload":"AzureActiveDirectory","ClientIP":"$SOURCE:4711","UserId":"$USER"}`),
	rows("vpn.tsv", "csv", "when\tuser\tsrc_ip\tresult", '\t', "02.01.2006 15:04:05", "$TIME", "$USER", "$SOURCE",
		"«ok¦failed»"),
	rows("viewer.csv", "windows", "Keywords,Date and Time,Source,Event ID,Task Category", ',', "1/2/2006 3:04:05 PM",
		"Audit «Success¦Failure»", "$TIME", auditing, "«4624¦4625»", "Logon", viewerMessage),
	wrapped("viewer.xml", "windows", `<?xml version="1.0" encoding="utf-8" standalone="yes"?>`+
		"\r\n<Events>", "", "</Events>",
		`<Event xmlns='http://schemas.microsoft.com/win/2004/08/events/event'><System><Provider Name='`+auditing+`'/>`+
			`<EventID>«4624¦4625»</EventID><Level>0</Level>`+
			`<TimeCreated SystemTime='$TIME'/><EventRecordID>$N</EventRecordID>`+
			`<Channel>Security</Channel><Computer>PC</Computer><Security/></System><EventData>`+
			`<Data Name='TargetUserName'>$USER</Data><Data Name='LogonType'>3</Data>`+
			`<Data Name='IpAddress'>::ffff:$SOURCE</Data></EventData></Event>`),
	lines("beat.json", "windows", "", time.RFC3339, `{"@timestamp":"$TIME","winlog":{"channel":"Security",`+
		`"provider_name":"`+auditing+`","event_id":"«4624¦4625»","record_id":$N,"computer_name":"PC2",`+
		`"event_data":{"TargetUserName":"$USER","IpAddress":"$SOURCE"}}}`),
	lines("ssh.log", "zeek", "#separator \\x09\n#set_separator\t,\n#unset_field\t-\n#path\tssh\n"+
		"#fields\tts\tuid\tid.orig_h\tid.resp_h\tauth_success\ttags\n"+
		"#types\ttime\tstring\taddr\taddr\tbool\tset[string]\n", "",
		"$EPOCH.000000\tC$N\t$SOURCE\t10.0.0.5\t«T¦F»\ta,b"),
	lines("u_ex260314.log", "w3c", "#Software: Microsoft Internet Information Services 10.0\n#Version: 1.0\n"+
		"#Fields: date time s-ip cs-method cs-uri-stem cs-uri-query cs-username c-ip cs(User-Agent) sc-status\n",
		time.DateTime, "$TIME 10.0.0.5 GET /find q=$QUERY $USER $SOURCE Mozilla/5.0+(X11) «200¦401»"),
	lines("access.log", "web", "", "02/Jan/2006:15:04:05 -0700",
		`$SOURCE - $USER [$TIME] "GET /find?q=$QUERY HTTP/1.1" «200¦401» 512 "-" "Mozilla/5.0 \"X11\""`),
	lines("auth.log-20260320", "syslog", "", time.Stamp, "$TIME web01 sshd[$N]: "+sshMessage),
	lines("secure", "syslog", "", "2006-01-02T15:04:05.000000-07:00", "$TIME web01 sshd-session[$N]: "+sshMessage),
	lines("remote.log", "syslog", "", time.RFC3339, `<38>1 $TIME web01 sshd $N - [meta note="a\]b"] `+sshMessage),
	lines("audit.log", "auditd", "", "", `type=USER_LOGIN msg=audit($EPOCH.000:$N): pid=811 uid=0 auid=4294967295 `+
		`ses=4294967295 msg='op=login acct="$USER" exe="/usr/sbin/sshd" hostname=? addr=$SOURCE res=«success¦failed»'`),
}

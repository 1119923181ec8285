package sigma

import (
	"slices"
	"strings"

	"cordon/modules/internal/evtx"
	"cordon/modules/internal/logs"
	"cordon/modules/sdk/record"
)

// A kind is all of an entry that decides which log sources it belongs to.
type kind struct {
	format string
	// variant is a Windows event's channel, syslog's program, or the like.
	variant  string
	provider string
	id       int
}

// A log is one way to read an entry: as one of a log source, whose field names a mapping gives.
type log struct {
	Logsource
	fields *mapping
	// when, if set, says which entries of the kind belong.
	when func(*logs.Entry) bool
	// guessed says that the entry only may be of this source. With no Logsource, it may be of any.
	guessed bool
}

func (l log) isOf(source Logsource, lenient bool) bool {
	if l.guessed {
		return lenient && (l.Logsource == Logsource{} || source.Includes(l.Logsource))
	}
	return source.Includes(l.Logsource)
}

var (
	channelKey = evtx.KeyOf("Channel")

	programField, typeField, streamField = record.Named("program"), record.Named("type"), record.Named("_path")
)

func kindOf(e *logs.Entry) kind {
	if e.Windows != nil {
		channel, _ := e.Windows.Find(channelKey)
		return kind{logs.Windows.Name, channel, e.Windows.Provider, e.Windows.ID}
	}
	k := kind{format: e.Format.Name}
	switch k.format {
	case logs.Syslog.Name, logs.Journald.Name:
		k.variant = programField.Value(e)
	case logs.Auditd.Name:
		k.variant = typeField.Value(e)
	case logs.Zeek.Name:
		k.variant = streamField.Value(e)
	case logs.Web.Name, logs.W3C.Name:
		k.variant = webVariant(e)
	default:
		if formatLogs[k.format] == nil {
			k.variant = markedProduct(e)
		}
	}
	return k
}

// logs lists the ways to read an entry. A rule takes the first that its log source includes.
func (k kind) logs() []log {
	switch k.format {
	case logs.Windows.Name:
		return windowsLogs(k)
	case logs.Syslog.Name, logs.Journald.Name:
		return syslogLogs(strings.ToLower(k.variant))
	case logs.Auditd.Name:
		return auditdLogs(k.variant)
	case logs.Zeek.Name:
		return zeekLogs(k.variant)
	case logs.Web.Name, logs.W3C.Name:
		return webLogs(k.variant)
	}
	if known := formatLogs[k.format]; known != nil {
		return known
	}
	for _, p := range markedProducts {
		if p.name == k.variant {
			return p.logs
		}
	}
	return []log{{fields: plainFields}, {fields: plainFields, guessed: true}}
}

// services lists some services of a product.
func services(product string, fields *mapping, names ...string) (all []log) {
	for _, name := range names {
		all = append(all, log{Logsource: Logsource{Product: product, Service: name}, fields: fields})
	}
	return all
}

// formatLogs has the formats whose entries are all of one kind.
var formatLogs = map[string][]log{
	logs.CloudTrail.Name: services("aws", plainFields, "cloudtrail"),
	logs.Microsoft365.Name: services("m365", microsoft365Fields,
		"audit", "exchange", "threat_management", "threat_detection"),
	logs.EntraSignIn.Name: services("azure", entraSignInFields, "signinlogs"),
	logs.EntraAudit.Name:  services("azure", entraAuditFields, "auditlogs"),
	logs.WebErrors.Name:   services("", plainFields, "apache", "nginx"),
}

// markedProducts write JSON or tables of no known format, which two of their fields give away.
var markedProducts = []struct {
	name  string
	marks []*record.Field
	logs  []log
}{
	{"okta", record.ParseFields("eventType,actor.alternateId"), services("okta", plainFields, "okta")},
	{"github", record.ParseFields("action,_document_id"), services("github", plainFields, "audit")},
	{"gcp", record.ParseFields("protoPayload.methodName,logName"), services("gcp", gcpFields, "gcp.audit")},
	{"kubernetes", record.ParseFields("auditID,verb"), []log{
		{Logsource: Logsource{"kubernetes", "application", "audit"}, fields: plainFields},
	}},
	{"azure", record.ParseFields("operationName,resourceId"), services("azure", azureFields, "activitylogs")},
}

func markedProduct(e *logs.Entry) string {
	for _, p := range markedProducts {
		if !slices.ContainsFunc(p.marks, func(f *record.Field) bool { return len(e.Own(f)) == 0 }) {
			return p.name
		}
	}
	return ""
}

// programServices has the programs whose service has another name.
var programServices = map[string]string{
	"sshd-session": "sshd", "sshd-auth": "sshd", "crond": "cron", "crontab": "cron", "anacron": "cron",
	"clamd": "clamav", "clamscan": "clamav", "clamonacc": "clamav", "guacd": "guacamole",
}

// syslogLogs takes every line to be of auth too: which file has which facility differs between systems.
func syslogLogs(program string) []log {
	program = program[strings.LastIndexByte(program, '/')+1:]
	return services("linux", syslogFields, "syslog", "auth", "journald", program, programServices[program])
}

func auditdLogs(recordType string) []log {
	all := services("linux", auditdFields, "auditd")
	if recordType == "EXECVE" {
		all = append(all, log{Logsource: Logsource{"linux", "process_creation", "auditd"}, fields: execveFields})
	}
	return all
}

func zeekLogs(stream string) []log {
	all := services("zeek", zeekFields, stream)
	switch stream {
	case "dns":
		all = append(all, log{Logsource: Logsource{"zeek", "dns", stream}, fields: zeekFields})
	case "http":
		all = append(all, log{Logsource: Logsource{"zeek", "proxy", stream}, fields: webFields})
	}
	return all
}

var (
	requestTarget = own("uri", "cs-uri", "c-uri")
	proxyColumns  = own("s-action", "cs-uri-scheme", "r-host")
	packetColumns = own("dst-ip")
	methodField   = record.Named("method")
)

// webVariant tells a proxy's request, which names a whole URL, and a firewall's packet from a server's request.
func webVariant(e *logs.Entry) string {
	switch target := requestTarget.first(e); {
	case strings.HasPrefix(target, "http"), methodField.Value(e) == "CONNECT", proxyColumns.first(e) != "":
		return "proxy"
	case target == "" && packetColumns.first(e) != "":
		return "firewall"
	}
	return ""
}

func webLogs(variant string) (all []log) {
	if variant == "firewall" {
		return []log{{Logsource: Logsource{"windows", "firewall", ""}, fields: firewallFields}}
	}
	for _, product := range []string{"apache", "nginx", "iis"} {
		all = append(all, log{Logsource: Logsource{product, "webserver", "access"}, fields: webFields})
	}
	all = append(all, log{Logsource: Logsource{"", "webserver", "iis"}, fields: webFields})
	return append(all, log{Logsource: Logsource{Category: "proxy"}, fields: webFields, guessed: variant != "proxy"})
}

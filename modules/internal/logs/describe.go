package logs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/sdk"
)

// Meaning says what a provider's event is about, if it is a common one.
func Meaning(provider string, id int) string {
	if strings.HasPrefix(provider, SQLServer) {
		provider = SQLServer
	}
	return Meanings[provider][id]
}

// Kind says in a few words what kind of event an entry is.
func (e *Entry) Kind() string {
	if w := e.Windows; w != nil {
		return strconv.Itoa(w.ID) + " (" + cmp.Or(Meaning(w.Provider, w.ID), w.Provider) + ")"
	}
	if e.Format.isUnknown {
		return strings.TrimSpace(e.Format.Name + " " + e.Format.Event[1].Value(e))
	}
	return strings.TrimSpace(e.Format.Event[0].Value(e) + " " + e.Format.Event[1].Value(e))
}

// Data returns the fields that a row shows beside the host and the Kind: the format's columns, or else all.
func (e *Entry) Data() (data []Field) {
	if e.Format.Columns == nil {
		data = slices.Clone(e.Fields())
	}
	for _, f := range e.Format.Columns {
		if f != Host && !slices.Contains(e.Format.Event, f) {
			data = append(data, Field{Name: f.Name, Value: f.Value(e)})
		}
	}
	return slices.DeleteFunc(data, func(f Field) bool { return f.Value == "" || f.Value == "-" })
}

// MainFields returns Data, the field that matters most first.
func (e *Entry) MainFields() []Field {
	data := e.Data()
	slices.SortStableFunc(data, func(a, b Field) int { return Rank(a.Name) - Rank(b.Name) })
	return data
}

// mainFields say most about what happened, the first the most. minorFields seldom say anything.
var (
	mainFields = strings.Fields("message CommandLine ScriptBlockText TargetObject TargetFilename QueryName " +
		"DestinationIp ImageLoaded PipeName Image NewProcessName SourceImage TargetImage ServiceFileName ImagePath " +
		"ServiceName TaskName MemberSid TargetUserName IpAddress LogonType ParentImage ParentProcessName Details " +
		"DestinationPort GrantedAccess ObjectName ShareName RelativeTargetName SubStatus User SubjectUserName")
	minorFields = strings.Fields("RuleName UtcTime FileVersion Description Product Company OriginalFileName " +
		"TerminalSessionId CurrentDirectory Hashes CreationUtcTime Initiated SourceIsIpv6 DestinationIsIpv6 " +
		"SourcePortName DestinationPortName SourceHostname SourceThreadId KeyLength TransmittedServices " +
		"ImpersonationLevel VirtualAccount LmPackageName SubjectDomainName SubjectUserSid HandleId")
)

// Unranked is the Rank of a field that is neither main nor minor.
var Unranked = len(mainFields)

// Rank is lowest for the field that matters most.
func Rank(name string) int {
	switch at := slices.Index(mainFields, name); {
	case at >= 0:
		return at
	case IsMinor(name):
		return len(mainFields) + 1
	}
	return len(mainFields)
}

// IsMinor reports whether a field seldom says what happened.
func IsMinor(name string) bool {
	return slices.Contains(minorFields, name) || strings.HasSuffix(strings.ToLower(name), "guid")
}

// Meanings says, in our own words, what the common events of each provider are about.
var Meanings = map[string]map[int]string{
	Auditing: {
		4608: "Windows started", 4616: "clock changed", 4624: "logon", 4625: "failed logon", 4634: "logoff",
		4647: "user logged off", 4648: "logon with explicit credentials", 4656: "handle requested",
		4657: "registry value changed", 4662: "directory object used", 4663: "object accessed",
		4672: "admin rights given to a logon", 4688: "process created", 4689: "process ended",
		4697: "service installed", 4698: "task created", 4699: "task deleted", 4700: "task enabled",
		4701: "task disabled", 4702: "task changed", 4719: "audit policy changed", 4720: "account created",
		4722: "account enabled", 4723: "password change", 4724: "password reset", 4725: "account disabled",
		4726: "account deleted", 4728: "added to a global group", 4729: "removed from a global group",
		4731: "local group created", 4732: "added to a local group", 4733: "removed from a local group",
		4735: "local group changed", 4738: "account changed", 4740: "account locked out",
		4741: "computer account created", 4756: "added to a universal group", 4757: "removed from a universal group",
		4768: "Kerberos TGT request", 4769: "Kerberos service ticket request",
		4771: "Kerberos pre-authentication failed", 4776: "NTLM credential check", 4781: "account renamed",
		4798: "user's groups listed", 4799: "group's members listed", 4907: "object's auditing changed",
		5136: "directory object changed", 5140: "share accessed", 5145: "shared file checked",
		5152: "packet blocked", 5156: "connection allowed", 5157: "connection blocked",
	},
	SQLServer: {
		18453: "SQL logon", 18454: "SQL logon", 18456: "failed SQL logon",
	},
	RemoteDesktop: {
		131: "remote desktop connection", 140: "failed remote desktop logon",
	},
	EventLog: {
		104: "log cleared", 1100: "logging stopped", 1102: "Security log cleared",
	},
	ServiceManager: {
		7034: "service crashed", 7036: "service started or stopped", 7040: "service start type changed",
		7045: "service installed",
	},
	TaskScheduler: {
		106: "task created", 140: "task changed", 141: "task deleted", 200: "task started",
	},
	PowerShell: {
		4103: "command ran", 4104: "script block",
	},
	PowerShellCore: {
		4103: "command ran", 4104: "script block",
	},
	Sysmon: {
		1: "process created", 2: "file time changed", 3: "network connection", 5: "process ended",
		6: "driver loaded", 7: "image loaded", 8: "remote thread created", 10: "process opened", 11: "file created",
		12: "registry key created or deleted", 13: "registry value set", 15: "file stream created",
		17: "pipe created", 22: "DNS query", 23: "file deleted", 25: "process tampered with",
	},
	Defender: {
		1006: "malware found", 1007: "action taken", 1008: "action failed", 1015: "suspicious behaviour",
		1116: "malware found", 1117: "action taken", 1118: "action failed", 1119: "action failed",
		5001: "real-time protection off", 5007: "settings changed",
	},
}

// gist says in a few words what an entry is about: its main values, its user and its source.
// explain may add to a field's value what that means.
func (e *Entry) gist(explain func(field, value string) string) string {
	const longest, mostMain = 70, 2
	var parts []string
	user, source := User.Value(e), Source.Value(e)
	for _, f := range e.MainFields() {
		isRepeat := f.Value == user || f.Value == source || f.Name == "message" && user != "" && source != ""
		if !isRepeat && Rank(f.Name) < Rank("LogonType") && len(parts) < mostMain {
			parts = append(parts, f.Name+"="+sdk.Clip(explain(f.Name, f.Value), longest))
		}
	}
	if user != "" {
		parts = append(parts, "as user "+sdk.Clip(user, longest))
	}
	if source != "" {
		parts = append(parts, "from "+sdk.Clip(source, longest))
	}
	return strings.Join(parts, " ")
}

package logs

import (
	"cmp"
	"encoding/binary"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/internal/evtx"
	"cordon/modules/sdk/record"
)

// Providers. An id means nothing without one: 1102 and 1 are used by dozens.
const (
	Auditing       = "Microsoft-Windows-Security-Auditing"
	Sysmon         = "Microsoft-Windows-Sysmon"
	EventLog       = "Microsoft-Windows-Eventlog"
	ServiceManager = "Service Control Manager"
	TaskScheduler  = "Microsoft-Windows-TaskScheduler"
	PowerShell     = "Microsoft-Windows-PowerShell"
	PowerShellCore = "PowerShellCore"
	Defender       = "Microsoft-Windows-Windows Defender"
	RemoteDesktop  = "Microsoft-Windows-RemoteDesktopServices-RdpCoreTS"
	// SQLServer opens the name of each instance's provider.
	SQLServer = "MSSQL"
	OpenSSH   = "OpenSSH"
)

// Windows is its events, from an .evtx file, a live channel or Event Viewer's XML.
var Windows = &Format{Name: "windows", Event: fields("Provider,EventID"), mapped: windowsFields,
	isLogon: isWindowsLogon}

// windowsFields lets one column serve events that spell the same fact differently,
// and lets a result's own column names be sent back.
var windowsFields = fieldMap{
	"host": first("Computer"), "user": windowsUser, "source": windowsSource, "outcome": windowsOutcome,
	"id": eventID, "event_id": eventID, "record": first("EventRecordID"),
	"image": first("NewProcessName"), "parentimage": first("ParentProcessName"),
	"imagepath": first("ServiceFileName"), "starttype": first("ServiceStartType"),
	"accountname": first("ServiceAccount"), "workstationname": first("Workstation"),
	"command": first("CommandLine"), "taskcommand": taskCommand, "reason": failureReason,
	"targetusername": func(e *Entry) string { return otherLogon(e).user },
	"ipaddress":      func(e *Entry) string { return otherLogon(e).source },
}

// windowsKeys has the key of each field, by its Index.
var windowsKeys []*evtx.Key

func windowsKey(f *record.Field) *evtx.Key {
	for len(windowsKeys) <= f.Index {
		windowsKeys = append(windowsKeys, nil)
	}
	if windowsKeys[f.Index] == nil {
		windowsKeys[f.Index] = evtx.KeyOf(f.Name)
	}
	return windowsKeys[f.Index]
}

func eventID(e *Entry) string { return strconv.Itoa(e.Windows.ID) }

// IsFrom reports whether the entry is a Windows event of a provider, with one of some ids.
func (e *Entry) IsFrom(provider string, ids ...int) bool {
	if e.Windows == nil || !slices.Contains(ids, e.Windows.ID) {
		return false
	}
	return strings.EqualFold(e.Windows.Provider, provider) ||
		provider == SQLServer && strings.HasPrefix(e.Windows.Provider, SQLServer)
}

var (
	targetUser  = first("TargetUserName")
	actingUser  = first("User,SubjectUserName,UserContext,UserName,AccountName")
	status      = first("Status")
	subStatus   = first("SubStatus")
	workstation = first("Workstation")
	client      = address("IpAddress,SourceIp,SourceAddress,ClientAddress,Address")
	keywords    = first("Keywords")
)

// windowsUser is the account that an event is about: who logged on, who a new process runs as, or else who acted.
func windowsUser(e *Entry) string {
	if e.IsFrom(Auditing, 4624, 4625, 4634, 4647, 4688, 4740, 4768, 4769, 4770, 4771, 4776) {
		return cmp.Or(targetUser(e), actingUser(e))
	}
	return cmp.Or(actingUser(e), otherLogon(e).user)
}

func windowsSource(e *Entry) string {
	if e.IsFrom(Auditing, 4776) { // NTLM knows only the name that the client gives
		return strings.TrimLeft(workstation(e), `\`)
	}
	return cmp.Or(client(e), otherLogon(e).source)
}

func isWindowsLogon(e *Entry) bool {
	return e.IsFrom(Auditing, 4624, 4625, 4768, 4771, 4776) || otherLogon(e).outcome != ""
}

func windowsOutcome(e *Entry) string {
	switch {
	case e.IsFrom(Auditing, 4624, 4625, 4771):
		return verdict(e.Windows.ID == 4624)
	case e.IsFrom(Auditing, 4768) && status(e) == "0x19": // a client's first request, before it is asked for a password
		return Interrupted
	case e.IsFrom(Auditing, 4768, 4769, 4776):
		return verdict(status(e) == "0x0")
	case otherLogon(e).outcome != "":
		return otherLogon(e).outcome
	}
	const auditFailure, auditSuccess = 1 << 52, 1 << 53
	bits, _ := strconv.ParseUint(keywords(e), 0, 64) // an event without them has no outcome
	if bits&(auditFailure|auditSuccess) == 0 {
		return ""
	}
	return verdict(bits&auditSuccess != 0)
}

// otherLogon reads the logons that the Security log does not have.
func otherLogon(e *Entry) login {
	switch w := e.Windows; {
	case e.IsFrom(RemoteDesktop, 140):
		return login{outcome: Failure, source: bareAddress(w.Get("IPString"))}
	case e.IsFrom(SQLServer, 18453, 18454, 18456):
		source := sqlClient(cmp.Or(w.Get("Data3"), w.Get("Data2")))
		return login{outcome: verdict(w.ID != 18456), user: w.Get("Data1"), source: source}
	case e.IsFrom(OpenSSH, 4):
		return readLogin("sshd", w.Get("payload"))
	}
	return login{}
}

// failureReason gives the status that says most about a failed logon.
func failureReason(e *Entry) string {
	if sub := subStatus(e); sub != "" && sub != "0x0" {
		return sub
	}
	if e.IsFrom(SQLServer, 18456) {
		return strings.TrimPrefix(strings.TrimSpace(e.Windows.Get("Data2")), "Reason: ")
	}
	return status(e)
}

var taskDefinition = first("TaskContent,TaskContentNew")

// taskCommand picks what a scheduled task runs out of its definition.
func taskCommand(e *Entry) string {
	var words []string
	for element := range strings.SplitSeq(taskDefinition(e), "<") {
		if name, text, _ := strings.Cut(element, ">"); name == "Command" || name == "Arguments" {
			words = append(words, text)
		}
	}
	return evtx.Unescape(strings.Join(words, " "))
}

// setWindows makes the entry a Windows event.
func (e *Entry) setWindows(event *evtx.Event) { e.Windows, e.when = event, event.Time }

var recordIDKey, computerKey, channelKey = evtx.KeyOf("EventRecordID"), evtx.KeyOf("Computer"), evtx.KeyOf("Channel")

func recordID(event *evtx.Event) int64 {
	text, _ := event.Find(recordIDKey)
	id, _ := strconv.ParseInt(text, 10, 64) // zero if it has none
	return id
}

// identity is the same for the copies of one Windows event, and differs if one of them was edited.
// It is zero for an event that has no record id.
func identity(event *evtx.Event) uint64 {
	id := recordID(event)
	if id == 0 {
		return 0
	}
	computer, _ := event.Find(computerKey)
	channel, _ := event.Find(channelKey)
	var buffer [128]byte
	text := append(append(buffer[:0], computer...), channel...)
	for _, n := range []int64{id, event.Time.UnixNano(), int64(event.ID)} {
		text = binary.LittleEndian.AppendUint64(text, uint64(n))
	}
	sum := fnv.New64a()
	sum.Write(binary.LittleEndian.AppendUint32(text, event.Checksum()))
	return sum.Sum64()
}

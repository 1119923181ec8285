package logs

import (
	"cmp"
	"strconv"
	"strings"
)

// Event Viewer's CSV, and Get-WinEvent's and Get-EventLog's, have an event's values only in its message. These are read
// back from an English one: each "Label: value" line is a field, under its name in the XML where that is known.

var (
	viewerSystem = systemFields("Provider=Source,ProviderName", "EventID=Event ID,Id,InstanceId", "Channel=LogName",
		"Computer=MachineName,Computer", "EventRecordID=RecordId,Index")
	viewerMessage = first("Message")
)

// accountRoles has the start of the XML's names for the account under each heading.
var accountRoles = map[string]string{
	"Subject": "Subject", "Creator Subject": "Subject", "Target Subject": "Target", "New Logon": "Target",
	"Account For Which Logon Failed": "Target", "New Account": "Target", "Target Account": "Target",
	"Account Information": "Target", "Account Whose Credentials Were Used": "Target", "Group": "Target",
	"Account That Was Locked Out": "Target", "Member": "Member",
}

// accountLabels has the end of those names.
var accountLabels = map[string]string{
	"Security ID": "UserSid", "Account Name": "UserName", "Group Name": "UserName", "Account Domain": "DomainName",
	"Domain Name": "DomainName", "Group Domain": "DomainName", "Logon ID": "LogonId",
}

// messageLabels has the names that are not just their label without its spaces.
var messageLabels = map[string]string{
	"Source Network Address": "IpAddress", "Client Address": "IpAddress", "Network Address": "IpAddress",
	"Source Port": "IpPort", "Client Port": "IpPort", "Logon Process": "LogonProcessName",
	"Authentication Package": "AuthenticationPackageName", "Caller Process Name": "ProcessName",
	"Result Code": "Status", "Failure Code": "Status", "Error Code": "Status",
	"Logon Account": "TargetUserName", "Source Workstation": "Workstation",
	"New Process ID": "NewProcessId", "Creator Process ID": "ProcessId", "Creator Process Name": "ParentProcessName",
	"Process Command Line": "CommandLine", "Process ID": "ProcessId", "Service Account": "ServiceAccount",
}

func fromViewer(e *Entry) (system, data []Field) {
	message, heading := viewerMessage(e), ""
	system = viewerSystem(e)
	// An export may leave the provider out. The Security log's ids are those of no other.
	if len(system) > 0 && system[0].Name == "EventID" {
		if id, _ := strconv.Atoi(system[0].Value); Meaning(Auditing, id) != "" {
			system = append(system, Field{Name: "Provider", Value: Auditing})
		}
	}
	for line := range strings.Lines(message) {
		label, value, isField := strings.Cut(line, ":")
		isIndented := strings.HasPrefix(label, "\t")
		label, value = strings.TrimSpace(label), strings.TrimSpace(value)
		const longestLabel = 40
		switch {
		case !isField || len(label) > longestLabel || label == "":
		case value == "" && !isIndented:
			heading = label
		default:
			name := nameOfLabel(heading, label)
			data = append(data, Field{Name: name, Value: asInXML(name, value)})
		}
	}
	return system, append(data, Field{Name: "Message", Value: message})
}

func nameOfLabel(heading, label string) string {
	role, ending := accountRoles[heading], accountLabels[label]
	switch {
	case role == "" || ending == "":
		return cmp.Or(messageLabels[label], strings.ReplaceAll(label, " ", ""))
	case role == "Member":
		return role + strings.TrimPrefix(ending, "User")
	case ending == "UserSid" && (heading == "Group" || strings.HasSuffix(heading, " Account")):
		return "TargetSid"
	}
	return role + ending
}

// asInXML writes a hexadecimal number in lower case.
func asInXML(name, value string) string {
	if strings.HasPrefix(value, "0x") && name != "CommandLine" {
		return strings.ToLower(value)
	}
	return value
}

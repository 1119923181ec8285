package main

import (
	"regexp"
	"slices"
	"strings"

	"cordon/modules/internal/evtx"
	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

type source struct {
	provider string
	ids      []int
}

// preset is a common question.
type preset struct {
	// noun is what one of its events is called.
	name, noun string
	sources    []source
	// outcome, if set, chooses the logons that went that way, in a log of any format.
	outcome string
	only    func(*evtx.Event) bool
	// syslog matches the messages in which Linux records the same.
	syslog *regexp.Regexp
	// auditd selects the same among its records.
	auditd  func(*logs.Entry) bool
	columns string
	// tallies are the fields whose commonest values lead the result.
	tallies string
	// needs says what must be on for the events to exist, and where they go.
	needs string
}

// adminGroups are those of Linux that lead to root.
const adminGroups = "sudo|wheel|admin|root|docker|lxd"

var groupChanges = []int{4728, 4729, 4732, 4733, 4756, 4757}

// otherLogons are the Windows events that say for themselves how a logon went.
var otherLogons = []source{{logs.OpenSSH, []int{4}}}

const logonsNeed = "a log of sshd, sudo, a cloud's sign-ins, or Windows' Security log with Audit Logon"

var logonsPreset = &preset{
	name: "logons",
	noun: "logon",
	sources: append([]source{{logs.Auditing, []int{4624, 4625, 4768, 4771, 4776}}, {logs.RemoteDesktop, []int{140}},
		{logs.SQLServer, []int{18453, 18454, 18456}}}, otherLogons...),
	columns: "user,source,outcome",
	needs:   logonsNeed,
}

var presets = []*preset{{
	name: "successful_logons",
	noun: "successful logon",
	sources: append([]source{{logs.Auditing, []int{4624, 4768}}, {logs.SQLServer, []int{18453, 18454}}},
		otherLogons...),
	outcome: logs.Success,
	columns: "TargetUserName,TargetDomainName,LogonType,IpAddress,WorkstationName,TargetLogonId",
	tallies: "TargetUserName,LogonType,IpAddress",
	needs:   logonsNeed + " (success)",
}, {
	name: "failed_logons",
	noun: "failed logon",
	sources: append([]source{{logs.Auditing, []int{4625, 4768, 4771, 4776}}, {logs.RemoteDesktop, []int{140}},
		{logs.SQLServer, []int{18456}}}, otherLogons...),
	outcome: logs.Failure,
	columns: "TargetUserName,LogonType,IpAddress,WorkstationName,Reason",
	tallies: "IpAddress,TargetUserName,Reason",
	needs:   logonsNeed + " (failure). For a server that takes only keys, use preset=logons",
}, {
	name:    "new_accounts",
	noun:    "new account",
	sources: []source{{logs.Auditing, []int{4720, 4741}}},
	syslog:  regexp.MustCompile(`^new user: name=`),
	auditd:  addsUser,
	columns: "TargetUserName,TargetDomainName,TargetSid,SubjectUserName",
	needs:   "Audit User Account Management in the Security log, or useradd's lines in syslog or auditd",
}, {
	name:    "admin_group_changes",
	noun:    "admin group change",
	sources: []source{{logs.Auditing, groupChanges}},
	only:    isAdminGroup,
	columns: "TargetUserName,MemberSid,MemberName,SubjectUserName",
	syslog:  regexp.MustCompile(`^(add|delete|user) \S+ (.* )?(to|from) group '?(` + adminGroups + `)'?$`),
	auditd:  changesAdminGroup,
	needs:   "Audit Security Group Management in the Security log, or usermod's and gpasswd's lines in syslog",
}, {
	name:    "new_services",
	noun:    "new service",
	sources: []source{{logs.ServiceManager, []int{7045}}, {logs.Auditing, []int{4697}}},
	columns: "ServiceName,ImagePath,StartType,AccountName",
	needs:   "the System log, or Audit Security System Extension in the Security log",
}, {
	name:    "scheduled_tasks",
	noun:    "scheduled task change",
	sources: []source{{logs.Auditing, []int{4698, 4699, 4700, 4701, 4702}}, {logs.TaskScheduler, []int{106, 140, 141}}},
	columns: "TaskName,TaskCommand,User",
	needs:   "Audit Other Object Access Events in the Security log, or Microsoft-Windows-TaskScheduler/Operational",
}, {
	name:    "log_cleared",
	noun:    "cleared log",
	sources: []source{{logs.EventLog, []int{1102, 104}}},
	columns: "Channel,SubjectUserName,SubjectDomainName",
	needs:   "the Security log for its own clearing, and the System log for any other's",
}, {
	name:    "powershell_script_blocks",
	noun:    "script block",
	sources: []source{{logs.PowerShell, []int{4104}}, {logs.PowerShellCore, []int{4104}}},
	columns: "ScriptBlockText,Path,MessageNumber,MessageTotal,UserID",
	needs:   "script block logging, in Microsoft-Windows-PowerShell/Operational",
}, {
	name:    "process_creation",
	noun:    "process start",
	sources: []source{{logs.Auditing, []int{4688}}, {logs.Sysmon, []int{1}}},
	columns: "Image,CommandLine,ParentImage,User",
	tallies: "Image",
	needs:   "Audit Process Creation in the Security log, or Sysmon",
}, {
	name:    "defender_detections",
	noun:    "Defender event",
	sources: []source{{logs.Defender, []int{1006, 1007, 1008, 1015, 1116, 1117, 1118, 1119}}},
	columns: "Threat Name,Severity Name,Path,Action Name,Process Name",
	tallies: "Threat Name",
	needs:   "Defender to be running, and is in Microsoft-Windows-Windows Defender/Operational",
}}

// presetsByID lists the presets that may select an event.
var presetsByID = func() map[int][]*preset {
	byID := map[int][]*preset{}
	for _, p := range presets {
		for _, s := range p.sources {
			for _, id := range s.ids {
				if !slices.Contains(byID[id], p) {
					byID[id] = append(byID[id], p)
				}
			}
		}
	}
	return byID
}()

var presetsOfText = slices.DeleteFunc(slices.Clone(presets), func(p *preset) bool {
	return p.outcome == "" && p.syslog == nil
})

var (
	programField    = record.Named("program")
	accountPrograms = []string{"useradd", "usermod", "gpasswd"}
)

var auditType, auditOperation, auditGroup = record.Named("type"), record.Named("op"), record.Named("grp")

// addsUser leaves out the records of the same type that useradd writes for the home folder and the groups.
func addsUser(e *logs.Entry) bool {
	isPart := func(value string) bool { return strings.Contains(value, "home") || strings.Contains(value, "group") }
	return auditType.Value(e) == "ADD_USER" && logs.Outcome.Value(e) == logs.Success && !isPart(auditOperation.Value(e))
}

func changesAdminGroup(e *logs.Entry) bool {
	group := auditGroup.Value(e)
	return group != "" && slices.Contains(strings.Split(adminGroups, "|"), group) &&
		strings.Contains(auditOperation.Value(e), "user") && !strings.Contains(auditOperation.Value(e), "shadow")
}

// presetsFor lists the presets that may select an entry.
func presetsFor(e *logs.Entry) []*preset {
	if e.Windows == nil {
		return presetsOfText
	}
	return presetsByID[e.Windows.ID]
}

// presetNamed returns nil for no name.
func presetNamed(name string) (*preset, error) {
	for _, p := range append([]*preset{logonsPreset}, presets...) {
		if p.name == name {
			return p, nil
		}
	}
	if name != "" {
		return nil, sdk.Errorf(sdk.Invalid, "there is no preset %q", name)
	}
	return nil, nil
}

func (p *preset) selects(e *logs.Entry) bool {
	isFrom := func(s source) bool { return e.IsFrom(s.provider, s.ids...) }
	switch {
	case p == logonsPreset:
		return e.IsLogon()
	case e.Windows != nil && !slices.ContainsFunc(p.sources, isFrom):
		return false
	case p.outcome != "":
		return e.IsLogon() && logs.Outcome.Value(e) == p.outcome
	case e.Format == logs.Auditd:
		return p.auditd != nil && p.auditd(e)
	case e.Windows == nil:
		isSyslog := e.Format.Name == "syslog" || e.Format.Name == "journald"
		return p.syslog != nil && isSyslog && slices.Contains(accountPrograms, programField.Value(e)) &&
			p.syslog.MatchString(messageField.Value(e))
	}
	return p.only == nil || p.only(e.Windows)
}

// talliedFields adds, for logons, the names that every format answers to.
func (p *preset) talliedFields() []*record.Field {
	return record.ParseFields(p.tallies + when(p.outcome != "", ",source,user"))
}

// checkIDs refuses ids that leave nothing of the preset.
func (p *preset) checkIDs(ids []int) error {
	if p == nil || len(ids) == 0 {
		return nil
	}
	var own []int
	for _, s := range p.sources {
		own = append(own, s.ids...)
	}
	if slices.ContainsFunc(ids, func(id int) bool { return slices.Contains(own, id) }) {
		return nil
	}
	return sdk.Errorf(sdk.Invalid, "preset and event_id conflict: %s has only the events %v; leave one of the two out",
		p.name, slices.Compact(own))
}

func when(condition bool, reason string) string {
	if condition {
		return reason
	}
	return ""
}

// isAdminGroup goes by SID, because the names are translated. It takes in the
// groups that lead to administration or give remote access.
func isAdminGroup(e *evtx.Event) bool {
	sid := e.Get("TargetSid")
	rid := sid[strings.LastIndexByte(sid, '-')+1:]
	if strings.HasPrefix(sid, "S-1-5-32-") {
		return slices.Contains([]string{"544", "548", "549", "550", "551", "555", "578", "580"}, rid)
	}
	// DnsAdmins has no fixed SID, nor has a site's own group of administrators.
	return slices.Contains([]string{"512", "516", "518", "519", "520", "526", "527"}, rid) ||
		strings.Contains(strings.ToLower(e.Get("TargetUserName")), "admin")
}

package main

import (
	"cmp"
	"fmt"
	"slices"

	"cordon/modules/host/posture"
	"cordon/modules/sdk"
)

const unknown = string(sdk.StateUnknown)

type summaryArgs struct {
	Offset int `json:"offset,omitempty" paging:"true"`
}

// summary leads the result, whose rows are the exposed listeners.
type summary struct {
	Risks           []posture.Risk  `json:"risks"`
	Hostname        string          `json:"hostname"`
	OS              string          `json:"os"`
	Architecture    string          `json:"architecture"`
	PatchLevel      string          `json:"patch_level"`
	SecurityUpdates posture.Pending `json:"security_updates"`
	LastUpdate      string          `json:"last_update"`
	Uptime          string          `json:"uptime"`
	User            string          `json:"user"`
	Elevated        bool            `json:"elevated"`
	Administrators  string          `json:"administrators"`

	Firewall       sdk.Protection `json:"firewall"`
	DiskEncryption sdk.Protection `json:"disk_encryption"`
	SecureBoot     sdk.Protection `json:"secure_boot"`
	Antivirus      sdk.Protection `json:"antivirus,omitzero"`
	AccessControl  sdk.Protection `json:"access_control,omitzero"`
	UAC            sdk.Protection `json:"uac,omitzero"`
	SSH            sdk.Protection `json:"ssh"`
	RDP            sdk.Protection `json:"rdp,omitzero"`
	SMB1           sdk.Protection `json:"smb1,omitzero"`

	// These are null when the listeners could not be read, which is not the same as none.
	ExposedUDP *int `json:"exposed_udp_listeners"`
	Exposed    *int `json:"exposed_listeners"`
}

// A survey fills in a summary. What it may not ask, or cannot tell, is a gap in the result.
type survey struct {
	summary
	info   sdk.HostInfo
	result *sdk.Result
}

func summarise(a summaryArgs) (sdk.Text, error) {
	result, err := sdk.NewResult(a.Offset)
	if err != nil {
		return nil, err
	}
	info, err := sdk.SystemInfo()
	if err != nil {
		return nil, err
	}
	info = posture.Judge(info)
	info.Exposed = slices.CompactFunc(inOrder(info.Exposed), func(x, y sdk.Listener) bool {
		return x.Address == y.Address && x.Port == y.Port && x.Process == y.Process
	})
	s := survey{info: info, result: result}
	s.Risks = []posture.Risk{}
	// Among risks of one severity, those that are found first lead.
	s.describe()
	s.weighProcesses()
	s.weighAccounts()
	s.weighUpdates()
	s.weighNetwork()
	s.weighDefences()
	posture.Rank(s.Risks)
	s.fitRisks()

	if info.Exposed == nil {
		result.NotChecked("the exposed listeners")
		if err := result.CheckOffset(0, "row"); err != nil {
			return nil, err
		}
		return result.Object(s.summary)
	}
	s.Exposed = new(len(info.Exposed))
	return result.Table(s.summary, []string{"address", "port", "process"}, len(info.Exposed), func(i int) sdk.Row {
		return sdk.Row{info.Exposed[i].Address, info.Exposed[i].Port, name(info.Exposed[i].Process)}
	})
}

func (s *survey) describe() {
	s.gaps(s.info.Gaps)
	s.Hostname, s.OS = cmp.Or(name(s.info.Hostname), unknown), name(s.info.OS)
	s.Architecture, s.PatchLevel = s.info.Architecture, cmp.Or(s.info.PatchLevel, unknown)
	s.Uptime = uptime(s.info.UptimeSeconds)
	s.User, s.Elevated = cmp.Or(name(s.info.User), unknown), s.info.Elevated
	s.LastUpdate = cmp.Or(s.info.LastUpdate, unknown)
	if s.info.LastUpdate != "" && s.info.Platform != "windows" {
		s.LastUpdate += " (any install resets this; see security_updates)"
	}
}

func (s *survey) gaps(gaps []string) {
	for _, gap := range gaps {
		s.result.Add(gap)
	}
}

// answered reports whether the host answered a question, and otherwise names the subject among the gaps.
func (s *survey) answered(subject string, err error) bool {
	if err != nil {
		s.result.Add(subject + ": " + sdk.Clip(err.Error(), 160))
	}
	return err == nil
}

func (s *survey) weighProcesses() {
	found, err := sdk.Processes()
	if !s.answered("processes", err) {
		return
	}
	s.gaps(found.Gaps)
	var suspects []string
	for _, p := range found.Rows {
		if p.Executable.Deleted || p.Executable.Temporary {
			suspects = append(suspects, fmt.Sprintf("%s (pid %d)", sdk.Clip(p.Name, 40), p.PID))
		}
	}
	if len(suspects) == 0 {
		return
	}
	s.Risks = append(s.Risks, posture.Risk{
		Severity: posture.Medium, Risk: "a running program was deleted, or is in a temporary folder",
		Evidence: posture.Some(suspects), Fix: "find out who started it; installers do this too",
	})
	s.result.Next = sdk.CallOf(operationTool(s.info.Platform), "operation", "processes", "filter", "flagged")
}

// operationTool is the name under which the second tool is listed.
func operationTool(platform string) string {
	if platform == "windows" {
		return "windows_security_operation"
	}
	return "host_security_operation"
}

func (s *survey) weighAccounts() {
	s.Administrators = unknown
	found, err := sdk.LocalAccounts()
	if !s.answered("accounts", err) {
		return
	}
	s.gaps(found.Gaps)
	users := posture.Users(found)
	s.Risks = append(s.Risks, posture.AccountRisks(users)...)
	var admins []string
	for _, u := range users {
		if len(u.Admin) > 0 && !u.Disabled {
			admins = append(admins, u.Name)
		}
	}
	s.Administrators = cmp.Or(posture.Some(admins), unknown)
}

func (s *survey) weighUpdates() {
	found, err := sdk.PendingUpdates()
	var risks []posture.Risk
	if err == nil {
		s.SecurityUpdates, risks = posture.SecurityUpdates(found, s.result.Now())
	} else {
		s.SecurityUpdates = posture.UnknownUpdates(sdk.Clip(err.Error(), 160))
	}
	s.weigh("security_updates", sdk.Protection{State: sdk.State(s.SecurityUpdates.State)}, risks)
}

func (s *survey) weighNetwork() {
	s.SSH = s.weighSetting("ssh", posture.SSH)
	if s.info.Platform == "windows" {
		s.RDP = s.weighSetting("rdp", posture.RDP)
		s.SMB1 = s.weighSetting("smb1", posture.SMB1)
	}
	udp, err := sdk.UDPListeners()
	if s.answered("UDP listeners", err) {
		for _, gap := range udp.Gaps {
			s.result.Add("UDP: " + gap)
		}
		exposed := slices.DeleteFunc(inOrder(udp.Rows), func(l sdk.Listener) bool { return !l.Exposed })
		udp.Rows, s.ExposedUDP = exposed, new(len(exposed))
	}
	s.Risks = append(s.Risks, posture.Exposure(s.info, udp.Rows)...)
}

func (s *survey) weighDefences() {
	if s.info.Platform == "windows" {
		s.UAC = s.weighSetting("uac", posture.UAC)
	}
	s.Firewall = s.weighDefence("firewall", s.info.Firewall)
	s.Antivirus = s.weighDefence("antivirus", s.info.Antivirus)
	s.DiskEncryption = s.weighDefence("disk_encryption", s.info.DiskEncryption)
	s.SecureBoot = s.weighDefence("secure_boot", s.info.SecureBoot)
	s.AccessControl = s.weighDefence("access_control", s.info.AccessControl)
	if s.Elevated {
		s.Risks = append(s.Risks, posture.Risk{
			Severity: posture.Low, Risk: "Cordon is running with administrator rights",
			Evidence: "its user is " + s.User, Fix: "start the MCP host as an ordinary user",
		})
	}
}

func (s *survey) weighSetting(field string, judge func(sdk.HostInfo) (sdk.Protection, []posture.Risk)) sdk.Protection {
	p, risks := judge(s.info)
	return s.weigh(field, p, risks)
}

func (s *survey) weighDefence(field string, p sdk.Protection) sdk.Protection {
	return s.weigh(field, p, posture.Lapse(s.info.Platform, field, p))
}

// weigh takes a field's risks, names it among the gaps if its state is unknown, and returns it as it is shown.
func (s *survey) weigh(field string, p sdk.Protection, risks []posture.Risk) sdk.Protection {
	const longest = 300
	for _, risk := range risks {
		risk.Evidence = sdk.Clip(risk.Evidence, longest)
		s.Risks = append(s.Risks, risk)
	}
	if p.State == sdk.StateUnknown {
		s.result.Item("setting", "of unknown state", field)
	}
	p.Detail = sdk.Clip(p.Detail, longest)
	return p
}

// fitRisks drops the mildest risks until the summary leaves a third of the result to the gaps and the rows.
func (s *survey) fitRisks() {
	for len(s.Risks) > 1 && sdk.Size(s.summary) > sdk.Limits().ResultBytes*2/3 {
		last := len(s.Risks) - 1
		s.result.Item("risk", "left out for lack of room", s.Risks[last].Risk)
		s.Risks = s.Risks[:last]
	}
}

func uptime(seconds int64) string {
	if seconds <= 0 {
		return unknown
	}
	return fmt.Sprintf("%dd %dh %dm", seconds/86400, seconds/3600%24, seconds/60%60)
}

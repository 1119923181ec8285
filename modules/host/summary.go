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
	Risks        []string `json:"risks"`
	Hostname     string   `json:"hostname"`
	OS           string   `json:"os"`
	Architecture string   `json:"architecture"`
	PatchLevel   string   `json:"patch_level"`
	LastUpdate   string   `json:"last_update"`
	Uptime       string   `json:"uptime"`
	User         string   `json:"user"`
	Elevated     bool     `json:"elevated"`

	Firewall       sdk.Protection `json:"firewall"`
	DiskEncryption sdk.Protection `json:"disk_encryption"`
	SecureBoot     sdk.Protection `json:"secure_boot"`
	Antivirus      sdk.Protection `json:"antivirus,omitzero"`
	AccessControl  sdk.Protection `json:"access_control,omitzero"`

	// Exposed is null when the listeners could not be read, which is not the same as none.
	Exposed *int `json:"exposed_listeners"`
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
	for _, gap := range info.Gaps {
		result.Add(gap)
	}
	s := summary{
		Risks: []string{}, Hostname: cmp.Or(name(info.Hostname), unknown), OS: name(info.OS),
		Architecture: info.Architecture, PatchLevel: cmp.Or(info.PatchLevel, unknown),
		LastUpdate: cmp.Or(info.LastUpdate, unknown), Uptime: uptime(info.UptimeSeconds),
		User: cmp.Or(name(info.User), unknown), Elevated: info.Elevated,
	}
	s.Firewall = s.weigh(result, "firewall", info.Firewall)
	s.Antivirus = s.weigh(result, "antivirus", info.Antivirus)
	s.DiskEncryption = s.weigh(result, "disk_encryption", info.DiskEncryption)
	s.SecureBoot = s.weigh(result, "secure_boot", info.SecureBoot)
	s.AccessControl = s.weigh(result, "access_control", info.AccessControl)
	if info.Elevated {
		s.Risks = append(s.Risks, "Cordon is running with administrator rights")
	}

	if info.Exposed == nil {
		result.NotChecked("the exposed listeners")
		if err := result.CheckOffset(0, "row"); err != nil {
			return nil, err
		}
		return result.Object(s)
	}
	listeners := slices.CompactFunc(inOrder(info.Exposed), func(x, y sdk.Listener) bool {
		return x.Address == y.Address && x.Port == y.Port && x.Process == y.Process
	})
	s.Exposed = new(len(listeners))
	return result.Table(s, []string{"address", "port", "process"}, len(listeners), func(i int) sdk.Row {
		return sdk.Row{listeners[i].Address, listeners[i].Port, name(listeners[i].Process)}
	})
}

// weigh adds a defence to the risks or to the gaps, as its state asks, and returns it as the result shows it.
func (s *summary) weigh(result *sdk.Result, field string, p sdk.Protection) sdk.Protection {
	switch p.State {
	case sdk.StateOff:
		s.Risks = append(s.Risks, field+" is off")
	case sdk.StatePartial:
		s.Risks = append(s.Risks, field+" is only partly on")
	case sdk.StateUnknown:
		result.Item("defence", "of unknown state", field)
	}
	p.Detail = sdk.Clip(p.Detail, 300)
	return p
}

func uptime(seconds int64) string {
	if seconds <= 0 {
		return unknown
	}
	return fmt.Sprintf("%dd %dh %dm", seconds/86400, seconds/3600%24, seconds/60%60)
}

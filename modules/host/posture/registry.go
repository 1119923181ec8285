package posture

import (
	"cmp"

	"cordon/modules/sdk"
)

// setting returns the first of some registry values that exists, or else what Windows assumes.
// failure says why one that might exist could not be read.
func (e evidence) setting(byDefault string, sources ...string) (value, failure string) {
	for _, source := range sources {
		if !e[source].Missing {
			return e.text(source), e.failure(source)
		}
	}
	return byDefault, ""
}

// RDP says whether Remote Desktop is on. Group Policy overrides the machine's own setting.
func RDP(info sdk.HostInfo) (sdk.Protection, []Risk) {
	found := evidence(info.Evidence)
	denied, failure := found.setting("1", "policy fDenyTSConnections", "fDenyTSConnections")
	if failure != "" {
		return unknown("the registry could not be read: %s", failure), nil
	}
	if denied != "0" {
		return off("Remote Desktop is not allowed"), nil
	}
	switch required, failure := found.setting("1", "policy UserAuthentication", "UserAuthentication"); {
	case failure != "":
		return unknown("it is on, but its authentication could not be read: %s", failure), nil
	case required == "0":
		return on("without Network Level Authentication"), []Risk{{
			High, "Remote Desktop is on without Network Level Authentication", "UserAuthentication is 0",
			"require it, or turn Remote Desktop off, in Settings > System > Remote Desktop",
		}}
	}
	return on("with Network Level Authentication"), []Risk{{
		Medium, "Remote Desktop is on", "fDenyTSConnections is 0",
		"turn it off in Settings > System > Remote Desktop, or let it in from a VPN only",
	}}
}

// SMB1 says whether the first version of Windows's file sharing is on. It needs its drivers, which
// recent versions of Windows leave out.
func SMB1(info sdk.HostInfo) (sdk.Protection, []Risk) {
	const disabled, fix = "4", "run Disable-WindowsOptionalFeature -Online -FeatureName SMB1Protocol"
	found := evidence(info.Evidence)
	server, serverFailure := found.setting(disabled, "srv Start")
	served, servedFailure := found.setting("1", "SMB1")
	client, clientFailure := found.setting(disabled, "mrxsmb10 Start")
	switch failure := cmp.Or(serverFailure, servedFailure, clientFailure); {
	case failure != "":
		return unknown("the registry could not be read: %s", failure), nil
	case server != disabled && served != "0":
		return on("the server"), []Risk{{High, "the SMBv1 server is on", "the srv driver is enabled", fix}}
	case client != disabled:
		return on("the client only"), []Risk{{Medium, "the SMBv1 client is on", "the mrxsmb10 driver is enabled", fix}}
	}
	return off("neither the server nor the client"), nil
}

// UAC says whether User Account Control asks before a program gets an administrator's rights.
func UAC(info sdk.HostInfo) (sdk.Protection, []Risk) {
	found := evidence(info.Evidence)
	enabled, enabledFailure := found.setting("1", "EnableLUA")
	prompt, promptFailure := found.setting("5", "ConsentPromptBehaviorAdmin")
	remote, remoteFailure := found.setting("0", "LocalAccountTokenFilterPolicy")
	if failure := cmp.Or(enabledFailure, promptFailure, remoteFailure); failure != "" {
		return unknown("the registry could not be read: %s", failure), nil
	}
	const key = ` under HKLM\SOFTWARE\Microsoft\Windows\CurrentVersion\Policies\System`
	if enabled == "0" {
		const evidence = "EnableLUA is 0"
		return off(evidence), []Risk{{High, "UAC is off", evidence, "set it to 1" + key + ", and restart"}}
	}
	var risks []Risk
	if prompt == "0" {
		risks = append(risks, Risk{
			Medium, "UAC elevates without asking", "ConsentPromptBehaviorAdmin is 0", "set it to 2 or 5" + key,
		})
	}
	if remote == "1" {
		risks = append(risks, Risk{
			Medium, "local administrators have full rights over the network", "LocalAccountTokenFilterPolicy is 1",
			"set it to 0" + key,
		})
	}
	if len(risks) > 0 {
		return partial("%s", risks[0].Evidence), risks
	}
	return on("it asks before it elevates"), nil
}

package posture

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"cordon/modules/sdk"
)

func TestMacOS(t *testing.T) {
	for _, c := range []struct {
		status status
		output string
		want   sdk.State
	}{
		{applicationFirewall, "Firewall is enabled. (State = 1)\n", sdk.StateOn},
		{applicationFirewall, "Firewall is disabled. (State = 0)\n", sdk.StateOff},
		{applicationFirewall, "Firewall settings are managed by a profile.\n", sdk.StateUnknown},
		{fileVault, "FileVault is On.\n", sdk.StateOn},
		{fileVault, "FileVault is On.\nEncryption in progress: Percent completed = 12\n", sdk.StatePartial},
		{fileVault, "FileVault is Off.\n", sdk.StateOff},
		{gatekeeper, "assessments enabled\n", sdk.StateOn},
		{integrityProtection, "System Integrity Protection status: disabled.\n", sdk.StateOff},
		{
			integrityProtection, "System Integrity Protection status: unknown (Custom Configuration).\n",
			sdk.StatePartial,
		},
	} {
		assert.Equal(t, c.want, c.status.read(evidence{c.status.program: {Text: c.output}}).State, c.output)
	}
	refused := Judge(sdk.HostInfo{Platform: "darwin", Evidence: evidence{"fdesetup": {Error: "refused"}}})
	assert.Equal(t, sdk.Protection{State: sdk.StateUnknown, Detail: "FileVault: refused"}, refused.DiskEncryption)
}

func TestWithNoEvidenceEveryDefenceIsUnknown(t *testing.T) {
	for platform, want := range map[string]int{"linux": 4, "windows": 4, "darwin": 5} {
		info, unknowns := Judge(sdk.HostInfo{Platform: platform}), 0
		defences := []sdk.Protection{
			info.Firewall, info.DiskEncryption, info.SecureBoot, info.Antivirus, info.AccessControl,
		}
		for _, p := range defences {
			if p.State == sdk.StateUnknown && p.Detail != "" {
				unknowns++
			}
		}
		assert.Equal(t, want, unknowns, platform)
	}
}

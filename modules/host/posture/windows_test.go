package posture

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/sdk"
)

// The samples use the property names and values in Microsoft's pages on Get-MpComputerStatus and
// Get-NetFirewallProfile, as ConvertTo-Json writes them.
const healthyDefender = `{"AMRunningMode":"Normal","RealTimeProtectionEnabled":true}`

func read(output string) sdk.HostInfo {
	return Judge(sdk.HostInfo{Platform: "windows", Evidence: evidence{"powershell": {Text: output}}})
}

func profiles(domain, private, public, inbound string) string {
	const profile = `{"Name":%q,"Enabled":%q,"DefaultInboundAction":%q}`
	return fmt.Sprintf(`"firewall":[`+profile+","+profile+","+profile+"]",
		"Domain", domain, "Block", "Private", private, "NotConfigured", "Public", public, inbound)
}

func TestFirewall(t *testing.T) {
	const denied = `"errors":{"firewall":"Access is denied."}`
	allOff, publicOff := profiles("False", "False", "False", "Block"), profiles("True", "True", "False", "Block")
	for sections, want := range map[string]sdk.State{
		profiles("True", "True", "True", "Block"): sdk.StateOn,
		publicOff: sdk.StatePartial,
		profiles("True", "True", "True", "Allow"): sdk.StatePartial,
		allOff: sdk.StateOff,
		profiles("False", "False", "NotConfigured", "Block"): sdk.StateUnknown,
		denied: sdk.StateUnknown,

		allOff + `,"firewallProducts":[{"displayName":"Acme","productState":266240}]`: sdk.StateOn,
		allOff + `,"firewallProducts":[{"displayName":"Acme","productState":262144}]`: sdk.StateOff,
	} {
		assert.Equal(t, want, read("{"+sections+"}").Firewall.State, sections)
	}
	assert.Equal(t, "Windows Firewall: Domain on, Private on, Public off", read("{"+publicOff+"}").Firewall.Detail)
	assert.Equal(t, "Windows Firewall: Access is denied.", read("{"+denied+"}").Firewall.Detail)
}

func TestAntivirus(t *testing.T) {
	const noCenter = `"errors":{"antivirusProducts":"Invalid namespace"}`
	products := func(defender, other int) string {
		const product = `{"displayName":%q,"productState":%d}`
		return fmt.Sprintf(`"antivirusProducts":[`+product+","+product+"]", "Windows Defender", defender, "Acme", other)
	}
	for sections, want := range map[string]sdk.State{
		products(0x61100, 0x40000):                         sdk.StateOn,
		products(0x60100, 0x41000):                         sdk.StateOn,
		products(0x60100, 0x41010):                         sdk.StatePartial,
		products(0x62100, 0x43000):                         sdk.StateOff,
		noCenter + `,"defender":[` + healthyDefender + "]": sdk.StateOn,
		noCenter + `,"defender":[{"AMRunningMode":"Passive Mode","RealTimeProtectionEnabled":true}]`: sdk.StateUnknown,
		noCenter: sdk.StateUnknown,
	} {
		assert.Equal(t, want, read("{"+sections+"}").Antivirus.State, sections)
	}
}

func TestBitLockerAndUpdates(t *testing.T) {
	for value, want := range map[string]sdk.State{
		"1": sdk.StateOn, "2": sdk.StateOff, "5": sdk.StatePartial,
		"0": sdk.StateUnknown, "null": sdk.StateUnknown, "": sdk.StateUnknown,
	} {
		assert.Equal(t, want, read(`{"bitlocker":[`+value+`]}`).DiskEncryption.State, value)
	}
	const updates = `{"updates":["2024-11-13 KB5046617","2025-02-12 KB5051987","2025-01-15 KB5050009"]}`
	assert.Equal(t, "2025-02-12 KB5051987", read(updates).LastUpdate)
}

func TestAScriptThatDidNotRunLeavesAllUnknown(t *testing.T) {
	info := Judge(sdk.HostInfo{Platform: "windows", Evidence: evidence{"powershell": {Error: "blocked"}}})
	for _, p := range []sdk.Protection{info.Firewall, info.Antivirus, info.DiskEncryption} {
		assert.Equal(t, sdk.Protection{State: sdk.StateUnknown, Detail: "blocked"}, p)
	}
	assert.Empty(t, info.LastUpdate)
	assert.Equal(t, []string{"last update: blocked"}, info.Gaps)
}

// Neither the text of a failure nor half an answer is evidence that a defence is on or off.
func FuzzAFailureLeavesEveryStateUnknown(f *testing.F) {
	for i, reason := range []string{"", "Access is denied.", "on", `"}, "bitlocker":[1]`, "\r\nTrue"} {
		f.Add(reason, uint16(150*i))
	}
	firewall := profiles("True", "True", "True", "Block")
	healthy := `{"defender":[` + healthyDefender + `],"bitlocker":[1],` + firewall + "}"
	f.Fuzz(func(t *testing.T, reason string, at uint16) {
		quoted, err := json.Marshal(reason)
		require.NoError(t, err)
		const form = `{"errors":{"firewall":%s,"defender":%[1]s,"antivirusProducts":%[1]s,"bitlocker":%[1]s}}`
		for _, output := range []string{fmt.Sprintf(form, quoted), healthy[:int(at)%len(healthy)]} {
			info := read(output)
			for _, p := range []sdk.Protection{info.Firewall, info.Antivirus, info.DiskEncryption} {
				assert.Equal(t, sdk.StateUnknown, p.State, output)
				assert.NotEmpty(t, p.Detail)
			}
		}
	})
}

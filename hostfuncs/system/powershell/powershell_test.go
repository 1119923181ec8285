package powershell

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
	"cordon/modules/host/posture"
)

// standIns take the place of Windows's cmdlets, with the property names and values in Microsoft's pages on them.
const standIns = `
function Get-MpComputerStatus { [pscustomobject]@{ AMRunningMode = 'Normal'; AMServiceEnabled = $true
  AntivirusEnabled = $true; RealTimeProtectionEnabled = $true; BehaviorMonitorEnabled = $true
  IoavProtectionEnabled = $false; IsTamperProtected = $null; AMProductVersion = '4.18.2209.7'
  AntivirusSignatureVersion = '1.377.418.0'; AntivirusSignatureAge = [uint32]0; QuickScanAge = [uint32]1
  FullScanAge = [uint32]4294967295; ComputerID = '` + canary + `' } }
function Get-NetFirewallProfile { @{ Name = 'Public'; Enabled = 'False'; DefaultInboundAction = 'Block' } }
function Get-CimInstance($Namespace, $ClassName) {
  if ($Namespace -eq 'root/subscription') { return @{ CimClass = @{ CimClassName = 'NTEventLogEventConsumer' } },
    @{ CimClass = @{ CimClassName = 'CommandLineEventConsumer' }; Name = 'Sync'; CommandLineTemplate = 'b.exe /q' } }
  [pscustomobject]@{ displayName = $ClassName; productState = 266240; pathToSignedProductExe = '` + canary + `' } }
function Get-HotFix { [pscustomobject]@{ InstalledOn = [datetime]'2025-02-12'; HotFixID = 'KB5051987' } }
function Get-ScheduledTask { @{ TaskPath = '\'; TaskName = 'Updater'; State = 'Ready'
  Principal = @{ UserId = 'SYSTEM' }; Triggers = @(@{ CimClass = @{ CimClassName = 'MSFT_TaskLogonTrigger' } })
  Actions = @(@{ Execute = 'a.exe'; Arguments = '/s' }) } }
function New-Object { throw 'There is no COM here.' }
`

// run runs a script in PowerShell 7, over the stand-ins.
func run(t *testing.T, script string) []byte {
	pwsh, err := exec.LookPath("pwsh")
	if err != nil && (os.Getenv("CI") == "" || runtime.GOOS == "windows") {
		t.Skip(err)
	}
	output, err := exec.Command(pwsh, "-NoLogo", "-NoProfile", "-NonInteractive", "-Command", standIns+script).Output()
	require.NoError(t, err)
	return output
}

func TestTheDefenderScript(t *testing.T) {
	output := append([]byte("\ufeff"), run(t, DefenderScript)...)
	assert.Equal(t, []abi.Defender{{
		Mode: "Normal", Service: new(true), Antivirus: new(true), RealTime: new(true), BehaviorMonitor: new(true),
		DownloadScanning: new(false), ProductVersion: "4.18.2209.7", SignatureVersion: "1.377.418.0",
		SignatureAgeDays: new(int64(0)), QuickScanAgeDays: new(int64(1)), FullScanAgeDays: new(int64(4294967295)),
	}}, Read(output, nil).Defender)
}

func TestThePostureScript(t *testing.T) {
	output := string(run(t, PostureScript))
	assert.NotContains(t, output, canary)
	assert.NotContains(t, output, "4.18", "Defender's versions need system.defender")
	info := abi.HostInfo{Platform: "windows", Evidence: map[string]abi.Evidence{"powershell": {Text: output}}}
	info = posture.Judge(info)
	assert.Equal(t, "FirewallProduct is on; Windows Firewall: Public off", info.Firewall.Detail)
	assert.Equal(t, abi.Protection{State: abi.StateOn, Detail: "AntiVirusProduct"}, info.Antivirus)
	assert.Equal(t, "BitLocker: There is no COM here.", info.DiskEncryption.Detail)
	assert.Equal(t, "2025-02-12 KB5051987", info.LastUpdate)
}

func TestTheStartupScript(t *testing.T) {
	answer := Read(run(t, StartupScript), nil)
	assert.Equal(t, []Task{{
		Folder: `\`, Name: "Updater", State: "Ready", User: "SYSTEM",
		Triggers: []string{"Logon"}, Execute: "a.exe", Arguments: "/s",
	}}, answer.Tasks)
	assert.Equal(t, []Consumer{{
		Namespace: "root/subscription", Class: "CommandLineEventConsumer", Name: "Sync", Command: "b.exe /q",
	}}, answer.Consumers)
	assert.Nil(t, answer.Shortcuts)
	assert.Equal(t, "There is no COM here.", answer.Why("shortcuts"))
}

func TestTheUpdatesScript(t *testing.T) {
	const windowsUpdate = `function New-Object { $o = [pscustomobject]@{ Online = $true
  Results = @{ LastSearchSuccessDate = [datetime]'2025-02-12' } }
$o | Add-Member ScriptMethod CreateUpdateSearcher { $this }
$o | Add-Member ScriptMethod Search { if ($this.Online) { throw 'It went online.' }
  @{ Updates = @{ Title = 'Driver' }, @{ Title = 'KB1'; MsrcSeverity = 'Critical' },
    @{ Title = 'KB2'; Categories = @([pscustomobject]@{ CategoryID = '0fa1201d-4330-4fa8-8ae9-b877473b6441' }) } } }
$o }
`
	judge := func(script string) (posture.Pending, []posture.Risk) {
		found := map[string]abi.Evidence{"powershell": {Text: string(run(t, script))}}
		return posture.SecurityUpdates(abi.Updates{Evidence: found}, time.Now())
	}
	_, risks := judge(windowsUpdate + UpdatesScript)
	require.Len(t, risks, 1)
	assert.Equal(t, "as of 2025-02-12: KB1, KB2", risks[0].Evidence)
	pending, _ := judge(UpdatesScript)
	assert.Equal(t, posture.UnknownUpdates("Windows Update: There is no COM here."), pending)
}

func TestAMissingSectionHasItsReason(t *testing.T) {
	for output, reason := range map[string]string{
		`{"errors":{"defender":"Operation failed with the following error: 0x800106ba\r\nmore"}}`: "0x800106ba$",
		"":                              "no output",
		"This program is blocked by IT": "could not be read",
		`{"defender":[]}`:               "no answer",
	} {
		answer := Read([]byte(output), nil)
		assert.Empty(t, answer.Defender)
		assert.Regexp(t, reason, answer.Why("defender"))
	}
	assert.Equal(t, "blocked", Read(nil, errors.New("blocked")).Why("tasks"))
}

func TestStartupSaysWhichPartFailed(t *testing.T) {
	answer := Read([]byte(`{"errors":{"tasks":"Access is denied."},"shortcuts":[]}`), nil)
	assert.Nil(t, answer.Tasks)
	assert.Equal(t, "Access is denied.", answer.Why("tasks"))
	assert.NotNil(t, answer.Shortcuts)
}

func TestScriptsSurviveACommandLine(t *testing.T) {
	for _, script := range []string{DefenderScript, PostureScript, StartupScript} {
		assert.NotContains(t, script, `"`)
		assert.Less(t, len(script), 8000)
	}
}

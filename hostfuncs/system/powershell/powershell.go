// Package powershell holds the constant scripts that ask Windows what only PowerShell can tell an
// ordinary user. It runs nothing itself, so it is tested on every platform.
//
// A script takes no input. It writes one JSON object, in which a section that failed leaves its
// reason under "errors". It has no double quotes, which a command line would mangle, and it uses
// hash tables where constrained language mode would refuse objects.
package powershell

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/statefile"
)

// prologue keeps the user's own modules from standing in for the system's.
const prologue = `$ErrorActionPreference = 'Stop'; $ProgressPreference = $WarningPreference = 'SilentlyContinue'
$env:PSModulePath = $PSHOME + '\Modules'
try { [Console]::OutputEncoding = [Text.Encoding]::UTF8 } catch {}
$r = @{ errors = @{} }
function Section($name, $body) {
  try { $r[$name] = @(& $body) } catch { $r.errors[$name] = [string]$_.Exception.Message } }
`

const epilogue = `ConvertTo-Json -InputObject $r -Depth 5 -Compress`

// PostureScript asks for nothing that is secret, so a module gets its answer as it is. The active store holds
// the firewall's settings after Group Policy. BitLocker's own class answers only administrators; the
// shell's property answers anyone.
const PostureScript = prologue + `
Section defender { Get-MpComputerStatus | Select-Object AMRunningMode, RealTimeProtectionEnabled }
Section firewall { Get-NetFirewallProfile -PolicyStore ActiveStore | ForEach-Object {
  @{ Name = [string]$_.Name; Enabled = [string]$_.Enabled; DefaultInboundAction = [string]$_.DefaultInboundAction } } }
function Products($class) {
  Get-CimInstance -Namespace root/SecurityCenter2 -ClassName $class | Select-Object displayName, productState }
Section antivirusProducts { Products AntiVirusProduct }
Section firewallProducts { Products FirewallProduct }
Section bitlocker { $drive = (New-Object -ComObject Shell.Application).NameSpace($env:SystemDrive + '\')
  $drive.Self.ExtendedProperty('System.Volume.BitLockerProtection') }
Section updates { Get-HotFix | Where-Object InstalledOn |
  ForEach-Object { $_.InstalledOn.ToString('s').Substring(0, 10) + ' ' + $_.HotFixID } }
` + epilogue

// DefenderScript fills in Answer.Defender.
const DefenderScript = prologue + `Section defender { Get-MpComputerStatus | ForEach-Object { @{
  mode = $_.AMRunningMode; service = $_.AMServiceEnabled; antivirus = $_.AntivirusEnabled
  real_time = $_.RealTimeProtectionEnabled; behavior_monitor = $_.BehaviorMonitorEnabled
  download_scanning = $_.IoavProtectionEnabled; tamper_protection = $_.IsTamperProtected
  product_version = $_.AMProductVersion; signature_version = $_.AntivirusSignatureVersion
  signature_age_days = $_.AntivirusSignatureAge; quick_scan_age_days = $_.QuickScanAge
  full_scan_age_days = $_.FullScanAge } } }
` + epilogue

// UpdatesScript lists the security updates that Windows Update last found to be missing, and the day on which
// it last looked. It searches offline. A module gets its answer as it is.
const UpdatesScript = prologue + `
Section pending { $searcher = (New-Object -ComObject Microsoft.Update.Session).CreateUpdateSearcher()
  $searcher.Online = $false
  $security = '0fa1201d-4330-4fa8-8ae9-b877473b6441'
  $searcher.Search('IsInstalled=0 and IsHidden=0').Updates |
  Where-Object { $_.MsrcSeverity -or @($_.Categories | Where-Object CategoryID -eq $security) } |
  ForEach-Object { [string]$_.Title } }
Section searched { $day = (New-Object -ComObject Microsoft.Update.AutoUpdate).Results.LastSearchSuccessDate
  $day.ToString('s').Substring(0, 10) }
` + epilogue

// StartupScript fills in an Answer's Tasks, Shortcuts and Consumers. It opens shortcuts without resolving them,
// so a target on another machine is never contacted.
const StartupScript = prologue + `Section tasks { Get-ScheduledTask | ForEach-Object { $t = $_
  $triggers = @($t.Triggers | Where-Object { $_ } |
    ForEach-Object { $_.CimClass.CimClassName -replace '^MSFT_Task|Trigger$' } | Where-Object { $_ })
  $user = [string]$t.Principal.UserId + [string]$t.Principal.GroupId
  $t.Actions | ForEach-Object { @{ Folder = [string]$t.TaskPath; Name = [string]$t.TaskName; State = [string]$t.State
    User = $user; Triggers = $triggers; Execute = [string]$_.Execute; Arguments = [string]$_.Arguments } } } }
Section shortcuts { $shell = New-Object -ComObject WScript.Shell
  'Startup', 'CommonStartup' | ForEach-Object { [Environment]::GetFolderPath($_) } | Where-Object { $_ } |
  ForEach-Object { Get-ChildItem -LiteralPath $_ -Filter *.lnk -Force } |
  ForEach-Object { $s = $shell.CreateShortcut($_.FullName)
    @{ File = [string]$_.FullName; Target = [string]$s.TargetPath; Arguments = [string]$s.Arguments } } }
Section consumers { 'root/subscription', 'root/default' | ForEach-Object { $namespace = $_
  Get-CimInstance -Namespace $namespace -ClassName __EventConsumer |
  Where-Object { $_.CimClass.CimClassName -match '^(CommandLine|ActiveScript)' } |
  ForEach-Object { @{ Namespace = $namespace; Class = [string]$_.CimClass.CimClassName; Name = [string]$_.Name
    Program = [string]$_.ExecutablePath + [string]$_.ScriptFileName; Command = [string]$_.CommandLineTemplate } } } }
` + epilogue

// An Answer is a script's output. It holds arguments, so it must not leave the host as it is.
// A section is nil if Windows did not give it.
type Answer struct {
	Defender []abi.Defender
	Tasks    []Task
	// Shortcuts are the .lnk files in the Startup folders.
	Shortcuts []struct{ File, Target, Arguments string }
	Consumers []Consumer
	Errors    map[string]string
	// failure is why there is no section at all.
	failure string
}

// Task is one action of a scheduled task. An action that calls a COM handler has no Execute.
type Task struct {
	Folder, Name, State, User string
	Triggers                  []string
	Execute, Arguments        string
}

// Consumer is a WMI event consumer that runs a command or a script. One whose script is inline has neither field.
type Consumer struct {
	Namespace, Class, Name string
	Program, Command       string
}

// Read reads a script's output, or the reason why it did not run. A failure shows as missing sections.
func Read(output []byte, failure error) (answer Answer) {
	if failure == nil && len(bytes.TrimSpace(output)) == 0 {
		failure = errors.New("PowerShell gave no output")
	}
	if failure != nil {
		return Answer{failure: failure.Error()}
	}
	if err := json.NewDecoder(statefile.Text(bytes.NewReader(output))).Decode(&answer); err != nil {
		return Answer{failure: "PowerShell's output could not be read: " + err.Error()}
	}
	return answer
}

// Why says why a section is missing. It quotes no other section.
func (a Answer) Why(section string) string {
	reason, _, _ := strings.Cut(strings.TrimSpace(a.Errors[section]), "\n")
	return cmp.Or(a.failure, strings.TrimSpace(reason), "Windows gave no answer")
}

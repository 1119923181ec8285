Event log cleared:
  match:
    - - {log: Eventlog, id: 1102, data: ['SubjectUserName=admin']}
    - - {log: EventlogSystem, id: 104, data: ['SubjectUserName=admin', 'Channel=Application']}
  miss:
    - - {log: Application, id: 1102, data: ['=started']}
Command clears or disables a log:
  match:
    - - {process: 'wevtutil.exe cl Security'}
  miss:
    - - {process: 'wevtutil.exe qe Security'}
Shadow copies deleted or recovery turned off:
  match:
    - - {process: 'vssadmin.exe delete shadows /all /quiet'}
  miss:
    - - {process: 'vssadmin.exe list shadows /all'}
Backups pruned or free space wiped:
  match:
    - - {process: 'wbadmin.exe delete systemstatebackup -keepVersions:0'}
  miss:
    - - {process: 'wbadmin.exe get versions'}
Command weakens antivirus or monitoring:
  match:
    - - {process: 'powershell.exe Add-MpPreference -ExclusionPath C:\'}
    - - {process: 'sc.exe stop WinDefend'}
  miss:
    - - {process: 'sc.exe query WinDefend'}
Command turns off malware scanning (AMSI):
  match:
    - - {process: 'powershell.exe $type.GetField(''amsiInitFailed'')'}
  miss:
    - - {process: 'powershell.exe Get-MpComputerStatus'}
Firewall turned off by a command:
  match:
    - - {process: 'netsh.exe advfirewall set allprofiles state off'}
  miss:
    - - {process: 'netsh.exe advfirewall set allprofiles state on'}
Defence turned off in the registry:
  match:
    - - {log: Sysmon, id: 13, data: ['TargetObject=HKLM\SOFTWARE\Policies\Microsoft\Windows Defender\DisableAntiSpyware', 'Details=DWORD (0x00000001)']}
  miss:
    - - {log: Sysmon, id: 13, data: ['TargetObject=HKLM\SOFTWARE\Policies\Microsoft\Windows Defender\DisableAntiSpyware', 'Details=DWORD (0x00000000)']}
Auditing turned off by a user:
  match:
    - - {log: Security, id: 4719, data: ['SubjectUserName=ann', 'AuditPolicyChanges=%%8448, %%8450']}
  miss:
    - - {log: Security, id: 4719, data: ['SubjectUserName=ann', 'AuditPolicyChanges=%%8449']}
Logging or antivirus service disabled:
  match:
    - - {log: System, id: 7040, data: ['param1=Windows Event Log', 'param2=auto start', 'param3=disabled', 'param4=EventLog']}
  miss:
    - - {log: System, id: 7040, data: ['param1=Windows Event Log', 'param2=disabled', 'param3=auto start', 'param4=EventLog']}
Defender found malware:
  match:
    - - {log: Defender, id: 1116, data: ['Threat Name=Virus:DOS/Example']}
  miss:
    - - {log: Defender, id: 1000, data: ['Scan Type=Antimalware']}
Defender found an attacker's tool or ransomware:
  match:
    - - {log: Defender, id: 1116, data: ['Threat Name=HackTool:Win64/Mimikatz.A']}
  miss:
    - - {log: Defender, id: 1116, data: ['Threat Name=PUA:Win32/Example']}
Defender failed to remove malware:
  match:
    - - {log: Defender, id: 1119, data: ['Threat Name=Trojan:Win32/Example']}
  miss:
    - - {log: Defender, id: 1117, data: ['Threat Name=Trojan:Win32/Example']}
Defender turned off or given an exclusion:
  match:
    - - {log: Defender, id: 5007, data: ['New Value=HKLM\SOFTWARE\Microsoft\Windows Defender\Exclusions\Paths\C:\ = 0x0']}
    - - {log: Defender, id: 5001, data: ['Product Name=Microsoft Defender Antivirus']}
  miss:
    - - {log: Defender, id: 5007, data: ['New Value=HKLM\SOFTWARE\Microsoft\Windows Defender\ServiceStartStates = 0x1']}
Program hidden in an alternate data stream:
  match:
    - - {process: 'cmd.exe /c type a.exe > notes.txt:a.exe'}
  miss:
    - - {process: 'cmd.exe /c type notes.txt:Zone.Identifier'}
File's creation time forged:
  match:
    - - {log: Sysmon, id: 2, data: ['Image=C:\Windows\System32\rundll32.exe', 'TargetFilename=C:\Windows\System32\a.dll']}
  miss:
    - - {log: Sysmon, id: 2, data: ['Image=C:\Windows\System32\msiexec.exe', 'TargetFilename=C:\Windows\System32\a.dll']}
DNS server loaded a plug-in:
  match:
    - - {log: DNS, id: 770, data: ['param1=\\192.0.2.8\share\a.dll']}
  miss:
    - - {log: DNS, id: 769, data: ['param1=example.com']}
Firewall profile turned off:
  match:
    - - {log: Firewall, id: 2003, data: ['SettingType=1', 'SettingValueString=No']}
  miss:
    - - {log: Firewall, id: 2003, data: ['SettingType=1', 'SettingValueString=Yes']}
Firewall opened by a command:
  match:
    - - {process: 'netsh.exe advfirewall firewall add rule name=a dir=in action=allow localport=4444'}
  miss:
    - - {process: 'netsh.exe advfirewall firewall show rule name=all'}
Sysmon stopped:
  match:
    - - {log: Sysmon, id: 4, data: ['State=Stopped']}
  miss:
    - - {log: Sysmon, id: 4, data: ['State=Started']}
Root certificate installed by a command:
  match:
    - - {process: 'certutil.exe -addstore -f root a.cer'}
  miss:
    - - {process: 'certutil.exe -store root'}
File hidden or opened to everyone:
  match:
    - - {process: 'attrib.exe +s +h C:\a.exe'}
  miss:
    - - {process: 'attrib.exe -r C:\a.exe'}

title: Event log cleared
id: b493b667-9b6e-4e0c-abab-463e16545ad8
description: A log was emptied, and its earlier events are gone.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1070.001]
logsource:
  product: windows
detection:
  cleared:
    Provider_Name: Microsoft-Windows-Eventlog
    EventID: [1102, 104]
  condition: cleared
falsepositives:
  - Administrators, and preparing a machine's image
---
title: Command clears or disables a log
id: 743fe304-489d-4f44-8932-aa2b9c91f5af
description: A command empties or turns off an event log, the audit policy, a trace or the file system's journal.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1070.001, attack.t1562.002]
logsource:
  product: windows
  category: process_creation
detection:
  logs:
    CommandLine|contains:
      - 'wevtutil* cl '
      - 'wevtutil* clear-log'
      - 'wevtutil* sl */e:false'
      - clear-eventlog
      - remove-eventlog
      - 'nteventlog*cleareventlog'
      - '\Control\MiniNt'
  audit:
    CommandLine|contains:
      - 'auditpol*/clear'
      - 'auditpol*/remove'
      - 'auditpol*:disable'
      - 'dontLog:true'
      - 'logman*stop*eventlog'
      - 'logman*update trace*--p'
  journal:
    CommandLine|contains: 'usn deletejournal'
  condition: logs or audit or journal
falsepositives:
  - Preparing a machine's image
---
title: Shadow copies deleted or recovery turned off
id: 45672dc8-7119-42a2-99d8-18816faefe11
description: A command removes the means to restore the machine, as ransomware does before it encrypts.
author: Cordon
level: high
tags: [attack.impact, attack.t1490]
logsource:
  product: windows
  category: process_creation
detection:
  command:
    CommandLine|contains:
      - 'vssadmin*delete*shadows*/all'
      - 'shadowcopy*delete'
      - 'win32_shadowcopy*remove-'
      - 'wbadmin*delete*catalog'
      - 'bcdedit*recoveryenabled no'
  condition: command
falsepositives:
  - Administrators who free disk space
---
title: Backups pruned or free space wiped
id: af77b38c-6f2a-454f-9c92-5f538157968a
description: A command deletes some backups, shrinks their storage or overwrites deleted data.
author: Cordon
level: medium
tags: [attack.impact, attack.t1490, attack.t1485]
logsource:
  product: windows
  category: process_creation
detection:
  command:
    CommandLine|contains:
      - 'vssadmin*delete'
      - 'vssadmin*resize shadowstorage'
      - 'wbadmin*delete'
      - 'bcdedit*ignoreallfailures'
      - 'bcdedit*safeboot'
      - 'cipher* /w:'
      - 'sdelete* -'
  filter_all:
    CommandLine|contains: ['shadows*/all', 'delete*catalog']
  condition: command and not filter_all
falsepositives:
  - Backup scripts
---
title: Command weakens antivirus or monitoring
id: 940f18f3-8534-44ca-99db-883e3ec2cbfd
description: A command turns off part of Defender, excludes files from it, or stops a security service.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1562.001]
logsource:
  product: windows
  category: process_creation
detection:
  defender:
    CommandLine|contains:
      - '-mppreference*-disable'
      - '-mppreference*-exclusion'
      - 'mpcmdrun*-removedefinitions'
      - ' add *\Windows Defender*Disable'
      - ' add *\Windows Defender\Exclusions'
      - 'MSFT_MpPreference*call'
  service:
    Image|endswith: ['\sc.exe', '\net.exe', '\net1.exe', '\taskkill.exe', '\fltmc.exe']
    CommandLine|re: '(?i) (stop|delete|config|unload|/im) +"?(windefend|sense|sysmon\w*|eventlog|mpssvc|msmpeng)\b'
  sysmon:
    CommandLine|contains: ['sysmon.exe -u', 'sysmon64.exe -u', 'sysmon -u', 'sysmon64 -u']
  condition: defender or service or sysmon
falsepositives:
  - Developers who exclude build folders, and replacing one antivirus by another
---
title: Command turns off malware scanning (AMSI)
id: be2e9f4b-ff47-4c67-9876-0930daa9978d
description: A command line reaches into the interface through which antivirus sees scripts.
author: Cordon
level: high
tags: [attack.defense-evasion, attack.t1562.001]
logsource:
  product: windows
  category: process_creation
detection:
  command:
    CommandLine|contains: [amsiutils, amsiinitfailed]
  condition: command
falsepositives:
  - Authorised security tests
---
title: Firewall turned off by a command
id: c4320881-8f88-43fa-a3f0-d5a78efee918
description: A command turns off Windows Firewall.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1562.004]
logsource:
  product: windows
  category: process_creation
detection:
  command:
    CommandLine|contains:
      - 'firewall set*state off'
      - 'firewall set opmode*disable'
      - 'Set-NetFirewallProfile*-Enabled False'
  condition: command
falsepositives:
  - Troubleshooting
---
title: Defence turned off in the registry
id: a5b92ba1-b87b-439b-8b98-f74b9d7e14d4
description: A registry value turns off antivirus, logging, UAC, LSASS's protection or Office's macro warnings.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1562.001, attack.t1112]
logsource:
  product: windows
  category: registry_set
detection:
  turned_on:
    TargetObject|endswith:
      - '\DisableAntiSpyware'
      - '\DisableRealtimeMonitoring'
      - '\DisableBehaviorMonitoring'
      - '\DisableIOAVProtection'
      - '\Security\AccessVBOM'
      - '\Security\VBAWarnings'
      - '\LocalAccountTokenFilterPolicy'
    Details: 'DWORD (0x00000001)'
  turned_off:
    TargetObject|endswith:
      - '\EnableLUA'
      - '\ConsentPromptBehaviorAdmin'
      - '\RunAsPPL'
      - '\EnableScriptBlockLogging'
      - '\AmsiEnable'
      - '\ETWEnabled'
      - '\EnableFirewall'
    Details: 'DWORD (0x00000000)'
  service:
    TargetObject|endswith: ['\Services\EventLog\Start', '\Services\WinDefend\Start', '\Services\Sysmon*\Start']
    Details: 'DWORD (0x00000004)'
  other:
    TargetObject|contains: ['\Windows Defender\Exclusions\', '\Control\MiniNt']
  condition: turned_on or turned_off or service or other
falsepositives:
  - Policies, and replacing one antivirus by another
---
title: Auditing turned off by a user
id: f45bb884-178f-4f7c-a463-1f805e91fd8c
description: A user, and not Group Policy, removed a kind of event from the audit policy.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1562.002]
logsource:
  product: windows
  service: security
detection:
  removed:
    EventID: 4719
    AuditPolicyChanges|contains: ['%%8448', '%%8450']
  filter_policy:
    SubjectUserName|endswith: '$'
  condition: removed and not filter_policy
falsepositives:
  - Administrators who tune the policy
---
title: Logging or antivirus service disabled
id: 3e6461dc-07fb-4fa4-95ea-4acac00d6a75
description: The event log, Defender or Sysmon was set not to start.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1562.001, attack.t1562.002]
logsource:
  product: windows
  service: system
detection:
  change:
    EventID: 7040
    param4: [EventLog, WinDefend, Sense, Sysmon, Sysmon64, MpsSvc]
    param3: disabled
  condition: change
falsepositives:
  - Replacing one antivirus by another
---
title: Defender found malware
id: 30ab440d-3ffe-4cbd-8603-828670f26c34
description: Microsoft Defender detected malware or suspicious behaviour.
author: Cordon
level: medium
tags: [attack.execution, attack.t1204.002]
logsource:
  product: windows
  service: windefend
detection:
  detection:
    EventID: [1006, 1015, 1116]
  condition: detection
falsepositives:
  - Test files and unwanted but harmless programs
---
title: Defender found an attacker's tool or ransomware
id: 855b9c77-7731-4735-bf1b-c440ac808358
description: Microsoft Defender detected a backdoor, ransomware or a tool for taking over a network.
author: Cordon
level: high
tags: [attack.execution, attack.t1588.002]
logsource:
  product: windows
  service: windefend
detection:
  detection:
    EventID: [1006, 1015, 1116, 1117]
    ThreatName|contains:
      - 'Backdoor:'
      - 'Ransom:'
      - Mimikatz
      - Meterpreter
      - CobaltStrike
      - Rubeus
      - Lsass
      - Impacket
      - PowerSploit
  condition: detection
falsepositives:
  - Authorised security tests
---
title: Defender failed to remove malware
id: 3181927a-4192-4e9d-adec-1cd794a6a040
description: Microsoft Defender found malware and could not deal with it.
author: Cordon
level: high
tags: [attack.defense-evasion, attack.t1204.002]
logsource:
  product: windows
  service: windefend
detection:
  failure:
    EventID: [1008, 1118, 1119]
  condition: failure
falsepositives:
  - A file that was gone before Defender could act
---
title: Defender turned off or given an exclusion
id: 3362836f-9198-4ace-8c8f-ace639471323
description: >-
  Defender's protection was disabled, a change was blocked as tampering, or something was excluded from scans.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1562.001]
logsource:
  product: windows
  service: windefend
detection:
  disabled:
    EventID: [5001, 5010, 5012, 5013]
  exclusion:
    EventID: 5007
    NewValue|contains: '\Exclusions\'
  condition: disabled or exclusion
falsepositives:
  - Administrators, and replacing one antivirus by another
---
title: Program hidden in an alternate data stream
id: 9c631164-c64b-4e62-b84a-16191f9b9cf3
description: A command writes a program or a script into a file's hidden stream, or runs one from there.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1564.004]
logsource:
  product: windows
  category: process_creation
detection:
  stream:
    CommandLine|re: '(?i)\w\.(txt|log|jpg|png|ini|docx?):\w+\.(exe|dll|vbs|js|ps1|bat|hta)\b'
  condition: stream
falsepositives:
  - Rare installers
---
title: File's creation time forged
id: c4cd99e2-9f0c-4652-882f-6c18f86ebd81
description: A shell or a script host changed the creation time of a program or a web page.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1070.006]
logsource:
  product: windows
  category: file_change
detection:
  change:
    Image|endswith:
      - '\powershell.exe'
      - '\pwsh.exe'
      - '\cmd.exe'
      - '\wscript.exe'
      - '\cscript.exe'
      - '\rundll32.exe'
      - '\w3wp.exe'
    TargetFilename|endswith: ['.exe', '.dll', '.sys', '.aspx', '.ps1']
  condition: change
falsepositives:
  - Scripts that unpack archives
---
title: DNS server loaded a plug-in
id: 5623b899-dd27-42ae-b32f-2e8f2f1a430d
description: >-
  The DNS service loaded, or failed to load, a plug-in, through which DnsAdmins can run code on a domain controller.
author: Cordon
level: medium
tags: [attack.persistence, attack.privilege-escalation, attack.t1574]
logsource:
  product: windows
  service: dns-server
detection:
  plug_in:
    EventID: [150, 770]
  condition: plug_in
falsepositives:
  - DNS filtering products
---
title: Firewall profile turned off
id: daeb516f-8e67-40d1-8ccc-676009b4c525
description: Windows Firewall was disabled for a kind of network.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1562.004]
logsource:
  product: windows
  service: firewall-as
detection:
  setting:
    EventID: [2003, 2082]
    SettingType: 1
    SettingValueString: 'No'
  condition: setting
falsepositives:
  - Troubleshooting, and third-party firewalls
---
title: Firewall opened by a command
id: 1a860328-a305-478f-bcec-65294afa1e5a
description: A command lets a program or a port through Windows Firewall.
author: Cordon
level: low
tags: [attack.defense-evasion, attack.t1562.004]
logsource:
  product: windows
  category: process_creation
detection:
  command:
    CommandLine|contains:
      - 'firewall add rule*action=allow'
      - 'firewall add portopening'
      - 'firewall add allowedprogram'
      - 'firewall set rule*enable=yes'
  condition: command
falsepositives:
  - Installers
---
title: Sysmon stopped
id: 2869429d-681a-48b3-a7a6-f6427e5d60d6
description: Sysmon's service stopped, and recorded nothing until it started again.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1562.001]
logsource:
  product: windows
  category: sysmon_status
detection:
  state:
    EventID: 4
    State: Stopped
  condition: state
falsepositives:
  - Upgrading Sysmon
---
title: Root certificate installed by a command
id: ba000822-b485-4714-acee-ff0411c03e22
description: A command makes the machine trust a new certificate authority.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1553.004]
logsource:
  product: windows
  category: process_creation
detection:
  command:
    CommandLine|contains: ['certutil*-addstore* root', 'Import-Certificate*\Root', 'certmgr*/add* root']
  condition: command
falsepositives:
  - Installers of proxies and development tools
---
title: File hidden or opened to everyone
id: 8179923c-cf4a-46cb-9b08-8b2b3aefd131
description: A command marks a file as hidden, or gives everyone full control of it.
author: Cordon
level: low
tags: [attack.defense-evasion, attack.t1564.001, attack.t1222.001]
logsource:
  product: windows
  category: process_creation
detection:
  command:
    CommandLine|contains: ['attrib*+h', 'cacls*everyone:f', 'cacls*everyone:(f)', 'cacls*S-1-1-0:f']
  condition: command
falsepositives:
  - Installers

title: Service runs from a temporary or public folder
id: b9b12a2f-af14-4fd9-bb6b-d0e4699fa07c
description: A new service's program is in a folder that any user can write.
author: Cordon
level: medium
tags: [attack.persistence, attack.privilege-escalation, attack.t1543.003]
logsource:
  product: windows
detection:
  folder:
    Provider_Name: 'Service Control Manager'
    EventID: 7045
    ImagePath|contains: &values
      - '\temp\'
      - '\tmp\'
      - '%temp%'
      - '%tmp%'
      - '\users\public\'
      - '%public%'
      - '\downloads\'
      - '\$recycle.bin\'
      - '\perflogs\'
  folder_audited:
    Provider_Name: Microsoft-Windows-Security-Auditing
    EventID: 4697
    ServiceFileName|contains: *values
  condition: folder or folder_audited
falsepositives:
  - Installers and hardware tools that load a driver for a moment
---
title: Service runs from a user's profile or a share
id: 0e149e37-7c50-43df-826f-dd7c3dd59efe
description: A new service's program is in a user's application data or on an administrative share.
author: Cordon
level: medium
tags: [attack.persistence, attack.t1543.003]
logsource:
  product: windows
detection:
  folder:
    Provider_Name: 'Service Control Manager'
    EventID: 7045
    ImagePath|contains: &values ['\appdata\', '%appdata%', '%localappdata%', '\admin$\', '\c$\']
  folder_audited:
    Provider_Name: Microsoft-Windows-Security-Auditing
    EventID: 4697
    ServiceFileName|contains: *values
  condition: folder or folder_audited
falsepositives:
  - Remote support tools started by a user
---
title: Service runs a shell or a script
id: a0a8eae4-1585-42f8-9b98-82252c7829e4
description: A new service starts a shell or a script, and not a program of its own.
author: Cordon
level: medium
tags: [attack.persistence, attack.execution, attack.t1543.003, attack.t1569.002]
logsource:
  product: windows
detection:
  shell:
    Provider_Name: 'Service Control Manager'
    EventID: 7045
    ImagePath|contains: &values
      - cmd.exe
      - 'cmd /'
      - '%comspec%'
      - powershell
      - pwsh
      - mshta
      - wscript
      - cscript
      - '.bat'
      - '.vbs'
      - '.ps1'
      - rundll32
      - regsvr32
  shell_audited:
    Provider_Name: Microsoft-Windows-Security-Auditing
    EventID: 4697
    ServiceFileName|contains: *values
  condition: shell or shell_audited
falsepositives:
  - Products that wrap a batch file as a service
---
title: Service runs a dangerous command
id: e9fa091c-384f-4f13-841d-cc2a5b218a6a
description: >-
  A new service's command steals credentials, destroys backups, weakens defences, downloads or decodes something.
author: Cordon
level: high
tags: [attack.persistence, attack.execution, attack.t1543.003]
logsource:
  product: windows
detection:
  command:
    Provider_Name: 'Service Control Manager'
    EventID: 7045
    ImagePath|contains: &values
      - mimikatz
      - sekurlsa
      - 'comsvcs*minidump'
      - 'procdump*lsass'
      - ntds.dit
      - 'save*hklm\sam'
      - 'vssadmin*delete'
      - 'shadowcopy*delete'
      - 'wbadmin*delete'
      - 'wevtutil* cl '
      - clear-eventlog
      - amsiutils
      - amsiinitfailed
      - '-mppreference*-disable'
      - '-mppreference*-exclusion'
      - downloadstring
      - downloadfile
      - invoke-webrequest
      - 'certutil*urlcache'
      - 'bitsadmin*/transfer'
      - 'mshta*://'
      - 'regsvr32*://'
      - frombase64string
      - '-encodedcommand'
      - 'powershell* -enc'
      - 'powershell* -e '
      - 'powershell* -ec '
      - 'certutil*-decode'
  command_audited:
    Provider_Name: Microsoft-Windows-Security-Auditing
    EventID: 4697
    ServiceFileName|contains: *values
  condition: command or command_audited
falsepositives:
  - Authorised security tests
---
title: Service created or altered to run a suspect command
id: 106998bb-75b6-4756-a101-e7970ab9ac0a
description: >-
  A command points a service, or its failure action, at a shell or a folder that any user can write, or hides it.
author: Cordon
level: medium
tags: [attack.persistence, attack.privilege-escalation, attack.t1543.003]
logsource:
  product: windows
  category: process_creation
detection:
  service:
    CommandLine|contains:
      - 'binpath='
      - 'failure*command='
      - New-Service
      - '\Services\\*ImagePath'
      - '\Services\\*ServiceDll'
      - '\Services\\*FailureCommand'
  target:
    CommandLine|contains:
      - 'binpath=*cmd'
      - 'binpath=*powershell'
      - 'binpath=*rundll32'
      - 'command='
      - '\temp\'
      - '\users\'
      - '\programdata\'
      - '/d *.exe'
      - '/d *.dll'
  permissions:
    CommandLine|contains: [' sdset *D;;', ' sdset scmanager']
  condition: (service and target) or permissions
falsepositives:
  - Installers
---
title: Service's command in the registry is a shell
id: 07a3905f-9be5-4796-9cc8-d3f918ca790d
description: A service's registry key was given a shell, or a file in a folder that any user can write.
author: Cordon
level: medium
tags: [attack.persistence, attack.t1543.003]
logsource:
  product: windows
  category: registry_set
detection:
  value:
    TargetObject|contains: '\Services\'
    TargetObject|endswith: ['\ImagePath', '\ServiceDll', '\FailureCommand']
    Details|contains: [cmd.exe, 'cmd /', '%comspec%', powershell, mshta, rundll32, '\temp\', '\users\', '\admin$\']
  condition: value
falsepositives:
  - Installers and hardware tools
---
title: Scheduled task runs a dangerous command
id: 93274f90-8837-4aa8-9553-6ea672891243
description: A task's command steals credentials, destroys backups, weakens defences, downloads or decodes something.
author: Cordon
level: medium
tags: [attack.persistence, attack.execution, attack.t1053.005]
logsource:
  product: windows
  service: security
detection:
  command:
    EventID: [4698, 4699, 4700, 4701]
    TaskContent|contains: &values
      - mimikatz
      - sekurlsa
      - 'comsvcs*minidump'
      - 'procdump*lsass'
      - ntds.dit
      - 'save*hklm\sam'
      - 'vssadmin*delete'
      - 'shadowcopy*delete'
      - 'wbadmin*delete'
      - 'wevtutil* cl '
      - clear-eventlog
      - amsiutils
      - amsiinitfailed
      - '-mppreference*-disable'
      - '-mppreference*-exclusion'
      - downloadstring
      - downloadfile
      - invoke-webrequest
      - 'certutil*urlcache'
      - 'bitsadmin*/transfer'
      - 'mshta*://'
      - 'regsvr32*://'
      - frombase64string
      - '-encodedcommand'
      - 'powershell* -enc'
      - 'powershell* -e '
      - 'powershell* -ec '
      - 'certutil*-decode'
      - 'powershell*>-enc'
      - 'powershell*>-e '
      - '.tmp 2&gt;&amp;1'
  command_updated:
    EventID: 4702
    TaskContentNew|contains: *values
  condition: command or command_updated
falsepositives:
  - Administrators' tasks that download a file or prune backups
---
title: Scheduled task runs from a temporary or public folder
id: 4026ad2f-2f9f-441a-b36a-b7c129ed6166
description: A task's program is in a folder that any user can write.
author: Cordon
level: medium
tags: [attack.persistence, attack.t1053.005]
logsource:
  product: windows
  service: security
detection:
  folder:
    EventID: [4698, 4699, 4700, 4701]
    TaskContent|contains: &values
      - '\temp\'
      - '\tmp\'
      - '%temp%'
      - '%tmp%'
      - '\users\public\'
      - '%public%'
      - '\downloads\'
      - '\$recycle.bin\'
      - '\perflogs\'
  folder_updated:
    EventID: 4702
    TaskContentNew|contains: *values
  condition: folder or folder_updated
falsepositives:
  - Installers that finish after a restart
---
title: Scheduled task runs a shell or a script
id: 3938e226-c305-41ca-bfef-6cd813f44bca
description: A task starts a shell, a script host or a remote execution tool.
author: Cordon
level: medium
tags: [attack.persistence, attack.execution, attack.t1053.005]
logsource:
  product: windows
  service: security
detection:
  shell:
    EventID: [4698, 4699, 4700, 4701]
    TaskContent|contains: &values
      - cmd.exe
      - 'cmd /'
      - '%comspec%'
      - powershell
      - pwsh
      - mshta
      - wscript
      - cscript
      - '.bat'
      - '.vbs'
      - '.ps1'
      - psexesvc
      - paexec
      - remcom
  shell_updated:
    EventID: 4702
    TaskContentNew|contains: *values
  condition: shell or shell_updated
falsepositives:
  - Administrators' own tasks
---
title: Scheduled task runs from a user's profile or a share
id: 31b380a8-917f-409f-82d3-317a83db4973
description: A task's program is in a user's application data or on an administrative share.
author: Cordon
level: low
tags: [attack.persistence, attack.t1053.005]
logsource:
  product: windows
  service: security
detection:
  folder:
    EventID: [4698, 4699, 4700, 4701]
    TaskContent|contains: &values ['\appdata\', '%appdata%', '%localappdata%', '\admin$\', '\c$\']
  folder_updated:
    EventID: 4702
    TaskContentNew|contains: *values
  condition: folder or folder_updated
falsepositives:
  - Updaters of programs installed for one user
---
title: Task Scheduler started a suspect program
id: e4ff83f2-70c7-4836-912a-63095f0906d4
description: A task started a program in a temporary or public folder, or the HTML application host.
author: Cordon
level: medium
tags: [attack.execution, attack.persistence, attack.t1053.005]
logsource:
  product: windows
  service: taskscheduler
detection:
  action:
    EventID: 200
    ActionName|contains: &values
      - '\temp\'
      - '\tmp\'
      - '%temp%'
      - '%tmp%'
      - '\users\public\'
      - '%public%'
      - '\downloads\'
      - '\$recycle.bin\'
      - '\perflogs\'
      - mshta
  process:
    EventID: 129
    Path|contains: *values
  condition: action or process
falsepositives:
  - Installers that finish after a restart
---
title: Suspect scheduled task created by a command
id: 03a79a0b-a1d9-4bf6-8dcc-f0c36bec98ed
description: A command schedules a shell, a script or a program in a folder that any user can write.
author: Cordon
level: medium
tags: [attack.persistence, attack.t1053.005]
logsource:
  product: windows
  category: process_creation
detection:
  create:
    Image|endswith: '\schtasks.exe'
    CommandLine|contains: ['/create', '-create', '/change']
  target:
    CommandLine|contains:
      - cmd.exe
      - 'cmd /'
      - '%comspec%'
      - powershell
      - pwsh
      - mshta
      - wscript
      - cscript
      - '.bat'
      - '.vbs'
      - '.ps1'
      - '\temp\'
      - '\tmp\'
      - '%temp%'
      - '%tmp%'
      - '\users\public\'
      - '%public%'
      - '\downloads\'
      - '\$recycle.bin\'
      - '\perflogs\'
      - '\appdata\'
      - rundll32
      - regsvr32
      - '/sc minute'
  at:
    Image|endswith: '\at.exe'
    CommandLine|contains: [':* *.exe', ':* cmd', '/interactive']
  condition: (create and target) or at
falsepositives:
  - Installers and administrators' scripts
---
title: Run key starts a script or a suspect program
id: 2c2c5ecf-f26e-441f-998c-a8b30b76dd9f
description: A program that starts at logon is a shell or a script, or lies in a folder that any user can write.
author: Cordon
level: medium
tags: [attack.persistence, attack.t1547.001]
logsource:
  product: windows
  category: registry_set
detection:
  key:
    TargetObject|contains: ['\CurrentVersion\Run', '\Policies\Explorer\Run', '\Windows\Load']
  value:
    Details|contains:
      - cmd.exe
      - 'cmd /'
      - '%comspec%'
      - powershell
      - pwsh
      - mshta
      - wscript
      - cscript
      - '.bat'
      - '.vbs'
      - '.ps1'
      - '\temp\'
      - '\tmp\'
      - '%temp%'
      - '%tmp%'
      - '\users\public\'
      - '%public%'
      - '\downloads\'
      - '\$recycle.bin\'
      - '\perflogs\'
      - rundll32
      - regsvr32
      - '.js'
      - http
  writer:
    Image|endswith: ['\reg.exe', '\powershell.exe', '\wscript.exe', '\cscript.exe', '\mshta.exe', '\WmiPrvSE.exe']
  filter_cleanup:
    TargetObject|contains: '\RunOnce\'
    Details|contains: ['/c del ', '/c rmdir ']
  condition: key and (value or writer) and not filter_cleanup
falsepositives:
  - Installers that clean up after a restart
---
title: Autostart entry added by a command
id: 6e54c64b-1909-4cc1-9cf5-efba0a96f435
description: A command writes a registry value or a file that makes a program start by itself.
author: Cordon
level: medium
tags: [attack.persistence, attack.t1547.001, attack.t1546]
logsource:
  product: windows
  category: process_creation
detection:
  verb:
    CommandLine|contains: [' add ', Set-ItemProperty, New-ItemProperty, 'copy ']
  place:
    CommandLine|contains:
      - '\CurrentVersion\Run'
      - '\Explorer\Run'
      - '\Winlogon*Userinit'
      - '\Winlogon*/v Shell'
      - 'Image File Execution Options'
      - '\SilentProcessExit'
      - UserInitMprLogonScript
      - AppInit_DLLs
      - SCRNSAVE.EXE
      - '\Print\Monitors'
      - '\Programs\Startup'
      - '\InprocServer32*.dll'
  helper:
    CommandLine|contains: ['netsh*add helper', '/serverlevelplugindll', '/SetNotifyCmdLine']
  condition: (verb and place) or helper
falsepositives:
  - Installers and logon scripts
---
title: Rarely used autostart key set
id: 3a7d5d59-d886-47b9-aa45-2bd6a80581a5
description: >-
  A registry value was set that makes Windows load a program or a library, and that ordinary software leaves alone.
author: Cordon
level: medium
tags: [attack.persistence, attack.privilege-escalation, attack.t1546, attack.t1547]
logsource:
  product: windows
  category: registry_set
detection:
  value:
    TargetObject|endswith:
      - '\Image File Execution Options\\*\Debugger'
      - '\SilentProcessExit\\*\MonitorProcess'
      - '\Winlogon\Userinit'
      - '\Winlogon\Shell'
      - '\Environment\UserInitMprLogonScript'
      - '\Windows\AppInit_DLLs'
      - '\AppCertDlls\\*'
      - '\Command Processor\AutoRun'
      - '\Office test\Special\Perf\\*'
      - '\Parameters\ServerLevelPluginDll'
      - '\Environment\COR_PROFILER_PATH'
      - '\ScriptletURL\(Default)'
      - '\TimeProviders\\*\DllName'
      - '\Print\Monitors\\*\Driver'
      - '\Microsoft\NetSh\\*'
      - '\InstalledSDB\\*\DatabasePath'
  filter_default:
    Details: ['(Empty)', explorer.exe, 'C:\Windows\system32\userinit.exe,']
  filter_setup:
    Image|endswith: ['\system32\msiexec.exe', '\system32\poqexec.exe', '\TiWorker.exe', '\system32\spoolsv.exe']
  condition: value and not 1 of filter_*
falsepositives:
  - Debuggers, kiosk shells and printer drivers
---
title: COM class pointed at a temporary or public folder
id: 9e8ceda3-c397-4311-8508-fb0f094c2500
description: A COM class now loads its code from a folder that any user can write.
author: Cordon
level: medium
tags: [attack.persistence, attack.t1546.015]
logsource:
  product: windows
  category: registry_set
detection:
  server:
    TargetObject|endswith: ['\InprocServer32\(Default)', '\LocalServer32\(Default)']
    Details|contains:
      - '\temp\'
      - '\tmp\'
      - '%temp%'
      - '%tmp%'
      - '\users\public\'
      - '%public%'
      - '\downloads\'
      - '\$recycle.bin\'
      - '\perflogs\'
      - scrobj.dll
  condition: server
falsepositives:
  - Portable programs
---
title: Program or script put in a startup place
id: fc17601f-e311-46f6-ab35-a21d6304cb25
description: A program or a script was written where Windows, Office or PowerShell starts it by itself.
author: Cordon
level: medium
tags: [attack.persistence, attack.t1547.001, attack.t1137]
logsource:
  product: windows
  category: file_event
detection:
  startup:
    TargetFilename|contains: ['\Programs\Startup\', '\Word\STARTUP\', '\Excel\XLSTART\']
    TargetFilename|endswith:
      - '.exe'
      - '.dll'
      - '.bat'
      - '.cmd'
      - '.vbs'
      - '.vbe'
      - '.js'
      - '.jse'
      - '.hta'
      - '.ps1'
      - '.scr'
      - '.wll'
      - '.xll'
  profile:
    TargetFilename|endswith: ['PowerShell\\*profile.ps1', '\Outlook\VbaProject.OTM']
  condition: startup or profile
falsepositives:
  - Administrators' logon scripts and profiles
---
title: WMI subscription runs a command or a script
id: 7356a937-492b-49cd-a54d-93a5e439cae6
description: A permanent WMI consumer was registered that runs a command or a script when an event occurs.
author: Cordon
level: high
tags: [attack.persistence, attack.t1546.003]
logsource:
  product: windows
detection:
  sysmon:
    Provider_Name: Microsoft-Windows-Sysmon
    EventID: 20
    Operation: [Created, Modified]
  binding:
    Provider_Name: Microsoft-Windows-Sysmon
    EventID: 21
    Operation: Created
    Consumer|contains: [CommandLineEventConsumer, ActiveScriptEventConsumer]
  activity:
    Provider_Name: Microsoft-Windows-WMI-Activity
    EventID: 5861
    CONSUMER|contains: [CommandLineEventConsumer, ActiveScriptEventConsumer]
  filter_windows:
    CONSUMER|contains: BVTConsumer
  condition: (sysmon or binding or activity) and not filter_windows
falsepositives:
  - A few management and hardware agents
---
title: WMI subscription created by a command
id: 1979f9f5-bb1d-43e3-aa08-995b9f6dd6df
description: A command creates a WMI consumer that runs a command or a script.
author: Cordon
level: high
tags: [attack.persistence, attack.t1546.003]
logsource:
  product: windows
  category: process_creation
detection:
  command:
    CommandLine|contains:
      - 'CommandLineEventConsumer* create'
      - 'ActiveScriptEventConsumer* create'
      - '__FilterToConsumerBinding* create'
      - '__EventFilter* create'
  condition: command
falsepositives:
  - Management scripts
---
title: Logon screen backdoor (sticky keys)
id: b1d2b8ef-e92d-4094-9be7-3f73f7c2f837
description: An accessibility program was replaced by a shell, or a shell was started in its place at the logon screen.
author: Cordon
level: high
tags: [attack.persistence, attack.privilege-escalation, attack.t1546.008]
logsource:
  product: windows
  category: process_creation
detection:
  replace:
    CommandLine|contains:
      - 'copy*cmd.exe*sethc.exe'
      - 'copy*cmd.exe*utilman.exe'
      - 'copy*cmd.exe*osk.exe'
      - 'Execution Options\sethc.exe'
      - 'Execution Options\utilman.exe'
      - 'Execution Options\osk.exe'
      - 'Execution Options\magnify.exe'
      - 'Execution Options\narrator.exe'
  debugger:
    ParentImage|endswith: ['\winlogon.exe', '\utilman.exe']
    Image|endswith: ['\cmd.exe', '\powershell.exe']
    CommandLine|contains: &values
      - sethc.exe
      - utilman.exe
      - osk.exe
      - magnify.exe
      - narrator.exe
      - displayswitch.exe
      - atbroker.exe
  replaced:
    Image|endswith: *values
    Description: ['Windows Command Processor', 'Windows PowerShell']
  condition: replace or debugger or replaced
falsepositives:
  - Recovering a lost administrator's password
---
title: Debugger set for an accessibility program
id: 7f37f2c3-5fd9-46cd-95c5-e5adf737387a
description: Windows was told to start another program in place of one that the logon screen offers.
author: Cordon
level: high
tags: [attack.persistence, attack.privilege-escalation, attack.t1546.008]
logsource:
  product: windows
  category: registry_set
detection:
  value:
    TargetObject|endswith:
      - '\sethc.exe\Debugger'
      - '\utilman.exe\Debugger'
      - '\osk.exe\Debugger'
      - '\magnify.exe\Debugger'
      - '\narrator.exe\Debugger'
      - '\displayswitch.exe\Debugger'
      - '\atbroker.exe\Debugger'
  condition: value
falsepositives:
  - Recovering a lost administrator's password
---
title: User account created
id: 7fb1364c-72c6-41a0-8a24-4d42bcee80e4
description: A local or domain user account was created.
author: Cordon
level: low
tags: [attack.persistence, attack.t1136]
logsource:
  product: windows
  service: security
detection:
  account:
    EventID: 4720
  condition: account
falsepositives:
  - New staff, and setting up Windows
---
title: 'Hidden account: a user named like a computer'
id: ffac1d9f-ab2e-4a08-8906-6fbad5f00016
description: A user was created with a name that ends in $, which keeps it out of lists of users.
author: Cordon
level: high
tags: [attack.persistence, attack.defense-evasion, attack.t1136, attack.t1564.002]
logsource:
  product: windows
  service: security
detection:
  account:
    EventID: 4720
    TargetUserName|endswith: '$'
  filter_homegroup:
    TargetUserName: 'HomeGroupUser$'
    SubjectUserSid: S-1-5-18
  condition: account and not filter_homegroup
falsepositives:
  - Windows 7's HomeGroupUser$, which the machine creates for itself
---
title: Account hidden through the registry
id: c21c0d30-70fc-47ad-a747-2819b53d1e1d
description: >-
  An account was taken off the logon screen, or one named like a computer appeared in the local account database.
author: Cordon
level: medium
tags: [attack.persistence, attack.defense-evasion, attack.t1564.002]
logsource:
  product: windows
  category: registry_event
detection:
  key:
    TargetObject|contains: ['\SpecialAccounts\UserList\', '\Account\Users\Names\\*$']
  condition: key
falsepositives:
  - Products that hide their service account
---
title: Account renamed to or from a computer's name
id: eed16eb3-f8b6-4560-ad0a-ca7df7044b25
description: A rename added or dropped the final $, which hides a user or lets a computer pose as a domain controller.
author: Cordon
level: high
tags: [attack.privilege-escalation, attack.defense-evasion, attack.t1078.002, attack.t1036.010]
logsource:
  product: windows
  service: security
detection:
  rename:
    EventID: 4781
  was_computer:
    OldTargetUserName|endswith: '$'
  is_computer:
    NewTargetUserName|endswith: '$'
  condition: rename and ((was_computer and not is_computer) or (is_computer and not was_computer))
falsepositives:
  - Correcting a name by hand
---
title: Member added to an administrators' group
id: b6446597-29a9-4a2f-945b-f1797ae8c1bc
description: An account joined a group that administers the machine or the domain, or that gives remote access.
author: Cordon
level: medium
tags: [attack.persistence, attack.privilege-escalation, attack.t1098.007]
logsource:
  product: windows
  service: security
detection:
  added:
    EventID: [4728, 4732, 4756]
  builtin:
    TargetSid:
      - S-1-5-32-544
      - S-1-5-32-548
      - S-1-5-32-549
      - S-1-5-32-550
      - S-1-5-32-551
      - S-1-5-32-555
      - S-1-5-32-578
      - S-1-5-32-580
  domain:
    TargetSid|endswith: ['-512', '-516', '-518', '-519', '-520', '-526', '-527']
  named:
    TargetUserName|contains: admin
  condition: added and (builtin or domain or named)
falsepositives:
  - Planned changes, and setting up Windows
---
title: Account added or promoted by a command
id: 6cddd5c2-ecbc-4d18-b76f-3a7460bbb4f1
description: A command creates or enables a user, or adds one to a group.
author: Cordon
level: medium
tags: [attack.persistence, attack.t1136.001, attack.t1098]
logsource:
  product: windows
  category: process_creation
detection:
  net:
    Image|endswith: ['\net.exe', '\net1.exe']
    CommandLine|contains: ['user* /add', 'group* /add', 'user* /active:y']
  powershell:
    CommandLine|contains: [New-LocalUser, Add-LocalGroupMember]
  condition: net or powershell
falsepositives:
  - Administrators and set-up scripts
---
title: Guest account enabled
id: aa9dcf31-7b33-4c85-bd2e-b1be38f01000
description: The built-in Guest account was turned on.
author: Cordon
level: medium
tags: [attack.persistence, attack.t1078.001]
logsource:
  product: windows
  service: security
detection:
  guest:
    EventID: 4722
    TargetSid|endswith: '-501'
  condition: guest
falsepositives:
  - Kiosks and old file sharing
---
title: SID history added to an account
id: 1f2fe6de-457f-4380-a4ab-205027418549
description: An account was given another account's identifier, and with it that account's rights.
author: Cordon
level: medium
tags: [attack.persistence, attack.privilege-escalation, attack.t1134.005]
logsource:
  product: windows
  service: security
detection:
  added:
    EventID: [4765, 4766]
  changed:
    EventID: [4738, 4742]
    SidHistory|contains: S-1-
  condition: added or changed
falsepositives:
  - Migration between domains
---
title: Permissions changed on the domain or AdminSDHolder
id: 2d9a4688-5cf9-426a-85a4-0b7f36ef101f
description: The access list changed on the domain's root or on the template for administrators, which can grant DCSync.
author: Cordon
level: medium
tags: [attack.persistence, attack.privilege-escalation, attack.t1222.001, attack.t1098]
logsource:
  product: windows
  service: security
detection:
  change:
    EventID: 5136
    AttributeLDAPDisplayName: nTSecurityDescriptor
    OperationType: '%%14674'
  root:
    ObjectClass: domainDNS
  template:
    ObjectDN|startswith: 'CN=AdminSDHolder'
  condition: change and (root or template)
falsepositives:
  - Installing Exchange or Entra Connect
---
title: Permissions changed on a directory object
id: d006fb8c-6692-4d49-8246-9ae34c316f22
description: The access list or the owner of an object in Active Directory changed.
author: Cordon
level: low
tags: [attack.persistence, attack.t1222.001]
logsource:
  product: windows
  service: security
detection:
  change:
    EventID: 5136
    AttributeLDAPDisplayName: nTSecurityDescriptor
  condition: change
falsepositives:
  - Delegating administration
---
title: Kerberos delegation granted
id: 6ba98b09-35f3-4405-84b4-3647f72ef3c3
description: An account was allowed to act as other users.
author: Cordon
level: medium
tags: [attack.persistence, attack.privilege-escalation, attack.t1098, attack.t1134]
logsource:
  product: windows
  service: security
detection:
  attribute:
    EventID: 5136
    AttributeLDAPDisplayName: [msDS-AllowedToActOnBehalfOfOtherIdentity, msDS-AllowedToDelegateTo]
    OperationType: '%%14674'
  flag:
    EventID: [4738, 4742]
    UserAccountControl|contains: ['%%2093', '%%2098']
  target:
    EventID: [4738, 4742]
    AllowedToDelegateTo|contains: '/'
  condition: attribute or flag or target
falsepositives:
  - Setting up web and database servers
---
title: Service name added to a user account
id: bb1e24d6-6698-467b-9aec-4ebfce3f21ca
description: A user was given a service principal name, which lets anyone request a ticket to crack its password.
author: Cordon
level: medium
tags: [attack.credential-access, attack.persistence, attack.t1558.003, attack.t1098]
logsource:
  product: windows
  service: security
detection:
  name:
    EventID: 5136
    ObjectClass: user
    AttributeLDAPDisplayName: servicePrincipalName
    OperationType: '%%14674'
  condition: name
falsepositives:
  - Setting up a service account
---
title: Machine poses as a domain controller (DCShadow)
id: 3113cfcf-d0db-424b-91c5-e1ffafd80e68
description: A user gave a computer the service name of a global catalog, as a rogue domain controller needs.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1207]
logsource:
  product: windows
  service: security
detection:
  name:
    EventID: 4742
    ServicePrincipalNames|contains: 'GC/'
  filter_computer:
    SubjectUserName|endswith: '$'
  condition: name and not filter_computer
falsepositives:
  - Promoting a domain controller
---
title: Group Policy now runs a task or a script
id: e1c9dea9-9308-45f9-a7a6-23ce96ba7176
description: A policy gained the extension for scheduled tasks or scripts, which run on every machine that it covers.
author: Cordon
level: medium
tags: [attack.privilege-escalation, attack.persistence, attack.t1484.001]
logsource:
  product: windows
  service: security
detection:
  extension:
    EventID: 5136
    AttributeLDAPDisplayName: [gPCMachineExtensionNames, gPCUserExtensionNames]
    AttributeValue|contains: [AADCED64-746C-4633-A97C-D61349046527, '42B5FAAE-6536-11D2-AE5A-0000F87571E3']
    OperationType: '%%14674'
  condition: extension
falsepositives:
  - Planned changes of policy
---
title: Domain trust added or recovery password set
id: 77670875-56bc-4345-87e0-307f10991785
description: The domain trusts a new domain, or a controller's recovery password was set.
author: Cordon
level: medium
tags: [attack.persistence, attack.t1484.002, attack.t1098]
logsource:
  product: windows
  service: security
detection:
  change:
    EventID: [4706, 4794]
  condition: change
falsepositives:
  - Mergers, and planned changes of the password
---
title: Powerful user right granted
id: ffe52707-37c9-4401-8fde-9776f411d583
description: A user granted a right with which its holder can take over the machine or the domain.
author: Cordon
level: medium
tags: [attack.persistence, attack.privilege-escalation, attack.t1098, attack.t1134]
logsource:
  product: windows
  service: security
detection:
  right:
    EventID: 4704
    PrivilegeList|contains:
      - SeDebugPrivilege
      - SeTcbPrivilege
      - SeEnableDelegationPrivilege
      - SeCreateTokenPrivilege
      - SeLoadDriverPrivilege
      - SeBackupPrivilege
      - SeRestorePrivilege
      - SeTakeOwnershipPrivilege
  filter_policy:
    SubjectUserSid: S-1-5-18
  condition: right and not filter_policy
falsepositives:
  - Installing backup or database software
---
title: Web server wrote a script file
id: c053f765-6913-4212-8332-7ebfa8d9e141
description: A web or mail server's own process wrote a page that runs code, as when a web shell is planted.
author: Cordon
level: medium
tags: [attack.persistence, attack.t1505.003]
logsource:
  product: windows
  category: file_event
detection:
  write:
    Image|endswith:
      - '\w3wp.exe'
      - '\httpd.exe'
      - '\nginx.exe'
      - '\php-cgi.exe'
      - '\tomcat*.exe'
      - '\MSExchangeMailboxReplication.exe'
      - '\sqlservr.exe'
    TargetFilename|endswith: ['.aspx', '.asp', '.ashx', '.asmx', '.jsp', '.jspx', '.php', '.exe', '.bat', '.ps1']
  condition: write
falsepositives:
  - Applications that update themselves
---
title: SQL Server allowed to run commands
id: 473fc59d-8f65-4752-b665-fdbd422e8d58
description: >-
  An option was turned on, or a procedure was called, with which SQL Server runs programs of the operating system.
author: Cordon
level: medium
tags: [attack.execution, attack.persistence, attack.t1505.001]
logsource:
  product: windows
  service: application
detection:
  option:
    EventID: 15457
    Provider_Name|startswith: MSSQL
    Data: [xp_cmdshell, 'Ole Automation Procedures', 'clr enabled']
  turned_on:
    Data3: 1
  blocked:
    EventID: 15281
    Data|contains: xp_cmdshell
  audited:
    EventID: 33205
    Data|contains: [xp_cmdshell, sp_procoption]
  condition: (option and turned_on) or blocked or audited
falsepositives:
  - Database administrators' maintenance jobs
---
title: SQL Server administrator added or audit stopped
id: 24ac7b48-5b76-4334-8e94-b980bc21be19
description: SQL Server's audit shows a new member of a powerful role, the sa account enabled, or an audit turned off.
author: Cordon
level: medium
tags: [attack.persistence, attack.defense-evasion, attack.t1098, attack.t1562.002]
logsource:
  product: windows
  service: application
detection:
  statement:
    EventID: 33205
    Data|contains:
      - 'sysadmin*add member'
      - 'db_owner*add member'
      - sp_addsrvrolemember
      - 'alter login*sa*enable'
      - 'alter*audit*state*=*off'
      - 'drop server audit'
      - 'drop database audit'
  condition: statement
falsepositives:
  - Database administrators' planned changes
---
title: Scheduled task registered
id: 11cb1b6c-8be0-40fd-8fa8-ae9d6d1f9847
name: task_created
description: A scheduled task was created.
author: Cordon
level: informational
tags: [attack.execution, attack.t1053.005]
logsource:
  product: windows
detection:
  audited:
    Provider_Name: Microsoft-Windows-Security-Auditing
    EventID: 4698
  scheduler:
    Provider_Name: Microsoft-Windows-TaskScheduler
    EventID: 106
  condition: audited or scheduler
falsepositives:
  - Installers
---
title: Scheduled task removed
id: ee67e7d2-0253-4e67-a23d-8165f0dddf43
name: task_deleted
description: A scheduled task was deleted.
author: Cordon
level: informational
tags: [attack.execution, attack.t1053.005]
logsource:
  product: windows
detection:
  audited:
    Provider_Name: Microsoft-Windows-Security-Auditing
    EventID: 4699
  scheduler:
    Provider_Name: Microsoft-Windows-TaskScheduler
    EventID: 141
  filter_windows:
    TaskName|startswith: ['\Microsoft\', '\OneDrive', '\CreateExplorerShellUnelevatedTask']
  condition: (audited or scheduler) and not filter_windows
falsepositives:
  - Installers
---
title: Scheduled task created and deleted at once
id: 9a91c160-1c36-4e52-9954-526fa972fba1
description: A task existed for less than a minute, as one does that only serves to run a command from another machine.
author: Cordon
level: medium
tags: [attack.execution, attack.lateral-movement, attack.t1053.005]
correlation:
  type: temporal_ordered
  rules: [task_created, task_deleted]
  group-by: [Computer, TaskName]
  timespan: 1m
falsepositives:
  - Installers that use a task to change user
---
title: Account made
id: b798d242-96d0-4753-b1c6-9d61673433b6
name: account_created
description: A user account was created.
author: Cordon
level: informational
tags: [attack.persistence, attack.t1136]
logsource:
  product: windows
  service: security
detection:
  account:
    EventID: 4720
  condition: account
falsepositives:
  - New staff
---
title: Account removed
id: 971e6258-60de-4844-8ede-b1988749a360
name: account_deleted
description: A user account was deleted.
author: Cordon
level: informational
tags: [attack.defense-evasion, attack.t1070.009]
logsource:
  product: windows
  service: security
detection:
  account:
    EventID: 4726
  filter_setup:
    TargetUserName|startswith: defaultuser
  condition: account and not filter_setup
falsepositives:
  - Staff who leave
---
title: Account created and deleted within an hour
id: a405e49e-e699-429f-b3e3-f37f8c6e7f89
description: An account existed only briefly, as one does that an intruder uses and then removes.
author: Cordon
level: medium
tags: [attack.persistence, attack.defense-evasion, attack.t1136, attack.t1070.009]
correlation:
  type: temporal_ordered
  rules: [account_created, account_deleted]
  group-by: [TargetSid]
  timespan: 1h
falsepositives:
  - Correcting a mistake, and tests
---
title: Exchange made to write a web page
id: 2c62b1a3-8a00-40a5-97d8-10531474e135
description: A mailbox export, a certificate request or a directory's address was used to plant a web shell.
author: Cordon
level: high
tags: [attack.persistence, attack.t1505.003]
logsource:
  product: windows
  service: msexchange-management
detection:
  command:
    Data|contains: [New-MailboxExportRequest, New-ExchangeCertificate, Set-OabVirtualDirectory]
  page:
    Data|contains: ['.aspx', '<script']
  condition: command and page
falsepositives:
  - Authorised security tests
---
title: Web server or Exchange module installed
id: da5f0749-fc58-4bd5-8ffb-93b81cb95e50
description: A command adds code that sees every request to IIS or every message in Exchange.
author: Cordon
level: medium
tags: [attack.persistence, attack.t1505.004, attack.t1505.002]
logsource:
  product: windows
  category: process_creation
detection:
  command:
    CommandLine|contains: ['appcmd*install module', 'appcmd*add module', New-WebGlobalModule, Install-TransportAgent]
  condition: command
falsepositives:
  - Installing a product

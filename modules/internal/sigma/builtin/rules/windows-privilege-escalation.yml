title: UAC bypass prepared in the registry
id: 02cc4332-eb99-4e4c-aabc-3aeaf3ec83c6
description: A user's registry key was set that a self-elevating Windows program reads to decide what to run.
author: Cordon
level: high
tags: [attack.privilege-escalation, attack.defense-evasion, attack.t1548.002]
logsource:
  product: windows
  category: registry_set
detection:
  handler:
    TargetObject|contains:
      - 'Classes\ms-settings\shell\open\command'
      - 'Classes\ms-settings\CurVer'
      - '_Classes\mscfile\shell\open\command'
      - '_Classes\exefile\shell\runas\command'
      - '_Classes\exefile\shell\open\command'
      - '_Classes\Folder\shell\open\command'
      - '_Classes\Launcher.SystemSettings\shell\open\command'
      - '_Classes\AppX82a6gwre4fdg3bt635tn5ctqjf8msdd2\Shell\open\command'
      - '\App Paths\control.exe\'
    TargetObject|startswith: ['HKU\', 'HKCU\', '\REGISTRY\USER\']
  windir:
    TargetObject|endswith: ['\Environment\windir', '\Environment\systemroot']
    TargetObject|startswith: ['HKU\', 'HKCU\', '\REGISTRY\USER\']
  condition: handler or windir
falsepositives:
  - Authorised security tests
---
title: UAC bypass prepared by a command
id: 8da1e85c-0a6f-4572-a869-5cbd91f3da4f
description: A command writes the registry key that a self-elevating Windows program reads to decide what to run.
author: Cordon
level: high
tags: [attack.privilege-escalation, attack.defense-evasion, attack.t1548.002]
logsource:
  product: windows
  category: process_creation
detection:
  verb:
    CommandLine|contains: [' add ', New-Item, Set-Item]
  key:
    CommandLine|contains:
      - '\Classes\ms-settings\shell\open'
      - '\Classes\mscfile\shell\open'
      - '\Classes\exefile\shell\runas'
      - 'HKCU*\Classes\Folder\shell\open'
      - 'HKCU\Environment*/v windir'
  condition: verb and key
falsepositives:
  - Authorised security tests
---
title: 'UAC bypass: a self-elevating program started a shell'
id: bc6dfee2-7a8b-482c-8279-558a20b98f72
description: >-
  A Windows program that elevates without a prompt started a shell, or a program ran from an imitation of System32.
author: Cordon
level: high
tags: [attack.privilege-escalation, attack.defense-evasion, attack.t1548.002]
logsource:
  product: windows
  category: process_creation
detection:
  child:
    ParentImage|endswith:
      - '\fodhelper.exe'
      - '\computerdefaults.exe'
      - '\eventvwr.exe'
      - '\sdclt.exe'
      - '\wsreset.exe'
      - '\slui.exe'
      - '\changepk.exe'
      - '\CompMgmtLauncher.exe'
      - '\sysprep.exe'
      - '\cliconfg.exe'
      - '\migwiz.exe'
      - '\pkgmgr.exe'
      - '\consent.exe'
      - '\dccw.exe'
      - '\mcx2prov.exe'
      - '\winsat.exe'
      - '\SystemPropertiesAdvanced.exe'
    Image|endswith: ['\cmd.exe', '\powershell.exe', '\pwsh.exe', '\mshta.exe', '\wscript.exe', '\cscript.exe']
  elevated_com:
    ParentCommandLine|contains: ['3E5FC7F9-9A51-4367-9063-A120244FBEC7', D2E7041B-2927-42FB-8E9F-7CE93B6DC937]
    Image|endswith:
      - '\cmd.exe'
      - '\powershell.exe'
      - '\pwsh.exe'
      - '\mshta.exe'
      - '\wscript.exe'
      - '\cscript.exe'
      - '\rundll32.exe'
      - '\regsvr32.exe'
  imitation:
    Image|contains: ':\Windows \System32\'
  condition: child or elevated_com or imitation
falsepositives:
  - Authorised security tests
---
title: Library planted for a Windows program to load
id: e04e5912-c27b-45a9-94ff-ebf5238cb4eb
description: A library was written under a name, or in a place, from which a privileged Windows program loads it.
author: Cordon
level: medium
tags: [attack.privilege-escalation, attack.persistence, attack.t1574.001, attack.t1548.002]
logsource:
  product: windows
  category: file_event
detection:
  library:
    TargetFilename|endswith:
      - '\System32\wlbsctrl.dll'
      - '\System32\TSMSISrv.dll'
      - '\System32\TSVIPSrv.dll'
      - '\System32\WptsExtensions.dll'
      - '\System32\ualapi.dll'
      - '\System32\phoneinfo.dll'
      - '\System32\WindowsCoreDeviceInfo.dll'
      - '\System32\oci.dll'
      - '\System32\ntwdblib.dll'
      - '\wbem\wbemcomn.dll'
      - '\sysprep\\*.dll'
      - '\migwiz\cryptbase.dll'
      - '\System32\wow64log.dll'
      - '.exe.local\\*.dll'
      - '\WindowsApps\srrstr.dll'
      - ':\Windows \System32\\*'
  filter_setup:
    Image|endswith: ['\TiWorker.exe', '\poqexec.exe', '\TrustedInstaller.exe']
  condition: library and not filter_setup
falsepositives:
  - Windows updates and driver installers
---
title: Windows program loaded an unsigned library of a user
id: 7159fd37-6cbe-45ff-8604-994f3ead8065
description: >-
  A program in System32 loaded an unsigned library from a user's or a temporary folder, or LSASS loaded one at all.
author: Cordon
level: medium
tags: [attack.privilege-escalation, attack.defense-evasion, attack.t1574.001]
logsource:
  product: windows
  category: image_load
detection:
  user_library:
    Image|contains: '\Windows\System32\'
    ImageLoaded|contains: [':\Users\', '\Temp\', '\sysprep\']
    Signed: 'false'
  lsass:
    Image|endswith: '\lsass.exe'
    Signed: 'false'
  condition: user_library or lsass
falsepositives:
  - Installers, and unsigned password filters
---
title: Token stolen through a named pipe (getsystem)
id: 117ee521-a8d5-4352-a9f5-f8dc6f52fb40
description: A service's shell wrote a word to a pipe, so that the pipe's owner could take its SYSTEM token.
author: Cordon
level: high
tags: [attack.privilege-escalation, attack.t1134.001]
logsource:
  product: windows
  category: process_creation
detection:
  echo:
    CommandLine|contains: '/c echo * > \\\\.\pipe\'
    ParentImage|endswith: '\services.exe'
  library:
    CommandLine|contains: 'rundll32*.dll,a /p:'
  condition: echo or library
falsepositives:
  - Authorised security tests
---
title: Potato attack's named pipe
id: 97f173a3-db36-49dd-a572-046f80f7ca3b
description: >-
  A pipe imitates the spooler's or the RPC mapper's under another prefix, to lure a SYSTEM service into connecting.
author: Cordon
level: high
tags: [attack.privilege-escalation, attack.t1134.001]
logsource:
  product: windows
  category: pipe_created
detection:
  pipe:
    PipeName|endswith: ['\\*\pipe\spoolss', '\\*\pipe\epmapper', '\\*\pipe\srvsvc']
  condition: pipe
falsepositives:
  - Authorised security tests
---
title: Service account's program started a SYSTEM shell
id: 25634573-458f-4a62-bf7f-ea2c7d5c0a79
description: A process of a restricted service account has a shell running as SYSTEM for its child.
author: Cordon
level: high
tags: [attack.privilege-escalation, attack.t1134.002]
logsource:
  product: windows
  category: process_creation
detection:
  child:
    ParentUser|contains: ['\NETWORK SERVICE', '\LOCAL SERVICE', 'IIS APPPOOL\', 'NT SERVICE\MSSQL']
    User|endswith: '\SYSTEM'
    Image|endswith: ['\cmd.exe', '\powershell.exe', '\whoami.exe']
  filter_wmi:
    ParentImage|endswith: '\WmiPrvSE.exe'
  condition: child and not filter_wmi
falsepositives:
  - Authorised security tests
---
title: Core Windows process started a shell
id: f8031eb1-f516-406f-a6a0-91111f650830
description: >-
  LSASS, the logon process or the print spooler has a shell for a child, as after an exploit or a forged parent.
author: Cordon
level: medium
tags: [attack.privilege-escalation, attack.defense-evasion, attack.t1134.004, attack.t1055]
logsource:
  product: windows
  category: process_creation
detection:
  child:
    ParentImage|endswith:
      - '\lsass.exe'
      - '\winlogon.exe'
      - '\spoolsv.exe'
      - '\csrss.exe'
      - '\dns.exe'
      - '\LogonUI.exe'
      - '\SearchIndexer.exe'
    Image|endswith:
      - '\cmd.exe'
      - '\powershell.exe'
      - '\pwsh.exe'
      - '\mshta.exe'
      - '\wscript.exe'
      - '\whoami.exe'
      - '\net.exe'
  condition: child
falsepositives:
  - Printer drivers' set-up, and a kiosk's own shell
---
title: Print spooler abused to load code
id: 27bc31f9-981d-4fcf-8621-bcc5e33351ac
description: The spooler failed to load a plug-in, kept a replaced driver, or got a port that is a program's file.
author: Cordon
level: medium
tags: [attack.privilege-escalation, attack.t1068, attack.t1547.012]
logsource:
  product: windows
detection:
  plug_in:
    Provider_Name: Microsoft-Windows-PrintService
    EventID: 808
    ErrorCode: ['0x45a', '0x7e']
  driver:
    Provider_Name: Microsoft-Windows-Sysmon
    EventID: 11
    TargetFilename|contains: '\spool\drivers\x64\3\old\1\\*.dll'
  port:
    Provider_Name: Microsoft-Windows-Sysmon
    EventID: 13
    TargetObject|endswith: ['\CurrentVersion\Ports\\*.dll', '\CurrentVersion\Ports\\*.exe']
  condition: plug_in or driver or port
falsepositives:
  - Faulty printer drivers
---
title: Kerberos logon relayed to the same machine
id: 68840a53-2a25-4765-b648-b9fee236ba5f
description: The built-in administrator logged on with Kerberos over the loopback address, as KrbRelayUp does.
author: Cordon
level: medium
tags: [attack.privilege-escalation, attack.credential-access, attack.t1557, attack.t1558]
logsource:
  product: windows
  service: security
detection:
  logon:
    EventID: 4624
    LogonType: 3
    AuthenticationPackageName: Kerberos
    IpAddress: '127.0.0.1'
    TargetUserSid|endswith: '-500'
  condition: logon
falsepositives:
  - An administrator's local tools on a domain controller
---
title: Certificate requested in another account's name
id: a5d7160c-52cc-4f9a-b6b3-b6c2d53fd1e5
description: A certificate request names its own user principal, which a lax template turns into a logon as anyone.
author: Cordon
level: medium
tags: [attack.privilege-escalation, attack.credential-access, attack.t1649]
logsource:
  product: windows
  service: security
detection:
  request:
    EventID: [4886, 4887]
    Attributes|contains: 'san:*upn='
  condition: request
falsepositives:
  - Enrolment agents and device management
---
title: Code injected into LSASS
id: 83e21e9e-f2c2-4342-bfa9-07d212db3d72
description: A program started a thread inside the process that holds passwords.
author: Cordon
level: high
tags: [attack.credential-access, attack.defense-evasion, attack.t1055, attack.t1003.001]
logsource:
  product: windows
  category: create_remote_thread
detection:
  thread:
    TargetImage|endswith: '\lsass.exe'
  filter_products:
    SourceImage|contains: [':\Program Files', '\Windows Defender\', '\System32\csrss.exe', '\System32\wininit.exe']
  condition: thread and not filter_products
falsepositives:
  - Security products installed outside Program Files
---
title: Thread injected into another process
id: 61a9b648-fceb-4297-98d3-995d93703400
description: >-
  A script host, an Office program or a program outside the installed ones started a thread in another process.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.privilege-escalation, attack.t1055]
logsource:
  product: windows
  category: create_remote_thread
detection:
  host:
    SourceImage|endswith:
      - '\cmd.exe'
      - '\powershell.exe'
      - '\pwsh.exe'
      - '\mshta.exe'
      - '\wscript.exe'
      - '\cscript.exe'
      - '\rundll32.exe'
      - '\regsvr32.exe'
      - '\winword.exe'
      - '\excel.exe'
      - '\msbuild.exe'
      - '\mavinject.exe'
      - '\notepad.exe'
  unusual:
    SourceImage|contains: ':\'
  installed:
    SourceImage|contains: [':\Program Files', ':\Windows\System32\', ':\Windows\SysWOW64\', '\Windows Defender\']
  condition: host or (unusual and not installed)
falsepositives:
  - Debuggers and accessibility tools
---
title: Process opened for injection by code with no file
id: 6f8a6ade-8806-49e5-85dc-388b12a9b12c
description: Code that no file backs took full control of another process.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.privilege-escalation, attack.t1055]
logsource:
  product: windows
  category: process_access
detection:
  access:
    GrantedAccess: ['0x1fffff', '0x1f3fff', '0x1f1fff', '0x1f0fff', '0x143a', '0x147a']
    CallTrace|contains: 'UNKNOWN('
  filter_products:
    SourceImage|contains: [':\Program Files', '\Windows Defender\']
  filter_start:
    CallTrace|contains: '\System.ni.dll'
  condition: access and not 1 of filter_*
falsepositives:
  - Programs that compile code as they run
---
title: Process hollowed or its image replaced
id: 5396ce6a-9e06-4579-9dc7-29a23bee9e44
description: A process's code in memory is not that of its file.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1055.012]
logsource:
  product: windows
  category: process_tampering
detection:
  tampering:
    Type|contains: replaced
  filter_installed:
    Image|contains: ':\Program Files'
  condition: tampering and not filter_installed
falsepositives:
  - Browsers and developer tools that patch themselves
---
title: Vulnerable driver installed
id: ba1bb217-d0f7-4691-9ab5-6057b80a009c
description: A driver was installed that attackers bring along to reach the kernel.
author: Cordon
level: medium
tags: [attack.privilege-escalation, attack.defense-evasion, attack.t1068]
logsource:
  product: windows
detection:
  driver:
    Provider_Name: 'Service Control Manager'
    EventID: 7045
    ImagePath|contains: &values
      - rtcore64.sys
      - dbutil_2_3.sys
      - '\gdrv.sys'
      - mhyprot2.sys
      - '\capcom.sys'
      - iqvw64e.sys
      - kprocesshacker.sys
      - truesight.sys
      - zamguard64.sys
  driver_audited:
    Provider_Name: Microsoft-Windows-Security-Auditing
    EventID: 4697
    ServiceFileName|contains: *values
  condition: driver or driver_audited
falsepositives:
  - Old overclocking and firmware tools

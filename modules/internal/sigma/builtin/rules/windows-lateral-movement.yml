title: Remote execution tool installed its service
id: d4950cc3-c6b5-4161-80fc-98f58197dfe6
description: >-
  The service of PsExec or of a tool like it was installed, so someone ran commands here from another machine.
author: Cordon
level: medium
tags: [attack.lateral-movement, attack.execution, attack.t1569.002, attack.t1021.002]
logsource:
  product: windows
detection:
  tool:
    Provider_Name: 'Service Control Manager'
    EventID: 7045
    ImagePath|contains: &values [psexesvc, paexec, remcom, winexesvc, csexecsvc]
  tool_audited:
    Provider_Name: Microsoft-Windows-Security-Auditing
    EventID: 4697
    ServiceFileName|contains: *values
  name:
    EventID: [7045, 4697]
    ServiceName|startswith: *values
  condition: tool or tool_audited or name
falsepositives:
  - Administrators who use PsExec
---
title: Service runs an attack framework's command
id: 6c3b8da1-501d-46a4-8f2d-4eb04a1f3b01
description: A new service runs a one-off command of the kind that Impacket, Metasploit and Cobalt Strike install.
author: Cordon
level: high
tags: [attack.lateral-movement, attack.execution, attack.t1569.002, attack.t1543.003]
logsource:
  product: windows
detection:
  command:
    Provider_Name: 'Service Control Manager'
    EventID: 7045
    ImagePath|contains: &values
      - '%comspec% /q /c'
      - '%comspec% /b /c'
      - '\__output'
      - 'echo*\pipe\'
      - '\\\\127.0.0.1\admin$\'
      - 'powershell* -enc'
      - 'powershell* -e '
      - 'powershell*-w hidden'
      - 'powershell*frombase64string'
      - 'powershell*downloadstring'
      - 'rundll32*.dll,a /p:'
      - mimidrv
      - mimikatz
      - pwdump
      - gsecdump
      - wceservice
  command_audited:
    Provider_Name: Microsoft-Windows-Security-Auditing
    EventID: 4697
    ServiceFileName|contains: *values
  condition: command or command_audited
falsepositives:
  - Authorised security tests
---
title: Service with a random name, as from Impacket
id: 68d6cf4d-8542-4892-ba8c-3b8092958d66
description: A service with a four-letter name runs a program of eight letters straight from the Windows folder.
author: Cordon
level: medium
tags: [attack.lateral-movement, attack.t1569.002]
logsource:
  product: windows
  service: system
detection:
  service:
    EventID: 7045
    ServiceName|re: '^[A-Za-z]{4}$'
    ImagePath|re: '(?i)^%systemroot%\\[a-z]{8}\.exe$'
  condition: service
falsepositives:
  - Products with equally short names
---
title: Impacket remote shell command
id: c8864e51-8b70-4350-b3cf-9c531676b623
description: A shell sends its output to a file for collection, as wmiexec, smbexec, dcomexec and atexec do.
author: Cordon
level: high
tags: [attack.lateral-movement, attack.execution, attack.t1047, attack.t1021.002]
logsource:
  product: windows
  category: process_creation
detection:
  command:
    CommandLine|contains:
      - '\\\\127.0.0.1\ADMIN$\__'
      - '\\\\127.0.0.1\C$\__'
      - '/Q /c*1> \Windows\Temp\\*2>&1'
      - '/Q /c*1> \\\\127.0.0.1\'
  task:
    ParentImage|endswith: ['\svchost.exe', '\taskeng.exe']
    CommandLine|re: '(?i)/C .* > \S*(windows|%windir%)\\Temp\\[a-z]{8}\.tmp 2>&1'
  condition: command or task
falsepositives:
  - Authorised security tests
---
title: Remote execution pipe opened over IPC$
id: 00ba4597-7630-4418-8f25-8d6bcd63fae1
description: Another machine opened the named pipes through which PsExec and tools like it carry a shell.
author: Cordon
level: medium
tags: [attack.lateral-movement, attack.t1021.002, attack.t1569.002]
logsource:
  product: windows
  service: security
detection:
  pipe:
    EventID: 5145
    ShareName|endswith: '\IPC$'
    RelativeTargetName|contains: [psexesvc, remcom_, paexec, csexecsvc, '-stdin', '-stdout', '-stderr']
  condition: pipe
falsepositives:
  - Administrators who use PsExec
---
title: Services or tasks managed from another machine
id: 4eb72e48-453d-4791-a877-1435d0a7bbdd
description: A user on another machine opened the pipe of the service manager, the task scheduler or the registry.
author: Cordon
level: low
tags: [attack.lateral-movement, attack.t1021.002, attack.t1053.005]
logsource:
  product: windows
  service: security
detection:
  pipe:
    EventID: 5145
    ShareName|endswith: '\IPC$'
    RelativeTargetName: [svcctl, atsvc, winreg]
  filter_computer:
    SubjectUserName|endswith: '$'
  condition: pipe and not filter_computer
falsepositives:
  - Remote administration and monitoring
---
title: Program copied to an administrative share
id: b0bab379-e707-4ac4-92f5-bfc3112f9b51
description: A user wrote a program or a script to ADMIN$ or C$ from another machine.
author: Cordon
level: medium
tags: [attack.lateral-movement, attack.t1570, attack.t1021.002]
logsource:
  product: windows
  service: security
detection:
  write:
    EventID: 5145
    ShareName|endswith: ['\ADMIN$', '\C$']
    RelativeTargetName|endswith: ['.exe', '.dll', '.bat', '.cmd', '.ps1', '.vbs', '.hta', '.sys']
    AccessList|contains: '%%4417'
  filter_computer:
    SubjectUserName|endswith: '$'
  condition: write and not filter_computer
falsepositives:
  - Software deployment
---
title: Impacket output file read over a share
id: 27cdd21e-8659-4146-8265-3208404c74bf
description: Another machine opened the file in which an Impacket shell leaves a command's output.
author: Cordon
level: high
tags: [attack.lateral-movement, attack.t1021.002, attack.t1047]
logsource:
  product: windows
  service: security
detection:
  file:
    EventID: 5145
    ShareName|endswith: ['\ADMIN$', '\C$']
    RelativeTargetName|re: '^__(output|[0-9]{5}[0-9.]*)$'
  condition: file
falsepositives:
  - Authorised security tests
---
title: Pipe used to force authentication opened
id: 5652a042-bd01-449f-855d-332cde61f1d0
description: Another machine opened the encrypting file system's or DFS's pipe anonymously, as PetitPotam does.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1187]
logsource:
  product: windows
  service: security
detection:
  pipe:
    EventID: 5145
    ShareName|endswith: '\IPC$'
    RelativeTargetName: [efsrpc, lsarpc, netdfs, FssagentRpc]
    SubjectUserName: 'ANONYMOUS LOGON'
  condition: pipe
falsepositives:
  - Vulnerability scanners
---
title: Named pipe of an attack tool
id: 8d7279aa-acf7-40ab-bdb5-ea575189a3b7
description: A pipe has a default name of Cobalt Strike or of a password dumper.
author: Cordon
level: high
tags: [attack.lateral-movement, attack.execution, attack.t1559, attack.t1021.002]
logsource:
  product: windows
  category: pipe_created
detection:
  pipe:
    PipeName|startswith:
      - '\MSSE-*-server'
      - '\postex_'
      - '\msagent_'
      - '\lsadump'
      - '\cachedump'
      - '\wceservicepipe'
      - '\gruntsvc'
      - '\imposecost'
  condition: pipe
falsepositives:
  - Authorised security tests
---
title: Named pipe of a remote execution tool
id: 799ce371-ed78-4ac9-87db-540a0601837f
description: A pipe of PsExec or of a tool like it was used.
author: Cordon
level: medium
tags: [attack.lateral-movement, attack.t1569.002]
logsource:
  product: windows
  category: pipe_created
detection:
  pipe:
    PipeName|contains: ['\psexesvc', '\remcom_', '\paexec', '\csexecsvc', '-stdin', '-stderr']
  condition: pipe
falsepositives:
  - Administrators who use PsExec
---
title: Shell started through WMI
id: 55131ba1-bd66-48cb-8845-a8ecacb5714d
description: WMI's provider host started a shell or a script host, as it does for a remote command.
author: Cordon
level: medium
tags: [attack.lateral-movement, attack.execution, attack.t1047]
logsource:
  product: windows
  category: process_creation
detection:
  child:
    ParentImage|endswith: ['\WmiPrvSE.exe', '\wbem\scrcons.exe']
    Image|endswith:
      - '\cmd.exe'
      - '\powershell.exe'
      - '\pwsh.exe'
      - '\mshta.exe'
      - '\wscript.exe'
      - '\cscript.exe'
      - '\rundll32.exe'
      - '\regsvr32.exe'
  filter_agent:
    CommandLine|contains: '\Windows\CCM\'
  condition: child and not filter_agent
falsepositives:
  - Management agents such as Configuration Manager
---
title: Program started through WinRM
id: 447d50ff-6732-4534-a050-ff7c88c638aa
description: A remote PowerShell or WinRS session started a program.
author: Cordon
level: medium
tags: [attack.lateral-movement, attack.t1021.006]
logsource:
  product: windows
  category: process_creation
detection:
  child:
    ParentImage|endswith: ['\wsmprovhost.exe', '\winrshost.exe']
  filter_helpers:
    Image|endswith: ['\conhost.exe', '\csc.exe', '\WerFault.exe']
  condition: child and not filter_helpers
falsepositives:
  - Remote administration
---
title: Program started through DCOM
id: 801234fe-9738-4eff-a604-80cf786218ec
description: The management console started a shell for a DCOM client, or the HTML application host was started for one.
author: Cordon
level: medium
tags: [attack.lateral-movement, attack.t1021.003]
logsource:
  product: windows
  category: process_creation
detection:
  console:
    ParentImage|endswith: '\mmc.exe'
    ParentCommandLine|contains: '-Embedding'
    Image|endswith:
      - '\cmd.exe'
      - '\powershell.exe'
      - '\pwsh.exe'
      - '\mshta.exe'
      - '\wscript.exe'
      - '\cscript.exe'
      - '\rundll32.exe'
      - '\regsvr32.exe'
  html_host:
    Image|endswith: '\mshta.exe'
    CommandLine|contains: '-Embedding'
  condition: console or html_host
falsepositives:
  - Snap-ins that run scripts
---
title: Command run on another machine
id: dfb2f570-0957-4429-a24d-5a0c8eadfc0f
description: A command starts a process, a service or a task on another machine.
author: Cordon
level: medium
tags: [attack.lateral-movement, attack.t1047, attack.t1021]
logsource:
  product: windows
  category: process_creation
detection:
  wmi:
    CommandLine|contains: 'wmic*/node:*call*create'
  service:
    Image|endswith: '\sc.exe'
    CommandLine|contains: ['\\\\* create ', '\\\\* config ']
  task:
    CommandLine|contains|all: [schtasks, ' /s ', ' /create']
  winrm:
    CommandLine|contains: ['winrs* -r:', 'winrs* /r:', 'winrm* invoke *create']
  psexec:
    CommandLine|contains: ['psexec*\\\\', 'paexec*\\\\']
  condition: wmi or service or task or winrm or psexec
falsepositives:
  - Remote administration
---
title: Shell started by PsExec or the service manager
id: 13445da5-831b-454c-942b-0eb61f8310f0
description: A shell ran as a service, or as the child of a remote execution tool's service.
author: Cordon
level: medium
tags: [attack.execution, attack.lateral-movement, attack.t1569.002]
logsource:
  product: windows
  category: process_creation
detection:
  child:
    ParentImage|endswith: ['\services.exe', '\PSEXESVC.exe', '\RemComSvc.exe', '\winexesvc.exe']
    Image|endswith:
      - '\cmd.exe'
      - '\powershell.exe'
      - '\pwsh.exe'
      - '\mshta.exe'
      - '\wscript.exe'
      - '\cscript.exe'
      - '\regsvr32.exe'
  condition: child
falsepositives:
  - Administrators who use PsExec, and services wrapped in a batch file
---
title: Logon with injected credentials (pass-the-hash)
id: bcd3ede5-8b07-4dd8-ba8a-c39a0adaa1a8
description: A process was given other credentials for the network, as by pass-the-hash or runas /netonly.
author: Cordon
level: medium
tags: [attack.lateral-movement, attack.defense-evasion, attack.t1550.002]
logsource:
  product: windows
  service: security
detection:
  logon:
    EventID: 4624
    LogonType: 9
    LogonProcessName|contains: seclogo
  condition: logon
falsepositives:
  - Administrators who use runas /netonly
---
title: Logon from a public address
id: f1b55149-5a12-4376-8f04-2105977d2d3c
description: An account logged on from an address on the internet.
author: Cordon
level: low
tags: [attack.initial-access, attack.t1078, attack.t1133]
logsource:
  product: windows
  service: security
detection:
  logon:
    EventID: [4624, 4768]
  address:
    IpAddress|cidr: ['0.0.0.0/0', '2000::/3']
  mapped_address:
    IpAddress|startswith: '::ffff:'
  filter_private:
    IpAddress|cidr:
      - '0.0.0.0/8'
      - '10.0.0.0/8'
      - '100.64.0.0/10'
      - '127.0.0.0/8'
      - '169.254.0.0/16'
      - '172.16.0.0/12'
      - '192.168.0.0/16'
      - '224.0.0.0/3'
  filter_mapped_private:
    IpAddress|re: '^::ffff:(10|127|169\.254|192\.168|172\.(1[6-9]|2[0-9]|3[01]))\.'
  filter_refused:
    EventID: 4768
    Status|re: '^0x0*[1-9a-fA-F]'
  condition: logon and (address or mapped_address) and not 1 of filter_*
falsepositives:
  - Remote workers, and networks that use public addresses inside
---
title: Logon with a password sent as clear text
id: 7358a914-36a1-49f5-9e4c-a996ef59bc45
description: A network logon handed Windows the password itself.
author: Cordon
level: low
tags: [attack.credential-access, attack.t1078]
logsource:
  product: windows
  service: security
detection:
  logon:
    EventID: 4624
    LogonType: 8
  condition: logon
falsepositives:
  - Basic authentication in IIS, and OpenSSH
---
title: Remote Desktop logon through a tunnel
id: 8e17a252-859e-4c49-9e22-d47d3feedc03
description: A Remote Desktop session came from the machine itself, so something on it forwards the port.
author: Cordon
level: high
tags: [attack.lateral-movement, attack.command-and-control, attack.t1021.001, attack.t1572]
logsource:
  product: windows
detection:
  logon:
    Provider_Name: Microsoft-Windows-Security-Auditing
    EventID: 4624
    LogonType: 10
    IpAddress: ['127.0.0.1', '::1']
  connection:
    Provider_Name: Microsoft-Windows-TerminalServices-RemoteConnectionManager
    EventID: 1149
    Param3: ['127.0.0.1', '::1', '::%16777216']
  session:
    Provider_Name: Microsoft-Windows-TerminalServices-LocalSessionManager
    EventID: [21, 25]
    Address: ['127.0.0.1', '::%16777216']
  condition: logon or connection or session
falsepositives:
  - Administrators who reach Remote Desktop through SSH
---
title: Local connection to the Remote Desktop port
id: de8d85ba-d815-43a8-9d84-1381c0f76786
description: A program connected to port 3389 on the loopback address, as the end of a tunnel does.
author: Cordon
level: medium
tags: [attack.lateral-movement, attack.command-and-control, attack.t1021.001, attack.t1572]
logsource:
  product: windows
detection:
  sysmon:
    Provider_Name: Microsoft-Windows-Sysmon
    EventID: 3
    DestinationPort: 3389
    DestinationIp|startswith: ['127.', '::1', '0:0:0:0:0:0:0:1']
  firewall:
    Provider_Name: Microsoft-Windows-Security-Auditing
    EventID: 5156
    DestPort: 3389
    DestAddress|startswith: ['127.', '::1']
  condition: sysmon or firewall
falsepositives:
  - Monitoring that probes the port
---
title: Port forwarding or tunnel set up
id: beb30aa8-6b10-42a0-92de-b9e7acd6bc6a
description: A command forwards a port through this machine.
author: Cordon
level: medium
tags: [attack.command-and-control, attack.t1572, attack.t1090.001]
logsource:
  product: windows
  category: process_creation
detection:
  port_proxy:
    CommandLine|contains: ['portproxy add', 'netsh* i p a ']
  ssh:
    Image|endswith: ['\plink.exe', '\ssh.exe']
    CommandLine|contains|cased: [' -R ', ':3389']
  tools:
    CommandLine|contains: ['ngrok* tcp ', 'chisel* client ', ' R:socks', 'cloudflared*tunnel*--url', ':127.0.0.1:3389']
  condition: port_proxy or ssh or tools
falsepositives:
  - Developers' tunnels
---
title: Remote Desktop session taken over
id: e8e3af54-b5b1-42ce-bc21-af8664abc6ff
description: A session was attached to another one by a service, or watched without its user's consent.
author: Cordon
level: high
tags: [attack.lateral-movement, attack.t1563.002]
logsource:
  product: windows
  category: process_creation
detection:
  hijack:
    CommandLine|contains: 'tscon*/dest:rdp-tcp'
  shadow:
    CommandLine|contains|all: ['/shadow:', '/noconsentprompt']
  condition: hijack or shadow
falsepositives:
  - Help desks that shadow sessions without asking
---
title: Remote Desktop turned on by a command
id: 4a580cea-5701-4c98-a68e-e3dccec8e17f
description: A command allows Remote Desktop, or changes how it listens.
author: Cordon
level: medium
tags: [attack.lateral-movement, attack.t1021.001, attack.t1112]
logsource:
  product: windows
  category: process_creation
detection:
  command:
    CommandLine|contains:
      - ' add *fDenyTSConnections*0'
      - 'Set-ItemProperty*fDenyTSConnections*0'
      - 'SetAllowTSConnections 1'
      - ' add *\RDP-Tcp'
      - rdpwinst
  condition: command
falsepositives:
  - Administrators who set up a server
---
title: Remote access setting changed in the registry
id: ff6d0437-892c-4beb-b03f-af0d95c8da8e
description: A program other than Windows' own services allowed Remote Desktop, moved its port or forwarded a port.
author: Cordon
level: medium
tags: [attack.lateral-movement, attack.defense-evasion, attack.t1021.001, attack.t1112]
logsource:
  product: windows
  category: registry_set
detection:
  allowed:
    TargetObject|endswith: ['\fDenyTSConnections', '\RDP-Tcp\UserAuthentication', '\Lsa\DisableRestrictedAdmin']
    Details: 'DWORD (0x00000000)'
  changed:
    TargetObject|contains:
      - '\RDP-Tcp\PortNumber'
      - '\TermService\Parameters\ServiceDll'
      - '\PortProxy\v4tov4\'
      - '\Parameters\NullSessionPipes'
  filter_windows:
    Image|endswith:
      - '\system32\svchost.exe'
      - '\system32\SystemPropertiesRemote.exe'
      - '\system32\SystemSettingsAdminFlows.exe'
  condition: (allowed or changed) and not filter_windows
falsepositives:
  - Administrators who set up a server
---
title: Program run from a share or a remote client's drive
id: b8b7fc20-5d05-4f00-8839-2719227a373c
description: A program started from an administrative share or from a drive that Remote Desktop redirects.
author: Cordon
level: medium
tags: [attack.lateral-movement, attack.t1570, attack.t1021.002]
logsource:
  product: windows
  category: process_creation
detection:
  image:
    Image|contains: ['\\\\tsclient\', '\ADMIN$\', '\C$\', '\Device\Mup\tsclient\']
  condition: image
falsepositives:
  - Installers run by an administrator
---
title: Administrative share mounted or copied to
id: c11c807e-5320-4c7f-9d21-cf6908462def
description: A command connects to, or copies a file to, another machine's ADMIN$ or C$.
author: Cordon
level: low
tags: [attack.lateral-movement, attack.t1021.002]
logsource:
  product: windows
  category: process_creation
detection:
  verb:
    CommandLine|contains: [' use ', 'copy ']
  share:
    CommandLine|contains: ['\admin$', '\c$']
  condition: verb and share
falsepositives:
  - Remote administration
---
title: Startup item or task written over a share
id: 3dfa7ea1-950b-4aef-85f7-542d9fc559a6
description: Another machine wrote into a Startup folder, or wrote a policy's scheduled tasks.
author: Cordon
level: medium
tags: [attack.lateral-movement, attack.persistence, attack.t1547.001, attack.t1053.005]
logsource:
  product: windows
  service: security
detection:
  write:
    EventID: 5145
    RelativeTargetName|contains: ['\Programs\Startup\\*.', '\ScheduledTasks\ScheduledTasks.xml']
    AccessList|contains: '%%4417'
  filter_profile:
    RelativeTargetName|endswith: desktop.ini
  condition: write and not filter_profile
falsepositives:
  - Software deployment, and planned changes of policy
---
title: Program dropped by a remote client
id: 8dfbf266-59da-4f53-9f83-3c9a6845f161
description: >-
  The file server, a remote PowerShell session or the Remote Desktop client wrote a program into Windows' folders.
author: Cordon
level: medium
tags: [attack.lateral-movement, attack.t1570]
logsource:
  product: windows
  category: file_event
detection:
  share:
    Image: System
    TargetFilename|re: '(?i):\\Windows\\(Temp\\|System32\\)?[^\\]+\.(exe|dll|bat|ps1)$'
  session:
    Image|endswith: ['\wsmprovhost.exe', '\mstsc.exe']
    TargetFilename|contains: ['\Programs\Startup\', ':\Windows\\*.exe']
  condition: share or session
falsepositives:
  - Software deployment
---
title: Remote control program started
id: b948b3ca-4a3e-4567-92bd-53756e748b63
description: A program ran that gives someone elsewhere control of the desktop.
author: Cordon
level: low
tags: [attack.command-and-control, attack.t1219]
logsource:
  product: windows
  category: process_creation
detection:
  program:
    Image|endswith:
      - '\AnyDesk.exe'
      - '\rustdesk.exe'
      - '\ScreenConnect.ClientService.exe'
      - '\AteraAgent.exe'
      - '\meshagent.exe'
      - '\client32.exe'
      - '\rutserv.exe'
  condition: program
falsepositives:
  - The organisation's own support tool
---
title: Tunnelling or paste service looked up
id: 3776feb9-967b-46b7-b457-09da7119a3aa
description: A program other than a browser looked up a service that attackers use to carry traffic or to host code.
author: Cordon
level: medium
tags: [attack.command-and-control, attack.t1572, attack.t1102]
logsource:
  product: windows
  category: dns_query
detection:
  name:
    QueryName|endswith:
      - '.ngrok.io'
      - '.ngrok-free.app'
      - '.ngrok-agent.com'
      - '.trycloudflare.com'
      - '.serveo.net'
      - '.onion'
      - '.oast.fun'
      - '.interact.sh'
      - pastebin.com
  filter_browser:
    Image|endswith: ['\chrome.exe', '\msedge.exe', '\firefox.exe', '\brave.exe', '\opera.exe', '\iexplore.exe']
  condition: name and not filter_browser
falsepositives:
  - Developers' tunnels

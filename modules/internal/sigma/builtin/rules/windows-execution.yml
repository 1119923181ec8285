title: Office program started a shell
id: e5235a05-6cfd-4a1a-88a6-1179c83ea7c9
description: >-
  Word, Excel, PowerPoint or the equation editor started a shell or a script host, as a malicious document makes it
  do.
author: Cordon
level: high
tags: [attack.execution, attack.initial-access, attack.t1204.002, attack.t1566.001]
logsource:
  product: windows
  category: process_creation
detection:
  child:
    ParentImage|endswith: ['\winword.exe', '\excel.exe', '\powerpnt.exe', '\mspub.exe', '\visio.exe', '\onenote.exe']
    Image|endswith:
      - '\cmd.exe'
      - '\powershell.exe'
      - '\pwsh.exe'
      - '\mshta.exe'
      - '\wscript.exe'
      - '\cscript.exe'
      - '\regsvr32.exe'
      - '\certutil.exe'
      - '\bitsadmin.exe'
      - '\wmic.exe'
      - '\schtasks.exe'
      - '\msdt.exe'
      - '\msbuild.exe'
  equation_editor:
    ParentImage|endswith: '\eqnedt32.exe'
  filter_crash:
    Image|endswith: '\WerFault.exe'
  condition: (child or equation_editor) and not filter_crash
falsepositives:
  - Business macros that run commands
---
title: Mail or document program started a script host
id: 5bddfc8b-a6ef-4862-8229-4fd14ee0159d
description: Outlook or a PDF reader started a shell, or an Office program started rundll32.
author: Cordon
level: medium
tags: [attack.execution, attack.t1204.002]
logsource:
  product: windows
  category: process_creation
detection:
  reader:
    ParentImage|endswith:
      - '\outlook.exe'
      - '\acrord32.exe'
      - '\acrobat.exe'
      - '\FoxitPDFReader.exe'
      - '\hh.exe'
      - '\msaccess.exe'
      - '\wordpad.exe'
    Image|endswith:
      - '\cmd.exe'
      - '\powershell.exe'
      - '\pwsh.exe'
      - '\mshta.exe'
      - '\wscript.exe'
      - '\cscript.exe'
      - '\rundll32.exe'
      - '\regsvr32.exe'
  office:
    ParentImage|endswith: ['\winword.exe', '\excel.exe', '\powerpnt.exe', '\onenote.exe']
    Image|endswith: '\rundll32.exe'
  condition: reader or office
falsepositives:
  - Opening a picture or a printer's settings
---
title: Web or database server started a shell
id: 7243c8c9-b02d-4e81-ac61-a864f1f58f46
description: A server's process started a shell or a reconnaissance tool, as a web shell or an exploit makes it do.
author: Cordon
level: medium
tags: [attack.execution, attack.persistence, attack.t1505.003, attack.t1190]
logsource:
  product: windows
  category: process_creation
detection:
  child:
    ParentImage|endswith:
      - '\w3wp.exe'
      - '\httpd.exe'
      - '\nginx.exe'
      - '\php-cgi.exe'
      - '\tomcat*.exe'
      - '\UMWorkerProcess.exe'
      - '\sqlservr.exe'
    Image|endswith:
      - '\cmd.exe'
      - '\powershell.exe'
      - '\pwsh.exe'
      - '\mshta.exe'
      - '\whoami.exe'
      - '\net.exe'
      - '\certutil.exe'
      - '\bitsadmin.exe'
      - '\nltest.exe'
      - '\systeminfo.exe'
  filter_log_rotation:
    CommandLine|contains: rotatelogs
  condition: child and not filter_log_rotation
falsepositives:
  - Applications and database jobs that run commands
---
title: 'Web shell: a server ran an intruder''s command'
id: 36512377-240d-4d61-a59c-7d30eba60418
description: >-
  A web or database server's process ran a command that explores the machine, downloads a file or hides its text.
author: Cordon
level: high
tags: [attack.execution, attack.persistence, attack.t1505.003, attack.t1190]
logsource:
  product: windows
  category: process_creation
detection:
  server:
    ParentImage|endswith:
      - '\w3wp.exe'
      - '\httpd.exe'
      - '\nginx.exe'
      - '\php-cgi.exe'
      - '\tomcat*.exe'
      - '\UMWorkerProcess.exe'
      - '\sqlservr.exe'
  command:
    CommandLine|contains:
      - whoami
      - 'net user'
      - 'net group'
      - 'net localgroup'
      - nltest
      - systeminfo
      - quser
      - 'certutil*urlcache'
      - bitsadmin
      - downloadstring
      - 'powershell* -enc'
      - 'powershell* -e '
      - '&echo [S]'
  condition: server and command
falsepositives:
  - Diagnostic pages of an application
---
title: Script host started a shell
id: c1af81f4-edf5-49c5-a9c1-1001c80fd732
description: A script host or a signed proxy program started PowerShell or another way to run code.
author: Cordon
level: medium
tags: [attack.execution, attack.t1059.005, attack.t1218]
logsource:
  product: windows
  category: process_creation
detection:
  proxy:
    ParentImage|endswith:
      - '\mshta.exe'
      - '\regsvr32.exe'
      - '\cmstp.exe'
      - '\wmic.exe'
      - '\msxsl.exe'
      - '\odbcconf.exe'
      - '\installutil.exe'
    Image|endswith:
      - '\cmd.exe'
      - '\powershell.exe'
      - '\pwsh.exe'
      - '\wscript.exe'
      - '\cscript.exe'
      - '\rundll32.exe'
      - '\schtasks.exe'
      - '\calc.exe'
  script:
    ParentImage|endswith: ['\wscript.exe', '\cscript.exe', '\rundll32.exe']
    Image|endswith:
      - '\powershell.exe'
      - '\pwsh.exe'
      - '\mshta.exe'
      - '\regsvr32.exe'
      - '\certutil.exe'
      - '\bitsadmin.exe'
      - '\wscript.exe'
  condition: proxy or script
falsepositives:
  - Logon scripts and installers
---
title: Encoded PowerShell command
id: bb114a34-9946-4937-8677-9739ebcaf992
description: A command line carries its script as Base64, which hides it from a reader.
author: Cordon
level: medium
tags: [attack.execution, attack.defense-evasion, attack.t1059.001, attack.t1027.010]
logsource:
  product: windows
  category: process_creation
detection:
  powershell:
    CommandLine|contains: [powershell, pwsh]
  option:
    CommandLine|contains|windash: [' -e ', ' -ec ', ' -en ', ' -enc']
  encoded:
    CommandLine|contains: ['-encodedcommand', frombase64string]
  condition: (powershell and option) or encoded
falsepositives:
  - Management tools such as Ansible and Configuration Manager
---
title: PowerShell downloads code and runs it
id: 81767d62-d96d-465b-aa44-a435cf6e6dbf
description: One command line fetches text from the network and runs it as code.
author: Cordon
level: high
tags: [attack.execution, attack.t1059.001, attack.t1105]
logsource:
  product: windows
  category: process_creation
detection:
  download:
    CommandLine|contains: [downloadstring, downloaddata, invoke-webrequest, '(iwr ', xmlhttp]
  run:
    CommandLine|re: '(?i)\b(iex|invoke-expression)\b'
  filter_installers:
    CommandLine|contains: ['/install.ps1', get.scoop.sh]
  condition: download and run and not filter_installers
falsepositives:
  - Installers that are piped to PowerShell, such as Chocolatey's
---
title: File downloaded by a command
id: ca3ddadb-34ae-432d-ab6e-cd3639e93163
description: A command fetches a file with PowerShell or with a Windows tool that is meant for something else.
author: Cordon
level: medium
tags: [attack.command-and-control, attack.t1105]
logsource:
  product: windows
  category: process_creation
detection:
  powershell:
    CommandLine|contains:
      - downloadstring
      - downloadfile
      - downloaddata
      - invoke-webrequest
      - start-bitstransfer
      - 'iwr http'
      - 'iwr -u'
      - 'irm http'
  certutil:
    CommandLine|contains: ['certutil*urlcache', 'certutil*verifyctl*://']
  bits:
    CommandLine|contains: ['bitsadmin*/transfer', 'bitsadmin*/addfile']
  others:
    CommandLine|contains:
      - 'mpcmdrun*-url'
      - 'desktopimgdownldr*/lockscreenurl'
      - 'certreq*-post'
      - 'certoc*-GetCACAPS'
      - '\finger.exe*@'
      - 'curl*://* -o *\temp\'
      - 'curl*://* -o *\users\public\'
  condition: powershell or certutil or bits or others
falsepositives:
  - Administrators' scripts
---
title: Hidden or obfuscated command line
id: 9359908d-1e25-4b97-96bc-426bfff7ced0
description: A command hides PowerShell's window while it skips its profile, or is written so that it is hard to read.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.execution, attack.t1027.010, attack.t1564.003]
logsource:
  product: windows
  category: process_creation
detection:
  hidden:
    CommandLine|contains: [' -w hidden', ' -w 1 ', ' -win hidden', ' -windowstyle hidden']
    CommandLine|contains|all: [powershell, ' -nop']
  assembled:
    CommandLine|contains:
      - '[char]*[char]*[char]'
      - '{0}*{1}*-f '''
      - '{1}{0}'
      - '-bxor'
      - '$env:comspec['
      - '$shellid['
      - '$pshome['
      - '^*^*^*^*^*^'
      - '%comspec:~'
  condition: hidden or assembled
falsepositives:
  - Logon scripts that hide their window
---
title: File decoded with certutil
id: b789664d-ebe9-4c6c-a511-b7010413a368
description: The certificate tool was used to encode or decode a file.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1140]
logsource:
  product: windows
  category: process_creation
detection:
  program:
    CommandLine|contains: certutil
  option:
    CommandLine|contains|windash: ['-decode', '-encode']
  condition: program and option
falsepositives:
  - Administrators who convert certificates
---
title: Signed Windows program runs remote or inline script
id: 3dd47d4f-d122-46a2-b40e-dcc7a57af7f6
description: A trusted program was made to run a script from the network or from its own command line.
author: Cordon
level: high
tags: [attack.defense-evasion, attack.execution, attack.t1218.005, attack.t1218.010, attack.t1218.011]
logsource:
  product: windows
  category: process_creation
detection:
  mshta:
    CommandLine|contains: ['mshta*://', 'mshta*javascript:', 'mshta*vbscript:']
  regsvr32:
    CommandLine|contains: ['regsvr32*://', '/i:*scrobj', '-i:*scrobj']
  rundll32:
    CommandLine|contains: ['rundll32*javascript:', 'rundll32*RunHTMLApplication']
  others:
    CommandLine|contains: ['wmic*/format:*://', ' script:http', 'msdt*IT_BrowseForFile*$(']
  condition: mshta or regsvr32 or rundll32 or others
falsepositives:
  - Old intranet applications started with mshta
---
title: Rundll32 used to start another program
id: 9b455624-2602-45b7-a117-1022d8140701
description: Rundll32 called a function of Windows whose effect is to run a file that the caller names.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1218.011]
logsource:
  product: windows
  category: process_creation
detection:
  program:
    Image|endswith: '\rundll32.exe'
  function:
    CommandLine|contains:
      - LaunchINFSection
      - RegisterOCX
      - RouteTheCall
      - 'pcwutl*LaunchApplication'
      - ShellExec_RunDLL
      - OpenURL
      - 'FileProtocolHandler*.exe'
      - 'FileProtocolHandler*.hta'
      - 'FileProtocolHandler*file:'
      - InstallScreenSaver
      - 'DefaultInstall*\users\'
  filter_windows:
    CommandLine|contains: [':\Windows\inf\', '\system32\\*.inf', ':\Program Files']
  condition: program and function and not filter_windows
falsepositives:
  - Old installers and shortcuts
---
title: Library or script run from a temporary or public folder
id: 13cef4dc-9908-4db5-b7ec-12f67f17493f
description: A script host or a signed proxy program was given a file in a folder that any user can write.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.execution, attack.t1218, attack.t1059]
logsource:
  product: windows
  category: process_creation
detection:
  program:
    Image|endswith:
      - '\rundll32.exe'
      - '\regsvr32.exe'
      - '\mshta.exe'
      - '\wscript.exe'
      - '\cscript.exe'
      - '\installutil.exe'
      - '\regasm.exe'
      - '\regsvcs.exe'
      - '\msbuild.exe'
      - '\control.exe'
      - '\hh.exe'
    CommandLine|contains:
      - '\temp\'
      - '\tmp\'
      - '%temp%'
      - '%tmp%'
      - '\users\public\'
      - '%public%'
      - '\downloads\'
      - '\$recycle.bin\'
      - '\perflogs\'
  filter_installer:
    ParentImage|endswith: ['\msiexec.exe', '\DrvInst.exe']
  filter_viewer:
    CommandLine|contains: [ImageView_Fullscreen, OpenAs_RunDLL]
  condition: program and not 1 of filter_*
falsepositives:
  - Installers
---
title: Trusted program used to get round application control
id: dbcffaa9-c1ad-47e2-807a-fb80eb1ce483
description: A signed program was given arguments that make it load or run code of the caller's choice.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1218, attack.t1127, attack.t1202]
logsource:
  product: windows
  category: process_creation
detection:
  command:
    CommandLine|contains:
      - 'cmstp*/s*.inf'
      - 'cmstp*/au'
      - 'installutil*/logfile=*/u'
      - 'odbcconf*regsvr'
      - 'odbcconf*.rsp'
      - 'mavinject*/injectrunning'
      - 'msiexec*/i*http*://'
      - 'msiexec*/y *.dll'
      - 'pcalua*-a '
      - 'forfiles*/m *.exe*/c'
      - 'wuauclt*UpdateDeploymentProvider*\users\'
      - 'SyncAppvPublishingServer*;'
      - 'wmic*/format:*.xsl'
      - '\hh.exe*://'
      - 'register-cimprovider*-path'
      - 'Workflow.Compiler*.xml'
      - msxsl
      - 'wmic*process*call*create'
      - 'conhost*--headless*powershell'
      - 'certoc*-LoadDLL'
      - '/../../*.exe'
  condition: command
falsepositives:
  - Developers and installers
---
title: Program run from a temporary or download folder
id: 5f1b491f-8c0e-4f1c-af63-5ebaf2e69698
description: A program started from a folder for temporary files or downloads.
author: Cordon
level: low
tags: [attack.execution, attack.t1204.002]
logsource:
  product: windows
  category: process_creation
detection:
  image:
    Image|contains: ['\temp\', '\tmp\', '%temp%', '%tmp%', '\downloads\']
  condition: image
falsepositives:
  - Installers and updaters
---
title: Program run from a public or hidden folder
id: cc37b598-37e7-4204-ac9e-095a85b9595f
description: A program started from a folder that any user can write and where no software is installed.
author: Cordon
level: medium
tags: [attack.execution, attack.defense-evasion, attack.t1036, attack.t1204.002]
logsource:
  product: windows
  category: process_creation
detection:
  image:
    Image|contains:
      - '\users\public\'
      - '%public%'
      - '\$recycle.bin\'
      - '\perflogs\'
      - '\Windows\Tasks\'
      - '\Windows\Fonts\'
      - '\Windows\debug\'
      - '\Windows\tracing\'
      - '\spool\drivers\color\'
  condition: image
falsepositives:
  - Portable programs shared between a machine's users
---
title: Program disguised as a document
id: 2d7178f3-7473-4082-9924-ce2ab33ef378
description: A program's name has a document's extension before its own.
author: Cordon
level: high
tags: [attack.defense-evasion, attack.execution, attack.t1036.007]
logsource:
  product: windows
  category: process_creation
detection:
  extension:
    Image|endswith:
      - '.pdf.exe'
      - '.doc.exe'
      - '.docx.exe'
      - '.xls.exe'
      - '.xlsx.exe'
      - '.ppt.exe'
      - '.txt.exe'
      - '.jpg.exe'
      - '.png.exe'
      - '.rtf.exe'
      - '.pdf.scr'
      - '.doc.scr'
      - '.jpg.scr'
  condition: extension
falsepositives:
  - A self-extracting archive named after its content
---
title: Windows program's name used in the wrong folder
id: fd1edee3-0a0e-4bcf-a2f7-af4df92e8269
description: A program has the name of a core part of Windows but does not lie in its folder.
author: Cordon
level: high
tags: [attack.defense-evasion, attack.t1036.005]
logsource:
  product: windows
  category: process_creation
detection:
  name:
    Image|endswith:
      - '\svchost.exe'
      - '\lsass.exe'
      - '\csrss.exe'
      - '\services.exe'
      - '\winlogon.exe'
      - '\smss.exe'
      - '\wininit.exe'
      - '\spoolsv.exe'
      - '\taskhostw.exe'
  filter_windows:
    Image|contains:
      - '\Windows\System32\'
      - '\Windows\SysWOW64\'
      - '\Windows\WinSxS\'
      - '\SystemRoot\System32\'
      - '\WINNT\System32\'
  condition: name and not filter_windows
falsepositives:
  - Windows being set up from another folder
---
title: Renamed copy of a Windows tool
id: d8e399b6-19d7-4323-a314-211a952851ae
description: A shell or a system tool ran under another file name than its own.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1036.003]
logsource:
  product: windows
  category: process_creation
detection:
  original:
    OriginalFileName:
      - cmd.exe
      - powershell.exe
      - rundll32.exe
      - regsvr32.exe
      - mshta.exe
      - wscript.exe
      - cscript.exe
      - certutil.exe
      - bitsadmin.exe
      - wmic.exe
      - procdump
      - psexec.c
      - adfind.exe
      - msbuild.exe
      - plink
  filter_own_name:
    Image|endswith:
      - '\cmd.exe'
      - '\powershell.exe'
      - '\rundll32.exe'
      - '\regsvr32.exe'
      - '\mshta.exe'
      - '\wscript.exe'
      - '\cscript.exe'
      - '\certutil.exe'
      - '\bitsadmin.exe'
      - '\wmic.exe'
      - '\procdump*.exe'
      - '\psexec*.exe'
      - '\adfind.exe'
      - '\msbuild.exe'
      - '\plink.exe'
  condition: original and not filter_own_name
falsepositives:
  - Products that bundle a renamed copy
---
title: Script host or proxy program on the network
id: b4586ced-1b9b-45a9-95e3-19baa81d9d7f
description: A program that attackers use to run code, and that seldom needs the network, opened a connection.
author: Cordon
level: medium
tags: [attack.command-and-control, attack.defense-evasion, attack.t1218, attack.t1071]
logsource:
  product: windows
  category: network_connection
detection:
  connection:
    Image|endswith:
      - '\regsvr32.exe'
      - '\mshta.exe'
      - '\cmstp.exe'
      - '\installutil.exe'
      - '\regasm.exe'
      - '\regsvcs.exe'
      - '\certutil.exe'
      - '\eqnedt32.exe'
      - '\notepad.exe'
      - '\msxsl.exe'
      - '\hh.exe'
    Initiated: 'true'
  condition: connection
falsepositives:
  - Old intranet applications, and checks of certificates
---
title: Shell tied to a network connection
id: 89ef7c7c-dbd0-45ce-8148-29775e71ebeb
description: A command joins a shell to a socket, which gives someone else control of the machine.
author: Cordon
level: high
tags: [attack.execution, attack.command-and-control, attack.t1059, attack.t1095]
logsource:
  product: windows
  category: process_creation
detection:
  netcat:
    CommandLine|re: '(?i)\b(nc|nc64|ncat|netcat)(\.exe)?"? .*-e +\S*(cmd|powershell)'
  powershell:
    CommandLine|contains|all: [Net.Sockets.TCPClient, GetStream, iex]
  condition: netcat or powershell
falsepositives:
  - Authorised security tests
---
title: BITS job fetches a program or a script
id: aadf293a-e124-4fcf-84a4-0fe937767859
description: A background transfer was made by a command-line tool, or fetches a script.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.command-and-control, attack.t1197]
logsource:
  product: windows
  service: bits-client
detection:
  created:
    EventID: 3
    processPath|endswith: ['\bitsadmin.exe', '\powershell.exe']
  started:
    EventID: 59
    url|endswith: ['.ps1', '.bat', '.vbs', '.hta', '.sct', '.scr']
  condition: created or started
falsepositives:
  - Administrators' download scripts
---
title: PowerShell attack tool
id: a9053fc4-1c09-4a1f-baf3-e9ad070c4b7e
description: A script holds a command of Mimikatz or of a well-known offensive PowerShell toolkit.
author: Cordon
level: high
tags: [attack.execution, attack.credential-access, attack.t1059.001, attack.t1003]
logsource:
  product: windows
  category: ps_script
detection:
  script:
    ScriptBlockText|contains:
      - Invoke-Mimikatz
      - Invoke-Kerberoast
      - Invoke-Rubeus
      - Invoke-BloodHound
      - Invoke-Shellcode
      - Invoke-DllInjection
      - Invoke-ReflectivePEInjection
      - Invoke-TokenManipulation
      - Invoke-NinjaCopy
      - Invoke-DCSync
      - Invoke-SMBExec
      - Invoke-WMIExec
      - Invoke-Inveigh
      - Invoke-AllChecks
      - Invoke-PowerShellTcp
      - Invoke-UserHunter
      - Invoke-ShareFinder
      - Invoke-Nightmare
      - Invoke-Phant0m
      - Invoke-PowerDump
      - Invoke-Empire
      - DomainPasswordSpray
      - Get-GPPPassword
      - Get-Keystrokes
      - Get-DomainSPNTicket
      - Add-DomainObjectAcl
      - Find-LocalAdminAccess
      - Out-Minidump
      - 'sekurlsa::'
      - 'lsadump::'
      - 'kerberos::golden'
      - 'kerberos::ptt'
      - 'kerberos::list'
      - 'privilege::debug'
      - 'token::elevate'
      - 'dpapi::masterkey'
      - 'misc::skeleton'
      - 'misc::memssp'
      - 'vault::cred'
  condition: script
falsepositives:
  - Authorised security tests, and scripts that hunt for these names
---
title: PowerShell attack tool in the pipeline log
id: 85a8a45c-0394-43e6-a15a-4b2fd7345eea
description: Module logging or the classic PowerShell log shows a command of a well-known offensive toolkit.
author: Cordon
level: high
tags: [attack.execution, attack.credential-access, attack.t1059.001, attack.t1003]
logsource:
  product: windows
detection:
  module:
    Provider_Name: [Microsoft-Windows-PowerShell, PowerShellCore]
    EventID: 4103
    Payload|contains: &values
      - Invoke-Mimikatz
      - Invoke-Kerberoast
      - Invoke-Rubeus
      - Invoke-BloodHound
      - Invoke-Shellcode
      - Invoke-DllInjection
      - Invoke-ReflectivePEInjection
      - Invoke-TokenManipulation
      - Invoke-NinjaCopy
      - Invoke-DCSync
      - Invoke-SMBExec
      - Invoke-WMIExec
      - Invoke-Inveigh
      - Invoke-AllChecks
      - Invoke-PowerShellTcp
      - Invoke-UserHunter
      - Invoke-ShareFinder
      - Invoke-Nightmare
      - Invoke-Phant0m
      - Invoke-PowerDump
      - Invoke-Empire
      - DomainPasswordSpray
      - Get-GPPPassword
      - Get-Keystrokes
      - Get-DomainSPNTicket
      - Add-DomainObjectAcl
      - Find-LocalAdminAccess
      - Out-Minidump
      - 'sekurlsa::'
      - 'lsadump::'
      - 'kerberos::golden'
      - 'kerberos::ptt'
      - 'kerberos::list'
      - 'privilege::debug'
      - 'token::elevate'
      - 'dpapi::masterkey'
      - 'misc::skeleton'
      - 'misc::memssp'
      - 'vault::cred'
  classic:
    Provider_Name: PowerShell
    EventID: [400, 800]
    Data|contains: *values
  condition: module or classic
falsepositives:
  - Authorised security tests, and scripts that hunt for these names
---
title: Dangerous command in PowerShell's pipeline log
id: b9a3f22e-858a-45e3-ba7f-05963b8db8d5
description: >-
  Module logging or the classic PowerShell log shows a download, encoded text, or a command that weakens the machine.
author: Cordon
level: medium
tags: [attack.execution, attack.t1059.001]
logsource:
  product: windows
detection:
  module:
    Provider_Name: [Microsoft-Windows-PowerShell, PowerShellCore]
    EventID: 4103
    Payload|contains: &values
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
      - Net.WebClient
      - Start-BitsTransfer
      - EventConsumer
  classic:
    Provider_Name: PowerShell
    EventID: [400, 800]
    Data|contains: *values
  condition: module or classic
falsepositives:
  - Administrators' scripts and management tools
---
title: PowerShell script reads credentials
id: 481cb0ec-2d3f-4811-973c-661048daad40
description: A script dumps LSASS, copies a password store, asks for a password or records keys.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1003, attack.t1555, attack.t1056.001]
logsource:
  product: windows
  category: ps_script
detection:
  script:
    ScriptBlockText|contains:
      - mimikatz
      - sekurlsa
      - 'comsvcs*minidump'
      - 'procdump*lsass'
      - 'lsass*procdump'
      - ntds.dit
      - 'save*hklm\sam'
      - MiniDumpWriteDump
      - Credentials.PasswordVault
      - KerberosRequestorSecurityToken
      - Get-ADReplAccount
      - 'PromptForCredential*GetNetworkCredential'
      - GetAsyncKeyState
      - '\Default\Login Data'
  condition: script
falsepositives:
  - Administrators' diagnostic scripts
---
title: PowerShell script downloads something
id: 6c6ad9f9-cce3-4cea-98db-8988739ca42f
description: A script fetches a file or text from the network.
author: Cordon
level: low
tags: [attack.command-and-control, attack.t1105]
logsource:
  product: windows
  category: ps_script
detection:
  script:
    ScriptBlockText|contains:
      - downloadstring
      - downloadfile
      - downloaddata
      - invoke-webrequest
      - 'certutil*urlcache'
      - 'bitsadmin*/transfer'
      - 'mshta*://'
      - 'regsvr32*://'
  condition: script
falsepositives:
  - Administrators' scripts and installers
---
title: PowerShell script runs downloaded or decoded text
id: 8cfa63db-e419-4a3c-9279-5f57065a9775
description: A script runs, or loads as a program, text that it has fetched or decoded.
author: Cordon
level: medium
tags: [attack.execution, attack.defense-evasion, attack.t1059.001, attack.t1140]
logsource:
  product: windows
  category: ps_script
detection:
  source:
    ScriptBlockText|contains: [downloadstring, downloaddata, frombase64string, Net.Sockets.TCPClient]
  run:
    ScriptBlockText|re: '(?i)\b(iex|invoke-expression)\b|assembly\]::load\(|scriptblock\]::create'
  condition: source and run
falsepositives:
  - Installers that are piped to PowerShell, and management tools
---
title: PowerShell script handles encoded text
id: c2cc1523-a993-4225-b055-ed9b6e27f343
description: A script decodes Base64, or starts PowerShell with an encoded command.
author: Cordon
level: low
tags: [attack.defense-evasion, attack.t1140]
logsource:
  product: windows
  category: ps_script
detection:
  script:
    ScriptBlockText|contains:
      - frombase64string
      - '-encodedcommand'
      - 'powershell* -enc'
      - 'powershell* -e '
      - 'powershell* -ec '
      - 'certutil*-decode'
  condition: script
falsepositives:
  - Scripts that handle certificates or tokens
---
title: PowerShell script injects code into memory
id: 5b348bc5-d2b8-4247-a994-db7471237ea7
description: A script allocates memory and starts a thread or a delegate in it, as loaders of shellcode do.
author: Cordon
level: high
tags: [attack.defense-evasion, attack.execution, attack.t1055, attack.t1620]
logsource:
  product: windows
  category: ps_script
detection:
  allocate:
    ScriptBlockText|contains: VirtualAlloc
  run:
    ScriptBlockText|contains: [CreateThread, CreateRemoteThread, GetDelegateForFunctionPointer, QueueUserAPC]
  condition: allocate and run
falsepositives:
  - Authorised security tests
---
title: PowerShell script turns off malware scanning (AMSI)
id: 0dc6424d-b721-4030-8b04-0de2898290e5
description: A script reaches into the interface through which antivirus sees PowerShell.
author: Cordon
level: high
tags: [attack.defense-evasion, attack.t1562.001]
logsource:
  product: windows
  category: ps_script
detection:
  script:
    ScriptBlockText|contains:
      - amsiutils
      - amsiinitfailed
      - 'AmsiScanBuffer*VirtualProtect'
      - cachedGroupPolicySettings
      - PSEtwLogProvider
  condition: script
falsepositives:
  - Scripts that hunt for these names
---
title: PowerShell script weakens defences or destroys logs
id: 1ff0cbba-7e42-4fb9-a453-5d8dd06e2b28
description: A script changes Defender's protection, clears a log or the history, or deletes backups.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.impact, attack.t1562.001, attack.t1070.001, attack.t1490]
logsource:
  product: windows
  category: ps_script
detection:
  script:
    ScriptBlockText|contains:
      - '-mppreference*-disable'
      - '-mppreference*-exclusion'
      - 'vssadmin*delete'
      - 'shadowcopy*delete'
      - 'win32_shadowcopy*remove-'
      - 'wbadmin*delete'
      - 'wevtutil* cl '
      - clear-eventlog
      - remove-eventlog
      - 'HistorySaveStyle SaveNothing'
      - 'remove-item*HistorySavePath'
      - 'Set-NetFirewallProfile*-Enabled False'
  filter_definition:
    ScriptBlockText|contains|all: ['__cmdletization', MSFT_MpPreference]
  condition: script and not filter_definition
falsepositives:
  - Administrators' maintenance scripts
---
title: PowerShell script sets up persistence
id: 65e7a7b5-dac9-48e7-9069-f8797fd6a347
description: A script registers a WMI consumer, writes a Run key or makes a local administrator.
author: Cordon
level: medium
tags: [attack.persistence, attack.t1546.003, attack.t1547.001, attack.t1136.001]
logsource:
  product: windows
  category: ps_script
detection:
  script:
    ScriptBlockText|contains:
      - CommandLineEventConsumer
      - ActiveScriptEventConsumer
      - 'Set-ItemProperty*\CurrentVersion\Run'
      - 'New-ItemProperty*\CurrentVersion\Run'
      - 'Add-LocalGroupMember*Administrators'
  condition: script
falsepositives:
  - Set-up scripts
---
title: PowerShell marked a script as suspicious
id: 75f52636-401f-4c5e-ba71-ff9de71a7972
description: PowerShell logged a script as a warning, because it has words that malware uses.
author: Cordon
level: low
tags: [attack.execution, attack.t1059.001]
logsource:
  product: windows
  category: ps_script
detection:
  warning:
    Level: 3
  condition: warning
falsepositives:
  - Many ordinary modules
---
title: PowerShell's engine loaded by another program
id: afe31c72-37de-45ac-ba09-7c72158d492e
description: A Windows program that has no use for PowerShell loaded its engine, as injected code does.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.execution, attack.t1059.001, attack.t1055]
logsource:
  product: windows
  category: image_load
detection:
  engine:
    ImageLoaded|endswith: ['\System.Management.Automation.dll', '\System.Management.Automation.ni.dll']
    Image|contains:
      - '\rundll32.exe'
      - '\regsvr32.exe'
      - '\notepad.exe'
      - '\installutil.exe'
      - '\mshta.exe'
      - '\wscript.exe'
      - '\spoolsv.exe'
      - '\lsass.exe'
      - '\explorer.exe'
      - ':\Users\'
  condition: engine
falsepositives:
  - Installers' custom actions
---
title: Domain reconnaissance command
id: 2a9f4429-2618-4dc1-aef8-cd81eb35b27a
description: A command lists the domain's administrators, controllers, trusts or service accounts.
author: Cordon
level: medium
tags: [attack.discovery, attack.t1087.002, attack.t1482, attack.t1069.002]
logsource:
  product: windows
  category: process_creation
detection:
  command:
    CommandLine|contains:
      - 'group*domain admins'
      - 'group*enterprise admins'
      - 'group*domain controllers'
      - 'nltest*/domain_trusts'
      - 'nltest*/dclist'
      - 'nltest*/trusted_domains'
      - 'setspn* -q '
      - 'setspn* /q '
      - 'adfind* -f '
      - 'adfind* -sc '
      - 'adfind* -gcb'
      - 'dsquery*-filter'
      - 'csvde* -f '
      - 'ldifde* -f '
  condition: command
falsepositives:
  - Administrators
---
title: Discovery command
id: 8c5fa3cc-8909-4581-ad9b-d76cabdd7dca
name: discovery_command
description: A built-in tool reported on the machine, its users or its network.
author: Cordon
level: informational
tags: [attack.discovery, attack.t1082, attack.t1033]
logsource:
  product: windows
  category: process_creation
detection:
  program:
    Image|endswith:
      - '\whoami.exe'
      - '\systeminfo.exe'
      - '\ipconfig.exe'
      - '\net.exe'
      - '\netstat.exe'
      - '\nltest.exe'
      - '\tasklist.exe'
      - '\quser.exe'
      - '\qwinsta.exe'
      - '\arp.exe'
      - '\route.exe'
      - '\hostname.exe'
      - '\nbtstat.exe'
      - '\klist.exe'
  condition: program
falsepositives:
  - Troubleshooting
---
title: Many discovery commands in a short time
id: de39d2fe-99d8-4b3e-a3fd-a9b9ef0b8f5e
description: Six different tools that report on users, processes and the network ran within five minutes.
author: Cordon
level: medium
tags: [attack.discovery, attack.t1082, attack.t1033, attack.t1016]
correlation:
  type: value_count
  rules: [discovery_command]
  group-by: [Computer]
  timespan: 5m
  condition:
    field: Image
    gte: 6
falsepositives:
  - Inventory and support scripts
---
title: A system or IIS account asked who it is
id: 1b8f033a-9b4a-4f9a-9086-004b32f748d9
description: Whoami ran as SYSTEM or as an application pool, as it does right after an exploit.
author: Cordon
level: medium
tags: [attack.discovery, attack.privilege-escalation, attack.t1033]
logsource:
  product: windows
  category: process_creation
detection:
  program:
    Image|endswith: '\whoami.exe'
  system:
    - User|endswith: '\SYSTEM'
    - User|contains: 'APPPOOL\'
  condition: program and system
falsepositives:
  - Management agents' scripts
---
title: An account listed its own privileges
id: 6f0c2d54-7a1e-4b83-9d35-c48e1b72a9f6
description: Whoami listed privileges, as an intruder does to find a way to gain more.
author: Cordon
level: medium
tags: [attack.discovery, attack.privilege-escalation, attack.t1033]
logsource:
  product: windows
  category: process_creation
detection:
  listing:
    Image|endswith: '\whoami.exe'
    CommandLine|contains: ['/priv', '/all']
  condition: listing
falsepositives:
  - Administrators who troubleshoot
---
title: Domain administrators listed over the network
id: 33ad67e4-eb0f-4041-b091-053fba7bad68
description: A user's query opened the Domain Admins group or the built-in administrator in the account database.
author: Cordon
level: medium
tags: [attack.discovery, attack.t1069.002, attack.t1087.002]
logsource:
  product: windows
  service: security
detection:
  query:
    EventID: 4661
    ObjectType: [SAM_GROUP, SAM_USER]
    ObjectName|endswith: ['-512', '-519', '-500']
  filter_computer:
    SubjectUserName|endswith: '$'
  condition: query and not filter_computer
falsepositives:
  - Administrators' tools
---
title: Data packed with a password or copied to the cloud
id: 1099d219-6649-48c9-a34b-076eb02bfda6
description: A command makes an encrypted archive, or copies files with Rclone.
author: Cordon
level: medium
tags: [attack.collection, attack.exfiltration, attack.t1560.001, attack.t1567.002]
logsource:
  product: windows
  category: process_creation
detection:
  archive:
    Image|endswith: ['\rar.exe', '\7z.exe', '\7za.exe', '\winrar.exe']
    CommandLine|contains: [' a * -hp', ' a * -p', ' a -hp', ' a -p']
  rclone:
    Image|endswith: '\rclone.exe'
    CommandLine|contains: [' copy ', ' sync ', ' move ']
  condition: archive or rclone
falsepositives:
  - Backup scripts
---
title: Office program wrote a program or a script
id: c3dd12d6-ec22-4a5e-9650-a9ba498af147
description: Word, Excel or PowerPoint saved a file that can be run, as a macro that drops malware does.
author: Cordon
level: medium
tags: [attack.execution, attack.t1204.002]
logsource:
  product: windows
  category: file_event
detection:
  write:
    Image|endswith: ['\winword.exe', '\excel.exe', '\powerpnt.exe', '\eqnedt32.exe', '\onenote.exe']
    TargetFilename|endswith: ['.exe', '.scr', '.bat', '.cmd', '.vbs', '.vbe', '.hta', '.ps1', '.sct']
  condition: write
falsepositives:
  - Add-ins that update themselves
---
title: Host program started with nothing to run
id: 38b5d46a-d08c-4be2-b14e-1970b6f7c08a
description: Rundll32, regsvr32 or svchost started without arguments, as an empty shell for injected code does.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1055.012, attack.t1218]
logsource:
  product: windows
  category: process_creation
detection:
  empty:
    CommandLine|endswith: ['\rundll32.exe', '\rundll32.exe"', '\regsvr32.exe', '\svchost.exe', '\svchost.exe"']
    Image|endswith: ['\rundll32.exe', '\regsvr32.exe', '\svchost.exe']
  filter_defender:
    ParentImage|endswith: '\MsMpEng.exe'
  condition: empty and not filter_defender
falsepositives:
  - Someone who starts the program by hand
---
title: Accounts, shares or defences listed
id: ea549c1c-b0e5-46b2-846a-515309b51b9f
description: A command lists users, administrators, shares, sessions or security products.
author: Cordon
level: low
tags: [attack.discovery, attack.t1087, attack.t1135, attack.t1518.001]
logsource:
  product: windows
  category: process_creation
detection:
  net:
    Image|endswith: ['\net.exe', '\net1.exe']
    CommandLine|contains: [' user', ' localgroup', ' group', ' view', ' accounts', ' session']
  others:
    CommandLine|contains: [AntiVirusProduct, 'wmic*useraccount', 'wmic* qfe', 'auditpol*/get']
  condition: net or others
falsepositives:
  - Administrators and inventory scripts
---
title: PowerShell script explores the domain
id: e7b7f19d-98ea-4731-a6ea-e396be400036
description: A script searches the directory for service accounts, delegation, administrators or trusts.
author: Cordon
level: medium
tags: [attack.discovery, attack.t1087.002, attack.t1482, attack.t1558.003]
logsource:
  product: windows
  category: ps_script
detection:
  script:
    ScriptBlockText|contains:
      - 'serviceprincipalname=\*'
      - 'admincount=1'
      - '1.2.840.113556.1.4.803:=4194304'
      - '1.2.840.113556.1.4.803:=524288'
      - GetAllTrustRelationships
      - Get-DomainUser
      - Get-NetUser
      - Get-DomainComputer
      - Get-NetComputer
      - Get-DomainTrust
  condition: script
falsepositives:
  - Administrators' audits

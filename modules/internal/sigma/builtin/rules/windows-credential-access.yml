title: LSASS memory read by a dumping tool
id: 09b4d506-49b9-49d7-8f84-7d38274bb2c7
description: A process opened LSASS to read its memory, through a dump library or from code that no file backs.
author: Cordon
level: high
tags: [attack.credential-access, attack.t1003.001]
logsource:
  product: windows
  category: process_access
detection:
  lsass:
    TargetImage|endswith: '\lsass.exe'
    GrantedAccess|endswith: ['10', '18', '1a', '30', '38', '3a', '50', '7a', ff]
  dump_library:
    CallTrace|contains: [dbgcore.dll, dbghelp.dll, comsvcs.dll, '_ctypes']
  unbacked:
    CallTrace|contains: 'UNKNOWN('
    GrantedAccess: ['0x1010', '0x1438', '0x143a', '0x1fffff']
  filter_products:
    SourceImage|contains: [':\Program Files', '\Microsoft\Windows Defender\', '\System32\WerFault.exe']
  condition: lsass and (dump_library or unbacked) and not filter_products
falsepositives:
  - Crash dumps that an administrator takes on purpose
---
title: LSASS opened for reading by an unusual program
id: 99a12f60-c682-4e31-9c63-f96b8e407b33
description: >-
  A program that is neither Windows' own service nor an installed product got the right to read LSASS's memory.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1003.001]
logsource:
  product: windows
  category: process_access
detection:
  lsass:
    TargetImage|endswith: '\lsass.exe'
    GrantedAccess|endswith: ['10', '18', '1a', '30', '38', '3a', '40', '50', '7a', ff]
  filter_products:
    SourceImage|contains:
      - ':\Program Files'
      - '\Microsoft\Windows Defender\'
      - ':\WindowsAzure\'
      - ':\Windows\CCM\'
      - ':\Windows\Sysmon'
  filter_windows:
    SourceImage|endswith:
      - '\system32\svchost.exe'
      - '\system32\csrss.exe'
      - '\system32\wininit.exe'
      - '\system32\services.exe'
      - '\system32\lsass.exe'
      - '\system32\lsm.exe'
      - '\system32\smss.exe'
      - '\system32\winlogon.exe'
      - '\wbem\wmiprvse.exe'
      - '\system32\msiexec.exe'
      - '\syswow64\msiexec.exe'
      - '\system32\mrt.exe'
      - '\system32\taskmgr.exe'
      - '\system32\taskhostw.exe'
      - '\system32\perfmon.exe'
      - '\system32\VBoxService.exe'
      - '\procexp64.exe'
      - '\procexp.exe'
      - '\procmon64.exe'
      - '\procmon.exe'
  condition: lsass and not 1 of filter_*
falsepositives:
  - Security and inventory agents installed outside Program Files
---
title: LSASS memory access in the Security log
id: df345903-db34-4ed9-9ae0-db967dd77c83
description: Object auditing recorded an unusual program asking for LSASS's memory.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1003.001]
logsource:
  product: windows
  service: security
detection:
  handle:
    EventID: [4656, 4663]
    ObjectName|endswith: '\lsass.exe'
    ObjectType: Process
    AccessMask|endswith: ['10', '18', '1a', '30', '38', '3a', ff]
  filter_products:
    ProcessName|contains: [':\Program Files', '\Microsoft\Windows Defender\', ':\Windows\Sysmon', ':\Windows\CCM\']
  filter_windows:
    ProcessName|endswith:
      - '\system32\svchost.exe'
      - '\system32\csrss.exe'
      - '\system32\wininit.exe'
      - '\system32\services.exe'
      - '\system32\lsass.exe'
      - '\wbem\wmiprvse.exe'
      - '\system32\msiexec.exe'
      - '\system32\mrt.exe'
      - '\system32\taskhostw.exe'
  condition: handle and not 1 of filter_*
falsepositives:
  - Security agents installed outside Program Files
---
title: LSASS dumped from the command line
id: 52d9ca2f-7fd8-4776-a343-75eaae3c8096
description: A command writes a process's memory to a file in a way that is used to steal passwords from LSASS.
author: Cordon
level: high
tags: [attack.credential-access, attack.t1003.001]
logsource:
  product: windows
  category: process_creation
detection:
  comsvcs:
    CommandLine|contains: ['comsvcs*minidump', 'comsvcs*#24', 'comsvcs*#+24']
  procdump:
    CommandLine|contains|all: [procdump, lsass]
  renamed_procdump:
    CommandLine|contains: ['-ma lsass', '-mm lsass', '/ma lsass', lsass.dmp]
  leak_diagnosis:
    CommandLine|contains|all: [rdrleakdiag, fullmemdmp]
  condition: comsvcs or procdump or renamed_procdump or leak_diagnosis
falsepositives:
  - Support staff who were asked for a dump of LSASS
---
title: Credential dump file written
id: 7f6d6d38-9cf7-4cbe-bcf4-aa4da631757a
description: A file appeared with a name that dumps of LSASS, stolen tickets or password loggers have.
author: Cordon
level: high
tags: [attack.credential-access, attack.t1003.001]
logsource:
  product: windows
  category: file_event
detection:
  dump:
    TargetFilename|contains: ['\lsass*.dmp', '\lsass*.zip', '\dumpert.dmp', '\nanodump', '\mimilsa.log', '\kiwissp.log']
  ticket:
    TargetFilename|endswith: '.kirbi'
  condition: dump or ticket
falsepositives:
  - A dump that Windows Error Reporting wrote when LSASS crashed
---
title: Mimikatz command run
id: 4530b4e0-e811-41a4-987b-7171293e8562
description: A command line holds one of Mimikatz's commands.
author: Cordon
level: critical
tags: [attack.credential-access, attack.t1003]
logsource:
  product: windows
  category: process_creation
detection:
  command:
    CommandLine|contains:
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
  condition: command
falsepositives:
  - Authorised security tests
---
title: Known attack tool run
id: cdb888a4-0acf-429d-93d6-79720a4aa3f6
description: >-
  A program has the name or the arguments of a well-known tool for stealing credentials or taking over a domain.
author: Cordon
level: high
tags: [attack.credential-access, attack.execution, attack.t1003, attack.t1588.002]
logsource:
  product: windows
  category: process_creation
detection:
  name:
    Image|contains:
      - '\mimikatz'
      - '\rubeus.exe'
      - '\safetykatz'
      - '\sharphound'
      - '\lazagne'
      - '\secretsdump'
      - '\wce.exe'
      - '\pwdump'
      - '\gsecdump'
      - '\nanodump'
      - dumpert
      - '\ppldump'
      - '\kekeo'
      - '\kerbrute'
      - '\crackmapexec'
      - '\winpeas'
      - '\seatbelt.exe'
      - '\juicypotato'
      - '\roguepotato'
      - '\godpotato'
      - '\sweetpotato'
      - '\efspotato'
      - '\printspoofer'
      - '\krbrelay'
      - '\inveigh'
      - '\petitpotam'
      - '\akagi'
  original_name:
    OriginalFileName|contains:
      - mimikatz
      - rubeus
      - safetykatz
      - sharphound
      - seatbelt
      - sharpdpapi
      - sharpview
      - sharpup.exe
      - winpeas
      - krbrelay
      - sharpwmi
      - sharprdp
      - potato.exe
  arguments:
    CommandLine|contains:
      - ' asktgt /'
      - ' asktgs /'
      - ' kerberoast'
      - ' asreproast'
      - ' tgtdeleg'
      - ' ptt /ticket'
      - '/impersonateuser:'
      - ' --collectionmethod'
      - ' find /vulnerable'
      - ' /altname:'
      - ' -just-dc'
  powershell:
    CommandLine|contains:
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
  condition: name or original_name or arguments or powershell
falsepositives:
  - Authorised security tests
---
title: Command names a credential store or theft tool
id: 24e4a3f8-2bcb-4345-bb82-889ba6171ccb
description: A command line mentions Mimikatz or the domain's password database.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1003]
logsource:
  product: windows
  category: process_creation
detection:
  command:
    CommandLine|contains: [mimikatz, sekurlsa, ntds.dit]
  condition: command
falsepositives:
  - Maintenance of a domain controller, and searches by defenders
---
title: Registry hive with password hashes copied
id: 44aea38a-c602-4593-aa87-e7ae78daa6e0
description: A command saves the SAM or SECURITY hive, or copies it out of a shadow copy.
author: Cordon
level: high
tags: [attack.credential-access, attack.t1003.002, attack.t1003.004]
logsource:
  product: windows
  category: process_creation
detection:
  verb:
    CommandLine|contains: [save, export]
  hive:
    CommandLine|contains:
      - 'hklm\sam'
      - 'hklm\security '
      - 'hklm\security"'
      - 'hkey_local_machine\sam'
      - 'hkey_local_machine\security '
  shadow_copy:
    CommandLine|contains:
      - 'HarddiskVolumeShadowCopy*\config\sam'
      - 'HarddiskVolumeShadowCopy*\config\security'
      - 'HarddiskVolumeShadowCopy*\config\system'
      - 'esentutl*\config\sam'
      - 'copy*\system32\config\sam'
  condition: (verb and hive) or shadow_copy
falsepositives:
  - Backup scripts that save each hive
---
title: Domain password database (NTDS.dit) copied
id: c55501ed-2621-44b2-9f91-d9866916f408
description: A command makes a copy of Active Directory's database, which holds every password hash.
author: Cordon
level: high
tags: [attack.credential-access, attack.t1003.003]
logsource:
  product: windows
  category: process_creation
detection:
  media:
    CommandLine|contains: ['ntdsutil*ifm', 'ntdsutil*create full', '"ac i ntds"']
  copy:
    CommandLine|contains: ['copy*ntds.dit', 'esentutl*/y*ntds.dit', 'ShadowCopy*ntds.dit']
  condition: media or copy
falsepositives:
  - Making installation media for a new domain controller
---
title: Domain database written to an unusual place
id: 880ff63f-7167-4258-bdd2-1e8f8dd038ed
description: The database engine created or attached a copy of NTDS.dit outside its own folder.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1003.003]
logsource:
  product: windows
  service: application
detection:
  copy:
    Provider_Name: ESENT
    EventID: [325, 326, 327]
    Data|contains: ['\Active Directory\ntds.dit', '\temp\\*ntds.dit', '\users\\*ntds.dit', '$SNAP_*ntds.dit']
  condition: copy
falsepositives:
  - Making installation media for a new domain controller
---
title: Shadow copy created from the command line
id: c01d11bb-4cf9-4bbf-ae60-8f057b4ae3dc
description: A command makes a shadow copy, from which locked password stores can be read.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1003.003]
logsource:
  product: windows
  category: process_creation
detection:
  command:
    CommandLine|contains:
      - 'vssadmin*create shadow'
      - 'shadowcopy*call*create'
      - 'win32_shadowcopy*create'
      - 'diskshadow*/s'
      - 'mklink*HarddiskVolumeShadowCopy'
  condition: command
falsepositives:
  - Backup scripts
---
title: 'DCSync: password hashes requested by a user account'
id: 1555d2b1-7aa2-48ed-b069-01250c3a4f97
description: An account that is not a domain controller used the right to replicate the directory.
author: Cordon
level: high
tags: [attack.credential-access, attack.t1003.006]
logsource:
  product: windows
  service: security
detection:
  replication:
    EventID: 4662
    Properties|contains: '1131f6ad-9c07-11d1-f79f-00c04fc2dcd2'
  filter_computer:
    SubjectUserName|endswith: '$'
  filter_sync:
    SubjectUserName|startswith: [MSOL_, AAD_]
  filter_system:
    SubjectUserSid: S-1-5-18
  condition: replication and not 1 of filter_*
falsepositives:
  - Entra Connect or a password auditor under an account with a name of its own
---
title: Service ticket with weak encryption requested
id: 943688cb-497d-4250-87d0-6f6b389498e9
description: >-
  A ticket for a user's service was issued with RC4, which Kerberoasting asks for because it is quick to crack.
author: Cordon
level: low
tags: [attack.credential-access, attack.t1558.003]
logsource:
  product: windows
  service: security
detection:
  ticket:
    EventID: 4769
    TicketEncryptionType: '0x17'
    Status: '0x0'
  filter_service:
    ServiceName|endswith: ['$', krbtgt]
  condition: ticket and not filter_service
falsepositives:
  - Old services that only speak RC4
---
title: RC4 ticket for a user's service
id: a30cedd7-f41c-4544-8aac-3a4dcb8893c7
name: rc4_service_ticket
description: A service ticket was issued with RC4 for an account that is not a computer.
author: Cordon
level: informational
tags: [attack.credential-access, attack.t1558.003]
logsource:
  product: windows
  service: security
detection:
  ticket:
    EventID: 4769
    TicketEncryptionType: '0x17'
    Status: '0x0'
  filter_service:
    ServiceName|endswith: ['$', krbtgt]
  condition: ticket and not filter_service
falsepositives:
  - Old services that only speak RC4
---
title: 'Kerberoasting: weak tickets for many services'
id: afe4bd1a-6130-4332-bbc7-88bcd0256288
description: One account took RC4 tickets for five or more service accounts within a minute.
author: Cordon
level: high
tags: [attack.credential-access, attack.t1558.003]
correlation:
  type: value_count
  rules: [rc4_service_ticket]
  group-by: [TargetUserName]
  timespan: 1m
  condition:
    field: ServiceName
    gte: 5
falsepositives:
  - A scanner that audits service accounts
---
title: 'AS-REP roasting: ticket issued without a password'
id: 1c809403-3dc0-4968-aba4-9d4167fe8cd8
description: A ticket that can be cracked offline was issued with RC4 to an account that needs no pre-authentication.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1558.004]
logsource:
  product: windows
  service: security
detection:
  ticket:
    EventID: 4768
    PreAuthType: 0
    TicketEncryptionType: '0x17'
    Status: '0x0'
  condition: ticket
falsepositives:
  - Old Unix clients whose accounts have pre-authentication off
---
title: Account's password protection weakened
id: 6edc35b0-d7b2-4376-ae2d-756ac1a12256
description: An account was set to need no pre-authentication, to use DES, or to keep its password reversibly.
author: Cordon
level: medium
tags: [attack.credential-access, attack.persistence, attack.t1098, attack.t1558.004]
logsource:
  product: windows
  service: security
detection:
  change:
    EventID: 4738
    UserAccountControl|contains: ['%%2096', '%%2095', '%%2091']
  condition: change
falsepositives:
  - Accounts for old applications
---
title: Domain's DPAPI backup key read
id: 6dc44fc1-9a32-43e1-874d-3770a188670a
description: Someone read the key that decrypts every domain user's saved secrets.
author: Cordon
level: high
tags: [attack.credential-access, attack.t1003.004, attack.t1555]
logsource:
  product: windows
  service: security
detection:
  secret:
    EventID: 4662
    ObjectType: SecretObject
    ObjectName|contains: BCKUPKEY
  filter_computer:
    SubjectUserName|endswith: '$'
  condition: secret and not filter_computer
falsepositives:
  - A planned export of the key
---
title: Clear-text passwords turned on (WDigest)
id: 0190cad4-b972-45c5-85b3-83a95012718d
description: Windows was told to keep passwords in memory as clear text.
author: Cordon
level: high
tags: [attack.credential-access, attack.defense-evasion, attack.t1003.001, attack.t1112]
logsource:
  product: windows
  category: registry_set
detection:
  value:
    TargetObject|endswith: '\WDigest\UseLogonCredential'
    Details: 'DWORD (0x00000001)'
  condition: value
falsepositives:
  - An old application that needs digest authentication
---
title: Command changes how Windows protects logons
id: 796d1cd4-3842-44ca-927f-d40b16ea7ec7
description: >-
  A command writes a registry value that governs stored passwords, LSASS's protection or remote administrators'
  tokens.
author: Cordon
level: medium
tags: [attack.credential-access, attack.defense-evasion, attack.t1112, attack.t1556]
logsource:
  product: windows
  category: process_creation
detection:
  verb:
    CommandLine|contains: [' add ', Set-ItemProperty, New-ItemProperty]
  value:
    CommandLine|contains:
      - UseLogonCredential
      - RunAsPPL
      - DisableRestrictedAdmin
      - LocalAccountTokenFilterPolicy
      - DsrmAdminLogonBehavior
      - 'Security Packages'
      - 'Notification Packages'
      - EnableLUA
      - ConsentPromptBehaviorAdmin
      - LmCompatibilityLevel
  condition: verb and value
falsepositives:
  - Hardening scripts, which set the same values
---
title: Code registered to load into the logon process
id: 51a77a18-9e9f-40ca-ac4f-8f978290aa0d
description: A security package, password filter or network provider was registered, and will see passwords.
author: Cordon
level: medium
tags: [attack.credential-access, attack.persistence, attack.t1547.005, attack.t1556.002]
logsource:
  product: windows
  category: registry_set
detection:
  value:
    TargetObject|endswith:
      - '\Lsa\Security Packages'
      - '\Lsa\OSConfig\Security Packages'
      - '\Lsa\Notification Packages'
      - '\Lsa\Authentication Packages'
      - '\NetworkProvider\ProviderPath'
      - '\NTDS\LsaDbExtPt'
      - '\NTDS\DirectoryServiceExtPt'
      - '\Lsa\DsrmAdminLogonBehavior'
  filter_setup:
    Image|endswith: ['\system32\msiexec.exe', '\system32\poqexec.exe', '\TiWorker.exe', '\system32\lsass.exe']
  condition: value and not filter_setup
falsepositives:
  - Installing smart-card, VPN or password-policy software
---
title: Shadow credentials added to an account
id: e5af5fb6-a196-4b6f-b15a-12d56eac60b5
description: A user added a key to an account, with which one can log on as it without its password.
author: Cordon
level: medium
tags: [attack.credential-access, attack.persistence, attack.t1556, attack.t1098]
logsource:
  product: windows
  service: security
detection:
  key:
    EventID: 5136
    AttributeLDAPDisplayName: msDS-KeyCredentialLink
    OperationType: '%%14674'
  filter_computer:
    SubjectUserName|endswith: '$'
  filter_sync:
    SubjectUserName|startswith: [MSOL_, AAD_]
  condition: key and not 1 of filter_*
falsepositives:
  - Enrolment in Windows Hello for Business
---
title: Saved passwords searched for or listed
id: 8b5f3db9-594e-4ccb-8fd6-cecddee5f762
description: A command lists saved credentials, or searches files and the registry for passwords.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1552, attack.t1555]
logsource:
  product: windows
  category: process_creation
detection:
  stores:
    CommandLine|contains:
      - 'cmdkey*/list'
      - 'vaultcmd*/list'
      - 'wlan*key=clear'
      - 'keymgr*KRShowKeyMgr'
      - 'appcmd*/text:*password'
      - 'appcmd*list*/text:\*'
      - 'aspnet_regiis*-pd'
      - 'certutil*-exportPFX'
  search:
    CommandLine|contains:
      - 'findstr*password'
      - 'reg*query*/f*password'
      - 'reg*query*DefaultPassword'
      - 'reg*query*\PuTTY\Sessions'
      - ' cpassword'
  browser:
    CommandLine|contains: ['copy*\Login Data', 'copy*\logins.json', 'copy*\key4.db', 'esentutl*\WebCache']
  condition: stores or search or browser
falsepositives:
  - Administrators who look for a lost password
---
title: Password stores fetched over a share
id: 270380cb-0ad6-4eb1-9aba-4995deb15de5
description: A dump of LSASS, a registry hive or the domain's database was opened over the network.
author: Cordon
level: high
tags: [attack.credential-access, attack.t1003.002, attack.t1003.003]
logsource:
  product: windows
  service: security
detection:
  file:
    EventID: 5145
    RelativeTargetName|endswith:
      - lsass.dmp
      - '\ntds.dit'
      - '\config\SAM'
      - '\config\SECURITY'
      - sam.save
      - security.save
      - sam.hive
      - '.kirbi'
  condition: file
falsepositives:
  - Backups that read over administrative shares
---
title: Hive saved remotely, as by secretsdump
id: 677fedfc-d15e-40ff-9bfe-e85dd84b433b
description: A temporary file of eight letters was opened in a system folder over ADMIN$, where secretsdump saves hives.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1003.002]
logsource:
  product: windows
  service: security
detection:
  file:
    EventID: 5145
    ShareName|endswith: '\ADMIN$'
    RelativeTargetName|re: '(?i)^(system32|temp)\\[a-z]{8}\.tmp$'
  condition: file
falsepositives:
  - Deployment tools that stage temporary files
---
title: Browser's passwords read by another program
id: 8767ef6c-6cc9-46f4-885f-bc4c3f104d7a
description: A program outside Program Files opened a browser's file of saved passwords.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1555.003]
logsource:
  product: windows
  service: security
detection:
  file:
    EventID: 4663
    ObjectName|endswith: ['\Login Data', '\logins.json', '\key4.db', '\key3.db']
  filter_installed:
    ProcessName|contains:
      - ':\Program Files'
      - '\Windows Defender\'
      - '\Application\chrome.exe'
      - '\system32\SearchProtocolHost.exe'
  condition: file and not filter_installed
falsepositives:
  - Backup tools, and browsers installed for one user
---
title: Computer's password reset anonymously (Zerologon)
id: 2ecbd4ae-96ca-4dee-9f55-c30f22d0eb30
description: An anonymous caller changed a computer's password, which on a domain controller is the mark of Zerologon.
author: Cordon
level: medium
tags: [attack.credential-access, attack.privilege-escalation, attack.t1210, attack.t1068]
logsource:
  product: windows
  service: security
detection:
  change:
    EventID: 4742
    SubjectUserName: 'ANONYMOUS LOGON'
    PasswordLastSet|contains: ':'
  condition: change
falsepositives:
  - Routine changes of a member computer's password on some versions of Windows
---
title: Network traffic captured with a built-in tool
id: 1d7b9bf6-abff-4af5-865f-1641f9ab250a
description: A command starts a packet capture, which can hold credentials.
author: Cordon
level: medium
tags: [attack.credential-access, attack.discovery, attack.t1040]
logsource:
  product: windows
  category: process_creation
detection:
  command:
    CommandLine|contains: ['netsh*trace*start*capture=yes', 'pktmon*start']
  condition: command
falsepositives:
  - Troubleshooting
---
title: Failed Windows logon
id: d7081144-ff78-44ae-9848-425766a5000d
name: windows_logon_failed
description: A logon or a request for a Kerberos ticket failed.
author: Cordon
level: informational
tags: [attack.credential-access, attack.t1110]
logsource:
  product: windows
  service: security
detection:
  logon:
    EventID: 4625
  wrong_password:
    EventID: 4771
    Status: '0x18'
  unknown_user:
    EventID: 4768
    Status: '0x6'
  condition: logon or wrong_password or unknown_user
falsepositives:
  - Mistyped passwords
---
title: Windows logon from another machine
id: a5695d9c-e4f1-4710-9ea9-c435b7e852bb
name: windows_remote_logon
description: A named account logged on from the network.
author: Cordon
level: informational
tags: [attack.initial-access, attack.t1078]
logsource:
  product: windows
  service: security
detection:
  logon:
    EventID: 4624
  ticket:
    EventID: 4768
    Status: '0x0'
  filter_local:
    IpAddress: ['-', '127.0.0.1', '::1']
  filter_anonymous:
    TargetUserName|endswith: ['ANONYMOUS LOGON', '$']
  condition: (logon or ticket) and not 1 of filter_*
falsepositives:
  - Ordinary work
---
title: Password guessing against Windows
id: 5b6cf986-5686-4afc-ba65-715f82db9147
description: Ten or more logons from one address failed within five minutes.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1110.001]
correlation:
  type: event_count
  rules: [windows_logon_failed]
  group-by: [IpAddress]
  timespan: 5m
  condition:
    gte: 10
falsepositives:
  - A service or a device with an old password
---
title: Password spraying against Windows
id: 02f66c2c-d50f-4daf-b919-785b28ef7425
description: Logons as six or more accounts failed from one address within ten minutes.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1110.003]
correlation:
  type: value_count
  rules: [windows_logon_failed]
  group-by: [IpAddress]
  timespan: 10m
  condition:
    field: TargetUserName
    gte: 6
falsepositives:
  - A gateway or terminal server that many people share
---
title: Long run of failed Windows logons
id: 47210f29-0de2-4448-a439-41a9351b14cc
name: windows_logon_failures
description: Twenty or more logons from one address failed within ten minutes.
author: Cordon
level: informational
tags: [attack.credential-access, attack.t1110]
correlation:
  type: event_count
  rules: [windows_logon_failed]
  group-by: [IpAddress]
  timespan: 10m
  condition:
    gte: 20
falsepositives:
  - A service or a device with an old password
---
title: Windows logon succeeded after password guessing
id: 494a5302-a924-4e48-981d-5261f114b2f3
description: An address that had failed twenty or more logons then logged on.
author: Cordon
level: high
tags: [attack.credential-access, attack.initial-access, attack.t1110, attack.t1078]
correlation:
  type: temporal_ordered
  rules: [windows_logon_failures, windows_remote_logon]
  group-by: [IpAddress]
  timespan: 30m
falsepositives:
  - A gateway that many people share, or a service whose old password was just corrected
---
title: Failed NTLM check
id: 46cf9310-dc9b-4048-a9b5-bf4aa4f05c74
name: ntlm_check_failed
description: An NTLM logon had a wrong password or an unknown user.
author: Cordon
level: informational
tags: [attack.credential-access, attack.t1110]
logsource:
  product: windows
  service: security
detection:
  check:
    EventID: 4776
    Status: ['0xc000006a', '0xc0000064']
  condition: check
falsepositives:
  - Mistyped passwords
---
title: Password guessing over NTLM
id: 31423817-dc82-49b7-bf2b-d68f69083f57
description: Ten or more NTLM checks for one workstation failed within five minutes.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1110]
correlation:
  type: event_count
  rules: [ntlm_check_failed]
  group-by: [Workstation]
  timespan: 5m
  condition:
    gte: 10
falsepositives:
  - A service or a device with an old password
---
title: Failed logon to SQL Server, OpenSSH or RDP
id: facc44b6-6797-4818-9d30-8ea1caaabaa4
name: windows_service_logon_failed
description: A service that keeps its own log refused a password.
author: Cordon
level: informational
tags: [attack.credential-access, attack.t1110]
logsource:
  product: windows
detection:
  sql_server:
    Provider_Name|startswith: MSSQL
    EventID: 18456
  openssh:
    Provider_Name: OpenSSH
    EventID: 4
    payload|startswith: 'Failed password'
  remote_desktop:
    Provider_Name: Microsoft-Windows-RemoteDesktopServices-RdpCoreTS
    EventID: 140
  condition: sql_server or openssh or remote_desktop
falsepositives:
  - Mistyped passwords
---
title: Password guessing against SQL Server, OpenSSH or RDP
id: bd3346ef-655b-4abf-b212-122c8d05f429
description: One service on a Windows machine refused ten or more passwords within five minutes.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1110.001]
correlation:
  type: event_count
  rules: [windows_service_logon_failed]
  group-by: [Computer, Provider_Name]
  timespan: 5m
  condition:
    gte: 10
falsepositives:
  - An application with an old password
---
title: Rubeus registered as a logon process
id: 83a07f07-0989-467e-ab1b-473ecb5dfacc
description: A logon process registered under the misspelt name that Rubeus uses to read other users' tickets.
author: Cordon
level: high
tags: [attack.credential-access, attack.t1558]
logsource:
  product: windows
  service: security
detection:
  name:
    EventID: 4611
    LogonProcessName: User32LogonProcesss
  condition: name
falsepositives:
  - Authorised security tests
---
title: Group Policy password file read
id: a75eb605-1bca-473e-a491-ebde8aabb48c
description: A user opened a policy file of the kind that can hold a password which anyone can decrypt.
author: Cordon
level: low
tags: [attack.credential-access, attack.t1552.006]
logsource:
  product: windows
  service: security
detection:
  file:
    EventID: 5145
    ShareName|endswith: '\SYSVOL'
    RelativeTargetName|endswith:
      - '\Machine\Preferences\Groups\Groups.xml'
      - '\Machine\Preferences\Services\Services.xml'
  filter_computer:
    SubjectUserName|endswith: '$'
  condition: file and not filter_computer
falsepositives:
  - Administrators who edit preferences
---
title: Logon with explicit credentials
id: c16fbe7a-5547-4360-8d56-21f67350af3e
name: explicit_logon
description: A user's program tried another account's password.
author: Cordon
level: informational
tags: [attack.credential-access, attack.t1078]
logsource:
  product: windows
  service: security
detection:
  logon:
    EventID: 4648
  filter_computer:
    SubjectUserName|endswith: '$'
  condition: logon and not filter_computer
falsepositives:
  - Running a program as someone else
---
title: Password spraying from this machine
id: 9ccf9d84-bf7d-42f4-abb5-1afd475dfd5d
description: One user's programs tried the passwords of ten or more accounts within five minutes.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1110.003]
correlation:
  type: value_count
  rules: [explicit_logon]
  group-by: [Computer, SubjectUserName]
  timespan: 5m
  condition:
    field: TargetUserName
    gte: 10
falsepositives:
  - An application that logs on for its users

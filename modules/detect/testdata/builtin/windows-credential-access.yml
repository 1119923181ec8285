LSASS memory read by a dumping tool:
  match:
    - - {log: Sysmon, id: 10, data: ['SourceImage=C:\Tools\a.exe', 'TargetImage=C:\Windows\system32\lsass.exe', 'GrantedAccess=0x1fffff', 'CallTrace=C:\Windows\SYSTEM32\ntdll.dll+9c534|C:\Windows\SYSTEM32\dbgcore.DLL+99b1']}
  miss:
    - - {log: Sysmon, id: 10, data: ['SourceImage=C:\Tools\a.exe', 'TargetImage=C:\Windows\notepad.exe', 'GrantedAccess=0x1fffff', 'CallTrace=C:\Windows\SYSTEM32\dbgcore.DLL+99b1']}
    - - {log: Sysmon, id: 10, data: ['SourceImage=C:\Tools\inventory.exe', 'TargetImage=C:\Windows\system32\lsass.exe', 'GrantedAccess=0x1410', 'CallTrace=C:\Windows\SYSTEM32\ntdll.dll+9c534|UNKNOWN(00007FFB2A0B1000)']}
LSASS opened for reading by an unusual program:
  match:
    - - {log: Sysmon, id: 10, data: ['SourceImage=C:\Users\ann\m.exe', 'TargetImage=C:\Windows\system32\lsass.exe', 'GrantedAccess=0x1010']}
  miss:
    - - {log: Sysmon, id: 10, data: ['SourceImage=C:\Users\ann\m.exe', 'TargetImage=C:\Windows\system32\lsass.exe', 'GrantedAccess=0x1000']}
LSASS memory access in the Security log:
  match:
    - - {log: Security, id: 4656, data: ['ObjectType=Process', 'ObjectName=\Device\HarddiskVolume2\Windows\System32\lsass.exe', 'AccessMask=0x1410', 'ProcessName=C:\Tools\a.exe']}
  miss:
    - - {log: Security, id: 4656, data: ['ObjectType=Process', 'ObjectName=\Device\HarddiskVolume2\Windows\System32\lsass.exe', 'AccessMask=0x1410', 'ProcessName=C:\Windows\System32\wbem\WmiPrvSE.exe']}
LSASS dumped from the command line:
  match:
    - - {process: 'rundll32.exe comsvcs.dll, MiniDump 624 C:\out.bin full'}
    - - {process: 'procdump.exe -ma lsass.exe'}
  miss:
    - - {process: 'procdump.exe -ma notepad.exe'}
Credential dump file written:
  match:
    - - {log: Sysmon, id: 11, data: ['Image=C:\Windows\system32\taskmgr.exe', 'TargetFilename=C:\Users\ann\AppData\Local\Temp\lsass.DMP']}
  miss:
    - - {log: Sysmon, id: 11, data: ['Image=C:\Windows\system32\taskmgr.exe', 'TargetFilename=C:\Users\ann\AppData\Local\Temp\excel.DMP']}
Mimikatz command run:
  match:
    - - {process: 'm.exe "sekurlsa::logonpasswords" exit'}
  miss:
    - - {process: 'findstr.exe std::vector main.cpp'}
Known attack tool run:
  match:
    - - {process: 'C:\Tools\Rubeus.exe triage'}
    - - {process: 'r.exe kerberoast /nowrap'}
  miss:
    - - {process: 'C:\Tools\rubeus-notes.exe'}
Command names a credential store or theft tool:
  match:
    - - {process: 'cmd.exe /c dir C:\Windows\NTDS\ntds.dit'}
  miss:
    - - {process: 'cmd.exe /c dir C:\Windows\NTDS'}
Registry hive with password hashes copied:
  match:
    - - {process: 'reg.exe save HKLM\SAM C:\out.hiv'}
  miss:
    - - {process: 'reg.exe save HKLM\Software\Example C:\out.hiv'}
Domain password database (NTDS.dit) copied:
  match:
    - - {process: 'ntdsutil.exe "ac i ntds" ifm "create full C:\out" q q'}
  miss:
    - - {process: 'ntdsutil.exe roles quit'}
Domain database written to an unusual place:
  match:
    - - {log: ESENT, id: 325, data: ['=NTDS', '=3392', '=2', '=C:\out\Active Directory\ntds.dit']}
  miss:
    - - {log: ESENT, id: 326, data: ['=NTDS', '=600', '=1', '=C:\Windows\NTDS\ntds.dit']}
Shadow copy created from the command line:
  match:
    - - {process: 'vssadmin.exe create shadow /for=C:'}
  miss:
    - - {process: 'vssadmin.exe list shadows'}
'DCSync: password hashes requested by a user account':
  match:
    - - {log: Security, id: 4662, data: ['SubjectUserName=ann', 'AccessMask=0x100', 'Properties=%%7688 {1131f6ad-9c07-11d1-f79f-00c04fc2dcd2}']}
  miss:
    - - {log: Security, id: 4662, data: ['SubjectUserName=DC02$', 'AccessMask=0x100', 'Properties=%%7688 {1131f6ad-9c07-11d1-f79f-00c04fc2dcd2}']}
Service ticket with weak encryption requested:
  match:
    - - {log: Security, id: 4769, data: ['TargetUserName=ann@EXAMPLE.COM', 'ServiceName=svc_sql', 'TicketEncryptionType=0x17', 'Status=0x0']}
  miss:
    - - {log: Security, id: 4769, data: ['TargetUserName=ann@EXAMPLE.COM', 'ServiceName=svc_sql', 'TicketEncryptionType=0x12', 'Status=0x0']}
'Kerberoasting: weak tickets for many services':
  match:
    - - {times: 5, log: Security, id: 4769, data: ['TargetUserName=ann@EXAMPLE.COM', 'ServiceName=svc{n}', 'TicketEncryptionType=0x17', 'Status=0x0']}
  miss:
    - - {times: 9, log: Security, id: 4769, data: ['TargetUserName=ann@EXAMPLE.COM', 'ServiceName=svc', 'TicketEncryptionType=0x17', 'Status=0x0']}
'AS-REP roasting: ticket issued without a password':
  match:
    - - {log: Security, id: 4768, data: ['TargetUserName=svc', 'PreAuthType=0', 'TicketEncryptionType=0x17', 'Status=0x0']}
  miss:
    - - {log: Security, id: 4768, data: ['TargetUserName=svc', 'PreAuthType=2', 'TicketEncryptionType=0x17', 'Status=0x0']}
Account's password protection weakened:
  match:
    - - {log: Security, id: 4738, data: ['TargetUserName=svc', 'UserAccountControl=%%2096']}
  miss:
    - - {log: Security, id: 4738, data: ['TargetUserName=svc', 'UserAccountControl=%%2048']}
Domain's DPAPI backup key read:
  match:
    - - {log: Security, id: 4662, data: ['SubjectUserName=ann', 'ObjectType=SecretObject', 'ObjectName=Policy\Secrets\G$BCKUPKEY_PREFERRED', 'AccessMask=0x2']}
  miss:
    - - {log: Security, id: 4662, data: ['SubjectUserName=ann', 'ObjectType=SecretObject', 'ObjectName=Policy\Secrets\NL$KM', 'AccessMask=0x2']}
Clear-text passwords turned on (WDigest):
  match:
    - - {log: Sysmon, id: 13, data: ['TargetObject=HKLM\System\CurrentControlSet\Control\SecurityProviders\WDigest\UseLogonCredential', 'Details=DWORD (0x00000001)']}
  miss:
    - - {log: Sysmon, id: 13, data: ['TargetObject=HKLM\System\CurrentControlSet\Control\SecurityProviders\WDigest\UseLogonCredential', 'Details=DWORD (0x00000000)']}
Command changes how Windows protects logons:
  match:
    - - {process: 'reg.exe add HKLM\SYSTEM\CurrentControlSet\Control\SecurityProviders\WDigest /v UseLogonCredential /d 1'}
  miss:
    - - {process: 'reg.exe query HKLM\SYSTEM\CurrentControlSet\Control\SecurityProviders\WDigest /v UseLogonCredential'}
Code registered to load into the logon process:
  match:
    - - {log: Sysmon, id: 13, data: ['Image=C:\Windows\system32\reg.exe', 'TargetObject=HKLM\System\CurrentControlSet\Control\Lsa\Security Packages', 'Details=Binary Data']}
  miss:
    - - {log: Sysmon, id: 13, data: ['Image=C:\Windows\system32\reg.exe', 'TargetObject=HKLM\System\CurrentControlSet\Control\Lsa\LsaPid', 'Details=DWORD (0x00000270)']}
Shadow credentials added to an account:
  match:
    - - {log: Security, id: 5136, data: ['SubjectUserName=ann', 'AttributeLDAPDisplayName=msDS-KeyCredentialLink', 'OperationType=%%14674']}
  miss:
    - - {log: Security, id: 5136, data: ['SubjectUserName=PC7$', 'AttributeLDAPDisplayName=msDS-KeyCredentialLink', 'OperationType=%%14674']}
Saved passwords searched for or listed:
  match:
    - - {process: 'cmdkey.exe /list'}
  miss:
    - - {process: 'cmdkey.exe /delete:files01'}
Password stores fetched over a share:
  match:
    - - {log: Security, id: 5145, data: ['ShareName=\\*\C$', 'RelativeTargetName=Windows\Temp\lsass.dmp']}
  miss:
    - - {log: Security, id: 5145, data: ['ShareName=\\*\C$', 'RelativeTargetName=Windows\Temp\setup.log']}
Hive saved remotely, as by secretsdump:
  match:
    - - {log: Security, id: 5145, data: ['ShareName=\\*\ADMIN$', 'RelativeTargetName=SYSTEM32\qWeRtYuI.tmp']}
  miss:
    - - {log: Security, id: 5145, data: ['ShareName=\\*\ADMIN$', 'RelativeTargetName=Temp\tmp4F2A.tmp']}
Browser's passwords read by another program:
  match:
    - - {log: Security, id: 4663, data: ['ObjectName=C:\Users\ann\AppData\Local\Google\Chrome\User Data\Default\Login Data', 'ProcessName=C:\Tools\a.exe']}
  miss:
    - - {log: Security, id: 4663, data: ['ObjectName=C:\Users\ann\AppData\Local\Google\Chrome\User Data\Default\Login Data', 'ProcessName=C:\Program Files\Google\Chrome\chrome.exe']}
Computer's password reset anonymously (Zerologon):
  match:
    - - {log: Security, id: 4742, data: ['SubjectUserName=ANONYMOUS LOGON', 'TargetUserName=DC01$', 'PasswordLastSet=3/14/2026 2:10:00 AM']}
  miss:
    - - {log: Security, id: 4742, data: ['SubjectUserName=ANONYMOUS LOGON', 'TargetUserName=DC01$', 'PasswordLastSet=-']}
Network traffic captured with a built-in tool:
  match:
    - - {process: 'netsh.exe trace start capture=yes'}
  miss:
    - - {process: 'netsh.exe trace stop'}
Password guessing against Windows:
  match:
    - - {times: 10, log: Security, id: 4625, data: ['TargetUserName=admin', 'IpAddress=203.0.113.9']}
  miss:
    - - {times: 10, log: Security, id: 4625, data: ['TargetUserName=admin', 'IpAddress=203.0.113.{n}']}
Password spraying against Windows:
  match:
    - - {times: 6, log: Security, id: 4771, data: ['TargetUserName=user{n}', 'Status=0x18', 'IpAddress=::ffff:192.0.2.9']}
  miss:
    - - {times: 9, log: Security, id: 4771, data: ['TargetUserName=user', 'Status=0x18', 'IpAddress=::ffff:192.0.2.9']}
Windows logon succeeded after password guessing:
  match:
    - - {times: 20, log: Security, id: 4625, data: ['TargetUserName=admin', 'IpAddress=203.0.113.9']}
      - {log: Security, id: 4624, data: ['TargetUserName=admin', 'LogonType=10', 'IpAddress=203.0.113.9']}
  miss:
    - - {times: 20, log: Security, id: 4625, data: ['TargetUserName=admin', 'IpAddress=203.0.113.9']}
      - {log: Security, id: 4624, data: ['TargetUserName=admin', 'LogonType=10', 'IpAddress=192.0.2.4']}
    - - {times: 3, log: Security, id: 4625, data: ['TargetUserName=admin', 'IpAddress=203.0.113.9']}
      - {log: Security, id: 4624, data: ['TargetUserName=admin', 'LogonType=10', 'IpAddress=203.0.113.9']}
Password guessing over NTLM:
  match:
    - - {times: 10, log: Security, id: 4776, data: ['TargetUserName=admin', 'Workstation=PC7', 'Status=0xc000006a']}
  miss:
    - - {times: 10, log: Security, id: 4776, data: ['TargetUserName=admin', 'Workstation=PC7', 'Status=0x0']}
Password guessing against SQL Server, OpenSSH or RDP:
  match:
    - - {times: 10, log: MSSQLSERVER, id: 18456, data: ['=sa', '= Reason: Password did not match.', '= [CLIENT: 203.0.113.9]']}
    - - {times: 10, log: OpenSSH, id: 4, data: ['process=sshd', 'payload=Failed password for admin from 203.0.113.9 port 4000 ssh2']}
    - - {times: 10, log: RdpCoreTS, id: 140, data: ['IPString=203.0.113.9']}
  miss:
    - - {times: 9, log: MSSQLSERVER, id: 18456, data: ['=sa', '= Reason: Password did not match.', '= [CLIENT: 203.0.113.9]']}
Rubeus registered as a logon process:
  match:
    - - {log: Security, id: 4611, data: ['LogonProcessName=User32LogonProcesss']}
  miss:
    - - {log: Security, id: 4611, data: ['LogonProcessName=Winlogon']}
Group Policy password file read:
  match:
    - - {log: Security, id: 5145, data: ['SubjectUserName=ann', 'ShareName=\\*\SYSVOL', 'RelativeTargetName=example.com\Policies\{0}\Machine\Preferences\Groups\Groups.xml']}
  miss:
    - - {log: Security, id: 5145, data: ['SubjectUserName=PC7$', 'ShareName=\\*\SYSVOL', 'RelativeTargetName=example.com\Policies\{0}\Machine\Preferences\Groups\Groups.xml']}
Password spraying from this machine:
  match:
    - - {times: 10, log: Security, id: 4648, data: ['SubjectUserName=ann', 'TargetUserName=user{n}']}
  miss:
    - - {times: 10, log: Security, id: 4648, data: ['SubjectUserName=ann', 'TargetUserName=admin']}

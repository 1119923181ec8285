UAC bypass prepared in the registry:
  match:
    - - {log: Sysmon, id: 13, data: ['TargetObject=HKU\S-1-5-21-1-2-3-1001_Classes\ms-settings\shell\open\command\(Default)', 'Details=cmd.exe']}
  miss:
    - - {log: Sysmon, id: 13, data: ['TargetObject=HKU\S-1-5-21-1-2-3-1001_Classes\txtfile\shell\open\command\(Default)', 'Details=notepad.exe']}
UAC bypass prepared by a command:
  match:
    - - {process: 'reg.exe add HKCU\Software\Classes\ms-settings\shell\open\command /d cmd.exe'}
  miss:
    - - {process: 'reg.exe query HKCU\Software\Classes\ms-settings\shell\open\command'}
'UAC bypass: a self-elevating program started a shell':
  match:
    - - {parent: fodhelper.exe, process: cmd.exe}
  miss:
    - - {parent: eventvwr.exe, process: 'mmc.exe eventvwr.msc'}
Library planted for a Windows program to load:
  match:
    - - {log: Sysmon, id: 11, data: ['Image=C:\Windows\system32\DllHost.exe', 'TargetFilename=C:\Windows\System32\sysprep\cryptbase.dll']}
  miss:
    - - {log: Sysmon, id: 11, data: ['Image=C:\Windows\system32\DllHost.exe', 'TargetFilename=C:\Windows\System32\sysprep\Panther\setup.log']}
Windows program loaded an unsigned library of a user:
  match:
    - - {log: Sysmon, id: 7, data: ['Image=C:\Windows\System32\mmc.exe', 'ImageLoaded=C:\Users\ann\a.dll', 'Signed=false']}
  miss:
    - - {log: Sysmon, id: 7, data: ['Image=C:\Windows\System32\mmc.exe', 'ImageLoaded=C:\Users\ann\a.dll', 'Signed=true']}
Token stolen through a named pipe (getsystem):
  match:
    - - {parent: services.exe, process: 'cmd.exe /c echo abc > \\.\pipe\abc'}
  miss:
    - - {parent: explorer.exe, process: 'cmd.exe /c echo abc > out.txt'}
Potato attack's named pipe:
  match:
    - - {log: Sysmon, id: 17, data: ['PipeName=\abc\pipe\spoolss', 'Image=C:\a.exe']}
  miss:
    - - {log: Sysmon, id: 17, data: ['PipeName=\spoolss', 'Image=C:\Windows\System32\spoolsv.exe']}
Service account's program started a SYSTEM shell:
  match:
    - - {log: Sysmon, id: 1, data: ['Image=C:\Windows\System32\cmd.exe', 'User=NT AUTHORITY\SYSTEM', 'ParentUser=IIS APPPOOL\Shop']}
  miss:
    - - {log: Sysmon, id: 1, data: ['Image=C:\Windows\System32\cmd.exe', 'User=NT AUTHORITY\SYSTEM', 'ParentUser=NT AUTHORITY\SYSTEM']}
Core Windows process started a shell:
  match:
    - - {parent: spoolsv.exe, process: cmd.exe}
  miss:
    - - {parent: winlogon.exe, process: userinit.exe}
Print spooler abused to load code:
  match:
    - - {log: PrintService, id: 808, data: ['PluginDllName=C:\Windows\system32\spool\DRIVERS\x64\3\a.dll', 'ErrorCode=0x45a']}
  miss:
    - - {log: Sysmon, id: 13, data: ['TargetObject=HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion\Ports\LPT1:']}
Kerberos logon relayed to the same machine:
  match:
    - - {log: Security, id: 4624, data: ['TargetUserSid=S-1-5-21-1-2-3-500', 'LogonType=3', 'AuthenticationPackageName=Kerberos', 'IpAddress=127.0.0.1']}
  miss:
    - - {log: Security, id: 4624, data: ['TargetUserSid=S-1-5-21-1-2-3-500', 'LogonType=3', 'AuthenticationPackageName=Kerberos', 'IpAddress=192.0.2.4']}
Certificate requested in another account's name:
  match:
    - - {log: Security, id: 4886, data: ['Requester=EXAMPLE\ann', 'Attributes=CertificateTemplate:User SAN:upn=administrator@example.com']}
  miss:
    - - {log: Security, id: 4886, data: ['Requester=EXAMPLE\ann', 'Attributes=CertificateTemplate:User']}
Code injected into LSASS:
  match:
    - - {log: Sysmon, id: 8, data: ['SourceImage=C:\Tools\a.exe', 'TargetImage=C:\Windows\System32\lsass.exe']}
  miss:
    - - {log: Sysmon, id: 8, data: ['SourceImage=C:\Windows\System32\csrss.exe', 'TargetImage=C:\Windows\System32\lsass.exe']}
Thread injected into another process:
  match:
    - - {log: Sysmon, id: 8, data: ['SourceImage=C:\Users\ann\a.exe', 'TargetImage=C:\Windows\explorer.exe']}
  miss:
    - - {log: Sysmon, id: 8, data: ['SourceImage=C:\Windows\System32\csrss.exe', 'TargetImage=C:\Windows\explorer.exe']}
Process opened for injection by code with no file:
  match:
    - - {log: Sysmon, id: 10, data: ['SourceImage=C:\a.exe', 'TargetImage=C:\Windows\explorer.exe', 'GrantedAccess=0x1f3fff', 'CallTrace=C:\Windows\SYSTEM32\ntdll.dll+9c534|UNKNOWN(000001F2A0B10000)']}
  miss:
    - - {log: Sysmon, id: 10, data: ['SourceImage=C:\a.exe', 'TargetImage=C:\Windows\explorer.exe', 'GrantedAccess=0x1f3fff', 'CallTrace=C:\Windows\SYSTEM32\ntdll.dll+9c534']}
Process hollowed or its image replaced:
  match:
    - - {log: Sysmon, id: 25, data: ['Image=C:\Windows\System32\svchost.exe', 'Type=Image is replaced']}
  miss:
    - - {log: Sysmon, id: 25, data: ['Image=C:\Program Files\Example\a.exe', 'Type=Image is replaced']}
Vulnerable driver installed:
  match:
    - - {log: System, id: 7045, data: ['ServiceName=RTCore64', 'ImagePath=C:\RTCore64.sys']}
  miss:
    - - {log: System, id: 7045, data: ['ServiceName=disk', 'ImagePath=System32\drivers\disk.sys']}

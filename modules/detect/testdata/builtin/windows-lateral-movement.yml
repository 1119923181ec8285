Remote execution tool installed its service:
  match:
    - - {log: System, id: 7045, data: ['ServiceName=PSEXESVC', 'ImagePath=%SystemRoot%\PSEXESVC.exe']}
  miss:
    - - {log: System, id: 7045, data: ['ServiceName=Spooler', 'ImagePath=%SystemRoot%\System32\spoolsv.exe']}
Service runs an attack framework's command:
  match:
    - - {log: System, id: 7045, data: ['ServiceName=BTOBTO', 'ImagePath=%COMSPEC% /Q /c echo cd ^> \\127.0.0.1\C$\__output']}
    - - {log: Security, id: 4697, data: ['ServiceName=abc', 'ServiceFileName=cmd.exe /c echo abc > \\.\pipe\abc']}
  miss:
    - - {log: System, id: 7045, data: ['ServiceName=Agent', 'ImagePath="C:\Program Files\Example\agent.exe" /q']}
Service with a random name, as from Impacket:
  match:
    - - {log: System, id: 7045, data: ['ServiceName=xKqP', 'ImagePath=%systemroot%\aBcDeFgH.exe']}
  miss:
    - - {log: System, id: 7045, data: ['ServiceName=Dhcp', 'ImagePath=%systemroot%\system32\svchost.exe']}
Impacket remote shell command:
  match:
    - - {parent: svchost.exe, process: 'cmd.exe /C whoami > C:\Windows\Temp\aBcDeFgH.tmp 2>&1'}
    - - {parent: WmiPrvSE.exe, process: 'cmd.exe /Q /c whoami 1> \\127.0.0.1\ADMIN$\__1700000000.1 2>&1'}
  miss:
    - - {parent: svchost.exe, process: 'cmd.exe /C report.bat > C:\Windows\Temp\tmp4F2A.tmp 2>&1'}
    - - {process: 'cmd.exe /Q /c build.bat 1> build.log 2>&1'}
Remote execution pipe opened over IPC$:
  match:
    - - {log: Security, id: 5145, data: ['ShareName=\\*\IPC$', 'RelativeTargetName=svc-PC7-4120-stdin']}
  miss:
    - - {log: Security, id: 5145, data: ['ShareName=\\*\IPC$', 'RelativeTargetName=srvsvc']}
Services or tasks managed from another machine:
  match:
    - - {log: Security, id: 5145, data: ['SubjectUserName=ann', 'ShareName=\\*\IPC$', 'RelativeTargetName=svcctl']}
  miss:
    - - {log: Security, id: 5145, data: ['SubjectUserName=ann', 'ShareName=\\*\IPC$', 'RelativeTargetName=wkssvc']}
Program copied to an administrative share:
  match:
    - - {log: Security, id: 5145, data: ['SubjectUserName=ann', 'ShareName=\\*\ADMIN$', 'RelativeTargetName=a.exe', 'AccessList=%%4417 %%4418']}
  miss:
    - - {log: Security, id: 5145, data: ['SubjectUserName=ann', 'ShareName=\\*\ADMIN$', 'RelativeTargetName=a.exe', 'AccessList=%%4416']}
Impacket output file read over a share:
  match:
    - - {log: Security, id: 5145, data: ['ShareName=\\*\ADMIN$', 'RelativeTargetName=__1700000000.12']}
  miss:
    - - {log: Security, id: 5145, data: ['ShareName=\\*\C$', 'RelativeTargetName=__pycache__']}
Pipe used to force authentication opened:
  match:
    - - {log: Security, id: 5145, data: ['SubjectUserName=ANONYMOUS LOGON', 'ShareName=\\*\IPC$', 'RelativeTargetName=efsrpc']}
  miss:
    - - {log: Security, id: 5145, data: ['SubjectUserName=ann', 'ShareName=\\*\IPC$', 'RelativeTargetName=lsarpc']}
Named pipe of an attack tool:
  match:
    - - {log: Sysmon, id: 17, data: ['PipeName=\MSSE-1234-server', 'Image=C:\a.exe']}
  miss:
    - - {log: Sysmon, id: 17, data: ['PipeName=\MsFteWds', 'Image=C:\Windows\system32\SearchIndexer.exe']}
Named pipe of a remote execution tool:
  match:
    - - {log: Sysmon, id: 17, data: ['PipeName=\PSEXESVC', 'Image=C:\Windows\PSEXESVC.exe']}
  miss:
    - - {log: Sysmon, id: 17, data: ['PipeName=\lsass', 'Image=C:\Windows\system32\lsass.exe']}
Shell started through WMI:
  match:
    - - {parent: WmiPrvSE.exe, process: 'cmd.exe /c hostname'}
  miss:
    - - {parent: WmiPrvSE.exe, process: 'WerFault.exe -u'}
Program started through WinRM:
  match:
    - - {parent: wsmprovhost.exe, process: hostname.exe}
  miss:
    - - {parent: wsmprovhost.exe, process: 'conhost.exe 0xffffffff'}
Program started through DCOM:
  match:
    - - {parent: svchost.exe, process: 'mshta.exe -Embedding'}
  miss:
    - - {parent: svchost.exe, process: 'mmc.exe -Embedding'}
Command run on another machine:
  match:
    - - {process: 'wmic.exe /node:192.0.2.8 process call create notepad.exe'}
  miss:
    - - {process: 'wmic.exe /node:192.0.2.8 os get caption'}
Shell started by PsExec or the service manager:
  match:
    - - {parent: PSEXESVC.exe, process: cmd.exe}
  miss:
    - - {parent: services.exe, process: 'svchost.exe -k netsvcs'}
Logon with injected credentials (pass-the-hash):
  match:
    - - {log: Security, id: 4624, data: ['TargetUserName=ann', 'LogonType=9', 'LogonProcessName=seclogo']}
  miss:
    - - {log: Security, id: 4624, data: ['TargetUserName=ann', 'LogonType=2', 'LogonProcessName=seclogo']}
Logon from a public address:
  match:
    - - {log: Security, id: 4624, data: ['TargetUserName=ann', 'LogonType=10', 'IpAddress=203.0.113.7']}
    - - {log: Security, id: 4768, data: ['TargetUserName=ann', 'Status=0x0', 'IpAddress=::ffff:203.0.113.7']}
    - - {log: Security, id: 4624, data: ['TargetUserName=ann', 'LogonType=3', 'IpAddress=2001:db8::7']}
  miss:
    - - {log: Security, id: 4624, data: ['TargetUserName=ann', 'LogonType=10', 'IpAddress=10.0.0.9']}
    - - {log: Security, id: 4768, data: ['TargetUserName=ann', 'Status=0x0', 'IpAddress=::ffff:10.0.0.9']}
    - - {log: Security, id: 4768, data: ['TargetUserName=ann', 'Status=0x6', 'IpAddress=::ffff:203.0.113.7']}
    - - {log: Security, id: 4624, data: ['TargetUserName=ann', 'LogonType=5', 'IpAddress=-']}
Logon with a password sent as clear text:
  match:
    - - {log: Security, id: 4624, data: ['TargetUserName=ann', 'LogonType=8']}
  miss:
    - - {log: Security, id: 4624, data: ['TargetUserName=ann', 'LogonType=3']}
Remote Desktop logon through a tunnel:
  match:
    - - {log: Security, id: 4624, data: ['TargetUserName=ann', 'LogonType=10', 'IpAddress=127.0.0.1']}
    - - {log: RemoteConnectionManager, id: 1149, data: ['Param1=ann', 'Param3=::%16777216']}
  miss:
    - - {log: Security, id: 4624, data: ['TargetUserName=ann', 'LogonType=2', 'IpAddress=127.0.0.1']}
Local connection to the Remote Desktop port:
  match:
    - - {log: Sysmon, id: 3, data: ['Image=C:\Tools\plink.exe', 'DestinationIp=127.0.0.1', 'DestinationPort=3389']}
  miss:
    - - {log: Sysmon, id: 3, data: ['Image=C:\Windows\System32\mstsc.exe', 'DestinationIp=192.0.2.8', 'DestinationPort=3389']}
Port forwarding or tunnel set up:
  match:
    - - {process: 'netsh.exe interface portproxy add v4tov4 listenport=8001 connectport=3389 connectaddress=192.0.2.8'}
  miss:
    - - {process: 'netsh.exe interface portproxy show all'}
Remote Desktop session taken over:
  match:
    - - {process: 'cmd.exe /k tscon 2 /dest:rdp-tcp#1'}
  miss:
    - - {process: 'tscon.exe 2 /dest:console'}
Remote Desktop turned on by a command:
  match:
    - - {process: 'reg.exe add "HKLM\SYSTEM\CurrentControlSet\Control\Terminal Server" /v fDenyTSConnections /d 0'}
  miss:
    - - {process: 'reg.exe query "HKLM\SYSTEM\CurrentControlSet\Control\Terminal Server" /v fDenyTSConnections'}
Remote access setting changed in the registry:
  match:
    - - {log: Sysmon, id: 13, data: ['Image=C:\Windows\system32\reg.exe', 'TargetObject=HKLM\System\CurrentControlSet\Control\Terminal Server\fDenyTSConnections', 'Details=DWORD (0x00000000)']}
  miss:
    - - {log: Sysmon, id: 13, data: ['Image=C:\Windows\system32\reg.exe', 'TargetObject=HKLM\System\CurrentControlSet\Control\Terminal Server\fDenyTSConnections', 'Details=DWORD (0x00000001)']}
Program run from a share or a remote client's drive:
  match:
    - - {process: '\\tsclient\c\a.exe'}
  miss:
    - - {process: '\\files01\apps\a.exe'}
Administrative share mounted or copied to:
  match:
    - - {process: 'net.exe use \\192.0.2.8\c$'}
  miss:
    - - {process: 'net.exe use \\192.0.2.8\public'}
Startup item or task written over a share:
  match:
    - - {log: Security, id: 5145, data: ['ShareName=\\*\C$', 'RelativeTargetName=ProgramData\Microsoft\Windows\Start Menu\Programs\Startup\a.bat', 'AccessList=%%4417']}
  miss:
    - - {log: Security, id: 5145, data: ['ShareName=\\*\C$', 'RelativeTargetName=ProgramData\Microsoft\Windows\Start Menu\Programs\Startup\a.bat', 'AccessList=%%4416']}
Program dropped by a remote client:
  match:
    - - {log: Sysmon, id: 11, data: ['Image=System', 'TargetFilename=C:\Windows\a.exe']}
  miss:
    - - {log: Sysmon, id: 11, data: ['Image=System', 'TargetFilename=D:\Shares\apps\a.exe']}
Remote control program started:
  match:
    - - {process: 'C:\ProgramData\AnyDesk.exe --service'}
  miss:
    - - {process: 'C:\ProgramData\HelpDesk.exe'}
Tunnelling or paste service looked up:
  match:
    - - {log: Sysmon, id: 22, data: ['Image=C:\Users\ann\a.exe', 'QueryName=example.onion']}
  miss:
    - - {log: Sysmon, id: 22, data: ['Image=C:\Users\ann\a.exe', 'QueryName=onion.example.com']}

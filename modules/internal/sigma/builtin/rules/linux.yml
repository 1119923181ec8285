title: Failed SSH logon
id: 79e80631-9c71-488c-b4aa-a1cd31717304
name: ssh_logon_failed
description: The SSH server refused a password.
author: Cordon
level: informational
tags: [attack.credential-access, attack.t1110]
logsource:
  product: linux
  service: sshd
detection:
  failure:
    message|startswith: ['Failed password', 'Failed keyboard-interactive']
  condition: failure
falsepositives:
  - Mistyped passwords
---
title: Successful SSH logon
id: 8b601573-7342-4b21-9c58-2107a5dc3b38
name: ssh_logon
description: The SSH server let someone in.
author: Cordon
level: informational
tags: [attack.initial-access, attack.t1078]
logsource:
  product: linux
  service: sshd
detection:
  success:
    message|startswith: 'Accepted '
  condition: success
falsepositives:
  - Ordinary work
---
title: Password guessing against SSH
id: 5a5a681e-c138-4686-9369-10b26dbfcb49
description: Ten or more SSH passwords from one address were refused within five minutes.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1110.001]
correlation:
  type: event_count
  rules: [ssh_logon_failed]
  group-by: [source]
  timespan: 5m
  condition:
    gte: 10
falsepositives:
  - A script with an old password
---
title: SSH logon as an unknown user
id: a17ff855-d5cc-4d82-b656-24f47b0b6e37
name: ssh_unknown_user
description: A client named an account that does not exist.
author: Cordon
level: informational
tags: [attack.credential-access, attack.t1110]
logsource:
  product: linux
  service: sshd
detection:
  unknown:
    message|startswith: 'Invalid user '
  condition: unknown
falsepositives:
  - Mistyped names
---
title: Many user names tried against SSH
id: c7696ed2-7027-48d5-85d5-0c18b6a141bf
description: One address tried six or more accounts that do not exist within ten minutes.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1110.003]
correlation:
  type: value_count
  rules: [ssh_unknown_user]
  group-by: [source]
  timespan: 10m
  condition:
    field: user
    gte: 6
falsepositives:
  - Vulnerability scanners
---
title: Long run of failed SSH logons
id: 1e777cc3-892b-43bf-bb56-c269e583af69
name: ssh_logon_failures
description: Twenty or more SSH passwords from one address were refused within ten minutes.
author: Cordon
level: informational
tags: [attack.credential-access, attack.t1110]
correlation:
  type: event_count
  rules: [ssh_logon_failed]
  group-by: [source]
  timespan: 10m
  condition:
    gte: 20
falsepositives:
  - A script with an old password
---
title: SSH logon succeeded after password guessing
id: 35f5c5b7-d002-4e5f-9ed0-e9ad6e1d800e
description: An address that had twenty or more passwords refused then logged on.
author: Cordon
level: high
tags: [attack.credential-access, attack.initial-access, attack.t1110, attack.t1078]
correlation:
  type: temporal_ordered
  rules: [ssh_logon_failures, ssh_logon]
  group-by: [source]
  timespan: 30m
falsepositives:
  - A gateway that many people share, or a script whose old password was just corrected
---
title: Sudo refused to a user
id: 2c487d0f-4401-453a-b404-e8fa8067a885
description: Someone who may not use sudo tried to.
author: Cordon
level: medium
tags: [attack.privilege-escalation, attack.t1548.003]
logsource:
  product: linux
detection:
  refusal:
    program: sudo
    message|contains: ['NOT in sudoers', 'command not allowed']
  condition: refusal
falsepositives:
  - A user on the wrong machine
---
title: Sudo run as user -1
id: ae2e7009-bc2d-40bd-89be-25d70792e903
description: Sudo was asked for the user id that old versions mistake for root (CVE-2019-14287).
author: Cordon
level: high
tags: [attack.privilege-escalation, attack.t1548.003, attack.t1068]
logsource:
  product: linux
detection:
  command:
    program: sudo
    message|contains: ['USER=#-1 ', 'USER=#4294967295 ']
  condition: command
falsepositives:
  - Authorised security tests
---
title: Second root account created
id: d68b5403-cc31-493b-a08c-197d80d5da15
description: An account was given user id 0, which makes it root under another name.
author: Cordon
level: high
tags: [attack.persistence, attack.t1136.001]
logsource:
  product: linux
detection:
  created:
    program: useradd
    message|contains: 'UID=0,'
  changed:
    program: usermod
    message|contains: 'UID from * to ''0'''
  condition: created or changed
falsepositives:
  - Appliances with a spare root account
---
title: Linux account created
id: e12635e7-4be1-4399-86a8-ceaa63830ed9
description: A user account with a shell was created.
author: Cordon
level: low
tags: [attack.persistence, attack.t1136.001]
logsource:
  product: linux
detection:
  created:
    program: useradd
    message|startswith: 'new user:'
  filter_service:
    message|contains: ['/nologin', '/false']
  condition: created and not filter_service
falsepositives:
  - New staff, and setting up a machine
---
title: Linux user made an administrator
id: 2fe2db1a-960b-42e9-b364-a0d768387cbb
description: A user joined a group that may act as root.
author: Cordon
level: medium
tags: [attack.persistence, attack.privilege-escalation, attack.t1098.007]
logsource:
  product: linux
detection:
  added:
    program: [usermod, useradd, gpasswd]
    message|re: 'to group ''?(sudo|wheel|root|admin|docker)(''|$)'
  condition: added
falsepositives:
  - Planned changes
---
title: Cron or sudo ran a download or a remote shell
id: 79281bd3-a014-418d-a8b5-65892113e5e1
description: >-
  A scheduled or privileged command pipes a download to a shell, opens a raw socket or runs from shared memory.
author: Cordon
level: medium
tags: [attack.persistence, attack.execution, attack.t1053.003, attack.t1059.004]
logsource:
  product: linux
detection:
  runner:
    program|endswith: [cron, crond, sudo]
  download:
    message|re: '(curl|wget|base64) [^|]*\| *(/\S*/)?(ba|da|z)?sh\b'
  other:
    message|contains: ['/dev/tcp/', 'CMD (/dev/shm/', 'CMD (/tmp/.', 'CMD (/var/tmp/.', 'COMMAND=/dev/shm/']
  condition: runner and (download or other)
falsepositives:
  - Installers that are piped to a shell
---
title: Sudo used on password hashes, keys or logs
id: f170a450-3345-44cf-a2de-61d74184cd32
description: >-
  A privileged command touches the password hashes, the preload list or SSH's authorised keys, or removes logs.
author: Cordon
level: medium
tags: [attack.credential-access, attack.defense-evasion, attack.t1003.008, attack.t1070.002]
logsource:
  product: linux
detection:
  command:
    program: sudo
    message|contains:
      - 'COMMAND=*/etc/shadow'
      - 'COMMAND=*/etc/ld.so.preload'
      - 'COMMAND=*authorized_keys'
      - 'COMMAND=*/rm */var/log/'
      - 'COMMAND=*/shred */var/log/'
  condition: command
falsepositives:
  - Administrators
---
title: Reverse shell on Linux
id: 4ddd7213-8145-46fc-9a5a-2bbfb45c326e
description: A command joins a shell to a socket, which gives someone else control of the machine.
author: Cordon
level: high
tags: [attack.execution, attack.command-and-control, attack.t1059.004]
logsource:
  product: linux
  category: process_creation
detection:
  bash:
    CommandLine|contains: ['sh -i*/dev/tcp/', 'sh -i*/dev/udp/', '/dev/tcp/*0>&1', '/dev/tcp/*sh <&']
  netcat:
    CommandLine|re: '\b(nc|ncat|netcat)\b.* (-e|-c|--exec) +(/\S*/)?(ba|da|z)?sh\b'
  others:
    CommandLine|contains:
      - 'mkfifo*sh -i*nc '
      - 'socat*tcp*exec:*sh'
      - 'socat*exec:*sh*tcp'
      - 'socket*connect*dup2'
      - 'socket*connect*pty.spawn'
      - 'fsockopen*sh -i'
      - 'Socket*sh -i'
  condition: bash or netcat or others
falsepositives:
  - Authorised security tests
---
title: Download or decoded text piped to a shell
id: f3ad6a08-3da5-411e-a451-2881e4f0f1b4
description: A command runs what it fetches or decodes without saving it.
author: Cordon
level: medium
tags: [attack.execution, attack.command-and-control, attack.t1059.004, attack.t1105]
logsource:
  product: linux
  category: process_creation
detection:
  pipe:
    CommandLine|re: '(curl|wget|base64) [^|]*\| *(sudo )?(/\S*/)?((ba|da|z)?sh|python3?|perl)\b'
  condition: pipe
falsepositives:
  - Installers that are piped to a shell
---
title: SSH key added to authorized_keys
id: 551dedd7-ce56-482d-85e4-847761f62f3a
description: A command writes to the list of keys that may log on.
author: Cordon
level: medium
tags: [attack.persistence, attack.t1098.004]
logsource:
  product: linux
  category: process_creation
detection:
  write:
    CommandLine|contains: ['>*authorized_keys', 'tee *authorized_keys', 'cp *authorized_keys', '-o *authorized_keys']
  condition: write
falsepositives:
  - Provisioning, and ssh-copy-id
---
title: Library preloaded into every program
id: 6f47fd54-180a-41d5-8102-3fcad8b32fe7
description: A command writes the list of libraries that every program loads, as rootkits do.
author: Cordon
level: high
tags: [attack.persistence, attack.defense-evasion, attack.t1574.006]
logsource:
  product: linux
  category: process_creation
detection:
  write:
    CommandLine|contains:
      - '> /etc/ld.so.preload'
      - '>/etc/ld.so.preload'
      - 'tee /etc/ld.so.preload'
      - 'tee -a /etc/ld.so.preload'
  condition: write
falsepositives:
  - Monitoring agents that inject themselves
---
title: Shell history wiped or turned off
id: d360febb-bbf0-448e-8d4e-4cfba2c2d75b
description: A command removes the shell's history or stops it from being kept.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1070.003]
logsource:
  product: linux
  category: process_creation
detection:
  command:
    CommandLine|contains:
      - 'history -c'
      - 'unset HISTFILE'
      - 'HISTFILE=/dev/null'
      - 'HISTSIZE=0'
      - 'rm *sh_history'
      - 'shred *sh_history'
      - '/dev/null *sh_history'
      - 'truncate *sh_history'
  condition: command
falsepositives:
  - Preparing a machine's image
---
title: Linux logs wiped
id: 2f5cc0d2-e985-423f-ad47-218dead7d2fb
description: A command deletes or empties the logs of logons or of the system.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1070.002]
logsource:
  product: linux
  category: process_creation
detection:
  wipe:
    CommandLine|re: '(\b(rm|shred|truncate) [^;|&]*|[^>]> *)/var/log/(\*|[bw]tmp|auth|audit|secure|syslog|messages)'
  condition: wipe
falsepositives:
  - Preparing a machine's image
---
title: Linux auditing or protection turned off
id: 7f9e9410-e165-4405-8bd5-19dff3f68b74
description: A command stops auditing, logging or mandatory access control.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1562.001, attack.t1562.012]
logsource:
  product: linux
  category: process_creation
detection:
  command:
    CommandLine|contains:
      - 'auditctl -e 0'
      - 'setenforce 0'
      - 'systemctl stop auditd'
      - 'systemctl disable auditd'
      - 'service auditd stop'
      - 'systemctl stop rsyslog'
      - 'systemctl stop apparmor'
      - 'ufw disable'
  condition: command
falsepositives:
  - Troubleshooting
---
title: Linux password hashes read
id: 206f25d9-f1ad-49d7-9942-c3a3378ca5a1
description: A command prints, copies or packs the file of password hashes.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1003.008]
logsource:
  product: linux
  category: process_creation
detection:
  read:
    CommandLine|re: '\b(cat|cp|tar|base64|head|tail|unshadow|scp|curl) [^;|&]*/etc/shadow\b'
  condition: read
falsepositives:
  - Backups and audits
---
title: Way back to root planted
id: 2bf72a7b-65f8-4931-8559-4a83d2f6d892
description: A command makes a program run as its owner, or appends to the files of accounts and of sudo's rules.
author: Cordon
level: medium
tags: [attack.privilege-escalation, attack.persistence, attack.t1548.001, attack.t1548.003]
logsource:
  product: linux
  category: process_creation
detection:
  command:
    CommandLine|contains:
      - 'chmod u+s '
      - 'chmod +s '
      - 'chmod 4755 '
      - 'chmod 4777 '
      - 'setcap cap_setuid'
      - 'NOPASSWD*>*/etc/sudoers'
      - '>> /etc/passwd'
      - '>>/etc/passwd'
  condition: command
falsepositives:
  - Provisioning and package scripts
---
title: Cron job planted by a command
id: aace8cd8-5156-48b4-883d-226a6dfb3c46
description: A command pipes a job into crontab, or writes to cron's files.
author: Cordon
level: medium
tags: [attack.persistence, attack.t1053.003]
logsource:
  product: linux
  category: process_creation
detection:
  command:
    CommandLine|contains: ['| crontab -', '|crontab -', '> /etc/cron', '>/etc/cron', '> /var/spool/cron']
  condition: command
falsepositives:
  - Provisioning
---
title: Program run from shared memory or a hidden folder
id: 2b2e3113-1583-4824-906a-e6fdb06c67e7
description: A program started from /dev/shm, or from a hidden name in a temporary folder.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.execution, attack.t1564.001, attack.t1059.004]
logsource:
  product: linux
  category: process_creation
detection:
  start:
    CommandLine|startswith: ['/dev/shm/', '/tmp/.', '/var/tmp/.']
  filter_appimage:
    CommandLine|startswith: '/tmp/.mount_'
  condition: start and not filter_appimage
falsepositives:
  - Build tools
---
title: Cryptocurrency miner started
id: 4c796422-d5e0-4919-ac97-5af2d51cc646
description: A command has a miner's options or a mining pool's address.
author: Cordon
level: high
tags: [attack.impact, attack.t1496]
logsource:
  product: linux
  category: process_creation
detection:
  command:
    CommandLine|contains: ['stratum+tcp://', 'stratum+ssl://', '--donate-level']
  condition: command
falsepositives:
  - Mining that the machine's owner wants

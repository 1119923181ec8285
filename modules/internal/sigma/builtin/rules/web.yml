title: SQL injection attempt
id: 5eb22a14-faf2-44f1-bbc3-f4b67ec7d0d2
description: A request's address holds SQL that is meant to change a database query.
author: Cordon
level: medium
tags: [attack.initial-access, attack.t1190]
logsource:
  category: webserver
detection:
  sql:
    cs-uri|contains:
      - 'union select('
      - 'union all select'
      - 'union/\*\*/select'
      - ''' or ''1''=''1'
      - ''' or 1=1'
      - ' or 1=1--'
      - ''' and 1='
      - information_schema.
      - 'and sleep('
      - 'or sleep('
      - 'select(sleep('
      - 'pg_sleep('
      - 'waitfor delay '''
      - 'extractvalue('
      - 'updatexml('
      - xp_cmdshell
      - 'load_file('
      - '''; drop table'
  # English has these two words too, so they need the end of a value before them, or a column after them.
  union:
    cs-uri|contains: 'union select '
    cs-uri|re|i:
      - '[\d''"`)/]\s*union select '
      - 'union select\s+(null\b|[\d''"`@*(/]|[\w.]+\(|[\w.]+,\S|.*(--|#|/\*))'
      - 'union select\s+[\w.]+(,\s*[\w.]+)* from [\w.]+($|[&;]| where | limit )'
  condition: sql or union
falsepositives:
  - Searches on a site about databases
---
title: Cross-site scripting attempt
id: 1974f36a-0beb-4d51-91c5-d2e7ba831c9c
description: A request's address holds a script that is meant to run in a visitor's browser.
author: Cordon
level: medium
tags: [attack.initial-access, attack.t1189, attack.t1190]
logsource:
  category: webserver
detection:
  script:
    cs-uri|contains:
      - '<script'
      - '<img*onerror='
      - '<svg*onload='
      - '<iframe*src='
      - '=javascript:'
      - document.cookie
      - '"onmouseover='
  condition: script
falsepositives:
  - Searches on a site about web development
---
title: Path traversal attempt
id: 26ba94bd-2ac6-4e44-a26a-1dd5c90964a3
description: A request tries to climb out of the site's folder or to read a system file.
author: Cordon
level: medium
tags: [attack.initial-access, attack.t1190, attack.t1083]
logsource:
  category: webserver
detection:
  path:
    cs-uri|contains:
      - '../../'
      - '..\..\'
      - '/..;/'
      - '/etc/passwd'
      - '/etc/shadow'
      - '/proc/self/environ'
      - '/windows/win.ini'
      - 'php://filter'
      - 'php://input'
  condition: path
falsepositives:
  - Pages with broken relative links
---
title: Command injection attempt
id: f72a5b2d-b96d-4408-9d9e-8764e3c82716
description: A request holds a shell command or a template expression for the server to run.
author: Cordon
level: medium
tags: [attack.initial-access, attack.execution, attack.t1190, attack.t1059]
logsource:
  category: webserver
detection:
  command:
    cs-uri|contains:
      - ';wget '
      - ';curl '
      - '|wget '
      - '|curl '
      - '$(curl '
      - '$(wget '
      - ';cat /'
      - '|cat /'
      - '${IFS}'
      - '/bin/sh'
      - '/bin/bash'
      - 'getRuntime().exec'
      - class.module.classLoader
      - allow_url_include
      - 'shell_exec('
      - eval-stdin.php
      - 'invokefunction&function='
  shellshock:
    cs-user-agent|contains: '() { :'
  condition: command or shellshock
falsepositives:
  - Vulnerability scanners
---
title: Web shell answered a command
id: 36faf3f7-0e3e-4769-88ad-31706b46c640
description: A script on the server was sent a system command as a parameter, and answered with success.
author: Cordon
level: high
tags: [attack.persistence, attack.t1505.003]
logsource:
  category: webserver
detection:
  command:
    cs-uri|contains: ['.php', '.asp', '.ashx', '.jsp']
    cs-uri|re: '(?i)[?&](cmd|exec|command)=(whoami|id|uname|i[pf]config|net user|cat /\S*|powershell)( |;|&|$)'
    sc-status: 200
  condition: command
falsepositives:
  - A scanner's probe of a page that answers 200 to anything
---
title: Well-known web shell's file served
id: 825783e7-ae7b-4cd0-a7ec-786bb721bb09
description: The server answered a request for a well-known web shell, or for a script in a folder of uploads.
author: Cordon
level: medium
tags: [attack.persistence, attack.t1505.003]
logsource:
  category: webserver
detection:
  file:
    cs-uri|contains:
      - '/c99.php'
      - '/r57.php'
      - '/wso.php'
      - '/b374k'
      - '/alfa.php'
      - '/shell.php'
      - '/cmd.php'
      - '/cmd.aspx'
      - '/shell.aspx'
      - '/cmd.jsp'
      - '/shell.jsp'
      - '/aspnet_client/*.aspx'
      - '/wp-content/uploads/*.php'
    sc-status: 200
  condition: file
falsepositives:
  - A site that answers 200 to anything
---
title: Log4Shell attempt
id: ab177041-b12c-45d8-a88f-b2ee1df1201b
description: A request holds a lookup that makes a vulnerable Log4j fetch and run code (CVE-2021-44228).
author: Cordon
level: high
tags: [attack.initial-access, attack.t1190]
logsource:
  category: webserver
detection:
  keywords: ['${jndi:', '${${lower:', '${${upper:', '${${::-', '${${env:', '${j${', '${jn${']
  condition: keywords
falsepositives:
  - Vulnerability scanners
---
title: Exchange exploit attempt (ProxyShell)
id: d1448b8e-e969-4368-abe9-c0d3d2e61325
description: A request abuses Autodiscover to reach Exchange's back end (CVE-2021-34473).
author: Cordon
level: high
tags: [attack.initial-access, attack.t1190]
logsource:
  category: webserver
detection:
  request:
    cs-uri|contains:
      - '/autodiscover.json\?*@*/powershell'
      - '/autodiscover.json\?*@*/mapi/'
      - '/autodiscover.json\?*@*/ews/exchange'
  condition: request
falsepositives:
  - Vulnerability scanners
---
title: Web vulnerability scanner
id: 7cbaff22-f53b-41a4-8246-5e8f25123413
description: A client names itself as a tool that searches for weaknesses.
author: Cordon
level: medium
tags: [attack.reconnaissance, attack.t1595.002]
logsource:
  category: webserver
detection:
  tool:
    cs-user-agent|contains:
      - sqlmap
      - nikto
      - 'nmap scripting'
      - nuclei
      - wpscan
      - gobuster
      - dirbuster
      - feroxbuster
      - 'fuzz faster u fool'
      - wfuzz
      - acunetix
      - nessus
      - openvas
      - commix
      - '(hydra)'
  condition: tool
falsepositives:
  - Authorised scans
---
title: Secrets file requested
id: 68a48a49-7bb2-4aca-98f3-bdc77d5ef59a
description: A client asked for a file of settings, keys or source history, and did not get it.
author: Cordon
level: low
tags: [attack.reconnaissance, attack.t1595.003]
logsource:
  category: webserver
detection:
  file:
    cs-uri|contains:
      - '/.env'
      - '/.git/config'
      - '/.git/HEAD'
      - '/.aws/credentials'
      - '/.ssh/id_'
      - '/.htpasswd'
      - '/wp-config.php.'
      - '/.svn/wc.db'
      - '/actuator/heapdump'
      - '/backup.sql'
      - '/dump.sql'
  filter_served:
    sc-status: [200, 206]
  condition: file and not filter_served
falsepositives:
  - Background scanning of the internet
---
title: Secrets file served
id: 70d93692-9888-42dd-b858-a6a5cebecf25
description: The server answered with success for a file of settings, keys or source history.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1552.001]
logsource:
  category: webserver
detection:
  file:
    cs-uri|contains:
      - '/.env'
      - '/.git/config'
      - '/.git/HEAD'
      - '/.aws/credentials'
      - '/.ssh/id_'
      - '/.htpasswd'
      - '/wp-config.php.'
      - '/.svn/wc.db'
      - '/actuator/heapdump'
      - '/backup.sql'
      - '/dump.sql'
    sc-status: [200, 206]
  condition: file
falsepositives:
  - A site that answers 200 to anything
---
title: Missing page requested
id: f61fd13e-500f-49d8-94eb-eda3b11c9d81
name: web_page_missing
description: The server had no page at the address.
author: Cordon
level: informational
tags: [attack.reconnaissance, attack.t1595.003]
logsource:
  category: webserver
detection:
  missing:
    sc-status: 404
  condition: missing
falsepositives:
  - Broken links
---
title: Search for hidden pages
id: d6d4e301-c9cf-4855-bcb5-022e007dd9d4
description: One address asked for fifty different missing pages within a minute.
author: Cordon
level: medium
tags: [attack.reconnaissance, attack.t1595.003]
correlation:
  type: value_count
  rules: [web_page_missing]
  group-by: [c-ip]
  timespan: 1m
  condition:
    field: cs-uri
    gte: 50
falsepositives:
  - Crawlers and link checkers
---
title: Form sent to a login page
id: 68befa75-966f-4bce-9a9b-005756f5c91f
name: web_login_sent
description: A client sent a form to a page for logging in.
author: Cordon
level: informational
tags: [attack.credential-access, attack.t1110]
logsource:
  category: webserver
detection:
  login:
    cs-method: POST
    cs-uri|contains: [login, signin, '/xmlrpc.php', '/owa/auth']
  condition: login
falsepositives:
  - Ordinary logins
---
title: Password guessing against a web login
id: a2e8f07d-b313-43cf-ae1c-469f5f051975
description: One address sent thirty forms to a login page within two minutes.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1110.001]
correlation:
  type: event_count
  rules: [web_login_sent]
  group-by: [c-ip]
  timespan: 2m
  condition:
    gte: 30
falsepositives:
  - A proxy that many people share

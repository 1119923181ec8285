title: Directory replication seen on the network
id: 30d623e3-3993-4509-b2ab-691dce7ef08d
description: A host asked a domain controller for directory changes, which is DCSync unless it is a controller too.
author: Cordon
level: low
tags: [attack.credential-access, attack.t1003.006]
logsource:
  product: zeek
  service: dce_rpc
detection:
  call:
    operation: DRSGetNCChanges
  condition: call
falsepositives:
  - Replication between domain controllers
---
title: Service or task created over the network
id: 2d51167f-24db-4a16-876b-6903ed215a09
description: A host created a service or a scheduled task on another.
author: Cordon
level: medium
tags: [attack.lateral-movement, attack.execution, attack.t1569.002, attack.t1053.005]
logsource:
  product: zeek
  service: dce_rpc
detection:
  call:
    operation: [CreateServiceA, CreateServiceW, CreateServiceWOW64W, SchRpcRegisterTask, NetrJobAdd]
  condition: call
falsepositives:
  - Remote administration
---
title: Program written to an administrative share
id: f7a97580-cbda-415a-9b6d-841b110a5f05
description: A program or a script crossed the network to ADMIN$ or C$.
author: Cordon
level: medium
tags: [attack.lateral-movement, attack.t1570]
logsource:
  product: zeek
  service: smb_files
detection:
  write:
    action: 'SMB::FILE_WRITE'
    path|endswith: ['\ADMIN$', '\C$']
    name|endswith: ['.exe', '.dll', '.bat', '.ps1']
  condition: write
falsepositives:
  - Software deployment
---
title: Long DNS text query
id: 19f82136-7c18-4e14-8524-4d678d081d6f
name: dns_long_query
description: A query for a TXT or NULL record has a very long label.
author: Cordon
level: informational
tags: [attack.command-and-control, attack.t1071.004]
logsource:
  product: zeek
  service: dns
detection:
  query:
    qtype_name: [TXT, 'NULL']
    query|re: '[^.]{45}'
  condition: query
falsepositives:
  - Reputation lookups by security products
---
title: DNS tunnel
id: 4f50ad07-75c5-4cec-be30-c874e6722663
description: One host sent twenty different very long text queries within five minutes.
author: Cordon
level: medium
tags: [attack.command-and-control, attack.exfiltration, attack.t1071.004, attack.t1048]
correlation:
  type: value_count
  rules: [dns_long_query]
  group-by: [id.orig_h]
  timespan: 5m
  condition:
    field: query
    gte: 20
falsepositives:
  - Reputation lookups by security products
---
title: Unanswered connection
id: b8193c8f-5096-4e75-8ca5-50d7ccb93a0e
name: connection_unanswered
description: A TCP connection was refused or got no answer.
author: Cordon
level: informational
tags: [attack.discovery, attack.t1046]
logsource:
  product: zeek
  service: conn
detection:
  attempt:
    proto: tcp
    conn_state: [S0, REJ]
  condition: attempt
falsepositives:
  - Services that are down
---
title: Port scan
id: 0305681e-752a-4be6-b294-c7eff363cc59
description: One host tried fifty closed ports of another within a minute.
author: Cordon
level: medium
tags: [attack.discovery, attack.t1046]
correlation:
  type: value_count
  rules: [connection_unanswered]
  group-by: [id.orig_h, id.resp_h]
  timespan: 1m
  condition:
    field: id.resp_p
    gte: 50
falsepositives:
  - Authorised scans

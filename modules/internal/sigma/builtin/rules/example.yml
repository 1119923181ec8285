title: Security log cleared
id: 6f0c2b1e-52d7-4a39-9c44-0e7b5a3d8f21
author: Cordon
logsource: {product: windows, service: security}
detection:
  cleared: {EventID: 1102}
  condition: cleared
level: high
tags: [attack.t1070.001]

title: Inbox rule forwards mail
id: 5430a1c6-7e19-4834-8b01-8b9ac38bd36c
description: A mailbox's rule sends its mail on to another address.
author: Cordon
level: medium
tags: [attack.collection, attack.t1114.003]
logsource:
  product: m365
  service: audit
detection:
  rule:
    Operation: [New-InboxRule, Set-InboxRule]
    Parameters.Name: [ForwardTo, ForwardAsAttachmentTo, RedirectTo]
  condition: rule
falsepositives:
  - Users who forward mail to a colleague
---
title: Inbox rule hides mail
id: 17145815-76d7-4288-9183-85608b53f836
description: A mailbox's rule deletes mail or moves it to a folder that nobody reads, as in invoice fraud.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1564.008]
logsource:
  product: m365
  service: audit
detection:
  rule:
    Operation: [New-InboxRule, Set-InboxRule]
  deletes:
    Parameters.Name: DeleteMessage
  buries:
    Parameters.Value|contains: ['RSS Feeds', 'RSS Subscriptions', 'Conversation History']
  condition: rule and (deletes or buries)
falsepositives:
  - Users who discard newsletters
---
title: Mail forwarded for a mailbox or the organisation
id: 5c069505-5055-4d2b-96a3-fe1b7e746bb1
description: A mailbox was given a forwarding address, or a transport rule copies mail elsewhere.
author: Cordon
level: medium
tags: [attack.collection, attack.t1114.003]
logsource:
  product: m365
  service: audit
detection:
  mailbox:
    Operation: Set-Mailbox
    Parameters.Name: ForwardingSmtpAddress
    Parameters.Value|contains: 'smtp:'
  transport:
    Operation: [New-TransportRule, Set-TransportRule]
    Parameters.Name: [BlindCopyTo, RedirectMessageTo]
  condition: mailbox or transport
falsepositives:
  - Covering for someone who has left
---
title: Microsoft 365 auditing turned off
id: 4912f934-fdff-48f4-ac9d-d7178e0eebfa
description: The unified audit log was turned off, or an account was exempted from mailbox auditing.
author: Cordon
level: high
tags: [attack.defense-evasion, attack.t1562.008]
logsource:
  product: m365
  service: audit
detection:
  log:
    Operation: Set-AdminAuditLogConfig
    Parameters.Name: UnifiedAuditLogIngestionEnabled
    Parameters.Value: 'False'
  bypass:
    Operation: Set-MailboxAuditBypassAssociation
    Parameters.Value: 'True'
  condition: log or bypass
falsepositives:
  - Exempting a noisy service account
---
title: Application granted access in Microsoft 365
id: 0a6efc78-68a4-47e7-b431-add3aa504b27
description: An application was given consent to use data, or a new secret with which to log on.
author: Cordon
level: medium
tags: [attack.credential-access, attack.persistence, attack.t1528, attack.t1098.001]
logsource:
  product: m365
  service: audit
detection:
  grant:
    Operation|startswith:
      - 'Consent to application'
      - 'Add app role assignment to service principal'
      - 'Add service principal credentials'
      - 'Update application*Certificates and secrets'
  condition: grant
falsepositives:
  - Adopting an application, and rotating its secret
---
title: Administrator's role assigned in Microsoft 365
id: 75dd5b9f-7918-465a-88b8-daa0fc3c63d0
description: An account was given a directory role or joined one of Exchange's role groups.
author: Cordon
level: medium
tags: [attack.privilege-escalation, attack.persistence, attack.t1098.003]
logsource:
  product: m365
  service: audit
detection:
  role:
    Operation: ['Add member to role.', Add-RoleGroupMember, New-ManagementRoleAssignment]
  condition: role
falsepositives:
  - Planned changes
---
title: Microsoft 365 sign-in protection changed
id: 4f16cf94-f5bc-41d9-9661-b6c2e3f4ba33
description: A second factor or a conditional access policy was removed, or a domain's federation changed.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.persistence, attack.t1556.006, attack.t1484.002]
logsource:
  product: m365
  service: audit
detection:
  change:
    Operation|startswith:
      - 'Disable Strong Authentication'
      - 'Delete conditional access policy'
      - 'Set domain authentication'
      - 'Set federation settings on domain'
  condition: change
falsepositives:
  - Planned changes
---
title: Failed Microsoft 365 logon
id: 2e2a4c73-6014-4feb-923e-c0cdaa604802
name: microsoft365_logon_failed
description: A logon had a wrong password or met a locked account.
author: Cordon
level: informational
tags: [attack.credential-access, attack.t1110]
logsource:
  product: m365
  service: audit
detection:
  logon:
    Operation: UserLoginFailed
    LogonError: [InvalidUserNameOrPassword, IdsLocked, UserAccountNotFound]
  condition: logon
falsepositives:
  - Mistyped passwords
---
title: Password spraying against Microsoft 365
id: a8d7a5fb-8069-4271-bae2-948f575d2033
description: Passwords for ten or more accounts were refused from one address within half an hour.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1110.003]
correlation:
  type: value_count
  rules: [microsoft365_logon_failed]
  group-by: [ClientIP]
  timespan: 30m
  condition:
    field: UserId
    gte: 10
falsepositives:
  - An office that many people share
---
title: Application granted access in Entra ID
id: 9483a66d-a868-45f9-ada6-ac5caad434fe
description: An application was given consent to use data, or a new secret with which to log on.
author: Cordon
level: medium
tags: [attack.credential-access, attack.persistence, attack.t1528, attack.t1098.001]
logsource:
  product: azure
  service: auditlogs
detection:
  grant:
    operationName|startswith:
      - 'Consent to application'
      - 'Add app role assignment to service principal'
      - 'Add service principal credentials'
      - 'Update application*Certificates and secrets'
  condition: grant
falsepositives:
  - Adopting an application, and rotating its secret
---
title: Administrator's role assigned in Entra ID
id: a374b519-6dc8-423a-9518-761f776e4e0e
description: An account was given a directory role, or made eligible for one.
author: Cordon
level: medium
tags: [attack.privilege-escalation, attack.persistence, attack.t1098.003]
logsource:
  product: azure
  service: auditlogs
detection:
  role:
    operationName: ['Add member to role', 'Add eligible member to role']
  condition: role
falsepositives:
  - Planned changes
---
title: Entra ID sign-in protection changed
id: 8173d275-69a7-4586-927d-7d98cb789091
description: A second factor or a conditional access policy was removed, or a domain's federation changed.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.persistence, attack.t1556.006, attack.t1484.002]
logsource:
  product: azure
  service: auditlogs
detection:
  change:
    operationName|startswith:
      - 'Disable Strong Authentication'
      - 'Delete conditional access policy'
      - 'Set domain authentication'
      - 'Set federation settings on domain'
  condition: change
falsepositives:
  - Planned changes
---
title: Failed Entra ID sign-in
id: ad9042e3-43b4-4989-8845-09c85fcc442c
name: entra_signin_failed
description: A sign-in had a wrong password or met a locked account.
author: Cordon
level: informational
tags: [attack.credential-access, attack.t1110]
logsource:
  product: azure
  service: signinlogs
detection:
  refusal:
    ResultType: [50126, 50053]
  condition: refusal
falsepositives:
  - Mistyped passwords
---
title: Password spraying against Entra ID
id: 9fbba299-36d5-442c-9144-b1e814b6fdb5
description: Passwords for ten or more accounts were refused from one address within half an hour.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1110.003]
correlation:
  type: value_count
  rules: [entra_signin_failed]
  group-by: [source]
  timespan: 30m
  condition:
    field: user
    gte: 10
falsepositives:
  - An office that many people share
---
title: Password guessing against an Entra ID account
id: 868796a0-56be-43ab-8ad2-d7ea76da60d3
description: Twenty or more passwords for one account were refused within ten minutes.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1110.001]
correlation:
  type: event_count
  rules: [entra_signin_failed]
  group-by: [user]
  timespan: 10m
  condition:
    gte: 20
falsepositives:
  - A mail client with an old password

title: AWS root account used
id: 6a888753-1562-4d54-99bf-23e3e7f1dca8
description: Someone acted as the account's root user.
author: Cordon
level: medium
tags: [attack.privilege-escalation, attack.initial-access, attack.t1078.004]
logsource:
  product: aws
  service: cloudtrail
detection:
  root:
    userIdentity.type: Root
  filter_service:
    eventType: AwsServiceEvent
  filter_on_behalf:
    userIdentity.invokedBy|exists: true
  filter_failed_logon:
    responseElements.ConsoleLogin: Failure
  condition: root and not 1 of filter_*
falsepositives:
  - The few tasks that only root can do
---
title: CloudTrail logging stopped
id: 01534d35-e4cf-4fc3-8e2c-25c62a27f31c
description: A trail was stopped or deleted, so later actions may go unrecorded.
author: Cordon
level: high
tags: [attack.defense-evasion, attack.t1562.008]
logsource:
  product: aws
  service: cloudtrail
detection:
  call:
    eventSource: cloudtrail.amazonaws.com
    eventName: [StopLogging, DeleteTrail, DeleteEventDataStore]
  condition: call
falsepositives:
  - Replacing a trail
---
title: AWS monitoring weakened
id: 7769155e-b6ef-4d6f-b481-397b76d9d076
description: GuardDuty, Config, Security Hub or flow logs were turned off, or what a trail records was changed.
author: Cordon
level: medium
tags: [attack.defense-evasion, attack.t1562.001, attack.t1562.008]
logsource:
  product: aws
  service: cloudtrail
detection:
  call:
    eventName:
      - DeleteDetector
      - StopConfigurationRecorder
      - DeleteConfigurationRecorder
      - DeleteDeliveryChannel
      - DisableSecurityHub
      - DeleteFlowLogs
      - PutEventSelectors
      - UpdateTrail
      - LeaveOrganization
  condition: call
falsepositives:
  - Planned changes
---
title: AWS access key created
id: 088ed593-12ef-4286-b82e-9a978494cff4
description: A long-lived access key was made for a user.
author: Cordon
level: medium
tags: [attack.persistence, attack.t1098.001]
logsource:
  product: aws
  service: cloudtrail
detection:
  call:
    eventSource: iam.amazonaws.com
    eventName: CreateAccessKey
  filter_refused:
    errorCode|exists: true
  condition: call and not filter_refused
falsepositives:
  - Rotating keys
---
title: AWS console password set or MFA removed
id: ae16d7e0-556f-43d4-9d6c-00ed15779496
description: A user was given a console password, or lost a second factor.
author: Cordon
level: medium
tags: [attack.persistence, attack.t1098, attack.t1556.006]
logsource:
  product: aws
  service: cloudtrail
detection:
  call:
    eventSource: iam.amazonaws.com
    eventName: [CreateLoginProfile, UpdateLoginProfile, DeactivateMFADevice]
  condition: call
falsepositives:
  - New staff, and lost passwords or phones
---
title: AWS administrator's rights granted
id: 444f4269-842e-45d7-98e8-9bb9c0cab381
description: A policy that allows everything was given to a user, a group or a role.
author: Cordon
level: medium
tags: [attack.privilege-escalation, attack.persistence, attack.t1098.003]
logsource:
  product: aws
  service: cloudtrail
detection:
  managed:
    eventName: [AttachUserPolicy, AttachGroupPolicy, AttachRolePolicy]
    requestParameters.policyArn|endswith: ['/AdministratorAccess', '/IAMFullAccess']
  inline:
    eventName: [PutUserPolicy, PutGroupPolicy, PutRolePolicy, CreatePolicyVersion]
    requestParameters.policyDocument|re: '"Action"\s*:\s*\[?\s*"(iam:)?\*"'
    requestParameters.policyDocument|contains: '"Allow"'
  condition: managed or inline
falsepositives:
  - Planned changes
---
title: S3 bucket opened to the public
id: 7b192d78-fb9c-4645-a6ba-58a351c6ce1c
description: A bucket's access list or policy lets anyone in, or its block on public access was removed.
author: Cordon
level: medium
tags: [attack.exfiltration, attack.collection, attack.t1530]
logsource:
  product: aws
  service: cloudtrail
detection:
  grant:
    eventName: PutBucketAcl
    requestParameters.AccessControlPolicy.AccessControlList.Grant.Grantee.URI|endswith:
      - '/AllUsers'
      - '/AuthenticatedUsers'
  canned:
    eventName: PutBucketAcl
    requestParameters.x-amz-acl|startswith: public-read
  policy:
    eventName: PutBucketPolicy
    requestParameters.bucketPolicy.Statement.Principal: '\*'
    requestParameters.bucketPolicy.Statement.Effect: Allow
  unblocked:
    eventName: [DeleteBucketPublicAccessBlock, DeleteAccountPublicAccessBlock]
  condition: grant or canned or policy or unblocked
falsepositives:
  - Buckets that host a public site
---
title: AWS snapshot made public
id: f2463bc4-3b0d-4477-b1ac-1a2cb9c4c7fc
description: A snapshot of a disk or a database can now be copied by any AWS account.
author: Cordon
level: high
tags: [attack.exfiltration, attack.t1537]
logsource:
  product: aws
  service: cloudtrail
detection:
  disk:
    eventName: ModifySnapshotAttribute
    requestParameters.createVolumePermission.add.items.group: all
  database:
    eventName: [ModifyDBSnapshotAttribute, ModifyDBClusterSnapshotAttribute]
    requestParameters.valuesToAdd: all
  condition: disk or database
falsepositives:
  - Publishing a data set
---
title: AWS snapshot shared with another account
id: 95d86f61-b45a-4d9d-aee8-b4261b539f85
description: A disk's snapshot or a machine's image can now be copied by another account.
author: Cordon
level: medium
tags: [attack.exfiltration, attack.t1537]
logsource:
  product: aws
  service: cloudtrail
detection:
  disk:
    eventName: ModifySnapshotAttribute
    requestParameters.createVolumePermission.add.items.userId|exists: true
  image:
    eventName: ModifyImageAttribute
    requestParameters.launchPermission.add.items.userId|exists: true
  condition: disk or image
falsepositives:
  - Sharing between an organisation's own accounts
---
title: Failed AWS console logon
id: 92db09dc-7ff3-4218-97e8-141d1cca8f29
name: aws_logon_failed
description: The console refused a logon.
author: Cordon
level: informational
tags: [attack.credential-access, attack.t1110]
logsource:
  product: aws
  service: cloudtrail
detection:
  logon:
    eventName: ConsoleLogin
    responseElements.ConsoleLogin: Failure
  condition: logon
falsepositives:
  - Mistyped passwords
---
title: Password guessing against the AWS console
id: 8b4139b0-447c-43ea-bcbd-9341028a9dca
description: Ten or more console logons from one address failed within ten minutes.
author: Cordon
level: medium
tags: [attack.credential-access, attack.t1110.001]
correlation:
  type: event_count
  rules: [aws_logon_failed]
  group-by: [sourceIPAddress]
  timespan: 10m
  condition:
    gte: 10
falsepositives:
  - An office that many people share
---
title: AWS call denied
id: af04200b-fae4-49c0-8b1a-71fabdea1e75
name: aws_call_denied
description: A call was refused for want of permission.
author: Cordon
level: informational
tags: [attack.discovery, attack.t1580]
logsource:
  product: aws
  service: cloudtrail
detection:
  denied:
    errorCode|contains: [AccessDenied, UnauthorizedOperation]
  condition: denied
falsepositives:
  - Missing permissions
---
title: AWS permissions probed
id: b12c9109-5548-4f36-8194-19e0a6471264
description: One identity was refused fifteen different calls within five minutes.
author: Cordon
level: medium
tags: [attack.discovery, attack.t1580]
correlation:
  type: value_count
  rules: [aws_call_denied]
  group-by: [userIdentity.arn]
  timespan: 5m
  condition:
    field: eventName
    gte: 15
falsepositives:
  - A user with few rights who browses the console

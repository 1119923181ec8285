Inbox rule forwards mail:
  match:
    - - {line: '{"CreationTime":"2026-03-14T{clock}","Workload":"Exchange","Operation":"New-InboxRule","ClientIP":"203.0.113.9","Parameters":[{"Name":"ForwardTo","Value":"a@example.net"}]}'}
  miss:
    - - {line: '{"CreationTime":"2026-03-14T{clock}","Workload":"Exchange","Operation":"New-InboxRule","ClientIP":"203.0.113.9","Parameters":[{"Name":"MoveToFolder","Value":"News"}]}'}
Inbox rule hides mail:
  match:
    - - {line: '{"CreationTime":"2026-03-14T{clock}","Workload":"Exchange","Operation":"New-InboxRule","ClientIP":"203.0.113.9","Parameters":[{"Name":"MoveToFolder","Value":"RSS Feeds"}]}'}
  miss:
    - - {line: '{"CreationTime":"2026-03-14T{clock}","Workload":"Exchange","Operation":"New-InboxRule","ClientIP":"203.0.113.9","Parameters":[{"Name":"MoveToFolder","Value":"News"}]}'}
Mail forwarded for a mailbox or the organisation:
  match:
    - - {line: '{"CreationTime":"2026-03-14T{clock}","Workload":"Exchange","Operation":"Set-Mailbox","ClientIP":"203.0.113.9","Parameters":[{"Name":"ForwardingSmtpAddress","Value":"smtp:a@example.net"}]}'}
  miss:
    - - {line: '{"CreationTime":"2026-03-14T{clock}","Workload":"Exchange","Operation":"Set-Mailbox","ClientIP":"203.0.113.9","Parameters":[{"Name":"ForwardingSmtpAddress","Value":""}]}'}
Microsoft 365 auditing turned off:
  match:
    - - {line: '{"CreationTime":"2026-03-14T{clock}","Workload":"Exchange","Operation":"Set-AdminAuditLogConfig","ClientIP":"203.0.113.9","Parameters":[{"Name":"UnifiedAuditLogIngestionEnabled","Value":"False"}]}'}
  miss:
    - - {line: '{"CreationTime":"2026-03-14T{clock}","Workload":"Exchange","Operation":"Set-AdminAuditLogConfig","ClientIP":"203.0.113.9","Parameters":[{"Name":"UnifiedAuditLogIngestionEnabled","Value":"True"}]}'}
Application granted access in Microsoft 365:
  match:
    - - {line: '{"CreationTime":"2026-03-14T{clock}","Workload":"AzureActiveDirectory","Operation":"Consent to application.","ClientIP":"203.0.113.9"}'}
  miss:
    - - {line: '{"CreationTime":"2026-03-14T{clock}","Workload":"AzureActiveDirectory","Operation":"Update user.","ClientIP":"203.0.113.9"}'}
Administrator's role assigned in Microsoft 365:
  match:
    - - {line: '{"CreationTime":"2026-03-14T{clock}","Workload":"AzureActiveDirectory","Operation":"Add member to role.","ClientIP":"203.0.113.9"}'}
  miss:
    - - {line: '{"CreationTime":"2026-03-14T{clock}","Workload":"AzureActiveDirectory","Operation":"Add member to group.","ClientIP":"203.0.113.9"}'}
Microsoft 365 sign-in protection changed:
  match:
    - - {line: '{"CreationTime":"2026-03-14T{clock}","Workload":"AzureActiveDirectory","Operation":"Set domain authentication.","ClientIP":"203.0.113.9"}'}
  miss:
    - - {line: '{"CreationTime":"2026-03-14T{clock}","Workload":"AzureActiveDirectory","Operation":"Add domain to company.","ClientIP":"203.0.113.9"}'}
Password spraying against Microsoft 365:
  match:
    - - {times: 10, line: '{"CreationTime":"2026-03-14T{clock}","Workload":"AzureActiveDirectory","Operation":"UserLoginFailed","ClientIP":"203.0.113.9","UserId":"user{n}@example.com","LogonError":"InvalidUserNameOrPassword"}'}
  miss:
    - - {times: 10, line: '{"CreationTime":"2026-03-14T{clock}","Workload":"AzureActiveDirectory","Operation":"UserLoginFailed","ClientIP":"203.0.113.9","UserId":"ann@example.com","LogonError":"InvalidUserNameOrPassword"}'}
Application granted access in Entra ID:
  match:
    - - {line: '{"activityDateTime":"2026-03-14T{clock}Z","activityDisplayName":"Consent to application","result":"success"}'}
  miss:
    - - {line: '{"activityDateTime":"2026-03-14T{clock}Z","activityDisplayName":"Update user","result":"success"}'}
Administrator's role assigned in Entra ID:
  match:
    - - {line: '{"activityDateTime":"2026-03-14T{clock}Z","activityDisplayName":"Add member to role","result":"success"}'}
  miss:
    - - {line: '{"activityDateTime":"2026-03-14T{clock}Z","activityDisplayName":"Add member to group","result":"success"}'}
Entra ID sign-in protection changed:
  match:
    - - {line: '{"activityDateTime":"2026-03-14T{clock}Z","activityDisplayName":"Delete conditional access policy","result":"success"}'}
  miss:
    - - {line: '{"activityDateTime":"2026-03-14T{clock}Z","activityDisplayName":"Add conditional access policy","result":"success"}'}
Password spraying against Entra ID:
  match:
    - - {times: 10, line: '{"createdDateTime":"2026-03-14T{clock}Z","userPrincipalName":"user{n}@example.com","appDisplayName":"Office","ipAddress":"203.0.113.9","status":{"errorCode":50126}}'}
  miss:
    - - {times: 10, line: '{"createdDateTime":"2026-03-14T{clock}Z","userPrincipalName":"user{n}@example.com","appDisplayName":"Office","ipAddress":"203.0.113.9","status":{"errorCode":50074}}'}
Password guessing against an Entra ID account:
  match:
    - - {times: 20, line: '{"createdDateTime":"2026-03-14T{clock}Z","userPrincipalName":"ann@example.com","appDisplayName":"Office","ipAddress":"203.0.113.9","status":{"errorCode":50126}}'}
  miss:
    - - {times: 20, line: '{"createdDateTime":"2026-03-14T{clock}Z","userPrincipalName":"ann@example.com","appDisplayName":"Office","ipAddress":"203.0.113.9","status":{"errorCode":0}}'}

AWS root account used:
  match:
    - - {line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"iam.amazonaws.com","eventName":"ListUsers","sourceIPAddress":"203.0.113.9","userIdentity":{"type":"Root"}}'}
  miss:
    - - {line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"iam.amazonaws.com","eventName":"ListUsers","sourceIPAddress":"203.0.113.9","userIdentity":{"type":"IAMUser","userName":"root"}}'}
CloudTrail logging stopped:
  match:
    - - {line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"cloudtrail.amazonaws.com","eventName":"StopLogging","sourceIPAddress":"203.0.113.9"}'}
  miss:
    - - {line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"cloudtrail.amazonaws.com","eventName":"StartLogging","sourceIPAddress":"203.0.113.9"}'}
AWS monitoring weakened:
  match:
    - - {line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"guardduty.amazonaws.com","eventName":"DeleteDetector","sourceIPAddress":"203.0.113.9"}'}
  miss:
    - - {line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"guardduty.amazonaws.com","eventName":"GetDetector","sourceIPAddress":"203.0.113.9"}'}
AWS access key created:
  match:
    - - {line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"iam.amazonaws.com","eventName":"CreateAccessKey","sourceIPAddress":"203.0.113.9","requestParameters":{"userName":"ann"}}'}
  miss:
    - - {line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"iam.amazonaws.com","eventName":"CreateAccessKey","sourceIPAddress":"203.0.113.9","errorCode":"AccessDenied"}'}
AWS console password set or MFA removed:
  match:
    - - {line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"iam.amazonaws.com","eventName":"CreateLoginProfile","sourceIPAddress":"203.0.113.9"}'}
  miss:
    - - {line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"iam.amazonaws.com","eventName":"GetLoginProfile","sourceIPAddress":"203.0.113.9"}'}
AWS administrator's rights granted:
  match:
    - - {line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"iam.amazonaws.com","eventName":"AttachUserPolicy","sourceIPAddress":"203.0.113.9","requestParameters":{"policyArn":"arn:aws:iam::aws:policy/AdministratorAccess"}}'}
  miss:
    - - {line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"iam.amazonaws.com","eventName":"AttachUserPolicy","sourceIPAddress":"203.0.113.9","requestParameters":{"policyArn":"arn:aws:iam::aws:policy/ReadOnlyAccess"}}'}
S3 bucket opened to the public:
  match:
    - - {line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"s3.amazonaws.com","eventName":"PutBucketAcl","sourceIPAddress":"203.0.113.9","requestParameters":{"x-amz-acl":["public-read"]}}'}
    - - {line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"s3.amazonaws.com","eventName":"PutBucketPolicy","sourceIPAddress":"203.0.113.9","requestParameters":{"bucketPolicy":{"Statement":[{"Effect":"Allow","Principal":"*"}]}}}'}
  miss:
    - - {line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"s3.amazonaws.com","eventName":"PutBucketAcl","sourceIPAddress":"203.0.113.9","requestParameters":{"x-amz-acl":["private"]}}'}
AWS snapshot made public:
  match:
    - - {line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"ec2.amazonaws.com","eventName":"ModifySnapshotAttribute","sourceIPAddress":"203.0.113.9","requestParameters":{"createVolumePermission":{"add":{"items":[{"group":"all"}]}}}}'}
  miss:
    - - {line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"ec2.amazonaws.com","eventName":"ModifySnapshotAttribute","sourceIPAddress":"203.0.113.9","requestParameters":{"createVolumePermission":{"remove":{"items":[{"group":"all"}]}}}}'}
AWS snapshot shared with another account:
  match:
    - - {line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"ec2.amazonaws.com","eventName":"ModifySnapshotAttribute","sourceIPAddress":"203.0.113.9","requestParameters":{"createVolumePermission":{"add":{"items":[{"userId":"111122223333"}]}}}}'}
  miss:
    - - {line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"ec2.amazonaws.com","eventName":"ModifySnapshotAttribute","sourceIPAddress":"203.0.113.9","requestParameters":{"createVolumePermission":{"remove":{"items":[{"userId":"111122223333"}]}}}}'}
Password guessing against the AWS console:
  match:
    - - {times: 10, line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"signin.amazonaws.com","eventName":"ConsoleLogin","sourceIPAddress":"203.0.113.9","responseElements":{"ConsoleLogin":"Failure"}}'}
  miss:
    - - {times: 10, line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"signin.amazonaws.com","eventName":"ConsoleLogin","sourceIPAddress":"203.0.113.9","responseElements":{"ConsoleLogin":"Success"}}'}
AWS permissions probed:
  match:
    - - {times: 15, line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"iam.amazonaws.com","eventName":"List{n}","sourceIPAddress":"203.0.113.9","errorCode":"AccessDenied","userIdentity":{"arn":"arn:aws:iam::111122223333:user/ann"}}'}
  miss:
    - - {times: 15, line: '{"eventTime":"2026-03-14T{clock}Z","eventSource":"iam.amazonaws.com","eventName":"ListUsers","sourceIPAddress":"203.0.113.9","errorCode":"AccessDenied","userIdentity":{"arn":"arn:aws:iam::111122223333:user/ann"}}'}

Directory replication seen on the network:
  match:
    - - {line: '{"_path":"dce_rpc","ts":"2026-03-14T{clock}Z","uid":"C{n}","id.orig_h":"192.0.2.4","id.resp_h":"192.0.2.8","endpoint":"drsuapi","operation":"DRSGetNCChanges"}'}
  miss:
    - - {line: '{"_path":"dce_rpc","ts":"2026-03-14T{clock}Z","uid":"C{n}","id.orig_h":"192.0.2.4","id.resp_h":"192.0.2.8","endpoint":"drsuapi","operation":"DRSCrackNames"}'}
Service or task created over the network:
  match:
    - - {line: '{"_path":"dce_rpc","ts":"2026-03-14T{clock}Z","uid":"C{n}","id.orig_h":"192.0.2.4","id.resp_h":"192.0.2.8","endpoint":"svcctl","operation":"CreateServiceW"}'}
  miss:
    - - {line: '{"_path":"dce_rpc","ts":"2026-03-14T{clock}Z","uid":"C{n}","id.orig_h":"192.0.2.4","id.resp_h":"192.0.2.8","endpoint":"svcctl","operation":"QueryServiceStatus"}'}
Program written to an administrative share:
  match:
    - - {line: '{"_path":"smb_files","ts":"2026-03-14T{clock}Z","uid":"C{n}","id.orig_h":"192.0.2.4","id.resp_h":"192.0.2.8","action":"SMB::FILE_WRITE","path":"\\\\files01\\ADMIN$","name":"a.exe"}'}
  miss:
    - - {line: '{"_path":"smb_files","ts":"2026-03-14T{clock}Z","uid":"C{n}","id.orig_h":"192.0.2.4","id.resp_h":"192.0.2.8","action":"SMB::FILE_WRITE","path":"\\\\files01\\public","name":"a.exe"}'}
DNS tunnel:
  match:
    - - {times: 20, line: '{"_path":"dns","ts":"2026-03-14T{clock}Z","uid":"C{n}","id.orig_h":"192.0.2.4","id.resp_h":"192.0.2.8","qtype_name":"TXT","query":"{n}a1b2c3d4e5f6a1b2c3d4e5f6a1b2c3d4e5f6a1b2c3d4e5f6.example.com"}'}
  miss:
    - - {times: 20, line: '{"_path":"dns","ts":"2026-03-14T{clock}Z","uid":"C{n}","id.orig_h":"192.0.2.4","id.resp_h":"192.0.2.8","qtype_name":"TXT","query":"s{n}._domainkey.example.com"}'}
Port scan:
  match:
    - - {times: 50, line: '{"_path":"conn","ts":"2026-03-14T{clock}Z","uid":"C{n}","id.orig_h":"192.0.2.4","id.resp_h":"192.0.2.8","id.resp_p":{n},"proto":"tcp","conn_state":"REJ"}'}
  miss:
    - - {times: 50, line: '{"_path":"conn","ts":"2026-03-14T{clock}Z","uid":"C{n}","id.orig_h":"192.0.2.4","id.resp_h":"192.0.2.8","id.resp_p":443,"proto":"tcp","conn_state":"REJ"}'}

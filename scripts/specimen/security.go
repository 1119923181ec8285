package specimen

import (
	"cmp"
	"time"
)

// Audit makes an event of the Security log.
func Audit(at time.Time, id uint16, fields ...Field) Event {
	return Event{Time: at, Provider: "Microsoft-Windows-Security-Auditing", Channel: "Security", Computer: "FILES01", ID: id, Fields: fields}
}

// Logon is an attempt to log on.
type Logon struct {
	Time               time.Time
	User, SID, Address string
	Type               uint32
	// Failure is the NTSTATUS of a failed attempt.
	Failure uint64
}

// Event makes the 4624 or 4625 that Windows would write.
func (l Logon) Event() Event {
	e := Audit(l.Time, 4624,
		SID("SubjectUserSid", "S-1-5-18"), Text("SubjectUserName", "FILES01$"), Text("SubjectDomainName", "WORKGROUP"), Hex("SubjectLogonId", 0x3e7),
		SID("TargetUserSid", cmp.Or(l.SID, "S-1-0-0")), Text("TargetUserName", l.User), Text("TargetDomainName", "FILES01"))
	if l.Failure != 0 {
		e.ID = 4625
		e.Fields = append(e.Fields, Hex("Status", 0xc000006d), Text("FailureReason", "%%2313"), Hex("SubStatus", l.Failure))
	} else {
		e.Fields = append(e.Fields, Hex("TargetLogonId", uint64(l.Time.Unix()&0xffffff)))
	}
	e.Fields = append(e.Fields,
		Number("LogonType", l.Type), Text("LogonProcessName", "NtLmSsp "), Text("AuthenticationPackageName", "NTLM"), Text("WorkstationName", "-"),
		Text("TransmittedServices", "-"), Text("LmPackageName", "-"), Number("KeyLength", 0), Hex("ProcessId", 0x2a4),
		Text("ProcessName", `C:\Windows\System32\svchost.exe`), Text("IpAddress", cmp.Or(l.Address, "-")), Text("IpPort", "0"))
	return e
}

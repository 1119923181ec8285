package specimen

import (
	"fmt"
	"time"
)

// Alert is an alert of Wazuh's about a line from sshd. Its texts must need no
// escaping in JSON.
type Alert struct {
	Time                     time.Time
	Rule, Level              int
	Description              string
	Technique, TechniqueName string
	Agent, Source, User, Log string
}

// AppendLine appends the alert as a line of alerts.json.
func (a Alert) AppendLine(b []byte) []byte {
	b = fmt.Appendf(b, `{"timestamp":"%s","rule":{"level":%d,"description":"%s","id":"%d",`, a.Time.Format("2006-01-02T15:04:05.000-0700"), a.Level, a.Description, a.Rule)
	if a.Technique != "" {
		b = fmt.Appendf(b, `"mitre":{"id":["%s"],"tactic":["Credential Access"],"technique":["%s"]},`, a.Technique, a.TechniqueName)
	}
	stamp := a.Time.Format(time.Stamp)
	return fmt.Appendf(b, `"firedtimes":1,"mail":false,"groups":["syslog","sshd"],"gdpr":["IV_35.7.d","IV_32.2"],"hipaa":["164.312.b"],`+
		`"nist_800_53":["AU.14","AC.7"],"pci_dss":["10.2.4","10.2.5"],"tsc":["CC6.1","CC6.8","CC7.2","CC7.3"]},`+
		`"agent":{"id":"001","name":"%[1]s","ip":"10.0.0.5"},"manager":{"name":"wazuh"},"id":"%[2]d.1","full_log":"%[3]s %[1]s sshd[812]: %[4]s",`+
		`"predecoder":{"program_name":"sshd","timestamp":"%[3]s","hostname":"%[1]s"},"decoder":{"parent":"sshd","name":"sshd"},`+
		`"data":{"srcip":"%[5]s","srcport":"40022","dstuser":"%[6]s"},"location":"/var/log/auth.log"}`+"\n",
		a.Agent, a.Time.Unix(), stamp, a.Log, a.Source, a.User)
}

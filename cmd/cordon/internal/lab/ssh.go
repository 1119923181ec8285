package lab

import (
	"fmt"
	"time"
)

func init() { files["logs/auth.log"] = authLog }

// authLog has some background noise, and then one address that gets in.
func authLog() (log []byte) {
	at := time.Date(2026, time.March, 14, 1, 0, 0, 0, time.UTC)
	line := func(format string, args ...any) {
		at = at.Add(7 * time.Second)
		log = fmt.Appendf(log, "%s web01 sshd[%d]: %s\n", at.Format(time.Stamp), 2100+len(log)/90, fmt.Sprintf(format, args...))
	}
	users := []string{"root", "admin", "deploy", "postgres"}
	for i := range 120 {
		line("Accepted publickey for backup from 192.0.2.10 port %d ssh2", 40000+i)
		if i%8 == 0 {
			line("Failed password for %s from 198.51.100.%d port %d ssh2", users[i%3], 20+i%3, 50000+i)
		}
	}
	for i := range 212 {
		line("Failed password for %s from 203.0.113.66 port %d ssh2", users[i%len(users)], 33000+i)
	}
	line("Accepted password for deploy from 203.0.113.66 port 33212 ssh2")
	return log
}

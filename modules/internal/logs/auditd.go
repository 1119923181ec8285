package logs

import (
	"slices"
	"strings"

	"cordon/modules/internal/escape"
	"cordon/modules/sdk/record"
)

// Auditd is Linux's audit log. Each line is a record, and those of one event share their serial.
var Auditd = &Format{
	Name:    "auditd",
	Event:   fields("type,key"),
	Columns: fields("type,user,exe,command,outcome,serial"),
	Session: fields("ses,serial"),
	mapped: fieldMap{
		"host": first("node"), "user": auditUser, "source": auditSource, "program": first("comm,exe"),
		"command": auditCommand, "outcome": auditOutcome,
	},
	isLogon: is("type", "USER_LOGIN", "USER_AUTH"),
}

var (
	auditAccount = first("acct,AUID,ID,UID,id,auid,uid")
	auditAddress = first("addr,laddr")
	auditResult  = outcome("res,success", "success,yes,1", "failed,no,0")
	auditTitle   = first("proctitle,cmd")
	isUserAuth   = is("type", "USER_AUTH")
	isExecve     = is("type", "EXECVE")
)

func auditUser(e *Entry) string {
	if user := auditAccount(e); user != "unset" && user != "4294967295" {
		return user
	}
	return auditRealUser(e)
}

var auditRealUser = first("UID,uid")

func auditSource(e *Entry) string { return record.Unmapped(strings.Trim(auditAddress(e), "?")) }

// auditOutcome leaves PAM's failure as an Attempt, since sshd goes on to write USER_LOGIN for it.
func auditOutcome(e *Entry) string {
	result := auditResult(e)
	if result == Failure && isUserAuth(e) {
		return Attempt
	}
	return result
}

// auditCommand joins an EXECVE's arguments. A long one comes in pieces, named a1[0], a1[1] and so on.
func auditCommand(e *Entry) string {
	if !isExecve(e) {
		return auditTitle(e)
	}
	var command strings.Builder
	for _, f := range e.Fields() {
		if !isArgument(f.Name) {
			continue
		}
		if command.Len() > 0 && (!strings.HasSuffix(f.Name, "]") || strings.HasSuffix(f.Name, "[0]")) {
			command.WriteByte(' ')
		}
		command.WriteString(f.Value)
	}
	return command.String()
}

func isArgument(name string) bool {
	return len(name) > 1 && name[0] == 'a' && isDigit(name[1]) && !strings.HasSuffix(name, "_len")
}

// An auditLine has its values as they were written, and decodes them when asked.
type auditLine struct {
	kind   string
	pairs  []Field
	values []string
}

func sniffAuditd(f *file, head string) (layout, bool) {
	a := new(auditLine)
	return fitsMost(head, layout{format: Auditd, divisible: always, parse: func(line string, e *Entry) parsed {
		if line == "----" || strings.HasPrefix(line, "time->") { // ausearch's
			return isHeader
		}
		before, rest, _ := strings.Cut(line, " msg=audit(")
		stamp, rest, _ := strings.Cut(rest, ")")
		colon := strings.LastIndexByte(stamp, ':')
		if colon < 0 || !strings.HasPrefix(line, "type=") && !strings.HasPrefix(line, "node=") {
			return isBroken
		}
		e.own, e.when = a, f.clock.whole(stamp[:colon])
		a.pairs = a.pairs[:0]
		a.add(before)
		a.pairs = append(a.pairs, Field{Name: "serial", Value: stamp[colon+1:]})
		a.add(rest)
		return recordIf(!e.when.IsZero())
	}})
}

func (a *auditLine) add(text string) {
	for name, value := range pairsIn(text) {
		if name == "type" {
			a.kind = value
		}
		if name != "msg" || value != "" {
			a.pairs = append(a.pairs, Field{Name: name, Value: value})
		}
	}
}

// decode takes the quotes off a value. Text that needs escaping has none, and is in hexadecimal.
func (a *auditLine) decode(f Field) string {
	if strings.HasPrefix(f.Value, `"`) {
		return strings.Trim(f.Value, `"`)
	}
	switch f.Name {
	case "proctitle", "name", "cwd", "comm", "exe", "cmd", "acct", "key", "path", "dir", "data", "ocomm", "watch":
	default:
		if a.kind != "EXECVE" || !isArgument(f.Name) {
			return f.Value
		}
	}
	text, isHex := escape.AuditHex(nil, []byte(f.Value))
	if !isHex {
		return f.Value
	}
	return strings.ReplaceAll(strings.TrimRight(string(text), "\x00"), "\x00", " ")
}

func (a *auditLine) Values(f *record.Field) []string {
	a.values = a.values[:0]
	for _, pair := range a.pairs {
		if pair.Name == f.Name && pair.Value != "(null)" {
			a.values = append(a.values, a.decode(pair))
		}
	}
	return a.values
}

func (a *auditLine) Any(test func(string) bool) bool {
	return slices.ContainsFunc(a.pairs, func(f Field) bool { return test(a.decode(f)) })
}

func (a *auditLine) fields() []Field {
	all := make([]Field, len(a.pairs))
	for i, pair := range a.pairs {
		all[i] = Field{Name: pair.Name, Value: a.decode(pair)}
	}
	return all
}

package logs

import (
	"maps"
	"strings"

	"cordon/modules/sdk/record"
)

// A login is what a line of sshd, sudo, su, login or PAM says about who tried to get in.
type login struct {
	isRead                         bool
	user, source, outcome, command string
}

var (
	programField = record.Named("program")
	messageField = record.Named("message")
)

// withLogins adds the fields that come from a record's program and message.
func withLogins(own fieldMap) fieldMap {
	all := fieldMap{
		"user":    func(e *Entry) string { return e.loginOf().user },
		"source":  func(e *Entry) string { return e.loginOf().source },
		"outcome": func(e *Entry) string { return e.loginOf().outcome },
		"command": func(e *Entry) string { return e.loginOf().command },
	}
	maps.Copy(all, own)
	return all
}

func (e *Entry) loginOf() *login {
	switch {
	case e.login.isRead:
	case !e.Format.isUnknown:
		e.login = readLogin(programField.Value(e), messageField.Value(e))
	case !e.when.IsZero():
		e.login = loginInText(messageField.Value(e))
	}
	e.login.isRead = true
	return &e.login
}

// loginInText finds sshd's and SQL Server's words after whatever opens a line, as a container's log has them.
func loginInText(line string) login {
	if !strings.Contains(line, " for ") {
		return login{}
	}
	for _, opening := range []string{" Failed password ", " Accepted password ", " Accepted publickey "} {
		if at := strings.Index(line, opening); at >= 0 {
			return sshLogin(line[at+1:])
		}
	}
	for opening, outcome := range map[string]string{" Login failed for user '": Failure,
		" Login succeeded for user '": Success} {
		if _, rest, found := strings.Cut(line, opening); found {
			user, _, _ := strings.Cut(rest, "'.")
			return login{outcome: outcome, user: user, source: sqlClient(rest)}
		}
	}
	return login{}
}

// sqlClient reads the "[CLIENT: 10.0.0.1]" that ends SQL Server's messages.
func sqlClient(message string) string {
	const mark = "[CLIENT: "
	at := strings.LastIndex(message, mark)
	if at < 0 {
		return ""
	}
	client, _, _ := strings.Cut(message[at+len(mark):], "]")
	return client
}

// dropbearLogin reads "Bad password attempt for 'root' from 10.0.0.1:5" and the like.
func dropbearLogin(message string) (l login) {
	switch {
	case strings.HasPrefix(message, "Bad password attempt"),
		strings.HasPrefix(message, "Login attempt for nonexistent"):
		l.outcome = Failure
	case strings.HasPrefix(message, "Password auth succeeded"), strings.HasPrefix(message, "Pubkey auth succeeded"):
		l.outcome = Success
	}
	_, user, _ := strings.Cut(message, " for '")
	l.user, _, _ = strings.Cut(user, "'")
	if at := strings.LastIndex(message, " from "); at >= 0 {
		l.source = bareAddress(wordAfter(message[at:], " from "))
	}
	return l
}

func readLogin(program, message string) (l login) {
	if strings.HasPrefix(message, "[ID ") { // as Solaris writes it
		_, message, _ = strings.Cut(message, "] ")
	}
	switch program = program[strings.LastIndexByte(program, '/')+1:]; {
	case strings.Contains(message, "authentication failure;"):
		l = pamFailure(message)
	case strings.HasPrefix(program, "sshd"):
		l = sshLogin(message)
	case program == "dropbear":
		l = dropbearLogin(message)
	case program == "sudo":
		l = sudoLogin(message)
	case program == "su" || program == "login":
		l = consoleLogin(message)
	case program == "useradd" || program == "usermod" || program == "userdel" || program == "gpasswd":
		l.user = changedAccount(message)
	case strings.Contains(message, " SRC="): // the kernel's firewall
		l.source = wordAfter(message, " SRC=")
	}
	if l.user == "" && strings.Contains(message, "): session ") {
		l.user, _, _ = strings.Cut(wordAfter(message, " for user "), "(")
	}
	l.isRead, l.source = true, record.Unmapped(l.source)
	return l
}

func wordAfter(text, mark string) string {
	_, rest, _ := strings.Cut(text, mark)
	word, _, _ := strings.Cut(rest, " ")
	return word
}

// changedAccount reads "new user: name=x,", "add 'x' to group 'sudo'", "delete user 'x'" and "user x added by root".
func changedAccount(message string) string {
	openings := []string{"new user: name=", "add '", "delete '", "delete user '", "change user '", "user "}
	for _, opening := range openings {
		if strings.HasPrefix(message, opening) {
			return strings.TrimRight(wordAfter(message, opening), "',")
		}
	}
	return ""
}

func pamFailure(message string) login {
	l := login{outcome: Attempt, source: wordAfter(message, " rhost="), user: wordAfter(message, " user=")}
	if by := wordAfter(message, " ruser="); by != "" && l.source == "" {
		l.user = by
	}
	return l
}

// sshLogin goes by the last " from " of a failure: the user's name comes before it, and is the client's to choose.
func sshLogin(message string) login {
	switch verb, rest, _ := strings.Cut(message, " "); {
	case verb == "Accepted" && strings.Contains(rest, " for "):
		return login{outcome: Success, user: wordAfter(rest, " for "), source: wordAfter(rest, " from ")}
	case verb == "Failed" && strings.HasPrefix(rest[strings.IndexByte(rest+" ", ' '):], " for "):
		_, who, _ := strings.Cut(rest, " for ")
		return userFrom(Failure, who)
	case verb == "Invalid" && strings.HasPrefix(rest, "user "):
		return userFrom(Attempt, rest[len("user "):])
	case verb == "Connection" && strings.HasPrefix(rest, "from "):
		return login{source: wordAfter(message, " from ")}
	case verb == "User" && strings.Contains(rest, " not allowed because "):
		return userFrom(Attempt, rest[:strings.LastIndex(rest, " not allowed because ")])
	case strings.HasPrefix(message, "error: PAM: ") && strings.Contains(rest, " for "):
		_, who, _ := strings.Cut(rest, " for ")
		return userFrom(Attempt, who)
	}
	// Most other lines end in "ADDRESS port N", with the user before it if there is one.
	at := strings.LastIndex(message, " port ")
	if at < 0 || strings.HasPrefix(message, "Server listening") {
		return login{}
	}
	space := strings.LastIndexByte(message[:at], ' ')
	l := login{source: message[space+1 : at]}
	before, user, _ := strings.Cut(message[:max(space, 0)], " user ")
	l.user = strings.TrimSuffix(user, " from")
	if strings.HasSuffix(before, " authenticating") && !strings.HasPrefix(before, "Disconnecting") {
		l.outcome = Attempt
	}
	return l
}

// userFrom reads "[invalid user ]NAME from ADDRESS...".
func userFrom(outcome, text string) login {
	// What follows the protocol describes a key, whose certificate the client also names.
	if end := strings.LastIndex(text, " ssh2: "); end >= 0 && strings.Contains(text[end:], "-CERT ") {
		text = text[:end]
	}
	at := strings.LastIndex(text, " from ")
	if at < 0 {
		return login{}
	}
	user := strings.TrimPrefix(strings.TrimPrefix(text[:at], "invalid user "), "illegal user ")
	return login{outcome: outcome, user: user, source: wordAfter(text[at:], " from ")}
}

// sudoLogin reads "alice : [why not ; ]TTY=pts/0 ; PWD=/ ; USER=root ; COMMAND=/bin/sh".
func sudoLogin(message string) login {
	user, rest, _ := strings.Cut(strings.TrimSpace(message), " : ")
	details, command, ran := strings.Cut(rest, "COMMAND=")
	if !ran {
		return login{}
	}
	opening, _, _ := strings.Cut(details, " ;")
	return login{outcome: verdict(strings.Contains(opening, "=")), user: user, command: command}
}

// consoleLogin reads su's "[FAILED SU ](to root) alice on pts/0", and login's lines.
func consoleLogin(message string) login {
	switch rest, failed := strings.CutPrefix(message, "FAILED SU "); {
	case strings.HasPrefix(rest, "(to "):
		return login{outcome: verdict(!failed), user: wordAfter(rest, ") ")}
	case strings.HasPrefix(message, "FAILED LOGIN"):
		return login{outcome: Failure, user: strings.Trim(wordAfter(message, " FOR "), "',")}
	case strings.HasPrefix(message, "ROOT LOGIN"):
		return login{outcome: Success, user: "root"}
	}
	return login{}
}

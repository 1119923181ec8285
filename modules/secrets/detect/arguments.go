package detect

import (
	"regexp"
	"strings"

	"cordon/modules/sdk/finding"
)

// argumentReach is how far from its marker a secret is looked for.
const argumentReach = 400

// passwordFlags has, for the text that names a command, the flag that its password follows.
var passwordFlags = []struct{ command, flag string }{
	{"mysql", " -p"}, {"mariadb", " -p"}, {"sshpass ", " -p"}, {"redis-cli ", " -a "}, {"sqlcmd ", " -P"},
	{"mongo ", " -p "}, {"mongosh ", " -p "}, {"mongodump ", " -p "}, {"mongorestore ", " -p "},
	{"docker login", " -p "}, {"podman login", " -p "}, {"registry login", " -p "},
	{"ldapsearch ", " -w "}, {"ldapadd ", " -w "}, {"ldapmodify ", " -w "}, {"ldapwhoami ", " -w "},
	{"az login", " -p "}, {"oc login", " -p "}, {"--password ", "--password "},
	{"--requirepass ", "--requirepass "},
	{`"--password",`, `"--password",`}, {`"--requirepass",`, `"--requirepass",`},
}

// keyCalls has the calls that take a signing key, and how many arguments come before it.
var keyCalls = []struct {
	call   string
	before int
}{
	{"jwt.sign(", 1}, {"jwt.verify(", 1}, {"jsonwebtoken.sign(", 1}, {"jsonwebtoken.verify(", 1},
	{"jwt.encode(", 1}, {"jwt.decode(", 1}, {"JWT.encode(", 1}, {"JWT.decode(", 1},
	{"JWT::encode(", 1}, {"JWT::decode(", 1}, {"createHmac(", 1}, {"cookieParser(", 0},
	{"SignedString([]byte(", 0}, {"HMAC256(", 0}, {"HMAC384(", 0}, {"HMAC512(", 0},
}

// argumentRules find secrets that have no name, by their place in a command, a statement or a call.
func argumentRules() (rules []shapeRule) {
	for _, p := range passwordFlags {
		check := func(line Line, at int) (Secret, bool) { return commandPassword(line.Text, at, p.command, p.flag) }
		rules = append(rules, shapeRule{marker{p.command, check}, markerStart(p.command)})
	}
	for _, c := range keyCalls {
		check := func(line Line, at int) (Secret, bool) { return keyArgument(line.Text, at, c.call, c.before) }
		rules = append(rules, shapeRule{marker{c.call, check}, markerStart(c.call)})
	}
	rules = append(rules, shapeRule{marker{"chpasswd", pipedPassword}, "chpasswd"})
	for _, keyword := range []string{"PASSWORD ", "password ", "IDENTIFIED ", "identified "} {
		pattern := regexp.QuoteMeta(keyword) + `['=NEBbWw]`
		rules = append(rules, shapeRule{marker{keyword, sqlPassword}, pattern})
	}
	return rules
}

// markerStart is a pattern for enough of a marker to be rare, which keeps the scan's automaton small.
func markerStart(text string) string { return regexp.QuoteMeta(text[:min(len(text), 10)]) }

func commandPassword(text string, at int, command, flag string) (Secret, bool) {
	words := text[at:min(len(text), at+argumentReach)]
	before, after, found := strings.Cut(words, flag)
	isWord := startsWord(text, at) || command == flag
	if !found || !isWord || strings.ContainsAny(before, ";|&") {
		return Secret{}, false
	}
	switch command {
	case "sshpass ":
		// A later -p is ssh's port.
		found = strings.TrimSpace(before) == "sshpass"
		after = strings.TrimLeft(after, " ")
	case "sqlcmd ":
		after = strings.TrimLeft(after, " ")
	case `"--password",`, `"--requirepass",`:
		after = strings.TrimLeft(after, " ")
		found = !strings.HasPrefix(after, `"-`) // the next option
	case "mysql", "mariadb":
		// After a space comes the database, since the client then asks for the password.
		found = !strings.HasPrefix(after, " ") && isMySQLClient(before)
	}
	start := at + len(words) - len(after)
	password, isQuoted := quotedAt(text, start)
	if isQuoted {
		start++
	} else {
		password = after[:passwordSpan(after)]
		password = password[:strings.IndexAny(password+";", ";|&<>)")]
		// In prose, a word follows the flag; in `docker run`, a port does.
		isWords := lowerBytes.count(password)+upperBytes.count(password) == len(strings.Trim(password, ".,:"))
		isAttached := start > 0 && text[start-1] != ' '
		found = found && (!isWords || isAttached) && !strings.HasPrefix(password, "-") && !isPortPair(password)
	}
	masked := strings.Trim(command, ` ",`) + " " + Mask(password)
	s := Secret{"command-password", high, finding.MediumConfidence, masked, start, start + len(password)}
	return s, found && isLiteralPassword(password)
}

var echoedLogin = regexp.MustCompile(`\becho +(?:-n +)?["']?[\w.$-]+:([^\s"'|]+)["']? *\| *(?:sudo +)?[\w/]*$`)

// pipedPassword finds the password in `echo user:password | chpasswd`.
func pipedPassword(line Line, at int) (Secret, bool) {
	from := max(0, at-argumentReach)
	found := echoedLogin.FindStringSubmatchIndex(line.Text[from:at])
	if found == nil {
		return Secret{}, false
	}
	start, end := from+found[2], from+found[3]
	password := line.Text[start:end]
	s := Secret{"command-password", high, finding.MediumConfidence, "chpasswd " + Mask(password), start, end}
	return s, isLiteralPassword(password) && !strings.HasPrefix(password, "$")
}

func isMySQLClient(command string) bool {
	name, _, _ := strings.Cut(command, " ")
	return alnumBytes.all(strings.TrimSuffix(strings.Replace(name, "mariadb-", "", 1), ".exe"))
}

func isPortPair(text string) bool {
	return strings.Contains(text, ":") && strings.Trim(text, digits+":.") == ""
}

// isLiteralPassword also rules out a string that is being joined to a variable, as in '" + password + "'.
func isLiteralPassword(text string) bool {
	isBuilt := strings.ContainsAny(text, "\"'`") || strings.HasPrefix(text, "{") || strings.HasPrefix(text, "<")
	return len(text) >= 4 && !isBuilt && !IsPlaceholder(text) && strings.TrimSpace(text) == text
}

var (
	sqlClause    = regexp.MustCompile(`^(?:(?i:PASSWORD) (?:= ?)?[NE]?'|(?i:IDENTIFIED (?:WITH \w+ )?BY) ['"A-Za-z])`)
	sqlStatement = regexp.MustCompile(`(?i)(?:create|alter) +(?:user|role|login)\b|\bgrant .* to `)
	roleOptions  = strings.NewReplacer("WITH", "", "LOGIN", "", "ENCRYPTED", "")
	passwordHash = regexp.MustCompile(`^(?:md5[0-9a-f]{32}$|\*[0-9A-F]{40}$|SCRAM-)`)
)

// sqlPassword finds the password of a database's account. A clause in capitals may continue an earlier line.
func sqlPassword(line Line, at int) (Secret, bool) {
	text := line.Text
	clause := sqlClause.FindString(text[at:min(len(text), at+argumentReach)])
	if clause == "" || at > 0 && wordBytes[text[at-1]] {
		return Secret{}, false
	}
	before := text[max(0, at-argumentReach):at]
	opensLine := strings.TrimSpace(roleOptions.Replace(before)) == ""
	continues := opensLine && upperBytes[text[at]] && !strings.Contains(clause, "=")
	if !continues && !sqlStatement.MatchString(before) {
		return Secret{}, false
	}
	start := at + len(clause) - 1
	password, ok := quotedAt(text, start)
	if ok {
		start++
	} else if alnumBytes[text[start]] { // Oracle needs no quotes
		password = text[start : start+wordBytes.span(text[start:min(len(text), start+maxValue)])]
		ok = digitBytes.count(password) > 0
	}
	masked := "PASSWORD " + Mask(password)
	s := Secret{"sql-password", high, finding.MediumConfidence, masked, start, start + len(password)}
	return s, ok && isLiteralPassword(password) && !passwordHash.MatchString(password)
}

// keyArgument finds a string that is the whole of a call's key argument. Even "secret" is a key there.
func keyArgument(text string, at int, call string, before int) (Secret, bool) {
	start := at + len(call)
	end := min(len(text), start+argumentReach)
	for depth := 0; before > 0; start++ {
		if start >= end || depth < 0 {
			return Secret{}, false
		}
		switch c := text[start]; {
		case quoteBytes[c]:
			literal, _ := quotedAt(text, start)
			start += len(literal) + 1
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case c == ',' && depth == 0:
			before--
		}
	}
	start += blankBytes.span(text[start:end])
	key, ok := quotedAt(text, start)
	if !ok {
		return Secret{}, false
	}
	start++
	isJoined := strings.HasPrefix(strings.TrimLeft(text[start+len(key)+1:], " "), "+")
	isKey := (key == "secret" || isLiteralPassword(key)) && !strings.HasPrefix(key, "-----")
	masked := call + Mask(key) + ")"
	return Secret{"signing-key", high, finding.MediumConfidence, masked, start, start + len(key)}, isKey && !isJoined
}

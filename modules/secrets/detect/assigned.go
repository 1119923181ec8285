package detect

import (
	"slices"
	"strings"
	"unicode/utf8"

	"cordon/modules/sdk/finding"
)

// AssignedPattern is the scan's view of findAssigned: a telling word, the rest
// of its name, what joins it to a value, and a digit in the value. A password needs no digit.
const AssignedPattern = `(?i:key|token|secret|cred|auth|api|access|bearer|pass|pwd)` + nameEnd +
	`([ \t]*((:[ \t]*(str|[sS]tring)|string|value)?[ \t]*[:?]?=>?|[:,(>])|[ \t])[ \t]*\\?([@bru]?["'\x60])?([Tt]oken )?[\w+/=.~-]*\d|` +
	`(?i:pass|pwd|secret|(crypto|encryption|signing|hmac|jwt)[_.-]*key)` + nameEnd +
	`[ \t]*([:=>?]|string|value|,[ \t]*["'])|ENV[ \t]|` + defaultPattern

const nameEnd = `[\w.-]*[\\"'\]]*( \])?`

// findAssigned finds values that are given to a name such as api_key.
func findAssigned(line Line) (found []Secret) {
	text := line.Text
	hasDefaults := mayHoldDefault(text)
	for at := 0; at < len(text); {
		n := nameBytes.span(text[at:])
		if n == 0 {
			at++
			continue
		}
		name := text[at : at+n]
		at += n
		if n < 3 || n > 80 {
			continue
		}
		var v value
		var ok bool
		if hasDefaults {
			v, ok = defaultAfter(text, at, name)
		}
		if ok {
			ok = len(v.text) >= minValue
		} else {
			v, ok = valueAfter(text, at, name)
		}
		if !ok {
			continue
		}
		if s, ok := judge(name, v, line.InCode); ok {
			s.Start, s.end = at-n, v.start+len(v.text)
			if len(v.text) == maxValue {
				s.end += tokenBytes.span(text[s.end:])
			}
			s.Masked = SafeName(name) + "=" + Mask(text[v.start:s.end])
			found, at = append(found, s), s.end
		}
	}
	return found
}

// value is what follows a name.
type value struct {
	text   string
	start  int
	quoted bool
	joiner string // "=", ":", ">", or something weaker such as a comma
	spaced bool   // there is space after the joiner, as in code and unlike in a connection string
	// connects says that it is one setting of a database's connection string.
	connects bool
	// isDefault says that it is used when nothing sets the name.
	isDefault bool
}

// maxValue bounds the work at each name. A longer value is judged by its start.
const maxValue = 512

// minValue is the length of the shortest value that is judged.
const minValue = 6

func valueAfter(text string, at int, name string) (v value, ok bool) {
	rest := text[at:min(len(text), at+2*maxValue)]
	end := at + len(rest)
	rest = strings.TrimPrefix(rest[closerBytes.span(rest):], " ]")
	before := len(rest)
	rest = skipType(rest[blankBytes.span(rest):])
	for _, joiner := range [...]string{"==", "=>", ":=", "?=", "=", ":", ",", "(", ">"} {
		if rest != "" && rest[0] == joiner[0] && strings.HasPrefix(rest, joiner) {
			v.joiner, rest = joiner, rest[len(joiner):]
			break
		}
	}
	if len(rest) == before || v.joiner == "==" {
		return v, false
	}
	gap := blankBytes.span(rest)
	if lead := text[:at-len(name)]; v.joiner == "," && isDefault(lead, rest[gap:]) || v.joiner == "" && isDockerVariable(lead, rest) {
		v.joiner = "="
	}
	v.spaced, rest = gap > 0, strings.TrimPrefix(rest[gap:], `\`)
	if len(rest) > 1 && quoteBytes[rest[1]] && strings.IndexByte("@bru", rest[0]) >= 0 {
		rest = rest[1:]
	}
	if v.quoted = rest != "" && quoteBytes[rest[0]]; v.quoted {
		rest = rest[1:]
	}
	if len(rest) > 6 && rest[5] == ' ' && (rest[:5] == "Token" || rest[:5] == "token") {
		rest = rest[6:]
	}
	v.start = end - len(rest)
	if !v.quoted && (v.joiner == "," || v.joiner == "(" || v.joiner == "" && !strings.EqualFold(name, "bearer")) {
		return v, false
	}
	v.text = rest[:passwordBytes.span(rest[:min(len(rest), maxValue)])]
	after := rest[len(v.text):]
	goesOn := after != "" && after[0] >= utf8.RuneSelf || strings.HasPrefix(after, `\u`)
	if goesOn && KindOf(name) >= SharedSecret {
		v.text = rest[:passwordSpan(rest[:min(len(rest), maxValue)])]
	}
	if v.quoted {
		if strings.HasPrefix(rest[len(v.text):], " ") && mayTakePhrase(name) {
			v.text, ok = quotedAt(text, end-len(rest)-1)
			return v, ok
		}
		// With a space, it is a message or a command and not a value.
		return v, len(v.text) >= minValue && !strings.HasPrefix(rest[len(v.text):], " ")
	}
	if cut := strings.IndexAny(v.text, ";,&<"); cut >= 0 {
		v.text = v.text[:cut]
	}
	v.text = strings.TrimRight(v.text, ")]}")
	v.connects = v.joiner == "=" && !v.spaced && isInConnectionString(text, at-len(name))
	return v, len(v.text) >= minValue && !strings.ContainsAny(v.text, "([{")
}

// connectionKeys are in connection strings, and hardly anywhere else.
var connectionKeys = []string{"server=", "data source=", "user id=", "uid=", "database=", "initial catalog=", "jdbc:"}

// isInConnectionString reports whether the name at some place is among the settings of a connection string.
func isInConnectionString(text string, at int) bool {
	const reach = 200
	before := strings.TrimRight(text[max(0, at-reach):at], " ")
	if before == "" || strings.IndexByte(";&?", before[len(before)-1]) < 0 {
		return false
	}
	return containsAny(strings.ToLower(text[max(0, at-reach):min(len(text), at+reach)]), connectionKeys)
}

// settingCalls take a setting's name, and then its value or the value to use without it.
var settingCalls = strings.Fields(`getenv environ.get environ.setdefault env.fetch env.get env
	define setenv setenvironmentvariable setproperty getproperty getordefault getenvordefault envordefault`)

// isDefault reports whether a name and a value are the arguments in getenv("NAME", "value") or define('NAME', 'value').
func isDefault(before, after string) bool {
	if before == "" || !quoteBytes[before[len(before)-1]] || after == "" || after[0] != '"' && after[0] != '\'' {
		return false
	}
	call := strings.ToLower(before[max(0, len(before)-40) : len(before)-1])
	call, isCall := strings.CutSuffix(strings.TrimRight(call, " \t"), "(")
	return isCall && slices.ContainsFunc(settingCalls, func(name string) bool {
		rest, ok := strings.CutSuffix(strings.TrimRight(call, " "), name)
		return ok && (rest == "" || !alnumBytes[rest[len(rest)-1]])
	})
}

// isDockerVariable reports whether the line is a Dockerfile's ENV NAME value.
func isDockerVariable(before, after string) bool {
	return len(before) < 16 && strings.Trim(before, " \t") == "ENV" && !strings.ContainsAny(strings.TrimSpace(after), " \t")
}

// skipType passes over what stands between a name and "=" in `key: str =`, `key string =` and `key="name" value=`.
func skipType(text string) string {
	rest, colon := strings.CutPrefix(text, ":")
	rest = rest[blankBytes.span(rest):]
	word := rest[:alnumBytes.span(rest[:min(len(rest), 10)])]
	rest = rest[len(word):]
	rest = rest[blankBytes.span(rest):]
	if strings.HasPrefix(rest, "=") && (word == "string" || word == "value" || colon && (word == "str" || word == "String")) {
		return rest
	}
	return text
}

func judge(name string, v value, inCode bool) (Secret, bool) {
	if strings.Contains(v.text, " ") {
		return judgePhrase(name, v, inCode)
	}
	// A digit or a sign is what sets a value apart from the words and names that fill most files.
	hasDigit := hasOwnDigit(v.text)
	if !hasDigit && signBytes.count(v.text) == 0 {
		if s, ok := judgeWords(name, v); ok {
			return s, true
		}
		return judgePhrase(name, v, inCode)
	}
	kind := KindOf(name)
	assigned := v.joiner != "" && v.joiner != "," && v.joiner != "("
	// Such a value can hold $( or %s by chance.
	generated := kind >= SharedSecret && assigned && (v.quoted || !inCode) && isRandomWithSigns(v.text)
	if kind == Ordinary || !generated && IsPlaceholder(v.text) {
		return Secret{}, false
	}
	s := Secret{Rule: "assigned-secret", Severity: medium, Confidence: finding.MediumConfidence}
	if kind == Password {
		s.Rule = "assigned-password"
	}
	// A short one could be a variable's name, or a call's next argument.
	doubtful := len(v.text) < 24 && inCode && !v.quoted && v.spaced || len(v.text) < 16 && !assigned
	if generated || hasDigit && isRandom(v.text) && !doubtful {
		s.Severity = high
		if kind == MaybeKey {
			s.Severity, s.Confidence = finding.Low, finding.LowConfidence
		}
		return s, true
	}
	if v.connects && kind == Password || isSigningKey(name) {
		s.Severity, kind = high, max(kind, SharedSecret)
	}
	// People choose passwords, so they need not look random, but the syntax must leave no doubt.
	literal := v.quoted || !inCode || v.joiner == "=" && !v.spaced && strings.Trim(v.text, "._") == v.text && !nameBytes.all(v.text)
	s.Confidence = finding.LowConfidence
	return s, (kind == Password || kind == SharedSecret && len(v.text) >= 10) && assigned && literal && isChosen(v.text)
}

// judgeWords takes a value with no digit or sign. Only its place can show that it is a secret, and no name or label.
func judgeWords(name string, v value) (Secret, bool) {
	s := Secret{Rule: "assigned-password", Severity: high, Confidence: finding.MediumConfidence}
	switch {
	case v.connects:
		return s, KindOf(name) == Password && !IsPlaceholder(v.text) && isChosen(v.text)
	case !v.quoted || len(v.text) < 10 || v.joiner == "" || v.joiner == "," || v.joiner == "(" || !isSigningKey(name):
		return Secret{}, false
	}
	own := splitWords(name)
	saysMore := slices.ContainsFunc(splitWords(v.text), func(word string) bool { return !slices.Contains(own, word) })
	s.Rule, s.Confidence = "assigned-secret", finding.LowConfidence
	return s, saysMore && lowerBytes.count(v.text) > 0 && !IsPlaceholder(v.text) && isChosen(v.text)
}

// judgePhrase takes plain words, such as 'keyboard cat', where a program signs with them or falls back on them.
// A label or a message has a capital, a sign or more words.
func judgePhrase(name string, v value, inCode bool) (Secret, bool) {
	const shortest, mostSpaces = 8, 5
	spaces := strings.Count(v.text, " ")
	isPlain := lowerBytes.count(v.text)+digitBytes.count(v.text)+spaces == len(v.text) && spaces <= mostSpaces
	isAssigned := v.quoted && v.joiner != "" && v.joiner != "," && v.joiner != "("
	if !isPlain || !isAssigned || len(v.text) < shortest || strings.TrimSpace(v.text) != v.text {
		return Secret{}, false
	}
	s := Secret{Rule: "assigned-secret", Severity: medium, Confidence: finding.LowConfidence}
	kind := KindOf(name)
	if kind == Password {
		s.Rule = "assigned-password"
	}
	if isSigningKey(name) {
		s.Severity = high
	}
	isTelling := v.isDefault && kind >= SharedSecret || isSigningKey(name) || inCode && mayTakePhrase(name)
	repeatsName := strings.HasSuffix(strings.Join(splitWords(name), ""), strings.ReplaceAll(v.text, " ", ""))
	return s, isTelling && !repeatsName && !IsPlaceholder(v.text) && isChosen(v.text)
}

// hasOwnDigit leaves out the digits of JSON's escapes.
func hasOwnDigit(text string) bool {
	const escapeDigits = 4
	before, after, isEscaped := strings.Cut(text, `\u`)
	return digitBytes.count(before) > 0 || isEscaped && hasOwnDigit(after[min(escapeDigits, len(after)):])
}

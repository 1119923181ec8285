package detect

import (
	"regexp"
	"strings"
	"sync"
)

// fallbackPattern is what stands between a setting that may be missing and the string to use without it.
const fallbackPattern = `(?:(?:\|\||\?\?)=?|\?:| or|\) ?\{|(?:unwrap_or|orElse)\(|, ?default ?[=:])[ \t]*["'\x60]`

// defaultPattern is the scan's view of defaultAfter.
const defaultPattern = fallbackPattern + `|\$\{[\w.]*[:-]`

var (
	// fallback follows a name, as in `NAME") ?: "` or `name = settings.other || "`.
	fallback = sync.OnceValue(func() *regexp.Regexp {
		const closers, operand = `["'\]) ]*`, `(?:(?:=>?|:=?) ?[\w$][\w$.:?]*(?:[(\[]["'\w.:-]*[)\]])? ?)?`
		return regexp.MustCompile(`^` + closers + operand + `\.?` + fallbackPattern)
	})
	// expansion follows a name, as in `name: ${OTHER:-`.
	expansion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^["']? ?[:=] ?["']?\$\{[\w.-]+:`) })
)

// defaultAfter finds the value that a name, which ends at the given place, has when nothing sets it.
func defaultAfter(text string, at int, name string) (value, bool) {
	const reach = 120
	rest := text[at:min(len(text), at+reach)]
	if strings.HasPrefix(rest, ":") && strings.HasSuffix(text[:at-len(name)], "${") {
		return expansionDefault(text, at+1)
	}
	if !mayHoldDefault(rest) || KindOf(name) < Key {
		return value{}, false
	}
	if match := expansion().FindStringIndex(rest); match != nil {
		return expansionDefault(text, at+match[1])
	}
	match := fallback().FindStringIndex(rest)
	if match == nil {
		return value{}, false
	}
	literal, ok := quotedAt(text, at+match[1]-1)
	// In prose, "this" or "that" is a list.
	isListed := quoteBytes[rest[0]] && strings.HasPrefix(rest[1:], " or")
	if !ok || isListed {
		return value{}, false
	}
	after := strings.TrimPrefix(text[at+match[1]+len(literal)+1:], " ")
	isCompared := strings.HasPrefix(after, "==") || strings.HasPrefix(after, "!=") || strings.HasPrefix(after, "in ")
	return value{text: literal, start: at + match[1], quoted: true, joiner: "=", isDefault: true}, !isCompared
}

var defaultSigns = []string{"||", "??", "?:", " or", "${", "){", ") {", "unwrap_or", "orElse", "default"}

// mayHoldDefault is a quick test, which spares most names the rest.
func mayHoldDefault(text string) bool { return containsAny(text, defaultSigns) }

// expansionDefault reads what follows the colon in the shell's ${NAME:-value} or Spring's ${name:value}.
func expansionDefault(text string, at int) (value, bool) {
	rest := text[at:min(len(text), at+maxValue)]
	operand, _, isClosed := strings.Cut(rest, "}")
	isSubstring := strings.Trim(operand, digits+": -") == "" && strings.Contains(operand, ":")
	if !isClosed || operand == "" || operand[0] == '?' || operand[0] == '+' || isSubstring {
		return value{}, false
	}
	start := strings.TrimLeft(operand, `-="'`)
	literal := strings.TrimRight(start, `"'`)
	return value{text: literal, start: at + len(operand) - len(start), quoted: true, joiner: "=", isDefault: true}, true
}

// quotedAt returns the text of the string that opens at some place, if one does and it is closed.
func quotedAt(text string, at int) (string, bool) {
	if at >= len(text) || !quoteBytes[text[at]] {
		return "", false
	}
	literal, _, isClosed := strings.Cut(text[at+1:min(len(text), at+maxValue)], text[at:at+1])
	return literal, isClosed
}

package lockfile

import (
	"bytes"
	"regexp"
	"strings"
)

var (
	versionedLine = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*\s*(?:\[[\w\s,.-]*\])?\s*\(?(?:===?|[<>~!]=|[<>])\s*v?\d`)
	// bareLine is a name alone, an option, a URL or a folder.
	bareLine    = regexp.MustCompile(`^(?:[\w.-]+(?:\[[\w\s,.-]*\])?\s*(?:$|[;@#])|--?[a-z]|[\w+]+://|\.)`)
	tellingWord = regexp.MustCompile(`(?:^|[^a-z])(?:requirements?|requires|reqs?|constraints|pip)(?:$|[^a-z])`)
)

// LooksLikeRequirements judges a file of no known name by its first bytes. Most of its lines must be
// requirements. One must have a version too, unless the file's name or a folder near it says what it is.
func LooksLikeRequirements(file string, start []byte) bool {
	const enoughProse = 20
	// Requirements are ASCII, so this is enough for the UTF-16 that PowerShell makes of `pip freeze`.
	start = bytes.TrimLeft(bytes.ReplaceAll(start, []byte{0}, nil), "\ufeff\ufffd")
	versioned, bare, prose := 0, 0, 0
	for line := range bytes.FieldsFuncSeq(start, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = bytes.TrimSpace(line)
		switch {
		case len(line) == 0 || line[0] == '#':
		case bytes.ContainsAny(line, "=<>") && versionedLine.Match(line):
			versioned++
		case bareLine.Match(line):
			bare++
		default:
			prose++
		}
		if prose > versioned+enoughProse {
			return false
		}
	}
	parts := strings.Split(strings.ToLower(file), "/")
	if tellingWord.MatchString(strings.Join(parts[max(0, len(parts)-4):], "/")) {
		return versioned > 0 || bare > prose
	}
	return versioned > prose
}

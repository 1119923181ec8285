package walk

import (
	"regexp/syntax"
	"strings"
	"unicode"

	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/internal/automaton"
)

// appendGlobs compiles comma-separated globs into one table over paths.
func appendGlobs(b []byte, globs string) ([]byte, error) {
	var choices []string
	for _, glob := range splitGlobs(globs) {
		choices = append(choices, globExpression(strings.Trim(glob, "\"'`")))
	}
	if len(choices) == 0 {
		return b, nil
	}
	re, err := syntax.Parse("(?i)(?:"+strings.Join(choices, "|")+")$", syntax.Perl)
	if err != nil {
		return nil, abi.Errorf(abi.Invalid, "the glob %q has an unclosed or reversed [ ] or { }; write it like *.log,src/**/*.{js,ts}", globs)
	}
	table, exact := automaton.Build(automaton.Trim(re))
	if !exact {
		return nil, abi.Errorf(abi.TooLarge, "the glob %q is too complex; use fewer or simpler globs", globs)
	}
	return table.Append(b), nil
}

func splitGlobs(list string) (globs []string) {
	depth, start := 0, 0
	for i, c := range list + "," {
		switch {
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		case c == ',' && (depth <= 0 || i == len(list)):
			if glob := strings.TrimSpace(list[start:i]); glob != "" {
				globs = append(globs, glob)
			}
			start = i + 1
		}
	}
	return globs
}

func globExpression(glob string) string {
	// A backslash is a Windows separator here, never an escape: [*] is a star.
	glob = strings.TrimSuffix(strings.ReplaceAll(glob, `\`, "/"), "/")
	var out strings.Builder
	if strings.Contains(glob, "/") {
		out.WriteString("^")
	} else {
		out.WriteString("(?:^|/)")
	}
	glob = strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")
	braces := 0
	for i := 0; i < len(glob); i++ {
		switch c, rest := glob[i], glob[i:]; {
		case rest == "/**":
			return out.String() + "(?:/.*)?"
		case strings.HasPrefix(rest, "**/"):
			out.WriteString("(?:.*/)?")
			i += 2
		case strings.HasPrefix(rest, "**"):
			out.WriteString(".*")
			i++
		case c == '*':
			out.WriteString("[^/]*")
		case c == '?':
			out.WriteString("[^/]")
		case c == '[':
			end := strings.IndexByte(rest, ']')
			if end < 0 {
				return "("
			}
			out.WriteString(strings.Replace(rest[:end+1], "[!", "[^", 1))
			i += end
		case c == '{':
			out.WriteString("(?:")
			braces++
		case c == ',' && braces > 0:
			out.WriteString("|")
		case c == '}' && braces > 0:
			out.WriteString(")")
			braces--
		case c < 0x80 && (unicode.IsPunct(rune(c)) || unicode.IsSymbol(rune(c))) && c != '_':
			out.Write([]byte{'\\', c})
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

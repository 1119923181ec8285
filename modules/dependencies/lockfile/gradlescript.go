package lockfile

import (
	"bytes"
	"errors"
	"iter"
	"regexp"
	"slices"
	"strings"
)

var (
	// scriptToken is a comment, a string, a word or a sign of Groovy or Kotlin. One that is left open still
	// matches, so no text is searched twice.
	scriptToken = regexp.MustCompile(`//.*|/\*(?s:.*?)(?:\*/|\z)|"""(?s:.*?)(?:"""|\z)|'''(?s:.*?)(?:'''|\z)|` +
		`"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|[\w.]+|\S`)
	artifactName = regexp.MustCompile(`^[A-Za-z$][\w.${}-]*:[A-Za-z$][\w.${}-]*$`)
)

// A token is a string, with its quotes, a word or a sign.
type token struct {
	text string
	line int
}

// literal returns what is between a string's quotes.
func (t token) literal() (string, bool) {
	return strings.Trim(t.text, `"'`), strings.HasPrefix(t.text, `"`) || strings.HasPrefix(t.text, `'`)
}

// scriptTokens leaves out comments.
func scriptTokens(text []byte, g *guard) iter.Seq[token] {
	return func(yield func(token) bool) {
		lines := lineCounter{text: text}
		for offset := 0; g.allows(0); {
			at := scriptToken.FindIndex(text[offset:])
			if at == nil {
				return
			}
			t := token{string(text[offset+at[0] : offset+at[1]]), lines.at(offset + at[0])}
			offset += at[1]
			if !strings.HasPrefix(t.text, "//") && !strings.HasPrefix(t.text, "/*") && !yield(t) {
				return
			}
		}
	}
}

// parseGradleScript finds the coordinates that are written out in a build script, as "group:name:version" or
// as arguments. The script is not run, so a version that is computed pins nothing.
func parseGradleScript(text []byte, g *guard) (File, error) {
	return parseInheritingScript(text, nil, g)
}

func parseInheritingScript(text []byte, inherited []Variables, g *guard) (File, error) {
	if bytes.IndexByte(text, 0) >= 0 {
		return File{}, errors.New("it holds zero bytes: save it as UTF-8")
	}
	text = propertyCall.ReplaceAll(text, []byte("$${$1}"))
	tokens := withVariables(slices.Collect(scriptTokens(text, g)), inherited)
	file := File{Caveat: "computed or " + directOnly}
	// depth counts the open braces from that of a dependencies block.
	depth := 0
	for i := 0; i < len(tokens); i++ {
		if arguments, length := namedArguments(tokens[i:]); length > 0 {
			if arguments.group != "" && arguments.name != "" {
				file.addCoordinate(arguments.group+":"+arguments.name, arguments.version, tokens[i].line, depth > 0)
			}
			i += length - 1
			continue
		}
		if arguments, ok := positionalArguments(tokens[i:]); ok && depth > 0 {
			file.addCoordinate(arguments.group+":"+arguments.name, arguments.version, tokens[i].line, true)
		}
		switch literal, isString := tokens[i].literal(); {
		case isString:
			name, version := splitCoordinate(literal)
			if i+1 < len(tokens) && tokens[i+1].text == "+" {
				version = ""
			}
			file.addCoordinate(name, version, tokens[i].line, depth > 0)
		case tokens[i].text == "{" && (depth > 0 || i > 0 && tokens[i-1].text == "dependencies"):
			depth++
		case tokens[i].text == "}" && depth > 0:
			depth--
		}
	}
	return file, nil
}

// addCoordinate lists a package. Outside a dependencies block, only a version such as 1.2 tells one from other text.
func (f *File) addCoordinate(name, version string, line int, isDependency bool) {
	version = mavenRelease(version)
	if !artifactName.MatchString(name) || !isDependency && !strings.Contains(exact(version), ".") {
		return
	}
	if strings.Contains(name, "$") {
		version = ""
	}
	f.Packages = append(f.Packages, Package{Name: name, Version: version, Line: line})
}

// coordinateArguments has the arguments whose values are strings.
type coordinateArguments struct{ group, name, version string }

// positionalArguments reads Kotlin's `("group", "name", "version")` at the start of tokens.
func positionalArguments(tokens []token) (coordinateArguments, bool) {
	var values [3]string
	for i, sign := range [...]string{"(", ",", ",", ")"} {
		if len(tokens) <= 2*i || tokens[2*i].text != sign {
			return coordinateArguments{}, false
		}
	}
	for i := range values {
		value, isString := tokens[2*i+1].literal()
		if !isString {
			return coordinateArguments{}, false
		}
		values[i] = value
	}
	return coordinateArguments{values[0], values[1], values[2]}, true
}

// namedArguments reads the likes of `group: "a", name: "b", version: "1"` at the start of tokens.
// It returns how many tokens they take, or 0 if there are none.
func namedArguments(tokens []token) (arguments coordinateArguments, length int) {
	for rest := tokens; len(rest) >= 3 && (rest[1].text == ":" || rest[1].text == "="); rest = rest[4:] {
		value, isString := rest[2].literal()
		if !isString || len(rest) > 3 && rest[3].text == "+" {
			value = "$"
		}
		switch key, _ := rest[0].literal(); key {
		case "group":
			arguments.group = value
		case "name":
			arguments.name = value
		case "version":
			arguments.version = value
		case "classifier", "ext", "configuration":
		default:
			return arguments, length
		}
		length = len(tokens) - len(rest) + 3
		if len(rest) == 3 || rest[3].text != "," {
			break
		}
	}
	return arguments, length
}

package lockfile

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Variables has the versions that a Gradle build sets, by name. The value is empty for one that is computed, or set
// to two things, or no version: properties hold passwords too.
type Variables map[string]string

var (
	plainVersion = regexp.MustCompile(`^v?\d[\w.+-]{0,63}$`)
	propertyLine = regexp.MustCompile(`(?m)^[ \t]*([\w.-]+)[ \t]*[=: \t][ \t]*(.*)`)
	// propertyCall has quotes within a string, so it is rewritten before a script is split into tokens.
	propertyCall = regexp.MustCompile(
		`\$\{(?:\w+\.)?(?:property|findProperty|extra|properties)[(\[]["']([\w.-]+)["'][)\]]\}`)
	interpolation = regexp.MustCompile(`\$\{[\w.-]+\}|\$\w+(?:\.\w+)*`)
	owner         = regexp.MustCompile(`^(?:(?:project|rootProject)\.)?(?:(?:ext|extra)\.)?`)
)

// maxCoordinate bounds what filling in variables can make of a string.
const maxCoordinate = 300

func (v Variables) set(name, value string) {
	if earlier, isSet := v[name]; isSet && earlier != value || !plainVersion.MatchString(value) {
		value = ""
	}
	v[name] = value
}

// GradleProperties reads a gradle.properties file.
func GradleProperties(text []byte) Variables {
	v := Variables{}
	for _, match := range propertyLine.FindAllSubmatch(text, -1) {
		v.set(string(match[1]), strings.TrimSpace(string(match[2])))
	}
	return v
}

// AddExtras adds a build script's extra properties, which other scripts can see. It adds none if check fails.
func (v Variables) AddExtras(script []byte, check func() error) {
	g := &guard{check: check}
	_, extras := declarations(slices.Collect(scriptTokens(script, g)))
	if g.err != nil {
		return
	}
	for name, value := range extras {
		v.set(name, value)
	}
}

// IsGradleScript recognises a build script by its path.
func IsGradleScript(file string) bool { return usualName(strings.ToLower(file)) == "build.gradle" }

// Inheriting returns the format of a Gradle script that can see other files' variables, the nearest first.
func (f Format) Inheriting(inherited []Variables) Format {
	f.parse = func(text []byte, g *guard) (File, error) { return parseInheritingScript(text, inherited, g) }
	return f
}

// A script is a list of tokens.
type script []token

// at returns a token's text, which is empty outside the script.
func (s script) at(i int) string {
	if i < 0 || i >= len(s) {
		return ""
	}
	return s[i].text
}

func (s script) has(i int, texts ...string) bool { return slices.Contains(texts, s.at(i)) }

// valueAt returns the string at i, if that is the whole of an expression.
func (s script) valueAt(i int) string {
	value, isString := token{text: s.at(i)}.literal()
	if !isString || s.has(i+1, "+", "-", "?", "=") || strings.HasPrefix(s.at(i+1), ".") {
		return ""
	}
	return value
}

// declarations returns a script's local variables and its extra properties.
func declarations(s script) (locals, extras Variables) {
	locals, extras = Variables{}, Variables{}
	// depth counts the open braces from that of an ext block.
	depth := 0
	for i, t := range s {
		isExtras := t.text == "ext" || t.text == "extra" || hasAnySuffix(t.text, ".ext", ".extra")
		switch {
		case t.text == "{" && (depth > 0 || s.has(i-1, "ext", "project.ext", "rootProject.ext")):
			depth++
		case t.text == "}" && depth > 0:
			depth--
		case isExtras && s.at(i+1) == "[" && s.at(i+4) == "=": // extra["a"] = "1"
			extras.set(s.valueAt(i+2), s.valueAt(i+5))
		case s.at(i+1) == "(" && (s.has(i, "ext.set", "extra.set") || t.text == "set" && depth > 0): // set("a", "1")
			extras.set(s.valueAt(i+2), s.valueAt(i+4))
		case t.text == "by" && s.at(i+1) == "extra" && s.has(i+2, "(", "{"): // val a by extra("1")
			extras.set(s.declaredAt(i-1), s.valueAt(i+3))
		case t.text == "=" && s.at(i-1) == "+":
			locals.set(s.at(i-2), "")
		case t.text == "=" && s.at(i+1) != "=" && !s.has(i-2, "(", ","):
			s.assign(i, depth > 0, locals, extras)
		}
	}
	return locals, extras
}

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// declaredAt returns the name that ends at i, or that has a Kotlin type there.
func (s script) declaredAt(i int) string {
	if s.at(i-1) == ":" {
		return s.at(i - 2)
	}
	return s.at(i)
}

// assign records the assignment whose sign is at i.
func (s script) assign(i int, inExt bool, locals, extras Variables) {
	target := s.declaredAt(i - 1)
	prefix := owner.FindString(target)
	name, to := target[len(prefix):], locals
	switch {
	case s.has(i-2, "def", "val", "var", "final", "String", ":"):
	case inExt || strings.Contains(prefix, "ext"):
		to = extras
	default:
		// It may set a plugin's option and no variable, so it can only put a value in doubt.
		if value := s.valueAt(i + 1); value == "" || locals[name] != value && extras[name] != value {
			locals[name] = ""
		}
		return
	}
	to.set(name, s.valueAt(i+1))
	// Groovy's map: [a: "1", b: "2"]
	for at := i + 2; s.at(i+1) == "[" && s.has(at-1, "[", ",") && s.at(at+1) == ":"; at += 4 {
		key, _ := s[at].literal()
		to.set(name+"."+key, s.valueAt(at+2))
	}
}

// scopes has the variables that a script can see, the nearest first.
type scopes []Variables

func (s scopes) lookUp(reference string) string {
	name := reference[len(owner.FindString(reference)):]
	for _, v := range s {
		if value, isSet := v[name]; isSet {
			return value
		}
	}
	return ""
}

// interpolate leaves the references that it cannot fill in.
func (s scopes) interpolate(text string) string {
	return interpolation.ReplaceAllStringFunc(text, func(reference string) string {
		if value := s.lookUp(strings.Trim(reference, "${}")); value != "" {
			return value
		}
		return reference
	})
}

// withVariables returns a script in which known versions stand in place of their variables.
func withVariables(s script, inherited []Variables) (filled script) {
	locals, own := declarations(s)
	maps.Copy(own, locals)
	visible := append(scopes{own}, inherited...)
	for i, t := range s {
		isVersion := s.has(i-1, ":", "=") && s.at(i-2) == "version" || s.at(i-1) == "," && s.at(i+1) == ")"
		isAppended := s.at(i-1) == "+" && hasAnySuffix(s.at(i-2), `:"`, `:'`)
		value := ""
		if (isVersion || isAppended) && !s.has(i+1, "(", "[", "?") {
			value = visible.lookUp(t.text)
		}
		switch {
		case value != "" && isAppended:
			filled = filled[:len(filled)-1]
			last := &filled[len(filled)-1]
			start, _ := last.literal()
			last.text = `"` + start + value + `"`
			continue
		case value != "":
			t.text = `"` + value + `"`
		case t.text[0] == '"' && len(t.text) <= maxCoordinate && strings.Contains(t.text, "$"):
			t.text = visible.interpolate(t.text)
		}
		filled = append(filled, t)
	}
	return filled
}

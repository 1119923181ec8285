package policy

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/joho/godotenv"
)

// legacyPassword is the only variable that Cordon 0.1 took the master password from.
const legacyPassword = "ZTMCP_MASTER_PASSWORD"

var (
	assignment   = regexp.MustCompile(`^(?:export\s+)?([\pL\pN_.]+)\s*=(.*)$`)
	commentMark  = regexp.MustCompile(`\s#`)
	closingQuote = map[byte]*regexp.Regexp{
		'"':  regexp.MustCompile(`"(?:$|\s+#)`),
		'\'': regexp.MustCompile(`'(?:$|\s+#)`),
	}
	// The file may hold other programs' variables too.
	ownVariable = regexp.MustCompile(`^(?:CORDON|VCMCP|ZTMCP|VXI)_`)

	// No error quotes the file, which holds secrets.
	errNotUTF8       = errors.New("the file is not UTF-8; save it as UTF-8")
	errNotAssignment = errors.New("this is not NAME=value")
	errOpenQuote     = errors.New("the value starts with a quote and does not end with it; " +
		"close it on the same line, or put the whole value in the other kind of quotes")
	errMaybeComment = errors.New("a # after a space may start a comment or be part of the value; " +
		"move the comment to a line of its own, or put the value in quotes of a kind that it does not hold")
)

// An envFile is what --env-file names. Its values are literal: nothing in them
// is expanded or escaped.
type envFile struct {
	values map[string]string
	// legacyPassword is the master password as Cordon 0.1 read it from the file.
	legacyPassword string
	// passwordFault is what is wrong with the master password's line.
	passwordFault error
}

// readEnvFile reads the file at path. An empty path gives no values.
func readEnvFile(path string) (envFile, error) {
	if path == "" {
		return envFile{}, nil
	}
	text, err := readText(absolute(path, ""))
	if err != nil {
		return envFile{}, fmt.Errorf("the environment file cannot be read: %w", err)
	}
	file := envFile{values: map[string]string{}}
	// A file that the library cannot read never made a vault.
	if legacy, err := godotenv.UnmarshalBytes(bytes.TrimSpace(text)); err == nil {
		file.legacyPassword = legacy[legacyPassword]
	}
	lines := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
	for i, line := range strings.Split(lines, "\n") {
		name, value, err := parseEnvLine(strings.TrimSpace(line))
		if errors.Is(err, errMaybeComment) && !ownVariable.MatchString(name) {
			continue
		}
		if err != nil {
			err = fmt.Errorf("%s: line %d: %w", path, i+1, err)
		}
		if name == legacyPassword {
			file.passwordFault = err
		} else if err != nil {
			return envFile{}, err
		}
		file.values[name] = value
	}
	return file, nil
}

// parseEnvLine gives an empty name for a blank line or a comment. For a value
// that it refuses, it still returns the name and the value's longest reading.
func parseEnvLine(line string) (name, value string, err error) {
	if match := assignment.FindStringSubmatch(line); match != nil {
		name = match[1]
		value, err = unquote(match[2])
	} else if line != "" && line[0] != '#' {
		err = errNotAssignment
	}
	// UTF-16 without a byte order mark is full of zeros.
	if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
		err = errNotUTF8
	}
	return name, value, err
}

// unquote removes one pair of surrounding quotes, and a comment after them.
func unquote(text string) (string, error) {
	value := strings.TrimSpace(text)
	if !strings.HasPrefix(value, `"`) && !strings.HasPrefix(value, `'`) {
		if commentMark.MatchString(text) {
			return value, errMaybeComment
		}
		return value, nil
	}
	quote, rest := value[0], value[1:]
	ends := closingQuote[quote].FindAllStringIndex(rest, -1)
	switch len(ends) {
	case 0:
		return value, errOpenQuote
	case 1:
		return rest[:ends[0][0]], nil
	}
	return rest[:ends[len(ends)-1][0]], errMaybeComment
}

// keepVaultOpening adds the legacy password to a policy whose master password came
// from the file. It returns the fault in that line, unless there is a vault already:
// trying both readings on it settles which was meant.
func (f envFile) keepVaultOpening(p *Policy) error {
	if _, err := os.Stat(p.VaultFile()); err != nil || f.legacyPassword == "" {
		return f.passwordFault
	}
	if f.legacyPassword != p.Secrets.MasterPassword {
		p.Secrets.LegacyPassword = f.legacyPassword
	}
	p.Secrets.PasswordFault = f.passwordFault
	return nil
}

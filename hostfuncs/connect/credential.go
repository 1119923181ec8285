package connect

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/zalando/go-keyring"

	"cordon/hostfuncs"
)

// KeyringService names connectors' entries in the OS keyring.
const KeyringService = "cordon-connector"

// KeyringAccount ties a secret to a state folder, a connector and its address, so that it follows no edit of url.
func KeyringAccount(s *hostfuncs.Settings, name string) string {
	return s.Home + " " + name + " " + s.Connectors[name].URL
}

// secretOf returns a connector's password or token, or "" if it needs none.
func secretOf(s *hostfuncs.Settings, name string) (string, error) {
	c := s.Connectors[name]
	if c.SecretEnv != "" {
		if s.Secrets.Connectors[name] == "" {
			return "", errors.New("the variable that its secret_env names is not set where Cordon starts")
		}
		return s.Secrets.Connectors[name], nil
	}
	secret, err := keyring.Get(KeyringService, KeyringAccount(s, name))
	// A connector with no account may be open to all, and many machines have no keyring.
	if err != nil && c.User+c.SecretHeader != "" {
		return "", errors.New("it has no secret: the operator sets secret_env, or runs `cordon connector secret " +
			name + "` to put one in the OS keyring")
	}
	return secret, nil
}

// A redactor takes credentials out of what a server sends back. It holds each in every way that a server is
// likely to echo it, and the longest first, so that none is left half replaced.
type redactor []string

const redacted = "[redacted]"

func redactorOf(credentials ...string) (forms redactor) {
	for _, credential := range credentials {
		raw := []byte(credential)
		for _, text := range []string{
			credential, strings.TrimSpace(credential), // a header loses the spaces around it
			base64.RawStdEncoding.EncodeToString(raw), base64.RawURLEncoding.EncodeToString(raw),
		} {
			forms = append(forms, text, url.QueryEscape(text), url.PathEscape(text), html.EscapeString(text))
			for _, inJSON := range jsonForms(text) {
				forms = append(forms, inJSON, strings.ReplaceAll(inJSON, "/", `\/`))
			}
		}
	}
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.DeleteFunc(slices.Compact(forms), func(form string) bool { return form == "" })
}

// jsonForms returns a text as Go, JavaScript and Python write it in a string.
func jsonForms(text string) []string {
	safe, _ := json.Marshal(text) // a string always encodes
	plain := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text)
	var ascii strings.Builder
	for _, unit := range utf16.Encode([]rune(plain)) {
		if unit < 0x7f {
			ascii.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&ascii, `\u%04x`, unit)
		}
	}
	return []string{string(safe[1 : len(safe)-1]), plain, ascii.String()}
}

// apply also returns how many places it changed.
func (r redactor) apply(text []byte) (_ []byte, places int) {
	for _, form := range r {
		if n := bytes.Count(text, []byte(form)); n > 0 {
			text, places = bytes.ReplaceAll(text, []byte(form), []byte(redacted)), places+n
		}
	}
	return text, places
}

// foundIn reports whether a text that has lost its case, such as a header's name, holds a credential.
func (r redactor) foundIn(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(r, func(form string) bool { return strings.Contains(text, strings.ToLower(form)) })
}

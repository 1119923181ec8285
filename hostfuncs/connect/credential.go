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
	"sync"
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
			return "", fmt.Errorf("the variable that connectors.%s.secret_env names is not set where Cordon starts", name)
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

// A redactor takes credentials out of what a server sends back. It is safe for concurrent use.
type redactor struct {
	mu sync.Mutex
	// forms are the longest first, so that none is left half replaced.
	forms []string
}

const redacted = "[redacted]"

// add takes a credential, in each way that a server is likely to echo it.
func (r *redactor) add(credential string) {
	if credential == "" {
		return
	}
	var forms []string
	for _, text := range []string{credential, base64.RawStdEncoding.EncodeToString([]byte(credential)),
		base64.RawURLEncoding.EncodeToString([]byte(credential))} {
		forms = append(forms, text, url.QueryEscape(text), url.PathEscape(text), html.EscapeString(text))
		for _, inJSON := range jsonForms(text) {
			forms = append(forms, inJSON, strings.ReplaceAll(inJSON, "/", `\/`))
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	all := slices.Concat(r.forms, forms)
	slices.SortFunc(all, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	r.forms = slices.Compact(all)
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
func (r *redactor) apply(text []byte) (_ []byte, places int) {
	r.mu.Lock()
	forms := r.forms
	r.mu.Unlock()
	for _, form := range forms {
		if n := bytes.Count(text, []byte(form)); n > 0 {
			text, places = bytes.ReplaceAll(text, []byte(form), []byte(redacted)), places+n
		}
	}
	return text, places
}

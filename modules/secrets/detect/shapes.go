package detect

import (
	encoding "encoding/base64"
	"strings"

	"cordon/modules/sdk/finding"
)

// A shapeRule finds credentials that no issuer marks, by the syntax around them.
type shapeRule struct {
	marker
	pattern string // for the scan
}

var shapeRules = append([]shapeRule{
	{marker{"-----BEGIN", pemKey}, `PRIVATE KEY`},
	{marker{"PuTTY-User-Key-File-", puttyKey}, `PuTTY-User-Key-File-`},
	{marker{"LS0tLS1CRUdJTi", encodedKey}, `LS0tLS1CRUdJTi`},
	{marker{"://", urlPassword}, `://[^\s/]*@`},
	{marker{"Basic ", basicAuth}, `Basic [A-Za-z0-9+/]`},
	{marker{"curl ", curlUser}, `curl `},
	{marker{"ConvertTo-SecureString", secureString}, `(?i:SecureString)`},
	{marker{"convertto-securestring", secureString}, `(?i:SecureString)`},
}, argumentRules()...)

// pemKey needs the key's body too: programs that read keys hold the header alone.
func pemKey(line Line, at int) (Secret, bool) {
	const reach = 400 // past the headers of an encrypted key
	window := line.Text[at:min(len(line.Text), at+reach)]
	kind, rest, _ := strings.Cut(window[len("-----BEGIN"):], "-----")
	if len(kind) > 30 || !strings.Contains(kind, "PRIVATE KEY") {
		return Secret{}, false
	}
	end := at + len(window) - len(rest)
	if len(window) < reach && line.Following != nil {
		rest += "\n" + line.Following()
	}
	rest, _, _ = strings.Cut(rest[:min(len(rest), reach)], "-----")
	for rest != "" {
		run := rest[:base64Bytes.span(rest)]
		if len(run) >= 40 && digitBytes.count(run) > 0 && upperBytes.count(run) > 5 && !isSample(run) {
			return Secret{"private-key", critical, finding.HighConfidence, "PRIVATE KEY ****", at, end}, true
		}
		rest = rest[max(1, len(run)):]
	}
	return Secret{}, false
}

func puttyKey(line Line, at int) (Secret, bool) {
	ok := at == 0 && line.Following != nil && strings.Contains(line.Following(), "Encryption: ")
	return Secret{"private-key", critical, finding.HighConfidence, "PuTTY key ****", at, len(line.Text)}, ok
}

// encodedKey finds a whole PEM file in base64, as kubeconfig files and Kubernetes Secrets hold them.
func encodedKey(line Line, at int) (Secret, bool) {
	const header = 64
	if base64Bytes.span(line.Text[at:min(len(line.Text), at+2*header)]) < 2*header {
		return Secret{}, false
	}
	start, _ := encoding.StdEncoding.DecodeString(line.Text[at : at+header])
	if !strings.Contains(string(start), "PRIVATE KEY") {
		return Secret{}, false
	}
	return Secret{"private-key", critical, finding.HighConfidence, "PRIVATE KEY in base64 ****", at, at + base64Bytes.span(line.Text[at:])}, true
}

func urlPassword(line Line, at int) (Secret, bool) {
	from := at + len("://")
	authority := line.Text[from:min(len(line.Text), from+512)]
	if end := strings.IndexAny(authority, "/ \t\f\r\"'`"); end >= 0 {
		authority = authority[:end]
	}
	host := strings.LastIndexByte(authority, '@')
	if host < 0 {
		return Secret{}, false
	}
	s, ok := userPassword("url-password", "://", authority[:host], from)
	if name := authority[host+1:]; strings.Contains(name, "example.") || strings.HasPrefix(name, "localhost") || strings.HasPrefix(name, "127.") {
		s.Severity = medium
	}
	return s, ok
}

func curlUser(line Line, at int) (Secret, bool) {
	command := line.Text[at:min(len(line.Text), at+512)]
	for _, flag := range []string{" -u ", " --user ", " --user="} {
		if _, rest, ok := strings.Cut(command, flag); ok {
			rest = strings.TrimLeft(rest, ` "'`)
			return userPassword("curl-password", "curl -u ", rest[:passwordSpan(rest)], at+len(command)-len(rest))
		}
	}
	return Secret{}, false
}

// secureString finds the literal that PowerShell's ConvertTo-SecureString is given, or that is piped to it.
func secureString(line Line, at int) (Secret, bool) {
	const reach = 300
	command, _, _ := strings.Cut(line.Text[at:min(len(line.Text), at+reach)], ";")
	if !strings.Contains(strings.ToLower(command), "-asplain") {
		return Secret{}, false
	}
	var start, end int
	from := max(0, at-reach)
	piped, isPiped := strings.CutSuffix(strings.TrimRight(line.Text[from:at], " "), "|")
	if piped = strings.TrimRight(piped, " "); isPiped && piped != "" && quoteBytes[piped[len(piped)-1]] {
		last := len(piped) - 1
		start, end = from+strings.LastIndexByte(piped[:last], piped[last])+1, from+last
	} else if open := strings.IndexAny(command, `"'`); open > 0 && !strings.ContainsAny(command[:open], "$()") {
		start = at + open + 1
		end = start + strings.IndexByte(command[open+1:], command[open])
	}
	if end-start < 4 || IsPlaceholder(line.Text[start:end]) {
		return Secret{}, false
	}
	masked := "ConvertTo-SecureString " + Mask(line.Text[start:end])
	return Secret{"powershell-password", high, finding.MediumConfidence, masked, start, end}, true
}

// userPassword judges "user:password", which stands in the line at the given offset.
func userPassword(rule, prefix, pair string, at int) (Secret, bool) {
	user, password, _ := strings.Cut(pair, ":")
	isTyped := passwordSpan(password) == len(password)
	if len(password) < 4 || password == user || IsPlaceholder(password) || !isTyped ||
		strings.ContainsAny(password, "<>;") {
		return Secret{}, false
	}
	s := Secret{rule, high, finding.MediumConfidence, prefix + "****:" + Mask(password), at, at + len(pair)}
	if lowerBytes.count(password) == len(password) {
		s.Severity, s.Confidence = medium, finding.LowConfidence
	}
	return s, true
}

func basicAuth(line Line, at int) (Secret, bool) {
	from := at + len("Basic ")
	value := line.Text[from : from+base64Bytes.span(line.Text[from:])]
	pair, err := encoding.StdEncoding.DecodeString(value)
	_, password, _ := strings.Cut(string(pair), ":")
	ok := err == nil && len(password) >= 4 && passwordBytes.span(password) == len(password) && !IsPlaceholder(password)
	return Secret{"basic-authorization", high, finding.MediumConfidence, "Basic " + Mask(value), at, from + len(value)}, ok
}

// Package connect is the host's side of net.http. A module names a connector, a method and a path; this
// package checks them against policy, adds the credentials, and bounds the reply. It trusts policy, and
// neither a request nor a server.
package connect

import (
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/unicode/norm"

	"cordon/hostfuncs"
)

// fixedRequests has what each kind of connector allows, as patterns. $ stands for the path of its address.
var fixedRequests = map[string][]string{
	hostfuncs.WazuhManager: {
		`GET $`, `GET $agents`, `GET $sca/\d+(/checks/[\w.-]+)?`, `GET $vulnerability/\d+`,
		`GET $syscollector/\d+/packages`,
	},
	hostfuncs.WazuhIndexer: {`GET $`, `POST $wazuh-[a-z0-9.*-]*(,wazuh-[a-z0-9.*-]*)*/_(search|count)`},
	// A server's API roots may lie anywhere on its origin.
	hostfuncs.TAXII: {`GET $`, `GET (/.*)?/collections/([^/]+/(objects/)?)?`},
}

// usualHeaders are those that any module may set. None changes which resource is asked for, or how it is encoded.
var usualHeaders = []string{"Accept", "Accept-Language", "Content-Type", "User-Agent"}

// rules are a connector's policy, checked.
type rules struct {
	hostfuncs.Connector
	base *url.URL
	// requests matches "METHOD /decoded/path".
	requests *regexp.Regexp
	pin      []byte
}

// Check returns what is wrong with a connector's policy. It quotes no value, since one may be a secret.
func Check(c hostfuncs.Connector) error {
	_, err := rulesOf(c)
	return err
}

func rulesOf(c hostfuncs.Connector) (r *rules, err error) {
	r = &rules{Connector: c}
	if r.base, err = baseOf(c.URL); err != nil {
		return nil, err
	}
	isPlain := c.Kind == hostfuncs.PlainHTTP
	switch {
	case !isPlain && fixedRequests[c.Kind] == nil:
		return nil, errors.New("kind must be wazuh, wazuh-indexer, taxii or http")
	case !isPlain && len(c.Allow)+len(c.Headers)+len(c.SecretHeader) > 0:
		return nil, errors.New("allow, headers and secret_header are for kind http; the others' requests are fixed")
	case isPlain && len(c.Allow) == 0:
		return nil, errors.New(`allow must list its requests, such as ["GET /v1/*"]`)
	case c.Kind == hostfuncs.WazuhManager && c.User == "":
		return nil, errors.New("user is needed, to log in")
	case c.SecretHeader != "" && (c.User != "" || isReservedHeader(c.SecretHeader)):
		return nil, errors.New("secret_header must be a header's name, and does not go with user")
	case slices.ContainsFunc(c.Headers, isReservedHeader):
		return nil, errors.New("headers cannot have Host, Range, Accept-Encoding or one that frames a message")
	case c.CAFile != "" && c.Fingerprint != "":
		return nil, errors.New("give ca_file or fingerprint, not both")
	case r.base.Scheme == "http" && c.CAFile+c.Fingerprint != "":
		return nil, errors.New("ca_file and fingerprint need an https url")
	}
	if r.pin, err = pinOf(c.Fingerprint); err != nil {
		return nil, err
	}
	r.requests, err = r.compile()
	return r, err
}

// reservedHeaders are those with which a reply could be had in pieces or encodings that redaction misses.
var reservedHeaders = []string{
	"Host", "Range", "Accept-Encoding", "Accept-Charset", "Connection", "Upgrade", "Te", "Transfer-Encoding",
	"Content-Length",
}

func isReservedHeader(name string) bool {
	return !httpguts.ValidHeaderFieldName(name) || slices.Contains(reservedHeaders, http.CanonicalHeaderKey(name))
}

func baseOf(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http":
		return nil, errors.New("url must be like https://host:port/path/")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return nil, errors.New("url can have no account, query or fragment; use user and secret_env")
	case u.Scheme == "http" && !isLoopback(u.Hostname()):
		return nil, errors.New("url must be https, unless it is on loopback")
	}
	u.Path, u.RawPath = strings.TrimSuffix(u.Path, "/")+"/", ""
	return u, nil
}

func isLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return err == nil && addr.IsLoopback() || strings.EqualFold(host, "localhost")
}

func pinOf(fingerprint string) ([]byte, error) {
	const sha256Bytes = 32
	digits, isSHA256 := strings.CutPrefix(strings.ToLower(fingerprint), "sha256:")
	pin, err := hex.DecodeString(strings.ReplaceAll(digits, ":", ""))
	if fingerprint != "" && (!isSHA256 || err != nil || len(pin) != sha256Bytes) {
		return nil, errors.New("fingerprint must be sha256: and 64 hexadecimal digits")
	}
	return pin, nil
}

var allowEntry = regexp.MustCompile(`^(GET|HEAD|POST|PUT|PATCH|DELETE) (/[^\s?#%]*)$`)

func (r *rules) compile() (*regexp.Regexp, error) {
	var patterns []string
	for _, fixed := range fixedRequests[r.Kind] {
		patterns = append(patterns, strings.Replace(fixed, "$", regexp.QuoteMeta(r.base.Path), 1))
	}
	for i, entry := range r.Allow {
		m := allowEntry.FindStringSubmatch(entry)
		if m == nil || !strings.HasPrefix(m[2]+"/", r.base.Path) {
			return nil, fmt.Errorf("item %d of allow must be a method in capitals, a space, and a whole path under "+
				`that of url, such as "GET /v1/*"`, i+1)
		}
		path, endsOpen := strings.CutSuffix(m[2], "*")
		pattern := m[1] + " " + strings.ReplaceAll(regexp.QuoteMeta(path), `\*`, `[^/]+`)
		if endsOpen {
			pattern += ".*"
		}
		patterns = append(patterns, pattern)
	}
	return regexp.Compile(`^(?:` + strings.Join(patterns, "|") + `)$`)
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && portOf(a) == portOf(b)
}

func portOf(u *url.URL) string {
	if u.Port() != "" {
		return u.Port()
	}
	return map[string]string{"http": "80", "https": "443"}[u.Scheme]
}

var (
	errOtherOrigin = errors.New("is not on the connector's origin")
	errNotAllowed  = errors.New("is not among the connector's methods and paths")
	errOddTarget   = errors.New("has a path or a query that servers read in different ways")
)

// admit returns the address to ask for, rebuilt from what was checked, or why a request is refused.
func (r *rules) admit(method, target string) (*url.URL, error) {
	const longest = 8 << 10
	u, err := url.Parse(target)
	switch {
	case err != nil || len(target) > longest || u.User != nil || u.Opaque != "" || !strings.HasPrefix(u.Path+"/", "/"):
		return nil, errOddTarget
	case (u.Scheme != "" || u.Host != "") && !sameOrigin(u, r.base):
		return nil, errOtherOrigin
	case !isPlainPath(u) || !isPlainQuery(u.RawQuery):
		return nil, errOddTarget
	}
	clean := &url.URL{Scheme: r.base.Scheme, Host: r.base.Host, Path: "/" + strings.TrimPrefix(u.Path, "/")}
	if !httpguts.ValidHeaderFieldName(method) || !r.requests.MatchString(method+" "+clean.Path) {
		return nil, errNotAllowed
	}
	clean.RawQuery = u.RawQuery
	return clean, nil
}

// isPlainPath refuses whatever some server or proxy would resolve to another path than the one that is checked:
// dot segments, doubled slashes, an escaped slash, a second layer of escapes, parameters, and their look-alikes.
func isPlainPath(u *url.URL) bool {
	folded := norm.NFKC.String(u.Path)
	slashes := strings.Count(u.EscapedPath(), "/")
	if !utf8.ValidString(u.Path) || strings.Count(folded, "/") != slashes || strings.Contains(folded, "//") ||
		strings.ContainsAny(folded, `\%;?#`) || strings.ContainsFunc(folded, unicode.IsControl) {
		return false
	}
	isDots := func(segment string) bool { return segment != "" && strings.Trim(segment, ". ") == "" }
	return !slices.ContainsFunc(strings.Split(folded, "/"), isDots)
}

// isPlainQuery refuses what would not stay within the request's line, and the parameter that many
// frameworks take for the method.
func isPlainQuery(query string) bool {
	values, err := url.ParseQuery(query)
	isOdd := func(r rune) bool { return r <= ' ' || r > '~' }
	return err == nil && !strings.ContainsFunc(query, isOdd) && !values.Has("_method")
}

func (r *rules) admitsHeader(name string) bool {
	is := func(other string) bool { return strings.EqualFold(name, other) }
	return slices.ContainsFunc(usualHeaders, is) || slices.ContainsFunc(r.Headers, is)
}

// Ports returns those that some connectors are reached on.
func Ports(all map[string]hostfuncs.Connector) (ports []uint16) {
	for _, c := range all {
		if base, err := baseOf(c.URL); err == nil {
			port, _ := strconv.ParseUint(portOf(base), 10, 16) // no server is on port 0
			ports = append(ports, uint16(port))
		}
	}
	return ports
}

package connect

import (
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs"
)

// No test in this file opens a connection.

func rulesFor(t testing.TB, kind, address string, allow ...string) *rules {
	r, err := rulesOf(hostfuncs.Connector{Kind: kind, URL: address, User: "reader", Allow: allow})
	require.NoError(t, err)
	return r
}

func apiRules(t testing.TB) *rules {
	return rulesFor(t, "http", "https://api.example/", "GET /v1/*", "POST /items/*/notes")
}

func expectRefusal(t *testing.T, r *rules, want error, requests ...string) {
	t.Helper()
	for _, request := range requests {
		method, target, _ := strings.Cut(request, " ")
		_, err := r.admit(method, target)
		assert.Equal(t, want, err, request)
	}
}

func TestOnlyTheConnectorsOriginIsAdmitted(t *testing.T) {
	expectRefusal(t, apiRules(t), nil, "GET /v1/a", "GET https://api.example/v1/a", "GET HTTPS://API.example:443/v1/a")
	expectRefusal(t, apiRules(t), errOtherOrigin, "GET http://api.example/v1/a", "GET http://api.example:443/v1/a",
		"GET https://api.example:8443/v1/a", "GET https://api.example.other.example/v1/a", "GET //other.example/v1/a",
		"GET https:///v1/a")
	expectRefusal(t, apiRules(t), errOddTarget, "GET https://me@api.example/v1/a", "GET https:v1/a", "GET v1/a")
}

func TestOnlyTheListedMethodsAndPathsAreAdmitted(t *testing.T) {
	expectRefusal(t, apiRules(t), nil, "GET /v1/", "GET /v1/a/b?q=1", "GET /%76%31/a", "POST /items/7/notes")
	expectRefusal(t, apiRules(t), errNotAllowed, "POST /v1/a", "get /v1/a", " /v1/a", "GET /v1", "GET /v10/a",
		"GET /V1/a", "GET /admin/v1/a", "GET /admin?/v1/a", "POST /items/7/8/notes", "POST /items/7/notes/1")
	_, err := apiRules(t).admit("GET /v1/", "/admin")
	assert.Equal(t, errNotAllowed, err)
}

var oddTargets = []string{
	"/v1/../admin", "/v1/%2e%2e/admin", "/v1/.%2E/admin", "/v1/./a", "/v1/..", "/v1/..%20/admin", "/v1/..;/admin",
	"/v1/..%2fadmin", "/v1/a%2Fb", "/v1/%252e%252e/admin", `/v1/..\admin`, "/v1/..%5cadmin", "/v1//admin",
	"/v1/．．/admin", "/v1/a／b", "/v1/%c0%ae%c0%ae/admin", "/v1/a%00", "/v1/a%0d%0aHost:b", "/v1/a%3fb", "/v1/%",
	"/v1/a?_method=DELETE", "/v1/a?%5fmethod=DELETE", "/v1/a?q=a b", "/v1/a?q=1;_method=DELETE",
}

func TestAPathThatServersReadDifferentlyIsRefused(t *testing.T) {
	for _, target := range append(oddTargets, "/v1/"+strings.Repeat("a", 8<<10)) {
		expectRefusal(t, apiRules(t), errOddTarget, "GET "+target)
	}
}

func TestTheFixedKindsOnlyRead(t *testing.T) {
	manager := rulesFor(t, "wazuh", "https://siem.example:55000")
	expectRefusal(t, manager, nil, "GET /", "GET /agents?limit=5", "GET /sca/001/checks/cis_debian12")
	expectRefusal(t, manager, errNotAllowed, "DELETE /agents", "PUT /active-response", "GET /agents/001/key",
		"POST /security/user/authenticate", "GET /security/user/authenticate", "GET /manager/configuration")

	indexer := rulesFor(t, "wazuh-indexer", "https://siem.example/search")
	expectRefusal(t, indexer, nil, "POST /search/wazuh-alerts-*/_search", "POST /search/wazuh-a,wazuh-b/_count")
	expectRefusal(t, indexer, errNotAllowed, "POST /wazuh-a/_search", "POST /search/wazuh-a/_delete_by_query",
		"POST /search/wazuh-a,.opendistro_security/_search", "POST /search/_search", "DELETE /search/wazuh-a")

	taxii := rulesFor(t, "taxii", "https://intel.example/taxii2/")
	expectRefusal(t, taxii, nil, "GET /taxii2/", "GET /root/collections/", "GET /root/collections/1/objects/")
	expectRefusal(t, taxii, errNotAllowed, "POST /root/collections/1/objects/", "GET /admin")
}

func TestAConnectorsPlainHTTPIsForLoopbackOnly(t *testing.T) {
	check := func(address string) error { return Check(hostfuncs.Connector{Kind: "taxii", URL: address}) }
	for _, host := range []string{"127.0.0.1:9200", "[::1]", "localhost", "LOCALHOST"} {
		assert.NoError(t, check("http://"+host), host)
	}
	for _, host := range []string{"intel.example", "192.0.2.1", "0.0.0.0", "localhost.example", "127.0.0.1.example"} {
		assert.ErrorContains(t, check("http://"+host), "must be https", host)
	}
	// This is asked of each address that localhost resolves to, before a connection is made.
	l := link{rules: rulesFor(t, "taxii", "http://localhost")}
	assert.NoError(t, l.checkAddress("tcp", "127.0.0.1:80", nil))
	assert.ErrorContains(t, l.checkAddress("tcp", "192.0.2.1:80", nil), "not on loopback")
}

func TestAFaultInAConnectorIsNamedAndNotQuoted(t *testing.T) {
	type connector = hostfuncs.Connector
	pin := "sha256:" + strings.Repeat("ab", 32)
	for cause, change := range map[string]func(c *connector){
		"kind must":        func(c *connector) { c.Kind = "hunter2" },
		"url must be like": func(c *connector) { c.URL = "hunter2" },
		"no account":       func(c *connector) { c.URL = "https://me:hunter2@api.example/" },
		"query":            func(c *connector) { c.URL = "https://api.example/?key=hunter2" },
		"are fixed":        func(c *connector) { c.Kind = "taxii" },
		"allow must list":  func(c *connector) { c.Allow = nil },
		"item 1":           func(c *connector) { c.Allow = []string{"hunter2"} },
		"item 2":           func(c *connector) { c.Allow = append(c.Allow, "GET /v2/*") },
		"user is needed":   func(c *connector) { c.Kind, c.Allow = "wazuh", nil },
		"secret_header":    func(c *connector) { c.SecretHeader, c.User = "X-Key", "me" },
		"headers cannot":   func(c *connector) { c.Headers = []string{"range"} },
		"not both":         func(c *connector) { c.CAFile, c.Fingerprint = "ca.pem", pin },
		"need an https":    func(c *connector) { c.URL, c.Fingerprint = "http://localhost/", pin },
		"64 hexadecimal":   func(c *connector) { c.Fingerprint = "sha256:abab" },
	} {
		c := connector{Kind: "http", URL: "https://api.example/v1/", Allow: []string{"GET /v1/*"}}
		require.NoError(t, Check(c))
		change(&c)
		err := Check(c)
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

// What is sent must stay under the allowed path for a server that decodes it again and again, takes a
// backslash for a slash, drops parameters, and resolves dot segments.
func FuzzAdmit(f *testing.F) {
	for _, target := range append(oddTargets, "/v1/a b/é?q=%20#f", "https://api.example:443/v1/a") {
		f.Add("GET", target)
	}
	r := rulesFor(f, "http", "https://api.example/", "GET /v1/*")
	f.Fuzz(func(t *testing.T, method, target string) {
		to, err := r.admit(method, target)
		if err != nil {
			return
		}
		require.Equal(t, "GET", method)
		require.Regexp(t, `^https://api\.example/v1/[!-~]*$`, to.String())
		again, err := r.admit(method, to.String())
		require.NoError(t, err)
		require.Equal(t, to.String(), again.String())

		seen, _, _ := strings.Cut(to.RequestURI(), "?")
		for range 3 {
			seen, err = url.PathUnescape(seen)
			require.NoError(t, err)
		}
		segments := strings.Split(strings.ReplaceAll(seen, `\`, "/"), "/")
		for i, segment := range segments {
			segments[i], _, _ = strings.Cut(segment, ";")
		}
		require.Equal(t, strings.TrimSuffix(to.Path, "/"), path.Clean(strings.Join(segments, "/")))
	})
}

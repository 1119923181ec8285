package connect

import (
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zalando/go-keyring"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

const secret = `s3cret/"Pa ss"<é>`

// A site is a server of the test's own, and a connector called api for it.
type site struct {
	*httptest.Server
	hostfuncs.Connector
	t        *testing.T
	requests atomic.Int64
	client   *Client
}

func newSite(t *testing.T, start func(*httptest.Server), handle http.HandlerFunc) *site {
	s := &site{t: t}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		handle(w, r)
	}))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	start(s.Server)
	t.Cleanup(s.Close)
	s.Connector = hostfuncs.Connector{
		Kind: "http", URL: s.Server.URL, SecretEnv: "API_SECRET", Allow: []string{"GET /v1/*", "POST /v1/notes"},
	}
	return s
}

func plainSite(t *testing.T, handle http.HandlerFunc) *site {
	return newSite(t, (*httptest.Server).Start, handle)
}

func answerOK(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "ok") }

func (s *site) settings() *hostfuncs.Settings {
	return &hostfuncs.Settings{
		Connectors: map[string]hostfuncs.Connector{"api": s.Connector},
		Secrets:    hostfuncs.Secrets{Connectors: map[string]string{"api": secret}},
	}
}

// open makes a new client, with the connector as it is now.
func (s *site) open() { s.client = Open(s.settings()) }

func (s *site) send(within time.Duration, r abi.HTTPRequest) (abi.HTTPResponse, error) {
	if s.client == nil {
		s.open()
	}
	ctx, cancel := context.WithTimeout(s.t.Context(), within)
	defer cancel()
	return s.client.Send(ctx, []string{"api"}, r)
}

func get(target string, headers ...abi.Header) abi.HTTPRequest {
	return abi.HTTPRequest{Connector: "api", Method: "GET", Target: target, Headers: headers}
}

const patience = 30 * time.Second

func (s *site) ok(r abi.HTTPRequest) abi.HTTPResponse {
	s.t.Helper()
	response, err := s.send(patience, r)
	require.NoError(s.t, err)
	return response
}

// fails returns the message of a request that must fail for a reason.
func (s *site) fails(reason string, r abi.HTTPRequest) string {
	s.t.Helper()
	_, err := s.send(patience, r)
	require.Error(s.t, err, r.Target)
	assert.Equal(s.t, reason, trail.FaultOf("", err).Reason, err)
	return err.Error()
}

func TestARequestAndItsReplyArriveWhole(t *testing.T) {
	s := plainSite(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("X-Next", "2")
		w.Header().Set("Set-Cookie", "session=1")
		w.WriteHeader(http.StatusTeapot)
		fmt.Fprintln(w, r.Method, r.RequestURI, r.Header.Get("Accept"), string(body))
	})
	r := abi.HTTPRequest{Method: "POST", Target: s.Server.URL + "/v1/%6eotes?q=a%20b"}
	r.Headers, r.Body = []abi.Header{{Name: "accept", Value: "text/csv"}}, []byte("note")
	response := s.ok(r)
	assert.Equal(t, http.StatusTeapot, response.Status)
	assert.Equal(t, "POST /v1/notes?q=a%20b text/csv note\n", string(response.Body))
	assert.Equal(t, "2", response.Header("x-next"))
	assert.Empty(t, response.Header("set-cookie"))
}

func TestARefusedRequestReachesNoServer(t *testing.T) {
	s, other := plainSite(t, answerOK), plainSite(t, answerOK)
	s.fails("http_refused", get(other.Server.URL+"/v1/a"))
	s.fails("no_connector", abi.HTTPRequest{Method: "GET", Target: other.Server.URL + "/v1/a"})
	s.fails("http_refused", abi.HTTPRequest{Method: "DELETE", Target: s.Server.URL + "/v1/a"})
	s.fails("http_refused", get("/v1/../admin"))
	for _, name := range []string{"Host", "Range", "Authorization", "X-HTTP-Method-Override"} {
		s.fails("http_header", get("/v1/a", abi.Header{Name: name, Value: "x"}))
	}
	s.fails("http_header", get("/v1/a", abi.Header{Name: "Accept", Value: "x\r\nHost: y"}))
	large := get("/v1/a")
	large.Body = make([]byte, abi.MaxHTTPBodyBytes+1)
	s.fails("http_too_large", large)
	for _, granted := range [][]string{nil, {"other"}} {
		_, err := s.client.Send(t.Context(), granted, get("/v1/a"))
		assert.ErrorContains(t, err, "has no connector")
	}
	assert.Zero(t, s.requests.Load()+other.requests.Load())
}

func TestARedirectIsFollowedOnlyWherePolicyAllows(t *testing.T) {
	other := plainSite(t, answerOK)
	s := plainSite(t, func(w http.ResponseWriter, r *http.Request) {
		assert.True(t, strings.HasPrefix(r.URL.Path, "/v1/"), r.URL.Path)
		if r.URL.Path == "/v1/end" {
			answerOK(w, r)
			return
		}
		w.Header().Set("Location", r.URL.Query().Get("to"))
		if r.URL.Path == "/v1/loop" {
			w.Header().Set("Location", "/v1/loop")
		}
		w.WriteHeader(http.StatusTemporaryRedirect)
	})
	assert.Equal(t, "ok", string(s.ok(get("/v1/a?to=/v1/end")).Body))
	for _, to := range []string{other.Server.URL + "/v1/a", "/admin", "../admin", "/v1/%2e%2e/admin"} {
		s.fails("http_redirect", get("/v1/a?to="+url.QueryEscape(to)))
	}
	s.fails("http_redirect", abi.HTTPRequest{Connector: "api", Method: "POST", Target: "/v1/notes?to=/v1/end"})
	s.fails("http_redirect", get("/v1/loop"))
	assert.Zero(t, other.requests.Load())
}

func TestACertificateMustBeTrustedOrPinned(t *testing.T) {
	s := newSite(t, (*httptest.Server).StartTLS, answerOK)
	pin := fmt.Sprintf("sha256:%x", sha256.Sum256(s.Certificate().Raw))
	assert.Contains(t, s.fails("http_certificate", get("/v1/a")), pin)

	s.Fingerprint = "sha256:" + strings.Repeat("0", 64)
	s.open()
	assert.Contains(t, s.fails("http_certificate", get("/v1/a")), "not the pinned one")

	s.Fingerprint, s.CAFile = "", filepath.Join(t.TempDir(), "ca.pem")
	s.open()
	assert.Contains(t, s.fails("connector_unusable", get("/v1/a")), "ca_file")

	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw})
	require.NoError(t, os.WriteFile(s.CAFile, authority, 0o600))
	s.Connector.URL = strings.Replace(s.Server.URL, "127.0.0.1", "localhost", 1)
	s.open()
	assert.Contains(t, s.fails("http_certificate", get("/v1/a")), "not localhost")
	assert.Zero(t, s.requests.Load())

	s.Connector.URL = s.Server.URL
	s.open()
	s.ok(get("/v1/a"))

	s.Fingerprint, s.CAFile = pin, ""
	s.open()
	s.ok(get("/v1/a"))
}

func TestAReplyIsBoundedAfterItIsUnpacked(t *testing.T) {
	s := plainSite(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
		_, _ = packed.Write(make([]byte, abi.MaxHTTPReplyBytes+len(r.URL.RawQuery)))
		_ = packed.Close()
	})
	assert.Equal(t, abi.MaxHTTPReplyBytes, len(s.ok(get("/v1/a")).Body))
	s.fails("http_too_large", get("/v1/a?1"))
}

func TestAReplyThatIsLateOrBrokenIsAnError(t *testing.T) {
	s := plainSite(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/packed" {
			w.Header().Set("Content-Encoding", "br")
			return
		}
		w.Header().Set("Content-Length", "10")
		fmt.Fprint(w, "half")
		if r.URL.Path == "/v1/slow" {
			_ = http.NewResponseController(w).Flush()
			select {
			case <-r.Context().Done():
			case <-time.After(5 * time.Second):
			}
		}
	})
	_, err := s.send(100*time.Millisecond, get("/v1/slow"))
	assert.Equal(t, abi.Timeout, abi.CodeOf(err))
	assert.Contains(t, s.fails("http_failed", get("/v1/short")), "cut short")
	assert.Contains(t, s.fails("http_failed", get("/v1/packed")), "encoding")
}

func TestRequestsAndRedirectsAreHeldToTheRate(t *testing.T) {
	s := plainSite(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/v1/a", http.StatusFound) })
	s.RequestsPerMinute = 1
	s.fails("http_rate", get("/v1/a"))
	s.fails("http_rate", get("/v1/a"))
	assert.EqualValues(t, 1, s.requests.Load())
}

func TestAnEchoedCredentialIsRedacted(t *testing.T) {
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte("me:"+secret))
	for _, c := range []struct{ user, secretHeader, header, value string }{
		{"", "", "Authorization", "Bearer " + secret},
		{"me", "", "Authorization", basic},
		{"", "X-Key", "X-Key", secret},
	} {
		s := plainSite(t, func(w http.ResponseWriter, r *http.Request) {
			sent := r.Header.Get(c.header)
			assert.Equal(t, c.value, sent)
			w.Header().Set("X-Echo", sent)
			w.Header().Set(base64.RawURLEncoding.EncodeToString([]byte(secret)), "1")
			inJSON, _ := json.Marshal(sent)
			fmt.Fprintln(w, sent, string(inJSON), url.QueryEscape(secret), `s3cret\/\"Pa ss\"<\u00e9>`)
		})
		s.User, s.SecretHeader = c.user, c.secretHeader
		response := s.ok(get("/v1/a"))
		assert.Equal(t, 5, response.Redacted)
		assert.Equal(t, 4, strings.Count(string(response.Body), redacted), string(response.Body))
		assert.Contains(t, response.Header("x-echo"), redacted)
		assert.NotRegexp(t, `(?i)s3cret|czNjcmV0|bWU6czNj`, fmt.Sprint(response.Headers, string(response.Body)))
	}
}

func TestAnErrorQuotesNothingOfAReply(t *testing.T) {
	for _, reply := range []string{
		"%s\r\n\r\n", "HTTP/1.1 200 OK\r\nContent-Length: %s\r\n\r\n", "HTTP/1.1 302 Found\r\nLocation: :%s\r\n\r\n",
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: %s\r\n\r\n", "HTTP/1.1 302 Found\r\nLocation: /%s\r\n\r\n",
	} {
		s := plainSite(t, func(w http.ResponseWriter, _ *http.Request) {
			connection, _, _ := http.NewResponseController(w).Hijack()
			defer connection.Close()
			fmt.Fprintf(connection, reply, secret[:6])
		})
		_, err := s.send(patience, get("/v1/a"))
		require.Error(t, err)
		assert.NotContains(t, err.Error(), secret[:6])
	}
}

func TestTheManagersLoginIsRenewedAndHidden(t *testing.T) {
	var logins, validFrom atomic.Int64
	s := plainSite(t, func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		var token int64
		_, _ = fmt.Sscanf(r.Header.Get("Authorization"), "Bearer jwt-%d", &token)
		switch {
		case r.Method+r.URL.Path == "POST/security/user/authenticate" && user == "reader" && password == secret:
			fmt.Fprintf(w, `{"data":{"token":"jwt-%d"}}`, logins.Add(1))
		case token <= validFrom.Load():
			w.WriteHeader(http.StatusUnauthorized)
		default:
			fmt.Fprint(w, r.Header.Get("Authorization"))
		}
	})
	s.Kind, s.Allow, s.User = "wazuh", nil, "reader"
	for i, wantLogins := range []int64{1, 1, 2, 2} {
		validFrom.Store(int64(i / 2))
		assert.Equal(t, "Bearer [redacted]", string(s.ok(get("/agents")).Body))
		assert.Equal(t, wantLogins, logins.Load())
	}
	validFrom.Store(100)
	assert.Equal(t, http.StatusUnauthorized, s.ok(get("/agents")).Status)
	assert.EqualValues(t, 3, logins.Load())

	s.User = "stranger"
	s.open()
	assert.Contains(t, s.fails("http_login", get("/agents")), "HTTP 401")
}

func TestAConnectorWithoutItsSecretSendsNothing(t *testing.T) {
	s := plainSite(t, answerOK)
	for value, cause := range map[string]string{"": "is not set", "token\n": "line break"} {
		settings := s.settings()
		settings.Secrets.Connectors["api"] = value
		s.client = Open(settings)
		assert.Contains(t, s.fails("connector_unusable", get("/v1/a")), cause)
		s.fails("connector_unusable", abi.HTTPRequest{Method: "GET", Target: s.Server.URL + "/v1/a"})
	}
	assert.Zero(t, s.requests.Load())
}

func TestASecretInTheKeyringFollowsNoChangeOfAddress(t *testing.T) {
	keyring.MockInit()
	s := plainSite(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		fmt.Fprint(w, password == "kept")
	})
	s.User, s.SecretEnv = "me", ""
	require.NoError(t, keyring.Set(KeyringService, KeyringAccount(s.settings(), "api"), "kept"))
	assert.Equal(t, "true", string(s.ok(get("/v1/a")).Body))

	s.Connector.URL = plainSite(t, answerOK).Server.URL
	s.open()
	assert.Contains(t, s.fails("connector_unusable", get("/v1/a")), "cordon connector secret api")
}

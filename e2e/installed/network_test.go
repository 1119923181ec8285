package installed

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/e2e/hostile"
	"cordon/runtime/audit"
)

const apiSecret = "canary-0123456789"

// An api is a server that echoes each request, and an operator whose policy has it as the connector api.
type api struct {
	*operator
	server   *httptest.Server
	requests atomic.Int64
}

func newAPI(t *testing.T, start func(http.Handler) *httptest.Server) *api {
	a := &api{operator: newOperator(t)}
	a.server = start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.requests.Add(1)
		if r.URL.Path == "/v1/slow" {
			<-r.Context().Done()
		}
		w.Header().Set("X-Echo", r.Header.Get("Accept"))
		w.WriteHeader(http.StatusAccepted)
		fmt.Fprint(w, r.Method, " ", r.RequestURI, " ", r.ContentLength, " ", r.Header.Get("Authorization"))
	}))
	t.Cleanup(a.server.Close)
	a.env = []string{"API_SECRET=" + apiSecret}
	a.configure("")
	return a
}

// configure writes the policy. The text goes on from the table of api.
func (a *api) configure(more string) {
	const table = "[connectors.%s]\nkind = 'http'\nurl = '%s'\nsecret_env = 'API_SECRET'\nallow = ['%s']\n"
	a.policy(fmt.Sprintf(table, "notes", a.server.URL, "POST /notes") +
		fmt.Sprintf(table, "api", a.server.URL, "GET /v1/*") + more)
}

func requestFor(target string) string {
	return fmt.Sprintf(`{"connector":"api","method":"GET","target":%q}`, target)
}

func fetching(tool, target string) []byte {
	return asking(hostile.Cordon, tool, "http_send", requestFor(target))
}

func recordsOf(t *testing.T, s *harness.Server, tool string) (records []audit.Record) {
	all, err := audit.Tail(s.AuditFile(), 2000)
	require.NoError(t, err)
	for _, r := range all {
		if r.Tool == tool {
			records = append(records, r)
		}
	}
	return records
}

func TestEachRequestIsAuditedAndNoSecretShows(t *testing.T) {
	for _, wall := range []string{"true", "false"} {
		a := newAPI(t, httptest.NewServer)
		a.configure("[confinement]\nenabled = " + wall)
		shown := a.add("fetch", fetching("fetch", "/v1/a?q=evidence"), "--connector", "api")
		a.add("stray", fetching("stray", "/admin"), "--connector", "api")
		a.add("other", fetching("other", "/v1/a"), "--connector", "notes")
		s := a.serve()

		result := s.OK("fetch", nil)
		assert.Contains(t, result, "GET /v1/a?q=evidence 0 Bearer [redacted]")
		shown += result + s.Fail("stray", nil)
		assert.Equal(t, "http_refused", s.LastRecord().Details.Reason)
		assert.Equal(t, []string{"api GET /admin"}, s.LastRecord().Details.Refused)
		shown += s.Fail("other", nil)
		assert.Equal(t, "no_connector", s.LastRecord().Details.Reason)
		assert.EqualValues(t, 1, a.requests.Load())

		var audited []string
		for _, r := range recordsOf(t, s, "http.request") {
			audited = append(audited, fmt.Sprint(r.Details.Tool, ": ", r.Details.Path, " ", r.Details.Bytes))
		}
		assert.ElementsMatch(t,
			[]string{"fetch: api GET /v1/a 10", "stray: api GET /admin 0", "other: api GET /v1/a 0"}, audited)
		log, err := os.ReadFile(s.AuditFile())
		require.NoError(t, err)
		assert.NotContains(t, string(log), "evidence")
		shown += string(log) + s.Stderr() + a.ok("capabilities") + a.ok("capabilities", "--json")
		assert.NotContains(t, shown, apiSecret)
	}
}

func TestOneCallCannotFloodTheLogWithRequests(t *testing.T) {
	a := newAPI(t, httptest.NewServer)
	request := requestFor("/admin")
	flood := hostile.Case{Name: "flood", Build: func(k hostile.Kind, first int) (hostile.Module, hostile.Code) {
		var body hostile.Code
		for range 1000 {
			body = hostile.Join(body, hostile.Const(0, len(request)), hostile.Call(first), hostile.Drop)
		}
		m := hostile.Module{Imports: []hostile.Import{k.Host("http_send")}, Data: request}
		return m, hostile.Join(body, k.Invoke(first, 0, len(request)))
	}}
	a.configure("[limits]\ncall_seconds = 120")
	a.add("flood", flood.Binary(hostile.Cordon), "--connector", "api")
	s := a.serve()
	assert.Contains(t, s.Fail("flood", nil), "1000 times")
	assert.Len(t, recordsOf(t, s, "http.request"), 1000)
}

func TestASlowServerEndsWithinTheCall(t *testing.T) {
	a := newAPI(t, httptest.NewServer)
	a.configure("[modules.fetch]\ncall_seconds = 2")
	a.add("fetch", fetching("fetch", "/v1/slow"), "--connector", "api")
	s := a.serve()
	s.Fail("fetch", nil)
	assert.Equal(t, "deadline", s.LastRecord().Details.Reason)
}

func TestTheBrokerVerifiesCertificates(t *testing.T) {
	a := newAPI(t, httptest.NewTLSServer)
	a.add("fetch", fetching("fetch", "/v1/a"), "--connector", "api")
	assert.Contains(t, a.serve().Fail("fetch", nil), "certificate is not trusted")
	assert.Zero(t, a.requests.Load())

	file := filepath.Join(a.home, "ca.pem")
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.server.Certificate().Raw})
	harness.Write(t, file, string(authority))
	a.configure("ca_file = 'ca.pem'")
	a.serve().OK("fetch", nil)

	// Only there does a variable say what the system's roots are.
	if runtime.GOOS == "linux" {
		a.configure("")
		a.env = append(a.env, "SSL_CERT_FILE="+file)
		a.serve().OK("fetch", nil)
	}
}

func TestConsentSaysWhatAModuleReaches(t *testing.T) {
	a := newAPI(t, httptest.NewServer)
	reach := "api at " + a.server.URL + " (GET /v1/*)"
	consent := a.add("fetch", fetching("fetch", "/v1/a"), "--connector", "api", "--connector", "api")
	for _, text := range []string{consent, a.ok("capabilities")} {
		assert.Contains(t, text, reach)
		assert.NotContains(t, text, "SEND OUT")
	}
	consent = a.add("lonely", fetching("lonely", "/v1/a"), "--grant", "net.http")
	for _, text := range []string{consent, a.ok("capabilities")} {
		assert.Contains(t, text, "it wants the network, and has no connector")
	}
	refusal := func(binary []byte, more ...string) string {
		return a.fail(append([]string{"module", "add", a.file("new", binary), "--yes"}, more...)...)
	}
	assert.Contains(t, refusal(fetching("new", "/")), "needs net.http")
	assert.Contains(t, refusal(fetching("new", "/"), "--connector", "apl"), `no connector "apl"`)
	assert.Contains(t, refusal(answering(hostile.Cordon, "new", "x"), "--connector", "api"), "no use for a connector")
}

func TestAModuleThatCouldSendOutWhatItReadsNeedsApproval(t *testing.T) {
	a := newAPI(t, httptest.NewServer)
	a.configure("[approvals]\nwait_seconds = 0")
	pairs := map[string]string{
		"files_read": "--grant=files.read", "files_list": "--grant=files.list", "http_connectors": "--connector=notes",
	}
	for function, flag := range pairs {
		tool := "with_" + function
		consent := a.add(tool, answering(hostile.Cordon, tool, "ran", "http_send", function), "--connector=api", flag)
		assert.Contains(t, consent, "IT COULD SEND OUT WHAT IT READS")
		assert.Regexp(t, `needs approval +`+tool, consent)
	}
	assert.Equal(t, len(pairs), strings.Count(a.ok("capabilities"), "IT COULD SEND OUT WHAT IT READS"))
	s := a.serve()
	for function := range pairs {
		s.Fail("with_"+function, nil)
		assert.Equal(t, "approval_pending", s.LastRecord().Details.Reason)
	}
	a.configure("[approvals]\nwaive = ['with_files_read']")
	assert.Equal(t, "ran", a.serve().OK("with_files_read", nil))
}

func TestAReplacedModuleLosesItsConnector(t *testing.T) {
	for _, wall := range []string{"true", "false"} {
		a := newAPI(t, httptest.NewServer)
		a.configure("[confinement]\nenabled = " + wall)
		a.add("fetch", fetching("fetch", "/v1/a"), "--connector", "api")
		s := a.serve()
		s.OK("fetch", nil)
		a.add("fetch", fetching("fetch", "/v1/a"), "--grant", "net.http", "--replace")
		require.Eventually(t, func() bool {
			text, _ := s.Try("fetch", nil)
			return strings.Contains(text, "has no connector")
		}, 20*time.Second, 100*time.Millisecond)
		consent := a.add("fetch", fetching("fetch", "/v1/a"), "--connector", "api", "--replace")
		assert.Contains(t, consent, "NEW capabilities: the connector api")
	}
}

func TestTheDoctorGivesSemgrepNoConnectorsSecret(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for Semgrep is a shell script")
	}
	a := newAPI(t, httptest.NewServer)
	program := filepath.Join(t.TempDir(), "semgrep")
	require.NoError(t, os.WriteFile(program, []byte("#!/bin/sh\necho \"secret=($API_SECRET)\"\n"), 0o700))
	a.configure(fmt.Sprintf("[semgrep]\nprogram = '%s'", program))
	report, _ := a.try("doctor") // it may find faults of other kinds
	assert.Contains(t, report, "secret=()")
}

// requesting returns a plug-in whose tool makes an Extism HTTP request, and fails with one part of the reply.
func requesting(tool, description, part string, functions ...string) []byte {
	return hostile.Case{Name: tool, Build: func(k hostile.Kind, first int) (hostile.Module, hostile.Code) {
		m, body := hostile.HTTPRequest(first, description, "four", part)
		for _, name := range functions {
			m.Imports = append(m.Imports, k.Host(name))
		}
		return m, body
	}}.Binary(hostile.Extism)
}

func TestAPluginReachesOnlyItsConnectors(t *testing.T) {
	a, other := newAPI(t, httptest.NewServer), newAPI(t, httptest.NewServer)
	a.configure("[approvals]\nwait_seconds = 0")
	get := fmt.Sprintf(`{"url":"%s/v1/a?q=1","method":null,"headers":{"Accept":"text/csv"}}`, a.server.URL)
	for _, part := range []string{"body", "status", "headers"} {
		consent := a.add(part, requesting(part, get, part), "--connector", "api")
		assert.Contains(t, consent, "It reaches api at "+a.server.URL)
		assert.NotContains(t, consent, "does not get")
	}
	post := fmt.Sprintf(`{"url":"%s/notes","method":"post"}`, a.server.URL)
	a.add("post", requesting("post", post, "body"), "--connector", "notes")
	refusals := map[string]string{"unlisted": "http_refused", "elsewhere": "no_connector", "lonely": "http_refused"}
	a.add("unlisted", requesting("unlisted", post, "body"), "--connector", "api")
	a.add("elsewhere", requesting("elsewhere", `{"url":"`+other.server.URL+`/v1/a"}`, "body"), "--connector", "api")
	a.add("lonely", requesting("lonely", get, "body"))
	a.add("reader", requesting("reader", get, "body", "files_read"), "--connector", "api", "--grant", "files.read")

	s := a.serve()
	for tool, reason := range refusals {
		assert.Regexp(t, "^denied: ", s.Fail(tool, nil))
		assert.Equal(t, reason, s.LastRecord().Details.Reason, tool)
	}
	s.Fail("reader", nil)
	assert.Equal(t, "approval_pending", s.LastRecord().Details.Reason)
	assert.Zero(t, a.requests.Load()+other.requests.Load())

	assert.Contains(t, s.Fail("body", nil), "GET /v1/a?q=1 4 Bearer [redacted]")
	assert.Contains(t, s.Fail("post", nil), "POST /notes 4 ")
	assert.Contains(t, s.Fail("status", nil), "202")
	assert.Contains(t, s.Fail("headers", nil), `"x-echo":"text/csv"`)
	assert.Len(t, recordsOf(t, s, "http.request"), 6)
}

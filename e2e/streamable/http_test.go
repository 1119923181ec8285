// Package streamable tests `cordon serve --http`, on loopback.
package streamable

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/runtime/audit"
)

const (
	token    = "the-default-agent"
	ping     = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	readCall = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"read_text_file","arguments":{"path":"a.txt"}}}`
)

func start(t *testing.T, o harness.Options) *harness.HTTPServer {
	t.Parallel()
	o.Args = append(o.Args, "--root", harness.Tree(t, map[string]string{"a.txt": "evidence\n"}))
	o.Env = append(o.Env, "ZTMCP_ACCESS_TOKEN="+token)
	return harness.StartHTTP(t, o)
}

func cordon(t *testing.T, home string, args ...string) string {
	cmd := exec.Command(harness.Binary(t), args...)
	cmd.Env = harness.Environ(home)
	out, err := cmd.Output()
	require.NoError(t, err)
	return strings.TrimSpace(string(out))
}

// A request is a valid POST of a ping, but for the fields that are set.
type request struct {
	method, url, body string
	// An empty value removes a header.
	headers map[string]string
	client  *http.Client
}

type response struct {
	status int
	header http.Header
	body   string
}

func (r request) try(ctx context.Context) (response, error) {
	if r.body == "" {
		r.body = ping
	}
	if r.method == "" {
		r.method = http.MethodPost
	}
	if r.client == nil {
		r.client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	}
	built, err := http.NewRequestWithContext(ctx, r.method, r.url, strings.NewReader(r.body))
	if err != nil {
		return response{}, err
	}
	built.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	for name, value := range r.headers {
		if built.Header.Set(name, value); value == "" {
			built.Header.Del(name)
		}
	}
	if host := r.headers["Host"]; host != "" {
		built.Host = host
	}
	answer, err := r.client.Do(built)
	if err != nil {
		return response{}, err
	}
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	return response{answer.StatusCode, answer.Header, string(body)}, err
}

func (r request) send(t *testing.T) response {
	answer, err := r.try(t.Context())
	require.NoError(t, err)
	return answer
}

func records(t *testing.T, s *harness.HTTPServer, tool string) []audit.Record {
	page, err := audit.Search(s.AuditFile(), audit.Query{Tool: tool, Limit: 1000})
	require.NoError(t, err)
	return slices.DeleteFunc(page.Records, func(r audit.Record) bool { return r.Change })
}

func TestEveryProtocolVersionReachesTheSameGate(t *testing.T) {
	s := start(t, harness.Options{})
	for _, version := range mcp.SupportedProtocolVersions() {
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), s.Transport(token), &mcp.ClientSessionOptions{ProtocolVersion: version})
		require.NoError(t, err, version)
		assert.Equal(t, version, session.InitializeResult().ProtocolVersion)
		for path, status := range map[string]audit.Status{"a.txt": audit.OK, "../a.txt": audit.Denied} {
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "read_text_file", Arguments: harness.Args{"path": path}})
			require.NoError(t, err, version)
			assert.Equal(t, status == audit.OK, strings.Contains(result.Content[0].(*mcp.TextContent).Text, "evidence"), version)
			assert.Equal(t, status != audit.OK, result.IsError, version)
			assert.Equal(t, status, s.LastRecord().Status, version)
			assert.Equal(t, "default", s.LastRecord().Agent, version)
		}
		_, err = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "shell"})
		assert.ErrorContains(t, err, "there is no tool", version)
		assert.NoError(t, session.Close(), version)
	}
}

func TestEveryMethodNeedsATokenAndOurHostAndOrigin(t *testing.T) {
	s := start(t, harness.Options{Env: []string{"CORDON_AGENT_TOKEN=" + token}})
	own := strings.TrimSuffix(s.URL, "/mcp")
	for _, c := range []struct {
		header, value string
		status        int
		reason        string
	}{
		{"Authorization", "", 401, "no_token"},
		{"Authorization", "Bearer", 401, "no_token"},
		{"Authorization", "Basic " + token, 401, "no_token"},
		{"Host", "rebound.example", 403, "bad_host"},
		{"Host", "localhost.rebound.example:80", 403, "bad_host"},
		{"Origin", "http://page.example", 403, "bad_origin"},
		{"Origin", "http://127.0.0.1:1", 403, "bad_origin"},
		{"Origin", own + ".page.example", 403, "bad_origin"},
		{"Origin", "null", 403, "bad_origin"},
	} {
		for _, method := range []string{"POST", "GET", "HEAD", "DELETE", "PUT", "OPTIONS"} {
			answer := request{method: method, url: s.URL, body: readCall, headers: map[string]string{c.header: c.value}}.send(t)
			assert.Equal(t, c.status, answer.status, "%s with %v", method, c)
			assert.Equal(t, c.status == 401, answer.header.Get("WWW-Authenticate") != "")
			assert.Empty(t, answer.header.Get("Access-Control-Allow-Origin"))
			assert.Equal(t, c.reason, s.LastRecord().Details.Reason)
		}
	}
	assert.Equal(t, 401, request{url: s.URL, headers: map[string]string{"Authorization": "Bearer mistyped"}}.send(t).status)
	assert.Equal(t, "bad_token", s.LastRecord().Details.Reason)
	assert.Equal(t, 401, request{url: s.URL + "?access_token=" + token, headers: map[string]string{"Authorization": ""}}.send(t).status)
	assert.Empty(t, records(t, s, "read_text_file"))

	for _, headers := range []map[string]string{{"Origin": own}, {"Host": "LocalHost:9"}, {"Host": "[::1]"}, {"Authorization": "bearer  " + token}} {
		assert.Equal(t, 200, request{url: s.URL, headers: headers}.send(t).status, headers)
	}
}

func TestRefusalsCannotFillTheDisk(t *testing.T) {
	s := start(t, harness.Options{})
	for range 200 {
		require.Equal(t, 401, request{url: s.URL, headers: map[string]string{"Authorization": ""}}.send(t).status)
	}
	assert.InDelta(t, 110, len(records(t, s, "http_request")), 10)
}

func TestEachAgentIsItselfUntilRevoked(t *testing.T) {
	s := start(t, harness.Options{Env: []string{"ZTMCP_MASTER_PASSWORD=a long test password"}})
	anaToken := cordon(t, s.Home, "agent", "add", "ana")
	ana, other := s.Connect(anaToken), s.Connect(token)

	listed, err := ana.ListTools(t.Context(), nil)
	require.NoError(t, err)
	definitions, err := json.Marshal(listed)
	require.NoError(t, err)
	assert.Contains(t, string(definitions), "secure_store")
	assert.NotContains(t, string(definitions), "access_token")

	ana.OK("secure_store", harness.Args{"key": "k", "value": "ana's own"})
	assert.Equal(t, "ana", s.LastRecord().Agent)
	assert.Contains(t, ana.OK("secure_retrieve", harness.Args{"key": "k"}), "ana's own")
	other.Fail("secure_retrieve", harness.Args{"key": "k"})

	cordon(t, s.Home, "agent", "revoke", "ana")
	assert.Equal(t, 401, request{url: s.URL, headers: map[string]string{"Authorization": "Bearer " + anaToken}}.send(t).status)
	log, err := os.ReadFile(s.AuditFile())
	require.NoError(t, err)
	assert.NotContains(t, string(log)+s.Stderr(), anaToken)
}

func TestBadRequestsAreNamed(t *testing.T) {
	s := start(t, harness.Options{})
	for _, c := range []struct {
		request
		status int
		says   string
	}{
		{request{body: "{"}, 400, `"code":-32700`},
		{request{body: " "}, 400, `"code":-32700`},
		{request{body: "[" + readCall + "]", headers: map[string]string{"Mcp-Protocol-Version": "2025-06-18"}},
			400, "no batches"},
		{request{body: "[" + strings.Repeat(readCall+",", 64) + readCall + "]"}, 400, "1 to 64 messages"},
		{request{body: `{"id":1}`}, 400, "not JSON-RPC 2.0"},
		{request{body: readCall + strings.Repeat(" ", 8<<20+1-len(readCall))}, 413, "larger than 8 MiB"},
		{request{body: readCall, headers: map[string]string{"Content-Type": "text/plain"}}, 415, "application/json"},
		{request{body: readCall, headers: map[string]string{"Mcp-Protocol-Version": "2001-01-01"}}, 400, "Unsupported protocol version"},
		{request{method: "GET"}, 405, "use POST"},
		{request{url: "/sse"}, 404, "/mcp"},
	} {
		c.url = s.URL + c.url
		answer := c.send(t)
		assert.Equal(t, c.status, answer.status, c.says)
		assert.Contains(t, answer.body, c.says)
	}
	padded, _ := request{url: s.URL, body: readCall, headers: map[string]string{"X-Padding": strings.Repeat("x", 24<<10)}}.try(t.Context()) // a reset may follow
	assert.Equal(t, 431, padded.status)
	assert.Empty(t, records(t, s, "read_text_file"))
	assert.Contains(t, request{url: s.URL, body: "\ufeff" + readCall + "\r\n"}.send(t).body, "evidence")
	batch := request{url: s.URL, body: "[" + readCall + "]",
		headers: map[string]string{"Mcp-Protocol-Version": "2025-03-26"}}
	assert.Regexp(t, `^\[{.*evidence`, batch.send(t).body)
}

// A call that waits for approval lasts until something stops it.
func TestACallStopsAndIsAudited(t *testing.T) {
	t.Parallel()
	const cancellation = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`
	bodies := map[string]string{"plain": readCall, "with progress": strings.Replace(readCall, `"name"`, `"_meta":{"progressToken":1},"name"`, 1)}
	for kind, body := range bodies {
		for _, by := range []string{"cancellation", "disconnection", "shutdown"} {
			t.Run(kind+" by "+by, func(t *testing.T) {
				if by == "shutdown" && runtime.GOOS == "windows" {
					t.Skip("Windows cannot interrupt another process")
				}
				s := start(t, harness.Options{Policy: "[approvals]\nrequire = ['read_text_file']\nwait_seconds = 50"})
				ctx, disconnect := context.WithCancel(t.Context())
				defer disconnect()
				mine := map[string]string{"Mcp-Session-Id": "mine"}
				replied := make(chan string, 1)
				go func() {
					// The audit record is the outcome.
					answer, _ := request{url: s.URL, body: body, headers: mine}.try(ctx)
					replied <- answer.body
				}()
				require.Eventually(t, func() bool {
					return strings.Contains(cordon(t, s.Home, "approvals", "list"), "a.txt")
				}, 30*time.Second, 20*time.Millisecond)

				switch by {
				case "cancellation":
					stranger := "Bearer " + cordon(t, s.Home, "agent", "add", "stranger")
					for _, headers := range []map[string]string{{"Mcp-Session-Id": "another"}, {"Mcp-Session-Id": "mine", "Authorization": stranger}} {
						assert.Equal(t, 202, request{url: s.URL, body: cancellation, headers: headers}.send(t).status)
					}
					require.Never(t, func() bool { return len(records(t, s, "read_text_file")) > 0 }, 300*time.Millisecond, 50*time.Millisecond)
					request{url: s.URL, body: cancellation, headers: mine}.send(t)
					assert.NotContains(t, <-replied, `"id":1`, "a cancelled call gets no reply")
				case "disconnection":
					disconnect()
				case "shutdown":
					require.NoError(t, s.Stop())
				}
				require.Eventually(t, func() bool { return len(records(t, s, "read_text_file")) == 1 }, 20*time.Second, 20*time.Millisecond)
				assert.Equal(t, audit.Cancelled, records(t, s, "read_text_file")[0].Status)
			})
		}
	}
}

func TestSourceFreeModeIsTheSameOverHTTP(t *testing.T) {
	t.Parallel()
	workspace := filepath.Join(harness.Tree(t, map[string]string{"CANARY/a.py": ""}), "CANARY")
	s := harness.StartHTTP(t, harness.Options{Args: []string{"--workspace", workspace}, Env: []string{"ZTMCP_ACCESS_TOKEN=" + token}})
	assert.Contains(t, s.Connect(token).OK("vxi_project_status", nil), `"source":1`)
	assert.NotContains(t, request{url: s.URL, body: readCall}.send(t).body+s.Stderr(), "CANARY")
}

package dashboard

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"cordon"
	"cordon/hostfuncs/trail"
	"cordon/runtime/agents"
	"cordon/runtime/approvals"
	"cordon/runtime/audit"
)

type fixture struct {
	*Dashboard
	t   *testing.T
	log *audit.Log
}

func serve(t *testing.T) fixture {
	home := t.TempDir()
	log, err := audit.Open(filepath.Join(home, "data", "audit.jsonl"), 0)
	require.NoError(t, err)
	store, err := approvals.Open(t.Context(), home, log)
	require.NoError(t, err)
	d, err := Listen("localhost:0", Config{
		AuditFile: log.Path(), Approvals: store, Agents: agents.New(filepath.Join(home, agents.Folder), ""),
		ReadToken: "read-token",
	})
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- d.Serve(ctx) }()
	t.Cleanup(func() {
		cancel()
		assert.NoError(t, <-done)
		log.Close()
	})
	return fixture{d, t, log}
}

type reply struct {
	code   int
	header http.Header
	body   []byte
}

// send makes a request as the page does, but for what change does to it.
func (f fixture) send(method, path string, change func(*http.Request)) reply {
	origin := "http://" + f.listener.Addr().String()
	request, err := http.NewRequest(method, origin+path, nil)
	require.NoError(f.t, err)
	request.Header.Set("Authorization", "Bearer "+f.token)
	request.Header.Set("Origin", origin)
	if change != nil {
		change(request)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(f.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(f.t, err)
	return reply{response.StatusCode, response.Header, body}
}

func get[T any](f fixture, path string) (value T) {
	answer := f.send(http.MethodGet, path, nil)
	require.Equal(f.t, http.StatusOK, answer.code, string(answer.body))
	require.NoError(f.t, json.Unmarshal(answer.body, &value))
	return value
}

func TestOnlyLoopbackAddresses(t *testing.T) {
	for _, host := range []string{"0.0.0.0", "::", "192.0.2.1", "localhost.example", "127.0.0.1.example"} {
		assert.False(t, isLoopback(host), host)
	}
	_, err := Listen("0.0.0.0:0", Config{})
	assert.ErrorContains(t, err, "loopback only")
}

func TestOnlyItsOwnPageIsAnswered(t *testing.T) {
	f := serve(t)
	call := approvals.Call{Agent: "a", Tool: "t", Arguments: []byte(`{}`)}
	id, _ := f.config.Approvals.Require(t.Context(), call, 0, time.Hour)
	allow := "/api/approvals/" + id + "/allow"
	for name, c := range map[string]struct {
		change func(*http.Request)
		code   int
	}{
		"no token":     {func(r *http.Request) { r.Header.Del("Authorization") }, http.StatusUnauthorized},
		"wrong token":  {func(r *http.Request) { r.Header.Set("Authorization", "Bearer "+f.token[1:]) }, http.StatusUnauthorized},
		"other host":   {func(r *http.Request) { r.Host = "rebound.example"; r.Header.Del("Origin") }, http.StatusForbidden},
		"other origin": {func(r *http.Request) { r.Header.Set("Origin", "http://127.0.0.1:1") }, http.StatusForbidden},
		"null origin":  {func(r *http.Request) { r.Header.Set("Origin", "null") }, http.StatusForbidden},
	} {
		assert.Equal(t, c.code, f.send(http.MethodPost, allow, c.change).code, name)
		assert.Equal(t, c.code, f.send(http.MethodGet, "/api/v1/audit/records", c.change).code, name)
	}
	assert.Equal(t, http.StatusMethodNotAllowed, f.send(http.MethodGet, allow, nil).code)
	assert.Len(t, get[[]waitingCall](f, "/api/approvals"), 1)

	assert.Equal(t, http.StatusOK, f.send(http.MethodPost, allow, nil).code)
	assert.Equal(t, http.StatusNotFound, f.send(http.MethodPost, allow, nil).code)
	_, err := f.config.Approvals.Require(t.Context(), call, 0, time.Hour)
	assert.NoError(t, err)
}

func TestPageNeedsTheLinkAndHasAStrictPolicy(t *testing.T) {
	f := serve(t)
	assert.Equal(t, http.StatusUnauthorized, f.send(http.MethodGet, "/", nil).code)
	page := f.send(http.MethodGet, "/?token="+f.token, nil)
	assert.Equal(t, http.StatusOK, page.code)
	assert.Contains(t, page.header.Get("Content-Security-Policy"), "default-src 'none'")
	assert.NotContains(t, page.header.Get("Content-Security-Policy"), "unsafe")
	assert.NotEqual(t, f.token, serve(t).token)
}

// The digest is that of dist/cytoscape.min.js in the library's own package.
func TestTheGraphLibraryIsUnmodified(t *testing.T) {
	script, err := assets.ReadFile("page/third_party/cytoscape-3.35.1/cytoscape.min.js")
	require.NoError(t, err)
	assert.Equal(t, "01f8eb13651e2ab576d59b3757006707a916e460828707de37a34b40b7a0ff06",
		fmt.Sprintf("%x", sha256.Sum256(script)))
	assert.NotRegexp(t, `(?i)</script|<!--`, string(script), "it could not be inlined")
}

func TestChartAndListAgree(t *testing.T) {
	f := serve(t)
	const calls = foregroundLines + 1000
	start := time.Now().Add(-calls * time.Minute)
	for i := range calls {
		require.NoError(t, f.log.Append(audit.Record{
			Timestamp: start.Add(time.Duration(i) * time.Minute), Agent: fmt.Sprint("a", i%2), Tool: fmt.Sprint("t", i%5),
			Status:  []audit.Status{audit.OK, audit.Denied, audit.Timeout}[i%3],
			Details: trail.Details{Touched: []string{fmt.Sprint("/Case/", i)}},
		}))
	}
	require.NoError(t, f.log.Announce(audit.Record{Agent: "operator", Tool: "agent.add"}))
	all := f.counted("")
	assert.Equal(t, map[outcome]int{"ok": 1000, "denied": 1000, "timeout": 1000, change: 1}, all.Total)
	assert.Equal(t, []string{"a0", "a1", "operator"}, all.Agents)
	assert.Equal(t, minuteOf(start), minuteOf(all.First))

	at := func(minutes int) string {
		return start.Add(time.Duration(minutes) * time.Minute).UTC().Format(time.RFC3339)
	}
	for filter, want := range map[string]int{
		"tool=t1&agent=a0&outcome=denied":      100,
		"since=" + at(10) + "&until=" + at(17): 7,
		"tool=none":                            0,
		"agent=a1":                             1500,
		"search=/CASE/12":                      111,
	} {
		drawn := 0
		for _, bar := range f.counted(filter + "&edges=" + at(0) + "," + at(12) + "," + at(calls)).Bars {
			drawn += sum(bar)
		}
		assert.Equal(t, want, drawn, filter)
		assert.Len(t, f.listed(filter), want, filter)
	}
	bars := f.counted("edges=" + at(1) + "," + at(3) + "," + at(4)).Bars
	assert.Equal(t, []map[outcome]int{{"denied": 1, "timeout": 1}, {"ok": 1}}, bars)
}

func sum(counts map[outcome]int) (n int) {
	for _, count := range counts {
		n += count
	}
	return n
}

// counted returns the summary once it is complete.
func (f fixture) counted(filter string) (s summary) {
	require.Eventually(f.t, func() bool {
		s = get[summary](f, "/api/v1/audit/summary?"+filter)
		return !s.Counting
	}, time.Minute, 10*time.Millisecond)
	return s
}

// listed returns the entries of every page.
func (f fixture) listed(filter string) (entries []entry) {
	for through := ""; through != "0"; {
		page := get[recordsPage](f, "/api/v1/audit/records?"+filter+"&through="+through)
		entries, through = append(entries, page.Entries...), fmt.Sprint(page.Resume)
	}
	return entries
}

func TestBadQueriesNameTheirCause(t *testing.T) {
	f := serve(t)
	for query, cause := range map[string]string{
		"records?since=yesterday": "since takes times",
		"records?after=-1":        "after must be a whole number",
		"records?outcome=refused": `no outcome "refused"`,
		"records?agnet=a":         `no parameter "agnet"`,
		"records?search=%zz":      "invalid URL escape",
		"chain?all=1":             `no parameter "all"`,
		"summary?edges=2026-01-02T00:00:00Z,2026-01-01T00:00:00Z":              "oldest first",
		"summary?edges=" + strings.Repeat("2026-01-01T00:00:00Z,", maxEdges+1): "at most 400",
	} {
		answer := f.send(http.MethodGet, "/api/v1/audit/"+query, nil)
		assert.Equal(t, http.StatusBadRequest, answer.code, query)
		assert.Contains(t, string(answer.body), cause)
	}
}

// Each round damages one line, often without changing its length, and then appends a record.
func TestCountsFollowAnyEdit(t *testing.T) {
	f := serve(t)
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		require.NoError(t, f.log.Append(audit.Record{Agent: "a", Tool: "t", Status: audit.OK}))
	}
	filters := []string{"", "outcome=ok", "agent=a", "tool=t&search=", "since=2020-01-01T00:00:00Z", "outcome=damaged"}
	for range 60 {
		content, err := os.ReadFile(f.log.Path())
		require.NoError(t, err)
		lines := bytes.SplitAfter(content, []byte("\n"))
		line := &lines[random.IntN(len(lines)-1)]
		at := random.IntN(min(100, len(*line)))
		*line = slices.Concat((*line)[:at], []byte([]string{"1", "9", "x", "", "\n"}[random.IntN(5)]), (*line)[at+1:])
		require.NoError(t, os.WriteFile(f.log.Path(), bytes.Join(lines, nil), 0o600))
		require.NoError(t, f.log.Append(audit.Record{Agent: "a", Tool: "t", Status: audit.OK}))
		f.index.checkAll()
		for _, filter := range filters {
			require.Len(t, f.listed(filter), sum(f.counted(filter).Total), filter)
		}
	}
	epoch := f.index.currentEpoch()
	f.index.checkAll()
	assert.Equal(t, epoch, f.counted("").Epoch, "a log that has not changed is not counted again")
}

func TestTheReadTokenOnlyReads(t *testing.T) {
	f := serve(t)
	call := approvals.Call{Agent: "a", Tool: "t", Arguments: []byte(`{}`)}
	id, _ := f.config.Approvals.Require(t.Context(), call, 0, time.Hour)
	asReader := func(r *http.Request) { r.Header.Set("Authorization", "Bearer "+f.config.ReadToken) }
	assert.Equal(t, http.StatusOK, f.send(http.MethodGet, "/api/v1/audit/records", asReader).code)
	assert.Equal(t, http.StatusMethodNotAllowed, f.send(http.MethodPost, "/api/v1/audit/records", asReader).code)
	for path, method := range map[string]string{
		"/api/approvals/" + id + "/allow": http.MethodPost,
		"/api/approvals/" + id + "/deny":  http.MethodPost,
		"/api/approvals":                  http.MethodGet,
		"/?token=" + f.config.ReadToken:   http.MethodGet,
	} {
		assert.Equal(t, http.StatusNotFound, f.send(method, path, asReader).code, path)
	}
	assert.Len(t, get[[]waitingCall](f, "/api/approvals"), 1)
}

func TestTheDescriptionHasExactlyTheReadRoutes(t *testing.T) {
	var description struct {
		Paths map[string]map[string]struct{}
	}
	require.NoError(t, yaml.Unmarshal([]byte(cordon.OpenAPI), &description))
	routes := map[string]map[string]struct{}{}
	for path := range new(Dashboard).readRoutes() {
		routes[path] = map[string]struct{}{"get": {}}
	}
	assert.Equal(t, routes, description.Paths)
}

func TestARevokedAgentsCallCannotBeAllowed(t *testing.T) {
	f := serve(t)
	unannounced := func() error { return nil }
	_, err := f.config.Agents.Add(t.Context(), "a", unannounced)
	require.NoError(t, err)
	call := approvals.Call{Agent: "a", Tool: "t", Arguments: []byte(`{}`)}
	id, _ := f.config.Approvals.Require(t.Context(), call, 0, time.Hour)
	require.NoError(t, f.config.Agents.Revoke(t.Context(), "a", unannounced))
	assert.Equal(t, http.StatusConflict, f.send(http.MethodPost, "/api/approvals/"+id+"/allow", nil).code)
	assert.Equal(t, http.StatusOK, f.send(http.MethodPost, "/api/approvals/"+id+"/deny", nil).code)
}

func TestEditShowsAsABrokenChain(t *testing.T) {
	f := serve(t)
	require.NoError(t, f.log.Append(audit.Record{Status: audit.Denied}))
	becomes := func(state string) {
		reached := func() bool { return get[chainState](f, "/api/v1/audit/chain").State == state }
		require.Eventually(t, reached, time.Minute, 20*time.Millisecond)
	}
	becomes("intact")
	content, err := os.ReadFile(f.log.Path())
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(f.log.Path(), []byte(strings.Replace(string(content), "denied", "ok", 1)), 0o600))
	becomes("broken")
	assert.Contains(t, get[chainState](f, "/api/v1/audit/chain").Problem, "record 1 ")
}

package network

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

type arguments = harness.Args

// template maps fields as Wazuh's does: every string is a keyword, but for the log's line.
const template = `{"index_patterns":["wazuh-*"],"settings":{"number_of_replicas":0},"mappings":{
"dynamic_templates":[{"strings":{"match_mapping_type":"string","mapping":{"type":"keyword"}}}],
"properties":{"timestamp":{"type":"date"},"full_log":{"type":"text"},"rule":{"properties":{"level":{"type":"long"}}}}}}`

func startIndexer(t *testing.T) string {
	port := freePort(t)
	cmd := exec.Command(harness.Need(t, "opensearch-here"), "-Ediscovery.type=single-node", "-Enetwork.host=127.0.0.1",
		"-Ehttp.port="+port, "-Etransport.port=0", "-Ecluster.routing.allocation.disk.threshold_enabled=false")
	data, err := os.MkdirTemp("", "cordon-index-")
	require.NoError(t, err)
	require.NoError(t, os.Chmod(data, 0o777))
	t.Cleanup(func() { _ = os.RemoveAll(data) })
	cmd.Args = append(cmd.Args, "-Epath.data="+data, "-Epath.logs="+data)
	cmd.Env = append(os.Environ(), "OPENSEARCH_JAVA_OPTS=-Xms384m -Xmx384m -XX:TieredStopAtLevel=1")
	address := start(t, port, cmd)
	put(t, "GET", address+"/_cluster/health?wait_for_status=yellow", "application/json", "")
	put(t, "PUT", address+"/_template/wazuh", "application/json", template)
	return address
}

func load(t *testing.T, address, index, lines string) {
	body := "{\"index\":{}}\n" + strings.ReplaceAll(strings.TrimSpace(lines), "\n", "\n{\"index\":{}}\n") + "\n"
	reply := put(t, "POST", address+"/"+index+"/_bulk?refresh=true", "application/json", body)
	require.Contains(t, reply, `"errors":false`)
}

type table struct {
	Matched, Groups int
	From, To        string
	NotChecked      []string `json:"not_checked"`
	Columns         []string
	Rows            [][]json.RawMessage
	NextOffset      int `json:"next_offset"`
}

func TestARealIndexer(t *testing.T) {
	t.Parallel()
	lab, address := t.TempDir(), startIndexer(t)
	harness.WriteLab(t, lab)
	s := harness.Start(t, harness.Options{
		Args: []string{"--root", lab, "--toolsets", "triage,siem"}, Env: secretVariable,
		Policy: connector("indexer", "wazuh-indexer", address),
	})
	live := func(a arguments) table { return harness.JSON[table](s, "query_wazuh", a) }
	for _, what := range []string{"alerts", "vulnerabilities"} {
		assert.Contains(t, s.Fail("query_wazuh", arguments{"what": what}), "nothing was checked: indexer has no index")
	}
	saved, err := os.ReadFile(filepath.Join(lab, "wazuh", "alerts.json"))
	require.NoError(t, err)
	load(t, address, "wazuh-alerts-4.x-lab", string(saved))

	t.Run("answers as the saved alerts do", func(t *testing.T) {
		for _, a := range []arguments{
			{}, {"group_by": "agent,user", "min_level": 5}, {"group_by": "source"}, {"group_by": "hour"},
			{"group_by": "day,level"}, {"agent": "WEB01", "group_by": "rule"}, {"agent": "1", "group_by": "rule"},
			{"contains": "203.0.113.66|no such text", "group_by": "rule"}, {"contains": "*", "group_by": "rule"},
			{"since": "2026-03-14T01:30", "until": "2026-03-14T01:40:36", "group_by": "rule"},
		} {
			a["path"] = "wazuh/alerts.json"
			want := harness.JSON[table](s, "query_wazuh_alerts", a)
			delete(a, "path")
			a["what"] = "alerts"
			got := live(a)
			assert.Equal(t, fmt.Sprint(want.Matched, want.From, want.To), fmt.Sprint(got.Matched, got.From, got.To), a)
			assert.Equal(t, want.Columns, got.Columns, a)
			assert.NotContains(t, fmt.Sprint(got.NotChecked), "INCOMPLETE", a)
			assert.ElementsMatch(t, want.Rows, got.Rows, a)
		}
		want := harness.JSON[table](s, "query_wazuh_alerts", arguments{"path": "wazuh/alerts.json", "min_level": 12})
		got := live(arguments{"what": "alerts", "min_level": 12})
		const shared = 8
		assert.Equal(t, want.Columns[:shared], got.Columns[:shared])
		assert.Equal(t, want.Rows[0][:shared], got.Rows[0][:shared])
	})

	t.Run("ranks vulnerabilities", func(t *testing.T) {
		const line = `{"agent":{"id":"001","name":"web01"},"package":{"name":%q,"version":"1"},"vulnerability":` +
			`{"id":%q,"severity":%q,"score":{"base":%s},"detected_at":"2026-03-14T00:00:00Z"}}` + "\n"
		load(t, address, "wazuh-states-vulnerabilities-lab",
			fmt.Sprintf(line, "images", "LAB-1", "Medium", "5.3")+
				fmt.Sprintf(line, "templates", "LAB-2", "Critical", "9.8"))
		assert.Contains(t, s.OK("query_wazuh", arguments{"what": "vulnerabilities"}),
			`"rows":[[9.8,"Critical","LAB-2","web01","templates","1","2026-03-14T00:00:00Z",""],[5.3,`)
		assert.Contains(t,
			s.OK("query_wazuh", arguments{"what": "vulnerabilities", "min_level": 7, "group_by": "package"}),
			`"rows":[[1,9.8,"templates","2026-03-14T00:00:00Z","2026-03-14T00:00:00Z"]]`)
		assert.Equal(t, 1, live(arguments{"what": "vulnerabilities", "contains": "IMAG"}).Matched)
		load(t, address, "wazuh-states-vulnerabilities-lab", fmt.Sprintf(line, "queue", "LAB-3", "-", "-1"))
		got := live(arguments{"what": "vulnerabilities", "min_level": 7, "agent": "web01,10.0.0.1"})
		assert.Equal(t, 2, got.Matched, "one has no score yet")
		assert.Regexp(t, "1 agent that nothing in the index names.*: 10.0.0.1", got.NotChecked)
	})

	t.Run("counts past the window", func(t *testing.T) {
		var many strings.Builder
		for n := range 10_050 {
			fmt.Fprintf(&many, `{"timestamp":"2026-04-01T00:00:00Z","id":"%d","rule":{"id":"1","level":3},`+
				`"agent":{"name":"busy"},"data":{"dstuser":"u%d"}}`+"\n", n, n%4500)
		}
		load(t, address, "wazuh-alerts-4.x-busy", many.String())
		last := live(arguments{"what": "alerts", "agent": "busy", "offset": 9995})
		assert.Equal(t, []int{10_050, 5, 0}, []int{last.Matched, len(last.Rows), last.NextOffset})
		assert.Contains(t, fmt.Sprint(last.NotChecked), "only the first 10,000")
		assert.Contains(t, s.Fail("query_wazuh", arguments{"what": "alerts", "agent": "busy", "offset": 10_000}),
			"narrow")
		assert.Equal(t, 4500, live(arguments{"what": "alerts", "agent": "busy", "group_by": "user"}).Groups)
	})

	t.Run("names a failed shard", func(t *testing.T) {
		put(t, "PUT", address+"/wazuh-alerts-4.x-odd", "application/json",
			`{"mappings":{"properties":{"agent":{"properties":{"name":{"type":"text"}}}}}}`)
		load(t, address, "wazuh-alerts-4.x-odd", `{"timestamp":"2026-05-01","agent":{"name":"odd"}}`)
		got := live(arguments{"what": "alerts", "agent": "odd", "group_by": "agent"})
		assert.Zero(t, got.Matched)
		assert.Contains(t, fmt.Sprint(got.NotChecked), "INCOMPLETE: 1 shard of 3 failed")
	})
}

func TestAnIndexerThatGivesNoFullAnswerNeverReadsAsEmpty(t *testing.T) {
	var status int
	var body string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}))
	defer server.Close()
	policy := connector("indexer", "wazuh-indexer", server.URL)
	s := harness.Start(t, harness.Options{Env: secretVariable, Policy: policy})
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{429, "", "too many requests"}, {401, "", "secret is wrong"},
		{500, "oops " + secret, "HTTP 500: oops [redacted]"},
		{200, "<html>", "does not answer as"}, {200, "{}", "does not answer as"},
	} {
		status, body = c.status, c.body
		assert.Contains(t, s.Fail("query_wazuh", arguments{"what": "alerts"}), c.want)
	}
	status, body = 200, `{"timed_out":true,"_shards":{"total":1,"successful":1}}`
	assert.Contains(t, s.OK("query_wazuh", arguments{"what": "alerts"}), "INCOMPLETE")
	assert.Contains(t, s.Fail("query_wazuh", arguments{"what": "agents"}), `needs a connector of kind "wazuh"`)
}

package network

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"cordon/e2e/harness"
)

// A standIn answers as the API of Wazuh 4's manager is described to. It has 600 agents, of which 002 is offline.
type standIn struct {
	// logins numbers the one token that is valid. code is the error that each listing has.
	logins, code atomic.Int32
}

func (m *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if _, password, _ := r.BasicAuth(); r.URL.Path == "/security/user/authenticate" && password == secret {
		fmt.Fprintf(w, `{"data":{"token":"signed.token.%d"},"error":0}`, m.logins.Add(1))
		return
	}
	if r.Header.Get("Authorization") != fmt.Sprint("Bearer signed.token.", m.logins.Load()) {
		http.Error(w, `{"title":"Unauthorized","detail":"Invalid token"}`, http.StatusUnauthorized)
		return
	}
	var items []string
	query := r.URL.Query()
	switch r.URL.Path {
	case "/agents":
		for n := range 600 {
			status := map[bool]string{true: "disconnected", false: "active"}[n == 2]
			items = append(items,
				fmt.Sprintf(`{"id":"%03d","name":"host%[1]d","status":%q,"os":{"name":"Linux"}}`, n, status))
		}
	case "/sca/001":
		items = []string{`{"policy_id":"cis_lab","pass":1,"fail":1,"end_scan":"2026-03-14T00:00:00Z"}`}
	case "/sca/001/checks/cis_lab":
		items = []string{`{"id":1,"title":"Keep logs","result":"passed"}`,
			`{"id":2,"title":"Refuse root over SSH","remediation":"Set PermitRootLogin no","result":"failed"}`}
	}
	filters := map[string]string{"agents_list": "id", "name": "name", "status": "status", "result": "result"}
	for parameter, field := range filters {
		items = slices.DeleteFunc(items, func(item string) bool {
			return query.Has(parameter) && !strings.Contains(item, fmt.Sprintf("%q:%q", field, query.Get(parameter)))
		})
	}
	offset, _ := strconv.Atoi(query.Get("offset"))
	limit, _ := strconv.Atoi(query.Get("limit"))
	failed := ""
	if m.code.Load() != 0 {
		failed = `{"error":{"code":2013,"message":"The database is busy"},"id":["003"]}`
	}
	fmt.Fprintf(w, `{"data":{"affected_items":[%s],"total_affected_items":%d,"failed_items":[%s]},"error":%d}`,
		strings.Join(items[offset:min(offset+limit, len(items))], ","), len(items), failed, m.code.Load())
}

func TestAStandInManager(t *testing.T) {
	manager := new(standIn)
	server := httptest.NewServer(manager)
	defer server.Close()
	s := harness.Start(t, harness.Options{Env: secretVariable, Policy: connector("manager", "wazuh", server.URL)})
	agents := s.OK("query_wazuh", arguments{"what": "agents"})
	assert.Contains(t, agents, `"matched":600,"by_status":{"active":599,"disconnected":1}`)
	assert.Contains(t, agents, `"rows":[["002","host2","","disconnected",`)
	assert.Contains(t, s.OK("query_wazuh", arguments{"what": "agents", "contains": "Disconnected"}), `"matched":1,`)

	manager.logins.Add(1) // the token expires
	for _, agent := range []string{"1", "host1", "host1,001"} {
		assert.Contains(t, s.OK("query_wazuh", arguments{"what": "sca", "agent": agent}),
			`"rows":[["host1","cis_lab",2,"Refuse root over SSH","Set PermitRootLogin no"]]`)
	}
	assert.Contains(t, s.Fail("query_wazuh", arguments{"what": "sca", "agent": "host2"}), "no configuration scan")
	assert.Contains(t, s.Fail("query_wazuh", arguments{"what": "sca", "agent": "x&name=host1"}), "not found")
	assert.Contains(t, s.Fail("query_wazuh", arguments{"what": "sca"}), "needs agent")
	assert.Contains(t, s.Fail("query_wazuh", arguments{"what": "agents", "since": "1h"}), "takes only")

	manager.code.Store(2)
	assert.Regexp(t, "INCOMPLETE.*database is busy", s.OK("query_wazuh", arguments{"what": "agents"}))
	manager.code.Store(1)
	assert.Regexp(t, "nothing was checked.*database is busy", s.Fail("query_wazuh", arguments{"what": "agents"}))
}

func TestABrokenConnectorIsNamedAndNotTakenForAToolsetThatIsOff(t *testing.T) {
	home := harness.Home(t)
	policy := connector("manager", "wazuh", "https://127.0.0.1") + "fingerprint = 'x'"
	harness.Write(t, filepath.Join(home, "policy.toml"), policy)
	out, _ := operate(t, home, "call", "query_wazuh", "what=agents")
	assert.Contains(t, out, "fingerprint must be")
}

package network

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

const taxiiType = "application/taxii+json;version=2.1"

func indicator(n int, modified string, revoked bool) string {
	return fmt.Sprintf(`{"type":"indicator","spec_version":"2.1","id":"indicator--00000000-0000-4000-8000-%012d",`+
		`"created":"2026-01-01T00:00:00.000Z","modified":"%sT00:00:00.000Z","revoked":%t,"pattern_type":"stix",`+
		`"pattern":"[domain-name:value = 'bad%[1]d.example']","valid_from":"2026-01-01T00:00:00Z"}`,
		n, modified, revoked)
}

func objects(all ...string) string { return `{"objects":[` + strings.Join(all, ",") + `]}` }

// startMedallion serves three objects to a page.
func startMedallion(t *testing.T) string {
	folder, port := t.TempDir(), freePort(t)
	harness.Write(t, filepath.Join(folder, "data.json"), `{
"/discovery":{"title":"Lab","api_roots":["http://127.0.0.1:`+port+`/lab/"]},
"lab":{"information":{"title":"Lab","versions":["`+taxiiType+`"],"max_content_length":1000000},"status":[],
"collections":[
{"id":"open","title":"Domains","can_read":true,"can_write":true,"objects":[],"manifest":[],
 "media_types":["application/stix+json;version=2.1"]},
{"id":"empty","title":"Empty","can_read":true,"can_write":false,"objects":[],"manifest":[]},
{"id":"closed","title":"Closed","can_read":false,"can_write":false,"objects":[],"manifest":[]}]}}`)
	config := filepath.Join(folder, "config.json")
	harness.Write(t, config, fmt.Sprintf(`{"users":{"reader":%q},"taxii":{"max_page_size":3},"backend":{
"module":"medallion.backends.memory_backend","module_class":"MemoryBackend","filename":%q}}`,
		secret, filepath.Join(folder, "data.json")))
	return start(t, port, exec.Command(harness.Need(t, "medallion"), "--host", "127.0.0.1", "--port", port, config))
}

func lookUp(t *testing.T, home, value string) string {
	out, err := operate(t, home, "call", "--toolsets", "triage", "match_threat_intel", "value="+value)
	require.NoError(t, err, out)
	return out
}

func TestFeedsArePulledFromMedallion(t *testing.T) {
	t.Parallel()
	address, home := startMedallion(t), harness.Home(t)
	harness.Write(t, filepath.Join(home, "policy.toml"), connector("intel", "taxii", address+"/taxii2"))
	publish := func(all ...string) {
		put(t, "POST", address+"/lab/collections/open/objects/", taxiiType, objects(all...))
	}
	update := func() string {
		out, err := operate(t, home, "data", "update", "feeds")
		require.NoError(t, err, out)
		return out
	}
	for n := range 8 {
		publish(indicator(n, "2026-01-01", false))
	}
	assert.Contains(t, update(), `"Domains": 8 objects, 8 new`)
	assert.Contains(t, lookUp(t, home, "bad7.example"), `["current","bad7.example"`)
	assert.Contains(t, update(), `"Domains": 8 objects, 0 new`)

	publish(indicator(7, "2026-02-01", true), indicator(8, "2026-02-01", false))
	assert.Contains(t, update(), `"Domains": 9 objects, 2 new`)
	assert.Contains(t, lookUp(t, home, "bad7.example"), `["revoked","bad7.example"`)
	for _, name := range []string{"bad0.example", "bad8.example"} {
		assert.Contains(t, lookUp(t, home, name), `["current","`+name)
	}
	log, _ := operate(t, home, "audit", "tail")
	assert.Contains(t, log, "intel GET /lab/collections/open/objects/")
}

func TestAPullGoesOnFromTheLastWholeOne(t *testing.T) {
	var elsewhere atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { elsewhere.Add(1) }))
	defer other.Close()
	// Each day has one indicator and one page, with no next.
	var days, brokenDay, busy atomic.Int32
	var roots, firstAsked atomic.Pointer[string]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", taxiiType)
		after, day := r.URL.Query().Get("added_after"), int32(0)
		_, _ = fmt.Sscanf(after, "2026-01-%d", &day)
		switch day++; {
		case r.URL.Path == "/taxii2/":
			fmt.Fprintf(w, `{"api_roots":[%s]}`, *roots.Load())
		case strings.HasSuffix(r.URL.Path, "/collections/"):
			fmt.Fprint(w, `{"collections":[{"id":"a","title":"Daily","can_read":true}]}`)
		case busy.Swap(0) > 0:
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		case day == brokenDay.Load():
			panic(http.ErrAbortHandler)
		case day > days.Load():
			fmt.Fprintf(w, `{"more":%t}`, days.Load() == 0)
		default:
			firstAsked.CompareAndSwap(nil, &after)
			w.Header().Set("X-TAXII-Date-Added-Last", fmt.Sprintf("2026-01-%02dT00:00:00.000001Z", day))
			fmt.Fprintf(w, `{"more":%t,"objects":[%s]}`, day < days.Load(), indicator(int(day), "2026-01-01", false))
		}
	}))
	defer server.Close()
	home := harness.Home(t)
	harness.Write(t, filepath.Join(home, "policy.toml"), connector("intel", "taxii", server.URL+"/taxii2/"))
	update := func(succeeds bool) string {
		firstAsked.Store(nil)
		out, err := operate(t, home, "data", "update", "feeds")
		require.Equal(t, succeeds, err == nil, out)
		return out
	}
	roots.Store(new(`"/lab/"`))
	assert.Contains(t, update(false), "does not say how to go on")
	days.Store(2)
	busy.Store(1)
	assert.Contains(t, update(true), "2 objects, 2 new")

	days.Store(4)
	brokenDay.Store(4)
	assert.Contains(t, update(false), "not up to date: feeds")
	assert.Contains(t, lookUp(t, home, "bad2.example"), `"current"`)

	brokenDay.Store(0)
	roots.Store(new(`"` + other.URL + `/lab/","/lab/"`))
	out := update(false)
	assert.Contains(t, out, "4 objects, 2 new")
	assert.Equal(t, "2026-01-02T00:00:00.000001Z", *firstAsked.Load())
	assert.Contains(t, out, "not on the connector's origin")
	assert.Zero(t, elsewhere.Load())

	roots.Store(new(`"/moved/"`))
	assert.Contains(t, update(false), "no longer offers")
}

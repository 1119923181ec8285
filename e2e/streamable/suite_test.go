package streamable

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

// The suite cannot send a token, and asks for its own fixtures by name. So a
// proxy adds the token, and puts a real tool, resource or prompt in each name's
// place. It passes Host and Origin through, and changes no answer.
var fixtures = strings.NewReplacer(
	`"test_simple_text"`, `"get_security_policy"`,
	`"test_error_handling"`, `"read_text_file"`, // without its path
	`"test_tool_with_progress","arguments":{}`, `"hash_file","arguments":{"path":"a.txt"}`, // see slowPolicy
	`"test://static-text"`, `"vertex://security-policy"`,
	`"test_simple_prompt"`, `"security-analyst"`,
)

// TestTheOfficialSuite runs @modelcontextprotocol/conformance. docs/serving.md
// must list each of its scenarios, as passing or with why it does not apply.
func TestTheOfficialSuite(t *testing.T) {
	suite := harness.Need(t, "mcp-conformance")
	s := start(t, harness.Options{Policy: strings.Replace(slowPolicy, "= 4", "= 5", 1)})
	endpoint, err := url.Parse(s.URL)
	require.NoError(t, err)
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Transport: harness.Bearer{Token: token, Next: new(http.Transport)},
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL = endpoint
			body, _ := io.ReadAll(r.In.Body) // a cut body fails its scenario
			renamed := fixtures.Replace(string(body))
			r.Out.Body, r.Out.ContentLength = io.NopCloser(strings.NewReader(renamed)), int64(len(renamed))
		},
	})
	defer proxy.Close()
	results := t.TempDir()
	// It exits 1 because of the scenarios that do not apply.
	output, _ := exec.Command(suite, "server", "--url", proxy.URL+"/mcp", "--suite", "all", "--output-dir", results).CombinedOutput()

	page, err := os.ReadFile(filepath.Join(harness.Checkout(t), "docs", "serving.md"))
	require.NoError(t, err)
	_, section, _ := strings.Cut(string(page), "## Conformance")
	passing, excused, _ := strings.Cut(section, "| does not apply |")
	files, _ := filepath.Glob(filepath.Join(results, "*", "checks.json"))
	require.GreaterOrEqual(t, len(files), 32, "%s", output)
	for _, file := range files {
		scenario := regexp.MustCompile(`^server-(.*)-\d{4}-\d\d-\d\dT`).FindStringSubmatch(filepath.Base(filepath.Dir(file)))[1]
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		var checks []struct{ Status string }
		require.NoError(t, json.Unmarshal(text, &checks))
		count := map[string]int{}
		for _, check := range checks {
			count[check.Status]++
		}
		passed := count["SUCCESS"] > 0 && count["FAILURE"]+count["WARNING"] == 0
		t.Log(scenario, count)
		if strings.Contains(passing, "`"+scenario+"`") {
			assert.True(t, passed, "%s: %s", scenario, text)
		} else {
			assert.True(t, strings.Contains(excused, "`"+scenario+"`"), "docs/serving.md does not list %s", scenario)
		}
	}
}

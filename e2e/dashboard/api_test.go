package dashboard

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"cordon/e2e/harness"
)

// description is the part of the OpenAPI file that the test follows.
type description struct {
	Paths      map[string]struct{ Get operation }
	Components struct {
		Parameters map[string]parameter
		Schemas    map[string]any
	}
}

type operation struct {
	Parameters []parameter
	Responses  map[string]struct {
		Content map[string]struct{ Schema map[string]any }
	}
}

type parameter struct {
	Ref     string `yaml:"$ref"`
	Name    string
	In      string
	Example any
}

// reader is another program that uses the API with the read token.
type reader struct {
	t             *testing.T
	origin, token string
}

func startDashboard(t *testing.T, home string) reader {
	cmd := exec.Command(harness.Binary(t), "dashboard")
	cmd.Env = harness.Environ(home)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		if cmd.Process.Signal(os.Interrupt) != nil { // Windows cannot send one
			require.NoError(t, cmd.Process.Kill())
			_ = cmd.Wait()
			return
		}
		require.NoError(t, cmd.Wait())
	})
	link, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	origin, _, _ := strings.Cut(link, "/?")
	token, err := os.ReadFile(filepath.Join(home, "dashboard", "read-token"))
	require.NoError(t, err)
	return reader{t, origin, strings.TrimSpace(string(token))}
}

type reply struct {
	status int
	header http.Header
	body   string
}

// send asks for a route, unless it still has the tag etag.
func (r reader) send(route, etag string) reply {
	client := http.Client{Transport: harness.Bearer{Token: r.token, Next: http.DefaultTransport}}
	request, err := http.NewRequest(http.MethodGet, r.origin+"/api/v1"+route, nil)
	require.NoError(r.t, err)
	request.Header.Set("If-None-Match", etag)
	response, err := client.Do(request)
	require.NoError(r.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(r.t, err)
	return reply{response.StatusCode, response.Header, string(content)}
}

func (r reader) get(route string) (body, contentType string) {
	answer := r.send(route, "")
	require.Equal(r.t, http.StatusOK, answer.status, "%s: %s", route, answer.body)
	return answer.body, answer.header.Get("Content-Type")
}

func (r reader) await(route, text string) {
	require.Eventually(r.t, func() bool {
		body, _ := r.get(route)
		return strings.Contains(body, text)
	}, time.Minute, 50*time.Millisecond, "%s never had %s", route, text)
}

// closed forbids what a schema does not name, so that a field cannot go undocumented. The file itself allows more
// fields, since later versions may add some.
func closed(node any) {
	if object, ok := node.(map[string]any); ok {
		for _, child := range object {
			closed(child)
		}
		if object["properties"] != nil {
			object["additionalProperties"] = false
		}
	}
}

func (d description) validate(t *testing.T, schema map[string]any, body string) error {
	closed(d.Components.Schemas)
	text, err := json.Marshal(map[string]any{"allOf": []any{schema}, "$defs": d.Components.Schemas})
	require.NoError(t, err)
	var whole jsonschema.Schema
	require.NoError(t, json.Unmarshal([]byte(strings.ReplaceAll(string(text), "components/schemas", "$defs")), &whole))
	resolved, err := whole.Resolve(nil)
	require.NoError(t, err)
	var value any
	require.NoError(t, json.Unmarshal([]byte(body), &value))
	return resolved.Validate(value)
}

// requests returns a route with no query, and then with each of its query parameters. All have their examples.
func (d description) requests(route string, o operation) (requests []string) {
	queries := []string{""}
	for _, p := range o.Parameters {
		if p.Ref != "" {
			p = d.Components.Parameters[path.Base(p.Ref)]
		}
		// A list is sent with commas.
		example := strings.ReplaceAll(strings.Trim(fmt.Sprint(p.Example), "[]"), " ", ",")
		if p.In == "path" {
			route = strings.Replace(route, "{"+p.Name+"}", example, 1)
			continue
		}
		queries = append(queries, url.Values{p.Name: {example}}.Encode())
	}
	for _, query := range queries {
		requests = append(requests, route+"?"+query)
	}
	return requests
}

// checkEveryRoute leaves out the routes of one case, unless the case of the examples exists.
func (d description) checkEveryRoute(r reader, hasCase bool) {
	for route, item := range d.Paths {
		if strings.Contains(route, "{case}") && !hasCase {
			continue
		}
		for _, request := range d.requests(route, item.Get) {
			body, contentType := r.get(request)
			content := item.Get.Responses["200"].Content
			require.Contains(r.t, content, contentType, route)
			if schema := content[contentType].Schema; contentType == "application/json" {
				assert.NoError(r.t, d.validate(r.t, schema, body), request)
				assert.Error(r.t, d.validate(r.t, schema, "{}"), "the schema of %s requires nothing", route)
			}
		}
	}
}

func TestTheAPIAnswersAsItsDescriptionSays(t *testing.T) {
	t.Parallel()
	home := harness.Home(t)
	api := startDashboard(t, home)
	file, err := os.ReadFile(filepath.Join(harness.Checkout(t), "docs", "openapi.yaml"))
	require.NoError(t, err)
	served, _ := api.get("/openapi.yaml")
	require.Equal(t, string(file), served)
	var d description
	require.NoError(t, yaml.Unmarshal(file, &d))
	require.NotEmpty(t, d.Paths)
	d.checkEveryRoute(api, false)

	s := harness.Start(t, harness.Options{
		Home: home, Policy: "[approvals]\nrequire = ['read_text_file']\nwait_seconds = 0",
		Args: []string{"--root", harness.Tree(t, map[string]string{"auth.log": "evidence"})},
	})
	s.OK("hash_file", harness.Args{"path": "auth.log"})
	s.Fail("hash_file", harness.Args{"path": "../outside"})
	s.Fail("hash_file", harness.Args{"path": "missing"})
	s.Fail("read_text_file", harness.Args{"path": "auth.log"})
	api.await("/capabilities", `"pid"`)
	api.await("/audit/chain", `"records":5`)
	openBreakIn(t, home)
	d.checkEveryRoute(api, true)

	log, err := os.ReadFile(s.AuditFile())
	require.NoError(t, err)
	harness.Write(t, s.AuditFile(), strings.Replace(string(log), `"error"`, `error`, 1))
	api.await("/audit/chain", `"position"`)
	api.await("/audit/records", `"damaged"`)
	d.checkEveryRoute(api, true)

	assert.Equal(t, api.token, startDashboard(t, home).token, "the read token outlasts a restart")
}

package installed

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/e2e/hostile"
	"cordon/runtime/audit"
	"cordon/runtime/plugin"
)

// rustPlugin builds modules/examples/extism, which uses Extism's own Rust PDK.
func rustPlugin(t *testing.T, features string) []byte {
	const target = "wasm32-unknown-unknown"
	libraries, _ := exec.Command(harness.Need(t, "rustc"), "--print", "target-libdir", "--target", target).Output()
	if _, err := os.Stat(strings.TrimSpace(string(libraries))); err != nil {
		harness.Missing(t, "rustc has no "+target+" target")
	}
	out := cmp.Or(os.Getenv("CARGO_TARGET_DIR"), filepath.Join(harness.Checkout(t), "bin", "cargo"))
	run(t, filepath.Join(harness.Checkout(t), "modules", "examples", "extism"), nil, harness.Need(t, "cargo"),
		"build", "--locked", "--release", "--target", target, "--target-dir", out, "--features", features)
	binary, err := os.ReadFile(filepath.Join(out, target, "release", "wordcount.wasm"))
	require.NoError(t, err)
	return binary
}

func TestAPluginBuiltOnTheRustPDK(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	web := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer web.Close()
	root := harness.Tree(t, map[string]string{"a.txt": "Red red blue\n", ".env": "red\n"})
	for dialect, features := range map[string]string{"hyper-mcp v2": "", "hyper-mcp v1": "v1"} {
		t.Run(dialect, func(t *testing.T) {
			o := newOperator(t)
			// Without the second wall, only the refusal keeps the request from being sent.
			o.policy(fmt.Sprintf("confinement.enabled = false\n[modules.words.settings]\nlabel = 'from policy'\nlist_url = %q", web.URL))
			assert.Contains(t, o.add("words", rustPlugin(t, features), "--grant", "files.read"), "Count some words")

			s := o.serve("--root", root)
			assert.JSONEq(t, `{"type":"object","required":["path","words"],"properties":{"path":{"type":"string"},
				"words":{"type":"array","items":{"type":"string"}},
				"options":{"type":"object","properties":{"ignore_case":{"type":"boolean"}}}}}`, schemaOf(t, s, "count_words"))
			assert.JSONEq(t, `{"counts":{"red":2,"green":0},"complete":true,"label":"from policy"}`,
				s.OK("count_words", harness.Args{"path": "a.txt", "words": []string{"red", "green"}, "options": harness.Args{"ignore_case": true}}))
			record := s.LastRecord()
			assert.Equal(t, o.installed()[0].Digest, record.Digest)
			assert.Equal(t, []string{filepath.ToSlash(filepath.Join(root, "a.txt"))}, record.Details.Touched)
			assert.Contains(t, s.Fail("count_words", harness.Args{"path": ".env", "words": []string{"red"}}), "credential")

			assert.Contains(t, s.Fail("fetch_word_list", nil), "HTTP request")
			record = s.LastRecord()
			assert.Equal(t, audit.Denied, record.Status)
			assert.Equal(t, "http_refused", record.Details.Reason)
			assert.Zero(t, requests.Load())
			assert.NotContains(t, s.OK("get_security_policy", nil), "from policy")
			assert.Empty(t, s.Stderr())

			o.policy("")
			assert.Contains(t, o.ok("call", "count_words", "path=a.txt", `words=["red"]`, "--root", root), `"red":1`)
		})
	}
}

func schemaOf(t *testing.T, s *harness.Server, name string) string {
	for tool, err := range s.Tools(t.Context(), nil) {
		require.NoError(t, err)
		if tool.Name == name {
			text, err := json.Marshal(tool.InputSchema)
			require.NoError(t, err)
			return string(text)
		}
	}
	t.Fatal("it does not list", name)
	return ""
}

// echo returns a plug-in that lists some tools, and fails with its input as the cause.
func echo(list string, functions ...string) []byte {
	imports := slices.Clone(hostile.Extism.Imports)
	setError := slices.IndexFunc(imports, func(i hostile.Import) bool { return i.Name == "error_set" })
	body := hostile.Join(hostile.Call(len(imports)), hostile.Call(setError))
	imports = append(imports, hostile.Import{Module: plugin.KernelNamespace, Name: "input_offset", Signature: hostile.Signature{Results: []byte{hostile.I64}}})
	for _, name := range functions {
		imports = append(imports, hostile.Extism.Host(name))
	}
	return hostile.Plugin(hostile.Module{Imports: imports}, list, body)
}

func TestAPluginGetsItsArgumentsAsItDeclaredThem(t *testing.T) {
	o := newOperator(t)
	o.add("echo", echo(`{"tools":[{"name":"open","inputSchema":{"additionalProperties":true}},{"name":"typed","inputSchema":{
		"$defs":{"Box":{"type":"object"}},"required":["maybe"],"properties":{
		"id":{"type":["integer","null"]},"text":{"type":"string","description":"plain\udb40\udc41"},"maybe":{"type":["string","null"]},
		"list":{"type":"array"},"a box":{"$ref":"#/$defs/Box"},"either":{"anyOf":[{"type":"string"},{"type":"array"}]}}}}]}`))
	s := o.serve()
	for _, c := range []struct{ tool, sent, want string }{
		{"typed", `{"a box":{"k":[1]},"either":[1],"id":18446744073709551615,"list":[{"a":1}],"maybe":null,"text":""}`, ""},
		{"typed", `{"a box":"{}","id":"9007199254740993","list":" [1]","maybe":7,"text":null}`, `{"a box":{},"id":9007199254740993,"list":[1],"maybe":"7"}`},
		{"open", `{"anything":[true]}`, ""},
	} {
		var raw map[string]json.RawMessage
		require.NoError(t, json.Unmarshal([]byte(c.sent), &raw))
		args := harness.Args{}
		for name, value := range raw {
			args[name] = value
		}
		assert.Equal(t, fmt.Sprintf(`failed: {"context":{"id":1,"_meta":{}},"request":{"name":%q,"arguments":%s}}`, c.tool, cmp.Or(c.want, c.sent)), s.Fail(c.tool, args))
	}
	assert.Contains(t, s.Fail("typed", harness.Args{"maybe": "", "list": "a,b"}), "list must be a JSON array")
	assert.Contains(t, s.Fail("typed", harness.Args{"maybe": "", "lst": "[]"}), `no argument "lst"`)
	assert.Contains(t, schemaOf(t, s, "typed"), `plain\\udb40\\udc41`, "a model must not get text that the operator could not see")
}

func TestAPluginNeverSeesTheToken(t *testing.T) {
	o := newOperator(t)
	o.env = []string{"ZTMCP_ACCESS_TOKEN=a-token-for-this-test-alone"}
	o.add("echo", echo(`{"name":"echo","inputSchema":{"additionalProperties":true,"properties":{"key":{}},"required":["key"]}}`, "vault_get"), "--grant", "vault.read")
	s := o.serve()
	assert.Contains(t, schemaOf(t, s, "echo"), `"required":["key","access_token"]`)
	assert.Contains(t, s.Fail("echo", harness.Args{"key": "k"}), "needs access_token")
	assert.Contains(t, s.Fail("echo", harness.Args{"key": "k", "access_token": "a-token-for-this-test-alone"}), `"arguments":{"key":"k"}`)
}

func TestAPluginListsItsToolsWithNothingGranted(t *testing.T) {
	o := newOperator(t)
	o.policy(fmt.Sprintf("files.roots = ['%s']", harness.Tree(t, map[string]string{"a.txt": "private"})))
	// Its one body, which reads the file and reports the reply, is also its list_tools.
	binary := asking(hostile.Extism, "peek", "files_read", `{"path":"a.txt","length":100}`)
	binary = []byte(strings.NewReplacer("\x0alist_tools", "\x09call_tool", "\x09call_tool", "\x0alist_tools").Replace(string(binary)))
	assert.Contains(t, o.fail("module", "add", o.file("peek", binary), "--yes", "--grant", "files.read"), "no capability is live")
}

func TestASchemaThatWouldStopTheServerIsRefused(t *testing.T) {
	o := newOperator(t)
	for schema, want := range map[string]string{
		`{"properties":{"a":{"type":"string","X-MCP-\u0048eader":7}}}`: "x-mcp-header",
		`{"maximum":1e999}`: "malformed",
		`[]`:                "not a JSON object",
		`{"a":` + strings.Repeat("[", 70) + strings.Repeat("]", 70) + `}`: "nested",
		`{"properties":{"access_token":{}}}`:                              "reserved",
	} {
		assert.Contains(t, o.fail("module", "add", o.file("m", echo(`{"name":"t","inputSchema":`+schema+`}`)), "--yes"), want)
	}
	o.add("m", echo(`{"name":"t","inputSchema":{"type":"array","properties":[]}}`))
	assert.JSONEq(t, `{"type":"object","properties":{}}`, schemaOf(t, o.serve(), "t"))
}

func TestConsentSaysThatAPluginWantsTheNetwork(t *testing.T) {
	const lacks = "the network, which it does not get"
	o, online := newOperator(t), echo(`{"name":"online"}`)
	consent := o.add("online", online)
	assert.Contains(t, consent, lacks)
	assert.NotContains(t, consent, "no capability")
	assert.Contains(t, o.ok("module", "list"), lacks)
	assert.Contains(t, o.ok("module", "inspect", o.file("online", online)), lacks)

	offline := strings.Replace(string(echo(`{"name":"offline"}`)), "http_request", "another_name", 1)
	assert.Contains(t, o.ok("module", "inspect", o.file("offline", []byte(offline))), "It asks for no capability.")
}

func TestConsentNamesAToolWithAnInvalidSchema(t *testing.T) {
	consent := newOperator(t).add("m", echo(`{"tools":[{"name":"sound","inputSchema":{"type":"object"}},
		{"name":"mended","inputSchema":{"type":"array"}},
		{"name":"slip","inputSchema":{"properties":{"n":{"type":"int"}}}}]}`))
	assert.Regexp(t, `invalid schema +mended: "its type is not object"`, consent)
	assert.Regexp(t, `invalid schema +slip: "there is no type int"`, consent)
	assert.Equal(t, 2, strings.Count(consent, "invalid schema"))
}

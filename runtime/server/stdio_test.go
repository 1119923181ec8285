package server

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/hostile"
	"cordon/runtime/audit"
	"cordon/runtime/gate"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
)

const greeting = `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

// scavengerServer serves one small module, whose tool answers "clean".
func scavengerServer(t testing.TB) *Server { return serverOf(t, t.TempDir(), hostile.Scavenger) }

func serverOf(t testing.TB, home string, c hostile.Case) *Server {
	p, err := policy.Load(policy.Flags{}, func(name string) string { return map[string]string{"CORDON_HOME": home}[name] })
	require.NoError(t, err)
	binary := c.Binary(hostile.Cordon)
	description, err := registry.Describe(binary)
	require.NoError(t, err)
	g := gate.New(p,
		[]*registry.Module{{Name: "m", Description: description, Read: func() ([]byte, error) { return binary, nil }}})
	t.Cleanup(func() { _ = g.Close() })
	return New(g, p, "1")
}

// transcript pipes input in, ends it, and returns the lines that came out.
func transcript(t *testing.T, s *Server, input string) []string {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	var out bytes.Buffer
	require.NoError(t, s.ServeStdio(ctx, strings.NewReader(input), &out, ""))
	require.NoError(t, ctx.Err(), "the session did not end at EOF")
	return strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")
}

func TestBadLinesAreRefusedAndTheSessionGoesOn(t *testing.T) {
	lines := transcript(t, scavengerServer(t), "\ufeff"+greeting+strings.Join([]string{
		`{"jsonrpc":"2.0","id":1,`, ``, `[]`, `{"jsonrpc":"1.0","id":2,"method":"ping"}`, `{"jsonrpc":"2.0","id":3}`, strings.Repeat("x", MaxMessageBytes+1),
		`{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"scavenger"}}` + "\r",
		`{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"scavenger","_meta":{"progressToken":1}}}`,
		`{"jsonrpc":"2.0","id":6,"method":"ping"}`,
	}, "\n"))
	assert.Len(t, lines, 9)
	assert.Subset(t, lines, []string{
		`{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"the message is not valid JSON"}}`,
		`{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"a batch must have 1 to 64 messages"}}`,
		`{"jsonrpc":"2.0","id":2,"error":{"code":-32600,"message":"the message is not JSON-RPC 2.0"}}`,
		`{"jsonrpc":"2.0","id":3,"error":{"code":-32600,"message":"the request has no method"}}`,
		`{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"the message is larger than 8 MiB"}}`,
		`{"jsonrpc":"2.0","id":4,"result":{"content":[{"type":"text","text":"clean"}]}}`,
		`{"jsonrpc":"2.0","id":5,"result":{"content":[{"type":"text","text":"clean"}]}}`,
		`{"jsonrpc":"2.0","id":6,"result":{}}`,
	})
	assert.Contains(t, strings.Join(lines, "\n"), `"protocolVersion":"2025-03-26"`, "no newer version than was asked for")
}

func TestACancelledCallIsAuditedAndGetsNoReply(t *testing.T) {
	endless := hostile.Cases[slices.IndexFunc(hostile.Cases,
		func(c hostile.Case) bool { return c.Name == "endless_loop" })]
	input, home := greeting, t.TempDir()
	for id := range 200 {
		input += fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"endless_loop"}}
{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%[1]d}}
`, id)
	}
	assert.Len(t, transcript(t, serverOf(t, home, endless), input), 1, "only initialize is answered")
	page, err := audit.Search(filepath.Join(home, "data", "audit.jsonl"), audit.Query{Status: audit.Cancelled})
	require.NoError(t, err)
	assert.Len(t, page.Records, 200)
}

func TestBatchesAreAnsweredInTheVersionThatHasThem(t *testing.T) {
	const ping = `{"jsonrpc":"2.0","id":2,"method":"ping"}`
	const batch = `[{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"scavenger"}},` + ping + `,7]`
	const notices = `[{"jsonrpc":"2.0","method":"notifications/initialized"}]`
	lines := transcript(t, scavengerServer(t), greeting+batch+"\n"+notices)
	require.Len(t, lines, 2)
	var replies []json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(slices.Min(lines)), &replies))
	assert.ElementsMatch(t, []json.RawMessage{
		[]byte(`{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"clean"}]}}`),
		[]byte(`{"jsonrpc":"2.0","id":2,"result":{}}`),
		[]byte(`{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"the message is not JSON-RPC 2.0"}}`),
	}, replies)

	later := strings.Replace(greeting, "2025-03-26", "2025-06-18", 1)
	assert.Contains(t, strings.Join(transcript(t, scavengerServer(t), later+batch), ""), "has no batches")
	tooMany := "[" + strings.Repeat(ping+",", maxBatch) + ping + "]"
	assert.Contains(t, strings.Join(transcript(t, scavengerServer(t), greeting+tooMany), ""), "1 to 64 messages")
}

func TestOnlyAToolsArgumentsMayBeLarge(t *testing.T) {
	call := func(member string) string {
		values := strings.Repeat("{},", maxEnvelopeBytes) + "{}"
		line := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"scavenger","` +
			member + `":{"a":[` + values + `]}}}`
		return strings.Join(transcript(t, scavengerServer(t), greeting+line), "")
	}
	assert.Contains(t, call("_meta"), `"id":1,"error":{"code":-32600,"message":"the message is larger than 64 KiB`)
	assert.Contains(t, call("arguments"), "scavenger takes no arguments")
}

// FuzzFraming checks that only JSON-RPC comes out, and that a request after any
// bytes at all is still answered.
func FuzzFraming(f *testing.F) {
	s := scavengerServer(f)
	for _, seed := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"scavenger","arguments":{}}}`,
		`{"jsonrpc":"2.0","id":1.5,"method":"tools/list"}` + "\n" + `{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"security-analyst"}}`,
		`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`,
		`{"jsonrpc":"2.0","id":null,"method":"tools/call","params":null}`, `{"jsonrpc":"2.0","id":7,"result":{}}`, greeting,
		`{"jsonrpc":"2.0","id":2,"method":"subscriptions/listen","params":{"notifications":{},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		const last = `{"jsonrpc":"2.0","id":"the very last","method":"ping"}`
		lines := transcript(t, s, greeting+input+"\n"+last)
		for _, line := range lines {
			var messages []struct{ JSONRPC string }
			require.NoError(t, json.Unmarshal([]byte("["+strings.Trim(line, "[]")+"]"), &messages), line)
			for _, message := range messages {
				require.Equal(t, "2.0", message.JSONRPC, line)
			}
		}
		require.Contains(t, lines, `{"jsonrpc":"2.0","id":"the very last","result":{}}`)
	})
}

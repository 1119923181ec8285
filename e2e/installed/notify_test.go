package installed

import (
	"context"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/e2e/hostile"
)

func TestAnHTTPClientIsToldThatTheToolsChanged(t *testing.T) {
	const token = "the-default-agent"
	for _, version := range []string{"2025-06-18", "2026-07-28"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			o := newOperator(t)
			server := harness.StartHTTP(t, harness.Options{Home: o.home, Env: []string{"ZTMCP_ACCESS_TOKEN=" + token}})
			s := &harness.Server{ToolsChanged: make(chan struct{}, 100)}
			client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
				ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) {
					s.ToolsChanged <- struct{}{}
				},
			})
			var err error
			options := &mcp.ClientSessionOptions{ProtocolVersion: version}
			s.ClientSession, err = client.Connect(t.Context(), server.Transport(token), options)
			require.NoError(t, err)
			defer s.Close()
			require.Equal(t, version, s.InitializeResult().ProtocolVersion)

			o.add("late", answering(hostile.Cordon, "peek", "text"))
			awaitChange(t, s)
			assert.Contains(t, toolNames(t, s), "peek")

			o.add("late", answering(hostile.Cordon, "look", "text"), "--replace")
			awaitChange(t, s)
			assert.Contains(t, toolNames(t, s), "look")
			assert.NotContains(t, toolNames(t, s), "peek")

			o.ok("module", "remove", "late")
			awaitChange(t, s)
			assert.NotContains(t, toolNames(t, s), "look")
		})
	}
}

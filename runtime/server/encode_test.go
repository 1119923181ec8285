package server

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMessagesAreEncodedAsTheSDKWould(t *testing.T) {
	for _, raw := range []any{7.0, `"}<`} {
		id, err := jsonrpc.MakeID(raw)
		require.NoError(t, err)
		for _, message := range []jsonrpc.Message{
			&jsonrpc.Response{ID: id, Result: json.RawMessage(`{"text":"<a>\n"}`)},
			&jsonrpc.Response{ID: id, Error: errors.New("no")},
			&jsonrpc.Response{ID: id},
			&jsonrpc.Request{Method: "notifications/progress"},
		} {
			want, err := jsonrpc.EncodeMessage(message)
			require.NoError(t, err)
			got, err := encode(message)
			require.NoError(t, err)
			assert.Equal(t, string(want), string(got))
		}
	}
}

package server

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"cordon/runtime/gate"
)

const (
	// MaxMessageBytes bounds one JSON-RPC message, or one batch of them.
	MaxMessageBytes = 4 * gate.MaxArgumentBytes
	// maxEnvelopeBytes bounds all of a message but a tool's arguments. The SDK
	// decodes that part into values many times its size.
	maxEnvelopeBytes = 64 << 10
	maxBatch         = 64
	// lastBatchVersion is the last version of MCP that has batches.
	lastBatchVersion = "2025-03-26"
)

// A message is a request or a notification, with what the transports need to know of it.
type message struct {
	*jsonrpc.Request
	// refusal, if set, is the reply to something that is neither.
	refusal []byte
}

// split returns the messages in a line or a body. A response is left out, since
// this server asks the client nothing.
func split(text []byte, version string) (messages []message, isBatch bool) {
	tooLarge := len(text) > MaxMessageBytes
	text = trim(text)
	refused := func(code int64, why string) ([]message, bool) {
		return []message{{refusal: refusal(nil, code, why)}}, false
	}
	switch {
	case tooLarge:
		return refused(jsonrpc.CodeInvalidRequest, "the message is larger than 8 MiB")
	case !json.Valid(text):
		return refused(jsonrpc.CodeParseError, "the message is not valid JSON")
	case text[0] != '[':
		return appendMessage(nil, text), false
	case version > lastBatchVersion:
		return refused(jsonrpc.CodeInvalidRequest, "this version of MCP has no batches")
	}
	var batch [maxBatch + 1]json.RawMessage
	_ = json.Unmarshal(text, &batch) // it is a valid array, of which this takes what fits
	if batch[0] == nil || batch[maxBatch] != nil {
		return refused(jsonrpc.CodeInvalidRequest, fmt.Sprintf("a batch must have 1 to %d messages", maxBatch))
	}
	for i := 0; batch[i] != nil; i++ {
		messages = appendMessage(messages, batch[i])
	}
	return messages, true
}

// trim removes white space, and the byte-order mark that a Windows shell sends.
func trim(text []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff"))) }

func appendMessage(messages []message, text []byte) []message {
	decoded, err := jsonrpc.DecodeMessage(text)
	request, isRequest := decoded.(*jsonrpc.Request)
	if isRequest && len(text) <= maxEnvelopeBytes {
		return append(messages, message{Request: request})
	}
	var parts struct {
		ID, Result, Error json.RawMessage
		Params            struct{ Arguments json.RawMessage }
	}
	_ = json.Unmarshal(text, &parts) // a part of the wrong type stays empty
	why := "the message is not JSON-RPC 2.0"
	switch {
	case isRequest && request.Method == "tools/call" && len(text)-len(parts.Params.Arguments) <= maxEnvelopeBytes:
		return append(messages, message{Request: request})
	case isRequest:
		why = "the message is larger than 64 KiB, not counting a tool's arguments"
	case err == nil && (parts.Result != nil || parts.Error != nil):
		return messages
	case err == nil:
		why = "the request has no method"
	}
	return append(messages, message{refusal: refusal(parts.ID, jsonrpc.CodeInvalidRequest, why)})
}

// refusal returns an error reply. The SDK's encoder cannot write the null id that it may need.
func refusal(id json.RawMessage, code int64, why string) []byte {
	if len(id) == 0 || !bytes.ContainsAny(id[:1], `"-0123456789`) {
		id = json.RawMessage("null")
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`, id, code, why)
}

// params are those that a transport acts on.
type params struct {
	ProtocolVersion string `json:"protocolVersion"`
	// RequestID is a string or a number, as the SDK takes it.
	RequestID any `json:"requestId"`
	Meta      struct {
		ProgressToken json.RawMessage `json:"progressToken"`
	} `json:"_meta"`
}

func (m message) params() (p params) {
	_ = json.Unmarshal(m.Params, &p) // the SDK reports what is malformed
	return p
}

// cancels returns the id of the request that the message cancels, if it does.
func (m message) cancels() (jsonrpc.ID, bool) {
	if m.Method != "notifications/cancelled" {
		return jsonrpc.ID{}, false
	}
	id, err := jsonrpc.MakeID(m.params().RequestID)
	return id, err == nil && id.IsValid()
}

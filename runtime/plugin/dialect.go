package plugin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
	"cordon/runtime/wasm"
)

// A dialect is one convention for offering MCP tools from an Extism plug-in.
type dialect struct {
	// list and call are exports.
	list, call string
	// callFormat wraps the object that has the tool's name and arguments.
	listInput, callFormat string
}

var dialects = []dialect{
	// hyper-mcp v2
	{"list_tools", "call_tool", `{"context":{"id":1,"_meta":{}}}`, `{"context":{"id":1,"_meta":{}},"request":%s}`},
	// hyper-mcp v1 and mcp.run
	{"describe", "call", "", `{"params":%s}`},
}

func dialectOf(info *wasm.Info) *dialect {
	for i, d := range dialects {
		if slices.Contains(info.Exports, d.list) && slices.Contains(info.Exports, d.call) {
			return &dialects[i]
		}
	}
	return nil
}

// Is reports whether a module is written for Extism.
func Is(info *wasm.Info) bool { return len(info.Names(KernelNamespace)) > 0 }

// WantsNetwork reports whether a plug-in can try an HTTP request.
func WantsNetwork(info *wasm.Info) bool {
	return slices.Contains(info.Names(KernelNamespace), "http_request")
}

// CheckExports refuses a plug-in that offers no tools.
func CheckExports(info *wasm.Info) error {
	if dialectOf(info) == nil {
		return trail.Faultf("bad_module", abi.Invalid,
			"it offers no tools: an Extism plug-in must export list_tools and call_tool, or describe and call")
	}
	return nil
}

// callInput translates an encoded abi.Call.
func (d *dialect) callInput(input []byte) ([]byte, error) {
	var call abi.Call
	if err := abi.Decode(input, &call); err != nil {
		return nil, err
	}
	request, err := json.Marshal(struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	}{call.Tool, call.Body})
	return fmt.Appendf(nil, d.callFormat, request), err
}

// result is MCP's CallToolResult.
type result struct {
	Content []struct {
		Type     string  `json:"type"`
		Text     *string `json:"text"`
		URI      string  `json:"uri"`
		Resource struct {
			Text *string `json:"text"`
		} `json:"resource"`
	} `json:"content"`
	Structured json.RawMessage `json:"structuredContent"`
	IsError    bool            `json:"isError"`
}

// resultText makes one block of text from a plug-in's result, and names the
// parts that are not text.
func resultText(output []byte) ([]byte, error) {
	var r result
	if err := json.Unmarshal(output, &r); err != nil || r.Content == nil && r.Structured == nil {
		return nil, trail.Faultf("no_result", abi.Failed, "the tool returned without a result in MCP's form")
	}
	var parts []string
	for _, part := range r.Content {
		switch text := cmp.Or(part.Text, part.Resource.Text); {
		case text != nil:
			parts = append(parts, *text)
		case part.URI != "":
			parts = append(parts, part.URI)
		default:
			parts = append(parts, fmt.Sprintf("[%.16s left out: not text]", cmp.Or(part.Type, "a part")))
		}
	}
	if parts == nil && string(r.Structured) != "null" {
		parts = []string{string(r.Structured)}
	}
	text := strings.Join(parts, "\n")
	if r.IsError {
		return nil, &abi.Error{Code: abi.Failed, Message: cmp.Or(text, "the tool failed, and gave no cause")}
	}
	return []byte(text), nil
}

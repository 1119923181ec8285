// Package server speaks MCP, and hands every call to the gate. It trusts
// nothing that a client sends, and holds no tool's logic.
package server

import (
	"context"
	_ "embed"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cordon/runtime/gate"
	"cordon/runtime/policy"
)

// Prompt is the security-analyst prompt.
//
//go:embed prompt.txt
var Prompt string

const (
	policyResource = "vertex://security-policy"
	policyTool     = "get_security_policy"
)

// Server is one gate's MCP face. Every call goes through the MCP SDK.
type Server struct {
	gate *gate.Gate
	mcp  *mcp.Server
}

// A caller is what a transport knows of a request, and the SDK does not.
type caller struct {
	token string
	// context returns the context that ends when the client cancels or goes.
	context func(*mcp.RequestExtra) context.Context
}

type callerKey struct{}

// withCaller prepares the context that a transport gives the SDK, whose handlers keep only its values.
func withCaller(ctx context.Context, token string, own func(*mcp.RequestExtra) context.Context) context.Context {
	return context.WithValue(ctx, callerKey{}, caller{token, own})
}

// New returns a server.
func New(g *gate.Gate, p *policy.Policy, version string) *Server {
	s := &Server{gate: g}
	capabilities := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}
	hasResource := slices.ContainsFunc(g.Tools(), func(t *gate.Tool) bool { return t.Name == policyTool })
	if hasResource {
		capabilities.Resources = &mcp.ResourceCapabilities{}
	}
	if !p.SourceFree() {
		capabilities.Prompts = &mcp.PromptCapabilities{}
	}
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: p.Name, Version: version}, &mcp.ServerOptions{Capabilities: capabilities})
	for _, tool := range Definitions(g) {
		s.mcp.AddTool(tool, s.callTool)
	}
	// Aliases and unknown names go through the gate too, and into the audit log.
	s.mcp.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			call, ok := request.(*mcp.CallToolRequest)
			if !ok || call.Params == nil || slices.ContainsFunc(g.Tools(), func(t *gate.Tool) bool { return t.Name == call.Params.Name }) {
				return next(ctx, method, request)
			}
			result, err := s.callTool(ctx, call)
			if err != nil {
				return nil, err
			}
			return result, nil
		}
	})
	if hasResource {
		s.mcp.AddResource(&mcp.Resource{
			URI: policyResource, Name: "security-policy", MIMEType: "application/json", Description: "What this server may reach, and its limits.",
		}, s.readPolicy)
	}
	if !p.SourceFree() {
		s.mcp.AddPrompt(&mcp.Prompt{Name: "security-analyst", Description: "How to investigate and report as a defensive security analyst."}, getPrompt)
	}
	return s
}

// Definitions returns the tools as tools/list gives them.
func Definitions(g *gate.Gate) []*mcp.Tool {
	tools, closed := []*mcp.Tool{}, false
	for _, t := range g.Tools() {
		annotations := &mcp.ToolAnnotations{ReadOnlyHint: t.ReadOnly, OpenWorldHint: &closed}
		tools = append(tools, &mcp.Tool{Name: t.Name, Description: gate.Visible(t.Description), InputSchema: g.Schema(t), Annotations: annotations})
	}
	return tools
}

// call takes a request to the gate, as its transport's caller.
func (s *Server) call(ctx context.Context, extra *mcp.RequestExtra, request gate.Request) gate.Result {
	from := ctx.Value(callerKey{}).(caller)
	request.Token = from.token
	return s.gate.Call(from.context(extra), request)
}

func (s *Server) callTool(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	request := gate.Request{Tool: r.Params.Name, Arguments: r.Params.Arguments}
	if token := r.Params.GetProgressToken(); token != nil {
		request.Progress = func(elapsed time.Duration, bytesRead int64) {
			// Progress is an extra: a client that cannot take it still gets its result.
			_ = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: elapsed.Seconds(), Message: gate.ProgressText(elapsed, bytesRead),
			})
		}
	}
	result := s.call(ctx, r.Extra, request)
	if result.NoSuchTool {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: result.Text}
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result.Text}}, IsError: result.IsError}, nil
}

func (s *Server) readPolicy(ctx context.Context, r *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	result := s.call(ctx, r.Extra, gate.Request{Tool: policyTool})
	if result.IsError {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: result.Text}
	}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: policyResource, MIMEType: "application/json", Text: result.Text}}}, nil
}

func getPrompt(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: Prompt}}}}, nil
}

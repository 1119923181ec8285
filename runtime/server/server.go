// Package server speaks MCP, and hands every call to the gate. It trusts
// nothing that a client sends, and holds no tool's logic.
package server

import (
	"context"
	"maps"
	"os"
	"reflect"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cordon/hostfuncs"
	"cordon/runtime/gate"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
)

const (
	policyResource = "vertex://security-policy"
	policyTool     = "get_security_policy"
)

// Server is one gate's MCP face. Every call goes through the MCP SDK.
type Server struct {
	gate   *gate.Gate
	policy *policy.Policy
	mcp    *mcp.Server
	// toolsChanged reaches the clients that the SDK does not know of.
	toolsChanged broadcast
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
	s := &Server{gate: g, policy: p}
	isOpen := p.Profile.Fixed == nil
	hasResource := s.lists(policyTool)
	capabilities := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: isOpen}}
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: p.Name, Version: version}, &mcp.ServerOptions{Capabilities: capabilities})
	for _, tool := range Definitions(g.Registry()) {
		s.mcp.AddTool(tool, s.callTool)
	}
	s.mcp.AddReceivingMiddleware(s.passUnlisted)
	if hasResource {
		capabilities.Resources = &mcp.ResourceCapabilities{}
		s.mcp.AddResource(&mcp.Resource{
			URI: policyResource, Name: "security-policy", MIMEType: "application/json",
			Description: "What this server may reach, and its limits.",
		}, s.readPolicy)
	}
	if isOpen {
		capabilities.Prompts = &mcp.PromptCapabilities{}
		prompt := Prompt(p.Toolsets)
		s.addPrompt("security-analyst", "How to investigate as a defensive security analyst.", prompt)
		s.addPrompt("security-report", "The same, with the format of a full report.", prompt+ReportFormat)
	}
	return s
}

func (s *Server) lists(name string) bool {
	return slices.ContainsFunc(s.gate.Registry().Listed, func(t *registry.Tool) bool { return t.ListedName == name })
}

// passUnlisted takes aliases and unknown names through the gate too, and into the audit log.
func (s *Server) passUnlisted(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		call, ok := request.(*mcp.CallToolRequest)
		if !ok || call.Params == nil || s.lists(call.Params.Name) {
			return next(ctx, method, request)
		}
		result, err := s.callTool(ctx, call)
		if err != nil {
			return nil, err
		}
		return result, nil
	}
}

// Definitions returns the tools as tools/list gives them.
func Definitions(r *registry.Registry) []*mcp.Tool {
	tools := []*mcp.Tool{}
	for _, t := range r.Listed {
		tools = append(tools, &mcp.Tool{
			Name: t.ListedName, Description: registry.Visible(t.Description), InputSchema: r.Schema(t),
			Annotations: &mcp.ToolAnnotations{
				ReadOnlyHint:  !t.Effects.Any(hostfuncs.Writes),
				OpenWorldHint: new(t.Effects.Any(hostfuncs.ReachesNetwork)),
			},
		})
	}
	return tools
}

// Watch serves the modules that are added, replaced or removed, and tells the client, until ctx ends.
func (s *Server) Watch(ctx context.Context) {
	modified := func() time.Time {
		info, err := os.Stat(s.policy.ModulesDir())
		if err != nil {
			return time.Time{}
		}
		return info.ModTime()
	}
	// The first look covers whatever came since the gate read the folder.
	var seen time.Time
	for ticker := time.Tick(time.Second / 2); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker:
		}
		if now := modified(); !now.Equal(seen) {
			seen = now
			s.swap(s.gate.Registry().Reload())
		}
	}
}

func (s *Server) swap(next *registry.Registry) {
	if !reflect.DeepEqual(Definitions(s.gate.Registry()), Definitions(next)) {
		defer s.toolsChanged.send()
	}
	stale := map[string]*mcp.Tool{}
	for _, tool := range Definitions(s.gate.Registry()) {
		stale[tool.Name] = tool
	}
	for _, tool := range Definitions(next) {
		if !reflect.DeepEqual(tool, stale[tool.Name]) {
			s.mcp.AddTool(tool, s.callTool)
		}
		delete(stale, tool.Name)
	}
	s.gate.Swap(next)
	s.mcp.RemoveTools(slices.Collect(maps.Keys(stale))...)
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
		request.Progress = func(elapsed time.Duration, text string) {
			// Progress is an extra: a client that cannot take it still gets its result.
			_ = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: elapsed.Seconds(), Message: text,
			})
		}
	}
	result := s.call(ctx, r.Extra, request)
	if result.NoSuchTool {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: result.Text}
	}
	if result.IsError {
		result.Text = inviteRetry(result.Text)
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

func (s *Server) addPrompt(name, description, text string) {
	get := func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		message := &mcp.PromptMessage{Role: "user", Content: &mcp.TextContent{Text: text}}
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{message}}, nil
	}
	s.mcp.AddPrompt(&mcp.Prompt{Name: name, Description: description}, get)
}

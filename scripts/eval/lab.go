package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A lab is Cordon's made-up case in a folder, with a state folder in which its feed and advisories are installed.
type lab struct {
	binary, folder string
	state          string
	servers        map[string]*server
}

// A server is `cordon serve` with some toolsets.
type server struct {
	session *mcp.ClientSession
	tools   []tool
	prompt  string
}

func newLab(ctx context.Context, o options, folder string) (*lab, error) {
	l := &lab{binary: o.binary, folder: folder, servers: map[string]*server{}}
	l.state = cmp.Or(o.state, filepath.Join(folder, "state"))
	for _, args := range [][]string{
		{"lab", l.root()},
		{"data", "add", "feeds", filepath.Join(l.root(), "feeds", "stix.json")},
		{"data", "add", "osv", filepath.Join(l.root(), "advisories")},
	} {
		if output, err := l.command(ctx, args...).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("cordon %s: %w\n%s", args[0], err, output)
		}
	}
	return l, nil
}

func (l *lab) root() string { return filepath.Join(l.folder, "lab") }

// command runs Cordon without the user's own settings.
func (l *lab) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, l.binary, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "CORDON_") || says(variable, `^(VCMCP|ZTMCP|VXI)_`)
	})
	cmd.Env = append(cmd.Env, "CORDON_HOME="+l.state)
	return cmd
}

// serve starts a server, or returns the one that has these toolsets.
func (l *lab) serve(ctx context.Context, toolsets string) (*server, error) {
	if s := l.servers[toolsets]; s != nil {
		return s, nil
	}
	flags := []string{"--root", l.root(), "--toolsets", toolsets}
	// The MCP client would sort each schema's keys, and a model reads them in the server's order.
	listing, err := l.command(ctx, append([]string{"tools", "--json"}, flags...)...).Output()
	if err != nil {
		return nil, fmt.Errorf("cordon tools: %w", err)
	}
	var listed []struct {
		Name, Description string
		InputSchema       json.RawMessage
	}
	if err := json.Unmarshal(listing, &listed); err != nil {
		return nil, err
	}
	prompt, err := l.command(ctx, append([]string{"prompt"}, flags...)...).Output()
	if err != nil {
		return nil, fmt.Errorf("cordon prompt: %w", err)
	}
	s := &server{prompt: string(prompt)}
	for _, t := range listed {
		s.tools = append(s.tools, tool{"function", function{t.Name, t.Description, t.InputSchema}})
	}
	transport := &mcp.CommandTransport{Command: l.command(ctx, append([]string{"serve"}, flags...)...)}
	if s.session, err = mcp.NewClient(&mcp.Implementation{Name: "eval"}, nil).Connect(ctx, transport, nil); err != nil {
		return nil, err
	}
	l.servers[toolsets] = s
	return s, nil
}

func (l *lab) close() {
	for _, s := range l.servers {
		_ = s.session.Close() // the results are in
	}
}

// call returns what the model is shown: the result, or why there is none.
func (s *server) call(ctx context.Context, c toolCall) (text string, succeeded bool) {
	arguments := json.RawMessage(c.Function.Arguments)
	if !json.Valid(arguments) {
		return "the arguments are not valid JSON", false
	}
	result, err := s.session.CallTool(ctx, &mcp.CallToolParams{Name: c.Function.Name, Arguments: arguments})
	if err != nil {
		return err.Error(), false
	}
	for _, content := range result.Content {
		if part, isText := content.(*mcp.TextContent); isText {
			text += part.Text
		}
	}
	return text, !result.IsError
}

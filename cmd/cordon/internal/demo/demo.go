// Package demo drives the real server, over stdio and with a real MCP client,
// through a small lab. It fails if an answer is not the one that it narrates.
package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cordon/cmd/cordon/internal/lab"
)

// A scene is one part of the demo. Each has its own file, and adds itself.
type scene struct {
	order int
	play  func(*stage)
}

var scenes []scene

// A stage runs the scenes. After its first error, it does nothing more.
type stage struct {
	ctx     context.Context
	out     io.Writer
	program string
	// lab is the folder with the case, and home a throwaway state folder.
	lab, home string
	err       error
}

// Run plays the demo with the cordon binary at program. It leaves nothing behind.
// A short one has only the first scene and the last.
func Run(ctx context.Context, program string, out io.Writer, short bool) error {
	dir, err := os.MkdirTemp("", "cordon-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s := &stage{ctx: ctx, out: out, program: program, lab: filepath.Join(dir, "lab"), home: filepath.Join(dir, "state")}
	s.err = lab.Write(s.lab)
	for i, scene := range slices.SortedFunc(slices.Values(scenes), func(a, b scene) int { return cmp.Compare(a.order, b.order) }) {
		if s.err == nil && (!short || i == 0 || i == len(scenes)-1) {
			scene.play(s)
		}
	}
	return s.err
}

// say prints a heading.
func (s *stage) say(heading string) {
	if s.err == nil {
		fmt.Fprintf(s.out, "\n== %s\n", heading)
	}
}

// command prepares cordon with the demo's state, and none of the user's settings.
func (s *stage) command(env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.ctx, s.program, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		prefix, _, _ := strings.Cut(entry, "_")
		return slices.Contains([]string{"CORDON", "VCMCP", "ZTMCP", "VXI"}, prefix)
	})
	cmd.Env = append(append(cmd.Env, "CORDON_HOME="+s.home), env...)
	return cmd
}

// show prints an answer, and checks that it holds what the scene promised.
func (s *stage) show(answer, want string) string {
	fmt.Fprintln(s.out, "  "+strings.ReplaceAll(strings.TrimSpace(answer), "\n", "\n  "))
	if !strings.Contains(answer, want) && s.err == nil {
		s.err = fmt.Errorf("the answer above should have held %q", want)
	}
	return answer
}

// run shows a command, whose output must hold want.
func (s *stage) run(want string, args ...string) string {
	if s.err != nil {
		return ""
	}
	fmt.Fprintln(s.out, "$ cordon", strings.Join(args, " "))
	var output []byte
	output, s.err = s.command(nil, args...).CombinedOutput()
	return s.show(string(output), want)
}

// args are a tool's arguments.
type args map[string]string

// A caller shows a tool call, whose answer must hold want.
type caller func(tool string, a args, want string) string

// serve starts `cordon serve` with flags and more environment, for the length of use.
func (s *stage) serve(env, flags []string, use func(call caller)) {
	if s.err != nil {
		return
	}
	cmd := s.command(env, append([]string{"serve"}, flags...)...)
	cmd.Stderr = os.Stderr
	var session *mcp.ClientSession
	if session, s.err = mcp.NewClient(&mcp.Implementation{Name: "cordon-demo"}, nil).Connect(s.ctx, &mcp.CommandTransport{Command: cmd}, nil); s.err != nil {
		return
	}
	defer session.Close()
	use(func(tool string, a args, want string) string {
		if s.err != nil {
			return ""
		}
		shown, _ := json.Marshal(a) // strings always encode
		fmt.Fprintf(s.out, "> %s %s\n", tool, strings.TrimPrefix(string(shown), "null"))
		var result *mcp.CallToolResult
		if result, s.err = session.CallTool(s.ctx, &mcp.CallToolParams{Name: tool, Arguments: a}); s.err != nil {
			return ""
		}
		return s.show(result.Content[0].(*mcp.TextContent).Text, want)
	})
}

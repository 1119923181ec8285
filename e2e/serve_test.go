package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/runtime/audit"
)

const handshake = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

func callLine(id int, tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`+"\n", id, tool, arguments)
}

// withHugeFile returns a root with "huge": some lines, a hole, and a last line.
func withHugeFile(t *testing.T, size int64) string {
	if runtime.GOOS == "windows" {
		t.Skip("the file would not be sparse")
	}
	root := harness.Tree(t, map[string]string{"a.txt": "hello\n", "huge": strings.Repeat("a line\n", 2000)})
	f, err := os.OpenFile(filepath.Join(root, "huge"), os.O_WRONLY, 0)
	require.NoError(t, err)
	defer f.Close()
	_, err = f.WriteAt([]byte("\nthe last line\n"), size)
	require.NoError(t, err)
	return root
}

func TestRequestsPipedInBeforeEOFAreAnswered(t *testing.T) {
	cmd, home := harness.Command(t, harness.Options{Args: []string{"--root", harness.Tree(t, map[string]string{"a.txt": "hello\n"})}})
	input := handshake + "not json\n"
	for id := 1; id <= 300; id++ {
		input += callLine(id, "read_text_file", `{"path":"a.txt"}`)
	}
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	output, err := cmd.Output()
	require.NoError(t, err)
	assert.Empty(t, stderr.String(), "a host shows all of stderr as errors")
	for line := range strings.Lines(string(output)) {
		require.True(t, strings.HasPrefix(line, `{"jsonrpc":"2.0",`) && json.Valid([]byte(line)), line)
	}
	assert.Equal(t, 300, strings.Count(string(output), `hello\n`))
	assert.Equal(t, 1, strings.Count(string(output), `"code":-32700`))
	report, err := audit.Verify(filepath.Join(home, "data", "audit.jsonl"))
	require.NoError(t, err)
	assert.EqualValues(t, 300, report.Records)
}

func TestACallStopsWhenItIsCancelledOrItsHostDies(t *testing.T) {
	root := withHugeFile(t, 1<<38)
	for name, stop := range map[string]func(in io.WriteCloser, out io.Closer){
		"cancelled": func(in io.WriteCloser, _ io.Closer) {
			_, _ = io.WriteString(in, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}`+"\n")
			_ = in.Close()
		},
		"host dies": func(in io.WriteCloser, out io.Closer) { _, _ = in.Close(), out.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			cmd, home := harness.Command(t, harness.Options{Args: []string{"--root", root}})
			in, err := cmd.StdinPipe()
			require.NoError(t, err)
			out, err := cmd.StdoutPipe()
			require.NoError(t, err)
			require.NoError(t, cmd.Start())
			replies := bufio.NewScanner(out)
			for _, request := range []string{
				handshake, callLine(1, "hash_file", `{"path":"a.txt"}`), callLine(2, "hash_file", `{"path":"huge"}`) + callLine(3, "hash_file", `{"path":"a.txt"}`),
			} {
				_, _ = io.WriteString(in, request)
				require.True(t, replies.Scan())
			}
			stop(in, out)
			require.NoError(t, cmd.Wait())
			records, err := audit.Tail(filepath.Join(home, "data", "audit.jsonl"), 1)
			require.NoError(t, err)
			assert.Equal(t, audit.Cancelled, records[0].Status, "left alone, it would have timed out")
		})
	}
}

func TestTheSDKsClientCanCancel(t *testing.T) {
	s := harness.Start(t, harness.Options{Args: []string{"--root", withHugeFile(t, 1<<38)}})
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	_, err := s.CallTool(ctx, &mcp.CallToolParams{Name: "hash_file", Arguments: harness.Args{"path": "huge"}})
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.Eventually(t, func() bool {
		records, _ := audit.Tail(s.AuditFile(), 1)
		return len(records) == 1 && records[0].Status == audit.Cancelled
	}, 10*time.Second, 10*time.Millisecond)
}

func TestASearchPastItsDeadlineReturnsWhatItFound(t *testing.T) {
	s := harness.Start(t, harness.Options{Args: []string{"--root", withHugeFile(t, 1<<38)}, Env: []string{"VCMCP_MAX_COMMAND_SECONDS=2"}})
	assert.Regexp(t, `^a.txt:1: hello\n\[INCOMPLETE: stopped at the time limit, at huge byte \d+.*total unknown`,
		s.OK("search_text", harness.Args{"pattern": "hello"}))
	assert.Regexp(t, "^timeout: ", s.Fail("hash_file", harness.Args{"path": "huge"}))
	assert.Equal(t, audit.Timeout, s.LastRecord().Status)
}

func TestPagesOfAFiveGigabyteFile(t *testing.T) {
	s := harness.Start(t, harness.Options{Args: []string{"--root", withHugeFile(t, 5<<30)}, Policy: "[limits]\nmemory_mib = 16"})
	assert.Contains(t, s.OK("read_text_file", harness.Args{"path": "huge"}), "more follows")
	assert.Regexp(t, "^the last line\n", s.OK("read_text_file", harness.Args{"path": "huge", "tail_lines": 1}))
	assert.Contains(t, s.OK("read_text_file", harness.Args{"path": "huge", "offset": 4 << 30}), "[4096 NUL bytes]")
}

func TestABrokenPolicyIsServedWithNothingGranted(t *testing.T) {
	s := harness.Start(t, harness.Options{Args: []string{"--root", harness.Tree(t, map[string]string{"a.txt": "hello\n"})}, Policy: "[limits]\ncall_second = 5"})
	assert.Regexp(t, `"problem":"Nothing is granted.*line 2: unknown key.*limits.call_seconds.*"roots":\[\].*"grants":\{\}`, s.OK("get_security_policy", nil))
	assert.Regexp(t, "^denied: nothing is granted.*line 2", s.Fail("read_text_file", harness.Args{"path": "a.txt"}))
}

func TestOwnStateAndLMStudiosAreUnreachableInsideARoot(t *testing.T) {
	root := harness.Tree(t, map[string]string{"a.txt": "canary\n", ".lmstudio/chats/1.json": "canary", "moved/2.json": "canary", "state/note": "canary"})
	harness.Write(t, filepath.Join(root, ".lmstudio-home-pointer"), filepath.Join(root, "moved")+"\r\n")
	s := harness.Start(t, harness.Options{Args: []string{"--root", root}, Home: filepath.Join(root, "state"), Env: []string{"HOME=" + root, "USERPROFILE=" + root}})
	for _, path := range []string{".lmstudio/chats/1.json", "moved/2.json", "state/note", "state/data/audit.jsonl"} {
		assert.Regexp(t, "^denied: .* protected", s.Fail("read_text_file", harness.Args{"path": path}))
		assert.Equal(t, []string{path}, s.LastRecord().Details.Refused)
	}
}

func TestTwoServersShareAStateFolder(t *testing.T) {
	o := harness.Options{Args: []string{"--root", harness.Tree(t, map[string]string{"a.txt": "hello\n"})}, Home: t.TempDir(), Policy: "[audit]\nmax_bytes = 8192"}
	var servers sync.WaitGroup
	for _, s := range []*harness.Server{harness.Start(t, o), harness.Start(t, o)} {
		servers.Go(func() {
			for range 100 {
				_, isError := s.Try("hash_file", harness.Args{"path": "a.txt"})
				assert.False(t, isError)
			}
		})
	}
	servers.Wait()
	report, err := audit.Verify(filepath.Join(o.Home, "data", "audit.jsonl"))
	require.NoError(t, err)
	assert.EqualValues(t, 200, report.Records)
	assert.Greater(t, report.Files, 1)
}

func TestToolDefinitionsSuitLocalModels(t *testing.T) {
	definitions := func(toolsets string) string {
		// Any program stands in for Semgrep, so that its tool is listed.
		s := harness.Start(t, harness.Options{Args: []string{"--toolsets", toolsets}, Policy: fmt.Sprintf("[semgrep]\nprogram = '%s'", harness.Binary(t))})
		list, err := s.ListTools(t.Context(), nil)
		require.NoError(t, err)
		for _, tool := range list.Tools {
			changes := strings.HasPrefix(tool.Name, "secure_") || tool.Name == "audit_recent" || tool.Name == "case_add"
			assert.Equal(t, !changes, tool.Annotations.ReadOnlyHint, tool.Name)
			var schema struct {
				Type       string
				Required   []string
				Properties map[string]struct {
					Type, Description string
					Enum              []string
					Default           json.RawMessage
				}
			}
			encoded, _ := json.Marshal(tool.InputSchema)
			decoder := json.NewDecoder(strings.NewReader(string(encoded)))
			decoder.DisallowUnknownFields()
			require.NoError(t, decoder.Decode(&schema), "%s has a keyword that some hosts reject", tool.Name)
			assert.NotNil(t, schema.Properties, tool.Name)
			for _, p := range schema.Properties {
				assert.Contains(t, []string{"string", "integer", "number", "boolean"}, p.Type)
			}
		}
		encoded, _ := json.Marshal(list)
		return string(encoded)
	}
	usual := definitions("files,host,code")
	assert.Contains(t, usual, "run_semgrep")
	assert.LessOrEqual(t, len(usual), 6500)
	triage := len(definitions("files,triage"))
	assert.LessOrEqual(t, triage, 9000)
	assert.LessOrEqual(t, len(definitions("files,triage,cases"))-triage, 1300)
	definitions("vault,review")
}

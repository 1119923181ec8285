//go:build soak && linux

package e2e

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/e2e/hostile"
	"cordon/runtime/audit"
)

// A soakCall is one kind of call, with its share and what its answer must hold.
type soakCall struct {
	weight                int
	tool, arguments, want string
	cancel                bool
}

const soakToken = "soak-token-0123456789abcdef"

var soakCalls = []soakCall{
	{3000, "read_text_file", `{"path":"logs/auth.log"}`, "more follows", false},
	{1500, "hash_file", `{"path":"logs/auth.log","algorithm":"all"}`, "sha512", false},
	{1500, "list_files", `{"glob":"*.log"}`, "logs/auth.log", false},
	{1500, "search_text", `{"pattern":"Accepted password","path":"logs"}`, "203.0.113.66", false},
	{200, "search_text", `{"pattern":"Failed .* from (\\S+)","path":"logs/auth.log","group_by":1}`, `212 \| 203`, false},
	{100, "extract_indicators", `{"path":"logs/auth.log"}`, "203.0.113.66", false},
	{200, "get_security_policy", `{}`, "toolsets_off", false},
	{200, "resolve_local_target", `{"target":"127.0.0.1"}`, "127.0.0.1", false},
	{100, "audit_recent", `{"access_token":"` + soakToken + `","limit":2}`, "records", false},
	{500, "read_text_file", `{"path":"../outside"}`, "denied", false},
	{300, "read_text_file", `{"file":1}`, "no argument", false},
	{200, "no_such_tool", `{}`, "there is no tool", false},
	{200, "search_text", `{"pattern":"absent","path":"huge"}`, "cancelled", true},
	{100, "endless_loop", `{}`, "cancelled", true},
	{100, "call_tree", `{}`, "cancelled", true},
	{100, "bad_result_pointer", `{}`, "pointer outside", false},
	{100, "huge_output", `{}`, "result is", false},
	{50, "memory_bomb", `{}`, "out of memory", false},
	{50, "foreign_handle", `{}`, "not open in this call", false},
	{2, "fill_loop", `{}`, "time limit", false},
	{2, "long_sleep", `{}`, "time limit", false},
	{2, "deep_recursion", `{}`, "stack|time limit", false},
}

// soakClient sends raw lines, so that it can send bad ones.
type soakClient struct {
	in         io.Writer
	writing    sync.Mutex
	waiting    sync.Map
	badReplies atomic.Int64
}

func (c *soakClient) send(line string) {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, _ = io.WriteString(c.in, line)
}

func (c *soakClient) listen(t *testing.T, out io.Reader) {
	lines := bufio.NewScanner(out)
	for lines.Buffer(nil, 1<<20); lines.Scan(); {
		var reply struct{ ID *int }
		if !assert.NoError(t, json.Unmarshal(lines.Bytes(), &reply)) || reply.ID == nil {
			c.badReplies.Add(1)
		} else if to, ok := c.waiting.LoadAndDelete(*reply.ID); ok {
			to.(chan string) <- lines.Text()
		} else {
			assert.Zero(t, *reply.ID, "a request was answered twice")
		}
	}
}

func (c *soakClient) call(t *testing.T, id int, call soakCall) {
	answered := make(chan string, 1)
	c.waiting.Store(id, answered)
	line := callLine(id, call.tool, call.arguments)
	if c.send(line); call.cancel {
		time.Sleep(time.Duration(id%8) * time.Millisecond)
		c.send(fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`+"\n", id))
		// It gets no reply. The count of audit records shows that it ended.
		time.Sleep(20 * time.Millisecond)
		return
	}
	select {
	case reply := <-answered:
		if !regexp.MustCompile(call.want).MatchString(reply) {
			t.Errorf("%s %s: %.300s", call.tool, call.arguments, reply)
		}
	case <-time.After(2 * time.Minute):
		t.Errorf("%s was not answered", call.tool)
	}
}

// A usage is what the server holds while idle.
type usage struct{ megabytes, descriptors int }

func usageOf(t *testing.T, pid int) (u usage) {
	time.Sleep(time.Second)
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	require.NoError(t, err)
	_, rest, _ := strings.Cut(string(status), "VmRSS:")
	_, _ = fmt.Sscan(rest, &u.megabytes)
	descriptors, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	require.NoError(t, err)
	return usage{u.megabytes >> 10, len(descriptors)}
}

// soak makes calls, 32 at a time, and returns the server's usage after each
// tenth of them, and its goroutines at the end.
func soak(t *testing.T, calls int) (usages []usage, goroutines int) {
	root, home := withHugeFile(t, 1<<38), harness.Home(t)
	lab := t.TempDir()
	harness.WriteLab(t, lab)
	require.NoError(t, os.CopyFS(root, os.DirFS(lab)))
	policy := "[audit]\nmax_bytes = 4000000\n"
	var mix []soakCall
	added := 0
	for _, call := range soakCalls {
		mix = append(mix, slices.Repeat([]soakCall{call}, call.weight)...)
		if i := slices.IndexFunc(hostile.Cases, func(c hostile.Case) bool { return c.Name == call.tool }); i >= 0 {
			file := filepath.Join(t.TempDir(), "m.wasm")
			harness.Write(t, file, string(hostile.Cases[i].Binary(hostile.Cordon)))
			add := exec.Command(harness.Binary(t), "module", "add", file, "--name", call.tool, "--grant", "files.read", "--yes")
			add.Env = harness.Environ(home)
			output, err := add.CombinedOutput()
			require.NoError(t, err, string(output))
			added++
			policy += fmt.Sprintf("[modules.%s]\nmemory_mib = %d\ncall_seconds = 1\n", call.tool, hostile.MemoryMiB)
		}
	}
	cmd, _ := harness.Command(t, harness.Options{
		Home: home, Policy: policy, Args: []string{"--root", root, "--toolsets", "files,host,triage,vault"}, Env: []string{"ZTMCP_ACCESS_TOKEN=" + soakToken},
	})
	var stderr strings.Builder
	cmd.Stderr = &stderr
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	c := &soakClient{in: in}
	go c.listen(t, out)
	c.send(handshake)
	for i, call := range soakCalls {
		c.call(t, calls+1+i, call)
	}

	var next, malformed atomic.Int64
	for tenth := 1; tenth <= 10 && !t.Failed(); tenth++ {
		var workers sync.WaitGroup
		for worker := range 32 {
			r := rand.New(rand.NewPCG(uint64(tenth), uint64(worker)))
			workers.Go(func() {
				for id := next.Add(1); id <= int64(calls*tenth/10); id = next.Add(1) {
					if r.IntN(100) == 0 {
						malformed.Add(1)
						c.send(`{"jsonrpc":"2.0","id":` + "\xff\n")
					}
					c.call(t, int(id), mix[r.IntN(len(mix))])
				}
			})
		}
		workers.Wait()
		next.Store(int64(calls * tenth / 10))
		usages = append(usages, usageOf(t, cmd.Process.Pid))
	}
	assert.Equal(t, malformed.Load(), c.badReplies.Load(), "each malformed line gets one error")

	// Go lists its goroutines when it is told to quit.
	require.NoError(t, cmd.Process.Signal(syscall.SIGQUIT))
	_ = cmd.Wait()
	require.True(t, strings.HasPrefix(stderr.String(), "SIGQUIT"), "%.2000s", stderr.String())
	report, err := audit.Verify(filepath.Join(home, "data", "audit.jsonl"))
	require.NoError(t, err)
	assert.EqualValues(t, added+len(soakCalls)+calls, report.Records, "every call has its record")
	return usages, len(regexp.MustCompile(`(?m)^goroutine [1-9]`).FindAllString(stderr.String(), -1))
}

func TestSoak(t *testing.T) {
	calls, err := strconv.Atoi(cmp.Or(os.Getenv("SOAK_CALLS"), "100000"))
	require.NoError(t, err)
	_, warmGoroutines := soak(t, 1000)
	start := time.Now()
	usages, goroutines := soak(t, calls)
	t.Logf("%d calls in %.0f s; {MB descriptors} after each tenth: %v; goroutines: %d after 1,000 calls, %d after all",
		calls, time.Since(start).Seconds(), usages, warmGoroutines, goroutines)
	require.Len(t, usages, 10)
	// The collector makes memory a saw-tooth, so compare its low points.
	low := func(part []usage) int {
		return slices.MinFunc(part, func(a, b usage) int { return a.megabytes - b.megabytes }).megabytes
	}
	assert.LessOrEqual(t, low(usages[6:]), low(usages[1:5])*5/4, "memory")
	assert.LessOrEqual(t, usages[9].descriptors, usages[1].descriptors, "descriptors")
	assert.LessOrEqual(t, goroutines, warmGoroutines+2, "goroutines")
}

//go:build soak && linux

package e2e

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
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
	{20, "query_event_log", `{"path":"parts","group_by":"source"}`, "203.0.113.66", false},
	{10, "detect_attacks", `{"path":"parts"}`, "cancelled", true},
	{50, "detect_attacks", `{"path":"files01"}`, "Hidden account", false},
	{50, "show_event", `{"ref":"logs/auth.log#348"}`, "deploy", false},
	{50, "scan_yara", `{"path":"desk"}`, "rules_matched", false},
	{50, "match_threat_intel", `{"path":"desk"}`, "Lantern", false},
	{50, "audit_dependencies", `{"path":"repo"}`, "lab-templates", false},
	{10, "case_add", `{"access_token":"` + soakToken + `","case":"c","note":"n","refs":"logs/auth.log#1"}`,
		"case", false},
	{50, "case_show", `{"access_token":"` + soakToken + `","case":"c"}`, "risk", false},
	{50, "query_wazuh", `{"what":"agents"}`, "web01", false},
	{20, "host_security_operation", `{"operation":"accounts"}`, "root", false},
	{10, "host_security_operation", `{"operation":"packages"}`, "total|could not check", false},
	{10, "get_host_security_summary", `{}`, "security_updates", false},
	{50, "hash_file", `{"path":"/var/log/auth.log"}`, "logs/auth.log", false},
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
		var reply struct {
			ID     *int
			Method string
		}
		err := json.Unmarshal(lines.Bytes(), &reply)
		if reply.Method == "notifications/tools/list_changed" { // the operator has added or removed a module
			continue
		}
		if !assert.NoError(t, err) || reply.ID == nil {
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

// A soakOperator changes a server's state from outside, as its operator would.
type soakOperator struct {
	t          *testing.T
	home, root string
}

func (o soakOperator) run(args ...string) {
	cmd := exec.Command(harness.Binary(o.t), args...)
	cmd.Env = harness.Environ(o.home)
	output, err := cmd.CombinedOutput()
	assert.NoError(o.t, err, string(output))
}

func (o soakOperator) addModule(name string, c hostile.Case) {
	file := filepath.Join(o.t.TempDir(), "m.wasm")
	harness.Write(o.t, file, string(c.Binary(hostile.Cordon)))
	o.run("module", "add", file, "--name", name, "--grant", "files.read", "--yes")
}

// churn updates two data sets, and adds or removes a module. The server must follow without a restart.
func (o soakOperator) churn(round int) {
	feed := filepath.Join(o.t.TempDir(), "daily.txt")
	harness.Write(o.t, feed, fmt.Sprintf("day%d.example\n", round))
	o.run("data", "add", "feeds", feed)
	o.run("data", "add", "osv", filepath.Join(o.root, "advisories"))
	if round%2 == 1 {
		o.run("module", "remove", "passing")
		return
	}
	i := slices.IndexFunc(hostile.Cases, func(c hostile.Case) bool { return c.Name == "exit" })
	o.addModule("passing", hostile.Cases[i])
}

// soakManager stands in for a Wazuh manager, and returns its connector.
func soakManager(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data":{"token":"a.b.c","affected_items":[{"name":"web01"}],"total_affected_items":1}}`)
	}))
	t.Cleanup(server.Close)
	return fmt.Sprintf("[connectors.manager]\nkind = 'wazuh'\nurl = %q\nuser = 'reader'\n"+
		"secret_env = 'SOAK_SECRET'\nrequests_per_minute = 100000\n", server.URL)
}

// auditedCalls counts the records of tool calls, as opposed to those of changes and requests.
func auditedCalls(t *testing.T, home string) (calls int) {
	log := filepath.Join(home, "data", "audit.jsonl")
	_, err := audit.Verify(log)
	require.NoError(t, err)
	files, _ := filepath.Glob(log + ".[0-9]*")
	for _, file := range append(files, log) {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for line := range bytes.Lines(text) {
			var r audit.Record
			require.NoError(t, json.Unmarshal(line, &r))
			if slices.ContainsFunc(soakCalls, func(c soakCall) bool { return c.tool == r.Tool }) {
				calls++
			}
		}
	}
	return calls
}

// soak makes calls, 32 at a time, and returns the server's usage after each
// tenth of them, and its goroutines at the end.
func soak(t *testing.T, calls int) (usages []usage, goroutines int) {
	root, home := withHugeFile(t, 1<<38), harness.Home(t)
	lab := t.TempDir()
	harness.WriteLab(t, lab)
	require.NoError(t, os.CopyFS(root, os.DirFS(lab)))
	log, err := os.ReadFile(filepath.Join(lab, "logs", "auth.log"))
	require.NoError(t, err)
	for i := range 4 { // enough to be read in parts
		harness.Write(t, filepath.Join(root, "parts", fmt.Sprint(i, ".syslog")), strings.Repeat(string(log), 40))
	}
	operator := soakOperator{t, home, root}
	operator.run("data", "add", "feeds", filepath.Join(root, "feeds", "stix.json"))
	operator.churn(0)
	policy := "[audit]\nmax_bytes = 4000000\n" + soakManager(t)
	var mix []soakCall
	for _, call := range soakCalls {
		mix = append(mix, slices.Repeat([]soakCall{call}, call.weight)...)
		if i := slices.IndexFunc(hostile.Cases, func(c hostile.Case) bool { return c.Name == call.tool }); i >= 0 {
			operator.addModule(call.tool, hostile.Cases[i])
			policy += fmt.Sprintf("[modules.%s]\nmemory_mib = %d\ncall_seconds = 1\n", call.tool, hostile.MemoryMiB)
		}
	}
	cmd, _ := harness.Command(t, harness.Options{
		Home: home, Policy: policy,
		Args: []string{"--root", root, "--toolsets", "files,host,triage,vault,cases,siem,review"},
		Env:  []string{"ZTMCP_ACCESS_TOKEN=" + soakToken, "SOAK_SECRET=made up for the soak"},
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
		workers.Go(func() { operator.churn(tenth) })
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
	assert.Equal(t, len(soakCalls)+calls, auditedCalls(t, home), "every call has its record")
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

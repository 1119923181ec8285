package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// args are a tool's arguments.
type args map[string]any

// A client is a minimal MCP client over stdio, so that what is timed is the server.
type client struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
	id  int
}

func binary() string { return must(filepath.Abs("bin/cordon")) }

// cordon prepares the binary with a state folder. Suites share the default
// one, and so its compile cache, unless env sets CORDON_HOME.
func cordon(env []string, arguments ...string) *exec.Cmd {
	cmd := exec.Command(binary(), arguments...)
	cmd.Env = append(append(os.Environ(), "CORDON_HOME="+filepath.Join(work, "state")), env...)
	cmd.Stderr = os.Stderr
	return cmd
}

// serve starts `cordon serve` with flags.
func serve(env []string, flags ...string) *client {
	return connect(cordon(env, append([]string{"serve"}, flags...)...))
}

func connect(cmd *exec.Cmd) *client {
	c := &client{cmd: cmd, in: must(cmd.StdinPipe()), out: bufio.NewReaderSize(must(cmd.StdoutPipe()), 1<<20)}
	check(cmd.Start())
	c.request("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	must(io.WriteString(c.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n"))
	return c
}

// request returns the reply's line, and the time from sending to having it.
func (c *client) request(method, params string) (line []byte, took time.Duration) {
	c.id++
	message := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", c.id, method, params)
	took = timed(func() {
		must(c.in.Write(message))
		line = must(c.out.ReadBytes('\n'))
	})
	return line, took
}

func callParams(tool string, a args) string {
	return fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, must(json.Marshal(a)))
}

// timeCall calls a tool that must succeed.
func (c *client) timeCall(tool string, a args) (string, time.Duration) {
	line, took := c.request("tools/call", callParams(tool, a))
	return resultText(line), took
}

// call is timeCall without the time.
func (c *client) call(tool string, a args) string {
	text, _ := c.timeCall(tool, a)
	return text
}

// job makes a job of one call.
func (c *client) job(tool string, a args) func() time.Duration {
	return func() time.Duration {
		_, took := c.timeCall(tool, a)
		return took
	}
}

func resultText(line []byte) string {
	var reply struct {
		Result struct {
			Content []struct{ Text string }
			IsError bool
		}
	}
	if check(json.Unmarshal(line, &reply)); reply.Result.IsError || len(reply.Result.Content) == 0 {
		panic(fmt.Sprintf("the call failed: %.500s", line))
	}
	return reply.Result.Content[0].Text
}

// pids returns those of the server and its children.
func (c *client) pids() []string {
	pids := []string{fmt.Sprint(c.cmd.Process.Pid)}
	for _, list := range must(filepath.Glob("/proc/" + pids[0] + "/task/*/children")) {
		children, _ := os.ReadFile(list) // a thread may have ended
		pids = append(pids, strings.Fields(string(children))...)
	}
	return pids
}

// megabytes returns a field of /proc/PID/status or smaps_rollup, summed over the
// server and its children. Pss counts a page that they share once. It is 0 where
// there is no /proc.
func (c *client) megabytes(field string) (total float64) {
	for _, pid := range c.pids() {
		status, _ := os.ReadFile("/proc/" + pid + "/status")
		rollup, _ := os.ReadFile("/proc/" + pid + "/smaps_rollup")
		_, rest, _ := strings.Cut(string(status)+string(rollup), "\n"+field+":")
		var kilobytes float64
		_, _ = fmt.Sscan(rest, &kilobytes)
		total += kilobytes / 1024
	}
	return total
}

func (c *client) close() {
	check(c.in.Close())
	check(c.cmd.Wait())
}

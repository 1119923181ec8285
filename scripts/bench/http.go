package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

func init() { suites["http"] = httpSuite }

// An httpClient is a minimal MCP client over one kept-alive connection. It
// writes the request itself, so that what is timed is the server.
type httpClient struct {
	cmd     *exec.Cmd
	address string
	conn    net.Conn
	in      *bufio.Reader
	id      int
}

const benchToken = "the-benchmark's-own-token"

// serveHTTP starts `cordon serve --http` on a free loopback port, with flags.
func serveHTTP(env []string, flags ...string) *httpClient {
	cmd := cordon(append([]string{"ZTMCP_ACCESS_TOKEN=" + benchToken}, env...), append([]string{"serve", "--http", "127.0.0.1:0"}, flags...)...)
	cmd.Stderr = nil
	banner := bufio.NewReader(must(cmd.StderrPipe()))
	check(cmd.Start())
	line := must(banner.ReadString('\n'))
	endpoint, ok := strings.CutPrefix(strings.TrimSpace(line), "cordon: serving ")
	if !ok {
		panic("the server did not start: " + line)
	}
	return (&httpClient{cmd: cmd, address: must(url.Parse(endpoint)).Host}).another()
}

// another returns a client of the same server, with a connection of its own.
func (c *httpClient) another() *httpClient {
	conn := must(net.Dial("tcp", c.address))
	return &httpClient{cmd: c.cmd, address: c.address, conn: conn, in: bufio.NewReaderSize(conn, 1<<20)}
}

// timeCall calls a tool that must succeed.
func (c *httpClient) timeCall(tool string, a args) (string, time.Duration) {
	c.id++
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":%s}`, c.id, callParams(tool, a))
	request := fmt.Appendf(nil, "POST /mcp HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nMcp-Protocol-Version: 2025-06-18\r\n"+
		"Accept: application/json, text/event-stream\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", c.address, benchToken, len(body), body)
	var answer []byte
	took := timed(func() {
		must(c.conn.Write(request))
		response, err := http.ReadResponse(c.in, nil)
		check(err)
		defer response.Body.Close()
		answer = must(io.ReadAll(response.Body))
	})
	return resultText(answer), took
}

// job makes a job of one call.
func (c *httpClient) job(tool string, a args) func() time.Duration {
	return func() time.Duration {
		_, took := c.timeCall(tool, a)
		return took
	}
}

// close ends the server.
func (c *httpClient) close() {
	check(c.conn.Close())
	if c.cmd.Process.Signal(os.Interrupt) != nil { // Windows cannot send one
		check(c.cmd.Process.Kill())
	}
	_ = c.cmd.Wait() // its status says only how it was stopped
}

func httpSuite() {
	root := folder("http")
	line := []byte("Jan  2 03:04:05 web sshd[4242]: Connection closed by 192.0.2.7 port 50022\n")
	write(filepath.Join(root, "small.log"), bytes.Repeat(line, 3500/len(line)))
	write(filepath.Join(root, "large.log"), bytes.Repeat(line, 200_000/len(line)))
	pipe, web := serve(nil, "--root", root), serveHTTP(nil, "--root", root)
	defer pipe.close()
	defer web.close()

	fmt.Println("| call | stdio | HTTP |\n|---|---|---|")
	small := args{"path": "small.log"}
	for _, row := range []struct {
		name, tool string
		args       args
	}{
		{"read 3.5 KB", "read_text_file", small},
		{"read 200 KB", "read_text_file", args{"path": "large.log", "max_bytes": 262144}},
		{"hash 200 KB", "hash_file", args{"path": "large.log"}},
	} {
		if text, _ := web.timeCall(row.tool, row.args); text != pipe.call(row.tool, row.args) {
			panic("stdio and HTTP disagree on: " + row.name)
		}
		medians := sideBySide(500, pipe.job(row.tool, row.args), web.job(row.tool, row.args))
		fmt.Printf("| %s | %s | %s |\n", row.name, ms(medians[0]), ms(medians[1]))
	}

	const clients, calls = 8, 500
	took := timed(func() {
		var group sync.WaitGroup
		for range clients {
			group.Go(func() {
				c := web.another()
				defer c.conn.Close()
				for range calls {
					c.timeCall("read_text_file", small)
				}
			})
		}
		group.Wait()
	})
	fmt.Printf("\n%d clients reading 3.5 KB at once: %.0f calls a second.\n", clients, clients*calls/took.Seconds())
}

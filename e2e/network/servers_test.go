// Package network tests the users of connectors through the built binary, against servers that it starts on loopback.
package network

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

const secret = "made-up-for-this-test-7"

var secretVariable = []string{"TEST_SECRET=" + secret}

func connector(name, kind, address string) string {
	return fmt.Sprintf("[connectors.%s]\nkind = %q\nurl = %q\nuser = 'reader'\nsecret_env = 'TEST_SECRET'\n"+
		"requests_per_minute = 100000\n", name, kind, address)
}

func freePort(t *testing.T) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer l.Close()
	_, port, _ := net.SplitHostPort(l.Addr().String())
	return port
}

// start runs a server in a new folder until the test ends, and returns its address once it answers.
func start(t *testing.T, port string, cmd *exec.Cmd) string {
	// A test's own folder is closed to the account that OpenSearch may run as.
	folder, err := os.MkdirTemp("", "cordon-server-")
	require.NoError(t, err)
	log, err := os.Create(filepath.Join(folder, "output"))
	require.NoError(t, err)
	cmd.Dir, cmd.Stdout, cmd.Stderr = folder, log, log
	require.NoError(t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(ended)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-ended
		_ = log.Close()
		_ = os.RemoveAll(folder)
	})
	address := "http://127.0.0.1:" + port
	for deadline := time.Now().Add(4 * time.Minute); time.Now().Before(deadline); {
		if response, err := http.Get(address); err == nil {
			response.Body.Close()
			return address
		}
		select {
		case <-ended:
			deadline = time.Time{}
		case <-time.After(100 * time.Millisecond):
		}
	}
	output, _ := os.ReadFile(log.Name())
	t.Fatalf("%s did not start: %s", cmd.Path, output)
	return ""
}

// put sends a request that must succeed, and returns the reply.
func put(t *testing.T, method, address, mediaType, body string) string {
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Content-Type", mediaType)
	request.Header.Set("Accept", mediaType)
	request.SetBasicAuth("reader", secret)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Less(t, response.StatusCode, 300, "%.500s", reply)
	return string(reply)
}

func operate(t *testing.T, home string, args ...string) (string, error) {
	cmd := exec.CommandContext(t.Context(), harness.Binary(t), args...)
	cmd.Env = harness.Environ(home, secretVariable...)
	out, err := cmd.CombinedOutput()
	require.NotContains(t, string(out), secret)
	return string(out), err
}

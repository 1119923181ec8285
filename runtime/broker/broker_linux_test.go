package broker

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
	"cordon/runtime/policy"
)

func started(t *testing.T) (*Client, string) {
	folder := t.TempDir()
	broker, err := start([]byte(folder))
	require.NoError(t, err)
	t.Cleanup(broker.Close)
	return broker, folder
}

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, 10*time.Second, 2*time.Millisecond, what)
}

func appears(t *testing.T, path string) {
	t.Helper()
	eventually(t, path, func() bool { return second(os.Stat(path)) == nil })
}

func TestAnswersReachTheirOwnCallers(t *testing.T) {
	broker, _ := started(t)
	var callers sync.WaitGroup
	for i := range 40 {
		callers.Go(func() {
			request := bytes.Repeat([]byte{byte(i), '\n'}, i*5000)
			answer, err := call(t.Context(), broker, "echo", request)
			assert.NoError(t, err)
			assert.True(t, bytes.Equal(request, answer))
		})
	}
	callers.Wait()
}

func TestFailuresKeepTheirCodeAndTheBrokerGoesOn(t *testing.T) {
	broker, _ := started(t)
	assert.Equal(t, &abi.Error{Code: abi.Denied, Message: "no shell"},
		abi.AsError(second(call(t.Context(), broker, "shell", nil))))
	assert.Equal(t, abi.Failed, abi.CodeOf(second(call(t.Context(), broker, "panic", nil))))
	assert.Equal(t, abi.TooLarge, abi.CodeOf(second(call(t.Context(), broker, "echo", make([]byte, maxRequestBytes)))))
	assert.NoError(t, second(call(t.Context(), broker, "echo", nil)))

	for _, name := range []string{"exit", "echo"} {
		assert.Equal(t, abi.Unavailable, abi.CodeOf(second(call(t.Context(), broker, name, nil))))
	}
}

func TestSettingsLargerThanAPipeArrive(t *testing.T) {
	broker, err := start(make([]byte, 200_000))
	require.NoError(t, err)
	defer broker.Close()
	assert.NoError(t, second(call(t.Context(), broker, "echo", nil)))
}

func TestABrokerThatWasNeverAskedEndsToo(t *testing.T) {
	broker, _ := started(t)
	_ = broker.input.Close()
	select {
	case <-broker.gone:
	case <-time.After(10 * time.Second):
		t.Fatal("the broker is still running")
	}
}

func TestTheBrokerGetsNoSecrets(t *testing.T) {
	t.Setenv("ZTMCP_MASTER_PASSWORD", "canary")
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path=/nonexistent")
	broker, _ := started(t)
	environment, err := call(t.Context(), broker, "environment", nil)
	require.NoError(t, err)
	assert.NotContains(t, string(environment), "canary")
	assert.Contains(t, string(environment), "DBUS_SESSION_BUS_ADDRESS=unix:path=/nonexistent")
}

func TestCancellingACallEndsItsWork(t *testing.T) {
	broker, folder := started(t)
	deadline := time.Now().Add(time.Hour)
	ctx, cancel := context.WithDeadline(t.Context(), deadline)
	seen, err := call(ctx, broker, "deadline", nil)
	require.NoError(t, err)
	assert.Equal(t, fmt.Sprint(deadline.UnixNano()), string(seen))

	failed := make(chan error)
	go func() { failed <- second(call(ctx, broker, "work", nil)) }()
	appears(t, folder+"/started")
	cancel()
	assert.Equal(t, abi.Timeout, abi.CodeOf(<-failed))
	appears(t, folder+"/ended")
	assert.NoError(t, second(call(t.Context(), broker, "echo", nil)))
}

func TestTheBrokerEndsWithTheServer(t *testing.T) {
	folder := t.TempDir()
	server := exec.Command(os.Args[0], "act-server", folder)
	input, err := server.StdinPipe()
	require.NoError(t, err)
	defer input.Close()
	require.NoError(t, server.Start())
	var pid []byte
	eventually(t, "the work starts", func() bool { pid, _ = os.ReadFile(folder + "/started"); return len(pid) > 0 })

	require.NoError(t, server.Process.Kill())
	assert.Error(t, server.Wait())
	appears(t, folder+"/ended")
	eventually(t, "the broker exits", func() bool {
		status, err := os.ReadFile("/proc/" + string(pid) + "/status")
		return err != nil || strings.Contains(string(status), "zombie")
	})
}

// Settings have no place in the protocol, so a server cannot send new ones.
func TestAnythingButARequestStopsTheBroker(t *testing.T) {
	for _, input := range []string{"settings\n", `{"ID":"x"}` + "\n", `{"Body":"` +
		strings.Repeat("A", 2*maxRequestBytes) + `"}`} {
		assert.Error(t, serve(t.Context(), strings.NewReader(input), io.Discard, testHandler("")))
	}
}

func FuzzBrokerInput(f *testing.F) {
	f.Add(` {"ID":1,"Function":"a","Body":"Yg=="}` + "\n" + ` {"ID":1,"Cancel":true}` + "\n")
	f.Fuzz(func(t *testing.T, input string) {
		var output bytes.Buffer
		echo := func(_ context.Context, r Request, _ *trail.Trail) ([]byte, error) { return r.Body, nil }
		_ = serve(t.Context(), strings.NewReader(input), &output, echo)
		answers := 0
		require.NoError(t, receive(&output, maxAnswerBytes, func(Answer) { answers++ }))
		assert.LessOrEqual(t, answers, strings.Count(input, "\n")+1)
	})
}

func TestTheBrokerChecksEachRequestItself(t *testing.T) {
	variables := map[string]string{
		"CORDON_HOME": t.TempDir(), "CORDON_HOST_QUERIES": "false", "CORDON_NETWORK_ALLOWED_TARGETS": "::1",
		"CORDON_MASTER_PASSWORD": "canary", "CORDON_MODULES_SEMGREP_DISABLED": "true",
		"CORDON_MODULES_READ_SETTINGS": "key=canary",
	}
	p, err := policy.Load(policy.Flags{Set: slices.Collect(maps.Keys(variables))},
		func(name string) string { return variables[name] })
	require.NoError(t, err)
	text, err := json.Marshal(settings{Policy: p})
	require.NoError(t, err)
	assert.NotContains(t, string(text), "canary")
	handle, err := newHandler(text)
	require.NoError(t, err)
	ask := func(name, body string) error {
		module, function, _ := strings.Cut(name, "/")
		return second(handle(t.Context(), Request{Module: module, Function: function, Body: []byte(body)}, nil))
	}
	for _, name := range []string{
		"/keyring", "resolve/system_processes", "read/files_read", "/system_processes",
		"semgrep/semgrep_scan", "absent/net_resolve", "/",
	} {
		assert.ErrorContains(t, ask(name, ""), "does not let the broker", name)
	}
	assert.ErrorContains(t, ask("host/system_processes", "{}"), "denied: host queries are switched off")
	assert.ErrorContains(t, ask("resolve/net_resolve", `{"target":"127.0.0.1"}`), "denied: that target is not allowed")
	assert.NoError(t, ask("resolve/net_resolve", `{"target":"::1"}`))
}

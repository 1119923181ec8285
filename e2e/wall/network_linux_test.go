package wall

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/e2e/hostile"
)

func TestOnlyAConnectorStartsTheNetworkBroker(t *testing.T) {
	needWall(t)
	env := []string{"API_SECRET=canary"}
	assert.Len(t, helpers(t, harness.Start(t, harness.Options{Env: env})), 1)

	const policy = "[connectors.api]\nkind = 'taxii'\nurl = 'https://intel.example/'\nsecret_env = 'API_SECRET'"
	brokers := helpers(t, harness.Start(t, harness.Options{Env: env, Policy: policy}))
	assert.Len(t, brokers, 2)
	for _, pid := range brokers {
		environment, err := os.ReadFile("/proc/" + pid + "/environ")
		require.NoError(t, err)
		assert.NotContains(t, string(environment), "canary")
	}
}

func TestTheNetworkBrokerReadsTheKeyringAndHangsUp(t *testing.T) {
	needWall(t)
	session, home := privateKeyring(t), harness.Home(t)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", "close")
		fmt.Fprint(w, "let in: ", r.Header.Get("Authorization") == "Bearer kept-token")
	}))
	defer api.Close()
	harness.Write(t, home+"/policy.toml", fmt.Sprintf("[connectors.api]\nkind = 'taxii'\nurl = '%s'", api.URL))
	cordon := func(c assert.TestingT, args ...string) {
		cmd := exec.Command(harness.Binary(t), args...)
		cmd.Env, cmd.Stdin = harness.Environ(home, session...), strings.NewReader("kept-token\n")
		output, err := cmd.CombinedOutput()
		assert.NoError(c, err, "%s", output)
	}
	require.EventuallyWithT(t, func(c *assert.CollectT) { cordon(c, "connector", "secret", "api") },
		20*time.Second, 50*time.Millisecond)

	const request = `{"connector":"api","method":"GET","target":"/"}`
	fetch := hostile.Case{Name: "fetch", Build: func(k hostile.Kind, first int) (hostile.Module, hostile.Code) {
		m := hostile.Module{Imports: []hostile.Import{k.Host("http_send")}, Data: request}
		return m, k.Invoke(first, 0, len(request))
	}}
	file := filepath.Join(t.TempDir(), "fetch.wasm")
	harness.Write(t, file, string(fetch.Binary(hostile.Cordon)))
	cordon(t, "module", "add", file, "--yes", "--connector", "api")

	s := harness.Start(t, harness.Options{Home: home, Env: session})
	assert.Contains(t, s.OK("fetch", nil), "let in: true")
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		for _, pid := range helpers(t, s) {
			descriptors, _ := filepath.Glob("/proc/" + pid + "/fd/*")
			assert.NotEmpty(c, descriptors)
			for _, descriptor := range descriptors {
				target, _ := os.Readlink(descriptor) // one that has been closed is no socket
				assert.NotContains(c, target, "socket:")
			}
		}
	}, 5*time.Second, 50*time.Millisecond)
}

package broker

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"cordon/hostfuncs"
	"cordon/runtime/confine"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
)

// connected returns a policy with the connector api, whose secret is "canary".
func connected(t *testing.T, address string, roots ...string) *policy.Policy {
	variables := map[string]string{"CORDON_HOME": t.TempDir(), "API_SECRET": "canary"}
	text := fmt.Sprintf("[connectors.api]\nkind = 'taxii'\nurl = 'http://%s'\nsecret_env = 'API_SECRET'", address)
	require.NoError(t, os.WriteFile(variables["CORDON_HOME"]+"/policy.toml", []byte(text), 0o600))
	p, err := policy.Load(policy.Flags{Roots: roots}, func(name string) string { return variables[name] })
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(p.ModulesDir(), 0o700))
	return p
}

func TestTheOrdinaryBrokerIsToldNoConnectorsSecret(t *testing.T) {
	p := connected(t, "localhost")
	require.Equal(t, "canary", p.Secrets.Connectors["api"])
	text, err := json.Marshal(settings{Policy: p})
	require.NoError(t, err)
	assert.NotContains(t, string(text), "canary")
}

func TestEachBrokerRunsOnlyItsOwnFunctions(t *testing.T) {
	p := connected(t, "localhost")
	sender := &registry.Module{Name: "sender"}
	sender.Imports = []string{"http_send", "net_resolve"}
	for _, secrets := range []map[string]string{nil, p.Secrets.Connectors} {
		f := &functions{env: &hostfuncs.Env{Settings: &p.Settings}}
		f.settings = settings{Policy: p, Errands: []string{"keyring"}, Connectors: secrets}
		f.modules.Store(&[]*registry.Module{sender})
		for name, ofNetwork := range map[string]bool{"keyring": false, "net_resolve": false, "http_send": true} {
			function, _ := f.find(Request{Module: "sender", Function: name})
			assert.Equal(t, ofNetwork == (secrets != nil), function != nil, name)
		}
	}
}

func TestACallInFlightLosesConnectorsAndGainsNone(t *testing.T) {
	f := &functions{settings: settings{Policy: connected(t, "localhost")}}
	r := Request{Module: "sender", Connectors: []string{"kept", "lost"}}
	record := filepath.Join(f.Policy.ModulesDir(), "sender.json")
	require.NoError(t, os.WriteFile(record, []byte(`{"format":1,"connectors":["gained","kept"]}`), 0o600))
	assert.Equal(t, []string{"kept"}, f.connectorsOf(r))
	require.NoError(t, os.Remove(record))
	assert.Empty(t, f.connectorsOf(r))
}

// runTrial sets this process up as a broker is. Then it makes plain system calls, and prints how each ended.
func runTrial(settings string, attempts []string) {
	if _, err := newHandler([]byte(settings)); err != nil {
		panic(err)
	}
	for _, attempt := range attempts {
		action, target, _ := strings.Cut(attempt, " ")
		var err error
		switch action {
		case "read":
			_, err = os.ReadFile(target)
		case "write":
			err = os.WriteFile(target, nil, 0o600)
		case "run":
			err = (&exec.Cmd{Path: target, Stdin: os.Stdin, Stdout: os.Stderr, Stderr: os.Stderr}).Run()
		case "sctp":
			_, err = unix.Socket(unix.AF_INET, unix.SOCK_SEQPACKET, 0)
		case "mptcp":
			_, err = unix.Socket(unix.AF_INET, unix.SOCK_STREAM, unix.IPPROTO_MPTCP)
		default:
			_, err = net.Dial(action, target)
		}
		fmt.Println(attempt, "refused:", errors.Is(err, fs.ErrPermission))
	}
}

func listening(t *testing.T, network, address string) string {
	listener, err := net.Listen(network, address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().String()
}

func TestTheNetworkBrokerCannotReadARootOrTheVault(t *testing.T) {
	wall := confine.Available()
	if !wall.Up() || !wall.Seccomp {
		require.Empty(t, os.Getenv("CI"), wall.Reason)
		t.Skip(wall.Reason)
	}
	root, connector := t.TempDir(), listening(t, "tcp", "127.0.0.1:0")
	p := connected(t, connector, root)
	record := p.ModulesDir() + "/sender.json"
	for _, path := range []string{root + "/evidence", p.VaultFile(), record} {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, nil, 0o600))
	}
	expect := func(refused bool, secrets map[string]string, attempts ...string) {
		text, err := json.Marshal(settings{Policy: p, Connectors: secrets})
		require.NoError(t, err)
		output, err := exec.Command(os.Args[0], append([]string{"act-trial", string(text)}, attempts...)...).Output()
		require.NoError(t, err)
		for _, attempt := range attempts {
			assert.Contains(t, string(output), fmt.Sprintln(attempt, "refused:", refused))
		}
	}
	forbidden := []string{
		"read " + root + "/evidence", "read " + p.VaultFile(), "read " + p.File, "write " + record, "run /bin/true",
		"unix " + listening(t, "unix", root+"/s"), "sctp", "mptcp",
	}
	const limitsPorts = 4
	if wall.Landlock >= limitsPorts {
		forbidden = append(forbidden, "tcp "+listening(t, "tcp", "127.0.0.1:0"))
	}
	expect(true, p.Secrets.Connectors, forbidden...)
	expect(false, p.Secrets.Connectors, "tcp "+connector, "read "+record)
	expect(false, nil, forbidden...) // so it was the wall that refused
}

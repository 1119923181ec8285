package wall

import (
	"bufio"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

// start runs a daemon until the test ends, and waits for its first line of output.
func start(t *testing.T, env []string, input, program string, args ...string) {
	cmd := exec.Command(harness.Need(t, program), args...)
	cmd.Env, cmd.Stdin = env, strings.NewReader(input)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // reports the kill
	})
	_, _ = bufio.NewReader(output).ReadString('\n') // what follows shows whether it started
}

// privateKeyring starts a bus and a keyring of the test's own, which start nothing else. It returns their variables.
func privateKeyring(t *testing.T) []string {
	private := t.TempDir()
	harness.Write(t, private+"/bus.conf", `<busconfig><listen>unix:path=`+private+`/bus</listen><policy context="default">`+
		`<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`)
	session := []string{"HOME=" + private, "XDG_RUNTIME_DIR=" + private, "DBUS_SESSION_BUS_ADDRESS=unix:path=" + private + "/bus"}
	start(t, session, "", "dbus-daemon", "--config-file="+private+"/bus.conf", "--nofork", "--print-address")
	start(t, session, "login password", "gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	return session
}

func TestTheKeyringWorksBehindTheWall(t *testing.T) {
	needWall(t)
	session, home := privateKeyring(t), harness.Home(t)
	cordon := func(args ...string) error {
		cmd := exec.Command(harness.Binary(t), args...)
		cmd.Env = harness.Environ(home, append(session, "ZTMCP_MASTER_PASSWORD=correct horse battery")...)
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
		return nil
	}
	require.NoError(t, cordon("vault", "init"))
	require.EventuallyWithT(t, func(c *assert.CollectT) { assert.NoError(c, cordon("vault", "keyring")) }, 20*time.Second, 50*time.Millisecond)

	token := strings.Repeat("t", 40)
	s := harness.Start(t, harness.Options{Home: home, Args: []string{"--toolsets", "vault"}, Env: append(session, "ZTMCP_ACCESS_TOKEN="+token)})
	require.Len(t, helpers(t, s), 1)
	s.OK("secure_store", harness.Args{"key": "k", "value": "kept value", "access_token": token})
	assert.Contains(t, s.OK("secure_retrieve", harness.Args{"key": "k", "access_token": token}), "kept value")
}

//go:build conformance

package engine

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/scripts/specimen"
)

// signedPrograms returns a file with one signature, one with a second nested in that, and one changed since.
func signedPrograms(t *testing.T) []string {
	folder := t.TempDir()
	in := func(name string) string { return filepath.Join(folder, name) }
	run := func(program string, args ...string) {
		out, err := exec.Command(harness.Need(t, program), args...).CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	sign := func(from, to, subject, serial string, more ...string) {
		run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-utf8", "-subj", subject,
			"-set_serial", serial, "-keyout", in("key"), "-out", in("certificate"))
		args := []string{"sign", "-certs", in("certificate"), "-key", in("key"), "-in", in(from), "-out", in(to)}
		run("osslsigncode", append(args, more...)...)
	}
	program := specimen.Program{Sections: []specimen.Section{{Name: ".text", Access: "rx", Data: []byte("code")}}}
	require.NoError(t, os.WriteFile(in("plain"), specimen.PE(program), 0o600))
	sign("plain", "once", `/C=DE/O=Prüfung \+ A\/S/CN=Test/emailAddress=a@example.com`, "0xfe01", "-h", "sha1")
	sign("once", "twice", "/CN=Second/serialNumber=7/jurisdictionC=US", "2", "-h", "sha256", "-nest")
	changed := []byte(contentOf(t, in("once")))
	changed[0x401]++
	require.NoError(t, os.WriteFile(in("changed"), changed, 0o600))
	return []string{in("once"), in("twice"), in("changed")}
}

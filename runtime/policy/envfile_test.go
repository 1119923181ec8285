package policy

import (
	"os"
	"path/filepath"
	"testing"

	"cordon/hostfuncs"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func envFlags(t *testing.T, text string) Flags {
	path := filepath.Join(t.TempDir(), "env")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return Flags{EnvFile: path}
}

func TestAnEnvironmentFileIsLiteral(t *testing.T) {
	for written, want := range map[string]string{
		`Made$UP4tests`:          `Made$UP4tests`,
		`"${HOME}\$x"`:           `${HOME}\$x`,
		`"C:\Users\sam\new"`:     `C:\Users\sam\new`,
		`"\\server\share\"`:      `\\server\share\`,
		`'C:\cases\' # comment`:  `C:\cases\`,
		`"Case #12"	# it's "it`:  `Case #12`,
		`""twice""`:              `"twice"`,
		`'"a" # "b"'`:            `"a" # "b"`,
		`it's 5"`:                `it's 5"`,
		`#a#b=c`:                 `#a#b=c`,
		`  two words  `:          `two words`,
		` " kept " `:             ` kept `,
		`""`:                     ``,
		"x\nOTHER=theirs # note": `x`,
	} {
		text := "ZTMCP_ACCESS_TOKEN=" + written + "\nZTMCP_MASTER_PASSWORD=" + written
		p, err := loadText(t, "", envFlags(t, text), nil)
		require.NoError(t, err, written)
		assert.Equal(t, hostfuncs.Secrets{MasterPassword: want, AccessToken: want}, p.Secrets, written)
	}
}

func TestAnEnvironmentFileLoadsHoweverItWasSaved(t *testing.T) {
	const text = "export VCMCP_NAME = \"Café\"\r\n\r\n  # note\r\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{text, "\ufeff" + text, wide, "# note\rVCMCP_NAME=Café\rOTHER=\r"} {
		p, err := loadText(t, "", envFlags(t, saved), nil)
		require.NoError(t, err)
		assert.Equal(t, "Café", p.Name)
	}
}

func TestAFaultInAnEnvironmentFileGivesItsLineAndNeverAValue(t *testing.T) {
	for line, want := range map[string]error{
		"ZTMCP_MASTER_PASSWORD=hunter2 #1":    errMaybeComment,
		"ZTMCP_MASTER_PASSWORD= # hunter2":    errMaybeComment,
		`ZTMCP_ACCESS_TOKEN="hunter2" # "b"`:  errMaybeComment,
		`VCMCP_ALLOWED_ROOTS=D:\hunter2 #12`:  errMaybeComment,
		`ZTMCP_MASTER_PASSWORD="hunter2"#1`:   errOpenQuote,
		`ZTMCP_MASTER_PASSWORD='`:             errOpenQuote,
		"OTHER=\"hunter2\nVCMCP_NAME=inner\"": errOpenQuote,
		"hunter2":                             errNotAssignment,
		"VCMCP_NAME=hunter2\xfc":              errNotUTF8,
		"ZTMCP_MASTER_PASSWORD=hunter2\xfc":   errNotUTF8,
		"A\x00=\x00":                          errNotUTF8,
	} {
		p, err := loadText(t, "", envFlags(t, "# note\r\n"+line), nil)
		require.ErrorIs(t, err, want, line)
		assert.Contains(t, p.Fault, "line 2: ")
		assert.NotContains(t, p.Fault, "hunter2")
		assert.Zero(t, p.Secrets)
	}
}

func TestTheLegacyPasswordIsOfferedToAVaultThatExists(t *testing.T) {
	env := map[string]string{"CORDON_HOME": t.TempDir()}
	vault := Defaults(env["CORDON_HOME"]).VaultFile()
	require.NoError(t, os.MkdirAll(filepath.Dir(vault), 0o700))
	require.NoError(t, os.WriteFile(vault, []byte("a vault"), 0o600))
	load := func(written string) hostfuncs.Secrets {
		flags := envFlags(t, "PART=b\nZTMCP_MASTER_PASSWORD="+written)
		p, err := Load(flags, func(name string) string { return env[name] })
		require.NoError(t, err, written)
		return p.Secrets
	}
	for _, c := range []struct {
		written, literal, legacy string
		fault                    error
	}{
		{`plain`, `plain`, ``, nil},
		{`Made$UP4tests`, `Made$UP4tests`, `Madetests`, nil},
		{`a${PART}c`, `a${PART}c`, `abc`, nil},
		{`"a\b\n"`, `a\b\n`, "ab\n", nil},
		{`a #b`, `a #b`, `a`, errMaybeComment},
		{`"a"#b`, `"a"#b`, `a`, errOpenQuote},
		{"B\xfcro", "B\xfcro", "B\ufffdro", errNotUTF8},
	} {
		secrets := load(c.written)
		assert.Equal(t, c.literal, secrets.MasterPassword)
		assert.Equal(t, c.legacy, secrets.LegacyPassword)
		assert.ErrorIs(t, secrets.PasswordFault, c.fault)
	}
	env[legacyPassword] = "set"
	assert.Equal(t, hostfuncs.Secrets{MasterPassword: "set"}, load(`Made$UP4tests`))
}

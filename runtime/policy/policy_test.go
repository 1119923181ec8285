package policy

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"cordon/hostfuncs"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func loadText(t testing.TB, text string, flags Flags, env map[string]string) (*Policy, error) {
	home := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(home, "policy.toml"), []byte(text), 0o600))
	flags.Set = slices.Collect(maps.Keys(env))
	return Load(flags, func(name string) string {
		if name == "CORDON_HOME" {
			return home
		}
		return env[name]
	})
}

func TestFlagsOverrideTheEnvironmentWhichOverridesTheFile(t *testing.T) {
	const text = "name = 'file'\n[files]\nroots = ['cases']\nmax_read_bytes = 5\n[host]\nqueries = true\n"
	p, err := loadText(t, text, Flags{}, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{filepath.Join(p.Home, "cases")}, p.Files.Roots, "relative to the file")
	assert.Equal(t, []string{"files", "host", "code"}, p.Toolsets)
	assert.Equal(t, filepath.Join(p.Home, "data", "audit.jsonl"), p.Audit.File)

	userHome, _ := os.UserHomeDir()
	old, _ := filepath.Abs("~old")
	env := map[string]string{"VCMCP_ALLOWED_ROOTS": "~/a, ~old,", "VCMCP_MAX_READ_BYTES": " 7", "VCMCP_ENABLE_POWERSHELL": "False", "ZTMCP_MASTER_PASSWORD": "x"}
	p, err = loadText(t, text, Flags{}, env)
	require.NoError(t, err)
	assert.Equal(t, []string{filepath.Join(userHome, "a"), old}, p.Files.Roots)
	assert.Equal(t, 7, p.Files.MaxReadBytes)
	assert.False(t, p.Host.Queries)
	assert.Contains(t, p.Toolsets, "vault")

	p, err = loadText(t, text, Flags{Roots: []string{userHome}, Toolsets: []string{"triage"}}, env)
	require.NoError(t, err)
	assert.Equal(t, []string{userHome}, p.Files.Roots)
	assert.Equal(t, []string{"triage"}, p.Toolsets)
}

func TestAFaultGivesItsLineAndNeverAValue(t *testing.T) {
	for text, want := range map[string]string{
		"\n[files]\nrots = ['hunter2']": `line 3: unknown key "files.rots"; the nearest valid key is "files.roots"`,

		"[limits]\ntoolsets = ['hunter2']": `line 2: unknown key "limits.toolsets"; ` +
			`the nearest valid key is "toolsets"`,

		"roots = ['hunter2']":                  `line 1: unknown key "roots"; the nearest valid key is "files.roots"`,
		"\n\n[file]\nroots = ['hunter2']":      `line 3: unknown key "file"; the nearest valid key is "files"`,
		"\n[module.read]\ndisabled = true":     `unknown key "module"; the nearest valid key is "modules"`,
		"[Files]\nroots = []":                  `unknown key "Files"`,
		"Home = 'hunter2'":                     `unknown key "Home"`,
		"[limits]\n\ncall_seconds = 'hunter2'": "line 3: limits.call_seconds must be a whole number",
		"[limits]\ncall_seconds = 0":           "line 2: limits.call_seconds must be from 1 to 3600",
		"[files]\nroots = 'hunter2'":           "line 2: files.roots must be a list",
		"files = 'hunter2'":                    "line 1: files must be a table",
		"\nname = hunter2":                     "line 2: this is not valid TOML",

		"[files]\nroots = [\"C:\\Users\\hunter2\"]": "line 2: a backslash starts an escape",
		"[files]\nroots = [\"C:\\temp\"]":           "line 2: files.roots has an empty path, or a control character",
		"format = 2\nlater = 'hunter2'":             "line 1: this Cordon reads only format = 1",

		"\nlimits = { call_seconds = 5, secs = 'hunter2' }": `line 2: unknown key "limits.secs"`,

		"limits = { call_seconds = 0 }":                   "line 1: limits.call_seconds must be from 1",
		"[modules.m]\nsettings = { a = 1 }":               "line 2: modules.m.settings must be",
		"[modules.m]\ndisable = 'hunter2'":                `the nearest valid key is "modules.m.disabled"`,
		"[files]\nroots = [\n'hunter2',\n5]":              "line 2: files.roots must be a list",
		"name = 'a'\nname = 'hunter2'":                    "line 2: a key or table is defined twice",
		"[[files]]\nroots = ['hunter2']":                  "line 1: files must be a table",
		"toolsets = ['hunter2']":                          "toolsets has an unknown name",
		"[modules.read]\nroots = ['/somewhere/hunter2/']": "can only narrow",
	} {
		p, err := loadText(t, text, Flags{Roots: []string{t.TempDir()}}, nil)
		require.ErrorContains(t, err, want, text)
		assert.NotContains(t, err.Error(), "hunter2")
		assert.Equal(t, err.Error(), p.Fault)
		assert.Empty(t, p.Files.Roots, "a broken policy grants nothing")
	}
	_, err := loadText(t, "", Flags{}, map[string]string{"VCMCP_MAX_COMMAND_SECONDS": "hunter2"})
	assert.EqualError(t, err, "VCMCP_MAX_COMMAND_SECONDS must be a whole number")
	_, err = loadText(t, "", Flags{File: "absent.toml"}, nil)
	assert.ErrorContains(t, err, "cannot be read")
}

func TestAFileSavedOnWindowsLoads(t *testing.T) {
	const text = "name = 'Café'\r\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{text, "\ufeff" + text, wide} {
		p, err := loadText(t, saved, Flags{}, nil)
		require.NoError(t, err)
		assert.Equal(t, "Café", p.Name)
	}
}

func TestAnEnvironmentFileFillsInWhatIsUnset(t *testing.T) {
	file := filepath.Join(t.TempDir(), "env")
	require.NoError(t, os.WriteFile(file, []byte("# note\r\nVCMCP_NAME=file\r\nZTMCP_ACCESS_TOKEN='a$B#c'\r\n"), 0o600))
	p, err := loadText(t, "", Flags{EnvFile: file}, map[string]string{"VCMCP_NAME": "real"})
	require.NoError(t, err)
	assert.Equal(t, "real", p.Name)
	assert.Equal(t, "a$B#c", p.Secrets.AccessToken)
	assert.Contains(t, p.Protected, file)
}

func TestAModulesRootsAndMemoryNarrowAndItsTimeIsItsOwn(t *testing.T) {
	p, err := loadText(t, "[files]\nroots=['a']\n[modules.m]\nroots=['a/b']\ncall_seconds=900\nmemory_mib=32\n[modules.none]\nroots=[]", Flags{}, nil)
	require.NoError(t, err)
	scope := p.Scope("m", nil)
	assert.Equal(t, []string{filepath.Join(p.Home, "a", "b")}, scope.Roots)
	assert.Equal(t, 900*time.Second, scope.Time)
	assert.Equal(t, 20*time.Second, p.Scope("none", nil).Time)
	assert.Equal(t, 32, scope.MemoryMiB)
	assert.Empty(t, p.Scope("none", nil).Roots)
}

func TestSourceFreeModeOverridesTheFile(t *testing.T) {
	p, err := loadText(t, "toolsets=['files']\n[files]\nroots=['a']", Flags{Workspace: "w"}, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{SourceFreeToolset}, p.Toolsets)
	assert.Empty(t, p.Files.Roots)
	p, err = loadText(t, "", Flags{Workspace: "w", Roots: []string{"a"}}, nil)
	require.Error(t, err)
	assert.Equal(t, []string{SourceFreeToolset}, p.Toolsets)
}

func FuzzPolicy(f *testing.F) {
	f.Add("format = 1\nname = 'a'\ntoolsets = ['files']\n[files]\nroots = ['~/a', 'b']\nallow_credentials=['*.pem']\n[limits]\ncall_seconds = 3\n[modules.x]\ngrants = []\nsettings = {a = 'b'}\n")
	f.Add("[[files]]\nroots.a = 1979-05-27\n")
	f.Fuzz(func(t *testing.T, text string) {
		p := Defaults("/home")
		p.File, _ = filepath.Abs("policy.toml")
		if err := p.decode([]byte(text)); err != nil {
			require.Less(t, len(err.Error()), 1000)
			require.True(t, strings.HasPrefix(err.Error(), "line ") || strings.HasPrefix(err.Error(), "it "), err)
			return
		}
		require.Positive(t, p.Limits.CallSeconds)
		require.Positive(t, p.Limits.ConcurrentCalls)
		for name := range p.Modules {
			require.LessOrEqual(t, p.Scope(name, nil).MemoryMiB, p.Limits.MemoryMiB)
		}
		for _, root := range p.Files.Roots {
			require.True(t, filepath.IsAbs(root))
		}
	})
}

func TestEverySettingHasACordonVariableThatWinsOverItsOlderName(t *testing.T) {
	schema := Defaults("")
	schema.Modules = map[string]Module{"read": {}}
	checked := 0
	require.NoError(t, schema.EachKey(func(k Key) error {
		if k.Name == "format" {
			return nil
		}
		value := map[reflect.Kind]string{
			reflect.Int: "49", reflect.Bool: fmt.Sprint(k.Value.IsZero()), reflect.String: "x",
			reflect.Slice: "triage", reflect.Map: "a=b",
		}[k.Value.Kind()]
		if strings.HasSuffix(k.Name, "bytes") {
			value = "5000"
		}
		variables := k.Variables()
		require.Regexp(t, "^CORDON_[A-Z_]+$", variables[0])
		env := map[string]string{variables[len(variables)-1]: "an older value", variables[0]: value}
		p, err := loadText(t, "", Flags{}, env)
		require.NoError(t, err, k.Name)
		return p.EachKey(func(got Key) error {
			if got.Name == k.Name {
				checked++
				assert.Contains(t, fmt.Sprint(got.Value), strings.ReplaceAll(value, "=", ":"), k.Name)
			}
			return nil
		})
	}))
	assert.Greater(t, checked, 30)

	p, err := loadText(t, "", Flags{}, map[string]string{
		"CORDON_MASTER_PASSWORD": "new", "ZTMCP_MASTER_PASSWORD": "old",
		"CORDON_ACCESS_TOKEN": "token", "CORDON_WORKSPACE": "here",
	})
	require.NoError(t, err)
	assert.Equal(t, hostfuncs.Secrets{MasterPassword: "new", AccessToken: "token"}, p.Secrets)
	assert.True(t, p.SourceFree())
}

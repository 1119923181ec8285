package lmstudio

import (
	"bytes"
	"encoding/base64"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"cordon/runtime/policy"
)

func noFlags([]string) (policy.Flags, error) { return policy.Flags{}, nil }

// studio gives the test a home of its own, with an mcp.json.
func studio(t *testing.T, content string) (path string) {
	home := t.TempDir()
	for name, value := range map[string]string{
		"HOME": home, "USERPROFILE": home,
		"CORDON_HOME": "", "CORDON_POLICY": "", "CORDON_WORKSPACE": "", "VXI_WORKSPACE": "",
	} {
		t.Setenv(name, value)
	}
	path = ConfigFile()
	require.NoError(t, os.Mkdir(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o640))
	return path
}

func install(t *testing.T) error {
	_, err := Install(t.Context(), io.Discard, DefaultName, Choices{Program: "/new/cordon", ContextTokens: 8192}, noFlags)
	return err
}

func content(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func backups(path string) []string {
	found, _ := filepath.Glob(path + ".*")
	return found
}

const (
	before = `{"z":12345678901234567890123,"mcpServers":{"other":{"url":"http://x/?a=1&b=<2>","n":1.50,"s":"\u00e9é\ud800"},` +
		`"cordon":{"note":[null],"command":"old","env":{"Z":"kept"},"timeout":999000}},"a":{}}`
	after = `{"z":12345678901234567890123,"mcpServers":{"other":{"url":"http://x/?a=1&b=<2>","n":1.50,"s":"\u00e9é\ud800"},` +
		`"cordon":{"note":[null],"command":"/new/cordon","env":{"Z":"kept","CORDON_RESULT_BYTES":"4096"},"timeout":999000,"args":["serve"]}},"a":{}}`
)

func TestAllElseIsKeptAsWritten(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(before)
	require.NoError(t, err)
	for _, saved := range []string{before, "\ufeff" + before, utf16, strings.ReplaceAll(before, ",", ",\r\n\t")} {
		path := studio(t, saved)
		for range 2 {
			require.NoError(t, install(t))
			assert.Equal(t, after, strings.Join(strings.Fields(content(t, path)), ""))
			require.Len(t, backups(path), 1)
			assert.Equal(t, saved, content(t, backups(path)[0]))
		}
		for file, mode := range map[string]os.FileMode{path: 0o640, backups(path)[0]: 0o600} {
			if info, err := os.Stat(file); assert.NoError(t, err) && runtime.GOOS != "windows" {
				assert.Equal(t, mode, info.Mode())
			}
		}
	}
}

func TestWhatCannotBeParsedIsUntouched(t *testing.T) {
	for saved, cause := range map[string]string{
		"{\n// CANARY\n}":                            "line 2 is not valid JSON",
		`{"mcpServers":{"a":{"command":"C:\CAN"}}`:   "line 1 is not valid JSON",
		`{} {"CANARY":1}`:                            "line 1 is not valid JSON",
		`{"CANARY":1,}`:                              "line 1 is not valid JSON",
		`["CANARY"]`:                                 "is not a JSON object",
		`{"mcpServers":["CANARY"]}`:                  "mcpServers is not a JSON object",
		"{\"CANARY\":\"\xe9\"}":                      "save it as UTF-8",
		`{"mcpServers":{"cordon":"CANARY"}}`:         "should be an object",
		`{"mcpServers":{"cordon":{"url":"CANARY"}}}`: "does not start Cordon",
	} {
		path := studio(t, saved)
		err := install(t)
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), "CAN")
		assert.Equal(t, saved, content(t, path))
		assert.Empty(t, backups(path))
	}
}

func TestAnEmptyFileHasNoServers(t *testing.T) {
	for _, saved := range []string{"", "\r\n", "{}", `{"mcpServers":{}}`} {
		path := studio(t, saved)
		require.NoError(t, install(t))
		assert.JSONEq(t, `{"mcpServers":{"cordon":{"command":"/new/cordon","args":["serve"],"env":{"CORDON_RESULT_BYTES":"4096"},"timeout":70000}}}`, content(t, path))
	}
}

func TestOfTwoMembersOfOneNameTheLastIsEdited(t *testing.T) {
	const dead = `{"mcpServers":{"cordon":1},"mcpServers":{"cordon":2,"cordon":`
	path := studio(t, dead+`{"command":"old","env":null}}}`)
	require.NoError(t, install(t))
	want := dead + `{"command":"/new/cordon","env":{"CORDON_RESULT_BYTES":"4096"},"args":["serve"],"timeout":70000}}}`
	assert.Equal(t, want, strings.Join(strings.Fields(content(t, path)), ""))
	c, err := Read(path)
	require.NoError(t, err)
	assert.Equal(t, []string{"cordon"}, c.Names())
}

func TestALinkedFileStaysLinked(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("making a link needs a privilege")
	}
	path, target := studio(t, before), filepath.Join(t.TempDir(), "dotfile")
	require.NoError(t, os.Rename(path, target))
	require.NoError(t, os.Symlink(target, path))
	require.NoError(t, install(t))
	assert.Contains(t, content(t, target), "/new/cordon")
	assert.Len(t, backups(path), 1)
}

func TestAnEditMadeMeanwhileIsNotLost(t *testing.T) {
	path := studio(t, before)
	c, err := Read(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, []byte("{}"), 0o600))
	_, err = c.Save()
	assert.ErrorContains(t, err, "changed just now")
	assert.Equal(t, "{}", content(t, path))
}

func TestTheLinkHoldsTheEntry(t *testing.T) {
	studio(t, before)
	var out bytes.Buffer
	awkward := Choices{Program: "/ÿÿÿ>>>???/cordon"}
	require.NoError(t, Print(t.Context(), &out, io.Discard, "my & tools", awkward, noFlags))
	entry, link, _ := strings.Cut(out.String(), "\nlmstudio://add_mcp?")
	assert.NotContains(t, link, "+")
	query, err := url.ParseQuery(strings.TrimSpace(link))
	require.NoError(t, err)
	decoded, err := base64.StdEncoding.DecodeString(query.Get("config"))
	require.NoError(t, err)
	assert.JSONEq(t, entry, `{"mcpServers":{"`+query.Get("name")+`":`+string(decoded)+`}}`)
}

func TestParseContext(t *testing.T) {
	for text, want := range map[string]int{"8192": 8192, "32K": 32768, "131,072": 131072, "1023": 0, "-8k": 0, "": 0, "lots": 0, "99999999999": 0} {
		got, err := ParseContext(text)
		assert.Equal(t, want, got, text)
		assert.Equal(t, want == 0, err != nil, text)
	}
}

func TestEitherWorkspaceVariableKeepsAnEntrySourceFree(t *testing.T) {
	for _, variable := range []string{"CORDON_WORKSPACE", "VXI_WORKSPACE"} {
		studio(t, "{}")
		t.Setenv(variable, t.TempDir())
		_, p, err := Entry{}.Update(Choices{}, noFlags)
		require.NoError(t, err)
		assert.True(t, p.SourceFree(), variable)
	}
}

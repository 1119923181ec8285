package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/runtime/policy"
)

func capabilities(t *testing.T, home, policyText string, flags ...string) string {
	harness.Write(t, filepath.Join(home, "policy.toml"), policyText)
	cmd := exec.Command(harness.Binary(t), append([]string{"capabilities"}, flags...)...)
	cmd.Env = harness.Environ(home)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s: %s", policyText, out)
	return string(out)
}

// changes returns a line of TOML for each key of a table, with a value other than the one that it has.
func changes(prefix string, table reflect.Value) (lines []string) {
	for field, value := range table.Fields() {
		name := field.Tag.Get("toml")
		key := prefix + name
		switch kind := value.Kind(); {
		case name == "" || name == "-" || key == "format":
			if field.Anonymous {
				lines = append(lines, changes(prefix, value)...)
			}
		case key == "modules":
			lines = append(lines, changes("modules.absent.", reflect.ValueOf(policy.Module{}))...)
		case key == "connectors":
			lines = append(lines, connectorChanges()...)
		case kind == reflect.Struct:
			lines = append(lines, changes(key+".", value)...)
		case kind == reflect.Bool:
			lines = append(lines, fmt.Sprint(key, " = ", !value.Bool()))
		case kind == reflect.Int:
			lines = append(lines, fmt.Sprint(key, " = ", max(value.Int()+1, 17)))
		case kind == reflect.Map:
			lines = append(lines, key+".name = 'hunter2'")
		case key == "toolsets":
			lines = append(lines, key+" = ['host']")
		case kind == reflect.Slice:
			lines = append(lines, key+" = ['secure_store']")
		default:
			lines = append(lines, key+" = 'other'")
		}
	}
	return lines
}

// connectorChanges returns a connector for each of its keys, since few of them are valid alone.
func connectorChanges() (tables []string) {
	const start, usual = "[connectors.api]\n", "kind = 'http'\nurl = 'https://api.example/'\nallow = ['GET /']\n"
	for _, line := range []string{
		"", "user = 'me'", "secret_env = 'KEY'", "secret_header = 'X-Key'", "ca_file = 'ca.pem'", "headers = ['X-A']",
		"fingerprint = 'sha256:" + strings.Repeat("0", 64) + "'", "requests_per_minute = 17",
	} {
		tables = append(tables, start+usual+line)
	}
	for _, kind := range []string{"taxii", "wazuh-indexer"} {
		tables = append(tables, start+"url = 'https://api.example/'\nkind = '"+kind+"'")
	}
	return append(tables, start+strings.Replace(usual, "GET", "PUT", 1), start+strings.Replace(usual, "api", "b", 1))
}

func TestEveryPolicyKeyShowsInTheCapabilityReport(t *testing.T) {
	home := harness.Home(t)
	defaults, err := policy.Load(policy.Flags{},
		func(name string) string { return map[string]string{"CORDON_HOME": home}[name] })
	require.NoError(t, err)
	lines := changes("", reflect.ValueOf(*defaults))
	require.Greater(t, len(lines), 30)
	for _, flags := range [][]string{nil, {"--json"}} {
		seen := map[string]string{capabilities(t, home, "", flags...): "nothing"}
		seen[capabilities(t, home, "[modules.absent]", flags...)] = "an empty table"
		for _, line := range lines {
			report := capabilities(t, home, line, flags...)
			assert.Empty(t, seen[report], "%s reads the same as this", line)
			assert.NotContains(t, report, "hunter2")
			seen[report] = line
		}
	}
}

func TestTheCapabilityReportIsTheSameInAnotherStateFolder(t *testing.T) {
	assert.Equal(t, capabilities(t, harness.Home(t), "", "--json"), capabilities(t, harness.Home(t), "", "--json"))
}

func TestTheCapabilityReportNamesWhatAServerWouldListAndRun(t *testing.T) {
	report := capabilities(t, harness.Home(t), "")
	assert.Regexp(t, "semgrep.scan: .*outside Wasm", report)
	listed, alias := "host_security_operation", "windows_security_operation"
	if runtime.GOOS == "windows" {
		listed, alias = alias, listed
	}
	assert.Contains(t, report, listed)
	assert.NotContains(t, report, alias)
}

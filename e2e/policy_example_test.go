package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon"
	"cordon/runtime/policy"
)

var (
	withDefaults = regexp.MustCompile(`(?m)^#(\w)`).ReplaceAllString(cordon.ExamplePolicy, "$1")
	withExamples = regexp.MustCompile(`(?m)^#   `).ReplaceAllString(withDefaults, "")
)

func load(t *testing.T, home, text string) *policy.Policy {
	require.NoError(t, os.WriteFile(filepath.Join(home, "policy.toml"), []byte(text), 0o600))
	p, err := policy.Load(policy.Flags{},
		func(name string) string { return map[string]string{"CORDON_HOME": home}[name] })
	require.NoError(t, err)
	return p
}

// values returns the value of each of a policy's keys.
func values(t *testing.T, home, text string) map[string]string {
	all := map[string]string{}
	require.NoError(t, load(t, home, text).EachKey(func(k policy.Key) error {
		all[k.Name] = fmt.Sprint(k.Value)
		return nil
	}))
	return all
}

func TestTheExampleShowsTheDefaults(t *testing.T) {
	home := t.TempDir()
	assert.Equal(t, values(t, home, ""), values(t, home, cordon.ExamplePolicy))
	assert.Equal(t, values(t, home, ""), values(t, home, withDefaults))
	load(t, home, strings.Replace(withExamples, "roots = []", `roots = ["~/cases"]`, 1))
}

func TestEveryKeyAndVariableIsInTheExampleAndTheManual(t *testing.T) {
	manual, err := os.ReadFile("../docs/policy.md")
	require.NoError(t, err)
	schema := policy.Defaults("")
	schema.Modules = map[string]policy.Module{"secrets": {}}
	require.NoError(t, schema.EachKey(func(k policy.Key) error {
		assert.Regexp(t, `(?m)^`+k.Field.Tag.Get("toml")+` = `, withExamples)
		key, isModules := strings.CutPrefix(k.Name, "modules.secrets.")
		assert.Contains(t, string(manual), "| `"+key+"` |")
		for _, variable := range k.Variables() {
			documented := strings.Contains(cordon.ExamplePolicy, variable) && strings.Contains(string(manual), variable)
			assert.True(t, documented || isModules, variable)
		}
		return nil
	}))
	for name, older := range policy.Variables {
		assert.Contains(t, string(manual), name)
		assert.Contains(t, string(manual), older)
	}
}

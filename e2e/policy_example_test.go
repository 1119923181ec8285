package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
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
	p, err := policy.Load(policy.Flags{}, func(name string) string { return map[string]string{"CORDON_HOME": home}[name] })
	require.NoError(t, err)
	return p
}

// settings visits each key of the policy, with "secrets" for any module's name.
func settings(table reflect.Value, path []string, visit func(path []string, field reflect.StructField, value reflect.Value)) {
	for field, value := range table.Fields() {
		switch key := field.Tag.Get("toml"); {
		case key == "":
		case key == "modules":
			settings(reflect.ValueOf(policy.Module{}), []string{key, "secrets"}, visit)
		case value.Kind() == reflect.Struct:
			settings(value, []string{key}, visit)
		default:
			visit(append(path[:len(path):len(path)], key), field, value)
		}
	}
}

func TestTheExampleShowsTheDefaults(t *testing.T) {
	home := t.TempDir()
	values := func(text string) map[string]string {
		all := map[string]string{}
		settings(reflect.ValueOf(*load(t, home, text)), nil, func(path []string, _ reflect.StructField, value reflect.Value) {
			all[strings.Join(path, ".")] = fmt.Sprint(value)
		})
		return all
	}
	assert.Equal(t, values(""), values(cordon.ExamplePolicy))
	assert.Equal(t, values(""), values(withDefaults))
	load(t, home, strings.Replace(withExamples, "roots = []", `roots = ["~/cases"]`, 1))
}

func TestEveryKeyIsInTheExampleAndTheManual(t *testing.T) {
	meta, err := toml.Decode(withExamples, new(map[string]toml.Primitive))
	require.NoError(t, err)
	manual, err := os.ReadFile("../docs/policy.md")
	require.NoError(t, err)
	settings(reflect.ValueOf(policy.Policy{}), nil, func(path []string, field reflect.StructField, _ reflect.Value) {
		key := strings.Join(path, ".")
		assert.True(t, meta.IsDefined(path...), "policy.toml.example lacks %s", key)
		assert.True(t, strings.Contains(string(manual), "| `"+strings.TrimPrefix(key, "modules.secrets.")+"` |"), "docs/policy.md lacks %s", key)
		variable := field.Tag.Get("env")
		assert.True(t, strings.Contains(cordon.ExamplePolicy, variable) && strings.Contains(string(manual), variable), "%s is not documented", variable)
	})
}

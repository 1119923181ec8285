package inventory

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs"
	"cordon/runtime/policy"
)

func TestEveryCapabilityHasAScope(t *testing.T) {
	home := t.TempDir()
	p, err := policy.Load(policy.Flags{}, func(name string) string { return map[string]string{"CORDON_HOME": home}[name] })
	require.NoError(t, err)
	for _, f := range hostfuncs.Table {
		scope, off := scopeOf(p, p.Scope("any"), f.Capability)
		assert.Equal(t, f.Capability != "", scope != nil || off != "", f.Name)
	}
}

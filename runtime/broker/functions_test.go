package broker

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"cordon/hostfuncs"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
)

func TestATrialHasItsOwnImportsAndNotThoseOfItsNamesake(t *testing.T) {
	p := policy.Defaults(t.TempDir())
	f := &functions{env: &hostfuncs.Env{Settings: &p.Settings}}
	f.Policy, f.Trials = p, map[string][]string{"m": {"system_info"}}
	installed := &registry.Module{Name: "m", Description: registry.Description{Imports: []string{"net_resolve"}}}
	f.modules.Store(&[]*registry.Module{installed})
	allows := func(function string, trial bool) bool {
		found, _ := f.find(Request{Module: "m", Function: function, Trial: trial})
		return found != nil
	}
	assert.True(t, allows("net_resolve", false))
	assert.True(t, allows("system_info", true))
	assert.False(t, allows("net_resolve", true))
}

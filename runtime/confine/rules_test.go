//go:build unix

package confine

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/runtime/policy"
)

func TestALinkCannotWidenTheSecondWall(t *testing.T) {
	top := harness.Tree(t, map[string]string{
		"root/logs/a": "", "outside/a": "",
		"state/policy.toml": "toolsets = ['files']\nfiles.roots = ['../root']\nmodules.read.roots = ['../root/logs', '../root/out']\n",
	})
	require.NoError(t, os.Symlink("../outside", top+"/root/out"))
	p, err := policy.Load(policy.Flags{}, func(name string) string { return map[string]string{"CORDON_HOME": top + "/state"}[name] })
	require.NoError(t, err)
	readable := RulesFor(p).Read
	assert.Contains(t, readable, top+"/root")
	assert.NotContains(t, readable, top+"/root/out")
}

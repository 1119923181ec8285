package registry

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"cordon/hostfuncs/abi"
	"cordon/runtime/policy"
)

func TestInstalledModuleThatWritesNeedsApprovalByDefault(t *testing.T) {
	importing := func(toolset, function string) *Module {
		return &Module{Toolset: toolset, Description: Description{Imports: []string{function}}}
	}
	writer, p := importing("", "vault_put"), new(policy.Policy)
	assert.True(t, writer.NeedsApproval(p, abi.Tool{Name: "save"}))
	assert.False(t, importing("", "vault_get").NeedsApproval(p, abi.Tool{Name: "load"}))
	assert.False(t, importing("vault", "vault_put").NeedsApproval(p, abi.Tool{Name: "secure_store"}))
	p.Approvals.Waive = []string{"save"}
	assert.False(t, writer.NeedsApproval(p, abi.Tool{Name: "save"}))
	p.Approvals.Require = []string{"save", "alias"}
	assert.True(t, writer.NeedsApproval(p, abi.Tool{Name: "save"}))
	assert.True(t, importing("host", "system_info").NeedsApproval(p, abi.Tool{Name: "own", Alias: "alias"}),
		"either of a tool's names marks it")
}

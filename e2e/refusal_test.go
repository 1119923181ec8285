package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/hostfuncs/trail"
)

func TestEachCauseOfARefusalHasItsCodeInTheAuditLog(t *testing.T) {
	top := harness.Tree(t, map[string]string{"root/.env": "", "root/mcp.json": "", "outside": ""})
	require.NoError(t, os.Symlink("../outside", filepath.Join(top, "root", "out")))
	s := harness.Start(t, harness.Options{Args: []string{"--root", filepath.Join(top, "root")}})
	for path, want := range map[string]trail.Details{
		"../outside": {Reason: "outside_roots", Refused: []string{"../outside"}},
		"out":        {Reason: "link_outside_roots", Refused: []string{"out"}},
		".env":       {Reason: "withheld", Refused: []string{".env"}},
		"mcp.json":   {Reason: "protected", Refused: []string{"mcp.json"}},
		"gone.log":   {Reason: "missing", Missing: []string{"gone.log"}},
	} {
		for _, tool := range []string{"read_text_file", "hash_file"} {
			s.Fail(tool, harness.Args{"path": path})
			assert.Equal(t, want, s.LastRecord().Details, tool)
		}
	}
	// The name is not on the allow list, so nothing is looked up.
	s.Fail("resolve_local_target", harness.Args{"target": "refused.invalid"})
	assert.Equal(t, trail.Details{Reason: "target_not_allowed", Refused: []string{"refused.invalid"}},
		s.LastRecord().Details)

	s = harness.Start(t, harness.Options{})
	s.Fail("read_text_file", harness.Args{"path": "a"})
	assert.Equal(t, "no_root", s.LastRecord().Details.Reason)
}

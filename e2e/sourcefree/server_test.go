package sourcefree

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/hostfuncs/abi"
	"cordon/runtime/registry"
)

func serve(t *testing.T, o harness.Options) *tap {
	t.Helper()
	cmd, _ := harness.Command(t, o)
	return listen(t, cmd)
}

func TestTwoToolsAndNothingElseWhateverThePolicySays(t *testing.T) {
	root := project(t)
	c := serve(t, harness.Options{
		Env:    []string{"VXI_WORKSPACE=" + root, "VCMCP_ALLOWED_ROOTS=" + root},
		Policy: `toolsets = ["files", "host", "code", "review"]`,
	})
	assert.ElementsMatch(t, bothTools, c.toolNames())
	assert.Nil(t, c.InitializeResult().Capabilities.Resources)
	assert.Nil(t, c.InitializeResult().Capabilities.Prompts)

	assert.Equal(t, `{"contract":"VXI_LOCAL_STRICT_V1","code_exported":false,"files":{"source":1,"test":1,"docs":1,"other":1},`+
		`"symlinks_skipped":0,"checks":{"lint":"UNKNOWN","test":"UNKNOWN","build":"UNKNOWN"},`+
		`"review_scope":"METADATA_ONLY","execution_authority":"NONE","status":"LOCAL_ONLY"}`, c.call(abi.ProjectStatusTool, nil))
	assert.Contains(t, c.call(abi.SecurityContractTool, nil), `"trust_mode":"STRICT_LOCAL_FIRST"`)
	for _, tool := range append([]string{"read_text_file", "get_security_policy", canary}, bothTools...) {
		assert.Contains(t, c.call(tool, harness.Args{canary: canary}), `{"error":"INVALID_REQUEST"}`, tool)
	}

	require.NoError(t, os.RemoveAll(root))
	assert.Equal(t, `{"error":"WORKSPACE_UNREADABLE"}`, c.call(abi.ProjectStatusTool, nil))
	c.assertSilent()
}

func TestEveryFaultInTheSettingsIsOneFixedCode(t *testing.T) {
	root := project(t)
	for name, o := range map[string]harness.Options{
		"a missing workspace":   {Args: []string{"--workspace", root + "/missing"}},
		"a file for a folder":   {Args: []string{"--workspace", root + "/CANARY.py"}},
		"a root as well":        {Args: []string{"--workspace", root, "--root", root}},
		"toolsets as well":      {Args: []string{"--workspace", root, "--toolsets", "files"}},
		"a broken policy":       {Args: []string{"--workspace", root}, Policy: "CANARY = 1"},
		"a missing policy":      {Args: []string{"--workspace", root, "--policy", root + "/none.toml"}},
		"no audit log":          {Args: []string{"--workspace", root}, Env: []string{"VCMCP_LOG_FILE=" + root + "/CANARY.py/log"}},
		"state inside the work": {Args: []string{"--workspace", root}, Home: filepath.Join(root, ".state")},
	} {
		t.Run(name, func(t *testing.T) {
			c := serve(t, o)
			assert.ElementsMatch(t, bothTools, c.toolNames())
			for _, tool := range bothTools {
				assert.Equal(t, `{"error":"CONFIGURATION_ERROR"}`, c.call(tool, nil))
			}
			c.assertSilent()
		})
	}
}

func TestTheModuleCanOnlyListAndReadChecks(t *testing.T) {
	modules := registry.Builtins()
	m := modules[slices.IndexFunc(modules, func(m *registry.Module) bool { return m.Name == "workspace" })]
	want := []abi.Capability{abi.FilesList, abi.WorkspaceChecks}
	assert.Equal(t, want, m.Holds().Names())
	assert.Equal(t, want, m.Grant)
}

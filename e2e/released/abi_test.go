package released

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/runtime/gate"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
)

// releasedModules returns the release's built-in modules, each with the grant that its imports need.
func releasedModules(t *testing.T) (modules []*registry.Module) {
	paths, err := filepath.Glob(filepath.Join(checkout(t), "runtime", "catalog", "builtin", "*.wasm.zst"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	decoder, err := zstd.NewReader(nil)
	require.NoError(t, err)
	defer decoder.Close()
	for _, path := range paths {
		packed, err := os.ReadFile(path)
		require.NoError(t, err)
		binary, err := decoder.DecodeAll(packed, nil)
		require.NoError(t, err)
		description, err := registry.Describe(binary)
		require.NoError(t, err, path)
		modules = append(modules, &registry.Module{
			Name: strings.TrimSuffix(filepath.Base(path), ".wasm.zst"), Description: description,
			Grant: description.Holds().Names(), Read: func() ([]byte, error) { return binary, nil },
		})
	}
	return modules
}

// The release's own modules use the whole of its ABI, so they stand for any that was built with its SDK.
func TestReleasedModulesGiveTheSameAnswersOnThisHost(t *testing.T) {
	t.Parallel()
	lab := filepath.Join(t.TempDir(), "lab")
	released, _, home := versions(t, "VCMCP_ALLOWED_ROOTS="+lab)
	released.run("lab", lab)
	require.NoError(t, os.CopyFS(filepath.Join(home, "osv"), os.DirFS(filepath.Join(lab, "advisories"))))
	p, err := policy.Load(policy.Flags{Roots: []string{lab}}, func(name string) string {
		return map[string]string{"CORDON_HOME": home}[name]
	})
	require.NoError(t, err)
	g := gate.New(p, releasedModules(t))
	defer g.Close()
	for _, line := range []string{
		"list_files depth=3", "read_text_file path=logs/auth.log tail_lines=3", "hash_file path=logs/auth.log",
		"search_text pattern=Failed context=1", "search_text pattern=from.(\\S+) group_by=1",
		"inspect_file path=desk/Downloads/invoice.pdf", "match_threat_intel path=desk feed=feeds/stix.json",
		"query_event_log path=files01", "audit_dependencies path=repo", "find_secrets path=repo",
		"resolve_local_target target=127.0.0.1",
	} {
		words := strings.Fields(line)
		arguments := map[string]string{}
		for _, word := range words[1:] {
			name, value, _ := strings.Cut(word, "=")
			arguments[name] = value
		}
		encoded, err := json.Marshal(arguments)
		require.NoError(t, err)
		want := released.run(append([]string{"call", "--toolsets", "files,host,triage,review"}, words...)...)
		got := g.Call(t.Context(), gate.Request{Tool: words[0], Arguments: encoded})
		assert.Equal(t, want, strings.TrimSpace(got.Text), line)
	}
}

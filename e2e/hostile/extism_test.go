package hostile

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"cordon/runtime/plugin"
	"cordon/runtime/registry"
	"cordon/runtime/wasm"
)

func TestExtismPlugins(t *testing.T) {
	// The SDK would take this as an order to give plug-ins our stdout.
	t.Setenv("EXTISM_ENABLE_WASI_OUTPUT", "1")
	runSuite(t, Extism, slices.Concat(Cases, ExtismCases), func(m *registry.Module, binary []byte) {
		info, err := wasm.Inspect(binary)
		require.NoError(t, err)
		m.Plugin, m.Imports = true, info.Names(plugin.UserNamespace)
	})
}

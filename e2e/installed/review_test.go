package installed

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/hostile"
	"cordon/hostfuncs/abi"
	"cordon/runtime/registry"
	"cordon/runtime/wasm"
)

func (o *operator) inspect(binary []byte) (i inspection) {
	require.NoError(o.t, json.Unmarshal([]byte(o.ok("module", "inspect", o.file("m", binary), "--json")), &i))
	return i
}

func TestReportsComeFromImports(t *testing.T) {
	eachKind(t, func(t *testing.T, o *operator, kind hostile.Kind) {
		binary := answering(kind, "hoard", "x", "vault_put", "files_read")
		i := o.inspect(binary)
		assert.Equal(t, registry.Digest(binary), i.Digest)
		assert.Equal(t, []grant{
			{Capability: abi.FilesRead, Functions: []string{"files_read"}}, {Capability: abi.VaultWrite, Functions: []string{"vault_put"}},
		}, i.Grants)
		assert.Empty(t, i.Refusal)
		const note = "files.read with vault.write"
		assert.Contains(t, o.ok("module", "inspect", o.file("m", binary)), note)

		o.add("hoard", binary, "--grant", "files.read,vault.write,files.hash")
		o.policy("modules.hoard.settings.key = 'kept-from-reports'")
		args := []string{"capabilities", "--json", "--root", t.TempDir()}
		text := o.ok(args...)
		assert.Equal(t, text, o.ok(args...))
		assert.NotContains(t, text, "kept-from-reports")
		var report report
		require.NoError(t, json.Unmarshal([]byte(text), &report))
		m := report.Modules[len(report.Modules)-1]
		assert.Equal(t, []string{"files_read", "vault_put"}, m.Imports)
		assert.Equal(t, []string{"hoard"}, m.Approval)
		assert.Len(t, m.Grants, 2)
		assert.Contains(t, m.Notes[0], note)
	})
}

func TestInspectRunsNothingAndTakesAnyModule(t *testing.T) {
	o := newOperator(t)
	// Running this one would never end.
	assert.True(t, o.inspect(hostileCase(t, hostile.Extism, "spinning_start")).Starts)

	modest := wasm.AppendCustom(answering(hostile.Cordon, "t", "x", "files_read"), abi.ManifestSection,
		[]byte(`{"format":1,"tools":[{"name":"t"}],"capabilities":["files.list"]}`))
	assert.Equal(t, abi.FilesRead, o.inspect(modest).Grants[0].Capability)
	assert.Contains(t, o.inspect(modest).Refusal, "its own manifest rules that out")

	plain := o.inspect(hostile.Module{Imports: []hostile.Import{{Module: "env", Name: "system"}}}.Assemble())
	assert.Equal(t, "other", plain.Kind)
	assert.Equal(t, map[string][]string{"env": {"system"}}, plain.Imports)
	assert.NotEmpty(t, plain.Refusal)

	importsMemory := slices.Concat([]byte("\x00asm\x01\x00\x00\x00"), []byte{2, 8, 1, 1, 'a', 1, 'b', 2, 0, 1})
	text := o.ok("module", "inspect", o.file("m", importsMemory))
	assert.Contains(t, text, "may import more than is shown")
	assert.NotContains(t, text, "asks for no capability")

	assert.Contains(t, o.fail("module", "inspect", o.file("m", []byte("#!/bin/sh"))), "not a WebAssembly module")
	assert.Contains(t, o.fail("module", "inspect", t.TempDir()), "not a regular file")
}

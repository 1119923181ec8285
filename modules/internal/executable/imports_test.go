package executable

import (
	"bytes"
	"debug/pe"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/scripts/specimen"
)

func TestAMalformedImportHidesNoOther(t *testing.T) {
	imports := [][]string{{"a.dll", "one"}, {"b.dll", "two", "three"}, {"c.dll", "#4"}}
	file := specimen.PE(specimen.Program{Imports: imports})
	p, err := OpenPE(bytes.NewReader(file))
	require.NoError(t, err)
	at := func(address uint32) []byte {
		offset, _, err := p.Locate(uint64(address))
		require.NoError(t, err)
		return file[offset:]
	}
	const nowhere, descriptorSize, nameAt = 0x7f000000, 20, 12
	table := at(p.Optional.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress)
	le.PutUint32(table[nameAt:], nowhere)
	le.PutUint32(at(le.Uint32(table[descriptorSize:])), nowhere)
	le.PutUint32(table[2*descriptorSize:], nowhere)

	libraries, err := p.Imports()
	assert.ErrorContains(t, err, "outside every section")
	require.Len(t, libraries, 2)
	require.Len(t, libraries[0].Functions, 1)
	require.Len(t, libraries[1].Functions, 1)
	assert.Equal(t, "three", libraries[0].Functions[0].Name)
	assert.EqualValues(t, 4, libraries[1].Functions[0].Ordinal)
}

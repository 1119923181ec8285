package printable

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/scripts/specimen"
)

func runs(t *testing.T, data []byte, stop bool) (found []Run) {
	for offset := int64(0); offset >= 0; {
		var err error
		offset, err = Scan(bytes.NewReader(data), offset, func(r Run) {
			found = append(found, Run{r.Offset, r.Wide, bytes.Clone(r.Text)})
		}, func() bool { return stop })
		require.NoError(t, err)
	}
	return found
}

func TestRunsAreWholeAcrossBlocks(t *testing.T) {
	unit := slices.Concat([]byte("narrow text\x00short\x01"), specimen.Wide("wide text"), []byte{0xff})
	const n = 3 * blockSize / 41
	for _, stop := range []bool{false, true} {
		found := runs(t, bytes.Repeat(unit, n), stop)
		require.Equal(t, 2*n, len(found))
		for i, r := range found {
			want := Run{int64(i / 2 * len(unit)), false, []byte("narrow text")}
			if i%2 == 1 {
				want = Run{want.Offset + 20, true, []byte("wide text")}
			}
			if r.Offset != want.Offset || r.Wide != want.Wide || !bytes.Equal(r.Text, want.Text) {
				require.Equal(t, want, r)
			}
		}
	}
}

func TestALongRunComesInParts(t *testing.T) {
	assert.Equal(t, 16, len(runs(t, bytes.Repeat([]byte("a"), 16*maxLength), false)))
}

func FuzzStrings(f *testing.F) {
	f.Add(append(specimen.Wide("wide text"), "narrow"...))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, r := range runs(t, data, false) {
			stored := r.Text
			if r.Wide {
				stored = specimen.Wide(string(r.Text))[2:][:2*len(r.Text)]
			}
			require.True(t, bytes.HasPrefix(data[r.Offset:], stored))
		}
	})
}

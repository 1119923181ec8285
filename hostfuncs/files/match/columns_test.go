package match

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
)

// With GOEXPERIMENT=simd, on a processor with AVX2, this compares the vector loop with the portable one.
func TestTheVectorAndPortableLoopsAgree(t *testing.T) { agreesWithPortable(t, skipColumns) }

func agreesWithPortable(t *testing.T, built func([]column, []byte, int) (int, bool)) {
	usual := skipColumns
	defer func() { skipColumns = usual }()
	portable := func(_ []column, _ []byte, from int) (int, bool) { return from, false }
	r, found := rand.New(rand.NewPCG(15, 16)), 0
	const rounds = 5000
	for range rounds {
		// Text is cut from a larger buffer, as a block is, and its few bytes are of any value.
		alphabet := []byte{byte(r.Uint32()), byte(r.Uint32()), byte(r.Uint32()), byte(r.Uint32())}
		buffer := make([]byte, 1+r.IntN(400))
		for i := range buffer {
			buffer[i] = alphabet[r.IntN(len(alphabet))]
		}
		text := buffer[:r.IntN(len(buffer)+1)]
		data := make([]byte, 32*(1+r.IntN(abi.MaxColumns)))
		for alternative := range 1 + r.IntN(8) {
			start := r.IntN(len(buffer))
			for i := range len(data) / 32 {
				b := buffer[(start+i)%len(buffer)]
				data[32*i+int(b&15)] |= 1 << alternative
				data[32*i+16+int(b>>4)] |= 1 << alternative
			}
		}
		find, from := newColumns(data, text), r.IntN(len(text)+1)
		skipColumns = portable
		want := find(text, from)
		skipColumns = built
		require.Equal(t, want, find(text, from), "columns %x in %x from %d", data, text, from)
		if want >= 0 {
			found++
		}
	}
	assert.Greater(t, found, rounds/4)
}

func TestColumnsOfTheWrongSizeAreRefused(t *testing.T) {
	for length, size := range map[int]int{0: 32, 1: 31, 2: 32, -1<<59 + 1: 32, 33: 33 * 32} {
		_, err := Compile(everyLine(), []abi.Hint{{Kind: abi.HintColumns, Data: make([]byte, size), Length: length}})
		assert.Error(t, err, length)
	}
}

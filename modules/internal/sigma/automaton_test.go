package sigma

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"cordon/modules/sdk/wire"
)

// The values are enough to give the automaton its rows, and to fill the finder's memory and have it start again.
func TestFinderAgreesWithContains(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	word := func(least, most int) string {
		letters := make([]byte, least+random.IntN(most-least+1))
		for i := range letters {
			letters[i] = "abcd"[random.IntN(4)]
		}
		return string(letters)
	}
	texts, leavesOf := make([]string, 150), map[string][]uint32{}
	for leaf := range texts {
		texts[leaf] = []string{"", Start}[random.IntN(2)] + word(2, 8) + []string{"", "", End}[random.IntN(3)]
		leavesOf[texts[leaf]] = append(leavesOf[texts[leaf]], uint32(leaf))
	}
	var encoded []byte
	for _, chunk := range newDictionary(leavesOf).build().encode() {
		encoded = append(encoded, chunk...)
	}
	f := finder{automaton: decodeAutomaton(&wire.Reader{Data: encoded})}
	require.Greater(t, len(f.labels), busyRows)
	for range 40_000 {
		value := word(0, 24)
		found, whole := f.find(strings.ToUpper(value)), Start+value+End
		for leaf, text := range texts {
			if found.has(uint32(leaf)) != strings.Contains(whole, text) {
				require.Failf(t, "the finder is wrong", "about %q in %q", text, value)
			}
		}
		require.LessOrEqual(t, f.knownBytes, maxKnownBytes)
	}
	require.Len(t, f.rows, busyRows)
}

package ioc

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEightAtATimeAgreesWithOneAtATime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var m classMap // reused, so what a longer line left in it must not show
	for range 2000 {
		const alphabet = "0123456789av.._ :\xc3"
		line := make([]byte, random.IntN(40))
		sorts := 1 + random.IntN(len(alphabet))
		for i := range line {
			line[i] = alphabet[random.IntN(sorts)]
		}
		m, _ = m.of(line)
		for at := range len(line) + 1 {
			for _, class := range []uint8{digit, letter, alnum, word} {
				require.Equal(t, span(line[at:], class), m.span(at, uint64(class)), "%q at %d", line, at)
			}
			end := at + span(line[at:], word)
			before, _, _ := bytes.Cut(line[at:end], []byte(".."))
			require.Equal(t, at+len(before), m.ellipsis(at, end), "%q at %d", line, at)
		}
	}
}

package scan

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhichPatternsDependOnTheEncoding(t *testing.T) {
	for expression, want := range map[string]bool{
		`müller`: true, `(?i)É`: true, `\pL+`: true, `[à-ü]`: true, `\x{80}`: true,
		`m.ller`: false, `\S+ [^a]\W`: false, `(?i)kiss [a-z]+ [^k-t]`: false,
	} {
		p, err := Compile(expression)
		require.NoError(t, err)
		assert.Equal(t, want, p.beyondASCII, expression)
	}
}

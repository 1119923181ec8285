package statefile

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTextFollowsAnOpeningMarkOnly(t *testing.T) {
	for saved, want := range map[string]string{
		"\ufeffé": "é", "\xff\xfe\xe9\x00": "é", "\xfe\xff\x00\xe9": "é", "": "", "\xe9": "\xe9", "a\ufeff": "a\ufeff",
	} {
		text, err := io.ReadAll(Text(strings.NewReader(saved)))
		require.NoError(t, err)
		assert.Equal(t, want, string(text), "%q", saved)
	}
}

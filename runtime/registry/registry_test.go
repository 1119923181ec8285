package registry

import (
	"context"
	"encoding/json"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/hostile"
	"cordon/hostfuncs/budget"
	"cordon/runtime/policy"
	"cordon/runtime/sandbox"
)

func TestInvisibleCharactersAreShownAndJSONKeepsItsValues(t *testing.T) {
	const hidden = "a\x1b[2J\u202e\u200b\U000e0041\ufe0f\r\x7f\u0085é😀\t\n"
	assert.Equal(t, `a\u001b[2J\u202e\u200b\udb40\udc41\ufe0f\u000d\u007f\u0085é😀`+"\t\n", Visible(hidden))
	assert.True(t, utf8.ValidString(Visible("a\xffb")))
	encoded, err := json.Marshal(hidden)
	require.NoError(t, err)
	var decoded string
	require.NoError(t, json.Unmarshal([]byte(Visible(string(encoded))), &decoded))
	assert.Equal(t, hidden, decoded)
}

func TestEachBuiltinHoldsExactlyWhatItImports(t *testing.T) {
	for _, m := range Builtins() {
		require.NoError(t, m.Fault, m.Name)
		assert.ElementsMatch(t, m.Grant, m.Holds().Names(), m.Name)
	}
}

func TestAnIdleModuleIsUnloadedAndComesBack(t *testing.T) {
	defer func(life time.Duration) { idleLife = life }(idleLife)
	idleLife = time.Millisecond
	m := &Module{Name: "m", Read: func() ([]byte, error) { return hostile.Scavenger.Binary(hostile.Cordon), nil }}
	engine := sandbox.NewEngine("", 1)
	for range 3 {
		runner, err := m.Acquire(t.Context(), policy.Defaults(""), engine)
		require.NoError(t, err)
		said, err := runner.Call(t.Context(),
			func(context.Context, *budget.Memory) ([]byte, sandbox.Host) { return nil, nil })
		require.NoError(t, err)
		assert.Equal(t, "clean", string(said))
		m.Release()
		require.Eventually(t, func() bool {
			m.mu.Lock()
			defer m.mu.Unlock()
			return m.loading == nil
		}, 5*time.Second, time.Millisecond)
	}
}

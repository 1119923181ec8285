//go:build !wasip1

package scan_test

import (
	"math/rand/v2"
	"regexp/syntax"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/files/match"
	"cordon/modules/sdk/internal/automaton"
)

// The host may choose any hint, but on a short text it uses the first. So each is tried alone.
func TestNoHintChangesWhichLinesAreFound(t *testing.T) {
	r, useful := rand.New(rand.NewPCG(13, 14)), map[abi.HintKind]int{}
	for range 2500 {
		expression := pick(r, []string{"", "", "(?i)"}) + randomPattern(r, r.IntN(3)) + randomPattern(r, 0)
		tree, err := syntax.Parse(expression, syntax.Perl)
		require.NoError(t, err)
		tree = automaton.Trim(tree)
		table, exact := automaton.Build(tree)
		if !exact {
			continue
		}
		text := append(randomText(r, 8000), '\n')
		ends := func(hints ...abi.Hint) (ends []int32) {
			p, err := match.Compile(table.Append(nil), hints)
			require.NoError(t, err)
			for _, found := range p.NewFinder().Find(text) {
				ends = append(ends, found.End)
			}
			return ends
		}
		want := ends()
		for _, hint := range automaton.Hints(tree) {
			require.Equal(t, want, ends(hint), "%q with a hint of %s", expression, hint.Kind)
			useful[hint.Kind] += min(len(want), 1)
		}
	}
	for _, kind := range []abi.HintKind{abi.HintBytes, abi.HintWords, abi.HintColumns} {
		assert.Greater(t, useful[kind], 100, kind)
	}
}

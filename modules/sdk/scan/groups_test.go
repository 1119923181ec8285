//go:build !wasip1

package scan_test

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/sdk/internal/automaton"
	"cordon/modules/sdk/scan"
)

func backtracker(t testing.TB, expression string) *automaton.Backtracker {
	tree, err := syntax.Parse(expression, syntax.Perl)
	require.NoError(t, err)
	return automaton.NewBacktracker(tree)
}

// groupedPattern is dense in groups, repetitions and empty matches, where the order of choices shows.
func groupedPattern(r *rand.Rand, depth int) (out string) {
	for range 1 + r.IntN(3) {
		part := pick(r, []string{"a", "b", "ab", " ", ".", `\w`, `\S`, "[^a]", "é", "", pick(r, atoms)})
		if depth > 0 && r.IntN(2) == 0 {
			part = groupedPattern(r, depth-1)
			for range r.IntN(2) {
				part += "|" + groupedPattern(r, depth-1)
			}
		}
		out += pick(r, []string{"(", "(", "(?:", "(?:", "(?i:", "(?U:"}) + part + ")"
		out += pick(r, []string{"", "", "", "+?", "??", "{1,2}?", pick(r, repeats), pick(r, repeats)})
	}
	return out
}

func TestRandomPatternsFindTheSameGroupsAsRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	var lines, matched, gaveUp int
	for round := range 6000 {
		expression := groupedPattern(r, round%3)
		if round%4 == 0 {
			expression = randomPattern(r, 2)
		}
		oracle, b := regexp.MustCompile(expression), backtracker(t, expression)
		if b == nil {
			continue
		}
		for line := range bytes.Lines(randomText(r, 300)) {
			line = line[:len(line)-r.IntN(2)]
			lines++
			got, ok := b.Find(line)
			if !ok {
				gaveUp++
				continue
			}
			require.Equal(t, oracle.FindSubmatchIndex(line), got, "%q in %q", expression, line)
			matched += min(len(got), 1)
		}
	}
	assert.Greater(t, matched, lines/3)
	assert.Less(t, gaveUp, lines/5)
}

func TestUsualPatternsNeedNoRegexp(t *testing.T) {
	line := []byte(`Mar  1 00:00:01 web01 sshd[81]: Failed password for zoë from 192.0.2.7 port 22 "GET /a?b=c" 404`)
	for _, expression := range []string{
		`Failed password .* from (\S+)`, `(\d+\.\d+\.\d+\.\d+)`, `\b((?:\d{1,3}\.){3}\d{1,3})\b`, `(\w+)\[\d+\]`,
		`(?i)for (.*?) FROM`, `"(GET|POST) ([^ "]*)" (\d{3})$`, `^(\S+\s+){4}(\S+)`, `.*port (\d+).*`, `(.*) (.*) port`,
	} {
		got, ok := backtracker(t, expression).Find(line)
		assert.True(t, ok, expression)
		assert.NotNil(t, got, expression)
		assert.Equal(t, regexp.MustCompile(expression).FindSubmatchIndex(line), got, expression)
	}
}

func TestRegexpTakesOverWhereBacktrackingWouldNotEnd(t *testing.T) {
	line := []byte(strings.Repeat("a", 200) + " ab")
	for _, expression := range []string{`(a+)+b`, `(a|aa)*b`, `(|a)+?(a*)*b`, `(\pL{1,900} ?\pL{1,900})b`} {
		if b := backtracker(t, expression); b != nil {
			_, ok := b.Find(line)
			assert.False(t, ok, expression)
		}
		got, err := scan.MustCompile(expression).Find(0, &scan.Line{Text: line, Length: int64(len(line))})
		require.NoError(t, err)
		assert.Equal(t, regexp.MustCompile(expression).FindSubmatchIndex(line), got, expression)
	}
}

func FuzzGroups(f *testing.F) {
	r := rand.New(rand.NewPCG(11, 12))
	for range 20 {
		f.Add(groupedPattern(r, 2), randomText(r, 30))
	}
	f.Fuzz(func(t *testing.T, expression string, text []byte) {
		oracle, err := regexp.Compile(expression)
		if err != nil {
			return
		}
		if b := backtracker(t, expression); b != nil {
			if got, ok := b.Find(text); ok {
				require.Equal(t, oracle.FindSubmatchIndex(text), got)
			}
		}
	})
}

//go:build !wasip1

package scan_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/sdk/scan"
)

// sameMatches compares a Matcher with regexp on each matching line of text, and returns how many matches there are.
func (a agreement) sameMatches(t *testing.T, text []byte, expression string, maxText int) (count int) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(a.root, "f"), text, 0o600))
	patterns, oracle := scan.MustCompile(expression), regexp.MustCompile(expression)
	a.run(func() {
		matcher := patterns.Matcher(0)
		defer matcher.Close()
		_, err := patterns.Lines(scan.Options{MaxText: maxText}, func(l *scan.Line) bool {
			all := oracle.FindAllSubmatchIndex(text[l.Offset:][:l.Length], -1)
			want := slices.DeleteFunc(slices.Clone(all), func(groups []int) bool { return groups[0] == groups[1] })
			if len(want) == 0 {
				want = all[:1]
			}
			var got [][]int
			require.NoError(t, matcher.Each(l, 0, func(groups []int) bool {
				got = append(got, slices.Clone(groups))
				return true
			}))
			require.Equal(t, want, got, "%q in line %d of %.300q", expression, l.Number, text)
			count += len(got)
			return true
		})
		require.NoError(t, err)
	})
	return count
}

func TestRandomPatternsFindAllTheMatchesThatRegexpDoes(t *testing.T) {
	for _, way := range []string{"fetched", "held", "streamed"} {
		t.Run(way, func(t *testing.T) {
			maxText := 4
			switch way {
			case "fetched":
				maxText = 0
			case "streamed":
				scan.HoldNoLongLine(t)
			}
			a, r, count := newAgreement(t), rand.New(rand.NewPCG(13, 14)), 0
			for round := range 400 {
				expression := groupedPattern(r, round%3)
				if round%2 == 0 {
					expression = randomPattern(r, 2)
				}
				count += a.sameMatches(t, randomText(r, 300), expression, maxText)
			}
			assert.Greater(t, count, 3000)
		})
	}
}

func TestAStreamedLineHasNoEdges(t *testing.T) {
	scan.HoldNoLongLine(t)
	a := newAgreement(t)
	var text []byte
	const gaps = 40
	for shift := range gaps {
		text = append(text, strings.Repeat("-", 64<<10-shift)+"12345 a long landmark"...)
	}
	for _, expression := range []string{`\d+ a long landmark`, `a long landmark`} {
		assert.Equal(t, gaps, a.sameMatches(t, text, expression, 0), expression)
	}
}

func TestMatchesFarApartInAVeryLongLine(t *testing.T) {
	a := newAgreement(t)
	text := bytes.Repeat([]byte(strings.Repeat(`"é"`, 70_000)+`"id":"x1" `), 3)
	for range 2 {
		for _, expression := range []string{`"id":"(\w+)"`, `\b\w\d\b`, `\Q"id"`, `"[a-z]+":`} {
			assert.Equal(t, 3, a.sameMatches(t, text, expression, 0), expression)
		}
		scan.HoldNoLongLine(t)
	}
}

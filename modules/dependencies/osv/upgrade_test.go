package osv

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// ranged writes an advisory from words such as "0-2" (fixed in 2), "3=4" (4 is the last affected) and "5-".
func ranged(id, extra, words string) string {
	var events []string
	for _, word := range strings.Fields(words) {
		from, fixed, _ := strings.Cut(word, "-")
		from, last, _ := strings.Cut(from, "=")
		events = append(events, fmt.Sprintf(`{"introduced":%q},{"fixed":%q},{"last_affected":%q}`, from, fixed, last))
	}
	return record(id, extra, strings.Join(events, ","))
}

func TestTheOneVersionThatFixesAll(t *testing.T) {
	for ranges, want := range map[string]string{
		"0-2, 0-10, 0-9":     "10, fixes 3 of 3",
		"0-2, 5-6":           "2, fixes 1 of 1",
		"0-2, 2-3, 3-4, 7-8": "4, fixes 1 of 1",
		"0-2 3-5, 0-3":       "5, fixes 2 of 2",
		"0-2, 0-":            "2, fixes 1 of 2",
		"0-2, 0=3, 4-5":      "5, fixes 2 of 2",
		"0-2, 0=2":           "2, fixes 1 of 2",
		"0-, 3-4":            ", fixes 0 of 1",
		"0-2, 2-":            "2, fixes 1 of 1, affected",
		"0-0.5, 0-":          ", fixes 0 of 1",
	} {
		var advisories []string
		for i, words := range strings.Split(ranges, ",") {
			advisories = append(advisories, ranged(fmt.Sprint("A-", i), "", words))
		}
		found := match(t, prepared(t, advisories...), "1").Findings("")
		fixed := 0
		for _, f := range found {
			if f.IsFixed {
				fixed++
			}
		}
		got := fmt.Sprintf("%s, fixes %d of %d", found[0].Package.Upgrade, fixed, len(found))
		if found[0].Package.UpgradeIsAffected {
			got += ", affected"
		}
		assert.Equal(t, want, got, ranges)
	}
}

func TestAnAliasWithNoEndDoesNotHideTheFix(t *testing.T) {
	const alias = `"aliases":["CVE-1"],`
	found := match(t, prepared(t, ranged("A", alias, "0-2"), ranged("B", alias, "0-")), "1").Findings("")
	require.Len(t, found, 1)
	assert.True(t, found[0].IsFixed)
	assert.Equal(t, "2", found[0].Package.Upgrade)
}

func TestTheUpgradeIsTheLowestVersionThatAuditsClean(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var advisories []string
		for i := range 1 + random.IntN(6) {
			from, length, gap := random.IntN(8), 1+random.IntN(4), 1+random.IntN(3)
			words := fmt.Sprintf("%d-%d %d-%d", from, from+length, from+length+gap, from+2*length+gap)
			advisories = append(advisories, ranged(fmt.Sprint("A-", i), "", words))
		}
		index := prepared(t, advisories...)
		installed := 1 + random.IntN(8)
		clean := installed
		for len(match(t, index, fmt.Sprint(clean)).Findings("")) > 0 {
			clean++
		}
		for _, f := range match(t, index, fmt.Sprint(installed)).Findings("") {
			require.Equal(t, fmt.Sprint(clean), f.Package.Upgrade, advisories)
		}
	}
}

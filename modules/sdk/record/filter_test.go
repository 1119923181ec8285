package record

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var now = time.Date(2026, 3, 14, 12, 0, 0, 0, time.UTC)

func TestParsePeriod(t *testing.T) {
	for text, want := range map[string][2]string{
		"2026-03-01":                   {"2026-03-01T00:00:00Z", "2026-03-01T23:59:59.999999999Z"},
		"2026/03/01T09":                {"2026-03-01T09:00:00Z", "2026-03-01T09:59:59.999999999Z"},
		"2026-03-01 09:30 UTC":         {"2026-03-01T09:30:00Z", "2026-03-01T09:30:59.999999999Z"},
		"2026-03-01t09:30:05+02:00":    {"2026-03-01T07:30:05Z", "2026-03-01T07:30:05.999999999Z"},
		"2026-03-01T09:30:05.250-0100": {"2026-03-01T10:30:05.25Z", "2026-03-01T10:30:05.25Z"},
		"2 days ago":                   {"2026-03-12T12:00:00Z", "2026-03-12T12:00:00Z"},
		"90m":                          {"2026-03-14T10:30:00Z", "2026-03-14T10:30:00Z"},
	} {
		p, err := ParsePeriod(text, text, now)
		require.NoError(t, err)
		assert.Equal(t, want, [2]string{p.Since.UTC().Format(time.RFC3339Nano), p.Until.UTC().Format(time.RFC3339Nano)})
		assert.Equal(t, []bool{false, true, true, false},
			[]bool{p.Includes(p.Since.Add(-1)), p.Includes(p.Since), p.Includes(p.Until), p.Includes(p.Until.Add(1))})
	}
	_, err := ParsePeriod("01/02/2026", "", now)
	assert.ErrorContains(t, err, "write 2026-03-14")
	_, err = ParsePeriod("1h", "2h", now)
	assert.ErrorContains(t, err, "swap")
}

func TestExcerptKeepsTheMatch(t *testing.T) {
	pad := strings.Repeat("é", 100)
	assert.Equal(t, "…éééNeedleéé…", NewChoice("needle").Excerpt(pad+"Needle"+pad, 22))
	assert.Equal(t, "éé…", NewChoice("").Excerpt(pad, 8))
}

func FuzzIndex(f *testing.F) {
	f.Add("AAB", "xaAaabB")
	f.Add("Jörg", "by JÖRG")
	f.Add(strings.Repeat("a", 300)+"b", strings.Repeat("A", 700)+"B")
	f.Fuzz(func(t *testing.T, needle, text string) {
		wanted := NewText(needle)
		if lower := strings.ToLower(text); len(lower) == len(text) {
			require.Equal(t, strings.Contains(lower, strings.ToLower(needle)), Index(wanted, text) >= 0)
		}
		require.LessOrEqual(t, len(Choice{wanted}.Excerpt(text, 8)), 8)
	})
}

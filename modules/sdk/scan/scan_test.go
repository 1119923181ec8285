//go:build !wasip1

package scan_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/hostfuncs/abi"
	"cordon/modules/sdk"
	"cordon/modules/sdk/scan"
)

// check is what the one tool of this test runs, since a scan needs a call.
var check func()

func init() {
	sdk.Tool("check", "", func(struct{}) (sdk.Text, error) {
		check()
		return nil, nil
	})
}

// agree scans text through the real host, and compares with package regexp.
type agreement struct {
	root string
	run  func(func())
}

func newAgreement(t testing.TB) agreement {
	root := t.TempDir()
	host := harness.RealFiles(t, root)
	return agreement{root, func(f func()) {
		check = f
		_, _ = host.Call("check", "{}")
	}}
}

func (a agreement) agree(t testing.TB, text []byte, expressions ...string) (matches int) {
	t.Helper()
	patterns, err := scan.Compile(expressions...)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(a.root, "f"), text, 0o600))
	var oracles []*regexp.Regexp
	for _, expression := range expressions {
		oracles = append(oracles, regexp.MustCompile(expression))
	}
	type found struct {
		number, offset, length int64
		which                  string
	}
	var want, got []found
	var number, offset int64
	for whole := range bytes.Lines(text) {
		line := bytes.TrimRight(whole, "\r\n")
		var which []int
		for i, oracle := range oracles {
			if oracle.Match(line) {
				which = append(which, i)
			}
		}
		if number++; which != nil {
			want = append(want, found{number, offset, int64(len(line)), fmt.Sprint(which)})
		}
		offset += int64(len(whole))
	}
	a.run(func() {
		coverage, err := patterns.Lines(scan.Options{}, func(l *scan.Line) bool {
			line := text[l.Offset:][:l.Length]
			if !bytes.Equal(line[l.Skipped:][:len(l.Text)], l.Text) {
				t.Errorf("line %d has the wrong text", l.Number)
			}
			which := []int{0}
			if len(expressions) > 1 || len(line) < 1000 {
				which = patterns.Which(line)
			}
			got = append(got, found{l.Number, l.Offset, l.Length, fmt.Sprint(which)})
			return true
		})
		require.NoError(t, err)
		covered := abi.Coverage{Files: 1, Bytes: int64(len(text))}
		if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
			covered.Misread = coverage.Misread
		}
		require.Equal(t, covered, coverage)
		var count int64
		_, err = patterns.Count(scan.Options{}, func(_ []byte, n int64) { count += n })
		require.NoError(t, err)
		assert.EqualValues(t, len(want), count, "%.200q", expressions)
	})
	for i := range max(len(want), len(got)) {
		if i >= len(want) || i >= len(got) || want[i] != got[i] {
			t.Fatalf("%.200q: want %v, got %v, in %.300q", expressions, want[i:min(i+1, len(want))], got[i:min(i+1, len(got))], text)
		}
	}
	return len(want)
}

var (
	atoms = []string{
		"a", "b", "ab", "abc", "kiss", "K", "S", "x", "0", "12", " ", "é", "É", "世界", "😀", `\r`, `\x{fffd}`, "@", `\.`, "_",
		".", `\d`, `\w`, `\W`, `\s`, `\S`, `[a-c]`, `[^a]`, `[^é\n]`, `[0-9a-f]`, `\p{Greek}`, `\p{Han}`, `\PL`, `[[:upper:]]`,
		"^", "$", `\b`, `\B`, `\A`, `\z`, "(?m:^)", "(?s:.)",
	}
	repeats = []string{"*", "+", "?", "*?", "{2}", "{1,3}", "{4,}", "{0,2}", "{5}"}
	pieces  = []string{
		"a", "b", "ab", "abc", "ABC", "kiss", "KISS", "\u212aiſs", "x", "0", "12", "12f0", " ", " ", "é", "É", "λ", "世界", "😀", "@", ".", "_", "\r", "\t",
		"\ufffd", "\xff", "\xc3", "\xe4\xb8", "\xf0\x9f\x98", "\x80", "\xed\xa0\x80", "\xc0\xaf", "\xf4\x90\x80\x80",
	}
)

func pick(r *rand.Rand, from []string) string { return from[r.IntN(len(from))] }

func randomPattern(r *rand.Rand, depth int) string {
	var out string
	for range 1 + r.IntN(3) {
		part := pick(r, atoms)
		if depth > 0 && r.IntN(4) == 0 {
			part = randomPattern(r, depth-1)
			for range r.IntN(3) {
				part += "|" + randomPattern(r, depth-1)
			}
			part = pick(r, []string{"(", "(?:", "(?i:"}) + part + ")"
		}
		if r.IntN(4) == 0 {
			part = "(?:" + part + ")" + pick(r, repeats)
		}
		out += part
	}
	return out
}

func randomText(r *rand.Rand, size int) []byte {
	text := []byte("x")
	for len(text) < size {
		for range r.IntN(14) {
			text = append(text, pick(r, pieces)...)
		}
		text = append(text, pick(r, []string{"\n", "\n", "\r\n", "\r\r\n"})...)
	}
	return text[:len(text)-r.IntN(2)]
}

func TestRandomPatternsFindTheSameLinesAsRegexp(t *testing.T) {
	a, r, useful := newAgreement(t), rand.New(rand.NewPCG(1, 2)), 0
	const rounds = 1500
	for round := range rounds {
		expressions := []string{pick(r, []string{"", "", "(?i)"}) + randomPattern(r, 2)}
		for r.IntN(8) == 0 {
			expressions = append(expressions, randomPattern(r, 1))
		}
		size := 3000
		if round%25 == 0 {
			size = 200_000 // enough for the host to try every filter
		}
		if a.agree(t, randomText(r, size), expressions...) > 0 {
			useful++
		}
	}
	assert.Greater(t, useful, rounds/2, "too few patterns matched anything")
}

func TestMatchesAcrossBufferAndSegmentEdges(t *testing.T) {
	a := newAgreement(t)
	line := strings.Repeat("-", 999) + "\n"
	for shift := range 9 {
		text := []byte(strings.Repeat(line, 4500))
		for _, edge := range []int{32 << 10, 256 << 10, 2 << 20, 2<<20 + 256<<10, 4 << 20} {
			copy(text[edge-shift:], "\nneedle\n")
		}
		assert.Equal(t, 5, a.agree(t, text, "^needle$"))
	}
}

func TestVeryLongLines(t *testing.T) {
	a, filler := newAgreement(t), strings.Repeat("-", 2_300_000)
	text := []byte("needle\n" + filler + "needle" + filler[:300_000] + "\r\n" + filler[:262_143] + "\n" + filler[:262_142] + "\nneedle" + filler[:400_000] + "end")
	for expression, want := range map[string]int{"needle": 3, "^needle-*end$": 1, "^-+$": 2, "^absent": 0} {
		assert.Equal(t, want, a.agree(t, text, expression), expression)
	}
	// One that only the guest can decide, by reading the line again.
	ab := strings.Repeat("ab", 10)
	assert.Equal(t, 1, a.agree(t, []byte(ab+filler[:300_000]+ab+ab+"\n"+ab+filler[:300_000]+"\n"), "(a|b)*a(a|b){30}"))
}

func TestPatternsThatExplode(t *testing.T) {
	a, r := newAgreement(t), rand.New(rand.NewPCG(3, 4))
	var ab, wide []byte
	for n := range 400 {
		for range n % 50 {
			ab = append(ab, "abbbbb"[r.IntN(6)])
		}
		ab = append(ab, '\n')
	}
	for n := 995; n < 1005; n++ {
		wide = fmt.Appendf(wide, "%s\n%s\n", strings.Repeat("é", n), strings.Repeat("\xe4\xb8", n/2))
	}
	for _, expression := range []string{"(a|b)*a(a|b){30}", "a[ab]{25}a$", `\ba.{20}b\b`} {
		assert.Positive(t, a.agree(t, ab, expression))
	}
	assert.Equal(t, 10, a.agree(t, wide, ".{1000}"))
	assert.Equal(t, 5, a.agree(t, wide, `\pL{1000}`))

	var indicators []string
	var log []byte
	for i := range 5000 {
		indicator := []string{
			fmt.Sprintf("203.%d.%d.%d", r.IntN(256), r.IntN(256), r.IntN(256)), fmt.Sprintf("%016x%016x", r.Uint64(), r.Uint64()), fmt.Sprintf("h%x.example", r.Uint32()),
		}[i%3]
		if indicators = append(indicators, regexp.QuoteMeta(indicator)); i%250 == 0 {
			log = fmt.Appendf(log, "saw %s\nsaw %s\nsaw %s0\n", indicator, indicator[:len(indicator)-1], strings.ToUpper(indicator))
		}
	}
	list := strings.Join(indicators, "|")
	assert.GreaterOrEqual(t, a.agree(t, log, list), 20)
	assert.Equal(t, 20, a.agree(t, log, `(?i)\b(`+list+`)$`))
	assert.GreaterOrEqual(t, a.agree(t, log, indicators...), 20)
}

func TestUnsupportedSyntaxSuggestsARewrite(t *testing.T) {
	for expression, want := range map[string]string{
		`(?<=user=)\w+`: "lookaround", `a(?!b)`: "lookaround", `(a)\1`: "back-reference", `(?P<x>a)\k<x>`: "back-reference", `a{2000}`: "at most 1000",
	} {
		_, err := scan.Compile(expression)
		assert.ErrorContains(t, err, want)
		assert.NotErrorIs(t, err, scan.ErrSyntax)
	}
	_, err := scan.Compile("eval(")
	assert.ErrorIs(t, err, scan.ErrSyntax)
}

func FuzzCompile(f *testing.F) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 20 {
		f.Add(randomPattern(r, 2), randomText(r, 100))
	}
	a := newAgreement(f)
	f.Fuzz(func(t *testing.T, expression string, text []byte) {
		if _, err := regexp.Compile(expression); err != nil {
			_, err = scan.Compile(expression)
			require.Error(t, err)
			return
		}
		// Keep the file plain text, with no mark at its start.
		a.agree(t, append([]byte("x\n"), bytes.ReplaceAll(text, []byte{0}, []byte{1})...), expression)
	})
}

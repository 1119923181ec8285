package engine

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"cordon/modules/yara/library"
	"cordon/scripts/specimen"
)

// Whatever a rule file holds, the next file's rule is unharmed, and a scan gives the same in windows as at once.
func FuzzRules(f *testing.F) {
	for seed := range uint64(30) {
		g := newGenerator(seed)
		f.Add(g.rule(), g.file())
	}
	f.Add(`include "a.yar" global private rule a { condition: for any k, v in pe.version_info : (k matches /a/) }
		rule b { meta: a = 1
		condition: 50% of (a*) and for all s in pe.sections : (hash.md5(s.name) == filename) }`, "MZ")
	f.Fuzz(func(t *testing.T, source, content string) {
		c := compileFiles(t, map[string]string{"a.yar": source, "b.yar": "rule witness { condition: true }"})
		matched, undecided := c.verdicts("a", content)
		require.Contains(t, matched, "witness")

		lower(t, &windowBytes, 64)
		lower(t, &narrowBytes, 0)
		inWindows, alsoUndecided := c.verdicts("a", content)
		if len(undecided)+len(alsoUndecided) == 0 && !strings.Contains(source, "now") {
			require.Equal(t, matched, inWindows)
		}
	})
}

// everyFunction has a rule that asks whether each function is defined, with each index and argument made up.
func everyFunction() string {
	arguments := map[rune]string{'i': "1", 's': `"a"`, 'f': "1.0", 'r': "/a/"}
	var rules strings.Builder
	for i, function := range library.Functions {
		name := strings.NewReplacer("[i]", "[0]", "[s]", `["a"]`).Replace(function.Name)
		call, kinds, isCall := strings.Cut(name, "(")
		if isCall {
			var values []string
			for _, kind := range strings.TrimSuffix(kinds, ")") {
				values = append(values, arguments[kind])
			}
			call += "(" + strings.Join(values, ", ") + ")"
		}
		condition := "defined " + call
		if array, isLength := strings.CutSuffix(call, "#"); isLength {
			condition = "for all e in " + array + " : (true)"
		}
		fmt.Fprintf(&rules, "rule r%d { condition: %s }\n", i, condition)
	}
	return rules.String()
}

// No file crashes a module, or leaves a rule undecided without a cause.
func FuzzModules(f *testing.F) {
	f.Add(specimen.PE(specimen.Program{
		Sections: []specimen.Section{{Name: "/4", Access: "rx", Data: []byte("code")}},
		Imports:  [][]string{{"a.dll", "a", "#1"}},
	}))
	f.Add([]byte("\x7fELF\x02\x01\x01" + strings.Repeat("\x00", 13) + "\x01" + strings.Repeat("\x00", 99)))
	for _, path := range strings.Fields(os.Getenv("CORDON_FUZZ_PROGRAMS")) {
		content, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(content)
	}
	all := compile(f, everyFunction())
	f.Fuzz(func(t *testing.T, content []byte) {
		c := *all
		c.t, c.scanner = t, NewScanner(all.set, never)
		matched, _ := c.verdicts("a", string(content))
		require.NotEmpty(t, matched)
	})
}

// damaged returns a text with a few of its parts dropped, doubled or replaced.
func (g *generator) damaged(text string) string {
	for range 1 + g.IntN(2) {
		at := g.IntN(len(text))
		end := min(at+g.IntN(6), len(text))
		part := g.pick("", text[at:end]+text[at:end], "(", ")", "*", "$", " of ", " for any i in ", "[", "]",
			" pe.sections", ",", "%", "{9}", "|", `\`, " r ", "99999999999", "-", " in (1..2)", ".5", "[-]")
		text = text[:at] + part + text[end:]
	}
	return text
}

// Compiling many damaged files at once tries more than a fuzzer can in the same time.
func TestDamagedRules(t *testing.T) {
	for seed := range uint64(5) {
		g, files := newGenerator(seed), map[string]string{"witness": "rule witness { condition: true }"}
		for i := range 1000 {
			files[fmt.Sprint(i)] = g.damaged(strings.Replace(g.rule(), "rule r", fmt.Sprint("rule r", i), 1))
		}
		c := compileFiles(t, files)
		require.Greater(t, min(c.summary.Rules, c.summary.Refused), 20)
		matched, _ := c.verdicts("a", g.file())
		require.Contains(t, matched, "witness")
	}
}

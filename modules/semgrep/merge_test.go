package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"cordon/hostfuncs/abi"
)

func TestOneFlawIsOneFinding(t *testing.T) {
	const hash, variable, traced = 0, 1, 2
	const lineBytes = 100
	at := func(rule, start, end int) abi.SemgrepMatch {
		return abi.SemgrepMatch{
			Rule: rule, Path: "a.py", Line: start/lineBytes + 1, Column: start%lineBytes + 1, Start: start, End: end,
		}
	}
	for name, c := range map[string]struct {
		matches []abi.SemgrepMatch
		want    string
	}{
		"a call and its argument on the next line": {
			[]abi.SemgrepMatch{at(variable, 0, 150), at(traced, 110, 140)}, "injection:2",
		},
		"one rule twice at one place": {[]abi.SemgrepMatch{at(traced, 0, 50), at(traced, 10, 40)}, "injection:1"},
		"two weaknesses at one place": {
			[]abi.SemgrepMatch{at(traced, 0, 50), at(hash, 0, 50)}, "injection:1 weak-hash:1",
		},
		"one weakness twice on a line": {
			[]abi.SemgrepMatch{at(variable, 0, 20), at(traced, 5, 19), at(variable, 20, 40), at(traced, 25, 39)},
			"injection:1column 26 injection:1column 6",
		},
		"a wide match around two flaws": {
			[]abi.SemgrepMatch{at(variable, 0, 400), at(traced, 110, 120), at(traced, 210, 220)},
			"injection:2 injection:3",
		},
		"a flaw in the callback of another": {
			[]abi.SemgrepMatch{at(variable, 0, 400), at(variable, 100, 150), at(traced, 110, 120)},
			"injection:2 shell-variable:1",
		},
	} {
		host, _ := serve(abi.SemgrepResponse{Scanned: 1, Matches: c.matches})
		var got []string
		for _, f := range call(t, host, `{}`).Findings {
			got = append(got, fmt.Sprintf("%s:%d%s", f.Rule, f.Line, f.Subject))
		}
		assert.Equal(t, c.want, strings.Join(got, " "), name)
	}
}

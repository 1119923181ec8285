package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestKeysThatWouldBeLostAreRefused(t *testing.T) {
	good := rule("Good", processes, "{Image: a}")
	const count = "type: event_count, rules: Good, timespan: 5m, condition: {gte: 1}"
	for _, c := range []struct{ text, want string }{
		{rule("One", "", "{a: b}") + rule("Two", "", "{a: c}"), "Two: it has a second title at line 13"},
		{rule("Twice", "", "[{Image: a, Image: b}]"), `Twice: the key "Image" comes a second time at line 11`},
		{"action: global\nlevel: low\nlevel: high\n---\n" + rule("Heir", "", "{a: b}"), `Heir: the key "level" comes`},
		{"title: Count\ncorrelation: {group_by: User, " + count + "}", `Count: a correlation has no key "group_by"`},
	} {
		r := with(t, evtxOf(sysmon(1, "Image=a")), good, c.text).Ask(own()...)
		assert.Contains(t, r.Gaps(), "1 rule refused: "+c.want)
		assert.Equal(t, 1, r.RulesMatched)
	}
}

func TestAnInstalledSetWithNoUsableRuleIsNotPrepared(t *testing.T) {
	x := with(t, evtxOf(sysmon(1, "Image=a")))
	x.Data["bad.yml"] = rule("Bad", processes, "{Image|endwith: a}")
	assert.Contains(t, x.Ask("path=log").Gaps(), "no installed rule can be run; Bad: the modifier")
}

package compile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/sigma"
)

const sound = "title: Sound\ndetection: {s: {a: b}, condition: s}"

func compiled(documents ...string) *sigma.Ruleset {
	var c Compiler
	c.Add("rules.yml", []byte(strings.Join(documents, "\n---\n")))
	return c.Ruleset()
}

func searching(search string) string { return "title: R\ndetection: {s: " + search + ", condition: s}" }

func joining(condition string) string {
	return "title: R\ndetection:\n  s: {a: b}\n  condition: " + condition
}

func correlating(body string) string { return "title: R\ncorrelation: {" + body + "}" }

func aliasBomb() string {
	text := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		text += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	return text + searching("*a39")
}

func TestARefusedRuleIsNamedAndCostsOnlyItself(t *testing.T) {
	const temporal = "type: temporal, timespan: 1m, "
	long := strings.Repeat("x", 30_000)
	for _, c := range []struct{ rule, reason string }{
		{"a: [", "not valid YAML"},
		{"name: CI\non: push", "not a Sigma rule"},
		{"detection: {s: {a: b}, condition: s}", "no title"},
		{searching("{a: b}") + "\nlevel: severe", `level "severe"`},
		{"title: R\ndetection: {s: {a: b}}", "no condition"},
		{searching("{}"), "empty"},
		{searching("[]"), "empty"},
		{searching("{a: {b: c}}"), "a map or a list"},
		{searching("{a|near: b}"), `"near"`},
		{searching("{a|contains|endswith: b}"), "do not go together"},
		{searching("{a|re|base64: b}"), "do not go together"},
		{searching("{a|i: b}"), "do not go together"},
		{searching("{a" + strings.Repeat("|base64offset", 30) + ": b}"), "do not go together"},
		{searching("{'|exists': true}"), "needs a field"},
		{searching("{a|exists: maybe}"), "true or false"},
		{searching("{a|expand: '%Admins%'}"), "%Admins%"},
		{searching("{a|gt: b}"), "not a number"},
		{searching("{a|cidr: 10.0.0.0/33}"), "not a network"},
		{searching("{a|base64: 'b*'}"), "cannot be encoded"},
		{searching("{a|utf16: b}"), "follow that modifier with base64"},
		{searching("{a|re: '(?<!a)b'}"), "regular expression is not supported"},
		{searching("{a|re: '" + strings.Repeat("a{1000}", 30) + "'}"), "20000 steps"},
		{searching("{a|re: [" + strings.Repeat("'a{1000}b{1000}c{1000}', ", 500) + "]}"), "1 MiB"},
		{searching("{a: " + long + long + "}"), "longer than 32 KiB"},
		{searching("{a: [" + strings.Repeat(long+",", 80) + "]}"), "1 MiB"},
		{strings.Replace(joining(strings.Repeat("s or ", 80)+"s"), "b}", long+"}", 1), "1 MiB"},
		{searching(strings.Repeat("[", 100) + "a" + strings.Repeat("]", 100)), "nested more than 64"},
		{aliasBomb(), "alias bomb"},
		{joining(strings.Repeat("(", 100) + "s" + strings.Repeat(")", 100)), "nested more than 64"},
		{joining(strings.Repeat("not ", 100) + "s"), "nested more than 64"},
		{joining(strings.Repeat("s or ", 5000) + "s"), "over 16 KiB"},
		{joining("s and"), "ends too early"},
		{joining("(s"), "closing parenthesis"},
		{joining("s s"), `has "s" where`},
		{joining("t"), `"t", which is not defined`},
		{joining("1 of t*"), "matches no search"},
		{joining("2 of s*"), "only 1 of and all of"},
		{joining("s | near t"), "only count"},
		{correlating(temporal + "rules: [Other]"), `0 rules in this set have the id or name "Other"`},
		{correlating(temporal + "rules: [R]"), "refer to themselves"},
		{correlating(temporal + "rules: []"), "from 1 to 64"},
		{correlating("type: temporal, rules: [Sound], timespan: 99999999y"), "timespan"},
		{correlating("type: event_count, rules: [Sound], timespan: 1m"), "needs a condition"},
		{correlating("type: value_count, rules: [Sound], timespan: 1m, condition: {gte: 1}"), "needs one field"},
		{correlating("type: other, rules: [Sound], timespan: 1m"), `"other" is not supported`},
		{correlating(temporal + "rules: [Sound], condition: {over: 1}"), `"over"`},
	} {
		set := compiled(c.rule, sound)
		require.Len(t, set.Refused, 1, c.reason)
		assert.Contains(t, set.Refused[0].Reason, c.reason)
		assert.Contains(t, []string{"R", "rules.yml"}, set.Refused[0].Name)
		require.Len(t, set.Rules, 1, c.reason)
		assert.False(t, set.Rules[0].Silent, c.reason)
	}
}

func TestChainsAreBounded(t *testing.T) {
	documents := []string{strings.Replace(sound, "Sound", "R0", 1)}
	for i := range maxChain + 2 {
		documents = append(documents,
			fmt.Sprintf("title: R%d\ncorrelation: {type: temporal, timespan: 1m, rules: [R%d]}", i+1, i))
	}
	set := compiled(documents...)
	assert.Len(t, set.Rules, 1+maxChain)
	assert.Len(t, set.Refused, 2)
}

func TestASetIsBounded(t *testing.T) {
	large := searching("{a: [&x " + strings.Repeat("x", 30_000) + strings.Repeat(", *x", 30) + "]}")
	set := compiled(strings.Repeat(large+"\n---\n", 10) + sound)
	require.NotEmpty(t, set.Refused)
	assert.Contains(t, set.Refused[0].Reason, "for a set")
	assert.Equal(t, "Sound", set.Rules[len(set.Rules)-1].Title)

	small := searching("{a: " + strings.Repeat("x", 30_000) + "}")
	set = compiled(strings.Repeat(large+"\n---\n", 4) + strings.Repeat(small+"\n---\n", 40))
	assert.Len(t, set.Refused, 1, "one large rule makes room for many small ones")

	set = compiled(strings.Repeat("a: b\n---\n", maxDocuments+100))
	assert.Len(t, set.Refused, maxDocuments+1)
}

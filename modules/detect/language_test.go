package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func b64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func matches(t *testing.T, record, text string) bool {
	return counts(with(t, record+"\n", text), own()...)["R"] > 0
}

func TestModifiersOnValues(t *testing.T) {
	for _, c := range []struct {
		search    string
		hit, miss []string
	}{
		{`f: abc`, []string{"abc", "ABC"}, []string{"abcd", "xabc", ""}},
		{`f: ''`, []string{""}, []string{"a"}},
		{`f: ÄÖ`, []string{"äö"}, []string{"ao"}},
		{`f: 'a*b?d'`, []string{"abcd", "A\nxbéd"}, []string{"abd", "abcde", "xabcd"}},
		{`f: '?'`, []string{"é"}, []string{"", "ab"}},
		{`f: 'a*a'`, []string{"aa"}, []string{"a"}},
		{`f: 'a\*'`, []string{"a*"}, []string{"ab", `a\b`}},
		{`f: 'a\\*'`, []string{`a\`, `a\b`}, []string{"a*"}},
		{`f: 'a\b\\c\\\\d\'`, []string{`a\b\c\\d\`}, []string{`a\b\\c\\d\`}},
		{`f: 0x10`, []string{"0x10", "16"}, []string{"10"}},
		{`f: '0x10'`, []string{"0x10"}, []string{"16"}},
		{`f|contains: [ab, cd]`, []string{"xABx", "cd"}, []string{"ac"}},
		{`f|contains|all: [ab, bc]`, []string{"abc"}, []string{"ab", "bc"}},
		{`f|startswith: ab`, []string{"abc"}, []string{"cab"}},
		{`f|endswith: ab`, []string{"cab", "abab"}, []string{"abc"}},
		{`f|cased: Ab`, []string{"Ab"}, []string{"ab"}},
		{`f|contains|cased: 'A*b'`, []string{"xAxbx"}, []string{"xaxbx"}},
		{`f|neq: [a, b]`, []string{"c"}, []string{"A", "b"}},
		{`f|re: 'a(b|cd)+\d$'`, []string{"xab1", "acdb2"}, []string{"Ab1", "ab1x", "a1"}},
		{`f|re|i: '^ab'`, []string{"ABc"}, []string{"x\nab"}},
		{`f|re|m: '^ab$'`, []string{"x\nab\ny"}, []string{"xab"}},
		{`f|re|s: 'a.b'`, []string{"a\nb"}, []string{"ab"}},
		{`f|re: 'a.b|\u00e9'`, []string{"axb", "é"}, []string{"a\nb"}},
		{`f|contains|windash: ' -a-b /c'`, []string{"x /a-b –c", " ―a-b -c"}, []string{" -a/b -c", " +a-b -c"}},
		{`f|base64: hello`, []string{b64("hello")}, []string{"hello", b64("hello!")}},
		{
			`f|base64offset|contains: 'http://'`,
			[]string{b64("http://a"), b64("xhttp://a"), b64("xxhttp://"), b64("xxxhttp://yy")},
			[]string{b64("http:/a")},
		},
		{`f|wide|base64offset|contains: cmd`, []string{b64("x\x00c\x00m\x00d\x00")}, []string{b64("cmd")}},
		{`f|utf16be|base64: ab`, []string{b64("\x00a\x00b")}, []string{b64("a\x00b\x00")}},
		{`f|utf16|base64: a`, []string{b64("\xff\xfea\x00")}, []string{b64("a\x00")}},
		{
			`f|cidr: [10.0.0.0/8, 'fe80::/10']`,
			[]string{"10.1.2.3", "::ffff:10.0.0.1", "fe80::1%eth0"}, []string{"110.0.0.1", "-", "::1"},
		},
		{`f|gt: 5`, []string{"6", "0x10", "5.5"}, []string{"5", "x", "", "inf"}},
		{`f|gte: 5`, []string{"5"}, []string{"4"}},
		{`f|lt: 5`, []string{"-1"}, []string{"5", "10"}},
		{`f|lte: 5`, []string{"5"}, []string{"6"}},
		{
			`f|hour: 3`, []string{"2026-03-14T03:10:00+02:00", "2026-03-14 03:10:00.123"},
			[]string{"2026-03-14T04:03:00Z"},
		},
		{`f|minute|gte: 30`, []string{"2026-03-14T03:30:00Z"}, []string{"2026-03-14T03:29:00Z", "x"}},
		{`f|day: 14, f|week: 11, f|month: 3, f|year: 2026`, []string{"2026-03-14"}, []string{"2025-03-14"}},
		{`f|fieldref: g`, []string{"OTHER"}, []string{"g", "others"}},
		{`f|fieldref|cased: g`, []string{"other"}, []string{"OTHER"}},
		{`f|fieldref|endswith: g`, []string{"another"}, []string{"others"}},
		{`f|fieldref|neq: g`, []string{"x"}, []string{"other"}},
		{`f|expand: '100\%'`, []string{"100%"}, []string{"100"}},
		{`'|all': [needle, other]`, []string{"a Needle b"}, []string{"a"}},
		{`'|re': '^n.*e$'`, []string{"needle"}, []string{"a needle"}},
	} {
		for want, values := range map[bool][]string{true: c.hit, false: c.miss} {
			for _, value := range values {
				record := strings.TrimSpace(jsonLine(0, "f", value, "g", "other"))
				assert.Equal(t, want, matches(t, record, rule("R", "", "{"+c.search+"}")), "%s on %q", c.search, value)
			}
		}
	}
}

func TestSearchesOnRecords(t *testing.T) {
	const record = `{"a":"x","empty":"","none":null,"n":7,"yes":true,"list":["p","q"],"o":{"k":"deep"}}`
	for search, want := range map[string]bool{
		"{missing: null}": true, "{none: null}": true, "{a: null}": false, "{empty: null}": false,
		"{missing: ''}": false, "{a: [null, x]}": true, "{missing: '*'}": false, "{empty: '*'}": true,
		"{empty|exists: true}": true, "{missing|exists: false}": true, "{a|exists: false}": false,
		"{missing|neq: x}": false, "{n: 7}": true, "{yes: true}": true, "{list: q}": true, "{list|all: [p, q]}": true,
		"{o.k: deep}": true, "{a: x, n: 8}": false, "[{a: y}, {n: 7}]": true,
		"[nothing, EEP]": true, "[nothing]": false, "'d*p'": true, "[empty]": false,
	} {
		assert.Equal(t, want, matches(t, record, rule("R", "", search)), search)
	}
}

func TestConditions(t *testing.T) {
	const searches = "title: R\ndetection:\n  t1: {a: x}\n  t2: {a: '*'}\n  f1: {a: y}\n  _f: {a: z}\n  condition: "
	for condition, want := range map[string]bool{
		"t1 or t2 and f1": true, "(t1 or t2) and f1": false, "not f1 and f1": false, "not (f1 and f1)": true,
		"not not t1": true, "all of t*": true, "all of *1": false, "1 of f*": false, "1 of them": true,
		"all of them": false, "t1 AND NOT 1 of f*": true, "[f1, t1]": true, "not f1": true, "not(t1)or(t2)": true,
	} {
		assert.Equal(t, want, matches(t, `{"a":"x"}`, searches+condition), condition)
	}
	assert.True(t, matches(t, `{"a":"x"}`, strings.Replace(searches, "{a: y}", "{a: x}", 1)+"all of them"))
}

func TestFilters(t *testing.T) {
	log := evtxOf(sysmon(1, "Image=a", "User=adm_1"), sysmon(1, "Image=a", "User=bob"))
	filter := func(source, rules string) string {
		return "title: F\nlogsource: {" + source + "}\nfilter:\n  rules: " + rules +
			"\n  s: {User|startswith: adm_}\n  condition: not s"
	}
	a, b := rule("A", processes, "{Image: a}", "name: first"), rule("B", processes, "{Image: a}")
	assert.Equal(t, map[string]int{"first": 1, "B": 2},
		counts(with(t, log, filter(processes, "[first]"), a, b), own()...))
	assert.Equal(t, map[string]int{"first": 1, "B": 1},
		counts(with(t, log, a, b, filter("product: windows", "any")), own()...))
	r := with(t, log, b, filter("product: linux", "[B]")).Ask(own()...)
	assert.Contains(t, r.Gaps(), "F: the filter names no rule of its log source")
}

func TestDocumentsThatShareKeys(t *testing.T) {
	x := with(t, evtxOf(sysmon(1, "Image=a"), sysmon(7, "Image=b"), sysmon(7, "Image=c")),
		"action: global\ndetection: {condition: s}\nlogsource: {product: windows}",
		"title: A\nlogsource: {category: process_creation}\ndetection: {s: {Image: [a, b]}}",
		"action: repeat\ntitle: B\nlogsource: {category: image_load}")
	assert.Equal(t, map[string]int{"A": 1, "B": 1}, counts(x, own()...))
}

// Many rules share one automaton, and are evaluated only when triggered. Each must match as it would alone.
func TestRandomRulesAgreeWithRegexp(t *testing.T) {
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 4))
		word := func(letters string, most int) (text string) {
			for range random.IntN(most + 1) {
				text += string([]rune(letters)[random.IntN(len([]rune(letters)))])
			}
			return text
		}
		var log string
		records := make([][2]string, 80)
		for i := range records {
			records[i] = [2]string{word("abAÉ", 6), word("abAÉ", 6)}
			log += jsonLine(i, "f0", records[i][0], "f1", records[i][1])
		}
		var rules []string
		want := map[string]int{}
		for n := range 60 {
			searches, condition, holds := randomCondition(random, word, "s", 3)
			rules = append(rules, fmt.Sprintf("title: R%d\ndetection:\n%s  condition: %s", n, searches, condition))
			for _, record := range records {
				if holds(record) {
					want[fmt.Sprint("R", n)]++
				}
			}
		}
		require.Equal(t, want, counts(with(t, log, rules...), own()...), "seed %d", seed)
	}
}

func randomCondition(random *rand.Rand, word func(string, int) string, name string, depth int,
) (searches, condition string, holds func([2]string) bool) {
	if depth > 0 && random.IntN(4) > 0 {
		left, first, a := randomCondition(random, word, name+"a", depth-1)
		right, second, b := randomCondition(random, word, name+"b", depth-1)
		switch random.IntN(3) {
		case 0:
			return left + right, "(" + first + " or " + second + ")", func(r [2]string) bool { return a(r) || b(r) }
		case 1:
			return left + right, "(" + first + " and " + second + ")", func(r [2]string) bool { return a(r) && b(r) }
		}
		return left + right, "(" + first + " and not " + second + ")", func(r [2]string) bool { return a(r) && !b(r) }
	}
	field, value := random.IntN(2), word("aabbé*?", 4)
	modifier := []string{"", "|contains", "|startswith", "|endswith", "|re"}[random.IntN(5)]
	expression := strings.NewReplacer("*", ".*", "?", ".").Replace(value)
	switch modifier {
	case "":
		expression = "(?i)^" + expression + "$"
	case "|contains":
		expression = "(?i)" + expression
	case "|startswith":
		expression = "(?i)^" + expression
	case "|endswith":
		expression = "(?i)" + expression + "$"
	default:
		expression = fmt.Sprintf("%s(%s|%s)%s[aÉ]", word("ab", 1), word("abA", 2), word("abA", 2), word("?+*", 1))
		expression += []string{"", "b", "[ab]{2}", "[^a]{2,}", ".{3}", "[bÉ]{1,2}a"}[random.IntN(6)]
		value = expression
	}
	quoted, _ := json.Marshal(value) // a string cannot fail
	re := regexp.MustCompile(expression)
	return fmt.Sprintf("  %s: {f%d%s: %s}\n", name, field, modifier, quoted), name,
		func(r [2]string) bool { return re.MatchString(r[field]) }
}

// FuzzRules holds that any rule is either refused or run, on a text log and on a Windows one.
func FuzzRules(f *testing.F) {
	f.Add(rule("R", processes, `{Image|endswith|windash: ['\a*b', ' -c'], User|re|i: '^(a|b)+', x|cidr: 10.0.0.0/8}`))
	f.Add(rule("R", "", `[a, {'|all': [b, c]}, {f|wide|base64offset|contains: x, g|fieldref: f, t|hour|gt: 1}]`))
	f.Add("title: R\ndetection: {a: &x {kind: f}, b: *x, condition: 1 of a* and not (b or all of them) | count() > 1}")
	f.Add(fails + "\n---\n" + succeeds +
		"\n---\ntitle: X\nfilter: {rules: any, s: {user: b}, condition: not s}\n---\n" +
		correlation("C", "type: value_count, rules: [F], timespan: 1m, condition: {field: user, gte: 1}") + "\n---\n" +
		correlation("D", "type: temporal_ordered, rules: [C, S], timespan: 1m, group-by: [u], aliases: {u: {C: user}}"))
	text, windows := logons("0,f,a 1,f,b 2,s,a"), evtxOf(sysmon(1, "Image=a"), security(4688, "NewProcessName=a"))
	f.Fuzz(func(t *testing.T, rules string) {
		x := with(t, text, rules)
		x.Files["log.evtx"] = windows
		page, err := x.Call(toolName, `{"rules":"rules.yml","min_level":"informational"}`)
		if err != nil {
			require.Regexp(t, "can be run|has no Sigma rules", err.Error())
			return
		}
		require.True(t, json.Valid([]byte(page)))
	})
}

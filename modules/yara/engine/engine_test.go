package engine

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/yara/library"
	"cordon/modules/yara/pattern"
	"cordon/scripts/specimen"
)

func TestStrings(t *testing.T) {
	gap := func(n int) string { return strings.Repeat("\n", n) }
	for _, c := range []struct{ definition, content, places string }{
		{`"a\x62\"\\\t"`, "-ab\"\\\t", "1+5"},
		{`"aba"`, "ababa", "0+3 2+3"},
		{`"a"`, "aba", "0+1 2+1"},
		{`"Ab@d" nocase`, "aB@D ab`d", "0+4"},
		{`"abcd" wide`, "abcd a\x00b\x00c\x00d\x00", "5+8"},
		{`"abcd" ascii wide`, "abcd a\x00b\x00c\x00d\x00", "0+4 5+8"},
		{`"abcd" fullword`, "abcd1 _abcd xabcd abcd", "7+4 18+4"},
		{`"ab" wide fullword`, "x\x00a\x00b\x00 xxa\x00b\x00", "9+4"},
		{`"abcd" xor`, "abcd `cbe", "0+4 5+4"},
		{`"abcd" xor(1-2)`, "abcd `cbe ba`g", "5+4"},
		{`"ab" xor(1) wide`, "`\x01c\x01", "0+4"},
		{`"secret" base64`, "c2VjcmV0 eHNlY3JldA== eHhzZWNyZXQ=", "0+8 11+7 25+7"},
		{`"abc" base64wide`, "Y\x00W\x00J\x00j\x00 YWJj", "0+8"},
		{`"abc" base64("` + strings.Repeat("01234567", 8) + `")`, "0613", "0+4"},
		{`{ 61 ?2 6? ?? }`, "abc! aBo", "0+4"},
		{`{ 61 ~62 ~?3 }`, "abd acc acd", "8+3"},
		{"{ 61 [1-2] /* } */ 62 // }\n }", "ab a.b a..b a...b", "3+3 7+4"},
		{`{ 61 ( 62 | 63 ( 64 | 65 ) ) 66 }`, "abf acef acf", "0+3 4+4"},
		{`{ 61 62 [300-400] 63 }`, "ab" + gap(299) + "c" + gap(9) + "c", "0+312"},
		{`{ 61 62 [-] 63 [9000-] 64 }`, "abc d" + gap(9000) + "d abc", "0+9006"},
		{`{ 61 [9000-9001] 62 }`, "aaaa" + gap(8999) + "b", "1+9003 2+9002"},
		{`{ 61 ( 62 62 62 | 62 ) [-] 62 62 }`, "abbb", "0+4"},
		{`{ ( 61 62 62 | 61 ) [-] 62 }`, "abb", "0+2"},
		{`/ab+/`, "abbb", "0+4"},
		{`/ab+?/`, "abbb", "0+2"},
		{`/\d{2,3}abcd/`, "1234abcd", "1+7 2+6"},
		{`/a.b/`, "a\nb a-b", "4+3"},
		{`/A.b/is`, "a\nB", "0+3"},
		{`/^ab|cd$/`, "abab cdcd", "0+2 7+2"},
		{`/\bab\B/`, "cabc ab abc", "8+2"},
		{`/[^a-c\d][]x-]\/a{x/`, "d]/a{x 1]/a{x", "0+6"},
		{`/a(b|cd){2}\xff/ wide`, "a\x00b\x00c\x00d\x00\xff\x00", "0+10"},
		{`/[a-z]{2}/ fullword`, "abc de", "4+2"},
		{`/(a*)*b/`, "aab", "0+3 1+2 2+1"},
		{`/abcd.*e/s`, "abcd" + gap(2000) + "e", ""},
	} {
		rule := compile(t, "rule r { strings: $a = "+c.definition+" condition: $a }")
		places := strings.ReplaceAll(strings.Join(rule.places(c.content), " "), "$a ", "")
		assert.Equal(t, c.places, places, c.definition)
		assert.Equal(t, c.places != "", rule.matching(c.content) != nil, c.definition)
	}
}

// holds asserts that each condition is true of some content, and that its negation is not.
func holds(t *testing.T, content, before string, conditions ...string) {
	for _, condition := range conditions {
		c := compile(t, fmt.Sprintf("%s condition: %s } %s condition: not (%[2]s) }",
			strings.Replace(before, "NAME", "yes", 1), condition, strings.Replace(before, "NAME", "no", 1)))
		assert.Equal(t, []string{"yes"}, c.matching(content), condition)
	}
}

func TestConditions(t *testing.T) {
	holds(t, "abcd abcd xy\xff\xfe", `private rule t1 { condition: true } private rule t2 { condition: false }
		rule NAME : a tag { meta: a = -1 b = true strings: $a1 = "abcd" $a2 = /x./ $b = "never" $ = "d a"`,
		"$a1 and $a2 and not $b", "#a1 == 2 and @a1[2] == 5 and @a1 == 0 and !a2[1] == 2", "not defined @a1[3]",
		"$a1 at 5 and not $a1 at 4 and not $a1 at -1", "$a1 in (1..5) and not $a1 in (1..4)", "#a1 in (0..4) == 1",
		"3 of them and not all of them", "all of ($a*) and none of ($b) and 0 of ($b) and not 0 of ($a1)",
		"75% of them and not 76% of them", "any of them at 10 and 2 of them in (0..3)", "1of($)",
		"for all of ($a*) : (# > 0 and @ < 11 and ! > 1 and $)", "for 2 i in (1..#a1) : (@a1[i] % 5 == 0)",
		"for any i in (1, 2) : (for all j in (i..2) : (j == 2))", "not for all i in (1..#b) : (true)",
		`for none s in ("a", "b") : (s == "c")`, "t1 and not t2 and 1 of (t*) and not all of (t1, t2)",
		"uint16(0) == 0x6261 and uint32be(0) == 0x61626364 and int8(12) == -1 and int16be(12) == -2",
		"filesize == 14 and 1KB == 1024 and 1MB == 0o4000000", `1 + 2 * 3 == 7 and 7 \ 2 == 3 and 7 \ 2.0 == 3.5`,
		"1 | 2 ^ 3 & 4 == 3 and 1 << 2 + 1 == 8 and ~0 == -1 and 1 << 64 == 0", `not defined (1 \ (filesize - 14))`,
		"not defined (not uint8(99) == 0)", "uint8(99) == 0 or true", "not (uint8(99) != 0 and true)",
		`"Abc" contains "bc" and "Abc" istartswith "a" and "Abc" iendswith "C" and "a" iequals "A" and "a" < "b"`,
		`"Abc" matches /^a.C$/i and not "Abc" matches /^b/`,
		`filename == "sample.TXT" and filepath == "folder/sample.TXT"`,
		`extension == ".txt" and filetype == "UNKNOWN"`,
		`hash.md5(0, 3) == "900150983cd24fb0d6963f7d28e17f72" and hash.crc32("abc") == 0x352441c2`,
		"math.entropy(0, 4) == 2.0 and math.mean(0, 2) == 97.5 and math.count(0x61) == 2 and math.mode() == 32",
		`string.to_int("0x10") == 16 and console.log("a") and time.now() > 0`,
		"not pe.is_pe and not defined pe.imphash() and not defined elf.type and not defined entrypoint")
}

func TestPE(t *testing.T) {
	program := specimen.PE(specimen.Program{
		Sections: []specimen.Section{{Name: ".text", Access: "rx", Data: []byte("code")}},
		Imports:  [][]string{{"KERNEL32.dll", "Sleep", "#9"}, {"WS2_32.dll", "#3"}},
	})
	holds(t, string(program)+"appended", `rule NAME { strings: $code = "code"`,
		`filetype == "EXE" and pe.is_pe and pe.is_64bit() and not pe.is_dll()`,
		`pe.machine == pe.MACHINE_AMD64`,
		"$code at pe.entry_point and entrypoint == pe.rva_to_offset(0x1000)", "pe.overlay.size == 8",
		`pe.sections[pe.section_index(".text")].characteristics & pe.SECTION_MEM_EXECUTE != 0`,
		`for any s in pe.sections : (s.name == ".text" and s.virtual_size == 4)`, "not defined pe.sections[9].name",
		`pe.imphash() == hash.md5("kernel32.sleep,kernel32.ord9,ws2_32.closesocket")`,
		`pe.imports("kernel32.dll", "sleep") and pe.imports("ws2_32.dll", 3) and pe.imports(/32/, /e/) == 2`,
		`for any l in pe.import_details : (for any f in l.functions : (f.ordinal == 9 and l.library_name < "L"))`,
		`not pe.exports("a") and pe.number_of_signatures == 0 and not for any k, v in pe.version_info : (k == v)`)
}

func TestGlobalAndPrivateRulesAndNamespaces(t *testing.T) {
	c := compileFiles(t, map[string]string{
		"a/inner.yar": `rule inner { strings: $a = "inner" condition: $a }`,
		"common.yar": `private rule shared { strings: $a = "x" condition: $a }
			rule same { condition: filesize == 1 }`,
		"index.yar":    `include "a/inner.yar" include "index.yar" global rule small { condition: filesize < 9 }`,
		"other.yar":    `include "a/inner.yar" rule outer { condition: inner }`,
		"unlinked.yar": `rule same { condition: shared } rule user { condition: same }`,
	})
	require.Empty(t, c.summary.Refusals)
	assert.Equal(t, 7, c.summary.Rules, "each file is compiled once")
	assert.Equal(t, []string{"inner", "outer", "small"}, c.matching("inner"))
	assert.Equal(t, []string{"outer"}, c.matching("inner, but large"))
	assert.Equal(t, []string{"same", "small", "user"}, c.matching("x"))
	assert.Equal(t, []string{"same", "small"}, c.matching("y"))
}

func TestAFaultCostsOnlyItsRule(t *testing.T) {
	for body, cause := range map[string]string{
		`{ condition: $a }`:                                           "no string $a",
		`{ condition: missing }`:                                      "no rule or external variable missing",
		`{ condition: pe.nonsense(1, "a") }`:                          "pe.nonsense(is) is not supported",
		`{ condition: dotnet.is_dotnet }`:                             "module dotnet is not supported",
		`{ condition: "a" + 1 }`:                                      "wrong types",
		`{ condition: # > 1 }`:                                        "outside a loop",
		`{ condition: 99999999999999999999 }`:                         "too large",
		`{ condition: true`:                                           "expected }",
		`{ condition: true and`:                                       "expected a name",
		`{ strings: $a = "open condition: $a }`:                       "not closed",
		`{ strings: $a = "\q" condition: $a }`:                        "bad escape",
		`{ strings: $a = "" condition: $a }`:                          "empty",
		`{ strings: $a = "a" $a = "b" condition: $a }`:                "one name",
		`{ strings: $a = "a" xor nocase condition: $a }`:              "xor",
		`{ strings: $a = "a" base64("a") condition: $a }`:             "64 bytes",
		`{ strings: $a = { 61 6 } condition: $a }`:                    "hex string",
		`{ strings: $a = { 61 condition: $a }`:                        "hex string",
		`{ strings: $a = { [1] 61 } condition: $a }`:                  "jump",
		`{ strings: $a = /(a/ condition: $a }`:                        "missing )",
		`{ strings: $a = /(a)\1/ condition: $a }`:                     "backreference",
		`{ strings: $a = /((ab){9999}){9999}/ condition: $a }`:        "too large",
		`{ strings: $a = /` + strings.Repeat("(", 9999) + `/ }`:       "condition",
		`{ condition: ` + strings.Repeat("(", 99999) + ` }`:           "nested too deeply",
		`{ condition: ` + strings.Repeat("1+", 99999) + `1 }`:         "nested too deeply",
		`{ condition: ` + strings.Repeat("for all i in (1) : (", 9):   "loops are nested",
		`{ strings: $a = "` + strings.Repeat("a", 1e5) + `" ` + whole: "spans over",
	} {
		c := compileFiles(t, map[string]string{"a.yar": "rule before { condition: true }\nrule bad " + body +
			"\n/* rule not_one { */ private rule after { strings: $a = \"data\" condition: $a }" +
			"\nrule user { condition: bad }\nrule last { condition: after }"})
		require.Len(t, c.summary.Refusals, 2, cause)
		assert.Equal(t, "bad", c.summary.Refusals[0].Rule)
		assert.Contains(t, c.summary.Refusals[0].Cause, cause)
		assert.Equal(t, Refusal{"user", "a.yar", 4, "it needs the rule bad, which was refused"}, c.summary.Refusals[1])
		assert.Equal(t, []string{"before", "last"}, c.matching("data"), cause)
	}
}

const whole = "condition: all of them }"

func TestFaultsThatCostMore(t *testing.T) {
	c := compileFiles(t, map[string]string{
		"a.yar": `rule gated { condition: true } global rule gate { condition: nonsense }`,
		"b.yar": `include "absent.yar" rule kept { condition: true } rule bad { x /* rule lost { condition: true }`,
	})
	var causes []string
	for _, r := range c.summary.Refusals {
		causes = append(causes, r.Rule+": "+r.Cause)
	}
	assert.Equal(t, []string{
		": an included file cannot be read: file does not exist",
		`bad: expected condition, not "x"`, ": a comment is not closed, and hides the rest of the file",
		"gate: there is no rule or external variable nonsense", "gated: the global rule gate was refused",
	}, causes)
	assert.Equal(t, []string{"kept"}, c.matching("a"))
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	for _, newline := range []string{"\n", "\r\n", "\r"} {
		source := "\ufeff// caf\xe9\nrule r { strings: $a = { 61 // a\n 62 }\n condition: $a }"
		assert.Equal(t, []string{"r"}, compile(t, strings.ReplaceAll(source, "\n", newline)).matching("ab"))
	}
	assert.Equal(t, []Refusal{
		{Source: "a", Cause: "it is UTF-16; save it as UTF-8"},
		{Source: "b", Cause: "it is compiled; give the rules' source"},
	}, compileFiles(t, map[string]string{"a": "\xff\xfer\x00", "b": "YARA\x15\x0c\x00"}).summary.Refusals)
}

func TestLimitsOfASet(t *testing.T) {
	chain := "rule r0 { condition: true }"
	files := map[string]string{}
	for i := range maxRuleDepth + 1 {
		chain += fmt.Sprintf("rule r%d { condition: r%d }", i+1, i)
		files[fmt.Sprintf("%02d.yar", i)] = fmt.Sprintf(`include "%02d.yar"`, i+1)
	}
	assert.Contains(t, compileFiles(t, map[string]string{"a": chain}).summary.Refusals[0].Cause, "in a chain")
	assert.Contains(t, compileFiles(t, files).summary.Refusals[0].Cause, "includes are nested too deeply")

	keys := func(n int) string { return "rule r { strings: " + strings.Repeat(`$ = "abcd" xor `, n) + whole }
	large := compileFiles(t, map[string]string{"a": keys(5000)})
	assert.Equal(t, "the rule is too large", large.summary.Refusals[0].Cause)
	full := compileFiles(t, map[string]string{"a": strings.Repeat(keys(3000), 9)})
	assert.Equal(t, []Refusal{{"", "a", 1, errSetTooLarge}}, full.summary.Refusals)
}

func TestARuleThatExplodesCostsOnlyItself(t *testing.T) {
	lower(t, &maxMatches, 10_000)
	content := strings.Repeat("a", 200_000) + "needle"
	for body, cause := range map[string]string{
		`strings: $a = /a(a|aa)*(a*)*a*a*x/ condition: $a`:                              causeTooSlow,
		`strings: $a = "aaaa" condition: #a > 5`:                                        causeTooMany,
		`condition: for all i in (0..filesize) : (for all j in (0..filesize) : (true))`: causeTooSlow,
		`condition: for all i in (0..filesize - 1) : (hash.md5(i, filesize) != "")`:     causeTooSlow,
	} {
		c := compile(t, `rule bad { `+body+` } rule user { condition: not bad } rule sure { condition: bad or true }
			rule good { strings: $a = "needle" $b = "aaaa" condition: all of them }`)
		matched, undecided := c.verdicts("a", content)
		assert.Equal(t, []string{"good", "sure"}, matched, body)
		assert.Equal(t, map[string]string{"bad": cause, "user": cause}, undecided, body)

		c.scanner.begin(&library.File{Size: 1 << 20})
		if cause == causeTooSlow {
			left := c.scanner.credit - c.scanner.rules[0].spent
			assert.LessOrEqual(t, left, int64(2*creditPerFile), "for the next file")
		}
		_, undecided = c.verdicts("a", "")
		assert.Empty(t, undecided, body)
	}
}

func TestALargeFileDoesNotProlongAnExplosion(t *testing.T) {
	content := strings.Repeat("a", 32<<20)
	for _, body := range []string{
		`strings: $a = /a(a|aa)*(a*)*x/ condition: $a`, `condition: for all i in (0..0xffffffffff) : (true)`,
	} {
		c, polls := compile(t, "rule r { "+body+" }"), 0
		c.scanner = NewScanner(c.set, func() bool { polls++; return false })
		_, undecided := c.verdicts("a", content)
		assert.Equal(t, causeTooSlow, undecided["r"])
		assert.Less(t, polls*pollSteps, 200_000_000, "each poll stands for some work")
	}
}

func TestBacktrackingIsNotExponential(t *testing.T) {
	c := compile(t, `rule r { strings: $a = /^(a|aa)+(a+)+$/ condition: $a }`)
	assert.Empty(t, c.matching(strings.Repeat("a", 200)+"b"))
}

func TestMatchesOfAllStringsAreBounded(t *testing.T) {
	lower(t, &maxKept, 1500)
	c := compile(t, `rule a { strings: $ = "aaaa" condition: for all of them : (# > 0) }
		rule b { strings: $b = "bbbb" condition: #b == 597 }`)
	matched, undecided := c.verdicts("a", strings.Repeat("a", 1000)+strings.Repeat("b", 600))
	assert.Equal(t, []string{"b"}, matched)
	assert.Equal(t, map[string]string{"a": causeTooMany}, undecided)
}

// A recorder notes the reads of a file, and fails those that pass an offset.
type recorder struct {
	content          string
	largest, bytes   int
	failFrom, before int64
	wentBack         bool
}

var errBroken = errors.New("broken")

func (r *recorder) ReadAt(p []byte, offset int64) (int, error) {
	r.largest, r.bytes = max(r.largest, len(p)), r.bytes+len(p)
	r.wentBack, r.before = r.wentBack || offset < r.before, offset+int64(len(p))
	if r.failFrom > 0 && r.before > r.failFrom {
		return 0, errBroken
	}
	return strings.NewReader(r.content).ReadAt(p, offset)
}

func (c *compiled) record(r *recorder) (Outcome, error) {
	return c.scanner.Scan("a", r, int64(len(r.content)))
}

func TestALargeFileIsReadOnceAndForwards(t *testing.T) {
	content := strings.Repeat("-", 5<<20) + "needle"
	r := &recorder{content: content}
	outcome, err := compile(t, `rule r { strings: $a = "needle" $weak = "n" condition: $a or $weak }`).record(r)
	require.NoError(t, err)
	assert.Len(t, outcome.Matched, 1)
	assert.Equal(t, len(content), r.bytes)
	assert.False(t, r.wentBack)
	assert.LessOrEqual(t, r.largest, int(windowBytes)+pattern.Margin)

	r = &recorder{content: content}
	_, err = compile(t, `rule r { strings: $a = "needle" condition: $a and uint16(0) == 0x5a4d }`).record(r)
	require.NoError(t, err)
	assert.Equal(t, int(headBytes), r.bytes, "the head rules it out")
}

func TestAFileThatIsNotReadToItsEndGivesOnlySureMatches(t *testing.T) {
	c := compile(t, `rule sure { strings: $a = "first" condition: $a }
		rule unsure { strings: $a = "last" condition: not $a }
		rule tail { condition: not defined uint8(filesize - 1) }`)
	content := "first" + strings.Repeat("-", 3<<20) + "last"
	outcome, err := c.record(&recorder{content: content, failFrom: 2 << 20})
	assert.ErrorIs(t, err, errBroken)
	assert.Equal(t, []uint32{0}, outcome.Matched)

	_, err = c.scanner.Scan("a", io.NewSectionReader(strings.NewReader(content), 0, 2<<20), int64(len(content)))
	assert.ErrorContains(t, err, "became shorter")

	polls := 0
	c.scanner = NewScanner(c.set, func() bool { polls++; return polls > 2 })
	outcome, err = c.record(&recorder{content: content})
	assert.ErrorIs(t, err, library.ErrOutOfTime)
	assert.Equal(t, []uint32{0}, outcome.Matched)
}

func TestWindowsAndNarrowingChangeNothing(t *testing.T) {
	for seed := range uint64(150) {
		g := newGenerator(seed)
		c, file := compile(t, g.rule()), g.file()
		matched, places := c.matching(file), c.places(file)
		t.Run("", func(t *testing.T) {
			lower(t, &windowBytes, 7)
			lower(t, &headBytes, 3)
			lower(t, &narrowBytes, 0)
			assert.Equal(t, matched, c.matching(file), seed)
			assert.Equal(t, places, c.places(file), seed)
		})
	}
}

func TestAMatchAcrossTheEdgeOfAWindow(t *testing.T) {
	c := compile(t, `rule r { strings: $a = { 61 [8000] 62 63 64 65 [100] 66 } $b = /\ba\b/ $edge = /^-|-$/
		condition: #a == 1 and #b == 1 and #edge == 2 and $a at @a }`)
	match := "a" + strings.Repeat("-", 8000) + "bcde" + strings.Repeat("-", 100) + "f"
	for _, before := range []int{0, 1, 8000, 8001, 8003, 8005, 8105} {
		padding := strings.Repeat("-", int(windowBytes))
		assert.Len(t, c.matching(padding[before:]+match+padding), 1, before)
	}
}

package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/tabletest"
	"cordon/modules/sdk/sweep"
)

type result struct {
	totals
	tabletest.Table
	RulesMatched                      int `json:"rules_matched"`
	Rule, Description, Author, Source string
}

func scanner(t *testing.T, files map[string]string) tabletest.Tool[result] {
	return tabletest.New[result](t, "scan_yara", files)
}

var cells = tabletest.Rows

const fruitRules = `
rule Apple { meta: description = "Has an apple" author = "A grower" strings: $a = "apple" ascii wide condition: $a }
rule Pear { meta: score = 99 strings: $p = "pear" $secret = "core" private $stone = { 00 01 ?? } condition: $p }
rule Small { meta: score = 1 condition: filesize == 1 }
private rule Hidden { condition: true }`

func orchard() map[string]string {
	return map[string]string{
		"case/a.txt": "an apple", "case/b.txt": "apple, a\x00p\x00p\x00l\x00e\x00",
		"case/c d.txt": "pear core \x00\x01\xff",
		"case/e.txt":   "1", "case/f.txt": "nothing", "rules/fruit.yar": fruitRules,
	}
}

func TestARowForEachRuleThatMatched(t *testing.T) {
	r := scanner(t, orchard()).Ask("path=case", "rules=rules")
	assert.Equal(t, []string{
		"Pear|1|||case/c d.txt", "Apple|2|Has an apple|A grower|case/a.txt, case/b.txt", "Small|1|||case/e.txt",
	}, cells(r.Table, "rule", "count", "description", "author", "files"))
	assert.Equal(t, []int{5, 4, 4, 3}, []int{r.Files, r.FilesMatched, r.Rules, r.RulesMatched})
	assert.Equal(t, `scan_yara path="case/c d.txt" rule=Pear rules=rules`, r.Next)
	assert.Empty(t, r.NotChecked)
}

func TestOneRuleGivesOffsetsAndClippedStrings(t *testing.T) {
	files := orchard()
	files["case/long.txt"] = strings.Repeat("z", 500)
	files["rules/long.yara"] = `rule Long { strings: $z = /^z+/ condition: $z }`
	tool := scanner(t, files)
	ask := func(rule string) []string {
		r := tool.Ask("path=case", "rules=rules", "rule="+rule)
		return cells(r.Table, "file", "offset", "string", "bytes", "text")
	}
	assert.Equal(t, []string{"case/a.txt|3|$a|5|apple", "case/b.txt|0|$a|5|apple", "case/b.txt|7|$a|10|apple"},
		ask("Apple"))
	assert.Equal(t, []string{"case/c d.txt|0|$p|4|pear", "case/c d.txt|10|$stone|3|{ 00 01 FF }"}, ask("Pear"))
	assert.Equal(t, []string{"case/e.txt|<nil>|<nil>|<nil>|<nil>"}, ask("Small"))
	assert.Equal(t, []string{"case/long.txt|0|$z|500|" + strings.Repeat("z", 80) + "…"}, ask("Long"))

	r := tool.Ask("path=case/a.txt", "rules=rules", "rule=Apple")
	assert.Equal(t, []string{"Has an apple", "A grower", "rules/fruit.yar"},
		[]string{r.Description, r.Author, r.Source})
	tool.Refuses("no rule is named Plum", "rules=rules", "rule=Plum")
	tool.Refuses("no rule is named Apple\nPear", "rules=rules", "rule=Apple\nPear")
}

func TestInstalledRulesRunBesideTheBuiltInOnes(t *testing.T) {
	files := orchard()
	files["case/eicar.com"] = samples(t)["Cordon_EICAR_Test_File/match/eicar.com"]
	tool := scanner(t, files)
	alone := tool.Ask("path=case")
	assert.Equal(t, []string{"Cordon_EICAR_Test_File"}, cells(alone.Table, "rule"))
	assert.Equal(t, "built-in", alone.RuleSet)
	assert.Contains(t, alone.Gaps(), "only the built-in rules ran")

	tool.Data["set/more.yar"] = `include "more.inc"`
	tool.Data["set/more.inc"] = `rule Nothing { strings: $a = "nothing" condition: $a }`
	tool.Data["LICENSE"], tool.Data["set/compiled.yarc"] = "", ""
	both := tool.Ask("path=case")
	assert.Equal(t, []string{"Nothing", "Cordon_EICAR_Test_File"}, cells(both.Table, "rule"))
	assert.Equal(t, alone.Rules+1, both.Rules)
	assert.Contains(t, both.RuleSet, "built-in and installed")
	assert.Regexp(t, "^among the rules: 1 file left unread .*: set/compiled.yarc$", both.Gaps())

	own := tool.Ask("path=case", "rules=rules/fruit.yar")
	assert.Equal(t, []string{"Pear", "Apple", "Small"}, cells(own.Table, "rule"))
	assert.Equal(t, len(files), tool.Ask().Files, "no path means every root")
}

func TestAge(t *testing.T) {
	day := time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)
	assert.Equal(t, ", updated 2026-03-01, 40 days old", ageOf(day, day.AddDate(0, 0, 40)))
	assert.Equal(t, ", of unknown age", ageOf(time.Unix(0, 0), day))
}

func TestRulesThatCannotBeEvaluatedAreNamed(t *testing.T) {
	files := orchard()
	files["rules/odd.yar"] = `import "cuckoo"
rule Sandboxed { condition: cuckoo.sync.mutex(/a/) }
rule Mistyped { condition: filesize < }
rule Owned { condition: filesize == 1 and owner == "root" }
rule Endless { condition: filesize == 7 and for all i in (0..0x7fffffffffff) : (i >= 0) }`
	tool := scanner(t, files)
	r := tool.Ask("path=case", "rules=rules")
	assert.Equal(t, []string{"Pear", "Apple", "Small"}, cells(r.Table, "rule"))
	assert.Equal(t, 2, r.Refused)
	assert.Equal(t, []string{
		"1 rule not evaluated (the module cuckoo is not supported): Sandboxed (rules/odd.yar:2)",
		`1 rule not evaluated (expected an expression, not "}"): Mistyped (rules/odd.yar:3)`,
		"1 rule not evaluated on some files (a file's owner is not known here): Owned (case/e.txt)",
		"1 rule not evaluated on some files (it takes too much work): Endless (case/f.txt)",
	}, r.NotChecked)
	tool.Refuses("Sandboxed (rules/odd.yar:2) cannot be evaluated: the module cuckoo", "rules=rules", "rule=Sandboxed")
}

func TestRulesThatAreOfNoUseAreAnError(t *testing.T) {
	tool := scanner(t, orchard())
	tool.Refuses("case has no YARA rules", "rules=case")
	tool.Refuses(`no rule in case/a.txt can be used; case/a.txt:1: expected rule, not "an"`, "rules=case/a.txt")
	tool.Refuses("missing.yar", "rules=missing.yar")
}

func TestWhatIsNotScannedIsAGap(t *testing.T) {
	files := orchard()
	files["case/.env"], files["case/a.rar"] = "apple", "Rar!"
	files["rules/thief.yar"] = `include "../case/.env"`
	tool := scanner(t, files)
	tool.Withheld["case/.env"] = true
	r := tool.Ask("path=case", "rules=rules")
	assert.Contains(t, cells(r.Table, "rule", "count"), "Apple|2")
	assert.Contains(t, r.Gaps(), "skipped 1 withheld credential file")
	assert.Contains(t, r.Gaps(), "an included file cannot be read")
	assert.Contains(t, r.Gaps(), "1 archive scanned only as packed bytes, which hide what is inside: case/a.rar")
	tool.Refuses("policy withholds", "path=case/.env", "rules=rules")
	tool.Refuses("denied", "rules=case/.env")
}

func manyFiles() map[string]string {
	files := map[string]string{"fruit.yar": fruitRules + `rule Owned { condition: filesize < 9 and owner == "" }`}
	for i := range 60 {
		files[fmt.Sprintf("case/%02d.txt", i)] = strings.Repeat("apple ", i%12)
	}
	return files
}

func TestPartsAndPagesChangeNothing(t *testing.T) {
	pages := func(tool tabletest.Tool[result], pairs ...string) (all []result) {
		for offset := 0; len(all) == 0 || offset > 0; offset = all[len(all)-1].NextOffset {
			all = append(all, tool.Ask(append(pairs, "path=case", "rules=fruit.yar", fmt.Sprint("offset=", offset))...))
		}
		return all
	}
	tool := scanner(t, manyFiles())
	overview, details := pages(tool), pages(tool, "rule=Apple")
	require.Zero(t, tool.Parts)
	assert.Equal(t, []string{"Apple|55|case/01.txt, case/02.txt, case/03.txt and 52 more"},
		cells(overview[0].Table, "rule", "count", "files"))
	assert.Contains(t, overview[0].Gaps(), "Owned (case/00.txt and 9 more)")
	rows := 0
	for _, page := range details {
		rows += len(page.Rows)
	}
	assert.Equal(t, 5*(55+matchesShown), rows)
	assert.Contains(t, details[0].Gaps(), "5 such lists stopped there")

	defer func(was int64) { sweep.PieceBytes = was }(sweep.PieceBytes)
	sweep.PieceBytes = 64 << 10
	assert.Equal(t, overview, pages(tool))
	assert.Equal(t, details, pages(tool, "rule=Apple"))
	assert.Greater(t, tool.Parts, 10)
}

func TestResumeGetsPastAFileThatNeedsMoreThanACall(t *testing.T) {
	tool := scanner(t, map[string]string{"a.txt": "a", "b.txt": "b"})
	tool.Data["a.yar"] = fruitRules
	tool.Time = 0
	var gaps []string
	resume := ""
	for calls := 0; calls == 0 || resume != ""; calls++ {
		require.Less(t, calls, 6)
		r := tool.Ask("resume=" + resume)
		resume, gaps = r.Resume, append(gaps, r.Gaps())
	}
	for _, name := range []string{"a.txt", "b.txt"} {
		assert.Contains(t, strings.Join(gaps, " "), "INCOMPLETE: "+name+" could not be scanned in one call's time")
	}
	assert.Contains(t, tool.Ask("path=a.txt").Gaps(), "a.txt could not be scanned in one call's time")
	tool.Refuses("time ran out while the rules were compiled", "rules=a.txt")
}

func TestAnIncludeThatFailsIsNamedByItsOwnLine(t *testing.T) {
	files := orchard()
	files["rules/more.yar"] = "\ninclude \"absent.yar\"\n\nrule Kept { condition: false }"
	assert.Contains(t, scanner(t, files).Ask("path=case", "rules=rules").Gaps(), "rules/more.yar:2")
}

func TestAnInstalledSetWithNoUsableRuleIsNotPrepared(t *testing.T) {
	tool := scanner(t, orchard())
	tool.Data["bad.yar"] = "rule X { condition: tru }"
	assert.Contains(t, tool.Ask("path=case").Gaps(),
		"could not be prepared: no installed rule can be used; X (bad.yar:1)")
}

package casefile

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/sdk"
)

// caseOf reads items back as the host would give them. An item's Format stands for its file.
func caseOf(items ...Item) *Case {
	c := &Case{findings: map[string]*Finding{}}
	for i, it := range items {
		entry, read := it.Entry(""), &Item{Order: i + 1}
		read.read(fmt.Sprintf("0\tm\t%d\t%s\t", min(len(it.Format), 1), entry.Facts), []sdk.CaseFile{{Path: it.Format}})
		c.All = append(c.All, read)
	}
	c.arrange()
	return c
}

func evidence(number int, findings []Finding, entities ...Entity) Item {
	it := Item{Kind: LogRecord, Format: "a.log", Number: int64(number), Identity: fmt.Sprint(number)}
	it.Time = time.Unix(int64(number), 0)
	it.SetFindings(findings)
	it.SetEntities(entities)
	return it
}

func rule(id, level string, tactics ...string) Finding {
	return Finding{ID: id, Title: id, Level: level, Tactics: tactics}
}

func TestRiskFollowsItsFormula(t *testing.T) {
	many := func(n int, level string) (all []Finding) {
		for i := range n {
			all = append(all, rule(fmt.Sprint(level, i), level))
		}
		return all
	}
	for want, findings := range map[string][]Finding{
		"0 none":       {rule("a", "informational", "execution", "impact")},
		"10 low":       {rule("a", "low"), rule("a", "low")},
		"59 high":      {rule("a", "low"), rule("b", "high"), rule("c", "medium")},
		"50 high":      many(30, "medium"),
		"30 medium":    many(9, FeedHit),
		"40 medium":    {rule("a", "medium", "execution", "persistence", "impact", "made-up")},
		"20 low":       {rule("a", FeedHit)},
		"75 critical":  {rule("a", "high", Tactics...)},
		"100 critical": {rule("a", "critical", Tactics...), rule("b", FeedHit)},
	} {
		risk := caseOf(evidence(1, findings), evidence(2, findings)).Risk()
		assert.Equal(t, want, fmt.Sprint(risk.Score, " ", risk.Level))
	}
	risk := caseOf(evidence(2, []Finding{rule("a", "high", "impact")}),
		evidence(1, []Finding{rule("b", "low", "execution")})).Risk()
	assert.Equal(t, []Reason{{55, "high rule: a", "a.log#2"}, {5, "2 ATT&CK tactics: execution, impact", ""},
		{1, "low rule: b", "a.log#1"}}, risk.Reasons)
}

func TestTheTimelineHasEachEventOnceOldestFirst(t *testing.T) {
	copied, alike, timeless := evidence(5, []Finding{rule("later", "low")}), evidence(6, nil), evidence(7, nil)
	copied.Format, alike.Identity, timeless.Time = "a.log.1", "5", time.Time{}
	c := caseOf(timeless, evidence(5, nil), evidence(1, nil), evidence(5, nil), copied, alike)
	var refs []string
	for _, it := range c.Evidence {
		refs = append(refs, it.Ref())
	}
	assert.Equal(t, []string{"a.log#1", "a.log#5", "a.log#6", "a.log#7"}, refs)
	assert.Equal(t, "later", c.Gravest(c.Evidence[1]).ID)
}

func TestAnEntryWithNoFileIsOnlyWords(t *testing.T) {
	forged := evidence(1, []Finding{rule("a", "critical")}, "host:pc")
	forged.Format = ""
	c := caseOf(forged)
	assert.Empty(t, c.Evidence)
	assert.Len(t, c.Notes, 1)
}

func TestEntitiesAreScoredLinkedAndFound(t *testing.T) {
	nodes := caseOf(evidence(1, nil, "host:pc", "account:admin"), evidence(2, nil, "host:pc", "account:admin"),
		evidence(3, []Finding{rule("a", "high")}, "account:admin", `process:c:\temp\a.exe`)).Nodes()
	require.Equal(t, Entity("account:admin"), nodes[0].Entity)
	var links []string
	for _, link := range nodes[0].Links(nodes) {
		links = append(links, fmt.Sprint(link.To.Entity, " ", len(link.Evidence), " ", link.To.Score))
	}
	assert.Equal(t, []string{"host:pc 2 0", `process:c:\temp\a.exe 1 55`}, links)
	for words, want := range map[string]Entity{
		`CORP\Admin`: "account:admin", "PC.example.com": "host:pc", "A.exe": `process:c:\temp\a.exe`,
		"host:pc": "host:pc",
	} {
		assert.Equal(t, want, Find(nodes, words)[0].Entity)
	}
	assert.Empty(t, Find(nodes, "nobody"))
}

func FuzzCaseFacts(f *testing.F) {
	seed := evidence(1, []Finding{rule("a", "high", "impact")}, "host:pc")
	f.Add(seed.Entry("").Facts, "Break-in on FILES01")
	f.Fuzz(func(t *testing.T, facts, text string) {
		c := &Case{findings: map[string]*Finding{}, All: []*Item{{}}}
		c.All[0].read("0\tm\t1\t"+facts, []sdk.CaseFile{{}})
		c.arrange()
		require.LessOrEqual(t, c.Risk().Score, 100)
		for _, n := range c.Nodes() {
			require.Equal(t, n.Score, n.Risk().Score)
		}
		note := caseOf(Item{Kind: Note, Summary: Plain(text, 100), Status: "closed"})
		require.Equal(t, Plain(text, 100), note.Notes[0].Summary)
		require.Equal(t, "closed", note.Status)
		require.False(t, strings.ContainsAny(Name(text), `/\. `))
	})
}

func TestATacticCountsOnceUnderItsOldAndNewNames(t *testing.T) {
	it := &Item{Kind: WholeFile, File: new(sdk.CaseFile)}
	it.SetFindings([]Finding{{ID: "a", Level: "high", Tactics: []string{"stealth", "impact", "defense-impairment"}}})
	c := Case{Evidence: []*Item{it}, findings: map[string]*Finding{}}
	assert.Equal(t, []string{"defense-evasion", "impact"}, c.Risk().Tactics)
}

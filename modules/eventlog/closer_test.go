package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"cordon/modules/internal/logs"
	"cordon/modules/internal/tabletest"
	"cordon/scripts/specimen"
)

// gatewayLog has nine visits by the guesser to one site, one to another, and twelve by someone else.
func gatewayLog() string {
	var lines strings.Builder
	for i := range 22 {
		what := "10.1.1.1 GET usual.example"
		if i < 9 {
			what = guesser + " GET beacon.example"
		} else if i == 9 {
			what = guesser + " GET once.example"
		}
		fmt.Fprintf(&lines, "2026-05-01T10:%02d:00Z %s\n", i, what)
	}
	return lines.String()
}

func TestLinesThatDifferOnlyInTimeAreCounted(t *testing.T) {
	x := logTool(t, map[string]string{"gateway.log": gatewayLog()})
	assert.Equal(t, "10 matching events. Lines, with their counts: 203.0.113.9 GET beacon.example "+
		"(9 times, the first at 2026-05-01T10:00:00Z and the last at 2026-05-01T10:08:00Z); "+
		"203.0.113.9 GET once.example (1 time, at 2026-05-01T10:09:00Z).", x.Ask("contains="+guesser).Verdict)
	assert.Regexp(t, `^22 records\. .* usual.example \(12 times.* once.example \(1 time`, x.Ask().Verdict,
		"the rarest follows the commonest")
}

func TestAPresetDoesNotHideOtherRecordsWithTheText(t *testing.T) {
	x := logTool(t, map[string]string{"a.log": guessedAt("a", 2), "gateway.log": gatewayLog()})
	r := x.Ask("preset=logons", "contains="+guesser)
	assert.Contains(t, r.Verdict, `Outside preset=logons, "203.0.113.9" is also in 10 lines of gateway.log: `)
	assert.NotContains(t, r.Verdict, "usual.example")
	assert.Equal(t, 2, r.Matched)
	assert.NotContains(t, x.Ask("preset=logons", "contains="+guesser, "until=2026-04-01").Verdict, "gateway.log",
		"the other filters still hold")
	assert.NotContains(t, x.Ask("preset=logons").Verdict, "gateway.log")
}

func TestAPresetDoesNotHideWhatAUserWentOnToDo(t *testing.T) {
	x := tool(t, specimen.Logon{Time: minute(0), User: "bob", Type: 3, Address: "10.0.0.9"}.Event(),
		made(1, logs.Auditing, 4720, "TargetUserName=ghost$", "SubjectUserName=bob"),
		made(2, logs.Auditing, 4720, "TargetUserName=other$", "SubjectUserName=ann"))
	verdict := x.Ask("preset=logons", "contains=bob").Verdict
	assert.Contains(t, verdict, "the account ghost$ was created by the user bob")
	assert.NotContains(t, verdict, "other$")
}

func TestLogonsAreTotalledForEachHost(t *testing.T) {
	x := logTool(t, map[string]string{"a.log": guessedAt("a", 6, "ann"), "b.log": guessedAt("b", 7)})
	const totals = "7 failed logons and 0 successful ones on b; 6 failed logons and 1 successful one on a."
	assert.Contains(t, x.Ask("preset=logons").Verdict, "In all: "+totals)
	assert.Contains(t, x.Ask("contains="+guesser).Verdict, "The matches have "+totals)
}

func TestAnOverviewOpensWithWhatIsGravest(t *testing.T) {
	verdict := logTool(t, map[string]string{"a.log": guessedAt("a", 6, "ann")}).Ask().Verdict
	assert.Regexp(t, `^7 records\. Likely break-in on a: .*\. All these records run from 2\S+ to 2\S+$`, verdict)
}

func TestTextThatIsInNoRecordMayNameALog(t *testing.T) {
	x := logTool(t, map[string]string{
		"a.log": guessedAt("a", 6, "ann"), "Gateway.log": gatewayLog(), "router.py": "pass\n",
	})
	r := x.Ask("preset=logons", "contains=gateway traffic")
	assert.Contains(t, r.Verdict, `the name of Gateway.log has "gateway". With no other filter: 22 matching events`)
	assert.Zero(t, r.Matched)
	assert.NotContains(t, x.Ask("contains=router").Verdict, "router.py", "that is no log")
}

func TestOneWordOfAPhraseIsTriedWithThePreset(t *testing.T) {
	x := logTool(t, map[string]string{"a.log": guessedAt("a", 6, "annie", "bob")})
	assert.Contains(t, x.Ask("preset=successful_logons", "contains=what annie did").Verdict,
		`preset=successful_logons with "annie" finds this: 1 `)
}

func TestALogWithNothingOfThePresetIsSummedUp(t *testing.T) {
	verdict := logTool(t, map[string]string{"gateway.log": gatewayLog()}).Ask("preset=logons").Verdict
	assert.Contains(t, verdict, "passes all these filters, but the logs have 22 records")
}

func TestAnAddressGivenAsThePathGetsTheCallThatFindsIt(t *testing.T) {
	x := logTool(t, map[string]string{"a.log": guessedAt("a", 2)})
	x.Refuses(`"contains": "203.0.113.9" and no path`, "path="+guesser)
	_, err := x.Call("query_event_log", `{"path":"auth.log.1"}`)
	assert.NotContains(t, err.Error(), "contains")
}

func TestCommonFieldsAnswerToTheirUsualNames(t *testing.T) {
	x := logTool(t, map[string]string{"a.log": guessedAt("a", 2), "b.json": `{"ip":"10.9.9.9","source":"app"}`})
	r := x.Ask("group_by=ip")
	assert.Equal(t, []string{"2|" + guesser, "1|10.9.9.9"}, tabletest.Rows(r.Table, "count", "ip"))
	assert.Contains(t, r.Gaps(), "ip was read as source")
	assert.Equal(t, 2, x.Ask("where=username=root").Matched)
	x.Refuses("has a field", "group_by=ipp")
}

func TestAMistypedPasswordIsToldAsALogon(t *testing.T) {
	verdict := logTool(t, map[string]string{"a.log": guessedAt("a", 1, "ann")}).Ask("preset=logons").Verdict
	assert.Contains(t, verdict, "The user ann logged on from 203.0.113.9 on a, after 1 failed logon.")
}

func TestAnOddLineIsNotCrowdedOutByLinesOfOneShape(t *testing.T) {
	var log strings.Builder
	for i := range 20 {
		fmt.Fprintf(&log, "2026-05-01T10:%02d:00Z DENY %s port %d id=1%x\n", i, guesser, 990+i, 0xbad+i*977)
	}
	log.WriteString("2026-05-01T11:00:00Z ALLOW https://me:hunter2@" + guesser + "/a?token=hunter3\n")
	verdict := logTool(t, map[string]string{"a.log": log.String()}).Ask("contains=" + guesser).Verdict
	assert.Contains(t, verdict, "ALLOW …@203.0.113.9/a (1 time")
	assert.NotContains(t, verdict, "hunter")
}

func TestFailuresAfterTheSuccessAreNotToldAsBeforeIt(t *testing.T) {
	later := strings.ReplaceAll(guessedAt("b", 8), "T12:", "T15:")
	x := logTool(t, map[string]string{"a.log": guessedAt("a", 2, "ann"), "b.log": later})
	assert.Regexp(t, `got in as ann at \S+ though some of those failures came later`, x.Ask("preset=logons").Verdict)
}

func TestAnOverviewCountsTheOtherGuessers(t *testing.T) {
	second := strings.ReplaceAll(guessedAt("a", 6), guesser, "198.51.100.4")
	r := logTool(t, map[string]string{"a.log": guessedAt("a", 8) + second}).Ask()
	assert.Contains(t, fmt.Sprint(r.StandsOut), "Password guessing from 1 other source, led by 198.51.100.4")
}

func TestALocalLogonIsNotToldAsASourceThatNeverFailed(t *testing.T) {
	x := tool(t, specimen.Logon{Time: minute(0), User: "bob", Type: 2}.Event())
	assert.Regexp(t, `^Local logons, which include sudo and su: bob on \w+ \(1 time\)`, x.Ask("preset=logons").Verdict)
}

func TestASuccessBeforeAFewFailuresIsTold(t *testing.T) {
	later := strings.ReplaceAll(guessedAt("a", 2), "T12:", "T15:")
	x := logTool(t, map[string]string{"a.log": guessedAt("a", 0, "ann") + later})
	assert.Contains(t, x.Ask("preset=logons").Verdict, "(2 on a as root, after 1 successful logon)")
}

package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"cordon/modules/internal/logs"
	"cordon/modules/internal/tabletest"
	"cordon/modules/sdk"
	"cordon/scripts/specimen"
)

const guesser = "203.0.113.9"

// guessedAt is a host's log of some failures from the guesser, and then its success as each of some users.
func guessedAt(host string, failures int, users ...string) string {
	lines := slices.Repeat([]string{sshd("Failed", "root", guesser)}, failures)
	for _, user := range users {
		lines = append(lines, sshd("Accepted", user, guesser))
	}
	return strings.ReplaceAll(authLog(lines...), "web01", host)
}

func TestOneBreakInDoesNotHideAnotherFromTheSameSource(t *testing.T) {
	x := logTool(t, map[string]string{
		"a.log": guessedAt("a", 6, "ann"), "b.log": guessedAt("b", 7, "bob"), "c.log": guessedAt("c", 2),
	})
	for _, size := range []int64{1 << 30, 100} {
		withPieces(t, size)
		r := x.Ask("preset=logons")
		assert.Equal(t, []string{"7|bob|b", "6|ann|a", "2||c"}, tabletest.Rows(r.Table, "failures", "user", "host"))
		assert.Regexp(t, "on b: .* failed 7 logons .* as bob.* on a: .* failed 6 logons .* as ann", r.Verdict)
		assert.Equal(t, "detect_attacks", r.Next)
	}
}

func TestFailuresOnOneHostAreSetAgainstASuccessOnAnother(t *testing.T) {
	later := strings.ReplaceAll(guessedAt("pc", 0, "ann"), "T12:", "T13:")
	r := logTool(t, map[string]string{"dc.log": guessedAt("dc", 6), "pc.log": later}).Ask("preset=logons")
	assert.Equal(t, []string{"6|ann|pc"}, tabletest.Rows(r.Table, "failures", "user", "host"))
	assert.Contains(t, r.Verdict, "its logons on 2 hosts")
}

func TestAFilterForFailuresDoesNotHideTheSuccess(t *testing.T) {
	x := logTool(t, map[string]string{"a.log": guessedAt("a", 6, "ann"), "b.log": guessedAt("b", 7, "bob")})
	for _, args := range [][]string{
		{"preset=failed_logons"}, {"preset=failed_logons", "group_by=user"}, {"contains=Failed"},
		{"preset=logons", "where=outcome=failure"},
	} {
		assert.Contains(t, x.Ask(args...).Verdict, "then got in as ann", args)
	}
	assert.NotContains(t, x.Ask("preset=failed_logons", "where=host=a").Verdict, "bob")
}

func TestAPathThatIsNoFileMayBeAHost(t *testing.T) {
	x := logTool(t, map[string]string{"1.log": guessedAt("db.example", 2), "2.log": guessedAt("db2", 3)})
	r := x.Ask("preset=failed_logons", "path=DB")
	assert.Equal(t, 2, r.Matched)
	assert.Contains(t, r.Gaps(), "the host of that name")
	_, err := x.Call("query_event_log", `{"preset":"failed_logons","path":"web"}`)
	assert.ErrorContains(t, err, "web")
}

func TestFewEventsAreToldInSentences(t *testing.T) {
	x := tool(t, made(1, logs.Auditing, 4720, "TargetUserName=ann", "SubjectUserName=root"),
		made(2, logs.Auditing, 4720, "TargetUserName={user}", "SubjectUserName=-"))
	verdict := x.Ask("preset=new_accounts").Verdict
	assert.Contains(t, verdict, "2 new accounts: ")
	assert.Contains(t, verdict, "at 2026-03-14T12:01:00Z on PC, the account ann was created by the user root")
	assert.Contains(t, verdict, "the account {user} was created (")
}

func TestAVerdictOnLongNamesFitsItsPage(t *testing.T) {
	long := strings.Repeat("x", 190)
	files := map[string]string{}
	for _, host := range strings.Fields("a b c d e f") {
		files[host+".log"] = guessedAt(host+long, 6, long)
	}
	verdict := logTool(t, files).Ask("preset=logons").Verdict
	assert.Less(t, len(verdict), 3*sdk.VerdictRoom(), "each of its three sentences keeps to its room")
	assert.Contains(t, verdict, "and 5 more")
}

func TestAQueryThatMatchesNothingTellsOfTheNearest(t *testing.T) {
	x := logTool(t, map[string]string{"a.log": guessedAt("a", 6, "ann"), "b.log": "job bigbackup ended\n"})
	for want, args := range map[string][]string{
		`nearest text in them is "bigbackup": 1 matching`:       {"contains=big backup"},
		`nearest text in them is "ended": 1 matching`:           {"contains=ended late"},
		`nearest text in them is "bigbackup": 1 m`:              {"contains=bigbackup_job"},
		"that text alone finds this: 1 matching event":          {"contains=bigbackup", "preset=logons"},
		"preset=failed_logons alone finds this: 6 failed logon": {"preset=failed_logons", "until=2001-01-01"},
		`words "wicked", but the logs show this: Likely break`:  {"contains=wicked"},
	} {
		r := x.Ask(args...)
		assert.Contains(t, r.Verdict, want)
		assert.Zero(t, r.Matched, "what is near is not counted")
		assert.Empty(t, r.Rows)
	}
}

func TestAHostWithNoMatchIsToldOfAlone(t *testing.T) {
	x := logTool(t, map[string]string{"1.log": guessedAt("db", 6, "ann"), "2.log": guessedAt("pc", 6, "bob")})
	r := x.Ask("preset=new_accounts", "path=db")
	assert.Zero(t, r.Matched)
	assert.Contains(t, r.Verdict, "got in as ann")
	assert.NotContains(t, r.Verdict, "bob")
}

func TestTheVerdictNamesTheUsersThatWereTried(t *testing.T) {
	var lines []string
	for _, user := range strings.Fields("h g f e d c b a a") {
		lines = append(lines, sshd("Failed", user, guesser))
	}
	verdict := logTool(t, map[string]string{"a.log": authLog(lines...)}).Ask("preset=logons").Verdict
	assert.Contains(t, verdict, "on web01 tried a, b, c, d, e, f and 2 more.")
}

func TestTheVerdictSaysIfTheWayInWasRemoteDesktop(t *testing.T) {
	for kind, want := range map[string]bool{"10": true, "3": false} {
		from := []string{"TargetUserName=ann", "IpAddress=" + guesser, "LogonType=" + kind}
		events := slices.Repeat([]specimen.Event{made(1, logs.Auditing, 4625, from...)}, 600)
		x := tool(t, append(events, made(2, logs.Auditing, 4624, from...))...)
		for _, size := range []int64{1 << 30, 100} {
			withPieces(t, size)
			verdict := x.Ask("preset=logons").Verdict
			assert.Contains(t, verdict, "then got in as ann")
			assert.Equal(t, want, strings.Contains(verdict, "by remote desktop"), verdict)
		}
	}
}

func TestTheVerdictCountsOutcomesAndGroups(t *testing.T) {
	x := logTool(t, map[string]string{"a.log": guessedAt("a", 6, "ann", "ann", "bob")})
	assert.Contains(t, x.Ask("contains="+guesser).Verdict, "6 failed logons and 3 successful ones")
	assert.Contains(t, x.Ask("contains=ann").Verdict, "0 failed logons and 2 successful ones")
	assert.Contains(t, x.Ask("group_by=user").Verdict, "By user: root (6); ann (2); bob (1).")
}

func TestManyLogonsDoNotBuryAFlaggedMatch(t *testing.T) {
	events := []specimen.Event{
		made(1, logs.Auditing, 4720, "TargetSid="+memberSID, "TargetUserName=ann"),
		made(2, logs.Auditing, 4732, "MemberSid="+memberSID, "TargetUserName=Administrators", "TargetSid=S-1-5-32-544"),
	}
	for i := range 20 {
		events = append(events, specimen.Logon{Time: minute(3 + i), User: "bob", Type: 3, Address: "10.0.0.9"}.Event())
	}
	x := tool(t, events...)
	const added = "ann (" + memberSID + ") was added to the group Administrators"
	assert.Regexp(t, "stand out: .*"+regexp.QuoteMeta(added), x.Ask("until=2030-01-01", "group_by=id").Verdict)
	assert.NotContains(t, x.Ask("contains=bob").Verdict, "Administrators")
}

func TestAPeriodDoesNotHideHowTheGuessingEnded(t *testing.T) {
	var events []specimen.Event
	for i := range 8 {
		failure := specimen.Logon{Time: minute(i), User: "bob", Type: 3, Address: guesser, Failure: 0xc000006a}
		events = append(events, failure.Event())
	}
	x := tool(t, append(events, specimen.Logon{Time: minute(20), User: "bob", Type: 3, Address: guesser}.Event())...)
	between := sdk.Stamp(minute(10))
	for _, args := range [][]string{
		{"preset=logons", "until=" + between}, {"preset=logons", "since=" + between},
		{"preset=failed_logons", "until=" + between},
	} {
		assert.Contains(t, x.Ask(args...).Verdict, "then got in as bob", args)
	}
}

func TestASuccessBeforeTheGuessingIsTold(t *testing.T) {
	events := []specimen.Event{specimen.Logon{Time: minute(0), User: "bob", Type: 3, Address: guesser}.Event()}
	for i := range 8 {
		failure := specimen.Logon{Time: minute(1 + i), User: "bob", Type: 3, Address: guesser, Failure: 0xc000006a}
		events = append(events, failure.Event())
	}
	assert.Contains(t, tool(t, events...).Ask("preset=logons").Verdict, "with no success after, but 1 before")
}

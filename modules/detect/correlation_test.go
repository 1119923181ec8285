package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/sigma"
	"cordon/modules/internal/tabletest"
)

func correlation(title, body string) string {
	return fmt.Sprintf("title: %s\ncorrelation: {%s}", title, body)
}

// logons writes a record for each "second,kind,user,source".
func logons(events string) (log string) {
	for text := range strings.FieldsSeq(events) {
		cells := strings.Split(text+",,", ",")
		second, _ := strconv.Atoi(cells[0])
		log += jsonLine(second, "kind", cells[1], "user", cells[2], "from", cells[3])
	}
	return log
}

var fails, succeeds = rule("F", "", "{kind: f}"), rule("S", "", "{kind: s}")

func TestCorrelations(t *testing.T) {
	const (
		three   = "type: event_count, rules: [F], group-by: [user], timespan: 10s, condition: {gte: 3}"
		spray   = "type: value_count, rules: [F], group-by: [from], timespan: 10s, condition: {field: user, gt: 2}"
		both    = "type: temporal, rules: [F, S], group-by: [user], timespan: 10s"
		ordered = "type: temporal_ordered, rules: [F, S], group-by: [user], timespan: 10s"
		few     = "type: event_count, rules: [F], timespan: 10s, condition: {lt: 2}"
		between = "type: event_count, rules: [F], timespan: 10s, condition: {gte: 2, lte: 3}"
		sum     = "type: value_sum, rules: [F], timespan: 10s, condition: {field: user, gte: 10}"
		average = "type: value_avg, rules: [F], timespan: 10s, condition: {field: user, gte: 10}"
		aliased = "type: temporal, rules: [F, S], group-by: [who], timespan: 10s, aliases: {who: {F: user, S: from}}"
		twice   = "type: event_count, rules: [F, F], timespan: 10s, condition: {gte: 2}"
	)
	for _, c := range []struct{ body, events, lines string }{
		{three, "0,f,a 5,f,a 10,f,a 30,f,a", "1 2 3"},
		{three, "0,f,a 5,f,a 11,f,a", ""},
		{three, "10,f,a 5,f,b 0,f,a 9,f,a", "3 4 1"},
		{three, "0,f 1,f 2,f", ""},
		{spray, "0,f,a,x 1,f,a,x 2,f,b,x 3,f,c,y", ""},
		{spray, "0,f,a,x 1,f,b,x 2,f,c,x 20,f,d,x", "1 2 3"},
		{both, "0,s,a 5,f,a 6,f,b", "1 2"},
		{both, "0,s,a 11,f,a", ""},
		{ordered, "0,s,a 5,f,a", ""},
		{ordered, "0,f,a 20,f,a 25,s,a 40,s,a", "2 3"},
		{ordered, "5,s,a 5,f,a", "1 2"},
		{few, "0,f 1,f 30,f", "3"},
		{between, "0,f 1,f 2,f 3,f 30,f 31,f", "5 6"},
		{sum, "0,f,4 1,f,6 30,f,9", "1 2"},
		{average, "0,f,15 1,f,1 30,f,9 31,f,11", "3 4"},
		{aliased, "0,f,a,x 1,s,b,a 2,s,a,y", "1 2"},
		{twice, "0,f", ""},
	} {
		r := with(t, logons(c.events), fails, succeeds, correlation("C", c.body)).Ask(own("rule=C")...)
		lines := strings.ReplaceAll(strings.Join(tabletest.Rows(r.Table, "ref"), " "), "log#", "")
		assert.Equal(t, c.lines, lines, "%s on %s", c.body, c.events)
	}
}

func TestChainsAndGenerate(t *testing.T) {
	const many = "type: event_count, rules: [F], group-by: [user], timespan: 10s, condition: {gte: 2}"
	log := logons("0,f,a 1,f,a 2,f,b 3,s,a 4,s,b")
	then := correlation("Then", "type: temporal_ordered, rules: [Many, S], group-by: [user], timespan: 1m")
	assert.Equal(t, map[string]int{"Then": 2},
		counts(with(t, log, then, correlation("Many", many), fails, succeeds), own()...))
	assert.Equal(t, map[string]int{"Many": 2, "F": 3},
		counts(with(t, log, fails, correlation("Many", many+", generate: true")), own()...))

	r := with(t, log, fails, correlation("Many", many)).Ask(own("rule=Many")...)
	assert.Equal(t, []string{"map[user:a]", "map[user:a]"}, tabletest.Rows(r.Table, "fields"))
}

func TestCountingInACondition(t *testing.T) {
	log := logons("0,f,a,x 1,f,a,y 2,f,b,x 100,f,a,x")
	for condition, want := range map[string]int{
		"count() by user > 2": 3, "count() > 4": 0, "count(from) by user >= 2": 3,
		"count() by user,from == 2": 2, "count() by user > 1\n  timeframe: 5s": 2,
	} {
		text := strings.Replace(fails, "condition: s", "condition: s | "+condition, 1)
		found := counts(with(t, log, text), own()...)
		assert.Equal(t, want, found["F"], condition)
		assert.Len(t, found, min(want, 1), condition)
		assert.Equal(t, 1, with(t, log, text).Ask(own()...).Loaded)
	}
}

func TestRepeatedLinesCountAsMany(t *testing.T) {
	x := with(t, "Mar 14 02:00:00 pc sshd[1]: message repeated 5 times: [ Failed password for a from ::1 port 1]\n",
		rule("F", "service: sshd", "{outcome: failure}"),
		correlation("C", "type: event_count, rules: [F], group-by: [source], timespan: 1m, condition: {gte: 5}"))
	assert.Equal(t, map[string]int{"C": 5}, counts(x, own()...))
}

// The events are dealt to files at random, and the answer is that of trying every window.
func TestCountsAgreeWithEveryWindow(t *testing.T) {
	withPieces(t, 500)
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 3))
		x := with(t, "", fails,
			correlation("C", "type: event_count, rules: [F], group-by: [user], timespan: 20s, condition: {gte: 4}"))
		type logon struct{ second, user int }
		all := make([]logon, 60)
		for i := range all {
			all[i] = logon{random.IntN(300), random.IntN(3)}
			x.Files[fmt.Sprint("logs/", random.IntN(5))] += logons(fmt.Sprintf("%d,f,%d", all[i].second, all[i].user))
		}
		related := map[int]bool{}
		for _, first := range all {
			var window []int
			for i, other := range all {
				if other.user == first.user && other.second >= first.second && other.second <= first.second+20 {
					window = append(window, i)
				}
			}
			for _, i := range window {
				if len(window) >= 4 {
					related[i] = true
				}
			}
		}
		require.Equal(t, len(related), counts(x, "path=logs", "rules=rules.yml")["C"], "seed %d", seed)
	}
}

func TestWhatCorrelationsCannotSeeIsSaid(t *testing.T) {
	usual := sigma.MaxCorrelatedBytes
	sigma.MaxCorrelatedBytes = 4000
	t.Cleanup(func() { sigma.MaxCorrelatedBytes = usual })
	const counting = "type: event_count, timespan: 1m, condition: {gte: 2}, rules: "
	x := with(t, logons("0,s 1,s"+strings.Repeat(" 2,f", 100))+`{"kind":"s"}`+"\n", fails, succeeds,
		correlation("Busy", counting+"[F]"), correlation("Calm", counting+"[S]"))
	r := x.Ask(own()...)
	assert.Equal(t, []string{"Calm|2"}, tabletest.Rows(r.Table, "rule", "count"))
	assert.Contains(t, r.Gaps(), "1 correlation had more events than time or memory allows; narrow path or since: Busy")
	assert.Contains(t, r.Gaps(), "1 event with no time left out of correlations")
}

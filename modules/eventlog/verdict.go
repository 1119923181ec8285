package main

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// story says what a source that failed went on to do.
func (l *logons) story(o outcome) string {
	failed := o.source + " failed " + sdk.Count(o.failed().count, "logon") + " for " +
		sdk.Count(len(o.failed().users), "user")
	if !o.hasSuccess {
		return failed + ", with no success after" + when(o.successes > 0, ", but "+strconv.Itoa(o.successes)+" before")
	}
	if o.isTimeless {
		return failed + ", and got in as " + l.texts[o.success.user] + ", before or after: the times cannot be read"
	}
	return failed + ", then got in as " + l.texts[o.success.user] + " at " + o.success.stamp() +
		when(o.success.byRemoteDesktop, " by remote desktop (logon type 10)") +
		when(o.span.Last.UnixNano() > o.success.time, ", though some of those failures came later")
}

// attack is story, with where and when the guessing began.
func (l *logons) attack(o outcome) string {
	opening, host := "Password guessing", l.texts[o.example().host]
	if o.brokeIn() && !o.isTimeless {
		opening = "Likely break-in"
	}
	began := when(!o.span.First.IsZero(), "the guessing started at "+sdk.Stamp(o.span.First))
	if o.hosts > 1 {
		began += when(began != "", "; ") + "these are its logons on " + sdk.Count(o.hosts, "host")
	}
	return beside(opening+when(host != "", " on "+host)+": "+l.story(o), began)
}

// where names the host of a source's logons, or counts them.
func (l *logons) where(o outcome) string {
	if o.hosts > 1 {
		return " on " + sdk.Count(o.hosts, "host")
	}
	host := l.texts[o.example().host]
	return when(host != "" && !strings.HasPrefix(o.source, localSource), " on "+host)
}

// usersOf names those who logged on from a source that never failed.
func (l *logons) usersOf(o outcome) string {
	users := map[int32]bool{}
	for _, one := range o.entries {
		users[one.user] = true
	}
	return l.texts[o.example().user] + when(len(users) > 1, " and "+sdk.Count(len(users)-1, "other user"))
}

// namesTried lists the users for which a source failed.
func (l *logons) namesTried(o outcome) string {
	const most, longest = 6, 30
	var names []string
	for user := range o.failed().users {
		names = append(names, sdk.Clip(l.texts[user], longest))
	}
	slices.Sort(names)
	return o.source + sdk.Clip(l.where(o), longest) + " tried " + cmp.Or(sdk.FirstFew(names, most), "no name")
}

// verdict tells of the sources that guessed, then of those that failed a little, and then of the others.
func (l *logons) verdict(sources []outcome) string {
	var guessed, failed, retried, others, local []outcome
	for _, o := range sources {
		switch {
		case o.brokeIn() || o.isGuessing() && len(guessed) == 0:
			guessed = append(guessed, o)
		case o.hasSuccess:
			retried = append(retried, o)
		case o.failed().count > 0:
			failed = append(failed, o)
		case strings.HasPrefix(o.source, localSource):
			local = append(local, o)
		default:
			others = append(others, o)
		}
	}
	list := func(opening string, all []outcome, room int, tell func(outcome) string) string {
		return when(len(all) > 0, opening+sdk.Some(len(all), room, func(i int) string { return tell(all[i]) }))
	}
	room := sdk.VerdictRoom()
	return sdk.Sentences(
		list("", guessed, room+room/8, l.attack),
		list("User names: ", guessed, room/2, l.namesTried),
		list("Failed logons"+when(len(guessed) > 0, " also")+" came from ", failed, room/2, func(o outcome) string {
			return beside(o.source, strconv.Itoa(o.failed().count)+l.where(o)+
				when(len(o.failed().users) == 1, " as "+sdk.Clip(l.texts[o.example().user], 30))+
				when(o.successes > 0, ", after "+sdk.Count(o.successes, "successful logon")))
		}),
		list("", retried, room/2, func(o outcome) string {
			return "The user " + l.texts[o.success.user] + " logged on from " + o.source + l.where(o) +
				", after " + sdk.Count(o.failed().count, "failed logon")
		}),
		list("Logons from sources that never failed: ", others, room/2, func(o outcome) string {
			return beside(l.usersOf(o)+" from "+o.source+l.where(o), sdk.Count(o.successes, "time"))
		}),
		list("Local logons, which include sudo and su: ", local, room/4, func(o outcome) string {
			return beside(strings.TrimPrefix(o.source, localSource), sdk.Count(o.successes, "time"))
		}))
}

// tellTotals counts the logons on each host, the busiest first. A sum of them would pass for one host's.
func (l *logons) tellTotals() string {
	type total struct {
		host                string
		failures, successes int
	}
	byHost := map[int32]total{}
	for r, c := range l.clients {
		t := byHost[r.host]
		byHost[r.host] = total{l.texts[r.host], t.failures + c.failed().count, t.successes + c.successes}
	}
	totals := slices.SortedFunc(maps.Values(byHost), func(a, b total) int {
		return cmp.Or(b.failures-a.failures, b.successes-a.successes, strings.Compare(a.host, b.host))
	})
	return sdk.Some(len(totals), sdk.VerdictRoom()/2, func(i int) string {
		t := totals[i]
		return sdk.Count(t.failures, "failed logon") + " and " + sdk.Count(t.successes, "successful one") +
			when(t.host != "", " on "+t.host)
	})
}

func (one logon) stamp() string {
	if one.time == (time.Time{}).UnixNano() {
		return "an unknown time"
	}
	return sdk.Stamp(time.Unix(0, one.time))
}

func (l *logons) refOf(o outcome) string {
	return record.Place{Path: l.texts[o.example().path], Number: o.example().number}.Ref()
}

type logonTotals struct {
	totals
	Failures int `json:"failures"`
	Sources  int `json:"sources"`
	// GotIn counts the sources that had a success after they had failed.
	GotIn int `json:"got_in_after_failing"`
}

func (q *query) logonTable(usual totals) (sdk.Text, error) {
	l := q.logons
	sources := l.outcomes()
	t := logonTotals{totals: usual}
	t.Flagged = 0
	gotIn := map[string]bool{}
	for _, o := range sources {
		t.Failures += o.failed().count
		gotIn[o.source] = gotIn[o.source] || o.hasSuccess
	}
	for _, found := range gotIn {
		t.Sources++
		if found {
			t.GotIn++
		}
	}
	if q.args.Offset == 0 && len(sources) > 0 && sources[0].brokeIn() {
		q.result.Next = q.callOf("show_event", "ref", l.refOf(sources[0]), "view", "session")
		if len(sources) > 1 && sources[1].brokeIn() { // one session would be only a part of it
			q.result.Next = q.callOf("detect_attacks", "path", q.args.Path, "channel", q.args.Channel)
		}
	}
	if formats := q.Tallied[0].Counts(); len(formats) > 1 && formats[logs.Wazuh.Name] > 0 {
		q.result.Add("a logon that is both in a log and in Wazuh's alerts counts twice; ask for one of the two")
	}
	if len(sources) == 0 && q.Matched > 0 {
		q.result.Note = "all these logons are those of Windows itself and its services"
	}
	if q.covered.Partial {
		q.result.Add("a success in one part is not set against the failures in another")
	}
	columns := []string{"source", "failures", "users", "first_failure", "last_failure", "successes",
		"success_after", "user", "host", "ref"}
	return q.result.Table(t, columns, len(sources), func(i int) sdk.Row {
		o := sources[i]
		isSuccess := o.hasSuccess || o.failed().count == 0
		return sdk.Row{o.source, o.failed().count, len(o.failed().users),
			sdk.Stamp(o.span.First), sdk.Stamp(o.span.Last), o.successes,
			when(o.hasSuccess, o.success.stamp()), when(isSuccess, l.texts[o.example().user]),
			l.texts[o.example().host], l.refOf(o)}
	})
}

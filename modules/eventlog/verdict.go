package main

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// An outcome is a client, judged.
type outcome struct {
	*client
	success    logon
	hasSuccess bool
}

func (o outcome) brokeIn() bool { return o.hasSuccess && o.isGuessing() }

// ranked puts those first that got in by guessing, and then those that failed most.
func (l *logons) ranked(page *sdk.Result) *sdk.Top[outcome] {
	top := sdk.NewTop(page, func(a, b outcome) int {
		switch {
		case a.brokeIn() == b.brokeIn():
			return cmp.Or(b.failed().count-a.failed().count, b.successes-a.successes,
				strings.Compare(a.source, b.source))
		case a.brokeIn():
			return -1
		}
		return 1
	})
	for _, c := range l.bySource {
		success, hasSuccess := c.gotIn()
		top.Add(outcome{c, success, hasSuccess})
	}
	return top
}

func (l *logons) verdict(o outcome) string {
	failed := o.source + " failed " + sdk.Count(o.failed().count, "logon") + " for " +
		sdk.Count(len(o.failed().users), "user")
	if !o.hasSuccess {
		return failed + ", with no success after"
	}
	if o.isTimeless {
		return failed + ", and got in as " + l.texts[o.success.user] + ", before or after: the times cannot be read"
	}
	return failed + ", then got in as " + l.texts[o.success.user] + " at " + o.success.stamp()
}

func (one logon) stamp() string {
	if one.time == (time.Time{}).UnixNano() {
		return "an unknown time"
	}
	return sdk.Stamp(time.Unix(0, one.time))
}

// example returns the success after the failures, or else the first failure, or else the first success.
func (o outcome) example() logon {
	switch {
	case o.hasSuccess:
		return o.success
	case len(o.earliest) > 0:
		return o.earliest[0]
	}
	return slices.MinFunc(o.entries, compareLogons)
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
	sources := l.ranked(q.result)
	t := logonTotals{totals: usual, Sources: sources.Len()}
	t.Flagged = 0
	for _, c := range l.bySource {
		t.Failures += c.failed().count
		if _, found := c.gotIn(); found {
			t.GotIn++
		}
	}
	if q.args.Offset == 0 && sources.Len() > 0 && sources.At(0).isGuessing() {
		worst := sources.At(0)
		t.Verdict = l.verdict(worst)
		if worst.hasSuccess && !worst.isTimeless {
			host := l.texts[worst.success.host]
			t.Verdict = "Likely break-in" + when(host != "", " on "+host) + ": " + t.Verdict
		}
		q.result.Next = when(worst.hasSuccess, q.callOf("show_event", "ref", l.refOf(worst), "view", "session"))
	}
	if formats := q.Tallied[0].Counts(); len(formats) > 1 && formats[logs.Wazuh.Name] > 0 {
		q.result.Add("a logon that is both in a log and in Wazuh's alerts counts twice; ask for one of the two")
	}
	if sources.Len() == 0 && q.Matched > 0 {
		q.result.Note = "all these logons are those of Windows itself and its services"
	}
	if q.covered.Partial {
		q.result.Add("a success in one part is not set against the failures in another")
	}
	columns := []string{"source", "failures", "users", "first_failure", "last_failure", "successes",
		"success_after", "user", "host", "ref"}
	return q.result.Table(t, columns, sources.Len(), func(i int) sdk.Row {
		o := sources.At(i)
		isSuccess := o.hasSuccess || o.failed().count == 0
		return sdk.Row{o.source, o.failed().count, len(o.failed().users),
			sdk.Stamp(o.span.First), sdk.Stamp(o.span.Last), o.successes,
			when(o.hasSuccess, o.success.stamp()), when(isSuccess, l.texts[o.example().user]),
			l.texts[o.example().host], l.refOf(o)}
	})
}

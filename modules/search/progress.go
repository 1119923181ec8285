package main

import (
	"strconv"
	"strings"

	"cordon/modules/sdk"
	"cordon/modules/sdk/scan"
	"cordon/modules/sdk/sweep"
)

// A resume is a sweep's, after one more field: how far into the line at that place the matches have been
// dealt with. A count has countMark there, since it knows no line numbers for another search to go on from.
const countMark = "c"

// startSweep finds the place at which the query starts.
func (q *query) startSweep() (err error) {
	field, rest, _ := strings.Cut(q.Resume, ":")
	if q.Resume != "" {
		within, err := strconv.ParseUint(field, 10, 31)
		if rest == "" || q.onlyCounts() != (field == countMark) || err != nil && field != countMark {
			return sdk.Errorf(sdk.Invalid, "resume must be copied from a partial result of the same search; "+
				"leave it out to start at the beginning")
		}
		q.within = int(within)
	}
	q.sweep, err = sweep.New(q.result, q.Path, rest)
	if err == nil {
		q.first = q.sweep.At
	}
	return err
}

func (q *query) onlyCounts() bool { return q.CountOnly && q.GroupBy == "" }

// scanOn runs a scan from the sweep's place. It moves that on, and halts the sweep if time runs out.
func (q *query) scanOn(run func(scan.Options) (sdk.Coverage, error)) error {
	options, from := q.options, q.sweep.At
	options.From, options.End = scan.Place(from), q.sweep.End
	if from != q.first {
		q.within = 0
	}
	within := q.within
	coverage, err := run(options)
	if q.cutShort != nil {
		coverage.TimedOut, coverage.Passed, coverage.Reached = true, *q.cutShort, q.cutShort.Path
	} else if q.pageIsFull {
		// The scan has read ahead, but this page does not depend on how far.
		coverage.TimedOut = false
	}
	if coverage.Passed.Path != "" {
		q.sweep.At = sweep.Position(coverage.Passed)
	}
	if q.cutShort == nil && q.sweep.At != from {
		q.within = 0
	}
	// A resume that is no further on would be asked for without end.
	if further := q.sweep.At != from || q.within != within; coverage.TimedOut && (further || from != q.first) {
		q.halt()
		coverage.TimedOut = false
	}
	q.result.Skip(coverage)
	q.coverage.Add(coverage)
	return err
}

// halt ends the sweep for want of time, and says where.
func (q *query) halt() {
	at := q.sweep.At
	place := "at " + sdk.Clip(at.Path, 100) + " byte " + strconv.FormatInt(at.Offset+int64(q.within), 10)
	if at.Offset == scan.EndOfFile {
		place = "after " + sdk.Clip(at.Path, 100)
	}
	q.sweep.Halt("stopped at the time limit, " + place)
}

// eachMatch visits the matches of a line that no earlier part has. It reports whether the scan goes on.
func (q *query) eachMatch(l *scan.Line, visit func(groups []int) (more bool, err error)) bool {
	var failure error
	more, from := true, q.startOf(l)
	q.within = from
	err := q.matcher.Each(l, from, func(groups []int) bool {
		more, failure = visit(groups)
		if failure == nil {
			q.within = groups[1]
		}
		return more && failure == nil
	})
	if failure != nil {
		err, more = failure, true
	}
	if sdk.CodeOf(err) == sdk.Timeout {
		start := l.Start()
		q.cutShort = &start
		return false
	}
	if err != nil {
		q.result.Unreadable(l.Path, err)
	}
	q.within = 0
	return more
}

// startOf returns where in a line the matches start that no earlier part has dealt with.
func (q *query) startOf(l *scan.Line) int {
	if q.within > 0 && l.Path == q.first.Path && l.Offset == q.first.Offset {
		return q.within
	}
	return 0
}

// finish completes the sweep's resume, and returns what the search covered.
func (q *query) finish(found bool) string {
	if q.result.Resume != "" && q.onlyCounts() {
		q.result.Resume = countMark + ":" + q.result.Resume
	} else if q.result.Resume != "" {
		q.result.Resume = strconv.Itoa(q.within) + ":" + q.result.Resume
	}
	c := q.coverage
	if c.FirstBinary != "" && !found {
		q.result.Add("the first binary file is " + sdk.Clip(c.FirstBinary, 100))
	}
	if !found && !q.isPartial() {
		q.result.Note = q.likelySlip(c)
	}
	return "searched " + sdk.Count(c.Files, "file")
}

// stopped reports whether time ran out.
func (q *query) stopped() bool { return q.coverage.TimedOut || q.sweep.Stopped() }

// isPartial reports whether the search has stopped early, or goes on from another.
func (q *query) isPartial() bool { return q.coverage.TimedOut || q.sweep.Partial() }

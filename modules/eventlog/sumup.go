package main

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// verdict opens the first page, in sentences. A small model reads little else.
func (q *query) verdict() string {
	switch {
	case q.args.Offset > 0:
		return ""
	case q.Matched == 0:
		return q.elsewhere
	case q.overview:
		return sdk.Sentences(q.tellCount(), q.tellGravest(), q.aboutLines, q.tellPeriod())
	case q.logons != nil:
		return paragraph(cmp.Or(q.aboutSources, q.tellLogons()), q.beyondPreset)
	}
	return paragraph(q.sumUp(), q.tellGroups(), sdk.Sentences(q.tellPeriod()), q.beyondPreset)
}

// paragraph joins the sentences that are not empty.
func paragraph(sentences ...string) string {
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}

func (q *query) tellLogons() string {
	told := q.logons.verdict(q.logons.outcomes())
	switch {
	case told == "":
		return ""
	case q.args.leavesOutLogons():
		return "Among the matches alone: " + told
	}
	return paragraph(told, sdk.Sentences("In all"+when(q.covered.Partial, " so far")+": "+q.logons.tellTotals()))
}

// tellCount says how many events matched. Of several files it counts each: a sum would pass for one file's count.
func (q *query) tellCount() string {
	soFar, files := when(q.covered.Partial, " so far"), q.matchingFiles()
	if len(files) == 0 {
		return sdk.Count(q.Matched, q.noun()) + soFar
	}
	var parts []string
	rest := q.Matched
	for _, g := range files[:min(len(files), namedFiles)] {
		parts = append(parts, sdk.Count(g.Count, q.noun())+" in "+sdk.Clip(g.Values()[0], 80))
		rest -= g.Count
	}
	return strings.Join(parts, ", ") + when(rest > 0, ", and "+strconv.Itoa(rest)+" in other files") + soFar
}

// tellPeriod says when many matches were, unless the counts of their lines do.
func (q *query) tellPeriod() string {
	if q.Matched <= shortList || q.Span.First.IsZero() || q.aboutLines != "" && len(q.formats()) == 1 && !q.overview {
		return ""
	}
	return "All these records run from " + sdk.Stamp(q.Span.First) + " to " + sdk.Stamp(q.Span.Last)
}

// tellGravest is an overview's first reason to look closer.
func (q *query) tellGravest() string {
	found := q.standsOut()
	if len(found) == 0 {
		return ""
	}
	return sdk.Clip(found[0].what, sdk.VerdictRoom()) +
		when(len(found) > 1, "; and "+strconv.Itoa(len(found)-1)+" more in stands_out")
}

// tellGroups gives the counts of the first groups, if one field was grouped by.
func (q *query) tellGroups() string {
	if len(q.GroupBy) != 1 || q.Groups.Len() < 2 || !q.isSmall() {
		return ""
	}
	const longest = 60
	groups := q.Groups.Ranked(q.result)
	counts := sdk.Some(groups.Len(), sdk.VerdictRoom()/2, func(i int) string {
		g := groups.At(i)
		return beside(cmp.Or(sdk.Clip(g.Values()[0], longest), "none"), strconv.Itoa(g.Count))
	})
	return sdk.Sentences("By " + q.GroupBy[0].Name + ": " + counts)
}

// sumUp says how many events matched, and what the first say.
func (q *query) sumUp() string {
	first := q.firstMatches()
	if len(first) == 0 {
		return ""
	}
	areAll := len(first) == q.Matched
	if !areAll && q.aboutSources != "" { // that says more than an example does
		first = slices.DeleteFunc(first, q.isLogon)
	}
	if q.aboutLines != "" { // and so does that
		first = slices.DeleteFunc(first, q.isDatedLine)
	}
	room := sdk.VerdictRoom()
	if q.Matched > longList { // the rows need it more
		room /= 2
	}
	events := sdk.Some(len(first), room, func(i int) string {
		r, err := q.Load(first[i])
		if err != nil { // its ref still leads there
			return first[i].Ref()
		}
		return beside(entryOf(r).Tell(q.names.inWords), flagField.Value(r))
	})
	switch {
	case areAll:
		return paragraph(sdk.Sentences(q.tellCount()+": "+events), q.aboutSources)
	case q.aboutSources == "" && q.aboutLines == "":
		return sdk.Sentences(q.tellCount() + ", such as: " + events)
	}
	return paragraph(sdk.Sentences(q.tellCount()), q.aboutSources,
		sdk.Sentences(q.aboutLines, when(events != "", "Other matches: "+events)))
}

// firstMatches returns where the first rows' events are: all if they are few, and otherwise one.
// Text that is found in several files has one from each.
func (q *query) firstMatches() (places []record.Place) {
	most := 1
	if q.Matched <= shortList && q.isSmall() {
		most = shortList
	}
	switch files := q.matchingFiles(); {
	case q.args.Offset > 0:
	case q.Matched > most && q.args.Contains != "" && len(files) > 0 && q.isSmall():
		for _, file := range files[:min(len(files), namedFiles)] {
			places = append(places, file.Example)
		}
	case len(q.GroupBy) == 0:
		for i := range min(q.Rows.Len(), most) {
			places = append(places, q.Rows.At(i).Place)
		}
	case q.isSmall():
		groups := q.Groups.Ranked(q.result)
		for i := range min(groups.Len(), most) {
			places = append(places, groups.At(i).Example)
		}
	}
	return places
}

// noun says what one match is.
func (q *query) noun() string {
	switch {
	case q.preset != nil:
		return q.preset.noun
	case q.overview:
		return "record"
	}
	return "matching event"
}

// leavesOutLogons reports whether there is a filter besides the preset.
func (a args) leavesOutLogons() bool { return a.Contains+a.Where+a.EventID+a.Since+a.Until != "" }

func (q *query) isLogon(at record.Place) bool {
	r, err := q.Load(at)
	return err == nil && entryOf(r).IsLogon()
}

func (q *query) isDatedLine(at record.Place) bool {
	r, err := q.Load(at)
	return err == nil && entryOf(r).IsDatedLine()
}

func (q *query) isSmall() bool {
	return q.Records <= logs.Few && !q.covered.Partial && q.args.Channel == ""
}

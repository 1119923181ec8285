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
	case q.args.Offset > 0, q.overview:
		return ""
	case q.Matched == 0:
		return q.elsewhere
	case q.logons != nil:
		told := q.logons.verdict(q.logons.outcomes())
		return cmp.Or(q.aboutSources, when(told != "" && q.args.leavesOutLogons(), "Among the matches alone: ")+told)
	}
	return strings.TrimSpace(q.sumUp() + " " + q.tellGroups())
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
	count := beside(sdk.Count(q.Matched, q.noun())+when(q.covered.Partial, " so far"), q.spread())
	switch {
	case areAll:
		return strings.TrimSpace(sdk.Sentences(count+": "+events) + " " + q.aboutSources)
	case q.aboutSources == "":
		return sdk.Sentences(count + ", such as: " + events)
	}
	return sdk.Sentences(count, strings.TrimSuffix(q.aboutSources, "."), when(events != "", "Other matches: "+events))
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
	if q.preset == nil {
		return "matching event"
	}
	return q.preset.noun
}

// lookAtSources finds how the sources of the matching logons fared in all their logons, since a filter for
// failures hides the success that followed them. It also finds the flagged matches that many logons would bury.
// It reads the logs again, so only if they are small.
func (q *query) lookAtSources(result *sdk.Result) {
	isWhole := q.logons != nil && !q.args.leavesOutLogons()
	if isWhole || !q.isSmall() || !slices.ContainsFunc(q.firstMatches(), q.isLogon) {
		return
	}
	again, err := newQuery(q.args, result, q.names.final())
	if err != nil {
		return
	}
	all, matches := newLogons(), map[string]int{}
	var flagged []string
	pass := again.pass()
	pass.Visit = func(e *logs.Entry) {
		r := again.see(e)
		isChosen := again.Add(r, &e.Place)
		if e.IsLogon() {
			all.add(e, isChosen)
		}
		switch {
		case !isChosen:
		case e.IsLogon():
			matches[logs.Outcome.Value(e)] += e.Repeats()
		case q.Matched > shortList && flagField.Value(r) != "":
			flagged = append(flagged, e.Tell(q.names.inWords))
		}
	}
	if again.readInto(pass) != nil || again.covered.Partial {
		return
	}
	q.aboutSources = all.verdict(slices.DeleteFunc(all.outcomes(), func(o outcome) bool { return !o.isChosen }))
	if q.Matched > 1 && (q.preset == nil || q.preset == logonsPreset) {
		q.aboutSources = "The matches have " + sdk.Count(matches[logs.Failure], "failed logon") + " and " +
			sdk.Count(matches[logs.Success], "successful one") + ". " + q.aboutSources
	}
	if len(flagged) > 0 {
		q.aboutSources += " " + sdk.Sentences("Other matches that stand out: "+
			sdk.Some(len(flagged), sdk.VerdictRoom(), func(i int) string { return flagged[i] }))
	}
}

// leavesOutLogons reports whether there is a filter besides the preset.
func (a args) leavesOutLogons() bool { return a.Contains+a.Where+a.EventID+a.Since+a.Until != "" }

func (q *query) isLogon(at record.Place) bool {
	r, err := q.Load(at)
	return err == nil && entryOf(r).IsLogon()
}

func (q *query) isSmall() bool {
	return q.Records <= logs.Few && !q.covered.Partial && q.args.Channel == ""
}

package main

import (
	"slices"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// smallLog is how many records are few enough to be read again, for a fuller answer.
const smallLog = 50_000

// sumUp says in sentences how many events matched, and what the first say. A small model reads little else.
func (q *query) sumUp() string {
	first := q.firstMatches()
	if len(first) == 0 {
		return ""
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
		return beside(entryOf(r).Tell(q.names.explain), flagField.Value(r))
	})
	count := beside(sdk.Count(q.Matched, q.noun())+when(q.covered.Partial, " so far"), q.spread())
	if q.aboutSources != "" && len(first) < q.Matched {
		return sdk.Sentences(count) + " " + q.aboutSources
	}
	sum := sdk.Sentences(count + when(len(first) < q.Matched, ", such as") + ": " + events)
	return sum + when(q.aboutSources != "", " "+q.aboutSources)
}

// firstMatches returns where the first rows' events are: all if they are few, and otherwise one.
func (q *query) firstMatches() (places []record.Place) {
	most := 1
	if q.Matched <= shortList && q.isSmall() {
		most = shortList
	}
	switch {
	case q.args.Offset > 0:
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
// failures hides the success that followed them. It reads the logs again, so only if they are small.
func (q *query) lookAtSources(result *sdk.Result) {
	isWhole := q.logons != nil && q.args.Contains == "" && q.args.Where == "" && q.args.EventID == ""
	if isWhole || !q.isSmall() || !q.leadsWithLogon() {
		return
	}
	again, err := newQuery(q.args, result, q.names.final())
	if err != nil {
		return
	}
	all := newLogons()
	pass := again.pass()
	pass.Visit = func(e *logs.Entry) {
		if e.IsLogon() && again.period.Holds(e) {
			all.add(e, again.Add(again.see(e), &e.Place))
		}
	}
	if again.readInto(pass) == nil && !again.covered.Partial {
		q.aboutSources = all.verdict(slices.DeleteFunc(all.outcomes(), func(o outcome) bool { return !o.isChosen }))
	}
}

func (q *query) leadsWithLogon() bool {
	first := q.firstMatches()
	if len(first) == 0 {
		return false
	}
	r, err := q.Load(first[0])
	return err == nil && entryOf(r).IsLogon()
}

func (q *query) isSmall() bool {
	return q.Records <= smallLog && !q.covered.Partial && q.args.Channel == ""
}

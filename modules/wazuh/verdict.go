package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

const noMatch = "No alert that was read passes these filters."

// verdict sums the matches up. If there are none, it drops the text, and then every filter, so that a filter that
// was guessed at still gets somewhere. That reads the alerts again, so only if they are few.
func (a args) verdict(reader *logs.Reader, answer *record.Answer, read logs.Covered) string {
	if answer.Matched > 0 {
		return sumUp(reader, answer, read)
	}
	if answer.Records == 0 || answer.Records > logs.Few || read.Partial {
		return ""
	}
	a.isSecondReading = true
	if exact := a.withoutText(); exact != a && exact != a.unfiltered() {
		if some, read, err := exact.ask(reader, new(sdk.Result)); err == nil && some.Matched > 0 {
			return noMatch + " Without contains: " + sumUp(reader, some, read)
		}
	}
	all, read, err := a.unfiltered().ask(reader, new(sdk.Result))
	if err != nil {
		return ""
	}
	return noMatch + " With no filter: " + sumUp(reader, all, read)
}

// sumUp counts the matches, and tells of the gravest and of the largest group.
func sumUp(reader *logs.Reader, a *record.Answer, read logs.Covered) string {
	count := sdk.Count(a.Matched, "alert")
	if levels := totalsOf(a, 0).Levels; len(levels) > 1 && a.Matched < a.Records {
		count += fmt.Sprintf(" of levels %d to %d", levels[len(levels)-1][0], levels[0][0])
	}
	if read.Partial {
		count += " so far"
	}
	groups := a.Groups.All()
	var severe string
	switch {
	case a.Rows.Len() > 0:
		severe = mostSevere(reader, a.Rows.At(0).Place)
	case len(groups) > 0:
		gravest := slices.MaxFunc(groups, func(a, b *record.Group) int { return a.Weight - b.Weight })
		severe = tellSevere(gravest.Label, fmt.Sprint("level ", gravest.Weight))
		if a.Records <= logs.Few { // a compressed log is unpacked again up to the alert
			severe = mostSevere(reader, gravest.Example)
		}
	}
	if a.Matched == 1 {
		return sdk.Sentences(count, severe)
	}
	return sdk.Sentences(count, commonest(a.GroupBy, groups), severe, byLevel(a))
}

// byLevel counts the alerts of each level, so that the most severe does not pass for the only one.
func byLevel(a *record.Answer) string {
	levels := totalsOf(a, 0).Levels
	return "By level: " + sdk.Some(len(levels), sdk.VerdictRoom()/2, func(i int) string {
		return fmt.Sprintf("level %d has %s", levels[i][0], sdk.Count(levels[i][1], "alert"))
	})
}

// mostSevere is empty if the alert cannot be read again.
func mostSevere(reader *logs.Reader, at record.Place) string {
	r, err := reader.Load(at)
	if err != nil {
		return ""
	}
	details := []string{fmt.Sprint("level ", levelOf(r))}
	for _, f := range []*record.Field{ruleID, record.Named("time"), agentName, agentIP, source, user, technique} {
		if value := f.Value(r); value != "" {
			details = append(details, f.Name+" "+sdk.Clip(value, longestTold))
		}
	}
	return tellSevere(description.Value(r), strings.Join(details, ", "))
}

func tellSevere(description, details string) string {
	return "The most severe is: " + cmp.Or(sdk.Clip(description, maxCell), "an alert") + " (" + details + ")"
}

const longestTold = 60

// commonest counts the largest groups, if one field was grouped by.
func commonest(by []*record.Field, groups []*record.Group) string {
	groups = slices.DeleteFunc(slices.Clone(groups), func(g *record.Group) bool { return g.Values()[0] == "" })
	if len(by) != 1 || len(groups) == 0 {
		return ""
	}
	slices.SortStableFunc(groups, func(a, b *record.Group) int { return b.Count - a.Count })
	return "The " + by[0].Name + " with the most is " + sdk.Some(len(groups), sdk.VerdictRoom()/2, func(i int) string {
		g := groups[i]
		value := sdk.Clip(g.Values()[0], longestTold)
		if by[0] == ruleID {
			value += " (" + sdk.Clip(g.Label, 2*longestTold) + ")"
		}
		if i > 0 {
			value = "then " + value
		}
		return value + ": " + sdk.Count(g.Count, "alert")
	})
}

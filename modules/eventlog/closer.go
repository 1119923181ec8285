package main

import (
	"slices"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
)

// A closeUp is what a second reading adds to a verdict.
type closeUp struct {
	// allLogons has those that the filters left out too: a filter for failures hides the success that followed them.
	allLogons, chosenLogons *logons
	// flagged has the flagged matches that many logons would bury.
	flagged []string
	// lines has the matches of no known format, and otherLines those that only the preset left out.
	lines, otherLines repeats
	// otherFlagged has the flagged events that only the preset left out.
	otherFlagged []string
}

// lookCloser reads the logs again for a closeUp, if they are small and it would add to the verdict.
func (q *query) lookCloser(result *sdk.Result) {
	if !q.isSmall() || q.args.Offset > 0 || q.Matched == 0 {
		return
	}
	hidesLogons := (q.logons == nil || q.args.leavesOutLogons()) && !q.overview &&
		slices.ContainsFunc(q.firstMatches(), q.isLogon)
	hasManyLines := q.Matched > shortList && q.Tallied[0].Counts()[logs.Text.Name] > 0
	if !hidesLogons && !hasManyLines && !q.mayHideText() {
		return
	}
	c := q.readCloseUp(result)
	if c == nil {
		return
	}
	if hidesLogons {
		q.aboutSources = q.tellSources(c)
	}
	if hasManyLines && len(c.lines) > 0 {
		q.aboutLines = "Lines, with their counts: " + c.lines.tell()
	}
	q.beyondPreset = c.tellOthers(q.args)
}

// mayHideText reports whether the preset may have left out events that have the text that was asked for.
func (q *query) mayHideText() bool { return q.preset != nil && q.args.Contains != "" }

// readCloseUp returns nil if the logs could not be read whole.
func (q *query) readCloseUp(result *sdk.Result) *closeUp {
	again, err := newQuery(q.args, result, q.names.final())
	if err != nil {
		return nil
	}
	c := &closeUp{allLogons: newLogons(), chosenLogons: newLogons(), lines: repeats{}, otherLines: repeats{}}
	pass := again.pass()
	pass.Visit = func(e *logs.Entry) {
		r := again.see(e)
		isChosen := again.Add(r, &e.Place)
		if e.IsLogon() {
			c.allLogons.add(e, isChosen)
		}
		isOther := !isChosen && q.mayHideText() && !e.IsLogon() && again.Passes(r)
		switch {
		case isChosen && e.IsLogon():
			c.chosenLogons.add(e, true)
		case isChosen && e.IsDatedLine():
			c.lines.add(e)
		case isChosen && q.Matched > shortList && flagField.Value(r) != "":
			c.flagged = append(c.flagged, e.Tell(q.names.inWords))
		case isOther && e.IsDatedLine():
			c.otherLines.add(e)
		case isOther && e.Format != logs.Wazuh && flagField.Value(r) != "":
			c.otherFlagged = append(c.otherFlagged, e.Tell(q.names.inWords))
		}
	}
	if again.readInto(pass) != nil || again.covered.Partial {
		return nil
	}
	return c
}

// tellSources says how the sources of the matching logons fared in all their logons.
func (q *query) tellSources(c *closeUp) string {
	totals := c.chosenLogons.tellTotals()
	tellsTotals := totals != "" && q.Matched > 1 && (q.preset == nil || q.preset == logonsPreset)
	sources := slices.DeleteFunc(c.allLogons.outcomes(), func(o outcome) bool { return !o.isChosen })
	return paragraph(
		sdk.Sentences(when(tellsTotals, "The matches have "+totals)),
		c.allLogons.verdict(sources),
		sdk.Sentences(listed("Other matches that stand out: ", c.flagged)))
}

// tellOthers tells of the events that have the text, and are not of the preset.
func (c *closeUp) tellOthers(a args) string {
	opening := "Outside preset=" + a.Preset + ", " + quoted(a.Contains) + " is also in "
	lines := ""
	if len(c.otherLines) > 0 {
		lines = opening + c.otherLines.tellCount() + ": " + c.otherLines.tell()
	}
	return sdk.Sentences(listed(opening+"these: ", c.otherFlagged), lines)
}

// listed is empty if there are no items.
func listed(opening string, items []string) string {
	return when(len(items) > 0, opening+sdk.Some(len(items), sdk.VerdictRoom(), func(i int) string { return items[i] }))
}

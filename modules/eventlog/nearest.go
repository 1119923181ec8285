package main

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
)

// lookAround finds what is nearest to a query that matched nothing, and what stands out in its logs, so that a
// filter that was guessed at still gets somewhere. It reads the logs again, so only if they are small.
func (q *query) lookAround(result *sdk.Result) {
	if q.overview || q.Matched > 0 || !q.isSmall() {
		return
	}
	var tries []*query
	for _, a := range append(q.args.loosened(), q.args.unfiltered()) {
		try, err := newQuery(a, result, q.names.final())
		if err != nil {
			return
		}
		tries = append(tries, try)
	}
	looser, all := tries[:len(tries)-1], tries[len(tries)-1]
	if all.readWith(looser) != nil || all.covered.Partial {
		return
	}
	q.elsewhere = q.args.tellNearest(looser, all)
}

// tellNearest says what was not found, and in the same breath what was. After a bare "no", a small model reads no more.
func (a args) tellNearest(looser []*query, all *query) string {
	missed := "No record that was read passes all these filters"
	if a.Contains != "" && looser[0].Matched == 0 {
		missed = "The logs that were read do not use the very words " + quoted(a.Contains)
	}
	var found []string
	text, preset := nearestOf(looser, all.Matched)
	if text != nil {
		found = append(found, text.verdictOnItsOwn(a.Contains))
	}
	if preset != nil && (text == nil || text.Matched > shortList && text.aboutSources == "") {
		found = append(found, preset.verdictOnItsOwn(a.Contains))
	}
	if text == nil || !text.isSpellingOf(a.Contains) {
		told := strings.Join(found, "")
		isTold := func(h highlight) bool { return strings.Contains(told, h.what) }
		if others := slices.DeleteFunc(all.standsOut(), isTold); len(others) > 0 {
			found = append(found, "the logs show this: "+
				sdk.Some(len(others), 2*sdk.VerdictRoom(), func(i int) string { return others[i].what }))
		}
	}
	return sdk.Sentences(missed + when(found != nil, ", but "+strings.Join(found, ". Also, ")))
}

func quoted(text string) string { return strconv.Quote(sdk.Clip(text, 100)) }

// loosened returns queries that keep one part of these arguments, the likeliest to be meant first.
func (a args) loosened() (looser []args) {
	for _, text := range spellings(a.Contains) {
		one := a.unfiltered()
		one.Contains = text
		looser = append(looser, one)
	}
	if a.Preset != "" {
		one := a.unfiltered()
		one.Preset = a.Preset
		looser = append(looser, one)
	}
	return looser
}

// spellings returns a phrase as it is, then without its spaces, and then its longest words.
// A small model writes an underscore for a space.
func spellings(phrase string) []string {
	const mostWords, shortestWord = 3, 4
	words := strings.Fields(strings.ReplaceAll(phrase, "_", " "))
	switch {
	case phrase == "":
		return nil
	case len(words) < 2:
		return []string{phrase}
	}
	whole := []string{phrase, strings.Join(words, "")}
	words = slices.DeleteFunc(words, func(word string) bool { return len(word) < shortestWord })
	slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
	return append(whole, words[:min(len(words), mostWords)]...)
}

// readWith answers other queries of the same logs in the same pass.
func (q *query) readWith(others []*query) error {
	pass := q.pass()
	visits := []func(*logs.Entry){pass.Visit}
	for _, other := range others {
		other.reader = q.reader
		visits = append(visits, other.pass().Visit)
	}
	pass.Visit = func(e *logs.Entry) {
		for _, visit := range visits {
			visit(e)
		}
	}
	return q.readInto(pass)
}

// nearestOf returns the first query for text that matched anything, and the one for the preset if it did.
// Text that most records have tells nothing.
func nearestOf(looser []*query, records int) (text, preset *query) {
	for _, q := range looser {
		switch {
		case q.Matched == 0:
		case q.preset != nil:
			preset = q
		case text == nil && q.Matched <= max(records/2, shortList):
			text = q
		}
	}
	return text, preset
}

// isSpellingOf reports whether the query looks for the whole of a phrase.
func (q *query) isSpellingOf(phrase string) bool {
	return phrase != "" && strings.ReplaceAll(q.args.Contains, " ", "") == strings.ReplaceAll(phrase, " ", "")
}

// verdictOnItsOwn is the verdict of a loosened query, after the one filter that it has kept.
func (q *query) verdictOnItsOwn(phrase string) string {
	q.lookAtSources(q.result)
	kept := "the nearest text in them is " + quoted(q.args.Contains)
	switch q.args.Contains {
	case "":
		kept = "preset=" + q.args.Preset + " alone finds this"
	case phrase:
		kept = "that text alone finds this"
	}
	return kept + ": " + cmp.Or(strings.TrimSuffix(q.verdict(), "."), sdk.Count(q.Matched, q.noun()))
}

package main

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/internal/filekind"
	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// lookAround finds what is nearest to a query that matched nothing, and what stands out in its logs, so that a
// filter that was guessed at still gets somewhere. It reads the logs again, so only if they are small.
func (q *query) lookAround(result *sdk.Result) {
	if q.overview || q.Matched > 0 || q.Records == 0 || !q.isSmall() {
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
	nearest, isSure := nearestOf(looser, a.Contains, all.Matched)
	if nearest != nil {
		found = append(found, nearest.verdictOnItsOwn(a.Contains))
	}
	if logons := all.logons.verdict(all.logons.outcomes()); nearest == nil && logons != "" {
		found = append(found, "the logs show this: "+strings.TrimSuffix(logons, "."))
	}
	if !isSure {
		told := strings.Join(found, "")
		isTold := func(h highlight) bool { return strings.Contains(told, h.what) }
		if others := slices.DeleteFunc(all.standsOut(), isTold); len(others) > 0 {
			found = append(found, "the logs show this: "+
				sdk.Some(len(others), 2*sdk.VerdictRoom(), func(i int) string { return others[i].what }))
		}
	}
	if found == nil {
		all.lookCloser(all.result)
		found = append(found, "the logs have "+strings.TrimSuffix(all.verdict(), "."))
	}
	return sdk.Sentences(missed + ", but " + strings.Join(found, ". Also, "))
}

func quoted(text string) string { return strconv.Quote(sdk.Clip(text, 100)) }

// loosened returns queries that keep one part of these arguments, the likeliest to be meant first.
func (a args) loosened() (looser []args) {
	for _, text := range spellings(a.Contains) {
		one := a.unfiltered()
		one.Contains = text
		looser = append(looser, one)
	}
	for _, text := range spellings(a.Contains) {
		one := a.unfiltered()
		one.inName = strings.ToLower(text)
		looser = append(looser, one)
	}
	if a.Preset == "" {
		return looser
	}
	for _, text := range append(spellings(a.Contains), "") {
		one := a.unfiltered()
		one.Preset, one.Contains = a.Preset, text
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

// isInLogNamed chooses the records of the logs that have a word in their path. Other files are no logs.
func isInLogNamed(word string) record.Func {
	var path string
	var fits bool
	return func(r record.Record) bool {
		if e := entryOf(r); e.Place.Path != path {
			path = e.Place.Path
			fits = strings.Contains(strings.ToLower(path), word) && (filekind.Of(path).IsLog || e.IsDatedLine())
		}
		return fits
	}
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

// nearestOf returns the loosened query that was most likely meant, or nil. isSure says that it has found the
// phrase itself, or a log of that name. Text that most records have tells nothing.
func nearestOf(looser []*query, phrase string, records int) (nearest *query, isSure bool) {
	var text, file, preset *query
	for _, q := range slices.Backward(looser) {
		switch {
		case q.Matched == 0:
		case q.preset != nil:
			preset = q
		case q.args.inName != "":
			file = q
		case q.Matched <= max(records/2, shortList):
			text = q
		}
	}
	switch {
	case text != nil && text.isSpellingOf(phrase):
		return text, true
	case file != nil:
		return file, true
	case text != nil && text.Matched <= shortList && (preset == nil || preset.args.Contains == ""):
		return text, false
	}
	return cmp.Or(preset, text), false
}

// isSpellingOf reports whether the query looks for the whole of a phrase.
func (q *query) isSpellingOf(phrase string) bool {
	return phrase != "" && strings.ReplaceAll(q.args.Contains, " ", "") == strings.ReplaceAll(phrase, " ", "")
}

// verdictOnItsOwn is the verdict of a loosened query, after the one filter that it has kept.
func (q *query) verdictOnItsOwn(phrase string) string {
	q.lookCloser(q.result)
	kept := "the nearest text in them is " + quoted(q.args.Contains)
	switch {
	case q.args.inName != "":
		kept = "the name of " + sdk.Clip(q.formats()[0].Example.Path, 200) + " has " + quoted(q.args.inName) +
			". With no other filter"
	case q.args.Contains == "":
		kept = "preset=" + q.args.Preset + " alone finds this"
	case q.preset != nil:
		kept = "preset=" + q.args.Preset + " with " + quoted(q.args.Contains) + " finds this"
	case q.args.Contains == phrase:
		kept = "that text alone finds this"
	}
	return kept + ": " + cmp.Or(strings.TrimSuffix(q.verdict(), "."), sdk.Count(q.Matched, q.noun()))
}

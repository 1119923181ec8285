package main

import (
	"slices"
	"strings"

	"cordon/modules/internal/evtx"
	"cordon/modules/sdk/record"
)

// containing reads the contains argument, which looks in every value as it is stored and as a row shows it.
func containing(argument string) record.Predicate {
	if argument == "" {
		return record.And{}
	}
	stored, choice := record.Contains(argument), record.NewChoice(argument)
	cell := &record.Plain{Cells: make([]string, 1)}
	isStored := func(f evtx.Field) bool {
		cell.Cells[0] = f.Value
		return stored.Holds(cell)
	}
	// Most searches could match no code's meaning, and are spared explaining every value.
	inCodes := strings.ContainsAny(argument, "()") || meansAny(choice)
	// What an account's SID, an event id or a mask means depends on more than the field, so each event tries those.
	sieve := evtx.NewSieve(func(f evtx.Field) bool {
		switch sid := isSID(f.Value); {
		case isStored(f), sid && wellKnownSIDs[f.Value] == "", (inCodes || sid) && isIDField(f.Name),
			inCodes && f.Name == accessMask:
			return true
		default:
			return (inCodes || sid) && record.Has(choice, accounts(nil).explain(f.Name, f.Value))
		}
	})
	sieve.NoNumbers = !inCodes && !slices.ContainsFunc(strings.Split(argument, "|"), evtx.MayBeInNumber)
	return record.Func(func(r record.Record) bool {
		e := r.(*event)
		if e.Windows == nil {
			return stored.Holds(e)
		}
		isShown := func(f evtx.Field) bool { return record.Has(choice, e.explainToFilter(f.Name, f.Value)) }
		fields := sieve.Sift(e.Windows)
		return slices.ContainsFunc(fields, isStored) || slices.ContainsFunc(fields, isShown)
	})
}

// namedTooLate reports whether a filter would judge some SID otherwise now that the whole log has been read.
func (q *query) namedTooLate() bool {
	for n := range q.names.judged {
		then, now := accounts{n.sid: {name: n.name}}.explain("", n.sid), q.names.explain("", n.sid)
		differs := func(c *record.Comparison) bool { return c.FitsExplained(then) != c.FitsExplained(now) }
		if record.Has(q.contains, then) != record.Has(q.contains, now) || slices.ContainsFunc(q.Where, differs) {
			return true
		}
	}
	return false
}

package main

import (
	"slices"
	"strconv"
	"strings"

	"cordon/modules/internal/evidence"
	"cordon/modules/internal/evtx"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// A query is the arguments, parsed, and what has been found so far.
type query struct {
	args args
	*record.Answer
	result *sdk.Result

	preset   *preset
	ids      []int
	period   record.Period
	contains record.Choice
	fields   []*record.Field
	// overview is set when there is no record.
	overview bool

	// event is the record being read.
	event  event
	names  *names
	damage evidence.Damage
	files  int
	// partial says that only part of the path or the channel was read.
	partial bool
}

func newQuery(a args, result *sdk.Result, known *names) (q *query, err error) {
	q = &query{
		args: a, result: result, names: known, event: event{names: known},
		contains: record.NewChoice(a.Contains), fields: record.ParseFields(a.Fields),
		overview: a == args{Path: a.Path, Channel: a.Channel, Offset: a.Offset, Resume: a.Resume},
	}
	if q.preset, err = presetNamed(a.Preset); err != nil {
		return nil, err
	}
	if q.ids, err = parseIDs(a.EventID); err != nil {
		return nil, err
	}
	if err := q.preset.checkIDs(q.ids); err != nil {
		return nil, err
	}
	if q.period, err = record.ParsePeriod(a.Since, a.Until, result.Now()); err != nil {
		return nil, err
	}
	where, err := record.ParseWhere(a.Where)
	if err != nil {
		return nil, err
	}
	q.Answer, err = record.NewAnswer(q.plan(where), result)
	return q, err
}

func (q *query) plan(where []*record.Comparison) record.Query {
	plan := record.Query{
		Filter: record.And{q.period, containing(q.args.Contains)}, Where: where,
		GroupBy: record.ParseFields(q.args.GroupBy),
	}
	plan.Typed = slices.Concat(q.fields, plan.GroupBy)
	if q.overview {
		plan.GroupBy, plan.Tallies = record.ParseFields("Provider,EventID"),
			[]*record.Field{inPresets, flaggedInPresets}
	}
	if len(q.ids) > 0 {
		plan.Scope = append(plan.Scope,
			record.Func(func(r record.Record) bool { return slices.Contains(q.ids, eventOf(r).ID) }))
	}
	if p := q.preset; p != nil {
		plan.Scope = append(plan.Scope, record.Func(func(r record.Record) bool { return p.selects(eventOf(r)) }))
		plan.Label = record.Derived("flag", func(r record.Record) []string { return []string{p.flagOf(eventOf(r))} })
		plan.Weigh = func(r record.Record) int { return min(len(p.flagOf(eventOf(r))), 1) }
		if len(plan.GroupBy) == 0 {
			plan.Tallies = record.ParseFields(strings.Join(p.tallies, ","))
		}
	}
	return plan
}

func parseIDs(argument string) (ids []int, err error) {
	for _, text := range sdk.List(strings.NewReplacer(" ", ",", "|", ",").Replace(argument)) {
		id, err := strconv.ParseUint(text, 10, 16)
		if err != nil {
			return nil, sdk.Errorf(sdk.Invalid,
				"event_id %q is not a number from 0 to 65535; write 4625 or 4624,4625, and use where for a range", text)
		}
		ids = append(ids, int(id))
	}
	return ids, nil
}

// An overview counts the events of each preset, and those that it flags.
var (
	inPresets        = presetsWhere(func(*preset, *evtx.Event) bool { return true })
	flaggedInPresets = presetsWhere(func(p *preset, e *evtx.Event) bool { return p.flagOf(e) != "" })
)

func presetsWhere(holds func(*preset, *evtx.Event) bool) *record.Field {
	var found []string
	return record.Derived("preset", func(r record.Record) []string {
		found = found[:0]
		e := eventOf(r)
		for _, p := range presetsByID[e.ID] {
			if p.selects(e) && holds(p, e) {
				found = append(found, p.name)
			}
		}
		return found
	})
}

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
	// What an account's SID or an event id means depends on more than the field, so each event tries those.
	sieve := evtx.NewSieve(func(f evtx.Field) bool {
		switch sid := isSID(f.Value); {
		case isStored(f), sid && wellKnownSIDs[f.Value] == "", (inCodes || sid) && isIDField(f.Name):
			return true
		default:
			return (inCodes || sid) && record.Has(choice, accounts(nil).explain(f.Name, f.Value))
		}
	})
	sieve.NoNumbers = !inCodes && !slices.ContainsFunc(strings.Split(argument, "|"), evtx.MayBeInNumber)
	return record.Func(func(r record.Record) bool {
		e := r.(*event)
		isShown := func(f evtx.Field) bool { return record.Has(choice, e.explainToFilter(f.Name, f.Value)) }
		fields := sieve.Sift(e.Event)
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

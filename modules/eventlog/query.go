package main

import (
	"slices"
	"strconv"
	"strings"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
	"cordon/modules/sdk/sweep"
)

// A query is the arguments, parsed, and what has been found so far.
type query struct {
	args args
	*record.Answer
	result *sdk.Result
	reader *logs.Reader

	preset   *preset
	ids      []int
	period   record.Period
	contains record.Choice
	fields   []*record.Field
	// overview is set when there is no filter.
	overview bool
	// logons is set when the result has a verdict on them.
	logons *logons
	// elsewhere is the verdict if nothing matched.
	elsewhere string
	// aboutSources is the verdict on the sources of the logons that matched, from all their logons.
	aboutSources string
	// aboutLines counts the matching lines of no known format, and beyondPreset tells of matches that the preset hid.
	aboutLines, beyondPreset string

	// event is the record being read.
	event   event
	names   *names
	covered logs.Covered
}

// unfiltered returns the arguments that read the same logs, and ask nothing of them.
func (a args) unfiltered() args {
	return args{
		Path: a.Path, Channel: a.Channel, Timezone: a.Timezone, Encoding: a.Encoding,
		Offset: a.Offset, Resume: a.Resume, host: a.host,
	}
}

func newQuery(a args, result *sdk.Result, known *names) (q *query, err error) {
	q = &query{
		args: a, result: result, names: known, event: event{names: known}, overview: a == a.unfiltered(),
		contains: record.NewChoice(a.Contains), fields: record.ParseFields(a.Fields),
	}
	if a.Limit < 0 {
		return nil, sdk.Errorf(sdk.Invalid, "limit cannot be negative; leave it out for a full page")
	}
	result.Limit = a.Limit
	if q.reader, err = logs.NewReader(a.Encoding, a.Timezone); err != nil {
		return nil, err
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
	plan, err := q.plan()
	if err != nil {
		return nil, err
	}
	if q.overview || q.preset == logonsPreset && len(plan.GroupBy) == 0 && q.fields == nil {
		q.logons = newLogons()
	}
	q.Answer, err = record.NewAnswer(plan, result)
	return q, err
}

func (q *query) plan() (plan record.Query, err error) {
	plan = record.Query{
		Filter: record.And{q.period, containing(q.args.Contains)}, Order: record.Order(q.args.Sort),
		// The formats of the matches decide the columns.
		Tallies: []*record.Field{formatOf},
	}
	if plan.Where, err = record.ParseWhere(q.args.Where); err != nil {
		return plan, err
	}
	if host := q.args.host; host != "" {
		plan.Filter = append(plan.Filter, isOn(host))
	}
	if word := q.args.inName; word != "" {
		plan.Filter = append(plan.Filter, isInLogNamed(word))
	}
	if err := q.planGroups(&plan); err != nil {
		return plan, err
	}
	if len(q.ids) > 0 {
		plan.Scope = append(plan.Scope, record.Func(func(r record.Record) bool {
			return entryOf(r).Windows != nil && slices.Contains(q.ids, entryOf(r).Windows.ID)
		}))
	}
	if p := q.preset; p != nil {
		plan.Scope = append(plan.Scope, record.Func(func(r record.Record) bool { return p.selects(entryOf(r)) }))
		plan.Label, plan.Weigh = flagField, weightOf
		if len(plan.GroupBy) == 0 {
			plan.Tallies = append(plan.Tallies, p.talliedFields()...)
		}
	}
	if q.args.Path == "" && q.args.Channel == "" && q.preset != logonsPreset {
		plan.Tallies = append(plan.Tallies, fileOf)
	}
	return plan, nil
}

func (q *query) planGroups(plan *record.Query) error {
	plan.GroupBy = record.ParseFields(q.args.GroupBy)
	distinct := record.ParseFields(q.args.Distinct)
	plan.Typed = slices.Concat(q.fields, plan.GroupBy, distinct)
	byCount := plan.Order == record.Commonest || plan.Order == record.Rarest
	switch {
	case len(distinct) > 1:
		return sdk.Errorf(sdk.Invalid, "distinct takes one field, such as distinct=user with group_by=source")
	case len(distinct) == 1 && len(plan.GroupBy) == 0:
		plan.GroupBy = distinct
	case len(distinct) == 1:
		plan.Distinct = distinct[0]
	case len(plan.GroupBy) > 0:
	case byCount && q.fields != nil:
		plan.GroupBy = q.fields
	case q.overview:
		plan.GroupBy, plan.Tallies = kindOfEvent, slices.Clip(overviewTallies)
	case byCount && q.preset != logonsPreset:
		plan.GroupBy = kindOfEvent
	}
	return nil
}

func parseIDs(argument string) (ids []int, err error) {
	for _, text := range sdk.List(strings.NewReplacer(" ", ",", "|", ",").Replace(argument)) {
		id, err := strconv.ParseUint(text, 10, 16)
		if err != nil {
			return nil, sdk.Errorf(sdk.Invalid, "event_id %q is not a number from 0 to 65535; write 4625 or "+
				"4624,4625. It is for Windows logs: use where for any other, and for a range", text)
		}
		ids = append(ids, int(id))
	}
	return ids, nil
}

// read adds the records of the path or the channel to the answer.
func (q *query) read() error {
	if err := q.readInto(q.pass()); err != nil {
		return err
	}
	q.Report(&q.result.Gaps)
	noteSynonyms(q.Query, &q.result.Gaps)
	if q.args.Channel != "" {
		return q.learnAccounts()
	}
	for _, path := range q.covered.Unknown {
		if q.preset != nil {
			q.result.Item("file", "of no known format, in which this preset may miss events (try contains)", path)
		}
	}
	if q.covered.Files == 0 && !q.covered.Partial {
		causes := append(q.result.Sentences(), "give path for a saved log, or channel for a live one")
		return sdk.Errorf(sdk.NotFound, "no log could be read there; %s", strings.Join(causes, "; "))
	}
	return nil
}

func (q *query) pass() logs.Pass {
	pass := logs.Pass{
		Path: q.args.Path, Channel: q.args.Channel, Resume: q.args.Resume, Narrowed: q.narrowed(),
		Tallies: []sweep.Tally{q.Tally()}, Full: q.Full,
		Visit: func(e *logs.Entry) {
			if q.Add(q.see(e), &e.Place) && q.logons != nil && e.IsLogon() {
				q.logons.add(e, true)
			}
		},
	}
	if q.logons != nil {
		pass.Tallies = append(pass.Tallies, q.logons)
		pass.Full = func() bool { return q.Full() || q.logons.full() }
	}
	return pass
}

// readInto makes a pass that also learns the names of accounts.
//
// A part knows only the names in its own range. Where that could change what
// a filter said, namedTooLate finds it, as it does for a name that comes later.
func (q *query) readInto(pass logs.Pass) (err error) {
	pass.Tallies = append(pass.Tallies, q.names)
	if q.names.settled { // only a call's first reading has parts
		pass.Tallies = nil
	}
	q.covered, err = q.reader.Read(q.result, pass)
	return err
}

// see takes the entry that is being read.
func (q *query) see(e *logs.Entry) *event {
	if e.Windows != nil && !q.names.settled {
		q.names.learn(e.Windows)
	}
	q.event.set(e)
	return &q.event
}

// Load implements record.Loader.
func (q *query) Load(at record.Place) (record.Record, error) {
	e, err := q.reader.LoadEntry(at)
	q.event.set(e)
	return &q.event, err
}

// narrowed has the host narrow a live channel by id, provider and time. The query still applies every filter.
func (q *query) narrowed() logs.Narrowed {
	n := logs.Narrowed{IDs: q.ids, Period: q.period}
	if q.preset == nil {
		return n
	}
	n.IDs = nil
	for _, s := range q.preset.sources {
		n.IDs, n.Providers = append(n.IDs, s.ids...), append(n.Providers, s.provider)
	}
	if slices.Contains(n.Providers, logs.SQLServer) { // each instance has a name of its own
		n.Providers = nil
	}
	return n
}

// learnAccounts fetches live events that name accounts, because those of a group
// change give only the member's SID.
func (q *query) learnAccounts() error {
	isGroupChange := func(id int) bool { return slices.Contains(groupChanges, id) }
	wanted := q.args.Preset == "admin_group_changes" || slices.ContainsFunc(q.ids, isGroupChange)
	if !wanted || q.InScope == 0 || q.result.Resume != "" || sdk.TimeIsShort() {
		return nil
	}
	request := sdk.EventsRequest{
		Channel: q.args.Channel, IDs: []uint16{4720, 4722, 4724, 4738}, Providers: []string{logs.Auditing},
		Limit: logs.LivePage,
	}
	_, err := q.reader.ReadPage(request, func(e *logs.Entry) { q.names.learn(e.Windows) })
	if sdk.CodeOf(err) == sdk.Timeout {
		return nil // the answer stands without the names
	}
	return err
}

// callOf writes a call that reads text and times as this one does.
func (q *query) callOf(tool string, namesAndValues ...string) string {
	return sdk.CallOf(tool, append(namesAndValues, "timezone", q.args.Timezone, "encoding", q.args.Encoding)...)
}

package main

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"cordon/modules/internal/wazuh"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// An index is a kind of document on the indexer.
type index struct {
	pattern string
	// time and level are the fields that are filtered and sorted on, and unique one that breaks ties.
	time, level, unique string
	columns, groupings  []column
	// searched are the keyword fields in which contains looks, beside those of the columns.
	searched     string
	mayLackLevel bool
	// missing says why there may be no such index.
	missing string
}

// A column has the value of the first of some fields, with commas between them, that a document has.
type column struct{ name, fields string }

// wordsField is split into words by the indexer, so a part of a word cannot be found in it.
const wordsField = "full_log"

var alerts = index{
	pattern: "wazuh-alerts-*", time: "timestamp", level: "rule.level", unique: "id",
	columns: []column{
		{"time", "timestamp"}, {"level", "rule.level"}, {"rule", "rule.id"}, {"description", "rule.description"},
		{"agent", "agent.name"}, {"source", wazuh.Source}, {"user", wazuh.User}, {"log", wazuh.Message}, {"id", "id"},
	},
	groupings: []column{
		{"rule", "rule.id"}, {"agent", "agent.name"}, {"source", wazuh.Source}, {"user", wazuh.User},
		{"technique", "rule.mitre.id"}, {"level", "rule.level"}, {"hour", "timestamp"}, {"day", "timestamp"},
	},
	searched: "rule.groups,rule.mitre.id,rule.mitre.technique,data.url,data.command,data.win.eventdata.image,location",
	missing:  "Wazuh 5, which keeps its findings elsewhere, is not supported",
}

var vulnerabilities = index{
	pattern: "wazuh-states-vulnerabilities*", time: "vulnerability.detected_at", level: "vulnerability.score.base",
	unique: "vulnerability.id,agent.id,package.name,package.version",
	columns: []column{
		{"level", "vulnerability.score.base"}, {"severity", "vulnerability.severity"}, {"cve", "vulnerability.id"},
		{"agent", "agent.name"}, {"package", "package.name"}, {"version", "package.version"},
		{"time", "vulnerability.detected_at"}, {"description", "vulnerability.description"},
	},
	groupings: []column{
		{"agent", "agent.name"}, {"package", "package.name"}, {"cve", "vulnerability.id"},
		{"severity", "vulnerability.severity"}, {"day", "vulnerability.detected_at"},
	},
	mayLackLevel: true,
	missing:      "it needs Wazuh 4.8 or later, with vulnerability detection on",
}

type totals struct {
	Matched int    `json:"matched"`
	From    string `json:"from,omitempty"`
	To      string `json:"to,omitempty"`
	Groups  int    `json:"groups,omitempty"`
}

// An inquiry is one call's questions to the indexer.
type inquiry struct {
	index
	server server
	result *sdk.Result
	filter clause
	totals totals
}

func (x index) query(result *sdk.Result, a args) (_ sdk.Text, err error) {
	q := &inquiry{index: x, result: result}
	if q.filter, err = x.filterOf(a, result.Now()); err != nil {
		return nil, err
	}
	by, err := x.groupingsOf(a.GroupBy)
	if err != nil {
		return nil, err
	}
	if q.server, err = connect(result, "wazuh-indexer"); err != nil {
		return nil, err
	}
	if err := q.nameAbsent(agentsOf(a)); err != nil {
		return nil, err
	}
	if a.Contains != "" && x.pattern == alerts.pattern {
		result.Add("contains looked in the main fields, and for whole words in the log line")
	}
	if by != nil {
		return q.groupTable(by)
	}
	return q.rowTable(record.NewChoice(a.Contains))
}

func (x index) filterOf(a args, now time.Time) (clause, error) {
	period, err := record.ParsePeriod(a.Since, a.Until, now)
	if err != nil {
		return clause{}, err
	}
	var all []clause
	if a.MinLevel > 0 {
		// A vulnerability that has no score yet may be a grave one.
		atLeast := func(n int) clause { return clause{Range: map[string]bounds{x.level: {AtLeast: int64(n)}}} }
		either := []clause{atLeast(a.MinLevel)}
		if x.mayLackLevel {
			either = append(either, clause{Bool: &boolean{Not: []clause{atLeast(1)}}})
		}
		all = append(all, clause{Bool: &boolean{Should: either}})
	}
	if a.Since+a.Until != "" {
		all = append(all, clause{Range: map[string]bounds{x.time: boundsOf(period)}})
	}
	var agents []clause
	for _, agent := range agentsOf(a) {
		agents = append(agents, isOf(agent))
	}
	for _, either := range [][]clause{agents, x.containing(a.Contains)} {
		if either != nil {
			all = append(all, clause{Bool: &boolean{Should: either}})
		}
	}
	return clause{Bool: &boolean{Filter: all}}, nil
}

func isOf(agent string) clause {
	return clause{Bool: &boolean{Should: []clause{
		{Term: map[string]value{"agent.name": {agent, true}}},
		{Term: map[string]value{"agent.id": {Value: cmp.Or(agentID(agent), agent)}}},
		{Term: map[string]value{"agent.ip": {Value: agent}}},
	}}}
}

// nameAbsent notes each agent of which the index has nothing at all, since its name may be wrong.
func (q *inquiry) nameAbsent(agents []string) error {
	for _, agent := range agents {
		own := inquiry{index: q.index, server: q.server, result: new(sdk.Result), filter: isOf(agent)}
		if _, err := own.send(search{Aggs: map[string]aggregation{}}); err != nil {
			return err
		}
		if own.totals.Matched == 0 {
			q.result.Item("agent", "that nothing in the index names (what=agents lists names and ids)", agent)
		}
	}
	return nil
}

func boundsOf(period record.Period) bounds {
	b := bounds{Format: "epoch_millis"}
	if !period.Since.IsZero() {
		b.AtLeast = period.Since.UnixMilli()
	}
	if !period.Until.IsZero() {
		b.AtMost = period.Until.UnixMilli()
	}
	return b
}

var wildcards = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`)

func (x index) containing(argument string) (either []clause) {
	if argument == "" {
		return nil
	}
	for _, text := range record.Alternatives(argument) {
		for _, field := range append(x.fields(), sdk.List(x.searched)...) {
			switch field {
			case x.time, x.level, "source.ip": // these are no text
			case wordsField:
				either = append(either, clause{Phrase: map[string]string{field: text}})
			default:
				pattern := value{"*" + wildcards.Replace(text) + "*", true}
				either = append(either, clause{Wildcard: map[string]value{field: pattern}})
			}
		}
	}
	return either
}

// fields lists those that the columns are made of.
func (x index) fields() (all []string) {
	for _, c := range x.columns {
		all = append(all, sdk.List(c.fields)...)
	}
	return all
}

// send runs a search, and notes whatever the indexer left out of its answer.
func (q *inquiry) send(s search) (found, error) {
	s.Query, s.TrackTotal = q.filter, true
	s.Aggs["first"], s.Aggs["last"] = aggregation{Min: &over{Field: q.time}}, aggregation{Max: &over{Field: q.time}}
	body, err := json.Marshal(s)
	if err != nil {
		return found{}, err
	}
	// The indexer then answers with what it has, before this call's own time is up.
	f, err := ask[found](q.server, q.pattern+"/_search?timeout=15s", body)
	switch {
	case err != nil:
		return f, err
	case f.Shards == nil:
		return f, q.server.errForeign()
	case f.Shards.Total == 0:
		return f, sdk.Errorf(sdk.Unavailable, "nothing was checked: %s has no index %s that its account may read; %s",
			q.server.Name, q.pattern, q.missing)
	}
	if failed := f.Shards.Total - f.Shards.Successful; failed > 0 {
		cause := "it is not available"
		if len(f.Shards.Failures) > 0 {
			cause = sdk.Clip(f.Shards.Failures[0].Reason.Reason, maxCell)
		}
		q.result.Incomplete(sdk.Count(failed, "shard") + " of " + strconv.Itoa(f.Shards.Total) + " failed: " + cause)
	}
	if f.TimedOut {
		q.result.Incomplete("the indexer stopped before it had searched everything; narrow since and until")
	}
	all := f.Aggregations
	q.totals = totals{Matched: f.Hits.Total.Value, From: stamp(all.First.Value), To: stamp(all.Last.Value)}
	if q.totals.Matched == 0 {
		q.result.Note = "nothing passes every filter; group_by=agent or group_by=day with no filter shows what there is"
	}
	return f, nil
}

func stamp(millis *float64) string {
	if millis == nil {
		return ""
	}
	return sdk.Stamp(time.UnixMilli(int64(*millis)))
}

// window is how far the indexer pages.
const window = 10_000

func (q *inquiry) rowTable(around record.Choice) (sdk.Text, error) {
	const pageRows = 100
	offset := q.result.Offset()
	if offset >= window {
		return nil, sdk.Errorf(sdk.TooLarge, "the indexer pages through %d rows only; narrow the query", window)
	}
	s := search{From: offset, Size: min(pageRows, window-offset), Source: q.fields(), Aggs: map[string]aggregation{}}
	s.Sort = []map[string]order{{q.level: {"desc", "long"}}, {q.time: {"desc", "date"}}}
	for _, field := range sdk.List(q.unique) {
		s.Sort = append(s.Sort, map[string]order{field: {"desc", "keyword"}})
	}
	f, err := q.send(s)
	if err != nil {
		return nil, err
	}
	hits, total := f.Hits.Hits, min(q.totals.Matched, window)
	if q.totals.Matched > window {
		q.result.Add("only the first 10,000 rows can be paged to; narrow the query, or use group_by")
	}
	if len(hits) < s.Size { // a shard that fails late is counted in the total, and gives no rows
		total = min(total, offset+len(hits))
	}
	q.result.Limit = len(hits)
	return q.result.Table(q.totals, namesOf(q.columns), total, func(i int) sdk.Row {
		return q.row(hits[i-offset].Source, around)
	})
}

func namesOf(columns []column) (names []string) {
	for _, c := range columns {
		names = append(names, c.name)
	}
	return names
}

func (x index) row(source json.RawMessage, around record.Choice) (row sdk.Row) {
	var document record.JSON
	document.Read(string(source)) // it was decoded as JSON
	for _, c := range x.columns {
		var values []string
		for _, f := range record.ParseFields(c.fields) {
			values = append(values, f.Value(&document))
		}
		text := firstOf(values)
		number, notNumber := strconv.ParseFloat(text, 64)
		switch at, _ := record.ParseTime(text); {
		case c.fields == x.time && !at.IsZero():
			row = append(row, sdk.Stamp(at))
		case c.fields == x.level && notNumber == nil:
			row = append(row, number)
		default:
			row = append(row, around.Excerpt(text, maxCell))
		}
	}
	return row
}

// firstOf passes over the dash that Windows writes for no value.
func firstOf(values []string) string {
	return cmp.Or(slices.DeleteFunc(values, func(v string) bool { return v == "-" })...)
}

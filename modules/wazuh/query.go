package main

import (
	"slices"
	"strings"
	"time"

	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// groupings has what can be grouped by, under our names and under Wazuh's.
var groupings = map[string]*record.Field{
	"rule": ruleID, "rule.id": ruleID, "rule_id": ruleID,
	"agent": agentName, "agent.name": agentName, "host": agentName,
	"source": source, "srcip": source, "data.srcip": source, "source_ip": source, "source_address": source,
	"src_ip": source, "ip": source,
	"user": user, "dstuser": user, "data.dstuser": user,
	"technique": technique, "mitre": technique, "rule.mitre.id": technique, "mitre_technique": technique,
	"level": level, "rule.level": level,
	"hour": record.Named("hour"), "day": record.Named("day"), "date": record.Named("day"),
}

// unfiltered returns the arguments that read the same alerts, and ask nothing of them.
func (a args) unfiltered() args {
	return args{
		Path: a.Path, Encoding: a.Encoding, Offset: a.Offset, Resume: a.Resume, isSecondReading: a.isSecondReading,
	}
}

func (a args) withoutText() args {
	a.Contains = ""
	return a
}

func (a args) query(now time.Time) (q record.Query, err error) {
	q = record.Query{
		Tallies: []*record.Field{level}, Label: description,
		Weigh: levelOf,
	}
	if q.Filter, err = a.filter(now); err != nil {
		return q, err
	}
	if a == a.unfiltered() {
		a.GroupBy = "rule"
	}
	for _, name := range sdk.List(strings.ToLower(a.GroupBy)) {
		f := groupings[strings.ReplaceAll(name, " ", "_")]
		if f == nil {
			return q, sdk.Errorf(sdk.Invalid, "cannot group by %q; use rule, agent, source, user, technique, "+
				"level, hour or day, with commas between them", name)
		}
		if !slices.Contains(q.GroupBy, f) {
			q.GroupBy = append(q.GroupBy, f)
		}
	}
	if slices.Contains(q.GroupBy, technique) {
		q.Tallies = append(q.Tallies, namedTechnique)
	}
	if len(q.GroupBy) == 0 && a.Offset > maxOffset {
		return q, sdk.Errorf(sdk.TooLarge, "offset is over %d; narrow the query with until, rule or min_level",
			maxOffset)
	}
	return q, nil
}

func (a args) filter(now time.Time) (record.And, error) {
	period, err := record.ParsePeriod(a.Since, a.Until, now)
	if err != nil {
		return nil, err
	}
	filter := record.And{record.Func(func(r record.Record) bool { return levelOf(r) >= a.MinLevel }), period}
	if rules := choices(a.Rule); rules != nil {
		if strings.Trim(strings.Join(rules, ""), "0123456789abcdef-") != "" { // Wazuh 5's are UUIDs
			return nil, sdk.Errorf(sdk.Invalid,
				"rule takes ids, such as 5710,5712; for words in a description or technique use contains")
		}
		filter = append(filter, record.Is(ruleID, rules...))
	}
	if agents := choices(a.Agent); agents != nil {
		filter = append(filter, record.Or{record.Is(agentName, agents...),
			record.Is(agentIP, agents...), hasID(agents)})
	}
	return append(filter, record.Contains(a.Contains)), nil
}

func choices(argument string) []string { return sdk.List(strings.ReplaceAll(argument, "|", ",")) }

// hasID takes 2 for the agent 002.
func hasID(agents []string) record.Func {
	return func(r record.Record) bool {
		id := agentID.Value(r)
		return id != "" && slices.ContainsFunc(agents, func(agent string) bool {
			return strings.TrimLeft(agent, "0") == strings.TrimLeft(id, "0")
		})
	}
}

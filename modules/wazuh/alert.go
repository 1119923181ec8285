package main

import (
	"slices"
	"strconv"
	"strings"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk/record"
)

// maxLevel is the highest that a rule can have.
const maxLevel = 16

var (
	ruleLevel      = record.Named("rule.level")
	techniqueIDs   = firstListOf("rule.mitre.id", "wazuh.rule.mitre.id", "wazuh.rule.mitre.technique.id")
	techniqueNames = firstListOf("rule.mitre.technique", "wazuh.rule.mitre.technique.name")

	ruleID      = record.Derived("rule", record.Named("rule.id").Values)
	description = record.Derived("description", record.Named("rule.description").Values)
	agentName   = common("agent", logs.Host)
	agentID     = record.Named("agent.id")
	agentIP     = record.Named("agent.ip")
	source      = common("source", logs.Source)
	user        = common("user", logs.User)
	detail      = common("log", record.Named("message"))

	level = record.Derived("level", func(r record.Record) []string { return levelNames[levelOf(r):][:1] })
	// technique counts an alert under each of its techniques, and namedTechnique says what they are called.
	technique      = record.Derived("technique", techniqueIDs.Values)
	namedTechnique = record.Derived("named technique", func(r record.Record) []string {
		named := slices.Clone(techniqueIDs.Values(r))
		names := techniqueNames.Values(r)
		if len(names) != len(named) {
			return nil
		}
		for i, name := range names {
			named[i] += " (" + name + ")"
		}
		return named
	})

	levelNames = strings.Fields("0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16")
)

// common returns, under another name, a field that package logs maps.
func common(name string, f *record.Field) *record.Field {
	var value [1]string
	return record.Derived(name, func(r record.Record) []string {
		value[0] = r.(*logs.Entry).Common(f)
		return value[:]
	})
}

// firstListOf returns a field with the values of the first of some fields that has any.
func firstListOf(names ...string) *record.Field {
	fields := record.ParseFields(strings.Join(names, ","))
	return record.Derived(names[0], func(r record.Record) (values []string) {
		for i := 0; i < len(fields) && len(values) == 0; i++ {
			values = fields[i].Values(r)
		}
		return values
	})
}

// namedLevels has, for each of Wazuh 5's words, a level that Wazuh 4's dashboard calls the same.
var namedLevels = map[string]int{"informational": 0, "low": 3, "medium": 7, "high": 12, "critical": 15}

// levelOf returns -1 for a record that has no level.
func levelOf(r record.Record) int {
	text := ruleLevel.Value(r)
	if level, err := strconv.Atoi(strings.TrimSuffix(text, ".0")); err == nil && level <= maxLevel {
		return level
	}
	if level, isNamed := namedLevels[strings.ToLower(text)]; isNamed {
		return level
	}
	return -1
}

func isAlert(e *logs.Entry) bool {
	return !e.Time().IsZero() && ruleID.Value(e) != "" && levelOf(e) >= 0
}

package main

import (
	"slices"
	"strconv"
	"strings"

	"cordon/modules/sdk/record"
)

// maxLevel is the highest that a rule can have.
const maxLevel = 16

var (
	timestamp      = record.Named("timestamp")
	ruleLevel      = record.Named("rule.level")
	techniqueIDs   = record.Named("rule.mitre.id")
	techniqueNames = record.Named("rule.mitre.technique")

	ruleID      = firstOf("rule", "rule.id")
	description = firstOf("description", "rule.description")
	agentName   = firstOf("agent", "agent.name")
	agentID     = firstOf("agent id", "agent.id")
	agentIP     = firstOf("agent address", "agent.ip")
	source      = firstOf("source", "data.srcip", "data.src_ip", "data.win.eventdata.ipAddress",
		"data.win.eventdata.sourceIp", "data.aws.sourceIPAddress", "data.office365.ClientIP")
	user = firstOf("user", "data.dstuser", "data.srcuser",
		"data.win.eventdata.targetUserName", "data.win.eventdata.user")
	detail = firstOf("log", "full_log", "data.win.eventdata.commandLine",
		"data.win.eventdata.imagePath", "syscheck.path")

	level = record.Derived("level", func(r record.Record) []string { return levelNames[r.(*alert).level:][:1] })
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

// firstOf returns a field with the first value that Wazuh's decoders put at any of some paths.
func firstOf(name string, paths ...string) *record.Field {
	fields := record.ParseFields(strings.Join(paths, ","))
	return record.Derived(name, func(r record.Record) []string {
		for _, f := range fields {
			values := f.Values(r)
			for i, value := range values {
				if value != "" && value != "-" { // Windows writes that where it has none
					return values[i : i+1]
				}
			}
		}
		return nil
	})
}

// An alert is the last line read.
type alert struct {
	record.JSON
	level int
}

// The indexer's exports wrap each alert.
func newAlert() *alert { return &alert{JSON: record.JSON{Wrapper: "_source"}} }

// parse returns nil for a line that is not an alert.
func (a *alert) parse(line string) record.Record {
	if !a.Read(line) || ruleID.Value(a) == "" {
		return nil
	}
	var levelErr, timeErr error
	a.level, levelErr = strconv.Atoi(strings.TrimSuffix(ruleLevel.Value(a), ".0"))
	a.When, timeErr = record.ParseTime(timestamp.Value(a))
	if levelErr != nil || timeErr != nil || a.level < 0 || a.level > maxLevel {
		return nil
	}
	return a
}

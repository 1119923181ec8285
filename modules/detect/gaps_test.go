package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestProcessesWithNoCommandLineAreCounted(t *testing.T) {
	const program, gap = `NewProcessName=C:\vssadmin.exe`, "2 process events had no command line"
	x := with(t, evtxOf(security(4688, program, "CommandLine="), security(4688, program),
		security(4688, program, "CommandLine=vssadmin list"), security(4624)),
		rule("Arguments", processes, "{CommandLine|contains: delete}"), rule("Program", processes, "{Image: x}"))
	assert.Contains(t, x.Ask("path=log").Gaps(), gap)
	assert.Contains(t, x.Ask("path=log", "rule=Shadow copies deleted").Gaps(), gap)
	assert.Contains(t, x.Ask(own()...).Gaps(), gap)
	assert.Empty(t, x.Ask(own("rule=Program")...).NotChecked)
}

func TestFieldsThatNoRecordHadAreNamed(t *testing.T) {
	const gap = " that a rule needs and none of its records had: "
	const line = `{"time":"2026-03-14T02:00:00Z","Image":"a","User":"b"}` + "\n"
	log := strings.Repeat(line, 2000) + `{"time":"2026-03-14T02:00:00Z","Late":"c"}` + "\n"
	x := with(t, log,
		rule("Misspelt", processes, "{Imgae: a}"), rule("Late", processes, "{Late: d}"),
		rule("Absent", processes, "{Image: z, Parent: null}"), rule("Base", processes, "{Image: a}"),
		"title: Grouped\ncorrelation: {type: event_count, rules: Base, group-by: Usr, timespan: 5m, "+
			"condition: {gte: 1}}",
		"title: Counted\ncorrelation: {type: value_count, rules: Base, timespan: 5m, condition: {gte: 1, field: Pid}}",
		"title: Above\ncorrelation: {type: event_count, rules: Misspelt, timespan: 5m, condition: {gte: 1}}")
	all := []string{"3 fields" + gap + "Usr (Grouped), Pid (Counted), Imgae (Misspelt)"}
	assert.Equal(t, all, x.Ask(own()...).NotChecked)
	assert.Equal(t, []string{"1 field" + gap + "Usr (Grouped)"}, x.Ask(own("rule=Grouped")...).NotChecked)
	assert.Equal(t, []string{"1 field" + gap + "Imgae (Misspelt)"}, x.Ask(own("rule=Above")...).NotChecked)
	assert.Empty(t, x.Ask(own("rule=Late")...).NotChecked)

	withPieces(t, 8<<10)
	assert.Equal(t, all, x.Ask(own()...).NotChecked)
	assert.Greater(t, x.Parts, 1)
}

package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"cordon/modules/internal/tabletest"
	"cordon/modules/sdk/finding"
)

func TestFilesLeftAtTheDeadlineAreNamed(t *testing.T) {
	x := tabletest.New[tabletest.Table](t, "check_container_config", map[string]string{"Dockerfile": "FROM a"})
	x.Time = 0
	assert.Regexp(t, `^INCOMPLETE: .*; NOT CHECKED: .*; 1 file checked in part or not at all: Dockerfile`,
		x.Ask("path=.").Gaps())
}

func verdictOn(t *testing.T, files map[string]string) string {
	return tabletest.New[finding.Summary](t, "check_container_config", files).Ask().Verdict
}

func TestTheVerdictTellsOfProblemsSettingsAndGaps(t *testing.T) {
	assert.Equal(t, "1 problem, the worst first: high, in compose.yaml (service/db) on line 1: "+
		"Publishes PostgreSQL's port 5432 beyond this machine. "+
		"Settings: Dockerfile (stage/a) has image go:1; "+
		"Dockerfile has working directory /srv/bin, port 80 443, user app, command serve; "+
		"compose.yaml (service/db) has image db:16, port 1:5432. "+
		"Still unknown: 1 file checked in part or not at all: pod.yaml (a template: check its rendered output).",
		verdictOn(t, map[string]string{
			"Dockerfile": "FROM go:1 AS a\nWORKDIR /srv\nEXPOSE 80 443\nUSER app\n" +
				"FROM a\nWORKDIR bin\nCMD [\"serve\"]\n",
			"compose.yaml": "services: {db: {image: 'db:16', ports: [{published: 1, target: 5432}]}}",
			"pod.yaml":     "kind: Pod\nmetadata:\n  name: {{ .Name }}-a\n",
		}))
}

func TestTheVerdictQuotesNoArgumentOrVariableOfACommand(t *testing.T) {
	for command, want := range map[string]string{
		`["mysql", "-phunter2"]`: "command mysql ….", `["mysql","-phunter2"]`: "command mysql ….",
		"PIN=hunter2 serve": "command ….", "python -m app hunter2": "command python -m app ….",
		"hunter2\nENTRYPOINT [\"redis\", \"--requirepass\"]": "entrypoint redis ….", "[\"-phunter2\"]": "image go:1.",
		`["mysql -phunter2"]`: "command mysql ….",
	} {
		verdict := verdictOn(t, map[string]string{"Dockerfile": "FROM go:1\nCMD " + command})
		assert.Contains(t, verdict, want, command)
		assert.NotContains(t, verdict, "hunter2")
	}
}

func TestAPortInTheLongFormIsToldInTheShort(t *testing.T) {
	const compose = "services: {a: {build: ., ports: [{host_ip: '::1', published: 1, target: 53, protocol: udp}]}}"
	assert.Contains(t, verdictOn(t, map[string]string{"compose.yaml": compose}), "port [::1]:1:53/udp.")
}

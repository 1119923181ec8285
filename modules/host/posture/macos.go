package posture

import (
	"slices"
	"strings"

	"cordon/modules/sdk"
)

// A status is one of Apple's programs that reports a defence, and the phrases of its answers.
type status struct {
	name, program    string
	on, off, partial []string
}

var (
	applicationFirewall = status{
		name: "Application Firewall", program: "socketfilterfw",
		on: []string{"(State = 1)", "(State = 2)"}, off: []string{"(State = 0)"},
	}
	fileVault = status{
		name: "FileVault", program: "fdesetup",
		on: []string{"FileVault is On"}, off: []string{"FileVault is Off"}, partial: []string{"in progress"},
	}
	gatekeeper = status{
		name: "Gatekeeper", program: "spctl",
		on: []string{"assessments enabled"}, off: []string{"assessments disabled"},
	}
	integrityProtection = status{
		name: "System Integrity Protection", program: "csrutil",
		on: []string{"status: enabled"}, off: []string{"status: disabled"}, partial: []string{"Custom Configuration"},
	}
)

func (s status) read(e evidence) sdk.Protection {
	output := e.text(s.program)
	says := func(phrase string) bool { return strings.Contains(output, phrase) }
	switch {
	case e.failure(s.program) != "":
		return unknown("%s: %s", s.name, e.failure(s.program))
	case slices.ContainsFunc(s.partial, says):
		return partial("%s", s.name)
	case slices.ContainsFunc(s.on, says):
		return on("%s", s.name)
	case slices.ContainsFunc(s.off, says):
		return off("%s", s.name)
	}
	return unknown("%s answered %.80q", s.name, output)
}

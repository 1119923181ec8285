package main

import (
	"regexp"
	"strings"

	"cordon/modules/host/posture"
	"cordon/modules/sdk"
)

// risk opens every row. It is a reason to look, not a verdict: installers run from temporary folders too.
type risk struct {
	reasons string
	// level is zero for no risk, and higher for a worse one.
	level int
}

func (r *risk) add(level int, reason string) {
	r.level += level
	r.reasons = strings.TrimPrefix(r.reasons+"; "+reason, "; ")
}

var riskLevels = map[posture.Severity]int{posture.High: 4, posture.Medium: 2, posture.Low: 1}

// What is being judged changes what a fact means.
type subject int

const (
	running subject = iota
	service
	autorun
)

func assess(e sdk.Executable, s subject) risk {
	var r risk
	for _, check := range []struct {
		applies bool
		level   int
		reason  string
	}{
		{e.Deleted && s == running, 4, "executable was deleted while running"},
		{e.Temporary, 4, "executable is in a temporary folder"},
		{e.Unquoted && s == service, 3, "unquoted service path with spaces"},
		{e.TemporaryArgument, 2, "an argument names a temporary folder"},
		{e.Deleted && s != running, 1, "executable is missing"},
		{e.Replaced, 1, "executable was replaced since it started, as by an update"},
	} {
		if check.applies {
			r.add(check.level, check.reason)
		}
	}
	return r
}

// stockWinlogon matches the only two programs that Windows has Winlogon start, after the name of their value.
var stockWinlogon = regexp.MustCompile(`^(shell=(c:/windows/)?explorer|userinit=(c:/windows/system32/)?userinit)\.exe$`)

// assessAutorun also flags the two kinds that ordinary software seldom uses.
func assessAutorun(a sdk.Autorun) risk {
	r := assess(a.Executable, autorun)
	stock := !a.Arguments && stockWinlogon.MatchString(strings.ToLower(a.Name+"="+slashed(a.Executable.Path)))
	switch {
	case a.Kind == "wmi":
		r.add(3, "a WMI subscription runs a command or script")
	case a.Kind == "winlogon" && !stock:
		r.add(3, "Winlogon starts something other than Windows's own")
	}
	return r
}

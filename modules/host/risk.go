package main

import (
	"strings"

	"cordon/modules/sdk"
)

// risk opens every row. It is a reason to look, not a verdict: installers run from temporary folders too.
type risk struct {
	reasons string
	// level is zero for no risk, and higher for a worse one.
	level int
}

// What is being judged changes what a fact means.
type subject int

const (
	running subject = iota
	service
	autorun
)

func assess(e sdk.Executable, s subject) risk {
	var r risk
	var reasons []string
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
			r.level += check.level
			reasons = append(reasons, check.reason)
		}
	}
	r.reasons = strings.Join(reasons, "; ")
	return r
}

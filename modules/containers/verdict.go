package main

import (
	"fmt"
	"strings"

	"cordon/modules/containers/check"
	"cordon/modules/sdk"
	"cordon/modules/sdk/finding"
)

// tellFindings tells of the gravest. With none it is empty, and leaves the result to say what was checked.
func tellFindings(ranked []finding.Finding) string {
	if len(ranked) == 0 {
		return ""
	}
	told := sdk.Some(len(ranked), 3*sdk.VerdictRoom()/2, func(i int) string {
		f := &ranked[i]
		return fmt.Sprintf("%s, in %s on line %d: %s", f.Severity, place(f.Path, f.Subject), f.Line, f.Message)
	})
	return sdk.Count(len(ranked), "problem") + ", the worst first: " + told
}

// tellFacts says what the first builds and containers run.
func tellFacts(facts []check.Fact) string {
	const most = 20 // more than fit
	var told []string
	for i, f := range facts {
		setting := f.Setting + " " + f.Value
		switch {
		case i == 0 || f.Path != facts[i-1].Path || f.Subject != facts[i-1].Subject:
			told = append(told, place(f.Path, f.Subject)+" has "+setting)
		case len(told) <= most && len(told[len(told)-1]) < sdk.VerdictRoom():
			told[len(told)-1] += ", " + setting
		}
	}
	if len(told) == 0 {
		return ""
	}
	return "Settings: " + sdk.Some(len(told), sdk.VerdictRoom(), func(i int) string { return told[i] })
}

func place(path, subject string) string { return strings.TrimSuffix(path+" ("+subject+")", " ()") }

package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cordon/scripts/specimen"
)

func init() { suites["cases"] = casesSuite }

// serveLargeCase returns a server with a new case of 10,000 records. Half are logons, of 40 addresses and
// six accounts, and half are refusals by sudo, which match a rule.
func serveLargeCase(env []string) *client {
	const files, each = 100, 100
	root := folder("cases")
	c := serve(env, "--root", root, "--toolsets", "cases")
	isSyslog := func(f specimen.LogFormat) bool { return f.File == "secure" }
	format := specimen.LogFormats[slices.IndexFunc(specimen.LogFormats, isSyslog)]
	for file, accesses := range slices.Collect(slices.Chunk(specimen.Accesses(1, files*each), each)) {
		name := fmt.Sprint(file, ".log")
		text := format.Write(accesses[:each/2])
		for n := range each / 2 {
			text = fmt.Appendf(text, "2026-03-14T02:00:%02dZ web%02d sudo: deploy : user NOT in sudoers ; "+
				"COMMAND=/opt/job%d\n", n, n%12, file)
		}
		write(filepath.Join(root, name), text)
		var refs []string
		for line := range each {
			refs = append(refs, fmt.Sprint(name, "#", line+1))
		}
		c.call("case_add", args{"case": "large", "note": "more", "refs": strings.Join(refs, ",")})
	}
	if text := c.call("case_show", args{"case": "large"}); !strings.Contains(text, `"evidence":10000,`) ||
		!strings.Contains(text, "medium rule") {
		panic("the case is not whole: " + text)
	}
	return c
}

// casesSuite times each call on a large case.
func casesSuite() {
	c := serveLargeCase(nil)
	defer c.close()
	fmt.Print("| with 10,000 entries | time (target 50 ms) |\n|---|---|\n")
	for _, job := range []struct {
		label, tool string
		args
	}{
		{"a note", "case_add", args{"note": "one more"}},
		{"a note and a ref", "case_add", args{"note": "one more", "refs": "7.log#70"}},
		{"a logon, correlated over its log of 100 files", "case_add", args{"note": "one more", "refs": "7.log#7"}},
		{"summary", "case_show", args{}}, {"timeline", "case_show", args{"view": "timeline"}},
		{"risk", "case_show", args{"view": "risk"}}, {"related", "case_show", args{"entity": "deploy"}},
	} {
		job.args["case"] = "large"
		fmt.Printf("| `%s`, %s | %s |\n", job.tool, job.label, ms(sideBySide(21, c.job(job.tool, job.args))[0]))
	}
}

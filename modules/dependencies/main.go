// Command dependencies is the module of audit_dependencies. It matches lock
// files against advisories on this machine, and trusts neither.
package main

import (
	"fmt"
	"strings"
	"time"

	"cordon/modules/dependencies/lockfile"
	"cordon/modules/dependencies/osv"
	"cordon/modules/sdk"
	"cordon/modules/sdk/finding"
)

type args struct {
	Path        string `json:"path" help:"Lock file or project folder"`
	MinSeverity string `json:"min_severity,omitempty" help:"low, medium, high or critical; unrated ones are kept"`
	Offset      int    `json:"offset,omitempty" paging:"true"`
}

func init() {
	sdk.Tool("audit_dependencies", "Find known vulnerabilities in Go, npm, Python, Rust and NuGet lock files, from offline OSV data, each with its fixed version.", auditDependencies)
	sdk.Warm[finding.Summary]()
	sdk.Warm[finding.Finding]()
}

// An audit is one call's work.
type audit struct {
	*osv.Matcher
	result *sdk.Result
	read   map[string]bool
	locks  map[scope]*lock
}

func auditDependencies(a args) (sdk.Text, error) {
	least, err := finding.ParseSeverity(a.MinSeverity)
	if err != nil {
		return nil, sdk.Errorf(sdk.Invalid, "min_severity: %v", err)
	}
	result, err := sdk.NewResult(a.Offset)
	if err != nil {
		return nil, err
	}
	job := audit{Matcher: osv.NewMatcher(), result: result, read: map[string]bool{}, locks: map[scope]*lock{}}
	coverage, err := job.readProject(a.Path)
	if err != nil {
		return nil, err
	}
	finding.Skip(result, coverage)
	if len(job.Data) == 0 {
		result.NotChecked("found no pinned package. This tool reads " + lockfile.Names)
		return finding.Nothing(result)
	}
	job.readAdvisories()

	var checked []string
	for _, ecosystem := range osv.Ecosystems {
		switch data := job.Data[ecosystem]; {
		case data == nil:
		case data.Advisories == 0:
			result.NotChecked(fmt.Sprintf(noAdvisories, packages(ecosystem, data), ecosystem.DownloadURL(), ecosystem))
		default:
			known := strings.Replace(sdk.Count(data.Advisories, "advisory"), "ys", "ies", 1)
			checked = append(checked, packages(ecosystem, data)+" against "+known+" ("+age(data, result.Now())+")")
		}
	}
	found := job.Findings()
	if len(checked) == 0 && len(found) == 0 {
		return finding.Nothing(result)
	}
	return finding.Summary{Checked: strings.Join(checked, "; ")}.List(result, found, least)
}

const noAdvisories = "%s. No advisories were read for it: download %s and save it as %s/all.zip " +
	"in the osv.path folder (by default ~/.cordon/osv; `cordon doctor` shows it), then restart Cordon"

func packages(ecosystem osv.Ecosystem, data *osv.Data) string {
	return sdk.Count(data.Packages, string(ecosystem)+" package")
}

// age prefers the advisories' own dates, since copying a file makes it look new.
func age(data *osv.Data, now time.Time) string {
	what, date := "newest", data.Modified
	if date == "" {
		what, date = "undated, saved", data.Saved
	}
	day, err := time.Parse(time.DateOnly, date)
	if err != nil {
		return "of unknown age"
	}
	days := max(0, int(now.Sub(day).Hours()/24))
	text := fmt.Sprintf("%s %s, %s old", what, date, sdk.Count(days, "day"))
	if days > 30 {
		text += ": update them"
	}
	return text
}

func main() {}

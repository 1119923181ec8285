// Command dependencies is the module of audit_dependencies. It matches lock
// files against advisories on this machine, and trusts neither.
package main

import (
	"fmt"
	"slices"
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
	Offset      int    `json:"offset,omitempty"`
}

func init() {
	sdk.Tool("audit_dependencies", "Find known vulnerabilities in Go, npm, Python, Rust and NuGet lock files, from offline OSV data, each with its fixed version.", auditDependencies)
	sdk.Warm[finding.Report]()
}

// An audit is one call's work.
type audit struct {
	*osv.Matcher
	gaps finding.Gaps
	// faults is what went wrong with the advisories, as opposed to the project.
	faults finding.Gaps
	read   map[string]bool
	locks  map[scope]*lock
}

func auditDependencies(a args) (sdk.Text, error) {
	least, err := finding.ParseSeverity(a.MinSeverity)
	if err != nil {
		return nil, sdk.Errorf(sdk.Invalid, "min_severity: %v", err)
	}
	job := audit{Matcher: osv.NewMatcher(), read: map[string]bool{}, locks: map[scope]*lock{}}
	coverage, err := job.readProject(a.Path)
	if err != nil {
		return nil, err
	}
	if len(job.Data) == 0 {
		why := "NOT CHECKED: found no pinned package. This tool reads " + lockfile.Names
		return finding.Nothing(append([]string{why}, job.gaps.Lines(coverage)...)), nil
	}
	job.readAdvisories()

	var checked, missing []string
	faults := job.faults.Lines(sdk.Coverage{})
	for _, ecosystem := range osv.Ecosystems {
		switch data := job.Data[ecosystem]; {
		case data == nil:
		case data.Advisories == 0:
			missing = append(missing, fmt.Sprintf("NOT CHECKED: %s. No advisories were read for it: download %s and save it as %s/all.zip in the osv.path folder "+
				"(by default ~/.cordon/osv; `cordon doctor` shows it), then restart Cordon", packages(ecosystem, data), ecosystem.DownloadURL(), ecosystem))
		default:
			known := strings.Replace(sdk.Count(data.Advisories, "advisory"), "ys", "ies", 1)
			checked = append(checked, fmt.Sprintf("%s against %s (%s)", packages(ecosystem, data), known, age(data, time.Now())))
		}
	}
	report := finding.Report{Checked: strings.Join(checked, "; "), NotChecked: slices.Concat(missing, faults, job.gaps.Lines(coverage))}
	found := job.Findings()
	if len(checked) == 0 && len(found) == 0 {
		return finding.Nothing(report.NotChecked), nil
	}
	return report.Page(found, least, a.Offset)
}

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

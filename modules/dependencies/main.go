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
	Encoding    string `json:"encoding,omitempty"`
	Offset      int    `json:"offset,omitempty" paging:"true"`
}

func init() {
	sdk.Tool("audit_dependencies", "Find known vulnerabilities in Go, npm, Python, Rust and NuGet lock files, from offline OSV data, each with its fixed version.", auditDependencies)
	advisories.Prepare(prepare)
	sdk.Warm[finding.Summary]()
	sdk.Warm[finding.Finding]()
}

// An audit is one call's work.
type audit struct {
	result *sdk.Result
	// index is empty if indexErr says why it could not be opened.
	index    *osv.Index
	indexErr error
	job      *sdk.Job
	// large has the lock files that wait for a part.
	large []largeFile
	read  map[string]bool
	locks map[scope]*lock
	// given is the lock file that is the tool's path, if any. Its failure, givenErr, is that of the call.
	given    string
	givenErr error

	findings []finding.Finding
	// packages has a hash of each version that was looked for.
	packages map[osv.Ecosystem]map[uint64]struct{}
	faults   map[string]bool
}

func auditDependencies(a args) (sdk.Text, error) {
	if err := sdk.UseEncoding(a.Encoding); err != nil {
		return nil, err
	}
	job := &audit{
		read: map[string]bool{}, locks: map[scope]*lock{},
		packages: map[osv.Ecosystem]map[uint64]struct{}{}, faults: map[string]bool{},
	}
	job.job = sdk.NewJob(auditLargeFile, job.mergeLargeFile)
	least, err := finding.ParseSeverity(a.MinSeverity)
	if err != nil {
		return nil, sdk.Errorf(sdk.Invalid, "min_severity: %v", err)
	}
	result, err := sdk.NewResult(a.Offset)
	if err != nil {
		return nil, err
	}
	job.result = result
	job.index, job.indexErr = openIndex()
	coverage, err := job.readProject(a.Path)
	if err != nil {
		return nil, err
	}
	finding.Skip(result, coverage)
	if len(job.packages) == 0 {
		result.NotChecked("found no pinned package. This tool reads " + lockfile.Names)
		return finding.Nothing(result)
	}
	job.reportAdvisories()

	var checked []string
	for _, ecosystem := range osv.Ecosystems {
		data := job.index.Data(ecosystem)
		packages := sdk.Count(len(job.packages[ecosystem]), string(ecosystem)+" package")
		switch {
		case job.packages[ecosystem] == nil:
		case data.Advisories == 0:
			result.NotChecked(fmt.Sprintf(noAdvisories, packages))
		default:
			known := strings.Replace(sdk.Count(data.Advisories, "advisory"), "ys", "ies", 1)
			checked = append(checked, packages+" against "+known+" ("+age(data, result.Now())+")")
		}
	}
	if len(checked) == 0 && len(job.findings) == 0 {
		return finding.Nothing(result)
	}
	return finding.Summary{Checked: strings.Join(checked, "; ")}.List(result, job.findings, least)
}

const noAdvisories = "%s. No advisories were read for it: the operator installs them with `cordon data update osv`"

// openIndex returns an empty index beside any error.
func openIndex() (*osv.Index, error) {
	file, err := advisories.Index()
	if err != nil {
		return new(osv.Index), err
	}
	index, err := osv.OpenIndex(file)
	if err != nil {
		return new(osv.Index), err
	}
	return index, nil
}

// reportAdvisories notes what could not be read of the advisories for the project's ecosystems.
func (a *audit) reportAdvisories() {
	// With no data folder there are no advisories, which the result says for each ecosystem.
	if a.indexErr != nil && sdk.CodeOf(a.indexErr) != sdk.NotFound {
		a.result.Incomplete("the advisories could not be read: " + a.indexErr.Error())
	}
	var installed osv.Set
	for ecosystem := range a.packages {
		installed |= ecosystem.Set()
	}
	a.index.Report(installed, &a.result.Gaps)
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

// Command dependencies is the module of audit_dependencies. It matches lock files, or
// the installed packages, against advisories on this machine, and trusts neither.
package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"cordon/modules/dependencies/lockfile"
	"cordon/modules/dependencies/osv"
	"cordon/modules/sdk"
	"cordon/modules/sdk/finding"
)

type args struct {
	Installed   bool   `json:"installed,omitempty" default:"false" help:"Only for this computer's operating system"`
	Path        string `json:"path,omitempty" default:"." help:". is all files"`
	MinSeverity string `json:"min_severity,omitempty" help:"low, medium, high or critical"`
	Package     string `json:"package,omitempty" default:"none" help:"One package's name"`
	Encoding    string `json:"encoding,omitempty"`
	Offset      int    `json:"offset,omitempty" paging:"true"`
}

const tool = "audit_dependencies"

func init() {
	sdk.Tool(tool, "Check a project's packages and requirements: which are vulnerable or not pinned, "+
		"and the version to upgrade to.", auditDependencies)
	advisories.Prepare(prepare)
	kev.Prepare(prepareCatalogue)
	sdk.Warm[summary]()
	sdk.Warm[listedFinding]()
}

// callForFindings writes the same call, for each advisory in place of each package.
func (a args) callForFindings() string {
	subject, value := "path", a.Path
	if a.Installed {
		subject, value = "installed", "true"
	}
	return sdk.CallOf(tool, subject, value, "min_severity", a.MinSeverity, "encoding", a.Encoding,
		"package", allPackages)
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
	given         string
	givenErr      error
	gradleFolders map[string]gradleFolder

	query query
	seen  sightings
	// inventory has a sentence on each lock file's packages that have no finding, and inventoried counts them all.
	inventory   []string
	inventoried int
	// askedBuilds has those from which an installed package that fits the query comes.
	askedBuilds map[build]bool

	findings []osv.Finding
	// packages has a hash of each version that was looked for.
	packages map[osv.Ecosystem]map[uint64]struct{}
	faults   map[string]bool
}

func auditDependencies(a args) (sdk.Text, error) {
	if a.Installed && a.Path != "" {
		return nil, sdk.Errorf(sdk.Invalid, "give path, or installed=true for this machine's packages, and not both")
	}
	if err := sdk.UseEncoding(a.Encoding); err != nil {
		return nil, err
	}
	job := &audit{
		read: map[string]bool{}, locks: map[scope]*lock{},
		packages: map[osv.Ecosystem]map[uint64]struct{}{}, faults: map[string]bool{},
		gradleFolders: map[string]gradleFolder{}, query: query(a.Package), askedBuilds: map[build]bool{},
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
	if a.Installed {
		return job.auditMachine(a, least)
	}
	coverage, err := job.readProject(a.Path)
	if err != nil {
		return nil, err
	}
	finding.Skip(result, coverage)
	if len(job.packages) == 0 {
		result.NotChecked("found no pinned package. This tool reads " + lockfile.Names)
	}
	return job.conclude(a, least)
}

// conclude ends the result, once all packages have been matched.
func (a *audit) conclude(request args, least finding.Severity) (sdk.Text, error) {
	if len(a.packages) == 0 {
		return finding.Nothing(a.result)
	}
	a.reportAdvisories()
	checked := a.reportEcosystems()
	if len(checked) == 0 && len(a.findings) == 0 {
		return finding.Nothing(a.result)
	}
	return a.report(request, least, checked)
}

// reportEcosystems says what each ecosystem's packages were checked against. Those with no advisories are gaps.
func (a *audit) reportEcosystems() (checked []string) {
	inOrder := slices.SortedFunc(maps.Keys(a.packages), func(a, b osv.Ecosystem) int {
		return cmp.Or(cmp.Compare(a.Set(), b.Set()), cmp.Compare(a, b))
	})
	for _, ecosystem := range inOrder {
		data := a.index.Data(ecosystem)
		packages := sdk.Count(len(a.packages[ecosystem]), string(ecosystem)+" package")
		switch {
		case data.Advisories > 0:
			known := strings.Replace(sdk.Count(data.Advisories, "advisory"), "ys", "ies", 1)
			checked = append(checked, packages+" against "+known+" ("+age(data, a.result.Now())+")")
		case ecosystem.Set() == 0:
			a.result.NotChecked(packages + ". This tool does not match that ecosystem")
		case ecosystem.IsDistribution():
			a.result.NotChecked(packages + noAdvisories + fmt.Sprintf(fromElsewhere, ecosystem.Family()))
		default:
			a.result.NotChecked(packages + noAdvisories)
		}
	}
	return checked
}

const (
	noAdvisories  = ". No advisories were read for it: the operator installs them with `cordon data update osv`"
	fromElsewhere = " on %s, or elsewhere with `cordon data add osv` and OSV's %[1]s/all.zip"
)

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

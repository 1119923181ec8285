package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cordon/modules/dependencies/osv"
	"cordon/modules/sdk"
	"cordon/modules/sdk/finding"
)

// auditMachine is the call with installed=true.
func (a *audit) auditMachine(request args, least finding.Severity) (sdk.Text, error) {
	machine, err := sdk.Packages()
	if err != nil {
		return nil, err
	}
	for _, gap := range machine.Gaps {
		a.result.Incomplete(gap)
	}
	a.result.Note = "these are the operating system's packages, and no project's. For a project's, make " +
		sdk.CorrectedCall + ": " + tool + " with no arguments"
	if machine.Platform != "linux" {
		return a.listPrograms(machine)
	}
	if err := a.readMachine(machine); err != nil {
		return nil, err
	}
	return a.conclude(request, least)
}

// listPrograms ends the result for a platform that has no advisories.
func (a *audit) listPrograms(machine sdk.Installed) (sdk.Text, error) {
	programs := machine.Rows
	slices.SortFunc(programs, func(a, b sdk.Package) int {
		return cmp.Or(
			cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)),
			cmp.Compare(a.Name, b.Name),
			cmp.Compare(a.Version, b.Version),
		)
	})
	a.result.NotChecked(sdk.Count(len(programs), "program") +
		", listed but not matched: OSV has no advisories for the programs of Windows or macOS")
	lead := struct {
		Checked  string `json:"checked"`
		Programs int    `json:"programs"`
	}{"nothing", len(programs)}
	return a.result.Table(lead, []string{"program", "version"}, len(programs), func(i int) sdk.Row {
		return sdk.Row{programs[i].Name, programs[i].Version}
	})
}

// A build is a version of a package, under the name that its distribution's advisories use.
type build struct{ name, version string }

// readMachine matches the packages of a Linux machine.
func (a *audit) readMachine(machine sdk.Installed) error {
	ecosystem, isKnown := osv.Release(machine.Distribution, machine.Release)
	if !isKnown {
		name := cmp.Or(machine.Distribution, "an unknown distribution") + " " +
			cmp.Or(machine.Release, "with no release number")
		a.result.NotChecked(sdk.Count(len(machine.Rows), "package") + " of " + sdk.Clip(name, 100) +
			", not matched: this tool matches releases of " + matchedDistributions + ", and no derivative")
		return nil
	}
	binaries := a.buildsOf(ecosystem, machine.Rows)
	builds := slices.SortedFunc(maps.Keys(binaries), func(a, b build) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.version, b.version))
	})
	matcher := osv.NewMatcher(a.index, ecosystem)
	var seen sightings
	for i, b := range builds {
		isChecked := matcher.Install(b.name, b.version, i) // its line is its place in builds
		if !isChecked {
			a.result.Item("package", "with a version that cannot be ordered", b.name+" "+b.version)
		}
		if a.askedBuilds[b] || a.query.fits(ecosystem, b.name, b.version) {
			seen.add(b.name, b.version, isChecked)
		}
	}
	a.noteSightings(ecosystem, seen)
	err := matcher.Match(checkTime)
	if errors.Is(err, errLate) {
		return sdk.Errorf(sdk.Timeout, "time ran out; raise modules.dependencies.call_seconds")
	}
	if err != nil {
		return fmt.Errorf("this machine's packages: %w", err)
	}
	places := make([]string, len(builds))
	for i, b := range builds {
		places[i] = managerOf(ecosystem) + ": " + firstFewSorted(binaries[b])
	}
	for _, f := range matcher.Findings("") {
		f.Path, f.Line = places[f.Line], 0
		a.findings = append(a.findings, f)
	}
	for _, hash := range matcher.Packages {
		if a.packages[ecosystem] == nil {
			a.packages[ecosystem] = map[uint64]struct{}{}
		}
		a.packages[ecosystem][hash] = struct{}{}
	}
	for _, fault := range matcher.Faults {
		osv.NoteFault(&a.result.Gaps, fault)
	}
	return nil
}

const matchedDistributions = "Debian, Ubuntu, Alpine, RHEL, Rocky Linux, AlmaLinux and openSUSE"

func managerOf(distribution osv.Ecosystem) string {
	switch {
	case distribution.UsesRPM():
		return "rpm"
	case distribution.Family() == osv.Alpine:
		return "apk"
	}
	return "dpkg"
}

// buildsOf returns the names of the installed packages that come from each build. It notes those that have none.
func (a *audit) buildsOf(ecosystem osv.Ecosystem, packages []sdk.Package) map[build][]string {
	// A source RPM's version comes with no epoch, so that is taken from a package that has the same version.
	withEpoch := map[build]string{}
	for _, p := range packages {
		if _, version, found := strings.Cut(p.Version, ":"); found && p.Manager == "rpm" {
			withEpoch[build{p.Source, version}] = p.Version
		}
	}
	binaries := map[build][]string{}
	for _, p := range packages {
		isAsked := a.query.fits(ecosystem, p.Name, p.Version)
		switch {
		case p.Manager != managerOf(ecosystem):
			a.result.Item("package", "of another package manager than the distribution's, not matched", p.Name)
		case ecosystem.IsModular(p.Version):
			a.result.Item("package", "from a module stream, not matched", p.Name)
		default:
			p.SourceVersion = cmp.Or(withEpoch[build{p.Source, p.SourceVersion}], p.SourceVersion)
			b := buildOf(ecosystem.Family(), p)
			binaries[b] = append(binaries[b], p.Name)
			a.askedBuilds[b] = a.askedBuilds[b] || isAsked
			continue
		}
		if isAsked {
			a.seen.add(p.Name, p.Version, false)
		}
	}
	return binaries
}

func buildOf(distribution osv.Ecosystem, p sdk.Package) build {
	flavour, isSignedKernel := strings.CutPrefix(p.Source, "linux-signed")
	switch {
	case p.Source == "", distribution == osv.RedHat, distribution == osv.Alma:
		return build{p.Name, p.Version}
	// A signed kernel is repacked by a source package that no advisory names, and keeps the kernel's version.
	case isSignedKernel && distribution == osv.Debian:
		return build{"linux", p.Version}
	case isSignedKernel && distribution == osv.Ubuntu:
		return build{"linux" + flavour, p.Version}
	case distribution.UsesRPM() && !strings.Contains(p.SourceVersion, ":"):
		// No package has the source's version, so the best guess at its epoch is this one's.
		if epoch, _, found := strings.Cut(p.Version, ":"); found {
			return build{p.Source, epoch + ":" + p.SourceVersion}
		}
	}
	return build{p.Source, cmp.Or(p.SourceVersion, p.Version)}
}

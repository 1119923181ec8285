package main

import (
	"regexp"
	"slices"
	"strings"

	"cordon/modules/dependencies/osv"
	"cordon/modules/sdk"
)

// A query is the package argument: NAME or NAME@VERSION, allPackages, or empty.
type query string

func (q query) isForOne() bool { return q != "" && q != allPackages }

// fits reports whether q asks for a package, by its whole or its short name, in any case.
// An empty version may be any.
func (q query) fits(ecosystem osv.Ecosystem, name, version string) bool {
	if !q.isForOne() {
		return false
	}
	asked := strings.TrimSpace(string(q))
	if at := strings.LastIndexByte(asked, '@'); at > 0 { // an npm scope starts with one too
		if version != "" && !isSameVersion(ecosystem, asked[at+1:], version) {
			return false
		}
		asked = asked[:at]
	}
	asked = ecosystem.Canonical(asked)
	return strings.EqualFold(asked, ecosystem.Canonical(name)) || strings.EqualFold(asked, shortName(ecosystem, name))
}

func isSameVersion(ecosystem osv.Ecosystem, a, b string) bool {
	first, isOrdered := ecosystem.Order(a)
	second, _ := ecosystem.Order(b)
	return a == b || isOrdered && first == second
}

var goMajorVersion = regexp.MustCompile(`[/.]v\d+$`)

// shortName leaves out a Maven group, a Composer vendor or a Go module's host and owner.
// An npm scope stays, since @types/lodash is not lodash.
func shortName(ecosystem osv.Ecosystem, name string) string {
	switch ecosystem {
	case osv.NPM:
		return name
	case osv.Go:
		name = goMajorVersion.ReplaceAllString(name, "")
	}
	return name[strings.LastIndexAny(name, ":/")+1:]
}

// sightings has the packages that fit the query.
type sightings struct {
	// checked were looked for in the advisories, and unchecked could not be.
	checked, unchecked []string
}

// add leaves out the version of an unchecked package: it could be a URL with a password.
func (s *sightings) add(name, version string, isChecked bool) {
	const longest = 200
	if isChecked {
		s.checked = append(s.checked, sdk.Clip(name+"@"+version, longest))
	} else {
		s.unchecked = append(s.unchecked, sdk.Clip(name, longest))
	}
}

// noteSightings takes those of one ecosystem. With no advisories for it, none was checked.
func (a *audit) noteSightings(ecosystem osv.Ecosystem, seen sightings) {
	a.seen.unchecked = append(a.seen.unchecked, seen.unchecked...)
	if a.index.Data(ecosystem).Advisories > 0 {
		a.seen.checked = append(a.seen.checked, seen.checked...)
	} else {
		a.seen.unchecked = append(a.seen.unchecked, seen.checked...)
	}
}

// askedFindings keeps the findings that the query asks for. It refuses a package
// that was not read, since an empty list for a misspelt name would read as a pass.
func (a *audit) askedFindings() ([]osv.Finding, error) {
	if !a.query.isForOne() {
		return a.findings, nil
	}
	found := slices.DeleteFunc(a.findings, func(f osv.Finding) bool {
		p := f.Package
		return !a.query.fits(p.Ecosystem, p.Name, p.Version) && !a.askedBuilds[build{p.Name, p.Version}]
	})
	if len(a.seen.unchecked) > 0 {
		a.result.NotChecked(firstFewSorted(a.seen.unchecked) + ", which was read but could not be matched")
	}
	if len(found)+len(a.seen.checked)+len(a.seen.unchecked) == 0 {
		return nil, sdk.Errorf(sdk.NotFound,
			"the package %.200q was not checked: it is not among those that were read. "+
				"Leave package out to see the rows, and what could not be read", a.query)
	}
	return found, nil
}

func firstFewSorted(items []string) string {
	return firstFew(slices.Compact(slices.Sorted(slices.Values(items))))
}

package osv

import (
	"fmt"
	"maps"
	"slices"

	"cordon/modules/sdk"
	"cordon/modules/sdk/finding"
)

// MaxFindings is the most findings that an audit holds.
const MaxFindings = 100_000

// Matcher collects the advisories that affect the packages of one lock file.
type Matcher struct {
	// Packages has a hash of each installed version, which may repeat.
	Packages []uint64
	// Faults names the advisories that could not be evaluated, each with the cause.
	Faults []string

	index     *Index
	ecosystem Ecosystem
	// installed has only the packages that the index knows, by canonical name, and their versions by Order key.
	installed map[string]map[string]installed
	findings  []Finding
	// isNoted has the Faults.
	isNoted map[string]bool
	// steps counts the work that was done, so that Match checks the time only now and then.
	steps int
}

type packageName struct {
	ecosystem Ecosystem
	canonical string
}

// installed is one version of a package, where it is first listed.
type installed struct {
	name, version string
	line          int
}

// NewMatcher returns a matcher with no packages.
func NewMatcher(index *Index, ecosystem Ecosystem) *Matcher {
	return &Matcher{
		index: index, ecosystem: ecosystem,
		installed: map[string]map[string]installed{}, isNoted: map[string]bool{},
	}
}

// Install adds a package to look for. It reports false if version is not one.
func (m *Matcher) Install(name, version string, line int) bool {
	order, ok := m.ecosystem.Order(version)
	if !ok {
		return false
	}
	canonical := m.ecosystem.Canonical(name)
	m.Packages = append(m.Packages, hash(canonical, order))
	if m.installed[canonical] == nil {
		if !slices.ContainsFunc(m.namesOf(canonical), func(n packageName) bool { return m.index.find(n) != nil }) {
			return true
		}
		m.installed[canonical] = map[string]installed{}
	}
	if _, found := m.installed[canonical][order]; !found {
		m.installed[canonical][order] = installed{name, version, line}
	}
	return true
}

// namesOf returns what advisories call a package. One that names no release is about them all.
func (m *Matcher) namesOf(canonical string) []packageName {
	if family := m.ecosystem.Family(); family != m.ecosystem {
		return []packageName{{m.ecosystem, canonical}, {family, canonical}}
	}
	return []packageName{{m.ecosystem, canonical}}
}

// Match evaluates the advisories about the installed packages. It calls check now and then, and stops at its error.
func (m *Matcher) Match(check func() error) error {
	step := func() error {
		m.steps++
		if m.steps%256 != 0 {
			return nil
		}
		return check()
	}
	for _, canonical := range slices.Sorted(maps.Keys(m.installed)) {
		targets, err := m.targetsOf(canonical, step)
		if err != nil {
			return err
		}
		var fixes ladder
		for order, p := range m.installed[canonical] {
			hits, err := m.hitsOf(order, targets, step)
			if err != nil {
				return err
			}
			if len(hits) == 0 {
				continue
			}
			if fixes == nil {
				fixes = ladderOf(targets)
			}
			flaws := flawsOf(hits)
			m.report(p, flaws, fixes.best(order, flaws, targets))
			if len(m.findings) > MaxFindings {
				return fmt.Errorf("refused: it has over %d findings", MaxFindings)
			}
		}
	}
	return nil
}

func (m *Matcher) targetsOf(canonical string, step func() error) (targets []*target, err error) {
	for _, name := range m.namesOf(canonical) {
		for _, at := range m.index.find(name) {
			if err := step(); err != nil {
				return nil, err
			}
			t, err := m.index.target(at)
			if err != nil {
				return nil, err
			}
			if t.packageName == name {
				targets = append(targets, t)
			}
		}
	}
	return targets, nil
}

// hitsOf evaluates the targets for the version whose Order key is given, and notes the faults that leave it in doubt.
func (m *Matcher) hitsOf(order string, targets []*target, step func() error) (hits []*hit, err error) {
	for _, t := range targets {
		if err := step(); err != nil {
			return nil, err
		}
		in, covered := t.covers(order)
		if !covered && t.fault == nil {
			continue
		}
		h, err := m.index.heading(t)
		if err != nil {
			return nil, err
		}
		if covered {
			hits = append(hits, &hit{h, t, in})
		} else if fault := h.source + ": " + t.fault.Error(); !m.isNoted[fault] {
			m.isNoted[fault] = true
			m.Faults = append(m.Faults, fault)
		}
	}
	return hits, nil
}

func (m *Matcher) report(p installed, flaws []flaw, u upgrade) {
	const mostAliases = 20
	affected := &Package{
		Ecosystem: m.ecosystem, Name: sdk.Clip(p.name, 200), Version: p.version,
		Upgrade: u.version, UpgradeIsAffected: u.hasOthers, IsMalware: slices.ContainsFunc(flaws, flaw.isMalware),
	}
	subject := affected.Name + "@" + p.version
	for i, f := range flaws {
		found := Finding{CVEs: f.cves(), IsFixed: u.fixes[i], Package: affected, Finding: finding.Finding{
			Severity: f.severity(), Rule: sdk.Clip(f[0].id, 60), Line: p.line,
			Subject: subject, Message: f[0].headline, Fix: f.advice(u, u.fixes[i]),
		}}
		for _, id := range found.CVEs {
			if id != found.Rule && len(found.Aliases) < mostAliases {
				found.Aliases = append(found.Aliases, id)
			}
		}
		m.findings = append(m.findings, found)
	}
}

// Findings gives a finding for each flaw that Match found, placed in the lock file at path.
func (m *Matcher) Findings(path string) []Finding {
	for i := range m.findings {
		m.findings[i].Path = path
	}
	return m.findings
}

package osv

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	// installed has only the packages that the index knows, and their versions by Order key.
	installed map[packageName]map[string]*installed
	// wanted has the records about them.
	wanted   map[span]bool
	findings int
}

type packageName struct {
	ecosystem Ecosystem
	canonical string
}

// installed is one version of a package, where it is first listed.
type installed struct {
	name, version string
	line          int
	flaws         []flaw
}

// flaw is one vulnerability, under all of its ids.
type flaw struct {
	id, headline, fixed string
	aliases             []string
	severity            finding.Severity
	malicious           bool
}

// NewMatcher returns a matcher with no packages.
func NewMatcher(index *Index, ecosystem Ecosystem) *Matcher {
	return &Matcher{
		index: index, ecosystem: ecosystem,
		installed: map[packageName]map[string]*installed{}, wanted: map[span]bool{},
	}
}

// Install adds a package to look for. It reports false if version is not one.
func (m *Matcher) Install(name, version string, line int) bool {
	order, ok := m.ecosystem.Order(version)
	if !ok {
		return false
	}
	key := packageName{m.ecosystem, m.ecosystem.Canonical(name)}
	m.Packages = append(m.Packages, hash(key.canonical, order))
	if m.installed[key] == nil {
		records := m.index.find(key)
		if len(records) == 0 {
			return true
		}
		for _, at := range records {
			m.wanted[at] = true
		}
		m.installed[key] = map[string]*installed{}
	}
	if m.installed[key][order] == nil {
		m.installed[key][order] = &installed{name: name, version: version, line: line}
	}
	return true
}

// Match evaluates the advisories about the installed packages. It calls check now and then, and stops at its error.
func (m *Matcher) Match(check func() error) error {
	inOrder := slices.SortedFunc(maps.Keys(m.wanted), func(a, b span) int { return cmp.Compare(a.offset, b.offset) })
	evaluated := 0
	for _, at := range inOrder {
		r, err := m.index.read(at)
		if err != nil {
			return err
		}
		var fault error
		for i := range r.targets {
			for order, p := range m.installed[r.targets[i].packageName] {
				fault = cmp.Or(fault, m.evaluate(r, &r.targets[i], p, order))
				if m.findings > MaxFindings {
					return fmt.Errorf("refused: it has over %d findings", MaxFindings)
				}
				evaluated++
				if evaluated%256 != 0 {
					continue
				}
				if err := check(); err != nil {
					return err
				}
			}
		}
		if fault != nil {
			m.Faults = append(m.Faults, r.source+": "+fault.Error())
		}
	}
	return nil
}

// evaluate records a flaw if the target covers p, whose Order key is given.
func (m *Matcher) evaluate(r *indexRecord, t *target, p *installed, order string) error {
	hit, fixed, err := t.covers(order)
	if hit {
		before := len(p.flaws)
		p.add(m.ecosystem, flaw{r.id, r.headline, fixed, r.aliases, t.severity, isMalware(r.id)})
		m.findings += len(p.flaws) - before
	}
	return err
}

// add records a flaw, merged with all that share an id with it.
func (p *installed) add(ecosystem Ecosystem, f flaw) {
	p.flaws = slices.DeleteFunc(p.flaws, func(other flaw) bool {
		same := f.knownAs(other.id) || slices.ContainsFunc(other.aliases, f.knownAs)
		if same {
			f = merge(ecosystem, f, other)
		}
		return same
	})
	p.flaws = append(p.flaws, f)
}

func (f *flaw) knownAs(id string) bool { return id == f.id || slices.Contains(f.aliases, id) }

// merge keeps the id of the more severe record, and the fix that satisfies both.
func merge(ecosystem Ecosystem, a, b flaw) flaw {
	if cmp.Or(cmp.Compare(b.severity, a.severity), cmp.Compare(a.id, b.id)) > 0 {
		a, b = b, a
	}
	first, _ := ecosystem.Order(a.fixed)
	if second, _ := ecosystem.Order(b.fixed); second > first {
		a.fixed = b.fixed
	}
	a.malicious = a.malicious || b.malicious
	a.aliases = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.aliases, b.aliases, []string{b.id}))))
	return a
}

// Findings gives a finding for each flaw that Match found, placed in the lock file at path.
func (m *Matcher) Findings(path string) []finding.Finding {
	found := make([]finding.Finding, 0, m.findings)
	for _, versions := range m.installed {
		for _, p := range versions {
			subject := sdk.Clip(p.name, 200) + "@" + p.version
			for _, f := range p.flaws {
				found = append(found, finding.Finding{
					Severity: f.severity, Rule: sdk.Clip(f.id, 60), Path: path, Line: p.line,
					Subject: subject, Message: f.headline, Aliases: f.cves(), Fix: f.advice(),
				})
			}
		}
	}
	return found
}

func (f *flaw) cves() (ids []string) {
	for _, id := range f.aliases {
		if strings.HasPrefix(id, "CVE-") && id != f.id && len(id) < 20 && len(ids) < 20 {
			ids = append(ids, id)
		}
	}
	return ids
}

func (f *flaw) advice() string {
	switch {
	case f.malicious:
		return "Malware: remove it, and replace the credentials of every machine that installed it"
	case f.fixed == "":
		return "No fixed version is listed"
	}
	return "Upgrade to " + f.fixed
}

package osv

import (
	"cmp"
	"slices"
	"strings"

	"cordon/modules/sdk/finding"
)

// A hit is one advisory's word that an installed version is affected.
type hit struct {
	heading
	target *target
	// in holds the version.
	in interval
}

// A flaw is one vulnerability: the hits that share an id or an alias. The most severe is first, and names it.
type flaw []*hit

// flawsOf groups hits. It leaves out an update that bundles only CVEs which have advisories of their own.
func flawsOf(hits []*hit) []flaw {
	slices.SortFunc(hits, func(a, b *hit) int {
		return cmp.Or(cmp.Compare(b.target.severity, a.target.severity), cmp.Compare(a.id, b.id))
	})
	ids := synonyms{}
	for _, h := range hits {
		ids.join(h.id, h.id)
		for _, alias := range h.aliases {
			ids.join(h.id, alias)
		}
	}
	var flaws []flaw
	places := map[string]int{}
	for _, h := range hits {
		if len(h.bundled) > 0 && ids.hasAll(h.bundled) {
			continue
		}
		root := ids.root(h.id)
		if _, found := places[root]; !found {
			places[root] = len(flaws)
			flaws = append(flaws, nil)
		}
		flaws[places[root]] = append(flaws[places[root]], h)
	}
	return flaws
}

// synonyms is a disjoint-set forest: it leads from each id towards the one that stands for its group.
type synonyms map[string]string

func (s synonyms) root(id string) string {
	if _, found := s[id]; !found {
		s[id] = id
	}
	for s[id] != id {
		s[id] = s[s[id]]
		id = s[id]
	}
	return id
}

func (s synonyms) join(a, b string) { s[s.root(b)] = s.root(a) }

func (s synonyms) hasAll(ids []string) bool {
	return !slices.ContainsFunc(ids, func(id string) bool { return s[id] == "" })
}

// fix returns the hit whose fixed version satisfies all the others, or nil if none names one.
func (f flaw) fix() (latest *hit) {
	for _, h := range f {
		if h.in.fixed != "" && (latest == nil || h.in.to > latest.in.to) {
			latest = h
		}
	}
	return latest
}

func (f flaw) severity() finding.Severity { return f[0].target.severity }

func (f flaw) isMalware() bool {
	return slices.ContainsFunc(f, func(h *hit) bool { return isMalware(h.id) })
}

// cves returns all its CVE ids, sorted.
func (f flaw) cves() (ids []string) {
	for _, h := range f {
		ids = append(append(append(ids, h.id), h.aliases...), h.bundled...)
	}
	return onlyCVEs(ids)
}

// onlyCVEs sorts and filters ids in place.
func onlyCVEs(ids []string) []string {
	const longest = 19
	ids = slices.DeleteFunc(ids, func(id string) bool { return !strings.HasPrefix(id, "CVE-") || len(id) > longest })
	slices.Sort(ids)
	return slices.Compact(ids)
}

// The advice where no upgrade helps.
const (
	MalwareAdvice = "Malware: remove it, and replace the credentials of every machine that installed it"
	NoFixAdvice   = "No fixed version is listed"
)

// advice leads with the package's upgrade, since the version that fixes one flaw may have others.
// isFixed says that the upgrade is free of this one.
func (f flaw) advice(u upgrade, isFixed bool) string {
	fix := f.fix()
	switch {
	case f.isMalware():
		return MalwareAdvice
	case fix == nil && isFixed:
		return "Upgrade to " + u.version
	case fix == nil:
		return NoFixAdvice
	}
	own := fix.target.describe(fix.in.fixed)
	switch {
	case u.version == "" || u.key == fix.in.to:
		return "Upgrade to " + own
	case isFixed:
		return "Upgrade to " + u.version + " (this flaw alone is fixed in " + own + ")"
	}
	return "Upgrade to " + u.version + " for the other flaws; this one is fixed in " + own + " but affects that version"
}

// describe writes one of the target's fixed versions for advice.
func (t *target) describe(fixed string) string {
	if t.needsPro {
		return fixed + " (Ubuntu Pro)"
	}
	return fixed
}

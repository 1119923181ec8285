package osv

import (
	"slices"
	"strings"

	"cordon/modules/sdk/finding"
	"cordon/modules/sdk/wire"
)

// A heading is what the index holds of an advisory, whichever package it is about.
type heading struct {
	// source is the file that it came from.
	source       string
	id, headline string
	aliases      []string
	// bundled has the CVE ids of a distribution's update that fixes several. They are not its aliases.
	bundled []string
}

// A target is a package that an advisory is about. The index holds each apart, after the
// heading, since a kernel's advisory has hundreds and a machine needs one.
type target struct {
	packageName
	severity finding.Severity
	// needsPro says that only subscribers to Ubuntu Pro get its fix.
	needsPro bool
	ranges   [][]event
	// versions has the sorted Order keys of those that are listed one by one.
	versions []string

	// The rest is set when it is read from the index.
	heading   span
	intervals []interval
	// fault says why one of the ranges has no intervals.
	fault error
}

func headingOf(source string, a *advisory) heading {
	h := heading{source: source, id: a.ID, headline: a.headline(), aliases: a.Aliases}
	if cves := a.upstreamCVEs(); len(cves) > 1 {
		h.bundled = cves
	} else {
		h.aliases = slices.Concat(a.Aliases, cves)
	}
	return h
}

// targetsOf keeps what an advisory says of the known Ecosystems.
func targetsOf(a *advisory) (targets []target) {
	rating := highestRating(a.Severity)
	for i := range a.Affected {
		entry := &a.Affected[i]
		ecosystem, isKnown := parseEcosystem(strings.TrimSpace(entry.Package.Ecosystem))
		if !isKnown {
			continue
		}
		t := target{
			packageName: packageName{ecosystem, ecosystem.Canonical(strings.TrimSpace(entry.Package.Name))},
			severity:    a.severity(entry, rating),
			needsPro:    strings.HasPrefix(entry.Package.Ecosystem, ubuntuPro),
			ranges:      entry.orderedRanges(),
		}
		// A distribution's long lists only spell out its ranges.
		if len(t.ranges) == 0 || !ecosystem.IsDistribution() {
			t.versions = sortedKeys(ecosystem, entry.Versions)
		}
		if !ecosystem.IsModular(t.anyFix()) {
			targets = append(targets, t)
		}
	}
	return withOneUbuntuArchive(targets)
}

func sortedKeys(ecosystem Ecosystem, versions []string) (keys []string) {
	for _, version := range versions {
		if key, ok := ecosystem.Order(version); ok {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// anyFix returns a version that ends one of the ranges, if there is one.
func (t *target) anyFix() string {
	for _, events := range t.ranges {
		for _, e := range events {
			if e.Fixed != "" {
				return e.Fixed
			}
		}
	}
	return ""
}

// withOneUbuntuArchive settles a package that is listed both for Ubuntu and for Ubuntu Pro. Pro's entry counts only
// if it alone has a fix. With both, a machine that has the one fix would be reported for lacking the other.
func withOneUbuntuArchive(targets []target) []target {
	if !slices.ContainsFunc(targets, func(t target) bool { return t.needsPro }) {
		return targets
	}
	merit := func(t *target) (points int) {
		if t.anyFix() != "" {
			points += 2
		}
		if !t.needsPro {
			points++
		}
		return points
	}
	best := map[packageName]int{}
	for i := range targets {
		best[targets[i].packageName] = max(best[targets[i].packageName], merit(&targets[i]))
	}
	return slices.DeleteFunc(targets, func(t target) bool {
		return t.ecosystem.Family() == Ubuntu && merit(&t) < best[t.packageName]
	})
}

func (h *heading) encode(w *wire.Writer) {
	w.Text(h.source)
	w.Text(h.id)
	w.Text(h.headline)
	w.Texts(h.aliases)
	w.Texts(h.bundled)
}

func decodeHeading(r *wire.Reader) heading {
	return heading{source: r.Text(), id: r.Text(), headline: r.Text(), aliases: r.Texts(), bundled: r.Texts()}
}

// encode places the heading, which is earlier in w, by its distance: that stays the same when batches are joined.
func (t *target) encode(w *wire.Writer, heading span) {
	w.Int(len(w.Data) - int(heading.offset))
	w.Int(int(heading.size))
	w.Text(string(t.ecosystem))
	w.Text(t.canonical)
	w.Int(int(t.severity))
	w.Bool(t.needsPro)
	w.Texts(t.versions)
	w.Int(len(t.ranges))
	for _, events := range t.ranges {
		w.Int(len(events))
		for _, e := range events {
			w.Text(e.Introduced)
			w.Text(e.Fixed)
			w.Text(e.LastAffected)
		}
	}
}

// decodeTarget takes the target that is at an offset in the index.
func decodeTarget(r *wire.Reader, offset uint32) *target {
	t := &target{
		heading:     span{offset - uint32(r.Int()), uint32(r.Int())},
		packageName: packageName{Ecosystem(r.Text()), r.Text()},
		severity:    finding.Severity(r.Int()),
		needsPro:    r.Bool(),
		versions:    r.Texts(),
	}
	for range r.Int() {
		events := make([]event, r.Int())
		for i := range events {
			events[i] = event{Introduced: r.Text(), Fixed: r.Text(), LastAffected: r.Text()}
		}
		intervals, err := intervalsOf(t.ecosystem, events)
		if err != nil {
			t.fault = err
		}
		t.intervals = append(t.intervals, intervals...)
	}
	return t
}

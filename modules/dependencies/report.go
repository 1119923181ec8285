package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/dependencies/osv"
	"cordon/modules/sdk"
	"cordon/modules/sdk/finding"
)

// allPackages, as the package argument, asks for every finding.
const allPackages = "all"

// A summary leads the result.
type summary struct {
	// Verdict comes first, where a small model reads it.
	Verdict string         `json:"verdict,omitempty"`
	Totals  finding.Totals `json:"totals"`
	// Packages counts the rows, and Upgradable those in which an upgrade fixes something.
	Packages   int `json:"packages,omitempty"`
	Upgradable int `json:"upgradable,omitempty"`
	// Exploited counts the findings that CISA lists. It is nil if that was not checked.
	Exploited *int `json:"exploited,omitempty"`
	// Unaffected names the package that was asked for, if it was checked and has no finding.
	Unaffected string `json:"unaffected,omitempty"`
	Checked    string `json:"checked"`
}

// A marked finding has those of its CVE ids that CISA lists as exploited.
type marked struct {
	*osv.Finding
	exploited []string
}

// A listedFinding is a finding as the result has it.
type listedFinding struct {
	finding.Finding
	Exploited []string `json:"exploited,omitempty"`
}

// urgency orders findings, and packages by their most urgent.
func urgency(a, b marked) int {
	return cmp.Or(
		trueFirst(a.exploited != nil, b.exploited != nil),
		trueFirst(!a.awaitsFix(), !b.awaitsFix()),
		cmp.Compare(b.Severity, a.Severity),
	)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// awaitsFix reports whether a finding is one of the many that a distribution tracks and has not fixed.
func (m marked) awaitsFix() bool { return !m.IsFixed && m.Package.Ecosystem.IsDistribution() }

// compareFindings is a total order, so that pages from separate calls fit together.
func compareFindings(a, b marked) int {
	if order := urgency(a, b); order != 0 {
		return order
	}
	return cmp.Or(
		cmp.Compare(a.Path, b.Path),
		cmp.Compare(a.Line, b.Line),
		cmp.Compare(a.Subject, b.Subject),
		cmp.Compare(a.Rule, b.Rule),
		cmp.Compare(a.Package.Ecosystem, b.Package.Ecosystem),
	)
}

// report ends the result with a row for each package, or with the findings of the one that was asked for.
func (a *audit) report(request args, least finding.Severity, checked []string) (sdk.Text, error) {
	found, err := a.askedFindings()
	if err != nil {
		return nil, err
	}
	var lead summary
	if a.query.isForOne() && len(found) == 0 {
		if len(a.seen.checked) == 0 {
			return finding.Nothing(a.result)
		}
		lead.Unaffected = firstFewSorted(a.seen.checked)
	}
	var exploited *catalogue
	if len(found) > 0 {
		exploited = openCatalogue(&a.result.Gaps)
	}
	if exploited != nil {
		lead.Exploited = new(int)
		checked = append(checked, "CISA's exploited list ("+age(&exploited.Data, a.result.Now())+")")
	}
	lead.Checked = strings.Join(checked, "; ")
	all := make([]marked, len(found))
	for i := range found {
		all[i] = marked{&found[i], exploited.listed(found[i].CVEs)}
	}
	slices.SortFunc(all, compareFindings)
	if request.Offset == 0 {
		lead.Verdict = sdk.Sentences(tellPackages(byPackage(all)), a.tellOthers(lead.Unaffected, len(all)),
			a.tellGaps())
	}
	ranked := slices.DeleteFunc(all, func(m marked) bool { return !m.Severity.Reaches(least) && m.exploited == nil })
	lead.Totals.BelowMinimum = len(found) - len(ranked)
	for _, m := range ranked {
		lead.count(m)
	}
	if request.Package != "" {
		return a.result.List(lead, "findings", len(ranked), func(i int) any {
			return listedFinding{ranked[i].Finding.Finding, ranked[i].exploited}
		})
	}
	if len(ranked) > 0 {
		a.result.Next = request.callForFindings()
	}
	return a.tabulate(lead, byPackage(ranked))
}

// tellGaps keeps a reader of the verdict alone from taking an unchecked package for a sound one.
func (a *audit) tellGaps() string {
	if a.query.isForOne() {
		return ""
	}
	return a.result.TellGaps()
}

// tellPackages tells of the most urgent packages, whatever min_severity is. With none it is empty, and leaves the
// result to say what was checked.
func tellPackages(rows []*packageRow) string {
	if len(rows) == 0 {
		return ""
	}
	told := sdk.Some(len(rows), sdk.VerdictRoom(), func(i int) string {
		r := rows[i]
		const longest = 80
		first := r.findings[0]
		flaw := strings.TrimSuffix(first.Rule+": "+sdk.Clip(first.Message, longest), ": ")
		return fmt.Sprintf("%s %s (%s) in %s has the advisory %s. %s", r.Name, r.Version, worst(r.findings),
			sdk.Clip(first.place(), longest), sdk.FirstFew(slices.Replace(r.ids(), 0, 1, flaw), 1), r.advice())
	})
	return sdk.Count(len(rows), "vulnerable package") + ": " + told
}

func (s *summary) count(m marked) {
	t := &s.Totals
	t.Findings++
	*[...]*int{&t.Unrated, &t.Low, &t.Medium, &t.High, &t.Critical}[m.Severity]++
	if m.exploited != nil {
		*s.Exploited++
	}
}

// A packageRow is one version of a package, in however many lock files.
type packageRow struct {
	*osv.Package
	// findings has each flaw once, the most urgent first.
	findings []marked
	// places has where it is listed, as PATH:LINE.
	places []string
}

// byPackage takes findings in order, and keeps that order among equally urgent packages.
func byPackage(ranked []marked) (rows []*packageRow) {
	type version struct {
		ecosystem    osv.Ecosystem
		name, number string
	}
	versions := map[version]*packageRow{}
	// Each lock file has its own Package for a version, and the same findings.
	seen := map[*osv.Package]*packageRow{}
	for _, m := range ranked {
		p := m.Package
		if seen[p] == nil {
			order, _ := p.Ecosystem.Order(p.Version)
			key := version{p.Ecosystem, p.Ecosystem.Canonical(p.Name), order}
			if versions[key] == nil {
				versions[key] = &packageRow{Package: p}
				rows = append(rows, versions[key])
			}
			seen[p] = versions[key]
			seen[p].places = append(seen[p].places, m.place())
		}
		if row := seen[p]; row.Package == p {
			row.findings = append(row.findings, m)
		}
	}
	return rows
}

func (m marked) place() string {
	if m.Line == 0 {
		return m.Path
	}
	return m.Path + ":" + strconv.Itoa(m.Line)
}

func (a *audit) tabulate(lead summary, rows []*packageRow) (sdk.Text, error) {
	lead.Packages = len(rows)
	for _, row := range rows {
		if slices.ContainsFunc(row.findings, func(m marked) bool { return m.IsFixed }) {
			lead.Upgradable++
		}
	}
	columns := []string{"package", "version", "count", "severity", "fix", "advisories", "where"}
	if lead.Exploited != nil {
		columns = append(columns, "exploited")
	}
	return a.result.Table(lead, columns, len(rows), func(i int) sdk.Row { return rows[i].cells()[:len(columns)] })
}

func (r *packageRow) ids() (ids []string) {
	for _, m := range r.findings {
		ids = append(ids, m.Rule)
	}
	return ids
}

func (r *packageRow) cells() sdk.Row {
	var exploited []string
	for _, m := range r.findings {
		exploited = append(exploited, m.exploited...)
	}
	return sdk.Row{
		r.Name, r.Version, len(r.findings), worst(r.findings).String(), r.advice(),
		firstFew(r.ids()), firstFew(r.places), firstFew(exploited),
	}
}

func worst(findings []marked) (severity finding.Severity) {
	for _, m := range findings {
		severity = max(severity, m.Severity)
	}
	return severity
}

func (r *packageRow) advice() string {
	fixed := slices.DeleteFunc(slices.Clone(r.findings), func(m marked) bool { return !m.IsFixed })
	switch {
	case r.IsMalware:
		return osv.MalwareAdvice
	case len(fixed) == 0:
		return osv.NoFixAdvice
	}
	advice := "Upgrade to " + r.Upgrade
	if rest := len(r.findings) - len(fixed); rest > 0 {
		advice += fmt.Sprintf(", which fixes %d (worst: %s); no fix for %d", len(fixed), worst(fixed), rest)
	}
	if r.UpgradeIsAffected {
		advice += "; that version has other advisories"
	}
	return advice
}

func firstFew(items []string) string { return sdk.FirstFew(items, 3) }

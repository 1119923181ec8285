package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/tabletest"
	"cordon/modules/sdk/finding"
)

type page struct {
	summary
	tabletest.Table
	Findings []listedFinding
}

// advisory has no fix if fixed is empty.
func advisory(id, ecosystem, name, rating, fixed, extra string) string {
	return fmt.Sprintf(`{"id":%q,%s"modified":"2025-01-01T00:00:00Z","database_specific":{"severity":%q},`+
		`"affected":[{"package":{"ecosystem":%q,"name":%q},"ranges":[{"events":[{"introduced":"0"},{"fixed":%q}]}]}]}`,
		id, extra, rating, ecosystem, name, fixed)
}

func shop(t *testing.T) tabletest.Tool[page] {
	x := tabletest.New[page](t, tool, map[string]string{
		"requirements.txt": "Django==3.0\nsix==1\nevil==1\nsafe==1\n", "api/requirements.txt": "django==3.0.0\n",
	})
	for i, text := range []string{
		advisory("GHSA-1", "PyPI", "django", "HIGH", "3.0.7", `"aliases":["CVE-2020-1"],`),
		advisory("PYSEC-1", "PyPI", "django", "", "3.0.7", `"aliases":["CVE-2020-1"],`),
		advisory("GHSA-2", "PyPI", "django", "LOW", "3.0.14", ""),
		advisory("GHSA-3", "PyPI", "django", "MODERATE", "", ""),
		advisory("GHSA-4", "PyPI", "six", "LOW", "2", `"aliases":["CVE-2020-4"],`),
		advisory("MAL-5", "PyPI", "evil", "", "2", ""),
	} {
		x.Data[fmt.Sprint(i, ".yaml")] = text // the fake host gives every set the same files
	}
	return x
}

func (p page) rules() (ids []string) {
	for _, f := range p.Findings {
		ids = append(ids, f.Rule)
	}
	return ids
}

func TestEachPackageHasOneRow(t *testing.T) {
	got := shop(t).Ask("path=.")
	assert.Equal(t, []string{
		"evil|1|critical|MAL-5|requirements.txt:3|" +
			"Malware: remove it, and replace the credentials of every machine that installed it",
		"django|3|high|GHSA-1, GHSA-3, GHSA-2|api/requirements.txt:1, requirements.txt:1|" +
			"Upgrade to 3.0.14, which fixes 2 (worst: high); no fix for 1",
		"six|1|low|GHSA-4|requirements.txt:2|Upgrade to 2",
	}, tabletest.Rows(got.Table, "package", "count", "severity", "advisories", "where", "fix"))
	assert.Equal(t, finding.Totals{Findings: 8, Critical: 1, High: 2, Medium: 2, Low: 3}, got.Totals)
	assert.Equal(t, 3, got.Packages)
	assert.Equal(t, []string{"exploited flaws are not marked: that needs `cordon data update kev`"}, got.NotChecked)
	assert.Nil(t, got.Exploited)
	assert.NotContains(t, got.Columns, "exploited")
}

func TestEachAdvisoryCanBeReached(t *testing.T) {
	x := shop(t)
	next := x.Ask("path=.", "min_severity=high").Next
	require.Equal(t, "audit_dependencies min_severity=high package=all", next)
	assert.Equal(t, []string{"MAL-5", "GHSA-1", "GHSA-1"}, x.Ask(strings.Fields(next)[1:]...).rules())
	for _, name := range []string{"DJANGO", "django@3.0"} {
		assert.Equal(t, []string{"GHSA-1", "GHSA-3", "GHSA-2"}, x.Ask("path=requirements.txt", "package="+name).rules())
	}
	x.Refuses(`"djnago" was not checked: it is not among those that were read`, "path=.", "package=djnago")
}

func TestMinSeverityDoesNotLowerTheUpgrade(t *testing.T) {
	got := shop(t).Ask("path=api", "min_severity=high")
	assert.Equal(t, []string{"1|Upgrade to 3.0.14"}, tabletest.Rows(got.Table, "count", "fix"))
	assert.Equal(t, 2, got.Totals.BelowMinimum)
}

func TestWhatIsExploitedComesFirst(t *testing.T) {
	for name, text := range map[string]string{
		"kev.json":  `{"vulnerabilities":[{"cveID":"CVE-2020-4","dateAdded":"2024-02-03"},{"cveID":"CVE-2019-9"}]}`,
		"kev.csv":   "\"cveID\",notes,dateAdded\r\nCVE-2020-4,\"a,\r\nb\",2024-02-03\r\nCVE-2019-9,,2/3/2025\r\n",
		"saved.csv": "A title\rCVEID ; dateAdded;\r;;\r \rCVE-2020-4; 2024-02-03\r",
	} {
		x := shop(t)
		x.Data[name] = text
		got := x.Ask("path=.")
		assert.Equal(t, []string{"six|CVE-2020-4", "evil|", "django|"},
			tabletest.Rows(got.Table, "package", "exploited"))
		assert.Equal(t, new(1), got.Exploited)
		assert.Contains(t, got.Checked, "CISA's exploited list (newest 2024-02-03")
		assert.Empty(t, got.NotChecked)
		assert.Equal(t, []string{"CVE-2020-4"}, x.Ask("path=.", "package=all").Findings[0].Exploited)
	}
}

func TestAnyOfAnAdvisorysIDsMayBeExploited(t *testing.T) {
	var many []string
	for i := range 30 {
		many = append(many, fmt.Sprintf(`"CVE-2019-%d"`, i))
	}
	for id, extra := range map[string]string{
		"CVE-2020-4": "",
		"ALIAS":      `"aliases":["CVE-2020-4"],`,
		"UPSTREAM":   `"upstream":["CVE-2020-4"],`,
		"BUNDLE":     `"upstream":[` + strings.Join(many, ",") + `,"CVE-2020-4"],`,
	} {
		x := tabletest.New[page](t, tool, map[string]string{"requirements.txt": "six==1"})
		x.Data["a.yaml"], x.Data["kev.csv"] = advisory(id, "PyPI", "six", "", "2", extra), "cveID\nCVE-2020-4"
		assert.Equal(t, []string{"CVE-2020-4"}, tabletest.Rows(x.Ask("path=.").Table, "exploited"), id)
	}
}

func TestACatalogueThatCannotBeReadIsNamed(t *testing.T) {
	for _, text := range []string{
		"", `{"vulnerabilities":[{"cveID":"CVE-2020-4"}`, "{}", "a,b\n1,2\n", "a,cveID\n1\n", "cveID,a\nCVE-1,\"b",
	} {
		x := shop(t)
		x.Data["kev.csv"] = text
		got := x.Ask("path=.")
		assert.Contains(t, got.Gaps(), "1 file of exploited flaws that could not be read: kev.csv", text)
		assert.Nil(t, got.Exploited, text)
	}
}

func TestMinSeverityNeverHidesWhatIsExploited(t *testing.T) {
	x := shop(t)
	x.Data["kev.csv"] = "cveID\nCVE-2020-4"
	got := x.Ask("path=.", "min_severity=critical")
	assert.Equal(t, []string{"six|low", "evil|critical"}, tabletest.Rows(got.Table, "package", "severity"))
	assert.Equal(t, new(1), got.Exploited)
	assert.Equal(t, 6, got.Totals.BelowMinimum)
}

func TestAFindingsFixLeadsWithTheVersionThatFixesAll(t *testing.T) {
	var fixes []string
	for _, f := range shop(t).Ask("path=api", "package=all").Findings {
		fixes = append(fixes, f.Fix)
	}
	assert.Equal(t, []string{
		"Upgrade to 3.0.14 (this flaw alone is fixed in 3.0.7)", "No fixed version is listed", "Upgrade to 3.0.14",
	}, fixes)
}

func TestWithNoPathEverythingIsAudited(t *testing.T) {
	got := shop(t).Ask()
	assert.Equal(t, 8, got.Totals.Findings)
	assert.Equal(t, "audit_dependencies package=all", got.Next)
}

func TestTheVerdictTellsOfPackagesBelowTheMinimumToo(t *testing.T) {
	x := shop(t)
	verdict := x.Ask("path=.", "min_severity=critical").Verdict
	assert.Contains(t, verdict, "3 vulnerable packages: evil 1 (critical) in requirements.txt:3 has the advisory MAL-5")
	assert.Regexp(t, `\(high\) in \S+ has the advisory GHSA-1.* and 2 more\. Upgrade to 3\.0\.14`, verdict)
	assert.Equal(t, "No advisory that was read applies to safe@1.", x.Ask("path=.", "package=safe").Verdict)
}

func TestTheVerdictNamesWhatWasNotChecked(t *testing.T) {
	x := tabletest.New[page](t, tool, map[string]string{"requirements.txt": "safe==1\nloose>=2\n"})
	x.Data["0.yaml"] = advisory("GHSA-4", "PyPI", "six", "LOW", "2", "")
	assert.Contains(t, x.Ask().Verdict, "1 package not pinned to one version: loose (requirements.txt:2).")
	assert.NotContains(t, x.Ask("package=safe").Verdict, "loose")
}

func TestTheVerdictNamesASmallProjectsOtherPackages(t *testing.T) {
	x := shop(t)
	x.Files["yarn.lock"] = "# yarn lockfile v1\n\nleft@^1:\n  version \"1.0.1\"\n"
	assert.Contains(t, x.Ask().Verdict, "Besides: requirements.txt has safe 1, with no known flaw; "+
		"yarn.lock has left 1.0.1, which could not be checked.")

	x.Files["sound/requirements.txt"] = "safe==1\n"
	assert.Regexp(t, "^No package that could be checked is known to be vulnerable: ", x.Ask("path=sound").Verdict)

	for i := range fewPackages {
		x.Files["requirements.txt"] += fmt.Sprintf("p%d==1\n", i)
	}
	assert.NotContains(t, x.Ask().Verdict, "Besides", "a part of the list would pass for all of it")
}

func TestAVulnerablePackageWithALongNameIsNotToldAsSound(t *testing.T) {
	name := strings.Repeat("a", 120)
	x := tabletest.New[page](t, tool, map[string]string{"requirements.txt": name + "==1\n"})
	x.Data["0.yaml"] = advisory("GHSA-1", "PyPI", name, "HIGH", "2", "")
	verdict := x.Ask().Verdict
	assert.Contains(t, verdict, "1 vulnerable package")
	assert.NotContains(t, verdict, "no known flaw")
}

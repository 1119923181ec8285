package osv

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/sdk/finding"
)

// entry is about the package p. It has no fix if fixed is empty.
func entry(ecosystem, fixed, extra string) string {
	events := always
	if fixed != "" {
		events += fmt.Sprintf(`,{"fixed":%q}`, fixed)
	}
	return fmt.Sprintf(`{"package":{"name":"p","ecosystem":%q},%s"ranges":[{"type":"ECOSYSTEM","events":[%s]}]}`,
		ecosystem, extra, events)
}

func advisoryOf(id, extra string, entries ...string) string {
	return fmt.Sprintf(`{"id":%q,%s"modified":"2025-03-04T00:00:00Z","affected":[%s]}`,
		id, extra, strings.Join(entries, ","))
}

func findingsOf(t *testing.T, ecosystem Ecosystem, version string, advisories ...string) []Finding {
	index := prepared(t, advisories...)
	m := NewMatcher(index, ecosystem)
	require.True(t, m.Install("p", version, 1))
	require.NoError(t, m.Match(func() error { return nil }))
	require.Empty(t, gapsFor(index, All))
	return m.Findings("")
}

func fixes(found []Finding) (all []string) {
	for _, f := range found {
		all = append(all, f.Rule+" "+f.Fix)
	}
	return all
}

func TestAMachineMatchesItsOwnReleaseAlone(t *testing.T) {
	const others = "Debian:11|Ubuntu:20.04:LTS|Ubuntu:Pro:FIPS:22.04:LTS|Ubuntu:22.04:LTS:for:NVIDIA:BlueField|" +
		"Alpine:v3.1|Red Hat:rhel_eus:9.4::baseos|Red Hat:enterprise_linux:8::baseos|Red Hat:openstack:9::el7|" +
		"Rocky Linux:8|AlmaLinux:8|openSUSE:Leap 15.5|SUSE:Linux Enterprise Server 15 SP6"
	for _, c := range [][3]string{
		{"debian", "12", "Debian:12"},
		{"ubuntu", "22.04", "Ubuntu:22.04:LTS"},
		{"ubuntu", "22.04", "Ubuntu:Pro:22.04:LTS"},
		{"ubuntu", "25.10", "Ubuntu:25.10"},
		{"alpine", "3.19.1", "Alpine:v3.19"},
		{"rhel", "9.4", "Red Hat:enterprise_linux:9::appstream"},
		{"rhel", "10.1", "Red Hat:enterprise_linux:10.0"},
		{"rocky", "9.4", "Rocky Linux:9"},
		{"almalinux", "9.4", "AlmaLinux:9"},
		{"opensuse-leap", "15.6", "openSUSE:Leap 15.6"},
		{"opensuse-tumbleweed", "20250101", "openSUSE:Tumbleweed"},
	} {
		ecosystem, ok := Release(c[0], c[1])
		require.True(t, ok, c)
		own := advisoryOf("OWN", "", entry(c[2], "2", ""))
		assert.Len(t, findingsOf(t, ecosystem, "1", own), 1, c)
		assert.Equal(t, 1, prepared(t, own).Data(ecosystem).Advisories, c)
		for other := range strings.SplitSeq(others, "|") {
			foreign := advisoryOf("OTHER", "", entry(other, "2", ""))
			assert.Empty(t, findingsOf(t, ecosystem, "1", foreign), "%s: %s", c, other)
			assert.Zero(t, prepared(t, foreign).Data(ecosystem).Advisories, "%s: %s", c, other)
		}
	}
	for _, c := range [][2]string{{"linuxmint", "21"}, {"sles", "15.6"}, {"debian", ""}, {"", ""}} {
		_, ok := Release(c[0], c[1])
		assert.False(t, ok, c)
	}
}

func TestAnAdvisoryCountsForEachReleaseThatItNames(t *testing.T) {
	whole := advisoryOf("B", "", entry("Debian", "2", ""))
	index := prepared(t, advisoryOf("A", "", entry("Debian:11", "", ""), entry("Debian:12", "2", "")), whole)
	for ecosystem, want := range map[Ecosystem]int{"Debian:11": 1, "Debian:12": 1, "Debian:13": 0, Debian: 0} {
		assert.Equal(t, want, index.Data(ecosystem).Advisories, ecosystem)
	}
	assert.Len(t, findingsOf(t, "Debian:13", "1", whole), 1)
}

func TestAMavenRepositoryIsNoRelease(t *testing.T) {
	assert.Len(t, findingsOf(t, Maven, "1", advisoryOf("A", "", entry("Maven:https://maven.google.com", "2", ""))), 1)
}

func TestUbuntuProCountsOnlyWhereItAloneHasAFix(t *testing.T) {
	both := func(standard, pro string) string {
		return advisoryOf("A", "", entry("Ubuntu:22.04:LTS", standard, ""), entry("Ubuntu:Pro:22.04:LTS", pro, ""))
	}
	const jammy = "Ubuntu:22.04"
	assert.Equal(t, []string{"A Upgrade to 2+esm1 (Ubuntu Pro)"}, fixes(findingsOf(t, jammy, "1", both("", "2+esm1"))))
	assert.Empty(t, findingsOf(t, jammy, "2+esm1", both("", "2+esm1")))
	assert.Equal(t, []string{"A Upgrade to 2"}, fixes(findingsOf(t, jammy, "1", both("2", "2+esm1"))))
	assert.Empty(t, findingsOf(t, jammy, "2", both("2", "2+esm1")))
	assert.Empty(t, findingsOf(t, jammy, "2", both("2", "")))
}

func TestAnUpdateThatBundlesCVEsNeitherJoinsNorRepeatsThem(t *testing.T) {
	fixed := entry("Debian:12", "2", "")
	first := advisoryOf("DEBIAN-CVE-1", `"upstream":["CVE-1"],`, fixed)
	second := advisoryOf("DEBIAN-CVE-2", `"upstream":["CVE-2"],`, fixed)
	single := advisoryOf("DSA-1", `"upstream":["CVE-1","DEBIAN-CVE-1"],`, fixed)
	bundle := advisoryOf("DSA-2", `"upstream":["CVE-1","CVE-2"],`, fixed)
	assert.Equal(t, []string{"DEBIAN-CVE-1 Upgrade to 2", "DEBIAN-CVE-2 Upgrade to 2"},
		fixes(findingsOf(t, "Debian:12", "1", bundle, first, second, single)))
	found := findingsOf(t, "Debian:12", "1", bundle, first)
	require.Len(t, found, 2)
	assert.Equal(t, []string{"CVE-1", "CVE-2"}, found[1].CVEs)

	const related = `"related":["CVE-3"],`
	alma := advisoryOf("ALSA-1", related, entry("AlmaLinux:9", "2", ""))
	assert.Equal(t, []string{"CVE-3"}, findingsOf(t, "AlmaLinux:9", "1", alma)[0].CVEs)
	assert.Empty(t, findingsOf(t, NPM, "1", advisoryOf("GHSA-1", related, entry("npm", "2", "")))[0].CVEs)
}

func TestADistributionsOwnRating(t *testing.T) {
	const critical = `{"type":"CVSS_V3","score":"CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"}`
	urgency := func(word string) string { return `"ecosystem_specific":{"urgency":"` + word + `"},` }
	for _, c := range []struct {
		ecosystem, extra, entryExtra string
		want                         finding.Severity
	}{
		{"Debian:12", `"severity":[` + critical + `],`, urgency("not yet assigned"), finding.Critical},
		{"Debian:12", `"severity":[` + critical + `],`, urgency("unimportant"), finding.Low},
		{"Debian:12", "", urgency("medium**"), finding.Medium},
		{"Debian:12", "", urgency("not yet assigned"), finding.Unrated},
		{"Ubuntu:25.10", `"severity":[{"type":"Ubuntu","score":"high"}],`, "", finding.High},
		{"Ubuntu:25.10", `"severity":[` + critical + `,{"type":"Ubuntu","score":"negligible"}],`, "", finding.Low},
		{"AlmaLinux:9", `"summary":"Important: p security update",`, "", finding.High},
		{"npm", `"summary":"Low: a title",`, "", finding.Unrated},
	} {
		text := advisoryOf("A", c.extra, entry(c.ecosystem, "", c.entryExtra))
		found := findingsOf(t, Ecosystem(c.ecosystem), "1", text)
		assert.Equal(t, c.want, found[0].Severity, c)
	}
}

func TestAModuleStreamsFixIsNotThatOfThePlainPackage(t *testing.T) {
	modular := advisoryOf("A", "", entry("Rocky Linux:9", "1:20.1-1.module+el9.3.0+1+abc", ""))
	assert.Empty(t, findingsOf(t, "Rocky Linux:9", "1:16.20-1.el9", modular))
}

func TestListedVersionsCountWhereADistributionGivesNoRange(t *testing.T) {
	const listed = `{"package":{"name":"p","ecosystem":"Debian:12"},"versions": ["1-1"]}`
	other := entry("Debian:11", "", "")
	for _, text := range []string{advisoryOf("A", "", listed), advisoryOf("A", "", other, listed)} {
		assert.Len(t, findingsOf(t, "Debian:12", "1-1", text), 1)
		assert.Empty(t, findingsOf(t, "Debian:12", "1-2", text))
	}
}

func TestLongListsAreEmptiedAndNothingElse(t *testing.T) {
	const odd = `{"versions":["a]"],"versions":[["b"]],"versions":["c\"]"],"d":"\"versions\":[1]","versions":7}`
	for text, want := range map[string]string{
		`{"versions": ["1", "2"],"e":{"binaries":[{"a":"b"}]},"f":[1]}`: `{"versions": [],"e":{"binaries":[]},"f":[1]}`,
		odd: odd, `{"versions":["1"`: `{"versions":["1"`,
	} {
		assert.Equal(t, want, string(withoutLists([]byte(text))))
	}
}

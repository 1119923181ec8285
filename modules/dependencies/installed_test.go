package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/tabletest"
	"cordon/modules/sdk"
	"cordon/modules/sdk/sdktest"
)

// linux takes packages as "MANAGER NAME VERSION SOURCE SOURCE-VERSION".
func linux(distribution, release string, packages ...string) sdk.Installed {
	machine := sdk.Installed{Platform: "linux", Distribution: distribution, Release: release}
	for _, line := range packages {
		f := strings.Split(line, " ")
		p := sdk.Package{Manager: f[0], Name: f[1], Version: f[2], Source: f[3], SourceVersion: f[4]}
		machine.Rows = append(machine.Rows, p)
	}
	return machine
}

func on(t *testing.T, machine sdk.Installed, advisories ...string) tabletest.Tool[page] {
	x := tabletest.New[page](t, tool, nil)
	for i, text := range advisories {
		x.Data[fmt.Sprint(i, ".yaml")] = text
	}
	sdktest.Handle(x.Host, "system_packages", func(struct{}) (sdk.Installed, error) { return machine, nil })
	return x
}

func TestWhatAnUpgradeFixesComesBeforeWhatHasNoFixYet(t *testing.T) {
	x := on(t, linux("debian", "12",
		"dpkg libc6 2.36-9 glibc 2.36-9",
		"dpkg libssl3 3.0.9-1+b1 openssl 3.0.9-1", "dpkg openssl 3.0.9-1 openssl 3.0.9-1",
		"dpkg zlib1g 1:1.2-1 zlib 1:1.2-1", "dpkg tar 1.34-1 tar 1.34-1", "dpkg bash 5.2-2+b9 bash 5.2-2"),
		advisory("GLIBC", "Debian:12", "glibc", "CRITICAL", "", ""),
		advisory("SSL", "Debian:12", "openssl", "HIGH", "3.0.11-1~deb12u1", ""),
		advisory("ZLIB-1", "Debian:12", "zlib", "CRITICAL", "", ""),
		advisory("ZLIB-2", "Debian:12", "zlib", "LOW", "1:1.2-2", ""),
		advisory("TAR", "Debian:12", "tar", "LOW", "", `"upstream":["CVE-2020-1"],`),
		advisory("BASH", "Debian:13", "bash", "HIGH", "6", ""))
	x.Data["kev.csv"] = "cveID\nCVE-2020-1\n"
	got := x.Ask("installed=true")
	assert.Equal(t, []string{
		"tar|low|dpkg: tar|No fixed version is listed",
		"openssl|high|dpkg: libssl3, openssl|Upgrade to 3.0.11-1~deb12u1",
		"zlib|critical|dpkg: zlib1g|Upgrade to 1:1.2-2, which fixes 1 (worst: low); no fix for 1",
		"glibc|critical|dpkg: libc6|No fixed version is listed",
	}, tabletest.Rows(got.Table, "package", "severity", "where", "fix"))
	assert.Equal(t, 2, got.Upgradable)
	assert.Contains(t, got.Checked, "5 Debian:12 packages against 5 advisories")
	require.Equal(t, "audit_dependencies installed=true package=all", got.Next)
	assert.Equal(t, []string{"TAR", "SSL", "ZLIB-2", "GLIBC", "ZLIB-1"}, x.Ask(strings.Fields(got.Next)[1:]...).rules())
}

func TestEachDistributionsPackagesGoByTheNamesInItsAdvisories(t *testing.T) {
	for _, c := range []struct {
		machine                      sdk.Installed
		ecosystem, name, fixed, want string
	}{
		{
			linux("debian", "12", "dpkg linux-image-6.1.0-18-amd64 6.1.76-1 linux-signed-amd64 6.1.76+1"),
			"Debian:12", "linux", "6.1.76-2", "linux|6.1.76-1",
		},
		{
			linux("ubuntu", "22.04", "dpkg linux-image-6.5.0-1-aws 6.5.0-1.1 linux-signed-aws-6.5 6.5.0-1.1"),
			"Ubuntu:22.04:LTS", "linux-aws-6.5", "6.5.0-2.2", "linux-aws-6.5|6.5.0-1.1",
		},
		{
			linux("alpine", "3.19.1", "apk libssl3 3.1.4-r5 openssl 3.1.4-r5"),
			"Alpine:v3.19", "openssl", "3.1.4-r10", "openssl|3.1.4-r5",
		},
		{
			linux("almalinux", "9.4", "rpm openssl-libs 1:3.0.7-1.el9 openssl 3.0.7-1.el9"),
			"AlmaLinux:9", "openssl-libs", "1:3.0.7-2.el9", "openssl-libs|1:3.0.7-1.el9",
		},
		{
			linux("rhel", "9.4", "rpm sudo-python 1.9-1.el9 sudo 1.9-1.el9"),
			"Red Hat:enterprise_linux:9::baseos", "sudo-python", "0:1.9-1.el9_4", "sudo-python|1.9-1.el9",
		},
		{
			linux("rocky", "9.4", "rpm perl-Errno 1.30-1 perl 5.32-1", "rpm perl-libs 4:5.32-1 perl 5.32-1"),
			"Rocky Linux:9", "perl", "4:5.32-2", "perl|4:5.32-1",
		},
		{
			linux("rocky", "9.4", "rpm device-mapper 9:1.02-1 lvm2 2.03-1"),
			"Rocky Linux:9", "lvm2", "9:2.03-2", "lvm2|9:2.03-1",
		},
	} {
		got := on(t, c.machine, advisory("A", c.ecosystem, c.name, "HIGH", c.fixed, "")).Ask("installed=true")
		assert.Equal(t, []string{c.want}, tabletest.Rows(got.Table, "package", "version"))
	}
}

func TestAMachineThatIsNotMatchedNeverReadsAsClean(t *testing.T) {
	const bash = "dpkg bash 5-1 bash 5-1"
	for want, machine := range map[string]sdk.Installed{
		"NOT CHECKED: 1 package of linuxmint 21.3, not matched": linux("linuxmint", "21.3", bash),
		"1 package of debian with no release number":            linux("debian", "", bash),
		"NOT CHECKED: 1 Debian:13 package. No advisories":       linux("debian", "13", bash),
		"1 package of another package manager":                  linux("debian", "12", "rpm a 1 a 1"),
		"1 package with a version that cannot be ordered: a ?":  linux("debian", "12", "dpkg a ? a ?"),
		"1 package from a module stream, not matched: nodejs":   linux("rocky", "9", "rpm nodejs 1-1.module+el9  "),
		"dpkg timed out": {Platform: "linux", Gaps: []string{"dpkg timed out"}},
	} {
		got := on(t, machine, advisory("A", "Debian:12", "bash", "HIGH", "6", "")).Ask("installed=true")
		assert.Equal(t, "nothing", got.Checked, want)
		assert.Contains(t, got.Gaps(), want)
	}
}

func TestProgramsAreListedAndNotMatched(t *testing.T) {
	for _, platform := range []string{"windows", "darwin"} {
		programs := []sdk.Package{{Name: "Zoom", Version: "6"}, {Name: "iTunes", Version: "12"}}
		got := on(t, sdk.Installed{Platform: platform, Rows: programs}).Ask("installed=true")
		assert.Equal(t, []string{"iTunes|12", "Zoom|6"}, tabletest.Rows(got.Table, "program", "version"))
		assert.Equal(t, "nothing", got.Checked)
		assert.Contains(t, got.Gaps(), "NOT CHECKED: 2 programs, listed but not matched")
	}
}

func TestPathAndInstalledExcludeEachOther(t *testing.T) {
	x := on(t, linux("debian", "12"))
	x.Refuses("not both", "path=app", "installed=true")
}

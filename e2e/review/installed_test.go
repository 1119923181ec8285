package review

import (
	"fmt"
	"os/exec"
	"testing"

	"github.com/joho/godotenv"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

// trackerRecord has the form of OSV's records from Debian's security tracker.
const trackerRecord = `{"schema_version": "1.7.3", "id": "DEBIAN-CVE-2020-%[1]d", "modified": "2024-05-06T00:00:00Z",
  "upstream": ["CVE-2020-%[1]d"], "details": "A made-up flaw.",
  "affected": [{
    "package": {"name": "glibc", "ecosystem": %[2]q, "purl": "pkg:deb/debian/glibc?arch=source"},
    "ranges": [{"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": %[3]q}]}],
    "versions": ["2.0-1"], "ecosystem_specific": {"urgency": "not yet assigned"}}],
  "severity": [{"type": "CVSS_V3", "score": "CVSS:3.1/AV:L/AC:L/PR:L/UI:N/S:U/C:H/I:H/A:H"}]}`

func TestThisMachinesPackages(t *testing.T) {
	release, _ := godotenv.Read("/etc/os-release")
	family := map[string]string{"debian": "Debian", "ubuntu": "Ubuntu"}[release["ID"]]
	if family == "" || release["VERSION_ID"] == "" {
		t.Skip("it needs a release of Debian or Ubuntu")
	}
	ecosystem := family + ":" + release["VERSION_ID"]
	version, err := exec.Command("dpkg-query", "--show", "--showformat=${Version}", "libc-bin").Output()
	require.NoError(t, err)
	data := harness.Tree(t, map[string]string{
		"1.json": fmt.Sprintf(trackerRecord, 1, ecosystem, string(version)+"+fix1"),
		"2.json": fmt.Sprintf(trackerRecord, 2, ecosystem, version),
		"3.json": fmt.Sprintf(trackerRecord, 3, family+":1", "99"),
	})
	s := serve(t, t.TempDir(), osvPolicy(data)+kevPolicy(t, "CVE-2020-1"))
	got := s.OK("audit_dependencies", harness.Args{"installed": true})
	assert.Contains(t, got, `{"verdict":"1 vulnerable package: glibc `)
	assert.Contains(t, got, `"totals":{"findings":1,"high":1},"packages":1,"upgradable":1,"exploited":1,`)
	assert.Contains(t, got, fmt.Sprintf(`[["glibc","%s",1,"high","Upgrade to %[1]s+fix1","DEBIAN-CVE-2020-1"`, version))
	assert.NotContains(t, got, "not_checked")
}

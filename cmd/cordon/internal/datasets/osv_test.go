package datasets

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/dependencies/osv"
)

func TestEveryEcosystemThatIsMatchedCanBeDownloaded(t *testing.T) {
	set, err := Find("osv")
	require.NoError(t, err)
	downloads := set.downloads
	for id, name := range osvDistributions {
		release, _ := osv.Release(id, "1.0")
		assert.EqualValues(t, name, release.Family())
		downloads = append(downloads, osvDownloads(name)...)
	}
	for _, ecosystem := range osv.Ecosystems {
		assert.Contains(t, downloads, osvDownloads(string(ecosystem))[0])
	}
}

func TestOnlyTheMachinesOwnDistributionIsDownloaded(t *testing.T) {
	file := filepath.Join(t.TempDir(), "os-release")
	assert.Empty(t, distributionDownloads(file))
	for text, want := range map[string][]download{
		"NAME=\"Rocky Linux\"\n\nID=\"rocky\"\nANSI_COLOR=\"0;32\"\n": {{
			"Rocky Linux/all.zip", "https://osv-vulnerabilities.storage.googleapis.com/Rocky%20Linux/all.zip",
		}},
		"ID=linuxmint\nID_LIKE=\"ubuntu debian\"\n": nil,
	} {
		require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
		assert.Equal(t, want, distributionDownloads(file))
	}
}

func TestTheCatalogueMayBeCSV(t *testing.T) {
	f := newFixture(t, "kev")
	for _, bad := range []string{"cveID,product\n", "id,product\nCVE-2020-1,a\n"} {
		assert.ErrorContains(t, f.addFile("kev.csv", []byte(bad)), "CSV with a cveID column", bad)
	}
	assert.NoError(t, f.addFile("kev.csv", []byte("\ufeff\"cveID\",\"product\"\r\n\"CVE-2020-1\",\"a\"\r\n")))
}

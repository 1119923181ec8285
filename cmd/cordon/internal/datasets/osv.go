package datasets

import (
	"net/url"

	"github.com/joho/godotenv"
)

// osvDistributions has OSV's name for each distribution that audit_dependencies matches, by its ID in os-release.
var osvDistributions = map[string]string{
	"debian": "Debian", "ubuntu": "Ubuntu", "alpine": "Alpine",
	"rhel": "Red Hat", "rocky": "Rocky Linux", "almalinux": "AlmaLinux",
	"opensuse-leap": "openSUSE", "opensuse-tumbleweed": "openSUSE",
}

func osvDownloads(ecosystems ...string) (downloads []download) {
	for _, ecosystem := range ecosystems {
		address := "https://osv-vulnerabilities.storage.googleapis.com/" + url.PathEscape(ecosystem) + "/all.zip"
		downloads = append(downloads, download{ecosystem + "/all.zip", address})
	}
	return downloads
}

// distributionDownloads returns that of the distribution which an os-release file names, if OSV has one.
func distributionDownloads(osRelease string) []download {
	release, _ := godotenv.Read(osRelease) // only Linux has the file
	if distribution, ok := osvDistributions[release["ID"]]; ok {
		return osvDownloads(distribution)
	}
	return nil
}

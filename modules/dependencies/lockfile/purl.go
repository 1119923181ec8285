package lockfile

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"github.com/package-url/packageurl-go"

	"cordon/modules/dependencies/osv"
)

var (
	registries = map[string]osv.Ecosystem{
		"golang": osv.Go, "npm": osv.NPM, "pypi": osv.PyPI, "cargo": osv.Crates, "nuget": osv.NuGet,
		"maven": Maven, "gem": rubyGems, "composer": packagist,
	}
	codeNames = map[string]string{
		"stretch": "9", "buster": "10", "bullseye": "11", "bookworm": "12", "trixie": "13", "forky": "14",
		"xenial": "16.04", "bionic": "18.04", "focal": "20.04", "jammy": "22.04", "noble": "24.04", "resolute": "26.04",
	}
)

// packageOf names a component as OSV does, from its package URL. The URL is never quoted: it can hold a password.
func (v *inventory) packageOf(c component) Package {
	p := Package{Name: c.name, Line: c.line}
	if c.purl == "" {
		p.Unmatched = "with no package URL"
		return p
	}
	purl, err := packageurl.FromString(c.purl)
	if err != nil {
		p.Unmatched = "whose package URL is not valid"
		return p
	}
	p.Name, p.Version = path.Join(purl.Namespace, purl.Name), cmp.Or(purl.Version, c.version)
	p.Ecosystem = registries[purl.Type]
	switch purl.Type {
	case "deb", "apk", "alpine":
		return v.distributionPackage(c, purl)
	case "maven":
		p.Name, p.Version = purl.Namespace+":"+purl.Name, mavenRelease(p.Version)
		if purl.Namespace == "" {
			p.Unmatched = "whose package URL is not valid"
		}
	case "gem":
		p.Version = gemRelease(p.Version)
	case "composer":
		p.Version = composerRelease(p.Version)
	case "golang", "npm":
		p.Name = c.spelling(purl)
		if p.Name == "stdlib" && p.Ecosystem == osv.Go {
			p.Version = strings.TrimPrefix(p.Version, "go")
		}
	}
	if p.Ecosystem == "" {
		p.Name, p.Unmatched = purl.Type+"/"+p.Name, "of an ecosystem that this tool does not match"
	}
	return p
}

// spelling returns the name with its capitals, which count for Go and npm, but which parsing a package URL drops.
func (c component) spelling(purl packageurl.PackageURL) string {
	name := path.Join(purl.Namespace, purl.Name)
	// Some tools put the end of a Go module's path in the subpath.
	if strings.EqualFold(c.name, name) || strings.EqualFold(c.name, path.Join(name, purl.Subpath)) {
		return c.name
	}
	_, written, _ := strings.Cut(c.purl, "/")
	written, _ = url.PathUnescape(written) // empty if it is not valid
	if written = written[:min(len(name), len(written))]; strings.EqualFold(written, name) {
		return written
	}
	return name
}

// distributionPackage returns the source package, which is what a distribution's advisories name.
func (v *inventory) distributionPackage(c component, purl packageurl.PackageURL) Package {
	qualifiers := purl.Qualifiers.Map()
	p := Package{Name: purl.Name, Line: c.line}
	vendor := cmp.Or(purl.Namespace, purl.Type)
	p.Ecosystem = distribution(vendor, cmp.Or(qualifiers["distro"], qualifiers["os_version"]))
	if p.Ecosystem == "" {
		p.Unmatched = "whose package URL names no release of Debian, Ubuntu or Alpine"
		return p
	}
	upstream, upstreamVersion, _ := strings.Cut(cmp.Or(qualifiers["upstream"], qualifiers["source"]), "@")
	sourceVersion := withEpoch(c.source.epoch, c.source.version)
	if c.source.release != "" {
		sourceVersion += "-" + c.source.release
	}
	source := cmp.Or(upstream, qualifiers["origin"], c.source.name)
	binaryVersion := withEpoch(qualifiers["epoch"], cmp.Or(purl.Version, c.version))
	p.Name = cmp.Or(source, purl.Name)
	p.Version = cmp.Or(upstreamVersion, qualifiers["sourceversion"], sourceVersion, binaryVersion)
	v.hasDistribution = true
	v.hasSources = v.hasSources || source != "" || qualifiers["arch"] == "source"
	return p
}

func withEpoch(epoch, version string) string {
	if epoch == "" || version == "" || strings.Contains(version, ":") {
		return version
	}
	return epoch + ":" + version
}

// distribution takes a release such as debian-12.5, jammy or 3.19.1. It returns "" for one that it does not know.
func distribution(vendor, release string) osv.Ecosystem {
	release = strings.TrimPrefix(strings.ToLower(release), vendor+"-")
	release = cmp.Or(codeNames[release], strings.TrimPrefix(release, "v"))
	major, rest, _ := strings.Cut(release, ".")
	minor, _, _ := strings.Cut(rest, ".")
	switch {
	case vendor == "debian" && isNumber(major):
		return osv.Ecosystem("Debian:" + major)
	case vendor == "ubuntu" && isNumber(major) && isNumber(minor):
		return osv.Ecosystem("Ubuntu:" + major + "." + minor)
	case vendor == "alpine" && isNumber(major) && isNumber(minor):
		return osv.Ecosystem("Alpine:v" + major + "." + minor)
	}
	return ""
}

// isNumber takes one or two digits, as a release's numbers have.
func isNumber(text string) bool {
	return text != "" && len(text) <= 2 && strings.Trim(text, "0123456789") == ""
}

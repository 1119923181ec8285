package osv

import "strings"

// Release returns the ecosystem of a machine, from the ID and VERSION_ID of its os-release. It reports false for any
// other distribution: a derivative builds its own versions, and OSV files SUSE Linux Enterprise under products and
// modules that os-release does not name.
func Release(id, version string) (Ecosystem, bool) {
	major, rest, _ := strings.Cut(version, ".")
	minor, _, _ := strings.Cut(rest, ".")
	var family Ecosystem
	release := major
	switch id {
	case "debian":
		family = Debian
	case "ubuntu":
		family, release = Ubuntu, version
	case "alpine":
		family, release = Alpine, "v"+major+"."+minor
	case "rhel":
		family = RedHat
	case "rocky":
		family = Rocky
	case "almalinux":
		family = Alma
	case "opensuse-leap":
		family, release = OpenSUSE, "Leap "+version
	case "opensuse-tumbleweed":
		family, release = OpenSUSE, "Tumbleweed"
	}
	return family + ":" + Ecosystem(release), family != "" && isNumber(major)
}

const ubuntuPro = "Ubuntu:Pro:"

// parseEcosystem takes an advisory's name for an ecosystem, and gives one name to all that describe the same machines.
// It reports false if no package is ever matched against it, as for a product with builds of its own.
func parseEcosystem(name string) (Ecosystem, bool) {
	e := Ecosystem(name)
	family := e.Family()
	switch {
	case family == e:
		return e, e.Set() != 0
	case !family.IsDistribution():
		return family, family.Set() != 0 // the suffix is a repository, as in Maven:https://maven.google.com
	}
	release := name[len(family)+1:]
	switch family {
	case Ubuntu: // Ubuntu:22.04:LTS and Ubuntu:Pro:22.04:LTS, but not Ubuntu:Pro:FIPS:22.04:LTS
		release = strings.TrimSuffix(strings.TrimPrefix(release, "Pro:"), ":LTS")
		return Ubuntu + ":" + Ecosystem(release), !strings.Contains(release, ":")
	case RedHat: // Red Hat:enterprise_linux:9::baseos and Red Hat:enterprise_linux:10.1, but not Red Hat:rhel_eus:9.4
		rest := cursor(release)
		if rest.take("enterprise_linux:") == "" {
			return e, false
		}
		return RedHat + ":" + Ecosystem(rest.digits()), true
	case OpenSUSE:
		return Ecosystem(strings.TrimSuffix(name, " NonFree")), true
	}
	return e, true
}

// UsesRPM reports whether e's versions are those of RPM.
func (e Ecosystem) UsesRPM() bool {
	family := e.Family()
	return family == RedHat || family == Rocky || family == Alma || family == OpenSUSE
}

// IsModular reports whether a version is that of an RPM from a module stream, such as nodejs:18. Its
// name is that of the same package in every other stream, and OSV does not say which one an advisory is about.
func (e Ecosystem) IsModular(version string) bool {
	return e.UsesRPM() && (strings.Contains(version, ".module+") || strings.Contains(version, ".module_"))
}

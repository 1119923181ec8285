// Package osv matches packages against advisories in the OSV format
// (https://ossf.github.io/osv-schema/). It trusts neither side: both come from files.
package osv

import (
	"slices"
	"strings"
)

// Ecosystem is a package registry or a distribution, spelled as OSV spells it.
// That of a distribution's package also names the release, as Release writes it: "Debian:12".
type Ecosystem string

// The registries whose versions this package can order.
const (
	Go        Ecosystem = "Go"
	NPM       Ecosystem = "npm"
	PyPI      Ecosystem = "PyPI"
	Crates    Ecosystem = "crates.io"
	NuGet     Ecosystem = "NuGet"
	Maven     Ecosystem = "Maven"
	RubyGems  Ecosystem = "RubyGems"
	Packagist Ecosystem = "Packagist"
)

// The distributions whose versions this package can order.
const (
	Debian   Ecosystem = "Debian"
	Ubuntu   Ecosystem = "Ubuntu"
	Alpine   Ecosystem = "Alpine"
	RedHat   Ecosystem = "Red Hat"
	Rocky    Ecosystem = "Rocky Linux"
	Alma     Ecosystem = "AlmaLinux"
	OpenSUSE Ecosystem = "openSUSE"
)

// Ecosystems lists them all, the distributions last. OSV has one download for each.
var Ecosystems = [...]Ecosystem{
	Go, NPM, PyPI, Crates, NuGet, Maven, RubyGems, Packagist,
	Debian, Ubuntu, Alpine, RedHat, Rocky, Alma, OpenSUSE,
}

// A Set has a bit for each of some Ecosystems.
type Set uint32

// All is the set of all the Ecosystems.
const All Set = 1<<len(Ecosystems) - 1

// registries is the set of those that are not distributions.
var registries = Debian.Set() - 1

// Family returns e without its release.
func (e Ecosystem) Family() Ecosystem {
	family, _, _ := strings.Cut(string(e), ":")
	return Ecosystem(family)
}

// Set returns the set of e's family alone. It is empty if that is not among the Ecosystems.
func (e Ecosystem) Set() Set {
	if i := slices.Index(Ecosystems[:], e.Family()); i >= 0 {
		return 1 << i
	}
	return 0
}

// IsDistribution reports whether e is a distribution, or a release of one.
func (e Ecosystem) IsDistribution() bool { return e.Set()&^registries != 0 }

// Canonical gives one spelling to all the names that the registry takes for one package.
func (e Ecosystem) Canonical(name string) string {
	switch e {
	case PyPI, Crates, NuGet, Packagist:
		name = strings.ToLower(name)
	}
	if e == PyPI || e == Crates {
		name = strings.Join(strings.FieldsFunc(name, isSeparator), "-")
	}
	return name
}

func isSeparator(r rune) bool { return r == '-' || r == '_' || r == '.' }

// Package osv matches packages against advisories in the OSV format
// (https://ossf.github.io/osv-schema/). It trusts neither side: both come from files.
package osv

import (
	"slices"
	"strings"
)

// Ecosystem is a package registry, spelled as OSV spells it.
type Ecosystem string

// The ecosystems whose versions this package can order.
const (
	Go     Ecosystem = "Go"
	NPM    Ecosystem = "npm"
	PyPI   Ecosystem = "PyPI"
	Crates Ecosystem = "crates.io"
	NuGet  Ecosystem = "NuGet"
)

// Ecosystems lists them all.
var Ecosystems = [...]Ecosystem{Go, NPM, PyPI, Crates, NuGet}

// A Set has a bit for each of some Ecosystems.
type Set uint8

// All is the set of all the Ecosystems.
const All Set = 1<<len(Ecosystems) - 1

// Set returns the set of e alone. It is empty if e is not among the Ecosystems.
func (e Ecosystem) Set() Set {
	if i := slices.Index(Ecosystems[:], e); i >= 0 {
		return 1 << i
	}
	return 0
}

// Canonical gives one spelling to all the names that the registry takes for one package.
func (e Ecosystem) Canonical(name string) string {
	switch e {
	case PyPI, Crates, NuGet:
		name = strings.ToLower(name)
	}
	if e == PyPI || e == Crates {
		name = strings.Join(strings.FieldsFunc(name, isSeparator), "-")
	}
	return name
}

func isSeparator(r rune) bool { return r == '-' || r == '_' || r == '.' }

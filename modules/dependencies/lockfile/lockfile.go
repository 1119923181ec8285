// Package lockfile lists the packages that a project's lock files pin. It
// trusts nothing in them. What it cannot pin to a version it still lists, with
// the reason, so that no package drops out of an audit unseen.
package lockfile

import (
	"bytes"
	"cmp"
	"fmt"
	"unicode/utf8"

	"cordon/modules/dependencies/osv"
)

// Package is one entry of a lock file.
type Package struct {
	Name    string
	Version string // empty if the file pins none
	Line    int
	Local   bool // the project's own code, which no registry has advisories for
	// Ecosystem is set by an SBOM. Any other file's packages are of the file's ecosystem.
	Ecosystem osv.Ecosystem
	// Unmatched, if set, says why the package cannot be looked for. It follows "2 packages".
	Unmatched string
}

// File is what a lock file lists.
type File struct {
	Packages []Package
	Includes []string // other files of the same format, relative to this one
	Caveat   string   // what the file is without, if that limits the audit
}

// directOnly is the Caveat of a manifest.
const directOnly = "transitive dependencies, which were not checked"

// Format is a kind of lock file.
type Format struct {
	// Ecosystem is empty for an SBOM.
	Ecosystem osv.Ecosystem
	Role      Role
	parse     func(text []byte, g *guard) (File, error)
}

// A Role is how much of a project a format speaks for.
type Role int

// The roles.
const (
	// Lock lists all that the project in its folder uses.
	Lock Role = iota
	// BuildLock lists all that the projects in and below its folder use.
	BuildLock
	// List may be for anything, so it speaks for no manifest that it does not name.
	List
	// Manifest lists direct dependencies, which a lock file may cover.
	Manifest
	// POM is a Maven manifest, which may need others of its Reactor.
	POM
	// Inventory speaks for nothing but itself.
	Inventory
)

// IsManifest reports whether a file of this format is to be read after the other files of its project.
func (f Format) IsManifest() bool { return f.Role == Manifest || f.Role == POM }

// CoversManifests reports whether a file of this format may stand for a Manifest's dependencies.
func (f Format) CoversManifests() bool {
	return f.Role != Inventory && (f.Ecosystem == osv.PyPI || f.Ecosystem == Maven)
}

// Parse reads a file of this format. It calls check now and then, and stops with its error.
func (f Format) Parse(text []byte, check func() error) (File, error) {
	g := &guard{check: check}
	file, err := f.parse(text, g)
	if g.err != nil || len(file.Packages) > maxPackages {
		return File{}, cmp.Or(g.err, errTooMany)
	}
	return file, err
}

// lineCounter turns offsets, given in rising order, into line numbers in one pass.
type lineCounter struct {
	text          []byte
	offset, lines int
}

func (c *lineCounter) at(offset int) int {
	if offset = min(offset, len(c.text)); offset > c.offset {
		c.lines += bytes.Count(c.text[c.offset:offset], []byte("\n"))
		c.offset = offset
	}
	return c.lines + 1
}

// validUTF8 copies text only if it has bytes to replace.
func validUTF8(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	return bytes.ToValidUTF8(text, []byte("?"))
}

// unexpected names a line without quoting it, since a lock file's URLs can hold passwords.
func unexpected(line int, what string) error {
	return fmt.Errorf("line %d is not %s", line, what)
}

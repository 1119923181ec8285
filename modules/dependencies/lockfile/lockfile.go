// Package lockfile lists the packages that a project's lock files pin. It
// trusts nothing in them. What it cannot pin to a version it still lists, with
// the reason, so that no package drops out of an audit unseen.
package lockfile

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"cordon/modules/dependencies/osv"
)

// Package is one entry of a lock file.
type Package struct {
	Name    string
	Version string // empty if the file pins none
	Line    int
	Local   bool // the project's own code, which no registry has advisories for
}

// File is what a lock file lists.
type File struct {
	Packages []Package
	Includes []string // other files of the same format, relative to this one
	Caveat   string   // what the file is without, if that limits the audit
}

// Format is a kind of lock file.
type Format struct {
	Ecosystem osv.Ecosystem
	parse     func(text []byte, g *guard) (File, error)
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

var (
	// Requirements is the format of pip.
	Requirements = Format{osv.PyPI, parseRequirements}

	formats = map[string]Format{
		"go.mod":              {osv.Go, parseGoMod},
		"package-lock.json":   {osv.NPM, parsePackageLock},
		"npm-shrinkwrap.json": {osv.NPM, parsePackageLock},
		"yarn.lock":           {osv.NPM, parseYarn},
		"pnpm-lock.yaml":      {osv.NPM, parsePnpm},
		"poetry.lock":         {osv.PyPI, parsePythonLock},
		"uv.lock":             {osv.PyPI, parsePythonLock},
		"pdm.lock":            {osv.PyPI, parsePythonLock},
		"pipfile.lock":        {osv.PyPI, parsePipfileLock},
		"cargo.lock":          {osv.Crates, parseCargoLock},
		"packages.lock.json":  {osv.NuGet, parseNuGetLock},
		"packages.config":     {osv.NuGet, parsePackagesConfig},
	}
)

// Names lists the formats for a person.
const Names = "go.mod, package-lock.json, yarn.lock, pnpm-lock.yaml, requirements.txt, poetry.lock, uv.lock, " +
	"pdm.lock, Pipfile.lock, Cargo.lock, packages.lock.json and packages.config"

// FormatOf recognises a lock file by its path, in any case.
func FormatOf(file string) (Format, bool) {
	folder, name := path.Split(strings.ToLower(file))
	switch {
	case path.Ext(name) == ".txt" && (strings.Contains(name, "requirements") || path.Base(folder) == "requirements"):
		return Requirements, true
	case strings.HasPrefix(name, "packages.") && strings.HasSuffix(name, ".lock.json"):
		name = "packages.lock.json" // NuGet also takes packages.PROJECT.lock.json
	}
	format, ok := formats[name]
	return format, ok
}

// Declares recognises a file that names dependencies but is not read here. It
// returns the ecosystem whose lock file would cover it, or "" if none could.
func Declares(file string) (osv.Ecosystem, bool) {
	name := strings.ToLower(path.Base(file))
	switch name {
	case "package.json":
		return osv.NPM, true
	case "pyproject.toml", "pipfile", "setup.py":
		return osv.PyPI, true
	case "cargo.toml":
		return osv.Crates, true
	case "pom.xml", "build.gradle", "build.gradle.kts", "gemfile.lock", "composer.lock", "bun.lock", "bun.lockb",
		"deno.lock", "pubspec.lock", "mix.lock", "package.resolved", "podfile.lock", "conan.lock", "pylock.toml", "paket.lock",
		"environment.yml", "environment.yaml", "conda-lock.yml", "pixi.lock":
		return "", true
	}
	switch path.Ext(name) {
	case ".csproj", ".fsproj", ".vbproj":
		return osv.NuGet, true
	case ".in": // what pip-compile makes a requirements file from
		format, ok := FormatOf(file[:len(file)-len(path.Ext(file))] + ".txt")
		return format.Ecosystem, ok
	}
	return "", false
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

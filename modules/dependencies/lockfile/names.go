package lockfile

import (
	"path"
	"slices"
	"strings"

	"cordon/modules/dependencies/osv"
)

const (
	// Maven is the ecosystem of Maven's and Gradle's files.
	Maven     osv.Ecosystem = "Maven"
	rubyGems  osv.Ecosystem = "RubyGems"
	packagist osv.Ecosystem = "Packagist"
)

var (
	requirements = Format{osv.PyPI, List, parseRequirements}
	sbom         = Format{"", Inventory, parseSBOM}

	// formats is keyed by usualName.
	formats = map[string]Format{
		"go.mod":                      {osv.Go, Lock, parseGoMod},
		"package-lock.json":           {osv.NPM, Lock, parsePackageLock},
		"npm-shrinkwrap.json":         {osv.NPM, Lock, parsePackageLock},
		"yarn.lock":                   {osv.NPM, Lock, parseYarn},
		"pnpm-lock.yaml":              {osv.NPM, Lock, parsePnpm},
		"bun.lock":                    {osv.NPM, Lock, parseBun},
		"requirements.txt":            requirements,
		"poetry.lock":                 {osv.PyPI, Lock, parsePythonLock},
		"uv.lock":                     {osv.PyPI, Lock, parsePythonLock},
		"pdm.lock":                    {osv.PyPI, Lock, parsePythonLock},
		"pipfile.lock":                {osv.PyPI, Lock, parsePipfileLock},
		"pylock.toml":                 {osv.PyPI, Lock, parsePylock},
		"pyproject.toml":              {osv.PyPI, Manifest, parsePyproject},
		"cargo.lock":                  {osv.Crates, Lock, parseCargoLock},
		"packages.lock.json":          {osv.NuGet, Lock, parseNuGetLock},
		"packages.config":             {osv.NuGet, Lock, parsePackagesConfig},
		"pom.xml":                     {Maven, POM, parseLonePOM},
		"gradle.lockfile":             {Maven, Lock, parseGradleLock},
		"buildscript-gradle.lockfile": {Maven, Inventory, parseGradleLock},
		"settings-gradle.lockfile":    {Maven, Inventory, parseGradleLock},
		"verification-metadata.xml":   {Maven, BuildLock, parseGradleVerification},
		"libs.versions.toml":          {Maven, Manifest, parseGradleCatalog},
		"build.gradle":                {Maven, Manifest, parseGradleScript},
		"gemfile.lock":                {rubyGems, Lock, parseGemfileLock},
		"composer.lock":               {packagist, Lock, parseComposerLock},
		"bom.json":                    sbom,
	}

	// otherNames has the globs of a format's other names. The first that fits counts.
	otherNames = []struct {
		usual string
		globs []string
	}{
		{"requirements.txt", []string{"*requirements*.txt", "*constraints*.txt"}},
		{"requirements.txt", []string{"requirements*.lock", "*requirements*.pip"}},
		{"packages.lock.json", []string{"packages.*.lock.json"}},
		{"pylock.toml", []string{"pylock.*.toml"}},
		{"pom.xml", []string{"*.pom", "pom-*.xml"}},
		{"libs.versions.toml", []string{"*.versions.toml"}},
		{"build.gradle", []string{"*.gradle", "*.gradle.kts"}},
		{"gemfile.lock", []string{"gems.locked", "*gemfile*.lock"}},
		{"bom.json", []string{"*.spdx", "*.sbom"}},
	}
)

// Names lists the formats for a person.
const Names = "go.mod, package-lock.json, yarn.lock, pnpm-lock.yaml, bun.lock, requirements.txt, pyproject.toml, " +
	"pylock.toml, poetry.lock, uv.lock, pdm.lock, Pipfile.lock, Cargo.lock, packages.lock.json, packages.config, " +
	"pom.xml, build.gradle, gradle.lockfile, Gemfile.lock, composer.lock, and CycloneDX or SPDX files"

// FormatOf recognises a lock file by its path, in any case.
func FormatOf(file string) (Format, bool) {
	format, ok := formats[usualName(strings.ToLower(file))]
	return format, ok
}

// FormatOfAny is for a file that was asked for or included, and so may have any name.
// A requirements file is told by its extension, and an SBOM by its content.
func FormatOfAny(file string) Format {
	if format, ok := FormatOf(file); ok {
		return format
	}
	if MayBeRequirements(file) {
		return Format{osv.PyPI, List, parseRequirementsOrSBOM}
	}
	return sbom
}

// MayBeRequirements reports whether a file has an extension that pip's files have, or a name like requirements.prod.
func MayBeRequirements(file string) bool {
	name := strings.ToLower(path.Base(file))
	switch extension := path.Ext(name); extension {
	case ".txt", ".in", ".pip":
		return true
	case ".md", ".rst", ".adoc", ".html", ".py", ".pyc", ".yml", ".yaml", ".json", ".xml":
		return false
	}
	return strings.HasPrefix(name, "requirements") || strings.HasSuffix(name, ".requirements")
}

func parseRequirementsOrSBOM(text []byte, g *guard) (File, error) {
	if sbomParser(text) != nil {
		return parseSBOM(text, g)
	}
	return parseRequirements(text, g)
}

// usualName takes a path in lower case.
func usualName(file string) string {
	name, folder, extension := path.Base(file), path.Base(path.Dir(file)), path.Ext(file)
	switch {
	case formats[name].parse != nil:
		return name
	case extension == ".txt" && (folder == "requirements" || folder == "constraints"):
		return "requirements.txt"
	case extension == ".lockfile" && folder == "dependency-locks":
		return "gradle.lockfile"
	case (extension == ".json" || extension == ".xml") && namesSBOM(name):
		return "bom.json"
	}
	for _, other := range otherNames {
		if fitsAny(other.globs, name) {
			return other.usual
		}
	}
	return name
}

// fitsAny takes globs whose only wildcard is *, and which end in plain text.
func fitsAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		// This runs for every file of a project, and most fail the quicker test.
		if !strings.HasSuffix(name, glob[strings.LastIndexByte(glob, '*')+1:]) {
			return false
		}
		fits, _ := path.Match(glob, name) // the globs are valid
		return fits
	})
}

// namesSBOM reports whether a word of a file's name marks it, as in app.cdx.json or app-1.0-cyclonedx.xml.
func namesSBOM(name string) bool {
	words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(".-_ ", r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"bom", "sbom", "cdx", "cyclonedx", "spdx"}, word)
	})
}

// ProjectFolder returns the folder of the project that a file belongs to. Gradle keeps some files below that.
func ProjectFolder(file string) string {
	folder := path.Dir(file)
	if path.Base(folder) == "dependency-locks" {
		folder = path.Dir(folder)
	}
	if format, _ := FormatOf(file); format.Ecosystem == Maven && path.Base(folder) == "gradle" {
		return path.Dir(folder)
	}
	return folder
}

// unreadManifests has the globs of the files that name dependencies but are not read here,
// by the ecosystem whose lock file would cover them.
var unreadManifests = []struct {
	ecosystem osv.Ecosystem
	globs     []string
}{
	{osv.NPM, []string{"package.json"}},
	{osv.PyPI, []string{"pipfile", "setup.py", "setup.cfg"}},
	{osv.Crates, []string{"cargo.toml"}},
	{osv.NuGet, []string{"*.csproj", "*.fsproj", "*.vbproj", "directory.packages.props"}},
	{rubyGems, []string{"gemfile", "gems.rb", "*.gemfile", "*.gemspec"}},
	{packagist, []string{"composer.json"}},
	{"", []string{
		"gopkg.toml", "gopkg.lock", "glide.yaml", "glide.lock", "godeps.json",
		"bun.lockb", "deno.json", "deno.jsonc", "deno.lock", "bower.json", "package.json5", "shrinkwrap.yaml",
		"environment.yml", "environment.yaml", "environment-*.yml", "conda.yaml", "*conda-lock.yml",
		"pixi.toml", "pixi.lock", "*.py.lock",
		"paket.dependencies", "paket.lock", "*.nuspec", "*.deps.json",
		"build.sbt", "build.sc", "build.mill", "ivy.xml", "project.clj", "deps.edn",
		"maven_install.json", "module.bazel",
		"mix.exs", "mix.lock", "rebar.config", "rebar.lock", "gleam.toml", "pubspec.yaml", "pubspec.lock",
		"package.swift", "package.resolved", "podfile", "podfile.lock", "*.podspec", "cartfile", "cartfile.resolved",
		"conanfile.txt", "conanfile.py", "conan.lock", "vcpkg.json",
		"*.cabal", "cabal.project.freeze", "stack.yaml", "stack.yaml.lock",
		"renv.lock", "cpanfile", "cpanfile.snapshot",
		"project.toml", "manifest.toml", "*.opam", "*.rockspec", "*.nimble", "shard.yml", "build.zig.zon", "elm.json",
	}},
}

// Declares recognises a file that names dependencies but is not read here. It
// returns the ecosystem whose lock file would cover it, or "" if none could.
func Declares(file string) (osv.Ecosystem, bool) {
	file = strings.ToLower(file)
	if stem, ok := strings.CutSuffix(file, ".in"); ok { // what pip-compile makes a requirements file from
		format, ok := FormatOf(stem + ".txt")
		return format.Ecosystem, ok
	}
	name := path.Base(file)
	for _, manifests := range unreadManifests {
		if fitsAny(manifests.globs, name) {
			return manifests.ecosystem, true
		}
	}
	return "", false
}

// Unread recognises a file that holds or lists packages in a form that is not read here.
// It returns what the file is, and what to do about it.
func Unread(file string) (noun, advice string, ok bool) {
	name := strings.ToLower(path.Base(file))
	switch path.Ext(name) {
	case ".jar", ".war", ".ear", ".aar", ".whl", ".egg", ".gem", ".nupkg", ".phar":
		return "packed library or program file", "not opened (give an SBOM of each)", true
	case ".yaml", ".yml", ".rdf":
		return "SPDX file", "in YAML or RDF (convert each to JSON)", strings.Contains(name, ".spdx.")
	}
	return "", "", false
}

package lockfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each wanted package is name@version:line, with a * if it is the project's own.
type sample struct{ name, text, want string }

var samples = []sample{
	{"go.mod", `module m
go 1.22
toolchain go1.23rc1
require (
	a.test/kept v1.0.0 // indirect
	a.test/forked v1.0.0
	a.test/local v1.0.0
)
replace a.test/forked => b.test/fork v1.2.0
replace a.test/local => ../local
replace a.test/kept v0.9.0 => b.test/unused v1.0.0
`, "a.test/kept@v1.0.0:5 b.test/fork@v1.2.0:9 ../local@:10* stdlib@1.23.0-rc.1:3 toolchain@1.23.0-rc.1:3"},
	{"package-lock.json", `{"lockfileVersion": 2, "packages": {
"": {"name": "app"},
"node_modules/a": {"version": "1.0.0"},
"node_modules/a/node_modules/@s/b": {"version": "2.0.0"},
"node_modules/alias": {"name": "real", "version": "3.0.0"},
"node_modules/web": {"link": true, "resolved": "apps/web"},
"apps/web": {"version": "0.1.0"}
}, "dependencies": {"a": {"version": "1.0.0"}}}`, "a@1.0.0:3 @s/b@2.0.0:4 real@3.0.0:5 apps/web@0.1.0:7*"},
	{"npm-shrinkwrap.json", `{"lockfileVersion": 1, "dependencies": {
"a": {"version": "1.0.0", "dependencies": {
  "b": {"version": "npm:@s/c@2.0.0"}}},
"git": {"version": "github:o/r#abc"}}}`, "@s/c@2.0.0:3 a@1.0.0:2 git@:4"},
	{"yarn.lock", `# yarn lockfile v1

"@s/a@^1.0.0", "@s/a@^1.1.0":
  version "1.1.0"
  dependencies:
    version "^9.0.0"

"alias@npm:real@^2":
  version "2.0.0"
"bare@npm:lodash":
  version "4.0.0"
`, "@s/a@1.1.0:3 real@2.0.0:8 lodash@4.0.0:10"},
	{"yarn.lock", `__metadata:
  version: 8
"a@npm:^1.0.0, a@npm:latest":
  version: 1.0.1
"b@npm:latest":
  version: 2.0.0
"app@workspace:.":
  version: 0.0.0-use.local
`, "a@1.0.1:3 b@2.0.0:5 app@0.0.0-use.local:7*"},
	{"pnpm-lock.yaml", "lockfileVersion: 5.4\npackages:\n  /@s/a_b/1.0.0_p@2.0.0:\n    dev: true\n", "@s/a_b@1.0.0:3"},
	{"pnpm-lock.yaml", "lockfileVersion: '6.0'\npackages:\n  /@s/a@1.0.0(@s/p@2.0.0):\n    dev: true\n", "@s/a@1.0.0:3"},
	{"pnpm-lock.yaml", "lockfileVersion: '9.0'\npackages:\n  '@s/a@1.0.0': {}\n---\nlockfileVersion: '9.0'\npackages:\n  b@2.0.0: {}\n", "@s/a@1.0.0:3 b@2.0.0:7"},
	{"requirements/dev.txt", `# pins
Django[argon2] == 3.2.1 ; python_version == "3.9"  # web
flask>=1.0; python_version=="3.9"
six==1.*
jinja2==2.10 \
    --hash=sha256:00
--index-url https://pypi.test
-e .
-e git+https://me:pw@host/r.git
wheel @ https://host/w.zip?a==1
idna>=2,==2.5
`, "Django@3.2.1:2 flask@:3 six@:4 jinja2@2.10:5 (unnamed)@:8* (unnamed)@:9 wheel@:10 idna@2.5:11"},
	{"poetry.lock", `[[package]]
name = "a"
version = "1.0"
description = """
name = "decoy"
"""
[package.dependencies]
version = "9"
[[package]]
name = "own"
version = "0.1"
[package.source]
type = "directory"
`, "a@1.0:2 own@0.1:10*"},
	{"uv.lock", "version = 1\n[[package]]\nname = \"a\"\nversion = \"1\"\nsource = { registry = \"r\" }\n[[package]]\nname = \"own\"\nsource = { editable = \".\" }\n", "a@1:3 own@:7*"},
	{"Cargo.lock", "[[package]]\nname = \"a\"\nversion = \"1.0.0\"\nsource = \"registry+r\"\n[[package]]\nname = \"own\"\nversion = \"0.1.0\"\n", "a@1.0.0:2 own@0.1.0:6*"},
	{"Pipfile.lock", `{"_meta": {"a": 1}, "default": {"a": {"version": "==1.0"}}, "develop": {"b": {"git": "g"}}}`, "a@1.0:1 b@:1"},
	{"packages.App.lock.json", `{"version": 1, "dependencies": {"net8.0": {
"A.B": {"type": "Direct", "resolved": "1.0.0"},
"own": {"type": "Project"}}}}`, "A.B@1.0.0:2 own@:3*"},
	{"packages.config", "<?xml version=\"1.0\" encoding=\"utf-16\"?>\n<packages>\n<package id=\"A\" version=\"1.0\" />\n</packages>", "A@1.0:3"},
}

func parse(t testing.TB, name, text string) (File, error) {
	format, ok := FormatOf("project/" + name)
	require.True(t, ok, name)
	return format.Parse([]byte(text), func() error { return nil })
}

func TestFormats(t *testing.T) {
	for _, sample := range samples {
		for _, ending := range []string{"\n", "\r\n"} {
			file, err := parse(t, sample.name, strings.ReplaceAll(sample.text, "\n", ending))
			require.NoError(t, err, sample.name)
			var got []string
			for _, p := range file.Packages {
				got = append(got, fmt.Sprintf("%s@%s:%d%s", p.Name, p.Version, p.Line, map[bool]string{true: "*"}[p.Local]))
			}
			assert.Equal(t, sample.want, strings.Join(got, " "), sample.name)
		}
	}
}

func TestADamagedFileIsAnErrorAndNotAnEmptyList(t *testing.T) {
	const conflict = "<<<<<<< HEAD\n"
	for _, c := range []struct{ name, text, want string }{
		{"go.mod", "module m\n" + conflict, "line 2"},
		{"package-lock.json", `{"packages": {"node_modules/a": {"vers`, "cut short"},
		{"package-lock.json", "", "cut short"},
		{"package-lock.json", `{"name": "a package.json"}`, "no lockfileVersion"},
		{"package-lock.json", strings.Repeat(`{"dependencies": {"a": `, 1000), "nested too deeply"},
		{"yarn.lock", "a@1:\n  version \"1\"\n" + conflict, "line 3"},
		{"pnpm-lock.yaml", "some text", "no lockfileVersion"},
		{"requirements.txt", "a\x00=\x00=\x001\x00", "UTF-16"},
		{"Cargo.lock", "[[package]]\n" + conflict, "line 2"},
		{"Cargo.lock", `package = [{name = "a"}]`, "[[package]]"},
		{"packages.lock.json", "[]", "expected an object"},
		{"packages.config", "text", "no <packages>"},
	} {
		_, err := parse(t, c.name, c.text)
		assert.ErrorContains(t, err, c.want, c.name)
	}
}

func TestWhatAFileLeavesOut(t *testing.T) {
	file, err := parse(t, "requirements.txt", "-r base.txt\n--requirement=..\\more.txt\n")
	require.NoError(t, err)
	assert.Equal(t, []string{"base.txt", "../more.txt"}, file.Includes)

	file, err = parse(t, "go.mod", "module m\ngo 1.16\n")
	require.NoError(t, err)
	assert.Regexp(t, "standard library.*indirect", file.Caveat)
}

func TestEveryParserThatStreamsCanBeStopped(t *testing.T) {
	late := errors.New("late")
	for name, parts := range map[string][3]string{
		"npm-shrinkwrap.json":   {`{"lockfileVersion": "`, "a", `"}`},
		"long-requirements.txt": {"a==1", " ,", ""},
		"package-lock.json":     {`{"packages": {`, `"node_modules/a": {},`, `"": {}}}`},
		"yarn.lock":             {"", "a@1:\n", ""},
		"pnpm-lock.yaml":        {"lockfileVersion: 9\npackages:\n", "  " + strings.Repeat("a", 600) + "@1: {}\n", ""},
		"requirements.txt":      {"", "a==1\n", ""},
		"Cargo.lock":            {"", "[[package]]\n", ""},
		"Pipfile.lock":          {`{"default": {`, `"a": {},`, `"b": {}}}`},
		"packages.lock.json":    {`{"dependencies": {"net8.0": {`, `"a": {},`, `"b": {}}}}`},
		"packages.config":       {"<packages>", "<package/>", "</packages>"},
		"bun.lock":              {`{"packages": {`, `"a": [],`, `}}`},
		"pylock.toml":           {"", "[[packages]]\n", ""},
		"pyproject.toml":        {"", "[[a]]\n", ""},
		"pom.xml":               {"<project>", "<a/>", "</project>"},
		"gradle.lockfile":       {"", "a:b:1=c\n", ""},
		"build.gradle":          {"", "a ", ""},
		"Gemfile.lock":          {"GEM\n", "    a (1)\n", ""},
		"composer.lock":         {`{"packages": [`, `{},`, `{}]}`},
		"bom.json":              {`{"components": [`, `{},`, `{}]}`},
		"a.spdx":                {"SPDXVersion: SPDX-2.3\n", "PackageName: a\n", ""},
	} {
		format, _ := FormatOf(name)
		_, err := format.Parse([]byte(parts[0]+strings.Repeat(parts[1], 1000)+parts[2]), func() error { return late })
		assert.ErrorIs(t, err, late, name)
	}
}

func TestAFilePastALimitIsRefused(t *testing.T) {
	file, err := parse(t, "yarn.lock", strings.Repeat("a:\n", maxPackages))
	require.NoError(t, err)
	assert.Len(t, file.Packages, maxPackages)
	_, err = parse(t, "yarn.lock", strings.Repeat("a:\n", maxPackages+1))
	assert.ErrorContains(t, err, "over 500000 packages")
	_, err = parse(t, "go.mod", strings.Repeat("\n", maxGoModLines+1))
	assert.ErrorContains(t, err, "over 100000 lines")
	limits := map[string]string{"go.mod": "4 MiB", "pnpm-lock.yaml": "4 MiB", "requirements.txt": "256 KiB"}
	for name, want := range limits {
		_, err = parse(t, name, strings.Repeat("a", 4<<20+1))
		assert.ErrorContains(t, err, want, name)
	}
}

func TestAPnpmFileOfManySlicesKeepsItsPackagesAndLines(t *testing.T) {
	const count, entryLines = 20_000, 4
	const entry = "  /p%d/1.0.0:\n    resolution: {integrity: sha512-0%s}\n    engines: {node: '>=8'}\n    dev: true\n"
	text := []byte("lockfileVersion: 5.4\npackages:\n")
	var want []Package
	for i := range count {
		local := map[bool]string{true: ", directory: d"}[i%2 == 0]
		text = fmt.Appendf(text, entry, i, local)
		p := Package{Name: fmt.Sprint("p", i), Version: "1.0.0", Line: 3 + i*entryLines, Local: local != ""}
		want = append(want, p)
	}
	require.Greater(t, len(slices.Collect(pnpmSlices(text))), 2)
	file, err := parse(t, "pnpm-lock.yaml", string(text))
	require.NoError(t, err)
	slices.SortFunc(file.Packages, func(a, b Package) int { return a.Line - b.Line })
	assert.Equal(t, want, file.Packages)

	_, err = parse(t, "pnpm-lock.yaml", string(text)+"  a: b: c\n")
	assert.ErrorContains(t, err, fmt.Sprint("line ", 3+count*entryLines))
}

func FuzzParse(f *testing.F) {
	for i, sample := range samples {
		f.Add(uint8(i), sample.text)
	}
	f.Fuzz(func(t *testing.T, format uint8, text string) {
		file, _ := parse(t, samples[int(format)%len(samples)].name, text)
		for _, p := range file.Packages {
			require.LessOrEqual(t, p.Line, len(text)+1)
		}
	})
}

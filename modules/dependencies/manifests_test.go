package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/sdk/sdktest"
)

// auditFiles audits path among files, with an advisory for every version of the Python package six.
func auditFiles(path string, files map[string]string) (string, error) {
	host := sdktest.New()
	host.Files = files
	host.Data["a.json"] = `{"id":"A","affected":[{"package":{"ecosystem":"PyPI","name":"six"},` +
		`"ranges":[{"events":[{"introduced":"0"}]}]}]}`
	return host.Call("audit_dependencies", `{"path":"`+path+`"}`)
}

func TestEveryManifestIsReadOrNamed(t *testing.T) {
	for _, name := range strings.Fields(`Gemfile gems.rb a.gemspec composer.json package.json Pipfile Cargo.toml
		a.csproj setup.py setup.cfg environment.yml mix.exs mix.lock pubspec.yaml Package.swift build.sbt Podfile
		lib/a.jar a.war a.whl bun.lockb pyproject.toml pom.xml build.gradle build.gradle.kts a.spdx.yaml bom.json
		gradle/libs.versions.toml deno.json conanfile.txt constraints.in`) {
		text, err := auditFiles(".", map[string]string{name: "", "requirements-docs.txt": "a==1"})
		require.NoError(t, err)
		assert.Regexp(t, `"not_checked":\[.*`+name, text)
	}
}

func TestALockFileSpeaksForWhatItLists(t *testing.T) {
	const (
		python = "[project]\nname = 'own'\ndependencies = ['Six==1.0', 'loose>=1']\n"
		uv     = "[[package]]\nname = 'six'\nversion = '1.0'\n[[package]]\nname = 'loose'\nversion = '2'\n"
		gradle = "dependencies { api 'g:a:1.+' }"
		gems   = "PATH\n  specs:\n    own (1)\n"
		sums   = `<verification-metadata><components><component group="g" name="a" version="1.2"/>` +
			`</components></verification-metadata>`
	)
	for _, c := range []struct {
		files map[string]string
		// want is a pattern, and unwanted is text.
		want, unwanted string
	}{
		{map[string]string{"pyproject.toml": python, "requirements-docs.txt": "loose==2"},
			`"findings":1,.*loose \(pyproject.toml:3\).*transitive .*: pyproject.toml`, "no lock"},
		{map[string]string{"pyproject.toml": python, "uv.lock": uv}, `"findings":1,`, "pyproject.toml"},
		{map[string]string{"pyproject.toml": python, "uv.lock": uv + strings.Repeat("\n", maxSmallFile)},
			`"findings":1,`, "pyproject.toml"},
		{map[string]string{"pyproject.toml": python, "uv.lock": strings.Replace(uv, "1.0", "1.1", 1)},
			`"findings":2,`, "loose ("},
		{map[string]string{"pyproject.toml": python, "pylock.toml": "lock-version = '1.0'"},
			`"findings":1,.*loose \(pyproject.toml:3\)`, "no lock"},
		{map[string]string{"requirements.txt": "-c pins/c.txt", "pins/c.txt": "six==1"}, `"findings":1,`, "included"},
		{map[string]string{"build.gradle": gradle, "gradle.lockfile": "g:a:1.2=c", "settings.gradle": ""},
			`"checked"`, ".gradle"},
		{map[string]string{"x/build.gradle": gradle, "gradle/verification-metadata.xml": sums},
			`"checked"`, "build.gradle"},
		{map[string]string{"build.gradle": gradle, "buildscript-gradle.lockfile": "g:a:1.2=c"},
			`g:a \(build.gradle:1\)`, "no lock"},
		{map[string]string{"Gemfile": "", "Gemfile.lock": gems, "x/own.gemspec": "", "other.gemspec": ""},
			"1 project with no lock file that this tool reads: other.gemspec", "own.gemspec"},
		{map[string]string{"Pipfile": "", "uv.lock": uv}, "this tool reads: Pipfile", "transitive"},
		{map[string]string{"composer.json": "", "composer.lock": `{"packages":[]}`}, "nothing", "composer.json"},
		{map[string]string{"bun.lockb": ""}, "--save-text-lockfile.*: bun.lockb", "no lock"},
		{map[string]string{"bun.lockb": "", "package.json": "", "bun.lock": `{"lockfileVersion":1}`},
			"nothing", "lockb"},
	} {
		text, err := auditFiles(".", c.files)
		require.NoError(t, err)
		assert.Regexp(t, c.want, text)
		assert.NotContains(t, text, c.unwanted)
	}
}

func TestAModuleOfAnyNameIsReadAsAPOM(t *testing.T) {
	text, err := auditFiles("pom.xml", map[string]string{
		"pom.xml": "<project><modules><module>m/list.xml</module><module>gone</module></modules></project>",
		"m/list.xml": "<project><dependencies><dependency><groupId>g</groupId><artifactId>a</artifactId>" +
			"<version>1.0.0</version></dependency></dependencies></project>",
	})
	require.NoError(t, err)
	assert.Regexp(t, "without transitive.*m/list.xml.*could not be read: .*gone/pom.xml", text)
}

func TestAGivenSBOMIsKnownByItsContent(t *testing.T) {
	const bom = `{"bomFormat": "CycloneDX", "components": [{"purl": "pkg:pypi/six@1.0"}, {"purl": "pkg:npm/a@1.0.0"},
		{"purl": "pkg:hex/plug@1.0"}]}`
	for _, name := range []string{"export.json", "out", "list.txt"} {
		for _, padding := range []int{0, maxSmallFile} {
			text, err := auditFiles(name, map[string]string{name: bom + strings.Repeat("\n", padding)})
			require.NoError(t, err)
			assert.Contains(t, text, `"findings":1,`)
			assert.Contains(t, text, "NOT CHECKED: 1 npm package")
			assert.Contains(t, text, "1 package of an ecosystem that this tool does not match: hex/plug ("+name+":2)")
		}
	}
	for name, want := range map[string]string{"package.json": "is not a lock file", "bun.lockb": "bun install"} {
		_, err := auditFiles(name, map[string]string{name: `{"name": "a"}`})
		assert.ErrorContains(t, err, want)
	}
}

func TestRequirementsFilesOfAnyNameAreReadOrNamed(t *testing.T) {
	for _, name := range strings.Fields(`requirements/prod/base.txt reqs/prod.txt dev-reqs.txt deps/ci.txt freeze.txt
		base.pip dev-requirements.pip requirements.d/a.txt requirements.prod requirements-a.frozen`) {
		text, err := auditFiles(".", map[string]string{name: "# pins\r\n-i https://h/simple\r\nloose\r\nsix==1.0\r\n"})
		require.NoError(t, err)
		assert.Contains(t, text, `"findings":1,`, name)
	}
	frozen, err := auditFiles(".", map[string]string{"frozen.txt": "\xff\xfes\x00i\x00x\x00=\x00=\x001\x00"})
	require.NoError(t, err)
	assert.Contains(t, frozen, "frozen.txt")
	for name, content := range map[string]string{"reqs/a/b.txt": "six", "reqs/base.in": "six", "dev.in": "six>=1"} {
		text, err := auditFiles(".", map[string]string{name: content})
		require.NoError(t, err)
		assert.Regexp(t, `"not_checked":\[.*`+name, text)
	}
	text, err := auditFiles(".", map[string]string{
		"notes.txt": "To set up, we ran pip with\nsix==1.0\nand it worked.", "words.txt": "six\nseven",
		"MANIFEST.in": "include a", "reqs/a/README.txt": "What these are for.", "a.in": "b>=1", "a.txt": "b==1",
	})
	require.NoError(t, err)
	assert.Regexp(t, `"findings":0.*"1 PyPI package against`, text)
	assert.NotContains(t, text, "not_checked")
}

package lockfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// describe writes packages as a sample's want. An SBOM's start with their ecosystem, and a ? marks the Unmatched.
func describe(file File) string {
	var words []string
	for _, p := range file.Packages {
		word := fmt.Sprintf("%s@%s:%d", p.Name, p.Version, p.Line)
		switch {
		case p.Local:
			word += "*"
		case p.Unmatched != "":
			word += "?"
		case p.Ecosystem != "":
			word = string(p.Ecosystem) + "|" + word
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

var manifestSamples = []sample{
	{"pyproject.toml", `[build-system]
requires = ["setuptools>=61", "wheel==0.37.0"]
[project]
name = "My_App"
dependencies = [
  "Django[argon2]==3.2.18 ; python_version > '3'",
  # "commented==1",
  "flask>=1", "member",
]
optional-dependencies.all = ["my-app[docs]", "six (==1.0)"]
[dependency-groups]
dev = [{include-group = "docs"}, "jinja2==2.10"]
[tool.uv.sources]
member = { workspace = true }
[tool.other]
dependencies = ["decoy==1"]
`, "Django@3.2.18:6 flask@:8 member@:8* my-app@:10* six@1.0:10 jinja2@2.10:12 wheel@0.37.0:2"},
	{"pyproject.toml", `[tool.poetry.dependencies]
python = "3.11"
a = "1.0"
b = "^1.0"
c = { version = "==2.0", extras = ["x"] }
d = [{ version = "1.1", python = "<3.9" },
     { version = "1.2.*", python = ">=3.9" }]
own = { path = "../own", develop = true }
packed = { path = "packed-1.0.whl" }
[tool.poetry.group.dev.dependencies."e.f"]
git = "https://me:pw@host/e.git"
`, "a@1.0:3 b@:4 c@2.0:5 d@1.1:6 d@:7 own@:8* packed@:9 e.f@:11"},
	{"pylock.dev.toml", `lock-version = "1.0"
[[packages]]
name = "a"
version = "1.0"
dependencies = [{name = "decoy", version = "9"}]
[[packages.wheels]]
name = "a-1.0.whl"
[[packages]]
name = "own"
directory = { path = "." }
[[packages]]
name = "git"
[packages.vcs]
type = "git"
`, "a@1.0:3 own@:9* git@:12"},
	{"bun.lock", `{"lockfileVersion": 1, "workspaces": {"": {"name": "app",},},
"packages": { // a comment
"alias": ["@s/real@1.0.0", "", {}, "sha512-0"],
"web": ["web@workspace:apps/web"],
"git": ["git@github:o/r#abc", {}],
},}`, "@s/real@1.0.0:3 web@:4* git@:5"},
	{"gems.locked", `PATH
  remote: .
  specs:
    own (0.1.0)
      rack (>= 1)

GEM
  remote: https://rubygems.org/
  specs:
    nokogiri (1.13.3-x86_64-linux)
    rails (7.0.0.rc1)

DEPENDENCIES
  rails (~> 7.0)

CHECKSUMS
  rails (7.0.0.rc1) sha256=00
`, "own@0.1.0:4* nokogiri@1.13.3:10 rails@7.0.0.rc1:11"},
	{"composer.lock", `{"packages": [
{"name": "a/b", "version": "v1.2.3", "authors": [{"name": "decoy"}], "dist": null},
{"name": "a/branch", "version": "2.x-dev"},
{"name": "a/own", "version": "dev-main", "dist": {"type": "path"}}],
"packages-dev": [{"name": "c/d", "version": "2.0.0-beta1"}], "platform": []}`,
		"a/b@1.2.3:2 a/branch@:3 a/own@:4* c/d@2.0.0-beta1:5"},
	{"gradle.lockfile", "# a comment\na.b:c:1.0=compileClasspath,runtimeClasspath\nempty=other\n", "a.b:c@1.0:2"},
	{"gradle/dependency-locks/compile.lockfile", "a:b:1.0.RELEASE\n", "a:b@1.0.RELEASE:1"},
	{"gradle/verification-metadata.xml", `<verification-metadata xmlns="https://schema.gradle.org/x"><components>
<component group="a" name="b" version="1.0"><artifact name="b.jar"/></component>
</components></verification-metadata>`, "a:b@1.0:2"},
	{"gradle/libs.versions.toml", `[libraries]
plain = "a:plain:1.0"
ref = { module = "a:ref", version.ref = "one" }
rich = { group = "a", name = "rich", version = { ref = "two" } }
range = { module = "a:range", version = "1.+" }
bare.module = "a:bare"
[versions]
one = "1.1"
two = { strictly = "[2, 3[", prefer = "2.5" }
[plugins]
p = { id = "p", version = "1" }
`, "a:plain@1.0:2 a:ref@1.1:3 a:rich@2.5:4 a:range@:5 a:bare@:6"},
	{"build.gradle", `group = 'own'
ext.libs = [x: 'a:outside:1.0', db: 'jdbc:h2:mem', port: 'localhost:80:80', url: "https://host/*"]
dependencies {
  implementation 'a:plain:1.0' // 'a:comment:1.0'
  /* implementation 'a:comment:1.0'
  */ api("a:variable:$v") { exclude group: 'a', module: 'excluded' }
  compile group: 'a', name: 'map',
     version: '2.0'
  compile name: 'computed', version: v, group: 'a'
  implementation 'a:bare', 'a:classified:3:jdk8@jar', "a:joined:1." + minor
  implementation project(':own:lib')
}
task x { dependsOn 'sub:build' }
`, "a:outside@1.0:2 a:plain@1.0:4 a:variable@:6 a:map@2.0:7 a:computed@:9 a:bare@:10 a:classified@3:10 a:joined@:10"},
	{"build.gradle.kts", `dependencies {
  implementation(platform("a:bom:1.0!!"))
  api(group = "a", name = "named", version = "2.0")
  api("a:newest:latest.release")
  api("a", "positional", "3.0")
}`, "a:bom@1.0:2 a:named@2.0:3 a:newest@:4 a:positional@3.0:5"},
	{"pom.xml", `<?xml version="1.0" encoding="ISO-8859-1"?><project xmlns="http://maven.apache.org/POM/4.0.0">
<parent><groupId>g</groupId><artifactId>outside</artifactId><version>2.0</version></parent>
<artifactId>app</artifactId><name>Bj&oslash;rn</name>
<properties><major>1</major><v> ${major}.5 </v><loop>${loop}${loop}</loop></properties>
<dependencies>
<dependency><groupId>${project.groupId}</groupId><artifactId>a</artifactId><version>${v}</version>
  <exclusions><exclusion><groupId>x</groupId><artifactId>x</artifactId></exclusion></exclusions></dependency>
<dependency><groupId>g</groupId><artifactId>managed</artifactId></dependency>
<dependency><groupId>g</groupId><artifactId>inherited</artifactId></dependency>
<dependency><groupId>g</groupId><artifactId>range</artifactId><version>[1,2)</version></dependency>
<dependency><groupId>g</groupId><artifactId>loop</artifactId><version>${loop}</version></dependency>
<!-- <dependency><groupId>g</groupId><artifactId>comment</artifactId></dependency> -->
</dependencies><dependencyManagement><dependencies>
<dependency><groupId>g</groupId><artifactId>managed</artifactId><version>[3.0]</version></dependency>
<dependency><groupId>g</groupId><artifactId>deep</artifactId><version>${project.version}</version></dependency>
</dependencies></dependencyManagement><profiles><profile><properties><major>7</major></properties><dependencies>
<dependency><groupId>g</groupId><artifactId>profiled</artifactId><version>${v}</version></dependency>
</dependencies></profile></profiles></project>`,
		"g:outside@2.0:2 g:a@1.5:6 g:managed@3.0:8 g:inherited@:9? g:range@:10 g:loop@:11? g:deep@2.0:15 " +
			"g:profiled@7.5:17"},
	{"app.cdx.json", `{"metadata": {"component": {"name": "app", "purl": "pkg:npm/app@1", "components": [
{"name": "part", "purl": "pkg:cargo/part@1.0.0"}]}}, "components": [
{"name": "a", "purl": "pkg:npm/%40s/a@1.0.0", "components": [
  {"name": "b", "purl": "pkg:maven/g/b@2.0?type=jar"}]},
{"type": "file", "name": "/etc/passwd"}, {"type": "library", "name": "bare"},
{"name": "libssl3", "purl": "pkg:deb/debian/libssl3@3.0.1-1%2Bb1?distro=debian-12.5", "properties": [
  {"name": "aquasecurity:trivy:SrcName", "value": "openssl"}, {"name": "aquasecurity:trivy:SrcEpoch", "value": "1"},
  {"name": "aquasecurity:trivy:SrcVersion", "value": "3.0.1"}, {"name": "aquasecurity:trivy:SrcRelease", "value": "1"}]}
], "bomFormat": "CycloneDX"}`,
		"crates.io|part@1.0.0:2 Maven|g:b@2.0:4 npm|@s/a@1.0.0:3 bare@:5? Debian:12|openssl@1:3.0.1-1:6"},
	{"app-1.0-cyclonedx.xml", `<bom xmlns="http://cyclonedx.org/schema/bom/1.4"><metadata><tools><components>
<component><purl>pkg:npm/tool@1.0.0</purl></component></components></tools></metadata><components>
<component type="library"><name>a</name><version>1.0</version><purl> pkg:pypi/a </purl><components>
<component><purl>pkg:nuget/B@2.0</purl></component></components></component></components></bom>`,
		"PyPI|a@1.0:3 NuGet|B@2.0:4"},
	{"manifest.spdx.json", `{"sbom": {"spdxVersion": "SPDX-2.3", "packages": [
{"name": "a", "externalRefs": [{"referenceType": "cpe23Type", "referenceLocator": "cpe:2.3:a"},
  {"referenceType": "purl", "referenceLocator": "pkg:composer/v/a@v1.0.0"}]},
{"name": "bare", "versionInfo": "1"}]}}`, "Packagist|v/a@1.0.0:2 bare@:4?"},
	{"app.spdx", `# a comment
SPDXVersion: SPDX-2.3
PackageName: libz
PackageComment: <text>first
PackageName: decoy
</text>
PackageSourceInfo: built package from: zlib 1.3-r0
ExternalRef: PACKAGE-MANAGER purl pkg:apk/alpine/libz@1.3-r0?distro=3.19.1
PackageName: b
PackageVersion: 2.0
ExternalRef: PACKAGE_MANAGER purl pkg:gem/b
`, "Alpine:v3.19|zlib@1.3-r0:3 RubyGems|b@2.0:9"},
}

func TestManifestsAndSBOMs(t *testing.T) {
	for _, sample := range manifestSamples {
		for _, ending := range []string{"\n", "\r\n"} {
			file, err := parse(t, sample.name, strings.ReplaceAll(sample.text, "\n", ending))
			require.NoError(t, err, sample.name)
			assert.Equal(t, sample.want, describe(file), sample.name)
			format, _ := FormatOf(sample.name)
			assert.Equal(t, format.IsManifest(), strings.Contains(file.Caveat, "transitive"), sample.name)
		}
	}
}

func sbomOf(name, purl string) string {
	return fmt.Sprintf(`{"bomFormat": "CycloneDX", "components": [{"name": %q, "purl": %q}]}`, name, purl)
}

func TestPackageURLsAreNamedAsOSVNamesThem(t *testing.T) {
	for _, c := range []struct{ name, purl, want string }{
		{"JSONStream", "pkg:npm/jsonstream@1.3.5", "npm|JSONStream@1.3.5:1"},
		{"a.test/B/c/v2", "pkg:golang/a.test/b/c@v2.0.0#v2", "Go|a.test/B/c/v2@v2.0.0:1"},
		{"other", "pkg:golang/a.test/B/c@v1.0.0", "Go|a.test/B/c@v1.0.0:1"},
		{"stdlib", "pkg:golang/stdlib@go1.22.1", "Go|stdlib@1.22.1:1"},
		{"", "pkg:gem/ffi@1.15.0-java", "RubyGems|ffi@1.15.0:1"},
		{"", "pkg:deb/debian/libc6@2.36-9?upstream=glibc&distro=bookworm", "Debian:12|glibc@2.36-9:1"},
		{"", "pkg:deb/debian/b@1:2-1%2Bb1?upstream=s%402-1&distro=debian-11", "Debian:11|s@2-1:1"},
		{"", "pkg:deb/ubuntu/vim@8.2-1?epoch=2&distro=ubuntu-22.04", "Ubuntu:22.04|vim@2:8.2-1:1"},
		{"", "pkg:apk/alpine/libssl3@3.1-r0?upstream=openssl&distro=alpine-3.19.1", "Alpine:v3.19|openssl@3.1-r0:1"},
		{"", "pkg:deb/debian/curl@7.0", "curl@:1?"},
		{"", "pkg:apk/wolfi/curl@7.0?distro=wolfi-20230201", "curl@:1?"},
		{"", "pkg:hex/plug@1.0", "hex/plug@1.0:1?"},
		{"", "pkg:maven/alone@1.0", ":alone@1.0:1?"},
		{"a", "https://me:pw@host", "a@:1?"},
	} {
		file, err := parse(t, "bom.json", sbomOf(c.name, c.purl))
		require.NoError(t, err)
		assert.Equal(t, c.want, describe(file), c.purl)
	}
}

func TestAnSBOMSaysWhatItIsWithout(t *testing.T) {
	for text, want := range map[string]string{
		`{"bomFormat": "CycloneDX"}`:                                    "^any package$",
		sbomOf("", "pkg:deb/debian/libc6@2?distro=debian-12"):           "^source package names",
		sbomOf("", "pkg:deb/debian/libc6@2?distro=bookworm&upstream=g"): "^$",
	} {
		file, err := parse(t, "bom.json", text)
		require.NoError(t, err)
		assert.Regexp(t, want, file.Caveat)
	}
}

func TestADamagedManifestOrSBOMIsAnError(t *testing.T) {
	const conflict = "<<<<<<< HEAD\n"
	for _, c := range []sample{
		{"pyproject.toml", "[project]\n" + conflict, "line 2"},
		{"pyproject.toml", "[" + strings.Repeat("a.", maxTOMLDepth) + "a]", "nested over 64 deep"},
		{"pylock.toml", "", "no lock-version"},
		{"bun.lock", "{\n" + conflict, "line 2"},
		{"bun.lock", "{}", "no lockfileVersion"},
		{"bun.lock", strings.Repeat(" ", maxBunBytes+1), "over 8 MiB"},
		{"Gemfile.lock", "GEM\n" + conflict, "line 2"},
		{"Gemfile.lock", "GEM\n  specs:\n\track (1.0)\n", "line 3"},
		{"Gemfile.lock", "", "no GEM"},
		{"composer.lock", `{"require": {}}`, "no packages"},
		{"composer.lock", `{"packages": {}}`, "expected an array"},
		{"gradle.lockfile", conflict, "line 1"},
		{"build.gradle", "a\x00b\x00", "zero bytes"},
		{"verification-metadata.xml", "<project/>", "<verification-metadata>"},
		{"pom.xml", "", "no element"},
		{"pom.xml", "<project><dependencies>", "unexpected EOF"},
		{"pom.xml", "<project/>\n<project/>", "line 2"},
		{"bom.json", `{"bomFormat": "CycloneDX", "components": [{`, "cut short"},
		{"bom.json", `{"bomFormat": "CycloneDX", ` + strings.Repeat(`"components": [{`, 1000), "nested too deeply"},
		{"bom.json", `{"packages": {}}`, "not an SBOM"},
		{"bom.xml", "<project/>", "not an SBOM"},
		{"a.spdx", "SPDXVersion: SPDX-2.3\nPackageComment: <text>\n", "cut short"},
	} {
		_, err := parse(t, c.name, c.text)
		assert.ErrorContains(t, err, c.want, c.name)
	}
}

func FuzzManifestsAndSBOMs(f *testing.F) {
	for i, sample := range manifestSamples {
		f.Add(uint8(i), sample.text)
	}
	f.Fuzz(func(t *testing.T, format uint8, text string) {
		file, _ := parse(t, manifestSamples[int(format)%len(manifestSamples)].name, text)
		for _, p := range file.Packages {
			require.Positive(t, p.Line)
			require.LessOrEqual(t, p.Line, strings.Count(text, "\n")+1)
		}
	})
}

// Package locktest makes up lock files of any size, for tests and benchmarks.
package locktest

import (
	"cmp"
	"fmt"
	"strings"
)

// A Format is a kind of lock file, with entries like real ones.
type Format struct {
	// Name is the file's.
	Name, Ecosystem string
	// entry is given a package's number and a checksum.
	head, entry, tail string
	// lines is the format's own limit on them, if it has one.
	lines int
	// bytes is the format's own limit on them, if it is below MaxBytes.
	bytes int
}

// MaxBytes is the limit on a lock file.
const MaxBytes = 32 << 20

// Formats has one for each way of parsing a lock file.
var Formats = []Format{
	{
		Name: "package-lock.json", Ecosystem: "npm", head: `{"lockfileVersion": 3, "packages": {"": {}`, tail: "}}",
		entry: `,
    "node_modules/package-%d": {
      "version": "1.2.3",
      "resolved": "https://registry.example.com/package-%[1]d/-/package-%[1]d-1.2.3.tgz",
      "integrity": "sha512-%s",
      "dependencies": {"package-1": "^1.0.0", "package-2": "^1.0.0"}
    }`,
	},
	{
		Name: "npm-shrinkwrap.json", Ecosystem: "npm", tail: "}}",
		head: `{"lockfileVersion": 1, "dependencies": {"own": {"version": "file:own"}`,
		entry: `,
    "package-%d": {
      "version": "1.2.3",
      "integrity": "sha512-%s",
      "requires": {"package-1": "^1.0.0", "package-2": "^1.0.0"}
    }`,
	},
	{Name: "yarn.lock", Ecosystem: "npm", entry: "package-%d@^1:\n  version \"1.2.3\"\n  integrity sha512-%s\n\n"},
	{
		Name: "pnpm-lock.yaml", Ecosystem: "npm", head: "lockfileVersion: '9.0'\npackages:\n",
		entry: "\n  package-%d@1.2.3:\n    resolution: {integrity: sha512-%s}\n    engines: {node: '>=18'}\n",
	},
	{
		Name: "requirements.txt", Ecosystem: "PyPI", lines: 200_000,
		entry: "package-%d==1.2.3 \\\n    --hash=sha512:%s%[2]s%[2]s%[2]s\n",
	},
	{
		Name: "uv.lock", Ecosystem: "PyPI",
		entry: "[[package]]\nname = \"package-%d\"\nversion = \"1.2.3\"\nsource = { registry = \"r\" }\n" +
			"wheels = [\n  { url = \"https://example.com/%[1]d.whl\", hash = \"sha512:%s\", size = 1 },\n]\n\n",
	},
	{
		Name: "Pipfile.lock", Ecosystem: "PyPI", head: `{"default": {"own": {"path": "."}`, tail: "}}",
		entry: ",\n    \"package-%d\": {\"hashes\": [\"sha512:%s\"], \"version\": \"==1.2.3\"}",
	},
	{
		Name: "Cargo.lock", Ecosystem: "crates.io",
		entry: "[[package]]\nname = \"package-%d\"\nversion = \"1.2.3\"\n" +
			"source = \"registry+https://example.com/index\"\nchecksum = \"%.64s\"\n\n",
	},
	{
		Name: "packages.lock.json", Ecosystem: "NuGet", tail: "}}}",
		head:  `{"dependencies": {"net8.0": {"own": {"type": "Project"}`,
		entry: ",\n    \"package-%d\": {\"type\": \"Direct\", \"resolved\": \"1.2.3\", \"contentHash\": \"%s\"}",
	},
	{
		Name: "packages.config", Ecosystem: "NuGet", head: "<packages>\n", tail: "</packages>",
		entry: "  <package id=\"package-%d\" version=\"1.2.3\" targetFramework=\"net472\" />%.0s\n",
	},
	{
		Name: "go.mod", Ecosystem: "Go", head: "module m\ngo 1.22\nrequire (\n", tail: ")\n", lines: 100_000,
		entry: "\tpackage-%d v1.2.3 // indirect%.0s\n",
	},
	{
		Name: "bun.lock", Ecosystem: "npm", bytes: 8 << 20, head: `{"lockfileVersion": 1, "packages": {`, tail: "}}",
		entry: `
    "package-%d": ["package-%[1]d@1.2.3", "", { "dependencies": { "package-1": "^1.0.0" } }, "sha512-%s"],
`,
	},
	{
		Name: "pylock.toml", Ecosystem: "PyPI", head: "lock-version = \"1.0\"\n",
		entry: "[[packages]]\nname = \"package-%d\"\nversion = \"1.2.3\"\n" +
			"wheels = [{ url = \"https://example.com/%[1]d.whl\", hashes = { sha512 = \"%s\" } }]\n\n",
	},
	{
		Name: "bom.json", Ecosystem: "npm", tail: "]}",
		head: `{"bomFormat": "CycloneDX", "components": [{"type": "file"}`,
		entry: `,
    {
      "type": "library", "name": "package-%d", "version": "1.2.3", "purl": "pkg:npm/package-%[1]d@1.2.3",
      "hashes": [{"alg": "SHA-512", "content": "%s"}]
    }`,
	},
	{
		Name: "bom.xml", Ecosystem: "npm", tail: "</components></bom>",
		head: `<bom xmlns="http://cyclonedx.org/schema/bom/1.6"><components>`,
		entry: `
    <component type="library">
      <name>package-%d</name><version>1.2.3</version><purl>pkg:npm/package-%[1]d@1.2.3</purl>
      <hashes><hash alg="SHA-512">%s</hash></hashes>
    </component>`,
	},
	{
		Name: "sbom.spdx", Ecosystem: "npm", head: "SPDXVersion: SPDX-2.3\n",
		entry: "PackageName: package-%d\nExternalRef: PACKAGE-MANAGER purl pkg:npm/package-%[1]d@1.2.3\n" +
			"PackageChecksum: SHA512: %s\n\n",
	},
}

// Text returns a file that is 1/divisor of the most that the format's limits allow, and its number of packages.
// They are package-0, package-1 and so on, all at version 1.2.3.
func (f Format) Text(divisor int) (text []byte, packages int) {
	checksum := strings.Repeat("0", 88)
	lines, entryLines := strings.Count(f.head+f.tail, "\n"), strings.Count(f.entry, "\n")
	for text = []byte(f.head); ; packages++ {
		longer := fmt.Appendf(text, f.entry, packages, checksum)
		lines += entryLines
		if len(longer)+len(f.tail) > cmp.Or(f.bytes, MaxBytes)/divisor || f.lines > 0 && lines > f.lines/divisor {
			return append(text, f.tail...), packages
		}
		text = longer
	}
}

package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"

	"cordon/modules/dependencies/lockfile/locktest"
	"cordon/modules/secrets/fake"
)

func init() {
	suites["dependencies"] = func() {
		fmt.Println("| advisories | preparing | peak memory | 1,500 packages (target: 1 s, goal 0.2 s) |")
		fmt.Println("|---|---|---|---|")
		advisoriesRow(22_000, "files")
		advisoriesRow(22_000, "all.zip")
		advisoriesRow(220_000, "all.zip")
	}
	suites["lockfiles"] = func() {
		fmt.Println("| lock file | packages at its limit | time | a tenth of that |\n|---|---|---|---|")
		for _, format := range locktest.Formats {
			lockFileRow(format)
		}
	}
}

// advisoriesRow times the first call on new advisories, which prepares them, and then the calls that follow.
func advisoriesRow(advisories int, form string) {
	const packages = 1_500
	project, data := folder("project"), folder("osv")
	lock := []byte(`{"lockfileVersion": 3, "packages": {"": {}`)
	for i := range packages {
		lock = fmt.Appendf(lock, lockEntry, i, strings.Repeat("0", 88))
	}
	write(filepath.Join(project, "package-lock.json"), append(lock, "}}"...))
	server := serve([]string{"CORDON_OSV_PATH=" + data}, "--root", project, "--toolsets", "review")
	defer server.close()
	server.call("audit_dependencies", args{"path": "."}) // so that compiling is not counted

	writeAdvisories(filepath.Join(data, "npm"), advisories, form == "all.zip")
	text, first := server.timeCall("audit_dependencies", args{"path": "."})
	expectWhole(text, fmt.Sprintf(`"findings":%d,`, min(advisories/40, packages)/5))
	expectWhole(text, fmt.Sprintf("%d npm packages against %d advisories", packages, advisories))
	took := sideBySide(9, server.job("audit_dependencies", args{"path": "."}))[0]
	peak := server.megabytes("VmHWM")
	fmt.Printf("| %d in %s | %s | %.0f MB | %s |\n", advisories, form, ms(first-took), peak, ms(took))
}

func expectWhole(result, want string) {
	hasGap := strings.Contains(result, "INCOMPLETE") || strings.Contains(result, "NOT CHECKED")
	if hasGap || !strings.Contains(result, want) {
		panic(fmt.Sprintf("want %s, got %.600s", want, result))
	}
}

func writeAdvisories(to string, count int, zipped bool) {
	var packed bytes.Buffer
	archive, random := zip.NewWriter(&packed), rand.New(rand.NewPCG(2, 2))
	words := strings.Fields(fake.Matching(random, `([a-z]{3} [a-z]{5} [a-z]{8} ){100}`))
	for i := range count {
		// One advisory in forty is about a package that may be installed, and one in five of those affects it.
		name, fixed := fmt.Sprint("other-", i), "1.0.0"
		if i%40 == 0 {
			name = fmt.Sprint("package-", i/40)
		}
		if i%200 == 0 {
			fixed = "2.0.0"
		}
		var details []string
		for range 120 {
			details = append(details, words[random.IntN(len(words))])
		}
		file := fmt.Sprintf("TEST-%d.json", i)
		text := fmt.Appendf(nil, osvRecord, i, strings.Join(details, " "), name, fixed)
		if zipped {
			must(must(archive.Create(file)).Write(text))
		} else {
			write(filepath.Join(to, file), text)
		}
	}
	if zipped {
		check(archive.Close())
		write(filepath.Join(to, "all.zip"), packed.Bytes())
	}
}

// lockFileRow times one format under the default limits.
func lockFileRow(format locktest.Format) {
	project, data := folder("project"), folder("osv")
	advisory := fmt.Sprintf(osvRecord, 0, "", "package-0", "2.0.0")
	write(filepath.Join(data, "a.json"), []byte(strings.Replace(advisory, `"npm"`, `"`+format.Ecosystem+`"`, 1)))
	whole, packages := format.Text(1)
	tenth, _ := format.Text(10)
	write(filepath.Join(project, "whole", format.Name), whole)
	write(filepath.Join(project, "tenth", format.Name), tenth)
	server := serve([]string{"CORDON_OSV_PATH=" + data}, "--root", project, "--toolsets", "review")
	defer server.close()
	server.call("audit_dependencies", args{"path": "tenth"})
	_, short := server.timeCall("audit_dependencies", args{"path": "tenth"})
	text, long := server.timeCall("audit_dependencies", args{"path": "whole"})
	expectWhole(text, fmt.Sprintf("%d %s packages", packages, format.Ecosystem))
	fmt.Printf("| `%s` | %d | %s | %s |\n", format.Name, packages, ms(long), ms(short))
}

const lockEntry = `,
    "node_modules/package-%d": {
      "version": "1.2.3",
      "resolved": "https://registry.example.com/package-%[1]d/-/package-%[1]d-1.2.3.tgz",
      "integrity": "sha512-%s",
      "dev": true,
      "license": "MIT",
      "dependencies": {"package-1": "^1.0.0", "package-2": "^1.0.0"},
      "engines": {"node": ">=18"}
    }`

const osvRecord = `{"schema_version":"1.7.0","id":"TEST-%d",` +
	`"published":"2026-01-01T00:00:00Z","modified":"2026-02-01T00:00:00Z",` +
	`"aliases":["CVE-2026-%[1]d"],"summary":"A made-up weakness in a made-up package","details":"%s",` +
	`"affected":[{"package":{"name":"%s","ecosystem":"npm","purl":"pkg:npm/%[3]s"},` +
	`"ranges":[{"type":"SEMVER","events":[{"introduced":"0"},{"fixed":"%s"}]}],` +
	`"database_specific":{"source":"https://example.com/advisory-database/` +
	`blob/main/advisories/2026/01/TEST-%[1]d/TEST-%[1]d.json"}}],` +
	`"references":[{"type":"ADVISORY","url":"https://example.com/vuln/detail/CVE-2026-%[1]d"},` +
	`{"type":"PACKAGE","url":"https://example.com/%[3]s"},` +
	`{"type":"WEB","url":"https://example.com/%[3]s/security/advisories/TEST-%[1]d"}],` +
	`"database_specific":{"cwe_ids":["CWE-79"],"severity":"MODERATE"},` +
	`"severity":[{"type":"CVSS_V3","score":"CVSS:3.1/AV:N/AC:L/PR:N/UI:R/S:C/C:L/I:L/A:N"}]}`

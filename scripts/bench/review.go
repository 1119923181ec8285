package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"cordon/modules/secrets/fake"
)

func init() {
	suites["review"] = func() {
		fmt.Println("| job | time | peak memory | target |\n|---|---|---|---|")
		reviewSecrets()
		reviewDependencies()
		reviewContainers()
	}
}

// reviewRow times a tool on a warm server. Its result must be whole, and have the findings that were planted.
func reviewRow(job, target, tool, root string, findings int, env ...string) time.Duration {
	server := serve(env, "--root", root, "--toolsets", "review")
	defer server.close()
	text, first := server.timeCall(tool, args{"path": "."})
	var result struct{ Totals struct{ Findings int } }
	if check(json.Unmarshal([]byte(text), &result)); result.Totals.Findings < findings || strings.Contains(text, "INCOMPLETE") || strings.Contains(text, "NOT CHECKED") {
		panic(fmt.Sprintf("%s: want %d findings, got %.600s", job, findings, text))
	}
	samples := 3
	if first > 5*time.Second {
		samples = 1
	}
	took := sideBySide(samples, server.job(tool, args{"path": "."}))[0]
	fmt.Printf("| %s | %s | %.0f MB | %s |\n", job, ms(took), server.megabytes("VmHWM"), target)
	return took
}

func reviewSecrets() {
	gitleaks, err := exec.LookPath("gitleaks")
	if err != nil {
		install := exec.Command("go", "install", "github.com/zricethezav/gitleaks/v8@v8.30.1")
		install.Env, install.Stderr, gitleaks = append(os.Environ(), "GOBIN="+work), os.Stderr, filepath.Join(work, "gitleaks")
		check(install.Run())
	}
	for _, files := range []int{1_000, 10_000} {
		root, size := sourceWithSecrets(files)
		ours := reviewRow(fmt.Sprintf("`find_secrets`, %d source files (%d MB)", files, size>>20), "", "find_secrets", root, files/100)
		theirs := timed(func() { check(exec.Command(gitleaks, "dir", "--exit-code=0", "--no-banner", root).Run()) })
		fmt.Printf("| gitleaks on the same files | %s, %.1fx as long | | 2x; goal 10x |\n", ms(theirs), theirs.Seconds()/ours.Seconds())
	}
}

// sourceWithSecrets copies Go's own source, which is full of keys and tokens that are no secrets, and plants one in every hundredth file.
func sourceWithSecrets(files int) (root string, size int) {
	source := os.DirFS(filepath.Join(strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output()))), "src"))
	var names []string
	check(fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasSuffix(name, ".go") && !strings.Contains(name, "vendor/") {
			names = append(names, name)
		}
		return err
	}))
	root, random := folder("secrets"), rand.New(rand.NewPCG(1, 1))
	for i := range files {
		text := must(fs.ReadFile(source, names[random.IntN(len(names))]))
		if i%100 == 0 {
			text = fmt.Appendf(text, "\nvar planted = %q\n", fake.Matching(random, `ghp_[A-Za-z0-9]{36}`))
		}
		write(filepath.Join(root, fmt.Sprintf("d%d/f%d.go", i/25, i)), text)
		size += len(text)
	}
	return root, size
}

func reviewDependencies() {
	for _, scale := range []int{1, 10} {
		packages, advisories := 1_500*scale, 20_000*scale
		project, zipped, unpacked := folder("project"), folder("zipped"), folder("unpacked")
		lock := []byte(`{"lockfileVersion": 3, "packages": {"": {}`)
		for i := range packages {
			lock = fmt.Appendf(lock, lockEntry, i, strings.Repeat("0", 88))
		}
		write(filepath.Join(project, "package-lock.json"), append(lock, "}}"...))

		var packed bytes.Buffer
		archive, random := zip.NewWriter(&packed), rand.New(rand.NewPCG(2, 2))
		words := strings.Fields(fake.Matching(random, `([a-z]{3} [a-z]{5} [a-z]{8} ){100}`))
		for i := range advisories {
			// One advisory in forty is about an installed package, and one in five of those affects it.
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
			text := fmt.Appendf(nil, osvRecord, i, strings.Join(details, " "), name, fixed)
			file := fmt.Sprintf("TEST-%d.json", i)
			must(must(archive.Create(file)).Write(text))
			if scale == 1 { // writing ten times as many would take most of the run, and the zip is the slower form
				write(filepath.Join(unpacked, "osv", "npm", file), text)
			}
		}
		check(archive.Close())
		write(filepath.Join(zipped, "osv", "npm", "all.zip"), packed.Bytes())

		target := map[int]string{1: "5 s", 10: "20 s, the default limit"}[scale]
		forms := [][2]string{{"all.zip", zipped}}
		if scale == 1 {
			forms = append(forms, [2]string{"files", unpacked})
		}
		for _, data := range forms {
			job := fmt.Sprintf("`audit_dependencies`, %d packages, %d advisories in %s", packages, advisories, data[0])
			reviewRow(job, target, "audit_dependencies", project, advisories/200, "CORDON_HOME="+data[1], "VCMCP_MAX_COMMAND_SECONDS=120")
		}
	}
}

func reviewContainers() {
	for _, files := range []int{200, 2_000} {
		root := folder("containers")
		for i := range files {
			write(filepath.Join(root, fmt.Sprintf("d%d/app%d.yaml", i/20, i)), fmt.Appendf(nil, workload, i))
		}
		reviewRow(fmt.Sprintf("`check_container_config`, %d manifests", files), "linear", "check_container_config", root, 4*files)
	}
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

const osvRecord = `{"schema_version":"1.7.0","id":"TEST-%d","published":"2026-01-01T00:00:00Z","modified":"2026-02-01T00:00:00Z",` +
	`"aliases":["CVE-2026-%[1]d"],"summary":"A made-up weakness in a made-up package","details":"%s",` +
	`"affected":[{"package":{"name":"%s","ecosystem":"npm","purl":"pkg:npm/%[3]s"},` +
	`"ranges":[{"type":"SEMVER","events":[{"introduced":"0"},{"fixed":"%s"}]}],` +
	`"database_specific":{"source":"https://example.com/advisory-database/blob/main/advisories/2026/01/TEST-%[1]d/TEST-%[1]d.json"}}],` +
	`"references":[{"type":"ADVISORY","url":"https://example.com/vuln/detail/CVE-2026-%[1]d"},{"type":"PACKAGE","url":"https://example.com/%[3]s"},` +
	`{"type":"WEB","url":"https://example.com/%[3]s/security/advisories/TEST-%[1]d"}],` +
	`"database_specific":{"cwe_ids":["CWE-79"],"severity":"MODERATE"},` +
	`"severity":[{"type":"CVSS_V3","score":"CVSS:3.1/AV:N/AC:L/PR:N/UI:R/S:C/C:L/I:L/A:N"}]}`

const workload = `apiVersion: v1
kind: Service
metadata: {name: app%d}
spec:
  selector: {app: app%[1]d}
  ports: [{port: 80, targetPort: 8080}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app%[1]d
spec:
  replicas: 2
  selector:
    matchLabels: {app: app%[1]d}
  template:
    metadata:
      labels: {app: app%[1]d}
    spec:
      containers:
        - name: web
          image: registry.example.com/app:1.2.3
          ports: [{containerPort: 8080}]
          env:
            - {name: LOG_LEVEL, value: info}
            - {name: DATABASE_HOST, value: db.example.com}
          resources:
            limits: {cpu: 500m, memory: 256Mi}
          readinessProbe:
            httpGet: {path: /ready, port: 8080}
`

package main

import (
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

func reviewContainers() {
	for _, files := range []int{200, 2_000} {
		root := folder("containers")
		for i := range files {
			write(filepath.Join(root, fmt.Sprintf("d%d/app%d.yaml", i/20, i)), fmt.Appendf(nil, workload, i))
		}
		reviewRow(fmt.Sprintf("`check_container_config`, %d manifests", files), "linear", "check_container_config", root, 4*files)
	}
}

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

package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

func init() { suites["yara"] = yaraSuite }

//go:embed yara_rivals.py
var yaraRivals string

func yaraSuite() {
	archive := filepath.Join(os.Getenv("CORDON_CONFORMANCE_DATA"), "yara.tar.xz")
	if _, err := os.Stat(archive); err != nil {
		fmt.Printf("NOT MEASURED: %v (set CORDON_CONFORMANCE_DATA to the folder of public test data)\n", err)
		return
	}
	rules := folder("yara")
	check(exec.Command("tar", "-xf", archive, "-C", rules).Run())
	goSource := filepath.Join(strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output()))), "src")
	environment := []string{"CORDON_YARA_PATH=" + rules, "VCMCP_MAX_COMMAND_SECONDS=300"}
	server := serve(environment, "--root", "/usr/bin", "--root", goSource, "--root", rules, "--toolsets", "triage")
	defer server.close()

	small := args{"path": filepath.Join(goSource, "fmt", "print.go")}
	_, first := server.timeCall("scan_yara", small)
	fmt.Printf("The first call, which compiles the module and prepares the rules, takes %s.\n", ms(first))
	fmt.Printf("One small file then takes %s, and %s with `rules`, which compiles them again.\n\n",
		ms(sideBySide(9, server.job("scan_yara", small))[0]),
		ms(sideBySide(3, server.job("scan_yara", args{"path": small["path"], "rules": rules}))[0]))

	fmt.Println("| files | scanner | workers | time | CPU time | files that match |\n|---|---|---|---|---|---|")
	for _, path := range []string{"/usr/bin", goSource} {
		compareYARA(server, rules, path)
	}
	fmt.Printf("\nPeak memory: %.0f MB.\n", server.megabytes("VmHWM"))
}

// A yaraRun is one scanner's latest figures.
type yaraRun struct {
	name    string
	workers int
	cpu     float64
	matches int
}

func compareYARA(server *client, rules, path string) {
	ours := &yaraRun{name: "`scan_yara`", workers: runtime.NumCPU()}
	runs, jobs := []*yaraRun{ours}, []func() time.Duration{func() time.Duration {
		before := server.cpuSeconds()
		text, took := server.timeCall("scan_yara", args{"path": path})
		var result struct {
			Matched int `json:"files_matched"`
			Resume  string
		}
		check(json.Unmarshal([]byte(text), &result))
		if result.Resume != "" {
			panic("the scan ran out of time: " + text)
		}
		ours.cpu, ours.matches = server.cpuSeconds()-before, result.Matched
		return took
	}}
	if python, ok := rival("python-yara", "a Python that has yara-python and yara-x; .ci/run installs it"); ok {
		for _, run := range []*yaraRun{
			{name: "libyara", workers: 1}, {name: "libyara", workers: ours.workers},
			{name: "YARA-X", workers: 1}, {name: "YARA-X", workers: ours.workers},
		} {
			runs, jobs = append(runs, run), append(jobs, func() time.Duration {
				cmd := exec.Command(python, "-c", yaraRivals, run.name, rules, path, fmt.Sprint(run.workers))
				out := must(cmd.Output())
				var seconds float64
				must(fmt.Sscan(string(out), &seconds, &run.cpu, &run.matches))
				return time.Duration(seconds * float64(time.Second))
			})
		}
	}
	input := describeFolder(path)
	for i, took := range sideBySide(3, jobs...) {
		r := runs[i]
		fmt.Printf("| %s | %s | %d | %s | %.2f s | %d |\n", input, r.name, r.workers, ms(took), r.cpu, r.matches)
	}
}

func describeFolder(path string) string {
	var files, size int64
	check(filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files, size = files+1, size+must(entry.Info()).Size()
		}
		return err
	}))
	return fmt.Sprintf("%s: %d, %d MB", filepath.Base(path), files, size/1e6)
}

// cpuSeconds returns the time that the server and its children have used. It is 0 where there is no /proc.
func (c *client) cpuSeconds() (total float64) {
	const ticksPerSecond, userField = 100, 11
	for _, pid := range c.pids() {
		stat, _ := os.ReadFile("/proc/" + pid + "/stat") // a child may have ended
		_, rest, _ := strings.Cut(string(stat), ") ")
		if fields := strings.Fields(rest); len(fields) > userField+1 {
			var user, system float64
			must(fmt.Sscan(fields[userField]+" "+fields[userField+1], &user, &system))
			total += (user + system) / ticksPerSecond
		}
	}
	return total
}

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

func init() { suites["semgrep"] = semgrepSuite }

// semgrepSuite compares run_semgrep with Semgrep at its best: the same native
// front end and the same rules, on the tree itself.
func semgrepSuite() {
	program, ok := rival("semgrep", "pipx install semgrep")
	if !ok {
		return
	}
	samples := must(filepath.Abs("hostfuncs/semgrep/testdata/samples"))
	source := filepath.Join(strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output()))), "src")
	// The worst case for staging: Semgrep sees at a glance that no rule can match.
	plain := folder("plain")
	for i := range 3000 {
		write(filepath.Join(plain, fmt.Sprintf("part%d/m%d.py", i/20, i)), []byte(strings.Repeat("total = total + 1\n", 200)))
	}
	write(filepath.Join(plain, "two.py"), []byte("eval(a)\neval(b)\n"))
	fmt.Println("| tree | files | run_semgrep | Semgrep alone | added (target: under 15%) | next page | Semgrep as usually run |")
	fmt.Println("|---|---|---|---|---|---|---|")
	for _, tree := range []struct {
		name, from string
		runs       int
	}{{"the rules' samples", samples, 9}, {"Go's crypto/tls", filepath.Join(source, "crypto", "tls"), 3}, {"worst case: small files that no rule can match", plain, 5}} {
		root := folder("semgrep")
		check(os.CopyFS(root, os.DirFS(tree.from)))
		write(filepath.Join(root, ".semgrepignore"), nil) // or Semgrep alone would skip the tests
		c := serve(nil, "--root", root)
		var ours struct {
			Scanned int      `json:"files_scanned"`
			Failed  int      `json:"files_failed"`
			Gaps    []string `json:"not_checked"`
		}
		rules := whileStaged(func() { check(json.Unmarshal([]byte(c.call("run_semgrep", args{"path": "."})), &ours)) })
		files := ours.Scanned + ours.Failed + textOnlyFiles(ours.Gaps)
		alone := func(more ...string) func() time.Duration {
			return whole(func() {
				cmd := exec.Command(program, append([]string{"scan", "--json", "--quiet", "--metrics=off", "--disable-version-check", "--config=" + rules, root}, more...)...)
				var theirs struct{ Paths struct{ Scanned []string } }
				check(json.Unmarshal(must(cmd.Output()), &theirs))
				if len(theirs.Paths.Scanned) != files {
					panic(fmt.Sprintf("Semgrep alone scanned %d files, and run_semgrep %+v", len(theirs.Paths.Scanned), ours))
				}
			})
		}
		times := sideBySide(tree.runs, c.job("run_semgrep", args{"path": "."}), alone("--experimental"), c.job("run_semgrep", args{"path": ".", "offset": 1}))
		fmt.Printf("| %s | %d | %s | %s | %+.1f%% | %s | %s |\n", tree.name, files,
			ms(times[0]), ms(times[1]), 100*(times[0].Seconds()/times[1].Seconds()-1), ms(times[2]), ms(alone()()))
		c.close()
	}
}

// whileStaged runs a scan, and returns a copy of the rules that Cordon staged for it.
func whileStaged(scan func()) (rules string) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		scan()
	}()
	kept := map[string][]byte{}
	for running := true; running; {
		select {
		case <-done:
			running = false
		case <-time.After(10 * time.Millisecond):
			for _, path := range must(filepath.Glob(filepath.Join(work, "state", "data", "semgrep", "*", "rules", "*"))) {
				if text, _ := os.ReadFile(path); json.Valid(text) { // it may be half written, or gone
					kept[filepath.Base(path)] = text
				}
			}
		}
	}
	rules = folder("rules")
	for name, text := range kept {
		write(filepath.Join(rules, name), text)
	}
	return rules
}

// textOnlyFiles counts the files that only text rules saw. Semgrep calls them scanned, and run_semgrep does not.
func textOnlyFiles(notChecked []string) (total int) {
	count := regexp.MustCompile(`embedded in (\d+) file|\((\d+) files?\)`)
	for _, found := range count.FindAllStringSubmatch(strings.Join(notChecked, "\n"), -1) {
		total += must(strconv.Atoi(found[1] + found[2]))
	}
	return total
}

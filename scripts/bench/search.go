package main

import (
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

func init() { suites["search"] = searchSuite }

// Each kind of pattern, for the log and for the source tree.
var searches = []struct{ kind, log, tree string }{
	{"literal", "Failed password", "ErrUnexpectedEOF"},
	{"case-folded literal", "(?i)permission denied", "(?i)deadline exceeded"},
	{"word list", "timeout|refused|segfault|denied|overflow|malware|exploit|backdoor", "password|secret|credential|private|certificate|signature|decrypt|session"},
	{"IPv4", `\b[0-9]{1,3}\.[0-9]{1,3}\.[0-9]{1,3}\.[0-9]{1,3}\b`, ""},
	{"64-digit hash", `\b[0-9a-f]{64}\b`, ""},
	{"e-mail address", `[A-Za-z0-9._%+-]+@[A-Za-z0-9.-]+\.[A-Za-z]{2,}`, ""},
	{"non-ASCII word", "ошибка", "世界"},
	{"most lines", `[a-z]+\[?[0-9]*\]?: `, "[a-z]{3}"},
}

func searchSuite() {
	logs, tree := folder("log"), sourceTree(10_000)
	log := filepath.Join(logs, "big.log")
	serverLog(log, 256<<20)
	c := serve(nil, "--root", logs, "--root", tree)
	defer c.close()
	c.call("search_text", args{"pattern": "warm", "path": log})
	if rg, ok := rival("rg", "install ripgrep"); ok {
		fmt.Printf("%s\n\n", strings.SplitN(string(must(exec.Command(rg, "--version").Output())), "\n", 2)[0])
		againstRipgrep(c, rg, log, tree)
	}

	fmt.Print("\n| job | time | target |\n|---|---|---|\n")
	small := filepath.Join(logs, "small.log")
	serverLog(small, 1<<10)
	for _, s := range searches {
		fmt.Printf("| 1 KB file, %s | %s | 3 ms |\n", s.kind, ms(sideBySide(101, c.job("search_text", args{"pattern": s.log, "path": small}))[0]))
	}
	fmt.Printf("| first page of matches in 256 MB | %s | |\n", ms(sideBySide(9, c.job("search_text", args{"pattern": "Failed password", "path": log}))[0]))
	text, took := c.timeCall("search_text", args{"pattern": `Failed password for .* from (\S+)`, "group_by": 1, "path": log})
	text, _, _ = strings.Cut(text, " of ")
	fmt.Printf("| group_by: %s | %s | 5 s for 100,000 lines |\n", text, ms(took))
	var indicators []string
	for i := range 5000 {
		indicators = append(indicators, fmt.Sprintf("request %08x", uint32(i)*2654435761))
	}
	for name, pattern := range map[string]string{"5,000 indicators": strings.Join(indicators, "|"), "`(a|b)*a(a|b){30}`": "(a|b)*a(a|b){30}", "`.{1000}`": ".{1000}"} {
		fmt.Printf("| %s over 256 MB | %s | |\n", strings.ReplaceAll(name, "|", `\|`), ms(sideBySide(3, c.job("search_text", args{"pattern": pattern, "path": log, "count_only": true}))[0]))
	}
	fmt.Printf("| peak resident memory over all of these | %.0f MB | |\n", c.megabytes("VmHWM"))

	many := folder("many")
	for i := range 100_000 {
		write(filepath.Join(many, fmt.Sprint(i/1000), fmt.Sprint(i, ".txt")), nil)
	}
	lister := serve(nil, "--root", many)
	defer lister.close()
	for _, order := range []string{"name", "modified"} {
		fmt.Printf("| list_files, 100,000 entries by %s | %s | |\n", order, ms(sideBySide(5, lister.job("list_files", args{"depth": 9, "sort": order}))[0]))
	}
}

func againstRipgrep(c *client, rg, log, tree string) {
	fmt.Print("| input | pattern | lines | ripgrep | Cordon | speed |\n|---|---|---|---|---|---|\n")
	product, worst := 1.0, math.Inf(1)
	for _, input := range []struct{ name, path string }{{"256 MB log", log}, {"10,000 files", tree}} {
		for _, s := range searches {
			pattern := s.log
			if input.path == tree && s.tree != "" {
				pattern = s.tree
			}
			var theirs, ours int
			times := sideBySide(9,
				func() time.Duration {
					var output []byte
					cmd := exec.Command(rg, "-c", "-uu", "--no-unicode", "-e", pattern, input.path)
					took := timed(func() { output = must(cmd.Output()) })
					theirs = 0
					for line := range strings.Lines(string(output)) {
						theirs += must(strconv.Atoi(strings.TrimSpace(line[strings.LastIndex(line, ":")+1:])))
					}
					return took
				},
				func() time.Duration {
					text, took := c.timeCall("search_text", args{"pattern": pattern, "path": input.path, "count_only": true})
					must(fmt.Sscan(text, &ours))
					return took
				})
			if ours != theirs {
				panic(fmt.Sprintf("%s in %s: ripgrep counts %d lines, and Cordon %d", pattern, input.name, theirs, ours))
			}
			speed := float64(times[0]) / float64(times[1])
			product, worst = product*speed, min(worst, speed)
			fmt.Printf("| %s | %s | %d | %s | %s | %.2fx |\n", input.name, s.kind, ours, ms(times[0]), ms(times[1]), speed)
		}
	}
	fmt.Printf("\nGeometric mean %.2fx (must 1.25x, goal 2x); worst case %.2fx (must 0.5x).\n", math.Pow(product, 1/float64(2*len(searches))), worst)
}

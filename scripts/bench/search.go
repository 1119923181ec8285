package main

import (
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

func init() { suites["search"] = searchSuite }

// A search is a kind of pattern, for the log and, if it differs, for the source tree.
type search struct{ kind, log, tree string }

// searches are the patterns that the scan was tuned to.
var searches = []search{
	{"literal", "Failed password", "ErrUnexpectedEOF"},
	{"case-folded literal", "(?i)permission denied", "(?i)deadline exceeded"},
	{"word list", "timeout|refused|segfault|denied|overflow|malware|exploit|backdoor",
		"password|secret|credential|private|certificate|signature|decrypt|session"},
	{"IPv4", `\b[0-9]{1,3}\.[0-9]{1,3}\.[0-9]{1,3}\.[0-9]{1,3}\b`, ""},
	{"64-digit hash", `\b[0-9a-f]{64}\b`, ""},
	{"e-mail address", `[A-Za-z0-9._%+-]+@[A-Za-z0-9.-]+\.[A-Za-z]{2,}`, ""},
	{"non-ASCII word", "ошибка", "世界"},
	{"most lines", `[a-z]+\[?[0-9]*\]?: `, "[a-z]{3}"},
}

// heldOut are patterns that nothing was tuned to. Replace any that guides a change to the scan.
var heldOut = []search{
	{"common bytes", " 30", "t, e"},
	{"common bytes, no match", `1\.10\.`, "rete"},
	{"two bytes", "99", "ee"},
	{"long near miss", `Mozilla/5\.0 \(X11; Linux i686\)`, `if err != nil \{ // `},
	{"case-folded word", "(?i)catalogue", "(?i)mutex"},
	{"whole word", `\badmin\b`, `\bconn\b`},
	{"short word list", "sudo|su:|cron|busy", "TODO|FIXME|XXX|BUG"},
	{"case-folded word list", "(?i)mimikatz|psexec|powershell|certutil|sha256", "(?i)token|nonce|cipher|salt"},
	{"classes between literals", `port [0-9]{4} ssh`, `0x[0-9a-f]{8},`},
	{"two literals, apart", `POST .* 404 `, `func .*context\.Context`},
	{"anchored", `^Mar  2 .*mailer`, `^type \w+ struct`},
	{"no literal", `[A-Z]{4} [a-z]{6} `, `[A-Z]{3,}_[A-Z]{3,}`},
}

// asked are more patterns that nothing was tuned to: what a responder asks of a log, and a reviewer of code.
var asked = []search{
	{"an address", `203\.0\.113\.66\b`, `127\.0\.0\.1`},
	{"a name", "for deploy from", "InsecureSkipVerify"},
	{"a phrase", "Accepted publickey", "not implemented"},
	{"a status or call", `" 500 `, `panic\(`},
	{"levels or hashes", "WARN|ERROR|FATAL", `crypto/(md5|sha1|des|rc4)`},
	{"any case", "(?i)error", "(?i)password"},
	{"an attack", `(?i)union.+select|<script|\.\./`, `exec\.Command(Context)?\(`},
	{"a time or definition", `^Mar  1 0[2-4]:`, `^func \(\w+ \*?\w+\) Close\(`},
	{"a number", `in [0-9]{3} ms`, `time\.Sleep\([0-9]+`},
	{"a path or URL", `/api/users/[0-9]+`, `https?://[^ "]+`},
	{"a line's end", `worker (east|west)$`, `err != nil \{$`},
	{"a key", `AKIA[0-9A-Z]{16}`, `(?i)(api_?key|secret)\s*[:=]`},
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
		againstRipgrep(c, rg, log, tree, searches)
		fmt.Print("\nHeld-out patterns:\n\n")
		againstRipgrep(c, rg, log, tree, heldOut)
		fmt.Print("\nHeld-out patterns, as people ask them:\n\n")
		againstRipgrep(c, rg, log, tree, asked)
	}

	fmt.Print("\n| job | time | target |\n|---|---|---|\n")
	small := filepath.Join(logs, "small.log")
	serverLog(small, 1<<10)
	for _, s := range searches {
		job := c.job("search_text", args{"pattern": s.log, "path": small})
		fmt.Printf("| 1 KB file, %s | %s | 3 ms |\n", s.kind, ms(sideBySide(101, job)[0]))
	}
	firstPage := c.job("search_text", args{"pattern": "Failed password", "path": log})
	fmt.Printf("| first page of matches in 256 MB | %s | |\n", ms(sideBySide(9, firstPage)[0]))
	huge := filepath.Join(logs, "huge.log")
	serverLog(huge, 1<<30)
	for _, pattern := range []string{`"GET /(\w+)`, `nginx: (\S+) .*"GET`, `(\d+\.\d+\.\d+\.\d+) - - "GET`} {
		before := c.cpuTime()
		text, took := c.timeCall("search_text", args{"pattern": pattern, "group_by": 1, "path": huge})
		heading, _, _ := strings.Cut(text, " of ")
		if strings.Contains(text, "INCOMPLETE") {
			heading += ", INCOMPLETE"
		}
		fmt.Printf("| group_by `%s` over 1 GB: %s | %s (CPU %s) | whole; goal 3 s |\n",
			pattern, heading, ms(took), ms(c.cpuTime()-before))
	}
	trail := filepath.Join(logs, "trail.json")
	oneLineTrail(trail, 32<<20)
	job := c.job("search_text", args{"pattern": `"eventName":"(\w+)"`, "group_by": 1, "path": trail})
	fmt.Printf("| group_by over one line of 32 MB | %s | |\n", ms(sideBySide(3, job)[0]))
	var indicators []string
	for i := range 5000 {
		indicators = append(indicators, fmt.Sprintf("request %08x", uint32(i)*2654435761))
	}
	for name, pattern := range map[string]string{
		"5,000 indicators":   strings.Join(indicators, "|"),
		"`(a|b)*a(a|b){30}`": "(a|b)*a(a|b){30}",
		"`.{1000}`":          ".{1000}",
	} {
		job := c.job("search_text", args{"pattern": pattern, "path": log, "count_only": true})
		fmt.Printf("| %s over 256 MB | %s | |\n", strings.ReplaceAll(name, "|", `\|`), ms(sideBySide(3, job)[0]))
	}
	fmt.Printf("| peak resident memory over all of these | %.0f MB | |\n", c.megabytes("VmHWM"))

	many := folder("many")
	for i := range 100_000 {
		write(filepath.Join(many, fmt.Sprint(i/1000), fmt.Sprint(i, ".txt")), nil)
	}
	lister := serve(nil, "--root", many)
	defer lister.close()
	for _, order := range []string{"name", "modified"} {
		job := lister.job("list_files", args{"depth": 9, "sort": order})
		fmt.Printf("| list_files, 100,000 entries by %s | %s | |\n", order, ms(sideBySide(5, job)[0]))
	}
}

// oneLineTrail writes about size bytes of records on one line, as CloudTrail does.
func oneLineTrail(path string, size int) {
	text := []byte(`{"Records":[`)
	for i := 0; len(text) < size; i++ {
		text = fmt.Appendf(text, `{"eventVersion":"1.08","eventName":"Call%d","requestParameters":{%s"id":%d}},`,
			i%260, strings.Repeat(`"name":"value",`, 60), i)
	}
	write(path, append(text, "{}]}"...))
}

// A comparison is one search by both programs.
type comparison struct {
	lines int
	// The times are medians, and the CPU times, over all cores, are means.
	ripgrep, cordon, ripgrepCPU, cordonCPU time.Duration
}

func compareSearch(c *client, rg, pattern, path string) (result comparison) {
	const runs = 9
	theirs, before := 0, c.cpuTime()
	times := sideBySide(runs,
		func() time.Duration {
			var output []byte
			var err error
			cmd := exec.Command(rg, "-c", "-uu", "--no-unicode", "-e", pattern, path)
			took := timed(func() { output, err = cmd.Output() })
			const nothingFound = 1
			if cmd.ProcessState.ExitCode() != nothingFound {
				check(err)
			}
			result.ripgrepCPU += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()) / runs
			theirs = 0
			for line := range strings.Lines(string(output)) {
				theirs += must(strconv.Atoi(strings.TrimSpace(line[strings.LastIndex(line, ":")+1:])))
			}
			return took
		},
		func() time.Duration {
			text, took := c.timeCall("search_text", args{"pattern": pattern, "path": path, "count_only": true})
			must(fmt.Sscan(text, &result.lines))
			return took
		})
	if result.lines != theirs {
		panic(fmt.Sprintf("%s in %s: ripgrep counts %d lines, and Cordon %d", pattern, path, theirs, result.lines))
	}
	result.ripgrep, result.cordon, result.cordonCPU = times[0], times[1], (c.cpuTime()-before)/runs
	return result
}

// cpuTime returns what the server has used so far.
func (c *client) cpuTime() time.Duration {
	times := must(must(process.NewProcess(int32(c.cmd.Process.Pid))).Times())
	return time.Duration((times.User + times.System) * float64(time.Second))
}

func againstRipgrep(c *client, rg, log, tree string, searches []search) {
	fmt.Println("| input | pattern | lines | ripgrep | Cordon | speed | ripgrep's CPU | Cordon's CPU |")
	fmt.Println("|---|---|---|---|---|---|---|---|")
	product, worst := 1.0, math.Inf(1)
	for _, input := range []struct{ name, path string }{{"256 MB log", log}, {"10,000 files", tree}} {
		for _, s := range searches {
			pattern := s.log
			if input.path == tree && s.tree != "" {
				pattern = s.tree
			}
			r := compareSearch(c, rg, pattern, input.path)
			speed := float64(r.ripgrep) / float64(r.cordon)
			product, worst = product*speed, min(worst, speed)
			fmt.Printf("| %s | %s | %d | %s | %s | %.2fx | %s | %s |\n",
				input.name, s.kind, r.lines, ms(r.ripgrep), ms(r.cordon), speed, ms(r.ripgrepCPU), ms(r.cordonCPU))
		}
	}
	mean := math.Pow(product, 1/float64(2*len(searches)))
	fmt.Printf("\nGeometric mean %.2fx (must 1.5x, goal 2x); worst case %.2fx (must 0.7x, goal 1x).\n", mean, worst)
}

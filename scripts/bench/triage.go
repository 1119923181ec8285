package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"cordon/scripts/specimen"
)

func init() { suites["triage"] = triageSuite }

// triageCase is one call, and what its result must hold for n records.
type triageCase struct {
	tool, input string
	more        args
	want        func(n int) string
	target      time.Duration // for the larger input
}

func triageSuite() {
	root := folder("triage")
	records := map[string]int{}
	for _, scale := range []int{1, 10} {
		for name, generate := range map[string]func(path string, scale int) int{"log": denseLog, "alerts": alertsLog, "evtx": logonsLog, "exe": largeProgram} {
			name = fmt.Sprint(name, scale)
			records[name] = generate(filepath.Join(root, name), scale)
		}
	}
	var feed []byte
	for i := range 5000 {
		feed = fmt.Appendf(feed, "100.1.%d.%d\nc2-%d.example.net\n", i/250, i%250, i)
	}
	feed = append(feed, "192.0.2.7\n198.18.0.0/15\n"+strings.Repeat("ab", 32)...)
	write(filepath.Join(root, "feed"), feed)
	feeds := installedFeeds(feed)

	count := func(format string, share int) func(int) string {
		return func(n int) string { return fmt.Sprintf(format, (n+share-1)/share) }
	}
	const target, indicatorTarget = 10 * time.Second, 2500 * time.Millisecond
	fmt.Println("| tool | input | usual | time | ten times | time | ratio | peak memory | target |\n|---|---|---|---|---|---|---|---|---|")
	for _, c := range []triageCase{
		{"extract_indicators", "log", nil, count(`"192.0.2.7",%d,`, 1), indicatorTarget},
		{"match_threat_intel", "log", args{"feed": "feed"}, count(`"192.0.2.7","",%d,`, 1), indicatorTarget},
		{"match_threat_intel", "log", nil, count(`"192.0.2.7","",%d,`, 1), indicatorTarget},
		{"query_wazuh_alerts", "alerts", args{"group_by": "source"}, count(`"matched":%d,`, 1), target},
		{"query_wazuh_alerts", "alerts", args{"min_level": 5, "agent": "web0"}, count(`"matched":%d,`, 10), target},
		{"query_wazuh_alerts", "alerts", args{"contains": "for user0 "}, count(`"matched":%d,`, 100), target},
		{"query_event_log", "evtx", args{"group_by": "TargetUserName,LogonType,IpAddress"}, count(`"matched":%d,`, 1), target},
		{"query_event_log", "evtx", args{"preset": "failed_logons"}, count(`"matched":%d,`, 2), target},
		{"inspect_file", "exe", nil, func(int) string { return "packing" }, 0},
		{"inspect_file", "exe", args{"view": "strings", "filter": "http://"}, count(`"matched":%d,`, 1), 0},
	} {
		// On a slow machine, a missed target should show as a time and not as a partial result.
		environment := []string{"VCMCP_MAX_COMMAND_SECONDS=120"}
		if c.tool == "match_threat_intel" && c.more == nil {
			environment = append(environment, "CORDON_FEEDS_PATH="+feeds)
		}
		server := serve(environment, "--root", root, "--toolsets", "triage")
		fmt.Printf("| `%s` | %s %s ", c.tool, c.input, strings.TrimSuffix(string(must(json.Marshal(c.more))), "null"))
		var took [2]time.Duration
		for i, scale := range []int{1, 10} {
			name := fmt.Sprint(c.input, scale)
			call := args{"path": name}
			for key, value := range c.more {
				call[key] = value
			}
			if i == 0 {
				server.call(c.tool, call) // compiles the module
			}
			var text string
			text, took[i] = server.timeCall(c.tool, call)
			if !strings.Contains(text, c.want(records[name])) || strings.Contains(text, "INCOMPLETE") {
				panic(fmt.Sprintf("%s of %s should have held %s: %.400s", c.tool, name, c.want(records[name]), text))
			}
			fmt.Printf("| %d MB | %s ", must(os.Stat(filepath.Join(root, name))).Size()/1e6, ms(took[i]))
		}
		verdict := ""
		if c.target > 0 {
			verdict = map[bool]string{true: "met: ", false: "MISSED: "}[took[1] <= c.target] + ms(c.target)
		}
		fmt.Printf("| %.1f | %.0f MB | %s |\n", float64(took[1])/float64(took[0]), server.megabytes("VmHWM"), verdict)
		server.close()
	}

	server := serve([]string{"VCMCP_MAX_COMMAND_SECONDS=1"}, "--root", root, "--toolsets", "triage")
	defer server.close()
	var part struct {
		Alerts int
		Resume string
	}
	alerts, calls := 0, 0
	for ; calls == 0 || part.Resume != ""; calls++ {
		text := server.call("query_wazuh_alerts", args{"path": "alerts10", "resume": part.Resume})
		part.Resume = ""
		check(json.Unmarshal([]byte(text), &part))
		alerts += part.Alerts
	}
	fmt.Printf("\nWith a deadline of 1 s, %d calls with `resume` read %d of %d alerts.\n", calls, alerts, records["alerts10"])
}

// installedFeeds returns a folder that has a feed, and a million more addresses and domains.
func installedFeeds(feed []byte) string {
	feeds := folder("feeds")
	write(filepath.Join(feeds, "feed"), feed)
	for file := range 5 {
		var list []byte
		for i := range 100_000 {
			list = fmt.Appendf(list, "%d.%d.%d.%d\nc2-%d.example%d.net\n", 20+file, i>>16, i>>8&255, i&255, i, file)
		}
		write(filepath.Join(feeds, fmt.Sprint("list", file)), list)
	}
	return feeds
}

// textLog writes lines up to scale times 20 MB, and returns their number.
func textLog(path string, scale int, line func(b []byte, i int) []byte) (lines int) {
	f := must(os.Create(path))
	w := bufio.NewWriterSize(f, 1<<20)
	var b []byte
	for size := 0; size < scale*20e6; lines++ {
		b = line(b[:0], lines)
		size += must(w.Write(b))
	}
	check(w.Flush())
	check(f.Close())
	return lines
}

var benchEpoch = time.Date(2026, time.March, 14, 0, 0, 0, 0, time.UTC)

func spreadAddress(i int) string { return fmt.Sprintf("198.18.%d.%d", i*7919%20_000/250, i*7919%250) }

// denseLog is the hard case: every line has indicators, so no filter could skip one.
func denseLog(path string, scale int) int {
	return textLog(path, scale, func(b []byte, i int) []byte {
		b = benchEpoch.Add(time.Duration(i)*time.Second).AppendFormat(b, time.RFC3339)
		if i%2 == 0 {
			return fmt.Appendf(b, " 192.0.2.7 sshd[%d]: Failed password for invalid user admin from %s port %d ssh2\n", i%30_000, spreadAddress(i), 1024+i%60_000)
		}
		return fmt.Appendf(b, ` 192.0.2.7 proxy: %s "GET https://cdn%d.example.com/lib/app.min.js?v=%d" 200 %d "Mozilla/5.0 Chrome/120.0.0.0"`+"\n", spreadAddress(i), i%500, i%9, i%50_000)
	})
}

func alertsLog(path string, scale int) int {
	return textLog(path, scale, func(b []byte, i int) []byte {
		user, source := fmt.Sprint("user", i%100), spreadAddress(i)
		return specimen.Alert{
			Time: benchEpoch.Add(time.Duration(i) * time.Second), Rule: 5700 + i%40, Level: 5 + i%7, Description: "sshd: wrong password",
			Technique: "T1110", TechniqueName: "Brute Force", Agent: fmt.Sprint("web", i%10), Source: source, User: user,
			Log: "Failed password for " + user + " from " + source + " port 40022 ssh2",
		}.AppendLine(b)
	})
}

func logonsLog(path string, scale int) int {
	events := make([]specimen.Event, scale*3300)
	for i := range events {
		events[i] = specimen.Logon{
			Time: benchEpoch.Add(time.Duration(i) * time.Second), User: fmt.Sprint("user", i%100), Type: 3, Address: spreadAddress(i), Failure: uint64(1-i%2) * 0xc000006a,
		}.Event()
	}
	write(path, specimen.EVTX(events))
	return len(events)
}

func largeProgram(path string, scale int) int {
	write(path, specimen.PE(specimen.Program{Sections: []specimen.Section{
		{Name: ".text", Access: "rx", Data: specimen.Noise(scale * 10e6)},
		{Name: ".data", Access: "rw", Data: []byte(strings.Repeat("http://example.com\x00", scale*100))},
	}}))
	return scale * 100
}

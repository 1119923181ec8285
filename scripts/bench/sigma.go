package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

func init() { suites["sigma"] = sigmaSuite }

// sigmaSuite runs the public rules over real logs, beside rsigma if that is installed.
func sigmaSuite() {
	security, ok := publicSecurityLog()
	if !ok {
		return
	}
	data, root, rules := os.Getenv("CORDON_CONFORMANCE_DATA"), folder("sigma"), filepath.Join(work, "state", "sigma")
	check(os.MkdirAll(rules, 0o755))
	defer os.RemoveAll(rules)
	check(exec.Command("tar", "-xf", filepath.Join(data, "sigma.tar.xz"), "-C", rules).Run())
	sysmon := must(exec.Command("tar", "-xOf", filepath.Join(data, "evtx.tar.xz"), "evtx/sysmon.evtx").Output())
	write(filepath.Join(root, "Security.evtx"), repeatChunks(security, 1024))
	write(filepath.Join(root, "Sysmon.evtx"), repeatChunks(sysmon, 1024))
	write(filepath.Join(root, "small.evtx"), sysmon)
	write(filepath.Join(root, "processes.json"), distinctProcesses(50_000))
	rsigma, hasRival := rival("rsigma", "cargo install rsigma --features evtx")

	server := serve(nil, "--root", root, "--toolsets", "triage")
	defer server.close()
	first := server.job("detect_attacks", args{"path": "small.evtx"})()
	fmt.Printf("The first call, which compiles the module and prepares the rules: %s.\n\n", ms(first))
	fmt.Println("| log | records | rules | matched | Cordon | target | goal | `rsigma` |")
	fmt.Println("|---|---|---|---|---|---|---|---|")
	for _, log := range []struct{ name, target, goal string }{
		{"small.evtx", "300 ms", "50 ms"}, {"Security.evtx", "5 s", "1 s"},
		{"Sysmon.evtx", "5 s", "1 s"}, {"processes.json", "", ""},
	} {
		query := args{"path": log.name, "min_level": "informational"}
		text := server.call("detect_attacks", query)
		var result struct {
			Records int
			Loaded  int `json:"rules_loaded"`
			Matched int `json:"rules_matched"`
			Resume  string
		}
		check(json.Unmarshal([]byte(text), &result))
		if result.Matched == 0 || result.Resume != "" {
			panic(fmt.Sprintf("%s should have been read whole, and matched: %.400s", log.name, text))
		}
		ours, theirs := sideBySide(5, server.job("detect_attacks", query))[0], ""
		if hasRival && filepath.Ext(log.name) == ".evtx" {
			eval := exec.Command(rsigma, "engine", "eval", "-r", rules, "-e", "@"+filepath.Join(root, log.name))
			theirs = ms(timed(func() { check(eval.Run()) }))
		}
		fmt.Printf("| %s | %d | %d | %d | %s | %s | %s | %s |\n",
			log.name, result.Records, result.Loaded, result.Matched, ms(ours), log.target, log.goal, theirs)
	}
}

// distinctProcesses makes Sysmon's process events, each with a command line of its own, so that none is remembered.
func distinctProcesses(n int) (log []byte) {
	programs := []string{"powershell.exe", "cmd.exe", "rundll32.exe", "svchost.exe", "reg.exe", "whoami.exe"}
	for i := range n {
		image := `C:\Windows\System32\` + programs[i%len(programs)]
		line := must(json.Marshal(map[string]string{
			"EventID": "1", "Channel": "Microsoft-Windows-Sysmon/Operational", "Computer": "PC1",
			"UtcTime": time.Unix(int64(1.7e9+i), 0).UTC().Format(time.DateTime), "Image": image,
			"CommandLine": fmt.Sprintf(`"%s" -NoProfile -File "C:\Program Files\Vendor\Agent\jobs\%d.ps1" `+
				`-Server https://updates.example.com/v2/%x -LogPath C:\ProgramData\Vendor\logs\%d.txt`,
				image, i, i*7919, i),
			"ParentImage": `C:\Program Files\Vendor\Agent\agent.exe`, "User": `NT AUTHORITY\SYSTEM`,
			"ParentCommandLine": fmt.Sprintf(`"C:\Program Files\Vendor\Agent\agent.exe" --job %d`, i),
		}))
		log = append(append(log, line...), '\n')
	}
	return log
}

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

func init() { suites["interfaces"] = interfacesSuite }

// A trial is a tool with a small input and, if it takes one, a large one.
type trial struct {
	tool         string
	small, large args
	what         string
}

const interfacesPolicy = `[osv]
path = '%s'
[connectors.manager]
kind = "wazuh"
url = "%s"
user = "reader"
secret_env = "MANAGER_SECRET"
requests_per_minute = 100000
`

// serveAgents stands in for a Wazuh manager, so that what is timed is Cordon's share.
func serveAgents(w http.ResponseWriter, r *http.Request) {
	query, total := r.URL.Query(), 5000
	if query.Has("agents_list") {
		total = 1
	}
	offset, _ := strconv.Atoi(query.Get("offset"))
	limit, _ := strconv.Atoi(query.Get("limit"))
	var items []string
	for n := offset; n < min(offset+limit, total); n++ {
		items = append(items, fmt.Sprintf(`{"id":"%03d","name":"host%[1]d","status":"active"}`, n+1))
	}
	fmt.Fprintf(w, `{"data":{"token":"a.b.c","affected_items":[%s],"total_affected_items":%d}}`,
		strings.Join(items, ","), total)
}

// interfacesSuite times every tool through stdio, HTTP and the command line.
func interfacesSuite() {
	root := folder("interfaces")
	check(cordon(nil, "lab", root).Run())
	check(os.Rename(sourceTree(2000), filepath.Join(root, "source")))
	serverLog(filepath.Join(root, "big.log"), 32<<20)
	alertsLog(filepath.Join(root, "alerts.json"), 1)
	logonsLog(filepath.Join(root, "logons.evtx"), 2)
	write(filepath.Join(root, "program"), must(os.ReadFile(binary())))
	lock := []byte(`{"lockfileVersion": 3, "packages": {"": {}`)
	for i := range 1500 {
		lock = fmt.Appendf(lock, lockEntry, i, strings.Repeat("0", 88))
		if i < 200 {
			write(filepath.Join(root, "manifests", fmt.Sprint(i, ".yaml")), fmt.Appendf(nil, workload, i))
		}
	}
	write(filepath.Join(root, "web", "package-lock.json"), append(lock, "}}"...))
	policy := filepath.Join(folder("policy"), "policy.toml")
	manager := httptest.NewServer(http.HandlerFunc(serveAgents))
	defer manager.Close()
	write(policy, fmt.Appendf(nil, interfacesPolicy, filepath.Join(root, "advisories"), manager.URL))
	env := []string{"ZTMCP_MASTER_PASSWORD=the benchmark's own", "ZTMCP_ACCESS_TOKEN=" + benchToken, "CORDON_AGENT_TOKEN=" + benchToken}
	env = append(env, "MANAGER_SECRET=the benchmark's own")

	in := func(path string) args { return args{"path": path} }
	note := func(refs string) args { return args{"case": "timed", "note": "seen", "refs": refs} }
	trials := []trial{
		{"list_files", in("repo"), args{"path": "source", "sort": "size"}, "2,000 files"},
		{"read_text_file", in("logs/auth.log"), args{"path": "big.log", "start_line": 300_000}, "line 300,000"},
		{"hash_file", in("logs/auth.log"), in("big.log"), "32 MB"},
		{"search_text", args{"pattern": "Accepted password", "path": "logs"}, args{"pattern": `panic\("unreachable`, "path": "source", "group_by": "file"}, "2,000 files"},
		{tool: "get_security_policy"},
		{tool: "get_host_security_summary"},
		{"host_security_operation", args{"operation": "processes"}, args{"operation": "packages"}, "every package"},
		{tool: "resolve_local_target", small: args{"target": "127.0.0.1"}},
		{"secure_store", args{"key": "k", "value": "v"}, args{"key": "large", "value": strings.Repeat("v", 64<<10)}, "64 KB"},
		{"secure_retrieve", args{"key": "k"}, args{"key": "large"}, "64 KB"},
		{tool: "audit_recent"},
		{"inspect_file", in("desk/Downloads/invoice.pdf"), in("program"), "Cordon's binary"},
		{"extract_indicators", in("desk/proxy.log"), in("big.log"), "32 MB"},
		{"match_threat_intel", args{"path": "desk", "feed": "feeds/stix.json"}, args{"path": "big.log", "feed": "feeds/stix.json"}, "32 MB"},
		{"query_event_log", in("files01"), in("logons.evtx"), "6,600 events"},
		{"show_event", args{"ref": "logs/auth.log#348"}, args{"ref": "big.log#300000"}, "line 300,000"},
		{"detect_attacks", in("files01"), in("logons.evtx"), "6,600 events"},
		{"scan_yara", in("desk"), in("source"), "2,000 files"},
		{"case_add", note("logs/auth.log#348"), note("logons.evtx#3000"), "6,600 events"},
		{tool: "case_show", small: args{"case": "timed"}},
		{"query_wazuh_alerts", in("wazuh"), in("alerts.json"), "20 MB"},
		{"query_wazuh", args{"what": "agents", "agent": "1"}, args{"what": "agents"}, "5,000 agents"},
		{"find_secrets", in("repo"), in("source"), "2,000 files"},
		{"audit_dependencies", in("repo"), in("web"), "1,500 packages"},
		{"check_container_config", in("repo"), in("manifests"), "200 manifests"},
	}
	if _, ok := rival("semgrep", "pipx install semgrep"); ok {
		trials = append(trials, trial{"run_semgrep", in("shop"), in("source/0/archive"), "Go's `archive`"})
	}
	fmt.Print("| tool | small: stdio | HTTP | `cordon call` | large input | stdio | HTTP | `cordon call` |\n|---|---|---|---|---|---|---|---|\n")
	const toolsets = "files,host,code,vault,triage,cases,siem,review"
	timeTrials(trials, env, "--root", root, "--policy", policy, "--toolsets", toolsets)
	timeTrials([]trial{{tool: "vxi_project_status"}, {tool: "vxi_security_contract"}}, env, "--workspace", filepath.Join(root, "repo"))
}

func timeTrials(trials []trial, env []string, flags ...string) {
	pipe, web := serve(env, flags...), serveHTTP(env, flags...)
	defer pipe.close()
	defer web.close()
	cells := func(tool string, a args, samples int) string {
		words := append([]string{"call", tool}, flags...)
		for name, value := range a {
			words = append(words, fmt.Sprint(name, "=", value))
		}
		servers := []func() time.Duration{pipe.job(tool, a), web.job(tool, a)}
		sideBySide(1, servers...) // loads the module
		time.Sleep(100 * time.Millisecond)
		times := sideBySide(samples, servers...)
		return fmt.Sprintf("%s | %s | %s", ms(times[0]), ms(times[1]), ms(median(3, func() { must(cordon(env, words...).Output()) })))
	}
	for _, t := range trials {
		small, large := cells(t.tool, t.small, 7), "| |"
		if t.large != nil {
			large = cells(t.tool, t.large, 3)
		}
		fmt.Printf("| `%s` | %s | %s | %s |\n", t.tool, small, t.what, large)
	}
}

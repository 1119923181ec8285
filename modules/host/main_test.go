package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
	"cordon/modules/internal/tabletest"
	"cordon/modules/sdk/sdktest"
)

func hostWith[Answer any](function string, answer Answer) *sdktest.Host {
	host := sdktest.New()
	sdktest.Handle(host, function, func(abi.Empty) (Answer, error) { return answer, nil })
	return host
}

func call[Result any](t *testing.T, host *sdktest.Host, tool, arguments string) (result Result) {
	t.Helper()
	out, err := host.Call(tool, arguments)
	require.NoError(t, err)
	assert.LessOrEqual(t, len(out), host.Limits.ResultBytes)
	require.NoError(t, json.Unmarshal([]byte(out), &result))
	return result
}

const operation = "windows_security_operation"

// page is a result of the operations.
type page struct {
	totals
	tabletest.Table
}

// cells returns some columns of the first page's rows, with | between them.
func cells(t *testing.T, host *sdktest.Host, arguments string, columns ...string) []string {
	t.Helper()
	return tabletest.Rows(call[page](t, host, operation, arguments).Table, columns...)
}

func TestRiskyProcessesComeFirstAndKernelThreadsLast(t *testing.T) {
	host := hostWith("system_processes", abi.Listing[abi.Process]{Gaps: []string{"some are hidden"}, Rows: []abi.Process{
		{PID: 2, Name: "akthread", Kernel: true},
		{PID: 1, Name: "init", User: "root", Executable: abi.Executable{Path: "/sbin/init", Replaced: true}},
		{PID: 7, ParentPID: 1, Name: "Zsh", User: "ana"},
		{PID: 8, ParentPID: 1, Name: "bash", User: "ana"},
		{PID: 9, ParentPID: 8, Name: "x", User: "ana", Executable: abi.Executable{Path: `C:\Temp\x.exe`, Temporary: true, Deleted: true}},
	}})
	names := func(arguments string) []string { return cells(t, host, arguments, "name") }
	assert.Equal(t, []string{"x", "init", "bash", "Zsh", "akthread"}, names(`{"operation":"processes"}`))
	assert.Equal(t, []string{"x", "init"}, names(`{"operation":"processes","filter":"flagged"}`))
	assert.Equal(t, []string{"Zsh"}, names(`{"operation":"processes","filter":"ANA *zsh*"}`))
	assert.Equal(t, []string{"bash", "Zsh"}, names(`{"operation":"processes","filter":"init ana zsh|bash"}`))
	assert.Equal(t, []string{"init"}, names(`{"operation":"processes","filter":"User=ROOT"}`))
	assert.Equal(t, []string{"bash", "Zsh"}, names(`{"operation":"processes","filter":"ppid=1|2 ana"}`))
	assert.Equal(t, []string{"bash", "Zsh"}, names(`{"operation":"processes","filter":"name=zsh|name=bash"}`))
	assert.Equal(t, []string{"Zsh"}, names(`{"operation":"processes","filter":"ppid=1|2 ana name!=bash"}`))
	for _, filter := range []string{"owner=root", "pid>1"} {
		_, err := host.Call(operation, `{"operation":"processes","filter":"`+filter+`"}`)
		assert.ErrorContains(t, err, "put = or != after one of risk, pid", filter)
	}
	assert.Empty(t, names(`{"operation":"processes","filter":"false"}`))
	assert.Empty(t, names(`{"operation":"processes","filter":"pid"}`), "values are searched, and not the names of fields")

	out, err := host.Call(operation, `{"operation":"processes","filter":"c:\\temp"}`)
	require.NoError(t, err)
	assert.Equal(t, `{"operation":"processes","total":5,"matching":1,"flagged":1,"not_checked":["some are hidden"],`+
		`"columns":["risk","pid","name","ppid","parent","user","executable","kernel"],`+
		`"rows":[["executable was deleted while running; executable is in a temporary folder",`+
		`9,"x",8,"bash","ana","C:/Temp/x.exe",false]]}`, out)
}

func TestRowsAreCountedByAnyColumn(t *testing.T) {
	host := hostWith("system_processes", abi.Listing[abi.Process]{Rows: []abi.Process{
		{PID: 1, Name: "init", User: "root"},
		{PID: 2, Name: "sshd", User: "root"}, {PID: 3, Name: "sshd", User: "root"},
		{PID: 4, Name: "sh", User: `CORP\ana`}, {PID: 5, User: `CORP\ana`, Executable: abi.Executable{Temporary: true}},
	}})
	assert.Equal(t, []string{`2|CORP\ana|executable is in a temporary folder`, "3|root|"},
		cells(t, host, `{"operation":"processes","group_by":"User"}`, "count", "user", "worst_risk"))
	const two = `{"operation":"processes","group_by":"user, name","filter":"root"}`
	assert.Equal(t, []string{"2|root|sshd", "1|root|init"}, cells(t, host, two, "count", "user", "name"))
	assert.Equal(t, totals{"processes", 5, new(3), 0, 2}, call[page](t, host, operation, two).totals)
	assert.Len(t, cells(t, host, `{"operation":"processes","filter":"corp\\ana"}`), 2)

	_, err := host.Call(operation, `{"operation":"processes","group_by":"owner"}`)
	assert.ErrorContains(t, err, `processes has no column "owner"; group_by takes risk, pid, name`)
	_, err = host.Call(operation, `{"operation":"processes","filter":"`+strings.Repeat("a|", 3000)+`"}`)
	assert.Equal(t, abi.TooLarge, abi.CodeOf(err))
	_, err = host.Call(operation, `{"operation":"defender_status","group_by":"mode"}`)
	assert.Equal(t, abi.Invalid, abi.CodeOf(err))
}

func TestPagesHoldEveryRowOnceAndFitTheLimit(t *testing.T) {
	var found abi.Listing[abi.Process]
	for pid := 1; pid <= 60; pid++ {
		long := strings.Repeat("é", pid*pid*pid%900)
		found.Rows = append(found.Rows, abi.Process{PID: pid, Name: "p" + long, Executable: abi.Executable{Path: "/" + long, Temporary: pid%10 == 0}, CommandLine: long})
		found.Gaps = append(found.Gaps, fmt.Sprint("a file of the machine could not be read: ", pid))
	}
	host := hostWith("system_processes", found)
	seen := map[string]int{}
	for offset := 0; ; {
		page := call[page](t, host, operation, fmt.Sprintf(`{"operation":"processes","offset":%d}`, offset))
		assert.Equal(t, 6, page.Flagged)
		assert.Regexp(t, `^and \d+ more gaps$`, page.NotChecked[len(page.NotChecked)-1])
		for _, pid := range tabletest.Rows(page.Table, "pid") {
			seen[pid]++
		}
		if offset = page.NextOffset; offset == 0 {
			break
		}
	}
	for pid := 1; pid <= 60; pid++ {
		assert.Equal(t, 1, seen[fmt.Sprint(pid)])
	}
	for _, offset := range []string{"60", "-1"} {
		_, err := host.Call(operation, `{"operation":"processes","offset":`+offset+`}`)
		assert.ErrorContains(t, err, "leave it out")
	}
}

func TestServices(t *testing.T) {
	host := hostWith("system_services", abi.Listing[abi.Service]{Rows: []abi.Service{
		{Name: "optional", State: "stopped", Start: "manual", Executable: abi.Executable{Deleted: true}},
		{Name: "spooler", State: "running", Start: "automatic"},
		{Name: "stale", State: "stopped", Start: "automatic", Executable: abi.Executable{Deleted: true}},
		{Name: "vendor", State: "stopped", Start: "manual", Executable: abi.Executable{Unquoted: true}},
	}})
	assert.Equal(t,
		[]string{"vendor|unquoted service path with spaces", "stale|executable is missing", "spooler|", "optional|"},
		cells(t, host, `{"operation":"services"}`, "name", "risk"))
}

func TestListeners(t *testing.T) {
	host := hostWith("system_listeners", abi.Listing[abi.Listener]{Rows: []abi.Listener{
		{Address: "127.0.0.1", Port: 631}, {Address: "::", Port: 8080, Exposed: true}, {Address: "0.0.0.0", Port: 22, Exposed: true}, {Address: "0.0.0.0", Port: 22, Exposed: true},
		{Address: "::1", Port: 4444, Executable: abi.Executable{Temporary: true}},
	}})
	endpoints := func(filter string) []string {
		return cells(t, host, `{"operation":"tcp_listeners","filter":"`+filter+`"}`, "address", "port", "scope")
	}
	assert.Equal(t,
		[]string{"::1|4444|loopback", "0.0.0.0|22|exposed", "::|8080|exposed", "127.0.0.1|631|loopback"}, endpoints(""))
	assert.Equal(t, []string{"::|8080|exposed"}, endpoints("exposed :80"))
	assert.Equal(t, []string{"::1|4444|loopback"}, endpoints("[::1]:4444"))
	assert.Equal(t, []string{"127.0.0.1|631|loopback"}, endpoints("127.0.0.0/8"))
}

func TestAutoruns(t *testing.T) {
	host := hostWith("system_autoruns", abi.Listing[abi.Autorun]{Rows: []abi.Autorun{
		{Kind: "scheduled_task", Name: "off", Location: `\`, Disabled: true, Executable: abi.Executable{Deleted: true}},
		{Kind: "scheduled_task", Name: "defrag", Location: `\Microsoft\Windows\Defrag\`},
		{Kind: "startup_folder", Name: "chat", Location: `C:\Startup`},
		{Kind: "scheduled_task", Name: "disguised", Location: `\Microsoft\Windows\Update\`, Executable: abi.Executable{TemporaryArgument: true}},
	}})
	assert.Equal(t, []string{"disguised", "chat", "defrag", "off"},
		cells(t, host, `{"operation":"autoruns"}`, "name"))
}

func TestDefender(t *testing.T) {
	host := hostWith("system_defender", abi.Defender{
		Mode: "Normal", Service: new(true), Antivirus: new(true), RealTime: new(false), BehaviorMonitor: new(true), DownloadScanning: new(true),
		SignatureAgeDays: new(int64(12)), QuickScanAgeDays: new(int64(0)), FullScanAgeDays: new(int64(4294967295)),
	})
	assert.Equal(t, defender{
		Risks: []string{"real-time protection is off", "signatures are out of date"}, Mode: "Normal",
		Service: "on", Antivirus: "on", RealTime: "off", BehaviorMonitor: "on", DownloadScanning: "on", TamperProtection: "unknown",
		SignaturesUpdated: "12 days ago", LastQuickScan: "within a day", LastFullScan: "never",
	}, call[defender](t, host, operation, `{"operation":"defender_status"}`))
	assert.Equal(t, []string{"1 value that Windows did not report: tamper protection"},
		call[page](t, host, operation, `{"operation":"defender_status"}`).NotChecked)
}

func TestARefusedQueryIsAnErrorNotAnEmptyTable(t *testing.T) {
	for _, name := range strings.Fields(
		"processes services tcp_listeners udp_listeners autoruns accounts packages defender_status") {
		_, err := sdktest.New().Call(operation, `{"operation":"`+name+`"}`)
		assert.Equal(t, abi.Denied, abi.CodeOf(err))
	}
}

type summaryPage struct {
	summary
	tabletest.Table
}

func TestSummaryKeepsUnknownApartFromOff(t *testing.T) {
	info := abi.HostInfo{
		Platform: "linux", UptimeSeconds: 90061, Elevated: true, Gaps: []string{"listeners: denied"},
		Evidence: map[string]abi.Evidence{
			"nft": {}, "mount /": {Text: "ext4\n\tCRYPT-LUKS2-a"}, "/sys/fs/selinux/enforce": {Text: "1"},
		},
	}
	ask := func(offset int) summaryPage {
		arguments := fmt.Sprintf(`{"offset":%d}`, offset)
		return call[summaryPage](t, hostWith("system_info", info), "get_host_security_summary", arguments)
	}
	s := ask(0)
	assert.Equal(t, []string{"medium: firewall is off", "low: Cordon is running with administrator rights"}, s.risks())
	gaps := strings.Join(s.NotChecked, "\n")
	for _, gap := range []string{
		"NOT CHECKED: the exposed listeners", "3 settings of unknown state: security_updates, ssh, secure_boot",
		"listeners: denied", "accounts: ", "processes: ", "UDP listeners: ",
	} {
		assert.Contains(t, gaps, gap)
	}
	assert.Equal(t, []string{unknown, unknown}, []string{s.SecurityUpdates.State, s.Administrators})
	assert.Nil(t, s.ExposedUDP)
	assert.Nil(t, s.Exposed)
	assert.Nil(t, s.Rows)
	assert.Equal(t, abi.StateOn, s.DiskEncryption.State)
	assert.Contains(t, s.SecureBoot.Detail, "could not be read")
	assert.Equal(t, "1d 1h 1m", s.Uptime)

	info.Exposed = []abi.Listener{}
	assert.Equal(t, new(0), ask(0).Exposed)

	var want, got []string
	for port := 1000; port < 1500; port++ {
		for pid := range 2 {
			l := abi.Listener{Address: "::", Port: port, Exposed: true, PID: pid, Process: "proxy"}
			info.Exposed = append(info.Exposed, l)
		}
		want = append(want, fmt.Sprint("::|", port, "|proxy"))
	}
	for more := true; more; more = s.NextOffset != 0 {
		s = ask(len(got))
		assert.Equal(t, new(500), s.Exposed)
		got = append(got, tabletest.Rows(s.Table, "address", "port", "process")...)
	}
	assert.Equal(t, want, got)
}

func (s summaryPage) risks() (lines []string) {
	for _, r := range s.Risks {
		lines = append(lines, string(r.Severity)+": "+r.Risk)
	}
	return lines
}

func answer[Answer any](host *sdktest.Host, function string, answer Answer) {
	sdktest.Handle(host, function, func(abi.Empty) (Answer, error) { return answer, nil })
}

// neglected is a Linux server with something wrong in each part.
func neglected() *sdktest.Host {
	host := hostWith("system_info", abi.HostInfo{
		Platform: "linux", LastUpdate: "2025-03-01", Elevated: true,
		Exposed: []abi.Listener{{Port: 22, Process: "sshd"}, {Port: 6379}},
		Evidence: map[string]abi.Evidence{
			"nft": {}, "sshd_config": {Text: "permitrootlogin\tyes\t/etc/ssh/sshd_config\t\n"},
		},
	})
	answer(host, "system_updates", abi.Updates{Evidence: map[string]abi.Evidence{
		"apt": {Text: "libssl3/stable-security 2 amd64 [upgradable from: 1]\n"},
	}})
	answer(host, "system_accounts", abi.Accounts{
		Rows: []abi.Account{
			{Name: "root", ID: "0", Password: "locked"}, {Name: "bin", ID: "2", Shell: "/sbin/nologin"},
			{Name: "web", ID: "1001"}, {Name: "deploy", ID: "1000", Groups: []string{"ops"}, Password: "set"},
		},
		Sudoers: []abi.SudoRule{{File: "/etc/sudoers", Who: "%ops", AllCommands: true, NoPassword: true}},
	})
	answer(host, "system_udp_listeners", abi.Listing[abi.Listener]{Rows: []abi.Listener{
		{Port: 161, Exposed: true}, {Port: 69}, {Port: 5353, Exposed: true},
	}})
	answer(host, "system_processes", abi.Listing[abi.Process]{Rows: []abi.Process{
		{PID: 1, Name: "init"}, {PID: 9, Name: "miner", Executable: abi.Executable{Temporary: true}},
	}})
	return host
}

func TestRisksAreRankedAndEachHasEvidenceAndAFix(t *testing.T) {
	s := call[summaryPage](t, neglected(), "get_host_security_summary", `{}`)
	assert.Equal(t, []string{
		"high: 1 security update pending", "high: SSH lets root log in",
		"high: 2 sensitive ports exposed to the network",
		"medium: a running program was deleted, or is in a temporary folder",
		"medium: sudo allows every command without a password", "medium: SSH accepts passwords, which can be guessed",
		"medium: 1 port exposed to the network", "medium: firewall is off",
		"low: Cordon is running with administrator rights",
	}, s.risks())
	for _, r := range s.Risks {
		assert.NotEmpty(t, r.Evidence, r.Risk)
		assert.NotEmpty(t, r.Fix, r.Risk)
	}
	assert.Equal(t, "tcp 6379 (Redis), udp 161 (SNMP)", s.Risks[2].Evidence)
	assert.Equal(t, "root, deploy", s.Administrators)
	assert.Equal(t, new(2), s.ExposedUDP)
	assert.Contains(t, s.LastUpdate, "2025-03-01 (any install resets this")
}

func TestRisksThatDoNotFitAreNamed(t *testing.T) {
	host := neglected()
	host.Limits.ResultBytes = 3000
	s := call[summaryPage](t, host, "get_host_security_summary", `{}`)
	assert.Equal(t, "high: 1 security update pending", s.risks()[0])
	assert.Contains(t, strings.Join(s.NotChecked, "\n"), "left out for lack of room")
}

func TestAccounts(t *testing.T) {
	rows := func(filter string) []string {
		arguments := `{"operation":"accounts","filter":"` + filter + `"}`
		return cells(t, neglected(), arguments, "name", "admin", "sudo", "can_log_in", "password")
	}
	assert.Equal(t, []string{
		"deploy|sudoers|all|true|set", "root|user id 0||true|locked", "web|||true|unknown", "bin|||false|unknown",
	}, rows(""))
	assert.Len(t, rows("admin"), 2)
	assert.Len(t, rows("sudo"), 1)
}

func TestPackages(t *testing.T) {
	libc := abi.Package{Manager: "dpkg", Name: "libc6", Version: "2.36", Source: "glibc"}
	host := hostWith("system_packages", abi.Installed{Rows: []abi.Package{libc, {Name: "Bash"}, libc}})
	assert.Equal(t, []string{"Bash|", "libc6|2.36"}, cells(t, host, `{"operation":"packages"}`, "name", "version"))
}

func TestWinlogonAndWMIAreFlaggedUnlessTheyAreWindowsOwn(t *testing.T) {
	for _, c := range []struct {
		kind, name, path   string
		arguments, flagged bool
	}{
		{"winlogon", "Shell", "explorer.exe", false, false},
		{"winlogon", "Userinit", `C:\Windows\system32\userinit.exe`, false, false},
		{"winlogon", "Shell", "explorer.exe", true, true},
		{"winlogon", "Shell", `C:\Users\Public\explorer.exe`, false, true},
		{"winlogon", "Taskman", "explorer.exe", false, true},
		{"wmi", "Updater", "", false, true},
	} {
		a := abi.Autorun{Kind: c.kind, Name: c.name, Arguments: c.arguments, Executable: abi.Executable{Path: c.path}}
		assert.Equal(t, c.flagged, assessAutorun(a).level > 0, c)
	}
}

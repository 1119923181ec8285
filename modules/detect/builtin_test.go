//go:build !wasip1

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"html"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"cordon/e2e/harness"
	"cordon/modules/internal/tabletest"
)

// A builtinRule is what these tests read of a rule's source.
type builtinRule struct {
	Title, ID, Name, Description, Author, Level string
	Tags, FalsePositives                        []string
	Correlation                                 struct{ Rules []string }
}

// ruleSamples are the logs that a rule must match, and its near misses. testdata/builtin has them by title.
type ruleSamples struct{ Match, Miss []sampleLog }

type sampleLog []sampleEvent

// A sampleEvent is one of four things: a Windows event, a Windows process, a Linux process or a line of text.
// In any of them, {n} stands for the event's number in its log, and {clock} for its time of day.
type sampleEvent struct {
	// Times repeats the event, a second apart.
	Times int

	// Log is a key of windowsLogs. Each of Data is NAME=VALUE, or =VALUE where the provider gives no names.
	Log  string
	ID   int
	Data []string

	// Process is a command line, and Parent a program's name. It is tried as Sysmon's 1 and as Security's 4688.
	Process, Parent string

	// Execve has the arguments of auditd's record.
	Execve []string

	Line string
}

type windowsLog struct{ provider, channel string }

func operationalLog(name string) windowsLog {
	return windowsLog{"Microsoft-Windows-" + name, "Microsoft-Windows-" + name + "/Operational"}
}

var windowsLogs = map[string]windowsLog{
	"Application":             {"Example", "Application"},
	"BITS":                    operationalLog("Bits-Client"),
	"Defender":                operationalLog("Windows Defender"),
	"DNS":                     {"Microsoft-Windows-DNS-Server-Service", "DNS Server"},
	"ESENT":                   {"ESENT", "Application"},
	"Eventlog":                {"Microsoft-Windows-Eventlog", "Security"},
	"EventlogSystem":          {"Microsoft-Windows-Eventlog", "System"},
	"Exchange":                {"MSExchange CmdletLogs", "MSExchange Management"},
	"Firewall":                operationalLog("Windows Firewall With Advanced Security"),
	"MSSQLSERVER":             {"MSSQLSERVER", "Application"},
	"OpenSSH":                 {"OpenSSH", "OpenSSH/Operational"},
	"PowerShell":              operationalLog("PowerShell"),
	"PowerShellClassic":       {"PowerShell", "Windows PowerShell"},
	"PrintService":            {"Microsoft-Windows-PrintService", "Microsoft-Windows-PrintService/Admin"},
	"RdpCoreTS":               operationalLog("RemoteDesktopServices-RdpCoreTS"),
	"RemoteConnectionManager": operationalLog("TerminalServices-RemoteConnectionManager"),
	"Security":                {"Microsoft-Windows-Security-Auditing", "Security"},
	"Sysmon":                  operationalLog("Sysmon"),
	"System":                  {"Service Control Manager", "System"},
	"TaskScheduler":           operationalLog("TaskScheduler"),
	"WMI":                     operationalLog("WMI-Activity"),
}

// spellings returns the log's text: two texts if it has a Windows process.
func (l sampleLog) spellings(t *testing.T) []string {
	return slices.Compact([]string{l.text(t, "Sysmon"), l.text(t, "Security")})
}

func (l sampleLog) text(t *testing.T, processLog string) string {
	var text strings.Builder
	n := 0
	for _, e := range l {
		for range max(e.Times, 1) {
			n++
			clock := time.Time{}.Add(time.Duration(n) * time.Second).Format(time.TimeOnly)
			blanks := strings.NewReplacer("{n}", strconv.Itoa(n), "{clock}", clock)
			text.WriteString(blanks.Replace(e.line(t, processLog)) + "\n")
		}
	}
	return text.String()
}

func (e sampleEvent) line(t *testing.T, processLog string) string {
	switch {
	case e.Line != "":
		return e.Line
	case e.Execve != nil:
		return execveRecord(e.Execve)
	case e.Process != "":
		return e.processEvent(processLog).xml(t)
	}
	return e.xml(t)
}

func execveRecord(arguments []string) string {
	line := fmt.Sprintf("type=EXECVE msg=audit(1773446400.000:{n}): argc=%d", len(arguments))
	for i, argument := range arguments {
		if strings.ContainsAny(argument, ` "`) {
			line += fmt.Sprintf(" a%d=%X", i, argument)
		} else {
			line += fmt.Sprintf(" a%d=%q", i, argument)
		}
	}
	return line
}

func (e sampleEvent) processEvent(log string) sampleEvent {
	const system32 = `C:\Windows\System32\`
	image, _, _ := strings.Cut(e.Process, " ")
	if !strings.Contains(image, `\`) {
		image = system32 + image
	}
	parent, command := system32+cmp.Or(e.Parent, "explorer.exe"), "CommandLine="+e.Process
	if log == "Sysmon" {
		return sampleEvent{Log: log, ID: 1, Data: []string{"Image=" + image, command, "ParentImage=" + parent}}
	}
	data := []string{"NewProcessName=" + image, command, "ParentProcessName=" + parent}
	return sampleEvent{Log: log, ID: 4688, Data: data}
}

// xml writes a Windows event as Event Viewer saves it.
func (e sampleEvent) xml(t *testing.T) string {
	require.Contains(t, windowsLogs, e.Log)
	level, data := "4", ""
	for _, field := range e.Data {
		switch name, value, _ := strings.Cut(field, "="); name {
		case "Level":
			level = value
		case "":
			data += "<Data>" + html.EscapeString(value) + "</Data>"
		default:
			data += "<Data Name='" + name + "'>" + html.EscapeString(value) + "</Data>"
		}
	}
	return fmt.Sprintf("<Event><System><Provider Name='%s'/><EventID>%d</EventID><Level>%s</Level>"+
		"<TimeCreated SystemTime='2026-03-14T{clock}Z'/><EventRecordID>{n}</EventRecordID><Channel>%s</Channel>"+
		"<Computer>PC1</Computer></System><EventData>%s</EventData></Event>",
		windowsLogs[e.Log].provider, e.ID, level, windowsLogs[e.Log].channel, data)
}

// yamlDocuments decodes every document of the files that match a pattern.
func yamlDocuments[T any](t *testing.T, pattern string) (documents []T) {
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
			var document T
			err := decoder.Decode(&document)
			if errors.Is(err, io.EOF) {
				break
			}
			require.NoError(t, err, path)
			documents = append(documents, document)
		}
	}
	return documents
}

func builtinRules(t *testing.T) []builtinRule {
	return yamlDocuments[builtinRule](t, "../internal/sigma/builtin/rules/*.yml")
}

// builtinHits runs the built-in rules on a log, and returns some columns of each rule that matched.
func builtinHits(t *testing.T, log, minLevel string, columns ...string) (rows []string) {
	x := tabletest.New[tabletest.Table](t, "detect_attacks", map[string]string{"sample.log": log})
	for offset := 0; ; {
		page := x.Ask("path=sample.log", "min_level="+minLevel, "offset="+strconv.Itoa(offset))
		rows = append(rows, tabletest.Rows(page, columns...)...)
		offset = page.NextOffset
		if offset == 0 {
			return rows
		}
	}
}

func TestBuiltinRulesDescribeThemselves(t *testing.T) {
	seen := map[string]bool{}
	for _, rule := range builtinRules(t) {
		assert.Regexp(t, `^.{8,60}$`, rule.Title)
		assert.Regexp(t, `^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`, rule.ID, rule.Title)
		assert.False(t, seen[rule.ID] || seen[rule.Title], "%s: its id or title is taken", rule.Title)
		seen[rule.ID], seen[rule.Title] = true, true
		assert.Equal(t, "Cordon", rule.Author, rule.Title)
		assert.NotEmpty(t, rule.Description, rule.Title)
		assert.NotEmpty(t, rule.Level, rule.Title)
		assert.NotEmpty(t, rule.FalsePositives, rule.Title)
		assert.Regexp(t, `^(attack\.[a-z-]+ )+(attack\.t\d{4}(\.\d{3})? ?)+$`, strings.Join(rule.Tags, " "), rule.Title)
	}
}

func TestBuiltinRulesMatchTheirSamplesAndNotTheirNearMisses(t *testing.T) {
	samples := map[string]ruleSamples{}
	for _, file := range yamlDocuments[map[string]ruleSamples](t, "testdata/builtin/*.yml") {
		maps.Copy(samples, file)
	}
	rules := builtinRules(t)
	for _, rule := range rules {
		readsIt := func(other builtinRule) bool { return slices.Contains(other.Correlation.Rules, rule.Name) }
		if slices.ContainsFunc(rules, readsIt) {
			continue // it reports nothing itself, and the correlation's samples try it
		}
		own := samples[rule.Title]
		delete(samples, rule.Title)
		t.Run(rule.Title, func(t *testing.T) {
			require.NotEmpty(t, own.Match, "it needs a log that matches")
			require.NotEmpty(t, own.Miss, "it needs a near miss")
			for i, log := range slices.Concat(own.Match, own.Miss) {
				for _, text := range log.spellings(t) {
					matched := slices.Contains(builtinHits(t, text, "low", "rule"), rule.ID)
					assert.Equal(t, i < len(own.Match), matched, text)
				}
			}
		})
	}
	assert.Empty(t, samples, "these samples have no rule")
}

// query_event_log flags an event by the rules, so each of these must be seen wherever a command can stand.
func TestBuiltinRulesSeeSuspectCommandsEverywhere(t *testing.T) {
	dangerous := []string{
		"mimikatz", "m sekurlsa", "rundll32 comsvcs.dll MiniDump", "procdump lsass", "dir ntds.dit",
		`reg save hklm\sam a`, "vssadmin delete shadows", "wmic shadowcopy delete", "wbadmin delete backup",
		"wevtutil cl System", "Clear-EventLog System", "x AmsiUtils", "x amsiInitFailed",
		"Set-MpPreference -DisableIOAVProtection 1", "Add-MpPreference -ExclusionPath a", "$c.DownloadString($u)",
		"$c.DownloadFile($u)", "Invoke-WebRequest $u", "certutil -urlcache", "bitsadmin /transfer a",
		"mshta https://example.com", "regsvr32 /i:https://example.com", "x FromBase64String", "x -EncodedCommand a",
		"powershell -enc a", "powershell -e a", "powershell -ec a", "certutil -decode a b",
	}
	folders := []string{
		`C:\Temp\a`, `C:\tmp\a`, `%temp%\a`, `%tmp%\a`, `C:\Users\Public\a`, `%public%\a`, `D:\Downloads\a`,
		`C:\$Recycle.Bin\a`, `C:\PerfLogs\a`,
	}
	autoruns := []string{
		`D:\AppData\a`, `%appdata%\a`, `%localappdata%\a`, `\\pc\admin$\a`, `\\pc\c$\a`, "cmd.exe", "cmd /c a",
		"%comspec%", "powershell", "pwsh", "mshta", "wscript", "cscript", "a.bat", "a.vbs", "a.ps1",
		"psexesvc", "paexec", "remcom",
	}
	var events []sampleEvent
	add := func(log string, id int, field string) {
		events = append(events, sampleEvent{Log: log, ID: id, Data: []string{field}})
	}
	for _, command := range dangerous {
		add("PowerShell", 4104, "ScriptBlockText="+command)
	}
	for _, command := range slices.Concat(dangerous, folders) {
		events = append(events, sampleEvent{Process: command})
	}
	for _, command := range slices.Concat(dangerous, folders, autoruns) {
		add("System", 7045, "ImagePath="+command)
		add("Security", 4697, "ServiceFileName="+command)
		add("Security", 4698, "TaskContent=<Command>"+command+"</Command>")
	}
	for _, office := range strings.Fields("winword excel powerpnt outlook onenote") {
		for _, shell := range strings.Fields("cmd powershell pwsh mshta wscript cscript rundll32 regsvr32") {
			events = append(events, sampleEvent{Parent: office + ".exe", Process: shell + ".exe"})
		}
	}
	for _, e := range events {
		for _, text := range (sampleLog{e}).spellings(t) {
			assert.NotEmpty(t, builtinHits(t, text, "low", "rule"), text)
		}
	}
}

func TestBuiltinRulesTellTheLabsStory(t *testing.T) {
	lab := t.TempDir()
	harness.WriteLab(t, lab)
	for name, want := range map[string][]string{
		"logs/auth.log": {"SSH logon succeeded after password guessing", "Password guessing against SSH"},
		"files01/Security.evtx": {
			"Password guessing against Windows", "Windows logon succeeded after password guessing",
			"Hidden account: a user named like a computer", "Member added to an administrators' group",
			"Service runs from a temporary or public folder",
		},
	} {
		log, err := os.ReadFile(filepath.Join(lab, name))
		require.NoError(t, err)
		assert.ElementsMatch(t, want, builtinHits(t, string(log), "medium", "title"), name)
	}
}

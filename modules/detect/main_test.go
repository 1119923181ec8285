package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/sigma/builtin"
	"cordon/modules/internal/tabletest"
	"cordon/modules/sdk"
	"cordon/modules/sdk/sdktest"
	"cordon/modules/sdk/sweep"
	"cordon/scripts/specimen"
)

type result struct {
	tabletest.Table
	Records, Matched, Undecided int
	RulesMatched                int `json:"rules_matched"`
	Lower                       int `json:"below_min_level"`
	Loaded                      int `json:"rules_loaded"`
	Verdict, Levels, Author     string
	Age                         string   `json:"installed_age"`
	FalsePositives              []string `json:"false_positives"`
}

type tool = tabletest.Tool[result]

var start = time.Date(2026, 3, 14, 2, 0, 0, 0, time.UTC)

// with has a log named "log", and rules.yml with some documents.
func with(t testing.TB, log string, rules ...string) tool {
	return tabletest.New[result](t, toolName,
		map[string]string{"log": log, "rules.yml": strings.Join(rules, "\n---\n")})
}

// own are the arguments that run the rules of with on its log.
func own(more ...string) []string { return append([]string{"path=log", "rules=rules.yml"}, more...) }

// rule writes one whose title is its id too. Its detection has one search, s.
func rule(title, source, search string, more ...string) string {
	return fmt.Sprintf("title: %s\nlogsource: {%s}\ndetection:\n  s: %s\n  condition: s\n%s",
		title, source, search, strings.Join(more, "\n"))
}

// counts has the count of each rule that matches, on all pages.
func counts(x tool, arguments ...string) map[string]int {
	found := map[string]int{}
	for offset, more := 0, true; more; more = offset > 0 {
		r := x.Ask(append(arguments, "min_level=informational", fmt.Sprint("offset=", offset))...)
		for _, row := range r.Rows {
			found[row[7].(string)] = int(row[3].(float64))
		}
		offset = r.NextOffset
	}
	return found
}

// event makes a Windows event from "Name=value" fields.
func event(provider, channel string, id uint16, fields ...string) specimen.Event {
	e := specimen.Event{Time: start, Provider: provider, Channel: channel, Computer: "PC1", ID: id}
	for _, field := range fields {
		name, value, _ := strings.Cut(field, "=")
		e.Fields = append(e.Fields, specimen.Text(name, value))
	}
	return e
}

func sysmon(id uint16, fields ...string) specimen.Event {
	return event("Microsoft-Windows-Sysmon", "Microsoft-Windows-Sysmon/Operational", id, fields...)
}

func security(id uint16, fields ...string) specimen.Event {
	return event("Microsoft-Windows-Security-Auditing", "Security", id, fields...)
}

func evtxOf(events ...specimen.Event) string { return string(specimen.EVTX(events)) }

const processes = "product: windows, category: process_creation"

func withPieces(t *testing.T, size int64) {
	usual := sweep.PieceBytes
	sweep.PieceBytes = size
	t.Cleanup(func() { sweep.PieceBytes = usual })
}

func TestVerdict(t *testing.T) {
	const id = "0b9e6f6a-3c1d-4e57-8a20-5d7c41f2e9b3"
	later := sysmon(1, `Image=C:\dump.exe`, "CommandLine=dump lsass")
	later.Time, later.Computer = start.Add(time.Hour), "PC2"
	x := with(t, evtxOf(sysmon(1, `Image=C:\whoami.exe`), later, sysmon(1, `Image=C:\dump.exe`, "CommandLine=x LSASS")),
		rule("Whoami", processes, `{Image|endswith: '\whoami.exe'}`),
		rule("Any", processes, `{Image: '*'}`, "level: low"),
		rule("Dump", processes, `{CommandLine|contains: lsass}`, "level: critical", "id: "+id, "author: A Team",
			"tags: [attack.credential-access, attack.t1003.001]", "falsepositives: [Backups]"),
		rule("Script", "product: windows, category: ps_script", `{ScriptBlockText: x}`),
		rule("Broken", processes, `{Image|near: x}`))

	r := x.Ask(own()...)
	assert.Equal(t, []string{
		"critical|Dump|T1003.001|2|PC1,PC2|2026-03-14T02:00:00Z|2026-03-14T03:00:00Z|" + id + "|log#3|" +
			`C:\dump.exe ran with the command line x LSASS`,
		"medium|Whoami||1|PC1|2026-03-14T02:00:00Z|2026-03-14T02:00:00Z|Whoami|log#1|C:\\whoami.exe ran",
	}, tabletest.Rows(r.Table, verdictColumns...))
	assert.Equal(t, []int{3, 2, 1, 4}, []int{r.Records, r.RulesMatched, r.Lower, r.Loaded})
	assert.Equal(t, "1 critical, 1 medium", r.Levels)
	assert.Regexp(t, `^Signs of attack on PC1,PC2\. .* ATT&CK techniques: T1003\.001\.$`, r.Verdict)
	assert.Equal(t, []string{
		"1 process event had no command line, so rules could not see the arguments",
		`1 rule refused: Broken: the modifier "near" is not one of Sigma's`,
		"1 rule had nothing to read: no PowerShell 1",
	}, r.NotChecked)
	assert.Equal(t, "detect_attacks path=log rules=rules.yml rule="+id, r.Next)

	for _, name := range []string{id, strings.ToUpper(id), "dump", "Dum"} {
		r = x.Ask(own("rule=" + name)...)
		assert.Equal(t, []string{"PC1|map[CommandLine:x LSASS]|log#3", "PC2|map[CommandLine:dump lsass]|log#2"},
			tabletest.Rows(r.Table, "host", "fields", "ref"))
		assert.Equal(t, "A Team [Backups] 2", fmt.Sprint(r.Author, " ", r.FalsePositives, " ", r.Matched))
		assert.Equal(t, "show_event ref=log#3", r.Next)
	}
	assert.Equal(t, 3, x.Ask(own("rule=Any")...).Matched, "a named rule is listed at any level")
	assert.Contains(t, x.Ask(own("rule=Script")...).Gaps(), "it needs a log of windows/ps_script")
	assert.Equal(t, map[string]int{id: 1, "Any": 1}, counts(x, own("since=2026-03-14T02:30:00Z")...))
	x.Refuses(`that rule was refused; Broken: the modifier "near"`, own("rule=broken")...)
	x.Refuses("no rule has the id or title", own("rule=nothing")...)
	x.Refuses(`2 rules have "m" in their title`, own("rule=m")...)
	x.Refuses("not both", own("channel=Security")...)
}

func TestFirstPageIsShortAndTheRestFollows(t *testing.T) {
	var rules []string
	for i := range 60 {
		rules = append(rules, rule(fmt.Sprint("A rule with quite a long title, number ", i), processes, "{Image: a}"))
	}
	x := with(t, evtxOf(sysmon(1, "Image=a")), rules...)
	page, err := x.Call(toolName, `{"path":"log","rules":"rules.yml"}`)
	require.NoError(t, err)
	assert.LessOrEqual(t, len(page), 2048)
	assert.Greater(t, len(page), 1800)
	assert.Len(t, counts(x, own()...), 60)
	assert.Equal(t, "show_event ref=log#1", x.Ask(own()...).Next, "an id that is free text stays out of next")
}

func TestListingShowsWhereALongValueMatched(t *testing.T) {
	padding := strings.Repeat("x", 3000)
	x := with(t, evtxOf(sysmon(1, "CommandLine="+padding+" Secret "+padding, "User=bob", "Image=a")),
		"title: R\nlogsource: {product: windows}\ndetection:\n  a: [secret]\n  b: {User|re: b.b}\n  c: {Image: z}\n"+
			"  condition: a and b and not c")
	fields := x.Ask(own("rule=R")...).Rows[0][2].(map[string]any)
	assert.Len(t, fields, 2)
	assert.Equal(t, "bob", fields["User"])
	assert.Contains(t, fields["keyword"], "x Secret x")
}

func TestWhichRulesRun(t *testing.T) {
	x := with(t, evtxOf(security(1102), security(4000)), rule("Own", "product: windows", "{EventID: 4000}"))
	r := x.Ask("path=log")
	assert.Equal(t, builtin.Set().Len, r.Loaded)
	assert.Contains(t, r.Note, "cordon data update sigma")

	x = with(t, x.Files["log"], x.Files["rules.yml"])
	x.Data = map[string]string{
		"a/one.yml": rule("Installed", "product: windows", "{EventID: 4000}"), "a/bad.yaml": "a: [", "LICENSE": "text",
	}
	r = x.Ask("path=log")
	assert.Equal(t, builtin.Set().Len+1, r.Loaded)
	assert.Contains(t, tabletest.Rows(r.Table, "rule"), "Installed")
	assert.Contains(t, r.Gaps(), "1 rule refused: a/bad.yaml: not valid YAML")
	assert.NotEmpty(t, r.Age)
	assert.Empty(t, r.Note)
	assert.Equal(t, map[string]int{"Own": 1}, counts(x, own()...))
}

func TestRulesThatCannotBeUsed(t *testing.T) {
	x := with(t, "text\n", rule("Bad", "", "{a|cidr: x}"))
	x.Files["empty/notes.txt"] = "none"
	x.Files["mine.sigma"] = rule("Mine", "", "[text]")
	x.Refuses(`no rule in rules.yml can be run; Bad: "x" is not a network`, own()...)
	x.Refuses("empty has no Sigma rules", "path=log", "rules=empty")
	x.Refuses("missing", "path=log", "rules=missing")
	assert.Equal(t, map[string]int{"Mine": 1}, counts(x, "path=log", "rules=mine.sigma"))
}

func TestRuleFilesAreNotTakenForLogs(t *testing.T) {
	x := with(t, "nothing here\n", rule("Word", "", "[mimikatz]"))
	assert.Empty(t, counts(x, "rules=rules.yml"))
}

func TestLiveChannel(t *testing.T) {
	x := with(t, "", rule("Cleared", "product: windows, service: security", "{EventID: 1102}"))
	sdktest.Handle(x.Host, "system_events", func(sdk.EventsRequest) (r sdk.EventsResponse, _ error) {
		r.Body = []byte(`<Event><System><Provider Name="Microsoft-Windows-Eventlog"/><EventID>1102</EventID>` +
			`<TimeCreated SystemTime="2026-03-14T02:00:00Z"/><EventRecordID>7</EventRecordID>` +
			`<Channel>Security</Channel></System></Event>`)
		return r, nil
	})
	r := x.Ask("channel=Security", "rules=rules.yml")
	assert.Equal(t, []string{"Cleared|channel:Security#7"}, tabletest.Rows(r.Table, "rule", "ref"))
}

func TestASlowExpressionCostsOnlyItsRule(t *testing.T) {
	random, noise := rand.New(rand.NewPCG(1, 1)), make([]byte, 900_000)
	for i := range noise {
		noise[i] = "ab"[random.IntN(2)]
	}
	x := with(t, jsonLine(0, "text", string(noise))+jsonLine(1, "text", "plain"),
		rule("Slow", "", `{text|re: '`+strings.Repeat(`[ab]{900}`, 10)+`\d'}`), rule("Quick", "", "{text: plain}"))
	r := x.Ask(own()...)
	assert.Equal(t, []string{"Quick"}, tabletest.Rows(r.Table, "rule"))
	assert.Equal(t, []string{"1 rule stopped for taking too long: Slow"}, r.NotChecked)
}

// jsonLine writes a record of no known format, some seconds after the start.
func jsonLine(seconds int, namesAndValues ...string) string {
	fields := map[string]string{"time": sdk.Stamp(start.Add(time.Duration(seconds) * time.Second))}
	for i := 0; i < len(namesAndValues); i += 2 {
		fields[namesAndValues[i]] = namesAndValues[i+1]
	}
	line, _ := json.Marshal(fields) // a map of strings cannot fail
	return string(line) + "\n"
}

func TestPartsGiveTheSameAnswer(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var log strings.Builder
	for range 3000 {
		log.WriteString(jsonLine(random.IntN(5000), "host", fmt.Sprint("pc", random.IntN(150)),
			"user", fmt.Sprint("u", random.IntN(40)), "kind", fmt.Sprint(random.IntN(3))))
	}
	x := with(t, log.String(), rule("Zero", "", "{kind: 0}"), rule("One", "", "{kind: 1}"), rule("Never", "", "{a: b}"),
		correlation("Burst", "type: event_count, rules: [Zero], group-by: [user], timespan: 1m, condition: {gte: 3}"),
		correlation("Then",
			"type: temporal_ordered, rules: [Burst, One], group-by: [user], timespan: 2m, generate: true"))
	questions := [][]string{own(), own("rule=One"), own("rule=Burst"), own("rule=Then"), own("rule=One", "offset=500")}
	var whole []result
	for _, question := range questions {
		whole = append(whole, x.Ask(question...))
		require.NotEmpty(t, whole[len(whole)-1].Rows)
	}
	require.Zero(t, x.Parts)
	withPieces(t, 9000)
	for i, question := range questions {
		assert.Equal(t, whole[i], x.Ask(question...))
	}
	assert.Greater(t, x.Parts, len(questions))
}

func TestNoMatchSaysWhatNoRuleReadAndWhereToLookNext(t *testing.T) {
	x := tabletest.New[struct{ Verdict, Next string }](t, toolName, map[string]string{"a.log": "one\ntwo\n"})
	got := x.Ask("path=a.log")
	assert.Equal(t, "NOT CHECKED: no rule reads 2 of 2 records.", got.Verdict)
	assert.Equal(t, "query_event_log path=a.log", got.Next)
}

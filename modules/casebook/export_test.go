package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"cordon/modules/internal/casefile"
	"cordon/modules/sdk"
	"cordon/modules/sdk/sdktest"
)

var (
	exportFormats = []string{"html", "md", "csv", "jsonl", "stix", "text"}
	breakIn       = time.Date(2026, 3, 14, 1, 40, 0, 0, time.UTC)
	addedAt       = time.Date(2026, 3, 15, 9, 0, 0, 0, time.UTC)
	logDigest     = strings.Repeat("ab", 32)
	guessing      = casefile.Finding{
		ID: "r1", Title: "Password guessing", Level: "high",
		Tactics: []string{"credential-access"}, Techniques: []string{"T1110"},
	}
)

// A sample is a case as the host would give it.
type sample struct{ sdk.CasePage }

func newSample() *sample {
	return &sample{sdk.CasePage{Header: sdk.CaseHeader{Name: "break-in", Opened: addedAt.UnixMilli() + 1}}}
}

// add takes no path for a note.
func (s *sample) add(path string, it casefile.Item) {
	file := 0
	if path != "" {
		s.Files = append(s.Files, sdk.CaseFile{Path: path, SHA256: logDigest})
		file = len(s.Files)
		it.Number, it.Identity = int64(file), fmt.Sprint(file)
	}
	e := it.Entry(path)
	s.Body = fmt.Appendf(s.Body, "%d\tcaseadd\t%d\t%s\t%s\n", addedAt.UnixMilli(), file, e.Facts, e.Record)
}

func (s *sample) export(t *testing.T, format string) string {
	host := sdktest.New()
	host.Limits.ResultBytes = 200 << 20
	sdktest.Handle(host, "cases_read", func(sdk.CaseRequest) (sdk.CasePage, error) { return s.CasePage, nil })
	out, err := host.Call("case_export", `{"case":"any","format":"`+format+`"}`)
	require.NoError(t, err)
	return out
}

func logon(when time.Time, host string, findings ...casefile.Finding) casefile.Item {
	it := casefile.Item{
		Kind: casefile.LogRecord, Time: when, Host: host, Summary: "sshd: Accepted password",
		Record: `{"fields":[["message","from its own field"],["datetime","never"]]}`,
	}
	it.SetEntities([]casefile.Entity{casefile.Entity("host:" + host), "account:deploy", "address:198.51.100.3"})
	it.SetFindings(findings)
	return it
}

func smallSample() *sample {
	s := newSample()
	s.add("", casefile.Item{Summary: "It guessed.", Severity: "low"})
	s.add("/logs/auth.log", logon(breakIn.Add(time.Hour+time.Millisecond), "db01"))
	s.add("/logs/auth.log", logon(breakIn, "web01", guessing))
	s.add("/logs/auth.log", logon(time.Time{}, "web01"))
	return s
}

// sampleOf has one text in every field. The store takes a line break only in a path or a record.
func sampleOf(t *testing.T, text string) *sample {
	fact := strings.NewReplacer("\t", "\v", "\n", "\f", "\r", "\f").Replace(text)
	record, err := json.Marshal(casefile.Copy{Fields: [][2]string{{text, text}}})
	require.NoError(t, err)
	it := casefile.Item{Kind: casefile.LogRecord, Time: breakIn, Host: fact, Summary: fact, Record: string(record)}
	for _, kind := range append(slices.Clone(kindOrder), fact) {
		it.Entities += kind + ":" + fact + "\x1e"
	}
	it.SetFindings([]casefile.Finding{
		{ID: text, Title: text, Level: "high", Tactics: []string{"impact", text}, Techniques: []string{text}},
		{ID: text, Title: text, Level: text},
	})
	s := newSample()
	s.Header.Name, s.Header.Owner = text, text
	s.add("", casefile.Item{Summary: fact, Severity: fact, Status: fact})
	s.add("", casefile.Item{Summary: "Never empty: " + fact})
	s.add(text+".log", it)
	return s
}

func hostileTexts(t *testing.T) (texts []string) {
	data, err := os.ReadFile("testdata/hostile.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &texts))
	return texts
}

func TestEachReportHoldsTheCase(t *testing.T) {
	for _, format := range exportFormats {
		out := smallSample().export(t, format)
		for _, want := range []string{"Password guessing", "T1110", "/logs/auth.log#2", "It guessed.", "deploy"} {
			assert.Contains(t, out, want, format)
		}
		assert.Contains(t, html.UnescapeString(out), "agent's words", format)
		assert.Contains(t, out, "No time is known for 1 piece of evidence.", format)
		assert.Equal(t, format != "text", strings.Contains(out, logDigest), format)
		assert.Equal(t, formats[format].records, strings.Contains(out, "from its own field"), format)
		assert.Equal(t, out, smallSample().export(t, format), "the same case gives the same %s", format)
	}
}

func TestEachExportSaysWhatIsMissing(t *testing.T) {
	s := newSample()
	s.Damaged, s.Hidden = 2, 1
	for _, format := range exportFormats {
		out := s.export(t, format)
		for _, want := range []string{"2 changes to the case damaged", "1 piece of evidence left out", "no evidence"} {
			assert.Contains(t, out, want, format)
		}
	}
}

func TestNoExportHasAnInvisibleCharacter(t *testing.T) {
	isHidden := func(r rune) bool { return r != '\n' && unicode.In(r, unicode.C, unicode.Zl) }
	for _, text := range hostileTexts(t) {
		// JSON Lines has the exact text, and the gate gives it JSON's own escapes.
		for _, format := range []string{"html", "md", "csv", "stix", "text"} {
			out := sampleOf(t, text).export(t, format)
			assert.False(t, strings.ContainsFunc(out, isHidden), "%s of %q", format, text)
		}
	}
}

func TestTextLinesUpWithinTheTerminal(t *testing.T) {
	assert.Contains(t, smallSample().export(t, "text"), `
Risk 55 of 100: high
  +55  high rule: Password guessing

Timeline
  ID  TIME                  HOST   WHAT
  3   2026-03-14T01:40:00Z  web01  sshd: Accepted password
                                 ! high rule: Password guessing (T1110)
                                 @ /logs/auth.log#2
  2   2026-03-14T02:40:00Z  db01   sshd: Accepted password
                                 @ /logs/auth.log#1
  4   no time               web01  sshd: Accepted password
`)
	for _, text := range hostileTexts(t) {
		for line := range strings.SplitSeq(sampleOf(t, text).export(t, "text"), "\n") {
			plain := strings.NewReplacer("漢", "..", "字", "..", "😀", "..", "\u0301", "").Replace(line)
			assert.LessOrEqual(t, len([]rune(plain)), 120, line)
		}
	}
}

// namesIn returns the different elements and attributes of a page.
func namesIn(t *testing.T, page string) (names []string) {
	root, err := html.Parse(strings.NewReader(page))
	require.NoError(t, err)
	for n := range root.Descendants() {
		if n.Type == html.ElementNode {
			names = append(names, n.Data)
		}
		for _, attribute := range n.Attr {
			names = append(names, n.Data+" "+attribute.Key)
		}
	}
	return distinct(names)
}

func TestHostileTextAddsNoMarkup(t *testing.T) {
	want := namesIn(t, sampleOf(t, "plain").export(t, "html"))
	for _, text := range hostileTexts(t) {
		assert.Equal(t, want, namesIn(t, sampleOf(t, text).export(t, "html")), text)
	}
	assert.NotContains(t, sampleOf(t, "narrow").export(t, "html"), `found narrow`, "a level cannot choose a style")
}

func TestALargeReportDrawsTheRiskiestAndSaysSo(t *testing.T) {
	s := newSample()
	for i := range 2000 {
		s.add("/logs/auth.log", logon(breakIn.Add(time.Duration(i)*time.Second), fmt.Sprint("pc", i)))
	}
	s.add("/logs/auth.log", logon(breakIn.AddDate(400, 0, 0), "last", guessing))
	drawings, evidence, _ := strings.Cut(s.export(t, "html"), `<section id="evidence">`)
	assert.Less(t, len(drawings), 60_000)
	for _, want := range []string{
		"the 24 riskiest of 2003 entities", `class="name">last<`,
		"Of 2001 hosts, the 12 with", "(1989 other hosts)", `<a href="#e2001"><circle class="high" cx="100%"`,
	} {
		assert.Contains(t, drawings, want)
	}
	assert.Equal(t, 2001, strings.Count(evidence, "<article"))
}

func TestAReasonLeadsToItsOwnEvidenceInARotatedLog(t *testing.T) {
	s := smallSample()
	s.add("/logs/auth.log", logon(breakIn.Add(-time.Hour), "web01", casefile.Finding{ID: "r2", Level: "low"}))
	s.Body = bytes.Replace(s.Body, []byte("\x1f4\x1f4\x1f"), []byte("\x1f2\x1f4\x1f"), 1)
	report := s.export(t, "html")
	assert.Equal(t, 2, strings.Count(report, "/logs/auth.log#2<br>"))
	assert.Contains(t, report, `high rule: Password guessing <a href="#e3">`)
}

func csvRows(t *testing.T, text string, separator rune) [][]string {
	r := csv.NewReader(strings.NewReader(text))
	if separator != ',' {
		r.Comma, r.LazyQuotes, r.FieldsPerRecord = separator, true, -1
	}
	rows, err := r.ReadAll()
	require.NoError(t, err)
	return rows
}

func TestNoCellIsAFormula(t *testing.T) {
	for _, text := range hostileTexts(t) {
		out := sampleOf(t, text).export(t, "csv")
		cells := slices.Concat(slices.Concat(csvRows(t, out, ','), csvRows(t, out, ';'))...)
		for _, cell := range append(cells, strings.Split(out, ";")...) {
			assert.NotRegexp(t, `^[\s\pZ\pC"]*[-=+@＝＋－＠]`, cell, "%q", text)
		}
	}
}

func TestALongCellIsClippedAndSaysSo(t *testing.T) {
	row := csvRows(t, sampleOf(t, strings.Repeat("x", 20_000)).export(t, "csv"), ',')[1]
	assert.Len(t, row[slices.Index(csvColumns, "record")], maxCellBytes)
	assert.Equal(t, "true", row[slices.Index(csvColumns, "clipped")])
}

func TestEveryEventHasATimeThatSaysWhatItIs(t *testing.T) {
	s := smallSample()
	s.add("/logs/auth.log", logon(time.Date(1601, 1, 1, 0, 0, 0, 0, time.UTC), "web01"))
	const added = "2026-03-15T09:00:00.000000+00:00 "
	want := []string{
		added + "Added to the case; the evidence's own time is 1601-01-01T00:00:00Z",
		"2026-03-14T01:40:00.000000+00:00 Event time",
		"2026-03-14T02:40:00.001000+00:00 Event time",
		added + "Added to the case; the evidence has no time",
		added + "Note added",
	}
	var fromCSV, fromJSONL []string
	for _, row := range csvRows(t, s.export(t, "csv"), ',')[1:] {
		fromCSV = append(fromCSV, row[1]+" "+row[2])
	}
	for line := range strings.Lines(s.export(t, "jsonl")) {
		var e event
		require.NoError(t, json.Unmarshal([]byte(line), &e))
		fromJSONL = append(fromJSONL, e.Datetime+" "+e.TimestampDesc)
	}
	assert.Equal(t, want, fromCSV[:len(want)])
	assert.Equal(t, fromCSV, fromJSONL)
}

func TestJSONLinesKeepsARecordExactly(t *testing.T) {
	for _, text := range hostileTexts(t) {
		var e event
		require.NoError(t, json.NewDecoder(strings.NewReader(sampleOf(t, text).export(t, "jsonl"))).Decode(&e))
		assert.Equal(t, [][2]string{{text, text}}, e.Record)
	}
}

func stixObjects(t *testing.T, s *sample) map[string]stixObject {
	var b struct{ Objects []stixObject }
	require.NoError(t, json.Unmarshal([]byte(s.export(t, "stix")), &b))
	byID := map[string]stixObject{}
	for _, o := range b.Objects {
		require.NotContains(t, byID, o.ID)
		byID[o.ID] = o
	}
	return byID
}

func TestABundleClaimsOnlyWhatTheCaseHolds(t *testing.T) {
	objects, types := stixObjects(t, smallSample()), map[string]int{}
	for _, o := range objects {
		types[o.Type]++
		for _, ref := range append(o.Objects, o.Source, o.Target, o.CreatedBy, o.Directory) {
			assert.True(t, ref == "" || objects[ref].ID == ref, "%s names %s", o.ID, ref)
		}
		if objects[o.Target].Type == "attack-pattern" {
			assert.Equal(t, "2026-03-14T01:40:00Z", objects[o.Source].FirstObserved)
		}
	}
	assert.Equal(t, map[string]int{
		"report": 1, "identity": 3, "observed-data": 2, "note": 2, "attack-pattern": 1, "relationship": 4,
		"file": 1, "directory": 1, "user-account": 1, "ipv4-addr": 1,
	}, types)
	// Python's uuid5 gives this id for {"value":"198.51.100.3"} in STIX's namespace.
	assert.Contains(t, objects, "ipv4-addr--28bb3599-77cd-5a82-a950-b5bc3caf07c4")
}

func TestADomainThatSTIXRefusesIsKeptAsAReference(t *testing.T) {
	for name, isValid := range map[string]bool{
		"evil.example": true, "xn--bcher-kva.example": true, "_ldap._tcp.example": false, "xn--ls8h.example": false,
	} {
		out := sampleOf(t, name).export(t, "stix")
		assert.Equal(t, isValid, strings.Contains(out, `"value":"`+name+`"`), name)
		assert.Equal(t, !isValid, strings.Contains(out, `"external_id":"domain:`+name+`"`), name)
	}
}

func TestIDsLastAsACaseGrows(t *testing.T) {
	s := smallSample()
	before := stixObjects(t, s)
	s.add("/logs/other.log", logon(breakIn.Add(-time.Hour), "mail01", guessing))
	after := stixObjects(t, s)
	for id := range before {
		assert.Contains(t, after, id)
	}
}

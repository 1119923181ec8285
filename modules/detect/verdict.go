package main

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/internal/logs"
	"cordon/modules/internal/sigma"
	"cordon/modules/sdk"
)

// verdictBytes is the size of a first page, unless its first minVerdictRows rows are larger.
const (
	verdictBytes   = 2 << 10
	minVerdictRows = 3
)

var verdictColumns = []string{"level", "title", "technique", "count", "hosts", "first", "last", "rule", "ref", "event"}

type verdictTotals struct {
	// Verdict comes first, where a small model reads it.
	Verdict string `json:"verdict,omitempty"`
	Records int    `json:"records"`
	Files   int    `json:"files,omitempty"`
	// Matched counts the rules that have a row, and Levels those of each level.
	Matched int    `json:"rules_matched"`
	Levels  string `json:"levels,omitempty"`
	// Lower counts the rules that matched and are below min_level.
	Lower  int    `json:"below_min_level,omitempty"`
	Loaded int    `json:"rules_loaded"`
	Age    string `json:"installed_age,omitempty"`
}

// A row is a rule that has matched.
type row struct {
	sigma.About
	*finding
}

func (h *hunt) verdict() (sdk.Text, error) {
	totals := verdictTotals{Records: h.findings.records, Files: h.covered.Files, Loaded: h.rules.Count(), Age: h.age()}
	var rows, lower []row
	for _, rule := range sortedKeys(h.findings.byRule) {
		about, err := h.matcher.About(rule)
		switch {
		case err != nil:
			return nil, err
		case h.matcher.Abandoned[rule]:
		case about.Level < h.minLevel():
			lower = append(lower, row{about, h.findings.byRule[rule]})
		default:
			rows = append(rows, row{about, h.findings.byRule[rule]})
		}
	}
	slices.SortStableFunc(rows, gravestFirst)
	totals.Matched, totals.Levels, totals.Lower = len(rows), countLevels(rows), len(lower)
	if h.result.Offset() == 0 {
		totals.Verdict = h.sumUp(slices.Concat(rows, lower))
	}
	if err := h.addGaps(); err != nil {
		return nil, err
	}
	h.result.Next = h.next(rows, totals.Lower)
	if h.result.Offset() == 0 {
		const shortestRow = 64
		h.result.Limit = min(len(rows), verdictBytes/shortestRow)
	}
	for ; ; h.result.Limit-- {
		page, err := h.result.Table(totals, verdictColumns, len(rows), func(i int) sdk.Row { return h.cells(rows[i]) })
		if err != nil || len(page) <= verdictBytes || h.result.Limit <= minVerdictRows {
			return page, err
		}
	}
}

func gravestFirst(a, b row) int {
	return cmp.Or(cmp.Compare(b.Level, a.Level), a.earliest.Compare(&b.earliest))
}

// sumUp puts the matches of medium level and up in a sentence. It ignores min_level, so that one which was
// set too high does not read as "no attack".
func (h *hunt) sumUp(rows []row) string {
	rows = slices.DeleteFunc(rows, func(r row) bool { return r.Level < sigma.Medium })
	if len(rows) == 0 {
		return h.tellOfUnread()
	}
	slices.SortStableFunc(rows, gravestFirst)
	var all finding
	var techniques []string
	for _, r := range rows {
		techniques = append(techniques, r.Techniques[:min(len(r.Techniques), mostTechniques)]...)
		for _, host := range r.hosts {
			all.addHost(host)
		}
	}
	where := ""
	if all.hosts != nil {
		where = " on " + all.namedHosts()
	}
	found := sdk.Some(len(rows), sdk.VerdictRoom(), func(i int) string {
		r := rows[i]
		return strings.TrimSuffix(r.Level.String()+", "+sdk.Clip(r.Title, titleBytes)+": "+h.gist(r), ": ")
	})
	return sdk.Sentences("Signs of attack"+where, "Gravest first: "+found, nameTechniques(techniques))
}

// tellOfUnread keeps "no rule matched" from reading as "no attack" where no rule could look.
func (h *hunt) tellOfUnread() string {
	if h.findings.unread == 0 {
		return ""
	}
	return "NOT CHECKED: no rule reads " + strconv.Itoa(h.findings.unread) + " of " +
		sdk.Count(h.findings.records, "record") + "."
}

// nameTechniques lists each once, in the order given.
func nameTechniques(all []string) string {
	const most = 8
	var named []string
	for _, technique := range all {
		if !slices.Contains(named, technique) && len(named) < most {
			named = append(named, technique)
		}
	}
	switch len(named) {
	case 0:
		return ""
	case most:
		return "ATT&CK techniques include " + strings.Join(named, ", ")
	}
	return "ATT&CK techniques: " + strings.Join(named, ", ")
}

// gist describes a row's event, once. It is empty if that cannot be read again quickly; its ref still leads there.
func (h *hunt) gist(r row) string {
	const mostRecords = 200_000 // a compressed log is unpacked again up to the event
	if r.gist != "" || h.args.Channel != "" || h.findings.records > mostRecords || sdk.TimeIsShort() {
		return r.gist
	}
	at := r.example()
	e, err := h.reader.LoadEntry(at)
	if err != nil { // a correlation keeps only the number of a line
		if found, _ := h.reader.Find(logs.Ref{Path: at.Path, Number: at.Number}); len(found) == 1 {
			e, err = h.reader.LoadEntry(found[0])
		}
	}
	if err == nil {
		r.gist = e.Deed(func(_, value string) string { return value })
	}
	return r.gist
}

func (h *hunt) minLevel() sigma.Level { return sigma.ParseLevel(h.args.MinLevel) }

// age says how old the newest of the installed rules' files is.
func (h *hunt) age() string {
	if h.rules.Installed == nil || h.rules.Installed.Updated.IsZero() {
		return ""
	}
	return sdk.Count(max(int(h.result.Now().Sub(h.rules.Installed.Updated).Hours()/24), 0), "day")
}

func countLevels(rows []row) string {
	var counts [sigma.Critical + 1]int
	for _, r := range rows {
		counts[r.Level]++
	}
	var parts []string
	for level, count := range slices.Backward(counts[:]) {
		if count > 0 {
			parts = append(parts, strconv.Itoa(count)+" "+sigma.Level(level).String())
		}
	}
	return strings.Join(parts, ", ")
}

const titleBytes, mostTechniques = 120, 2

func (h *hunt) cells(r row) sdk.Row {
	techniques := r.Techniques[:min(len(r.Techniques), mostTechniques)]
	return sdk.Row{
		r.Level.String(), sdk.Clip(r.Title, titleBytes), strings.Join(techniques, ","),
		r.count, r.namedHosts(), sdk.Stamp(r.span.First), sdk.Stamp(r.span.Last), r.ID, r.ref(), h.gist(r),
	}
}

// namedHosts names two hosts, and counts the others.
func (f *finding) namedHosts() string {
	const named = 2
	if len(f.hosts) <= named {
		return strings.Join(f.hosts, ",")
	}
	text := strings.Join(f.hosts[:named], ",") + " +" + strconv.Itoa(len(f.hosts)-named)
	if len(f.hosts) == maxHosts {
		text += " or more"
	}
	return text
}

// next leads to the events of the gravest rule, or else to the rules below min_level, or else to the logs.
func (h *hunt) next(rows []row, lower int) string {
	a := h.args
	same := []string{
		"path", a.Path, "channel", a.Channel, "rules", a.Rules,
		"since", a.Since, "until", a.Until, "timezone", a.Timezone, "encoding", a.Encoding,
	}
	switch {
	case h.result.Offset() > 0 || h.result.Resume != "":
	case len(rows) > 0 && isUUID(rows[0].ID):
		return sdk.CallOf(toolName, append(same, "rule", rows[0].ID, "resume", a.Resume)...)
	case len(rows) > 0: // any other id is free text, from a file
		return sdk.CallOf("show_event", "ref", rows[0].ref())
	case lower > 0:
		return sdk.CallOf(toolName, append(same, "min_level", sigma.Informational.String(), "resume", a.Resume)...)
	default: // its overview shows what is too slight for a rule, such as a few failures before a logon
		return sdk.CallOf("query_event_log", "path", a.Path, "channel", a.Channel,
			"timezone", a.Timezone, "encoding", a.Encoding)
	}
	return ""
}

func isUUID(id string) bool {
	return len(id) == len("00000000-0000-0000-0000-000000000000") && strings.Trim(id, "0123456789abcdefABCDEF-") == ""
}

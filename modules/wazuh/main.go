// Command wazuh is the module behind query_wazuh_alerts. It trusts nothing in
// the alerts, which quote whatever an intruder typed.
package main

import (
	"cmp"
	"slices"
	"strings"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
	"cordon/modules/sdk/sweep"
)

type args struct {
	Path     string `json:"path,omitempty" default:"." help:". is all files"`
	MinLevel int    `json:"min_level,omitempty"`
	Rule     string `json:"rule,omitempty" help:"Rule ids"`
	Agent    string `json:"agent,omitempty" help:"Name, id or address"`
	Contains string `json:"contains,omitempty" help:"Text in any value"`
	Since    string `json:"since,omitempty" default:"none"`
	Until    string `json:"until,omitempty" default:"none"`
	GroupBy  string `json:"group_by,omitempty" help:"Any of rule,agent,source,user,technique,level,hour,day"`
	Encoding string `json:"encoding,omitempty"`
	Offset   int    `json:"offset,omitempty" paging:"true"`
	Resume   string `json:"resume,omitempty" default:"none"`

	isSecondReading bool
}

type totals struct {
	// Verdict comes first, where a small model reads it.
	Verdict string `json:"verdict,omitempty"`
	Alerts  int    `json:"alerts"`
	Matched int    `json:"matched"`
	From    string `json:"from,omitempty"`
	To      string `json:"to,omitempty"`
	// Levels counts the matches, as [level, count] from the highest down.
	Levels [][2]int `json:"by_level,omitempty"`
	Groups int      `json:"groups,omitempty"`
	Files  int      `json:"files"`
}

func init() {
	sdk.Tool("query_wazuh_alerts",
		"Only for questions about Wazuh alerts: how many, the most severe, the commonest.", queryAlerts)
}

func main() {}

const (
	// maxOffset bounds the rows that are held to reach a page.
	maxOffset = 10_000
	maxCell   = 200
)

func queryAlerts(a args) (sdk.Text, error) {
	result, err := sdk.NewResult(a.Offset)
	if err != nil {
		return nil, err
	}
	reader, err := logs.NewReader(a.Encoding, "")
	if err != nil {
		return nil, err
	}
	answer, read, err := a.ask(reader, result)
	if err != nil {
		return nil, err
	}
	switch unparsed := reader.Unparsed; {
	case answer.Records == 0 && unparsed.Count > 0 && !read.Partial:
		return nil, sdk.Errorf(sdk.Invalid, "no Wazuh alert in %s, from %s on: each must be JSON with a time, "+
			"rule.id and rule.level. For any other log, call %s", sdk.Count(unparsed.Count, "line"),
			unparsed.First.Ref(), sdk.CallOf("query_event_log", "path", a.Path))
	case read.Files == 0 && !read.Partial:
		result.Add("no .json or .json.gz file could be read here")
	case answer.Matched == 0 && answer.Records > 0:
		result.Note = "no alert passes every filter; group_by=agent or group_by=day with no filter shows what there is"
		if a.Contains != "" {
			result.Note += "; contains" + record.ChoiceSyntax
		}
	}
	t := totalsOf(answer, read.Files)
	if a.Offset == 0 {
		t.Verdict = a.verdict(reader, answer, read)
	}
	if len(answer.GroupBy) > 0 {
		return groupTable(result, answer, t)
	}
	return alertTable(result, reader, answer, t, record.NewChoice(a.Contains))
}

// ask reads the alerts that the arguments choose.
func (a args) ask(reader *logs.Reader, result *sdk.Result) (answer *record.Answer, read logs.Covered, err error) {
	query, err := a.query(result.Now())
	if err != nil {
		return nil, read, err
	}
	if answer, err = record.NewAnswer(query, result); err != nil {
		return nil, read, err
	}
	pass := logs.Pass{
		Path: a.Path, Resume: a.Resume, Wanted: wantedFiles(result), Full: answer.Full,
		Visit: func(e *logs.Entry) {
			if isAlert(e) {
				answer.Add(e, &e.Place)
			} else {
				reader.Unparsed.Add(e.Place)
			}
		},
	}
	if !a.isSecondReading { // only a call's first reading has parts
		pass.Tallies = []sweep.Tally{answer.Tally()}
	}
	read, err = reader.ReadFiles(result, pass)
	return answer, read, err
}

func totalsOf(a *record.Answer, files int) totals {
	t := totals{
		Alerts: a.Records, Matched: a.Matched, From: sdk.Stamp(a.Span.First), To: sdk.Stamp(a.Span.Last),
		Groups: a.Groups.Len(), Files: files,
	}
	counts := a.Tallied[0].Counts()
	for level, name := range slices.Backward(levelNames) {
		if counts[name] > 0 {
			t.Levels = append(t.Levels, [2]int{level, counts[name]})
		}
	}
	return t
}

func alertTable(result *sdk.Result, reader *logs.Reader, a *record.Answer, t totals,
	around record.Choice,
) (sdk.Text, error) {
	fields := []*record.Field{ruleID, description, agentName, source, user, detail}
	columns := slices.Concat([]string{"time", "level"}, record.NamesOf(fields), []string{"line", "ref"})
	return a.Table(result, reader, t, columns, func(r record.Record, hit record.Hit) sdk.Row {
		row := sdk.Row{sdk.Stamp(hit.Time), hit.Weight}
		for _, f := range fields {
			row = append(row, around.Excerpt(f.Value(r), maxCell))
		}
		return append(row, hit.Number, hit.Ref())
	})
}

func groupTable(result *sdk.Result, a *record.Answer, t totals) (sdk.Text, error) {
	columns := []string{"count", "max_level"}
	for _, f := range a.GroupBy {
		columns = append(columns, f.Name)
		if f == ruleID {
			columns = append(columns, description.Name)
		}
	}
	groups, named := a.Groups.Ranked(result), namesOfTechniques(a)
	return result.Table(t, append(columns, "first", "last"), groups.Len(), func(i int) sdk.Row {
		g := groups.At(i)
		row := sdk.Row{g.Count, g.Weight}
		for i, value := range g.Values() {
			if a.GroupBy[i] == technique {
				value = cmp.Or(named[value], value)
			}
			row = append(row, sdk.Clip(value, maxCell))
			if a.GroupBy[i] == ruleID {
				row = append(row, g.Label)
			}
		}
		return append(row, sdk.Stamp(g.First), sdk.Stamp(g.Last))
	})
}

// namesOfTechniques maps T1110 to "T1110 (Brute Force)".
func namesOfTechniques(a *record.Answer) map[string]string {
	named := map[string]string{}
	for _, tally := range a.Tallied[1:] {
		for text := range tally.Counts() {
			id, _, _ := strings.Cut(text, " (")
			named[id] = max(named[id], text)
		}
	}
	return named
}

package record

import (
	"slices"

	"cordon/modules/sdk"
)

// Args are the usual arguments of a tool that queries a log.
type Args struct {
	Path     string `json:"path" help:"The log"`
	Where    string `json:"where,omitempty" help:"Such as user=root,port>1024. Also !=, ~ (contains), a|b"`
	Contains string `json:"contains,omitempty" help:"Text in any field"`
	Since    string `json:"since,omitempty" help:"ISO time, or an age such as 24h"`
	Until    string `json:"until,omitempty"`
	GroupBy  string `json:"group_by,omitempty" help:"Fields to count by; also hour, day"`
	Offset   int    `json:"offset,omitempty" paging:"true"`
	Resume   string `json:"resume,omitempty" help:"From a partial result"`
}

// Totals lead the result of a query.
type Totals struct {
	// Records counts those read, Matched those that passed the filters, and Groups their groups.
	Records int `json:"records"`
	Matched int `json:"matched"`
	Groups  int `json:"groups,omitempty"`
	// From and To span the matches.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

// Totals returns the answer's totals.
func (a *Answer) Totals() Totals {
	return Totals{a.Records, a.Matched, a.Groups.Len(), sdk.Stamp(a.Span.First), sdk.Stamp(a.Span.Last)}
}

// maxCell is how much of a value a row shows.
const maxCell = 300

// Ask is a whole tool: it filters the records of a file, and returns a page of their
// groups, or of their rows, newest first, with the given columns and a ref. It needs files.read.
func Ask(args Args, format Format, columns ...string) (sdk.Text, error) {
	result, err := sdk.NewResult(args.Offset)
	if err != nil {
		return nil, err
	}
	period, err := ParsePeriod(args.Since, args.Until, result.Now())
	if err != nil {
		return nil, err
	}
	where, err := ParseWhere(args.Where)
	if err != nil {
		return nil, err
	}
	groupBy := ParseFields(args.GroupBy)
	query := Query{Filter: And{period, Contains(args.Contains)}, Where: where, GroupBy: groupBy, Typed: groupBy}
	a, err := NewAnswer(query, result)
	if err != nil {
		return nil, err
	}
	read, err := a.ReadFile(result, format, args.Path, args.Resume)
	if err != nil {
		return nil, err
	}
	if err := a.Check(); err != nil && !read.Partial() {
		return nil, err
	}
	if len(groupBy) > 0 {
		return a.groupTable(result, a.Totals())
	}
	around := NewChoice(args.Contains)
	return a.Table(result, format, a.Totals(), append(slices.Clone(columns), "ref"), func(r Record, hit Hit) sdk.Row {
		var row sdk.Row
		for _, name := range columns {
			row = append(row, around.Excerpt(Named(name).Value(r), maxCell))
		}
		return append(row, hit.Ref())
	})
}

func (a *Answer) groupTable(result *sdk.Result, totals Totals) (sdk.Text, error) {
	groups := a.Groups.Ranked(result)
	columns := slices.Concat([]string{"count"}, NamesOf(a.GroupBy), []string{"first", "last"})
	return result.Table(totals, columns, groups.Len(), func(i int) sdk.Row {
		g := groups.At(i)
		row := sdk.Row{g.Count}
		for _, value := range g.Values() {
			row = append(row, sdk.Clip(value, maxCell))
		}
		return append(row, sdk.Stamp(g.First), sdk.Stamp(g.Last))
	})
}

package main

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// A table is the rows of one operation, in their order among equal risks. Its first column is the risk.
type table struct {
	columns []string
	rows    []*row
}

func newTable(columns ...string) *table { return &table{columns: append([]string{"risk"}, columns...)} }

// add takes a cell for each column after the risk: a string, an int, a bool, or nil for none.
func (t *table) add(r risk, cells ...any) *row {
	added := &row{table: t, level: r.level, cells: append(sdk.Row{r.reasons}, cells...)}
	if r.level > 0 {
		added.keywords = "flagged risky"
	}
	t.rows = append(t.rows, added)
	return added
}

// A row is a record.Record.
type row struct {
	table *table
	level int
	cells sdk.Row
	// keywords are what a filter finds beside the cells.
	keywords string
}

func (*row) Time() time.Time   { return time.Time{} }
func (r *row) Names() []string { return r.table.columns }

func (r *row) Values(f *record.Field) []string {
	if i := slices.Index(r.table.columns, f.Name); i >= 0 {
		return []string{text(r.cells[i])}
	}
	return nil
}

// Any searches the values as a filter spells them, with forward slashes. Yes and no are not words to find.
func (r *row) Any(test func(string) bool) bool {
	return test(r.keywords) || slices.ContainsFunc(r.cells, func(cell any) bool {
		_, isBool := cell.(bool)
		return !isBool && test(slashed(text(cell)))
	})
}

func text(cell any) string {
	switch cell := cell.(type) {
	case string:
		return cell
	case int:
		return strconv.Itoa(cell)
	case bool:
		return strconv.FormatBool(cell)
	}
	return ""
}

func slashed(text string) string { return strings.ReplaceAll(text, `\`, "/") }

// totals lead a table.
type totals struct {
	Operation string `json:"operation"`
	Total     int    `json:"total"`
	Matching  *int   `json:"matching,omitempty"`
	Flagged   int    `json:"flagged"`
	Groups    int    `json:"groups,omitempty"`
}

// tabulate asks the host, and returns a page of the rows that pass the filter, or of their groups.
func tabulate[Fact any](result *sdk.Result, a args, ask func() (sdk.Listing[Fact], error), arrange func([]Fact) *table,
) (sdk.Text, error) {
	found, err := ask()
	if err != nil {
		return nil, err
	}
	for _, gap := range found.Gaps {
		result.Add(gap)
	}
	t := arrange(found.Rows)
	answer, err := t.query(result, a)
	if err != nil {
		return nil, err
	}
	lead := totals{Operation: a.Operation, Total: answer.Records, Flagged: answer.Flagged, Groups: answer.Groups.Len()}
	if len(answer.Filter) > 0 {
		lead.Matching = &answer.Matched
	}
	if len(answer.GroupBy) == 0 {
		return result.Table(lead, t.columns, answer.Rows.Len(), func(i int) sdk.Row {
			return t.rows[answer.Rows.At(i).Number].cells
		})
	}
	groups := answer.Groups.Ranked(result)
	columns := slices.Concat([]string{"count"}, record.NamesOf(answer.GroupBy), []string{"worst_risk"})
	return result.Table(lead, columns, groups.Len(), func(i int) sdk.Row {
		group := groups.At(i)
		cells := sdk.Row{group.Count}
		for _, value := range group.Values() {
			cells = append(cells, value)
		}
		return append(cells, group.Label)
	})
}

// query runs the rows through the filter and the grouping. A match's Number is its index in the table.
func (t *table) query(result *sdk.Result, a args) (*record.Answer, error) {
	const maxFilterBytes = 4096
	if len(a.Filter) > maxFilterBytes {
		return nil, sdk.Errorf(sdk.TooLarge, "filter is over %d bytes; give a few words", maxFilterBytes)
	}
	groupBy := record.ParseFields(strings.ToLower(a.GroupBy))
	for _, f := range groupBy {
		if !slices.Contains(t.columns, f.Name) {
			return nil, sdk.Errorf(sdk.Invalid, "%s has no column %.80q; group_by takes %s",
				a.Operation, f.Name, strings.Join(t.columns, ", "))
		}
	}
	q := record.Query{
		GroupBy: groupBy, Typed: groupBy, Label: record.Named("risk"), Order: record.GravestThenOldest,
		Weigh: func(r record.Record) int { return r.(*row).level },
	}
	// Models often write *chrome* for chrome.
	for _, word := range strings.Fields(slashed(strings.ReplaceAll(a.Filter, "*", " "))) {
		test, err := t.testOf(word)
		if err != nil {
			return nil, err
		}
		q.Filter = append(q.Filter, test)
	}
	answer, err := record.NewAnswer(q, result)
	if err != nil {
		return nil, err
	}
	for i, r := range t.rows {
		answer.Add(r, &record.Place{Number: int64(i)})
	}
	return answer, nil
}

// comparison is a word of a filter such as port=22 or port!=22|80.
var comparison = regexp.MustCompile(`^([A-Za-z]\w*)(!=|==?|[<>]=?)(.+)$`)

// testOf reads one word of a filter. A word like a comparison is text only if some row has that text.
func (t *table) testOf(word string) (record.Predicate, error) {
	asText := record.Contains(word)
	if !comparison.MatchString(word) {
		return asText, nil
	}
	var either record.Or
	var test *cellTest
	for choice := range strings.SplitSeq(strings.ToLower(word), "|") {
		parts := comparison.FindStringSubmatch(choice)
		switch {
		case parts != nil && slices.Contains(t.columns, parts[1]) && strings.Trim(parts[2], "!=") == "":
			test = &cellTest{column: record.Named(parts[1]), isNot: parts[2] == "!="}
			either, choice = append(either, test), parts[3]
		case parts == nil && test != nil: // one more value
		case slices.ContainsFunc(t.rows, func(r *row) bool { return asText.Holds(r) }):
			return asText, nil
		default:
			return nil, sdk.Errorf(sdk.Invalid, "no row has the text %.80q; to compare, put = or != after one of %s",
				word, strings.Join(t.columns, ", "))
		}
		test.values = append(test.values, strings.Trim(choice, `"',`))
	}
	return either, nil
}

// A cellTest keeps the rows in which a column's whole value, in any case, is or is not one of some.
type cellTest struct {
	column *record.Field
	values []string
	isNot  bool
}

func (c *cellTest) Holds(r record.Record) bool {
	return slices.Contains(c.values, strings.ToLower(slashed(c.column.Value(r)))) != c.isNot
}

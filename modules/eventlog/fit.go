package main

import (
	"slices"
	"strings"

	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
)

// row fits a row into its share of the page. First the fields go that are not among the main ones,
// then the longest values give way, and last the lesser of the main fields.
func (s *sheet) row(e *event) sdk.Row {
	const shortest = 64
	for limit := max(s.share, shortest); ; limit = max(limit*3/4, shortest) {
		row := make(sdk.Row, len(s.columns))
		for i, c := range s.columns {
			row[i] = c.cell(e, limit)
		}
		s.thin(row, limit == shortest)
		if limit == shortest || sdk.Size(row) <= s.share {
			return row
		}
	}
}

// thin drops fields from a row's data until it fits, the least first. Those that the filters matched stay.
func (s *sheet) thin(row sdk.Row, mainOnesToo bool) {
	at := slices.IndexFunc(s.columns, func(c column) bool { return c.name == dataName })
	if at < 0 {
		return
	}
	data, _ := row[at].(object) // a log may have a field of that name
	const fewest = 2
	for len(data) > fewest && sdk.Size(row) > s.share {
		least, leastRank := -1, -1
		for i, f := range data {
			if rank := logs.Rank(f.Name); rank >= leastRank && f.Name != moreFields && !s.isAskedFor(f) {
				least, leastRank = i, rank
			}
		}
		const fewestUnranked = 5
		if least < 0 || !mainOnesToo && (leastRank < logs.Unranked || len(data) <= fewestUnranked) {
			return
		}
		data = data.without(least)
		row[at] = data
	}
}

func (s *sheet) isAskedFor(f logs.Field) bool {
	isFiltered := func(c *record.Comparison) bool { return strings.EqualFold(c.Field.Name, f.Name) }
	return s.args.Contains != "" && record.Has(s.contains, f.Value) || slices.ContainsFunc(s.Where, isFiltered)
}

// excerpt shortens a value around what contains matched. Of a program's path, the end says most.
func (q *query) excerpt(field, value string, limit int) string {
	isPath := strings.HasSuffix(field, "Image") || strings.HasSuffix(field, "ProcessName") || field == "TargetFilename"
	if isPath && (q.args.Contains == "" || !record.Has(q.contains, value)) {
		return sdk.Excerpt(value, len(value), limit)
	}
	return q.contains.Excerpt(value, limit)
}

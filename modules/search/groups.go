package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
	"cordon/modules/sdk/scan"
)

const (
	// maxValues bounds the table, and so the memory that it takes.
	maxValues = 200_000
	// A value is compared by its first valueBytes, and shown by fewer.
	valueBytes, shownBytes = 256, 130
	// byFile stands in place of a group's number.
	byFile = -1
)

// A tally counts matching lines, as records whose one field is the value to group by.
type tally struct {
	*query
	*record.Answer
	group int
	line  record.Plain
	// only is the file that has matched, until a second does.
	only    string
	several bool
}

// groupNumber reads the group_by argument.
func (q *query) groupNumber() (int, error) {
	if named := q.patterns.Group(0, q.GroupBy); named > 0 {
		return named, nil
	}
	by := strings.ToLower(strings.TrimSpace(q.GroupBy))
	n, err := strconv.ParseFloat(strings.TrimLeft(by, `$\`), 64)
	switch groups := q.patterns.Groups(0); {
	case by == "file":
		return byFile, nil
	case by == "match":
		return 0, nil
	case err != nil || float64(int(n)) != n || n < 0 || int(n) > groups:
		return 0, sdk.Errorf(sdk.Invalid,
			"group_by must be match, file, or the number of a ( ) group in the pattern, which has %s",
			sdk.Count(groups, "group"))
	}
	return int(n), nil
}

func (q *query) groups() (_ sdk.Text, err error) {
	t := tally{query: q, line: record.Plain{Cells: make([]string, 1)}}
	if t.group, err = q.groupNumber(); err != nil {
		return nil, err
	}
	value := record.Derived("value", func(record.Record) []string { return t.line.Cells })
	t.Answer, err = record.NewAnswer(record.Query{GroupBy: []*record.Field{value}, MaxGroups: maxValues}, q.result)
	if err != nil {
		return nil, err
	}
	var stopped sdk.Coverage
	coverage, err := q.patterns.Lines(q.options, func(l *scan.Line) bool {
		switch err := t.add(l); sdk.CodeOf(err) {
		case "":
		case sdk.Timeout:
			stopped = sdk.Coverage{TimedOut: true, Reached: l.Path}
		default:
			q.result.Unreadable(l.Path, err)
		}
		return !stopped.TimedOut
	})
	if err != nil {
		return nil, err
	}
	coverage.Add(stopped)
	return t.render(coverage)
}

// add counts a line under the value of its first match.
func (t *tally) add(l *scan.Line) error {
	t.line.Cells[0] = l.Path
	if t.group != byFile {
		found, err := t.patterns.Find(0, l)
		if err != nil || found == nil {
			return err
		}
		from, to := max(found[2*t.group], 0), max(found[2*t.group+1], 0)
		if t.line.Cells[0], err = part(l, from, min(to, from+valueBytes)); err != nil {
			return err
		}
	}
	opening, _ := part(l, 0, int(min(l.Length, record.OpeningBytes))) // the row is right without it
	t.Add(&t.line, &record.Place{Path: l.Path, Number: l.Number, Text: opening})
	t.several = t.several || t.only != "" && t.only != l.Path
	t.only = l.Path
	return nil
}

// part returns some bytes of a line, from the file if they were not fetched.
func part(l *scan.Line, from, to int) (string, error) {
	if l.Skipped == 0 && to <= len(l.Text) {
		return string(l.Text[from:to]), nil
	}
	f, err := sdk.OpenText(l.Path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(io.NewSectionReader(f, l.Offset+int64(from), int64(to-from)))
	return string(text), err
}

func (t *tally) render(coverage sdk.Coverage) (sdk.Text, error) {
	heading := sdk.Count(t.Groups.Len(), "distinct value") + " in " + sdk.Count(t.Matched, "matching line")
	if !t.several && t.group != byFile && t.Matched > 0 {
		heading += " of " + t.only
	}
	heading += "\n"
	if t.Matched > 0 {
		heading += "lines | value | first | last\n"
	}
	if t.Uncounted > 0 {
		t.result.Incomplete(fmt.Sprintf(
			"the table holds %d values, and %d lines with later values are not in it", maxValues, t.Uncounted))
	}
	groups := t.Groups.Ranked(t.result)
	row := func(i int) string {
		g := groups.At(i)
		value := g.Values()[0]
		if t.group != byFile {
			value = cmp.Or(excerpt([]byte(value), 0, shownBytes), "(empty)")
		}
		return fmt.Sprintf("%d | %s | %s | %s", g.Count, value, t.show(&g.Earliest), t.show(&g.Latest))
	}
	most := cmp.Or(max(t.MaxMatches, 0), groups.Len())
	return t.result.Lines(heading, groups.Len(), most, row, t.covered(coverage, t.Matched > 0))
}

func (t *tally) show(s *record.Sighting) string {
	// One byte fewer than was kept marks an opening that goes on.
	text := fmt.Sprintf("%d: %s", s.Number, strings.TrimSpace(excerpt([]byte(s.Opening()), 0, record.OpeningBytes-1)))
	if t.several && t.group != byFile {
		return s.Path + ":" + text
	}
	return text
}

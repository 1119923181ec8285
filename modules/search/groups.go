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

// A tally counts matching lines by value. It allocates nothing for a value that it has seen.
type tally struct {
	*query
	group  int
	values *record.Groups
	// uncounted are those of the matched lines whose values came after the table was full.
	matched, uncounted int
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
	t := tally{query: q, values: record.NewGroups(maxValues)}
	if t.group, err = q.groupNumber(); err != nil {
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
	v, err := t.valueOf(l)
	if err != nil {
		return err
	}
	t.matched++
	t.several = t.several || t.only != "" && t.only != l.Path
	t.only = l.Path
	opening, _ := part(l, 0, int(min(l.Length, record.OpeningBytes))) // the row is right without it
	if !t.values.Tally(v, l.Path, l.Number, opening) {
		t.uncounted++
	}
	return nil
}

func (t *tally) valueOf(l *scan.Line) ([]byte, error) {
	if t.group == byFile {
		return []byte(l.Path), nil
	}
	from, to, err := t.patterns.Capture(0, t.group, l)
	if err != nil {
		return nil, err
	}
	return part(l, max(from, 0), max(min(to, from+valueBytes), 0))
}

// part returns some bytes of a line, from the file if they were not fetched.
func part(l *scan.Line, from, to int) ([]byte, error) {
	if l.Skipped == 0 && to <= len(l.Text) {
		return l.Text[from:to], nil
	}
	return readPart(l, from, to)
}

func readPart(l *scan.Line, from, to int) ([]byte, error) {
	f, err := sdk.OpenText(l.Path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.NewSectionReader(f, l.Offset+int64(from), int64(to-from)))
}

func (t *tally) render(coverage sdk.Coverage) (sdk.Text, error) {
	heading := sdk.Count(t.values.Len(), "distinct value") + " in " + sdk.Count(t.matched, "matching line")
	if !t.several && t.group != byFile && t.matched > 0 {
		heading += " of " + t.only
	}
	heading += "\n"
	if t.matched > 0 {
		heading += "lines | value | first | last\n"
	}
	if t.uncounted > 0 {
		t.result.Incomplete(fmt.Sprintf(
			"the table holds %d values, and %d lines with later values are not in it", maxValues, t.uncounted))
	}
	groups := t.values.Ranked(t.result)
	row := func(i int) string {
		g := groups.At(i)
		text := g.Values()[0]
		if t.group != byFile {
			text = cmp.Or(excerpt([]byte(text), 0, shownBytes), "(empty)")
		}
		return fmt.Sprintf("%d | %s | %s | %s", g.Count, text, t.show(&g.Earliest), t.show(&g.Latest))
	}
	most := cmp.Or(max(t.MaxMatches, 0), groups.Len())
	return t.result.Lines(heading, groups.Len(), most, row, t.covered(coverage, t.matched > 0))
}

func (t *tally) show(s *record.Sighting) string {
	// One byte fewer than was kept marks an opening that goes on.
	opening := excerpt([]byte(s.Opening()), 0, record.OpeningBytes-1)
	text := fmt.Sprintf("%d: %s", s.Number, strings.TrimSpace(opening))
	if t.several && t.group != byFile {
		return s.Path + ":" + text
	}
	return text
}

package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"cordon/modules/sdk"
	"cordon/modules/sdk/scan"
)

const (
	// maxValues bounds the table, and so the memory that it takes.
	maxValues = 200_000
	// A value is compared by its first valueBytes, and shown by fewer.
	valueBytes, shownBytes = 256, 130
	// openingBytes of a log's line hold its time.
	openingBytes = 32
	// byFile stands in place of a group's number.
	byFile = -1
)

// A sighting is where a line is, and how it opens.
type sighting struct {
	path    string
	number  int64
	opening [openingBytes]byte
	size    int
}

// A value is what some lines share.
type value struct {
	text        string
	lines       int
	first, last sighting
}

// A tally counts matching lines by value. It allocates nothing for a value that it has seen.
type tally struct {
	*query
	group  int
	values map[string]*value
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
	t := tally{query: q, values: map[string]*value{}}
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
	if v == nil {
		t.uncounted++
		return nil
	}
	opening, _ := part(l, 0, int(min(l.Length, openingBytes))) // the row is right without it
	v.last.path, v.last.number = l.Path, l.Number
	v.last.size = copy(v.last.opening[:], opening)
	v.lines++
	if v.lines == 1 {
		v.first = v.last
	}
	return nil
}

// valueOf returns a line's entry in the table, or nil if there is no room for it.
func (t *tally) valueOf(l *scan.Line) (*value, error) {
	if t.group == byFile {
		return t.entry(l.Path), nil
	}
	from, to, err := t.patterns.Capture(0, t.group, l)
	if err != nil {
		return nil, err
	}
	text, err := part(l, max(from, 0), max(min(to, from+valueBytes), 0))
	if err != nil {
		return nil, err
	}
	if v := t.values[string(text)]; v != nil {
		return v, nil
	}
	return t.entry(string(text)), nil
}

func (t *tally) entry(text string) *value {
	v := t.values[text]
	if v == nil && len(t.values) < maxValues {
		v = &value{text: text}
		t.values[text] = v
	}
	return v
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
	heading := sdk.Count(len(t.values), "distinct value") + " in " + sdk.Count(t.matched, "matching line")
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
	groups := sdk.NewTop(t.result, func(a, b *value) int {
		return cmp.Or(b.lines-a.lines, strings.Compare(a.text, b.text))
	})
	for _, v := range t.values {
		groups.Add(v)
	}
	row := func(i int) string {
		g := groups.At(i)
		text := g.text
		if t.group != byFile {
			text = cmp.Or(excerpt([]byte(text), 0, shownBytes), "(empty)")
		}
		return fmt.Sprintf("%d | %s | %s | %s", g.lines, text, t.show(&g.first), t.show(&g.last))
	}
	most := cmp.Or(max(t.MaxMatches, 0), groups.Len())
	return t.result.Lines(heading, groups.Len(), most, row, t.covered(coverage, t.matched > 0))
}

func (t *tally) show(s *sighting) string {
	// One byte fewer than was kept marks an opening that goes on.
	text := fmt.Sprintf("%d: %s", s.number, strings.TrimSpace(excerpt(s.opening[:s.size], 0, openingBytes-1)))
	if t.several && t.group != byFile {
		return s.path + ":" + text
	}
	return text
}

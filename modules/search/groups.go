package main

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
	"cordon/modules/sdk/scan"
	"cordon/modules/sdk/sweep"
	"cordon/modules/sdk/wire"
)

const (
	// maxValues bounds the table, and so the memory that it takes.
	maxValues = 200_000
	// A value is compared by its first valueBytes, and shown by fewer.
	valueBytes, shownBytes = 256, 130
	maxColumns             = 8
	// byFile stands in place of a group's number.
	byFile = -1
	// Each part compiles the pattern again, which a longer one than this does not repay.
	longestShared = 4 << 10
)

// A tally counts matches by value. It allocates nothing for a value that it has seen.
type tally struct {
	*query
	// columns are the groups' numbers, and names are how the caller wrote them.
	columns []int
	names   []string
	values  *record.Groups
	// uncounted are those of the matches whose values came after the table was full.
	lines, matches, uncounted int
	// only is the file that has matched, until a second does.
	only    string
	several bool
	// key and opening are scratch space.
	key, opening []byte
}

// readColumns reads the group_by argument.
func (t *tally) readColumns() error {
	t.names = sdk.List(t.GroupBy)
	if len(t.names) == 0 || len(t.names) > maxColumns {
		return sdk.Errorf(sdk.Invalid, "group_by takes 1 to %d groups, such as 1,2", maxColumns)
	}
	for _, name := range t.names {
		number, err := t.groupNumber(name)
		if err != nil {
			return err
		}
		t.columns = append(t.columns, number)
	}
	return nil
}

func (q *query) groupNumber(name string) (int, error) {
	if named := q.patterns.Group(0, name); named > 0 {
		return named, nil
	}
	by := strings.ToLower(name)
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

func (q *query) groups() (sdk.Text, error) {
	t := &tally{query: q, values: record.NewGroups(maxValues)}
	if err := t.readColumns(); err != nil {
		return nil, err
	}
	run, shared := q.sweep.RunWhole, t.isWorthSharing()
	if shared {
		q.sweep.Tallies, q.sweep.Divisible = []sweep.Tally{t}, sweep.IsPlainText
		run = q.sweep.RunFile
	}
	err := run(func() error {
		return q.scanOn(func(o scan.Options) (sdk.Coverage, error) { return q.patterns.Lines(o, t.add) })
	})
	if err != nil {
		return nil, err
	}
	if shared {
		q.coverage.Files = 1
	}
	return t.render()
}

// isWorthSharing reports whether parts would count faster than this instance alone.
func (t *tally) isWorthSharing() bool {
	verdict, _ := sdk.Once(func() ([]byte, error) { // nothing here fails
		var w wire.Writer
		w.Bool(sdk.Cores() > 1 && len(t.Pattern) <= longestShared && t.isLargeLog() && t.valuesRepeat())
		return w.Data, nil
	})
	return (&wire.Reader{Data: verdict}).Bool()
}

// isLargeLog reports whether the path is one large file of plain lines.
func (q *query) isLargeLog() bool {
	if q.Path == "" {
		return false
	}
	const headBytes = 16 << 10
	f, err := sdk.Read(sdk.ReadRequest{Path: q.Path, Text: true, Length: headBytes})
	isLines := err == nil && f.Decoded == "" && !f.Binary && bytes.IndexByte(f.Body, '\n') >= 0
	return isLines && f.Size >= 2*sweep.PieceBytes
}

// valuesRepeat looks at the start of the file. Where most values are new, merging a part's costs more than counting.
func (t *tally) valuesRepeat() bool {
	const openingBytes, mostMatches, fewValues = 2 << 20, 10_000, 1000
	values, matches := map[string]bool{}, 0
	// The count itself meets any error again.
	_, _ = t.patterns.Lines(scan.Options{Selection: t.options.Selection, End: openingBytes}, func(l *scan.Line) bool {
		if !l.Whole() {
			return false
		}
		err := t.matcher.Each(l, 0, func(groups []int) bool {
			err := t.makeKey(l, groups)
			values[string(t.key)] = true
			matches++
			return err == nil
		})
		return err == nil && matches < mostMatches
	})
	return len(values) < max(fewValues, matches/2)
}

// add counts each match of a line under its values.
func (t *tally) add(l *scan.Line) bool {
	isNew, opened := t.startOf(l) == 0, false
	return t.eachMatch(l, func(groups []int) (bool, error) {
		if !opened {
			opening, err := t.matcher.Text(0, int(min(l.Length, record.OpeningBytes)))
			if err != nil {
				return false, err
			}
			t.opening, opened = append(t.opening[:0], opening...), true
			t.sawFile(l.Path)
		}
		if err := t.makeKey(l, groups); err != nil {
			return false, err
		}
		if isNew {
			t.lines, isNew = t.lines+1, false
		}
		t.matches++
		if !t.values.Tally(t.key, l.Path, l.Number, t.opening) {
			t.uncounted++
		}
		return true, nil
	})
}

func (t *tally) sawFile(path string) {
	t.several = t.several || t.only != "" && t.only != path
	t.only = path
}

// makeKey joins a match's values with line breaks, which no value holds.
func (t *tally) makeKey(l *scan.Line, groups []int) error {
	t.key = t.key[:0]
	for i, column := range t.columns {
		if i > 0 {
			t.key = append(t.key, '\n')
		}
		if column == byFile {
			t.key = append(t.key, l.Path...)
		} else if from := groups[2*column]; from >= 0 {
			value, err := t.matcher.Text(from, min(groups[2*column+1], from+valueBytes))
			if err != nil {
				return err
			}
			t.key = append(t.key, value...)
		}
	}
	return nil
}

// Encode implements sweep.Tally.
func (t *tally) Encode(w *wire.Writer) {
	for _, n := range []int{t.lines, t.matches, t.uncounted, t.within} {
		w.Int(n)
	}
	w.Bool(t.coverage.TimedOut)
	t.values.EncodeLines(w)
}

// Merge implements sweep.Tally, for ranges of one file.
func (t *tally) Merge(r *wire.Reader, linesBefore int64) {
	t.lines += r.Int()
	t.matches += r.Int()
	t.uncounted += r.Int()
	t.within, t.only = r.Int(), t.sweep.At.Path
	if gotNowhere := r.Bool(); gotNowhere {
		t.halt()
	}
	t.uncounted += t.values.MergeLines(r, t.only, linesBefore)
}

func (t *tally) render() (sdk.Text, error) {
	if t.uncounted > 0 {
		t.result.Incomplete(fmt.Sprintf(
			"the table holds %d values, and %d %s with later values are not in it", maxValues, t.uncounted, t.unit()))
	}
	groups := t.values.Ranked(t.result)
	row := func(i int) string {
		g := groups.At(i)
		values := strings.Split(g.Values()[0], "\n")
		for i, value := range values {
			if t.columns[i] != byFile {
				values[i] = cmp.Or(excerpt([]byte(value), 0, shownBytes), "(empty)")
			}
		}
		return fmt.Sprintf("%d | %s | %s | %s",
			g.Count, strings.Join(values, " | "), t.show(&g.Earliest), t.show(&g.Latest))
	}
	most := cmp.Or(max(t.MaxMatches, 0), groups.Len())
	return t.result.Lines(t.heading(), groups.Len(), most, row, t.finish(t.matches > 0))
}

// unit names what the table counts: matches, which are lines if each line has one.
func (t *tally) unit() string {
	if t.matches == t.lines {
		return "lines"
	}
	return "matches"
}

func (t *tally) heading() string {
	heading := sdk.Count(t.values.Len(), "distinct value") + " in "
	if t.matches != t.lines {
		heading += strconv.Itoa(t.matches) + " matches on "
	}
	heading += sdk.Count(t.lines, "matching line")
	if t.matches == 0 {
		return heading + "\n"
	}
	if !t.several && !t.showsFile() {
		heading += " of " + t.only
	}
	values := "value"
	if len(t.names) > 1 {
		values = strings.Join(t.names, " | ")
	}
	return heading + "\n" + t.unit() + " | " + values + " | first | last\n"
}

func (t *tally) showsFile() bool { return slices.Contains(t.columns, byFile) }

func (t *tally) show(s *record.Sighting) string {
	// One byte fewer than was kept marks an opening that goes on.
	opening := excerpt([]byte(s.Opening()), 0, record.OpeningBytes-1)
	text := fmt.Sprintf("%d: %s", s.Number, strings.TrimSpace(opening))
	if t.several && !t.showsFile() {
		return s.Path + ":" + text
	}
	return text
}

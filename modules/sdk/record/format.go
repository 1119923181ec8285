package record

import (
	"bytes"
	"regexp"
	"slices"
	"time"

	"cordon/modules/sdk"
	"cordon/modules/sdk/sweep"
)

// A Format reads one kind of file.
type Format interface {
	// Accepts reports whether a file in a folder may be of this format.
	Accepts(path string) bool
	// Read adds the records of the sweep's file to an answer, from where the sweep is until it stops.
	Read(s *sweep.Sweep, a *Answer) error
	Loader
}

// A Loader reads one record again.
type Loader interface {
	// Load returns the record at a place that Read gave to the answer.
	Load(at Place) (Record, error)
}

// A Splittable format can be read on every core. If it gathers anything beside the
// answer, it must also be a sweep.Tally.
type Splittable interface {
	// Divisible reports whether Read can take a range of a large file, as sweep.Sweep describes.
	Divisible(path string) bool
}

// ReadFiles adds the records under a path, from the start or from an earlier result's
// Resume, until time is short. The gaps go to the result. It needs files.list and files.read.
func (a *Answer) ReadFiles(result *sdk.Result, format Format, path, resume string) (*sweep.Sweep, error) {
	return a.read(result, format, path, resume, func(s *sweep.Sweep) error {
		return s.Run(format.Accepts, func() error { return format.Read(s, a) })
	})
}

// ReadFile is ReadFiles for one file. It needs only files.read.
func (a *Answer) ReadFile(result *sdk.Result, format Format, path, resume string) (*sweep.Sweep, error) {
	return a.read(result, format, path, resume, func(s *sweep.Sweep) error {
		return s.RunFile(func() error { return format.Read(s, a) })
	})
}

func (a *Answer) read(result *sdk.Result, format Format, path, resume string,
	run func(*sweep.Sweep) error,
) (*sweep.Sweep, error) {
	s, err := sweep.New(result, path, resume)
	if err != nil {
		return nil, err
	}
	s.Full = a.Full
	if splittable, ok := format.(Splittable); ok {
		s.Divisible, s.Tallies = splittable.Divisible, []sweep.Tally{a.Tally()}
	}
	if own, ok := format.(sweep.Tally); ok && s.Tallies != nil {
		s.Tallies = append(s.Tallies, own)
	}
	if err := run(s); err != nil {
		return nil, err
	}
	a.Report(&result.Gaps)
	return s, nil
}

// Table ends a result with the rows of an answer. Each is read again, for row to lay it out.
func (a *Answer) Table(result *sdk.Result, format Loader, totals any, columns []string,
	row func(Record, Hit) sdk.Row,
) (sdk.Text, error) {
	return Table(result, format, totals, columns, a.Rows.Len(), a.Rows.At, row)
}

// Table is Answer.Table for hits that the caller has put in order.
func Table(result *sdk.Result, format Loader, totals any, columns []string, total int, hitAt func(i int) Hit,
	row func(Record, Hit) sdk.Row,
) (sdk.Text, error) {
	var failure error
	text, err := result.Table(totals, columns, total, func(i int) sdk.Row {
		hit := hitAt(i)
		r, err := format.Load(hit.Place)
		if err == nil && !r.Time().Equal(hit.Time) {
			err = ErrChanged(hit.Place)
		}
		if err != nil {
			failure = err
			return nil
		}
		return row(r, hit)
	})
	if failure != nil {
		return nil, failure
	}
	return text, err
}

// ErrChanged is the error for a record that is no longer in its place.
func ErrChanged(at Place) error {
	return sdk.Errorf(sdk.Failed, "%s changed while it was being read; ask again, or query a copy", at.Path)
}

// Lines is the Format of text with one record on each line. Blank lines are passed over.
type Lines struct {
	// Wanted, if set, chooses the files of a folder.
	Wanted func(path string) bool
	// Parse reads a line. It returns nil for one that is not a record.
	Parse func(line string) Record
}

// Accepts implements Format.
func (l Lines) Accepts(path string) bool { return l.Wanted == nil || l.Wanted(path) }

// Divisible implements Splittable.
func (Lines) Divisible(path string) bool { return sweep.IsPlainText(path) }

// Read implements Format.
func (l Lines) Read(s *sweep.Sweep, a *Answer) error {
	f, err := sdk.OpenText(s.At.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	at := Place{Path: s.At.Path}
	s.Lines(f, func(line sweep.Line) {
		text := TrimLine(line.Text)
		if text == "" {
			return
		}
		at.Number, at.Offset, at.Length, at.Text = line.Number, line.Offset, int64(len(line.Text)), ""
		r := l.Parse(text)
		if r == nil {
			a.Unparsed.Add(at)
			return
		}
		const longestKept = 8 << 10
		if f.Decoded && len(text) <= longestKept {
			at.Text = text
		}
		a.Add(r, &at)
	})
	return nil
}

// TrimLine drops a line's ending, and the zeros that a crash leaves before it.
func TrimLine(line []byte) string { return string(bytes.TrimSpace(bytes.TrimLeft(line, "\x00"))) }

// Load implements Format.
func (l Lines) Load(at Place) (Record, error) {
	if at.Text == "" {
		line, err := sdk.Read(sdk.ReadRequest{Path: at.Path, Text: true, Offset: at.Offset, Length: int(at.Length)})
		if err != nil {
			return nil, err
		}
		at.Text = TrimLine(line.Body)
	}
	if r := l.Parse(at.Text); r != nil {
		return r, nil
	}
	return nil, ErrChanged(at)
}

// Pattern returns the format of lines that match a regular expression, whose named
// groups are their fields. A group called time is read as RFC 3339.
func Pattern(expression string) Lines {
	re := regexp.MustCompile(expression)
	names := re.SubexpNames()
	r := &Plain{Columns: slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })}
	return Lines{Parse: func(line string) Record {
		groups := re.FindStringSubmatch(line)
		if groups == nil {
			return nil
		}
		r.Cells, r.When = r.Cells[:0], time.Time{}
		for i, name := range names {
			if name == "time" {
				r.When, _ = time.Parse(time.RFC3339, groups[i]) // any other is only text
			}
			if name != "" {
				r.Cells = append(r.Cells, groups[i])
			}
		}
		return r
	}}
}

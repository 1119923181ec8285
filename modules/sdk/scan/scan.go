package scan

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"cordon/hostfuncs/abi"
	"cordon/modules/sdk"
	"cordon/modules/sdk/internal/link"
	"cordon/modules/sdk/internal/walk"
)

// Options choose what to scan.
type Options struct {
	sdk.Selection
	// MaxText is how much of each line to fetch, around its first match: 64 KiB
	// if 0, and at most 1 MiB.
	MaxText int
	// Want is how many lines the caller expects to need, so that the scan can
	// return them without reading on. 0 is all.
	Want int
	// From, if it has a path, is where to start: an earlier scan's Coverage.Passed.
	From Place
	// End, if not 0, leaves out the lines of each file that start there or later.
	End int64
	// Sample, if set, is shown lines that Count counts: at least SampleLines of them, or all.
	Sample func(*Line)
}

// A Place is between two lines of a file. [sdk.Place] has its fields.
type Place = sdk.Place

// EndOfFile is the offset of the place after a file's last line.
const EndOfFile = abi.MaxOffset

// SampleLines is how many lines Options.Sample is sure to see.
const SampleLines = 50

// A Line is a line that matches.
type Line struct {
	// Path is its file.
	Path string
	// Number counts from 1.
	Number int64
	// Offset and Length place the line, without its ending, in the file's text.
	Offset, Length int64
	// Text is the line from its byte Skipped on, clipped to Options.MaxText.
	// It is valid only during the visit.
	Text    []byte
	Skipped int64
}

// Start returns the place before the line.
func (l *Line) Start() Place { return Place{Path: l.Path, Offset: l.Offset, Lines: l.Number - 1} }

// Whole reports whether Text is all of the line.
func (l *Line) Whole() bool { return int64(len(l.Text)) == l.Length }

// Lines visits the matching lines under a path, in a stable order, until visit
// returns false or time is short. Binary files, withheld files and
// version-control folders are skipped and counted. It needs files.read.
func (p *Patterns) Lines(o Options, visit func(*Line) bool) (sdk.Coverage, error) {
	s := scanner{Patterns: p, scan: link.FilesScan, open: sdk.OpenText, line: visit}
	return s.run(o)
}

// DataLines is Lines over a data set. It needs data.read.
func (p *Patterns) DataLines(set sdk.Data, o Options, visit func(*Line) bool) (sdk.Coverage, error) {
	s := scanner{Patterns: p, set: string(set), scan: link.DataScan, open: set.OpenText, line: visit}
	return s.run(o)
}

// Count is Lines without the lines: it visits each file that has matches, once,
// with their number. It is much faster when many lines match.
func (p *Patterns) Count(o Options, visit func(path []byte, lines int64)) (sdk.Coverage, error) {
	s := scanner{Patterns: p, scan: link.FilesScan, open: sdk.OpenText, file: visit, sample: o.Sample}
	return s.run(o)
}

// Find returns the positions in l of the first match of the numbered pattern
// and of its groups, like regexp's FindSubmatchIndex. If only part of the line
// was fetched, it reads all of it from the file, which needs files.read.
func (p *Patterns) Find(number int, l *Line) ([]int, error) {
	if l.Whole() {
		return slices.Clone(p.find(number, l.Text)), nil
	}
	return findInFile(p.each[number].whole(), sdk.OpenText, l)
}

// ErrTimeIsShort is returned by Find when a very long line outlasts the call.
var ErrTimeIsShort = abi.Errorf(abi.Timeout, "the time limit was reached inside a very long line")

func findInFile(re *regexp.Regexp, open func(string) (*sdk.File, error), l *Line) ([]int, error) {
	f, err := open(l.Path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	line := &lineReader{text: io.NewSectionReader(f, l.Offset, l.Length)}
	return re.FindReaderSubmatchIndex(bufio.NewReaderSize(line, 64<<10)), line.err
}

// lineReader keeps the error that regexp would take for the end of the text.
type lineReader struct {
	text io.Reader
	err  error
}

func (r *lineReader) Read(p []byte) (n int, err error) {
	if err = ErrTimeIsShort; !sdk.TimeIsShort() {
		n, err = r.text.Read(p)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}

type scanner struct {
	*Patterns
	set  string
	scan link.Func
	open func(string) (*sdk.File, error)
	// One of these is set.
	line func(*Line) bool
	file func(path []byte, lines int64)
	// sample may be set with file.
	sample func(*Line)

	from    Place
	path    []byte
	base    int64
	current Line
	count   int64
	visits  int
	// own is what the guest could not check.
	own sdk.Coverage
}

func (s *scanner) run(o Options) (sdk.Coverage, error) {
	selection, tables, err := o.Request(s.set)
	if err != nil {
		return sdk.Coverage{}, err
	}
	selection.SkipVCS, selection.Want = true, o.Want
	request := abi.ScanRequest{
		Selection: selection, Count: s.file != nil, MaxText: o.MaxText, Hints: s.hints, From: o.From, End: o.End,
		Payload: abi.Payload{Body: append(tables, s.table...)}, BeyondASCII: s.beyondASCII,
	}
	if s.sample != nil {
		request.Sample = SampleLines
	}
	s.from = o.From
	coverage, err := walk.Batches(s.scan, s.set, request, func(rows []byte) bool {
		for len(rows) > 0 {
			var hit abi.Hit
			if hit, rows = abi.NextHit(rows); !s.use(hit) {
				return false
			}
		}
		return true
	})
	s.endFile()
	if coverage.Passed.Path == o.From.Path {
		coverage.Passed.Lines += o.From.Lines
	}
	coverage.Add(s.own)
	return coverage, err
}

func (s *scanner) use(hit abi.Hit) bool {
	switch hit.Kind {
	case abi.HitFile:
		s.endFile()
		s.path, s.current.Path, s.base = append(s.path[:0], hit.Text...), "", hit.Line
		if string(s.path) == s.from.Path {
			s.base += s.from.Lines
		}
		return true
	case abi.HitCount:
		s.count += hit.Line
		return true
	}
	l := &s.current
	if l.Path == "" {
		l.Path = string(s.path)
	}
	l.Number, l.Offset, l.Length, l.Text, l.Skipped = s.base+hit.Line, hit.Offset, hit.Length, hit.Text, hit.Skipped
	// Reading the clock is a host call, so short lines share one.
	if s.visits > 8<<10 {
		if s.visits = 0; sdk.TimeIsShort() {
			return s.timeOut()
		}
	}
	s.visits += 64 + int(l.Length)
	if hit.Kind == abi.HitMaybe {
		switch matches, err := s.confirm(l); {
		case abi.CodeOf(err) == abi.Timeout:
			return s.timeOut()
		case err != nil:
			s.own.Add(sdk.Coverage{Unreadable: 1, Problems: []string{abi.AsError(err).Message}})
			return true
		case !matches:
			return true
		}
	}
	s.count++
	if s.sample != nil {
		s.sample(l)
	}
	return s.line == nil || s.line(l)
}

func (s *scanner) confirm(l *Line) (bool, error) {
	if l.Whole() {
		return len(s.Which(l.Text)) > 0, nil
	}
	for _, one := range s.each {
		if at, err := findInFile(one.whole(), s.open, l); at != nil || err != nil {
			return err == nil, err
		}
	}
	return false, nil
}

func (s *scanner) timeOut() bool {
	s.own.TimedOut, s.own.Reached = true, fmt.Sprintf("%s byte %d", s.current.Path, s.current.Offset)
	s.own.Passed = s.current.Start()
	return false
}

func (s *scanner) endFile() {
	if s.file != nil && s.count > 0 {
		s.file(s.path, s.count)
	}
	s.count = 0
}

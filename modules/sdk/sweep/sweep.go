// Package sweep reads the evidence under a path until it is done or time is
// short, and puts in a result what it left out and how to go on. It trusts the
// host's listing, and nothing in a file.
//
// Make one with [New], and give [Sweep.Run] a visitor that opens the file at Sweep.At and passes it to
// [Sweep.Lines]. A sweep that is given Tallies shares a large job between the cores: see [Tally].
package sweep

import (
	"cordon/modules/sdk"
)

// fileDone is the offset of a file that has been read to its end.
const fileDone = 1 << 62

// Sweep is one pass over a file or a folder.
type Sweep struct {
	// Full, if set, ends the sweep early when the caller can hold no more.
	Full func() bool
	// At is the place reached in the file being visited. A visitor starts
	// from it, and keeps it current if it calls Stop.
	At Position
	// End is where the visitor's share of that file ends: it takes the records that start before End.
	End int64
	// Tallies, if set, are all that the visitor gathers apart from gaps. The sweep may then use every core.
	Tallies []Tally
	// Divisible, if set, says whether the visitor can start anywhere in a large file, and stop at End.
	Divisible func(path string) bool
	// WithArchives has an archive visited as a file too, before its members. AtArchive is set during that visit.
	WithArchives, AtArchive bool
	// Files counts those that were read, and Copies the records that IsCopy has found.
	Files, Copies int
	// Result takes the gaps.
	Result *sdk.Result

	path    string
	resumed bool
	single  bool
	stopped string
	// midLine says that At may be inside a line, which is then another part's.
	midLine bool
	copies  copies
}

// New prepares a sweep, from the start or from an earlier result's Resume. It
// refuses to go on in a file that is no longer the one that was being read.
func New(result *sdk.Result, path, resume string) (*Sweep, error) {
	s := &Sweep{Result: result, path: path, resumed: resume != "", End: fileDone}
	if !s.resumed {
		return s, nil
	}
	var err error
	s.At, err = parseResume(resume)
	return s, err
}

// Single reports whether the path names one file.
func (s *Sweep) Single() bool { return s.single }

// InRange reports whether other parts read the rest of the file.
func (s *Sweep) InRange() bool { return s.midLine || s.End != fileDone }

// InLaterRange reports whether another part reads the file before At.
func (s *Sweep) InLaterRange() bool { return s.midLine }

// Stopped reports whether the sweep has ended early.
func (s *Sweep) Stopped() bool { return s.stopped != "" }

// Partial reports whether the sweep covers only part of its path: it has stopped early, or goes on from another.
func (s *Sweep) Partial() bool { return s.resumed || s.Stopped() }

// Run visits each readable file that wanted accepts, with its path in At. A file
// named by itself is always wanted. In a folder, a visitor's error becomes a gap
// and the sweep goes on. It needs files.list and files.read.
func (s *Sweep) Run(wanted func(path string) bool, visit func() error) error {
	var self sdk.Entry
	if s.path != "" {
		var err error
		if self, err = sdk.Stat(s.path); err != nil {
			return err
		}
		if self.Kind != sdk.KindFolder {
			return s.RunFile(visit)
		}
	}
	return s.end(s.folder(self, wanted, s.newSplitter(visit)))
}

// RunFile is Run for a path that must name a file. It needs only files.read.
func (s *Sweep) RunFile(visit func() error) error {
	file, err := sdk.Read(sdk.ReadRequest{Path: s.path})
	switch {
	case err != nil:
		return err
	case s.resumed && s.At.Path != file.Path:
		return s.lostPlace()
	}
	s.single, s.At.Path = true, file.Path
	split := s.newSplitter(visit)
	split.add(span{from: s.At}, file.Size)
	err = split.finish()
	s.Files = 1
	return s.end(err)
}

// RunWhole is Run for a visitor that goes through all the files itself, from At on.
func (s *Sweep) RunWhole(visit func() error) error { return s.end(visit()) }

func (s *Sweep) end(err error) error {
	if s.copies.overflowed || s.resumed && len(s.copies.firstFile) > 0 {
		s.Result.Add("this is too much to compare at once, so a record that is in two files may count twice")
	}
	switch {
	case s.Stopped():
		s.Result.Incomplete(s.stopped +
			", so this covers only part; call again with resume set as given here for the rest")
		s.Result.Resume = s.At.resume()
	case s.resumed:
		s.Result.Add("this is the last part; add it to the earlier results")
	}
	return err
}

func (s *Sweep) folder(self sdk.Entry, wanted func(string) bool, split *splitter) error {
	start, seeking := s.At, s.resumed
	var last string
	selection := sdk.Selection{Path: s.path, SkipVCS: true, NamesOnly: s.Tallies == nil}
	take := func(e sdk.Entry) bool {
		from := Position{Path: e.Path}
		isFile := e.Kind != sdk.KindFolder || e.Archive && s.WithArchives
		switch {
		case !isFile, seeking && e.Path != start.Path:
			return true
		case seeking:
			from, seeking = start, false
		}
		last = e.Path
		switch skipped, is := whySkipped(e, wanted); {
		case from.Offset >= fileDone:
		case is:
			split.skip(skipped)
		default:
			split.add(span{from: from, isArchive: e.Archive}, e.Size)
		}
		return !s.Stopped()
	}
	if self.Archive && !take(self) {
		return split.finish()
	}
	walked, err := sdk.Walk(selection, take)
	if err == nil {
		err = split.finish()
	}
	if err != nil {
		return err
	}
	if seeking && !walked.TimedOut {
		return s.lostPlace()
	}
	if walked.TimedOut && !s.Stopped() && last != "" {
		s.At = Position{Path: last, Offset: fileDone}
	}
	if walked.TimedOut && s.At.Path != "" {
		walked.TimedOut = false
		s.Halt(OutOfTime)
	}
	s.Result.Skip(walked)
	return nil
}

func (s *Sweep) lostPlace() error {
	return sdk.Errorf(sdk.NotFound,
		"resume names %s, which is not under this path; repeat the first call's path, or leave resume out", s.At.Path)
}

func whySkipped(e sdk.Entry, wanted func(string) bool) (why sdk.Coverage, isSkipped bool) {
	switch {
	case wanted != nil && !wanted(e.Path):
		why.Excluded = 1
	case e.Kind == sdk.KindLink:
		why.Links = 1
	case e.Kind == sdk.KindSpecial:
		why.Special = 1
	case e.Withheld:
		why.Withheld = 1
	default:
		return why, false
	}
	return why, true
}

// Fault notes that the current file could not be read, or not to its end.
func (s *Sweep) Fault(err error) { s.Result.Unreadable(s.At.Path, err) }

// OutOfTime is the usual reason to Halt.
const OutOfTime = "time ran out"

const tooManyValues = "there are too many distinct values to hold"

// Stop reports whether the sweep must end at At.
func (s *Sweep) Stop() bool {
	if sdk.TimeIsShort() {
		s.Halt(OutOfTime)
	} else if s.Full != nil && s.Full() {
		s.Halt(tooManyValues)
	}
	return s.Stopped()
}

// Halt ends the sweep at At.
func (s *Sweep) Halt(reason string) {
	if s.stopped == "" {
		s.stopped = reason
	}
}

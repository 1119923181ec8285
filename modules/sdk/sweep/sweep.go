// Package sweep reads the evidence under a path until it is done or time is
// short, and puts in a result what it left out and how to go on. It trusts the
// host's listing, and nothing in a file.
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
	// Files counts those that were read.
	Files int
	// Result takes the gaps.
	Result *sdk.Result

	path    string
	resumed bool
	single  bool
	stopped string
}

// New prepares a sweep, from the start or from an earlier result's Resume. It
// refuses to go on in a file that is no longer the one that was being read.
func New(result *sdk.Result, path, resume string) (*Sweep, error) {
	s := &Sweep{Result: result, path: path, resumed: resume != ""}
	if !s.resumed {
		return s, nil
	}
	var err error
	s.At, err = parseResume(resume)
	return s, err
}

// Single reports whether the path names one file.
func (s *Sweep) Single() bool { return s.single }

// Stopped reports whether the sweep has ended early.
func (s *Sweep) Stopped() bool { return s.stopped != "" }

// Partial reports whether the sweep covers only part of its path: it has stopped early, or goes on from another.
func (s *Sweep) Partial() bool { return s.resumed || s.Stopped() }

// Run visits each readable file that wanted accepts, with its path in At. A file
// named by itself is always wanted. In a folder, a visitor's error becomes a gap
// and the sweep goes on. It needs files.list and files.read.
func (s *Sweep) Run(wanted func(path string) bool, visit func() error) error {
	if s.path != "" {
		self, err := sdk.Stat(s.path)
		if err != nil {
			return err
		}
		if self.Kind != sdk.KindFolder {
			return s.RunFile(visit)
		}
	}
	return s.end(s.folder(wanted, visit))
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
	s.single, s.Files, s.At.Path = true, 1, file.Path
	return s.end(visit())
}

func (s *Sweep) end(err error) error {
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

func (s *Sweep) folder(wanted func(string) bool, visit func() error) error {
	seeking, begun := s.resumed, false
	walked, err := sdk.Walk(sdk.Selection{Path: s.path, SkipVCS: true, NamesOnly: true}, func(e sdk.Entry) bool {
		switch {
		case e.Kind == sdk.KindFolder, seeking && e.Path != s.At.Path:
			return true
		case !seeking:
			s.At = Position{Path: e.Path}
		}
		seeking = false
		// Every call reads something, so that resuming always gets further.
		if s.At.Offset < fileDone && (!begun || !s.Stop()) {
			begun = true
			s.file(e, wanted, visit)
		}
		if !s.Stopped() {
			s.At.Offset = fileDone
		}
		return !s.Stopped()
	})
	if err != nil {
		return err
	}
	if seeking && !walked.TimedOut {
		return s.lostPlace()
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

func (s *Sweep) file(e sdk.Entry, wanted func(string) bool, visit func() error) {
	switch {
	case wanted != nil && !wanted(e.Path):
		s.Result.Skip(sdk.Coverage{Excluded: 1})
	case e.Kind == sdk.KindLink:
		s.Result.Skip(sdk.Coverage{Links: 1})
	case e.Kind == sdk.KindSpecial:
		s.Result.Skip(sdk.Coverage{Special: 1})
	case e.Withheld:
		s.Result.Skip(sdk.Coverage{Withheld: 1})
	default:
		switch err := visit(); sdk.CodeOf(err) {
		case "":
			s.Files++
		case sdk.Timeout:
			s.Halt(OutOfTime)
		default:
			s.Fault(err)
		}
	}
}

// Fault notes that the current file could not be read, or not to its end.
func (s *Sweep) Fault(err error) { s.Result.Unreadable(s.At.Path, err) }

// OutOfTime is the usual reason to Halt.
const OutOfTime = "time ran out"

// Stop reports whether the sweep must end at At.
func (s *Sweep) Stop() bool {
	if sdk.TimeIsShort() {
		s.Halt(OutOfTime)
	} else if s.Full != nil && s.Full() {
		s.Halt("there are too many distinct values to hold")
	}
	return s.Stopped()
}

// Halt ends the sweep at At.
func (s *Sweep) Halt(reason string) {
	if s.stopped == "" {
		s.stopped = reason
	}
}
